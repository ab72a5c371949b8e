package artifact

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/cell"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/format/winevent"
)

// exportedEvent builds the record of an exported event, with each value spelled as our own reading of the log spells it.
type exportedEvent struct {
	importedEvent
	row *importRow
	// hasPayload is set once the export has given some of the event's own data.
	hasPayload bool
}

func newExportedEvent(row *importRow) *exportedEvent {
	r := &record.Record{Kind: Event.Name, Fields: row.spare}
	return &exportedEvent{importedEvent: importedEvent{r}, row: row}
}

// registerExport declares one way of exporting Windows events.
func registerExport(m importer, read func(*exportedEvent)) *Artifact {
	m.platform, m.kinds = Windows, []*Kind{Event}
	m.records = func(row *importRow) []*record.Record {
		e := newExportedEvent(row)
		read(e)
		if e.Get("EventID") == "" {
			row.in.Damaged("line %d was left out: it is not a whole event", row.Line)
			return nil
		}
		e.Host = e.Get("Computer")
		return []*record.Record{e.Record}
	}
	return registerImport(m)
}

var classicLogs = []string{"Security", "System", "Application"}

// classicLog gives the one of those that has this name in any letter case, or "".
func classicLog(name string) string {
	for _, log := range classicLogs {
		if strings.EqualFold(log, name) {
			return log
		}
	}
	return ""
}

// system adds a field of the System element, unless it is empty or the event has it.
func (e *exportedEvent) system(name, text string) {
	if text == "" || record.Index(&e.Fields, name) >= 0 {
		return
	}
	switch name {
	case "EventID", "EventRecordID":
		if n, err := cell.Whole(text); err == nil {
			e.Fields.AddUint(name, n)
		}
		return
	case "TimeCreated_SystemTime":
		e.setTime(e.row.parseTime(name, text))
		return
	case "Keywords":
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			text = fmt.Sprintf("%#x", uint64(n))
		}
	case "Channel": // NXLog writes it as its configuration does
		text = cmp.Or(classicLog(text), text)
	}
	e.Fields.AddText(name, respell(name, text))
}

func (e *exportedEvent) setTime(t time.Time) {
	e.Time = t
	e.Fields.AddTime("TimeCreated_SystemTime", t)
}

// setStamp comes last, so that what it assumed does not stand before the event's own data.
func (e *exportedEvent) setStamp(s stamp) {
	t, assumed := e.row.when(e.Record, s)
	e.setTime(t)
	e.Fields.AddText("time_assumed", assumed)
}

func (e *exportedEvent) data(name, text string) {
	e.payload(name, respell(name, text))
	e.hasPayload = true
}

// fillIn adds a field of the event's data that it does not have yet.
func (e *exportedEvent) fillIn(name, text string) {
	name = evtx.PayloadName(name)
	if record.Index(&e.Fields, name) < 0 {
		e.payload(name, respell(name, text))
	}
}

func (e *exportedEvent) add(fields []winevent.Field) {
	for _, f := range fields {
		if f.System {
			e.system(f.Name, f.Text)
		} else {
			e.data(f.Name, f.Text)
		}
	}
}

// addCell adds the XML or JSON in a cell. One that is not whole is kept as text.
func (e *exportedEvent) addCell(column, text string) {
	var fields []winevent.Field
	var err error
	if strings.HasPrefix(text, "<") {
		fields, err = winevent.FromXML(text)
	} else if text != "" {
		fields, err = winevent.FromJSON("EventData", text)
	}
	e.add(fields)
	if err != nil {
		e.row.complain(column, text, err)
		e.data("Data", text)
	}
}

func (e *exportedEvent) id() int {
	id, _ := strconv.Atoi(e.Get("EventID")) // an event without one is left out
	return id
}

// providerLogs gives the one log of the providers that rules name, for an export that leaves it out.
var providerLogs = map[string]string{
	Auditing: "Security", "Service Control Manager": "System", "PowerShell": "Windows PowerShell",
	"Application Error": "Application", "MsiInstaller": "Application", "ESENT": "Application",
	Sysmon: "/Operational", windowsDefender.name: "/Operational", "Microsoft-Windows-TaskScheduler": "/Operational",
	"Microsoft-Windows-PowerShell": "/Operational", "Microsoft-Windows-WMI-Activity": "/Operational",
	"Microsoft-Windows-Bits-Client": "/Operational", "Microsoft-Windows-WinRM": "/Operational",
	"Microsoft-Windows-TerminalServices-LocalSessionManager":     "/Operational",
	"Microsoft-Windows-TerminalServices-RemoteConnectionManager": "/Operational",
}

// completeSource works out the provider from the log, or the log from the provider.
func (e *exportedEvent) completeSource() {
	e.system("Provider_Name", providerOf(e.Get("Channel"), uint64(e.id())))
	provider := e.Get("Provider_Name")
	log := providerLogs[provider]
	if strings.HasPrefix(log, "/") {
		log = provider + log
	}
	for _, classic := range classicLogs {
		if provider != "" && providerOf(classic, uint64(e.id())) == provider {
			log = classic
		}
	}
	e.system("Channel", log)
}

// addMessage takes from the rendered message the fields that the export has lost. The message itself is kept only where it
// says more than the fields do, since its stock phrases would match rules and searches that the event does not.
func (e *exportedEvent) addMessage(message string) {
	provider := e.Get("Provider_Name")
	fields, complete := winevent.FromMessage(provider, e.id(), message)
	for _, f := range fields {
		if f.Name != "Data" || !e.hasPayload {
			e.fillIn(f.Name, f.Text)
		}
	}
	switch {
	case message == "" || complete || e.hasPayload:
	case hasUnnamedData(provider):
		e.payload("Data", message)
	default:
		e.payload("Message", message)
	}
}

// hasUnnamedData tells the providers from before Vista, which have no manifest to name their data.
func hasUnnamedData(provider string) bool {
	return !strings.HasPrefix(provider, "Microsoft-Windows-") && provider != "Service Control Manager" && provider != "User32"
}

// sysmonTime is when a Sysmon event happened, if it is one that is logged at once. Connections and queries can be hours late.
func sysmonTime(id, utcTime string) string {
	if id == "3" || id == "22" {
		return ""
	}
	return utcTime
}

var guidFields = []string{"Correlation_ActivityID", "Correlation_RelatedActivityID", "TransactionId"}

// respell undoes what exporters do to GUIDs, to hexadecimal numbers and to Sysmon's times.
func respell(name, text string) string {
	switch bare := strings.Trim(text, "{}"); {
	case len(bare) == 36 && bare[8] == '-' && strings.Trim(bare, "0123456789abcdefABCDEF-") == "":
		// evtx_dump writes a value of that type in capitals and without braces, whatever its name.
		isTyped := text == bare && bare == strings.ToUpper(bare)
		if isTyped || namesGUID(name) || slices.Contains(guidFields, name) {
			return "{" + strings.ToLower(bare) + "}"
		}
	case strings.HasPrefix(text, "0x") && (strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "Status") || name == "GrantedAccess"):
		return "0x" + cmp.Or(strings.TrimLeft(strings.ToLower(text[2:]), "0"), "0")
	case strings.HasSuffix(name, "UtcTime") && strings.HasSuffix(text, "Z"):
		if t, err := time.Parse(time.RFC3339, text); err == nil {
			return t.Format("2006-01-02 15:04:05.000")
		}
	}
	return text
}

// levels gives the Level of each word that exporters have for it.
var levels = map[string]string{
	"critical": "1", "error": "2", "warning": "3", "info": "4", "information": "4", "verbose": "5",
	"audit_success": "0", "audit_failure": "0", "audit success": "0", "audit failure": "0",
}

const auditFailed = "0x8010000000000000"

// auditKeywords has the failure in Windows' commonest languages, since an event without Keywords passes for a success.
var auditKeywords = map[string]string{
	"audit success": "0x8020000000000000", "audit failure": auditFailed, "überwachung gescheitert": auditFailed,
	"échec de l'audit": auditFailed, "échec de l’audit": auditFailed, "error de auditoría": auditFailed, "falha da auditoria": auditFailed,
	"controllo non riuscito": auditFailed, "аудит отказа": auditFailed, "失敗の監査": auditFailed, "审核失败": auditFailed, "감사 실패": auditFailed,
}

func (e *exportedEvent) setLevel(word string) {
	e.system("Level", levels[strings.ToLower(word)])
	e.system("Keywords", auditKeywords[strings.ToLower(word)])
}
