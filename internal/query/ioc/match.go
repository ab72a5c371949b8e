package ioc

import (
	"net/netip"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"golang.org/x/net/idna"
)

// Matcher finds one indicator. It is safe for concurrent use.
type Matcher struct {
	sort    indicator.Type
	network netip.Prefix
	// spellings are in lower case, and for a path or key in the plain notation.
	spellings []string
	drive     string
}

// Matcher prepares the search for an indicator that Parse gave.
func (i Indicator) Matcher() *Matcher {
	lower := strings.ToLower(i.Value)
	m := &Matcher{sort: i.Type, spellings: []string{lower}}
	switch i.Type {
	case indicator.IP:
		m.network, _ = networkOf(lower) // Parse has accepted it
	case indicator.Domain:
		m.spellings = hostSpellings(lower)
	case indicator.URL:
		m.spellings = urlSpellings(lower)
	case indicator.Path, indicator.Registry:
		p, _ := placeOf(i.Type, lower) // Parse has accepted it
		m.spellings, m.drive = []string{p.text}, p.drive
	}
	return m
}

// hostSpellings gives an international name both as people and as resolvers write it.
func hostSpellings(host string) []string {
	spellings := []string{host}
	for _, convert := range []func(string) (string, error){idna.ToASCII, idna.ToUnicode} {
		if other, err := convert(host); err == nil && other != host && other != "" {
			spellings = append(spellings, other)
		}
	}
	return spellings
}

// urlSpellings leaves out the scheme, which commands often do, and the fragment, which is never sent.
func urlSpellings(url string) (spellings []string) {
	parts := urlShape.FindStringSubmatch(url)
	if parts == nil {
		return []string{url}
	}
	rest, _, _ := strings.Cut(parts[3], "#")
	ports := []string{parts[2]}
	if parts[2] == "" || parts[2] == ":80" || parts[2] == ":443" {
		ports = []string{"", ":80", ":443"}
	}
	for _, host := range hostSpellings(parts[1]) {
		for _, port := range ports {
			spellings = append(spellings, host+port+strings.TrimRight(rest, "/"))
		}
	}
	return spellings
}

// In reports whether a value, which must be in lower case, holds the indicator as a whole token.
func (m *Matcher) In(value string) bool {
	switch m.sort {
	case indicator.IP:
		return m.addressIn(value) >= 0
	case indicator.Path, indicator.Registry:
		if !strings.Contains(value, m.Name()) && !slices.Contains(respelled, m.Name()) {
			return false
		} else if m.sort == indicator.Path {
			value = plainPaths(value)
		} else {
			value = plainKeys(value)
		}
	}
	return m.spellingIn(value) >= 0
}

// Near gives the place in a value, for which In holds, around which to quote it.
func (m *Matcher) Near(value string) int {
	switch m.sort {
	case indicator.IP:
		return m.addressIn(value)
	case indicator.Path, indicator.Registry:
		return max(0, strings.Index(value, m.Name()))
	}
	return m.spellingIn(value)
}

// Name is the last part of a file's name, a path or a key.
func (m *Matcher) Name() string {
	return m.spellings[0][strings.LastIndexByte(m.spellings[0], '\\')+1:]
}

// IsFile reports whether a collected file, at this path in lower case, is the one that the indicator names.
func (m *Matcher) IsFile(path string) bool {
	return strings.HasSuffix(`\`+singleSeparators(path), `\`+strings.TrimPrefix(m.spellings[0], `\`))
}

// respelled lists the parts that the evidence may write another way, as it does Windows with %windir%.
var respelled = []string{
	"windows", "system32", "cmd.exe", "program files", "program files (x86)", "common files", "programdata", "users", "public",
	"appdata", "roaming", "local", "temp", "hklm", "hkcu", "software", "classes", "currentcontrolset",
}

func (m *Matcher) spellingIn(value string) int {
	for _, sought := range m.spellings {
		for from := 0; ; from++ {
			i := strings.Index(value[from:], sought)
			if i < 0 {
				break
			}
			from += i
			if m.opens(value[:from], sought) && m.closes(sought, value[from+len(sought):]) {
				return from
			}
		}
	}
	return -1
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

// endsInEscape is true after %2f or %20, which part the names inside an encoded URL.
func endsInEscape(before string) bool {
	n := len(before)
	return n >= 3 && before[n-3] == '%' && slices.Contains([]string{"20", "22", "27", "2f", "3a", "3d", "40", "5c"}, before[n-2:])
}

// opens reports whether a token may start after before.
func (m *Matcher) opens(before, sought string) bool {
	last := lastRune(before)
	switch {
	case m.sort == indicator.Path && sought[0] == '\\':
		return startsAtRoot(before, m.drive)
	case endsInEscape(before):
		return true
	case m.sort.IsHash():
		// Amcache puts four zeros before a SHA-1.
		return !isAlphanumeric(lastRune(strings.TrimSuffix(strings.TrimSuffix(before, "0000"), "0x")))
	case m.sort == indicator.Text:
		return !isAlphanumeric(firstRune(sought)) || !isAlphanumeric(last) && last != '_'
	case isAlphanumeric(last):
		return false
	case last == '.':
		return m.sort == indicator.Domain || !isAlphanumeric(lastRune(before[:len(before)-1]))
	case last == '-' || last == '_' || last == '+' && m.sort == indicator.Email:
		// Only between letters do these join: Defender writes file:_name.
		return !isAlphanumeric(lastRune(before[:len(before)-1]))
	}
	return true
}

// closes reports whether a token may end before after.
func (m *Matcher) closes(sought, after string) bool {
	next := firstRune(after)
	switch {
	case m.sort.IsHash():
		return !isAlphanumeric(next)
	case !isAlphanumeric(lastRune(sought)):
		return true
	case isAlphanumeric(next):
		return false
	case m.sort == indicator.Text:
		return next != '_'
	case next == '-' && (m.sort == indicator.File || m.sort == indicator.Path) && strings.Contains(m.Name(), "."):
		return true // as in the name of a Prefetch file
	case next == '.' || next == '-' || next == '_':
		return !isAlphanumeric(firstRune(after[1:]))
	}
	return true
}

func isAddressByte(c byte) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'f' || c == ':' || c == '.'
}

// addressIn reads every address in a value, and gives the place of the first that is in the network, or -1.
func (m *Matcher) addressIn(value string) int {
	for start, end := 0, 0; start < len(value); start = end + 1 {
		for end = start; end < len(value) && isAddressByte(value[end]); {
			end++
		}
		if end-start >= len("::1") && (m.holdsIPv6(value, start, end) || m.network.Addr().Is4() && m.holdsIPv4(value, start, end)) {
			return start
		}
	}
	return -1
}

func (m *Matcher) holds(text string) bool {
	found, err := netip.ParseAddr(text)
	return err == nil && m.network.Contains(found.Unmap())
}

// holdsIPv6 looks at a run of the bytes that addresses are made of. It may take in the end of a label, as in "source:", and a port.
func (m *Matcher) holdsIPv6(value string, start, end int) bool {
	run := strings.TrimRight(value[start:end], ".")
	if !hasIPv6Colons(run) || start+len(run) == end && isAlphanumeric(firstRune(value[end:])) {
		return false
	}
	label, rest, _ := strings.Cut(run, ":")
	if isAlphanumeric(lastRune(value[:start])) || len(label) > 4 || label == "" && !strings.HasPrefix(rest, ":") {
		run = rest
	}
	if _, err := netip.ParseAddr(run); err != nil {
		run = run[:max(0, strings.LastIndexAny(run, ":."))]
	}
	return m.holds(run)
}

func (m *Matcher) holdsIPv4(value string, start, end int) bool {
	if strings.Count(value[start:end], ".") < 3 {
		return false
	}
	var stop int
	for ; start < end; start = stop + 1 {
		for stop = start; stop < end && (value[stop] == '.' || value[stop] >= '0' && value[stop] <= '9'); {
			stop++
		}
		dotted := strings.TrimLeft(value[start:stop], ".")
		from := stop - len(dotted)
		if len(dotted) > 2 && endsInEscape(value[:from+2]) {
			dotted, from = dotted[2:], from+2
		}
		dotted = strings.TrimRight(dotted, ".")
		before, after := value[:from], value[from+len(dotted):]
		// A scanner's 10.0.0.1.txt names the address, but a reverse lookup has it backwards.
		reversed := strings.HasPrefix(after, ".in-addr.")
		joined := !endsInEscape(before) && isAlphanumeric(lastRune(before)) || isAlphanumeric(firstRune(after))
		if !joined && !reversed && len(dotted) >= len("0.0.0.0") && m.holds(dotted) {
			return true
		}
	}
	return false
}
