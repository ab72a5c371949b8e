package artifact

import (
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/powershell"
)

// This file shows PowerShell's records as rules expect them. What it makes is matched, and never stored or cited.

// WithClassicDetails gives an event of the classic PowerShell log with the values inside its Data as fields, and any other record as it is.
func WithClassicDetails(r *record.Record) *record.Record {
	view := r.View()
	if r.Kind != windowsKind || view.Find("data") < 0 || r.Get(ChannelField) != "Windows PowerShell" {
		return r
	}
	items := record.Items(view, view.Find("data"))
	if len(items) > 1 {
		items = items[1:] // in event 800 the first is the command, which can imitate them
	}
	r = r.Keep()
	for _, item := range items {
		for _, detail := range powershell.Details(item) {
			r.Fields = append(r.Fields, record.Field{Name: detail.Name, Text: detail.Value})
		}
	}
	return r
}

// longestCommand is the most that cmd.exe takes. Rules for command lines seek short words, of which a longer script has too many by chance.
const longestCommand = 8191

// InTheClear gives the records that there would be had a record's script not been parted or encoded.
func InTheClear(r *record.Record) (records []*record.Record) {
	view := r.View()
	if joined := record.Items(view, view.Find(JoinedScript)); joined != nil {
		records = append(records, replaced(r, "ScriptBlockText", joined...))
	}
	for _, script := range record.Items(view, view.Find(DecodedScript)) {
		block := newImportedEvent(r.Time, r.Host, powerShell.name+"/Operational", powerShell.name)
		block.Fields.AddText(EventIDField, "4104")
		block.Fields.AddText("ScriptBlockText", script)
		records = append(records, block.Record)
		if field := commandField(r); field != "" && len(script) <= longestCommand {
			records = append(records, replaced(r, field, r.Get(field)+" "+strings.Join(strings.Fields(script), " ")))
		}
	}
	return records
}

// commandField names the field that is a record's command line, or gives "".
func commandField(r *record.Record) string {
	for _, e := range Events(r) {
		for _, name := range slices.Concat(e.Origins(event.CommandLine), e.Origins(event.Command), []string{"HostApplication"}) {
			if text := r.Get(name); text != "" && (text == e.Get(event.CommandLine) || text == e.Get(event.Command)) {
				return name
			}
		}
	}
	return ""
}

func replaced(r *record.Record, name string, items ...string) *record.Record {
	r = r.Keep()
	if i := record.Index(&r.Fields, name); i >= 0 {
		r.Fields[i] = record.Field{Name: name, Items: items}
	}
	return r
}
