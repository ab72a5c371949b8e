package detect

import (
	"cmp"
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
	// Holder is the Linux file that holds a start-up entry or other setting.
	Holder string
}

func (t *traits) isLog() bool       { return t.Nature >= artifact.Log }
func (t *traits) isTelemetry() bool { return t.Nature == artifact.Telemetry }

func (t *traits) who() string    { return strings.ToLower(cmp.Or(t.Person.Name, t.Person.SID)) }
func (t *traits) folder() string { return t.Path[:strings.LastIndexByte(t.Path, '\\')+1] }

// ScanForFindings is Scan for triage: the hit also carries what grouping needs.
func (s *Scanner) ScanForFindings(from *source.Source, r *record.Record) *Hit {
	hit := s.Scan(from, r)
	if hit == nil {
		return nil
	}
	hit.gist = gistOf(r)
	canLead := slices.ContainsFunc(hit.Matches, func(m sigma.Match) bool { return !m.Rule.Silent && m.Rule.Level != "informational" })
	// A start that only feeds a correlation is still joined with its other traces.
	if _, isStart := artifact.EventOf(r, event.ProcessStarted); canLead || isStart {
		hit.traits = traitsOf(r)
	}
	return hit
}

func traitsOf(r *record.Record) *traits {
	e, hasEvent := artifact.EventOf(r)
	fact := artifact.MainFact(r)
	t := &traits{
		Nature: artifact.NatureOf(r.Kind), Process: e.Get(event.PID), Parent: e.Get(event.ParentPID),
		Detection: e.Get(event.DetectionID), Verb: fact.Says, Subject: strings.ToLower(winpath.Base(fact.Subject)), Key: query.RegistryKeyOf(r),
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
	if file := r.Get("file"); t.Nature == artifact.State && strings.HasPrefix(file, "/") {
		t.Holder = file
	}
	t.Names = query.Mentions(r)
	return t
}
