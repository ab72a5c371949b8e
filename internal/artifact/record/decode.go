package record

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/valyala/fastjson"
)

// Decoder reads records from JSON, ten times as fast as encoding/json can while it keeps the fields' order.
type Decoder struct {
	parser fastjson.Parser
	// The source of the last record, and the last that Locate gave out.
	sourceID string
	source   *fastjson.Value
	given    *Source
	record   Record
	fields   parsedFields
	names    map[string]*fieldName
}

type fieldName struct{ name, key string }

// maxNames bounds a Decoder's memory against records that all have other fields.
const maxNames = 1 << 16

// Decode reads one line that an Encoder wrote, for a pass over millions: a value becomes text only when it is asked for.
// The record is valid until the next, and has no Source, Offset or Length.
func (d *Decoder) Decode(line []byte) (*Record, error) {
	v, err := d.parser.ParseBytes(line)
	if err != nil {
		return nil, err
	}
	id := string(v.GetStringBytes("id"))
	sourceID, locator, ok := SplitID(id)
	if !ok {
		return nil, fmt.Errorf("record id %q is not SOURCE:LOCATOR", id)
	}
	fields := v.GetObject("fields")
	if fields == nil {
		return nil, errors.New("fields must be an object")
	}
	d.sourceID, d.source = sourceID, v.Get("source")
	if d.names == nil || len(d.names) > maxNames {
		d.names = map[string]*fieldName{}
	}
	d.record = Record{
		Kind: d.intern(v.GetStringBytes("kind")).name, Host: d.intern(v.GetStringBytes("host")).name, Locator: locator,
		Recovered: v.GetBool("recovered"), SecondHand: v.GetBool("second_hand"), Lazy: &d.fields,
	}
	if at := v.GetStringBytes("time"); at != nil {
		if err := d.record.Time.UnmarshalText(at); err != nil {
			return nil, fmt.Errorf("time: %w", err)
		}
	}
	if assumed := v.GetStringBytes("assumed"); assumed != nil {
		_ = d.record.Assumed.UnmarshalText(assumed) // it never fails
	}
	before := d.fields
	d.fields = d.fields[:0]
	fields.Visit(func(name []byte, value *fastjson.Value) {
		// Most records have the fields of the one before.
		if i := len(d.fields); i < len(before) && before[i].name == string(name) {
			d.fields = append(d.fields, parsedField{before[i].fieldName, value})
		} else {
			d.fields = append(d.fields, parsedField{d.intern(name), value})
		}
	})
	return &d.record, nil
}

// Whole reads a line into a record that is complete and stays valid.
func (d *Decoder) Whole(line []byte) (*Record, error) {
	r, err := d.Decode(line)
	if err != nil {
		return nil, err
	}
	d.Locate(r)
	return r.Keep(), nil
}

// Locate gives the record that Decode has just read its Source, Offset and Length.
func (d *Decoder) Locate(r *Record) {
	if d.given == nil || !d.isSource(d.given) {
		d.given = &Source{ID: d.sourceID, Path: d.sourceText("path"), SHA256: d.sourceText("sha256")}
		d.given.Layers, d.given.Inputs = d.sourceList("layers"), d.sourceList("inputs")
	}
	r.Source, r.Offset, r.Length = d.given, d.source.GetInt64("offset"), d.source.GetInt64("length")
}

func (d *Decoder) sourceText(name string) string { return string(d.source.GetStringBytes(name)) }

func (d *Decoder) sourceList(name string) (items []string) {
	for _, item := range d.source.GetArray(name) {
		items = append(items, string(item.GetStringBytes()))
	}
	return items
}

func (d *Decoder) isSource(s *Source) bool {
	is := func(value *fastjson.Value, text string) bool { return string(value.GetStringBytes()) == text }
	return d.sourceID == s.ID && is(d.source.Get("path"), s.Path) && is(d.source.Get("sha256"), s.SHA256) &&
		slices.EqualFunc(d.source.GetArray("layers"), s.Layers, is) && slices.EqualFunc(d.source.GetArray("inputs"), s.Inputs, is)
}

var decoders = sync.Pool{New: func() any { return new(Decoder) }}

// UnmarshalJSON reads what MarshalJSON wrote.
func (r *Record) UnmarshalJSON(data []byte) error {
	d := decoders.Get().(*Decoder)
	defer decoders.Put(d)
	whole, err := d.Whole(data)
	if err == nil {
		*r = *whole
	}
	return err
}

func (d *Decoder) intern(text []byte) *fieldName {
	known := d.names[string(text)]
	if known == nil {
		known = &fieldName{string(text), Key(string(text))}
		d.names[known.name] = known
	}
	return known
}

type parsedField struct {
	*fieldName
	value *fastjson.Value
}

// parsedFields is a View.
type parsedFields []parsedField

func (f *parsedFields) Len() int          { return len(*f) }
func (f *parsedFields) Name(i int) string { return (*f)[i].name }
func (f *parsedFields) IsList(i int) bool { return (*f)[i].value.Type() == fastjson.TypeArray }
func (f *parsedFields) IsBare(i int) bool {
	return !f.IsList(i) && (*f)[i].value.Type() != fastjson.TypeString
}

func (f *parsedFields) Find(key string) int {
	for i, field := range *f {
		if field.key == key {
			return i
		}
	}
	return -1
}

func (f *parsedFields) FindName(name string) int {
	if !isOneASCIIWord(name) {
		return f.Find(Key(name))
	}
	for i, field := range *f {
		if len(field.key) == len(name) && (field.name == name || strings.EqualFold(field.key, name)) {
			return i
		}
	}
	return -1
}

func (f *parsedFields) Text(i, item int) string {
	value := (*f)[i].value
	if f.IsList(i) {
		value = value.GetArray()[item]
	}
	if value.Type() == fastjson.TypeString {
		return string(value.GetStringBytes())
	}
	return string(f.Append(nil, i, item))
}

func (f *parsedFields) Count(i int) int {
	if f.IsList(i) {
		return len((*f)[i].value.GetArray())
	}
	return 1
}

func (f *parsedFields) Append(dst []byte, i, item int) []byte {
	switch value := (*f)[i].value; value.Type() {
	case fastjson.TypeString:
		return append(dst, value.GetStringBytes()...)
	case fastjson.TypeArray:
		return append(dst, value.GetArray()[item].GetStringBytes()...)
	default:
		return value.MarshalTo(dst)
	}
}
