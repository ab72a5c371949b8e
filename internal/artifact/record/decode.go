package record

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/valyala/fastjson"
)

// Decoder reads records from JSON, ten times as fast as encoding/json can while it keeps the fields' order.
type Decoder struct {
	parser fastjson.Parser
	// The source of the last record.
	sourceID string
	source   *fastjson.Value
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
	d.fields = d.fields[:0]
	fields.Visit(func(name []byte, value *fastjson.Value) {
		d.fields = append(d.fields, parsedField{d.intern(name), value})
	})
	return &d.record, nil
}

// Whole reads a line into a record that is complete and stays valid.
func (d *Decoder) Whole(line []byte) (*Record, error) {
	r, err := d.Decode(line)
	if err != nil {
		return nil, err
	}
	text := func(name string) string { return string(d.source.GetStringBytes(name)) }
	list := func(name string) (items []string) {
		for _, item := range d.source.GetArray(name) {
			items = append(items, string(item.GetStringBytes()))
		}
		return items
	}
	r.Source = &Source{ID: d.sourceID, Path: text("path"), SHA256: text("sha256"), Layers: list("layers"), Inputs: list("inputs")}
	r.Offset, r.Length = d.source.GetInt64("offset"), d.source.GetInt64("length")
	return r.Keep(), nil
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
	if value := (*f)[i].value; value.Type() == fastjson.TypeString {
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
