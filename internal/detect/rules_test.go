package detect_test

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

func TestBuiltinRulesAreFiledUnderTheirFirstTactic(t *testing.T) {
	for _, rule := range loadRules(t).Rules {
		folder := path.Base(path.Dir(rule.File))
		if len(rule.Tags) > 0 && rule.Tags[0] != "attack."+folder {
			t.Errorf("%q is in %s, and its first tag is %s", rule.Title, folder, rule.Tags[0])
		}
	}
}

func TestFileNamesDoNotOrderBuiltinRules(t *testing.T) {
	files, err := fs.Glob(detect.Builtin.FS, "rules/*/*.yml")
	if err != nil {
		t.Fatal(err)
	}
	slices.Reverse(files)
	var contents []string
	for _, name := range files {
		content, err := fs.ReadFile(detect.Builtin.FS, name)
		if err != nil {
			t.Fatal(err)
		}
		contents = append(contents, string(content))
	}
	refiled := detect.Builtin
	refiled.FS = fstest.MapFS{"rules/all.yml": {Data: []byte(strings.Join(contents, "---\n"))}}
	set, err := detect.Load([]sigma.Origin{refiled})
	if err != nil {
		t.Fatal(err)
	}
	sameID := func(a, b *sigma.Rule) bool { return a.ID == b.ID }
	if !slices.EqualFunc(set.Rules, loadRules(t).Rules, sameID) {
		t.Error("the rules have another order when they are filed otherwise")
	}
}
