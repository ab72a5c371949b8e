package catalogue

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestEveryToolIsPlacedAndEveryNoteIsWhole(t *testing.T) {
	described, sift := 0, 0
	for _, tool := range All() {
		if tool.Package == "" || tool.Category == "" || tool.Category == "other" {
			t.Errorf("%s has package %q and category %q", tool.Name, tool.Package, tool.Category)
		}
		if tool.SIFT {
			sift++
		}
		if tool.Purpose == "" {
			continue
		}
		described++
		if !strings.HasPrefix(tool.Example, tool.Name+" ") || len(tool.Caveats) == 0 || len(tool.Corroborate) == 0 {
			t.Errorf("the notes on %s are incomplete", tool.Name)
		}
		for _, flag := range tool.Flags {
			if flag.Meaning == "" { // an unquoted comma splits a meaning
				t.Errorf("%s %s has no meaning", tool.Name, flag.Flag)
			}
		}
	}
	if described < 60 || described != len(notes()) || sift < 366 {
		t.Errorf("%d tools are described by %d notes, and %d are from SIFT", described, len(notes()), sift)
	}
}

func TestFindTakesNamesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"wxtcmd": "WxTCmd", "WxTCmd.exe": "WxTCmd", "DensityScout": "densityscout", "hindsight": "hindsight.py",
		"photorec": "photorec", "regripper": "rip.pl", "log2timeline": "log2timeline.py", "pdfid": "pdfid.py",
	} {
		if tool, _ := Find(typed); tool.Name != want || tool.Purpose == "" || !tool.SIFT {
			t.Errorf("%s gave %+v", typed, tool)
		}
	}
	if tool, found := Find(""); found {
		t.Errorf("the empty name gave %s", tool.Name)
	}
}

func TestInstalledMeansExecutableOnAnAbsolutePath(t *testing.T) {
	bin, here := t.TempDir(), t.TempDir()
	for path, mode := range map[string]os.FileMode{bin + "/regripper": 0o755, bin + "/fls": 0o644, here + "/mmls": 0o755} {
		if err := os.WriteFile(path, nil, mode); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(here)
	t.Setenv("PATH", ".:"+bin)
	for _, tool := range All() {
		if want := tool.Name == "rip.pl"; tool.Installed != want || want && tool.Path != bin+"/regripper" {
			t.Errorf("%s: installed %v at %q", tool.Name, tool.Installed, tool.Path)
		}
	}
}

func TestFlagsAreInTheRealHelp(t *testing.T) {
	for _, tool := range All() {
		if tool.Help == "" {
			continue
		}
		t.Run(tool.Name, func(t *testing.T) {
			path := tool.Path
			if path == "" {
				path = corpus.Tool(t, tool.Name)
			}
			command := exec.Command(path, strings.Fields(tool.Help)...)
			command.Dir = t.TempDir()
			help, _ := command.CombinedOutput() // many exit 1 after their help
			for _, f := range tool.Flags {
				if !regexp.MustCompile(`(^|[\s\[,|'(])` + regexp.QuoteMeta(f.Flag) + `(\b|$)`).Match(help) {
					t.Errorf("its help has no %s", f.Flag)
				}
			}
		})
	}
}

func TestGeneratorRendersStatesAndListsPackages(t *testing.T) {
	corpus.Tool(t, "fls")
	root := t.TempDir()
	for name, content := range map[string]string{
		"server.sls":             "include:\n  - sift.packages\n  - sift.scripts.zimmerman\n",
		"packages/init.sls":      "include:\n  - sift.packages.sleuthkit\n",
		"packages/sleuthkit.sls": "sleuthkit:\n  pkg.installed\n",
		"packages/unused.sls":    "jq:\n  pkg.installed\n",
		"scripts/zimmerman.sls": "{% for t in ['OneCmd'] %}\n{{ t }}:\n  file.managed:\n    - names:\n" +
			"      - /usr/local/bin/{{ t }}\n      - /usr/local/bin/{{ t|lower }}\n" +
			"      - /usr/local/bin/README.txt\n      - /opt/{{ t }}.dll\n{% endfor %}\n",
	} {
		path := filepath.Join(root, "sift", name)
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	output, err := exec.Command(corpus.PythonWith(t, "yaml", "jinja2"), "generate.py", root).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for line, want := range map[string]bool{
		"\nfls\tsleuthkit\tfile-system\n": true, "\nOneCmd\tzimmerman\twindows\n": true,
		"\nonecmd\t": true, "\njq\t": false, "README": false, ".dll": false,
	} {
		if strings.Contains(string(output), line) != want {
			t.Errorf("%q in the manifest is not %v:\n%s", line, want, output)
		}
	}
}
