package tool

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/format/syslog"
)

type logonsInput struct {
	Text      string `json:"text,omitempty" jsonschema:"An account, address, workstation or logon id"`
	Outcome   string `json:"outcome,omitempty" enum:"success failure"`
	LogonType string `json:"logon_type,omitempty" jsonschema:"Windows' number: 2 console, 3 network, 10 remote desktop"`
	System    bool   `json:"include_system,omitempty" jsonschema:"Also list Windows' own service and desktop logons"`
	Scope
	Paging
}

var _ = register(Tool{
	Name: "logons", Area: Logs,
	Description: "Logons and failed logons, earliest first: Security 4624, 4625 and 4648, Remote Desktop sessions, and Linux logs.",
}, logons)

const remoteSessions = "Microsoft-Windows-TerminalServices-LocalSessionManager"

// systemSID matches SYSTEM, the two service accounts, and the window manager's and font driver's.
var systemSID = regexp.MustCompile(`^S-1-5-(18|19|20|90-0-\d+|96-0-\d+)$`)

func logons(ctx context.Context, c *Call, in logonsInput) (*Page[Row], error) {
	filter := Filter{Text: in.Text}
	if in.LogonType != "" {
		filter.Where = []string{"LogonType=" + in.LogonType}
	}
	s, err := c.selection(in.Scope, filter)
	if err != nil {
		return nil, err
	}
	if s.sought == "" {
		s.AnyOf, s.OrHaving = nil, []string{"LogonType", "TargetServerName", "SessionID", "user"}
	}
	s.within(func(span casefile.Span) bool {
		return slices.Contains([]string{"syslog", "utmp", "linux_audit"}, span.Kind) ||
			span.Channel == "Security" && slices.Contains([]string{"4624", "4625", "4648"}, span.EventID) || strings.HasPrefix(span.Channel, remoteSessions)
	})
	s.shown = []string{"TargetUserName", "LogonType", "IpAddress", "TargetLogonId", "SubStatus", "TargetServerName", "User", "Address", "source_ip"}
	s.tests = append(s.tests, func(r *record.Record) bool {
		outcome := logonOutcome(r)
		return outcome != "" && (in.Outcome == "" || outcome == in.Outcome) && (in.System || !isSystemLogon(r))
	})
	if in.System {
		return c.rows(ctx, s, in.Paging)
	}
	return c.rows(ctx, s, in.Paging, "Windows' own service and desktop logons are left out; include_system lists them")
}

// logonOutcome is empty for a record that is about no logon.
func logonOutcome(r *record.Record) string {
	switch {
	case proves(r, artifact.LoggedOn):
		return "success"
	case artifact.IsEvent(r, artifact.Auditing, 4625), r.Kind == "utmp" && r.Get("failed") == "true",
		r.Kind == "syslog" && r.Get("event") == string(syslog.LogonFailed),
		r.Kind == "linux_audit" && r.Get("type") == "USER_LOGIN" && r.Get("success") == "false":
		return "failure"
	case artifact.IsEvent(r, artifact.Auditing, 4648):
		return "attempt"
	}
	return ""
}

func isSystemLogon(r *record.Record) bool {
	if artifact.IsEvent(r, artifact.Auditing, 4648) {
		return slices.Contains([]string{"Window Manager", "Font Driver Host"}, r.Get("TargetDomainName"))
	}
	// SYSTEM with new credentials (type 9) is how stolen hashes are used, so it stays.
	return systemSID.MatchString(r.Get("TargetUserSid")) && slices.Contains([]string{"0", "2", "5"}, r.Get("LogonType"))
}

func proves(r *record.Record, verb artifact.Verb) bool {
	return slices.ContainsFunc(artifact.Facts(r), func(f artifact.Fact) bool { return f.Says == verb })
}
