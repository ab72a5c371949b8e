package report

import (
	"fmt"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/query/sweep"
)

// maxSweepRows bounds each list of a sweep in a document. The JSON report has them whole.
const maxSweepRows = 1000

// SweepPart is as much of a sweep as a document shows.
type SweepPart struct {
	*sweep.Sweep
	Found, Missed []sweep.Result
	// Notices says what a reader must know before trusting it.
	Notices []string
}

// SweepParts prepares the sweeps, newest first.
func (c *Contents) SweepParts() (parts []SweepPart) {
	for _, s := range c.Sweeps {
		p := SweepPart{Sweep: s, Found: s.Seen(), Missed: s.NotSeen()}
		if s.Outdated {
			p.Notices = append(p.Notices, sweep.OutdatedNotice)
		}
		if max(len(p.Found), len(p.Missed), len(s.Unused)) > maxSweepRows {
			p.Notices = append(p.Notices, "Each list here ends after "+words.Count(maxSweepRows, "entry")+". The JSON report has them all.")
		}
		p.Found, p.Missed = p.Found[:min(len(p.Found), maxSweepRows)], p.Missed[:min(len(p.Missed), maxSweepRows)]
		parts = append(parts, p)
	}
	return parts
}

// Refused is the first entries of the list that were not swept, in words.
func (p SweepPart) Refused() (lines []string) {
	for _, u := range p.Unused[:min(len(p.Unused), maxSweepRows)] {
		lines = append(lines, fmt.Sprintf("Line %d, %s: %s.", u.Line, u.Text, u.Cause))
	}
	return lines
}

// SweepCaveat keeps a match from reading as a finding.
func (*Contents) SweepCaveat() string {
	return "A match shows that a record holds the value, not that anything ran or connected. Sweeps feed none of the answers."
}

func (d *document) sweeps() {
	if len(d.Sweeps) == 0 {
		return
	}
	d.add(appendix, "Indicator sweeps")
	d.add(body, d.SweepCaveat())
	for _, p := range d.SweepParts() {
		d.add(section, p.ID+": "+p.List)
		for _, text := range p.Notices {
			d.add(notice, text)
		}
		d.add(body, fmt.Sprintf("%s Swept by %s at %s. The list's SHA-256 is %s.", p.Summary(), p.Author, words.TimeCell(p.Time), p.SHA256))
		t := newTable("Indicator|Seen in|First and last (UTC)|Records", 38, 22, 15, 25)
		for _, r := range p.Found {
			var places, period lines
			for _, shown := range r.Records {
				places = append(places, verbatim(shown.ID))
			}
			for _, file := range r.Files {
				places = append(places, verbatim(file.Path))
			}
			if !r.First.IsZero() {
				period = lines{d.when(r.First), d.when(r.Last), assumption(r.Assumed)}
			}
			t.row(lines{verbatim(words.Clip(r.Value, 500)), r.Remarks()}, lines{strong(r.Amount()), r.HostNames(maxHostsNamed)}, period, places)
		}
		d.tabulate(t, "")
		var missed []string
		for _, r := range p.Missed {
			missed = append(missed, words.Clip(r.Value, 200))
		}
		if len(missed) > 0 {
			d.add(item, "Not seen")
			d.add(quote, strings.Join(missed, ", "))
		}
		d.bullets("Not swept", p.Refused())
		d.bullets("Limits", p.Limits)
	}
}

func (d *document) bullets(heading string, texts []string) {
	if len(texts) > 0 {
		d.add(item, heading)
	}
	for _, text := range texts {
		d.add(bullet, text)
	}
}
