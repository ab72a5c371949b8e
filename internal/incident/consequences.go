package incident

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect"
)

// consequence is a sort of step that becomes a finding although no rule matched it.
type consequence struct {
	id, title, level, tags string
	is                     func(*Step) bool
	// apart, if set, parts the steps of one host into a finding for each value.
	apart func(*Step) string
}

func doing(actions ...event.Action) func(*Step) bool {
	return func(s *Step) bool { return s.Is(actions...) }
}

func byName(s *Step) string {
	return strings.ToLower(cmp.Or(s.Get(event.Name), s.Get(event.RegistryPath)))
}
func byAccount(s *Step) string { return strings.ToLower(s.Target.Name) }

func writesUnit(s *Step) bool {
	return s.Is(event.ServiceInstalled) && strings.HasSuffix(s.Get(event.Name), ".service")
}

var consequences = []consequence{
	{"unit", "systemd unit written in the intrusion", "high", "persistence t1543.002", writesUnit, byName},
	{"cron", "Cron job written in the intrusion", "high", "persistence t1053.003", (*Step).IsCronJob, byName},
	{"key", "SSH key added in the intrusion", "high", "persistence t1098.004", doing(event.KeyAuthorized), byAccount},
	{"service", "Service installed in the intrusion", "high", "persistence t1543.003", doing(event.ServiceInstalled), byName},
	{"task", "Scheduled task registered in the intrusion", "high", "persistence t1053.005", doing(event.TaskRegistered), byName},
	{"autostart", "Start-up entry set in the intrusion", "high", "persistence t1547.001", doing(event.AutostartSet), byName},
	{"subscription", "WMI subscription made in the intrusion", "high", "persistence t1546.003", doing(event.WMISubscribed), byName},
	{"account", "Account created in the intrusion", "high", "persistence t1136", doing(event.AccountCreated), byAccount},
	{"account-change", "Account changed in the intrusion", "medium", "persistence t1098",
		doing(event.AccountEnabled, event.PasswordSet, event.MemberAdded, event.AccountDeleted, event.AccountDisabled), byAccount},
	{"log", "Log cleared in the intrusion", "high", "defense-impairment t1685.005", doing(event.LogCleared), nil},
	{"injection", "Code put into another process in the intrusion", "high", "privilege-escalation t1055", doing(event.ThreadInjected), nil},
	{"desktop", "Remote Desktop logon in the intrusion", "medium", "lateral-movement t1021.001", loggingOnBy(event.RemoteDesktop), bySource},
	{"ssh", "SSH logon in the intrusion", "medium", "lateral-movement t1021.004", loggingOnBy(event.SSH), bySource},
	{"remote-tool", "Remote access tool used in the intrusion", "medium", "command-and-control t1219", (*Step).IsOfRemoteTool, bySource},
	{"logon", "Logon in the intrusion", "medium", "lateral-movement t1078", doing(event.Logon), bySource},
	{"onward-desktop", "Remote Desktop opened to another host in the intrusion", "high", "lateral-movement t1021.001",
		doing(event.RemoteDesktopStarted), nil},
	{"onward", "Another host addressed in the intrusion", "medium", "lateral-movement t1021",
		func(s *Step) bool { return len(s.Destinations) > 0 }, nil},
	{"share", "Share opened in the intrusion", "medium", "lateral-movement t1021.002", doing(event.ShareAccessed), nil},
	{"download", "File downloaded in the intrusion", "medium", "command-and-control t1105", doing(event.FileDownloaded), nil},
	{"write", "File written in the intrusion", "medium", "command-and-control t1105", doing(event.FileCreated), nil},
	{"open", "Files opened in the intrusion", "medium", "collection t1005", doing(event.FileOpened), nil},
	{"tidy", "Programs or scripts deleted in the intrusion", "medium", "stealth t1070.004",
		func(s *Step) bool { return s.Is(event.FileDeleted) && programs.IsCode(s.Subject()) }, nil},
	{"delete", "Files deleted in the intrusion", "medium", "impact t1485", doing(event.FileDeleted), nil},
	{"connection", "Network connections in the intrusion", "medium", "command-and-control t1071",
		doing(event.Connection, event.DNSQuery, event.WebRequest), nil},
	{"load", "The intruder's library was loaded", "medium", "execution t1129", doing(event.ModuleLoaded), nil},
	{"program", "Programs run in the intrusion", "medium", "execution", doing(event.ProcessStarted, event.CommandEntered), nil},
}

func loggingOnBy(logonType string) func(*Step) bool {
	return func(s *Step) bool { return s.Is(event.Logon) && s.Get(event.LogonType) == logonType }
}

func bySource(s *Step) string { return strings.ToLower(s.Account.Name + " " + s.Get(event.SourceIP)) }

func (c consequence) rule() finding.Rule {
	rule := finding.Rule{ID: RulePrefix + c.id, Title: c.title, Level: c.level, Author: detect.RuleAuthor, Role: finding.Consequence}
	for tag := range strings.FieldsSeq(c.tags) {
		rule.Tags = append(rule.Tags, "attack."+tag)
	}
	return rule
}

// A host's steps of one sort fill at most this many findings. The incident has them all.
const maxFindingsOfSort = 25

// proposeConsequences makes findings of the intruder's steps that no other cites.
// Those of an earlier trace are written anew, so that the order in which evidence came changes nothing.
func (t *tracer) proposeConsequences() (proposed []*finding.Finding, err error) {
	type bundle struct {
		host, part string
		sort       int
	}
	var order []bundle
	steps := map[bundle][]*Step{}
	for _, n := range t.hostile() {
		told := slices.ContainsFunc(n.findings, func(f *finding.Finding) bool { return severity.Rank(f.Severity) >= medium || t.approved[f] })
		sort := slices.IndexFunc(consequences, func(c consequence) bool { return c.is(n.Step) })
		if told || sort < 0 || n.Carrier {
			continue
		}
		key := bundle{host: n.Host, sort: sort}
		if apart := consequences[sort].apart; apart != nil {
			key.part = apart(n.Step)
		}
		if steps[key] == nil {
			order = append(order, key)
		}
		steps[key] = append(steps[key], n.Step)
	}
	for _, key := range order {
		some := steps[key][:min(len(steps[key]), maxFindingsOfSort*detect.MaxCitedRecords)]
		rule, number := consequences[key.sort].rule(), 0
		for chunk := range slices.Chunk(some, detect.MaxCitedRecords) {
			records := make([]*record.Record, len(chunk))
			for i, s := range chunk {
				if records[i], err = t.gate.Record(t.ctx, s.Records[0]); err != nil {
					return nil, err
				}
			}
			f := detect.FindingOf(rule, records)
			f.Summary = "No rule matched this. Links that the gate checked join it to an incident."
			for taken := true; taken; number++ {
				f.Key = detect.Key(key.host, rule.ID, key.part, strconv.Itoa(number))
				taken = t.stored[f.Key] != nil && !t.open[t.stored[f.Key]]
			}
			if old := t.stored[f.Key]; old != nil {
				f.ID = old.ID
			}
			proposed = append(proposed, f)
		}
	}
	return proposed, nil
}
