package artifact

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/table"
)

// Event Viewer translates its header, so only their order tells the columns: level, time, source, id, category,
// any that the user has added, and the message, which has no heading.
const (
	viewerLevel = iota
	viewerTime
	viewerSource
	viewerID
	viewerColumns = 5
)

var (
	// viewerStart is a header without digits, and a row that starts with a level, a time, a source and an id.
	viewerStart = regexp.MustCompile(`(?m)^[^\d\n]+\n[\s,;"]*[^\d\n,;\t]+[,;\t]"?[^\n;\t]{0,5}\d[-/.][^\n;\t]{6,40}[,;\t]` +
		`[^\n,;\t]+[,;\t]"?\d{1,5}"?[,;\t]`)
	viewerComputer = []string{"Computer", "Ordinateur", "Equipo", "Computador", "コンピューター", "计算机", "電腦", "컴퓨터", "Компьютер", "Komputer"}
)

var _ = registerExport(importer{
	name: "event_viewer_csv", title: "Event Viewer's CSV", ragged: true,
	isHeader: func(c table.Columns) bool {
		const most = 20
		hasDigit := func(name string) bool { return name == "" || strings.ContainsAny(name, "0123456789") }
		return len(c) >= viewerColumns && len(c) <= most && !slices.ContainsFunc(c, hasDigit)
	},
	confirm: hasViewerRow,
	stamp:   viewerStamp,
}, viewerEvent)

// hasViewerRow looks for a first row that has one cell more than the header.
func hasViewerRow(head string) bool {
	start := viewerStart.FindStringIndex(head)
	if start == nil {
		return false
	}
	found := false
	reader := table.Reader{IsHeader: func(c table.Columns) bool { return len(c) >= viewerColumns }, Ragged: true}
	// The head may end inside the message's quotes.
	_, _ = reader.Each(strings.NewReader(head[start[0]:]+`"`), func(row table.Row) error {
		found = found || len(row.Cells) == len(row.Columns)+1
		return nil
	})
	return found
}

func viewerMessage(row *importRow) string {
	return strings.Join(row.Cells[min(len(row.Columns), len(row.Cells)):], ",")
}

func viewerStamp(row *importRow) stamp {
	if !row.Delimited || len(row.Cells) < len(row.Columns) {
		return stamp{}
	}
	s := stamp{computer: row.text(viewerComputer...), column: row.Columns[viewerTime], local: strings.TrimSpace(row.Cells[viewerTime])}
	if _, rest, found := strings.Cut(viewerMessage(row), "\nUtcTime: "); found && row.Cells[viewerSource] == Sysmon {
		utc, _, _ := strings.Cut(rest, "\n")
		s.utc = sysmonTime(row.Cells[viewerID], utc)
	}
	return s
}

func viewerEvent(e *exportedEvent) {
	s, cells := viewerStamp(e.row), e.row.Cells
	if s.local == "" {
		return
	}
	e.system("Provider_Name", strings.TrimSpace(cells[viewerSource]))
	e.system("EventID", cells[viewerID])
	e.setLevel(cells[viewerLevel])
	e.system("Computer", s.computer)
	e.completeSource()
	// These logs take any provider's events, so only the file's name can tell them.
	name := strings.TrimSuffix(path.Base(e.row.in.Path), path.Ext(e.row.in.Path))
	e.system("Channel", classicLog(name))
	e.addMessage(viewerMessage(e.row))
	e.setStamp(s)
}
