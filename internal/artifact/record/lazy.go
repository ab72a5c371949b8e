package record

import (
	"errors"
	"fmt"

	"github.com/valyala/fastjson"
)

// Decoder reads records from JSON for a pass over millions of them: a value becomes text only when
// it is asked for. Each record is valid until the next, and has no Source, Offset or Length.
type Decoder struct {
	parser fastjson.Parser
	record Record
	fields parsedFields
	names  map[string]*fieldName
}

type fieldName struct{ name, key string }

// maxNames bounds a Decoder's memory against records that all have other fields.
const maxNames = 1 << 16

// Decode reads one line that an Encoder wrote.
func (d *Decoder) Decode(line []byte) (*Record, error) {
	v, err := d.parser.ParseBytes(line)
	if err != nil {
		return nil, err
	}
	_, locator, ok := SplitID(string(v.GetStringBytes("id")))
	fields := v.GetObject("fields")
	if !ok || fields == nil {
		return nil, errors.New("it lacks its id or its fields")
	}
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
	d.fields = d.fields[:0]
	fields.Visit(func(name []byte, value *fastjson.Value) {
		d.fields = append(d.fields, parsedField{d.intern(name), value})
	})
	return &d.record, nil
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
