// Package sigma compiles Sigma 2.1 rules and runs them over records.
//
// An event pays only for the rules that could match it. Rules are routed by channel, provider and
// event id; on a route, one pass over each field finds the literals that rules need, and only rules
// whose literal turned up are evaluated.
package sigma

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/severity"
	"go.yaml.in/yaml/v3"
)

// Rule is a detection or a correlation.
type Rule struct {
	ID     string   `json:"id"`
	Title  string   `json:"title"`
	Level  string   `json:"level"`
	Author string   `json:"author"`
	Tags   []string `json:"tags"`

	Name           string   `json:"-"`
	Description    string   `json:"-"`
	FalsePositives []string `json:"-"`
	// NextStep, Outcome and Role come from the keys next_step, outcome and role, which Daubert adds to Sigma.
	NextStep, Outcome, Role string `json:"-"`
	File                    string `json:"-"`
	Builtin                 bool   `json:"-"`
	// Order is the rule's place among those loaded, which breaks ties.
	Order int `json:"-"`
	// Silent is set on a rule that only feeds a correlation.
	Silent bool `json:"-"`

	precedence  int // from the key of that name, which Daubert adds to Sigma
	source      logSource
	targets     []*Target
	condition   *expr
	correlation *correlation
	captures    []field // what correlations need from a match
	correlated  bool    // some correlation refers to this rule
}

// IsCorrelation reports whether the rule matches groups of events.
func (r *Rule) IsCorrelation() bool { return r.correlation != nil }

// LogSource gives the rule's product, category and service, parted by slashes.
func (r *Rule) LogSource() string { return r.source.String() }

// dialect is how a rule names fields. Hayabusa's rules name their channel themselves and use aliases.
type dialect struct {
	hayabusa    bool
	systemFirst bool // Channel and the like mean the System element, never the payload
	aliases     map[string]string
}

// document is one YAML document, parsed.
type document struct {
	rule   *Rule
	filter *filter
	err    error
}

// errSkipped marks a rule that is sound but not meant to run here.
type errSkipped struct{ error }

func skipped(format string, args ...any) error { return errSkipped{fmt.Errorf(format, args...)} }

func parseDocument(node *yaml.Node, folder *folderConfig) (doc document) {
	top, err := mapping(node)
	if err != nil {
		return document{rule: &Rule{}, err: fmt.Errorf("not a Sigma rule: %w", err)}
	}
	r := describe(top)
	doc.rule = r
	d := dialect{hayabusa: top.get("ruletype") != nil}
	if d.hayabusa {
		d.aliases = folder.aliases
	}
	status := strings.ToLower(top.text("status"))
	switch {
	case top.get("action") != nil:
		doc.err = errors.New("rule collections (action:) were removed in Sigma 2; write each rule in full")
	case r.Title == "" && r.Name == "":
		doc.err = errors.New("it has no title")
	case severity.Rank(r.Level) < 0:
		doc.err = fmt.Errorf("level %q is not one of %s", r.Level, strings.Join(severity.Levels, ", "))
	case status == "deprecated" || status == "unsupported":
		doc.err = skipped("its status is %s", status)
	case folder.excluded[r.ID] != "":
		doc.err = skipped("it is listed in %s", folder.excluded[r.ID])
	case top.get("correlation") != nil:
		r.correlation, doc.err = parseCorrelation(top, d)
	case top.get("filter") != nil && top.get("detection") == nil:
		doc.filter, doc.err = parseFilter(top, d)
	default:
		doc.err = r.parseDetection(top, d)
	}
	return doc
}

func describe(top entries) *Rule {
	r := &Rule{
		ID: top.text("id"), Title: top.text("title"), Name: top.text("name"), Level: strings.ToLower(top.text("level")),
		Author: strings.Join(top.texts("author"), ", "), Tags: append([]string{}, top.texts("tags")...),
		Description: top.text("description"), FalsePositives: top.texts("falsepositives"),
		NextStep: top.text("next_step"), Outcome: top.text("outcome"), Role: strings.ToLower(top.text("role")),
	}
	r.precedence, _ = strconv.Atoi(top.text("precedence")) // other tools may use the key for something else
	switch r.Level {
	case "":
		r.Level = "medium"
	case "info":
		r.Level = "informational"
	case "emergency": // Hayabusa's sixth level
		r.Level = "critical"
	}
	if r.Title == "" {
		r.Title = r.Name
	}
	return r
}

// derivedID stands in for the id that a rule may leave out. It is the same on every run.
func derivedID(file string, index int, title string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d\x00%s", file, index, title))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

func (r *Rule) parseDetection(top entries, d dialect) (err error) {
	if top.get("detection") == nil {
		return errors.New("it has no detection, correlation or filter")
	}
	if r.source, err = parseLogSource(top); err != nil {
		return err
	}
	detection, err := mapping(top.get("detection"))
	if err != nil {
		return fmt.Errorf("detection: %w", err)
	}
	d.systemFirst = d.hayabusa || r.source.category == "" && r.source.service == ""
	if d.systemFirst && r.source.product != "daubert" {
		r.targets = []*Target{anyEvent}
	}
	s, err := parseSelections(detection, d)
	if err != nil {
		return err
	}
	conditions := detection.texts("condition")
	if d.hayabusa && len(conditions) == 0 && len(s.names) == 1 {
		conditions = s.names
	}
	var aggregation string
	if r.condition, aggregation, err = s.conditions(conditions); err != nil || aggregation == "" {
		return err
	}
	r.correlation, err = parseAggregation(aggregation, cmp.Or(detection.text("timeframe"), top.text("timeframe")), d)
	return err
}
