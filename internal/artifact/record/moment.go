package record

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Moment is a time as somebody wrote it: it stands for everything that rounds down to it.
type Moment struct {
	Start time.Time
	Width time.Duration
}

var momentForm = regexp.MustCompile(`(?i)^(\d{4})[-/.](\d\d?)[-/.](\d\d?)` + // the date
	`(?:[T ]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?)?` + // the time of day
	` ?(Z|UTC|GMT|[+-]\d\d:?\d\d|[+-]\d\d)?$`)

// ParseMoment reads a date or time that starts with its year. Without a zone it is UTC.
func ParseMoment(text string) (Moment, error) { return ParseMomentIn(text, time.UTC) }

// ParseMomentIn is ParseMoment where a time without a zone is a local one.
func ParseMomentIn(text string, local *time.Location) (Moment, error) {
	parts := momentForm.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return Moment{}, fmt.Errorf("%q is not a time such as 2024-05-17T13:45:00Z or 2024-05-17; put the year first, "+
			"and give a zone as its offset, such as -05:00", text)
	}
	width := 24 * time.Hour
	for i, finer := range []time.Duration{time.Minute, time.Second} {
		if parts[5+i] != "" {
			width = finer
		}
	}
	for range parts[7] {
		width /= 10
	}
	zone := "+0000"
	if len(parts[8]) > 0 && parts[8][0] <= '-' {
		zone = (strings.ReplaceAll(parts[8], ":", "") + "00")[:5]
	}
	nanoseconds := (parts[7] + "000000000")[:9]
	spelled := fmt.Sprintf("%s-%02s-%02sT%02s:%02s:%02s.%s%s", parts[1], parts[2], parts[3], parts[4], parts[5], parts[6],
		nanoseconds, zone)
	start, err := time.Parse("2006-01-02T15:04:05.000000000-0700", spelled)
	if err != nil {
		return Moment{}, fmt.Errorf("%q is no date or time of the calendar", text)
	}
	if parts[8] == "" && local != time.UTC {
		year, month, day := start.Date()
		start = time.Date(year, month, day, start.Hour(), start.Minute(), start.Second(), start.Nanosecond(), local)
		if parts[5] == "" { // a day on which the clocks change is not 24 hours long
			width = start.AddDate(0, 0, 1).Sub(start)
		}
	}
	return Moment{start.UTC(), width}, nil
}

// End is the last instant of the moment.
func (m Moment) End() time.Time { return m.Start.Add(m.Width - 1) }

// Holds reports whether t, cut to the moment's precision, is the moment.
func (m Moment) Holds(t time.Time) bool { return !t.Before(m.Start) && !t.After(m.End()) }

// ParsePeriod reads the two ends of a period, either of which may be empty. Both are included whole.
func ParsePeriod(fromText, toText string) (from, to time.Time, err error) {
	return ParsePeriodIn(fromText, toText, time.UTC)
}

// ParsePeriodIn is ParsePeriod where a time without a zone is a local one.
func ParsePeriodIn(fromText, toText string, local *time.Location) (from, to time.Time, err error) {
	var m Moment
	if fromText != "" {
		if m, err = ParseMomentIn(fromText, local); err != nil {
			return from, to, err
		}
		from = m.Start
	}
	if toText != "" {
		if m, err = ParseMomentIn(toText, local); err != nil {
			return from, to, err
		}
		to = m.End()
		if to.Before(from) {
			err = fmt.Errorf("the period ends (%s) before it starts (%s)", toText, fromText)
		}
	}
	return from, to, err
}
