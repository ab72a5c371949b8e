package sigma

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// filter is a Sigma filter: an exception that is added to other rules.
type filter struct {
	source logSource
	rules  []string
	keep   *expr
}

func parseFilter(top entries, d dialect) (f *filter, err error) {
	f = &filter{}
	if f.source, err = parseLogSource(top); err != nil {
		return nil, err
	}
	body, err := mapping(top.get("filter"))
	if err != nil {
		return nil, fmt.Errorf("filter: %w", err)
	}
	f.rules = body.texts("rules")
	if len(f.rules) == 0 {
		return nil, errors.New("the filter names no rules")
	}
	conditions := body.texts("condition")
	s, err := parseSelections(slices.DeleteFunc(body, func(e entry) bool { return strings.EqualFold(e.key, "rules") }), d)
	if err != nil {
		return nil, err
	}
	var aggregation string
	if f.keep, aggregation, err = s.conditions(conditions); err != nil {
		return nil, err
	}
	if aggregation != "" {
		return nil, errors.New("a filter cannot aggregate")
	}
	// The specification writes "condition: selection" for what to suppress, and pySigma writes
	// "not selection" for the same. A condition that needs something to match is the first kind.
	for name := range s.selections {
		s.selections[name] = never
	}
	ifNothingMatches, _, err := s.conditions(conditions)
	if ifNothingMatches == never {
		f.keep = f.keep.not()
	}
	return f, err
}

func (f *filter) apply(rules []*Rule) error {
	every, applied := slices.Equal(f.rules, []string{"any"}), false
	within := func(own, wanted string) bool { return wanted == "" || own == wanted }
	for _, r := range rules {
		named := every || slices.Contains(f.rules, r.ID) || r.Name != "" && slices.Contains(f.rules, r.Name)
		if named && r.condition != nil && within(r.source.product, f.source.product) &&
			within(r.source.category, f.source.category) && within(r.source.service, f.source.service) {
			r.condition, applied = join(opAll, []*expr{r.condition, f.keep}), true
		}
	}
	if !applied {
		return fmt.Errorf("none of the filter's rules is loaded with log source %s", f.source)
	}
	return nil
}
