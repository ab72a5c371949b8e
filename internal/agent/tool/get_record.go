package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

type getRecordInput struct {
	ID     string `json:"id" jsonschema:"A record's id, as a tool returned it"`
	Field  string `json:"field,omitempty" jsonschema:"Read this one field whole"`
	Offset int    `json:"offset,omitempty" jsonschema:"The last page's next_offset"`
}

type wholeRecord struct {
	ID          ID     `json:"id"`
	Time        string `json:"time,omitempty"`
	Host        string `json:"host"`
	Kind        string `json:"kind"`
	Recovered   bool   `json:"recovered,omitempty"`
	SecondHand  bool   `json:"second_hand,omitempty"`
	Assumed     string `json:"assumed,omitempty"`
	Description string `json:"description,omitempty"`
	Decoded     Fields `json:"decoded,omitempty" jsonschema:"What the codes in its fields mean"`
	Source      *place `json:"source,omitempty"`
	// Proves is what a claim may say of this record, besides "recorded".
	Proves     []provable `json:"proves,omitempty" jsonschema:"Claims that this record supports, besides recorded"`
	Events     []Fields   `json:"events,omitempty" jsonschema:"What it shows, as far as there is room. Claims quote fields, not these"`
	Caveat     string     `json:"caveat" voice:"own"`
	Total      int        `json:"total" jsonschema:"The fields of the record, or the characters of the one field"`
	NextOffset int        `json:"next_offset,omitempty" jsonschema:"Present if there is more: call again with this as offset"`
	Note       string     `json:"note,omitempty" voice:"own"`
	Fields     Fields     `json:"fields"`
}

type place struct {
	Path   string   `json:"path"`
	Offset int64    `json:"offset"`
	Length int64    `json:"length"`
	Layers []string `json:"layers,omitempty"`
}

type provable struct {
	Says    artifact.Verb `json:"says"`
	Subject string        `json:"subject"`
}

var _ = register(Tool{
	Name: "get_record",
	Description: "Read one record again from the sealed evidence: all its fields, and the claims that it supports. " +
		"Give field to read a long or cut value whole.",
}, getRecord)

func getRecord(ctx context.Context, c *Call, in getRecordInput) (*wholeRecord, error) {
	r, err := c.record(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	out := &wholeRecord{
		ID: ID(r.ID()), Time: timeOf(r), Host: r.Host, Kind: r.Kind, Recovered: r.Recovered, SecondHand: r.SecondHand,
		Assumed: r.Assumed.String(),
		Caveat:  artifact.KindNamed(r.Kind).Caveat, Fields: Fields{},
	}
	if in.Field != "" {
		return out, out.readField(c, r, in.Field, in.Offset)
	}
	if in.Offset == 0 {
		out.Source = &place{excerpt(r.Source.Path, c.width()), r.Offset, r.Length, r.Layers}
		out.Proves, out.Events, out.Decoded = c.provables(r), c.eventsOf(r), c.decoded(r)
		out.Description = c.describe(r)
	}
	out.listFields(c, tellingFirst(r), in.Offset)
	return out, nil
}

func (c *Call) provables(r *record.Record) (all []provable) {
	for _, fact := range artifact.Facts(r) {
		if p := (provable{fact.Says, excerpt(fact.Subject, c.width())}); !slices.Contains(all, p) {
			if len(all) == 4 || size(all) > c.room()/8 {
				break
			}
			all = append(all, p)
		}
	}
	return all
}

func (c *Call) decoded(r *record.Record) (meanings Fields) {
	for _, d := range artifact.Decoded(r) {
		if size(meanings) < c.room()/16 {
			meanings = append(meanings, brief(record.Field{Name: d.Field, Text: d.Meaning}, "", c.width()))
		}
	}
	return meanings
}

// eventsOf keeps to a share of the page, since the record's own fields hold the same.
func (c *Call) eventsOf(r *record.Record) (events []Fields) {
	left := c.room() / 6
	for i, e := range artifact.Events(r) {
		for _, field := range e.Fields() {
			field = brief(field, "", c.width())
			left -= size(Fields{field})
			if left < 0 {
				return events
			}
			if len(events) == i {
				events = append(events, nil)
			}
			events[i] = append(events[i], field)
		}
	}
	return events
}

// tellingFirst puts an event's bookkeeping last, so that a small page holds what matters.
func tellingFirst(r *record.Record) record.Fields {
	telling, fields := artifact.Telling(r, 4), record.Collect(r.View())
	rank := func(f record.Field) int {
		switch {
		case slices.Contains(telling, f.Name) || f.Name == artifact.EventIDField || f.Name == artifact.ChannelField:
			return 0
		case artifact.IsBookkeeping(r, f.Name):
			return 2
		}
		return 1
	}
	slices.SortStableFunc(fields, func(a, b record.Field) int { return rank(a) - rank(b) })
	return fields
}

func (out *wholeRecord) listFields(c *Call, fields record.Fields, offset int) {
	const note = "A value marked " + cutMark + " is cut: give its name as field to read it whole"
	out.Total = len(fields)
	left := c.room() - size(out) - len(`"next_offset":1000,"note":"",`+note)
	for i := offset; i < len(fields); i++ {
		field := brief(fields[i], "", c.room()/5)
		left -= size(Fields{field}) - 1
		if left < 0 && len(out.Fields) > 0 {
			out.NextOffset = i
			break
		}
		out.Fields = append(out.Fields, field)
		if strings.Contains(strings.Join(itemsOf(field), ""), cutMark) {
			out.Note = note
		}
	}
}

// readField pages through one field by characters. A list has an item a line.
func (out *wholeRecord) readField(c *Call, r *record.Record, name string, offset int) error {
	fields := record.Collect(r.View())
	i := fields.Find(record.Key(name))
	if i < 0 {
		var names []string
		for _, field := range fields {
			names = append(names, excerpt(field.Name, 80))
		}
		return mistake("the record has no field %s; it has %s", quoted(name), strings.Join(names, ", "))
	}
	whole, mark := strings.Join(itemsOf(fields[i]), "\n"), ""
	if isQuarantined(whole) || slices.ContainsFunc(fields[i].Items, isQuarantined) {
		mark = revealed
	}
	out.Total = utf8.RuneCountInString(whole)
	if offset > out.Total {
		return mistake("offset %d is past the field's %d characters", offset, out.Total)
	}
	out.Fields = Fields{{Name: shorten(fields[i].Name, 80), Text: mark}}
	text := prefixWithin(string([]rune(whole)[offset:]), c.room()-size(out)-len(fmt.Sprint(`"next_offset":,`, out.Total)))
	if end := offset + utf8.RuneCountInString(text); end < out.Total {
		out.NextOffset = end
	}
	out.Fields[0].Text += text
	return nil
}
