package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

const recordFinding = "record_finding"

// admit stands before the gate. It lets a model correct only its own refused findings, and only so often.
func (v *conversation) admit(f *finding.Finding) error {
	snapshot, err := v.c.Snapshot()
	if err != nil {
		return err
	}
	all, err := snapshot.Findings()
	if err != nil {
		return err
	}
	own, named := map[string]*finding.Finding{}, f.Replaces != ""
	for _, old := range all {
		if old.Author != f.Author {
			continue
		}
		own[old.ID] = old
		if old.Stands() && old.Asserted() == f.Asserted() {
			return fmt.Errorf("you have recorded these claims as %s", old.ID)
		}
		// A model that tries again seldom says so.
		retries := strings.EqualFold(old.Title, f.Title) || old.Asserted() == f.Asserted()
		if !named && !old.Stands() && old.ReplacedBy == "" && retries {
			f.Replaces = old.ID
		}
	}
	if f.Replaces != "" && (own[f.Replaces] == nil || own[f.Replaces].Status.Proved()) {
		return errors.New("replaces can name only a refused finding of your own; leave it out")
	}
	for own[f.Replaces] != nil && own[f.Replaces].ReplacedBy != "" {
		f.Replaces = own[f.Replaces].ReplacedBy
	}
	attempt := 1
	for old := own[f.Replaces]; old != nil; old = own[old.Replaces] {
		attempt++
		if old.Status.Proved() {
			return fmt.Errorf("you have corrected it already, as %s", old.ID)
		}
	}
	if attempt > v.Limits.Iterations {
		return fmt.Errorf("it has been refused %s; go on to another lead", words.Count(attempt-1, "time"))
	}
	v.submitted, v.attempt = f, attempt
	return nil
}

// judged takes note of the gate's verdict, and stops asking for a correction when none is left.
func (v *conversation) judged(f *finding.Finding, verdict json.RawMessage) (note string, result json.RawMessage) {
	v.record.Findings = append(v.record.Findings, f.ID)
	v.Say("%s: %s is %s: %s", v.name, f.ID, f.Status, words.Clip(f.Headline, 120))
	var fields map[string]any
	if !f.Status.Proved() && v.attempt >= v.Limits.Iterations && json.Unmarshal(verdict, &fields) == nil {
		fields["next"] = "It cannot be corrected again. Go on to another lead."
		verdict, _ = json.Marshal(fields)
	}
	return fmt.Sprintf("%s %q gave %s, %s", recordFinding, words.Clip(f.Title, 80), f.ID, f.Status), verdict
}
