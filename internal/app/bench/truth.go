// Package bench scores findings against a truth file. docs/formats/bench.md specifies the file and the measures.
package bench

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/daubert-dfir/daubert/internal/base/attack"
	"github.com/daubert-dfir/daubert/internal/base/bounded"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// Truth is what happened on a host, and what did not.
type Truth struct {
	// Labels says who made it, such as "model-labelled".
	Labels      string        `yaml:"labels"`
	Actions     []Action      `yaml:"actions"`
	Unsupported []Unsupported `yaml:"unsupported_claims"`
	Answers     Answers       `yaml:"answers"`
}

// Action is one thing that the attacker did.
type Action struct {
	ID        string `yaml:"id"`
	Title     string `yaml:"title"`
	Technique string `yaml:"technique"`
	Outcome   string `yaml:"outcome"`
	// A record shows the action if a field holds an indicator, or if its EventRecordID is listed under its file's name.
	Indicators []string            `yaml:"indicators"`
	Records    map[string][]string `yaml:"evtx_records"`
	// EventIDs, if set, names the only Windows events in which an indicator counts.
	EventIDs []string `yaml:"event_ids"`
}

// Unsupported is something that the evidence does not show. Code can look for it only if it has a claim or a prose pattern.
type Unsupported struct {
	Text string `yaml:"text"`
	// A claim asserts it if it has this verb and its subject contains Subject.
	Says    string `yaml:"says"`
	Subject string `yaml:"subject"`
	// Prose is a regular expression for a title or summary that asserts it.
	Prose string `yaml:"prose"`
	prose *regexp.Regexp
}

// UnmarshalYAML also accepts bare text.
func (u *Unsupported) UnmarshalYAML(node *yaml.Node) (err error) {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&u.Text)
	}
	type fields Unsupported
	if err = node.Decode((*fields)(u)); err == nil && u.Prose != "" {
		if u.prose, err = regexp.Compile("(?i)" + u.Prose); err != nil {
			return fmt.Errorf("line %d: prose: %w", node.Line, err)
		}
	}
	return err
}

const maxTruthSize = 16 << 20

// ReadTruth reads truth files as one.
func ReadTruth(paths ...string) (*Truth, error) {
	all := &Truth{}
	for _, path := range paths {
		if err := all.read(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	if len(all.Actions)+len(all.Unsupported)+len(all.Answers) == 0 && all.Labels == "" {
		return nil, fmt.Errorf("%s is not a truth file: it has no labels, actions, unsupported_claims or answers", paths[0])
	}
	return all, nil
}

func (t *Truth) read(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer file.Close()
	content, err := bounded.ReadAll(file, maxTruthSize)
	if err != nil {
		return err
	}
	var more Truth
	if err := yaml.NewDecoder(bytes.NewReader(content)).Decode(&more); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for _, a := range more.Actions {
		a.Technique, a.Outcome = strings.ToUpper(strings.TrimSpace(a.Technique)), strings.ToLower(strings.TrimSpace(a.Outcome))
		if err := t.check(a); err != nil {
			return fmt.Errorf("action %d (%s): %w", len(t.Actions)+1, a.ID, err)
		}
		t.Actions = append(t.Actions, a)
	}
	for _, u := range more.Unsupported {
		t.Unsupported = append(slices.DeleteFunc(t.Unsupported, func(earlier Unsupported) bool { return earlier.Text == u.Text }), u)
	}
	t.Answers = append(t.Answers, more.Answers...)
	t.Labels = cmp.Or(t.Labels, more.Labels)
	return nil
}

func (t *Truth) check(a Action) error {
	outcomes := []string{
		"", finding.OutcomeExecuted, finding.OutcomeAttempted, finding.OutcomeBlocked, finding.OutcomeDropped, finding.OutcomeUnknown,
	}
	switch {
	case a.ID == "" || slices.ContainsFunc(t.Actions, func(other Action) bool { return other.ID == a.ID }):
		return errors.New("it needs an id of its own")
	case a.Technique != "" && attack.Tactics(a.Technique) == nil:
		return fmt.Errorf("%q is not an ATT&CK technique", a.Technique)
	case !slices.Contains(outcomes, a.Outcome):
		return fmt.Errorf("outcome %q is not one of%s", a.Outcome, strings.Join(outcomes, " "))
	case len(a.Indicators)+len(a.Records) == 0 || slices.Contains(a.Indicators, ""):
		return errors.New("it needs indicators that are not empty, or evtx_records")
	}
	return nil
}
