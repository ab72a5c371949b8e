package report

import (
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
)

// The picture fits half a page: time runs down, each machine has a lane, and further machines share the last.
// It is a table, so that it stays text, and can be edited, in every form of the report.
const maxLanes, maxBoxes, maxArrows = 4, 9, 8

// moment is a box in one lane, or an arrow to another.
type moment struct {
	time     time.Time
	from, to string
	look     string
	text     string
	assumed  record.Assumed
}

func (d *document) picture(events []answers.Event) {
	arrows := d.arrows()
	moments := slices.Concat(arrows, d.boxes(events))
	if len(moments) < 2 {
		return
	}
	slices.SortStableFunc(moments, func(a, b moment) int { return a.time.Compare(b.time) })
	var machines []string
	// A lane for where the intruder came from stands left of the host that they came to.
	for _, m := range slices.Concat(arrows, moments) {
		machines = slice.With(machines, m.from, m.to)
	}
	t := d.lanes(machines)
	var before time.Time
	for _, m := range moments {
		from, to := min(slices.Index(machines, m.from), maxLanes-1), min(slices.Index(machines, m.to), maxLanes-1)
		text := m.text
		switch isShared := len(machines) > maxLanes && max(from, to) == maxLanes-1; {
		case isShared && m.from == m.to:
			text = m.to + ": " + text
		case isShared:
			text = m.from + " to " + m.to + " " + text
		}
		if from < to {
			text += "\u00a0►"
		} else if from > to {
			text = "◄\u00a0" + text
		}
		row := slices.Repeat([]any{""}, len(t.widths))
		row[0], before = lines{d.clock(m.time, before), assumption(m.assumed)}, m.time
		left, right := min(from, to)+1, max(from, to)+1
		t.row(slices.Replace(row, left, right+1, any(shape{m.look, right - left + 1, lines{text}}))...)
	}
	d.tabulate(t, "")
	d.add(caption, "The intruder's path, and the worst that was done on each machine. The timeline has every finding.")
	legend := "Red is of high severity. A dashed arrow was logged only at its start."
	d.blocks = append(d.blocks, block{style: caption, text: legend, isLegend: true})
}

func (d *document) lanes(machines []string) *table {
	const timeWidth = 19
	t := &table{isPicture: true, header: []string{"Time (UTC)"}, widths: []int{timeWidth}}
	var shares int
	for i, name := range machines[:min(len(machines), maxLanes)] {
		share := 2
		if !slices.ContainsFunc(d.Coverage.Hosts, func(h *casefile.Host) bool { return h.Name == name }) {
			name, share = name+" (not examined)", 1
		}
		if i == maxLanes-1 && len(machines) > maxLanes {
			name, share = "Other machines", 2
		}
		t.header, t.widths = append(t.header, name), append(t.widths, share)
		shares += share
	}
	for i := 1; i < len(t.widths); i++ {
		t.widths[i] = t.widths[i] * (100 - timeWidth) / shares
	}
	return t
}

func (d *document) arrows() (moments []moment) {
	if d.Hosts == nil {
		return nil
	}
	for _, h := range d.Hosts.Path[:min(len(d.Hosts.Path), maxArrows)] {
		look := "Arrow"
		if h.Support == hosts.Weak {
			look = "Doubtful"
		}
		moments = append(moments, moment{h.Time, h.From, h.To, look, h.Means(), h.Assumed})
	}
	return moments
}

// boxes gives the most severe things that were done, each once on a host.
func (d *document) boxes(events []answers.Event) (moments []moment) {
	dated := slice.Filter(events, func(e answers.Event) bool { return !e.Time.IsZero() })
	groups := slice.Groups(dated, func(e answers.Event) [2]string { return [2]string{e.Host, d.reading(e)} })
	slices.SortStableFunc(groups, func(a, b []answers.Event) int { return severity.Rank(b[0].Severity) - severity.Rank(a[0].Severity) })
	for _, alike := range groups[:min(len(groups), maxBoxes)] {
		e := alike[0]
		m := moment{e.Time, e.Host, e.Host, "Box", d.reading(e), e.Assumed}
		if len(alike) > 1 {
			m.text += ", " + words.Count(len(alike), "time")
		}
		if severity.Rank(e.Severity) >= severity.Rank("high") {
			m.look = "Severe"
		}
		moments = append(moments, m)
	}
	return moments
}

// clock gives a time as when does, without each date that is the day of the time before.
func (d *document) clock(t, before time.Time) (cell lines) {
	earlier := d.stamps(before)
	for i, text := range d.stamps(t) {
		if day, rest, _ := strings.Cut(text, " "); !before.IsZero() && strings.HasPrefix(earlier[i], day) {
			text = rest
		}
		cell = append(cell, aside(text))
	}
	return cell
}
