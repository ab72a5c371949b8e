package artifact

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Windows has no zone files

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/codepage"
)

// Locale is what a file leaves unsaid, and its host's other evidence or the examiner tells.
// It is stored with the source, so that a record reads the same again.
type Locale struct {
	Zone     *Zone         `json:"zone,omitempty"`
	CodePage codepage.Page `json:"code_page,omitempty"`
	// Dated is the latest time that the host's files give with its year, and DatedBy names that file.
	Dated   time.Time `json:"dated,omitzero"`
	DatedBy string    `json:"dated_by,omitempty"`
	// Until is the examiner's word: the log ends in the twelve months before it.
	Until time.Time `json:"until,omitzero"`
}

// Zone is a time zone and where it comes from.
type Zone struct {
	Name string `json:"name"`
	// From names the host's file that tells it. It is empty for the examiner's word.
	From string `json:"from,omitempty"`
	// Rules is a TZif file, for a zone that the host gives by its rules. Without it ParseZone reads Name.
	Rules []byte `json:"rules,omitempty"`
}

// Location fails for a name or rules that cannot be read.
func (z *Zone) Location() (*time.Location, error) {
	if z.Rules != nil {
		return time.LoadLocationFromTZData(z.Name, z.Rules)
	}
	return ParseZone(z.Name)
}

func (z *Zone) String() string {
	if z.From == "" {
		return "the zone " + z.Name + ", which the examiner gave"
	}
	return "the zone" + strings.TrimSuffix(" "+z.Name, " ") + " in " + z.From
}

// ParseZone reads a name such as Asia/Tokyo, or an offset such as +09:00.
func ParseZone(name string) (*time.Location, error) {
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		if t, err := time.Parse(layout, strings.TrimPrefix(strings.ToUpper(name), "UTC")); err == nil {
			_, seconds := t.Zone()
			return time.FixedZone(name, seconds), nil
		}
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" { // which would differ where the case is verified
		return nil, fmt.Errorf("%s is neither a zone's name, such as Asia/Tokyo, nor an offset, such as +09:00", name)
	}
	return zone, nil
}

// zoneRules wraps a POSIX TZ rule as a TZif file (RFC 8536) with no history, the only form in which package time takes one.
func zoneRules(rule string) []byte {
	header := append([]byte("TZif2"), make([]byte, 15+4*4)...)
	header = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(header, 1), 1) // one type of time, one byte of names
	block := append(header, make([]byte, 6+1)...)
	return slices.Concat(block, block, []byte("\n"+rule+"\n"))
}

// localTo reads the digits of a time in a zone.
func localTo(zone *time.Location, t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone).UTC()
}

const zoneUnknown = "no time zone in the stamp: read as UTC"

// hostZone is the zone of the host's local times, and the words for it. It is nil if nothing tells.
func (in *Input) hostZone() (*time.Location, string) {
	in.zone.once.Do(func() {
		in.zone.basis = zoneUnknown
		if in.Locale.Zone == nil {
			return
		}
		if location, err := in.Locale.Zone.Location(); err == nil {
			in.zone.location, in.zone.basis = location, in.Locale.Zone.String()
		}
	})
	return in.zone.location, in.zone.basis
}

// SetLocalTime gives a record the time whose digits the host wrote in its own zone, and marks it if that zone is assumed.
// It returns what the time rests on, for the field time_assumed.
func (in *Input) SetLocalTime(r *record.Record, digits time.Time) (basis string) {
	zone, basis := in.hostZone()
	if zone == nil {
		r.Assumed |= record.AssumedZone
	}
	r.Time = localTo(cmp.Or(zone, time.UTC), digits)
	return basis
}

// ANSI decodes a record's text that is in the host's code page, and marks the record if that page is assumed.
func (in *Input) ANSI(r *record.Record, text []byte) string {
	in.markCodePage(r, !codepage.IsASCII(text))
	return in.Locale.CodePage.Decode(text)
}

// markCodePage is for a record whose text a format has decoded, and may have found to be in a code page.
func (in *Input) markCodePage(r *record.Record, inCodePage bool) {
	if inCodePage && in.Locale.CodePage == 0 {
		r.Assumed |= record.AssumedCodePage
	}
}
