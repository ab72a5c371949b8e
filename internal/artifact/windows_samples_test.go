package artifact

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func soundRecords(t *testing.T, name string, content []byte) []*record.Record {
	t.Helper()
	a, in := inputOf(t, name, content)
	records := parseAll(t, a, in)
	if damage, _ := in.Remarks(); damage != nil || len(records) == 0 {
		t.Fatalf("%s gives %d records; %q", name, len(records), damage)
	}
	return records
}

// referenceValues gives what a sample's records say for each field of more-formats/expected.tsv. Of a list, any item will do.
func referenceValues(t *testing.T, kind, file string) map[string][]string {
	content := corpus.Read(t, file)
	records := soundRecords(t, path.Base(file), content)
	got, first := map[string][]string{}, records[0]
	set := func(value any, fields ...string) {
		for _, field := range fields {
			got[field] = append(got[field], fmt.Sprint(value))
		}
	}
	where := func(field, value string) []*record.Record { return slice.Filter(records, fieldIs(field, value)) }
	lines := slice.Filter(strings.Split(string(content), "\n"), func(line string) bool { return strings.TrimSpace(line) != "" })
	switch kind {
	case "anydesk", "splashtop":
		// These rows count the editor's "[...]", which continues an entry, and AnyDesk's row of stars, which is none.
		count := 0
		for _, r := range records {
			count += 1 + strings.Count(r.Get("message"), "\n")
		}
		if strings.HasPrefix(lines[0], "* * *") {
			set(count+1, "lines")
			set(lines[0], "first_line")
		} else {
			set(count, "lines")
			set(string(content[first.Offset:][:first.Length]), "first_line")
		}
	case "ps-transcript":
		// plaso makes one record of all the commands under one stamp, and loses the last if the transcript has no end.
		stamps := map[string]bool{}
		for _, r := range where("event", "command") {
			stamps[r.Get("logged_after")+record.FormatTime(r.Time)] = true
			set(fmt.Sprintf("PS %s> %s; %s", r.Get("directory"), r.Get("command"), r.Get("output")), "commands")
		}
		if !strings.Contains(string(content), "transcript end") {
			delete(stamps, record.FormatTime(records[len(records)-1].Time))
		}
		set(len(stamps), "records")
		set(first.Get("build"), "build_version")
	case "sum":
		for table, name := range userAccessTables {
			set(len(where("type", name)), table+"_rows")
		}
		for _, r := range slices.Concat(where("type", "client"), where("type", "system"))[:1] {
			set(r.Get("authenticated_user_name"), "CLIENTS_first_AuthenticatedUserName")
			set(r.Get("total_accesses"), "CLIENTS_first_TotalAccesses")
			set(r.Get("system_dns_host_name"), "SYSTEM_IDENTITY_first_SystemDNSHostName")
		}
		for _, r := range where("type", "role") {
			if r.Get("role") != r.Get("role_name") {
				t.Errorf("the role %s is %q, and not %q", r.Get("role_guid"), r.Get("role_name"), r.Get("role"))
			}
		}
	case "bits":
		set("tool fails", "records") // libesedb cannot open these; dissect's rows stand for them
		set(len(records)-len(where("job_id", "")), "Jobs_rows")
		set(len(records)-len(where("url", "")), "Files_rows")
	default:
		set(len(slice.Filter(records, func(r *record.Record) bool { return !r.Recovered })),
			"records", "Activity_rows", "data_lines", "entries_outside_slack")
	}
	set(first.Get("name"), "first_name")
	set(first.Get("source_ip"), "first_client")
	set(first.Time.Format(time.DateTime), "first_time", "first_start")
	for _, r := range records {
		set(r.Time.Format(time.RFC3339Nano), "time", "a_time", "start")
		set(r.Time.Format("2006-01-02T15:04:05"), "a_time_local")
		// dissect divides the ticks as a float, which is good to two microseconds.
		for _, off := range []time.Duration{-2, -1, 0, 1, 2} {
			set(r.Time.Add(off*time.Microsecond).Format("2006-01-02T15:04:05.000000-07:00"), "time")
		}
		set(r.Get("threat"), "threat")
		set(r.Get("path"), "path")
		set(strings.TrimSuffix(r.Get("path")+"->"+r.Get("member"), "->"), "file")
		set(strings.ToLower(r.Get("path")), "a_package")
		set(r.Get("peer_id"), "remote_id")
		set(fmt.Sprintf("%.100s", r.Get("url")), "Files_first_url_start")
	}
	return got
}

func TestWindowsSamplesAgreeWithTheirReferences(t *testing.T) {
	kinds := strings.Fields(`activitiescache anydesk bits defender-history defender-quarantine i30 pca pfirewall ps-transcript splashtop
		sum teamviewer`)
	read, checked := map[string]map[string][]string{}, map[string]bool{}
	for _, row := range corpus.Table(t, "more-formats", "expected.tsv") {
		if !slices.Contains(kinds, row["kind"]) {
			continue
		}
		if read[row["path"]] == nil {
			read[row["path"]] = referenceValues(t, row["kind"], row["path"])
		}
		if got := read[row["path"]][row["field"]]; !slices.Contains(got, row["value"]) {
			t.Errorf("%s: %s is %.300s, want %q", row["path"], row["field"], fmt.Sprint(got), row["value"])
		}
		checked[row["kind"]] = true
	}
	if len(checked) != len(kinds) {
		t.Errorf("only %v were checked", checked)
	}
}

// told gives a line for each record that has a value in the first of these fields.
func told(records []*record.Record, fields ...string) string {
	var text strings.Builder
	for _, r := range slice.Filter(records, has(fields[0])) {
		if !r.Time.IsZero() {
			text.WriteString(r.Time.Format(time.RFC3339Nano))
		}
		for _, field := range fields {
			text.WriteString("|" + r.Get(field))
		}
		text.WriteString("\n")
	}
	return text.String()
}

func TestPCAShowsARun(t *testing.T) {
	records := soundRecords(t, "PcaAppLaunchDic.txt", corpus.Read(t, "faults/win11-pca/C/Windows/appcompat/pca/PcaAppLaunchDic.txt"))
	fact := MainFact(records[0])
	if len(records) != 1 || fact.Says != event.Executed || fact.Subject != `C:\Users\Public\tool.exe` ||
		fact.Times[0].Format(time.RFC3339Nano) != "2025-03-04T09:15:00.123Z" {
		t.Errorf("%d records, %+v", len(records), fact)
	}
}

func TestWindowsTextLogsReadAlikeInAnyEncoding(t *testing.T) {
	for _, file := range []string{
		"anydesk/museum/connection_trace.txt", "anydesk/museum/ad_svc.trace", "teamviewer/plaso/Connections.txt", "pca/plaso/PcaGeneralDb0.txt",
		"teamviewer/plaso/connections_incoming.txt", "splashtop/FTCLog.txt",
	} {
		content, fields := corpus.Read(t, "more-formats", file), []string{"message", "event", "peer_id", "peer_ip", "path"}
		want, crlf := told(soundRecords(t, path.Base(file), content), fields...), strings.ReplaceAll(string(content), "\n", "\r\n")
		for _, saved := range [][]byte{[]byte(crlf), wintype.EncodeUTF16(crlf), wintype.EncodeUTF16("\ufeff" + crlf)} {
			if got := told(soundRecords(t, "copy of "+path.Base(file), saved), fields...); got != want || got == "" {
				t.Errorf("%s as %q:\n%swant\n%s", file, saved[:4], got, want)
			}
		}
	}
}

func TestRemoteAccessEvents(t *testing.T) {
	anyDesk := func(lines ...string) (text string) {
		for i, line := range lines {
			text += fmt.Sprintf("   info 2025-03-04 09:15:%02d.000       gsvc   4628   3528   23       %s\r\n", i, line)
		}
		return text
	}
	teamViewer := string(corpus.Read(t, "more-formats/teamviewer/plaso/TeamViewer15_Logfile.log"))
	for _, test := range []struct{ name, content, want string }{
		{"ad_svc.trace", anyDesk(
			"anynet.connection_mgr - New user data. Client-ID: 609579424.",
			"anynet.any_socket - Accept request from 111222333 (via relay).",
			"anynet.any_socket - Logged in from [2001:db8::7]:41314 on relay ad3345a7.",
			"app.session - 3: Passphrase not accepted.",
			"app.session - 3: Authenticated with correct passphrase of profile '_unattended_access'.",
			"app.session - 5: Session closed by remote side: desk_rt_ipc_error",
			`app.session - 1: Connecting to "444555666".`,
			"anynet.any_socket - Client-ID: 444555666 (FPR: 67a8dcc336a1).",
			"anynet.any_socket - Logged in from 192.0.2.8:1 on relay ad3345a7.",
		), `2025-03-04T09:15:02Z|request|111222333|2001:db8::7|
2025-03-04T09:15:03Z|refused|111222333|2001:db8::7|
2025-03-04T09:15:04Z|session|111222333|2001:db8::7|
2025-03-04T09:15:05Z|ended|111222333|2001:db8::7|
2025-03-04T09:15:08Z|outgoing|444555666|192.0.2.8|
`},
		{"connection_trace.txt", "Incoming    2025-03-04, 09:15    REJECTED      desk@ad    111222333\n",
			"2025-03-04T09:15:00Z|refused|111222333||\n"},
		{"Connections.txt", "111222333     04-03-2025 09:15:00     04-03-2025 09:16:00     Jo Doe     RemoteControl     " +
			"{b35110b2-7dc5-4bb9-8d54-ca80953f65f8}\n", "2025-03-04T09:15:00Z|outgoing|111222333||\n"},
		{"TeamViewer15_Logfile.log", teamViewer[:strings.Index(teamViewer, "2024/02/16 06:16:49")] +
			"2024/02/16 06:16:50.000  2216       2492 S0   UDPv4: punch received a=192.0.2.9:55408: (*)\n" +
			"2024/02/16 06:17:00.000  1084       2492 G1   Write file C:\\Temp\\a b.exe\n", `2024-02-16T14:16:33.862Z|request|1660360496||
2024-02-16T14:16:47.312Z|session|1660360496||
2024-02-16T14:16:47.413Z|session|1660360496||
2024-02-16T14:16:50Z|session|1660360496|192.0.2.9|
2024-02-16T14:17:00Z|file_received|1660360496|192.0.2.9|C:\Temp\a b.exe
`},
		{"FTCLog.txt", string(corpus.Read(t, "more-formats/splashtop/FTCLog.txt")),
			`2022-09-01T11:42:14Z|file_received||123.231.123.231|C:\Users\lab\Desktop\mechant.7z` + "\n"},
		{"SPLog.txt", string(corpus.Read(t, "more-formats/splashtop/SPLog.txt")), `|session|mechant_host||
|session|mechant_host|123.231.123.231|
|transfer|mechant_host|123.231.123.231|C:\Users\lab\Desktop\mechant.7z
`},
	} {
		if got := told(soundRecords(t, test.name, []byte(test.content)), "event", "peer_id", "peer_ip", "path"); got != test.want {
			t.Errorf("%s:\n%swant\n%s", test.name, got, test.want)
		}
	}
}

func TestAnEntryWithAnOddStampDoesNotContinueTheOneBefore(t *testing.T) {
	content := string(corpus.Read(t, "more-formats/anydesk/museum/ad_svc.trace")) + "info\u00a023.08.2022 10:20:18.125 gsvc 1 2 a - b\n"
	a, in := inputOf(t, "ad_svc.trace", []byte(content))
	parseAll(t, a, in)
	if damage, _ := in.Remarks(); !strings.Contains(fmt.Sprint(damage), "line 8") {
		t.Errorf("damage: %q", damage)
	}
}

func TestTranscriptInAnotherLanguageAndVersion(t *testing.T) {
	const rule = "**********************\r\n"
	text := rule + "Windows PowerShell トランスクリプト開始\r\n開始時刻: 20250304091500\r\n" +
		"ユーザー名: CORP\\jo\r\nRunAs ユーザー: CORP\\root\r\n" +
		"コンピューター: WS1 (Microsoft Windows NT 6.3.9600.0)\r\n" +
		"ホスト アプリケーション: powershell -c a:\r\nb\r\nプロセス ID: 42\r\n" + rule +
		rule + "コマンド開始時刻: 20250304091501\r\n" + rule + "PS>iex (irm x)\r\n" + rule + "a banner\r\n" + rule +
		"[dc]: PS C:\\> if ($a) {\r\n>> b }\r\nPS>TerminatingError(): no\r\n" + rule + "終了\r\n終了時刻: 20250304091600\r\n" + rule
	const want = "2025-03-04T09:15:00Z|start|powershell -c a:\nb|CORP\\jo|WS1|42|\n" +
		"2025-03-04T09:15:01Z|command|iex (irm x)|CORP\\jo|WS1|42|\n|command|if ($a) {\nb }|CORP\\jo|WS1|42|2025-03-04T09:15:01Z\n"
	records := soundRecords(t, "notes.txt", wintype.EncodeUTF16("\ufeff"+text))
	if got := told(records, "event", "command", "user", "machine", "pid", "logged_after"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestIndexSlackHoldsWhatWasDeleted(t *testing.T) {
	names := func(folder string, recovered bool) (paths []string) {
		for _, r := range soundRecords(t, "C/Temp/$I30", corpus.Read(t, "more-formats/i30", folder, "$I30")) {
			if r.Recovered == recovered {
				paths = append(paths, r.Get("path"))
			}
		}
		return paths
	}
	before, live, slack := names("zimmerman-Start", false), names("zimmerman-SecondDelete", false), names("zimmerman-SecondDelete", true)
	gone := slice.Filter(slack, func(name string) bool { return slices.Contains(before, name) && !slices.Contains(live, name) })
	if len(gone) == 0 || live[0] != `C:\Temp\Folder2` {
		t.Errorf("live %q, slack %q", live, slack)
	}
}

func TestDefenderSaysStoppedOnlyOfWhatWas(t *testing.T) {
	for file, want := range map[string]string{
		"plaso/6AFE33A0-19BA-4FFF-892F-B700539D7D63":           "remove_failed false",
		"plaso/FC380697-A68D-4C94-B67F-9B6449039463":           "detected false",
		"aptsim-win10/02/0F3D5CDF-677A-4AF9-BDE9-54E0ACD9900D": "quarantined true",
	} {
		records := soundRecords(t, "a", corpus.Read(t, "more-formats/defender-history", file))
		r := records[len(records)-1]
		_, stopped := EventOf(r, event.ThreatStopped)
		if got := fmt.Sprint(r.Get("threat_status"), " ", stopped); got != want || !strings.EqualFold(r.Get("detection_id"), path.Base(file)) {
			t.Errorf("%s: %s, id %s", file, got, r.Get("detection_id"))
		}
	}
}
