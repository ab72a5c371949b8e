package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fixture is a case on disk. Commands are judged against it and never run.
type fixture struct {
	root  string
	scope Scope
	paths *strings.Replacer
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFixture(t testing.TB) *fixture {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("HOME", root+"/home")
	for _, name := range []string{"evidence/disk.E01", "evidence/disk.raw", "evidence/logs/Security.evtx",
		"evidence/logs/System.evtx", "evidence/a.txt",
		"case/ledger.jsonl", "case/case.json", "case/work/notes.txt", "case/work/out/a.csv",
		"home/.config/daubert/signing.key", "home/.ssh/id_ed25519"} {
		must(t, os.MkdirAll(filepath.Dir(root+"/"+name), 0o755))
		must(t, os.WriteFile(root+"/"+name, []byte("x"), 0o644))
	}
	for name, target := range map[string]string{
		"link": root + "/evidence", "dangling": "../../../evidence/new", "key": root + "/home/.config/daubert/signing.key", "loop": "loop",
	} {
		must(t, os.Symlink(target, root+"/case/work/out/"+name))
	}
	return &fixture{root: root,
		scope: Scope{Case: root + "/case", Work: root + "/case/work", Evidence: []string{root + "/evidence"}, Rechecked: true,
			Protected: []string{root + "/home/.config/daubert", root + "/home/.claude/settings.json", root + "/case/work/.claude/settings.json"}},
		paths: strings.NewReplacer("@E", root+"/evidence", "@C", root+"/case", "@W", root+"/case/work", "@R", root, "⏎", "\n")}
}

func (f *fixture) unconfined() *fixture {
	other := *f
	other.scope.Rechecked = false
	return &other
}

func (f *fixture) judge(t testing.TB, p *Policy, command string) Decision {
	t.Helper()
	d, err := p.Command(t.Context(), f.scope, f.paths.Replace(command))
	must(t, err)
	return d
}

func load(t testing.TB, path string) *Policy {
	t.Helper()
	p, err := Load(path)
	must(t, err)
	return p
}

func saved(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func rules(d Decision) (names []string) {
	for _, reason := range d.Reasons {
		names = append(names, reason.Rule)
	}
	return names
}

type row struct{ rule, command string }

// table reads one command a line. A line such as "[network]" names the rule that must deny those below it.
func table(t testing.TB, name string) (rows []row) {
	data, err := os.ReadFile("testdata/" + name)
	must(t, err)
	rule := ""
	for line := range strings.SplitSeq(string(data), "\n") {
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[' && !strings.Contains(line, " "):
			rule = strings.Trim(line, "[]")
		default:
			rows = append(rows, row{rule, line})
		}
	}
	return rows
}
