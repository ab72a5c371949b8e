package incident_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/verify"
)

func (c *triaged) idOf(act trail) string { return c.ids[act[len(act)-1].Key()] }

func (c *triaged) recorded(act trail) finding.Claim {
	host := map[string]finding.Quote{"Computer": {act[0].Computer}}
	return finding.Claim{Says: artifact.Recorded, Record: c.idOf(act), Fields: host}
}

func (c *triaged) linked(relation link.Relation, cause, effect trail) finding.Claim {
	return finding.Claim{Says: finding.Linked, Relation: relation, From: c.idOf(cause), Record: c.idOf(effect)}
}

func (c *triaged) submit(claims ...finding.Claim) *finding.Finding {
	c.t.Helper()
	f := &finding.Finding{Author: "model:m"}
	f.Title, f.Severity, f.Techniques, f.Claims = "Payroll was stolen", "critical", []string{"T1041"}, claims
	must(c.t, incident.Submit(c.t.Context(), c.c, nil, casefile.NewCall(), f))
	if !f.Stands() {
		c.t.Fatalf("the gate refuses it: %v", f.Reasons)
	}
	c.read()
	return f
}

func (c *triaged) shortAnswers() (text string) {
	for _, q := range c.Questions {
		text += fmt.Sprintln(q.Certainty, q.Short)
	}
	return text + c.Summary.Text + c.indicators() + c.remediation()
}

func TestASubmittedFindingIsPartOfAnIncidentOnlyIfAllOfItIsLinked(t *testing.T) {
	h := newHost(true)
	owner := h.Desktop(clerk, office).Explorer.Run("notepad.exe")
	innocent := owner.Create(`C:\Users\clerk\list.txt`)
	h.Wait(time.Hour)
	s := breakIn(h)
	shell := s.Explorer.Run("cmd.exe")
	loot := shell.Create(`C:\Users\Public\loot.txt`) // no code and no archive, so the tracer passes it by
	pause := shell.Run("ping.exe 127.0.0.1")
	c := triage(t, h.Scene)
	c.wantNoSteps(loot, innocent, pause.Trail)
	before := c.shortAnswers()

	padded := c.submit(c.recorded(shell.Trail), c.recorded(innocent), c.linked(link.Process, owner.Trail, innocent))
	c.wantNoSteps(innocent, owner.Trail)
	isLead := slices.ContainsFunc(c.Leads, func(l answers.Lead) bool { return l.Submitter == "model:m" && l.Findings[0] == padded.ID })
	if padded.To != finding.Unlinked || !isLead || c.shortAnswers() != before {
		c.errorf("a finding with unlinked records is %s, and the answers read %s", padded.To, c.shortAnswers())
	}

	written := c.submit(c.recorded(loot))
	c.wantSteps(loot)
	if written.To != finding.ToIncident || len(written.Chain) == 0 || !c.Assessments[written.ID].Counts {
		c.errorf("a finding that the tracer can link is %+v", written.Attribution)
	}
	c.wantIn(c.answer("scope"), "Submitted by model:m, and not reviewed")
	c.wantNotIn(c.shortAnswers()+fmt.Sprint(c.Timeline, c.Leads, c.Techniques), "Payroll", "T1041", "critical")

	started := c.submit(c.recorded(pause.Trail), c.linked(link.Parent, shell.Trail, pause.Trail))
	if started.To != finding.ToIncident {
		c.errorf("a finding that proves its own link is %s", started.To)
	}
	if result := c.audit(); len(result.Failures) > 0 {
		t.Error(result.Failures)
	}
}

func TestFollowGoesOneWayAndStoresNothing(t *testing.T) {
	h := newHost(true)
	s := h.Desktop(admin, office)
	shell := s.Explorer.Run("cmd.exe")
	tool, sibling := shell.Run(`C:\Apps\sync.exe`), shell.Run("hostname.exe")
	call := tool.Connect(controlServer, 443)
	c := triage(t, h.Scene)
	gate, err := verify.NewGate(c.c, nil)
	must(t, err)
	defer gate.Close()
	r, err := gate.Record(t.Context(), c.idOf(tool.Trail))
	must(t, err)
	follow := func(forward bool) {
		followed, err := incident.Follow(t.Context(), gate, c.c.ID, r, forward)
		must(t, err)
		c.Incidents = []*incident.Incident{followed}
	}
	follow(true)
	c.wantSteps(tool.Trail, call)
	c.wantNoSteps(shell.Trail, sibling.Trail)
	follow(false)
	c.wantSteps(tool.Trail, shell.Trail, s.Trail)
	c.wantNoSteps(call, sibling.Trail)
	if in := c.read(); in.Snapshot.Entries() != gate.Snapshot().Entries() {
		t.Error("following wrote to the case")
	}
	c.wantNothingFound()
}

func TestLooseEndsSayWhereTheLinksStop(t *testing.T) {
	h := newHost(true)
	tool := h.Services.Run(`C:\Users\Public\agent.exe`)
	tool.DumpLSASS()
	c := triage(t, h.Scene)
	c.wantIn(fmt.Sprint(c.LooseEnds), "origin:", "agent.exe ran", `No link shows how C:\Users\Public\agent.exe came to be`)
}
