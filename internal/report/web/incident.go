package web

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/report"
)

// An incident is drawn as a history of commits is: time runs down, each host has a lane, and a step that later ones are linked with
// keeps a rail in its lane until the last of them. Each row draws its own slice, so the picture needs no script, and survives any
// width and any page break.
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
	lane *hostLane
	// rail is -1 if it has none. last numbers the last step that is linked with it, and lastRecorded the last by a recorded link.
	rail, last, lastRecorded int
}

// row is one step, or a run of plain ones that is folded.
type row struct {
	*report.ToldStep
	Picture  *picture
	Lane     *hostLane
	X        string
	Rails    []rail
	Branches []branch
	Folded   []*row
	// Programs names what the folded steps ran.
	Programs string
}

// rail is the part of a rail that lies in one row. Above and Below are the bases that it stands for on each side of the node, if it is there.
type rail struct {
	X            string
	Above, Below link.Basis
	// Opened is the basis below once a folded row is open.
	Opened link.Basis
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
		p.fold(v.isPlain)
		pictures = append(pictures, p)
	}
	return pictures
}

// isPlain reports whether a step is a program that is of note only for having run in the incident.
func (v *view) isPlain(s *report.ToldStep) bool {
	return !s.Anchor && len(s.Findings) > 0 && !slices.ContainsFunc(s.Findings, func(id string) bool {
		f := v.byID[id]
		return f == nil || len(f.Rules) != 1 || f.Rules[0].ID != programsRule
	})
}

func (p *picture) place(steps []*report.ToldStep) {
	for _, s := range steps {
		p.steps = append(p.steps, &placedStep{ToldStep: s, lane: p.laneOf(s.Host), rail: -1})
		for _, join := range s.Joins {
			earlier := p.steps[join.Earlier-1]
			earlier.last = s.Number
			if join.Basis == link.Recorded {
				earlier.lastRecorded = s.Number
			}
		}
	}
	for _, s := range p.steps {
		if s.last > 0 {
			s.rail = s.lane.take(s.Number, s.last)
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

// take gives the first rail that is free from one step to another, or -1.
func (l *hostLane) take(from, until int) int {
	free := slices.IndexFunc(l.busyUntil, func(busy int) bool { return busy < from })
	if free >= 0 {
		l.busyUntil[free] = until
	} else if len(l.busyUntil) < maxRails {
		free, l.busyUntil = len(l.busyUntil), append(l.busyUntil, until)
	}
	return free
}

func (p *picture) percent(columns float64) string {
	return fmt.Sprintf("%.1f%%", 100*columns/float64(p.columns))
}

func (p *picture) x(s *placedStep) string {
	column := s.rail
	if column < 0 {
		column = len(s.lane.busyUntil)
	}
	return p.percent(float64(s.lane.first+column) + 0.5)
}

// fold makes the rows. A plain step is folded with its neighbours on its host only if no step after them is linked with it.
func (p *picture) fold(isPlain func(*report.ToldStep) bool) {
	for end := len(p.steps); end > 0; {
		start := end
		for start > 0 && isPlain(p.steps[start-1].ToldStep) && p.steps[start-1].last <= end && p.steps[start-1].Host == p.steps[end-1].Host {
			start--
		}
		start = min(start, end-1)
		p.Rows, end = append(p.Rows, p.row(p.steps[start:end])), start
	}
	slices.Reverse(p.Rows)
}

func (p *picture) row(steps []*placedStep) *row {
	first, end := steps[0], steps[len(steps)-1].Number
	r := &row{ToldStep: first.ToldStep, Picture: p, Lane: first.lane, X: p.x(first)}
	for _, s := range p.steps[:first.Number-1] {
		if s.rail >= 0 && s.last >= first.Number {
			r.Rails = append(r.Rails, rail{p.x(s), s.basisFrom(first.Number), s.basisFrom(end + 1), s.basisFrom(first.Number)})
		}
	}
	if first.rail >= 0 {
		r.Rails = append(r.Rails, rail{X: r.X, Below: first.basisFrom(end + 1)})
	}
	var programs []string
	for _, s := range steps {
		for _, join := range s.Joins {
			earlier := p.steps[join.Earlier-1]
			drawn := slices.ContainsFunc(r.Branches, func(b branch) bool { return b.Earlier == join.Earlier })
			if earlier.rail >= 0 && join.Earlier < first.Number && !drawn {
				r.Branches = append(r.Branches, branch{join, p.x(earlier)})
			}
		}
		if len(steps) > 1 {
			r.Folded, programs = append(r.Folded, p.row([]*placedStep{s})), slice.With(programs, cmp.Or(s.Program(), "a command"))
		}
	}
	r.Programs = words.List(programs, 6)
	return r
}

// basisFrom gives the surest of the links with the steps from this one on, or "" if there is none.
func (s *placedStep) basisFrom(number int) link.Basis {
	switch {
	case s.lastRecorded >= number:
		return link.Recorded
	case s.last >= number:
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
