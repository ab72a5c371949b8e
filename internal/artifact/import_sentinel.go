package artifact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/table"
)

var _ = registerExport(importer{
	name: "sentinel", title: "Sentinel's SecurityEvent, Event and WindowsEvent tables",
	isHeader: func(c table.Columns) bool {
		return c.Has("EventID", "Computer") && columnStarting(c, "TimeGenerated") != ""
	},
	stamp: sentinelStamp,
}, sentinelEvent)

// columnStarting finds a column of times. The portal's CSV adds the zone to its name: "TimeGenerated [UTC]".
func columnStarting(c table.Columns, start string) string {
	i := slices.IndexFunc(c, func(name string) bool { return len(name) >= len(start) && strings.EqualFold(name[:len(start)], start) })
	if i < 0 {
		return ""
	}
	return c[i]
}

func sentinelStamp(row *importRow) stamp {
	s := stamp{computer: row.text("Computer"), column: columnStarting(row.Columns, "TimeGenerated")}
	if strings.HasSuffix(s.column, "]") && !strings.HasSuffix(s.column, "[UTC]") {
		s.local = row.text(s.column)
	}
	return s
}

// sentinelOwn lists the columns that are not the event's data: its System fields, and what Log Analytics adds or derives.
var sentinelOwn = strings.Fields(strings.ToLower(`
	EventID Computer Channel EventLog Provider EventSourceName Source Task EventCategory Level EventLevel EventLevelName Keywords Opcode
	Version EventRecordId Correlation SystemProcessId SystemThreadId SystemUserId EventData RawEventData ParameterXml RenderedDescription
	TenantId SourceSystem SourceComputerId EventOriginId MG ManagementGroupName Type TableName TimeCollected TimeCreatedUtc timestamp
	PartitionKey RowKey StorageAccount AzureDeploymentID AzureTableName Role Message UserName
	Activity Account AccountType SubjectAccount TargetAccount Process LogonTypeName`))

// kustoType is what a union adds to a column that has different types in its tables.
var kustoType = regexp.MustCompile(`_(string|dynamic|long|int|real|bool|guid|datetime)$`)

// kustoColumns visits a row's filled cells, under their names in the table.
func kustoColumns(row *importRow, visit func(name, text string)) {
	isFromCLI := row.Columns.Has("TableName") // which writes None for null
	for i, name := range row.Columns {
		text := row.Cells[i]
		if name == "" || text == "" || text == "None" && isFromCLI {
			continue
		}
		if strings.Contains(name, "_") {
			name = kustoType.ReplaceAllString(name, "")
		}
		visit(name, text)
	}
}

// sentinelAudits gives the words for the levels by which the older agent tells an audit's outcome.
var sentinelAudits = map[string]string{"8": "Audit Success", "16": "Audit Failure"}

func sentinelEvent(e *exportedEvent) {
	own := map[string]string{}
	var promoted [][2]string
	s := sentinelStamp(e.row)
	kustoColumns(e.row, func(name, text string) {
		switch key := strings.ToLower(name); {
		case slices.Contains(sentinelOwn, key):
			own[key] = strings.TrimSpace(text)
		case name != s.column && name[0] != '_' && !strings.HasSuffix(name, "CustomEntity") && !strings.HasSuffix(name, "]"):
			promoted = append(promoted, [2]string{name, text})
		}
	})
	e.system("Provider_Name", cmp.Or(own["eventsourcename"], own["provider"], own["source"]))
	e.system("EventID", own["eventid"])
	e.system("Version", own["version"])
	e.system("Keywords", own["keywords"])
	e.setLevel(cmp.Or(sentinelAudits[own["level"]], own["eventlevelname"]))
	e.system("Task", cmp.Or(own["task"], own["eventcategory"]))
	e.system("EventRecordID", own["eventrecordid"])
	e.system("Execution_ProcessID", own["systemprocessid"])
	e.system("Execution_ThreadID", own["systemthreadid"])
	e.system("Channel", cmp.Or(own["channel"], own["eventlog"]))
	e.system("Computer", s.computer)
	if strings.HasPrefix(own["systemuserid"], "S-") {
		e.system("Security_UserID", own["systemuserid"])
	}
	// A query may have left out both. These ids are then SecurityEvent's.
	if e.Get("Provider_Name") == "" && (e.id() == 1102 || e.id() >= 4608 && e.id() <= 6424) {
		e.system("Channel", "Security")
	}
	e.completeSource()
	e.addCell("EventData", own["eventdata"])
	if !e.hasPayload {
		for _, column := range promoted {
			e.data(column[0], column[1])
		}
	}
	e.addMessage(own["rendereddescription"])
	e.setStamp(s)
}
