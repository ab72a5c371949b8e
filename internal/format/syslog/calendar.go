package syslog

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

const day = 24 * time.Hour

// turns counts the new years that a log passes through, from stamps that have no year.
type turns struct {
	count int
	last  time.Time
}

func (t *turns) pass(stamp Stamp) {
	date := time.Date(2000, stamp.Clock.Month(), stamp.Clock.Day(), 0, 0, 0, 0, time.UTC)
	switch step := date.Sub(t.last); {
	case t.last.IsZero():
	case step < -45*day: // more than a late line or a corrected clock explains
		t.count++
	case step > 363*day: // a late line from the old year
		t.count--
	}
	t.last = date
}

// Calendar completes stamps with what their file offers. It must be given a file's stamps in order.
type Calendar struct {
	firstYear int // 0 if the file offers none
	yearFrom  string
	zone      *time.Location
	turns     turns
}

// End is a time at or soon after a log's last line, and where it comes from.
type End struct {
	At     time.Time
	Source string
	// MayBeLate is set for a time that copying the file can move.
	MayBeLate bool
}

// Survey looks for a year: in a full stamp, in a system message that repeats its own date, or else in end.
func Survey(lines textlines.Source, end End) (*Calendar, error) {
	calendar := &Calendar{}
	var passed turns
	found := errors.New("found")
	err := lines(func(line textlines.Line) error {
		entry, ok := ParseLine(line.Text)
		if !ok {
			return nil
		}
		passed.pass(entry.Stamp)
		year := entry.ownYear()
		if year == 0 {
			return nil
		}
		calendar.firstYear = year - passed.count
		calendar.yearFrom = fmt.Sprintf("the date in line %d", line.Number)
		if entry.Stamp.HasZone {
			calendar.zone = entry.Stamp.Clock.Location()
		}
		return found
	})
	if errors.Is(err, found) {
		return calendar, nil
	}
	// If the last line was not reached, the end of the file says nothing about those that were.
	if (err == nil || errors.Is(err, textlines.ErrTooLong)) && !end.At.IsZero() && !passed.last.IsZero() {
		year := end.At.Year() + 1
		// A day's grace, since the stamps are in local time.
		for passed.last.AddDate(year-2000, 0, 0).After(end.At.Add(day)) {
			year--
		}
		calendar.firstYear, calendar.yearFrom = year-passed.count, end.Source
		if end.MayBeLate && end.At.Sub(passed.last.AddDate(year-2000, 0, 0)) > 3*day {
			calendar.yearFrom += ", which is well after the last line, so the true year may be earlier"
		}
	}
	return calendar, err
}

var (
	// Only programs whose messages do not repeat what a stranger sent are asked for the year.
	datingTags = map[string]bool{
		"kernel": true, "audit": true, "NetworkManager": true, "dockerd": true, "containerd": true, "anacron": true,
		"systemd": true, "systemd-timesyncd": true, "chronyd": true, "cloud-init": true, "snapd": true,
	}
	writtenDay = regexp.MustCompile(`\b20\d\d[-/]\d\d[-/]\d\d`)
	unixTime   = regexp.MustCompile(`(?:audit\(|\[)(\d{10})\.\d+[:\]]`)
)

// ownYear is the year that the entry itself gives for its day, or 0.
func (e *Entry) ownYear() int {
	clock := e.Stamp.Clock
	if e.Stamp.HasYear {
		return clock.Year()
	}
	if !datingTags[e.Tag] {
		return 0
	}
	var date time.Time
	if found := writtenDay.FindString(e.Message); found != "" {
		date, _ = time.Parse("20060102", found[:4]+found[5:7]+found[8:])
	} else if found := unixTime.FindStringSubmatch(e.Message); found != nil {
		seconds, _ := strconv.ParseInt(found[1], 10, 64)
		date = time.Unix(seconds, 0).UTC()
	}
	if date.IsZero() || date.Month() != clock.Month() || date.Day() != clock.Day() {
		return 0
	}
	return date.Year()
}

// Time gives a stamp's time in UTC and says what was assumed. With no year to be had, the time is zero.
func (c *Calendar) Time(stamp Stamp) (at time.Time, assumed string) {
	if stamp.Text == "" {
		return time.Time{}, ""
	}
	c.turns.pass(stamp)
	clock := stamp.Clock
	switch {
	case stamp.HasZone:
		return clock.UTC(), ""
	case stamp.HasYear:
		return clock.UTC(), "no time zone in the stamp: read as UTC"
	case c.firstYear == 0:
		return time.Time{}, "no time: the stamp has no year, and the file offers none"
	}
	year, zone, zoneText := c.firstYear+c.turns.count, time.UTC, "no time zone in the stamp: read as UTC"
	if c.zone != nil {
		zone = c.zone
		zoneText = "time zone " + clock.In(c.zone).Format("-07:00") + " from the same line"
	}
	at = time.Date(year, clock.Month(), clock.Day(), clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), zone)
	if at.Day() != clock.Day() {
		return time.Time{}, fmt.Sprintf("no time: %s points to %d, which has no such day", c.yearFrom, year)
	}
	return at.UTC(), fmt.Sprintf("year %d counted from %s; %s", year, c.yearFrom, zoneText)
}
