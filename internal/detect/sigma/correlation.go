package sigma

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// The types of correlation.
const (
	eventCount      = "event_count"
	valueCount      = "value_count"
	temporal        = "temporal"
	temporalOrdered = "temporal_ordered"
	valueSum        = "value_sum"
	valueAverage    = "value_avg"
	valueMedian     = "value_median"
	valuePercentile = "value_percentile"
)

const maxCorrelationDepth = 8

var errTooDeep = fmt.Errorf("correlations refer to each other in a circle, or more than %d deep", maxCorrelationDepth)

type correlation struct {
	dialect
	kind       string
	references []string
	groupBy    []string
	fields     []string // whose values are counted or measured
	aliases    map[string]map[string]string
	span       time.Duration
	bounds     []bound
	percentile float64 // 0 if none is given
	generate   bool
	// logic is a temporal correlation's condition on its rules, if it has one. inputOf gives the place of each test's rule.
	logic   *expr
	inputOf map[*test]int

	inputs []*Rule
	depth  int // 0 until the inputs are linked
}

type bound struct {
	holds func(a, b float64) bool
	limit float64
}

func (c *correlation) accepts(measure float64) bool {
	return !slices.ContainsFunc(c.bounds, func(b bound) bool { return !b.holds(measure, b.limit) })
}

func (c *correlation) isTemporal() bool { return c.kind == temporal || c.kind == temporalOrdered }

func parseCorrelation(top entries, d dialect) (*correlation, error) {
	body, err := mapping(top.get("correlation"))
	if err != nil {
		return nil, fmt.Errorf("correlation: %w", err)
	}
	c := &correlation{
		dialect: d, kind: strings.ToLower(body.text("type")), references: body.texts("rules"), groupBy: body.texts("group-by"),
		generate: strings.EqualFold(body.text("generate"), "true") || strings.EqualFold(top.text("generate"), "true"),
	}
	kinds := []string{eventCount, valueCount, temporal, temporalOrdered, valueSum, valueAverage, valueMedian, valuePercentile}
	if !slices.Contains(kinds, c.kind) {
		return nil, fmt.Errorf("correlation type %q is not one of %s", c.kind, strings.Join(kinds, ", "))
	}
	if c.span, err = parseTimespan(body.text("timespan")); err != nil {
		return nil, err
	}
	if err := errors.Join(c.parseBounds(body), c.parseAliases(body)); err != nil {
		return nil, err
	}
	switch {
	case len(c.references) == 0:
		return nil, errors.New("the correlation names no rules")
	case len(c.bounds) == 0 && c.isTemporal():
		c.bounds = []bound{{comparisons["gte"], float64(len(c.references))}}
	case len(c.bounds) == 0:
		return nil, fmt.Errorf("%s needs a condition such as gte: 10", c.kind)
	case len(c.fields) == 0 && strings.HasPrefix(c.kind, "value_"):
		return nil, fmt.Errorf("%s needs a field in its condition", c.kind)
	}
	return c, nil
}

func parseTimespan(text string) (time.Duration, error) {
	const day, year = 24 * time.Hour, 31_556_952 * time.Second // the calendar's mean year, as in pySigma
	units := map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day, "M": year / 12, "y": year}
	digits := strings.TrimRight(text, "smhdwMy")
	n, err := strconv.ParseInt(digits, 10, 64)
	unit := units[text[len(digits):]]
	if err != nil || unit == 0 || n <= 0 || n > math.MaxInt64/int64(unit) {
		return 0, fmt.Errorf("timespan %q is not a number followed by s, m, h, d, w, M or y", text)
	}
	return time.Duration(n) * unit, nil
}

func (c *correlation) parseBounds(body entries) error {
	if body.get("condition") == nil {
		return nil
	}
	if text := body.text("condition"); text != "" && c.isTemporal() {
		return c.parseLogic(text)
	}
	condition, err := mapping(body.get("condition"))
	if err != nil {
		return fmt.Errorf("condition: %w", err)
	}
	c.fields = condition.texts("field")
	for _, e := range condition {
		limit, numeric := parseNumber(e.value.Value)
		switch key := strings.ToLower(e.key); {
		case key == "field":
		case key == "percentile" && limit > 0 && limit <= 100:
			c.percentile = limit
		case comparisons[key] == nil || !numeric:
			return fmt.Errorf("condition %s: %s is not gt, gte, lt, lte, eq or neq with a number", e.key, e.value.Value)
		default:
			c.bounds = append(c.bounds, bound{comparisons[key], limit})
		}
	}
	return nil
}

// parseLogic reads a condition such as "logon and not ticket". Without a list of rules, they are those that it names.
func (c *correlation) parseLogic(text string) (err error) {
	if len(c.references) == 0 {
		seen := map[string]bool{"and": true, "or": true, "not": true, "(": true, ")": true}
		for _, word := range strings.Fields(spaceParentheses.Replace(text)) {
			if !seen[word] {
				seen[word], c.references = true, append(c.references, word)
			}
		}
	}
	rules := &search{names: c.references, selections: map[string]*expr{}}
	c.inputOf = map[*test]int{}
	for i, name := range c.references {
		occurs := &test{}
		rules.selections[name], c.inputOf[occurs] = leaf(occurs), i
	}
	if c.logic, err = rules.condition(text); err != nil {
		return fmt.Errorf("condition %.200q: %w", text, err)
	}
	return nil
}

func (c *correlation) parseAliases(body entries) error {
	if body.get("aliases") == nil {
		return nil
	}
	aliases, err := mapping(body.get("aliases"))
	c.aliases = map[string]map[string]string{}
	for i := 0; i < len(aliases) && err == nil; i++ {
		var perRule entries
		perRule, err = mapping(aliases[i].value)
		if len(perRule)*len(aliases) > maxValues {
			return errTooLarge
		}
		c.aliases[aliases[i].key] = map[string]string{}
		for _, e := range perRule {
			c.aliases[aliases[i].key][e.key] = e.value.Value
		}
	}
	if err != nil {
		return fmt.Errorf("aliases: %w", err)
	}
	return nil
}

var aggregationForm = regexp.MustCompile(`^\s*count\(\s*([^\s()]*)\s*\)\s*(?:by\s+(.+?)\s*)?(>=|<=|==|=|>|<)\s*(\d+)\s*$`)

// parseAggregation reads the obsolete "count(Field) by Group > 5", which Hayabusa's rules still use.
func parseAggregation(text, timeframe string, d dialect) (*correlation, error) {
	parts := aggregationForm.FindStringSubmatch(text)
	if parts == nil {
		return nil, fmt.Errorf("of the obsolete aggregations only count() is read, not %q; use a correlation rule", strings.TrimSpace(text))
	}
	limit, _ := parseNumber(parts[4]) // digits
	operator := map[string]string{">": "gt", ">=": "gte", "<": "lt", "<=": "lte", "=": "eq", "==": "eq"}[parts[3]]
	c := &correlation{
		dialect: d, kind: eventCount, span: math.MaxInt64, bounds: []bound{{comparisons[operator], limit}},
		groupBy: strings.Fields(strings.ReplaceAll(parts[2], ",", " ")),
	}
	if parts[1] != "" {
		c.kind, c.fields = valueCount, parts[1:2]
	}
	var err error
	if timeframe != "" {
		c.span, err = parseTimespan(timeframe)
	}
	return c, err
}

// link resolves the rules that a correlation refers to, theirs first.
func (r *Rule) link(byName map[string]*Rule, depth int) error {
	c := r.correlation
	if c == nil || c.depth > 0 {
		return nil
	}
	if depth > maxCorrelationDepth {
		return errTooDeep
	}
	var inputs []*Rule
	deepest := 0
	for _, name := range c.references {
		input := byName[r.File+"\x00"+name]
		if input == nil {
			input = byName[name]
		}
		if input == nil {
			return fmt.Errorf("it refers to the rule %q, which is not loaded", name)
		}
		if err := input.link(byName, depth+1); err != nil {
			return err
		}
		inputs = append(inputs, input)
		if input.correlation != nil {
			deepest = max(deepest, input.correlation.depth)
		}
	}
	if deepest >= maxCorrelationDepth {
		return errTooDeep
	}
	c.inputs, c.depth = inputs, deepest+1
	return nil
}

// needs gives the fields that c reads from the matches of one input: those to group by, then those to measure.
func (c *correlation) needs(input *Rule) (fields []field) {
	for _, name := range slices.Concat(c.groupBy, c.fields) {
		fields = append(fields, c.resolve(cmp.Or(c.aliases[name][input.Name], c.aliases[name][input.ID], name)))
	}
	return fields
}

// capture makes the detections under r keep these fields of each match.
func (r *Rule) capture(fields []field) {
	fields = slice.Filter(fields, func(f field) bool { return !slices.Contains(r.captures, f) })
	r.captures = append(r.captures, fields...)
	if r.correlation != nil && len(fields) > 0 {
		for _, input := range r.correlation.inputs {
			input.capture(fields)
		}
	}
}
