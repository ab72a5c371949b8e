package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
)

// style is the part that a block plays. The values are the names of the DOCX styles.
type style string

const (
	title    style = "Title"
	subtitle style = "Subtitle"
	// front heads the summary and the contents. It starts a page, as firstAppendix does.
	front         style = "FrontHeading"
	entry         style = "TOC1"
	verdict       style = "Verdict"
	chapter       style = "Heading1"
	firstAppendix style = "FirstAppendix"
	appendix      style = "Appendix"
	section       style = "Heading2"
	item          style = "Heading3"
	body          style = "Normal"
	bullet        style = "ListBullet"
	numbered      style = "ListNumber"
	quote         style = "Evidence"
	notice        style = "Notice"
	// examiner is for what a person wrote and signed, where all else is written by code.
	examiner style = "Examiner"
	caption  style = "Caption"
)

// block is a paragraph or a table. HTML, DOCX and Markdown are three ways to write the same blocks.
type block struct {
	style style
	// lead is set in bold before the text, and cites after it.
	lead, text string
	cites      []string
	// anchor names a heading, or the one that an entry of the contents leads to.
	anchor string
	table  *table
	// isLegend is set for the key to colours and lines, which Markdown does not have.
	isLegend bool
}

type table struct {
	// header is empty for a table of names and values.
	header []string
	widths []int // in percent
	rows   [][]cell
	// isPicture is set for lanes, in which the cells are boxes and arrows.
	isPicture bool
}

type cell struct {
	lines []line
	// look is the paragraph style of a picture's box or arrow.
	look string
	span int
}

type document struct {
	*Contents
	answers.Quarantine
	byID   map[string]*finding.Finding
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

// A cell is given as one value or lines of them. A value may have one of these types.
type (
	lines    []any
	strong   string
	verbatim string
	aside    string
	led      struct{ lead, text string }
	// cited is findings to link to, and anchor the finding that a row is about.
	cited  []string
	anchor string
	// shape is a picture's box or arrow, across span lanes.
	shape struct {
		look  string
		span  int
		lines lines
	}
)

// line is a paragraph of a cell, with the name of its DOCX style.
type line struct {
	style, text string
	// lead is set in bold before the text.
	lead  string
	cites []string
}

const strongStyle, verbatimStyle, asideStyle, anchorStyle = "Strong", "Verbatim", "Aside", "Anchor"

func (t *table) row(values ...any) {
	row := make([]cell, len(values))
	for i, value := range values {
		row[i] = cell{lines: linesOf(value), span: 1}
		if s, isShape := value.(shape); isShape {
			row[i] = cell{linesOf(s.lines), s.look, s.span}
		}
	}
	t.rows = append(t.rows, row)
}

// linesOf makes each line inert, and leaves out the empty ones.
func linesOf(value any) (all []line) {
	l := line{}
	switch value := value.(type) {
	case lines:
		for _, part := range value {
			all = append(all, linesOf(part)...)
		}
		return all
	case cited:
		if len(value) == 0 {
			return nil
		}
		return []line{{cites: value}}
	case led:
		return []line{{lead: terminal.Safe(value.lead), text: terminal.Safe(value.text)}}
	case strong:
		l.style = strongStyle
	case verbatim:
		l.style = verbatimStyle
	case aside:
		l.style = asideStyle
	case anchor:
		l.style = anchorStyle
	}
	l.text = terminal.Safe(fmt.Sprint(value))
	if strings.TrimSpace(l.text) == "" {
		return nil
	}
	return []line{l}
}

// headings gives the header as a row.
func (t *table) headings() (row []cell) {
	for _, text := range t.header {
		row = append(row, cell{lines: linesOf(text), span: 1})
	}
	return row
}

// ranges writes F-001, F-002, F-003, F-007 as the runs F-001 to F-003, and F-007.
func ranges(ids []string) (runs [][]string) {
	number := func(id string) int {
		n, _ := strconv.Atoi(strings.TrimPrefix(id, "F-")) // any other id counts as 0, and stands alone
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

// document lays the report out: the client's half, and the technical half as its appendix.
func (c *Contents) document() []block {
	d := &document{Contents: c, Quarantine: c.QuarantineIn(c.Findings), byID: finding.ByID(c.Findings)}
	d.cover()
	d.summary()
	start := len(d.blocks)
	d.story()
	d.answers()
	d.remediation()
	d.indicators()
	d.leads()
	d.narratives()
	d.examined()
	d.technical()
	d.blocks = slices.Insert(d.blocks, start, contentsOf(d.blocks[start:])...)
	for i := range d.blocks {
		b := &d.blocks[i]
		b.lead, b.text = terminal.Safe(b.lead), terminal.Safe(b.text)
	}
	return d.blocks
}

// contentsOf numbers the chapters, letters the appendices, and lists them.
func contentsOf(blocks []block) []block {
	entries := []block{{style: front, text: "Contents"}}
	number, letter := 0, 'A'
	for i := range blocks {
		b := &blocks[i]
		switch b.style {
		case chapter:
			number++
			b.anchor, b.text = fmt.Sprint("chapter-", number), fmt.Sprintf("%d. %s", number, b.text)
		case appendix, firstAppendix:
			b.anchor, b.text = fmt.Sprintf("appendix-%c", letter), fmt.Sprintf("Appendix %c. %s", letter, b.text)
			letter++
		default:
			continue
		}
		entries = append(entries, block{style: entry, text: b.text, anchor: b.anchor})
	}
	return entries
}

// assumption goes beneath a time that rests on one.
func assumption(a record.Assumed) aside { return aside(strings.TrimSpace(a.Aside())) }

// stamps spells a time in UTC, and in the reader's zone if one was asked for.
func (d *document) stamps(t time.Time) []string {
	if d.Zone == nil || d.Zone == time.UTC || t.IsZero() {
		return []string{words.TimeCell(t)}
	}
	return []string{words.TimeCell(t), t.In(d.Zone).Format(time.DateTime + " MST")}
}

// when gives a time for a table, with the local one beneath it.
func (d *document) when(t time.Time) lines {
	stamps := d.stamps(t)
	return lines{stamps[0], aside(strings.Join(stamps[1:], ""))}
}

func (d *document) withheld(text string) string {
	if d.IsQuarantined(text) {
		return answers.Withheld
	}
	return text
}
