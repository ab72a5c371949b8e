package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

var markdownMarkers = map[style]string{
	title: "# ", front: "## ", chapter: "## ", firstAppendix: "## ", appendix: "## ", section: "### ", item: "#### ",
	entry: "- ", bullet: "- ", notice: "> ", examiner: "> ",
}

// Markdown writes the report as GitHub-flavoured Markdown.
func (c *Contents) Markdown(w io.Writer) error {
	var out strings.Builder
	step, indent := 0, ""
	for _, b := range c.document() {
		if b.isLegend {
			continue
		}
		if b.table != nil {
			indent = ""
			markdownTable(&out, b.table)
			continue
		}
		if b.style == quote {
			fence := fenceFor(b.text, 3)
			fmt.Fprintf(&out, "%s%stext\n%[1]s%[3]s\n%[1]s%[2]s\n\n", indent, fence, b.text)
			continue
		}
		marker := markdownMarkers[b.style]
		if b.style == numbered {
			step++
			marker = fmt.Sprintf("%d. ", step)
		}
		indent = ""
		if b.style == bullet || b.style == numbered {
			indent = strings.Repeat(" ", len(marker))
		}
		out.WriteString(marker + markdownLead(b.lead) + markdownText(b))
		if len(b.cites) > 0 {
			out.WriteString(" (" + citation(b.cites, inert, strings.Clone) + ")")
		}
		out.WriteString("\n\n")
	}
	_, err := io.WriteString(w, strings.TrimSuffix(out.String(), "\n"))
	return err
}

func markdownLead(lead string) string {
	if lead == "" {
		return ""
	}
	return "**" + inert(lead) + "** "
}

func markdownText(b block) string {
	switch {
	case b.style == verdict:
		return "**" + inert(b.text) + "**"
	case b.style == entry:
		return strings.Replace(b.text, ".", `\.`, 1)
	case b.anchor != "":
		return b.text // a chapter's heading, which is our own
	}
	return inert(b.text)
}

func markdownTable(out *strings.Builder, t *table) {
	header := t.headings()
	if header == nil {
		header = (&table{header: []string{"Item", "Value"}}).headings()
	}
	markdownRow(out, header)
	out.WriteString("|" + strings.Repeat("---|", len(header)) + "\n")
	for _, row := range t.rows {
		markdownRow(out, row)
	}
	out.WriteString("\n")
}

func markdownRow(out *strings.Builder, row []cell) {
	for _, c := range row {
		parts := make([]string, len(c.lines))
		for i, l := range c.lines {
			parts[i] = markdownLead(l.lead) + inert(l.text) + citation(l.cites, inert, strings.Clone)
			switch l.style {
			case verbatimStyle:
				parts[i] = code(l.text)
			case strongStyle, anchorStyle:
				parts[i] = "**" + parts[i] + "**"
			}
		}
		out.WriteString("| " + strings.Join(parts, "<br>") + " " + strings.Repeat("| ", c.span-1))
	}
	out.WriteString("|\n")
}

var (
	backticks = regexp.MustCompile("`+")
	// A plain word means nothing to any Markdown reader, and none would make a link or an emoji of it.
	plainWord   = regexp.MustCompile(`^[("']*(?:[\pL\pN]+(?:[-'/_][\pL\pN]+)*|T?\d+(?:[,:]\d+)*(?:\.\d+){0,2})?[)"'.,;:?…]*$|^[►◄†]$`)
	listMarker  = regexp.MustCompile(`^\d+[.)]$`)
	parenthesis = regexp.MustCompile(`^\(([^()]+)\)$`)
	punctuation = regexp.MustCompile(`[.,;:]$`)
)

// inert puts every word that is not plain in a code span. Backslashes would not do: readers make links of escaped addresses too.
func inert(text string) string {
	var out, run []string
	flush := func() {
		if joined := strings.Join(run, " "); joined != "" {
			out, run = append(out, codeInProse(joined)), nil
		}
	}
	for i, word := range strings.Fields(text) {
		if plainWord.MatchString(word) && (i > 0 || !listMarker.MatchString(word)) {
			flush()
			out = append(out, word)
			continue
		}
		run = append(run, word)
		if punctuation.MatchString(word) {
			flush()
		}
	}
	flush()
	return strings.Join(out, " ")
}

// codeInProse leaves the sentence's own marks outside the span, so that a value can be copied from it.
func codeInProse(text string) string {
	end := punctuation.FindString(text)
	text = strings.TrimSuffix(text, end)
	if inner := parenthesis.FindStringSubmatch(text); inner != nil {
		return "(" + code(inner[1]) + ")" + end
	}
	return code(text) + end
}

// code keeps bars out of its spans, since one ends a table's cell even there.
func code(text string) string {
	parts := strings.Split(strings.TrimSpace(text), "|")
	for i := range parts {
		parts[i] = codeSpan(parts[i])
	}
	return strings.Join(parts, "&#124;")
}

func fenceFor(text string, length int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		length = max(length, len(run)+1)
	}
	return strings.Repeat("`", length)
}

func codeSpan(text string) string {
	fence := fenceFor(text, 1)
	switch {
	case text == "":
		return ""
	case len(fence) > 1:
		return fence + " " + text + " " + fence
	}
	return fence + text + fence
}
