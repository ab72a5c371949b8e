// Package tool is the one registry of typed tools through which a model works a case, whether it
// comes over MCP or is the built-in investigator. A tool is a file that calls register.
package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
)

// Tool is one thing that a model may ask of a case.
type Tool struct {
	Name, Description string
	Input, Output     *jsonschema.Schema
	// Adds is set for a tool that adds a finding, an output or the model's word to the case. None changes or removes anything.
	Adds bool
	// Offered, if set, tells whether a session has the tool.
	Offered func(*Call) bool

	run func(context.Context, *Call, json.RawMessage) (any, error)
}

var registry []*Tool

// register makes a tool of a typed function. The schemas come from In and Out: a field's `jsonschema`
// tag describes it, an `enum` tag lists its values, and it is required unless it is omitempty.
//
// run returns mistake(...) for what the caller can put right. Every ID in Out becomes citable, and every
// text is screened for instructions to a model, unless its field is tagged `voice:"own"`.
func register[In, Out any](t Tool, run func(context.Context, *Call, In) (Out, error)) *Tool {
	t.Input, t.Output = schemaOf[In](inputTypes), schemaOf[Out](outputTypes)
	tighten(t.Input, reflect.TypeFor[In]())
	t.Output.Properties[noticeKey] = &jsonschema.Schema{Type: "string"}
	t.run = func(ctx context.Context, c *Call, arguments json.RawMessage) (any, error) {
		var in In
		if err := decodeArguments(t.Input, arguments, &in); err != nil {
			return nil, err
		}
		return run(ctx, c, in)
	}
	registry = append(registry, &t)
	slices.SortFunc(registry, func(a, b *Tool) int { return cmp.Compare(a.Name, b.Name) })
	return &t
}

var (
	inputTypes = map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[finding.Quote](): {Type: "string"},
		reflect.TypeFor[link.Relation](): enumOf(link.Relations()),
		reflect.TypeFor[artifact.Verb](): enumOf(finding.Verbs),
	}
	// JavaScript clients round integers above 2^53, so those are sent as text.
	outputTypes = map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[int64]():  {Types: []string{"integer", "string"}},
		reflect.TypeFor[uint64](): {Types: []string{"integer", "string"}},
		reflect.TypeFor[Fields](): {Type: "object"},
	}
)

func enumOf[T ~string](values []T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

func schemaOf[T any](types map[reflect.Type]*jsonschema.Schema) *jsonschema.Schema {
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: types})
	if err != nil {
		panic(err)
	}
	schema.Types = nil
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	schema.Type = "object"
	return schema
}

// tighten adds the enums, and leaves each value one type, as several vendors' APIs demand.
func tighten(schema *jsonschema.Schema, t reflect.Type) {
	if len(schema.Types) > 0 {
		schema.Type, schema.Types = schema.Types[len(schema.Types)-1], nil
	}
	switch t.Kind() {
	case reflect.Pointer:
		tighten(schema, t.Elem())
	case reflect.Slice:
		tighten(schema.Items, t.Elem())
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if property := schema.Properties[name]; property != nil {
				tighten(property, field.Type)
				for value := range strings.FieldsSeq(field.Tag.Get("enum")) {
					property.Enum = append(property.Enum, value)
				}
			}
		}
	}
}

// ReadOnly names every tool that adds nothing to a case.
func ReadOnly() (names []string) {
	for _, t := range registry {
		if !t.Adds {
			names = append(names, t.Name)
		}
	}
	return names
}

// callersMistake is an error that the caller can put right.
type callersMistake struct{ error }

func mistake(format string, args ...any) error { return callersMistake{fmt.Errorf(format, args...)} }
