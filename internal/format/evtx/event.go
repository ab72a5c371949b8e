package evtx

import (
	"time"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// Event is one record as flat fields whose values are decoded on demand. It belongs to its
// Decoder, and is valid until the Decoder is used again.
type Event struct {
	Offset int64 // in the file
	Length int
	// HeaderID numbers the record in this file. In a forwarded or filtered log it differs from EventRecordID.
	HeaderID uint64
	// Recovered marks an event that was carved: from slack, past damage, or from a cut-off chunk.
	Recovered bool
	// InCodePage marks an event with text that depends on the host's code page.
	InCodePage bool

	d       *Decoder
	serial  uint64
	written uint64
	slots   []slot
}

// slot is one field of an event.
type slot struct {
	name  *name
	first item
	more  []item
	list  bool
	// origin is set if first is all that this field of a template makes of one value, or of none.
	origin *field
}

// item is one value, or the parts of a field that joins several.
type item struct {
	value value
	base  int32
	field *field
}

// Len is the number of fields.
func (e *Event) Len() int { return len(e.slots) }

// Name is the name of field i.
func (e *Event) Name(i int) string { return e.slots[i].name.text }

// Find gives the position of a field by its name in lower case without spaces, or -1.
func (e *Event) Find(folded string) int {
	return e.firstOf(e.d.names.withKey(folded))
}

// FindName is Find for a name as it is spelled.
func (e *Event) FindName(label string) int {
	if n := e.d.names.withLabel(label); n != nil {
		return e.firstOf(n.eldest)
	}
	e.d.scratch = appendKey(e.d.scratch[:0], label)
	return e.firstOf(e.d.names.keys[string(e.d.scratch)])
}

func (e *Event) firstOf(n *name) int {
	first := -1
	for ; n != nil; n = n.namesake {
		if n.event == e.serial && (first < 0 || n.slot < first) {
			first = n.slot
		}
	}
	return first
}

// IsList reports whether field i is an array, a repeated element or unnamed Data.
func (e *Event) IsList(i int) bool { return e.slots[i].list }

// Count is the number of items in field i.
func (e *Event) Count(i int) int { return 1 + len(e.slots[i].more) }

// IsBare reports whether field i is EventID or EventRecordID and holds a plain number.
func (e *Event) IsBare(i int) bool {
	s := &e.slots[i]
	if s.list || !s.name.numbers {
		return false
	}
	_, ok := e.number(s.name)
	return ok
}

// Append adds the text of one item of field i to dst.
func (e *Event) Append(dst []byte, i, n int) []byte {
	switch s := &e.slots[i]; {
	case n > 0:
		return e.appendItem(dst, &s.more[n-1])
	case s.name.common != nil:
		return append(dst, e.commonText(s)...)
	default:
		return e.appendItem(dst, &s.first)
	}
}

// commonText decodes the first item of a field that is asked of every event, and by many.
func (e *Event) commonText(s *slot) string {
	known := s.name.common
	if known.event == e.serial {
		return known.text
	}
	known.event, known.decoded = e.serial, e.appendItem(known.decoded[:0], &s.first)
	if known.text != string(known.decoded) {
		known.text = string(known.decoded)
	}
	return known.text
}

// Text is Append as a string.
func (e *Event) Text(i, n int) string {
	if s := &e.slots[i]; n == 0 && s.name.common != nil {
		return e.commonText(s)
	}
	e.d.scratch = e.Append(e.d.scratch[:0], i, n)
	return string(e.d.scratch)
}

// text is valid until the next call.
func (e *Event) text(n *name) []byte {
	if n.event != e.serial {
		return nil
	}
	e.d.scratch = e.Append(e.d.scratch[:0], n.slot, 0)
	return e.d.scratch
}

func (e *Event) number(n *name) (number uint64, ok bool) {
	if n.event != e.serial {
		return 0, false
	}
	if v := e.slots[n.slot].first.value; v.kind == typeUint16 && v.size == 2 || v.kind == typeUint64 && v.size == 8 {
		return unsigned(v.bytes(e.d.chunk)), true
	}
	digits := e.text(n)
	if len(digits) == 0 || len(digits) > 19 || len(digits) > 1 && digits[0] == '0' {
		return 0, false
	}
	for _, c := range digits {
		if c < '0' || c > '9' {
			return 0, false
		}
		number = number*10 + uint64(c-'0')
	}
	return number, true
}

// Time is the event's TimeCreated. The record header's time, which is when the event reached this
// file, serves only for an event that has none.
func (e *Event) Time() time.Time {
	n := e.d.names.created
	if n.event != e.serial {
		return wintype.Filetime(e.written)
	}
	if v := e.slots[n.slot].first.value; v.kind == typeFiletime && v.size == 8 {
		return wintype.Filetime(le.Uint64(v.bytes(e.d.chunk)))
	}
	return parseTime(e.text(n))
}

// Computer is the name of the host that logged the event.
func (e *Event) Computer() string {
	if n := e.d.names.computer; n.event == e.serial {
		return e.Text(n.slot, 0)
	}
	return ""
}

// RecordID is the event's EventRecordID, if that is a plain number.
func (e *Event) RecordID() (id uint64, found bool) { return e.number(e.d.names.recordID) }

// Native reports whether Windows first logged the event into this very file. Forwarding, merging
// and filtering all renumber records, and forwarding may add a rendered message.
func (e *Event) Native() bool {
	id, ok := e.RecordID()
	return ok && id == e.HeaderID && e.d.names.message.event != e.serial
}

func (e *Event) add(n *name, it item, list bool) { e.addFrom(nil, n, it, list) }

func (e *Event) addFrom(origin *field, n *name, it item, list bool) {
	if n.event == e.serial {
		s := &e.slots[n.slot]
		s.more, s.list = append(s.more, it), true
		return
	}
	n.event, n.slot = e.serial, len(e.slots)
	if len(e.slots) == cap(e.slots) {
		e.slots = append(e.slots, slot{})
	} else {
		e.slots = e.slots[:n.slot+1] // keeps the slot's storage for items
	}
	s := &e.slots[n.slot]
	s.name, s.first, s.more, s.list, s.origin = n, it, s.more[:0], list, origin
}

// addPlain is addFrom for one value of a template's field. It reports false for a name that the event has
// already. Keep it small enough to be inlined.
func (e *Event) addPlain(f *field, v value) bool {
	n, at := f.name, len(e.slots)
	if n.event == e.serial || at == cap(e.slots) {
		return false
	}
	n.event, n.slot, e.slots = e.serial, at, e.slots[:at+1]
	s := &e.slots[at]
	s.name, s.first.value, s.first.field, s.more, s.list, s.origin = n, v, nil, s.more[:0], f.list, f
	return true
}
