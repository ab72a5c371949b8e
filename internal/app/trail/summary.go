package trail

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/daubert-dfir/daubert/internal/agent/proxy"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard"
	"github.com/daubert-dfir/daubert/internal/guard/approval"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

func decoded[T any](s Step) (data T) {
	_ = json.Unmarshal(s.Data, &data) // a summary of odd data is only poorer
	return data
}

// Summary says in a few lines what the entry holds.
func (s Step) Summary() []string {
	line := func(format string, args ...any) []string {
		return []string{strings.TrimSpace(fmt.Sprintf(format, args...))}
	}
	d := decoded[struct {
		Status, Reason, Root, Path, SHA256, Parser, Command, Outcome string
		NotEvidence                                                  string `json:"not_evidence"`
		Address                                                      []string
		Records                                                      int
	}](s)
	switch s.Type {
	case casefile.TypeStatus:
		return line("%s: %s", d.Status, d.Reason)
	case casefile.TypeSealed:
		return []string{d.Root + "/" + d.Path, "sealed with SHA-256 " + d.SHA256}
	case casefile.TypeParsed:
		return line("%s, read by the %s parser", strings.Join(d.Address, "/"), d.Parser)
	case casefile.TypeOutput:
		return line("stored as %s, lines: %d; %s", s.Source, d.Records, cmp.Or(d.NotEvidence, "it can be cited"))
	case guard.TypeStarted:
		return line("%s", d.Command)
	case proxy.TypeResult:
		return line("%s %s", d.Outcome, d.Reason)
	case proxy.TypeCall:
		c := decoded[proxy.Call](s)
		return line("%s %s", c.Method, c.Params)
	case proxy.TypeBackendStarted:
		b := decoded[proxy.BackendStarted](s)
		summary := line("%s (%s): %s", b.Backend, b.Kind, strings.TrimSpace(b.Image+b.Address+" "+strings.Join(b.Command, " ")))
		if b.TrustResults {
			summary = append(summary, "the configuration trusts its results")
		}
		return summary
	case guard.TypeDecision:
		return decision(decoded[guard.Decision](s))
	case approval.TypeRequested:
		return line("a person was asked")
	case approval.TypeDecided:
		a := decoded[approval.Decision](s)
		return line("%s by %s %s", map[bool]string{true: "approved", false: "refused"}[a.Approved], a.Examiner.Name, a.Reason)
	case guard.TypeObserved:
		return events(decoded[proxy.Observed](s))
	}
	return line("%s", s.Data)
}

func decision(d guard.Decision) []string {
	if d.Allow {
		return []string{"allowed by policy " + d.Policy}
	}
	return d.Reasons
}

// events leaves out the system's own libraries, which bury the rest.
func events(o proxy.Observed) (lines []string) {
	const most = 12
	for _, e := range o.Egress {
		lines = append(lines, fmt.Sprintf("%s %s %s", map[bool]string{true: "allowed", false: "refused"}[e.Allowed], e.Protocol, e.Target))
	}
	for _, e := range o.Programs {
		lines = append(lines, "exec "+strings.Join(e.Argv, " "))
	}
	for _, e := range append(o.Connections, o.Files...) {
		if !sandbox.IsSystem(e.Target) && !e.Missing || e.Action == sandbox.Write {
			lines = append(lines, string(e.Action)+" "+e.Target)
		}
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("and %d more, which --json shows", len(lines)-most))
	} else if len(lines) == 0 {
		lines = []string{"only system files"}
	}
	if o.Shared {
		lines = append(lines, "other calls were in flight, and may have caused these")
	}
	return lines
}
