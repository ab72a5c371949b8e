package filter

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// The limits lie well above a list of a few hundred hashes, and anything that is typed.
const (
	MaxLength = 64 << 10
	MaxTests  = 200
	MaxDepth  = 32
)

// Error says where a filter stops making sense.
type Error struct {
	Filter string
	// At counts the characters before the place.
	At      int
	Problem string
}

func (e *Error) Error() string {
	return fmt.Sprintf("the filter is wrong at character %d: %s", e.At+1, e.Problem)
}

// Pointer gives two lines: the filter around the place, and a mark under it.
func (e *Error) Pointer() (line, mark string) {
	const around = 60
	letters := []rune(e.Filter)
	start := max(0, e.At-around)
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, string(letters[start:min(len(letters), e.At+around)])), strings.Repeat(" ", e.At-start) + "^"
}

// Parse reads a filter whose times are UTC unless they name a zone. A blank one is nil. Any error is an *Error.
func Parse(text string) (*Filter, error) { return ParseIn(text, time.UTC) }

// ParseIn is Parse for another zone.
func ParseIn(text string, zone *time.Location) (*Filter, error) {
	return (&parser{text: text, zone: zone}).whole()
}

// ParseClaim is Parse for a claim's filter. It takes a value that looks mistyped as it is written, since stored claims were judged so.
func ParseClaim(text string) (*Filter, error) {
	return (&parser{text: text, zone: time.UTC, lenient: true}).whole()
}

// ParseTest reads text as a single test whose value is all the rest, whatever words or quotes that holds.
func ParseTest(text string) (*Filter, error) {
	return (&parser{text: text, zone: time.UTC, single: true}).whole()
}

var plain = regexp.MustCompile(`^[\pL\pN_.:$@\\/%{}*-]+$`)

// Quote writes a value, or a field's name, so that a filter reads it as it is.
func Quote(text string) string {
	if plain.MatchString(text) && !keyword.MatchString(text) {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}

// Write writes one test, such as Write("user.name", "!=", name).
func Write(field, operator, value string) string {
	return Quote(field) + " " + operator + " " + Quote(value)
}

type parser struct {
	text            string
	at              int
	zone            *time.Location
	single, lenient bool
	depth, tests    int
}

func (p *parser) whole() (*Filter, error) {
	if len(p.text) > MaxLength {
		return nil, p.fail(MaxLength, "a filter can have %d bytes", MaxLength)
	}
	if p.rest() == "" {
		return nil, nil
	}
	f, err := p.series(or)
	switch {
	case err != nil:
		return nil, err
	case p.rest() == "":
		return f, nil
	case p.rest()[0] == ')':
		return nil, p.fail(p.at, "this parenthesis closes nothing")
	}
	return nil, p.fail(p.at, "expected `and` or `or`")
}

func (p *parser) fail(at int, format string, args ...any) error {
	return &Error{p.text, utf8.RuneCountInString(p.text[:at]), fmt.Sprintf(format, args...)}
}

// rest moves past any space, and gives what is left.
func (p *parser) rest() string {
	rest := strings.TrimLeftFunc(p.text[p.at:], unicode.IsSpace)
	p.at = len(p.text) - len(rest)
	return rest
}

var keyword = regexp.MustCompile(`(?i)^(and|or|not|in)(?:[\s(]|$)`)

// take moves past a keyword or a sign, if that comes next.
func (p *parser) take(token string) bool {
	found := strings.HasPrefix(p.rest(), token)
	if keyword.MatchString(token) {
		word := keyword.FindStringSubmatch(p.rest())
		found = word != nil && strings.EqualFold(word[1], token)
	}
	if found {
		p.at += len(token)
	}
	return found
}

// series reads what `or` joins, or what `and` does, which binds more tightly.
func (p *parser) series(how join) (*Filter, error) {
	word, next := "and", p.term
	if how == or {
		word, next = "or", func() (*Filter, error) { return p.series(and) }
	}
	var parts []*Filter
	for len(parts) == 0 || p.take(word) {
		part, err := next()
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return joined(how, parts...), nil
}

func (p *parser) term() (*Filter, error) {
	p.rest()
	start := p.at
	negated := p.take("not")
	if !negated && !p.take("(") {
		return p.test()
	}
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > MaxDepth {
		return nil, p.fail(start, "a filter can be nested %d deep", MaxDepth)
	}
	if negated {
		f, err := p.term()
		return joined(not, f), err
	}
	f, err := p.series(or)
	switch {
	case err != nil || p.take(")"):
		return f, err
	case p.rest() == "":
		return nil, p.fail(start, "this parenthesis is not closed")
	}
	return nil, p.fail(p.at, "expected `and`, `or` or a closing parenthesis")
}

var (
	// A name may hold spaces, as Defender's "Threat Name" does.
	nameEnd  = regexp.MustCompile(`(?i)[=~!<>(),]|\s(?:and|or|not|in)(?:[\s(]|$)|$`)
	operator = regexp.MustCompile(`^(?:!==?|!~|==?|~|<=?|>=?)`)
)

func (p *parser) test() (*Filter, error) {
	start := p.at
	p.tests++
	if p.tests > MaxTests {
		return nil, p.fail(start, "a filter can have %d tests; `in (a, b)` takes many values as one", MaxTests)
	}
	name, isQuoted, err := p.quoted()
	if err != nil {
		return nil, err
	} else if !isQuoted && !keyword.MatchString(p.rest()) {
		name = p.rest()[:nameEnd.FindStringIndex(p.rest())[0]]
		p.at += len(name)
	}
	if strings.TrimSpace(name) == "" {
		return nil, p.fail(start, "expected a field's name")
	}
	sign := operator.FindString(p.rest())
	p.at += len(sign)
	negated := strings.HasPrefix(sign, "!") || sign == "" && p.take("not")
	var f *Filter
	switch {
	case sign != "":
		f, err = p.comparison(name, strings.Replace(strings.TrimPrefix(sign, "!"), "==", "=", 1))
	case p.take("in"):
		f, err = p.membership(name)
	default:
		err = p.fail(p.at, "expected =, !=, ~, !~, <, <=, >, >= or `in` after the field's name; `* ~ TEXT` seeks a text in any field")
	}
	if negated {
		return joined(not, f), err
	}
	return f, err
}

func (p *parser) comparison(name, sign string) (f *Filter, err error) {
	p.rest()
	start, field := p.at, FieldNamed(name)
	value, err := p.value(false)
	switch {
	case err != nil:
		return nil, err
	case field.IsTime() && (sign != "~" || value != ""):
		f, err = timeTest(field, sign, value, p.zone)
	case sign == "=":
		f = Equal(name, value)
	case sign == "~":
		f = Holding(name, value)
	default:
		f, err = ordered(name, sign, value, p.zone)
	}
	if err != nil {
		return nil, p.fail(start, "%v", err)
	}
	return f, nil
}

// membership reads a list of values and networks, or one network.
func (p *parser) membership(name string) (*Filter, error) {
	isList, field := p.take("("), FieldNamed(name)
	var values []string
	var parts []*Filter
	for more := true; more; more = isList && p.take(",") {
		p.rest()
		start := p.at
		value, err := p.value(isList)
		if err != nil {
			return nil, err
		}
		network, err := netip.ParsePrefix(value)
		switch {
		case field.IsTime():
			f, err := timeTest(field, "=", value, p.zone)
			if err != nil {
				return nil, p.fail(start, "%v", err)
			}
			parts = append(parts, f)
		case err == nil:
			parts = append(parts, inNetwork(name, network))
		case !isList || likeNetwork.MatchString(value):
			return nil, p.fail(start, "expected a network such as 10.0.0.0/8, or a list such as (a, b)")
		default:
			values = append(values, value)
		}
		if p.tests+len(parts) > MaxTests {
			return nil, p.fail(start, "a filter can have %d tests, and each network or time is one", MaxTests)
		}
	}
	if isList && !p.take(")") {
		return nil, p.fail(p.at, "expected a comma or a closing parenthesis")
	}
	p.tests += len(parts)
	if values != nil {
		parts = append(parts, Equal(name, values...))
	}
	return joined(or, parts...), nil
}

var (
	likeNetwork = regexp.MustCompile(`^\d+\.\d+[\d.]*/\d+$`)
	joiningWord = regexp.MustCompile(`(?i)^\s+(?:and|or)(?:[\s(]|$)`)
	// strayTest finds the start of a further test, or of a word that another language would join it with.
	strayTest = regexp.MustCompile(`(?i)^[=~<>]|(?:\s|&&|\|\|)[\pL_][\w.]*(?:\s*(?:[=<>]|!=|!?~\s)|~\D|\s+in\s*\()|\s(?:&&?|\|\|?)\s`)
)

// value reads a value. Without quotes it may hold spaces and pairs of parentheses, as paths do.
func (p *parser) value(inList bool) (string, error) {
	rest, start := p.rest(), p.at
	value, isQuoted, err := p.quoted()
	if p.single && (!isQuoted || err != nil || p.rest() != "") {
		p.at = len(p.text)
		return strings.TrimSpace(rest), nil
	} else if isQuoted {
		return value, err
	}
	end := len(rest)
	var open []int
	for i := 0; i < end; i++ {
		afterWord := i > 0 && rest[i] <= ' ' && rest[i-1] > ' '
		switch {
		case rest[i] == '(':
			open = append(open, i)
		case rest[i] == ')' && len(open) > 0:
			open = open[:len(open)-1]
		case rest[i] == ')', rest[i] == ',' && inList, afterWord && joiningWord.MatchString(rest[i:]):
			end = i
		}
	}
	p.at += end
	value = strings.TrimSpace(rest[:end])
	if value == "" || joiningWord.MatchString(" "+value) {
		return "", p.fail(start, `expected a value; "" stands for none`)
	}
	if stray := strayTest.FindStringIndex(value); stray != nil && stray[0] == 0 {
		return "", p.fail(start, "there is no such comparison; put a value that starts with a sign in quotes")
	} else if stray != nil {
		return "", p.fail(start+stray[0]+1, "join tests with `and` or `or`, or put the value in quotes")
	}
	if at, problem := mistyped(value, open); problem != "" && !p.lenient {
		return "", p.fail(start+at, "%s; put the value in quotes to seek it as it is", problem)
	}
	return value, nil
}

// slips are what is left of a filter that was cut short, or written in another language. Each one's group is its place.
var slips = []struct {
	form    *regexp.Regexp
	problem string
}{
	{regexp.MustCompile(`^[^"]*(?:"[^"]*"[^"]*)*(")[^"]*$`), "this quote is not closed"},
	{regexp.MustCompile(`^(\() *\d+(?: *[,|] *\d+)+ *\)$`), "several values are written `in (a, b)`"},
	{regexp.MustCompile(`^(!)[\s=]`), "there is no such comparison"},
	{regexp.MustCompile(`\s(&&|\|\|)$`), "join tests with `and` or `or`"},
	{regexp.MustCompile(`^\d+([,;&|])[\pL_][\w.]*(?:[=~<>]|![=~])`), "join tests with `and` or `or`"},
}

// mistyped finds the slip in a value without quotes, whose open parentheses are at these places.
func mistyped(value string, open []int) (at int, problem string) {
	if len(open) > 0 {
		return open[0], "this parenthesis is not closed"
	}
	for _, slip := range slips {
		if found := slip.form.FindStringSubmatchIndex(value); found != nil {
			return found[2], slip.problem
		}
	}
	return 0, ""
}

// quoted reads text in quotes, if that comes next. A quote inside it is doubled; a backslash is itself, as paths need.
// Curly quotes are what a word processor makes of a filter.
func (p *parser) quoted() (text string, found bool, err error) {
	opening, size := utf8.DecodeRuneInString(p.rest())
	closing := map[rune]string{'"': `"`, '\'': "'", '“': "”", '‘': "’"}[opening]
	if closing == "" {
		return "", false, nil
	}
	var inside strings.Builder
	for rest := p.rest()[size:]; ; rest = rest[len(closing):] {
		var part string
		if part, rest, found = strings.Cut(rest, closing); !found {
			return "", true, p.fail(p.at, "this quote is not closed")
		}
		inside.WriteString(part)
		if !strings.HasPrefix(rest, closing) {
			p.at = len(p.text) - len(rest)
			return inside.String(), true, nil
		}
		inside.WriteString(closing)
	}
}
