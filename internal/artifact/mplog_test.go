package artifact

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestMPLogOfTheAttackedHost(t *testing.T) {
	content, err := os.ReadFile(corpus.Files(t, "cases/aptsim-win10/C/ProgramData/Microsoft/Windows Defender/Support", ".log")[0])
	if err != nil {
		t.Fatal(err)
	}
	records := textLogRecords(t, "renamed.txt", string(content))
	lines := map[string]map[int64]bool{}
	for _, r := range records {
		if lines[r.Get("event")] == nil {
			lines[r.Get("event")] = map[int64]bool{}
		}
		lines[r.Get("event")][r.Offset] = true
		cited := wintype.UTF16(content[r.Offset:][:r.Length])
		for _, name := range []string{"threat", "path", "command", "key_path", "name"} {
			if !strings.Contains(cited, r.Get(name)) {
				t.Errorf("%s: the cited bytes lack its %s", r.Place(), name)
			}
		}
	}
	text := wintype.UTF16(content)
	for event, mark := range map[string]string{
		"remediation": "DETECTION_CLEANEVENT", "blocked": "Blocked file", "denied": "Denied access", "process": "EstimatedImpact",
		"behaviour": "BEGIN BM", "command_line": "command line reported", "cloud_query": "Issuing SDN", "original_name": "original file name",
	} {
		if got, want := len(lines[event]), strings.Count(text, mark); got != want || want == 0 {
			t.Errorf("%d of %s, want %d", got, event, want)
		}
	}
	first := func(event, field, part string) *record.Record {
		return records[slices.IndexFunc(records, func(r *record.Record) bool {
			return r.Get("event") == event && strings.Contains(r.Get(field), part)
		})]
	}
	textLogWant(t, []*record.Record{
		first("remediation", "threat", "DumpLsass"), first("denied", "value", "TMP"), first("behaviour", "path", "PSEXESVC"),
		first("remediation", "result", "0x805"),
	},
		`time=2022-03-10T20:15:22.2440000Z|action=remove|proves=blocked C:\Users\Public\procdump64.exe -accepteula -ma lsass.exe `+
			`C:\TMP\somethingwindows.dmp`,
		`key_path=HKLM\SOFTWARE\Microsoft\Windows Defender\Exclusions\Paths|value=C:\TMP`,
		`time=2022-03-10T19:57:43.6851339Z|parent=C:\Windows\System32\services.exe|proves=executed C:\Windows\PSEXESVC.EXE, `+
			`present C:\Windows\PSEXESVC.EXE`,
		`proves=present C:\Users\TestUser\Downloads\APTSimulator_pw_apt\APTSimulator\test-sets\credential-access\mimikatz-1.bat`)
}

const mplogSample = `2024-05-06T13:20:45.250 ProcessImageName: a b.exe, Pid: 7, TotalTime: 1, Count: 2, MaxTime: 3, ` +
	`MaxTimeFile: \Device\V\x.exe, EstimatedImpact: 100%
2024-05-06T13:20:46.000Z DETECTION_ADD#1 HackTool:X/Y file:C:\a;b.zip->in.exe PropBag [length: 0, data: (null)]
2024-05-06T13:20:47.000Z DETECTION_CLEANEVENT MPSOURCE_IOAV MP_THREAT_ACTION_ALLOW 0x0 T:X/Y ` +
	`file:C:\a.exe;webfile:C:\a.exe|https://example.com/a|pid:1;
2024-05-06T13:20:48.000Z DETECTIONEVENT MPSOURCE_SYSTEM T:X/Z CmdLine:C:\Program Files\a.exe x;file:C:\planted.exe;internalCmdLine:i AQ== x;
2024-05-06T13:20:49.000Z [RTP] [Mini-filter] Blocked file(#74): \Device\V\b.exe. Process: \Device\V\c.exe, Status: 0x0, Reason: OnOpen, x
2024-05-06T13:20:50.000Z [RTP] [Mini-filter][TP] Denied registry delete [\REGISTRY\MACHINE\K] triggered by process [\Device\V\reg.exe].
2024-05-06T13:20:51.000Z Engine:command line reported as lowfi: C:\Program Files (x86)\a.exe(a f(1) DETECTION_ADD T:X file:C:\y)
2024-05-06T13:20:52.000Z SDN:Issuing SDN query for \\?\C:\a (1).exe (\\?\C:\a (1).exe) (sha1=AA, sha2=bb)
2024-05-06T13:20:53.000Z [Cloud] Start of cloud request.
2024-05-06T13:20:54.000Z [RTP] [Exclusion] C:\Temp -> \Device\V\Temp
Process Exclusions:
  C:\p.exe
Path Exclusions:
Ext Exclusions:
  .ps1
Worker Threads:
  AM:34
`

func TestMPLogLinesOfOtherVersions(t *testing.T) {
	for _, content := range []string{mplogSample, string(wintype.EncodeUTF16("\ufeff" + strings.ReplaceAll(mplogSample, "\n", "\r\n")))} {
		textLogWant(t, textLogRecords(t, "MPLog-20240506-000000.log", content),
			"pid=7|proves=executed a b.exe|time_assumed=no time zone in the stamp: read as UTC",
			`threat=HackTool:X/Y|member=in.exe|proves=present C:\a;b.zip|time_assumed=`,
			`action=allow|proves=present C:\a.exe`,
			"url=https://example.com/a",
			`command=C:\Program Files\a.exe x;file:C:\planted.exe|program=C:\Program Files\a.exe|proves=`,
			`process=\Device\V\c.exe|reason=OnOpen|proves=blocked \Device\V\b.exe, present \Device\V\b.exe`,
			`process=\Device\V\reg.exe|proves=blocked \REGISTRY\MACHINE\K`,
			`program=C:\Program Files (x86)\a.exe|command=a f(1) DETECTION_ADD T:X file:C:\y|proves=`,
			`path=C:\a (1).exe|sha1=aa`,
			`exclusion=C:\Temp|exclusion_type=path`,
			`exclusion=C:\p.exe|exclusion_type=process|time=|logged_after=2024-05-06T13:20:54Z|proves=`,
			"exclusion=.ps1|exclusion_type=extension")
	}
}

func FuzzMPLog(f *testing.F) {
	textLogFuzz(f, "defender_mplog", "mplog-1.log", mplogSample,
		"Beginning threat actions\nThreat Name:T\nAction remove successful on file:C:\\a\nBEGIN BM telemetry\nProcessCreationTime:1\nEND BM "+
			"telemetry\n")
}
