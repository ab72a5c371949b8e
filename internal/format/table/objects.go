package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

var (
	jsonStart = regexp.MustCompile(`^\s*(\[\s*)?(\{\s*("|$)|\]?\s*$)`)
	// jsonTail is what is left of a line of JSON whose start is gone.
	jsonTail = regexp.MustCompile(`":.*\}\s*$`)
	// caption is what evtx_dump prints above each row.
	caption = regexp.MustCompile(`^Record \d+$`)

	errCut     = errors.New("the JSON object is cut short")
	errNotJSON = errors.New("it is not JSON")
)

func startsJSON(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line != "]" && jsonStart.MatchString(line[:min(len(line), 200)])
}

// firstKeys gives the keys of the first object, as far as text goes.
func firstKeys(text string) (keys Columns, whole bool) {
	decoder := json.NewDecoder(strings.NewReader(strings.TrimLeft(text, " \t\n[")))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil, true
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return keys, false
		}
		keys = append(keys, fmt.Sprint(key))
		if decoder.Decode(new(json.RawMessage)) != nil {
			return keys, false
		}
	}
	_, err := decoder.Token()
	return keys, err == nil
}

// objects finds the outermost objects, however they are spread over lines, and where each lies in the file.
type objects struct {
	Reader
	visit func(Row) error

	text   []byte
	places []Row // of the object at hand and those inside it, in the order in which they open
	open   []int // which of those are not yet closed
	indent int   // of the line on which it started

	midLine, quoted, escaped bool
	lineLost                 bool
	pastHeader               bool // the first row, whose keys are the header, has been visited

	parser  fastjson.Parser
	cells   []byte
	ends    []int
	columns Columns
	values  []*fastjson.Value
}

func (o *objects) add(line textlines.Line) error {
	text, startsLine := line.Exact(), !o.midLine
	o.midLine = line.More
	if startsLine {
		o.quoted, o.escaped, o.lineLost = false, false, false
		if done, err := o.startLine(line, text); done || err != nil {
			return err
		}
	}
	if o.lineLost {
		return nil
	}
	return o.scan(line, text)
}

// startLine deals with a line that can be judged by itself, as nearly all can.
func (o *objects) startLine(line textlines.Line, text string) (done bool, err error) {
	indent := len(text) - len(strings.TrimLeft(text, " \t"))
	// An object that is indented no further than the last is a new row, so that one damaged line does not cost the next.
	if strings.HasPrefix(text[indent:], "{") && indent <= o.indent {
		if err := o.end(); err != nil {
			return true, err
		}
	}
	if len(o.open) > 0 {
		return false, nil
	}
	o.indent = indent
	if line.More || o.Children != "" || !strings.HasPrefix(text, "{") || !strings.HasSuffix(text, "}") {
		return caption.MatchString(text), nil
	}
	if o.pastHeader && o.turnsDown(line.Offset, text) {
		return true, nil
	}
	row := Row{Offset: line.Offset, Length: line.Length, Line: line.Number}
	object, err := o.parser.Parse(row.Decode(text, o.CodePage))
	if err != nil {
		return false, nil //nolint:nilerr // it may be several objects
	}
	o.places = append(o.places[:0], row)
	return true, o.emit(object, 0)
}

func (o *objects) scan(line textlines.Line, text string) error {
	measured, offset := 0, line.Offset
	offsetOf := func(i int) int64 {
		offset += fileLength(text[measured:i], line.Wide)
		measured = i
		return offset
	}
	from := 0 // text[from:] is not yet in o.text
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case o.escaped:
			o.escaped = false
		case o.quoted:
			o.quoted, o.escaped = c != '"', c == '\\'
		case c == '{':
			if len(o.open) == 0 {
				from, o.text, o.places = i, o.text[:0], o.places[:0]
			} else if len(o.open) == fastjson.MaxDepth {
				return o.loseLine(line.Number, fmt.Errorf("its objects nest deeper than the limit of %d", fastjson.MaxDepth))
			}
			o.open = append(o.open, len(o.places))
			o.places = append(o.places, Row{Offset: offsetOf(i), Line: line.Number})
		case len(o.open) == 0:
			if o.Strict && strings.IndexByte(" \t\r,[]", c) < 0 {
				return o.loseLine(line.Number, errNotJSON)
			}
		case c == '"':
			o.quoted = true
		case c == '}':
			place := &o.places[o.open[len(o.open)-1]]
			place.Length = offsetOf(i+1) - place.Offset
			o.open = o.open[:len(o.open)-1]
			if len(o.open) > 0 {
				continue
			}
			o.text = append(o.text, text[from:i+1]...)
			if err := o.decode(); err != nil {
				return err
			}
		}
	}
	if len(o.open) == 0 {
		return nil
	}
	o.text = append(append(o.text, text[from:]...), line.Ending...)
	if len(o.text) > MaxRow {
		return o.loseLine(o.places[0].Line, errLongRow)
	}
	return nil
}

func (o *objects) loseLine(number int, cause error) error {
	o.open, o.lineLost = o.open[:0], true
	return o.skip(number, cause)
}

func (o *objects) end() error {
	if len(o.open) == 0 {
		return nil
	}
	o.open = o.open[:0]
	return o.skip(o.places[0].Line, errCut)
}

func (o *objects) decode() error {
	object, err := o.parser.Parse(o.places[0].Decode(string(o.text), o.CodePage))
	if err != nil {
		return o.skip(o.places[0].Line, errNotJSON)
	}
	return o.emit(object, 0)
}

// emit visits the object that opened at this place, and then its children.
func (o *objects) emit(object *fastjson.Value, place int) error {
	row := o.places[place]
	row.InCodePage = o.places[0].InCodePage
	if o.Skim && o.pastHeader {
		o.skim(&row, object.GetObject())
	} else {
		o.fill(&row, object.GetObject())
	}
	o.pastHeader = true
	err := o.visit(row)
	if o.Children == "" {
		return err
	}
	place++
	object.GetObject().Visit(func(key []byte, member *fastjson.Value) {
		if string(key) != o.Children || member.Type() != fastjson.TypeArray {
			place += countObjects(member)
			return
		}
		for _, child := range member.GetArray() {
			if err == nil && child.Type() == fastjson.TypeObject {
				err = o.emit(child, place)
			}
			place += countObjects(child)
		}
	})
	return err
}

func countObjects(value *fastjson.Value) (count int) {
	if object := value.GetObject(); object != nil {
		count++
		object.Visit(func(_ []byte, member *fastjson.Value) { count += countObjects(member) })
	}
	for _, item := range value.GetArray() {
		count += countObjects(item)
	}
	return count
}

// fill cuts all of a row's keys and cells from one string.
func (o *objects) fill(row *Row, object *fastjson.Object) {
	o.cells, o.ends = o.cells[:0], o.ends[:0]
	object.Visit(func(key []byte, value *fastjson.Value) {
		if o.Children != "" && string(key) == o.Children {
			return
		}
		o.cells = append(o.cells, key...)
		o.ends = append(o.ends, len(o.cells))
		o.cells = appendCell(o.cells, value)
		o.ends = append(o.ends, len(o.cells))
	})
	all, start, count := string(o.cells), 0, len(o.ends)/2
	texts := make([]string, 2*count)
	row.Columns, row.Cells = texts[:count:count], texts[count:]
	for i := range count {
		middle, end := o.ends[2*i], o.ends[2*i+1]
		row.Columns[i], row.Cells[i], start = all[start:middle], all[middle:end], end
	}
}

// skim leaves the values as they are written, since undoing their escapes is most of the work.
func (o *objects) skim(row *Row, object *fastjson.Object) {
	o.cells, o.ends, o.columns, o.values = o.cells[:0], o.ends[:0], o.columns[:0], o.values[:0]
	object.Visit(func(key []byte, value *fastjson.Value) {
		o.cells = append(o.cells, key...)
		o.ends, o.values = append(o.ends, len(o.cells)), append(o.values, value)
	})
	all, start := string(o.cells), 0
	for _, end := range o.ends {
		o.columns, start = append(o.columns, all[start:end]), end
	}
	row.Columns, row.values = o.columns, o.values
}

func appendCell(dst []byte, value *fastjson.Value) []byte {
	switch value.Type() {
	case fastjson.TypeNull:
		return dst
	case fastjson.TypeString:
		return append(dst, value.GetStringBytes()...)
	default:
		return value.MarshalTo(dst)
	}
}
