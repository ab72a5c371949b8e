package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

// Markdown writes the report as GitHub-flavoured Markdown.
func (c *Contents) Markdown(w io.Writer) error {
	var out strings.Builder
	step, indent := 0, ""
	for _, b := range c.document() {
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
		marker := map[style]string{title: "# ", chapter: "## ", section: "### ", item: "#### ", bullet: "- ", notice: "> "}[b.style]
		if b.style == numbered {
			step++
			marker = fmt.Sprintf("%d. ", step)
		}
		indent = ""
		if b.style == bullet || b.style == numbered {
			indent = strings.Repeat(" ", len(marker))
		}
		out.WriteString(marker)
		if b.lead != "" {
			out.WriteString("**" + inert(b.lead) + "** ")
		}
		out.WriteString(inert(b.text))
		if len(b.cites) > 0 {
			out.WriteString(" (" + citation(b.cites, inert, strings.Clone) + ")")
		}
		out.WriteString("\n\n")
	}
	_, err := io.WriteString(w, strings.TrimSuffix(out.String(), "\n"))
	return err
}

func markdownTable(out *strings.Builder, t *table) {
	header := t.header
	if header == nil {
		header = []string{"Item", "Value"}
	}
	out.WriteString("| " + strings.Join(header, " | ") + " |\n|" + strings.Repeat("---|", len(header)) + "\n")
	for _, row := range t.rows {
		for _, cell := range row {
			parts := make([]string, len(cell))
			for i, l := range cell {
				parts[i] = inert(l.text)
				switch l.style {
				case verbatimStyle:
					parts[i] = code(l.text)
				case strongStyle:
					parts[i] = "**" + parts[i] + "**"
				}
			}
			out.WriteString("| " + strings.Join(parts, "<br>") + " ")
		}
		out.WriteString("|\n")
	}
	out.WriteString("\n")
}

var (
	backticks = regexp.MustCompile("`+")
	// A plain word means nothing to any Markdown reader, and none would make a link or an emoji of it.
	plainWord   = regexp.MustCompile(`^[("']*(?:[\pL\pN]+(?:[-'/_][\pL\pN]+)*|T?\d+(?:[,:]\d+)*(?:\.\d+){0,2})?[)"'.,;:?…]*$`)
	listMarker  = regexp.MustCompile(`^\d+[.)]$`)
	punctuation = regexp.MustCompile(`[.,;:]$`)
)

// inert puts every word that is not plain in a code span. Backslashes would not do: readers make links of escaped addresses too.
func inert(text string) string {
	var out, run []string
	flush := func() {
		if joined := strings.Join(run, " "); joined != "" {
			end := punctuation.FindString(joined)
			out, run = append(out, code(strings.TrimSuffix(joined, end))+end), nil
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
