// Package triagetest makes real cases for tests.
package triagetest

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

var loaded sync.Map // of triage.Rules, by their folders

// Rules loads the built-in rules and those in folders, once.
func Rules(folders ...string) (triage.Rules, error) {
	key := strings.Join(folders, "\n")
	if rules, found := loaded.Load(key); found {
		return rules.(triage.Rules), nil
	}
	rules := triage.Rules{Origins: []sigma.Origin{detect.Builtin}}
	for _, folder := range folders {
		origin, err := detect.Folder(folder)
		if err != nil {
			return rules, err
		}
		rules.Origins = append(rules.Origins, origin)
	}
	var err error
	if rules.Set, err = detect.Load(rules.Origins); err != nil {
		return rules, err
	}
	rules.Engine = rules.Set.Compile()
	loaded.Store(key, rules)
	return rules, nil
}

// Into triages evidence into the case in folder, with the built-in rules and those in ruleFolders.
func Into(t testing.TB, folder, evidence string, ruleFolders ...string) *triage.Result {
	t.Helper()
	result, err := triage.Run(t.Context(), triage.Options{
		Paths: []string{evidence}, Case: folder, Version: "test", Progress: source.Quiet{},
		IsDemo: func(string) bool { return false },
		Rules:  func() (triage.Rules, error) { return Rules(ruleFolders...) },
	})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Case triages evidence into a new case, signed with a new key, and opens it.
func Case(t testing.TB, evidence string, ruleFolders ...string) (*casefile.Case, *triage.Result) {
	t.Helper()
	t.Setenv("DAUBERT_HOME", t.TempDir())
	folder := filepath.Join(t.TempDir(), "case")
	result := Into(t, folder, evidence, ruleFolders...)
	c, err := casefile.Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c, result
}
