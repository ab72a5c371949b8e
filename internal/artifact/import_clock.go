package artifact

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/cell"
)

// Clock says how an export's local times become UTC. It is stored with the source, so that a record reads the same again.
// With none of Zone, Shifts and Host, they are taken as UTC.
type Clock struct {
	// Zone is the examiner's word.
	Zone string `json:"zone,omitempty"`
	// Host is the zone of the host, which is taken for that of the machine that saved the export if nothing else tells.
	Host *Zone `json:"host,omitempty"`
	// Shifts is what rows show that give one moment both in local time and in UTC.
	// The key is "", or the name in lower case of a computer whose clock differs from the rest.
	Shifts map[string][]Shift `json:"shifts,omitempty"`
	// Beside names the file that Shifts are taken from, if it is another.
	Beside string `json:"beside,omitempty"`
	// Marked is set when the times are marked as UTC, by a collector that is known to mark local times so too.
	// They stand as written, since a cited time must be in the cited bytes; Shifts then only says by how much to doubt them.
	Marked bool `json:"marked,omitempty"`
	// Order is how its dates are written, if any shows that.
	Order cell.Order `json:"order,omitempty"`
}

// Shift is how many minutes local time is ahead of UTC, from a local hour on.
type Shift struct {
	From    time.Time `json:"from"`
	Minutes int       `json:"minutes"`
}

// Allows reports whether zone fits all that the file itself shows.
func (c *Clock) Allows(zone *time.Location) bool {
	if c.Marked {
		return false
	}
	for _, shifts := range c.Shifts {
		for _, s := range shifts {
			if s.From.Sub(localTo(zone, s.From)) != time.Duration(s.Minutes)*time.Minute {
				return false
			}
		}
	}
	return true
}

// IsUnknown reports whether nothing tells the zone.
func (c *Clock) IsUnknown() bool { return c != nil && c.Zone == "" && c.Shifts == nil && !c.Marked }

// Assumed says what the times rest on, or "" if that is the file itself.
func (c *Clock) Assumed() string {
	switch {
	case c.Marked && c.Shifts != nil && c.offsets() != "UTC+00:00":
		return "UTC, as marked, though the rows that also give Sysmon's own time put them in " + c.offsets()
	case c.Zone != "" && c.Shifts == nil:
		return "the zone " + c.Zone + ", which the examiner gave"
	case c.Beside != "":
		return c.offsets() + ", as in " + c.Beside
	case c.Shifts != nil:
		return ""
	case c.Marked:
		return "UTC, as marked, though this collector may mark local time so"
	case c.Host != nil:
		return c.Host.String()
	}
	return "UTC, since the export names no zone"
}

// location is the zone that the times are read in, or nil.
func (c *Clock) location() (zone *time.Location) {
	if c.IsUnknown() && c.Host != nil {
		zone, _ = c.Host.Location()
	} else if c != nil {
		zone, _ = ParseZone(c.Zone) // it was checked when it was given
	}
	return zone
}

// isGuess reports whether nothing settles the zone, or the file casts doubt on it.
func (c *Clock) isGuess() bool {
	return c.IsUnknown() || c.Marked && c.Shifts != nil && c.offsets() != "UTC+00:00"
}

func (c *Clock) String() string {
	if assumed := c.Assumed(); assumed != "" {
		return "its times are taken to be in " + assumed
	}
	return "its times are in " + c.offsets() + ", as the rows show that also give a time in UTC"
}

func (c *Clock) offsets() string {
	offsets := map[string]bool{}
	for _, shifts := range c.Shifts {
		for _, s := range shifts {
			offsets[s.From.In(time.FixedZone("", s.Minutes*60)).Format("UTC-07:00")] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(offsets)), " and ")
}

func (c *Clock) shift(computer string, local time.Time) time.Duration {
	if c.Marked {
		return 0
	}
	shifts := c.Shifts[""]
	if len(c.Shifts) > 1 && c.Shifts[strings.ToLower(computer)] != nil {
		shifts = c.Shifts[strings.ToLower(computer)]
	}
	return time.Duration(minutesAt(shifts, local)) * time.Minute
}

func minutesAt(shifts []Shift, local time.Time) int {
	if len(shifts) == 0 {
		return 0
	}
	i, exact := slices.BinarySearchFunc(shifts, local, func(s Shift, t time.Time) int { return s.From.Compare(t) })
	if !exact && i > 0 {
		i--
	}
	return shifts[i].Minutes
}

// stamp is what a row says of its host and its time, as it is written.
type stamp struct {
	computer string
	// column holds the row's time, and local is its text if that may be a local time.
	column, local string
	// utc is the same moment in UTC or, if other is set, that moment of the same clock.
	utc, other string
}

// shiftBetween gives how far a local time is ahead of UTC, if the two can be one moment.
func shiftBetween(local, utc time.Time) (shift time.Duration, ok bool) {
	const (
		zoneStep = 15 * time.Minute
		// An event is logged a little after it happens.
		maxDelay = 2 * time.Minute
		// The widest zones, and a clock of 12 hours that has lost its AM or PM.
		maxShift = 24 * time.Hour
	)
	shift = local.Sub(utc).Round(zoneStep)
	return shift, shift.Abs() <= maxShift && (local.Sub(utc)-shift).Abs() <= maxDelay
}

func (s stamp) inUTC() (utc time.Time, ok bool) {
	if s.utc == "" {
		return utc, false
	}
	utc, _, err := cell.Time(s.utc, func() cell.Order { return cell.OrderOf(s.utc) })
	return utc, err == nil
}

// measure gives the shift that the row shows. That also settles which of day and month comes first, if its date leaves that open.
func (s stamp) measure() (shift Shift, order cell.Order, ok bool) {
	utc, ok := s.inUTC()
	if !ok {
		return shift, cell.Unknown, false
	}
	for _, tried := range []cell.Order{cell.DayFirst, cell.MonthFirst} {
		order = cell.Unknown
		local, _, err := cell.Time(cmp.Or(s.other, s.local), func() cell.Order {
			order = tried
			return tried
		})
		if ahead, fits := shiftBetween(local, utc); err == nil && fits {
			return Shift{local.Truncate(time.Hour), int(ahead.Minutes())}, order, true
		}
	}
	return shift, cell.Unknown, false
}

// clockSurvey works out a file's Clock from its rows.
type clockSurvey struct {
	clock *Clock
	votes map[clockVote]int
}

type clockVote struct {
	computer string
	Shift
}

// maxClockVotes is years of one computer's hours, or days of a thousand's. Later rows only add to the votes that there are.
const maxClockVotes = 100_000

func (c *clockSurvey) add(s stamp) {
	if s.local == "" {
		return
	}
	if c.clock == nil {
		c.clock, c.votes = &Clock{Marked: cell.HasZone(s.local)}, map[clockVote]int{}
	}
	shift, order, measured := s.measure()
	c.clock.Order |= order
	startsWithYear := strings.IndexAny(s.local, "/-") == len("2006")
	if c.clock.Order == cell.Unknown && !startsWithYear {
		c.clock.Order = cell.OrderOf(s.local)
	}
	if !measured {
		return
	}
	for _, computer := range []string{"", strings.ToLower(s.computer)} {
		vote := clockVote{computer, shift}
		if c.votes[vote] > 0 || len(c.votes) < maxClockVotes {
			vote.computer = strings.Clone(computer) // or the map would keep the whole row
			c.votes[vote]++
		}
	}
}

// result takes the commonest shift of each hour, since summer time may start or end in the file.
func (c *clockSurvey) result() *Clock {
	if len(c.votes) == 0 {
		return c.clock
	}
	votes := slices.SortedFunc(maps.Keys(c.votes), func(a, b clockVote) int {
		return cmp.Or(cmp.Compare(a.computer, b.computer), a.From.Compare(b.From), c.votes[b]-c.votes[a], a.Minutes-b.Minutes)
	})
	votes = slices.CompactFunc(votes, func(a, b clockVote) bool { return a.computer == b.computer && a.From.Equal(b.From) })
	shifts, differs := map[string][]Shift{}, map[string]bool{"": true}
	for _, vote := range votes {
		if own := shifts[vote.computer]; len(own) == 0 || own[len(own)-1].Minutes != vote.Minutes {
			shifts[vote.computer] = append(own, vote.Shift)
		}
		differs[vote.computer] = differs[vote.computer] || minutesAt(shifts[""], vote.From) != vote.Minutes
	}
	maps.DeleteFunc(shifts, func(computer string, _ []Shift) bool { return !differs[computer] })
	c.clock.Shifts = shifts
	return c.clock
}

// when gives a row's time in UTC, and says what it assumed to do so. It marks the row's record if that is a guess.
func (row *importRow) when(r *record.Record, s stamp) (t time.Time, assumed string) {
	if s.local == "" {
		return row.time(s.column), ""
	}
	local := row.parseTime(s.column, s.local)
	switch {
	case local.IsZero():
		return local, ""
	case row.zone != nil:
		t = localTo(row.zone, local)
	default:
		t = local.Add(-row.clock.shift(s.computer, local))
	}
	if row.zoneIsGuess {
		r.Assumed |= record.AssumedZone
	}
	utc, ok := s.inUTC()
	if !ok || s.other != "" {
		return t, row.assumed
	}
	// Its own time in UTC tells the half of the day, and the part of the second that the local one lacks.
	if shift, fits := shiftBetween(local, utc); fits && (local.Sub(t)-shift)%(12*time.Hour) == 0 {
		t = local.Add(-shift)
	}
	if utc.Truncate(time.Second).Equal(t) {
		t = utc
	}
	return t, row.assumed
}
