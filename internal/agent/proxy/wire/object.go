package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// Member is one name of an object with its value, as it was written.
type Member struct {
	Name  string
	Value json.RawMessage
}

// Object is a JSON object whose members keep their order and spelling.
type Object []Member

// ParseObject splits an object into its members. Nothing and null are the empty object.
func ParseObject(raw json.RawMessage) (o Object, err error) {
	if len(raw) == 0 || string(raw) == "null" {
		return nil, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil, errors.New("it is not a JSON object")
	}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		var member Member
		member.Name, _ = token.(string)
		if err := decoder.Decode(&member.Value); err != nil {
			return nil, err
		}
		o = append(o, member)
	}
	return o, nil
}

// index ignores letter case, as some servers do: what is judged must be what they would read.
func (o Object) index(name string) int {
	return slices.IndexFunc(o, func(m Member) bool { return strings.EqualFold(m.Name, name) })
}

// Get gives a member's value, or nil if it is absent or null.
func (o Object) Get(name string) json.RawMessage {
	if i := o.index(name); i >= 0 && string(o[i].Value) != "null" {
		return o[i].Value
	}
	return nil
}

// Text gives a member that is a string, or "".
func (o Object) Text(name string) (text string) {
	_ = json.Unmarshal(o.Get(name), &text)
	return text
}

// Child gives a member that is an object, or nil.
func (o Object) Child(name string) Object {
	child, _ := ParseObject(o.Get(name))
	return child
}

// Children gives the objects in a member that is an array.
func (o Object) Children(name string) (children []Object) {
	var items []json.RawMessage
	_ = json.Unmarshal(o.Get(name), &items)
	for _, item := range items {
		if child, _ := ParseObject(item); child != nil {
			children = append(children, child)
		}
	}
	return children
}

// Repeats reports whether a name occurs twice, in any letter case. Readers disagree on which of the two counts.
func (o Object) Repeats(name string) bool {
	first := o.index(name)
	return first >= 0 && o[first+1:].index(name) >= 0
}

// With gives a copy in which one member is replaced or added.
func (o Object) With(name string, value json.RawMessage) Object {
	changed := slices.Clone(o)
	if i := o.index(name); i >= 0 {
		changed[i] = Member{name, value}
		return changed
	}
	return append(changed, Member{name, value})
}

// Raw joins the members again.
func (o Object) Raw() json.RawMessage {
	joined := []byte{'{'}
	for i, member := range o {
		if i > 0 {
			joined = append(joined, ',')
		}
		joined = append(append(append(joined, Raw(member.Name)...), ':'), member.Value...)
	}
	return append(joined, '}')
}

// MarshalJSON lets an Object stand inside other values.
func (o Object) MarshalJSON() ([]byte, error) { return o.Raw(), nil }
