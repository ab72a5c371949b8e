package tool

import (
	"context"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/query/filter"
)

type sessionsInput struct {
	Text  string   `json:"text,omitempty" jsonschema:"An account, address or logon id"`
	Where []string `json:"where,omitempty" jsonschema:"Filters on the logon, as in search"`
	Scope
	Paging
}

type logonSession struct {
	ID       ID       `json:"id" jsonschema:"The record of its logon"`
	Host     string   `json:"host"`
	User     string   `json:"user"`
	Type     string   `json:"type,omitempty"`
	SourceIP string   `json:"source_ip,omitempty"`
	Client   string   `json:"client,omitempty" jsonschema:"The name that the client gave, which can be forged"`
	Started  string   `json:"started"`
	Ended    string   `json:"ended,omitempty" jsonschema:"Absent if its end was not logged"`
	LogonIDs []string `json:"logon_ids,omitempty"`
}

var _ = register(Tool{
	Name:        "sessions",
	Description: "Logon sessions: who, from where, how, from when to when. For what was done in one, search where logon.id in (its ids).",
}, sessions)

func sessions(ctx context.Context, c *Call, in sessionsInput) (*Page[logonSession], error) {
	s, err := c.selection(in.Scope, Filter{Text: in.Text, Where: in.Where})
	if err != nil {
		return nil, err
	}
	if s.Text != "" {
		s.narrow(filter.Holding(filter.Any, s.Text))
	}
	found, err := query.FindLogons(ctx, c.Snapshot, c.Sources, s.Query(), false)
	if err != nil {
		return nil, err
	}
	page := &Page[logonSession]{}
	if page.Notes, err = c.notesOn(ctx, s, len(found.Sessions)+found.Routine+found.Failed); err != nil {
		return nil, err
	}
	if found.Routine+found.Failed > 0 {
		page.note("Left out, and in logons: %d failed logons, and %d sessions of Windows' own", found.Failed, found.Routine)
	}
	page.fill(c, page, in.Paging, len(found.Sessions), func(i int) logonSession {
		one := found.Sessions[i]
		return logonSession{
			ID(one.Records[0]), one.Host, excerpt(one.User.String(), 130), one.Type, one.SourceIP, excerpt(one.SourceName, 80),
			record.FormatTime(one.Started), record.FormatTime(one.Ended), one.IDs[:min(len(one.IDs), 8)],
		}
	})
	return page, nil
}
