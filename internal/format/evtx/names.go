package evtx

import (
	"strings"
	"unicode/utf8"
)

// ShadowPrefix goes before a payload field that has the name of a System field, so that an
// event's own data can never pose as its channel, time or computer.
const ShadowPrefix = "Data_"

var systemKeys = func() map[string]bool {
	keys := map[string]bool{}
	for _, label := range strings.Fields(`Provider_Name Provider_Guid Provider_EventSourceName EventID EventID_Qualifiers
		Version Level Task Opcode Keywords TimeCreated_SystemTime EventRecordID Correlation_ActivityID
		Execution_ProcessID Execution_ThreadID Channel Computer Security_UserID`) {
		keys[keyOf(label)] = true
	}
	return keys
}()

// name is a field name that is stored once, and remembers its place in the event being decoded.
type name struct {
	text  string
	event uint64 // the event in which slot is valid
	slot  int

	numbers  bool   // it is EventID or EventRecordID
	member   string // how it opens a member of a JSON object; set on first use
	namesake *name  // the next name that differs only in letter case and spaces
	eldest   *name  // the first such name
	// common is set for the fields that say which log and host an event is of, and its id.
	common *latestText
}

// latestText is a field's text in the last event of which it was asked. Most events have that of the one before.
type latestText struct {
	event   uint64
	text    string
	decoded []byte
}

func keyOf(label string) string { return strings.ToLower(strings.ReplaceAll(label, " ", "")) }

func appendKey(dst []byte, label string) []byte {
	start := len(dst)
	for _, c := range []byte(label) {
		switch {
		case c >= utf8.RuneSelf:
			return append(dst[:start], keyOf(label)...)
		case c >= 'A' && c <= 'Z':
			dst = append(dst, c+'a'-'A')
		case c != ' ':
			dst = append(dst, c)
		}
	}
	return dst
}

type nameTable struct {
	names map[string]*name
	keys  map[string]*name

	eventID, recordID, created, computer, message, values, channel, provider *name
}

func newNameTable() *nameTable {
	t := &nameTable{names: map[string]*name{}, keys: map[string]*name{}}
	t.eventID, t.recordID = t.intern("EventID"), t.intern("EventRecordID")
	t.eventID.numbers, t.recordID.numbers = true, true
	t.created, t.computer = t.intern("TimeCreated_SystemTime"), t.intern("Computer")
	t.message, t.values = t.intern("RenderingInfo_Culture"), t.intern("Values")
	t.channel, t.provider = t.intern("Channel"), t.intern("Provider_Name")
	for _, n := range []*name{t.channel, t.provider, t.eventID, t.computer} {
		n.common = &latestText{}
	}
	return t
}

// withLabel gives the name that is spelled so, or nil.
func (t *nameTable) withLabel(label string) *name {
	if label == "EventID" { // it is asked of every event
		return t.eventID
	}
	return t.names[label]
}

// withKey gives the eldest name with this key. The keys that are asked of every event need no hashing.
func (t *nameTable) withKey(key string) *name {
	switch key {
	case "channel":
		return t.channel
	case "eventid":
		return t.eventID
	case "provider_name":
		return t.provider
	case "eventrecordid":
		return t.recordID
	}
	return t.keys[key]
}

func (t *nameTable) intern(label string) *name {
	n := t.names[label]
	if n == nil {
		folded := keyOf(label)
		n = &name{text: label, eldest: t.keys[folded]}
		t.names[label] = n
		if n.eldest == nil {
			n.eldest, t.keys[folded] = n, n
		} else {
			n.namesake, n.eldest.namesake = n.eldest.namesake, n
		}
	}
	return n
}

func (t *nameTable) payload(label string) *name { return t.intern(PayloadName(label)) }

// PayloadName is the name that a field of an event's own data goes by.
func PayloadName(label string) string {
	if IsSystemField(label) {
		return ShadowPrefix + label
	}
	return label
}

// IsSystemField reports whether label is the name of a field of the System element.
func IsSystemField(label string) bool {
	return systemKeys[string(appendKey(make([]byte, 0, 64), label))]
}
