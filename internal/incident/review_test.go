package incident_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/incident/examine"
	"github.com/daubert-dfir/daubert/internal/testkit/scenetest"
)

// sign reviews the finding that cites an act, as the command and the explorer do.
func (c *triaged) sign(key *examiner.Key, action review.Action, act trail) {
	c.t.Helper()
	request := review.Request{Action: action, Target: c.findingOn(act).ID, Note: "Asked the owner."}
	plan, err := examine.Prepare(c.t.Context(), c.c, nil, examine.Request{Request: request})
	must(c.t, err)
	_, err = plan.Sign(c.t.Context(), key)
	must(c.t, err)
	c.read()
}

func (c *triaged) audit() *audit.Result {
	result, err := audit.Case(c.t.Context(), c.c.Folder, audit.Pins{}, source.Quiet{})
	must(c.t, err)
	return result
}

func TestReviews(t *testing.T) {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	key, err := examiner.Create("Examiner", "correct horse battery")
	must(t, err)

	t.Run("a rejection cuts the links through its finding", func(t *testing.T) {
		h := newHost(false)
		s := breakIn(h)
		service := s.InstallService("sync", `C:\Apps\sync.exe`, "auto")
		started := h.Services.Run(`C:\Apps\sync.exe`)
		call, made := started.Connect(controlServer, 443), s.Manage(4720, scenetest.User("support"))
		c := triage(t, h.Scene)
		c.wantSteps(service, started.Trail, call, made)

		c.sign(key, review.Reject, service)
		c.wantSteps(s.Trail, made)
		c.wantNoSteps(service, started.Trail, call)
		c.wantNotIn(c.indicators()+c.remediation()+c.Summary.Text, "sync", controlServer)
	})

	t.Run("without its anchor there is no incident", func(t *testing.T) {
		h := newHost(false)
		shell := h.Desktop(admin, office).Explorer.Run("cmd.exe")
		dump := shell.DumpLSASS()
		shell.Run("hostname.exe")
		c := triage(t, h.Scene)
		c.wantIncidents(1)
		c.sign(key, review.Reject, dump.Trail)
		c.wantNothingFound()
	})

	t.Run("an approval makes an anchor, from which the rest is traced", func(t *testing.T) {
		h := newHost(false)
		other, s := h.Desktop(clerk, ""), h.Desktop(admin, "10.9.0.7")
		made, service := s.Manage(4720, scenetest.User("support")), s.InstallService("sync", `C:\Apps\sync.exe`, "auto")
		h.Wait(time.Hour)
		call := h.Services.Run(`C:\Apps\sync.exe`).Connect(controlServer, 443)
		c := triage(t, h.Scene)
		c.wantNothingFound()

		c.sign(key, review.Approve, made)
		c.wantIncidents(1)
		c.wantSteps(s.Trail, made, service, call)
		c.wantNoSteps(other.Trail)
		c.wantIn(c.question("entry").Short, "10.9.0.7")
		if result := c.audit(); !result.Verified {
			t.Error(result.Failures)
		}
	})
}

// Whoever holds the case's key can sign a changed trace into the ledger, but cannot make the evidence agree.
func TestATamperedTraceFailsVerification(t *testing.T) {
	h := newHost(true)
	intrude(h)
	h.System.Running(`C:\Tools\old.exe`).DumpLSASS()
	c := triage(t, h.Scene)
	if result := c.audit(); !result.Verified || result.Links == 0 {
		t.Fatalf("%d links: %v", result.Links, result.Failures)
	}
	sound, err := c.c.Snapshot()
	must(t, err)
	var trace *incident.Trace
	step := func(action event.Action) *incident.Step {
		return trace.Steps[slices.IndexFunc(trace.Steps, func(s *incident.Step) bool { return s.Is(action) })]
	}
	by := func(relation link.Relation) *incident.Link {
		return trace.Links[slices.IndexFunc(trace.Links, func(l *incident.Link) bool { return l.Relation == relation })]
	}
	for name, tamper := range map[string]func(){
		"a step's command":             func() { step(event.ProcessStarted).Fields[event.CommandLine.String()] = "format c:" },
		"a step's time":                func() { step(event.ServiceInstalled).Time = scenetest.Start },
		"a step's host":                func() { step(event.ServiceInstalled).Host = "DC01" },
		"a step's outcome":             func() { step(event.AccountCreated).Outcome = event.Failure },
		"a step's account":             func() { step(event.Logon).Account.Name = "clerk" },
		"the account that was made":    func() { step(event.AccountCreated).Target.Name = "clerk" },
		"a logon's source":             func() { step(event.Logon).Source.Address = office },
		"a step's record":              func() { step(event.Connection).Records = step(event.Logon).Records },
		"the program that was running": func() { step(event.ProcessRan).Fields[event.Executable.String()] = `C:\Payroll\payroll.exe` },
		"a step's repeats":             func() { step(event.Connection).Repeats = 900 },
		"a step's end":                 func() { step(event.Logon).Ended = scenetest.Start },
		"a step's destinations":        func() { step(event.Connection).Destinations = []incident.Machine{{Name: "DC01"}} },
		"a field that is left out":     func() { delete(step(event.ProcessStarted).Fields, event.CommandLine.String()) },
		"a step that is left out":      func() { trace.Steps = trace.Steps[:len(trace.Steps)-1] },
		"a link that is left out":      func() { trace.Links = trace.Links[1:] },
		"an explanation":               func() { trace.Explanations = map[string]*finding.Explanation{"F-001": {Text: "It was setup."}} },
		"a link's cause":               func() { by(link.Parent).From = step(event.Logon).Records[0] },
		"a link's relation":            func() { by(link.Parent).Relation = link.Injected },
		"a link's basis":               func() { by(link.Parent).Basis = link.Circumstantial },
		"a link's statement":           func() { by(link.Parent).Statement += " It was the clerk." },
		"the step that a link joins":   func() { by(link.Parent).Effect = step(event.AccountCreated).ID },
	} {
		trace, err = incident.Stored(sound)
		must(t, err)
		tamper()
		_, err := c.c.Commit(casefile.NewCall(), func(tx *casefile.Tx) error {
			tx.Put(incident.TypeTraced, map[string]any{}, "trace", "trace", trace)
			return nil
		})
		must(t, err)
		if result := c.audit(); result.Verified || !strings.Contains(result.Failures[0], " is not what ") {
			t.Errorf("with a change to %s, verification gives %q", name, result.Failures)
		}
	}
}
