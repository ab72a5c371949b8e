package tool

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

type timelineInput struct {
	Around  string `json:"around,omitempty" jsonschema:"A record's id, a finding's id or a time; or give from and to"`
	Seconds int    `json:"seconds,omitempty" jsonschema:"How far to look each way; default 10"`
	Filter
	Scope
	Fold bool `json:"fold,omitempty" jsonschema:"List an hour's repeats once; use it on a busy host"`
	Paging
}

var _ = register(Tool{
	Name: "timeline",
	Description: "What all artifacts recorded around a moment or in a period, in order of time. " +
		"Unlike search, it lists every Prefetch run and every $MFT timestamp.",
}, timeline)

const maxSeconds = 366 * 24 * 60 * 60

func timeline(ctx context.Context, c *Call, in timelineInput) (*Page[Row], error) {
	s, err := c.selection(in.Scope, in.Filter)
	switch {
	case err != nil:
		return nil, err
	case (in.Around == "") == (in.From == "" && in.To == ""):
		return nil, mistake("give either around, or from and to")
	case in.Around != "":
		moment, host, err := c.moment(ctx, in.Around)
		if err != nil {
			return nil, err
		}
		window := time.Duration(min(cmp.Or(in.Seconds, 10), maxSeconds)) * time.Second
		s.Host = cmp.Or(s.Host, host)
		s.From = moment.Start.Add(-window)
		s.To = moment.End().Add(window)
	}
	s.EveryTime, s.fold = true, in.Fold
	return c.rows(ctx, s, in.Paging)
}

// moment gives the time and host of a finding or a record, or reads a time.
func (c *Call) moment(ctx context.Context, text string) (moment record.Moment, host string, err error) {
	if moment, err = record.ParseMoment(text); err == nil {
		return moment, "", nil
	}
	moment.Width = 1
	if _, isFinding := findingID(text); isFinding {
		f, err := c.finding(text)
		if err != nil {
			return moment, "", err
		}
		moment.Start, host = f.Time, f.Host
	} else if source, _, isRecord := record.SplitID(text); isRecord && !strings.ContainsAny(source, " -/") && len(source) > 2 {
		r, err := c.record(ctx, text)
		if err != nil {
			return moment, "", err
		}
		moment.Start, host = r.Time, r.Host
	} else {
		return moment, "", mistake("%s is not a record's id, a finding's id or a time such as 2024-05-17T13:45:00", quoted(text))
	}
	if !record.Plausible(moment.Start) {
		return moment, "", mistake("%s has no time", quoted(text))
	}
	return moment, host, nil
}
