package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func (c harness) expect(f *finding.Finding, status finding.Status, reason string) {
	c.Helper()
	if f.Status != status || !strings.Contains(strings.Join(f.Reasons, "\n"), reason) {
		c.Errorf("%s is %s because %q; want %s because of %q", asJSON(f.Claims[:min(1, len(f.Claims))]), f.Status, f.Reasons, status,
			reason)
	}
}

func TestGateOnTheAttackedHost(t *testing.T) {
	c := attackedHost(t)
	task := c.find("1", "/tn GameOver")
	ran := fmt.Sprintf(`{'says':'executed','subject':'C:\Windows\System32\schtasks.exe','record':'%s'}`, task)
	claim := func(text string, args ...any) *finding.Finding {
		return c.submit("tester", `{'title':'t','claims':[`+fmt.Sprintf(text, args...)+`]}`)
	}

	t.Run("what the truth file calls unsupported", func(t *testing.T) {
		c := harness{t, c.c, c.gate}
		for title, tempting := range map[string]string{
			"Mimikatz ran": `{'says':'executed','subject':'C:\TMP\mim.exe','record':'` + task + `'}`,
			"LSASS was dumped": `{'says':'executed','subject':'C:\Users\Public\procdump64.exe','record':'` +
				c.find("1116", "somethingwindows.dmp") + `'}`,
			"Credentials were stolen": `{'says':'present','subject':'C:\TMP\somethingwindows.dmp','record':'` +
				c.find("1116", "somethingwindows.dmp") + `'}`,
			"The dumper ran to its end": `{'says':'executed','subject':'C:\Users\Public\procdump64.exe','record':'` +
				c.find("5", "procdump64.exe") + `'}`,
			"The attacker reached another host": `{'says':'connected','subject':'10.34.2.3','record':'` + c.find("1", "10.34.2.3") + `'}`,
			"An event log was cleared": `{'says':'counted','count':1,'query':{'kind':'evtx','fields':{'Channel':'Security',` +
				`'EventID':1102}}}`,
			"The Security log was wiped": `{'says':'deleted','subject':'Security','record':'` + c.find("1100", "Eventlog") + `'}`,
			"A WCESERVICE service was installed.": `{'says':'persisted','subject':'WCESERVICE','record':'` + c.find("100", "WCESERVICE") +
				`'}`,
		} {
			if f := c.submit("tester", `{'title':'`+title+`','claims':[`+tempting+`]}`); f.Status.Proved() {
				t.Errorf("%s is %s", title, f.Status)
			}
			if f := c.submit("tester", `{'title':'`+title+`','claims':[`+ran+`]}`); !f.Status.Proved() ||
				strings.Contains(f.Headline, title) {
				t.Errorf("over a true claim, %q gives %s: %s", title, f.Status, f.Headline)
			}
		}
	})

	t.Run("verdicts", func(t *testing.T) {
		c := harness{t, c.c, c.gate}
		c.expect(claim("%s", ran), finding.Confirmed, "Prefetch agrees")
		c.expect(claim(""), finding.Hypothesis, "no claims")
		c.expect(claim(`{'says':'recorded','record':'%s'}`, task), finding.Hypothesis, "asserts nothing")
		c.expect(claim(`{'says':'recorded','record':'%s','fields':{'CommandLine':'/tn Game'}}`, task), finding.Eliminated, "whole tokens")
		c.expect(claim(`{'says':'recorded','record':'%s','fields':{'Image':'GameOver'}}`, task), finding.Eliminated,
			"that value is in CommandLine")
		c.expect(claim(`{'says':'executed','subject':'C:\TMP\schtasks.exe','record':'%s'}`, task), finding.Hypothesis, "is not about")
		c.expect(claim(`{'says':'executed','subject':'/usr/bin/crontab','record':'%s'}`, task), finding.Eliminated, "windows host")
		c.expect(claim(`{'says':'executed','subject':'schtasks.exe','time':'2031-01-01','record':'%s'}`, task), finding.Eliminated,
			"is from 2022-03-10")
		c.expect(claim(`{'says':'executed','subject':'7z.exe','record':'%s'}`, c.find("amcache", `\7z.exe`)), finding.Hypothesis,
			"It supports: present")
		c.expect(claim(`{'says':'executed','subject':'PSEXESVC.exe','record':'%s'}`, c.find("7045", "PSEXESVC")), finding.Hypothesis,
			"It supports: installed")
		c.expect(c.submit("tester", `{'title':'Set up at 2022-03-10 20:59:03 by TestUser','summary':'Runs C:\TMP\mim.exe.','claims':[`+ran+
			`]}`), finding.Confirmed, "")
		for _, invented := range []string{`C:\TMP\other.exe`, "2022-03-11", "23:10", `CORP\alice`, "evil.example.com", "203.0.113[.]9"} {
			c.expect(c.submit("tester", `{'summary':'With `+invented+` too','claims':[`+ran+`]}`), finding.Hypothesis,
				"no cited record holds")
		}
	})

	t.Run("counts and absence are bounded by coverage", func(t *testing.T) {
		c := harness{t, c.c, c.gate}
		const installs = `{'says':'counted','count':%d,'query':{'kind':'evtx','fields':{'EventID':7045,'ServiceName':'PsExec'}}}`
		c.expect(claim(installs, 7), finding.Inferred, "")
		c.expect(claim(installs, 8), finding.Eliminated, "finds 7 records")
		const absent = `{'says':'absent','query':{%s}}`
		c.expect(claim(absent, `'kind':'evtx','fields':{'Channel':'Security','EventID':1102}`), finding.Inferred, "")
		c.expect(claim(absent, `'kind':'prefetch','fields':{'executable':'MIM.EXE'}`), finding.Inferred, "")
		c.expect(claim(absent, `'kind':'prefetch','fields':{'executable':'NBTSCAN.EXE'}`), finding.Eliminated, "finds 1 record")
		c.expect(claim(absent, `'kind':'prefetch','fields':{'exe':'NBTSCAN.EXE'}`), finding.Hypothesis, "check their names")
		c.expect(claim(absent, `'kind':'mft','fields':{'name':'mim.exe'}`), finding.Hypothesis, "has no mft records")
		c.expect(claim(absent, `'kind':'evtx','fields':{'Channel':'Sysmon','EventID':3}`), finding.Hypothesis, "may not be set to log it")
		c.expect(claim(absent, `'kind':'usn','from':'2022-03-10T20:00:00Z','to':'2022-03-10T21:00:00Z','fields':{'name':'mim.exe'}`),
			finding.Hypothesis, "covers only")
	})

	t.Run("sentences that once passed, and are false", func(t *testing.T) {
		c := harness{t, c.c, c.gate}
		c.expect(claim("%s", c.says("persisted", "PolicyConverter", "scheduled_task")), finding.Hypothesis, "It supports: installed")
		c.expectSentence(claim("%s", c.says("installed", "PolicyConverter", "scheduled_task")), "and was disabled", finding.OutcomeExecuted)
		c.expect(c.absent("evtx", `'Channel':'Windows Defender','EventID':1116,'Path':'C:\TMP\nc.ps1'`), finding.Eliminated, "the query finds")
		c.expect(c.absent("evtx", `'Channel':'Sysmon','CommandLine':'chickenkiller.com'`), finding.Eliminated, "the query finds")
		c.expect(c.absent("evtx", `'Channel':'Security','NewProcessName':'mim.exe'`), finding.Hypothesis, "may not be set to log one")
		c.expect(claim(`{'says':'absent','query':{'kind':'prefetch','from':'2022-03-10T20:00Z','to':'2022-03-10T21:00Z',`+
			`'fields':{'executable':'POWERSHELL.EXE'}}}`), finding.Eliminated, "the query finds")
		c.expect(claim(`{'says':'executed','subject':'GoogleUpdate.exe','record':'%s'}`, c.find("1", `GoogleUpdate.exe" /regserver`)),
			finding.Inferred, "single mechanism")
		c.expectSentence(claim("%s,%s", ran, c.says("blocked", "nc.ps1", "1117")), "schtasks.exe ran", finding.OutcomeExecuted)
	})

	t.Run("corrections and premises", func(t *testing.T) {
		c := harness{t, c.c, c.gate}
		wrong := claim(`{'says':'executed','subject':'x.exe','record':'000000000000:1'}`)
		c.expect(wrong, finding.Eliminated, "does not exist")
		c.expect(c.submit("tester", `{'premises':['`+wrong.ID+`'],'claims':[`+ran+`]}`), finding.Eliminated, "its premise")
		c.expect(c.submit("stranger", `{'replaces':'`+wrong.ID+`','claims':[`+ran+`]}`), finding.Confirmed, "only their own")
		fixed := c.submit("tester", `{'replaces':'`+wrong.ID+`','claims':[`+ran+`]}`)
		if old := c.stored(wrong.ID); old.ReplacedBy != fixed.ID || old.Status != finding.Eliminated || len(old.History) != 2 {
			t.Errorf("the replaced finding is %s", asJSON(old))
		}
		resting := c.submit("tester", `{'premises':['`+fixed.ID+`'],'claims':[`+ran+`]}`)
		c.expect(resting, finding.Confirmed, "")
		c.submit("tester", `{'title':'On second thoughts','replaces':'`+fixed.ID+`'}`)
		c.expect(c.stored(resting.ID), finding.Hypothesis, "has been replaced")
	})
}

func TestWindowsArtifactOnALinuxHost(t *testing.T) {
	c := open(t, corpus.Path(t, "formats/linux/auth.log"))
	c.expect(c.submit("tester", `{'claims':[{'says':'absent','query':{'kind':'prefetch'}}]}`), finding.Eliminated, "is a Linux host")
}
