package artifact

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

// importedEvent builds a record that rules and proofs treat as they do one of our own reading.
type importedEvent struct{ *record.Record }

func newImportedEvent(at time.Time, computer, channel, provider string) importedEvent {
	e := importedEvent{&record.Record{Kind: Event.Name, Time: at, Host: computer}}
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
	if evtx.IsSystemField(name) {
		name = evtx.ShadowPrefix + name
	}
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
	if len(text) == 36 && strings.Count(text, "-") == 4 && strings.HasSuffix(strings.ToLower(name), "guid") {
		return "{" + strings.ToUpper(text) + "}"
	}
	return text
}

// eachMember visits the members of a JSON object, or the items of a list, in their own order. It reports false for other text.
func eachMember(text []byte, visit func(key string, value json.RawMessage)) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	opening, _ := decoder.Token()
	if opening != json.Delim('{') && opening != json.Delim('[') {
		return false
	}
	for decoder.More() {
		var key json.Token = ""
		var value json.RawMessage
		if opening == json.Delim('{') {
			key, _ = decoder.Token() // a fault shows in the value
		}
		if decoder.Decode(&value) != nil {
			return false
		}
		visit(fmt.Sprint(key), value)
	}
	_, err := decoder.Token()
	return err == nil
}

// jsonText gives a string's text, nothing for null, and any other value as it is written.
func jsonText(value json.RawMessage) (text string) {
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

func jsonItems(text string) (items []string) {
	eachMember([]byte(text), func(_ string, item json.RawMessage) { items = append(items, jsonText(item)) })
	return items
}
