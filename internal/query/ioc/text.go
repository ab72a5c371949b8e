package ioc

import (
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/indicator"
)

var (
	commentLine = regexp.MustCompile(`^(?:#|//|;|--|==|\x60{3}|(?i:sep=.$))`)
	lineComment = regexp.MustCompile(`\s(?:#|//\s)`)
	bullet      = regexp.MustCompile(`^(?:[-*•·–]|\d{1,4}[.)])\s+`)
	typeLabel   = regexp.MustCompile(`^([\w -]{2,24}?) *[:=]\s*(\S.*)$`)
	// A path may hold spaces, so it runs to a file's extension, a wide gap, or the next path.
	pathEnd = regexp.MustCompile(`(?i)(\.[a-z][a-z0-9]{1,3})[ ,;]+[^\\]*$|(\.[a-z][a-z0-9]{1,3})[ ,;]+(?:[a-z]:\\|%|hk)|` +
		`()(?:\t|  |[,;] ?(?:[a-z]:\\|%|hk))`)
	word    = regexp.MustCompile(`"[^"]*"|\S*://[^\s|]*|[^\s,;|]+`)
	nextURL = regexp.MustCompile(`[,;](\w+://)`)
)

const (
	titleCause     = "it was taken for a title or heading; put it in quotes to sweep it as text"
	describesCause = "it stands in the description of another indicator; give it a line of its own to sweep it"
	withinCause    = "its line is sought only as a whole; give it a line of its own to sweep it"
)

// A line of more words than this that ends like a file's name is more likely a sentence.
const longestName = 2

// isBlank is true of an empty row and of a comment.
func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return strings.Trim(line, ",;\t\"|-: ") == "" || commentLine.MatchString(line) && line[0] != ';' || strings.HasPrefix(line, "; ")
}

// splitWords parts a line at spaces, commas, semicolons and bars, but not inside quotes or a URL.
func splitWords(line string) (found []string) {
	for _, w := range word.FindAllString(nextURL.ReplaceAllString(Refang(line), " $1"), -1) {
		if head, _, isURL := strings.Cut(w, "://"); isURL && w[0] != '"' {
			cut := strings.LastIndexAny(head, ",;|") + 1
			found, w = append(found, splitWords(head[:cut])...), w[cut:]
		}
		w = strings.TrimRight(w, ",;")
		bare := strings.TrimRight(w, sentenceEnds)
		if strings.HasPrefix(w, "(") || !strings.Contains(w, "(") && strings.HasSuffix(bare, ")") {
			w = strings.Trim(bare, "()")
		}
		if w != "" {
			found = append(found, w)
		}
	}
	return found
}

// readText reads each Markdown table by itself, and so the lines between them.
func (l *List) readText(lines []string) error {
	for start, end := 0, 0; start < len(lines) && !l.isFull(); start = end {
		inTable := isMarkdownRow(lines[start])
		for end < len(lines) && isMarkdownRow(lines[end]) == inTable {
			if inTable {
				lines[end] = tabbed(lines[end])
			}
			end++
		}
		indicators, unused := len(l.Indicators), len(l.Unused)
		if err := l.readSection(lines[start:end]); err != nil {
			return err
		}
		for i := range l.Indicators[indicators:] {
			l.Indicators[indicators+i].Line += start
		}
		for i := range l.Unused[unused:] {
			l.Unused[unused+i].Line += start
		}
	}
	return nil
}

func isMarkdownRow(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "|") && strings.HasSuffix(line[1:], "|")
}

// tabbed parts a Markdown row's cells with tabs. The rule under a header becomes an empty line.
func tabbed(row string) string {
	if isBlank(row) {
		return ""
	}
	row = strings.TrimSpace(row)
	cells := strings.Split(row[1:len(row)-1], "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return strings.Join(cells, "\t")
}

func (l *List) readSection(lines []string) error {
	if header := headerIn(lines); header >= 0 {
		l.readLines(lines[:header], true)
		return l.readTable(lines, header, nil)
	}
	if first, columns := columnsIn(lines); columns != nil {
		l.readLines(lines[:first], true)
		return l.readTable(lines, first, columns)
	}
	l.readLines(lines, false)
	return nil
}

// readLines reads lines that have no columns. Above a table, only those that start with an indicator are more than its title.
func (l *List) readLines(lines []string, aboveTable bool) {
	first := slices.IndexFunc(lines, func(line string) bool { return !isBlank(line) && slices.ContainsFunc(splitWords(line), isMeant) })
	for i := 0; i < len(lines) && !l.isFull(); i++ {
		line := bullet.ReplaceAllString(strings.TrimSpace(lines[i]), "")
		switch parts := splitWords(line); {
		case isBlank(line) || len(parts) == 0:
		case aboveTable && !isUnmistakable(parts[0]):
			l.leave(i+1, strings.Trim(line, ",;\t\""), "it stands above the table, so it was taken for a title")
		default:
			l.readLine(i+1, line, i < first)
		}
	}
}

func (l *List) readLine(number int, line string, mayBeTitle bool) {
	e := entry{line: number}
	if at := lineComment.FindStringIndex(line); at != nil && strings.Count(line[:at[0]], `"`)%2 == 0 {
		line, e.description = strings.TrimSpace(line[:at[0]]), strings.TrimLeft(line[at[0]:], " \t#/")
	}
	labelled := typeLabel.FindStringSubmatch(line)
	if labelled != nil && typeNamed(labelled[1]) != "" && !strings.HasPrefix(labelled[2], "//") {
		line, e.declared = labelled[2], typeNamed(labelled[1])
	}
	line = strings.TrimRight(line, ",;\t ")
	inner, quoted := unwrap(line)
	lower, parts := strings.ToLower(inner), splitWords(line)
	e.value = line
	switch {
	case quoted && mayBeTitle && isHeading(inner, false):
		l.leave(number, inner, "it was taken for the name of the column")
	case quoted || e.declared == indicator.Text || len(parts) == 0 || rangeShape.MatchString(Refang(line)):
		l.add(e)
	case rootedPath.MatchString(lower) || registryRoot.MatchString(lower):
		l.readPath(e)
	case len(parts) == 1 && isMeant(parts[0]):
		l.add(e)
	case isMeant(parts[0]) || slices.ContainsFunc(parts, isUnmistakable):
		l.readWords(e, parts)
	case e.declared == "" && isHeading(line, mayBeTitle && len(parts) > 1):
		l.leave(number, line, titleCause)
	default:
		l.add(e)
		if e.declared == "" {
			l.leaveWithin(number, line, parts)
		}
	}
}

// leaveWithin names the files and keys in a sentence, since "not seen" would be taken to hold for them too.
func (l *List) leaveWithin(number int, line string, parts []string) {
	whole, _ := shapeOf(line)
	for _, part := range parts {
		// A file's name or path may hold spaces.
		sort, meant := shapeOf(part)
		isSentence := whole == indicator.Text || whole == indicator.File && (sort != indicator.File || len(parts) > longestName)
		if meant && isSentence {
			l.leave(number, part, withinCause)
		}
	}
}

func isHeading(line string, mayBeTitle bool) bool {
	return mayBeTitle || strings.HasSuffix(line, ":") || strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]") ||
		typeNamed(line) != "" || slices.Contains(valueColumns, strings.TrimSuffix(plainName(line), "s"))
}

func (l *List) readPath(e entry) {
	for line := e.value; line != "" && !l.isFull(); {
		end := len(line)
		if at := pathEnd.FindStringSubmatchIndex(line); at != nil {
			end = max(at[3], at[5], at[7])
		}
		e.value, line = line[:end], strings.TrimLeft(line[end:], " \t,;")
		if lower := strings.ToLower(line); !rootedPath.MatchString(lower) && !registryRoot.MatchString(lower) {
			l.readWords(e, append([]string{e.value}, splitWords(line)...))
			return
		}
		l.add(e)
	}
}

// readWords takes the first run of indicators on a line. The words around it describe them.
func (l *List) readWords(e entry, parts []string) {
	start := max(0, slices.IndexFunc(parts, isMeant))
	end := start + 1
	for end < len(parts) && (isMeant(parts[end]) || parts[end][0] == '"' && parts[start][0] == '"') {
		end++
	}
	if end-start == 1 && start == 1 && typeNamed(parts[0]) != "" {
		parts, start, end = parts[1:], 0, 1
	}
	if around := strings.Trim(strings.Join(slices.Concat(parts[:start], parts[end:]), " "), "-–: "); around != "" {
		e.description = strings.TrimSpace(around + " " + e.description)
	}
	for _, e.value = range parts[start:end] {
		l.add(e)
	}
	for _, part := range parts[end:] {
		sort, _ := shapeOf(part)
		isPlace := sort == indicator.Registry || sort == indicator.Path && rootedPath.MatchString(strings.ToLower(part))
		if isPlace || isUnmistakable(part) {
			l.leave(e.line, part, describesCause)
		}
	}
}
