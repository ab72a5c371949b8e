package tool

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

type countInput struct {
	Field string `json:"field" jsonschema:"A field's name, or kind, host, event, day, hour or minute"`
	Filter
	Scope
	RarestFirst bool `json:"rarest_first,omitempty"`
	Paging
}

type counts struct {
	Records int `json:"records" jsonschema:"The matching records that have the field; total counts their distinct values"`
	Page[group]
}

type group struct {
	Value  string `json:"value"`
	Count  int    `json:"count"`
	Period string `json:"period,omitempty"`
	First  ID     `json:"first" jsonschema:"The earliest record"`

	span      casefile.Span
	firstKind string
}

func (g group) kind() string { return g.firstKind }

const maxGroups = 200_000

var _ = register(Tool{
	Name: "count_by",
	Description: "Count the matching records by the values of one field, or by time. " +
		"Shows what is common, what is rare and when activity peaked.",
}, countBy)

// builtInGroups are what a record can be counted by besides its fields.
var builtInGroups = map[string]func(*record.Record) string{
	"kind": func(r *record.Record) string { return r.Kind },
	"host": func(r *record.Record) string { return r.Host },
	"event": func(r *record.Record) string {
		if r.Kind == artifact.Event.Name {
			return artifact.Label(r)
		}
		return cmp.Or(r.Get("event"), r.Kind)
	},
	"day": timeTo("2006-01-02"), "hour": timeTo("2006-01-02T15:00"), "minute": timeTo("2006-01-02T15:04"),
}

func timeTo(layout string) func(*record.Record) string {
	return func(r *record.Record) string {
		if !record.Plausible(r.Time) {
			return "(no time)"
		}
		return r.Time.UTC().Format(layout)
	}
}

func countBy(ctx context.Context, c *Call, in countInput) (*counts, error) {
	s, err := c.selection(in.Scope, in.Filter)
	if err != nil {
		return nil, err
	}
	name := strings.TrimSpace(in.Field)
	values := func(r *record.Record) []string { return valuesOf(r, name) }
	if builtIn := builtInGroups[strings.ToLower(name)]; builtIn != nil {
		values = func(r *record.Record) []string { return []string{builtIn(r)} }
	} else {
		s.OrHaving = []string{name}
	}
	out, places, groups := &counts{}, map[string]int{}, []group{}
	err = c.Snapshot.Scan(ctx, c.Sources, s.query(), func(r *record.Record) error {
		own := values(r)
		out.Records += min(len(own), 1)
		for _, value := range own {
			i, known := places[strings.ToLower(value)]
			if !known {
				i = len(groups)
				places[strings.ToLower(value)] = i
				groups = append(groups, group{Value: strings.Clone(value)})
			}
			groups[i].add(r)
		}
		if len(groups) > maxGroups {
			return mistake("%s has more than %d distinct values; narrow the question", quoted(name), maxGroups)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(groups, func(a, b group) int {
		switch {
		case slices.Contains([]string{"day", "hour", "minute"}, strings.ToLower(name)) && !in.RarestFirst:
			return cmp.Compare(a.Value, b.Value)
		case in.RarestFirst:
			return cmp.Or(a.Count-b.Count, cmp.Compare(a.Value, b.Value))
		}
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Value, b.Value))
	})
	out.Notes = c.bounds(s, out.Records)
	if out.Records == 0 {
		out.note("Or none has a field %s: get_record shows a record's fields", quoted(name))
	}
	out.fill(c, out, in.Paging, len(groups), func(i int) group {
		g := groups[i]
		g.Value, g.Period = excerpt(g.Value, c.width()), period(g.span)
		return g
	})
	return out, nil
}

func (g *group) add(r *record.Record) {
	dated := record.Plausible(r.Time)
	g.Count++
	if g.First == "" || dated && (g.span.First.IsZero() || r.Time.Before(g.span.First)) {
		g.First, g.firstKind = ID(r.ID()), r.Kind
	}
	if dated {
		g.span.Widen(1, r.Time, r.Time)
	}
}
