package event

import (
	"slices"
	"time"
)

// Verb is what a claim says about its subject.
type Verb string

// The verbs that a single record can support. Every record supports Recorded.
const (
	Recorded  Verb = "recorded"
	Present   Verb = "present"
	Executed  Verb = "executed"
	Stopped   Verb = "blocked"
	Persisted Verb = "persisted"
	Deleted   Verb = "deleted"
	LoggedOn  Verb = "logged_on"
	Connected Verb = "connected"
)

// proof says that an event supports a verb for the values of some fields.
type proof struct {
	says     Verb
	subjects []Field
	// untimed is set when the event's time is not the time at which this happened.
	untimed bool
}

func says(verb Verb, subjects ...Field) proof { return proof{says: verb, subjects: subjects} }

var (
	filePresent = says(Present, FilePath, FileName, FileHash)
	persisted   = says(Persisted, Name, Program, Module)
	// A process that acts has run, but it may have started long before.
	actorRan = proof{Executed, []Field{Executable}, true}
)

// proofs lists what each action proves when it succeeds, strongest first.
var proofs = map[Action][]proof{
	ProcessStarted: {
		says(Executed, Executable, ProcessName, Package),
		says(Present, Executable, ProcessName, ParentExecutable),
		{Executed, []Field{ParentExecutable}, true},
	},
	// A process that antivirus kills before its first instruction also ends.
	ProcessEnded:    {says(Present, Executable)},
	ProcessRan:      {says(Executed, Executable, ProcessName)},
	ProcessAccessed: {actorRan},
	ThreadInjected:  {actorRan},
	PipeOpened:      {actorRan},
	ModuleLoaded:    {filePresent},
	Logon:           {says(LoggedOn, UserName, UserID)},
	Connection:      {says(Connected, DestinationIP, DestinationName, SourceIP, SourceName, Executable), actorRan},
	DNSQuery:        {actorRan},

	FilePresent:    {filePresent},
	FileCreated:    {filePresent, actorRan},
	FileDownloaded: {filePresent, actorRan},
	FileOpened:     {filePresent},
	FileChanged:    {filePresent, actorRan},
	FileRetimed:    {filePresent, actorRan},
	FileDeleted:    {says(Deleted, FilePath, FileName), filePresent, actorRan},

	RegistrySet:      {actorRan},
	RegistryChanged:  {actorRan},
	ServiceInstalled: {persisted},
	TaskRegistered:   {persisted},
	AutostartSet:     {says(Persisted, Name, Program, Module, Command)},
	WMISubscribed:    {says(Persisted, Name, Program, Module, Trigger)},
	TaskDeleted:      {says(Deleted, Name)},
	AccountDeleted:   {says(Deleted, TargetUserName)},
	ThreatDetected:   {filePresent},
	ThreatStopped:    {says(Stopped, Resource, Threat)},
}

// proofsOfBlock lists what each action proves when a security control refuses it. A mere failure proves nothing.
var proofsOfBlock = map[Action][]proof{
	ProcessStarted: {says(Stopped, Executable)},
	Connection:     {says(Stopped, DestinationIP)},
	FileCreated:    {says(Stopped, FilePath)},
	FileDeleted:    {says(Stopped, FilePath)},
}

// Fact is one thing that a record proves.
type Fact struct {
	Says Verb
	// Subject is spelled as in the record, whose field Field holds it.
	Subject, Field string
	// Times lists when it happened. It is empty if the record does not tell.
	Times []time.Time
	// Event is what the fact follows from, and Role the subject's place in it.
	Event Event
	Role  Field
}

func (e Event) proofs() []proof {
	switch outcome := e.Outcome(); {
	case outcome == Blocked:
		return proofsOfBlock[e.Action]
	case outcome != Success, e.Get(State) == Disabled:
		return nil
	}
	return proofs[e.Action]
}

// Facts lists what the events of one record prove, strongest first.
func Facts(events []Event) (facts []Fact) {
	for _, e := range events {
		for _, p := range e.proofs() {
			facts = p.append(facts, e)
		}
	}
	return facts
}

func (p proof) append(facts []Fact, e Event) []Fact {
	var times []time.Time
	if !p.untimed {
		times = e.Times()
	}
	for _, b := range e.bindings() {
		if !slices.Contains(p.subjects, b.Field) {
			continue
		}
		b.each(e.Record, func(origin, subject string) bool {
			i := slices.IndexFunc(facts, func(f Fact) bool { return f.Says == p.says && f.Field == origin && f.Subject == subject })
			if i < 0 {
				facts = append(facts, Fact{p.says, subject, origin, times, e, b.Field})
			} else if facts[i].Times == nil {
				facts[i].Times = times
			}
			return true
		})
	}
	return facts
}

// Verbs lists what the mapping's events can prove.
func (m *Mapping) Verbs() (verbs []Verb) {
	var possible []proof
	if m.Outcome == "" || m.Worked != nil {
		possible = proofs[m.Action]
	}
	if m.Outcome == Blocked {
		possible = slices.Concat(possible, proofsOfBlock[m.Action])
	}
	for _, p := range possible {
		if slices.ContainsFunc(m.Fields, func(b Binding) bool { return slices.Contains(p.subjects, b.Field) }) {
			verbs = append(verbs, p.says)
		}
	}
	return verbs
}
