package source_test

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

var builtinRules = sync.OnceValues(func() (triage.Rules, error) {
	origins := []sigma.Origin{detect.Builtin}
	set, err := detect.Load(origins)
	if err != nil {
		return triage.Rules{}, err
	}
	return triage.Rules{Origins: origins, Set: set, Engine: set.Compile()}, nil
})

type triaged struct {
	*triage.Result
	folder string
}

// triageAndVerify fails unless the case verifies, with every claim re-read.
func triageAndVerify(t *testing.T, path string) triaged {
	t.Helper()
	t.Setenv("DAUBERT_HOME", t.TempDir())
	folder := filepath.Join(t.TempDir(), "case")
	result, err := triage.Run(t.Context(), triage.Options{
		Paths: []string{path}, Case: folder, Rules: builtinRules, IsDemo: func(string) bool { return false }, Progress: source.Quiet{},
	})
	must(t, err)
	c := triaged{result, folder}
	c.verify(t)
	return c
}

func (c triaged) verify(t *testing.T, movedTo ...string) {
	t.Helper()
	result, err := audit.Case(t.Context(), c.folder, audit.Pins{Evidence: movedTo}, source.Quiet{})
	must(t, err)
	claims := 0
	for _, f := range c.Findings {
		claims += len(f.Claims)
	}
	if !result.Verified || result.Claims != claims {
		t.Fatalf("%d of %d claims re-read; failures: %q", result.Claims, claims, result.Failures)
	}
}

// story is each finding with what it cites, but no ids.
func (c triaged) story() (lines []string) {
	for _, f := range c.Findings {
		var cited []string
		for _, r := range f.Records {
			cited = append(cited, r.Source.Path+"@"+r.Place())
		}
		slices.Sort(cited)
		lines = append(lines, fmt.Sprint(f.Host, f.Time, f.Severity, f.Status, f.Outcome, f.Techniques, f.Title, f.Headline, cited))
	}
	slices.Sort(lines)
	return lines
}

func (c triaged) hostNames() (names []string) {
	for _, h := range c.Coverage.NamedHosts() {
		names = append(names, h.Name)
	}
	return names
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func runTool(t testing.TB, name string, arguments ...string) {
	t.Helper()
	if output, err := exec.Command(corpus.Tool(t, name), arguments...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", name, err, output)
	}
}

func write(t testing.TB, folder, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(folder, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, content, 0o644))
	return path
}

// zipOf packs a folder under the names that rename gives, with empty files of the names in extra.
func zipOf(t testing.TB, folder string, rename func(string) string, extra ...string) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "collection.zip"))
	must(t, err)
	w := zip.NewWriter(file)
	must(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		must(t, err)
		content, err := os.ReadFile(filepath.Join(folder, name))
		must(t, err)
		member, err := w.CreateHeader(&zip.FileHeader{Name: rename(name), Method: zip.Deflate, Modified: info.ModTime()})
		must(t, err)
		_, err = member.Write(content)
		return err
	}))
	for _, name := range extra {
		_, err = w.Create(name)
		must(t, err)
	}
	must(t, w.Close())
	must(t, file.Close())
	return file.Name()
}

func asVelociraptor(name string) string {
	return "uploads/auto/C%3A/" + strings.NewReplacer("%", "%25", ":", "%3A").Replace(strings.TrimPrefix(name, "C/"))
}
