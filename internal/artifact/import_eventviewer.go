package artifact

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/cell"
	"github.com/daubert-dfir/daubert/internal/format/table"
)

var _ = registerExport(importer{
	name: "event_viewer_csv", title: "Event Viewer's CSV", ragged: true,
	isHeader: isViewerHeader,
	confirm:  hasViewerRow,
	stamp:    func(row *importRow) stamp { return viewerRowOf(row.Row).stamp() },
}, viewerEvent)

// viewerRow is one event. Event Viewer translates its header, so only their order tells the columns: level, time, source, id,
// category, any that the user has added, and the message, which has no heading.
type viewerRow struct{ level, time, source, id, computer, message string }

const viewerColumns = 5

var viewerComputer = []string{
	"Computer", "Ordinateur", "Equipo", "Computador", "Komputer", "Компьютер", "コンピューター", "计算机", "電腦", "컴퓨터",
}

func isViewerHeader(columns table.Columns) bool {
	const most = 20
	hasDigit := func(name string) bool { return strings.ContainsAny(name, "0123456789") }
	return len(headed(columns, columns)) >= viewerColumns && len(columns) <= most && !slices.ContainsFunc(columns, hasDigit)
}

// headed gives the cells of the columns that have a heading.
func headed(columns table.Columns, cells []string) []string {
	kept := make([]string, 0, len(columns))
	for i, text := range cells[:min(len(cells), len(columns))] {
		if columns[i] != "" {
			kept = append(kept, strings.TrimSpace(text))
		}
	}
	return kept
}

// viewerRowOf gives an empty row for one that has too few cells.
func viewerRowOf(row table.Row) viewerRow {
	cells := headed(row.Columns, row.Cells)
	if !row.Delimited || len(row.Cells) < len(row.Columns) || len(cells) < viewerColumns {
		return viewerRow{}
	}
	v := viewerRow{level: cells[0], time: cells[1], source: cells[2], id: cells[3]}
	v.message = strings.Join(row.Cells[len(row.Columns):], ",")
	if len(cells) > viewerColumns {
		v.computer = strings.TrimSpace(row.Get(viewerComputer...))
	}
	return v
}

// hasViewerRow looks for a row that has a time and an id in their places, and a message past the last heading.
func hasViewerRow(head string) (found bool) {
	reader := table.Reader{IsHeader: isViewerHeader, Ragged: true, Damaged: func(int, error) {}}
	// The head may end inside a message's quotes.
	_, _ = reader.Each(strings.NewReader(head+"\n\""), func(row table.Row) error {
		v := viewerRowOf(row)
		_, _, notTime := cell.Time(v.time, func() cell.Order { return cell.Unknown })
		_, notID := cell.Whole(v.id)
		isTime := notTime == nil || errors.Is(notTime, cell.ErrAmbiguous)
		found = found || isTime && notID == nil && v.source != "" && len(row.Cells) == len(row.Columns)+1
		return nil
	})
	return found
}

func (v viewerRow) stamp() stamp {
	s := stamp{computer: v.computer, column: "the time", local: v.time}
	if _, rest, found := strings.Cut(v.message, "\nUtcTime: "); found && v.source == Sysmon {
		utc, _, _ := strings.Cut(rest, "\n")
		s.utc = sysmonTime(v.id, utc)
	}
	return s
}

func viewerEvent(e *exportedEvent) {
	v := viewerRowOf(e.row.Row)
	if v.source == "" {
		return
	}
	e.system("Provider_Name", v.source)
	e.system("EventID", v.id)
	e.setLevel(v.level)
	e.system("Computer", v.computer)
	e.completeSource()
	// These logs take any provider's events, so only the file's name can tell them.
	name := strings.TrimSuffix(path.Base(e.row.in.Path), path.Ext(e.row.in.Path))
	e.system("Channel", classicLog(name))
	e.addMessage(v.message)
	e.setStamp(v.stamp())
}
