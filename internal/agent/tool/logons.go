package tool

import (
	"context"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/query"
)

type logonsInput struct {
	Text      string   `json:"text,omitempty" jsonschema:"An account, address, workstation or logon id"`
	Outcome   string   `json:"outcome,omitempty" enum:"success failure"`
	LogonType string   `json:"logon_type,omitempty" jsonschema:"Windows' number (2, 3, 10), or interactive, network, remote_desktop or ssh"`
	System    bool     `json:"include_system,omitempty" jsonschema:"Also list Windows' own service and desktop logons"`
	Where     []string `json:"where,omitempty" jsonschema:"As in search"`
	Scope
	Paging
}

var _ = register(Tool{
	Name:        "logons",
	Description: "Logons, failed logons and uses of another account's credentials, earliest first, from Windows and Linux logs.",
}, logons)

func logons(ctx context.Context, c *Call, in logonsInput) (*Page[Row], error) {
	s, err := c.selection(in.Scope, Filter{Text: in.Text, Where: in.Where})
	if err != nil {
		return nil, err
	}
	s.showing(in.admits, event.Logon, event.CredentialsUsed)
	s.eventFields = []event.Field{
		event.TargetUserName, event.UserName, event.LogonType, event.SourceIP, event.SessionID, event.Reason, event.DestinationName,
	}
	if in.System {
		return c.rows(ctx, s, in.Paging)
	}
	return c.rows(ctx, s, in.Paging, "Windows' own service and desktop logons are left out; include_system lists them")
}

func (in logonsInput) admits(e event.Event) bool {
	// Credentials that were given for another machine may have been refused there.
	isAttempt := e.Action == event.CredentialsUsed && e.Succeeded()
	if in.Outcome != "" && (isAttempt || in.Outcome != string(e.Outcome())) {
		return false
	}
	logonType := strings.ToLower(strings.TrimSpace(in.LogonType))
	if logonType != "" && !slices.Contains(spellings(e, event.LogonType), logonType) {
		return false
	}
	return in.System || !query.IsRoutineLogon(e)
}
