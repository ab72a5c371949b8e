package ioc

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/format/table"
)

// The names of columns, as plainName gives them. Of several, the earliest here is taken.
var (
	valueColumns       = strings.Fields("value indicatorvalue iocvalue observablevalue indicator ioc observable indicators iocs")
	typeColumns        = strings.Fields("type indicatortype ioctype observabletype valuetype kind category indicator ioc")
	descriptionColumns = strings.Fields("description comment comments note notes context details title threat malware")
)

// layout says what each column of a table is for.
type layout struct {
	// values gives, for each column that holds indicators, the name of their type, if it has one.
	values            map[int]string
	label, describing int
	// separator is set for a table without a header, whose columns were worked out from their cells.
	separator rune
	// columns is the header. named marks those columns that have been named as not swept.
	columns table.Columns
	named   map[int]bool
}

// contextColumn matches the names of columns that tell who saw an indicator or wrote of it, and not what the intruder used.
var contextColumn = regexp.MustCompile(`^(?:host|hosts|hostname|computer|device|machine|source|sources|author|record)$|` +
	`victim|affected|asset|endpoint|internal|seenon|seenby|report|analyst|ref|link|feed|contact|ticket|case|version`)

func columnNamed(columns table.Columns, names []string, not int) int {
	for _, name := range names {
		if i := slices.IndexFunc(columns, func(own string) bool { return plainName(own) == name }); i >= 0 && i != not {
			return i
		}
	}
	return -1
}

// layoutOf reads a header. Beside a column of values, a host or file column tells where one was seen, so only hashes are taken whole.
func layoutOf(columns table.Columns) *layout {
	value := columnNamed(columns, valueColumns, -1)
	t := &layout{values: map[int]string{}, label: -1, describing: columnNamed(columns, descriptionColumns, -1)}
	t.columns, t.named = columns, map[int]bool{}
	if value >= 0 {
		t.values[value], t.label = "", columnNamed(columns, typeColumns, value)
	}
	for i, name := range columns {
		if sort := typeNamed(name); sort == anyHash || value < 0 && sort != "" && sort != indicator.Text {
			t.values[i] = name
		}
	}
	return t
}

var headers = table.Reader{IsHeader: func(columns table.Columns) bool {
	return len(layoutOf(columns).values) > 0 && !slices.ContainsFunc(columns, isMeant)
}}

// headerIn gives the index of the header among the first lines, or -1.
func headerIn(lines []string) int {
	const deepest = 50
	top := lines[:min(len(lines), deepest)]
	isHeader := func(line string) bool { return headers.Header([]byte(line)) != nil }
	for i, line := range top {
		// Feeds put their header in a comment, which then has as many columns as the next line.
		bare, commented := strings.CutPrefix(line, "#")
		columns := headers.Header([]byte(bare))
		named := slice.Filter(columns, func(name string) bool { return name != "" })
		switch {
		case len(named) == 0:
		case len(named) == 1 && slices.ContainsFunc(top[i+1:], isHeader):
		case !commented || len(named) > 1 && i+1 < len(lines) && len(cellsOf(lines[i+1], separatorOf(bare))) == len(columns):
			return i
		}
	}
	return -1
}

func separatorOf(line string) rune {
	return slices.MaxFunc([]rune{'\t', ';', ','}, func(a, b rune) int { return len(cellsOf(line, a)) - len(cellsOf(line, b)) })
}

func cellsOf(line string, separator rune) []string {
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma, reader.LazyQuotes = separator, true
	cells, _ := reader.Read() // a line that cannot be parted has no cells
	return cells
}

// columnsIn works out, from its first rows, a table that has no header in words that are known here.
// It gives nil for lines that are no table, or that hold nothing but indicators.
func columnsIn(lines []string) (first int, t *layout) {
	const sampled = 200
	var sample []int
	for i := 0; i < len(lines) && len(sample) < sampled; i++ {
		if !isBlank(lines[i]) && (len(sample) > 0 || startsTable(lines[i])) {
			sample = append(sample, i)
		}
	}
	if len(sample) == 0 {
		return 0, nil
	}
	t = &layout{values: map[int]string{}, label: -1, describing: -1, separator: separatorOf(lines[sample[0]])}
	type tally struct{ filled, meant, labels int }
	var columns []tally
	parted := 0
	for _, i := range sample {
		cells := cellsOf(lines[i], t.separator)
		cells = cells[:min(len(cells), sampled)]
		if len(cells) > 1 {
			parted++
		}
		columns = append(columns, make([]tally, max(0, len(cells)-len(columns)))...)
		for n, cell := range cells {
			cell = strings.TrimSpace(cell)
			if cell != "" {
				columns[n].filled++
			}
			if typeNamed(cell) != "" {
				columns[n].labels++
			} else if isValue(cell) {
				columns[n].meant++
			}
		}
	}
	best := -1
	for n, c := range columns {
		switch {
		case c.filled == 0:
		case t.label < 0 && 2*c.labels > c.filled:
			t.label = n
		case 2*c.meant > c.filled:
			t.values[n] = ""
			if best < 0 || c.meant > columns[best].meant {
				best = n
			}
		case t.describing < 0 || best >= 0 && t.describing < best:
			t.describing = n
		}
	}
	if best < 0 && t.label >= 0 && t.label+1 < len(columns) {
		best = t.label + 1
	}
	if best < 0 || 2*parted <= len(sample) || t.label < 0 && t.describing < 0 {
		return 0, nil
	}
	if t.label >= 0 {
		t.values = map[int]string{best: ""}
	}
	return sample[0], t
}

// isValue is false for a description that happens to end in a file's name.
func isValue(cell string) bool {
	sort, meant := shapeOf(cell)
	return meant && (sort != indicator.File || !strings.Contains(cell, " "))
}

// startsTable is true of a row with an indicator in it, or with the name of a type beside something else.
func startsTable(line string) bool {
	cells := slices.DeleteFunc(cellsOf(line, separatorOf(line)), func(cell string) bool { return cell == "" })
	labelled := len(cells) > 1 && slices.ContainsFunc(cells, func(cell string) bool { return typeNamed(cell) != "" })
	return labelled || slices.ContainsFunc(cells, isMeant)
}

// readTable reads from the line at index first on. That is the header unless t is given.
func (l *List) readTable(lines []string, first int, t *layout) error {
	body, shift, reader := slices.Clone(lines[first:]), first, headers
	if t != nil {
		body, shift = append([]string{"\x01" + string(t.separator) + "\x01"}, body...), first-1
		reader.IsHeader = func(columns table.Columns) bool { return len(columns) == 2 }
	}
	body[0] = strings.TrimPrefix(body[0], "#")
	reader.Ragged = true
	reader.Damaged = func(line int, cause error) { l.leave(line+shift, lines[line+shift-1], cause.Error()) }
	_, err := reader.Each(strings.NewReader(strings.Join(body, "\n")), func(row table.Row) error {
		if t == nil {
			t = layoutOf(row.Columns)
		}
		if line := lines[row.Line+shift-1]; !l.isFull() && !strings.HasPrefix(line, "# ") && !strings.HasPrefix(line, "//") {
			l.readRow(t, row.Cells, row.Line+shift, line)
		}
		return nil
	})
	return err
}

func (l *List) readRow(t *layout, cells []string, number int, line string) {
	at := func(i int) string {
		if i < 0 || i >= len(cells) {
			return ""
		}
		return strings.TrimSpace(cells[i])
	}
	used := false
	for i := range cells {
		label, holdsValues := t.values[i]
		if value := at(i); holdsValues && !slices.Contains([]string{"", "na", "none", "null", "unknown"}, plainName(value)) {
			if label == "" {
				label = at(t.label)
			}
			used = true
			l.addLabelled(entry{line: number, value: value, description: at(t.describing)}, label)
		} else if t.separator != 0 && isUnmistakable(value) {
			l.leave(number, value, describesCause)
		} else if i < len(t.columns) && value != "" {
			used = l.readOtherCell(t, i, entry{line: number, value: value, description: at(t.describing)}) || used
		}
	}
	if !used {
		l.leave(number, line, "the row has no value in a column of indicators")
	}
}

// readOtherCell takes an address, name or hash from a column that is not known to hold indicators, such as "Resolved IP".
// A column that only gives context is named once as not swept.
func (l *List) readOtherCell(t *layout, column int, e entry) (used bool) {
	parts, name := splitWords(e.value), plainName(t.columns[column])
	if len(parts) == 0 || !isUnmistakable(parts[0]) {
		return false
	}
	if !contextColumn.MatchString(name) && !slices.Contains(descriptionColumns, name) {
		l.addCell(e)
		return true
	}
	if !t.named[column] {
		t.named[column] = true
		l.leave(e.line, e.value, "its column, "+words.Clip(t.columns[column], 60)+`, was taken for context; rename it to sweep it`)
	}
	return false
}
