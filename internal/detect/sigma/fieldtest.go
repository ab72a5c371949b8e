package sigma

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

// test asks one question of one field. It holds if any item of the field gives any of its answers.
type test struct {
	field   field
	folding folding

	// literals decide the test by being found; textStart and textEnd anchor them.
	literals []string
	// checks decide the rest, and are run only if one of hints was found. No hints means always.
	checks []check
	hints  []string
	// slow marks a regular expression, which costs as much as a hundred other tests.
	slow bool

	// presence, if set, makes this a test of whether the field exists at all.
	presence bool
	// other is the field that this one is compared with, and compare how.
	other   field
	compare func(text, other []byte) bool

	id         int32
	lane       *lane
	likelihood float64
}

// check is given an item as it stands, and a way to get it folded.
type check func(raw []byte, folded func() []byte) bool

func (t *test) guarded() bool {
	return len(t.literals)+len(t.hints) > 0 && (len(t.checks) == 0 || len(t.hints) > 0)
}

// holdsFor decides the test for one known text, without an automaton.
func (t *test) holdsFor(text string) bool {
	anchored := append(make([]byte, 0, 128), textStart...)
	anchored = append(t.folding.append(anchored, []byte(text)), textEnd...)
	for _, literal := range t.literals {
		if bytes.Contains(anchored, []byte(literal)) {
			return true
		}
	}
	for _, passes := range t.checks {
		if passes([]byte(text), func() []byte { return t.folding.append(nil, []byte(text)) }) {
			return true
		}
	}
	return t.presence
}

// field says where a test's text comes from. The empty key stands for every field: a keyword search.
type field struct {
	key string
	// shadow is looked for first: the key of a payload field that has the name of a System field.
	shadow string
	// item picks one item of a list, from 1. Zero means any.
	item int
}

// The keys by which events are routed.
const (
	keyChannel  = "channel"
	keyProvider = "provider_name"
	keyEventID  = "eventid"
)

func (d dialect) resolve(name string) (f field) {
	if alias, known := d.aliases[name]; known {
		name = alias
	}
	if name == "Event.EventData" {
		return field{}
	}
	if path := strings.Split(strings.ReplaceAll(name, "_attributes.", "_"), "."); path[0] == "Event" && len(path) > 2 {
		name = path[len(path)-1]
		if path[1] != "System" && evtx.IsSystemField(name) {
			name = evtx.ShadowPrefix + name
		}
	}
	if list, index, found := strings.Cut(strings.TrimSuffix(name, "]"), "["); found {
		if n, err := strconv.Atoi(index); err == nil && n > 0 {
			name, f.item = list, n
		}
	}
	f.key = record.Key(name)
	switch {
	case f.key == "computername" && !d.hayabusa:
		f.key, f.shadow = "computer", f.key
	case !d.systemFirst && f.key != keyEventID && f.key != keyProvider && evtx.IsSystemField(name):
		f.shadow = record.Key(evtx.ShadowPrefix) + f.key
	}
	return f
}

func (f field) find(v record.View) int {
	if f.shadow != "" {
		if i := v.Find(f.shadow); i >= 0 {
			return i
		}
	}
	return v.Find(f.key)
}
