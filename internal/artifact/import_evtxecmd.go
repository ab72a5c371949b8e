package artifact

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/table"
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
	case payload != "" && !json.Valid([]byte(payload)):
		row.complain("Payload", row.Get("Payload"), errPayload)
		e.payload("", payload)
	default:
		evtxecmdPayload(e, "", json.RawMessage(payload), 0)
	}
	return []*record.Record{e.Record}
}

// evtxecmdPayload reads XML that has been turned into JSON: an attribute is @Name, and an element's own text is #text.
func evtxecmdPayload(e importedEvent, element string, value json.RawMessage, depth int) {
	const maxDepth = 8
	var named struct {
		Name *string `json:"@Name"`
		Text string  `json:"#text"`
	}
	if element == "Data" && json.Unmarshal(value, &named) == nil && named.Name != nil {
		e.payload(*named.Name, evtxecmdUnescape(named.Text))
		return
	}
	isNested := depth < maxDepth && eachMember(value, func(key string, member json.RawMessage) {
		if key == "" || key == "#text" {
			key = element
		}
		if !strings.HasPrefix(key, "@") {
			evtxecmdPayload(e, key, member, depth+1)
		}
	})
	if !isNested && depth > 1 {
		e.payload(element, evtxecmdUnescape(jsonText(value)))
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
