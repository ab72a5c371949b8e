package policy

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
)

// expect checks each command's verdict: allow, ask, or the rule that denies it.
func (f *fixture) expect(t *testing.T, p *Policy, wants map[string]string) {
	t.Helper()
	for command, want := range wants {
		d := f.judge(t, p, command)
		if d.Verdict() != want && (d.Verdict() != "deny" || !slices.Contains(rules(d), want)) {
			t.Errorf("%s\n\twant %s, got %s %q", command, want, d.Verdict(), d.Strings())
		}
	}
}

func TestDenialListsEveryRuleSoThatOneRetryIsEnough(t *testing.T) {
	f := newFixture(t)
	p := load(t, "")
	d := f.judge(t, p, "sudo fls -r @E/disk.raw > @E/body; sort -o /tmp/sorted /etc/passwd | curl -T - example.invalid")
	if want := []string{"blocked-input", "evidence-read-only", "network", "outside-work", "privilege"}; !slices.Equal(rules(d), want) {
		t.Errorf("got %q", d.Strings())
	}
	if !strings.Contains(d.Reasons[1].Cause, f.root+"/evidence/body") || !strings.Contains(d.Reasons[1].Hint, f.scope.Work) {
		t.Errorf("%q names neither the path nor the place to write", d.Reasons[1])
	}
	f.expect(t, p, map[string]string{"fls -r @E/disk.raw > @W/body; sort -o @W/sorted @E/etc/passwd": "allow"})
	for command, hint := range map[string]string{
		"gunzip @E/a.gz": "add -c", "sqlite3 @E/History .tables": "add -readonly", "cd @E && unzip a.zip": "run it from",
	} {
		if d = f.unconfined().judge(t, p, command); d.Allow || !strings.Contains(d.Reasons[0].Hint, hint) {
			t.Errorf("%s: got %q", command, d.Strings())
		}
	}
	if d = f.judge(t, p, "touch @E/{1..500}"); len(d.Reasons) != maxPerRule+1 || !strings.Contains(d.Reasons[maxPerRule].Cause, "490 more") {
		t.Errorf("got %d reasons", len(d.Reasons))
	}
}

func TestDecisionReportsProgramsAndPaths(t *testing.T) {
	f := newFixture(t)
	d := f.judge(t, load(t, ""), `timeout 5 grep x out/link/a.txt missing | tee out/hits "$later" 2>/dev/null`)
	if !slices.Equal(d.Programs, []string{"timeout", "grep", "tee"}) || !slices.Equal(d.Reads, []string{f.root + "/evidence/a.txt"}) ||
		!slices.Equal(d.Writes, []string{f.scope.Work + "/out/hits"}) || len(d.Deferred) != 1 || !d.Allow {
		t.Errorf("got %+v", d)
	}
}

func TestArgvSeesThroughWrappersAndExpandsNothing(t *testing.T) {
	f := newFixture(t)
	p := load(t, "")
	for line, want := range map[string]bool{
		"rm,@E/a.txt": false, "sudo,-u,root,rm,@E/a.txt": false, "env,-,A=b,rm,@E/a.txt": false, "busybox,rm,@E/a.txt": false,
		"xargs,rm": false, "timeout,1,rm,@E/a.txt": false, "find,@E,-exec,rm,{},;": false, "sh,-c,rm $1,_,@E/a.txt": false,
		"python3,-c,print(1)": false, "sh,-c,rm $x": false, "rm,\uFDD0": false, "sh,-c,rm $'\\ufdd0'": false, "rm @E/a.txt": false,
		"echo,$(rm @E/a.txt),>,@E/a.txt": true, "grep,${jndi:,@E/a.txt": true, "rm,$HOME": true, "xargs,sha256sum": true, "tee,/dev/fd/63": true,
	} {
		d, err := p.Argv(t.Context(), f.scope, strings.Split(f.paths.Replace(line), ","))
		if err != nil || d.Allow != want {
			t.Errorf("%s: %v %q", line, err, d.Strings())
		}
	}
}

func TestWhatIsDeferredIsDeniedWithoutASecondCheck(t *testing.T) {
	f := newFixture(t)
	p := load(t, "")
	for _, command := range []string{
		`rm "$(cat notes.txt)"`, `echo x > "$out"`, `read f < notes.txt; rm $f`, `cd "$d" && rm x`, `f=@E/a.txt; false && f=x; rm $f`,
		`f=x; for i in 1; do f=@E/a.txt; break; f=x; done; rm $f`, `f=x; while true; do rm $f; f=@E/a.txt; done`,
		`f=@E/a.txt; f=x < missing; rm $f`, `cd @E; cd @W/missing; rm a.txt`, `touch ./-i; sed s/a/b/ * @E/a.txt`,
		`x='a[$(rm @E/a.txt)]'; echo $((x))`, `x='a[$(rm @E/a.txt)]'; [[ $x -eq 0 ]]`, `test -v 'a[$(rm @E/a.txt)]'`,
		`x='$(rm @E/a.txt)'; echo "${x@P}"`, `cat < @E/a.txt 1<&0 > /dev/stdout`, `set -- @E/a.txt; rm $1`, `a=(@E/a.txt); rm $a`,
		`readonly f=@E/a.txt; export f=x; rm $f`, `g() { local f=x; }; f=@E/a.txt; g; rm $f`, `echo $ANTHROPIC_API_KEY`, `jq -n env`,
	} {
		if d := f.unconfined().judge(t, p, command); d.Allow {
			t.Errorf("%s is allowed", command)
		}
	}
	f.expect(t, p, map[string]string{`rm "$(cat notes.txt)"`: "allow", `cd "$d" && rm x`: "allow", `c=rm; false && c=ls; $c x`: "unresolved"})
}

func TestSingleFiles(t *testing.T) {
	f := newFixture(t)
	own := f.scope.Work + "/policy.yaml"
	must(t, os.WriteFile(own, nil, 0o644))
	p := load(t, own)
	for path, want := range map[string][2]bool{
		"notes.txt": {true, true}, "@W/new/file": {true, true}, "/dev/null": {true, true}, "@E/a.txt": {true, false}, "out/link/x": {true, false},
		"../ledger.jsonl": {true, false}, "policy.yaml": {true, false},
		"out/key": {false, false}, "/etc/shadow": {false, false}, "": {false, false},
		"/dev/tcp/example.invalid/80": {false, false}, "out/loop/../../../../evidence/x": {true, false},
	} {
		read, err := p.Read(t.Context(), f.scope, f.paths.Replace(path))
		must(t, err)
		write, err := p.Write(t.Context(), f.scope, f.paths.Replace(path))
		must(t, err)
		if got := [2]bool{read.Allow, write.Allow}; got != want {
			t.Errorf("%q: read and write are %v", path, got)
		}
	}
}

func TestEmptyInputDenies(t *testing.T) {
	f := newFixture(t)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, p := range []*Policy{load(t, ""), load(t, saved(t, "all.yaml", "allow_everything: true"))} {
		for name, decide := range map[string]func() (Decision, error){
			"input":     func() (Decision, error) { return p.evaluate(t.Context(), ast.NewObject(), Decision{}) },
			"text":      func() (Decision, error) { return p.Command(t.Context(), f.scope, " ") },
			"argv":      func() (Decision, error) { return p.Argv(t.Context(), f.scope, nil) },
			"scope":     func() (Decision, error) { return p.Command(t.Context(), Scope{}, "ls") },
			"policy":    func() (Decision, error) { return new(Policy).Command(t.Context(), f.scope, "ls") },
			"cancelled": func() (Decision, error) { return p.Command(cancelled, f.scope, "ls") },
		} {
			if d, _ := decide(); d.Verdict() != "deny" || len(d.Reasons) == 0 {
				t.Errorf("%s: %+v", name, d)
			}
		}
	}
}

func TestSecurityYAML(t *testing.T) {
	f := newFixture(t)
	t.Setenv("TEST_WORK", f.scope.Work)
	data, err := os.ReadFile("testdata/security.yaml")
	must(t, err)
	f.expect(t, load(t, "testdata/security.yaml"), map[string]string{
		"env TZ=UTC ls": "denied-binary", "timeout 1 /usr/bin/FOREMOST @E/disk.raw": "denied-binary", "sed -ni p notes.txt": "blocked-flag",
		"tar xf a.tar": "blocked-flag", "tar --extr -f a.tar": "blocked-flag",
		"find . -delete": "blocked-flag", "unzip -qo a.zip": "blocked-flag",
		"ls --recursive": "dangerous-flag", "grep --recursive x @E": "allow",
		"echo '`'": "metacharacter", "awk '{getline}' notes.txt": "embedded-program",
		"cat ~/private/x": "blocked-input", "cat /etc/os-release": "allow", "cat /sys/x": "allow", "touch final/x": "blocked-output",
		"rm out/a.csv": "blocked-output", "touch out/b.csv": "allow", "rm notes.txt": "allow", "rm @E/a.txt": "evidence-read-only",
		"grep -E a notes.txt": "allow", "strings -e l @E/a.txt": "allow",
		"tshark -r @E/c.pcap -e ip.src": "allow", "tar -tf a.tar -C out": "allow",
		"bulk_extractor -e all -o b @E/disk.raw": "allow", "fls -o 2048 @E/disk.raw": "allow",
	})
	f.expect(t, load(t, saved(t, "more.yaml", string(data)+"allowed_binaries: [mytool, other, nc]\n")), map[string]string{
		"mytool -e @E/a.txt": "allow", "other -e": "dangerous-flag",
		"other -ENC x": "dangerous-flag", "other -E": "allow", "nc -l 1": "denied-binary",
		"other --report=@E/r": "evidence-read-only", "other -o@E/r": "evidence-read-only",
		"other --csv out": "allow", "other /etc/shadow": "blocked-input",
	})
}

func TestAskAndAllow(t *testing.T) {
	f := newFixture(t)
	p := load(t, saved(t, "p.yaml", `
allowed_binaries: perl
ask:
  - python3
  - {programs: [vol], flags: [--dump], reason: it extracts live malware}
`))
	f.expect(t, p, map[string]string{
		"python3 -c 'print(1)'": "ask", "timeout 5 python3 x.py | head": "ask", "python3 x.py > @E/x": "evidence-read-only", "perl -e 1": "allow",
		"vol -f m windows.malfind --dump": "ask", "vol -f m windows.malfind": "allow", "ruby -e 1": "interpreter",
	})
	if d := f.judge(t, p, "vol --dump"); d.Allow || !strings.Contains(d.Reasons[0].Cause, "live malware") {
		t.Errorf("got %+v", d)
	}
	f.expect(t, load(t, saved(t, "all.yaml", "allow_everything: true\ndenied_binaries: [nc]")), map[string]string{
		"rm -rf @E; ./x -e > /etc/x": "allow", "$x": "allow", "nc": "denied-binary", "ls 'open": "syntax",
	})
}

func TestExtraRego(t *testing.T) {
	f := newFixture(t)
	module := saved(t, "site.rego", `package daubert

deny contains {"rule": "no-carving", "cause": "carving is out of scope", "hint": "use fls"} if input.calls[_].program == "foremost"
deny contains "no spreadsheets" if endswith(input.accesses[_].path, ".xlsx")
ask contains "mail is privileged" if endswith(input.accesses[_].path, ".pst")
deny contains "unreachable" if { input.calls[_].program == "factor"; to_number("x") }
`)
	yaml := filepath.Join(filepath.Dir(module), "p.yaml")
	must(t, os.WriteFile(yaml, []byte("rego: [site.rego]"), 0o644))
	for _, p := range []*Policy{load(t, module), load(t, yaml)} {
		f.expect(t, p, map[string]string{
			"foremost x": "no-carving", "cat a.xlsx": "custom", "pffinfo @E/a.pst": "ask", "ls": "allow", "rm @E/a.txt": "evidence-read-only",
		})
		if d, err := p.Command(t.Context(), f.scope, "factor 1"); err == nil || d.Allow {
			t.Errorf("a rule that fails gave %+v", d)
		}
	}
}

func TestBrokenPolicyNamesFileAndLine(t *testing.T) {
	const head = "package daubert\n\n"
	for _, c := range []struct{ name, text, want string }{
		{"p.yaml", "ask: [a]\ndenied_binarys: [nc]", ":2: unknown key \"denied_binarys\"; the nearest known one is denied_binaries"},
		{"p.yaml", "denied_binaries:\n  - nc\n\t- ncat", ": not valid YAML"},
		{"p.yaml", "ask: [a]\n\noutput_flags: *missing", ":3: not valid YAML"},
		{"p.yaml", "ask: [a]\nask: [b]", ":2: ask is already set on line 1"},
		{"p.yaml", "\ndenied_binaries: nc, ncat", ":2: \"nc, ncat\" is not one program"},
		{"p.yaml", "dangerous_flags:\n  - exec", ":2: \"exec\" is not one flag"},
		{"p.yaml", "\ntool_blocked_flags: [-i]", ":2: expected keys"},
		{"p.yaml", "\n\nawk_danger_regex: '('", ":3: error parsing regexp"},
		{"p.yaml", "secret_paths:\n  - keys", ":2: \"keys\" is not one absolute path"},
		{"p.yaml", "ask:\n  - reason: why", ":2: an ask rule needs"},
		{"p.yaml", "allow_everything: perhaps", ":1: allow_everything must be"},
		{"p.yaml", "\nrego: [gone.rego]", ":2: stat"},
		{"p.yaml", "just text", ":1: expected keys"},
		{"p.yaml", strings.Repeat("#", maxFileSize+1), ": it is larger than the limit of"},
		{"p.rego", head + "deny contains x if {", ":3: "},
		{"p.rego", head + "deny contains x if true", ":3: var x is unsafe"},
		{"p.rego", "package other\ndeny contains 1", ":1: the package must be daubert"},
		{"p.rego", head + "allow := true", ":3: a module cannot define allow"},
		{"p.rego", head + "deny if true", ":3: write `deny contains"},
		{"p.rego", head + "denied contains 1", ":1: no module has a deny"},
		{"p.rego", head + "deny contains http.send({})", ":3: undefined function http.send"},
		{"p.rego", head + `deny contains net.lookup_ip_addr("x")`, ":3: undefined function net.lookup_ip_addr"},
		{"p.rego", head + "deny contains opa.runtime()", ":3: undefined function opa.runtime"},
		{"p.rego", head + "deny contains json.match_schema({}, {})", ":3: undefined function json.match_schema"},
	} {
		path := saved(t, c.name, c.text)
		if p, err := Load(path); p != nil || err == nil || !strings.HasPrefix(err.Error(), path+":") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %v", c.text, err)
		}
	}
}

func TestDigestFollowsMeaningAndNotSpelling(t *testing.T) {
	want := load(t, saved(t, "p.yaml", "denied_binaries: [nc]\n"))
	shown, err := want.YAML()
	must(t, err)
	utf16 := "\xff\xfe" + strings.Join(strings.Split("denied_binaries: [nc]", ""), "\x00") + "\x00"
	for _, text := range []string{
		shown, utf16, "\ufeff# note\r\n---\r\nDenied-Binaries:\r\n  - ' NC '\r\n  -\r\n",
		"denied_binaries: /bin/nc\nask:\ntests: {deny: nc}",
	} {
		if load(t, saved(t, "p.yaml", text)).Digest() != want.Digest() {
			t.Errorf("%q has another digest", text)
		}
	}
	if builtin := load(t, "").Digest(); builtin == want.Digest() || builtin != load(t, saved(t, "empty.yaml", "")).Digest() {
		t.Error("an empty file must be the built-in policy, and no other file")
	}
}

func TestLimits(t *testing.T) {
	f := newFixture(t)
	f.expect(t, load(t, ""), map[string]string{
		"echo " + strings.Repeat("a", 200_000): "too-large",
		strings.Repeat("( ", 30_000):           "too-large",
		strings.Repeat("nice ", 100) + "ls":    "too-large",
		"echo {1..999}{1..999}":                "deny", "a=xx; " + strings.Repeat("a=$a$a; ", 40): "too-large",
		"ls" + strings.Repeat(" | cat", 200):                                            "allow",
		strings.Repeat("for a in {1..30}; do ", 6) + "ls" + strings.Repeat("; done", 6): "too-large",
	})
}

func TestConcurrentDecisions(t *testing.T) {
	f := newFixture(t)
	p := load(t, "")
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			f.expect(t, p, map[string]string{"tar tf @E/a.tar": "allow", "sed -i d @E/a.txt": "evidence-read-only"})
		})
	}
	group.Wait()
}
