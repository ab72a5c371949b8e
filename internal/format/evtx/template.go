package evtx

import (
	"errors"
	"fmt"
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

const (
	maxElementDepth = 64
	maxFieldName    = 512
)

// template is XML compiled to the flat fields that it yields.
type template struct {
	fields []field
	values int // how many values an event must supply
}

// field is one element's text or one attribute.
type field struct {
	name     *name
	nameFrom []part // set when a value supplies the name
	parts    []part
	value    int    // the index of the one value that makes the text, or -1
	list     bool   // an unnamed Data element
	optional bool   // left out when empty
	inner    scope  // where XML nested in a value lands
	weight   int    // what it adds to an event's text besides its values
	fixed    []byte // its whole text, if neither that nor its name comes from a value
	last     lastMember
}

// part is fixed text, or the value with this index.
type part struct {
	text  string
	value int
}

// scope is a place in an event's XML, as far as that decides the names of the fields inside.
type scope struct {
	section section
	prefix  string
}

type section uint8

const (
	atTop section = iota
	inEvent
	inSystem
	inEventData
	inUserData
	inPayload
)

var sections = map[string]section{"System": inSystem, "EventData": inEventData, "UserData": inUserData}

// element is parsed XML, which exists only while a template is compiled.
type element struct {
	tag        string
	parts      []part
	attributes []*element
	children   []*element
}

// mostFields counts the texts and attributes that can become fields.
func (e *element) mostFields() (count int) {
	for _, child := range e.children {
		count += child.mostFields()
	}
	for _, attribute := range e.attributes {
		if e.tag != "Data" || attribute.tag != "Name" {
			count++
		}
	}
	return count + min(1, len(e.parts))
}

func parseOutline(outline []byte) (*element, error) {
	root := &element{}
	open, writing := []*element{root}, root
	var decoded []byte
	for len(outline) > 0 {
		token, n := outline[0], int(le.Uint16(outline[1:]))
		outline = outline[3:]
		if token == tokenValue {
			writing.parts = append(writing.parts, part{value: n})
			continue
		}
		decoded = wintype.AppendUTF16(decoded[:0], outline[:n])
		text, parent := string(decoded), open[len(open)-1]
		outline = outline[n:]
		switch token {
		case tokenOpen:
			writing = &element{tag: text}
			parent.children = append(parent.children, writing)
			if open = append(open, writing); len(open) > maxElementDepth {
				return nil, fmt.Errorf("its XML nests deeper than the limit of %d", maxElementDepth)
			}
		case tokenAttribute:
			writing = &element{tag: text}
			parent.attributes = append(parent.attributes, writing)
		case tokenText:
			writing.parts = append(writing.parts, part{text: text, value: -1})
		case tokenCloseStart:
			writing = parent
		case tokenCloseElement:
			if len(open) == 1 {
				return nil, errors.New("its XML closes an element that is not open")
			}
			open = open[:len(open)-1]
			writing = open[len(open)-1]
		}
	}
	if len(open) > 1 {
		return nil, errCutOff
	}
	return root, nil
}

// compiler flattens elements into fields, under the names that Sigma rules use.
type compiler struct {
	names *nameTable
	out   template
	err   error
}

func compile(outline []byte, at scope, names *nameTable) (*template, error) {
	root, err := parseOutline(outline)
	if err != nil {
		return nil, err
	}
	c := compiler{names: names, out: template{fields: make([]field, 0, root.mostFields())}}
	c.content(root, field{optional: true, inner: at}, at.prefix+"Text")
	return &c.out, c.err
}

func (c *compiler) element(e *element, at scope) {
	label := at.prefix + e.tag
	f := field{optional: true}
	switch {
	case at.section == atTop && e.tag == "Event":
		f.inner.section = inEvent
	case at.section == inEvent && sections[e.tag] != atTop:
		f.inner.section = sections[e.tag]
	case at.section == inUserData:
		f.inner.section = inPayload
	default:
		if at.section == inEventData && (e.tag == "Data" || e.tag == "ComplexData") {
			label = c.dataName(e, &f)
		}
		f.inner = scope{inPayload, label + "_"}
		f.optional = at.section == inSystem || f.list || e.tag == "Binary" || len(e.children)+len(e.attributes) > 0
	}
	prefix := label + "_"
	for _, attribute := range e.attributes {
		if !strings.HasPrefix(attribute.tag, "xmlns") {
			c.add(field{parts: attribute.parts, optional: true, inner: f.inner}, prefix+attribute.tag, at.section == inSystem)
		}
	}
	if at.section == inSystem {
		f.parts = e.parts
		c.add(f, label, true)
		e.parts = nil
	}
	c.content(e, f, label)
}

// dataName takes the Name attribute out of a Data element.
func (c *compiler) dataName(e *element, f *field) string {
	for i, attribute := range e.attributes {
		if attribute.tag != "Name" {
			continue
		}
		e.attributes = append(e.attributes[:i], e.attributes[i+1:]...)
		label, fixed := fixedText(attribute.parts)
		if !fixed {
			f.nameFrom = attribute.parts
			return e.tag
		}
		if label != "" {
			return label
		}
		break
	}
	f.list = true
	return e.tag
}

func (c *compiler) content(e *element, f field, label string) {
	if len(f.inner.prefix) > maxFieldName {
		c.err = errLongName
		return
	}
	for _, child := range e.children {
		c.element(child, f.inner)
	}
	if text, fixed := fixedText(e.parts); fixed && len(e.children) > 0 && strings.TrimSpace(text) == "" {
		return
	}
	f.parts = e.parts
	c.add(f, label, false)
}

var errLongName = fmt.Errorf("a field's name is longer than the limit of %d bytes", maxFieldName)

func (c *compiler) add(f field, label string, system bool) {
	if len(label) > maxFieldName {
		c.err = errLongName
	}
	if c.err != nil || f.optional && len(f.parts) == 0 {
		return
	}
	if system {
		f.name = c.names.intern(label)
	} else {
		f.name = c.names.payload(label)
	}
	f.value, f.weight = -1, len(label)+len(f.parts)+len(f.nameFrom)
	if len(f.parts) == 1 {
		f.value = f.parts[0].value
	}
	if text, fixed := fixedText(f.parts); fixed && f.nameFrom == nil {
		f.fixed = []byte(text)
	}
	for _, parts := range [][]part{f.parts, f.nameFrom} {
		for _, p := range parts {
			f.weight += len(p.text)
			c.out.values = max(c.out.values, p.value+1)
		}
	}
	c.out.fields = append(c.out.fields, f)
}

func fixedText(parts []part) (string, bool) {
	var text strings.Builder
	for _, p := range parts {
		if p.value >= 0 {
			return "", false
		}
		text.WriteString(p.text)
	}
	return text.String(), true
}
