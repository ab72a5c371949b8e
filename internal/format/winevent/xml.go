package winevent

import (
	"errors"
	"html"
	"strings"
)

var errNotXML = errors.New("it is not whole XML")

// FromXML reads one element. encoding/xml would refuse the control characters that events hold, and change their line endings.
func FromXML(text string) ([]Field, error) {
	var root element
	if _, err := root.parse(strings.TrimSpace(text), 0); err != nil {
		return nil, err
	}
	return root.flatten(make([]Field, 0, 48)), nil
}

const spaces = " \t\r\n"

// parse reads the element at the start of text, and gives what follows it.
func (e *element) parse(text string, depth int) (rest string, err error) {
	if depth > maxDepth {
		return "", errTooDeep
	}
	end := strings.IndexAny(text, spaces+"/>")
	if end < 2 || text[0] != '<' {
		return "", errNotXML
	}
	e.tag = text[1:end]
	for rest = strings.TrimLeft(text[end:], spaces); !strings.HasPrefix(rest, ">"); rest = strings.TrimLeft(rest, spaces) {
		if after, isEmpty := strings.CutPrefix(rest, "/>"); isEmpty {
			return after, nil
		}
		if rest, err = e.parseAttribute(rest); err != nil {
			return "", err
		}
	}
	return e.parseContent(rest[1:], depth)
}

func (e *element) parseAttribute(text string) (rest string, err error) {
	name, rest, _ := strings.Cut(text, "=")
	rest = strings.TrimLeft(rest, spaces)
	if rest == "" || rest[0] != '"' && rest[0] != '\'' || strings.Contains(name, ">") {
		return "", errNotXML
	}
	value, rest, closed := strings.Cut(rest[1:], rest[:1])
	if !closed {
		return "", errNotXML
	}
	e.attributes = append(e.attributes, Field{Name: strings.TrimSpace(name), Text: html.UnescapeString(value)})
	return rest, nil
}

func (e *element) parseContent(rest string, depth int) (string, error) {
	texts := make([]string, 0, 4)
	for {
		next := strings.IndexByte(rest, '<')
		if next < 0 {
			return "", errNotXML
		}
		if !isIndentation(rest[:next]) {
			texts = append(texts, html.UnescapeString(rest[:next]))
		}
		var text string
		var err error
		switch rest = rest[next:]; {
		case strings.HasPrefix(rest, "</"):
			if text, rest, _ = strings.Cut(rest[len("</"):], ">"); strings.TrimSpace(text) != e.tag {
				return "", errNotXML
			}
			e.text = strings.Join(texts, "")
			return rest, nil
		case strings.HasPrefix(rest, "<![CDATA["):
			text, rest, _ = strings.Cut(rest[len("<![CDATA["):], "]]>")
			texts = append(texts, text)
		case strings.HasPrefix(rest, "<!--"):
			_, rest, _ = strings.Cut(rest, "-->")
		default:
			e.children = append(e.children, element{})
			if rest, err = e.children[len(e.children)-1].parse(rest, depth+1); err != nil {
				return "", err
			}
		}
	}
}

// isIndentation tells the white space that lays out XML, even inside an empty element, from a value of spaces.
func isIndentation(text string) bool {
	return text == "" || strings.TrimLeft(text, spaces) == "" && strings.Contains(text, "\n")
}
