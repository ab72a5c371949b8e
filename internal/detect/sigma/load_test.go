package sigma

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFaultyRulesAreNamedWithTheReason(t *testing.T) {
	selecting := func(selection string) string { return rule("r", "service: security", "s: "+selection+", condition: s") }
	under := func(condition string) string {
		return rule("r", "service: security", "s: {A: x}, condition: "+condition)
	}
	correlating := func(body string) string { return "title: r\ncorrelation: {" + body + "}" }
	sound := under("s")
	bomb := "title: r\nlogsource: {product: windows}\ndetection:\n  condition: all of them\n  s: &s {A: [" + strings.Repeat("x,", 2000) +
		"x]}\n"
	for i := range 60 {
		bomb += fmt.Sprintf("  s%d: *s\n", i)
	}
	for _, c := range []struct {
		text, reason string
		invalid      bool
	}{
		{"", "the file is empty", true},
		{"title: [", "yaml: line", true},
		{"just words", "not a Sigma rule", true},
		{"author: me", "it has no title", true},
		{"title: r", "it has no detection", true},
		{"title: r\ndetection: {s: {A: x}, condition: s}", "it has no logsource", true},
		{"action: global\n" + sound, "rule collections", true},
		{sound + "\nlevel: dire", `level "dire"`, true},
		{sound + "\ntitle: again", `the key "title" is given twice`, true},
		{selecting("{A: x, A: y}"), `the key "A" is given twice`, true},
		{selecting("{A|contians: x}"), `line 4: A|contians: unknown modifier "contians"`, true},
		{selecting("{A|contains|endswith: x}"), "cannot be combined", true},
		{selecting("{A|i: x}"), "belong after re", true},
		{selecting("{A|contains: }"), "is a value missing?", true},
		{selecting("[EventID:4624]"), "needs a plain space after its colon", true},
		{selecting("[A|contains:\u00a0x]"), "needs a plain space after its colon", true},
		{selecting("{A: []}"), "the list of values is empty", true},
		{selecting("{A: {B: c}}"), "a value must be text", true},
		{selecting("{A|re: '(?=x)'}"), "unsupported Perl syntax", true},
		{selecting("{A|cidr: 10.0.0.0/33}"), "is not a network", true},
		{selecting("{A|gt: many}"), "is not a number", true},
		{selecting("{A|exists: perhaps}"), "true or false", true},
		{selecting("{A|base64: 'a*'}"), "has wildcards", true},
		{selecting("{A|windash|base64: '" + strings.Repeat("-a", 30) + "'}"), "expands past the limit", true},
		{bomb, "expands past the limit", true},
		{rule("r", "service: security", "s: {A: x}"), "it has no condition", true},
		{under("t"), `no selection named "t"`, true},
		{under("1 of t*"), `no selection matches "t*"`, true},
		{under("2 of them"), `not "2 of"`, true},
		{under("(s"), "parenthesis is not closed", true},
		{under("s and"), "ends too early", true},
		{under("s s"), `unexpected "s"`, true},
		{under(strings.Repeat("not ", 100) + "s"), "nests deeper than the limit", true},
		{under("s | near t"), "only count() is read", true},
		{correlating("type: often, rules: [a], timespan: 1m"), `type "often"`, true},
		{correlating("type: temporal, rules: [a], timespan: soon"), `timespan "soon"`, true},
		{correlating("type: event_count, rules: [a], timespan: 1m"), "needs a condition", true},
		{correlating("type: value_count, rules: [a], timespan: 1m, condition: {gt: 1}"), "needs a field", true},
		{correlating("type: temporal, rules: [missing], timespan: 1m"), `"missing", which is not loaded`, true},
		{"name: self\n" + correlating("type: temporal, rules: [self], timespan: 1m"), "in a circle", true},
		{"title: f\nlogsource: {product: windows}\nfilter: {rules: [missing], s: {A: x}, condition: s}", "none of the filter's rules",
			true},

		{sound + "\nstatus: deprecated", "its status is deprecated", false},
		{selecting("{A|expand: '%admins%'}"), "the placeholder %admins%", false},
		{strings.Replace(sound, "windows", "aws", 1), "aws/security is not one that Daubert reads", false},
		{rule("r", "category: file_access", "s: {A: x}, condition: s"), "live ETW trace", false},
	} {
		set := loaded(t,
			folderOf(map[string]string{"bad.yml": c.text, "good.yml": rule("good", "service: system", "s: {A: x}, condition: s")}))
		if len(set.Rules) != 1 || len(set.Rejected) != 1 {
			t.Errorf("%.200s: %d loaded, and rejected %+v", c.text, len(set.Rules), set.Rejected)
		} else if r := set.Rejected[0]; r.File != "rules/bad.yml" || !strings.Contains(r.Reason, c.reason) || r.Invalid != c.invalid {
			t.Errorf("%.200s: got %+v, want %q", c.text, r, c.reason)
		}
	}
}

func TestRulesAsPeopleSaveThem(t *testing.T) {
	const clean = "title: r\nlevel: high\nlogsource:\n  product: windows\n  service: security\n" +
		"detection:\n  s:\n    A|contains: é\n  condition: s\n"
	for name, text := range map[string]string{
		"crlf.yml":    strings.ReplaceAll(clean, "\n", "\r\n"),
		"bom.yaml":    "\ufeff" + clean,
		"UTF16.YML":   wide("\ufeff" + clean),
		"markers.yml": "# a note\n---\n" + clean + "---\n",
		"capitals.yml": strings.NewReplacer("title", "Title", "high", "High", "windows", "Windows", "condition", "Condition", "contains",
			"Contains").Replace(clean),
		"anchors.yml": "shared: &shared {A|contains: é}\n" + strings.Replace(clean, "A|contains: é", "<<: *shared", 1),
	} {
		set := loaded(t, folderOf(map[string]string{name: text}))
		if len(set.Rejected) > 0 || fired(set.Compile(), security("1", "A=É")) != "r" || set.Rules[0].Level != "high" {
			t.Errorf("%s: %+v", name, set.Rejected)
		}
	}
}

func TestWhichFilesAreRules(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"a/b.yml", ".github/ci.yml", "a/._b.yml", "regression_data/info.yml", "a/notes.txt"} {
		path := filepath.Join(folder, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil ||
			os.WriteFile(path, []byte(rule("r", "", "s: {A: x}, condition: s")), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	if err := os.Symlink("a", filepath.Join(folder, "link")); err != nil {
		t.Fatal(err)
	}
	set := loaded(t, Origin{Name: "r", FS: os.DirFS(folder), Path: "."})
	if len(set.Rules) != 1 || len(set.Rejected) != 1 || !strings.Contains(set.Rejected[0].Reason, "link to a folder") {
		t.Errorf("%d loaded, and rejected %+v", len(set.Rules), set.Rejected)
	}
	if _, err := Load([]Origin{folderOf(map[string]string{"x.txt": ""})}, nil); err == nil ||
		!strings.Contains(err.Error(), "no .yml or .yaml files") {
		t.Errorf("a folder without rules gives %v", err)
	}
}

func TestTheFirstRuleWithAnIDWins(t *testing.T) {
	version := func(name string) Origin {
		return folderOf(map[string]string{name + ".yml": "id: 1\nauthor: [Ann, Bo]\n" + rule(name, "", "s: {A: x}, condition: s")})
	}
	set := loaded(t, version("edited"), version("original"))
	if len(set.Rules) != 1 || set.Rules[0].Title != "edited" || set.Rules[0].Author != "Ann, Bo" || set.Rejected[0].Invalid ||
		set.Digests[0] == set.Digests[1] {
		t.Errorf("got %+v", set)
	}
}

func TestFilters(t *testing.T) {
	for _, c := range []struct{ logSource, filter, onAdmin, onBob, onNobody string }{
		{"service: security", "rules: [a], s: {User|startswith: adm}, condition: s", "b", "a b", "a b"},
		{"service: security", "rules: [a], s: {User|startswith: adm}, condition: not s", "b", "a b", "a b"},
		{"", "rules: any, s: {User: admin}, condition: s", "", "a b", "a b"},
		{"", "rules: [b-id], s: {User: null}, condition: s", "a b", "a b", "a"},
		{"", "rules: [b-id], s: {User: null}, condition: not s", "a b", "a b", "a"},
	} {
		engine := engineOf(t,
			rule("a", "service: security", "s: {EventID: 1}, condition: s"),
			"id: b-id\n"+rule("b", "service: security", "s: {EventID: 1}, condition: s"),
			"title: f\nlogsource: {product: windows, "+c.logSource+"}\nfilter: {"+c.filter+"}")
		admin, bob, nobody := fired(engine, security("1", "User=admin")), fired(engine, security("1", "User=bob")),
			fired(engine, security("1"))
		if admin != c.onAdmin || bob != c.onBob || nobody != c.onNobody {
			t.Errorf("%s: fired %q, %q and %q", c.filter, admin, bob, nobody)
		}
	}
}

func TestHayabusaFolders(t *testing.T) {
	hayabusa := func(name, detection string) string {
		return "ruletype: Hayabusa\nlevel: info\nid: " + name + "\n" + rule(name, "service: unknown", detection)
	}
	for _, top := range []string{"", "downloads/hayabusa-rules/"} {
		set := loaded(t, folderOf(map[string]string{
			top + "config/eventkey_alias.txt": "\ufeffWho,Event.UserData.Cleared.SubjectUserName\r\n" +
				"Which,Event.UserData.Cleared.Channel\r\nPID,Event.System.Execution_attributes.ProcessID\r\n",
			top + "config/noisy_rules.txt":   "# loud\nnoisy # every logon\n",
			top + "config/exclude_rules.txt": "excluded\n",
			top + "config/mapping.yaml":      "not: a rule",
			top + "scripts/fixture.yml":      "not: a rule",
			top + "hayabusa/a.yml":           hayabusa("aliases", "s: {Channel: System, Who: bob, Which: Setup, PID: 4}, condition: s"),
			top + "hayabusa/b.yml":           hayabusa("paths", "s: {Event.System.EventID: 104, SubjectUserName|equalsfield: Owner}"),
			top + "hayabusa/c.yml":           hayabusa("noisy", "s: {Channel: System}, condition: s"),
			top + "sigma/d.yml":              hayabusa("excluded", "s: {Channel: System}, condition: s"),
		}))
		cleared := eventOf("System", "p", "104", "SubjectUserName=bob", "Owner=bob", "Data_Channel=Setup", "Execution_ProcessID=4")
		if got := fired(set.Compile(), cleared); got != "aliases paths" || len(set.Rejected) != 2 || set.Rules[0].Level != "informational" {
			t.Errorf("under %q: fired %q, and rejected %+v", top, got, set.Rejected)
		}
	}
}
