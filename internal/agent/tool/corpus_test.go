package tool

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

// investigation is how a model works the attacked host: a tool, its arguments, and what the first page must hold.
// START stands for the record of schtasks.exe.
var investigation = [][]string{
	{"case_summary", `{}`, "DESKTOP-TMKU40H", `"Process auditing":"off"`, "$MFT"},
	{"list_findings", `{"min_severity":"high"}`, `"severity":"high"`},
	{"get_finding", `{"id":"f-7"}`, `"part":"reason"`},
	{"incidents", `{}`, `"incident":"I-1"`},
	{"incidents", `{"id":"i-1"}`, `"part":"step"`},
	{"list_findings", `{"attribution":"incident"}`, `"incident":"I-1"`, "!unlinked"},
	{"list_artifacts", `{}`, "amcache"},
	{"list_artifacts", `{"kind":"evtx"}`, "Security"},
	{"list_files", `{"status":"unread"}`, "$Boot"},
	{"persistence", `{"kind":"scheduled_task"}`, "GameOver"},
	{"persistence", `{"text":"psexe"}`, "System 7045"},
	{"search", `{"text":"GameOver"}`, "caveats", "schtasks"},
	{"search", `{"text":"mim.exe","kind":"evtx","newest_first":true}`, "UserInitMprLogonScript"},
	{"search", `{"text":"no such text anywhere"}`, `"total":0`},
	{"get_record", `{"id":"START"}`, `"says":"executed"`, "GameOver", `"event.action":"process_started"`},
	{"process_tree", `{"record":"START"}`, "APTSimulator.bat", `"level":-1`},
	{"process_tree", `{"text":"cmd.exe"}`, "APTSimulator.bat", `"level":1`},
	{"timeline", `{"around":"START","seconds":2}`, "defender_mplog", `"total":6`},
	{"programs", `{"text":"C:\\Windows\\System32\\schtasks.exe"}`, `"kind":"prefetch"`, `"proves":"executed"`, `"total":2`},
	{"programs", `{"text":"mim.exe"}`, `"total":0`, "search also"},
	{"file_activity", `{"text":"C:\\Windows\\Prefetch\\SCHTASKS.EXE"}`, `"kind":"usn"`, "last part"},
	{"events", `{"log":"Defender","event_id":1117}`, `"total":13`},
	{"events", `{"log":"Security","event_id":"4722, 4732","text":"Guest"}`, "Security 4722"},
	{"logons", `{}`, "TestUser", "!DWM-"},
	{"count_by", `{"field":"Image","where":"EventID=1"}`, `"records":681`, `"count":114`},
	{"count_by", `{"field":"event,user.name"}`, `"with":[`},
	{"sessions", `{"where":"logon.type = interactive"}`, "TestUser", "!DWM-"},
	{"timeline", `{"around":"START","seconds":600,"fold":true}`, `"count":`},
	{"registry", `{"key":"HKLM\\SYSTEM\\Select"}`, `"total":0`, "hive"},
	{"read_evidence", `{"path":"C:\\Windows\\System32\\Tasks\\GameOver","text":"mim"}`, "<Command>"},
	{"graph", `{"query":"cross_reference","subject":"C:\\TMP\\mim.exe"}`, "Sysmon 1", "caveats"},
	{"graph", `{"query":"evidence_chain","subject":"F-007"}`, "complete: true", "SHA-256"},
	{"graph", `{"query":"temporal_neighbors","subject":"START","seconds":2}`, "schtasks"},
	{"graph", `{"query":"corroboration_map"}`, "cites"},
	{"graph", `{"query":"host_summary"}`, "TestUser"},
	{"graph", `{"query":"rebuild_evidence_graph"}`, "sha256"},
	{"report", `{}`, "Was there a compromise? Yes"},
	{"tool_catalogue", `{"text":"fls"}`, "example"},
}

func attackedHost(t testing.TB) (m model, start string) {
	c, _ := triagetest.Case(t, corpus.Path(t, "cases", "aptsim-win10"))
	m = sit(t, c, Options{})
	return m, m.ask("events", `{"log":"sysmon","event_id":1,"text":"GameOver"}`).column("id")[0]
}

func TestTheAttackedHost(t *testing.T) {
	usual, start := attackedHost(t)
	c := usual.views.c
	small := sit(t, c, Options{Budget: MinBudget})
	for _, m := range []model{usual, small} {
		for _, step := range investigation {
			m.wants(step[0], strings.ReplaceAll(step[1], "START", start), append(step[2:], "!QUARANTINED")...)
		}
	}
	usual.wants("persistence", `{}`, "GameOver", "KillProcess")
	for _, listing := range [][2]string{
		{"incidents", ""},
		{"list_findings", ""}, {"list_artifacts", `"kind":"usn"`}, {"get_finding", `"id":15`}, {"logons", ""}, {"search", `"text":"mimikatz"`},
		{"process_tree", `"text":"APTSimulator.bat","depth":1`}, {"report", `"section":"details"`}, {"report", `"section":"remediation"`},
	} {
		var items []string
		pages := small.pages(listing[0], listing[1])
		for _, page := range pages {
			if strings.Contains(page.text, "QUARANTINED") {
				t.Errorf("ordinary text was withheld: %s", page.text)
			}
			for _, item := range page.Data {
				items = append(items, fmt.Sprint(item))
			}
		}
		if len(items) != pages[0].Total || len(items) < 5 || listing[0] == "search" &&
			len(slices.Compact(slices.Sorted(slices.Values(items)))) != len(items) {
			t.Errorf("%s: the pages hold %d items of %d, or some twice", listing, len(items), pages[0].Total)
		}
	}
	fields, pages := 0, small.pages("get_record", fmt.Sprintf(`"id":%q`, start))
	for _, page := range pages {
		fields += len(page.Fields)
	}
	if fields != pages[0].Total {
		t.Errorf("the pages hold %d fields of %d", fields, pages[0].Total)
	}
	usual.wants("search", `{"kind":"usn"}`, "!total_is_minimum")
	usual.wants("search", `{"kind":"usn","text":"file_create","whole_word":true}`, "total_is_minimum", "count_by")
	small.wants("record_finding", `{"title":"Antivirus acted","claims":{"says":"counted","count":"13","query":{"kind":"evtx",`+
		`"fields":{"EventID":1117,"Channel":"Windows Defender"}}}}`, `"accepted":true`)
	small.wants("record_finding", `{"title":"Many","claims":[`+strings.Repeat(`{"says":"executed","subject":"mim.exe","record":"`+start+`"},`,
		99)+`{"says":"present"}]}`, "overstated", "get_finding")
}

func TestHivesTablesAndLinuxLogs(t *testing.T) {
	folder, system := t.TempDir(), corpus.Read(t, "formats", "registry", "win7", "SYSTEM")
	file, err := os.Create(filepath.Join(folder, "host.zip"))
	archive := zip.NewWriter(file)
	err = errors.Join(err, archive.AddFS(fstest.MapFS{
		"C/Windows/System32/config/SYSTEM": {Data: system}, "C/$MFT": {Data: corpus.Read(t, "formats", "mft", "deleted.mft")},
		"C/Windows/Temp/run.bat": {Data: []byte("echo inside the archive")}, "C/Users/run.bat": {Data: []byte("another")},
	}), archive.Close(), file.Close(), os.WriteFile(filepath.Join(folder, "auth.log"), corpus.Read(t, "formats", "linux", "auth.log"), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	c, _ := triagetest.Case(t, folder)
	m := sit(t, c, Options{Budget: MinBudget})
	value := m.wants("registry", `{"key":"HKEY_LOCAL_MACHINE\\SYSTEM\\CurrentControlSet\\Services\\Tcpip\\Parameters\\DataBasePath"}`,
		"drivers").column("id")[0]
	m.wants("record_finding", fmt.Sprintf(`{"title":"A value","claims":{"says":"recorded","record":%q,`+
		`"fields":{"value_name":"DataBasePath"}}}`, value), `"accepted":true`)
	m.wants("registry", `{"key":"HKLM\\SYSTEM\\CurrentControlSet\\Services"}`, "next_offset")
	m.wants("registry", `{"key":"HKLM\\SYSTEM\\Nothing"}`, "No collected hive has")
	m.wants("persistence", `{"text":"spoolsv"}`, `"kind":"service"`)
	m.wants("programs", `{}`, "shimcache", `"proves":"present"`)
	m.wants("logons", `{"outcome":"failure"}`, `"kind":"syslog"`, "source_ip")
	m.wants("logons", `{"outcome":"success","logon_type":"ssh"}`, "ubuntu")
	m.wants("read_evidence", `{"path":"C:\\Windows\\Temp\\run.bat"}`, "inside the archive")
	m.wants("read_evidence", `{"path":"config/SYSTEM","view":"hash"}`, ledger.Digest(system))
	m.refuses("read_evidence", `{"path":"run.bat"}`, "fits several")

	// An entry is on the timeline at each of its times, and not only when it was created.
	for _, row := range m.ask("search", `{"kind":"mft","show":"si_created,si_changed","where":"deleted=true"}`).Data {
		if times := row["fields"].(map[string]any); times["si_changed"] != times["si_created"] {
			m.wants("file_activity", fmt.Sprintf(`{"from":%[1]q,"to":%[1]q}`, times["si_changed"]), row["id"].(string), "si_changed")
			mustVerify(t, c)
			return
		}
	}
	t.Error("no entry has two times")
}

func TestProcessTreesFromMemoryAndLinux(t *testing.T) {
	c, _ := triagetest.Case(t, corpus.Path(t, "memory", "reveal-win10"))
	m := sit(t, c, Options{})
	if got := m.ask("process_tree", `{"text":"lsass.exe"}`).column("pid"); !slices.Equal(got, []string{"492", "636"}) {
		t.Errorf("wininit and lsass are %v", got)
	}
	m.wants("programs", `{"text":"lsass"}`, `"kind":"memory_process"`, `"proves":"executed"`)

	c, _ = triagetest.Case(t, corpus.Path(t, "formats", "linux", "audit_enriched.log"))
	sit(t, c, Options{}).wants("process_tree", `{"text":"/usr/bin/id"}`, `"pid":"2219"`, `"user":"root"`, "linux_audit")
}

func TestAFileInsideAnImage(t *testing.T) {
	c, _ := triagetest.Case(t, corpus.Path(t, "formats", "disk", "derived", "aptsim-mbr-ntfs.E01"))
	m := sit(t, c, Options{})
	task := corpus.Read(t, "cases", "aptsim-win10", "C", "Windows", "System32", "Tasks", "GameOver")
	m.wants("read_evidence", `{"path":"C:\\Windows\\System32\\Tasks\\GameOver","view":"hash"}`, ledger.Digest(task))
	m.wants("read_evidence", `{"path":"$Boot","view":"bytes","length":8}`, "NTFS")
}

func BenchmarkQueriesOnTheAttackedHost(b *testing.B) {
	m, start := attackedHost(b)
	var all, spent []time.Duration
	each, eachSpent := make([][]time.Duration, len(investigation)), make([][]time.Duration, len(investigation))
	for b.Loop() {
		for i, step := range investigation {
			began, before := time.Now(), cpuTime()
			m.try(step[0], strings.ReplaceAll(step[1], "START", start))
			all, each[i] = append(all, time.Since(began)), append(each[i], time.Since(began))
			spent, eachSpent[i] = append(spent, cpuTime()-before), append(eachSpent[i], cpuTime()-before)
		}
	}
	percentile := func(times []time.Duration, p int) float64 {
		slices.Sort(times)
		return times[(len(times)-1)*p/100].Seconds() * 1000
	}
	for i, step := range investigation {
		b.Logf("%6.1f ms, %6.1f of CPU  %s %s", percentile(each[i], 50), percentile(eachSpent[i], 50), step[0], step[1])
	}
	b.ReportMetric(percentile(all, 50), "median-ms")
	b.ReportMetric(percentile(spent, 50), "median-cpu-ms")
	b.ReportMetric(percentile(all, 95), "p95-ms")
}
