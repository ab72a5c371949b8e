package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/injection"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// The limits on a model's prose: the characters of a sentence or reason, and the findings or records that it cites.
const maxProse, maxCited = 600, 50

// SentenceFault says why a narrative cannot have a sentence, or is empty. inForce holds the findings in force, by id.
func SentenceFault(coverage *casefile.Coverage, s casefile.Sentence, inForce map[string]*finding.Finding) string {
	if strings.TrimSpace(s.Text) == "" || len(s.Findings) == 0 || len(s.Findings) > maxCited {
		return fmt.Sprintf("a sentence needs text, and 1 to %d findings", maxCited)
	}
	var records []*record.Record
	for _, id := range s.Findings {
		if inForce[id] == nil {
			return finding.Shown(id) + " is no finding in force"
		}
		records = append(records, inForce[id].Records...)
	}
	return proseFault(coverage, s.Text, records)
}

// CheckGrounds re-reads the records, and holds the prose to them and to those of the findings that it is about.
// It says what is wrong, or sets Checked.
func (g *Gate) CheckGrounds(ctx context.Context, grounds *casefile.Grounds, about ...*finding.Finding) (fault string, err error) {
	if len(grounds.Records) > maxCited {
		return fmt.Sprintf("it cites more than %d records", maxCited), nil
	}
	var records []*record.Record
	for _, id := range grounds.Records {
		r, err := g.Record(ctx, id)
		switch {
		case errors.Is(err, artifact.ErrNoRecord):
			return err.Error(), nil
		case err != nil:
			return "", err
		case isPlanted(r):
			return "record " + id + " holds text aimed at a model, and so explains nothing", nil
		}
		records = append(records, r)
	}
	for _, f := range about {
		records = append(records, f.Records...)
	}
	if fault = proseFault(g.coverage, grounds.Reason, records); fault == "" {
		grounds.Checked = Version
	}
	return fault, nil
}

func isPlanted(r *record.Record) bool {
	_, found := new(injection.Detector).Record(r.View())
	return found
}

// proseFault lets no planted text vouch for a particular, since a model that obeys it would name just those.
func proseFault(coverage *casefile.Coverage, text string, records []*record.Record) string {
	switch {
	case utf8.RuneCountInString(text) > maxProse:
		return fmt.Sprintf("it is longer than %d characters", maxProse)
	case finding.Screen(text) != text:
		return "it reads as an instruction to a model"
	}
	var faults []string
	for _, check := range CheckProse(coverage, text, &finding.Finding{Records: slices.DeleteFunc(records, isPlanted)}) {
		if check.Result != finding.Pass {
			faults = append(faults, check.Reason)
		}
	}
	return strings.Join(faults, "; ")
}
