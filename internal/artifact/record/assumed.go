package record

import (
	"slices"
	"strings"
)

// Assumed is what a record's values rest on that neither the evidence nor the examiner told.
type Assumed uint8

// What may be assumed.
const (
	AssumedYear Assumed = 1 << iota
	AssumedZone
	AssumedCodePage
)

var assumedNames = []string{"year", "time zone", "code page"}

// OfTime keeps those that bear on a record's time.
func (a Assumed) OfTime() Assumed { return a & (AssumedYear | AssumedZone) }

// String names them, as in "year and time zone".
func (a Assumed) String() string {
	var names []string
	for i, name := range assumedNames {
		if a&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

// Aside is what follows a value that is shown: " (year assumed)", or "".
func (a Assumed) Aside() string {
	if a == 0 {
		return ""
	}
	return " (" + a.String() + " assumed)"
}

// MarshalText implements encoding.TextMarshaler.
func (a Assumed) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (a *Assumed) UnmarshalText(text []byte) error {
	*a = 0
	for name := range strings.SplitSeq(string(text), " and ") {
		if i := slices.Index(assumedNames, name); i >= 0 {
			*a |= 1 << i
		}
	}
	return nil
}
