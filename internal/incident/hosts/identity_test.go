package hosts_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/incident/hosts"
	"github.com/daubert-dfir/daubert/internal/testkit/hoststest"
)

func TestHostIdentity(t *testing.T) {
	folder, e := t.TempDir(), hoststest.New(1, 1)
	m := e.Named("WS01")
	collect := func(name string, of *hoststest.Machine) { of.Collect(t, filepath.Join(folder, name)) }
	work := func(on *hoststest.Machine, logons int) {
		for range logons {
			e.Console(on)
		}
		e.Install(on.System(), "CorpAgent", `C:\Program Files\agent.exe`)
	}
	loose := func(name, computer string) {
		other := e.Add("OTHER", "someone")
		other.LogAs(computer)
		work(other, 1)
		other.Collect(t, filepath.Join(folder, "staged"))
		must(t, os.Rename(filepath.Join(folder, "staged/C/Windows/System32/winevt/Logs"), filepath.Join(folder, name)))
	}
	work(m, 400)
	collect("image", m)
	collect("copy", m)
	clone, barely := m.Clone(), m.Clone()
	work(m, 1)
	work(barely, 1)
	collect("monday", m)
	collect("barely", barely)
	work(m, 300)
	work(clone, 200)
	collect("tuesday", m)
	collect("clone", clone)
	rolled := m.Clone()
	rolled.Logs["Security"] = nil
	work(rolled, 5)
	collect("cleared", rolled)
	e.Rename(m, "FINANCE")
	work(m, 5)
	collect("renamed", m)
	namesake := e.Add("WS01", "another")
	work(namesake, 20)
	collect("namesake", namesake)
	loose("short", "ws01")
	loose("lower", "ws01.CORP.example")
	loose("foreign", "WS01.other.example")

	// Each list of collections is given at once, or where a bar parts it, in several runs.
	for given, want := range map[string]string{
		"image copy":           "WS01",
		"monday tuesday":       "WS01",
		"tuesday | monday":     "WS01",
		"tuesday cleared":      "WS01",
		"monday renamed":       "FINANCE",
		"monday | renamed":     "WS01",
		"renamed | monday":     "FINANCE",
		"monday barely":        "WS01, WS01 (2)",
		"tuesday | clone":      "WS01, WS01 (2)",
		"tuesday | barely":     "WS01, WS01 (2)",
		"clone renamed":        "FINANCE, WS01",
		"image clone tuesday":  "WS01, WS01 (2), WS01 (2)",
		"monday namesake":      "WS01, WS01 (2)",
		"monday short lower":   "WS01",
		"short | monday":       "ws01",
		"short monday foreign": "WS01, WS01.other.example, ws01",
	} {
		t.Run(given, func(t *testing.T) {
			var runs []string
			for part := range strings.SplitSeq(given, "|") {
				runs = append(runs, t.TempDir())
				for name := range strings.FieldsSeq(part) {
					must(t, os.CopyFS(filepath.Join(runs[len(runs)-1], name), os.DirFS(filepath.Join(folder, name))))
				}
			}
			_, p := triaged(t, runs...)
			var names []string
			for _, h := range p.Ranked {
				name, _, second := strings.Cut(h.Name, " (")
				if names = append(names, short(name)); second {
					names[len(names)-1] += " (2)"
				}
			}
			if slices.Sort(names); strings.Join(names, ", ") != want {
				t.Errorf("the hosts are %q, want %s", names, want)
			}
		})
	}
}

func TestForwardedEventsJoinTheirHost(t *testing.T) {
	e, evidence := after(1, 1), t.TempDir()
	files, collector := e.Named("FS01"), e.Named("APP01")
	collector.Logs["ForwardedEvents"] = slices.Clone(files.Logs["Security"])
	for i := range collector.Logs["ForwardedEvents"] {
		collector.Logs["ForwardedEvents"][i].Computer = "fs01"
	}
	files.Collect(t, filepath.Join(evidence, "a"))
	collector.Collect(t, filepath.Join(evidence, "b"))
	_, p := triaged(t, evidence)
	backups := slices.DeleteFunc(p.Logons, func(l hosts.Logon) bool { return l.Account != `CORP\svc-backup` })
	if len(p.Ranked) != 2 || len(backups) != 1 || backups[0].To != files.Host() || backups[0].Count != 1 {
		t.Errorf("%d hosts, and one night's backup is %+v", len(p.Ranked), backups)
	}
}
