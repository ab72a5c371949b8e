// Package cell reads the values of a table that may have been through a spreadsheet. What the
// spreadsheet has destroyed or left ambiguous is an error that names the cause, never a guess.
package cell

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Order tells which of day and month a table writes first.
type Order int

// The orders. A table that shows both is Mixed.
const (
	Unknown Order = iota
	DayFirst
	MonthFirst
	Mixed = DayFirst | MonthFirst
)

// The ways in which a value cannot be used.
var (
	ErrAmbiguous = errors.New("the file's dates do not show whether the day or the month comes first")
	ErrNoDate    = errors.New("a spreadsheet has kept only the minutes and seconds of this time")
	ErrRounded   = errors.New("a spreadsheet has rounded this value as if it were a large number")
)

var (
	timeForm = regexp.MustCompile(`(?i)^(?:[a-z]{3,9},? )?(\d{1,4}|[a-z]{3,9})([-/. ]) ?(\d\d?|[a-z]{3,9})[-/., ] ?(\d{1,4}),?` +
		`(?:[T ]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?([AP]M)? ?(Z|UTC|GMT|[+-]\d\d:?\d\d)?)?$`)
	clockOnly  = regexp.MustCompile(`^\d\d?:\d\d[.,]\d+$`)
	scientific = regexp.MustCompile(`(?i)^\d([.,]\d+)?E\+\d+$`)
	grouped    = regexp.MustCompile(`^\d{1,3}([,.' \x{a0}\x{202f}]\d{3})+$`)
	noFraction = regexp.MustCompile(`[.,]00?$`)
)

// How Windows' languages mark the halves of the day, before the time or after it, and write a date or a time with dots.
var (
	morning     = regexp.MustCompile(`(?i)\ba\. ?m\.|오전|上午|午前|π\.?μ\.?|ص|\bSA$|\bdop\.`)
	afternoon   = regexp.MustCompile(`(?i)\bp\. ?m\.|오후|下午|午後|μ\.?μ\.?|م|\bCH$|\bodp\.`)
	dottedClock = regexp.MustCompile(` (\d\d?)\.(\d\d)\.(\d\d)$`)
	dateEnding  = regexp.MustCompile(`(\d)(?:\.| г\.) (\d\d?:)`)
	oddSpaces   = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u200e", "", "\u200f", "")
)

func timeParts(text string) []string {
	const longest = 80
	if text = strings.TrimSpace(text); len(text) > longest {
		return nil
	}
	if parts := timeForm.FindStringSubmatch(text); parts != nil {
		return parts
	}
	text = oddSpaces.Replace(text)
	if morning.MatchString(text) {
		text = morning.ReplaceAllString(text, "") + " AM"
	} else if afternoon.MatchString(text) {
		text = afternoon.ReplaceAllString(text, "") + " PM"
	}
	text = dottedClock.ReplaceAllString(strings.Join(strings.Fields(text), " "), " $1:$2:$3")
	return timeForm.FindStringSubmatch(dateEnding.ReplaceAllString(text, "$1 $2"))
}

// HasZone reports whether a time says how far it is from UTC.
func HasZone(text string) bool {
	text = strings.ToUpper(strings.TrimSpace(text))
	_, clock, _ := strings.Cut(text, ":")
	return strings.ContainsAny(clock, "Z+-") || strings.HasSuffix(clock, "UTC") || strings.HasSuffix(clock, "GMT")
}

// OrderOf gives the order that one date proves, as 25/12/2024 does.
func OrderOf(text string) Order {
	parts := timeParts(text)
	if parts == nil || len(parts[1]) > 2 {
		return Unknown
	}
	switch first, second := number(parts[1]), number(parts[3]); {
	case first > 12 && second > 0:
		return DayFirst
	case second > 12:
		return MonthFirst
	}
	return Unknown
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // anything else is 0
	return n
}

func monthNamed(name string) int {
	for m := time.January; m <= time.December; m++ {
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower(m.String()), strings.ToLower(name)) {
			return int(m)
		}
	}
	return 0
}

// Time reads a time, which is UTC unless it says otherwise. order is asked only if the text needs it.
// coarse is set if the text has no seconds.
func Time(text string, order func() Order) (t time.Time, coarse bool, err error) {
	text = strings.TrimSpace(text)
	layout := time.DateTime
	if strings.Contains(text, "T") {
		layout = time.RFC3339
	} else if strings.IndexByte(text, '/') == len("2006") {
		layout = "2006/01/02 15:04:05"
	}
	if t, err := time.Parse(layout, text); err == nil {
		return t.UTC(), false, nil
	}
	parts := timeParts(text)
	if clockOnly.MatchString(text) {
		return t, false, ErrNoDate
	} else if parts == nil {
		return t, false, errors.New("it is not a date and time")
	}
	year, month, day, err := dateOf(parts, order)
	if err != nil {
		return t, false, err
	}
	hour, zone := number(parts[5]), "+0000"
	if half := strings.ToUpper(parts[9]); half != "" && hour <= 12 {
		hour = hour%12 + map[string]int{"PM": 12}[half]
	}
	if len(parts[10]) > len("UTC") {
		zone = strings.ReplaceAll(parts[10], ":", "")
	}
	spelled := fmt.Sprintf("%04d-%02d-%02d %02d:%02s:%02s.%s0%s", year, month, day, hour, parts[6], parts[7], parts[8], zone)
	if t, err = time.Parse(time.DateTime+"-0700", spelled); err != nil {
		return t, false, errors.New("it is no date or time of the calendar")
	}
	return t.UTC(), parts[7] == "", nil
}

func dateOf(parts []string, order func() Order) (year, month, day int, err error) {
	first, second, year := number(parts[1]), number(parts[3]), number(parts[4])
	switch {
	case monthNamed(parts[1]) > 0:
		month, day = monthNamed(parts[1]), second
	case len(parts[1]) == 4:
		return first, max(second, monthNamed(parts[3])), year, nil
	case monthNamed(parts[3]) > 0:
		month, day = monthNamed(parts[3]), first
	case parts[2] == "." || first == second || order() == DayFirst: // no country writes the month first with dots
		month, day = second, first
	case order() == MonthFirst:
		month, day = first, second
	default:
		return 0, 0, 0, ErrAmbiguous
	}
	if len(parts[4]) != 4 {
		return 0, 0, 0, errors.New("its year does not have four digits")
	}
	return year, month, day, nil
}

// IsRounded reports whether a spreadsheet has turned a long number, or a hash such as 1234E567, into the form 1.23E+10.
func IsRounded(text string) bool { return scientific.MatchString(text) }

// Whole reads a number that has no fraction, so that a separator can only be between thousands.
func Whole(text string) (uint64, error) {
	text = strings.TrimSpace(text)
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return n, nil
	}
	if IsRounded(text) {
		mantissa, exponent, _ := strings.Cut(strings.ToUpper(text), "E+")
		// 9.0210E+04 still has all of its digits.
		if text = strings.NewReplacer(".", "", ",", "").Replace(mantissa); len(text) != number(exponent)+1 {
			return 0, ErrRounded
		}
	}
	text = noFraction.ReplaceAllString(text, "")
	if grouped.MatchString(text) {
		text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }), "")
	}
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, errors.New("it is not a whole number")
	}
	return n, nil
}

// Flag reads true or false, also as Excel spells them in the commonest languages.
func Flag(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "1", "yes", "wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar":
		return true, nil
	case "false", "0", "no", "falsch", "faux", "falso", "onwaar":
		return false, nil
	}
	return false, errors.New("it is neither true nor false")
}
