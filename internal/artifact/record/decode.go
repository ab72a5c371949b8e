package record

import (
	"errors"
	"fmt"

	"github.com/valyala/fastjson"
)

// Every record that a search finds is decoded, and encoding/json takes ten times as long to keep the fields' order.
var parsers fastjson.ParserPool

// reading takes values out of parsed JSON, and remembers the first that has the wrong type.
type reading struct{ err error }

func read(data []byte, use func(*reading, *fastjson.Value)) error {
	parser := parsers.Get()
	defer parsers.Put(parser)
	value, err := parser.ParseBytes(data)
	if err != nil {
		return err
	}
	var r reading
	use(&r, value)
	return r.err
}

func take[T any](r *reading, name string, v *fastjson.Value, as func(*fastjson.Value) (T, error)) (value T) {
	if v == nil || v.Type() == fastjson.TypeNull || r.err != nil {
		return value
	}
	value, err := as(v)
	if err != nil {
		r.err = fmt.Errorf("%s: %w", name, err)
	}
	return value
}

func (r *reading) text(name string, v *fastjson.Value) string {
	return string(take(r, name, v, (*fastjson.Value).StringBytes))
}

func (r *reading) texts(name string, v *fastjson.Value) (items []string) {
	for _, item := range take(r, name, v, (*fastjson.Value).Array) {
		items = append(items, r.text(name, item))
	}
	return items
}

func (r *reading) fields(v *fastjson.Value) Fields {
	if v == nil || v.Type() != fastjson.TypeObject {
		r.err = errors.Join(r.err, errors.New("fields must be an object"))
		return nil
	}
	var fields Fields
	object := v.GetObject()
	if object.Len() > 0 {
		fields = make(Fields, 0, object.Len())
	}
	object.Visit(func(name []byte, value *fastjson.Value) {
		field := Field{Name: string(name)}
		switch value.Type() {
		case fastjson.TypeString:
			field.Text = r.text(field.Name, value)
		case fastjson.TypeArray:
			field.Items = append([]string{}, r.texts(field.Name, value)...)
		default:
			field.Text, field.Bare = value.String(), true
		}
		fields = append(fields, field)
	})
	return fields
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (r *Record) UnmarshalJSON(data []byte) error {
	return read(data, func(in *reading, v *fastjson.Value) {
		id, source := in.text("id", v.Get("id")), v.Get("source")
		sourceID, locator, ok := SplitID(id)
		if !ok {
			in.err = fmt.Errorf("record id %q is not SOURCE:LOCATOR", id)
			return
		}
		*r = Record{
			Kind: in.text("kind", v.Get("kind")), Host: in.text("host", v.Get("host")), Locator: locator,
			Recovered:  take(in, "recovered", v.Get("recovered"), (*fastjson.Value).Bool),
			SecondHand: take(in, "second_hand", v.Get("second_hand"), (*fastjson.Value).Bool),
			Offset:     take(in, "offset", source.Get("offset"), (*fastjson.Value).Int64),
			Length:     take(in, "length", source.Get("length"), (*fastjson.Value).Int64),
			Source: &Source{
				ID: sourceID, Path: in.text("path", source.Get("path")), SHA256: in.text("sha256", source.Get("sha256")),
				Layers: in.texts("layers", source.Get("layers")), Inputs: in.texts("inputs", source.Get("inputs")),
			},
		}
		if fields := v.Get("fields"); fields != nil {
			r.Fields = in.fields(fields)
		}
		if at := take(in, "time", v.Get("time"), (*fastjson.Value).StringBytes); at != nil && in.err == nil {
			in.err = r.Time.UnmarshalText(at)
		}
	})
}

// UnmarshalJSON reads a flat object, keeping its order and the exact text of its numbers.
func (f *Fields) UnmarshalJSON(data []byte) error {
	return read(data, func(r *reading, v *fastjson.Value) { *f = append(*f, r.fields(v)...) })
}
