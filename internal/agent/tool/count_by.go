package tool

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/query/search"
)

type countInput struct {
	Field string `json:"field" jsonschema:"Fields parted by commas; also kind, host, event, day, hour or minute"`
	Filter
	Scope
	RarestFirst bool `json:"rarest_first,omitempty"`
	Paging
}

type counts struct {
	Records int `json:"records" jsonschema:"The matching records that have one of the fields; total counts the groups"`
	Page[group]
}

type group struct {
	Value  string   `json:"value" jsonschema:"Of the first field; empty if the records lack it"`
	With   []string `json:"with,omitempty" jsonschema:"The values of the further fields"`
	Count  int      `json:"count"`
	Period string   `json:"period,omitempty"`
	First  ID       `json:"first" jsonschema:"The earliest record"`

	firstKind string
}

func (g group) kind() string { return g.firstKind }

var _ = register(Tool{
	Name:        "count_by",
	Description: "Count the matching records by the values of one or more fields, or by time: what is common or rare.",
}, countBy)

func countBy(ctx context.Context, c *Call, in countInput) (*counts, error) {
	s, err := c.selection(in.Scope, in.Filter)
	if err != nil {
		return nil, err
	}
	result, err := c.result(ctx, s)
	if err != nil {
		return nil, err
	}
	fields := fieldNames([]string{in.Field})
	counted, err := result.Count(ctx, time.UTC, fields...)
	if errors.Is(err, search.ErrTooMany) {
		return nil, mistake("%w", err)
	} else if err != nil {
		return nil, err
	}
	counted.Arrange(fields[0], in.RarestFirst)
	out, groups := &counts{Records: counted.Records}, counted.Groups
	if out.Notes, err = c.notesOn(ctx, s, result.Total, fields...); err != nil {
		return nil, err
	}
	if counted.Records == 0 && result.Total > 0 {
		out.note("%d records match, and none has such a field: get_record shows a record's fields", result.Total)
	}
	in.Limit = min(cmp.Or(in.Limit, defaultLimit), countAhead)
	rest := groups[min(in.Offset, len(groups)):]
	earliest, err := result.Earliest(ctx, rest[:min(in.Limit, len(rest))])
	if err != nil {
		return nil, err
	}
	out.fill(c, out, in.Paging, len(groups), func(i int) group {
		g, first := groups[i], earliest[i-in.Offset].Record
		var values []string
		for _, value := range g.Values {
			values = append(values, excerpt(value, min(c.width(), c.room()/2/len(fields))))
		}
		when := period(casefile.Span{First: g.First, Last: g.Last}) + g.Assumed.Aside()
		return group{values[0], values[1:], g.Count, when, ID(first.ID()), first.Kind}
	})
	return out, nil
}
