package finding

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/base/attack"
	"github.com/daubert-dfir/daubert/internal/base/bounded"
	"github.com/daubert-dfir/daubert/internal/base/severity"
)

// Limits on one submission.
const (
	MaxSize   = 1 << 20
	MaxClaims = 200
)

var (
	errQuote = errors.New("a value in fields must be text, a number, a boolean or a list of those")
)

// Parse reads one submission. An error means that it is no finding at all; whether it is true is for the gate.
// ignored names a key that means nothing, which is probably a slip.
func Parse(r io.Reader) (s Submission, ignored string, err error) {
	content, err := bounded.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxSize)
	if err != nil {
		return s, "", err
	}
	if err := json.Unmarshal(content, &s); err != nil {
		return s, "", explainJSON(content, err)
	}
	strict := json.NewDecoder(bytes.NewReader(content))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(Finding)); err != nil {
		_, ignored, _ = strings.Cut(err.Error(), "unknown field ")
	}
	return s, ignored, s.Normalise()
}

func explainJSON(content []byte, err error) error {
	line := func(offset int64) int {
		return 1 + bytes.Count(content[:min(offset, int64(len(content)))], []byte{'\n'})
	}
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch {
	case len(bytes.TrimSpace(content)) == 0:
		return errors.New("it is empty")
	case errors.As(err, &syntax) && strings.Contains(err.Error(), "escape"):
		return fmt.Errorf(`line %d: %w; in JSON a backslash is written \\`, line(syntax.Offset), err)
	case errors.As(err, &syntax):
		return fmt.Errorf("line %d: it is not one JSON object: %w", line(syntax.Offset), err)
	case errors.As(err, &mistyped) && mistyped.Field == "":
		return fmt.Errorf("it is a JSON %s, and a finding is one object", mistyped.Value)
	case errors.As(err, &mistyped):
		return fmt.Errorf("line %d: %s cannot be a JSON %s", line(mistyped.Offset), mistyped.Field, mistyped.Value)
	}
	return err
}

// Normalise tidies spelling, drops what only the gate may say, and refuses what cannot be a finding.
func (s *Submission) Normalise() error {
	s.Title, s.Severity = strings.TrimSpace(s.Title), strings.ToLower(strings.TrimSpace(s.Severity))
	s.Techniques, s.Claims, s.Premises = append([]string{}, s.Techniques...), append([]Claim{}, s.Claims...), slices.Clone(s.Premises)
	if s.Severity == "" {
		s.Severity = "medium"
	}
	switch {
	case s.Title == "" && len(s.Claims) == 0:
		return errors.New("it has neither a title nor claims")
	case severity.Rank(s.Severity) < 0:
		return fmt.Errorf("severity %q is not one of %s", s.Severity, strings.Join(severity.Levels, ", "))
	case len(s.Claims) > MaxClaims || len(s.Premises) > MaxClaims:
		return fmt.Errorf("it is past the limit of %d claims or premises", MaxClaims)
	}
	tidy := func(text string) string { return strings.ToUpper(strings.TrimSpace(text)) }
	for i, technique := range s.Techniques {
		s.Techniques[i] = strings.TrimPrefix(tidy(technique), "ATTACK.")
		if !attack.IsTechnique(s.Techniques[i]) {
			return fmt.Errorf("technique %q is not an ATT&CK id such as T1053.005", technique)
		}
	}
	for i, premise := range s.Premises {
		s.Premises[i] = tidy(premise)
	}
	s.Replaces = tidy(s.Replaces)
	for i := range s.Claims {
		c := &s.Claims[i]
		c.Says, c.Judgement = artifact.Verb(strings.ToLower(strings.TrimSpace(string(c.Says)))), Judgement{}
		c.From, c.Via = strings.TrimSpace(c.From), strings.TrimSpace(c.Via)
		c.Record, c.Subject, c.Host = strings.TrimSpace(c.Record), strings.TrimSpace(c.Subject), strings.TrimSpace(c.Host)
	}
	return nil
}
