// Package winevent reads a Windows event that has been written out as XML, as JSON or as its rendered message.
// It gives the flat fields that package evtx gives, under the same names.
package winevent

import (
	"errors"
	"slices"
	"strings"

	"github.com/valyala/fastjson"
)

const maxDepth = 64

var errTooDeep = errors.New("it nests deeper than the limit of 64")

// Field is one element's text or one attribute. An unnamed Data element is named Data.
type Field struct {
	Name, Text string
	// System marks a field of the System element.
	System bool
}

// element is XML, or JSON that stands for XML.
type element struct {
	tag, text  string
	attributes []Field
	children   []element
}

// flatten takes a whole event, or only its EventData or UserData, or Log Analytics' DataItem around those.
func (e *element) flatten(fields []Field) []Field {
	if e.tag == "EventData" {
		fields = e.flattenAttributes(fields, "EventData_", false)
	}
	for i := range e.children {
		switch child := &e.children[i]; e.tag {
		case "Event", "DataItem":
			fields = child.flatten(fields)
		case "System":
			fields = child.flattenAs(fields, child.tag, true)
		case "EventData":
			fields = child.flattenAs(fields, child.takeName(), false)
		case "UserData":
			fields = child.flattenAttributes(fields, child.tag+"_", false)
			for j := range child.children {
				fields = child.children[j].flattenAs(fields, child.children[j].tag, false)
			}
		case "RenderingInfo": // it only says in words what the rest says
		default:
			fields = child.flattenAs(fields, e.tag+"_"+child.tag, false)
		}
	}
	return fields
}

// takeName takes the Name attribute out of a Data element.
func (e *element) takeName() string {
	i := slices.IndexFunc(e.attributes, func(a Field) bool { return a.Name == "Name" && a.Text != "" })
	if i < 0 || e.tag != "Data" && e.tag != "ComplexData" {
		return e.tag
	}
	name := e.attributes[i].Text
	e.attributes = slices.Delete(e.attributes, i, i+1)
	return name
}

func (e *element) flattenAttributes(fields []Field, prefix string, system bool) []Field {
	for _, a := range e.attributes {
		if a.Text != "" && !strings.HasPrefix(a.Name, "xmlns") {
			fields = append(fields, Field{prefix + a.Name, a.Text, system})
		}
	}
	return fields
}

func (e *element) flattenAs(fields []Field, name string, system bool) []Field {
	if len(e.attributes) > 0 {
		fields = e.flattenAttributes(fields, name+"_", system)
	}
	for i := range e.children {
		fields = e.children[i].flattenAs(fields, name+"_"+e.children[i].tag, false)
	}
	optional := system || name == "Data" || name == "Binary" || len(e.attributes)+len(e.children) > 0
	if optional && e.text == "" {
		return fields
	}
	return append(fields, Field{name, e.text, system})
}

var parsers fastjson.ParserPool

// FromJSON reads the content of the element with this tag, as evtx_dump writes it. A flat object of names and values is such content.
func FromJSON(tag, text string) ([]Field, error) {
	parser := parsers.Get()
	defer parsers.Put(parser)
	value, err := parser.Parse(text)
	if err != nil {
		return nil, errors.New("it is not whole JSON")
	}
	root := element{tag: tag}
	if value.Type() == fastjson.TypeArray {
		root.addMember("Data", value)
	} else if value.Type() == fastjson.TypeObject {
		root.fill(value)
	}
	return root.flatten(nil), nil
}

func (e *element) fill(value *fastjson.Value) {
	object := value.GetObject()
	if object == nil {
		e.text = Text(value)
		return
	}
	object.Visit(func(key []byte, member *fastjson.Value) {
		switch name := string(key); {
		case name == "#attributes":
			e.addAttributes(member)
		case name == "#text":
			e.text = Text(member)
		case strings.HasSuffix(name, "_attributes"): // with --separate-json-attributes
			child := element{tag: strings.TrimSuffix(name, "_attributes")}
			child.addAttributes(member)
			e.children = append(e.children, child)
		default:
			e.addMember(name, member)
		}
	})
}

func (e *element) addAttributes(object *fastjson.Value) {
	object.GetObject().Visit(func(key []byte, value *fastjson.Value) {
		e.attributes = append(e.attributes, Field{Name: string(key), Text: Text(value)})
	})
}

// addMember adds an element, or one for each item of a list.
func (e *element) addMember(tag string, value *fastjson.Value) {
	if list := value.Get("#text"); list != nil && list.Type() == fastjson.TypeArray {
		value = list
	}
	if value.Type() != fastjson.TypeArray {
		e.children = append(e.children, element{tag: tag})
		e.children[len(e.children)-1].fill(value)
	}
	for _, item := range value.GetArray() {
		e.addMember(tag, item)
	}
}

// Text gives a string's text, nothing for null or no value, and any other value as JSON.
func Text(value *fastjson.Value) string {
	switch {
	case value == nil || value.Type() == fastjson.TypeNull:
		return ""
	case value.Type() == fastjson.TypeString:
		return string(value.GetStringBytes())
	default:
		return value.String()
	}
}
