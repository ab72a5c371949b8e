package report

import (
	"cmp"
	"fmt"
	"html"
	"strings"

	"github.com/daubert-dfir/daubert/internal/casefile"
)

var htmlTags = map[style]string{title: "h1", front: "h2", chapter: "h2", firstAppendix: "h2", appendix: "h2", section: "h3", item: "h4"}

// Paper gives the report as HTML, with casefile.HeadMark where the ledger's head goes. Its classes are named as the DOCX styles are.
func (c *Contents) Paper() string {
	var out strings.Builder
	for _, b := range c.document() {
		if b.table != nil {
			htmlTable(&out, b.table)
		} else {
			htmlParagraph(&out, b)
		}
	}
	return strings.ReplaceAll(out.String(), html.EscapeString(c.Head.Head), casefile.HeadMark)
}

// place is an anchor's id. The explorer has the bare ones.
func place(id string) string { return "paper-" + html.EscapeString(id) }

func htmlLink(id, text string) string {
	return `<a href="#` + place(id) + `">` + html.EscapeString(text) + `</a>`
}

func htmlCitation(ids []string) string {
	return citation(ids, func(id string) string { return htmlLink(id, id) }, strings.Clone)
}

func htmlLead(lead string) string {
	if lead == "" {
		return ""
	}
	return "<b>" + html.EscapeString(lead) + "</b> "
}

func htmlParagraph(out *strings.Builder, b block) {
	tag, text, id := cmp.Or(htmlTags[b.style], "p"), html.EscapeString(b.text), ""
	if b.style == entry {
		text = htmlLink(b.anchor, b.text)
	} else if b.anchor != "" {
		id = ` id="` + place(b.anchor) + `"`
	}
	if len(b.cites) > 0 {
		text += ` <span class="Citation">[` + htmlCitation(b.cites) + "]</span>"
	}
	fmt.Fprintf(out, "<%s class=\"%s\"%s>%s</%[1]s>\n", tag, b.style, id, htmlLead(b.lead)+text)
}

func htmlTable(out *strings.Builder, t *table) {
	class := "ReportTable"
	if t.isPicture {
		class = "Picture"
	}
	fmt.Fprintf(out, `<div class="%s"><table><colgroup>`, class)
	for _, percent := range t.widths {
		fmt.Fprintf(out, `<col width="%d%%">`, percent)
	}
	out.WriteString("</colgroup>")
	if t.header != nil {
		out.WriteString("<thead>")
		htmlRow(out, "th", t.headings())
		out.WriteString("</thead>")
	}
	for _, row := range t.rows {
		htmlRow(out, "td", row)
	}
	out.WriteString("</table></div>\n")
}

func htmlRow(out *strings.Builder, tag string, row []cell) {
	out.WriteString("<tr>")
	for _, c := range row {
		if c.look == "" {
			out.WriteString("<" + tag + ">")
		} else {
			fmt.Fprintf(out, `<%s class="%s" colspan="%d">`, tag, c.look, c.span)
		}
		for _, l := range c.lines {
			switch {
			case l.style == anchorStyle:
				fmt.Fprintf(out, `<p class="%s" id="%s">`, l.style, place(l.text))
			case l.style != "":
				fmt.Fprintf(out, `<p class="%s">`, l.style)
			default:
				out.WriteString("<p>")
			}
			out.WriteString(htmlLead(l.lead) + html.EscapeString(l.text) + htmlCitation(l.cites) + "</p>")
		}
		out.WriteString("</" + tag + ">")
	}
	out.WriteString("</tr>\n")
}
