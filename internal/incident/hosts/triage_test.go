package hosts_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/testkit/hoststest"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
	"github.com/daubert-dfir/daubert/internal/verify"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// triaged runs triage on each path in turn, into one new case.
func triaged(t *testing.T, paths ...string) (*casefile.Case, *hosts.Picture) {
	t.Helper()
	t.Setenv("DAUBERT_HOME", t.TempDir())
	folder := filepath.Join(t.TempDir(), "case")
	for _, path := range paths {
		triagetest.Into(t, folder, path)
	}
	c, err := casefile.Open(folder)
	must(t, err)
	t.Cleanup(func() { must(t, c.Close()) })
	return c, pictureOf(t, c)
}

func pictureOf(t testing.TB, c *casefile.Case) *hosts.Picture {
	snapshot, err := c.Snapshot()
	must(t, err)
	in, err := answers.Read(c, snapshot)
	must(t, err)
	p, err := answers.Hosts(t.Context(), in)
	must(t, err)
	return p
}

func short(name string) string { return strings.TrimSuffix(name, ".corp.example") }

func moves(p *hosts.Picture) (told []string) {
	for _, h := range p.Path {
		told = append(told, fmt.Sprintf("%s>%s %s", short(h.From), short(h.To), activity.User(h.Account)))
	}
	return told
}

func host(t *testing.T, p *hosts.Picture, name string) hosts.Host {
	t.Helper()
	i := slices.IndexFunc(p.Ranked, func(h hosts.Host) bool { return short(h.Name) == name })
	if i < 0 {
		t.Fatalf("no host is named %s: %+v", name, p.Ranked)
	}
	return p.Ranked[i]
}

// checkNoBystander fails if an incident has a step on one of these hosts or a logon from it, or any of the users' own work.
func checkNoBystander(t *testing.T, c *casefile.Case, innocent ...string) {
	t.Helper()
	snapshot, err := c.Snapshot()
	must(t, err)
	in, err := answers.Read(c, snapshot)
	must(t, err)
	for _, one := range in.Incidents {
		for _, s := range one.Steps {
			routine := s.Program() == "mmc.exe" || s.Program() == "notepad.exe" || s.Account.Name == "svc-backup" || s.Account.Name == "svc-app"
			if routine || slices.Contains(innocent, short(s.Host)) || s.Source != nil && slices.Contains(innocent, short(s.Source.Name)) {
				t.Errorf("%s has, on %s at %s: %s", one.ID, s.Host, s.Time, s.Tell())
			}
		}
	}
}

var fiveHops = []string{
	hoststest.Intruder + ">WS03 helpdesk", "WS03>WS05 helpdesk", "WS05>APP01 svc-deploy", "APP01>FS01 svc-deploy", "FS01>DC01 it-admin",
}

func TestFiveHostIntrusion(t *testing.T) {
	evidence := t.TempDir()
	hoststest.FiveHosts(t, evidence)
	c, p := triaged(t, evidence)
	if got := moves(p); !slices.Equal(got, fiveHops) {
		t.Fatalf("the path is %q", got)
	}
	if f := p.First; short(f.Host) != "WS03" || f.From != hoststest.Intruder || f.FromCollected || !f.Time.Equal(p.Path[0].Time) ||
		!strings.Contains(f.Text, "not collected") {
		t.Errorf("first is %+v", f)
	}

	checkNoBystander(t, c, "ADMIN01", "SQL01", "WS01", "WS02", "WS04", "WS06")

	t.Run("ranking", func(t *testing.T) {
		var states []string
		for _, h := range p.Ranked {
			states = append(states, string(h.State[0]))
		}
		if got := strings.Join(states, ""); got != "cccccsnnnnn" || short(p.Ranked[0].Name) != "WS03" || short(p.Ranked[5].Name) != "SQL01" {
			t.Errorf("ranked %s: %+v", got, p.Ranked)
		}
	})
	t.Run("the administrator's earlier logons do not date a host", func(t *testing.T) {
		if dc := host(t, p, "DC01"); !dc.Earliest.Equal(p.Path[4].Time) {
			t.Errorf("DC01 is %+v", dc)
		}
	})
	t.Run("each hop's record is its logon, read again from the evidence", func(t *testing.T) {
		gate, err := verify.NewGate(c, nil)
		must(t, err)
		defer gate.Close()
		for _, h := range p.Path {
			var cited []*record.Record
			for _, id := range h.Records {
				r, err := gate.Record(t.Context(), id)
				must(t, err)
				cited = append(cited, r)
			}
			if r := cited[0]; r.Host != h.To || !r.Time.Equal(h.Time) || r.Get("IpAddress")+r.Get("Address") != h.Address || len(h.Findings) == 0 {
				t.Errorf("%+v cites %+v", h, r)
			}
		}
	})
	t.Run("clock", func(t *testing.T) {
		files := host(t, p, "FS01")
		if len(files.Clock) != 1 || files.Clock[0].From.Sub(files.Clock[0].To) != 3*time.Hour || files.Zone != "W. Europe Standard Time" {
			t.Errorf("FS01 is %+v", files)
		}
		for i, h := range p.Path {
			if h.OrderUncertain != (i >= 3) {
				t.Errorf("hop %d has the doubts %+v", h.Number, h.Doubts)
			}
		}
		if doubts := fmt.Sprint(p.Path[3].Doubts); !strings.Contains(doubts, "set back by 3 hours") ||
			!strings.Contains(doubts, "differ by 3 hours") {
			t.Errorf("the doubts are %s", doubts)
		}
	})
	t.Run("what was collected twice counts once", func(t *testing.T) {
		for name, collections := range map[string]int{"WS03": 2, "WS05": 2, "WS01": 1} {
			if h := host(t, p, name); len(h.Collections) != collections || name != "WS01" && h.Findings < 2 {
				t.Errorf("%s is %+v", name, h)
			}
		}
		backups := 0
		for _, l := range p.Logons {
			if l.Account == `CORP\svc-backup` && l.LogonType == "network" {
				if backups++; l.Count != 8 || l.Hop != 0 {
					t.Errorf("eight nights of backups are %+v", l)
				}
			}
			if strings.Contains(l.From+l.To, "DESKTOP") || strings.HasSuffix(l.Account, "$") {
				t.Errorf("the graph has %+v", l)
			}
		}
		if backups != 10 {
			t.Errorf("%d hosts are backed up", backups)
		}
	})
	t.Run("rarity", func(t *testing.T) {
		got := fmt.Sprint(len(p.Rare), p.Rare[0].Name, p.Rare[0].On, p.Rare[0].Of, p.Rare[0].IsRare(), len(p.Rare[0].Findings), p.Rare[1].On,
			p.Rare[1].IsRare())
		if got != "2OneSyncHost2 11 true 2 11 false" {
			t.Errorf("%s: %+v", got, p.Rare)
		}
	})
	t.Run("report", func(t *testing.T) {
		contents, err := report.Gather(c, "")
		must(t, err)
		for i, want := range map[int]string{1: words.Time(p.First.Time), 2: `CORP\helpdesk over Remote Desktop from ` + hoststest.Intruder,
			3: "WS03.corp.example, "} {
			if q := contents.Questions[i]; !strings.Contains(q.Short, want) || strings.HasPrefix(q.Short, "FS01") {
				t.Errorf("%s %s", q.Question, q.Short)
			}
		}
		if steps := fmt.Sprint(contents.Remediation); !strings.Contains(steps, `CORP\svc-deploy`) {
			t.Errorf("the account that only hops used is not in %s", steps)
		}
		var text bytes.Buffer
		must(t, contents.Markdown(&text))
		for _, h := range p.Path {
			if !strings.Contains(text.String(), h.Records[0]) {
				t.Errorf("the Markdown lacks hop %d", h.Number)
			}
		}
	})
	t.Run("a source that was stored without a summary gives the same one", func(t *testing.T) {
		snapshot, err := c.Snapshot()
		must(t, err)
		sources, err := snapshot.Sources()
		must(t, err)
		for _, s := range sources {
			stored, err := snapshot.Activity(t.Context(), s)
			must(t, err)
			read, err := snapshot.ActivityFromRecords(t.Context(), s)
			must(t, err)
			if a, b := asJSON(t, stored), asJSON(t, read); a != b {
				t.Fatalf("%s: stored %s\nread %s", s.Place(), a, b)
			}
		}
	})
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	var text bytes.Buffer
	must(t, report.WriteJSON(&text, value))
	return text.String()
}

func TestPathIsTheSameWhenEvidenceComesInParts(t *testing.T) {
	all, parts := t.TempDir(), []string{t.TempDir(), t.TempDir()}
	hoststest.FiveHosts(t, all)
	for i, names := range [][]string{{"DC01", "FS01", "again", "WS05"}, {"WS03", "earlier", "APP01", "ADMIN01"}} {
		for _, name := range names {
			must(t, os.Rename(filepath.Join(all, name), filepath.Join(parts[i], name)))
		}
	}
	if _, p := triaged(t, parts[0]); !slices.Equal(moves(p), fiveHops) || p.Path[2].ToCollected || short(p.First.Host) != "WS03" {
		t.Errorf("without APP01, the path is %q, from %+v", moves(p), p.First)
	}
	if _, p := triaged(t, parts...); !slices.Equal(moves(p), fiveHops) || len(p.Ranked) != 6 {
		t.Errorf("the path is %q, among %d hosts", moves(p), len(p.Ranked))
	}
}

func TestTheIntrudersSessionIsFoundOnABusyLogonPair(t *testing.T) {
	e, evidence := after(1, 1), t.TempDir()
	ws, files := e.Named("WS01"), e.Named("FS01")
	busy := func() {
		for range 200 {
			e.Wait(10 * time.Minute)
			e.Connect(ws, files, ws.User)
		}
	}
	busy()
	e.Plunder(ws.Desk)
	e.Connect(ws, files, ws.User)
	s := e.Connect(ws, files, ws.User)
	at := e.Now
	e.Connect(ws, files, ws.User)
	e.Plunder(s)
	busy()
	ws.Collect(t, filepath.Join(evidence, "a"))
	files.Collect(t, filepath.Join(evidence, "b"))
	e.Named("DC01").Collect(t, filepath.Join(evidence, "c"))
	if _, p := triaged(t, evidence); len(p.Path) != 1 || !p.Path[0].Time.Equal(at) || p.Path[0].Support != hosts.Strong {
		t.Errorf("the logon was at %s, and the path is %+v", at, p.Path)
	}
}
