package incident_test

import (
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/testkit/scenetest"
)

// linked is a link that a scene must give, and what looks like its effect but is someone else's.
type linked struct{ cause, effect, innocent trail }

// implant is a program at the console that shows itself hostile. Its user's session stays their own.
func implant(h *scenetest.Host) (*scenetest.Process, *scenetest.Session) {
	s := h.Desktop(clerk, "")
	p := s.Explorer.Run(`C:\Tools\implant.exe`)
	p.DumpLSASS()
	h.Wait(5 * time.Minute)
	return p, s
}

var linkScenes = []struct {
	name        string
	relation    link.Relation
	basis       link.Basis
	needsSysmon bool
	play        func(h *scenetest.Host) linked
}{
	{"parent and child", link.Parent, link.Recorded, false, func(h *scenetest.Host) linked {
		p, s := implant(h)
		child := p.Run("mmc.exe")
		return linked{child.Trail, child.Run("hostname.exe").Trail, s.Explorer.Run("hostname.exe").Trail}
	}},
	{"process and session", link.Session, link.Recorded, false, func(h *scenetest.Host) linked {
		owner, s := h.Desktop(admin, office), breakIn(h)
		return linked{s.Trail, s.Explorer.Run("mmc.exe").Trail, owner.Explorer.Run("mmc.exe").Trail}
	}},
	{"service of the only session", link.SoleSession, link.Circumstantial, false, func(h *scenetest.Host) linked {
		other, s := h.Desktop(clerk, office), breakIn(h)
		return linked{s.Trail, s.InstallService("sync", scenetest.System32+"sync.exe", "auto"), other.InstallService("scan", `C:\Scan\scan.exe`, "auto")}
	}},
	{"file written and run", link.Dropped, link.Recorded, true, func(h *scenetest.Host) linked {
		p, s := implant(h)
		return linked{p.Create(`C:\Apps\sync.exe`), s.Explorer.Run(`C:\Apps\sync.exe`).Trail, s.Explorer.Run(`C:\Other\sync.exe`).Trail}
	}},
	{"file written and loaded", link.Dropped, link.Recorded, true, func(h *scenetest.Host) linked {
		p, _ := implant(h)
		return linked{p.Create(`C:\Apps\plugin.dll`), h.Svchost.Load(`C:\Apps\plugin.dll`), h.Svchost.Load(`C:\Other\plugin.dll`)}
	}},
	{"download and its run", link.Dropped, link.Recorded, true, func(h *scenetest.Host) linked {
		s := h.Desktop(clerk, "")
		browser := s.Explorer.Run(`C:\Program Files\Mozilla Firefox\firefox.exe`)
		other := browser.Download(`C:\Users\clerk\Downloads\menu.pdf`, "https://canteen.example/menu.pdf")
		download := browser.Download(`C:\Users\clerk\Downloads\invoice.exe`, "https://bills.example/invoice.exe")
		run := s.Explorer.Run(`C:\Users\clerk\Downloads\invoice.exe`)
		run.DumpLSASS()
		return linked{download, run.Trail, other}
	}},
	{"command and its service", link.Named, link.Recorded, false, func(h *scenetest.Host) linked {
		p, s := implant(h)
		command := p.Run(`sc.exe create sync binPath= C:\Apps\sync.exe`)
		return linked{command.Trail, s.InstallService("sync", `C:\Apps\sync.exe`, "auto"), s.InstallService("scan", `C:\Scan\scan.exe`, "auto")}
	}},
	{"service and its process", link.Launched, link.Recorded, false, func(h *scenetest.Host) linked {
		service := breakIn(h).InstallService("sync", `C:\Apps\sync.exe`, "auto")
		h.Wait(time.Hour)
		h.Boot()
		return linked{service, h.Services.Run(`C:\Apps\sync.exe`).Trail, h.Services.Run(`C:\Other\sync.exe`).Trail}
	}},
	{"task and its process", link.Launched, link.Recorded, false, func(h *scenetest.Host) linked {
		task := breakIn(h).RegisterTask("Sync", `cmd.exe /c C:\Apps\sync.bat`)
		h.Wait(time.Hour)
		return linked{task, h.Svchost.Run(`cmd.exe /c C:\Apps\sync.bat`).Trail, h.Svchost.Run(`cmd.exe /c C:\Apps\backup.bat`).Trail}
	}},
	{"injection and its target", link.Injected, link.Recorded, true, func(h *scenetest.Host) linked {
		p, _ := implant(h)
		other := h.Services.Run("svchost.exe -k LocalService")
		return linked{p.Inject(h.Svchost), h.Svchost.Run("hostname.exe").Trail, other.Run("hostname.exe").Trail}
	}},
	{"process and its connection", link.Process, link.Recorded, false, func(h *scenetest.Host) linked {
		p, s := implant(h)
		child := p.Run("mmc.exe")
		return linked{child.Trail, child.Connect(controlServer, 443), s.Explorer.Run("mmc.exe").Connect("192.0.2.80", 443)}
	}},
	{"process and its DNS query", link.Process, link.Recorded, true, func(h *scenetest.Host) linked {
		p, s := implant(h)
		child := p.Run("mmc.exe")
		return linked{child.Trail, child.LookUp("cdn.sync.example", controlServer), s.Explorer.LookUp("news.example", "192.0.2.80")}
	}},
	{"failures and the success", link.Guessed, link.Recorded, false, func(h *scenetest.Host) linked {
		failures := h.Guess(30, admin.Name, intruder, "-")
		owner := h.LogOn(admin, scenetest.RemoteDesktop, office, h.Name)
		return linked{failures, h.Desktop(admin, intruder).Trail, owner.Trail}
	}},
	{"failures that bear only a workstation's name", link.Guessed, link.Recorded, false, func(h *scenetest.Host) linked {
		failures := h.Guess(30, admin.Name, "-", "kali")
		h.LogOn(admin, scenetest.Network, "-", "ADMIN01")
		owner := h.LogOn(admin, scenetest.RemoteDesktop, office, h.Name)
		return linked{failures, h.LogOn(admin, scenetest.Network, "-", "kali").Trail, owner.Trail}
	}},
	{"one address's logons", link.Address, link.Recorded, false, func(h *scenetest.Host) linked {
		s := breakIn(h)
		h.Wait(3 * time.Hour)
		return linked{s.Trail, h.Desktop(clerk, intruder).Trail, h.Desktop(clerk, "203.0.113.90").Trail}
	}},
	{"account and its logon", link.Account, link.Recorded, false, func(h *scenetest.Host) linked {
		made := scenetest.User("support")
		creation := breakIn(h).Manage(4720, made)
		h.Wait(3 * time.Hour)
		return linked{creation, h.Desktop(made, "10.1.0.99").Trail, h.Desktop(clerk, office).Trail}
	}},
}

func TestEachLinkIsFollowedAndGoesWithTheRecordThatItRestsOn(t *testing.T) {
	for _, scene := range linkScenes {
		test := func(t *testing.T, h *scenetest.Host) {
			want := scene.play(h)
			c := triage(t, h.Scene)
			c.wantIncidents(1)
			c.wantNoSteps(want.innocent)
			if l := c.linkBetween(scene.relation, want.cause, want.effect); l == nil || l.Basis != scene.basis {
				c.errorf("the link is %+v, want a %s one by %s", l, scene.basis, scene.relation)
			}

			want.cause.Omit()
			c = triage(t, h.Scene)
			for _, one := range c.Incidents {
				for _, l := range one.Links {
					if l.Relation == scene.relation && c.holds([]string{l.Record}, want.effect) {
						c.errorf("without its cause, the link stays: %s", l.Statement)
					}
				}
			}
		}
		t.Run(scene.name, func(t *testing.T) {
			if scene.needsSysmon {
				test(t, newHost(true))
			} else {
				withAndWithoutSysmon(t, test)
			}
		})
	}
}
