package tool

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// Fields is a record's fields as a JSON object, in their own order.
type Fields []record.Field

// MarshalJSON writes numbers and booleans bare, and a list as an array.
func (fields Fields) MarshalJSON() ([]byte, error) {
	view, text := record.Fields(fields), []byte{'{'}
	for i, field := range fields {
		if i > 0 {
			text = append(text, ',')
		}
		switch text = append(append(text, marshal(field.Name)...), ':'); {
		case view.IsList(i):
			text = append(text, marshal(field.Items)...)
		case view.IsBare(i) && json.Valid([]byte(field.Text)):
			text = append(text, field.Text...)
		default:
			text = append(text, marshal(field.Text)...)
		}
	}
	return append(text, '}'), nil
}

// Row is a record in brief.
type Row struct {
	ID     ID     `json:"id"`
	Time   string `json:"time,omitempty"`
	TimeOf string `json:"time_of,omitempty" jsonschema:"The fields that hold this time, in a record with several"`
	// Host is left out when the case has only one.
	Host        string        `json:"host,omitempty"`
	Kind        string        `json:"kind"`
	Event       string        `json:"event,omitempty" jsonschema:"An event's log and id"`
	Description string        `json:"description,omitempty" jsonschema:"The record in words. Claims quote fields, not this"`
	Count       int           `json:"count,omitempty" jsonschema:"The records that a folded row stands for"`
	Last        string        `json:"last,omitempty" jsonschema:"The time of the latest of those"`
	Recovered   bool          `json:"recovered,omitempty" jsonschema:"Carved from slack or free space"`
	SecondHand  bool          `json:"second_hand,omitempty"`
	Assumed     string        `json:"assumed,omitempty"`
	Finding     string        `json:"finding,omitempty" jsonschema:"A standing finding that already cites it"`
	Proves      artifact.Verb `json:"proves,omitempty" jsonschema:"The most that a claim may say on this record"`
	Fields      Fields        `json:"fields" jsonschema:"The most telling fields; get_record gives all of them, whole"`
}

func (r Row) kind() string { return r.Kind }

// width is the bytes that one value may take in a list.
func (c *Call) width() int { return min(max(c.room()/16, 130), 400) }

// row gives the fields named in first, those that hold the sought text, and the kind's most telling ones.
func (c *Call) row(r *record.Record, sought string, first ...string) Row {
	row := Row{ID: ID(r.ID()), Time: timeOf(r), Kind: r.Kind, Recovered: r.Recovered, SecondHand: r.SecondHand, Fields: Fields{}}
	row.Assumed = r.Assumed.String()
	if len(c.Coverage.Hosts) > 1 {
		row.Host = r.Host
	}
	if label := artifact.Label(r); label != r.Kind {
		row.Event = excerpt(label, 120)
	}
	row.Description = c.describe(r)
	all, names := record.Collect(r.View()), append(slices.Clone(first), artifact.DecodedScript)
	telling := artifact.Telling(r, 4)
	if telling == nil { // an event with no payload
		telling = artifact.KindNamed(r.Kind).TypeFields
	}
	holds := func(f record.Field) bool { return sought != "" && slices.ContainsFunc(itemsOf(f), holding(sought)) }
	if !slices.ContainsFunc(all, func(f record.Field) bool { return holds(f) && slices.Contains(telling, f.Name) }) {
		if i := slices.IndexFunc(all, holds); i >= 0 {
			names = append(names, all[i].Name)
		}
	}
	for _, name := range append(names, telling...) {
		i := all.Find(record.Key(name))
		if i < 0 || slices.ContainsFunc(row.Fields, func(f record.Field) bool { return f.Name == all[i].Name }) {
			continue
		}
		if len(row.Fields) > 0 && size(row.Fields) > c.room()/5 {
			break
		}
		row.Fields = append(row.Fields, brief(all[i], sought, c.width()))
	}
	return row
}

// describe is empty where it would only repeat the fields.
func (c *Call) describe(r *record.Record) string {
	if w := artifact.Word(r, artifact.Events(r)); w.IsWorded() {
		return excerpt(w.Whole(), c.width())
	}
	return ""
}

func timeOf(r *record.Record) string {
	if !record.Plausible(r.Time) {
		return ""
	}
	return record.FormatTime(r.Time)
}

func itemsOf(f record.Field) []string {
	if f.Items != nil {
		return f.Items
	}
	return []string{f.Text}
}

// holding tests for sought, which is in lower case.
func holding(sought string) func(string) bool {
	return func(text string) bool { return strings.Contains(strings.ToLower(text), sought) }
}

// brief cuts a field to about width bytes, keeping the place where sought is.
func brief(f record.Field, sought string, width int) record.Field {
	f.Name = shorten(f.Name, 80)
	if f.Items == nil {
		f.Text = excerptAround(f.Text, sought, width)
		return f
	}
	items := f.Items
	if sought != "" && size(items) > width && slices.ContainsFunc(items, holding(sought)) {
		items = slice.Filter(items, holding(sought))
	}
	kept := []string{}
	for _, item := range items {
		item = excerptAround(item, sought, width)
		if len(kept) > 0 && size(kept)+size(item) > width {
			break
		}
		kept = append(kept, item)
	}
	if left := len(f.Items) - len(kept); left > 0 {
		kept = append(kept, fmt.Sprintf("%s%d items]", cutMark, left))
	}
	f.Items = kept
	return f
}

func excerptAround(text, sought string, width int) string {
	if isQuarantined(text) {
		return withheld
	}
	if len(text) > width && sought != "" {
		lower := strings.ToLower(text)
		if at := strings.Index(lower, sought); at > width/2 && at+len(sought) > len(prefixWithin(text, width)) {
			// Lower case keeps the number of characters, though not of bytes.
			skipped := max(len([]rune(lower[:at]))-width/4, 0)
			return fmt.Sprintf("[%d chars]…%s", skipped, shorten(string([]rune(text)[skipped:]), width))
		}
	}
	return shorten(text, width)
}
