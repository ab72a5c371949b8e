package web

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/report"
)

// An incident is drawn as a history of commits is: time runs down, each host has a lane, and a step that has effects keeps a rail in its
// lane as far as they reach. Each row draws its own slice, so the picture needs no script, and survives any width
// and any page break.
const (
	// maxStepsDrawn is for all incidents together. The page holds the records of these steps and of their links.
	maxStepsDrawn = 500
	// Further hosts share the last lane, and a link that finds no free rail is only told in words.
	maxLanes, maxRails = 6, 5
	columnWidth        = 18
	// programsRule cites the programs that were run in an incident and matched no other rule.
	programsRule = "incident:program"
)

// picture is one incident, laid out.
type picture struct {
	*incident.Incident
	Lanes []*hostLane
	Width int
	Rows  []*row
	// Undrawn counts the steps past maxStepsDrawn.
	Undrawn int

	steps   []*placedStep
	columns int
}

// hostLane is a host's columns: its rails, and one for the steps that have none.
type hostLane struct {
	Name             string
	Number           int
	X, Width, Middle string

	first int
	// busyUntil holds, for each rail, the number of the last step that needs it.
	busyUntil []int
}

type placedStep struct {
	*report.ToldStep
	Lane *hostLane
	// Readings holds the titles of the rules whose findings make their main claim of it.
	Readings []string
	// Sort is set if it can be folded with neighbours of the same sort.
	Sort string

	// rail is -1 if it has none. reach runs from it to all its effects, and recorded to those that recorded links join.
	rail            int
	reach, recorded span
}

// span runs from one step's number to another's.
type span struct{ first, last int }

func (s span) with(number int) span { return span{min(s.first, number), max(s.last, number)} }

// The sorts of steps that fold: programs that are of note only for having run in the incident, and repeats of a rule's match.
const sortPlain, sortRepeat = "plain", "repeat"

// row is one step, or a run of steps that is folded.
type row struct {
	*placedStep
	Picture  *picture
	X        string
	Rails    []rail
	Branches []branch
	Folded   []*row
	// Programs names what the folded steps ran.
	Programs string
}

// rail is the part of a rail that lies in one row, as the basis that it stands for on each side of the node, or "".
type rail struct {
	X            string
	Above, Below link.Basis
}

// branch leads from a rail to a row's node.
type branch struct {
	report.Join
	X string
}

// drawnSteps tells each incident, as far as the page has room.
func drawnSteps(incidents []*incident.Incident) (told [][]*report.ToldStep) {
	room := maxStepsDrawn
	for i, one := range incidents {
		steps := report.Tell(one)
		// A long incident leaves some room for each of the next few.
		reserved := min(room/2, 20*(len(incidents)-1-i))
		steps = steps[:min(len(steps), room-reserved)]
		told, room = append(told, steps), room-len(steps)
	}
	return told
}

// incidentRecords lists the records that the pictures open.
func incidentRecords(incidents []*incident.Incident) (ids []string) {
	for _, s := range slices.Concat(drawnSteps(incidents)...) {
		ids = append(ids, s.Records[:min(len(s.Records), recordsLinked)]...)
		for _, join := range s.Joins {
			ids = append(ids, join.Records()...)
		}
	}
	return ids
}

// Pictures lays out the incidents.
func (v *view) Pictures() (pictures []*picture) {
	for i, steps := range drawnSteps(v.Incidents) {
		p := &picture{Incident: v.Incidents[i], Undrawn: len(v.Incidents[i].Steps) - len(steps)}
		p.place(steps)
		v.describe(p.steps)
		p.fold()
		pictures = append(pictures, p)
	}
	return pictures
}

func (v *view) describe(steps []*placedStep) {
	for i, s := range steps {
		matched, plain := false, len(s.Findings) > 0
		for _, id := range s.Findings {
			f := v.byID[id]
			if f == nil || len(f.Rules) == 0 {
				plain = false
				continue
			}
			plain = plain && f.Rules[0].ID == programsRule
			if f.Rules[0].Role != finding.Consequence {
				matched = true
				if len(f.Claims) > 0 && slices.Contains(s.Records, f.Claims[0].Record) {
					s.Readings = slice.With(s.Readings, f.Assessment.Reading)
				}
			}
		}
		if plain && !s.Anchor {
			s.Sort = sortPlain
		} else if matched && s.Readings == nil && i > 0 && s.repeats(steps[i-1]) {
			s.Sort = sortRepeat
		}
	}
}

func (s *placedStep) repeats(other *placedStep) bool {
	return s.Action == other.Action && s.Outcome == other.Outcome && slices.Equal(s.Findings, other.Findings)
}

func (p *picture) place(steps []*report.ToldStep) {
	for _, s := range steps {
		itself := span{s.Number, s.Number}
		p.steps = append(p.steps, &placedStep{ToldStep: s, Lane: p.laneOf(s.Host), rail: -1, reach: itself, recorded: itself})
	}
	for _, s := range steps {
		for _, join := range s.Joins {
			if cause := p.causeOf(join); cause != nil {
				cause.reach = cause.reach.with(s.Number)
				if join.Basis == link.Recorded {
					cause.recorded = cause.recorded.with(s.Number)
				}
			}
		}
	}
	for _, s := range slices.SortedStableFunc(slices.Values(p.steps), func(a, b *placedStep) int { return a.reach.first - b.reach.first }) {
		if s.reach.first < s.reach.last {
			s.rail = s.Lane.take(s.reach)
		}
	}
	for _, l := range p.Lanes {
		l.first = p.columns
		p.columns += l.columns()
	}
	for _, l := range p.Lanes {
		width := float64(l.columns())
		l.X, l.Width, l.Middle = p.percent(float64(l.first)), p.percent(width), p.percent(float64(l.first)+width/2)
	}
	p.Width = p.columns * columnWidth
}

// causeOf is nil if the page has no room for the cause.
func (p *picture) causeOf(join report.Join) *placedStep {
	if join.Cause > len(p.steps) {
		return nil
	}
	return p.steps[join.Cause-1]
}

func (p *picture) laneOf(host string) *hostLane {
	if l := slice.Find(p.Lanes, func(l *hostLane) bool { return l.Name == host }); l != nil {
		return l
	}
	if len(p.Lanes) == maxLanes {
		p.Lanes[maxLanes-1].Name = "other hosts"
	} else {
		p.Lanes = append(p.Lanes, &hostLane{Name: host, Number: len(p.Lanes) + 1})
	}
	return p.Lanes[len(p.Lanes)-1]
}

func (l *hostLane) columns() int { return len(l.busyUntil) + 1 }

// take gives the first rail that is free for a span, or -1.
func (l *hostLane) take(needed span) int {
	free := slices.IndexFunc(l.busyUntil, func(busy int) bool { return busy < needed.first })
	if free >= 0 {
		l.busyUntil[free] = needed.last
	} else if len(l.busyUntil) < maxRails {
		free, l.busyUntil = len(l.busyUntil), append(l.busyUntil, needed.last)
	}
	return free
}

func (p *picture) percent(columns float64) string {
	return fmt.Sprintf("%.1f%%", 100*columns/float64(p.columns))
}

func (p *picture) x(s *placedStep) string {
	column := s.rail
	if column < 0 {
		column = len(s.Lane.busyUntil)
	}
	return p.percent(float64(s.Lane.first+column) + 0.5)
}

// fold makes the rows. A step with an effect outside its run stays in view.
func (p *picture) fold() {
	for end := len(p.steps); end > 0; {
		last, start := p.steps[end-1], end
		for start > 0 && p.steps[start-1].foldsWith(last) {
			start--
		}
		start = min(start, end-1)
		p.Rows, end = append(p.Rows, p.row(p.steps[start:end])), start
	}
	slices.Reverse(p.Rows)
}

func (s *placedStep) foldsWith(last *placedStep) bool {
	return s.Sort != "" && s.Sort == last.Sort && s.Host == last.Host && s.reach.first == s.Number && s.reach.last <= last.Number
}

func (p *picture) row(steps []*placedStep) *row {
	first, end := steps[0].Number, steps[len(steps)-1].Number
	r := &row{placedStep: steps[0], Picture: p, X: p.x(steps[0])}
	for _, s := range p.steps {
		if above, below := s.basisAfter(first-1), s.basisAfter(end); s.rail >= 0 && above+below != "" {
			r.Rails = append(r.Rails, rail{p.x(s), above, below})
		}
	}
	var programs []string
	for _, s := range steps {
		for _, join := range s.Joins {
			drawn := slices.ContainsFunc(r.Branches, func(b branch) bool { return b.Cause == join.Cause })
			inside := join.Cause >= first && join.Cause <= end
			if cause := p.causeOf(join); cause != nil && cause.rail >= 0 && !inside && !drawn {
				r.Branches = append(r.Branches, branch{join, p.x(cause)})
			}
		}
		if len(steps) > 1 {
			r.Folded, programs = append(r.Folded, p.row([]*placedStep{s})), slice.With(programs, cmp.Or(s.Program(), "a command"))
		}
	}
	r.Programs = words.List(programs, 6)
	return r
}

// basisAfter gives the surest of the step's links that pass from one row to the next, or "" if none does.
func (s *placedStep) basisAfter(number int) link.Basis {
	switch {
	case s.recorded.first <= number && number < s.recorded.last:
		return link.Recorded
	case s.reach.first <= number && number < s.reach.last:
		return link.Circumstantial
	}
	return ""
}

// stepView gives a row's template the page's findings too.
type stepView struct {
	*row
	Page *view
}

// Step prepares a row.
func (v *view) Step(r *row) stepView { return stepView{r, v} }
