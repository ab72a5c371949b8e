package syslog

import (
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

const (
	day = 24 * time.Hour
	// maxStep is more than a late line, a corrected clock or a quiet spell explains.
	maxStep = 45 * day
	// maxStretches bounds the memory for a log whose clock jumps at every line.
	maxStretches = 1_000_000
)

// stretch is lines of one year whose stamps follow each other.
type stretch struct {
	offset      int64
	first, last time.Time // in the year 2000
	year        int       // counted from the first stretch
	// jumped is set when it does not follow the stretch before it.
	jumped bool
	// stray is set when the log then goes on where it left off: a clock that was not yet set wrote these lines, or they came late.
	stray bool
	// datedLine is the first line in it that tells its year, datedYear.
	datedLine, datedYear int
}

// follows reports whether a stamp is near the stretch's last, and by how many years it has turned.
func (s *stretch) follows(clock time.Time) (turn int, near bool) {
	switch step := clock.Sub(s.last); {
	case step < maxStep-366*day:
		return 1, true
	case step > 363*day: // a late line from the old year
		return -1, true
	default:
		return 0, step.Abs() <= maxStep
	}
}

// Calendar gives the years of a file's stamps.
type Calendar struct {
	stretches []stretch
	firstYear int // 0 if nothing tells
	// From says what the year is counted from, and Assumed that this may mislead.
	From    string
	Assumed bool
	// Zone is the offset of a full stamp in the file, if it has one.
	Zone *time.Location
}

// End is a local time near a log's last line, which is at most Before earlier and After later.
type End struct {
	At            time.Time
	Before, After time.Duration
	Source        string
	Assumed       bool
}

// Survey looks for a year: in a full stamp, in a system message that repeats its own date, or else in the first of ends that fits.
func Survey(lines textlines.Source, ends []End) *Calendar {
	c := &Calendar{}
	err := lines(func(line textlines.Line) error {
		entry, ok := ParseLine(line.Text)
		if !ok {
			return nil
		}
		at := entry.Stamp.Clock
		s := c.pass(line.Offset, time.Date(2000, at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), 0, time.UTC))
		if s.datedYear == 0 {
			s.datedLine, s.datedYear = line.Number, entry.OwnYear()
		}
		if c.Zone == nil && entry.Stamp.HasZone {
			c.Zone = at.Location()
		}
		return nil
	})
	for _, s := range c.stretches {
		if s.datedYear != 0 && !s.stray {
			c.firstYear, c.From = s.datedYear-s.year, fmt.Sprintf("the date in line %d", s.datedLine)
			return c
		}
	}
	for _, end := range ends {
		if len(c.stretches) > 0 && c.endAt(end) {
			c.From, c.Assumed = end.Source, end.Assumed || !textlines.ReachedEnd(err)
			break
		}
	}
	return c
}

// pass gives the stretch of the next stamp.
func (c *Calendar) pass(offset int64, clock time.Time) *stretch {
	next, n := stretch{offset: offset, first: clock, last: clock}, len(c.stretches)
	if n > 0 {
		last := &c.stretches[n-1]
		turn, near := last.follows(clock)
		if near && turn == 0 || n == maxStretches {
			last.last = clock
			return last
		}
		next.year, next.jumped = last.year+turn, !near
		if !near && clock.Before(last.last) {
			next.year++
		}
		if !near && last.jumped && last.last.Sub(last.first) <= maxStep {
			before := c.stretches[n-2]
			if turn, resumes := before.follows(clock); resumes {
				last.year, last.stray = before.year, !before.stray
				next.year, next.stray = before.year+turn, before.stray
			}
		}
	}
	c.stretches = append(c.stretches, next)
	return &c.stretches[n]
}

// endAt counts the years back from end, if the log can end there.
func (c *Calendar) endAt(end End) bool {
	fit := func(s stretch) bool {
		for year := end.At.Year() + 1; year >= end.At.Year()-1 && !end.At.IsZero(); year-- {
			if early := end.At.Sub(s.last.AddDate(year-2000, 0, 0)); early <= end.Before && -early <= end.After {
				c.firstYear = year - s.year
				return true
			}
		}
		return false
	}
	n := len(c.stretches)
	last := &c.stretches[n-1]
	if fit(*last) {
		return true
	}
	// The log ended on time, but for lines from a clock that was not yet set.
	if !last.jumped || end.Before > maxStep || last.last.Sub(last.first) > day || !fit(c.stretches[n-2]) {
		return false
	}
	last.year, last.stray = c.stretches[n-2].year, true
	return true
}

// Year gives the year of the line at offset, or 0. A stray line's is only that of those around it.
func (c *Calendar) Year(offset int64) (year int, stray bool) {
	i := sort.Search(len(c.stretches), func(i int) bool { return c.stretches[i].offset > offset }) - 1
	if c.firstYear == 0 || i < 0 {
		return 0, false
	}
	return c.firstYear + c.stretches[i].year, c.stretches[i].stray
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

// OwnYear is the year that the entry itself gives for its day, or 0.
func (e *Entry) OwnYear() int {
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
