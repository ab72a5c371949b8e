package verify

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// tidy removes the differences that never matter: letter case and the amount of white space.
func tidy(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), " ") }

func isWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// holdsQuote reports whether quote is the whole of a value, in any notation, or a part of it that starts and ends on token boundaries.
func holdsQuote(r *record.Record, value, quote string) bool {
	return value == quote || sameValue(r, value, quote) || strings.ContainsFunc(quote, isWord) && HoldsToken(tidy(value), tidy(quote))
}

func holdsAll(r *record.Record, items, quotes []string, holds func(r *record.Record, value, quote string) bool) bool {
	for _, quote := range quotes {
		if !slices.ContainsFunc(items, func(item string) bool { return holds(r, item, quote) }) {
			return false
		}
	}
	return true
}

// The lengths to which memory and Prefetch cut a program's name.
var cutNames = []int{14, 15, 29}

// isLike is holdsQuote for an absence: quote may be any part of the value, in any notation. Only a number must be the whole of one.
func isLike(r *record.Record, value, quote string) bool {
	if sameValue(r, value, quote) {
		return true
	}
	value, quote = loosen(value), loosen(quote)
	_, isNumber := number(value)
	if _, alsoNumber := number(quote); isNumber && alsoNumber {
		return value == quote
	}
	if strings.Contains(value, quote) || slices.Contains(cutNames, len(value)) && strings.HasPrefix(quote, value) {
		return true
	}
	path := winpath.Parse(quote)
	return path.IsFull() && (strings.Contains(value, path.Rest) || strings.Contains(winpath.Parse(value).Rest, path.Rest))
}

var notation = strings.NewReplacer(`"`, "", `\\`, `\`, "/", `\`)

func loosen(text string) string {
	return registryRoots.Replace(notation.Replace(tidy(refang.Replace(text))))
}

// HoldsToken looks for quote in text, both in lower case, where neither end cuts a token.
func HoldsToken(text, quote string) bool {
	for from := 0; quote != ""; {
		i := strings.Index(text[from:], quote)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(quote)
		first, _ := utf8.DecodeRuneInString(quote)
		last, _ := utf8.DecodeLastRuneInString(quote)
		before, size := utf8.DecodeLastRuneInString(text[:start])
		beforeThat, _ := utf8.DecodeLastRuneInString(text[:start-size])
		after, size := utf8.DecodeRuneInString(text[end:])
		afterThat, _ := utf8.DecodeRuneInString(text[end+size:])
		// Defender writes file:_ before a path, and a domain is a whole name under any of its hosts.
		opens := !continues(quote, first, before, beforeThat) || before == '_' && beforeThat == ':' || before == '.' && isDomain(quote)
		if opens && !continues(quote, last, after, afterThat) && (after != '$' || !isWord(last)) {
			return true
		}
		from = start + 1
	}
	return false
}

// continues reports whether the token that has edge at one end of a quote goes on through next and beyond.
// An address, a SID or a domain name is one token, so none of them is quoted by its prefix.
func continues(quote string, edge, next, beyond rune) bool {
	switch {
	case !isWord(edge):
		return false
	case isWord(next):
		return true
	case next == '.':
		return isWord(beyond) && (strings.Contains(quote, ".") || unicode.IsDigit(edge) && unicode.IsDigit(beyond))
	case next == '-':
		return isWord(beyond) && (unicode.IsDigit(edge) || unicode.IsDigit(beyond) || strings.Contains(quote, "."))
	case next == ':':
		return strings.Count(quote, ":") > 1 && (beyond == ':' || unicode.Is(unicode.ASCII_Hex_Digit, beyond))
	}
	return false
}

// sameValue reports whether claimed is a record's value in another notation.
func sameValue(r *record.Record, value, claimed string) bool {
	value, claimed = tidy(value), tidy(claimed)
	if value == claimed || strings.HasPrefix(value, "{") && strings.Trim(value, "{}") == claimed {
		return true
	}
	if a, ok := number(value); ok {
		b, ok := number(claimed)
		return ok && a == b
	}
	if a, err := netip.ParseAddr(value); err == nil {
		b, err := netip.ParseAddr(claimed)
		return err == nil && a.Unmap() == b.Unmap()
	}
	if len(value) > len("2006-01-02") && value[4] == '-' {
		if a, err := record.ParseMoment(value); err == nil {
			b, err := record.ParseMoment(claimed)
			return err == nil && b.Holds(a.Start)
		}
	}
	return strings.Contains(value, `\`) && samePath(r, value, claimed)
}

func number(text string) (uint64, bool) {
	base := 10
	if digits, hex := strings.CutPrefix(text, "0x"); hex {
		text, base = digits, 16
	} else if len(text) > 1 && text[0] == '0' {
		return 0, false // 007 is a name, or part of a hash
	}
	n, err := strconv.ParseUint(text, base, 64)
	return n, err == nil
}

var registryRoots = strings.NewReplacer(
	`hkey_local_machine\`, `hklm\`, `\registry\machine\`, `hklm\`,
	`hkey_users\`, `hku\`, `\registry\user\`, `hku\`,
	`hkey_current_user\`, `hkcu\`, `hkey_classes_root\`, `hkcr\`,
)

// samePath compares a record's path with a claimed one. Where the record names its volume without a
// letter, a claim may use only the letter of the volume that the record came from.
func samePath(r *record.Record, value, claimed string) bool {
	own, other := winpath.Parse(registryRoots.Replace(tidy(value))), winpath.Parse(registryRoots.Replace(tidy(claimed)))
	if !own.Same(other) {
		return false
	}
	return own.Drive != "" || other.Drive == "" || other.Drive == driveOf(r) && onOwnVolume(r, own)
}

func driveOf(r *record.Record) string {
	if path := r.Source.Path; len(path) > 2 && path[1] == '/' {
		return strings.ToLower(path[:1])
	}
	return "c"
}

// onOwnVolume is false for a program that Prefetch saw on a volume other than that of Windows itself.
func onOwnVolume(r *record.Record, path winpath.Path) bool {
	view := r.View()
	if i := view.Find("filenames"); i >= 0 {
		for _, loaded := range record.Items(view, i) {
			if system := winpath.Parse(loaded); strings.HasSuffix(system.Rest, `\system32\ntdll.dll`) {
				return system.Volume == path.Volume
			}
		}
	}
	return true
}

// values gives the items of a field, and whether the record has it.
func values(r *record.Record, name string) ([]string, bool) {
	view := r.View()
	i := view.Find(record.Key(name))
	if i < 0 {
		return nil, false
	}
	return record.Items(view, i), true
}

// allValues gives the text of every item of every field.
func allValues(r *record.Record) (all []string) {
	view := r.View()
	for i := range view.Len() {
		all = append(all, record.Items(view, i)...)
	}
	return all
}
