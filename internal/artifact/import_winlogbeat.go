package artifact

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/daubert-dfir/daubert/internal/format/table"
	"github.com/daubert-dfir/daubert/internal/format/winevent"
)

var _ = registerExport(importer{
	name: "winlogbeat", title: "Winlogbeat's JSON",
	isHeader: func(c table.Columns) bool {
		return c.Has("@timestamp", "winlog") || c.Has("@timestamp", "log_name", "source_name", "event_id") || c.Has("_index", "_source")
	},
	confirm: func(head string) bool { return strings.Contains(head, `"computer_name"`) },
	stamp: func(row *importRow) stamp {
		return stamp{computer: cmp.Or(beatOf(row).get("winlog.computer_name"), row.Get("computer_name"))}
	},
}, beatEvent)

// beat is one document, whose objects are parsed when they are first asked for.
type beat struct {
	members map[string]string
	parsed  map[string]*fastjson.Value
}

// beatOf also takes a hit as Elasticsearch returns it.
func beatOf(row *importRow) beat {
	b := beat{map[string]string{}, map[string]*fastjson.Value{}}
	for i, key := range row.Columns {
		b.members[key] = row.Cells[i]
	}
	eachMember([]byte(b.members["_source"]), func(key string, value json.RawMessage) { b.members[key] = jsonText(value) })
	return b
}

// get gives the text at a dotted path, and an object or a list as JSON.
func (b beat) get(path string) string {
	top, rest, isNested := strings.Cut(path, ".")
	if !isNested || b.members[top] == "" {
		return b.members[path]
	}
	if b.parsed[top] == nil {
		b.parsed[top], _ = fastjson.Parse(b.members[top]) // what is no object has no members
	}
	switch value := b.parsed[top].Get(strings.Split(rest, ".")...); {
	case value == nil || value.Type() == fastjson.TypeNull:
		return ""
	case value.Type() == fastjson.TypeString:
		return string(value.GetStringBytes())
	default:
		return value.String()
	}
}

// beatSystem gives each System field's place since version 7, and before it.
var beatSystem = [][3]string{
	{"Provider_Name", "winlog.provider_name", "source_name"}, {"Provider_Guid", "winlog.provider_guid", "provider_guid"},
	{"EventID", "winlog.event_id", "event_id"}, {"Version", "winlog.version", "version"},
	{"TimeCreated_SystemTime", "@timestamp"}, {"EventRecordID", "winlog.record_id", "record_number"},
	{"Correlation_ActivityID", "winlog.activity_id", "activity_id"},
	{"Execution_ProcessID", "winlog.process.pid", "process_id"}, {"Execution_ThreadID", "winlog.process.thread.id", "thread_id"},
	{"Channel", "winlog.channel", "log_name"}, {"Computer", "winlog.computer_name", "computer_name"},
	{"Security_UserID", "winlog.user.identifier", "user.identifier"},
}

// beatMoved gives the fields that Winlogbeat's modules move out of event_data, for an export without messages to give them back.
var beatMoved = map[string][]string{
	"Sysmon": {
		"ProcessGuid", "process.entity_id", "ProcessId", "process.pid", "Image", "process.executable", "CommandLine", "process.command_line",
		"CurrentDirectory", "process.working_directory", "OriginalFileName", "process.pe.original_file_name",
		"ParentProcessGuid", "process.parent.entity_id", "ParentProcessId", "process.parent.pid",
		"ParentImage", "process.parent.executable", "ParentCommandLine", "process.parent.command_line",
		"SourceIp", "source.ip", "SourcePort", "source.port", "DestinationIp", "destination.ip", "DestinationPort", "destination.port",
		"DestinationHostname", "destination.domain", "Protocol", "network.transport", "QueryName", "dns.question.name",
	},
	"Sysmon 7":      {"ImageLoaded", "file.path"},
	"Sysmon 8":      {"SourceImage", "process.executable"},
	"Sysmon 10":     {"SourceImage", "process.executable"},
	"Sysmon 11":     {"TargetFilename", "file.path"},
	"Security 4624": {"IpAddress", "source.ip", "IpPort", "source.port", "WorkstationName", "source.domain", "ProcessName", "process.executable"},
	"Security 4625": {"IpAddress", "source.ip", "IpPort", "source.port", "WorkstationName", "source.domain", "ProcessName", "process.executable"},
	"Security 4688": {"NewProcessName", "process.executable", "CommandLine", "process.command_line", "ParentProcessName", "process.parent.executable"},

	"PowerShell 4104": {"ScriptBlockText", "powershell.file.script_block_text", "ScriptBlockId", "powershell.file.script_block_id"},
}

func beatEvent(e *exportedEvent) {
	b := beatOf(e.row)
	if fields, err := winevent.FromXML(cmp.Or(b.get("event.original"), b.get("xml"))); err == nil && len(fields) > 0 {
		e.add(fields)
		return
	}
	for _, place := range beatSystem {
		e.system(place[0], cmp.Or(b.get(place[1]), b.get(place[2])))
	}
	for _, keyword := range jsonItems(cmp.Or(b.get("winlog.keywords"), b.get("keywords"))) {
		e.setLevel(keyword)
	}
	e.setLevel(cmp.Or(b.get("log.level"), b.get("level")))
	e.completeSource()
	data := cmp.Or(b.get("winlog.event_data"), b.get("winlog.user_data"), b.get("event_data"), b.get("user_data"), "{}")
	fields, _ := winevent.FromJSON("EventData", data) // it is part of a row that is JSON
	beatData(e, fields)
	e.addMessage(b.get("message"))
	log := ShortChannel(e.Get("Channel"))
	for pair := range slices.Chunk(slices.Concat(beatMoved[log+" "+e.Get("EventID")], beatMoved[log]), 2) {
		if text := b.get(pair[1]); text != "" && b.get("message") == "" {
			e.fillIn(pair[0], text)
		}
	}
}

// beatData turns param1, param2 and so on back into the unnamed Data elements that they were.
func beatData(e *exportedEvent, fields []winevent.Field) {
	unnamed := map[int]string{}
	for _, f := range fields {
		number, err := strconv.Atoi(strings.TrimPrefix(f.Name, "param"))
		if err == nil && hasUnnamedData(e.Get("Provider_Name")) {
			unnamed[number] = f.Text
		} else if f.Name != "xml_name" {
			e.data(f.Name, f.Text)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(unnamed)) {
		e.data("Data", unnamed[number])
	}
}
