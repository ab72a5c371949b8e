package event

import "github.com/daubert-dfir/daubert/internal/artifact/record"

// Fields gives the whole event under its ECS names.
func (e Event) Fields() (fields record.Fields) {
	for _, field := range e.header() {
		fields.AddText(field[0], field[1])
	}
	for _, b := range e.bindings() {
		switch name := b.Field.String(); {
		case fields.Find(name) >= 0:
		case b.Field.IsList():
			fields.AddList(name, e.All(b.Field))
		default:
			fields.AddText(name, e.Get(b.Field))
		}
	}
	return fields
}

// header gives the names and values of the fields that need no binding.
func (e Event) header() [6][2]string {
	outcome, denied := e.Outcome(), ""
	if outcome == Blocked {
		outcome, denied = Failure, "denied"
	}
	return [...][2]string{
		{"event.category", string(e.Action.Category())}, {"event.action", string(e.Action)}, {"event.outcome", string(outcome)},
		{"event.type", denied}, {"event.timing", string(e.Timing)}, {"event.time_assumed", e.Assumed()},
	}
}

// AppendJSON adds Fields to dst as one object. Every record that is parsed passes through it, so it builds nothing on the way.
func (e Event) AppendJSON(dst []byte, encoder *record.Encoder) []byte {
	dst = append(dst, '{')
	for _, field := range e.header() {
		if field[1] != "" {
			dst = appendText(appendName(dst, field[0]), field[1], encoder)
		}
	}
	var written [256]bool
	bindings := e.bindings()
	for i := range bindings {
		b := &bindings[i]
		if written[b.Field] {
			continue
		}
		start := len(dst)
		dst = appendName(dst, b.Field.String())
		dst, written[b.Field] = e.appendValue(dst, b, encoder)
		if !written[b.Field] {
			dst = dst[:start]
		}
	}
	dst[len(dst)-1] = '}'
	return dst
}

func (e Event) appendValue(dst []byte, b *Binding, encoder *record.Encoder) (_ []byte, found bool) {
	start := len(dst)
	switch {
	case b.Field.IsList():
		dst = append(dst, '[')
		for text := range e.values(b.Field) {
			dst = appendText(dst, text, encoder)
		}
		return append(dst[:len(dst)-1], "],"...), len(dst) > start+1
	case b.isVerbatim():
		dst = b.appendVerbatim(dst, e.Record.View(), encoder)
	default:
		if text := e.Get(b.Field); text != "" {
			dst = appendText(dst, text, encoder)
		}
	}
	return dst, len(dst) > start
}

func (b *Binding) isVerbatim() bool {
	return b.compute == nil && b.extract == nil && b.convert == nil && fieldInfos[b.Field].spell == nil
}

// appendVerbatim copies the first value straight from the record.
func (b *Binding) appendVerbatim(dst []byte, view record.View, encoder *record.Encoder) []byte {
	start := len(dst)
	for _, origin := range b.Origins {
		i := record.Index(view, origin)
		for item := 0; i >= 0 && item < view.Count(i); item++ {
			dst = view.Append(append(dst[:start], '"'), i, item)
			if text := dst[start+1:]; len(text) > 0 && string(text) != "-" {
				return append(encoder.EscapeFrom(dst, start+1), '"', ',')
			}
		}
	}
	return dst[:start]
}

func appendName(dst []byte, name string) []byte {
	return append(append(append(dst, '"'), name...), '"', ':')
}

func appendText(dst []byte, text string, encoder *record.Encoder) []byte {
	dst = append(dst, '"')
	return append(encoder.EscapeFrom(append(dst, text...), len(dst)), '"', ',')
}
