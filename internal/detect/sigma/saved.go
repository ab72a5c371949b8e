package sigma

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
)

// SavedMatch is a Match that can be stored. It means something only to an engine with the same Fingerprint.
type SavedMatch struct {
	Rule, Target int
	Values       []string
}

// Fingerprint is equal for engines that were compiled from the same rules, in the same way.
func (e *Engine) Fingerprint() string {
	digest := sha256.New()
	fmt.Fprintln(digest, e.set.Digests)
	for _, r := range e.set.running {
		fmt.Fprintln(digest, r.ID, r.Builtin, r.Silent, len(r.targets), r.captures)
		if r.condition != nil { // a Hayabusa folder's aliases change the fields, and are in no rule file
			r.condition.walk(func(leaf *expr) { digest.Write([]byte(leaf.test.field.key)) })
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// Save gives the match's stored form.
func (m Match) Save() SavedMatch {
	return SavedMatch{m.Rule.Order, slices.Index(m.Rule.targets, m.Target), m.Values}
}

var errForeignMatch = errors.New("a stored match does not fit the rules that it is said to come from")

// Restore undoes Match.Save.
func (e *Engine) Restore(saved SavedMatch) (Match, error) {
	if saved.Rule < 0 || saved.Rule >= len(e.set.running) {
		return Match{}, errForeignMatch
	}
	rule := e.set.running[saved.Rule]
	if rule.condition == nil || saved.Target < 0 || saved.Target >= len(rule.targets) || len(saved.Values) != len(rule.captures) {
		return Match{}, errForeignMatch
	}
	return Match{rule, rule.targets[saved.Target], saved.Values}, nil
}

// Spanning gives the rules that feed a correlation across hosts.
func (e *Engine) Spanning() map[*Rule]bool {
	feeding := map[*Rule]bool{}
	var mark func(*Rule)
	mark = func(r *Rule) {
		if r.correlation != nil {
			for _, input := range r.correlation.inputs {
				feeding[input] = true
				mark(input)
			}
		}
	}
	for _, r := range e.set.running {
		if !r.Builtin {
			mark(r)
		}
	}
	return feeding
}

// Inputs lists the files in FS that loading may read. A copy of those that exist loads the same.
func (o Origin) Inputs() ([]string, error) {
	files, configs, err := o.list()
	for _, top := range slices.Sorted(maps.Keys(configs)) {
		for _, name := range append([]string{"config/" + aliasFile}, exclusionFiles...) {
			files = append(files, path.Join(top, name))
		}
	}
	return files, err
}
