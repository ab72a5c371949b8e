package detect

import (
	"hash/fnv"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query"
)

// traits is what grouping needs to know of a record, taken while it is at hand. It is stored with the hit.
type traits struct {
	Nature    artifact.Nature
	Mechanism string
	// Untimed is set if the record's time is missing, or is not when the thing happened.
	Untimed bool
	// Signature is equal for records that say the same thing again.
	Signature uint64
	// Process and Parent are process ids, which are compared only between records seconds apart.
	Process, Parent string
	Session         string
	// Person is empty for the accounts of Windows and of machines, which act on behalf of anyone.
	Person account.Account
	// Detection joins an antivirus detection with what was done about it.
	Detection string
	// Verb is what the record proves of the file or other thing whose name is Subject. Path is where that lies, if the record says.
	Verb          event.Verb
	Subject, Path string
	// Names holds every file and task that it mentions.
	Names []string
	// Key is the registry key that a command line names.
	Key string
}

func (t *traits) isLog() bool       { return t.Nature >= artifact.Log }
func (t *traits) isTelemetry() bool { return t.Nature == artifact.Telemetry }

// ScanForFindings is Scan for triage: the hit also carries what grouping needs.
func (s *Scanner) ScanForFindings(from *source.Source, r *record.Record) *Hit {
	hit := s.Scan(from, r)
	if hit == nil {
		return nil
	}
	canLead := slices.ContainsFunc(hit.Matches, func(m sigma.Match) bool { return !m.Rule.Silent && m.Rule.Level != "informational" })
	// A start that only feeds a correlation is still joined with its other traces.
	if _, isStart := artifact.EventOf(r, event.ProcessStarted); canLead || isStart {
		hit.traits = traitsOf(r)
	}
	return hit
}

// tasksAndServices lists the events whose name is that of a task, a service or a subscription.
var tasksAndServices = []event.Action{
	event.ServiceInstalled, event.ServiceChanged, event.TaskRegistered, event.TaskDeleted, event.WMISubscribed, event.ProcessStarted,
	event.Other,
}

func traitsOf(r *record.Record) *traits {
	e, hasEvent := artifact.EventOf(r)
	fact := mainFact(r)
	t := &traits{
		Nature: artifact.NatureOf(r.Kind), Process: e.Get(event.PID), Parent: e.Get(event.ParentPID),
		Detection: e.Get(event.DetectionID), Verb: fact.Says, Subject: strings.ToLower(winpath.Base(fact.Subject)), Key: registryKeyOf(r),
	}
	if hasEvent {
		t.Session = query.SessionOf(e).ID
	}
	t.Mechanism = artifact.Mechanism(r)
	t.Untimed = e.Timing == event.Untimed || !record.Plausible(r.Time)
	if user := account.Of(e); user.IsPerson() {
		t.Person = user
	}
	// A path in 8.3 form cannot be compared with another.
	if path := winpath.Parse(fact.Subject); path.IsFull() && !strings.Contains(path.Rest, "~") {
		t.Path = path.Rest
	}
	t.Names = namesIn(t.Subject)
	signature := fnv.New64a()
	for _, field := range artifact.Telling(r, tellingFields) {
		text := r.Get(field)
		signature.Write([]byte(text))
		t.Names = append(t.Names, namesIn(text)...)
	}
	if e.Is(tasksAndServices...) {
		for _, name := range e.All(event.Name) {
			t.Names = append(t.Names, strings.ToLower(winpath.Base(name)))
		}
	}
	slices.Sort(t.Names)
	t.Signature, t.Names = signature.Sum64(), slices.Compact(t.Names)
	return t
}

// mainFact is the strongest thing that a record proves. Telemetry is about its own moment, not about a program that was running then.
func mainFact(r *record.Record) event.Fact {
	facts := artifact.Facts(r)
	if len(facts) == 0 || len(facts[0].Times) == 0 && artifact.NatureOf(r.Kind) == artifact.Telemetry {
		return event.Fact{Says: event.Recorded}
	}
	return facts[0]
}

var taskName = regexp.MustCompile(`(?i)[/-]tn\s+(?:"([^"]+)"|(\S+))`)

// maxTextExamined keeps a script of a megabyte from slowing the search for names in it.
const maxTextExamined = 4096

// namesIn finds the files and tasks that text names, apart from those that every command line has.
func namesIn(text string) (names []string) {
	text = strings.ToLower(text[:min(len(text), maxTextExamined)])
	for _, name := range fileNamesIn(text, 16) {
		if !slices.Contains(everydayPrograms, name) {
			names = append(names, strings.TrimLeft(name, "_"))
		}
	}
	if !strings.Contains(text, "tn") {
		return names
	}
	if task := taskName.FindStringSubmatch(text); task != nil {
		names = append(names, winpath.Base(task[1]+task[2]))
	}
	return names
}

var everydayPrograms = strings.Fields(`cmd.exe powershell.exe pwsh.exe conhost.exe explorer.exe rundll32.exe regsvr32.exe reg.exe net.exe
	net1.exe sc.exe schtasks.exe wscript.exe cscript.exe mshta.exe msiexec.exe wmic.exe services.exe lsass.exe 7z.exe curl.exe ntdll.dll
	kernel32.dll`)

// Mentions lists the files and tasks that a record names, apart from Windows' everyday programs.
func Mentions(r *record.Record) []string { return traitsOf(r).Names }

var registryKey = regexp.MustCompile(`(?i)"HK(?:LM|CU|U|EY_\w+)(\\[^"]+)"|\bHK(?:LM|CU|U|EY_\w+)(\\\S+)`)

// registryKeyOf gives the key that a process's command line names, without its root.
func registryKeyOf(r *record.Record) string {
	start, _ := artifact.EventOf(r, event.ProcessStarted)
	if match := registryKey.FindStringSubmatch(start.Get(event.CommandLine)); match != nil {
		return strings.ToLower(match[1] + match[2])
	}
	return ""
}
