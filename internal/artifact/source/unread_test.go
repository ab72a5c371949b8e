package source_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestWhatLooksLikeEvidenceIsToldFromOrdinaryFiles(t *testing.T) {
	const timed = "a 2024-05-17 13:45:10 x\nb 2024-05-17 13:45:11 y\n"
	evidence := map[string]string{
		"ws01/C/inetpub/logs/FailedReqLogFiles/fr000001.xml": "<failedRequest/>",
		"ws01/C/Windows/System32/config/AppEvent.Evt":        "x",
		"ws01/C/Windows/MEMORY.DMP":                          "x",
		"web01/var/log/mysql/query.log.1":                    "x",
		"loose/signins.csv":                                  "who,where\nann,here\n",
		"loose/vpn.log.2.gz":                                 "x",
		"loose/UsrClass.dat.xz":                              string(corpus.Read(t, "faults/shellbag-search/UsrClass.dat.xz")),
		"loose/firewall":                                     timed,
		"loose/alerts.json":                                  "{\n\"alert\": {\n\"at\": 1715953510,\n\"what\": 1\n}\n}\n",
	}
	files := map[string]string{
		"ws01/C/Windows/System32/drivers/etc/hosts": "x", "ws01/C/Windows/Logs/CBS/CBS.log": timed, "ws01/C/Users/ann/budget.csv": timed,
		"ws01/C/Windows/System32/LogFiles/WMI/RtBackup.etl": "x", "ws01/2024-05-17T134510_CopyLog.csv": timed,
		"web01/etc/passwd": "root:x:0:0::/root:/bin/sh\n", "web01/var/log/empty.log": "", "web01/opt/app/data.db": "x",
		"loose/README.txt": timed, "loose/photo.jpg": "x", "loose/settings.json": `{"a": 1}`,
		"loose/call.txt": "They rang at 13:45:10.\nThen\nwe\nleft.\n",
	}
	maps.Copy(files, evidence)
	var got []string
	for _, c := range discover(t, folderOf(t, files), source.Given{}).Collections {
		for _, file := range c.UnreadEvidence {
			got = append(got, file.Path)
		}
	}
	slices.Sort(got)
	if want := slices.Sorted(maps.Keys(evidence)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATableBesideAHostsDrivesIsThatHosts(t *testing.T) {
	const table = "SourceFilename,ExecutableName,Hash,RunCount,LastRun,PreviousRun0\nC:\\a.pf,A.EXE,1234ABCD,1,2024-05-17 13:45:10,\n"
	const logs = "C/Windows/System32/winevt/Logs/Application.evtx"
	log := string(corpus.Read(t, "faults/evtx-ansi-code-page/a.evtx"))
	for place, joins := range map[string]bool{
		"ws01/target/pecmd.csv": true, "ws01/modules/ProgramExecution/pecmd.csv": true, "ws02/pecmd.csv": false,
	} {
		got := discover(t, folderOf(t, map[string]string{"ws01/target/" + logs: log, place: table}), source.Given{})
		if len(got.Sources) != 2 || (got.Sources[0].Host == got.Sources[1].Host) != joins {
			t.Errorf("%s: got %+v and %+v", place, got.Collections[0], got.Collections[1])
		}
	}
}

func TestOneComputerInTwoLetterCasesIsOneHost(t *testing.T) {
	event := func(host string) string {
		return `{"EventTime":"2024-05-17 09:45:12","Hostname":"` + host + `","EventID":4634,"Channel":"Security"}` + "\n"
	}
	got := readAll(t, folderOf(t, map[string]string{
		"a/one.json": event("Server002"), "a/two.json": event("SERVER002"),
		"b/three.json": event("server002") + event("DC01") + event("SERVER002"),
	}), source.Given{})
	hosts := map[string]int{}
	for _, r := range got.records {
		hosts[r.Host]++
	}
	if len(hosts) != 2 || hosts["DC01"] != 1 {
		t.Errorf("got %v", hosts)
	}
}
