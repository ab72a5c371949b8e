package artifact

import (
	"errors"
	"regexp"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/table"
	"github.com/daubert-dfir/daubert/internal/format/winevent"
)

var _ = registerImport(importer{
	name: "evtxecmd", title: "EvtxECmd's CSV", platform: Windows, kinds: []*Kind{Event}, stamp: computerIn("Computer"), revision: 1,
	needs: []string{"EventId"},
	isHeader: func(c table.Columns) bool {
		return c.Has("EventRecordId", "TimeCreated", "EventId", "Provider", "Channel", "Computer")
	},
	records: evtxecmdRecords,
})

var (
	evtxecmdLevels   = map[string]string{"LogAlways": "0", "Critical": "1", "Error": "2", "Warning": "3", "Info": "4", "Verbose": "5"}
	evtxecmdKeywords = map[string]string{"Audit success": "0x8020000000000000", "Audit failure": "0x8010000000000000"}
	errPayload       = errors.New("the event's data is not whole JSON, as when a spreadsheet cuts a cell at 32,767 characters")
	errNoPayload     = errors.New("the file lacks this column, so rules cannot see the events' data")
)

func evtxecmdRecords(row *importRow) []*record.Record {
	e := newImportedEvent(row.time("TimeCreated"), row.text("Computer"), row.text("Channel"), row.text("Provider"))
	row.copyWhole(&e.Fields, "EventID", "EventId", "EventRecordID", "EventRecordId", "Execution_ProcessID", "ProcessId",
		"Execution_ThreadID", "ThreadId")
	e.Fields.AddText("Level", evtxecmdLevels[row.text("Level")])
	e.Fields.AddText("Keywords", evtxecmdKeywords[row.text("Keywords")])
	row.copyText(&e.Fields, "Security_UserID", "UserId")
	switch payload := row.text("Payload"); {
	case !row.Columns.Has("Payload"):
		row.complain("Payload", row.Get("Payload"), errNoPayload)
		row.copyText(&e.Fields, "UserName", "UserName", "RemoteHost", "RemoteHost", "ExecutableInfo", "ExecutableInfo")
		for _, n := range "123456" {
			row.copyText(&e.Fields, "PayloadData"+string(n), "PayloadData"+string(n))
		}
	case payload == "":
	case !withJSON(payload, func(value *fastjson.Value) { evtxecmdPayload(e, "", value, 0) }):
		row.complain("Payload", row.Get("Payload"), errPayload)
		e.payload("", payload)
	}
	return []*record.Record{e.Record}
}

// evtxecmdPayload reads XML that has been turned into JSON: an attribute is @Name, and an element's own text is #text.
func evtxecmdPayload(e importedEvent, element string, value *fastjson.Value, depth int) {
	const maxDepth = 8
	isNested := value.Type() == fastjson.TypeObject || value.Type() == fastjson.TypeArray
	switch name := value.GetStringBytes("@Name"); {
	case element == "Data" && name != nil:
		e.payload(string(name), evtxecmdUnescape(winevent.Text(value.Get("#text"))))
	case isNested && depth < maxDepth:
		visitMembers(value, func(key string, member *fastjson.Value) {
			if key == "" || key == "#text" {
				key = element
			}
			if !strings.HasPrefix(key, "@") {
				evtxecmdPayload(e, key, member, depth+1)
			}
		})
	case depth > 1:
		e.payload(element, evtxecmdUnescape(winevent.Text(value)))
	}
}

// evtxecmdUnescape undoes the XML entities that EvtxECmd leaves, since it escapes a value twice.
// A value with a bare <, > or & was not escaped, so its entities are its own.
func evtxecmdUnescape(text string) string {
	if !strings.Contains(text, "&") || strings.ContainsAny(text, "<>") {
		return text
	}
	if len(xmlEntity.FindAllStringIndex(text, -1)) != strings.Count(text, "&") {
		return text
	}
	return xmlEntities.Replace(text)
}

var xmlEntity = regexp.MustCompile(`&(?:lt|gt|amp|quot|apos);`)
