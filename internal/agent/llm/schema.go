package llm

import (
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// Gemini knows only part of JSON Schema: one type for each value, and no additionalProperties. An object without named
// properties it refuses or leaves empty. So every vendor's tool calling is offered such a map as a list of names and
// values, and the tool gets the map that it declared.

func isMap(schema *jsonschema.Schema) bool {
	return len(schema.Properties) == 0 && schema.AdditionalProperties != nil && schema.AdditionalProperties.Not == nil
}

// portable gives the request with schemas that every vendor can fill.
func portable(r Request) Request {
	r.Tools = slices.Clone(r.Tools)
	for i, t := range r.Tools {
		r.Tools[i].Input = t.Input.CloneSchemas()
		simplify(r.Tools[i].Input)
	}
	return r
}

func simplify(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if at := slices.IndexFunc(schema.Types, func(name string) bool { return name != "null" }); at >= 0 {
		schema.Type, schema.Types = schema.Types[at], nil
	}
	if isMap(schema) {
		order := []string{"name", "value"}
		schema.Type, schema.Items = "array", &jsonschema.Schema{
			Type: "object", Required: order, PropertyOrder: order,
			Properties: map[string]*jsonschema.Schema{"name": {Type: "string"}, "value": schema.AdditionalProperties},
		}
	}
	schema.AdditionalProperties = nil
	simplify(schema.Items)
	for _, property := range schema.Properties {
		simplify(property)
	}
}

// restoreMaps gives each call the shape that its tool declared.
func restoreMaps(calls []Call, tools []Tool) {
	for i, call := range calls {
		if at := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == call.Name }); at >= 0 {
			calls[i].Arguments = restore(tools[at].Input, call.Arguments)
		}
	}
}

// restore leaves whatever does not fit the schema as it is, for the tool to explain.
func restore(schema *jsonschema.Schema, value json.RawMessage) json.RawMessage {
	var list []json.RawMessage
	var members map[string]json.RawMessage
	switch {
	case schema == nil:
	case isMap(schema):
		return joinPairs(schema.AdditionalProperties, value)
	case schema.Items != nil && json.Unmarshal(value, &list) == nil:
		for i, item := range list {
			list[i] = restore(schema.Items, item)
		}
		value, _ = json.Marshal(list) // its parts are valid JSON
	case schema.Items != nil: // one item, given without its list
		return restore(schema.Items, value)
	case json.Unmarshal(value, &members) == nil:
		for name, member := range members {
			members[name] = restore(schema.Properties[name], member)
		}
		value, _ = json.Marshal(members)
	}
	return value
}

func joinPairs(schema *jsonschema.Schema, value json.RawMessage) json.RawMessage {
	var pairs []struct {
		Name  string
		Value json.RawMessage
	}
	if json.Unmarshal(value, &pairs) != nil {
		return value
	}
	members := map[string]json.RawMessage{}
	for _, pair := range pairs {
		if pair.Name == "" || pair.Value == nil {
			return value
		}
		members[pair.Name] = restore(schema, pair.Value)
	}
	joined, _ := json.Marshal(members)
	return joined
}
