package source_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestEveryContainerGivesTheSameFindings(t *testing.T) {
	image, extracted := corpus.Path(t, "formats/disk/derived/aptsim-mbr-ntfs.E01"), t.TempDir()
	runTool(t, "tsk_recover", "-a", "-o", "2048", image, filepath.Join(extracted, "C"))
	want := triageAndVerify(t, extracted).story()
	if len(want) < 20 {
		t.Fatalf("the extracted files give only %d findings", len(want))
	}
	for name, path := range map[string]string{
		"E01":          image,
		"KAPE":         zipOf(t, extracted, func(name string) string { return "2022-03-10T214049_triage/" + name }),
		"Velociraptor": zipOf(t, extracted, asVelociraptor, "uploads.json"),
	} {
		t.Run(name, func(t *testing.T) {
			c := triageAndVerify(t, path)
			if layers := c.Findings[0].Records[0].Source.Layers; len(layers) == 0 {
				t.Error("the claims do not cite the container")
			}
			if got := c.story(); !slices.Equal(got, want) {
				t.Errorf("only here: %q\nonly in the folder: %q", without(got, want), without(want, got))
			}
		})
	}
}

func without(all, some []string) []string {
	return slice.Filter(all, func(line string) bool { return !slices.Contains(some, line) })
}

func TestManyCollectionsAreManyHosts(t *testing.T) {
	folder, one := t.TempDir(), t.TempDir()
	task := corpus.Read(t, "formats/tasks/GameOver")
	write(t, one, "C/Windows/System32/Tasks/GameOver", task)
	write(t, one, "C/Windows/System32/winevt/Logs/System.evtx", corpus.Read(t, "cases/clean-win10/C/Windows/System32/winevt/Logs/System.evtx"))
	// One machine, collected three times.
	must(t, os.CopyFS(filepath.Join(folder, "a"), os.DirFS(one)))
	must(t, os.Rename(zipOf(t, one, strings.Clone), filepath.Join(folder, "b.zip")))
	must(t, os.Rename(zipOf(t, one, asVelociraptor, "uploads.json"), filepath.Join(folder, "c.zip")))
	write(t, folder, "nameless/C/Windows/System32/Tasks/GameOver", task)
	for _, stray := range []string{"a/exported.xml", "nameless/exported.xml", "x/tasks/exported.xml", "y/tasks/exported.xml"} {
		write(t, folder, stray, task)
	}
	write(t, folder, "notes.txt", []byte("collected on Monday"))

	c := triageAndVerify(t, folder)
	if hosts := c.hostNames(); len(hosts) != 2 || !slices.Contains(hosts, "nameless") || len(c.Coverage.Hosts) != 6 {
		t.Fatalf("hosts %q among %d", hosts, len(c.Coverage.Hosts))
	}
	for _, h := range c.Coverage.Hosts {
		found := slices.ContainsFunc(c.Findings, func(f *finding.Finding) bool { return f.Host == h.Name && f.Records[0].Kind == "scheduled_task" })
		if tasks := h.Period(func(s casefile.Span) bool { return s.Kind == "scheduled_task" }); tasks.Count != 1 || !found {
			t.Errorf("%s has %d tasks; a finding of its own: %v", h.Name, tasks.Count, found)
		}
		if h.Loose && len(h.Missing) > 0 {
			t.Errorf("the stray files of %s are said to lack %q", h.Name, h.Missing)
		}
	}
}

func TestAllFormatsTriageAndVerify(t *testing.T) {
	c := triageAndVerify(t, corpus.Path(t, "formats"))
	var lost []string
	for _, s := range c.Coverage.Lost() {
		if s.Artifact != "evtx" {
			lost = append(lost, s.Place())
		}
	}
	// Two of the four entries of wtmp.1 are zeros, as a log cleaner leaves them.
	if want := []string{"linux/wtmp", "linux/wtmp.1", "prefetch/not-prefetch/notAPrefetch.pf"}; !slices.Equal(lost, want) || len(c.Coverage.Sources) < 590 {
		t.Errorf("%d sources; not read in full: %q, want %q", len(c.Coverage.Sources), lost, want)
	}
	for _, h := range c.Coverage.Hosts {
		for _, span := range h.Logs {
			if (span.Kind == "shimcache" || span.Kind == "lnk") && (!span.First.IsZero() || span.Count == 0) {
				t.Errorf("%s: %+v claims a period from the times of other files", h.Name, span)
			}
		}
	}
}

func TestAFailedFileIsNotCalledMissing(t *testing.T) {
	folder := t.TempDir()
	write(t, folder, "C/Windows/Prefetch/A.EXE-00000000.pf", corpus.Read(t, "formats/prefetch/not-prefetch/notAPrefetch.pf"))
	write(t, folder, "C/Windows/System32/Tasks/WinSAT", corpus.Read(t, "formats/tasks/WinSAT"))
	c := triageAndVerify(t, folder)
	if missing := c.Coverage.Hosts[0].Missing; slices.Contains(missing, "Prefetch") || !slices.Contains(missing, "Amcache") || len(c.Coverage.Lost()) != 1 {
		t.Errorf("missing %q, lost %d", missing, len(c.Coverage.Lost()))
	}
}

func TestSyslogYearComesFromTheSealedModificationTime(t *testing.T) {
	log := strings.Repeat("Dec 31 23:59:50 web sshd[7]: Failed password for root from 203.0.113.9 port 4000 ssh2\n", 12) +
		"Jan  1 00:00:05 web sshd[8]: Accepted password for root from 203.0.113.9 port 4001 ssh2\n"
	for modified, doubted := range map[string]bool{"2019-01-01T00:00:06Z": false, "2019-08-01T00:00:00Z": true} {
		folder := filepath.Join(t.TempDir(), "evidence")
		at, _ := time.Parse(time.RFC3339, modified)
		file := write(t, folder, "var/log/auth.log", []byte(log))
		must(t, os.Chtimes(file, at, at))
		for _, path := range []string{zipOf(t, folder, strings.Clone), folder} {
			c := triageAndVerify(t, path)
			i := slices.IndexFunc(c.Findings, func(f *finding.Finding) bool { return f.Severity == "high" })
			if i < 0 {
				t.Fatalf("the guessed password was not found: %q", c.story())
			}
			r := c.Findings[i].Records[0]
			assumed := r.Get("time_assumed")
			if r.Time.Format(time.DateOnly) != "2018-12-31" || !strings.Contains(assumed, "modification time") || strings.Contains(assumed, "may be earlier") != doubted {
				t.Errorf("%s, because %q", r.Time, assumed)
			}
			if path == folder { // a later copy has another time
				must(t, os.Chtimes(file, time.Now(), time.Now()))
				c.verify(t)
			}
		}
	}
}
