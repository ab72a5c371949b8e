package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// A small model cannot be trusted to write a tool call, so its server holds each reply to a schema that
// allows nothing else. The server does not show it that schema, so the prompt describes the tools.

// Without bounds, a small model repeats itself until it is cut off.
const (
	longestText = 240
	longestList = 5
	// objectTokens is what one object in a list may take.
	objectTokens = 300
)

// constrain turns tools into prompt and schema, and results into plain text.
func constrain(r Request, output int) Request {
	b := bounds{r.Narrowed, min(max(output/objectTokens, 1), longestList)}
	plain := Request{shape: &jsonschema.Schema{Type: "object"}}
	plain.System = r.System + "\n\n" +
		`Reply with one call, as JSON: {"tool":"NAME","arguments":{...}}. A ? marks what is optional. The tools:` + "\n"
	for _, t := range r.Tools {
		plain.System += describe(t)
		if slices.Contains(r.Barred, t.Name) {
			continue
		}
		arguments := b.apply(t.Name, "", t.Input.CloneSchemas())
		order := []string{"tool", "arguments"}
		plain.shape.AnyOf = append(plain.shape.AnyOf, &jsonschema.Schema{
			Type: "object", Required: order, PropertyOrder: order,
			Properties: map[string]*jsonschema.Schema{"tool": {Type: "string", Enum: []any{t.Name}}, "arguments": arguments},
		})
	}
	for _, message := range r.Messages {
		for _, result := range slices.Backward(message.Results) {
			message.Text = strings.TrimSpace(result.Call.Name + " returned " + result.Text + "\n" + message.Text)
		}
		message.Results = nil
		plain.Messages = append(plain.Messages, message)
	}
	return plain
}

type bounds struct {
	narrowed map[string]*jsonschema.Schema
	objects  int // in one list
}

func (b bounds) apply(tool, argument string, schema *jsonschema.Schema) *jsonschema.Schema {
	if narrow := cmp.Or(b.narrowed[tool+"."+argument], b.narrowed[argument]); narrow != nil && schema.Type != "array" {
		schema = narrow.CloneSchemas()
	}
	schema.Description = ""
	switch {
	case schema.Type == "string" && schema.Enum == nil && schema.Pattern == "":
		schema.MaxLength = new(longestText)
	case schema.Type == "array":
		schema.MaxItems = new(longestList)
		if schema.Items.Type == "object" {
			schema.MaxItems = new(b.objects)
		}
		schema.Items = b.apply(tool, argument, schema.Items)
	}
	for i, choice := range schema.AnyOf {
		schema.AnyOf[i] = b.apply(tool, "", choice)
	}
	for name, property := range schema.Properties {
		property = b.apply(tool, name, property)
		schema.Properties[name] = property
		switch {
		case !slices.Contains(schema.Required, name):
		case property.MaxItems != nil:
			property.MinItems = new(1)
		case property.MaxLength != nil:
			property.MinLength = new(1)
		}
	}
	return schema
}

// describe gives a tool in one line.
func describe(t Tool) string {
	return fmt.Sprintf("- %s %s: %s\n", t.Name, outline(t.Input), t.Description)
}

func outline(schema *jsonschema.Schema) string {
	var parts []string
	for _, choice := range schema.Enum {
		parts = append(parts, fmt.Sprint(choice))
	}
	switch {
	case parts != nil:
		return strings.Join(parts, "|")
	case schema.Type == "array":
		return "[" + outline(schema.Items) + "]"
	case schema.Type != "object":
		return ""
	}
	for _, name := range schema.PropertyOrder {
		inner := outline(schema.Properties[name])
		if !slices.Contains(schema.Required, name) {
			name += "?"
		}
		parts = append(parts, strings.TrimSuffix(name+":"+inner, ":"))
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// readConstrained takes the call from a reply's text. Servers skip keywords that they do not know, so it may be anything.
func readConstrained(reply *Reply) {
	var call struct {
		Tool      string
		Arguments json.RawMessage
	}
	_, rest, _ := strings.Cut(reply.Text, "{")
	if json.NewDecoder(strings.NewReader("{"+rest)).Decode(&call) != nil || call.Tool == "" {
		reply.Calls, reply.Garbled = nil, true
		return
	}
	if call.Arguments == nil {
		call.Arguments = json.RawMessage("{}")
	}
	reply.Calls = []Call{{Name: call.Tool, Arguments: call.Arguments}}
}
