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

// A clock that was set may have been wrong for this long before, or stay so after. Its record does not say which.
const clockDoubted = 3 * day

// clockChangeNear gives the largest change of the host's clock in the days around a time, or nil.
func (m *machine) clockChangeNear(at time.Time) (largest *ClockChange) {
	for i := range m.clock {
		if c := &m.clock[i]; min(c.From.Sub(at).Abs(), c.To.Sub(at).Abs()) <= clockDoubted && c.size() > largest.size() {
			largest = c
		}
	}
	return largest
}

// logger names the host whose clock gave the move its time.
func (m *Move) logger() string {
	if m.Arrived {
		return m.To
	}
	return m.From
}

// clockDoubts says why a move may be out of place among those that other clocks timed.
func (s *Survey) clockDoubts(p *path, m *Move) (doubts []Note) {
	c := s.host(m.logger()).clockChangeNear(m.Time)
	couldSwap := func(other *Move) bool {
		return other.logger() != m.logger() && other.Time.Sub(m.Time).Abs() <= c.size()
	}
	if c != nil && slices.ContainsFunc(p.moves, couldSwap) {
		text := fmt.Sprintf("The clock of %s was %s, which is enough to change the order.", m.logger(), c)
		doubts = append(doubts, Note{Text: text, Records: []string{c.Record}})
	}
	skew, onset := m.Time.Sub(m.Departed).Abs(), p.onsets[m.From]
	switch {
	case m.Departure != "" && skew > atOnce:
		text := fmt.Sprintf("%s logged this move at %s. If that is the same logon, the two clocks differ by %s.",
			m.From, words.Time(m.Departed), words.Duration(skew))
		doubts = append(doubts, Note{Text: text, Records: []string{m.Departure, m.Records[0]}})
	case onset.Time.Sub(m.Time) > atOnce:
		text := fmt.Sprintf("It is dated %s before the first step on %s: the intruder was there earlier, or the clocks differ.",
			words.Duration(onset.Time.Sub(m.Time)), m.From)
		doubts = append(doubts, Note{Text: text, Records: onset.Records})
	}
	return doubts
}
