package artifact

import (
	"html"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/daubert-dfir/daubert/internal/format/table"
	"github.com/daubert-dfir/daubert/internal/format/winevent"
)

// These exports hold the whole event. One that cannot be read gives no fields, and so is left out and named.

var _ = registerExport(importer{
	name: "event_xml", title: "Event Viewer's, wevtutil's and evtx_dump's XML", element: "Event",
	isHeader: func(table.Columns) bool { return true },
	confirm: func(head string) bool {
		return strings.Contains(head, "schemas.microsoft.com/win/2004/08/events/event") && strings.Contains(head, "<System>")
	},
	stamp: func(row *importRow) stamp {
		_, rest, _ := strings.Cut(row.Cells[0], "<Computer>")
		computer, _, _ := strings.Cut(rest, "<")
		return stamp{computer: html.UnescapeString(computer)}
	},
}, func(e *exportedEvent) {
	fields, _ := winevent.FromXML(e.row.Cells[0])
	e.add(fields)
})

var _ = registerExport(importer{
	name: "evtx_dump", title: "evtx_dump's JSON",
	isHeader: func(c table.Columns) bool { return c.Has("Event") && len(c) <= 2 }, // the other is Event_attributes
	confirm: func(head string) bool {
		return strings.Contains(head, "schemas.microsoft.com/win/2004/08/events/event") || strings.Contains(head, `"EventRecordID"`)
	},
	stamp: func(row *importRow) stamp {
		return stamp{computer: fastjson.GetString([]byte(row.Get("Event")), "System", "Computer")}
	},
}, func(e *exportedEvent) {
	fields, _ := winevent.FromJSON("Event", e.row.Get("Event"))
	e.add(fields)
})
