package artifact

import (
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Kind is one type of record. Artifacts that yield the same kind share one value.
type Kind struct {
	Name string
	// About says in a sentence what one record is, and Time what its time means.
	About, Time string
	// NoPeriod is set when that time is another file's, or its author's choice, and so does not show which period the evidence covers.
	NoPeriod bool
	// Caveat says what the record does not prove, though it may seem to.
	Caveat string
	// Mechanism names what writes these records. Only records of different mechanisms corroborate each other.
	Mechanism string
	// MechanismOf, if set, tells it for each record, as a timeline of many artifacts must. "" corroborates nothing.
	MechanismOf func(*record.Record) string
	Fields      []FieldDoc
	// Summary names the few fields that tell a reader what a record is about, most telling first.
	Summary []string
	// Proves lists the verbs that a record can support. Every record supports "recorded".
	Proves []Proof
}

// FieldDoc describes one field.
type FieldDoc struct {
	Name    string `json:"name"`
	Meaning string `json:"meaning"`
}

// Verb is what a claim says about its subject.
type Verb string

// The verbs that a single record can support.
const (
	Recorded  Verb = "recorded"
	Present   Verb = "present"
	Executed  Verb = "executed"
	Blocked   Verb = "blocked"
	Persisted Verb = "persisted"
	Deleted   Verb = "deleted"
	LoggedOn  Verb = "logged_on"
	Connected Verb = "connected"
)

// Proof says that a record supports a verb. List the strongest first.
type Proof struct {
	Says Verb
	// Subjects names the fields that hold the subject, best first. Any item of a list will do.
	Subjects []string
	// When, if set, limits the proof to some records.
	When func(*record.Record) bool
	// Extract, if set, picks the subjects out of a field that holds more than that.
	Extract func(text string) []string
	// Untimed is set when the record's time is not the time at which this happened.
	Untimed bool
	// Times names fields that hold further times at which this happened.
	Times []string
}

// Fact is one thing that a record proves.
type Fact struct {
	Says    Verb
	Subject string
	Field   string
	// Times lists when it happened. It is empty if the record does not tell.
	Times []time.Time
}

// Facts lists what a record proves, strongest first.
func Facts(r *record.Record) (facts []Fact) {
	view := r.View()
	for _, proof := range KindNamed(r.Kind).Proves {
		if proof.When != nil && !proof.When(r) {
			continue
		}
		for _, name := range proof.Subjects {
			for _, subject := range proof.subjects(view, name) {
				if subject != "" && subject != "-" {
					facts = append(facts, Fact{proof.Says, subject, name, proof.times(r)})
				}
			}
		}
	}
	return facts
}

func (p *Proof) times(r *record.Record) (times []time.Time) {
	if !p.Untimed && record.Plausible(r.Time) {
		times = append(times, r.Time)
	}
	for _, name := range p.Times {
		for _, text := range (&Proof{}).subjects(r.View(), name) {
			if moment, err := record.ParseMoment(text); err == nil {
				times = append(times, moment.Start)
			}
		}
	}
	return times
}

// Mechanism names what wrote a record. Only records of different mechanisms corroborate each other.
func Mechanism(r *record.Record) string {
	switch kind := KindNamed(r.Kind); {
	case kind.MechanismOf != nil:
		return kind.MechanismOf(r)
	case r.Kind != "evtx":
		return kind.Mechanism
	}
	return providerMechanism(r.Get("Provider_Name"))
}

// providerMechanism is the mechanism of an event provider's records.
func providerMechanism(provider string) string {
	switch provider {
	case Auditing:
		return "Security auditing"
	case Defender:
		return "Defender"
	case evtxTasks:
		return "Task Scheduler"
	case "Microsoft-Windows-WMI-Activity":
		return "WMI activity log"
	default:
		return strings.TrimPrefix(provider, "Microsoft-Windows-")
	}
}

func (p *Proof) subjects(view record.View, field string) (subjects []string) {
	i := record.Index(view, field)
	if i < 0 {
		return nil
	}
	if p.Extract == nil {
		return record.Items(view, i)
	}
	for _, text := range record.Items(view, i) {
		subjects = append(subjects, p.Extract(text)...)
	}
	return subjects
}
