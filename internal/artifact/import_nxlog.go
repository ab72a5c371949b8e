package artifact

import (
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/cell"
	"github.com/daubert-dfir/daubert/internal/format/table"
)

// NXLog, and the script behind OTRF's later data sets, write an event's own data among their keys. Letter case tells the two apart.
var _ = registerExport(importer{
	name: "nxlog", title: "NXLog's and OTRF's JSON",
	isHeader: func(c table.Columns) bool {
		return c.Has("EventID", "Hostname") && (c.Has("Channel") || c.Has("SourceName")) && (c.Has("EventTime") || c.Has("TimeCreated"))
	},
	stamp: nxlogStamp,
}, nxlogEvent)

// nxlogSystem gives the System field of each key that is one, and "" for a key that the collector or Logstash adds.
var nxlogSystem = map[string]string{
	"SourceName": "Provider_Name", "ProviderGuid": "Provider_Guid", "EventID": "EventID", "Version": "Version", "Level": "Level",
	"Task": "Task", "TaskValue": "Task", "OpcodeValue": "Opcode", "Keywords": "Keywords", "RecordNumber": "EventRecordID",
	"ActivityID": "Correlation_ActivityID", "RelatedActivityID": "Correlation_RelatedActivityID", "LevelValue": "Level",
	"ExecutionProcessID": "Execution_ProcessID", "ExecutionThreadID": "Execution_ThreadID", "ThreadID": "Execution_ThreadID",
	"Channel": "Channel", "Hostname": "Computer", "UserID": "Security_UserID",

	"EventTime": "", "TimeCreated": "", "EventReceivedTime": "", "Message": "", "Category": "", "Opcode": "", "Severity": "",
	"SeverityValue": "", "SourceModuleName": "", "SourceModuleType": "", "ERROR_EVT_UNRESOLVED": "",
	"@timestamp": "", "@version": "", "host": "", "port": "", "tags": "", "type": "",
}

func nxlogEvent(e *exportedEvent) {
	row := e.row
	isNXLog := row.Columns.Has("EventTime")
	own := make([]int, 0, 64) // on the stack
	for i, key := range row.Columns {
		text := row.Cells[i]
		switch name, known := nxlogSystem[key]; {
		case key == "Level" && levels[strings.ToLower(text)] != "", strings.HasPrefix(key, "EventType") && isNXLogLevel(text):
			e.setLevel(text)
		case known && name != "":
			e.system(name, text)
		case known:
		case isNXLog && key == "ProcessID" && !row.Columns.Has("ExecutionProcessID"):
			e.system("Execution_ProcessID", text)
		case isNXLog && (key == "AccountName" || key == "Domain" || key == "AccountType") && row.Get("UserID") != "":
			// NXLog's look-up of UserID, which has taken the place of any field of that name.
		case text != "" || !row.Delimited:
			own = append(own, i)
		}
	}
	e.completeSource()
	message := row.Get("Message")
	for _, i := range own {
		e.data(row.Columns[i], nxlogUnescape(row.Cells[i], message))
	}
	e.addMessage(message)
	e.setStamp(nxlogStamp(row))
}

var xmlEntities = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&", "&quot;", `"`, "&apos;", "'")

// nxlogUnescape undoes the XML entities that some versions of NXLog leave in a value, if the message shows that they are not its own.
func nxlogUnescape(text, message string) string {
	if !strings.Contains(text, "&") || strings.Contains(message, text) {
		return text
	}
	if plain := xmlEntities.Replace(text); strings.Contains(message, plain) {
		return plain
	}
	return text
}

// isNXLogLevel tells NXLog's EventType from Sysmon's.
func isNXLogLevel(text string) bool {
	return text == strings.ToUpper(text) && levels[strings.ToLower(text)] != ""
}

// nxlogStamp never takes @timestamp for the event's time: it is when Logstash got the event, which can be minutes later.
func nxlogStamp(row *importRow) stamp {
	s := stamp{computer: row.text("Hostname"), column: "EventTime", local: row.text("EventTime")}
	if cell.HasZone(s.local) {
		return stamp{computer: s.computer, column: s.column}
	}
	if s.local == "" {
		// OTRF's script writes local time, on a clock of 12 hours, and may mark it Z.
		s.column, s.local = "TimeCreated", row.text("TimeCreated")
		if cell.HasZone(s.local) && !strings.HasSuffix(s.local, "Z") {
			return stamp{computer: s.computer, column: s.column}
		}
	}
	s.utc = sysmonTime(row.Get("EventID"), row.Get("UtcTime"))
	if received := row.Get("EventReceivedTime"); s.utc == "" && received != "" {
		s.utc, s.other = row.Get("@timestamp"), received
	}
	return s
}
