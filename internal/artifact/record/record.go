// Package record holds the one shape that every parser produces. A record's id is its citation.
package record

import (
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// Source is the sealed file that records come from. Its records share one value.
type Source struct {
	ID     string   `json:"id"`
	Path   string   `json:"path"`
	SHA256 string   `json:"sha256"`
	Layers []string `json:"layers,omitempty"` // containers and decompression between the host's disk and this file
	Inputs []string `json:"inputs,omitempty"` // companion files that were read with it
}

// Record is one fact-bearing unit of an artifact: an event, an MFT entry, a registry value.
type Record struct {
	Kind string
	Time time.Time // zero if the record has none
	Host string

	Source *Source
	// Offset and Length give the record's bytes in the file, after Layers have been applied.
	Offset, Length int64
	// Layers names what the parser did before Offset applies, such as decompression or log replay.
	Layers []string
	// Locator tells this record from the file's others. Empty means the decimal Offset.
	Locator string
	// Recovered marks a record that was carved from slack or free space.
	Recovered bool
	// SecondHand marks a record that is another tool's reading of the evidence. Its bytes are that tool's output.
	SecondHand bool
	Assumed    Assumed

	Fields Fields
	// Lazy, when set, stands in for Fields and is valid only until the parser moves on. See Keep.
	Lazy View
}

// ID is SOURCE:LOCATOR.
func (r *Record) ID() string { return r.Source.ID + ":" + r.Place() }

// Place is the record's locator, with the default filled in.
func (r *Record) Place() string {
	if r.Locator != "" {
		return r.Locator
	}
	return strconv.FormatInt(r.Offset, 10)
}

// SplitID parts an id into its source and locator.
func SplitID(id string) (source, locator string, ok bool) {
	source, locator, ok = strings.Cut(id, ":")
	return source, locator, ok && source != "" && locator != ""
}

// View gives the record's fields, decoded or not.
func (r *Record) View() View {
	if r.Lazy != nil {
		return r.Lazy
	}
	return &r.Fields
}

// Get is the text of the named field, or "" if there is none. A list gives its first item.
func (r *Record) Get(name string) string { return Get(r.View(), name) }

// Keep returns a copy that stays valid after the parser has moved on.
func (r *Record) Keep() *Record {
	kept := *r
	kept.Fields, kept.Lazy = Collect(r.View()), nil
	return &kept
}

// AppendTime writes t as UTC in RFC 3339, keeping all the precision that it has.
func AppendTime(dst []byte, t time.Time) []byte {
	if ns := t.Nanosecond(); ns == 0 || ns%100 != 0 {
		return t.UTC().AppendFormat(dst, time.RFC3339Nano)
	}
	return wintype.AppendTime(dst, t)
}

// FormatTime is AppendTime as a string; the zero time gives "".
func FormatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return string(AppendTime(nil, t))
}

// Plausible reports whether RFC 3339 can express t. Damaged timestamps often lie beyond year 9999.
func Plausible(t time.Time) bool {
	const year10000 = 253402300800
	return t.After(time.Time{}) && t.Unix() < year10000
}
