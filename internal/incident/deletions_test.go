package incident_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/scenetest"
)

const (
	runKey     = `HKU\S-1-5-21-1-2-3-1001\Software\Microsoft\Windows\CurrentVersion\Run`
	runValue   = runKey + `\coresync`
	serviceKey = `HKLM\System\CurrentControlSet\Services\coresync`
	program    = `C:\Apps\coresync.exe`
)

func TestAValueThatWentFromTheRegistryIsNoFoothold(t *testing.T) {
	for name, test := range map[string]struct {
		then  func(p *scenetest.Process)
		stays bool
	}{
		"the value is deleted":      {func(p *scenetest.Process) { p.DeleteValue(strings.ToUpper(runValue)) }, false},
		"its key is deleted":        {func(p *scenetest.Process) { p.DeleteKey(runKey) }, false},
		"another is deleted":        {func(p *scenetest.Process) { p.DeleteValue(runValue + "2") }, true},
		"its key is opened":         {func(p *scenetest.Process) { p.CreateKey(runKey) }, true},
		"another user's is deleted": {func(p *scenetest.Process) { p.DeleteValue(strings.Replace(runValue, "1001", "1002", 1)) }, true},
		"another user keeps a copy": {func(p *scenetest.Process) {
			p.Set(strings.Replace(runValue, "1001", "1002", 1), program)
			p.DeleteValue(runValue)
		}, true},
		"it is set again, more often than is followed": {func(p *scenetest.Process) {
			for range 12 {
				p.DeleteValue(runValue)
				p.Set(runValue, program)
			}
		}, true},
		"a command asks for it again": {func(p *scenetest.Process) {
			p.DeleteValue(runValue)
			p.Run(`reg.exe add HKCU\Software\Microsoft\Windows\CurrentVersion\Run /v coresync /d ` + program)
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(true)
			shell := breakIn(h).Explorer.Run("cmd.exe")
			set := shell.Set(runValue, program)
			test.then(shell)
			c := triage(t, h.Scene)
			c.wantSteps(set)
			c.wantIn(c.indicators(), runValue)
			if stays := strings.Contains(c.question("persistence").Short, "coresync"); stays != test.stays {
				c.errorf("it stays: %t", stays)
			}
		})
	}
}

func TestAuditingShowsAValueComeAndGo(t *testing.T) {
	const created, changed, deleted, staged = "%%1904", "%%1905", "%%1906", `C:\Users\Public\coresync.exe`
	for name, test := range map[string]struct {
		sysmon     bool
		operations []string
		stays      bool
	}{
		"set":                       {false, []string{created}, true},
		"set and deleted":           {false, []string{created, deleted}, false},
		"set again":                 {false, []string{created, deleted, changed}, true},
		"set as Sysmon also saw it": {true, []string{created}, true},
		"only Sysmon saw it set":    {true, []string{deleted}, false},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(test.sysmon)
			p := breakIn(h).Explorer.Run(staged)
			p.Set(runValue, staged)
			for _, operation := range test.operations {
				p.Audit(4657, "ObjectName", strings.Replace(runKey, "HKU", `\REGISTRY\USER`, 1), "ObjectValueName", "coresync",
					"OperationType", operation, "NewValue", staged, "ProcessId", evtx.Hex64(p.PID), "ProcessName", p.Image)
			}
			c := triage(t, h.Scene)
			if told := c.question("persistence").Short; strings.Contains(told, "registry value coresync") != test.stays {
				c.errorf("the foothold: %s", told)
			}
			if remedies := c.remediation(); strings.Count(remedies, `Run\coresync`) > 1 || strings.Contains(remedies, "left in place") {
				c.errorf("the remedies: %s", remedies)
			}
		})
	}
}

func TestDefenderForEndpointShowsAValueGo(t *testing.T) {
	const row = `{"Timestamp": "2024-05-17T13:%02d:00Z", "DeviceName": "ws07", "InitiatingProcessId": 6700, ` +
		`"InitiatingProcessFolderPath": "c:\\users\\public\\m.exe", "ActionType": %q, "%[3]sRegistryKey": %[4]q, ` +
		`"%[3]sRegistryValueName": %[5]q, "%[3]sRegistryValueData": "c:\\users\\public\\m.exe"}` + "\n"
	const start = `{"Timestamp": "2024-05-17T13:00:00Z", "DeviceName": "ws07", "ActionType": "ProcessCreated", "ProcessId": 6700, ` +
		`"FolderPath": "c:\\users\\public\\m.exe", "ProcessCommandLine": "m.exe sekurlsa::logonpasswords"}` + "\n"
	key := strings.Replace(runKey, "HKU", "HKEY_CURRENT_USER", 1)
	for deleted, stays := range map[string]bool{"coresync": false, "another": true} {
		s := scenetest.New(false)
		s.Append("processes.jsonl", []byte(start))
		s.Append("registry.jsonl", fmt.Appendf(nil, row, 1, "RegistryValueSet", "", key, "coresync"))
		s.Append("registry.jsonl", fmt.Appendf(nil, row, 2, "RegistryValueDeleted", "Previous", key, deleted))
		c := triage(t, s)
		c.wantIn(c.indicators(), runValue)
		if told := c.question("persistence").Short; strings.Contains(told, "coresync") != stays {
			c.errorf("after %s was deleted: %s", deleted, told)
		}
	}
}

func TestAServiceGoesOnlyWithItsOwnLiveKey(t *testing.T) {
	for key, stays := range map[string]bool{
		serviceKey: false, serviceKey + `\Security`: true, serviceKey + "2": true,
		strings.Replace(serviceKey, "CurrentControlSet", "ControlSet002", 1): true,
	} {
		h := newHost(true)
		h.Services.DeleteKey(serviceKey) // of an earlier service by that name
		breakIn(h).InstallService("CoreSync", program, "auto")
		h.Services.Set(serviceKey+`\ImagePath`, program)
		h.Services.DeleteKey(key)
		c := triage(t, h.Scene)
		if told := c.question("persistence").Short + c.remediation(); strings.Contains(told, "service CoreSync") != stays {
			c.errorf("after %s was deleted: %s", key, told)
		}
	}
}

func TestWhoeverDeletesAFootholdIsNotTakenForTheIntruder(t *testing.T) {
	h := newHost(true)
	breakIn(h).Explorer.Run("cmd.exe").Set(runValue, program)
	h.Wait(24 * time.Hour)
	editor := h.Desktop(admin, office).Explorer.Run("regedit.exe")
	deletion := editor.DeleteValue(runValue)
	c := triage(t, h.Scene)
	c.wantNoSteps(editor.Trail, deletion)
	c.wantNotIn(c.question("persistence").Short, "coresync")
	c.wantIn(c.String(), "; it was deleted at 2025-03-04")
	for _, s := range c.steps() {
		if s.Deleted != nil && !c.holds([]string{s.Deleted.Record}, deletion) {
			c.errorf("step %d cites %s for its deletion", s.ID, s.Deleted.Record)
		}
	}
}

func TestAtomicRedTeamsTidyingUpLeavesNoFoothold(t *testing.T) {
	c := triageFolder(t, corpus.Path(t, "attacks", "EVTX-ATTACK-SAMPLES", "AutomatedTestingTools", "PanacheSysmon_vs_AtomicRedTeam01.evtx"))
	c.wantIn(c.indicators(), `RunOnce\NextRun`)
	c.wantNotIn(c.answer("persistence")+c.remediation(), "NextRun")
}
