package tool

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/query/filter"
)

type eventsInput struct {
	Log     string   `json:"log,omitempty" jsonschema:"Part of a channel's name, such as Security, Sysmon or Defender"`
	EventID []string `json:"event_id,omitempty"`
	Text    string   `json:"text,omitempty" jsonschema:"Literal text in any field"`
	Where   []string `json:"where,omitempty" jsonschema:"As in search"`
	Show    []string `json:"show,omitempty" jsonschema:"Further fields to show"`
	Scope
	Paging
}

var _ = register(Tool{
	Name:        "events",
	Description: "Windows events by log and event id, earliest first. list_artifacts with kind evtx gives the logs that there are.",
}, events)

func events(ctx context.Context, c *Call, in eventsInput) (*Page[Row], error) {
	s, err := c.selection(in.Scope, Filter{in.Text, []string{artifact.Event.Name}, in.Where})
	if err != nil {
		return nil, err
	}
	ids := listed(in.EventID)
	for _, id := range ids {
		if _, err := strconv.ParseUint(id, 10, 32); err != nil {
			return nil, mistake("event_id %s is not a number", quoted(id))
		}
	}
	log := artifact.LogInFile(strings.TrimSpace(in.Log))
	if len(ids) > 0 {
		s.narrow(filter.Equal(artifact.EventIDField, ids...))
	}
	if log != "" {
		s.narrow(filter.Holding(artifact.ChannelField, log))
	}
	s.shown = append(fieldNames(in.Show), s.shown...)
	if !c.hasSpan(s.Host, func(span casefile.Span) bool { return span.Channel != "" && holding(log)(span.Channel) }) {
		return c.rows(ctx, s, in.Paging, "The evidence has no events in such a log")
	}
	if c.hasSpan(s.Host, func(span casefile.Span) bool { return strings.EqualFold(span.Channel, log) }) {
		// "Security" then means that log, and not the many whose names hold the word.
		s.narrow(filter.Equal(artifact.ChannelField, log))
	}
	return c.rows(ctx, s, in.Paging)
}

func (c *Call) hasSpan(host string, wanted func(casefile.Span) bool) bool {
	return slices.ContainsFunc(c.Coverage.Hosts, func(h *casefile.Host) bool {
		return (host == "" || h.Name == host) && slices.ContainsFunc(h.Spans, wanted)
	})
}
