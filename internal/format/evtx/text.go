package evtx

// These two give all of an event's text in one call. They say what Name, Count and Append would, and
// exist because `parse` and keyword rules ask for every field of every event.

// typed reports whether the item's text is only digits, hexadecimal and the punctuation of a time, GUID or SID.
func (it *item) typed() bool {
	const kinds = 1<<typeInt8 | 1<<typeUint8 | 1<<typeInt16 | 1<<typeUint16 | 1<<typeInt32 | 1<<typeUint32 | 1<<typeInt64 | 1<<typeUint64 |
		1<<typeBinary | 1<<typeGUID | 1<<typeSize | 1<<typeFiletime | 1<<typeSystemtime | 1<<typeSID | 1<<typeHex32 | 1<<typeHex64
	return uint64(kinds)>>it.value.kind&1 != 0
}

func (e *Event) appendItem(dst []byte, it *item) []byte {
	switch {
	case it.field == nil:
		return appendValue(dst, it.value.kind, it.value.bytes(e.d.chunk), e.d.page)
	case len(it.field.fixed) > 0:
		return append(dst, it.field.fixed...)
	}
	return e.d.appendParts(dst, it.field.parts, int(it.base))
}

// AppendWords adds every item that is free text, each followed by a line feed.
func (e *Event) AppendWords(dst []byte) []byte {
	for i := range e.slots {
		s := &e.slots[i]
		if !s.first.typed() {
			dst = append(e.Append(dst, i, 0), '\n')
		}
		for n := range s.more {
			if !s.more[n].typed() {
				dst = append(e.appendItem(dst, &s.more[n]), '\n')
			}
		}
	}
	return dst
}

// lastMember is a field's value in the latest event of its template, and that as JSON. Most values
// are those of the event before, and comparing and copying them is quicker than writing them anew.
type lastMember struct {
	kind      byte
	raw, json []byte
}

const maxRememberedValue = 256

// AppendMembers adds the fields as the members of a JSON object. escape makes text[from:] fit for a string.
func (e *Event) AppendMembers(dst []byte, escape func(text []byte, from int) []byte) []byte {
	for i := range e.slots {
		s := &e.slots[i]
		if s.origin == nil || s.list || s.first.value.size > maxRememberedValue {
			dst = e.appendMember(dst, i, escape)
			continue
		}
		last, raw, start := &s.origin.last, s.first.value.bytes(e.d.chunk), len(dst)
		if last.kind == s.first.value.kind && string(last.raw) == string(raw) && last.json != nil {
			dst = append(dst, last.json...)
			continue
		}
		dst = e.appendMember(dst, i, escape)
		last.kind = s.first.value.kind
		last.raw = append(last.raw[:0], raw...)
		last.json = append(last.json[:0], dst[start:]...)
	}
	return dst[:len(dst)-min(1, len(e.slots))]
}

// appendMember ends with a comma.
func (e *Event) appendMember(dst []byte, i int, escape func([]byte, int) []byte) []byte {
	s := &e.slots[i]
	if s.name.member == "" {
		s.name.member = string(escape([]byte(`"`+s.name.text), len(`"`))) + `":`
	}
	switch dst = append(dst, s.name.member...); {
	case s.list:
		dst = e.appendString(append(dst, '['), &s.first, escape)
		for n := range s.more {
			dst = e.appendString(append(dst, ','), &s.more[n], escape)
		}
		dst = append(dst, ']')
	case s.name.numbers && e.IsBare(i):
		dst = e.appendItem(dst, &s.first)
	default:
		dst = e.appendString(dst, &s.first, escape)
	}
	return append(dst, ',')
}

func (e *Event) appendString(dst []byte, it *item, escape func([]byte, int) []byte) []byte {
	from := len(dst) + 1
	dst = e.appendItem(append(dst, '"'), it)
	if !it.typed() {
		dst = escape(dst, from)
	}
	return append(dst, '"')
}
