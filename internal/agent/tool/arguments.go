package tool

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/daubert-dfir/daubert/internal/base/words"
)

// MaxArguments is the most bytes that one call's arguments may take.
const MaxArguments = 2 << 20

// synonyms gives, for a name that models write, the arguments that they may mean by it.
var synonyms = map[string][]string{
	"query": {"text"}, "q": {"text"}, "keyword": {"text"}, "pattern": {"text"}, "name": {"text"},
	"start": {"from"}, "since": {"from"}, "starttime": {"from"}, "end": {"to"}, "until": {"to"}, "endtime": {"to"},
	"hostname": {"host"}, "artifact": {"kind"}, "file": {"path"}, "description": {"summary"},
	"fields": {"where"}, "filter": {"where"}, "nextoffset": {"offset"},
	"value": {"subject"}, "finding": {"id", "subject"}, "channel": {"log"}, "user": {"text"}, "path": {"key", "text"}, "time": {"around"},
	"id": {"record"}, "record": {"id"}, "recordid": {"id", "record"}, "findingid": {"id"},
}

// decodeArguments reads arguments as models write them: whatever can mean only one thing is taken to mean that.
func decodeArguments(schema *jsonschema.Schema, arguments json.RawMessage, into any) error {
	if len(arguments) > MaxArguments {
		return mistake("the arguments are past the limit of %s", words.Size(MaxArguments))
	}
	var value any = map[string]any{}
	if text := bytes.TrimSpace(arguments); len(text) > 0 && string(text) != "null" {
		var err error
		if value, err = parseJSON(text); err != nil {
			return mistake("the arguments are not one JSON object: %w", err)
		}
	}
	value, err := coerce(schema, value, "the arguments")
	if err != nil {
		return err
	}
	if err := json.Unmarshal(marshal(value), into); err != nil {
		return mistake("%w", err)
	}
	return nil
}

func parseJSON(text []byte) (value any, err error) {
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return value, decoder.Decode(&value)
}

func coerce(schema *jsonschema.Schema, value any, name string) (any, error) {
	if text, isText := value.(string); isText && (schema.Type == "object" || schema.Type == "array") && strings.ContainsAny(text, "[{") {
		if inner, err := parseJSON([]byte(text)); err == nil {
			value = inner
		}
	}
	if schema.Type == "array" {
		return coerceList(schema.Items, value, name)
	}
	if list, isList := value.([]any); isList && len(list) == 1 {
		value = list[0]
	}
	if object, isObject := value.(map[string]any); isObject && schema.Type == "object" {
		return coerceObject(schema, object, name)
	}
	text, isScalar := scalar(value)
	switch trimmed := strings.TrimSpace(text); {
	case !isScalar:
	case schema.Enum != nil:
		return choose(schema.Enum, trimmed, name)
	case schema.Type == "string":
		return text, nil
	case schema.Type == "boolean":
		if truth, err := strconv.ParseBool(trimmed); err == nil {
			return truth, nil
		}
	case schema.Type == "integer":
		digits, base := strings.TrimSuffix(trimmed, ".0"), 10
		if hex, isHex := strings.CutPrefix(strings.ToLower(digits), "0x"); isHex {
			digits, base = hex, 16
		}
		if n, err := strconv.ParseInt(digits, base, 64); err == nil && n >= 0 {
			return n, nil
		}
	case schema.Type == "number":
		if _, err := strconv.ParseFloat(trimmed, 64); err == nil && json.Valid([]byte(trimmed)) {
			return json.Number(trimmed), nil
		}
	}
	wanted := map[string]string{
		"string": "one text", "boolean": "true or false", "integer": "a whole number from 0 up", "number": "a number", "object": "a JSON object",
	}
	return nil, mistake("%s must be %s, not %s", name, wanted[schema.Type], words.Clip(string(marshal(value)), 80))
}

func scalar(value any) (text string, isScalar bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case json.Number:
		return strings.TrimSuffix(value.String(), ".0"), true
	case bool:
		return strconv.FormatBool(value), true
	}
	return "", false
}

// bare is a name without what models vary: letter case and separators.
func bare(name string) string { return separators.Replace(strings.ToLower(name)) }

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

func choose(choices []any, text, name string) (any, error) {
	var names []string
	for _, choice := range choices {
		names = append(names, choice.(string))
		if bare(text) == bare(choice.(string)) {
			return choice, nil
		}
	}
	return nil, mistake("%s is %s; use one of %s", name, quoted(text), strings.Join(names, ", "))
}

func coerceList(item *jsonschema.Schema, value any, name string) (any, error) {
	list, isList := value.([]any)
	if object, isObject := value.(map[string]any); isObject && item.Type == "string" {
		for _, key := range slices.Sorted(maps.Keys(object)) {
			text, isScalar := scalar(object[key])
			if !isScalar {
				return nil, mistake("%s must be a list of texts", name)
			}
			list = append(list, key+"="+text)
		}
	} else if !isList {
		list = []any{value}
	}
	for i := range list {
		var err error
		if list[i], err = coerce(item, list[i], name+"["+strconv.Itoa(i)+"]"); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func coerceObject(schema *jsonschema.Schema, object map[string]any, name string) (any, error) {
	if schema.Properties == nil {
		return object, nil
	}
	prefix := strings.TrimPrefix(name+".", "the arguments.")
	tidied := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		own, value := propertyFor(schema, key), object[key]
		inner, isObject := value.(map[string]any)
		switch {
		case value == nil || value == "":
			continue
		case own == "" && isObject && len(object) == 1: // wrapped, as in {"finding": {...}}
			return coerceObject(schema, inner, name)
		case own == "" && len(schema.Properties) == 0:
			return nil, mistake("there is no argument %s; this tool takes none", quoted(key))
		case own == "":
			return nil, mistake("there is no argument %s; use %s", quoted(prefix+key), strings.Join(schema.PropertyOrder, ", "))
		case tidied[own] != nil:
			return nil, mistake("%s is given twice, once as %s", prefix+own, quoted(key))
		}
		var err error
		if tidied[own], err = coerce(schema.Properties[own], value, prefix+own); err != nil {
			return nil, err
		}
	}
	for _, required := range schema.Required {
		if tidied[required] == nil {
			return nil, mistake("%s", strings.TrimSuffix(prefix+required+" is missing: "+schema.Properties[required].Description, ": "))
		}
	}
	return tidied, nil
}

func propertyFor(schema *jsonschema.Schema, key string) string {
	key = bare(key)
	singular := strings.TrimSuffix(key, "s")
	for _, candidate := range slices.Concat([]string{key, singular, key + "s"}, synonyms[key], synonyms[singular]) {
		for name := range schema.Properties {
			if bare(name) == candidate {
				return name
			}
		}
	}
	return ""
}

// quoted repeats a caller's text in a message.
func quoted(text string) string { return `"` + words.Clip(text, 100) + `"` }

// listed also parts a list that was written as one text with commas.
func listed(values []string) (items []string) {
	return strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return r == ',' || r == ' ' })
}
