package ioc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"

	"github.com/daubert-dfir/daubert/internal/base/indicator"
)

// Needles gives texts of which a record's JSON, with its ASCII letters in lower case, holds at least
// one if a value holds the indicator. They let a search pass over nearly all records without decoding them.
func (m *Matcher) Needles() (needles []string) {
	switch {
	case m.sort == indicator.IP && m.network.Addr().Is4():
		needles = m.needlesOfIPv4()
	case m.sort == indicator.IP:
		needles = m.needlesOfIPv6()
	case m.sort == indicator.Path:
		needles = m.needlesOfPath()
	case m.sort == indicator.Registry:
		needles = m.needlesOfKey()
	default:
		for _, spelling := range m.spellings {
			needles = append(needles, record.Needles(spelling)...)
		}
	}
	slices.Sort(needles)
	return slices.Compact(needles)
}

// needlesOfIPv4 covers the dotted form, and the mapped one in hexadecimal that Sysmon writes.
func (m *Matcher) needlesOfIPv4() (needles []string) {
	b, bits := m.network.Addr().As4(), m.network.Bits()
	octets := min(max((bits+7)/8, 2), 3)
	for step := range 1 << max(0, 8*octets-bits) {
		dotted := ""
		for _, octet := range b[:octets-1] {
			dotted += fmt.Sprintf("%d.", octet)
		}
		needles = append(needles, fmt.Sprintf("%s%d.", dotted, int(b[octets-1])+step))
	}
	if bits == 32 {
		needles = []string{m.network.Addr().String()}
	}
	if high := int(b[0])<<8 | int(b[1]); bits >= 16 {
		return append(needles, fmt.Sprintf(":ffff:%x:", high), fmt.Sprintf(":ffff:%04x:", high))
	}
	return append(needles, fmt.Sprintf(":ffff:%x", b[0]), fmt.Sprintf(":ffff:%02x", b[0]))
}

// needlesOfIPv6 takes the longest two groups in a row, in each spelling. The last two groups may be written as IPv4.
func (m *Matcher) needlesOfIPv6() []string {
	b, fixed := m.network.Addr().As16(), min(m.network.Bits()/16, 6)
	group := func(i int) int { return int(b[2*i])<<8 | int(b[2*i+1]) }
	var longest []string
	for i := range fixed {
		needles := []string{fmt.Sprintf("%x:", group(i))}
		if i+1 < fixed && group(i+1) == 0 {
			needles = []string{needles[0] + ":", needles[0] + "0"}
		} else if i+1 < fixed {
			needles = nil
			for width := 1; width <= 4; width++ {
				needles = append(needles, fmt.Sprintf("%x:%0*x:", group(i), width, group(i+1)))
			}
		}
		if group(i) != 0 && (longest == nil || len(needles[0]) >= len(longest[0])) {
			longest = needles
		}
	}
	switch {
	case longest != nil:
		return longest
	case m.network.Bits() >= 96:
		return []string{"::", "0:0:0:", "0000:0000:"}
	case b[0] >= 0x10:
		return []string{fmt.Sprintf("%x", b[0])}
	}
	return []string{":"}
}

// needlesOfPath takes the last part with its parent, since a list's svchost.exe is told from Windows' own by its folder.
func (m *Matcher) needlesOfPath() (needles []string) {
	parts := strings.Split(strings.TrimPrefix(m.spellings[0], `\`), `\`)
	name := m.Name()
	switch {
	case name == "cmd.exe":
		return []string{name, "%comspec%"}
	case slices.Contains(respelled, name):
		return []string{name, "%", "systemroot"}
	case len(parts) == 1:
		return record.Needles(name)
	}
	parents := []string{parts[len(parts)-2]}
	if slices.Contains(respelled, parents[0]) {
		parents = append(parents, "%", "systemroot")
	}
	// A script may double the separator.
	for _, separator := range []string{`\`, `/`} {
		for _, parent := range append(parents, `\`, `/`) {
			needles = append(needles, record.Needles(parent+separator+name)...)
		}
	}
	return needles
}

var commonKeys = []string{
	"microsoft", "windows nt", "currentversion", "system", "services", "control", "policies", "explorer", "wow6432node", "parameters",
}

// needlesOfKey takes one telling part, since a value's name may stand apart from its key.
func (m *Matcher) needlesOfKey() []string {
	const telling = 5
	worth := func(part string) int {
		switch {
		case slices.Contains(respelled, part):
			return 0
		case slices.Contains(commonKeys, part):
			return telling - 1
		}
		return len(part)
	}
	best := slices.MaxFunc(strings.Split(m.spellings[0], `\`), func(a, b string) int { return worth(a) - worth(b) })
	if worth(best) == 0 {
		return []string{best, "hk", "controlset", "registry"}
	}
	return record.Needles(best)
}
