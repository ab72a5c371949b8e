package web

import (
	"slices"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
)

// pathDrawing has a lane for each machine and, from left to right, an arrow for each hop.
type pathDrawing struct {
	Width, Height, Left int
	Lanes               []lane
	Arrows              []arrow
	// More counts the hops that are only in the table.
	More int
}

type lane struct {
	Name, About string
	Collected   bool
	// Y is its height, and Held the place from which the intruder is on it.
	Y, Held int
}

type arrow struct {
	hosts.Hop
	// The line runs from Y to Neck, and the head from there to Tip. Label is the height of the text beside it.
	X, Y, Neck, Tip, Label int
}

const (
	maxHopsDrawn                        = 12
	laneLeft, laneTop, laneGap, minStep = 230, 74, 58, 130
	minDrawingWidth                     = 1100
)

// PathDrawing lays the path out, or gives nil if there is none.
func (v *view) PathDrawing() *pathDrawing {
	hops := v.Contents.Hosts.Path[:min(len(v.Contents.Hosts.Path), maxHopsDrawn)]
	if len(hops) == 0 {
		return nil
	}
	d := &pathDrawing{Left: laneLeft, Width: max(minDrawingWidth, laneLeft+40+minStep*len(hops)),
		More: len(v.Contents.Hosts.Path) - len(hops)}
	place := func(name string, collected bool, held int) int {
		i := slices.IndexFunc(d.Lanes, func(l lane) bool { return l.Name == name && l.Collected == collected })
		if i < 0 {
			i = len(d.Lanes)
			d.Lanes = append(d.Lanes, lane{name, v.standing(name, collected), collected, laneTop + laneGap*i, held})
		}
		return d.Lanes[i].Y
	}
	for i, h := range hops {
		a := arrow{Hop: h, X: laneLeft + 50 + i*(d.Width-laneLeft-50)/len(hops)}
		a.Y = place(h.From, h.FromCollected, a.X-30)
		to, down := place(h.To, h.ToCollected, a.X), 1
		if to < a.Y {
			down = -1
		}
		a.Tip, a.Neck, a.Label = to-3*down, to-13*down, to-down*laneGap/2
		d.Arrows = append(d.Arrows, a)
	}
	d.Height = laneTop + laneGap*len(d.Lanes) - laneGap/2
	return d
}

func (v *view) standing(name string, collected bool) string {
	i := slices.IndexFunc(v.Contents.Hosts.Ranked, func(h hosts.Host) bool { return h.Name == name })
	switch {
	case !collected || i < 0:
		return "not collected"
	case v.Contents.Hosts.Ranked[i].IsFirst:
		return "first host, " + answers.StateInWords(v.Contents.Hosts.Ranked[i].State)
	}
	return answers.StateInWords(v.Contents.Hosts.Ranked[i].State)
}

// Noted prepares a note on hosts.
func (v *view) Noted(note hosts.Note) statementView { return v.Told(answers.Told(note)) }

// The first of a long list get their record into the page.
const hopsLinked, rareLinked = 100, 20

// hostRecords lists the records that the view of hosts links to.
func hostRecords(p *hosts.Picture) (ids []string) {
	if p == nil {
		return nil
	}
	var notes []hosts.Note
	if p.First != nil {
		notes = append(append(notes, p.First.Note), p.First.Doubts...)
	}
	for _, h := range p.Path[:min(len(p.Path), hopsLinked)] {
		notes = append(append(notes, h.Note), h.Doubts...)
	}
	for _, note := range notes {
		ids = append(ids, note.Records[:min(len(note.Records), recordsLinked)]...)
	}
	for _, r := range p.Rare[:min(len(p.Rare), rareLinked)] {
		ids = append(ids, r.Record)
	}
	return ids
}

// RareKinds lists the kinds of item that are rare.
func (v *view) RareKinds() (kinds []string) {
	for _, r := range v.Contents.Hosts.Rare {
		kinds = slice.With(kinds, r.Kind)
	}
	return kinds
}

// RareIsLinked reports whether the page can show the record of the rare item at this place.
func (v *view) RareIsLinked(i int) bool { return v.Live || i < rareLinked }
