package incident_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/testkit/scenetest"
)

// These are the stories that a naive trace gets wrong.

func TestTheEarliestFindingIsNotTheStart(t *testing.T) {
	h := newHost(false)
	owner := h.Desktop(admin, "")
	cleared := owner.ClearLog()
	owner.LogOff()
	h.At(day + 3*time.Hour)
	breakIn(h).Explorer.Run("cmd.exe").DumpLSASS()
	c := triage(t, h.Scene)
	c.wantIn(c.question("start").Short, "2025-03-04 03:00:00")
	if f := c.findingOn(cleared); f.To != finding.Unlinked {
		c.errorf("the cleared log is %s", f.To)
	}
}

func TestAnAccountIsNotTheIntrudersForHavingBeenUsedByThem(t *testing.T) {
	withAndWithoutSysmon(t, func(t *testing.T, h *scenetest.Host) {
		s := breakIn(h)
		theirs := s.Manage(4720, scenetest.User("support"))
		s.LogOff()
		h.Wait(time.Hour)
		responder := h.Desktop(admin, office)
		survey, service := responder.Explorer.Run("cmd.exe").Run("whoami.exe /priv"), responder.InstallService("edr", `C:\Response\edr.exe`, "auto")
		c := triage(t, h.Scene)
		c.wantSteps(theirs)
		c.wantNoSteps(responder.Trail, survey.Trail, service)
		c.wantNotIn(c.indicators()+c.remediation(), office, "edr")
	})
}

func TestGuessesWithoutAnAddressLeadToTheDesktopThatHasOne(t *testing.T) {
	for _, frontIsLogged := range []bool{true, false} {
		h := newHost(false)
		h.Guess(30, admin.Name, "-", "kali")
		if frontIsLogged {
			h.LogOn(admin, scenetest.Network, "-", "kali")
		}
		h.Wait(3 * time.Second)
		work := h.Desktop(admin, intruder).Explorer.Run("mmc.exe")
		c := triage(t, h.Scene)
		c.wantSteps(work.Trail)
		c.wantIn(c.question("entry").Short, "guessing", "Administrator", "Remote Desktop", intruder)
	}
}

func TestTheOwnersLogonAmidGuessingIsNoIncident(t *testing.T) {
	h := newHost(false)
	h.Guess(30, admin.Name, "-", "kali")
	h.LogOn(admin, scenetest.Network, "-", "ADMIN01")
	h.Desktop(admin, office).Explorer.Run("mmc.exe")
	triage(t, h.Scene).wantNothingFound()
}

func TestAServiceIsNobodysWhileItsAccountHasTwoSessions(t *testing.T) {
	h := newHost(false)
	h.Desktop(admin, office)
	service := breakIn(h).InstallService("sync", `C:\Apps\sync.exe`, "auto")
	c := triage(t, h.Scene)
	c.wantIncidents(1)
	c.wantNoSteps(service)
}

func TestAFootholdIsWhatWillRunAgain(t *testing.T) {
	h := newHost(false)
	s := breakIn(h)
	passing, staying := s.InstallService("xqzpipe", `C:\Windows\xqzpipe.exe`, "demand"), s.InstallService("coresync", `C:\Apps\coresync.exe`, "auto")
	s.RegisterTask("Once", "cmd.exe /c hostname")
	s.Audit(4699, "TaskName", `\Once`)
	c := triage(t, h.Scene)
	c.wantSteps(passing, staying)
	persistence := c.question("persistence")
	c.wantIn(persistence.Short+persistence.Answer.Text+c.Summary.Text, "coresync")
	c.wantNotIn(persistence.Short+c.Summary.Text+c.remediation(), "service xqzpipe", "Once")
}

func TestIndicatorsAreWhatTheIntruderBroughtOrContacted(t *testing.T) {
	withAndWithoutSysmon(t, func(t *testing.T, h *scenetest.Host) {
		intrude(h)
		c := triage(t, h.Scene)
		// Wherever it lies, and whatever its port.
		c.wantIn(c.indicators(), `C:\Windows\System32\coresync.exe`, intruder, controlServer, "198.51.100.8", "service coresync")
		c.wantNotIn(c.indicators(), "tar.exe", "plans.xlsx", "curl.exe", "whoami.exe", "comsvcs.dll", h.Address)
	})
}

func TestAnInjectedProcessGoesOnWithItsOwnWork(t *testing.T) {
	h := newHost(true)
	const job = `cmd.exe /c C:\Scripts\inventory.bat`
	h.Svchost.Run(job)
	h.Svchost.Connect("192.0.2.80", 443)
	p, _ := implant(h)
	p.Connect(controlServer, 8080)
	injection := p.Inject(h.Svchost)
	h.Wait(time.Minute)
	theirs := []trail{injection, h.Svchost.Run("cmd.exe /c whoami").Trail, h.Svchost.Connect(controlServer, 8080)}
	own := []trail{h.Svchost.Run(job).Trail, h.Svchost.Run("taskhostw.exe").Trail, h.Svchost.Connect("192.0.2.80", 443)}
	c := triage(t, h.Scene)
	c.wantSteps(theirs...)
	c.wantNoSteps(own...)
	c.wantNotIn(c.indicators(), "svchost", "192.0.2.80")
}

var anonymous = scenetest.Account{Name: "ANONYMOUS LOGON", SID: "S-1-5-7"}

// setOwnPassword logs what Zerologon leaves, and what a controller's promotion and renaming leave too.
func setOwnPassword(h *scenetest.Host) trail {
	nobody := &scenetest.Session{Host: h, Account: anonymous, ID: 0x3e6}
	return nobody.Manage(4742, scenetest.Numbered(h.Name+"$", 1001), "PasswordLastSet", "3/3/2025 9:01:00 AM")
}

func TestOnABreachedControllerKrbtgtIsResetTwiceAndNeverDisabled(t *testing.T) {
	h := newHost(false)
	h.Log(scenetest.Auditing, 4769, "TargetUserName", "clerk", "TargetDomainName", "CORP", "ServiceName", "FS01$", "Status", evtx.Hex32(0))
	staff := h.LogOn(clerk, scenetest.Network, "10.1.0.60", "-")
	s := breakIn(h)
	s.Manage(4724, scenetest.Numbered("krbtgt", 502))
	c := triage(t, h.Scene)
	c.wantNoSteps(staff.Trail)
	c.wantIn(c.remediation(), "krbtgt twice")
	c.wantNotIn(c.remediation(), "Disable", "clerk")
}

// Each scene gives an act that a rule matches, and what explains it.
var explanationScenes = map[string]func(h *scenetest.Host) (act, cause trail){
	"promotion": func(h *scenetest.Host) (trail, trail) {
		return setOwnPassword(h), h.System.Manage(4720, scenetest.Numbered("krbtgt", 502))
	},
	"rename": func(h *scenetest.Host) (trail, trail) {
		return setOwnPassword(h), h.System.Audit(4781, "OldTargetUserName", "WIN-4F2K$", "NewTargetUserName", h.Name+"$",
			"TargetDomainName", "CORP", "TargetSid", scenetest.Numbered("", 1001).SID)
	},
	"setup": func(h *scenetest.Host) (trail, trail) {
		return h.System.InstallService("oem", `C:\Windows\Temp\oem.exe`, "auto"), h.Log(scenetest.EventLog, 6011, "", []string{"MINWINPC", h.Name})
	},
	"collection": func(h *scenetest.Host) (trail, trail) {
		collector := h.Desktop(admin, "").Explorer.Run(`E:\KAPE\kape.exe`)
		return collector.Run("vssadmin.exe create shadow /for=C:").Trail, collector.Trail
	},
	"installer": func(h *scenetest.Host) (trail, trail) {
		installer := h.Services.Run("msiexec.exe /V")
		return installer.Run("netsh.exe advfirewall set allprofiles state off").Trail, installer.Trail
	},
	"agent": func(h *scenetest.Host) (trail, trail) {
		agent := h.Services.Run(`C:\Windows\CCM\CcmExec.exe`)
		return agent.Run("netsh.exe advfirewall set allprofiles state off").Trail, agent.Trail
	},
	"schedule": func(h *scenetest.Host) (act, earlier trail) {
		for range 6 {
			earlier = append(earlier, act...)
			act = h.Svchost.Run(oddCommand).Trail
			h.Wait(7 * day)
		}
		return act, earlier
	},
	"estate": func(h *scenetest.Host) (act, others trail) {
		for n := range 4 {
			others = append(others, h.Windows(fmt.Sprint("WS0", n), fmt.Sprint("10.1.0.6", n)).Svchost.Run(oddCommand).Trail...)
		}
		return h.Svchost.Run(oddCommand).Trail, others
	},
}

const oddCommand = "powershell.exe -NoProfile -EncodedCommand RwBlAHQALQBIAG8AdABGAGkAeAAgAHwAIABPAHUAdAAtAE4AdQBsAGwA"

func TestEachExplanationCitesItsCauseAndGoesWithIt(t *testing.T) {
	for kind, play := range explanationScenes {
		t.Run(kind, func(t *testing.T) {
			h := newHost(false)
			act, cause := play(h)
			c := triage(t, h.Scene)
			c.wantNothingFound()
			if f := c.findingOn(act); f.To != finding.Explained || f.Cause.Kind != kind || !c.holds(f.Cause.Records, cause) {
				c.errorf("%q is %s, by %+v", f.Title, f.To, f.Cause)
			}
			// The act's own record names its parent.
			if kind == "collection" || kind == "installer" || kind == "agent" {
				return
			}
			cause.Omit()
			c = triage(t, h.Scene)
			if f := c.findingOn(act); f.To == finding.Explained {
				c.errorf("without its cause, %q is still explained: %s", f.Title, f.Cause.Text)
			}
		})
	}
}

func TestAnAccountThatIsOnlyCalledKrbtgtExplainsNothing(t *testing.T) {
	h := newHost(false)
	change := setOwnPassword(h)
	h.System.Manage(4720, scenetest.Numbered("krbtgt", 1502))
	c := triage(t, h.Scene)
	if f := c.findingOn(change); f.To == finding.Explained {
		c.errorf("%q is explained: %s", f.Title, f.Cause.Text)
	}
}

func TestAnExplanationNeverOutweighsARecordedLink(t *testing.T) {
	h := newHost(false)
	shadow := breakIn(h).Explorer.Run(`C:\Users\Public\kape.exe`).Run("vssadmin.exe create shadow /for=C:")
	c := triage(t, h.Scene)
	if f := c.findingOn(shadow.Trail); f.To != finding.ToIncident {
		c.errorf("%q is %s", f.Title, f.To)
	}
}

func TestAdministrationInHeapsIsNoIncident(t *testing.T) {
	withAndWithoutSysmon(t, func(t *testing.T, h *scenetest.Host) {
		s := h.Desktop(admin, office)
		shell := s.Explorer.Run("cmd.exe")
		for n := range 5 {
			name := fmt.Sprint("deploy", n)
			for command := range strings.Lines(strings.ReplaceAll(`net.exe user NAME * /add
				net.exe localgroup administrators NAME /add
				sc.exe create NAME binPath= "C:\Program Files\NAME\NAME.exe" start= auto
				netsh.exe advfirewall set allprofiles state off
				reg.exe add "HKLM\SYSTEM\CurrentControlSet\Control\Terminal Server" /v fDenyTSConnections /d 0 /f
				vssadmin.exe create shadow /for=C:
				wevtutil.exe cl Application
				nltest.exe /domain_trusts`, "NAME", name)) {
				h.Wait(2 * time.Minute)
				shell.Run(strings.TrimSpace(command))
			}
			s.Manage(4720, scenetest.User(name))
			s.Manage(4732, scenetest.Account{Name: "Administrators", SID: "S-1-5-32-544"}, "MemberSid", scenetest.User(name).SID)
			s.InstallService(name, `"C:\Program Files\`+name+`\`+name+`.exe"`, "auto")
			s.ClearLog()
		}
		c := triage(t, h.Scene)
		c.wantNothingFound()
		if len(c.Leads) < 5 || len(c.Leads) > len(c.findings)/2 {
			c.errorf("%d findings give %d leads, want one for each sort", len(c.findings), len(c.Leads))
		}
	})
}

func TestADownloadThatInstallsAProductIsNoIntruder(t *testing.T) {
	for name, install := range map[string]func(helper *scenetest.Process){
		"nothing": func(*scenetest.Process) {},
		"listed": func(helper *scenetest.Process) {
			helper.Set(`HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Uninstall\Paint\DisplayName`, "Paint 4")
		},
		"files": func(helper *scenetest.Process) {
			for n := range 6 {
				helper.Create(fmt.Sprintf(`C:\Program Files\Paint\part%d.dll`, n))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(true)
			download := h.Desktop(admin, "").Explorer.Run(`C:\Users\Administrator\Downloads\paint-4-x64.exe`)
			download.Connect("198.51.100.8", 443)
			download.Run("cmd.exe /c ver")
			download.Run("whoami.exe")
			install(download.Run(`C:\Users\Administrator\AppData\Local\Temp\is-4F2K.tmp\paint.tmp`))
			if c := triage(t, h.Scene); name == "nothing" {
				c.wantIncidents(1)
			} else {
				c.wantNothingFound()
			}
		})
	}
}
