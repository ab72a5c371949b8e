package task

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	namespace = "http://schemas.microsoft.com/windows/2004/02/mit/task"
	// The schema allows 32 actions and 48 triggers, and nests five deep.
	maxItems = 256
	maxDepth = 16
)

type element struct {
	XMLName  xml.Name
	ID       string    `xml:"id,attr"`
	Context  string    `xml:"Context,attr"`
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func (e element) child(name string) element {
	for _, child := range e.Children {
		if child.XMLName.Local == name {
			return child
		}
	}
	return element{}
}

func (e element) text(name string) string { return strings.TrimSpace(e.child(name).Text) }

// root reads up to the first element.
func root(b []byte) (*xml.Decoder, xml.StartElement, error) {
	d := xml.NewDecoder(transform.NewReader(bytes.NewReader(b), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	// The text is decoded already, and exports declare UTF-16 whatever they are saved as.
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	for {
		token, err := d.Token()
		if err != nil {
			return nil, xml.StartElement{}, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			return d, token, nil
		case xml.CharData:
			if len(bytes.TrimSpace(token)) > 0 {
				return nil, xml.StartElement{}, errors.New("it does not start as XML in UTF-8 or in UTF-16 with a byte order mark")
			}
		}
	}
}

// IsXML reports whether head starts a task's XML.
func IsXML(head []byte) bool {
	if bytes.IndexByte(head[:min(len(head), 64)], '<') < 0 {
		return false
	}
	_, start, err := root(head)
	return err == nil && start.Name == xml.Name{Space: namespace, Local: "Task"}
}

// ParseXML decodes a task's XML.
func ParseXML(b []byte) (*Task, error) {
	d, start, err := root(b)
	if err != nil {
		return nil, fmt.Errorf("it is not a scheduled task: %w", err)
	}
	if start.Name.Local != "Task" {
		return nil, fmt.Errorf("it is not a scheduled task: its first element is %.40q", start.Name.Local)
	}
	var doc element
	if err := d.DecodeElement(&doc, &start); err != nil {
		return nil, fmt.Errorf("the task's XML is damaged: %w", err)
	}
	info, settings := doc.child("RegistrationInfo"), doc.child("Settings")
	actions, triggers := doc.child("Actions"), doc.child("Triggers")
	if max(len(actions.Children), len(triggers.Children)) > maxItems {
		return nil, fmt.Errorf("the task has more than %d actions or triggers", maxItems)
	}
	var principal element
	for i, p := range doc.child("Principals").Children {
		if i == 0 || p.ID == actions.Context {
			principal = p
		}
	}
	t := &Task{
		URI: info.text("URI"), Author: info.text("Author"), Description: info.text("Description"),
		Registered: info.text("Date"), SecurityDescriptor: info.text("SecurityDescriptor"),
		Principal: cmp.Or(principal.text("UserId"), principal.text("GroupId")),
		RunLevel:  principal.text("RunLevel"), LogonType: principal.text("LogonType"),
		Enabled: isTrue(cmp.Or(settings.text("Enabled"), "true")), Hidden: isTrue(settings.text("Hidden")),
	}
	for _, e := range triggers.Children {
		t.Triggers = append(t.Triggers, Trigger{snakeCase(strings.TrimSuffix(e.XMLName.Local, "Trigger")), details(nil, e, 0)})
	}
	for _, e := range actions.Children {
		t.Actions = append(t.Actions, Action{
			Type: snakeCase(e.XMLName.Local), Command: e.text("Command"), Arguments: e.text("Arguments"),
			WorkingDirectory: e.text("WorkingDirectory"), ClassID: e.text("ClassId"), Data: e.text("Data"),
		})
	}
	return t, nil
}

func isTrue(text string) bool { return text == "1" || strings.EqualFold(text, "true") }

// details lists the leaves under e. An empty one, such as <Monday/>, gives just its name.
func details(list []string, e element, depth int) []string {
	for _, child := range e.Children {
		switch text := strings.TrimSpace(child.Text); {
		case len(child.Children) > 0 && depth < maxDepth:
			list = details(list, child, depth+1)
		case text != "":
			list = append(list, child.XMLName.Local+"="+text)
		default:
			list = append(list, child.XMLName.Local)
		}
	}
	return list
}

func snakeCase(name string) string {
	var b strings.Builder
	for i, r := range name {
		if i > 0 && 'A' <= r && r <= 'Z' {
			b.WriteByte('_')
		}
		b.WriteRune(r)
	}
	return strings.ToLower(b.String())
}
