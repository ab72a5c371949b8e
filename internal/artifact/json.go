package artifact

import "github.com/daubert-dfir/daubert/internal/artifact/record"

// Encoder writes records as JSON with their events, as people and scripts are shown them. A case stores records without.
type Encoder struct {
	records record.Encoder
	events  EventReader
}

// Append adds r to dst as one JSON object.
func (e *Encoder) Append(dst []byte, r *record.Record) []byte {
	dst = e.records.Append(dst, r)
	events := e.events.Read(r)
	if len(events) == 0 {
		return dst
	}
	dst = append(dst[:len(dst)-1], `,"events":[`...)
	for _, shown := range events {
		dst = append(shown.AppendJSON(dst, &e.records), ',')
	}
	return append(dst[:len(dst)-1], "]}"...)
}

// WithEvents is a record whose JSON is the Encoder's.
type WithEvents struct{ *record.Record }

// MarshalJSON implements json.Marshaler.
func (r WithEvents) MarshalJSON() ([]byte, error) { return new(Encoder).Append(nil, r.Record), nil }
