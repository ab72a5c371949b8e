package hosts_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
	"github.com/daubert-dfir/daubert/internal/testkit/hoststest"
)

func summarise(m *hoststest.Machine, events []evtx.Draft) *activity.Summary {
	var c activity.Collector
	for i, event := range events {
		r := &record.Record{Kind: "evtx", Host: m.Host(), Time: event.Time, Offset: int64(i)}
		r.Fields.AddText("Provider_Name", event.Provider)
		r.Fields.AddText("Channel", event.Channel)
		r.Fields.AddInt("EventID", int64(event.EventID))
		for _, data := range event.Data {
			switch value := data.Value.(type) {
			case []string:
				r.Fields.AddList("Data", value)
			case time.Time:
				r.Fields.AddTime(data.Name, value)
			case evtx.Hex64, evtx.Hex32:
				r.Fields.AddText(data.Name, fmt.Sprintf("%#x", value))
			default:
				r.Fields.AddText(data.Name, fmt.Sprint(value))
			}
		}
		c.Add(r)
	}
	return c.Summary()
}

// picture surveys an estate without files or rules: its actions are the findings. Its logs come in any order, and some twice.
func picture(e *hoststest.Estate, uncollected ...string) *hosts.Picture {
	var known []*casefile.Host
	var adds []func(*hosts.Survey)
	for _, m := range e.Machines {
		if slices.Contains(uncollected, m.Name) {
			continue
		}
		known = append(known, &casefile.Host{Name: m.Host()})
		for _, channel := range slices.Sorted(maps.Keys(m.Logs)) {
			summary, id := summarise(m, m.Logs[channel]), strconv.Itoa(len(adds))
			for range 1 + e.Random.IntN(4)/3 {
				adds = append(adds, func(s *hosts.Survey) { s.Add(id, m.Host(), summary) })
			}
		}
	}
	survey := hosts.NewSurvey(known)
	for _, i := range e.Random.Perm(len(adds)) {
		adds[i](survey)
	}
	return survey.Conclude(signsOf(e, uncollected...))
}

func signsOf(e *hoststest.Estate, uncollected ...string) (signs []*hosts.Sign, compromised []string) {
	for i, d := range e.Actions {
		if slices.Contains(uncollected, short(d.Host)) {
			continue
		}
		sign := &hosts.Sign{ID: fmt.Sprintf("F-%03d", i+1), Host: d.Host, Severity: d.Severity, Time: d.Time, TookEffect: true}
		if d.Account != "" {
			sign.Accounts, sign.Sessions = []string{`CORP\` + d.Account}, []string{d.Session}
		}
		if signs = append(signs, sign); d.Severity == "high" {
			compromised = append(compromised, d.Host)
		}
	}
	return signs, compromised
}

func after(seed uint64, days int) *hoststest.Estate {
	e := hoststest.New(seed, 5)
	for range days {
		e.Day()
	}
	return e
}

// randomIntrusion enters one machine, and goes on from any that it holds to any other, while work goes on around it.
func randomIntrusion(seed uint64) (e *hoststest.Estate, first string, want []string, skewed bool) {
	e = after(seed, 2+int(seed%3))
	pick := func(of []*hoststest.Machine) *hoststest.Machine { return of[e.Random.IntN(len(of))] }
	admin := e.Named("ADMIN01")
	if e.Random.IntN(2) == 0 { // something that a rule remarks on, in the course of the administrator's work
		e.Run(e.Desktop(admin, pick(e.Machines[:4]), hoststest.Admin), "medium", "certutil.exe")
		for range 4 {
			e.Day()
		}
	}
	var victims []*hoststest.Machine
	for _, i := range e.Random.Perm(len(e.Machines))[:2+e.Random.IntN(5)] {
		victims = append(victims, e.Machines[i])
	}
	if skewed = e.Random.IntN(3) == 0; skewed {
		e.SetClock(pick(victims), time.Duration(e.Random.IntN(600)-300)*time.Minute)
	}
	e.Wait(2 * time.Hour)
	if e.Random.IntN(2) == 0 {
		e.Plunder(e.Desktop(hoststest.Outside(hoststest.Intruder), victims[0], "helpdesk"))
		want = append(want, hoststest.Intruder+">"+victims[0].Name+" helpdesk")
	} else {
		e.Plunder(hoststest.Session{On: victims[0], Account: victims[0].User})
	}
	for i, to := range victims[1:] {
		e.Wait(time.Duration(3+e.Random.IntN(90)) * time.Minute)
		from, account := pick(victims[:i+1]), []string{"helpdesk", "svc-deploy", hoststest.Admin}[e.Random.IntN(3)]
		if from == admin {
			account = "svc-deploy" // the administrator's own routes are a test of their own
		} else if !slices.Contains(victims, admin) && e.Random.IntN(2) == 0 {
			e.Desktop(admin, to, hoststest.Admin)
		}
		e.Chore()
		s := hoststest.Session{On: to}
		switch e.Random.IntN(4) {
		case 0:
			s = e.Desktop(from, to, account)
			e.Wait(10 * time.Minute)
		case 1:
			e.Credentials(from, to, account)
			e.AdminShare(from, to, account)
		case 2:
			s = e.Connect(from, to, account)
		case 3:
			e.Connect(from, to, account)
		}
		e.Chore()
		e.Wait(2 * time.Second)
		e.Plunder(s)
		want = append(want, from.Name+">"+to.Name+" "+account)
	}
	e.Day()
	return e, victims[0].Name, want, skewed
}

func TestRandomIntrusionsGiveTheirPath(t *testing.T) {
	for seed := range uint64(60) {
		e, first, want, skewed := randomIntrusion(seed)
		p := picture(e)
		got := moves(p)
		if skewed && slices.ContainsFunc(p.Path, func(h hosts.Hop) bool { return h.OrderUncertain }) {
			slices.Sort(got)
			slices.Sort(want)
		}
		if !slices.Equal(got, want) || short(p.First.Host) != first {
			t.Errorf("seed %d (skewed: %v): from %s, %q; want from %s, %q", seed, skewed, p.First.Host, got, first, want)
		}
		for _, h := range p.Path {
			if h.OrderUncertain && !skewed {
				t.Errorf("seed %d: every clock is right, but %s has the doubts %+v", seed, h.Sentence(), h.Doubts)
			}
		}
	}
}

func TestPaths(t *testing.T) {
	phish := func(e *hoststest.Estate, name string) *hoststest.Machine {
		m := e.Named(name)
		e.Wait(time.Hour)
		e.Plunder(hoststest.Session{On: m, Account: m.User})
		e.Wait(20 * time.Minute)
		return m
	}
	for name, test := range map[string]struct {
		days        int
		act         func(*hoststest.Estate)
		uncollected []string
		// want is the first host, and then each hop with its support.
		want string
	}{
		"routine alone": {3, func(*hoststest.Estate) {}, nil, ""},
		"a compromised workstation's routine is no hop": {3, func(e *hoststest.Estate) {
			phish(e, "ADMIN01")
			e.Day()
		}, nil, "ADMIN01"},
		"nor is it when the logs begin that day": {1, func(e *hoststest.Estate) {
			ws := phish(e, "WS01")
			e.Console(ws)
			e.Plunder(e.Desktop(ws, e.Named("SQL01"), "helpdesk"))
		}, nil, "WS01; WS01>SQL01 helpdesk strong"},
		"the administrator's own route, with the action done in its session": {3, func(e *hoststest.Estate) {
			e.Plunder(e.Desktop(phish(e, "ADMIN01"), e.Named("DC01"), hoststest.Admin))
		}, nil, "ADMIN01; ADMIN01>DC01 it-admin moderate"},
		"a pivot with no finding on it": {3, func(e *hoststest.Estate) {
			e.Desktop(phish(e, "WS01"), e.Named("WS02"), "helpdesk")
			e.Wait(time.Hour)
			e.AdminShare(e.Named("WS02"), e.Named("SQL01"), "helpdesk")
			e.Plunder(hoststest.Session{On: e.Named("SQL01")})
		}, nil, "WS01; WS01>WS02 helpdesk weak; WS02>SQL01 helpdesk moderate"},
		"a pivot that was not collected": {3, func(e *hoststest.Estate) {
			e.Desktop(phish(e, "WS01"), e.Named("WS02"), "helpdesk")
			e.Wait(time.Hour)
			e.Plunder(e.Desktop(e.Named("WS02"), e.Named("SQL01"), "helpdesk"))
		}, []string{"WS02"}, "WS01; WS01>WS02 helpdesk weak; WS02>SQL01 helpdesk strong"},
		"the first host was not collected": {3, func(e *hoststest.Estate) {
			e.Plunder(e.Desktop(phish(e, "WS01"), e.Named("SQL01"), "helpdesk"))
		}, []string{"WS01"}, "SQL01 (from WS01); WS01>SQL01 helpdesk strong"},
		"the intruder comes back to the first host": {3, func(e *hoststest.Estate) {
			ws := phish(e, "WS01")
			e.Plunder(e.Desktop(ws, e.Named("SQL01"), "helpdesk"))
			e.Wait(2 * time.Hour)
			e.Plunder(e.Desktop(e.Named("SQL01"), ws, "svc-deploy"))
		}, nil, "WS01; WS01>SQL01 helpdesk strong; SQL01>WS01 svc-deploy strong"},
		"a clock that is wrong, and no record says so": {3, func(e *hoststest.Estate) {
			e.Named("SQL01").Skew = -20 * time.Hour
			e.Plunder(e.Desktop(phish(e, "WS01"), e.Named("SQL01"), "helpdesk"))
		}, nil, "WS01; WS01>SQL01 helpdesk strong?"},
		"the target's logs were cleared": {3, func(e *hoststest.Estate) {
			sql := e.Named("SQL01")
			s := e.Desktop(phish(e, "WS01"), sql, "helpdesk")
			clear(sql.Logs)
			e.Plunder(s)
		}, nil, "WS01; WS01>SQL01 helpdesk strong"},
		"an address that has changed hands": {3, func(e *hoststest.Estate) {
			one, two := e.Named("WS01"), e.Named("WS02")
			one.Address, two.Address = two.Address, one.Address
			e.Day()
			e.Day()
			e.AdminShare(phish(e, "WS01"), e.Named("SQL01"), "helpdesk")
			e.Plunder(hoststest.Session{On: e.Named("SQL01")})
		}, nil, "WS01; WS01>SQL01 helpdesk moderate"},
	} {
		t.Run(name, func(t *testing.T) {
			e := after(1, test.days)
			test.act(e)
			p := picture(e, test.uncollected...)
			var got []string
			if p.First != nil {
				if got = []string{short(p.First.Host)}; p.First.From != "" && !p.First.FromCollected {
					got[0] += " (from " + p.First.From + ")"
				}
			}
			for i, move := range moves(p) {
				if got = append(got, move+" "+p.Path[i].Support); p.Path[i].OrderUncertain {
					got[i+1] += "?"
				}
			}
			if strings.Join(got, "; ") != test.want {
				t.Errorf("got %q\nwant %s", got, test.want)
			}
		})
	}
}
