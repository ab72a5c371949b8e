package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxOpenings bounds the depth of a file cheaply, since the parser recurses.
const maxOpenings = 100_000

// settings is a JSON file that is edited in place: order, numbers, escapes and comments stay as they were.
type settings struct {
	original []byte
	text     []byte
	root     hujson.Value
}

func decodeText(content []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || !utf8.Valid(text) {
		return nil, errors.New("it is not UTF-8 text; save it as that")
	}
	return text, nil
}

// parseSettings reads a JSON object; an empty file is one too. Comments and trailing commas pass only if
// lenient is set, since a harness that cannot read them would ignore the whole file, and us with it.
func parseSettings(content []byte, lenient bool) (*settings, error) {
	text, err := decodeText(content)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxOpenings {
		return nil, fmt.Errorf("it holds more than %d lists and objects", maxOpenings)
	}
	if syntax, bad := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); bad && !lenient {
		return nil, fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n")), syntax)
	}
	s := &settings{original: content, text: text}
	if s.root, err = hujson.Parse(bytes.Clone(text)); err != nil {
		return nil, fmt.Errorf("it is not JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if s.root.Value.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	return s, nil
}

// member gives the value under name in an object, or nil. Readers disagree about a name that stands twice.
func member(parent *hujson.Value, name string) (found *hujson.Value, err error) {
	object, _ := parent.Value.(*hujson.Object)
	for i := 0; object != nil && i < len(object.Members); i++ {
		if m := &object.Members[i]; m.Name.Value.(hujson.Literal).String() == name {
			if found != nil {
				return nil, fmt.Errorf("%q stands twice in one object; merge the two", name)
			}
			found = &m.Value
		}
	}
	return found, nil
}

// ensure gives the object or list under name, and puts the empty one there if there is none.
func ensure(parent *hujson.Value, name string, empty hujson.ValueTrimmed) (*hujson.Value, error) {
	value, err := member(parent, name)
	switch {
	case err != nil:
		return nil, err
	case value == nil:
		object := parent.Value.(*hujson.Object)
		added := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(name)}, Value: hujson.Value{Value: empty}}
		object.Members = append(object.Members, added)
		return &object.Members[len(object.Members)-1].Value, nil
	case value.Value.Kind() == 'n':
		value.Value = empty
	case value.Value.Kind() != empty.Kind():
		return nil, fmt.Errorf("%q is not %s", name, map[hujson.Kind]string{'{': "an object", '[': "a list"}[empty.Kind()])
	}
	return value, nil
}

// dropIfEmpty removes a member that holds an empty object or list.
func dropIfEmpty(parent *hujson.Value, name string) {
	object := parent.Value.(*hujson.Object)
	object.Members = slices.DeleteFunc(object.Members, func(m hujson.ObjectMember) bool {
		text := minimized(m.Value)
		return m.Name.Value.(hujson.Literal).String() == name && (text == "{}" || text == "[]")
	})
}

func minimized(v hujson.Value) string {
	v = v.Clone()
	v.Minimize()
	return v.String()
}

// valueOf gives one of our own values as JSON.
func valueOf(value any) hujson.Value {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	parsed, _ := hujson.Parse(bytes.TrimSpace(text.Bytes()))
	return parsed
}

var firstIndent = regexp.MustCompile(`\n([ \t]+)"`)

// content gives the file with its own indent and line ends, and byte for byte as it was if nothing changed.
func (s *settings) content() []byte {
	if before, _ := hujson.Parse(s.text); minimized(before) == minimized(s.root) {
		return s.original
	}
	indent := "  "
	if found := firstIndent.FindSubmatch(s.text); found != nil {
		indent = string(found[1])
	}
	var out bytes.Buffer
	if json.Indent(&out, s.root.Pack(), "", indent) != nil { // it has comments
		s.root.Format()
		dropTrailingCommas(&s.root)
		out.Write(s.root.Pack())
	}
	text := append(bytes.TrimSpace(bytes.ReplaceAll(out.Bytes(), []byte("\r\n"), []byte("\n"))), '\n')
	if bytes.Contains(s.text, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	return text
}

// dropTrailingCommas undoes what Format adds, since Gemini CLI reads comments but not those.
func dropTrailingCommas(root *hujson.Value) {
	drop := func(last *hujson.Value, closing *hujson.Extra) {
		*closing, last.AfterExtra = slices.Concat(last.AfterExtra, *closing), nil
	}
	for v := range root.All() {
		if object, is := v.Value.(*hujson.Object); is && len(object.Members) > 0 {
			drop(&object.Members[len(object.Members)-1].Value, &object.AfterExtra)
		} else if list, is := v.Value.(*hujson.Array); is && len(list.Elements) > 0 {
			drop(&list.Elements[len(list.Elements)-1], &list.AfterExtra)
		}
	}
}
