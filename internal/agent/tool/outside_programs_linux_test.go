package tool

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard/external"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

// zippedCase puts corpus files inside an archive, where no outside program could read them by itself.
func zippedCase(t *testing.T) *casefile.Case {
	var content bytes.Buffer
	archive, name := zip.NewWriter(&content), filepath.Join(t.TempDir(), "host.zip")
	for name, data := range map[string][]byte{
		"C/Users/a/NTUSER.DAT":                         corpus.Read(t, "formats/registry/win7/NTUSER.DAT"),
		"C/Windows/System32/winevt/Logs/Security.evtx": corpus.Read(t, "formats/evtx/Security_short_selected.evtx"),
		"C/Temp/drop.bin":                              []byte("MZ\x90\x00 beacon to 203.0.113.77:8443 \x00\x01s\x00t\x00a\x00g\x00e\x00r\x00"),
	} {
		file, err := archive.Create(name)
		if err == nil {
			_, err = file.Write(data)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(archive.Close(), os.WriteFile(name, content.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	c, _ := triagetest.Case(t, name)
	return c
}

var firstID = regexp.MustCompile(`"id":"([^"]+)"`)

// cites records a finding on the answer's first record, which the gate must accept.
func (m model) cites(a answer, quote string) {
	m.Helper()
	quoted, _ := json.Marshal(quote)
	m.wants("record_finding",
		fmt.Sprintf(`{"title":"t","summary":"s","severity":"low","claims":[{"says":"recorded","record":%q,"fields":{"text":%s}}]}`,
			firstID.FindStringSubmatch(a.text)[1], quoted), `"inferred"`)
}

func TestSearchStringsInsideAnArchive(t *testing.T) {
	c := zippedCase(t)
	m := sit(t, c, Options{})
	m.cites(m.wants("search_strings", `{"text":["203.0.113.77"],"path":"C:\\Temp\\drop.bin"}`, `"offset":15`, "beacon to"),
		"203.0.113.77:8443")
	m.cites(m.wants("search_strings", `{"text":["STAGER","absent!"],"path":"*"}`, `"files_searched":3`, `"occurrences":[1,0]`, "utf-16le"),
		"stager")
	m.wants("search_strings", `{"text":["Sidebar.exe"],"path":"C/Users"}`, "/autoRun")
	m.wants("search_strings", `{"text":["absent!"],"path":"host.zip"}`, "archive")
	m.refuses("search_strings", `{"text":["abc"],"path":"*"}`, "4 to 256")
	m.refuses("search_strings", `{"text":["root:"],"path":"/etc/passwd"}`, "not in the evidence")
	mustVerify(t, c)
}

func TestYaraScan(t *testing.T) {
	corpus.Tool(t, "yara")
	c, path := zippedCase(t), filepath.Join(t.TempDir(), "r.yar")
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(`rule drop { meta: description = "A \"dropper\"" strings: $a = "stager" wide $b = { 4D 5A 90 } condition: all of them }`)
	rules, err := external.LoadYara(path)
	if err != nil {
		t.Fatal(err)
	}
	m := sit(t, c, Options{Yara: rules})
	m.cites(m.wants("yara_scan", `{"path":"*"}`, `"total":1`, `A \"dropper\"`, `"hex":"4d5a90"`), "stager")
	m.wants("yara_scan", `{"path":"*.evtx"}`, `"total":0`, `"files_chosen":1`)
	write("rule broken {")
	m.refuses("yara_scan", `{"path":"*"}`, "syntax error")
	sit(t, c, Options{}).refuses("yara_scan", `{"path":"*"}`, "no tool named")
	mustVerify(t, c)
}

func TestRegRipper(t *testing.T) {
	corpus.Tool(t, "regripper")
	c := zippedCase(t)
	m := sit(t, c, Options{})
	run := m.wants("regripper", `{"path":"NTUSER.DAT","plugin":"run","text":"sidebar"}`, `"total":1`, "transaction logs")
	m.cites(run, "Sidebar.exe /autoRun")
	m.wants("regripper", fmt.Sprintf(`{"output":%q,"text":"LastWrite"}`, run.Output), "2012-04-03 21:19:54Z")
	m.refuses("regripper", `{"path":"NTUSER.DAT","plugin":"nothing"}`, "no plugin named")
	m.refuses("regripper", `{"path":"NTUSER.DAT","plugin":"../../x"}`, "not a plugin's name")
	m.refuses("regripper", `{"path":"drop.bin","plugin":"run"}`, "one registry hive")
	mustVerify(t, c)
}

func TestPlasoTimeline(t *testing.T) {
	corpus.Tool(t, "psteal")
	m := sit(t, zippedCase(t), Options{})
	events := m.wants("plaso_timeline", `{"path":"winevt","parsers":"winevtx","text":"23.94.153.202"}`, "2016-06-29T15:24:34")
	m.cites(events, "23.94.153.202")
	all := m.ask("plaso_timeline", `{"output":%q}`, events.Output)
	if later := m.ask("plaso_timeline", `{"output":%q,"from":"2016-06-29T15:24:35"}`, events.Output); all.Total != 14 || later.Total == 0 ||
		later.Total >= 14 {
		t.Errorf("7 events have two times each, and there are %d lines, %d of them later", all.Total, later.Total)
	}
	if strings.Contains(all.text, "filestat") {
		t.Error("the times of the copies are in the timeline")
	}
}
