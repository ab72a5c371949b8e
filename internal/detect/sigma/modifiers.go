package sigma

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/daubert-dfir/daubert/internal/detect/lists"
)

// modifiers is what follows a field's name.
type modifiers struct {
	position   string   // contains, startswith or endswith
	kind       string   // re, cidr, exists, fieldref, lt, lte, gt or gte
	datePart   string   // minute to year
	transforms []string // windash and the encodings, in order
	regexFlags string
	all, neq   bool
	cased      bool
	expand     bool
}

func parseModifiers(words []string) (m modifiers, err error) {
	once := func(slot *string, word string) {
		if *slot != "" {
			err = fmt.Errorf("the modifiers %s and %s cannot be combined", *slot, word)
		}
		*slot = word
	}
	for _, word := range words {
		word = strings.ToLower(strings.TrimSpace(word))
		switch word {
		case "contains", "startswith", "endswith":
			once(&m.position, word)
		case "re", "cidr", "exists", "fieldref", "lt", "lte", "gt", "gte":
			once(&m.kind, word)
		case "equalsfield": // Hayabusa's older spellings of fieldref
			once(&m.kind, "fieldref")
		case "endswithfield":
			once(&m.kind, "fieldref")
			once(&m.position, "endswith")
		case "minute", "hour", "day", "week", "month", "year":
			once(&m.datePart, word)
		case "windash", "base64", "base64offset", "utf16le", "wide", "utf16be", "utf16":
			m.transforms = append(m.transforms, word)
		case "i", "m", "s", "ignorecase", "multiline", "dotall":
			m.regexFlags += strings.Replace(word[:1], "d", "s", 1)
		case "all":
			m.all = true
		case "neq":
			m.neq = true
		case "cased":
			m.cased = true
		case "expand":
			m.expand = true
		default:
			return m, fmt.Errorf("unknown modifier %q", word)
		}
	}
	_, ordered := comparisons[m.kind]
	switch {
	case err != nil:
	case m.regexFlags != "" && m.kind != "re":
		err = errors.New("the modifiers i, m and s belong after re")
	case len(m.transforms) > 0 && m.kind+m.datePart != "":
		err = fmt.Errorf("the modifiers %s and %s cannot be combined", m.transforms[0], m.kind+m.datePart)
	case m.position != "" && m.kind != "re" && m.kind != "fieldref" && m.kind+m.datePart != "":
		err = fmt.Errorf("the modifiers %s and %s cannot be combined", m.position, m.kind+m.datePart)
	case m.datePart != "" && m.kind != "" && !ordered:
		err = fmt.Errorf("the modifiers %s and %s cannot be combined", m.datePart, m.kind)
	}
	return m, err
}

// field compiles one "Name|modifiers: values" entry.
func (s *search) field(key string, values []*yaml.Node) (*expr, error) {
	key, values, err := expandLists(key, values)
	if err != nil {
		return nil, err
	}
	words := strings.Split(key, "|")
	m, err := parseModifiers(words[1:])
	if err != nil {
		return nil, err
	}
	if len(values) == 0 {
		return nil, errors.New("the list of values is empty")
	}
	target := s.resolve(strings.TrimSpace(words[0]))
	if target.key == "" && m.position == "" && m.kind == "" {
		m.position = "contains"
	}
	// Values that can be decided by literals share one test; each of the others gets its own.
	var kids []*expr
	var shared *test
	blank := test{field: target, folding: folding{letterCase: !m.cased}}
	for _, value := range values {
		if value.Kind != yaml.ScalarNode {
			return nil, errors.New("a value must be text, a number or null")
		}
		if err := s.spend(1, len(value.Value)); err != nil {
			return nil, err
		}
		if isNull(value) || m.kind != "" || m.datePart != "" {
			kid, err := s.special(new(blank), m, value)
			if err != nil {
				return nil, err
			}
			kids = append(kids, kid)
			continue
		}
		if shared == nil || m.all {
			shared = new(blank)
			kids = append(kids, leaf(shared))
		}
		if err := s.addText(shared, m, value); err != nil {
			return nil, err
		}
	}
	e := join(opAny, kids)
	if m.all {
		e = join(opAll, kids)
	}
	if m.neq {
		e = e.not()
	}
	return e, nil
}

// expandLists writes out an entry such as "Image_program: shell", and gives any other as it is.
func expandLists(key string, values []*yaml.Node) (string, []*yaml.Node, error) {
	field, modifiers, modified := strings.Cut(key, "|")
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = value.Value
	}
	plainKey, items, err := lists.Expand(strings.TrimSpace(field), names)
	if items == nil {
		return key, values, err
	}
	if modified {
		return "", nil, fmt.Errorf("a field that names lists takes no modifier, and this has %s", modifiers)
	}
	values = make([]*yaml.Node, len(items))
	for i, item := range items {
		values[i] = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: item}
	}
	return plainKey, values, nil
}

var placeholder = regexp.MustCompile(`(?:^|[^\\])(%[^%\\]+%)`)

func (s *search) addText(t *test, m modifiers, value *yaml.Node) error {
	text := value.Value
	if m.expand {
		if found := placeholder.FindStringSubmatch(text); found != nil {
			return skipped("nothing fills the placeholder %s; put your own values in its place", found[1])
		}
		text = strings.ReplaceAll(text, `\%`, "%")
	}
	variants := []pattern{parsePattern(text)}
	// Windows shows one number as 0x10 here and 16 there; a rule's unquoted number means either.
	if m.position == "" && len(m.transforms) == 0 && value.ShortTag() == "!!int" {
		if n, err := parseInteger(text); err == nil {
			variants = append(variants, pattern(strconv.FormatUint(n, 10)), pattern("0x"+strconv.FormatUint(n, 16)))
		}
	}
	for i, transform := range m.transforms {
		if transform == "windash" && i == len(m.transforms)-1 {
			t.folding.dashes = true
			break
		}
		var err error
		if variants, err = s.transform(transform, variants); err != nil {
			return err
		}
	}
	var before, after pattern
	if m.position == "contains" || m.position == "endswith" {
		before = anyRun
	}
	if m.position == "contains" || m.position == "startswith" {
		after = anyRun
	}
	for _, p := range slices.Compact(variants) {
		t.addPattern(t.folding.pattern(before + p + after))
	}
	return nil
}

func (t *test) addPattern(p pattern) {
	needle, decisive := p.needle()
	if decisive {
		t.literals = append(t.literals, needle)
		return
	}
	t.hints = append(t.hints, needle)
	t.checks = append(t.checks, func(_ []byte, folded func() []byte) bool { return p.matches(folded()) })
}

// special compiles a value that is not a plain string.
func (s *search) special(t *test, m modifiers, value *yaml.Node) (e *expr, err error) {
	switch text := value.Value; {
	case isNull(value) && (m.kind != "" || m.datePart != "" || m.position != ""):
		err = errors.New("null takes no modifier; is a value missing?")
	case isNull(value):
		t.presence = true
		return leaf(t).not(), nil
	case m.kind == "exists":
		var wanted bool
		if value.Decode(&wanted) != nil {
			return nil, fmt.Errorf("exists takes true or false, not %q", text)
		}
		t.presence = true
		if !wanted {
			return leaf(t).not(), nil
		}
	case m.kind == "fieldref":
		t.other = s.resolve(text)
		t.compare = map[string]func(text, other []byte) bool{
			"": bytes.Equal, "contains": bytes.Contains, "startswith": bytes.HasPrefix, "endswith": bytes.HasSuffix,
		}[m.position]
	case m.kind == "re" && m.expand:
		err = s.addRegex(t, m, lists.Fill(text))
	case m.kind == "re":
		err = s.addRegex(t, m, text)
	case m.kind == "cidr":
		err = t.addNetwork(text)
	default:
		err = t.addComparison(m, text)
	}
	return leaf(t), err
}
