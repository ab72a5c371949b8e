package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
)

// style is the part that a block plays. The values are the names of the DOCX styles.
type style string

const (
	title    style = "Title"
	chapter  style = "Heading1"
	section  style = "Heading2"
	item     style = "Heading3"
	body     style = "Normal"
	bullet   style = "ListBullet"
	numbered style = "ListNumber"
	quote    style = "Evidence"
	notice   style = "Notice"
)

// block is a paragraph or a table. Markdown and DOCX are two ways to write the same blocks.
type block struct {
	style style
	// lead is set in bold before the text, and cites after it.
	lead, text string
	cites      []string
	// anchor is the finding that a heading introduces.
	anchor string
	table  *table
}

type table struct {
	// header is empty for a table of names and values.
	header []string
	widths []int // in percent
	rows   [][][]line
}

type document struct {
	*Contents
	answers.Quarantine
	blocks []block
}

func (d *document) add(s style, text string) {
	d.blocks = append(d.blocks, block{style: s, text: text})
}

func (d *document) labelled(s style, lead, text string) {
	if text != "" {
		d.blocks = append(d.blocks, block{style: s, lead: lead, text: text})
	}
}

func (d *document) tell(s style, lead string, told answers.Statement) {
	d.blocks = append(d.blocks, block{style: s, lead: lead, text: told.Text, cites: told.Findings})
	d.labelled(quote, "", told.Quote)
}

// tabulate adds a table, or says none if it has no rows.
func (d *document) tabulate(t *table, none string) {
	if len(t.rows) > 0 {
		d.blocks = append(d.blocks, block{table: t})
	} else {
		d.labelled(body, "", none)
	}
}

func newTable(header string, widths ...int) *table {
	t := &table{widths: widths}
	if header != "" {
		t.header = strings.Split(header, "|")
	}
	return t
}

// A cell is one value or lines of them. A line may be strong or verbatim.
type (
	lines    []any
	strong   string
	verbatim string
)

// line is a paragraph of a cell, with the name of its DOCX character style.
type line struct{ style, text string }

const strongStyle, verbatimStyle = "Strong", "Verbatim"

// row makes each cell inert as it is added.
func (t *table) row(cells ...any) {
	row := make([][]line, len(cells))
	for i, cell := range cells {
		parts, several := cell.(lines)
		if !several {
			parts = lines{cell}
		}
		for _, part := range parts {
			l := line{text: terminal.Safe(fmt.Sprint(part))}
			switch part.(type) {
			case strong:
				l.style = strongStyle
			case verbatim:
				l.style = verbatimStyle
			}
			if strings.TrimSpace(l.text) != "" {
				row[i] = append(row[i], l)
			}
		}
	}
	t.rows = append(t.rows, row)
}

// ranges writes F-001, F-002, F-003, F-007 as the runs F-001 to F-003, and F-007.
func ranges(ids []string) (runs [][]string) {
	number := func(id string) (n int) {
		_, _ = fmt.Sscanf(id, "F-%d", &n) // any other id counts as 0, and stands alone
		return n
	}
	ids = slices.Compact(slices.SortedFunc(slices.Values(ids), func(a, b string) int { return number(a) - number(b) }))
	for start, end := 0, 1; start < len(ids); start, end = end, end+1 {
		for end < len(ids) && number(ids[end]) == number(ids[end-1])+1 {
			end++
		}
		if end-start > 2 {
			runs = append(runs, []string{ids[start], ids[end-1]})
			continue
		}
		for _, id := range ids[start:end] {
			runs = append(runs, []string{id})
		}
	}
	return runs
}

// citation spells findings' ids, each through link.
func citation(ids []string, link func(id string) string, text func(string) string) string {
	var parts []string
	for _, run := range ranges(ids) {
		parts = append(parts, link(run[0]))
		if len(run) > 1 {
			parts[len(parts)-1] += text(" to ") + link(run[1])
		}
	}
	return strings.Join(parts, text(", "))
}

func plainCitation(ids []string) string { return citation(ids, strings.Clone, strings.Clone) }

func (c *Contents) document() []block {
	d := &document{Contents: c, Quarantine: answers.QuarantineOf(c.Findings)}
	d.cover()
	d.answers()
	d.profiles()
	d.timeline()
	d.leads()
	d.response()
	d.sweeps()
	d.hosts()
	d.technical()
	for i := range d.blocks {
		b := &d.blocks[i]
		b.lead, b.text = terminal.Safe(b.lead), terminal.Safe(b.text)
	}
	return d.blocks
}

// Pending lists the findings in force that no examiner has approved, rejected or marked known good.
func (c *Contents) Pending() (ids []string) {
	for _, f := range c.Findings {
		if f.Stands() && c.Assessments[f.ID].Review.State.Pending() {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

func (d *document) cover() {
	d.add(title, "Forensic triage report")
	if d.Synthetic {
		d.labelled(notice, "Synthetic data.", "This case was made from demonstration data. Nothing in it happened.")
	}
	if d.Summary.Text != "" {
		d.tell(body, "What happened.", d.Summary)
	}
	var hosts, examiners []string
	for _, h := range d.Coverage.Hosts {
		hosts = append(hosts, h.Name)
	}
	for _, r := range d.Reviews {
		examiners = slice.With(examiners, r.Examiner.Name)
	}
	t := newTable("", 22, 78)
	t.row("Case", d.ID+", as of "+words.Time(d.Audit.Last))
	t.row("Hosts examined", cmp.Or(words.List(hosts, maxHostsNamed), "none"))
	t.row("Examiners", cmp.Or(words.List(examiners, 10), "none has signed a review"))
	t.row("Ledger head", verbatim(d.Head.Head))
	t.row("Key fingerprint", verbatim(d.Head.Signer()))
	d.tabulate(t, "")
	for _, text := range slices.Concat(d.Warnings, d.Models.Unfinished()) {
		d.labelled(notice, "Unfinished work.", text)
	}
	if pending := d.Pending(); len(pending) > 0 {
		d.tell(notice, "Not yet reviewed.",
			answers.Statement{Text: "No examiner has reviewed " + words.Count(len(pending), "finding") + ".", Findings: pending})
	}
}

func (d *document) answers() {
	d.add(chapter, "Your questions")
	t := newTable("Question|Answer", 42, 58)
	for _, q := range d.Questions {
		t.row(q.Question, strong(q.Short))
	}
	d.tabulate(t, "")
	d.add(body, "Each answer cites findings, such as F-001. The technical half ties each finding to bytes in the evidence. "+
		"Times are in UTC.")
	for _, q := range d.Questions {
		d.add(section, q.Question)
		d.tell(body, q.Short+".", q.Answer)
		for _, point := range q.Points {
			d.tell(bullet, "", point)
		}
		d.labelled(body, "Evidence that would settle what is open:", strings.Join(q.Settle, " "))
	}
}

// OutcomeInWords keeps "executed" from reading as "succeeded".
func OutcomeInWords(outcome string) string {
	plain := map[string]string{"executed": "took place", "dropped": "written, not seen to run", "unknown": "recorded"}
	return cmp.Or(plain[outcome], outcome)
}

var urgencyHeadings = map[string]string{answers.UrgentNow: "Now", answers.UrgentToday: "Today", answers.UrgentSoon: "In the next days"}

func (d *document) response() {
	d.add(chapter, "Indicators")
	if len(d.Indicators) > 0 {
		d.add(body, "Search other systems for these. One that is only named in a record was not seen to run or to be contacted, "+
			"and may be harmless; so may a file, since intruders use ordinary tools. "+
			"Private addresses, Windows' own files and what is marked known good are left out.")
	}
	t := newTable("Type|Value|Seen as|Findings", 10, 58, 17, 15)
	for _, i := range d.Indicators {
		value := lines{verbatim(words.Clip(i.Value, 500))}
		if i.File != "" {
			value = append(value, "of "+i.File)
		}
		t.row(string(i.Type), value, i.SeenInWords(), plainCitation(i.Findings))
	}
	d.tabulate(t, "The findings give no indicators.")

	d.add(chapter, "Remediation")
	if len(d.Remediation) == 0 {
		d.add(body, "No finding calls for action.")
	}
	for i, action := range d.Remediation {
		if i == 0 || action.Urgency != d.Remediation[i-1].Urgency {
			d.add(section, urgencyHeadings[action.Urgency])
		}
		d.tell(numbered, "", action.Statement)
	}
}

const maxHostsNamed = 10
