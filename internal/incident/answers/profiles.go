package answers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
)

// Profile says what a host is, as far as its evidence tells.
type Profile struct {
	Host string `json:"host"`
	// Role is workstation, server or domain controller.
	Role      string   `json:"role,omitempty"`
	System    string   `json:"system,omitempty"`
	Domain    string   `json:"domain,omitempty"`
	Zone      string   `json:"time_zone,omitempty"`
	Addresses []string `json:"addresses,omitempty"`
	// Accounts names the people's accounts that it has or that logged on to it.
	Accounts []string `json:"accounts,omitempty"`
	// Logs says for which periods its main logs speak.
	Logs string `json:"logs"`
}

const maxAccountsOfProfile = 20

func (a *analysis) profiles() (profiles []Profile) {
	surveyed := map[string]hosts.Host{}
	for _, h := range a.Hosts.Ranked {
		surveyed[h.Name] = h
	}
	for _, h := range a.Coverage.Hosts {
		if h.Loose {
			continue
		}
		_, domain, _ := strings.Cut(h.Name, ".")
		p := Profile{
			Host: h.Name, Role: h.Settings["product_type"], Domain: cmp.Or(h.Settings["domain"], domain),
			System: cmp.Or(strings.TrimSpace(h.Settings["product_name"]+" "+h.Settings["display_version"]), words.Capital(string(h.Platform))),
			Zone:   surveyed[h.Name].Zone, Addresses: surveyed[h.Name].Addresses, Logs: reach(h),
		}
		if isController(h) {
			p.Role = "domain controller"
		}
		for _, name := range h.Accounts {
			if len(p.Accounts) < maxAccountsOfProfile && account.Parse(name).IsPerson() {
				p.Accounts = append(p.Accounts, name)
			}
		}
		for _, value := range slices.Concat([]*string{&p.Role, &p.System, &p.Domain}, pointersTo(p.Accounts)) {
			a.withhold(value)
		}
		profiles = append(profiles, p)
	}
	return profiles
}

func pointersTo(values []string) (pointers []*string) {
	for i := range values {
		pointers = append(pointers, &values[i])
	}
	return pointers
}

// isController also goes by the logs, since only a domain controller hands out tickets.
func isController(h *casefile.Host) bool {
	return h.Settings["product_type"] == "domain_controller" ||
		slices.ContainsFunc(h.Spans, func(s casefile.Span) bool { return s.EventID != "" && s.MayShow(event.TicketRequested) })
}
