package hosts_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/incident/hosts"
	"github.com/daubert-dfir/daubert/internal/testkit/hoststest"
)

// collect writes the logs of all but some machines.
func collect(t *testing.T, e *hoststest.Estate, folder string, but ...string) string {
	t.Helper()
	for _, m := range e.Machines {
		if !slices.Contains(but, m.Name) {
			m.Collect(t, filepath.Join(folder, m.Name))
		}
	}
	return folder
}

func after(seed uint64, days int) *hoststest.Estate {
	e := hoststest.New(seed, 5)
	for range days {
		e.Day()
	}
	return e
}

// intrusion is a made-up one, and what should be found of it.
type intrusion struct {
	*hoststest.Estate
	first          string
	hops, innocent []string
	skewed         bool
}

// randomIntrusion enters one machine, and goes on from any that it holds to any other, while work goes on around it.
func randomIntrusion(seed uint64) intrusion {
	e := after(seed, 1+int(seed%3))
	in, admin := intrusion{Estate: e, skewed: seed%3 == 1}, e.Named("ADMIN01")
	if e.Random.IntN(2) == 0 { // something that a rule remarks on, in the course of the administrator's work
		e.Run(e.Desktop(admin.Desk, e.Machines[e.Random.IntN(4)], hoststest.Admin),
			`certutil.exe -urlcache -split -f http://patches.vendor.example/fix.exe C:\Users\Public\fix.exe`)
	}
	var victims []*hoststest.Machine
	for n, i := range e.Random.Perm(len(e.Machines)) {
		if n < 2+int(seed%5) {
			victims = append(victims, e.Machines[i])
		} else {
			in.innocent = append(in.innocent, e.Machines[i].Name)
		}
	}
	if in.skewed {
		e.SetClock(victims[e.Random.IntN(len(victims))], time.Duration(e.Random.IntN(600)-300)*time.Minute)
	}
	e.Wait(2 * time.Hour)
	entry := victims[0].Desk
	if e.Random.IntN(2) == 0 {
		entry = e.Desktop(hoststest.Outside(hoststest.Intruder), victims[0], "helpdesk")
		in.hops = append(in.hops, hoststest.Intruder+">"+victims[0].Name+" helpdesk")
	}
	shells := []hoststest.Session{e.Plunder(entry)}
	for _, to := range victims[1:] {
		e.Wait(time.Duration(3+e.Random.IntN(60)) * time.Minute)
		by, account := shells[e.Random.IntN(len(shells))], []string{"helpdesk", "svc-deploy", hoststest.Admin}[e.Random.IntN(3)]
		if !slices.Contains(victims, admin) && e.Random.IntN(2) == 0 {
			e.Run(e.Desktop(admin.Desk, to, hoststest.Admin), "mmc.exe")
		}
		e.Chore()
		var s hoststest.Session
		switch e.Random.IntN(4) {
		case 0:
			s = e.Desktop(by, to, account)
			e.Wait(10 * time.Minute)
		case 1:
			s = e.Implant(e.Map(by, to, account))
		case 2: // from inside an implant, so that the source logs nothing
			s = e.Connect(by.On, to, account)
		case 3:
			s = e.Implant(e.Connect(by.On, to, account))
		}
		e.Chore()
		shells, in.hops = append(shells, e.Plunder(s)), append(in.hops, by.On.Name+">"+to.Name+" "+account)
	}
	e.Day()
	in.first = victims[0].Name
	return in
}

var seeds = flag.Uint64("seeds", 10, "how many random intrusions to triage")

func TestRandomIntrusionsGiveTheirPath(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			in := randomIntrusion(seed)
			c, p := triaged(t, collect(t, in.Estate, t.TempDir()))
			got, uncertain := moves(p), slices.ContainsFunc(p.Path, func(h hosts.Hop) bool { return h.OrderUncertain })
			if uncertain && in.skewed {
				slices.Sort(got)
				slices.Sort(in.hops)
			} else if uncertain {
				t.Errorf("every clock is right, but the path is %+v", p.Path)
			}
			if !slices.Equal(got, in.hops) || p.First == nil || short(p.First.Host) != in.first {
				t.Errorf("skewed: %v; %q from %+v; want %q from %s", in.skewed, got, p.First, in.hops, in.first)
			}
			checkNoBystander(t, c, in.innocent...)
		})
	}
}

func TestPaths(t *testing.T) {
	phish := func(e *hoststest.Estate, name string) hoststest.Session {
		e.Wait(time.Hour)
		shell := e.Plunder(e.Named(name).Desk)
		e.Wait(20 * time.Minute)
		return shell
	}
	for name, test := range map[string]struct {
		days        int
		act         func(*hoststest.Estate)
		uncollected []string
		// want is the first host, each hop with its support, and the hosts that are neither compromised nor clear.
		want string
	}{
		"routine alone": {2, func(*hoststest.Estate) {}, nil, ""},
		"a compromised workstation's routine is no hop": {2, func(e *hoststest.Estate) {
			phish(e, "ADMIN01")
			e.Day()
		}, nil, "ADMIN01"},
		"nor is it when the logs begin that day": {1, func(e *hoststest.Estate) {
			shell := phish(e, "WS01")
			e.Console(shell.On)
			e.Plunder(e.Desktop(shell, e.Named("SQL01"), "helpdesk"))
		}, nil, "WS01; WS01>SQL01 helpdesk strong"},
		"the administrator's own logon pair, which they used that morning": {1, func(e *hoststest.Estate) {
			e.Plunder(e.Desktop(phish(e, "ADMIN01"), e.Named("DC01"), hoststest.Admin))
		}, nil, "ADMIN01; ADMIN01>DC01 it-admin strong"},
		"a logon after which nothing was done": {2, func(e *hoststest.Estate) {
			e.Desktop(phish(e, "WS01"), e.Named("WS02"), "helpdesk")
		}, nil, "WS01; WS01>WS02 helpdesk moderate; WS02 reached"},
		"a pivot that logged no move": {2, func(e *hoststest.Estate) {
			e.Desktop(hoststest.Outside(hoststest.Intruder), e.Named("WS02"), "helpdesk")
			e.Wait(time.Hour)
			e.Plunder(e.Implant(e.AdminShare(e.Named("WS02"), e.Named("SQL01"), "helpdesk")))
		}, nil, "WS02 (from 203.0.113.47); 203.0.113.47>WS02 helpdesk moderate; WS02>SQL01 helpdesk moderate; WS02 reached"},
		"a pivot that was not collected": {2, func(e *hoststest.Estate) {
			pivot := e.Desktop(phish(e, "WS01"), e.Named("WS02"), "helpdesk")
			e.Wait(time.Hour)
			e.Plunder(e.Desktop(pivot, e.Named("SQL01"), "helpdesk"))
		}, []string{"WS02"}, "WS01; WS01>WS02 helpdesk weak; WS02>SQL01 helpdesk strong"},
		"the first host was not collected": {2, func(e *hoststest.Estate) {
			e.Plunder(e.Desktop(phish(e, "WS01"), e.Named("SQL01"), "helpdesk"))
		}, []string{"WS01"}, "SQL01 (from WS01); WS01>SQL01 helpdesk strong"},
		"the intruder comes back to the first host": {2, func(e *hoststest.Estate) {
			shell := e.Plunder(e.Desktop(phish(e, "WS01"), e.Named("SQL01"), "helpdesk"))
			e.Wait(2 * time.Hour)
			e.Plunder(e.Desktop(shell, e.Named("WS01"), "svc-deploy"))
		}, nil, "WS01; WS01>SQL01 helpdesk strong; SQL01>WS01 svc-deploy strong"},
		"a move that its source did not log, after one that it did": {2, func(e *hoststest.Estate) {
			shell := e.Plunder(e.Desktop(hoststest.Outside(hoststest.Intruder), e.Named("WS01"), "helpdesk"))
			e.Plunder(e.Desktop(shell, e.Named("SQL01"), "svc-deploy"))
			e.Wait(time.Hour)
			e.Plunder(e.Connect(shell.On, e.Named("WS02"), "helpdesk"))
		}, nil, "WS01 (from 203.0.113.47); 203.0.113.47>WS01 helpdesk strong; WS01>SQL01 svc-deploy strong; WS01>WS02 helpdesk strong"},
		"a clock that is wrong, and no record says so": {2, func(e *hoststest.Estate) {
			e.Named("SQL01").Skew = -20 * time.Hour
			e.Plunder(e.Desktop(phish(e, "WS01"), e.Named("SQL01"), "helpdesk"))
		}, nil, "WS01; WS01>SQL01 helpdesk strong?"},
		"the target's logs were cleared": {2, func(e *hoststest.Estate) {
			s := e.Desktop(phish(e, "WS01"), e.Named("SQL01"), "helpdesk")
			clear(s.On.Logs)
			e.Plunder(s)
		}, nil, "WS01; WS01>SQL01 helpdesk weak"},
		"an address that has changed hands": {2, func(e *hoststest.Estate) {
			one, two := e.Named("WS01"), e.Named("WS02")
			one.Address, two.Address = two.Address, one.Address
			e.Day()
			e.Day()
			e.Plunder(e.Implant(e.AdminShare(phish(e, "WS01").On, e.Named("SQL01"), "helpdesk")))
		}, nil, "WS01; WS01>SQL01 helpdesk moderate"},
	} {
		t.Run(name, func(t *testing.T) {
			e := after(1, test.days)
			test.act(e)
			absent := append([]string{"APP01", "WS03", "WS04", "WS05"}, test.uncollected...)
			c, p := triaged(t, collect(t, e, t.TempDir(), absent...))
			if got := tell(p); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
			checkNoBystander(t, c, "FS01")
		})
	}
}

func tell(p *hosts.Picture) string {
	var told []string
	if p.First != nil && p.First.From != "" && !p.First.FromCollected {
		told = []string{short(p.First.Host) + " (from " + p.First.From + ")"}
	} else if p.First != nil {
		told = []string{short(p.First.Host)}
	}
	for i, move := range moves(p) {
		if p.Path[i].OrderUncertain {
			told = append(told, fmt.Sprintf("%s %s?", move, p.Path[i].Support))
		} else {
			told = append(told, fmt.Sprintf("%s %s", move, p.Path[i].Support))
		}
	}
	for _, h := range p.Ranked {
		if h.State != hosts.Compromised && h.State != hosts.NothingFound {
			told = append(told, short(h.Name)+" "+string(h.State))
		}
	}
	return strings.Join(told, "; ")
}
