package agent

import (
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// narrowed keeps a small model from inventing ids, spellings of time and shapes of claim.
func (v *conversation) narrowed() map[string]*jsonschema.Schema {
	const latest = 100
	moment := &jsonschema.Schema{Type: "string", Pattern: `^[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}(:[0-9]{2})?)?$`}
	id := &jsonschema.Schema{Type: "string"}
	for _, shown := range v.Shown[max(0, len(v.Shown)-latest):] {
		id.Enum = append(id.Enum, shown)
	}
	narrowed := map[string]*jsonschema.Schema{"from": moment, "to": moment, "record": id, "get_record.id": id}
	narrowed[recordFinding+".from"], narrowed[recordFinding+".via"] = id, id
	for _, t := range v.tools {
		if t.Name == recordFinding {
			narrowed[recordFinding+".claims"] = claimShapes(t.Input.Properties["claims"].Items)
		}
	}
	return narrowed
}

// claimShapes gives each verb the arguments that it takes, since a small model fills in every one that it may.
func claimShapes(claim *jsonschema.Schema) *jsonschema.Schema {
	shape := func(verbs []artifact.Verb, required []string, optional ...string) *jsonschema.Schema {
		says := &jsonschema.Schema{Type: "string"}
		for _, verb := range verbs {
			says.Enum = append(says.Enum, string(verb))
		}
		s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{"says": says}}
		s.Required = append([]string{"says"}, required...)
		s.PropertyOrder = slices.Concat(s.Required, optional)
		for _, name := range s.PropertyOrder[1:] {
			s.Properties[name] = claim.Properties[name]
		}
		return s
	}
	own := []artifact.Verb{artifact.Recorded, finding.Linked, finding.Counted, finding.Absent}
	ofSubject := slice.Filter(finding.Verbs, func(verb artifact.Verb) bool { return !slices.Contains(own, verb) })
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{
		shape(ofSubject, []string{"record", "subject"}, "fields"),
		shape([]artifact.Verb{artifact.Recorded}, []string{"record", "fields"}),
		shape([]artifact.Verb{finding.Linked}, []string{"from", "relation", "record"}, "via"),
		shape([]artifact.Verb{finding.Counted}, []string{"query", "count"}),
		shape([]artifact.Verb{finding.Absent}, []string{"query"}),
	}}
}
