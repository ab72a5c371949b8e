package verify

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// particularsOf takes the accounts and indicators out of the records behind the confirmed claims.
func particularsOf(f *finding.Finding, claims []*claimCheck) (accounts []string, all []finding.Indicator) {
	known := map[string]bool{}
	for _, c := range claims {
		if c.Verdict != finding.Supported || c.record == nil {
			continue
		}
		if name := accountIn(c.record); name != "" && !slices.Contains(accounts, name) {
			accounts = append(accounts, name)
		}
		for _, i := range slices.Concat(f.Quarantined, subjectIndicators(c), IndicatorsIn(c.record)) {
			if value := strings.ToLower(i.Value); !known[value] {
				known[value], all = true, append(all, i)
			}
		}
	}
	return accounts, all
}

// accountIn names the account that acted, or for a logon the one that logged on or tried to.
func accountIn(r *record.Record) string {
	e, _ := artifact.EventOf(r)
	who := account.Of(e)
	if e.Is(event.CredentialsUsed) {
		who = account.TargetOf(e)
	}
	if who.Name == "" {
		return ""
	}
	return who.String()
}

func indicators(r *record.Record, sort indicator.Type, values ...string) (found []finding.Indicator) {
	for _, value := range values {
		if worthSeeking(sort, value) {
			found = append(found, finding.Indicator{Type: sort, Value: value, Record: r.ID()})
		}
	}
	return found
}

// subjectIndicators gives the file that a claim is about, with its hashes.
func subjectIndicators(c *claimCheck) []finding.Indicator {
	if len(c.facts) == 0 || c.Says == artifact.Blocked {
		return nil
	}
	fact := c.facts[0]
	if fact.Role == event.Name || !winpath.Parse(fact.Subject).IsFull() || !worthSeeking(indicator.Path, fact.Subject) {
		return nil
	}
	found := indicators(c.record, indicator.Path, fact.Subject)
	switch fact.Role {
	case event.Executable:
		return append(found, hashes(fact.Event, event.ProcessHash)...)
	case event.FilePath:
		return append(found, hashes(fact.Event, event.FileHash)...)
	}
	return found
}

func hashes(e event.Event, field event.Field) (found []finding.Indicator) {
	for _, hash := range e.All(field) {
		if sort := indicator.OfHash(hash); sort != "" {
			found = append(found, indicators(e.Record, sort, hash)...)
		}
	}
	return found
}

// IndicatorsIn gives the addresses, paths and names in a record that are worth seeking elsewhere. One may come twice.
func IndicatorsIn(r *record.Record) (found []finding.Indicator) {
	for _, e := range artifact.Events(r) {
		found = append(found, namedBy(e)...)
		for _, field := range []event.Field{event.CommandLine, event.Script, event.Command, event.RegistryData, event.Resource} {
			for _, text := range e.All(field) {
				found = append(found, indicatorsInText(r, text)...)
			}
		}
		if e.Is(event.ScriptRan) {
			found = append(found, indicatorsInText(r, e.Get(event.FilePath))...)
		}
	}
	return found
}

// namedBy gives the indicators that are whole fields of an event.
func namedBy(e event.Event) (found []finding.Indicator) {
	add := func(sort indicator.Type, field event.Field) {
		found = append(found, indicators(e.Record, sort, e.Get(field))...)
	}
	// The source of what a host sends is that host.
	if !e.Is(event.Connection, event.DNSQuery) || e.Get(event.Direction) == event.Inbound {
		add(indicator.IP, event.SourceIP)
	}
	add(indicator.IP, event.DestinationIP)
	add(indicator.Domain, event.DNSName)
	if !e.Is(event.WebRequest) { // that one is the host's own page
		add(indicator.URL, event.URL)
	}
	switch {
	case e.Is(event.Connection):
		add(indicator.Domain, event.DestinationName)
	case e.Is(event.ServiceInstalled):
		add(indicator.Service, event.Name)
	case e.Is(event.TaskRegistered, event.TaskDeleted, event.ProcessStarted): // a start has a name only if a task made it
		add(indicator.Task, event.Name)
	}
	// A sensor names the key that was written, but hashes every file that it sees, Windows' own too.
	if artifact.NatureOf(e.Record.Kind) == artifact.Telemetry {
		add(indicator.Registry, event.RegistryPath)
		return found
	}
	return append(found, hashes(e, event.FileHash)...)
}

func indicatorsInText(r *record.Record, text string) (found []finding.Indicator) {
	for sort, value := range indicator.InText(text) {
		found = append(found, indicators(r, sort, value)...)
	}
	return found
}

// worthSeeking leaves out what every host has.
func worthSeeking(sort indicator.Type, value string) bool {
	switch sort {
	case indicator.IP:
		address, err := netip.ParseAddr(value)
		return err == nil && address.IsGlobalUnicast()
	case indicator.Path:
		path := winpath.Parse(value).Rest
		return !strings.HasPrefix(path, `\windows\system32\`) && !strings.HasPrefix(path, `\windows\syswow64\`) &&
			path != `\windows\explorer.exe`
	}
	return value != "" && value != "-"
}
