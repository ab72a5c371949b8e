package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// maxDepth bounds how deeply objects may nest.
const maxDepth = 256

var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?(\{\s*("|$)|\]?\s*$)`)

func startsJSON(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line != "]" && jsonStart.MatchString(line[:min(len(line), 200)])
}

// firstKeys gives the keys of the first object, as far as text goes.
func firstKeys(text string) (keys Columns) {
	decoder := json.NewDecoder(strings.NewReader(strings.TrimLeft(text, " \t\n[")))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			break
		}
		keys = append(keys, fmt.Sprint(key))
		if decoder.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	return keys
}

// objects finds the outermost objects, however they are spread over lines, and where each lies in the file.
type objects struct {
	Reader
	visit func(Row) error

	text   []byte
	open   []int        // where in text the unclosed objects start
	places map[int]*Row // by that start
}

var errCut = errors.New("the JSON object is cut short")

func (o *objects) add(line textlines.Line) error {
	// An object at the margin is a new row, so that one damaged line does not cost the next.
	if strings.HasPrefix(line.Text, "{") {
		if err := o.end(); err != nil {
			return err
		}
	}
	text, wide := line.Text, isWide(line)
	if !wide {
		text = string(line.Raw) // bytes that are not UTF-8 must keep their length
	}
	measured, offset := 0, line.Offset
	offsetOf := func(i int) int64 {
		if !wide {
			return line.Offset + int64(i)
		}
		for _, r := range text[measured:i] {
			offset += 2 * int64(utf16.RuneLen(r))
		}
		measured = i
		return offset
	}
	from, quoted := 0, false // text[from:] is not yet in o.text
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted && len(o.open) > 0
		case quoted:
		case c == '{':
			if len(o.open) == 0 {
				from, o.text, o.places = i, o.text[:0], map[int]*Row{}
			} else if len(o.open) == maxDepth {
				return fmt.Errorf("line %d: its objects nest deeper than the limit of %d", line.Number, maxDepth)
			}
			start := len(o.text) + i - from
			o.open = append(o.open, start)
			o.places[start] = &Row{Offset: offsetOf(i), Line: line.Number}
		case c == '}' && len(o.open) > 0:
			place := o.places[o.open[len(o.open)-1]]
			place.Length = offsetOf(i+1) - place.Offset
			if o.open = o.open[:len(o.open)-1]; len(o.open) == 0 {
				o.text = append(o.text, text[from:i+1]...)
				if err := o.decode(0); err != nil {
					return err
				}
			}
		}
	}
	if len(o.open) == 0 {
		return nil
	}
	if o.text = append(append(o.text, text[from:]...), '\n'); len(o.text) > MaxRow {
		return fmt.Errorf("line %d: %w", o.places[0].Line, errLongRow)
	}
	return nil
}

// isWide tells UTF-16 by the NUL that comes with each of JSON's own characters.
func isWide(line textlines.Line) bool {
	return strings.ContainsRune(string(line.Raw[:min(len(line.Raw), 2)]), 0)
}

func (o *objects) end() error {
	if len(o.open) == 0 {
		return nil
	}
	o.open = o.open[:0]
	return o.skip(o.places[0].Line, errCut)
}

// decode visits the object that starts at this place in the text, and then its children.
func (o *objects) decode(start int) error {
	row := *o.places[start]
	children, err := o.fill(&row, start)
	if err != nil {
		return o.skip(row.Line, fmt.Errorf("it is not JSON: %w", err))
	}
	err = o.visit(row)
	for i := 0; err == nil && i < len(children); i++ {
		err = o.decode(children[i])
	}
	return err
}

func (o *objects) fill(row *Row, start int) (children []int, err error) {
	decoder := json.NewDecoder(bytes.NewReader(o.text[start:]))
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return nil, err
		}
		var cell string
		switch {
		case key == o.Children && o.Children != "":
			children = o.members(raw, start+int(decoder.InputOffset())-len(raw))
			continue
		case raw[0] == '"':
			if err := json.Unmarshal(raw, &cell); err != nil {
				return nil, err
			}
		case string(raw) != "null":
			cell = string(raw)
		}
		row.Columns = append(row.Columns, fmt.Sprint(key))
		row.Cells = append(row.Cells, cell)
	}
	_, err = decoder.Token()
	return children, err
}

// members gives the starts of the objects in a list that is known to be valid JSON.
func (o *objects) members(list json.RawMessage, start int) (starts []int) {
	decoder := json.NewDecoder(bytes.NewReader(list))
	if opening, _ := decoder.Token(); opening != json.Delim('[') {
		return nil
	}
	for raw := json.RawMessage(nil); decoder.More() && decoder.Decode(&raw) == nil; {
		if at := start + int(decoder.InputOffset()) - len(raw); o.places[at] != nil {
			starts = append(starts, at)
		}
	}
	return starts
}
