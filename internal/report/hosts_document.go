package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
)

// maxRowsPrinted keeps the chapter on hosts to a few pages.
const maxRowsPrinted = 40

func (d *document) hosts() {
	p := d.Hosts
	if p == nil || len(p.Ranked) == 0 {
		return
	}
	d.add(appendix, "Hosts")
	if p.First != nil {
		d.tell(body, "First host:", answers.Told(p.First.Note))
		for _, doubt := range p.First.Doubts {
			d.tell(bullet, "", answers.Told(doubt))
		}
	}
	d.path(p)
	d.ranking(p.Ranked)
	if len(p.Rare) > 0 {
		d.add(section, "Rare services, tasks, autostarts and hashes")
		d.add(body, "Each is counted among the hosts whose evidence shows items of its kind. What is rare is worth a look, "+
			"and is often harmless.")
	}
	t := newTable("Kind|Item|On hosts|Findings", 11, 50, 26, 13)
	for _, r := range p.Rare[:min(len(p.Rare), maxRowsPrinted)] {
		t.row(r.Kind, lines{verbatim(r.Name), verbatim(r.Value)},
			lines{strong(fmt.Sprintf("%d of %d", r.On, r.Of)), strings.Join(r.Hosts, ", ")}, cited(r.Findings))
	}
	d.tabulate(t, "")
}

func (d *document) path(p *hosts.Picture) {
	d.add(section, "The intruder's path")
	t := newTable("Hop|Time (UTC)|Move, and why it is taken for the intruder's|Rests on", 7, 13, 54, 26)
	for _, h := range p.Path {
		told := lines{strong(h.From + " to " + h.To), words.Sentence(h.Means()), h.Text}
		grounds := lines{string(h.Support) + " support", cited(h.Findings)}
		for _, doubt := range h.Doubts {
			told = append(told, "Doubt: "+doubt.Text)
		}
		for _, id := range h.Records {
			grounds = append(grounds, verbatim(id))
		}
		t.row(h.Number, lines{d.when(h.Time), assumption(h.Assumed)}, told, grounds)
	}
	if len(p.Path) > 0 {
		d.add(body, "A hop is an incident's logon from another machine, or its step that was aimed at one.")
	}
	d.tabulate(t, "No logon from one machine to another is taken for an intruder's.")
	for _, limit := range p.Limits {
		d.add(bullet, limit)
	}
}

func (d *document) ranking(ranked []hosts.Host) {
	d.add(section, "Hosts, the most urgent first")
	t := newTable("Host|Earliest sign (UTC)|Why|Identity and clock", 23, 13, 32, 32)
	quiet := 0
	for _, h := range ranked {
		if len(t.rows) >= maxRowsPrinted && h.State == hosts.NothingFound {
			quiet++
			continue
		}
		var reasons, about lines
		for _, reason := range h.Reasons {
			reasons = append(reasons, reason.Text, cited(reason.Findings))
		}
		for _, note := range h.Identity {
			about = append(about, note.Text)
		}
		about = append(about, "Time zone: "+cmp.Or(h.Zone, "not in the evidence")+".")
		if len(h.Clock) > 0 {
			about = append(about,
				fmt.Sprintf("%s of the clock; the last: %s.", words.Count(len(h.Clock), "change"), h.Clock[len(h.Clock)-1]))
		}
		var earliest lines
		if h.State != hosts.NothingFound {
			earliest = lines{d.when(h.Earliest), assumption(h.Assumed)}
		}
		t.row(lines{strong(h.Name), answers.StateInWords(h.State)}, earliest, reasons, about)
	}
	d.tabulate(t, "")
	if quiet > 0 {
		d.add(body, "Nothing was found on "+words.Count(quiet, "more host")+", which the JSON report lists.")
	}
}
