package evtx

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// Draft is an event to be written.
type Draft struct {
	Time                        time.Time
	Provider, Channel, Computer string
	ProviderGUID                GUID // may be empty
	UserID                      SID  // may be empty
	EventID, Task               uint16
	Version, Level              uint8
	Keywords                    uint64
	ProcessID, ThreadID         uint32
	// RecordID is the EventRecordID. Zero means one more than the event before, and 1 for the first.
	RecordID uint64
	// UserData, if set, names the element under UserData that holds Data. Otherwise Data goes under EventData.
	UserData string
	Data     []Data
}

// Data is one value of an event's payload. Under EventData its name may be empty.
// Value is a string, []string, []byte, bool, time.Time, float64, an integer (int is stored
// as 32 bits with a sign), Hex32, Hex64, GUID or SID.
type Data struct {
	Name  string
	Value any
}

// Write stores events as a cleanly closed log of version 3.1. The same drafts give the same bytes.
// If one cannot be stored, nothing is written.
func Write(w io.Writer, drafts []Draft) error {
	log := make([]byte, HeaderSize)
	chunk := newChunkWriter()
	id := uint64(0)
	for i, draft := range drafts {
		id++
		if draft.RecordID != 0 {
			id = draft.RecordID
		}
		root, values, err := draft.layOut(id)
		if err != nil {
			return fmt.Errorf("event %d: %w", i+1, err)
		}
		number, ticks := uint64(i+1), wintype.Ticks(draft.Time)
		if chunk.add(number, id, ticks, root, values) {
			continue
		}
		log = append(log, chunk.finish()...)
		chunk = newChunkWriter()
		if !chunk.add(number, id, ticks, root, values) {
			return fmt.Errorf("event %d: %w", i+1, errTooLarge)
		}
	}
	log = append(log, chunk.finish()...)
	chunks := (len(log) - HeaderSize) / ChunkSize
	if chunks > math.MaxUint16 {
		return errors.New("the events need more than the 65,535 chunks that a header can count")
	}
	copy(log, fileSignature)
	le.PutUint64(log[16:], uint64(chunks-1))
	le.PutUint64(log[24:], id+1)
	le.PutUint32(log[32:], 128)
	for i, n := range []uint16{1, 3, HeaderSize, uint16(chunks)} {
		le.PutUint16(log[36+2*i:], n)
	}
	le.PutUint32(log[124:], crc32.ChecksumIEEE(log[:120]))
	_, err := w.Write(log)
	return err
}

var errTooLarge = fmt.Errorf("it does not fit in a chunk of %d bytes", ChunkSize)

// node is an element or attribute of a template. It holds children, fixed text or one value.
type node struct {
	tag        string
	text       string
	value      int // one more than the value's index, or 0
	kind       byte
	optional   bool
	attributes []node
	children   []node
}

// layOut parts an event into its template and its values.
func (d Draft) layOut(id uint64) (root node, values []stored, err error) {
	hold := func(tag string, v any) node {
		s, failure := store(v)
		if failure != nil && err == nil {
			err = fmt.Errorf("%s: %w", tag, failure)
		}
		values = append(values, s)
		return node{tag: tag, value: len(values), kind: s.kind}
	}
	optional := func(tag string, v any) node {
		n := hold(tag, v)
		if last := &values[len(values)-1]; len(last.bytes) == 0 {
			last.kind = typeNull
		}
		n.optional = true
		return n
	}
	with := func(tag string, attributes ...node) node { return node{tag: tag, attributes: attributes} }
	system := node{tag: "System", children: []node{
		with("Provider", hold("Name", d.Provider), optional("Guid", d.ProviderGUID)),
		hold("EventID", d.EventID), hold("Version", d.Version), hold("Level", d.Level), hold("Task", d.Task),
		hold("Opcode", uint8(0)), hold("Keywords", Hex64(d.Keywords)),
		with("TimeCreated", hold("SystemTime", d.Time)), hold("EventRecordID", id), with("Correlation"),
		with("Execution", hold("ProcessID", d.ProcessID), hold("ThreadID", d.ThreadID)),
		hold("Channel", d.Channel), hold("Computer", d.Computer), with("Security", optional("UserID", d.UserID)),
	}}
	payload := node{tag: "EventData"}
	for _, data := range d.Data {
		n := hold(data.Name, data.Value)
		if err == nil && (len(data.Name) > maxNameUnits || data.Name == "" && d.UserData != "") {
			err = fmt.Errorf("the name %q is empty under UserData or longer than %d bytes", data.Name, maxNameUnits)
		}
		if d.UserData == "" {
			n.tag = "Data"
			if data.Name != "" {
				n.attributes = []node{{tag: "Name", text: data.Name}}
			}
		}
		payload.children = append(payload.children, n)
	}
	if d.UserData != "" {
		payload = node{tag: "UserData", children: []node{{tag: d.UserData, children: payload.children}}}
	}
	root = with("Event", node{tag: "xmlns", text: "http://schemas.microsoft.com/win/2004/08/events/event"})
	root.children = []node{system, payload}
	return root, values, err
}
