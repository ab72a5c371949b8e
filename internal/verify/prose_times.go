package verify

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

const (
	monthName = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May|MAY)|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|` +
		`nov(?:ember)?|dec(?:ember)?)\b\.?`
	dayNumber  = `[0-3]?\d(?:st|nd|rd|th)?\b`
	yearNumber = `(?:19|20)\d\d\b`
)

var (
	dateInWords = regexp.MustCompile(`(?i)\b(?:` + dayNumber + `(?: of |[ -])` + monthName + `(?:(?:,? |-)` + yearNumber + `)?|` +
		monthName + ` (?:` + yearNumber + `|` + dayNumber + `(?:,? ` + yearNumber + `)?))`)
	dateInDigits = regexp.MustCompile(`\b[0-3]?\d(?:/[0-3]?\d/|\.[0-3]?\d\.|-[0-3]?\d-)` + yearNumber)
	datePart     = regexp.MustCompile(`(?i)\d+|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec`)
	// Many zones share an abbreviation, so a time that bears one cannot be compared.
	otherZone = regexp.MustCompile(`^ ?\(?(?:(?:[ECMP][SD]?T|[CEW]ES?T|A[ECW][SD]T|NZ[SD]T|[BIJKH]ST|AK[SD]T|MSK|SGT|HKT|BRT)\b|` +
		`(?:UTC|GMT) ?[+-]\d|(?i:local|eastern|central|mountain|pacific)\b|(?:Africa|America|Asia|Australia|Europe)/)`)
)

// day accepts a date in digits with its day and month in either order, since prose does not say which it means.
func (c *cited) day(match, _ string) (int, bool) {
	parts := datePart.FindAllString(strings.ToLower(match), -1)
	for i, part := range parts {
		parts[i] = strings.TrimLeft(part, "0")
	}
	written := strings.Join(parts, " ")
	layouts := []string{"2 Jan 2006", "Jan 2 2006", "2 Jan", "Jan 2", "Jan 2006", "2 1 2006", "1 2 2006"}
	return len(match), c.holds(match) || slices.ContainsFunc(c.times, func(at time.Time) bool {
		return slices.ContainsFunc(layouts, func(layout string) bool { return strings.EqualFold(at.Format(layout), written) })
	})
}

func (c *cited) moment(match, rest string) (int, bool) {
	moment, err := record.ParseMoment(strings.Replace(strings.ToUpper(match), " AT ", " ", 1))
	if zone := otherZone.FindString(rest[len(match):]); zone != "" && strings.Contains(match, ":") {
		return len(match + zone), c.holds(match + zone)
	}
	return len(match), err == nil && slices.ContainsFunc(c.times, moment.Holds) || c.holds(match)
}

func (c *cited) clock(match, rest string) (int, bool) {
	if zone := otherZone.FindString(rest[len(match):]); zone != "" {
		return len(match + zone), c.holds(match + zone)
	}
	wanted := strings.ToUpper(strings.ReplaceAll(match, " ", ""))
	return len(match), c.holds(match) || slices.ContainsFunc(c.times, func(at time.Time) bool {
		return strings.HasPrefix(at.Format("15:04:05.000000000"), wanted) ||
			strings.HasPrefix(at.Format("15:04:05.000000000"), "0"+wanted) ||
			slices.Contains([]string{at.Format("3:04PM"), at.Format("03:04PM"), at.Format("3:04:05PM"), at.Format("03:04:05PM")}, wanted)
	})
}
