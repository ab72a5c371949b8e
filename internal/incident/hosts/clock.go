package hosts

import (
	"fmt"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/words"
)

func (c *ClockChange) size() time.Duration {
	if c == nil {
		return 0
	}
	return c.To.Sub(c.From).Abs()
}

// String tells the change in words.
func (c ClockChange) String() string {
	direction := "forward"
	if c.To.Before(c.From) {
		direction = "back"
	}
	return fmt.Sprintf("set %s by %s at %s", direction, words.Duration(c.size()), words.Time(c.From))
}

// clockDoubt gives the largest change of the host's clock in the days around a time, or nil. The
// record does not say whether the clock was wrong before the change or after it.
func (m *machine) clockDoubt(at time.Time) (largest *ClockChange) {
	for i := range m.clock {
		if c := &m.clock[i]; min(c.From.Sub(at).Abs(), c.To.Sub(at).Abs()) <= campaignGap && c.size() > largest.size() {
			largest = c
		}
	}
	return largest
}

// clockDoubts says why a hop may be out of place among those that other clocks timed.
func (t *trail) clockDoubts(h *hop) (doubts []Note) {
	margin := time.Duration(1<<63 - 1)
	for _, other := range t.ordered {
		if other.logger != h.logger {
			margin = min(margin, other.Time.Sub(h.Time).Abs())
		}
	}
	since, fallen := t.since[h.from]
	if fallen = fallen && h.from.collected() && h.logger != h.from; fallen {
		margin = min(margin, since.Sub(h.Time).Abs())
	}
	if c := h.logger.clockDoubt(h.Time); c.size() >= margin && c != nil {
		doubts = append(doubts, Note{
			Text: fmt.Sprintf("The clock of %s was %s, which is enough to change the order.", h.logger.name, c), Records: []string{c.Record},
		})
	}
	// The client's own log names no account, so it may be of someone else's session.
	ends := slices.DeleteFunc(t.counterparts(h, day), func(l *logon) bool { return l.user != h.user && (!h.isSession() || len(l.logons) > 1) })
	if len(ends) > 0 && !h.routine {
		// The same move may have been made twice, so the source's record must be far from all of the target's.
		if skew := h.Time.Sub(ends[0].Time).Abs(); skew > atOnce && !slices.ContainsFunc(t.edgesOf(h), func(e *edge) bool {
			l := e.nearest(ends[0].Time)
			return l.logger == h.to && l.Time.Sub(ends[0].Time).Abs() <= atOnce
		}) {
			doubts = append(doubts, Note{
				Text: fmt.Sprintf("%s logged this move at %s. If that is the same logon, the two clocks differ by %s.", h.from.name,
					words.Time(ends[0].Time), words.Duration(skew)),
				Records: []string{ends[0].record(), h.record()},
			})
		}
	}
	if fallen && since.After(h.Time) {
		doubts = append(doubts, Note{
			Text: fmt.Sprintf("It is dated %s before the first sign on %s: the intruder was there earlier, or the clocks differ.",
				words.Duration(since.Sub(h.Time)), h.from.name),
		})
	}
	return doubts
}
