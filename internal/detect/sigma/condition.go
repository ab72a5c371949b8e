package sigma

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/daubert-dfir/daubert/internal/base/words"
)

// Limits on one rule. SigmaHQ's largest has about 5,000 values.
const (
	maxValues         = 100_000
	maxValueBytes     = 8 << 20
	maxConditionDepth = 64
)

var errTooLarge = fmt.Errorf("it expands past the limit of %d values or %s", maxValues, words.Size(maxValueBytes))

// search is the named selections of a rule or filter.
type search struct {
	dialect
	names       []string
	selections  map[string]*expr
	spent, size int
}

func (s *search) spend(values, bytes int) error {
	s.spent, s.size = s.spent+values, s.size+bytes
	if s.spent > maxValues || s.size > maxValueBytes {
		return errTooLarge
	}
	return nil
}

func parseSelections(detection entries, d dialect) (s *search, err error) {
	s = &search{dialect: d, selections: map[string]*expr{}}
	for _, e := range detection {
		if strings.EqualFold(e.key, "condition") || strings.EqualFold(e.key, "timeframe") {
			continue
		}
		if s.selections[e.key], err = s.selection(e.value); err != nil {
			return nil, fmt.Errorf("selection %s: %w", e.key, err)
		}
		s.names = append(s.names, e.key)
	}
	return s, nil
}

// conditions compiles a list of alternatives. It hands back the obsolete aggregation that may follow a pipe.
func (s *search) conditions(texts []string) (condition *expr, aggregation string, err error) {
	if len(texts) == 0 {
		return nil, "", errors.New("it has no condition")
	}
	alternatives := make([]*expr, len(texts))
	for i, text := range texts {
		logic, piped, found := strings.Cut(text, "|")
		aggregation = piped
		if found && (len(texts) > 1 || strings.TrimSpace(piped) == "") {
			return nil, "", fmt.Errorf("condition %q: a pipe needs one aggregation after it, and one condition", text)
		}
		if alternatives[i], err = s.condition(logic); err != nil {
			return nil, "", fmt.Errorf("condition %.200q: %w", text, err)
		}
	}
	return join(opAny, alternatives), aggregation, nil
}

// unspacedField is "Field:value" with no space, or one pasted from a web page.
// YAML reads it as text, which would be a keyword that never matches.
var unspacedField = regexp.MustCompile(`^\w+((\|\w+)+:|:['"\x{a0}]|:\d+$)`)

func (s *search) selection(node *yaml.Node) (*expr, error) {
	var alternatives []*expr
	var keywords []*yaml.Node
	for _, item := range items(node) {
		if item.Kind == yaml.ScalarNode && item.Style == 0 && unspacedField.MatchString(item.Value) {
			const hint = "needs a plain space after its colon, or quotes if it is a keyword"
			return nil, fmt.Errorf("line %d: %.80q %s", item.Line, item.Value, hint)
		}
		if item.Kind == yaml.ScalarNode && !isNull(item) {
			keywords = append(keywords, item)
			continue
		}
		if item.Kind != yaml.MappingNode || len(item.Content) == 0 {
			return nil, fmt.Errorf("line %d: expected fields with values, or keywords", item.Line)
		}
		fields, err := mapping(item)
		if err != nil {
			return nil, err
		}
		tests := make([]*expr, len(fields))
		for i, field := range fields {
			if tests[i], err = s.field(field.key, items(field.value)); err != nil {
				return nil, fmt.Errorf("line %d: %s: %w", field.value.Line, field.key, err)
			}
		}
		alternatives = append(alternatives, join(opAll, tests))
	}
	if len(keywords) > 0 {
		anyKeyword, err := s.field("", keywords)
		if err != nil {
			return nil, err
		}
		alternatives = append(alternatives, anyKeyword)
	}
	if len(alternatives) == 0 {
		return nil, errors.New("it is empty")
	}
	return join(opAny, alternatives), nil
}

// conditionParser reads, loosest first: or, and, not, "1 of" and "all of", parentheses.
type conditionParser struct {
	*search
	words []string
	depth int
}

var spaceParentheses = strings.NewReplacer("(", " ( ", ")", " ) ")

func (s *search) condition(text string) (*expr, error) {
	p := conditionParser{search: s, words: strings.Fields(spaceParentheses.Replace(text))}
	e, err := p.or()
	if err == nil && len(p.words) > 0 {
		err = fmt.Errorf("unexpected %q", p.words[0])
	}
	return e, err
}

func (p *conditionParser) accept(word string) bool {
	if len(p.words) == 0 || !strings.EqualFold(p.words[0], word) {
		return false
	}
	p.words = p.words[1:]
	return true
}

func (p *conditionParser) next() (string, error) {
	if len(p.words) == 0 {
		return "", errors.New("it ends too early")
	}
	word := p.words[0]
	p.words = p.words[1:]
	return word, nil
}

func (p *conditionParser) or() (*expr, error)  { return p.series("or", opAny, p.and) }
func (p *conditionParser) and() (*expr, error) { return p.series("and", opAll, p.operand) }

func (p *conditionParser) series(word string, op operator, operand func() (*expr, error)) (*expr, error) {
	var kids []*expr
	for more := true; more; more = p.accept(word) {
		kid, err := operand()
		if err != nil {
			return nil, err
		}
		kids = append(kids, kid)
	}
	return join(op, kids), nil
}

func (p *conditionParser) operand() (*expr, error) {
	p.depth++
	if p.depth > maxConditionDepth {
		return nil, fmt.Errorf("it nests deeper than the limit of %d", maxConditionDepth)
	}
	defer func() { p.depth-- }()
	if p.accept("not") {
		e, err := p.operand()
		if err != nil {
			return nil, err
		}
		return e.not(), p.spend(e.size, 0)
	}
	if p.accept("(") {
		e, err := p.or()
		if err == nil && !p.accept(")") {
			err = errors.New("a parenthesis is not closed")
		}
		return e, err
	}
	word, err := p.next()
	if err != nil {
		return nil, err
	}
	if p.accept("of") {
		return p.quantified(strings.ToLower(word))
	}
	if p.selections[word] == nil {
		return nil, fmt.Errorf("there is no selection named %q", word)
	}
	return p.selections[word], p.spend(p.selections[word].size, 0)
}

func (p *conditionParser) quantified(quantity string) (*expr, error) {
	wanted, err := p.next()
	if err != nil {
		return nil, err
	}
	var kids []*expr
	them, shape := strings.EqualFold(wanted, "them"), parsePattern(wanted)
	for _, name := range p.names {
		cost := 0
		if them && !strings.HasPrefix(name, "_") || !them && shape.matches([]byte(name)) {
			kids, cost = append(kids, p.selections[name]), p.selections[name].size
		}
		if err := p.spend(cost, len(name)); err != nil {
			return nil, err
		}
	}
	switch _, numeric := strconv.Atoi(quantity); {
	case len(kids) == 0:
		return nil, fmt.Errorf("no selection matches %q", wanted)
	case quantity == "all":
		return join(opAll, kids), nil
	case quantity == "1" || quantity == "any":
		return join(opAny, kids), nil
	case numeric == nil:
		return nil, fmt.Errorf("Sigma has \"1 of\" and \"all of\", but not \"%s of\"", quantity) //nolint:staticcheck // a proper name
	}
	return nil, fmt.Errorf("unexpected %q before \"of\"", quantity)
}
