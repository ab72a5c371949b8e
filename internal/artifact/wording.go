package artifact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
)

// wording is how a record is put into words: a title, and the clauses for which it has the values.
// A title is a noun, so that it claims no more than the record does and an outcome can follow it.
type wording struct {
	title   string
	clauses []clause
}

// clause is text around values, such as "from {source.ip|source.domain}": the first of those fields that the record has.
// A name is that of a subject, of an event's field, or of the record's own.
type clause struct {
	texts  []string // before each value, and after the last
	values [][]subject
}

type subject func(r *record.Record, e event.Event) string

var placeholder = regexp.MustCompile(`\{([^{}]+)\}`)

func worded(title string, clauses ...string) wording {
	w := wording{title: title}
	for _, text := range clauses {
		c := clause{texts: placeholder.Split(text, -1)}
		for _, names := range placeholder.FindAllStringSubmatch(text, -1) {
			var choices []subject
			for name := range strings.SplitSeq(names[1], "|") {
				choices = append(choices, subjectNamed(name))
			}
			c.values = append(c.values, choices)
		}
		w.clauses = append(w.clauses, c)
	}
	return w
}

func subjectNamed(name string) subject {
	ofEvent := func(text func(event.Event) string) subject {
		return func(_ *record.Record, e event.Event) string { return text(e) }
	}
	switch name {
	case "user":
		return ofEvent(UserOf)
	case "target":
		return ofEvent(func(e event.Event) string {
			return accountOf(e, event.TargetUserDomain, event.TargetUserName, event.TargetUserID)
		})
	case "client":
		return ofEvent(ClientOf)
	case "server":
		return ofEvent(serverOf)
	case "program":
		return ofEvent(ProgramOf)
	case "unnamed_program":
		return ofEvent(unnamedProgram)
	case "how":
		return ofEvent(func(e event.Event) string { return logonWays[e.Get(event.LogonType)] })
	}
	if field, found := event.FieldNamed(name); found {
		return ofEvent(func(e event.Event) string { return eventValue(e, field) })
	}
	return func(r *record.Record, _ event.Event) string { return ownValue(r, name) }
}

var logonWays = map[string]string{
	event.Console: "at the console", event.NetworkLogon: "over the network", event.Batch: "as a batch job", event.ServiceLogon: "as a service",
	event.SystemLogon: "at start-up", event.Unlock: "to unlock a session", event.NewCredentials: "with other credentials for the network",
	event.RemoteDesktop: "over Remote Desktop", event.SSH: "over SSH", event.RemoteTool: "through a remote access tool",
}

// unnamedProgram gives the executable if the command line does not start with its path: `svchost -k` may be any file of that name.
func unnamedProgram(e event.Event) string {
	command, path := strings.TrimLeft(e.Get(event.CommandLine), `" `), e.Get(event.Executable)
	if command == "" || strings.EqualFold(command[:min(len(command), len(path))], path) {
		return ""
	}
	return path
}

// eventValue gives a code's meaning in its place, and all of a list.
func eventValue(e event.Event, field event.Field) string {
	if field.IsList() {
		return strings.Join(e.All(field), ", ")
	} else if field != event.Reason && field != event.Access {
		return e.Get(field)
	}
	for _, origin := range e.Origins(field) {
		if meaning := Decode(e.Record, origin, e.Record.Get(origin)); meaning != "" && meaning != noError {
			return meaning
		}
	}
	if strings.Trim(e.Get(field), "0x") == "" {
		return ""
	}
	return e.Get(field)
}

func ownValue(r *record.Record, name string) string {
	view := r.View()
	isGiven := func(item string) bool { return item != "" && item != "-" && item != "(NULL)" }
	text := strings.Join(slice.Filter(record.Items(view, record.Index(view, name)), isGiven), "; ")
	return cmp.Or(Decode(r, name, text), text)
}

// UserOf writes who did it: DOMAIN\name, or a SID if that is all there is.
func UserOf(e event.Event) string {
	return accountOf(e, event.UserDomain, event.UserName, event.UserID)
}

func accountOf(e event.Event, domainField, nameField, idField event.Field) string {
	name := e.Get(nameField)
	if name == "" {
		return cmp.Or(builtInAccounts[e.Get(idField)], e.Get(idField))
	} else if domain := e.Get(domainField); domain != "" {
		return domain + `\` + name
	}
	return name
}

var builtInAccounts = map[string]string{"S-1-5-18": "SYSTEM", "S-1-5-19": "LOCAL SERVICE", "S-1-5-20": "NETWORK SERVICE"}

// ProgramOf names the program that did it, or that started.
func ProgramOf(e event.Event) string {
	return cmp.Or(e.Get(event.Executable), e.Get(event.ProcessName), e.Get(event.Package))
}

// ClientOf writes from where it was done: an address, with the name that the client gave. The port changes each time, so it is left out.
func ClientOf(e event.Event) string {
	address, name := e.Get(event.SourceIP), e.Get(event.SourceName)
	// For all but a network logon, Windows gives the host's own name as the workstation.
	if way := e.Get(event.LogonType); way != "" && way != event.NetworkLogon && way != event.SSH && e.Record.Kind == windowsKind {
		name = ""
	}
	if address != "" && name != "" && name != address {
		return address + " (" + name + ")"
	}
	return cmp.Or(address, name)
}

func serverOf(e event.Event) string {
	name, address := e.Get(event.DestinationName), e.Get(event.DestinationIP)
	if port := e.Get(event.DestinationPort); port != "" && address != "" {
		address += " port " + port
	}
	if address != "" && name != "" {
		return name + " (" + address + ")"
	}
	return cmp.Or(name, address)
}

var outcomeWords = map[event.Outcome]string{event.Failure: " failed", event.Blocked: " blocked", event.Unknown: " (outcome not logged)"}

// Describe says in one line what a record shows: who did what, and from where. A long value is cut.
// It is worked out when it is shown, and no claim rests on it.
func Describe(r *record.Record) string { return Word(r, Events(r)).String() }

// Words is a record with its wording.
type Words struct {
	record *record.Record
	event  event.Event
	wording
}

// Word finds the wording of a record that shows these events.
func Word(r *record.Record, events []event.Event) Words {
	w := Words{record: r}
	// A log's line that only names a client says more in its own words.
	if len(events) > 0 && (!events[0].Is(event.Connection) || r.Kind == windowsKind || r.Get("message") == "") {
		w.event, w.wording = events[0], actionWordings[events[0].Action]
	}
	if own, found := windowsWording(r); found && own.clauses == nil {
		w.title = own.title
	} else if found {
		w.wording = own
	}
	if w.event.Record != nil && w.title != "" {
		w.title += outcomeWords[w.event.Outcome()]
	}
	return w
}

// IsWorded reports whether the words say more than the record's telling fields do.
func (w Words) IsWorded() bool { return w.title != "" }

// String is the description.
func (w Words) String() string {
	const longest = 300
	return w.write(func(value string) string { return words.Clip(oneLine(words.Clip(value, 4*longest)), longest) })
}

// Whole is the description with no value cut.
func (w Words) Whole() string { return w.write(oneLine) }

// AppendEssence adds what a record's repeats have in common, given its description. That must hold all that tells two actions
// apart: the whole of a long command, and where nobody chose what the words leave out, every field that may matter.
func (w Words) AppendEssence(dst []byte, description string) []byte {
	if strings.Contains(description, "…") {
		description = w.Whole()
	}
	r, view := w.record, w.record.View()
	dst = append(AppendLog(append(dst, r.Kind...), r), description...)
	if w.clauses != nil && r.Kind == windowsKind {
		return dst
	}
	for i := range view.Len() {
		matters := r.Kind == windowsKind && !IsBookkeeping(r, view.Name(i)) || slices.Contains(KindNamed(r.Kind).Summary, view.Name(i))
		for item := 0; matters && item < view.Count(i); item++ {
			dst = view.Append(append(dst, 0), i, item)
		}
	}
	return dst
}

func (w Words) write(fit func(value string) string) string {
	var said []string
	for _, c := range w.clauses {
		if text := c.fill(w.record, w.event, fit); text != "" {
			said = append(said, text)
		}
	}
	if said == nil && !w.event.Is(event.Boot) {
		said = tellingValues(w.record, fit)
	}
	title := w.title
	if channel, _ := LogOf(w.record); title == "" && slices.Contains(ClassicChannels, channel) { // which many providers share
		title = fit(strings.TrimPrefix(w.record.Get("Provider_Name"), windowsPrefix))
	}
	if title != "" && said != nil {
		return title + ": " + strings.Join(said, ", ")
	}
	return cmp.Or(title, strings.Join(said, ", "), fit(Label(w.record)))
}

func oneLine(text string) string {
	if !strings.ContainsAny(text, "\r\n\t") && !strings.Contains(text, "  ") {
		return strings.TrimSpace(text)
	}
	return strings.Join(strings.Fields(text), " ")
}

func (c clause) fill(r *record.Record, e event.Event, fit func(string) string) string {
	text := c.texts[0]
	for i, choices := range c.values {
		value := ""
		for j := 0; value == "" && j < len(choices); j++ {
			value = fit(choices[j](r, e))
		}
		if value == "" {
			return ""
		}
		text += value + c.texts[i+1]
	}
	return text
}

// tellingValues speaks for a record whose wording has nothing to say. Unnamed values get no name.
func tellingValues(r *record.Record, fit func(string) string) (said []string) {
	const most = 4
	for _, name := range Telling(r, most) {
		if value := fit(ownValue(r, name)); value != "" && name != "Binary" {
			said = append(said, strings.TrimPrefix(name+" "+value, "Data "))
		}
	}
	return said
}
