package artifact

import (
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/format/winevent"
)

// importedEvent builds a record that rules and proofs treat as they do one of our own reading.
type importedEvent struct{ *record.Record }

func newImportedEvent(at time.Time, computer, channel, provider string) importedEvent {
	const usualFields = 24
	e := importedEvent{&record.Record{Kind: Event.Name, Time: at, Host: computer, Fields: make(record.Fields, 0, usualFields)}}
	e.Fields.AddText("Channel", channel)
	e.Fields.AddText("Provider_Name", provider)
	e.Fields.AddText("Computer", computer)
	e.Fields.AddTime("TimeCreated_SystemTime", at)
	return e
}

// providerOf gives the provider of an event in a log, where only one can have written it.
func providerOf(channel string, id uint64) string {
	switch provider, _, hasOwnLog := strings.Cut(channel, "/"); {
	case channel == "Security" && id >= 1100 && id <= 1108, channel == "System" && id == 104:
		return "Microsoft-Windows-Eventlog"
	case channel == "Security" && id >= 4608:
		return Auditing
	case channel == "System" && id >= 7000 && id <= 7045 && id != 7001 && id != 7002:
		return serviceManager.name
	case hasOwnLog && strings.HasPrefix(provider, "Microsoft-Windows-"):
		return provider
	}
	return ""
}

// maxPayloadFields is far above what any provider writes.
const maxPayloadFields = 1000

// payload adds a field of the event's own data. Unnamed ones make the list Data.
func (e importedEvent) payload(name, text string) {
	if name == "" {
		name = "Data"
	}
	name = evtx.PayloadName(name)
	i := record.Index(&e.Fields, name)
	switch {
	case i >= 0 && e.Fields[i].Items == nil:
		e.Fields[i] = record.Field{Name: name, Items: []string{e.Fields[i].Text, text}}
	case i >= 0:
		e.Fields[i].Items = append(e.Fields[i].Items, text)
	case len(e.Fields) >= maxPayloadFields:
	case name == "Data":
		e.Fields.AddList(name, []string{text})
	default:
		e.Fields = append(e.Fields, record.Field{Name: name, Text: withBraces(name, text)})
	}
}

// withBraces spells a GUID as Event Viewer does, so that processes join across sources.
func withBraces(name, text string) string {
	if len(text) == 36 && strings.Count(text, "-") == 4 && namesGUID(name) {
		return "{" + strings.ToUpper(text) + "}"
	}
	return text
}

func namesGUID(name string) bool {
	return strings.EqualFold(name[max(0, len(name)-len("guid")):], "guid")
}

var jsonParsers fastjson.ParserPool

// withJSON shows use the value that text is, which is valid only during the call. It reports false for text that is not whole JSON.
func withJSON(text string, use func(*fastjson.Value)) bool {
	parser := jsonParsers.Get()
	defer jsonParsers.Put(parser)
	value, err := parser.Parse(text)
	if err == nil {
		use(value)
	}
	return err == nil
}

// eachMember visits the members of a JSON object, or the items of a list, in their own order. It reports false for other text.
func eachMember(text string, visit func(key string, value *fastjson.Value)) bool {
	text = strings.TrimSpace(text)
	isNested := strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
	return isNested && withJSON(text, func(value *fastjson.Value) { visitMembers(value, visit) })
}

func visitMembers(value *fastjson.Value, visit func(key string, member *fastjson.Value)) {
	value.GetObject().Visit(func(key []byte, member *fastjson.Value) { visit(string(key), member) })
	for _, item := range value.GetArray() {
		visit("", item)
	}
}

func jsonItems(text string) (items []string) {
	eachMember(text, func(_ string, item *fastjson.Value) { items = append(items, winevent.Text(item)) })
	return items
}
