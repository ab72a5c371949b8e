package artifact

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

func importSample(t testing.TB, name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", "imports", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// importLines spells each record with what it proves, and then the file's damage.
func importLines(t *testing.T, content string) (lines []string, damage string) {
	t.Helper()
	a, in := inputOf(t, "saved", []byte(content))
	for _, r := range parseAll(t, a, in) {
		line := fmt.Sprintf("%s %s host=%s by=%s", r.Kind, record.FormatTime(r.Time), r.Host, Mechanism(r))
		for i, field := range r.Fields {
			line += fmt.Sprintf(" %s=%s", field.Name, strings.Join(record.Items(&r.Fields, i), "+"))
		}
		for _, fact := range Facts(r) {
			line += fmt.Sprintf(" %s:%s", fact.Says, fact.Subject)
		}
		lines = append(lines, line+" ")
	}
	faults, _ := in.Remarks()
	return lines, strings.Join(faults, "\n")
}

// Each record lists what it holds, parted by |. A part that starts with ! is what it must not hold.
var importsExpected = map[string][]string{
	"evtxecmd.csv": {
		`evtx 2024-05-17T13:45:10.1234567Z host=WS07 by=Security auditing|Channel=Security|Data_Channel=System|EventRecordID=4101|CommandLine=m.exe "sekurlsa::logonpasswords" exit|executed:C:\Users\Public\m.exe`,
		`EventID=1102|SubjectUserName=ana`, `Level=2|Data=café.exe, 1.0`,
	},
	"mftecmd.csv": {
		`mft 2019-03-19T04:45:00Z host= by=NTFS file table|size=1355264|attributes=hidden+archive|fn_created=2024-05-17T13:44:01.5000000Z|fn_modified=2024-05-17T13:44:02Z|present:\Users\Public\m.exe`,
		`name=m.exe|streams=Zone.Identifier|url=https://files.example/m.exe|!size=62`, `orphan=true|partial_path=out\loot.7z|deleted:loot.7z`,
	},
	"mftecmd_usn.csv": {`path=\Users\Public\m.exe|reasons=FILE_CREATE|attributes=archive+not_indexed|!deleted:m.exe`, `by=NTFS change journal|deleted:loot.7z`},
	"pecmd.csv": {
		`by=Prefetch|hash=0x0a1b2c3d|run_times=2024-05-17T13:45:10Z+2024-05-03T08:00:01Z|executed:\VOLUME{01d0000000000000-1a2b3c4d}\USERS\PUBLIC\M.EXE|!executed:NTDLL.DLL`,
		`run_count=1|executed:GONE.EXE`,
	},
	"pecmd_timeline.csv": {`prefetch 2024-05-17T13:45:10Z|executed:M.EXE`, `prefetch 2024-05-03T08:00:01Z`},
	"amcacheparser.csv": {
		`amcache 2024-05-17T13:45:12Z|link_date=2022-09-19T15:44:39Z|present:00112233445566778899aabbccddeeff00112233|!executed:m.exe`, `product=café|os_component=true`,
	},
	"hayabusa.csv": {
		`evtx 2024-05-17T13:45:10.1230000Z host=WS07 by=Security auditing|NewProcessId=0x1a2c|executed:C:\Users\Public\m.exe`,
		`hayabusa_alert|by=|rule=Credential tool|level=critical|record_id=4101`,
		`LogonType=3 TargetUserName=ana|IpAddress=192.0.2.9|TargetLogonId=0x5a3f1|logged_on:ana`,
		`ProcessGuid={0A0B0C0D-0000-1111-2222-333344445555}|!executed:C:\Windows\notepad.exe|!executed:C:\Temp\x.exe`,
		`hayabusa_alert|details=Count: 40 ¦ IpAddress: 192.0.2.9`,
	},
	"hayabusa.jsonl": {`ImagePath="C:\Temp\u p.exe" -s|installed:upd`, `level=high|tags=T1543.003`},
	"plaso.jsonl":    {`usn 2024-05-17T13:49:00.0000007Z|entry=90211 sequence=7|deleted:loot.7z`, `plaso_event  host= by=|entries=upd: C:\Temp\u.exe`},
}

func TestImportsBecomeOurOwnKinds(t *testing.T) {
	for name, want := range importsExpected {
		lines, damage := importLines(t, importSample(t, name))
		if len(lines) != len(want) || damage != "" {
			t.Fatalf("%s: %q, %s", name, lines, damage)
		}
		for i, line := range lines {
			for part := range strings.SplitSeq(want[i], "|") {
				if text, shunned := strings.CutPrefix(part, "!"); strings.Contains(" "+line, " "+text+" ") == shunned {
					t.Errorf("%s: %s does not fit %s", name, part, line)
				}
			}
		}
	}
}

var isoDate = regexp.MustCompile(`(\d{4})-(\d\d)-(\d\d) `)

func TestImportsReadTheSameAfterPowerShellOrExcel(t *testing.T) {
	for name, resave := range map[string]func(string) string{
		"UTF-16":    func(s string) string { return "\xff\xfe" + string(wintype.EncodeUTF16(s)) },
		"BOM, CRLF": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"banner": func(s string) string {
			return "#TYPE System.Management.Automation.PSCustomObject\nCase 7\n\n" + s + "\n\n"
		},
		"day first":   func(s string) string { return isoDate.ReplaceAllString(s, "$3/$2/$1 ") },
		"month first": func(s string) string { return isoDate.ReplaceAllString(s, "$2/$3/$1 ") },
		"German": func(s string) string {
			rows, err := csv.NewReader(strings.NewReader(s)).ReadAll()
			var out bytes.Buffer
			writer := csv.NewWriter(&out)
			if writer.Comma = ';'; err != nil || s[0] == '{' || writer.WriteAll(rows) != nil {
				return s
			}
			return strings.NewReplacer("True", "WAHR", "False", "FALSCH", "1355264", "1.355.264").Replace(isoDate.ReplaceAllString(out.String(), "$3.$2.$1 "))
		},
	} {
		for sample := range importsExpected {
			want, _ := importLines(t, importSample(t, sample))
			if got, damage := importLines(t, resave(importSample(t, sample))); fmt.Sprint(got) != fmt.Sprint(want) || damage != "" {
				t.Errorf("%s, %s: %s\n%q\nwant %q", sample, name, damage, got, want)
			}
		}
	}
}

func TestImportsNameWhatASpreadsheetDestroyed(t *testing.T) {
	const header = "ExecutableName,Hash,RunCount,LastRun\n"
	for rows, want := range map[string]string{
		"A.EXE,1,1,03/05/2024 08:00:01\n":       "whether the day or the month",
		"A.EXE,1,1,45:10.1\n":                   "only the minutes and seconds",
		"A.EXE,1,1,5/17/2024 1:45 PM\n":         "lost its seconds",
		"A.EXE,1.23E+67,1,2024-05-17 1:45:00\n": "rounded",
		"A.EXE,1,1,2024-02-30 01:45:00\n":       "calendar",
		",,3,\n":                                "it has no ExecutableName",
		"A.EXE,1\n":                             "line 2 was left out",
		"":                                      "a header and no rows",
	} {
		if _, damage := importLines(t, header+rows); !strings.Contains(damage, want) {
			t.Errorf("%q: %q does not say %q", rows, damage, want)
		}
	}
}

func TestTextInACellCannotBeCitedAsARow(t *testing.T) {
	const forged = `2024-05-17 13:45:10,\VOLUME{1}\FORGED.EXE`
	content := "RunTime,ExecutableName\n2024-05-17 13:45:10,\"x\n" + forged + "\n\"\n"
	a, in := inputOf(t, "saved.csv", []byte(content))
	for _, locator := range []string{fmt.Sprint(strings.Index(content, forged)), "0", "23.1", "023", "x"} {
		if r, err := a.Record(t.Context(), in, locator); !errors.Is(err, ErrNoRecord) {
			t.Errorf("%s gives %+v, %v", locator, r, err)
		}
	}
}

func TestATableNamesItsHostOnlyIfItHasOne(t *testing.T) {
	for computers, want := range map[string]string{"WS07 WIN-0A1B2C3D4E5 WS07.lab.example": "WS07.lab.example", "WS07 WS08": "", "WIN-0A1B2C3D4E5": "WIN-0A1B2C3D4E5"} {
		content := "Timestamp,RuleTitle,Level,Channel,EventID,Computer\n"
		for name := range strings.FieldsSeq(computers) {
			content += ",,,,1," + name + "\n"
		}
		a, in := inputOf(t, "saved.csv", []byte(content))
		if names, err := a.HostNames(t.Context(), in); err != nil || names.Latest != want {
			t.Errorf("%s: %+v, %v", computers, names, err)
		}
	}
}

func FuzzImports(f *testing.F) {
	for name := range importsExpected {
		f.Add([]byte(importSample(f, name)))
	}
	f.Fuzz(fuzzImport)
}

func fuzzImport(t *testing.T, content []byte) {
	a := Identify("saved", content[:min(len(content), HeadSize)])
	if a == nil || !a.Imported {
		return
	}
	in := &Input{Data: bytes.NewReader(content)}
	_ = a.Parse(t.Context(), in, func(r *record.Record) error { // a file may be refused, but what it gave must read back
		if again, err := a.Reread(t.Context(), in, r.Place()); err != nil || fmt.Sprint(again) != fmt.Sprint(r) {
			t.Fatalf("%+v reads back as %+v, %v", r, again, err)
		}
		return nil
	})
}
