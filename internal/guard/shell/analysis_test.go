package shell

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestFlagsHaveAMeaningPerTool(t *testing.T) {
	for text, want := range map[string]string{
		"fls -o 2048 /e/d":                   "read /e/d",
		"sort -ro/o /e/a":                    "write /o, read /e/a",
		"grep -e /x -f /p /e/a":              "read /p, read /e/a",
		"sed -ni p /e/a":                     "write /e/a",
		"tar xfC /e/a.tar /o":                "read /e/a.tar, write /o",
		"tar cf /o.tar /e":                   "write /o.tar, read /e",
		"7z x /e/a.7z":                       "write /w/., read /e/a.7z",
		"dd if=/e/d of=o bs=1M":              "read /e/d, write /w/o",
		"MFTECmd -f /e/m --CSV:/o":           "read /e/m, write /o",
		"cd /e && cat a > /o/$x.txt":         "write /o/…, read /e/a",
		"find /e -name x -exec mv {} /o \\;": "list /e, remove /e/…, write /o",
	} {
		var got []string
		for _, access := range Text(text, Options{Dir: "/w", Rechecked: true}).Accesses {
			got = append(got, string(access.Mode)+" "+access.Path)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

// Each text only prints its words, in a temporary folder.
func TestWordsExpandAsInBash(t *testing.T) {
	bash, dir := corpus.Tool(t, "bash"), t.TempDir()
	for _, name := range []string{"a.evtx", "b c.evtx", ".hidden"} {
		if err := os.WriteFile(dir+"/"+name, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, text := range []string{
		`SHOW a"b c"'d'\ e $'\x41\n' "\$x\a" ''`, `SHOW * "*" ?.evtx none* {a,b{1..3}}x`, `x='a  b'; SHOW $x "$x" ${x}c`, `x='*'; SHOW $x "$x"`,
		`f=/e/a.b.c; SHOW ${f##*/} ${f%.*} ${f/a/z} ${#f} ${f^^} ${f:-no}`, `IFS=,; x=a,b; SHOW $x`, `x=a; x+=b; SHOW $x ~ ~/y "~"`,
		`g() { SHOW "$@" $2 "$*" x$3; }; g 'a b' c`, `n=4; SHOW $((n * 512 + 010)) "$(pwd)" $PWD $(echo a)`, `x=1; export x=2 y=$x; SHOW $x $y`,
	} {
		text = strings.ReplaceAll(text, "SHOW", `printf '%s\0'`)
		command := exec.Command(bash, "-c", text)
		command.Dir, command.Env = dir, []string{"HOME=/h", "PWD=" + dir}
		output, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		analysis := Text(text, Options{Dir: dir, Home: "/h"})
		got := analysis.Calls[len(analysis.Calls)-1].Argv[2:]
		if want := strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00"); !slices.Equal(got, want) || len(analysis.Hazards) > 0 {
			t.Errorf("%s\n\tbash %q\n\tours %q %v", text, want, got, analysis.Hazards)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, name := range []string{"allowed.txt", "denied.txt"} {
		data, err := os.ReadFile("../policy/testdata/" + name)
		if err != nil {
			f.Fatal(err)
		}
		for i, line := range strings.Split(string(data), "\n") {
			f.Add(strings.NewReplacer("@", "/missing/", "⏎", "\n").Replace(line), i%2 == 0)
		}
	}
	f.Fuzz(func(t *testing.T, text string, rechecked bool) {
		analysis := Text(text, Options{Dir: "/missing/W", Home: "/missing/H", Rechecked: rechecked})
		if !rechecked && len(analysis.Deferred) > 0 {
			t.Errorf("%q is left to a check that will not happen", analysis.Deferred)
		}
		for _, access := range analysis.Accesses {
			if !strings.HasPrefix(access.Path, "/") || isMarked(access.Path) {
				t.Errorf("%q is not a plain absolute path", access.Path)
			}
		}
	})
}
