// Package ioc reads lists of indicators as clients send them, and finds an indicator in a value. It knows nothing of cases.
package ioc

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/format/cell"
)

// The bounds on an indicator's length, in characters.
const (
	MinLength = 3
	MaxLength = 4096
)

// Indicator is one thing to look for.
type Indicator struct {
	Type indicator.Type `json:"type"`
	// Value is refanged. Given is the list's spelling, where that differs.
	Value string `json:"value"`
	Given string `json:"given,omitempty"`
	// Line is where the list first names it.
	Line        int    `json:"line"`
	Description string `json:"description,omitempty"`
	// Note says where the search is wider than what the list wrote.
	Note string `json:"note,omitempty"`
}

var (
	fangedMark   = regexp.MustCompile(`(?i) ?[\[({] ?(\.|dot|@|at|:|://|/) ?[\])}] ?`)
	fangedScheme = regexp.MustCompile(`(?i)^(?:h(?:xx|\*\*|xt|tx|\[tt\]|\[xx\])p|meow|\[http\])(s?):/`)
	spelledMarks = map[string]string{"dot": ".", "at": "@"}
)

// Refang undoes what makes an indicator safe to click, and drops the invisible characters that come along from a PDF.
func Refang(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		} else if r == '\u00a0' {
			return ' '
		}
		return r
	}, text)
	return fangedMark.ReplaceAllStringFunc(text, func(mark string) string {
		mark = strings.ToLower(strings.Trim(mark, " [](){}"))
		if plain, spelled := spelledMarks[mark]; spelled {
			return plain
		}
		return mark
	})
}

// unwrap takes off quotes, and the apostrophe that keeps a spreadsheet from seeing a formula.
func unwrap(text string) (inner string, wrapped bool) {
	text = strings.TrimSpace(text)
	for _, pair := range [][2]string{{`"`, `"`}, {`'`, `'`}, {"`", "`"}, {"“", "”"}, {"‘", "’"}, {"<", ">"}, {`="`, `"`}, {"**", "**"}} {
		rest, opens := strings.CutPrefix(text, pair[0])
		if rest, closes := strings.CutSuffix(rest, pair[1]); opens && closes && !strings.Contains(rest, pair[1]) {
			return strings.TrimSpace(rest), true
		}
	}
	if len(text) > 1 && text[0] == '\'' && !strings.Contains(text[1:], "'") {
		return text[1:], false
	}
	return text, false
}

const sentenceEnds = ".!?:"

// Parse makes an indicator of one value. declared is the type that the list gives it, if any: it
// settles what could be read two ways, and a value that is plainly of another type is taken as that.
func Parse(given string, declared indicator.Type) (Indicator, error) {
	given, _ = unwrap(given)
	text := strings.TrimSpace(Refang(given))
	switch length := utf8.RuneCountInString(text); {
	case length > MaxLength:
		return Indicator{}, fmt.Errorf("it is longer than the limit of %d characters", MaxLength)
	case strings.ContainsRune(text, utf8.RuneError) || strings.ContainsRune(text, 0):
		return Indicator{}, errors.New("it holds bytes that are not text; save the list as UTF-8")
	case length < MinLength || !strings.ContainsFunc(text, isAlphanumeric):
		return Indicator{}, fmt.Errorf("an indicator needs at least %d characters, and a letter or digit", MinLength)
	}
	i, err := recognise(text, declared)
	// What ends a sentence is no part of an address or a name.
	if bare := strings.TrimRight(text, sentenceEnds); bare != text && declared != indicator.Text && !strings.HasSuffix(text, "..") {
		if without, cause := recognise(bare, declared); cause == nil && without.Type != indicator.Text {
			i, err = without, nil
		}
	}
	hasNoFixedShape := declared == "" || mayHoldSpaces(declared) || declared == indicator.URL || declared == indicator.Domain
	if err == nil && i.Type == indicator.Text && !hasNoFixedShape {
		err = fmt.Errorf("the list gives its type as %s, which it is not", declared)
	}
	if i.Value != given {
		i.Given = given
	}
	return i, err
}

var (
	hexadecimal = regexp.MustCompile(`^(?:0x)?([0-9a-f]{24,80})$`)
	hashTypes   = map[int]indicator.Type{32: indicator.MD5, 40: indicator.SHA1, 64: indicator.SHA256}
	urlShape    = regexp.MustCompile(`^(?i:[a-z][a-z0-9+.-]*://)?(?:[^/@\s]*@)?(\[[0-9a-fA-F:.]+\]|[^/:?#\s\\]+)(:\d{1,5})?([/?#].*)?$`)
	domainShape = regexp.MustCompile(`^(?:[\pL\pN_-]+\.)+(\pL[\pL\pN-]+)$`)
	fileShape   = regexp.MustCompile(`^[^\\/:"<>|]*\.(?:[0-9]?[a-z][a-z0-9_-]{0,11})$`)
	rootedPath  = regexp.MustCompile(`^(?:[a-z]:[\\/]|\\|%[^%\s]+%[\\/]|~?/[^/\s]+/)`)
)

func recognise(text string, declared indicator.Type) (Indicator, error) {
	lower := strings.ToLower(text)
	if digits := hexadecimal.FindStringSubmatch(lower); digits != nil {
		if sort, known := hashTypes[len(digits[1])]; known {
			return Indicator{Type: sort, Value: digits[1]}, nil
		} else if declared != indicator.Text {
			return Indicator{}, fmt.Errorf("it has %d hexadecimal digits, and MD5 has 32, SHA-1 40 and SHA-256 64", len(digits[1]))
		}
	}
	if i, err := address(strings.ReplaceAll(lower, `\.`, ".")); i.Type != "" || err != nil && declared != indicator.Text {
		return i, err
	}
	switch {
	case cell.IsRounded(text):
		return Indicator{}, errors.New("a spreadsheet has rounded it to a number; format the column as text and paste it again")
	case declared == indicator.Text && !rootedPath.MatchString(lower):
		return Indicator{Type: indicator.Text, Value: text}, nil
	case declared == indicator.Text:
		// a task or pipe, which is logged with and without it
		return Indicator{Type: indicator.Text, Value: strings.TrimLeft(text, `\`)}, nil
	case registryRoot.MatchString(lower):
		return place(indicator.Registry, text)
	case rootedPath.MatchString(lower):
		return place(indicator.Path, text)
	}
	if declared != indicator.File && declared != indicator.Path || strings.Contains(text, "://") {
		if i, found := networkName(text, declared); found {
			return i, nil
		}
	}
	switch {
	case strings.Contains(text, `\`) && (declared != "" || !strings.Contains(text, " ")) ||
		declared == indicator.Path && strings.Contains(text, "/"):
		return place(indicator.Path, text)
	case fileShape.MatchString(lower) || declared == indicator.File || declared == indicator.Path:
		return place(indicator.File, text)
	}
	return Indicator{Type: indicator.Text, Value: text}, nil
}

func place(sort indicator.Type, text string) (Indicator, error) {
	p, err := placeOf(sort, text)
	i := Indicator{Type: sort, Value: text}
	if p.shortened {
		i.Note = `sought as …\` + p.text
	}
	return i, err
}

var (
	dottedShape = regexp.MustCompile(`^(\d{1,4}(?:\.(?:\d{1,4}|\*)){2,4})(?::(\d{1,5})|/(\d+))?$`)
	rangeShape  = regexp.MustCompile(`^[\d.]{7,15} ?- ?[\d.]{1,15}$`)
)

const portNote = "on any port"

// address gives no type and no error for text that does not look like one.
func address(text string) (Indicator, error) {
	i := Indicator{Type: indicator.IP}
	if parts := dottedShape.FindStringSubmatch(text); parts != nil {
		text = decimalOctets(parts[1])
		if parts[2] != "" {
			i.Note = portNote
		} else if parts[3] != "" {
			text += "/" + parts[3]
		}
	} else if rangeShape.MatchString(text) && strings.Count(text, ".") >= 3 {
		return Indicator{}, errors.New("write a range of addresses as a network, such as 192.0.2.0/24")
	} else if withPort, err := netip.ParseAddrPort(text); err == nil {
		text, i.Note = withPort.Addr().String(), portNote
	} else {
		text = strings.Trim(text, "[]")
		if !looksLikeIPv6(text) {
			return Indicator{}, nil
		}
	}
	network, err := networkOf(text)
	if err != nil {
		return Indicator{}, err
	}
	i.Value = network.String()
	if network.IsSingleIP() {
		i.Value = network.Addr().String()
	}
	return i, nil
}

func looksLikeIPv6(text string) bool {
	groups := text[:strings.IndexAny(text+"%", "%/")] // without a zone or a prefix length
	return hasIPv6Colons(text) && strings.Trim(groups, "0123456789abcdef:.") == ""
}

func hasIPv6Colons(text string) bool {
	return strings.Contains(text, "::") || strings.Count(text, ":") >= 6
}

// decimalOctets reads 010.000.000.001 as padded for sorting, and 10.0.*.* as a network.
func decimalOctets(text string) string {
	octets, bits := strings.Split(text, "."), 32
	for i := len(octets) - 1; i >= 0; i-- {
		if n, err := strconv.Atoi(octets[i]); err == nil {
			octets[i] = strconv.Itoa(n)
		} else if bits == 8*(i+1) {
			octets[i], bits = "0", bits-8
		}
	}
	text = strings.Join(octets, ".")
	if bits < 32 {
		text += "/" + strconv.Itoa(bits)
	}
	return text
}

func networkOf(text string) (netip.Prefix, error) {
	network, err := netip.ParsePrefix(text)
	if single, notSingle := netip.ParseAddr(text); notSingle == nil {
		network, err = netip.PrefixFrom(single.WithZone(""), single.BitLen()), nil
	}
	if err != nil {
		return network, errors.New("it looks like an IP address or network, but is not a valid one")
	}
	if network.Addr().Is4In6() && network.Bits() >= 96 {
		network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-96)
	}
	if network.Bits() < 8 {
		return network, errors.New("a network wider than /8 would match nearly everything")
	}
	return network.Masked(), nil
}

// privateSuffixes end names that no registry lists.
var privateSuffixes = strings.Fields("local lan corp internal intranet home onion bit example test invalid localdomain")

func isDomain(name string, declared bool) bool {
	parts := domainShape.FindStringSubmatch(name)
	if parts == nil {
		return false
	}
	ending, _ := idna.ToASCII(parts[1]) // an ending that cannot be converted is not listed
	_, listed := publicsuffix.PublicSuffix("x." + ending)
	_, listedBelow := publicsuffix.PublicSuffix("x.co." + ending) // as co.za is, and za is not
	return declared || listed || listedBelow || slices.Contains(privateSuffixes, ending)
}

// networkName recognises a domain, an e-mail address or a URL.
func networkName(text string, declared indicator.Type) (Indicator, bool) {
	text = fangedScheme.ReplaceAllString(strings.ReplaceAll(text, `\.`, "."), "http$1:/")
	if rest, fanged := strings.CutPrefix(strings.ToLower(text), "fxp://"); fanged {
		text = "ftp://" + text[len(text)-len(rest):]
	}
	lower := strings.TrimPrefix(strings.ToLower(text), "mailto:")
	if user, host, found := strings.Cut(lower, "@"); found && !strings.ContainsAny(user, " /:") && isDomain(host, true) {
		if strings.Trim(user, "*") == "" {
			return Indicator{Type: indicator.Domain, Value: host}, true
		}
		return Indicator{Type: indicator.Email, Value: lower}, true
	}
	parts := urlShape.FindStringSubmatch(text)
	if parts == nil {
		return Indicator{}, false
	}
	host := strings.Trim(strings.TrimPrefix(strings.ToLower(parts[1]), "*."), ".[]")
	_, notAddress := netip.ParseAddr(host)
	switch named := isDomain(host, declared == indicator.Domain || declared == indicator.URL); {
	case strings.Contains(text, "://") || len(parts[3]) > 1 && named || parts[3] != "" && notAddress == nil:
		return Indicator{Type: indicator.URL, Value: text}, true
	case named && parts[2] != "":
		return Indicator{Type: indicator.Domain, Value: host, Note: portNote}, true
	default:
		return Indicator{Type: indicator.Domain, Value: host}, named
	}
}

func mayHoldSpaces(t indicator.Type) bool {
	return t == indicator.Text || t == indicator.File || t == indicator.Path
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
