package artifact

import (
	"cmp"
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
		b := beatOf(row)
		defer b.release()
		return stamp{computer: cmp.Or(b.get("winlog.computer_name"), b.get("computer_name"))}
	},
}, beatEvent)

// beat is one document, whose objects are parsed when they are first asked for.
type beat struct {
	table.Row
	objects map[string]*fastjson.Value
	parsers []*fastjson.Parser
}

// beatOf also takes a hit as Elasticsearch returns it.
func beatOf(row *importRow) *beat {
	b := &beat{Row: row.Row, objects: map[string]*fastjson.Value{}}
	if source := row.Get("_source"); source != "" {
		b.Row = table.Row{}
		eachMember(source, func(key string, value *fastjson.Value) {
			b.Columns, b.Cells = append(b.Columns, key), append(b.Cells, winevent.Text(value))
		})
	}
	return b
}

func (b *beat) release() {
	for _, parser := range b.parsers {
		jsonParsers.Put(parser)
	}
}

// get gives the text at a dotted path, and an object or a list as JSON.
func (b *beat) get(path string) string {
	top, rest, isNested := strings.Cut(path, ".")
	if !isNested || b.Get(top) == "" {
		return b.Get(path)
	}
	if b.objects[top] == nil {
		parser := jsonParsers.Get()
		b.parsers = append(b.parsers, parser)
		b.objects[top], _ = parser.Parse(b.Get(top)) // what is no object has no members
	}
	value := b.objects[top]
	for key := range strings.SplitSeq(rest, ".") {
		value = value.Get(key)
	}
	return winevent.Text(value)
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

// beatMoved gives the fields that Winlogbeat's modules move out of event_data.
var beatMoved = map[string][]string{
	"Sysmon": {
		"ProcessGuid", "process.entity_id", "ProcessId", "process.pid", "Image", "process.executable",
		"CommandLine", "process.command_line", "CurrentDirectory", "process.working_directory",
		"OriginalFileName", "process.pe.original_file_name",
		"ParentProcessGuid", "process.parent.entity_id", "ParentProcessId", "process.parent.pid",
		"ParentImage", "process.parent.executable", "ParentCommandLine", "process.parent.command_line",
		"SourceIp", "source.ip", "SourcePort", "source.port", "DestinationIp", "destination.ip", "DestinationPort", "destination.port",
		"DestinationHostname", "destination.domain", "Protocol", "network.transport", "QueryName", "dns.question.name",
	},
	"Sysmon 7":      {"ImageLoaded", "file.path"},
	"Sysmon 8":      {"SourceImage", "process.executable"},
	"Sysmon 10":     {"SourceImage", "process.executable"},
	"Sysmon 11":     {"TargetFilename", "file.path"},
	"Security 4624": beatLogon,
	"Security 4625": beatLogon,
	"Security 4688": {
		"NewProcessName", "process.executable", "CommandLine", "process.command_line", "ParentProcessName", "process.parent.executable",
	},
	"PowerShell 4104": {"ScriptBlockText", "powershell.file.script_block_text", "ScriptBlockId", "powershell.file.script_block_id"},
}

var beatLogon = []string{
	"IpAddress", "source.ip", "IpPort", "source.port", "WorkstationName", "source.domain", "ProcessName", "process.executable",
}

func beatEvent(e *exportedEvent) {
	b := beatOf(e.row)
	defer b.release()
	if fields, err := winevent.FromXML(cmp.Or(b.get("event.original"), b.get("xml"))); err == nil && len(fields) > 0 {
		e.add(fields)
		return
	}
	for _, place := range beatSystem {
		e.system(place[0], cmp.Or(b.get(place[1]), b.get(place[2])))
	}
	e.setLevel(strings.Trim(cmp.Or(b.get("winlog.keywords"), b.get("keywords")), `["]`))
	e.setLevel(cmp.Or(b.get("log.level"), b.get("level")))
	e.completeSource()
	data := cmp.Or(b.get("winlog.event_data"), b.get("winlog.user_data"), b.get("event_data"), b.get("user_data"), "{}")
	fields, _ := winevent.FromJSON("EventData", data) // it is part of a row that is JSON
	beatData(e, fields)
	e.addMessage(b.get("message"))
	if b.get("message") != "" && e.Get("Provider_Name") == Sysmon {
		return // its message has given them all
	}
	log := ShortChannel(e.Get("Channel"))
	for pair := range slices.Chunk(slices.Concat(beatMoved[log+" "+e.Get("EventID")], beatMoved[log]), 2) {
		if text := b.get(pair[1]); text != "" {
			e.fillIn(pair[0], text)
		}
	}
}

// beatData turns param1, param2 and so on back into the unnamed Data elements that they were.
func beatData(e *exportedEvent, fields []winevent.Field) {
	unnamed := map[int]string{}
	for _, f := range fields {
		digits, isNumbered := strings.CutPrefix(f.Name, "param")
		if isNumbered && hasUnnamedData(e.Get("Provider_Name")) {
			number, _ := strconv.Atoi(digits)
			unnamed[number] += f.Text
		} else if f.Name != "xml_name" {
			e.data(f.Name, f.Text)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(unnamed)) {
		e.data("Data", unnamed[number])
	}
}
