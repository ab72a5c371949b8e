package incident_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestATaskThatWillNotStartIsNoFoothold(t *testing.T) {
	task := func(triggers string) string {
		return "<Task><Triggers>" + triggers + `</Triggers><Actions><Exec><Command>C:\Apps\x.exe</Command></Exec></Actions></Task>`
	}
	h := newHost(false)
	s := breakIn(h)
	idle := s.Audit(4698, "TaskName", `\Idle`, "TaskContent", task(""))
	s.RegisterTask("Muted", `C:\Apps\muted.exe`)
	s.Audit(4701, "TaskName", `\Muted`)
	s.Audit(4698, "TaskName", `\Armed`, "TaskContent", task(""))
	s.Audit(4702, "TaskName", `\Armed`, "TaskContentNew", task("<LogonTrigger/>"))
	s.RegisterTask("Removed", `C:\Apps\removed.exe`)
	s.LogOff()
	h.Desktop(clerk, office).Audit(4699, "TaskName", `\Removed`)
	c := triage(t, h.Scene)
	c.wantIn(c.findingOn(idle).Headline, `\Idle was registered as a scheduled task`, "to start only on demand")
	c.wantIn(c.Summary.Text, "Armed")
	c.wantNotIn(c.question("persistence").Short+c.Summary.Text+c.remediation(), "Idle", "Muted", "Removed")
}

func TestWhatFailedOrHasNoResultIsNoSuccess(t *testing.T) {
	dns := evtx.Draft{Provider: "Microsoft-Windows-DNS-Server-Service", Channel: "DNS Server"}
	database := evtx.Draft{Provider: "MSSQL$PAYROLL", Channel: artifact.ApplicationChannel, Keywords: 0x90000000000000}
	unmarked := evtx.Draft{Provider: "MSSQL$PAYROLL", Channel: artifact.ApplicationChannel}
	rules := t.TempDir()
	must(t, os.WriteFile(filepath.Join(rules, "sql.yml"), []byte(`title: Database alarm
id: 5d0c5b8e-4b1e-4a53-9c39-0d6f3c1b7a11
level: critical
logsource: {product: windows, service: application}
detection: {found: {EventID: [18456, 15281]}, condition: found}
`), 0o644))
	for name, test := range map[string]struct {
		provider         evtx.Draft
		id               uint16
		outcome, verdict string
	}{
		"a plug-in that failed to load": {dns, 150, finding.OutcomeAttempted, "Attempted"},
		"a plug-in that loaded":         {dns, 770, finding.OutcomeExecuted, "Possibly"},
		"a refused database logon":      {database, 18456, finding.OutcomeAttempted, "Attempted"},
		"an event with no result":       {unmarked, 15281, finding.OutcomeUnknown, "Attempted"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(false)
			h.Guess(30, admin.Name, office, "-")
			act := h.Log(test.provider, test.id, "param1", `C:\Tools\x.dll`)
			c := triageFolder(t, h.Write(t), rules)
			c.wantIn(c.findingOn(act).Outcome, test.outcome)
			c.wantIn(c.question("compromise").Short, test.verdict)
		})
	}
}

func TestALibraryThatLSASSLoadedWasMoreThanAnAttempt(t *testing.T) {
	c := triageFolder(t, corpus.Path(t, "attacks/EVTX-ATTACK-SAMPLES/Lateral Movement/LM_ImageLoad_NFSH_Sysmon_7.evtx"))
	c.wantIn(c.findings[0].Headline+c.findings[0].Outcome, "lsadb.dll was loaded on", finding.OutcomeExecuted)
	c.wantNotIn(c.question("compromise").Short, "Attempted")
}
