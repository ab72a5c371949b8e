package sigma

import (
	"regexp/syntax"
	"slices"
	"sync"

	"github.com/daubert-dfir/daubert/internal/base/dfa"
)

func (s *search) addRegex(t *test, m modifiers, text string) error {
	switch m.position {
	case "startswith":
		text = `\A(?:` + text + `)`
	case "endswith":
		text = `(?:` + text + `)\z`
	}
	if m.regexFlags != "" {
		text = "(?" + m.regexFlags + ")" + text
	}
	parsed, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return err
	}
	const bytesPerInstruction = 16
	if err := s.spend(0, bytesPerInstruction*regexSize(parsed)); err != nil {
		return err
	}
	// Parsing has found any fault, and most expressions never meet a text that holds their needle.
	compiled := sync.OnceValue(func() *dfa.Regexp { return dfa.MustCompile(text) })
	t.folding, t.hints, t.slow = folding{letterCase: true}, regexNeedles(parsed).usable(), true
	t.checks = []check{func(raw []byte, _ func() []byte) bool { return compiled().Match(raw) }}
	return s.spend(0, totalLength(t.hints))
}

// regexSize is about the number of instructions that re compiles to, once its repeats are written out.
func regexSize(re *syntax.Regexp) int {
	size := 1 + len(re.Rune)
	for _, sub := range re.Sub {
		size += regexSize(sub)
	}
	return size * max(1, re.Min, re.Max)
}

// needles is literals, in folded case, of which every match of a regular expression holds one. No
// texts means that nothing is known.
type needles struct {
	texts []string
	exact bool // every match is one of them
}

// Limits on how far alternatives are multiplied out.
const (
	maxNeedleBytes = 2048
	maxClassSize   = 4
)

func (n needles) usable() []string {
	if slices.Contains(n.texts, "") {
		return nil
	}
	return n.texts
}

func regexNeedles(re *syntax.Regexp) needles {
	fold := func(runes ...rune) string {
		return string(folding{letterCase: true}.append(nil, []byte(string(runes))))
	}
	switch re.Op {
	case syntax.OpLiteral:
		return needles{[]string{fold(re.Rune...)}, true}
	case syntax.OpEmptyMatch:
		return needles{[]string{""}, true}
	case syntax.OpCharClass:
		var texts []string
		for span := range slices.Chunk(re.Rune, 2) {
			for r := span[0]; r <= span[1]; r++ {
				if text := fold(r); !slices.Contains(texts, text) {
					texts = append(texts, text)
				}
				if len(texts) > maxClassSize {
					return needles{}
				}
			}
		}
		return needles{texts, texts != nil}
	case syntax.OpCapture:
		return regexNeedles(re.Sub[0])
	case syntax.OpQuest:
		if inner := regexNeedles(re.Sub[0]); inner.exact {
			return needles{append(inner.texts, ""), true}
		}
	case syntax.OpPlus, syntax.OpRepeat:
		if re.Op == syntax.OpPlus || re.Min > 0 {
			return needles{texts: regexNeedles(re.Sub[0]).texts}
		}
	case syntax.OpAlternate:
		all := needles{exact: true}
		for _, branch := range re.Sub {
			more := regexNeedles(branch)
			if more.texts == nil {
				return needles{}
			}
			all = needles{append(all.texts, more.texts...), all.exact && more.exact}
		}
		return all
	case syntax.OpConcat:
		return sequenceNeedles(re.Sub)
	default:
	}
	return needles{}
}

// sequenceNeedles joins neighbours that are known exactly, since the parser turns "stop|start" into
// "st(op|art)", and picks the stretch that is least likely to turn up.
func sequenceNeedles(parts []*syntax.Regexp) needles {
	var best []string
	consider := func(n needles) {
		if texts := n.usable(); texts != nil && (best == nil || likelihood(texts...) < likelihood(best...)) {
			best = texts
		}
	}
	stretch := needles{[]string{""}, true}
	for _, part := range parts {
		next := regexNeedles(part)
		consider(next)
		joinedBytes := len(stretch.texts)*totalLength(next.texts) + len(next.texts)*totalLength(stretch.texts)
		switch {
		case next.exact && joinedBytes <= maxNeedleBytes:
			var joined []string
			for _, start := range stretch.texts {
				for _, end := range next.texts {
					joined = append(joined, start+end)
				}
			}
			stretch.texts = joined
		case next.exact:
			stretch = needles{texts: next.texts}
		default:
			stretch = needles{texts: []string{""}}
		}
		consider(stretch)
	}
	if stretch.exact {
		return stretch
	}
	return needles{texts: best}
}

// totalLength counts each text as at least a byte.
func totalLength(texts []string) (n int) {
	for _, text := range texts {
		n += max(1, len(text))
	}
	return n
}
