package artifact

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/dfa"
)

const windowsKind = "evtx"

// provider writes Windows events. One that has a channel of its own is believed only there, since anyone can write to Application.
type provider struct{ name, channel, mechanism string }

func (p *provider) writesTo(channel string) bool {
	return p.channel == channel || p.channel == "" && (channel != ApplicationChannel || !strings.HasPrefix(p.name, windowsPrefix))
}

const windowsPrefix = "Microsoft-Windows-"

// The providers that are named outside this package.
const (
	Sysmon   = windowsPrefix + "Sysmon"
	Auditing = windowsPrefix + "Security-Auditing"

	evtxTasks = windowsPrefix + "TaskScheduler"
)

var (
	sysmon          = &provider{Sysmon, SysmonChannel, ""}
	auditing        = &provider{Auditing, SecurityChannel, "Security auditing"}
	windowsDefender = &provider{windowsPrefix + "Windows Defender", DefenderChannel, "Defender"}
	serviceManager  = &provider{"Service Control Manager", SystemChannel, ""}
	taskScheduler   = &provider{evtxTasks, evtxTasks + "/Operational", "Task Scheduler"}
	wmiActivity     = &provider{windowsPrefix + "WMI-Activity", "", "WMI activity log"}
)

func anyChannel(name string) *provider { return &provider{name: name} }

// providerMechanism is the mechanism of a provider's records.
func providerMechanism(name string) string {
	for _, p := range []*provider{auditing, windowsDefender, taskScheduler, wmiActivity} {
		if p.name == name {
			return p.mechanism
		}
	}
	return strings.TrimPrefix(name, windowsPrefix)
}

// windowsEvent declares what some of a provider's events show. With no ids it is for those that nothing else declares.
type windowsEvent struct {
	provider *provider
	ids      []int
	event.Mapping
}

// shows starts a declaration.
func (p *provider) shows(action event.Action, ids ...int) *windowsEvent {
	w := &windowsEvent{p, ids, event.Mapping{Action: action}}
	if p == sysmon {
		w.Times = []string{"UtcTime"} // when it saw the thing, which may be seconds before it logs it
	}
	return w
}

func (w *windowsEvent) with(bindings ...event.Binding) *windowsEvent {
	w.Fields = append(w.Fields, bindings...)
	return w
}

func (w *windowsEvent) when(holds func(*record.Record) bool) *windowsEvent {
	w.When = holds
	return w
}

func (w *windowsEvent) ending(outcome event.Outcome) *windowsEvent { return w.unless(nil, outcome) }

func (w *windowsEvent) unless(worked func(*record.Record) bool, outcome event.Outcome) *windowsEvent {
	w.Worked, w.Outcome = worked, outcome
	return w
}

func (w *windowsEvent) untimed() *windowsEvent {
	w.Timing = event.Untimed
	return w
}

func (w *windowsEvent) worded(phrase string) *windowsEvent {
	w.Phrase = phrase
	return w
}

var windowsEvents = slices.Concat(sysmonEvents, securityEvents, systemEvents)

// windowsByID holds the declarations by event id, and under "" those for any other id.
var windowsByID = func() map[string][]*windowsEvent {
	byID := map[string][]*windowsEvent{}
	for _, declared := range windowsEvents {
		w := new(*declared)
		showScript(&w.Mapping)
		if w.ids == nil {
			byID[""] = append(byID[""], w)
		}
		for _, id := range w.ids {
			byID[strconv.Itoa(id)] = append(byID[strconv.Itoa(id)], w)
		}
	}
	return byID
}()

func windowsMappings() (mappings []event.Mapping) {
	for _, w := range windowsEvents {
		mappings = append(mappings, w.Mapping)
	}
	return mappings
}

func (x *EventReader) addWindowsEvents(r *record.Record, wanted func(*event.Mapping) bool) {
	before := len(x.events)
	x.text = appendField(x.text[:0], r, "eventid")
	for _, declared := range [...][]*windowsEvent{windowsByID[string(x.text)], windowsByID[""]} {
		for _, w := range declared {
			if wanted(&w.Mapping) && x.isFrom(r, w.provider) {
				x.events = w.Append(x.events, r)
			}
		}
		if len(x.events) > before {
			return
		}
	}
}

func (x *EventReader) isFrom(r *record.Record, p *provider) bool {
	x.text = appendField(x.text[:0], r, "provider_name")
	if string(x.text) != p.name {
		return false
	}
	x.text = appendField(x.text[:0], r, "channel")
	return string(x.text) == p.channel || p.channel == "" && p.writesTo(string(x.text))
}

// accountIn binds the fields of the user to one that holds DOMAIN\name.
func accountIn(fields ...string) []event.Binding {
	return bind(event.UserName.From(fields...), event.UserDomain.Via(event.DomainOf, fields...))
}

var autostartKey = dfa.MustCompile(`(?i)\\CurrentVersion\\(Policies\\Explorer\\)?Run(Once|OnceEx|Services)?\\|` +
	`\\Winlogon\\(Shell|Userinit)$|\\Image File Execution Options\\[^\\]+\\Debugger$|\\SilentProcessExit\\[^\\]+\\MonitorProcess$|` +
	`\\Services\\[^\\]+\\(ImagePath|Parameters\\ServiceDll)$|\\UserInitMprLogonScript$|\\AppInit_DLLs$`)

// IsAutostart reports whether Windows starts by itself what the registry value at path names.
func IsAutostart(path string) bool { return autostartKey.MatchString(path) }

// DeletesFromRegistry reports whether a record of Sysmon, of auditing or of Defender for Endpoint shows a key or a value being deleted.
func DeletesFromRegistry(r *record.Record) bool {
	return fieldIs("EventType", "DeleteKey", "DeleteValue")(r) || isValueDeleted(r) ||
		deviceDid("RegistryKeyDeleted", "RegistryValueDeleted")(r)
}

// autostartState is that of a value that was written to such a key. A service's start type is in another value, and no data starts nothing.
func autostartState(path, data string) string {
	if data == "" || data == "(Empty)" || strings.Contains(strings.ToLower(path), `\services\`) {
		return ""
	}
	return event.Automatic
}

// between gives the text from the first opening to the next closing, or "".
func between(text, opening, closing string) string {
	_, rest, _ := strings.Cut(text, opening)
	inner, _, _ := strings.Cut(rest, closing)
	return inner
}

// EventIDs gives a field of each Windows event that can show one of these actions, for a search of the store.
func EventIDs(actions ...event.Action) (fields []record.Field) {
	for _, id := range slices.Sorted(maps.Keys(windowsByID)) {
		if id != "" && slices.ContainsFunc(windowsByID[id], func(w *windowsEvent) bool { return slices.Contains(actions, w.Action) }) {
			fields = append(fields, record.Field{Name: EventIDField, Text: id, Bare: true})
		}
	}
	return fields
}
