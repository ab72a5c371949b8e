package event

import (
	"cmp"
	"slices"
	"time"
)

// Verb is what a claim says about its subject.
type Verb string

// The verbs that a single record can support. Every record supports Recorded.
const (
	Recorded Verb = "recorded"
	Present  Verb = "present"
	Executed Verb = "executed"
	Stopped  Verb = "blocked"
	// Installed says that something was set up, and Persisted that it also starts by itself.
	Installed Verb = "installed"
	Persisted Verb = "persisted"
	Loaded    Verb = "loaded"
	Opened    Verb = "opened"
	Created   Verb = "created"
	Changed   Verb = "changed"
	Cleared   Verb = "cleared"
	Deleted   Verb = "deleted"
	LoggedOn  Verb = "logged_on"
	Connected Verb = "connected"
)

// proof says that an event supports a verb for the values of some fields.
type proof struct {
	says     Verb
	subjects []Field
	// phrase stands between the subject and the host, where the verb's own words would say too little or too much.
	phrase  string
	details []detail
	// untimed is set when the event's time is not the time at which this happened.
	untimed bool
}

// detail is a field that a fact's sentence gives after the words of lead.
type detail struct {
	lead  string
	field Field
}

func says(verb Verb, subjects ...Field) proof { return proof{says: verb, subjects: subjects} }

func (p proof) as(phrase string, details ...detail) proof {
	p.phrase, p.details = phrase, details
	return p
}

// andWeaker adds a verb that the same words imply.
func (p proof) andWeaker(verb Verb, subjects ...Field) []proof {
	weaker := p
	weaker.says, weaker.subjects = verb, slices.Concat(p.subjects, subjects)
	return []proof{p, weaker}
}

var (
	byUser, byProgram = detail{"by", UserName}, detail{"by", Executable}
	inProgram         = detail{"in", ProcessName}

	filePresent = says(Present, FilePath, FileName, FileHash)
	setUp       = says(Persisted, Name, Program, Module)
	ofAccount   = says(Changed, TargetUserName, TargetUserID)
	// A process that acts has run, but it may have started long before.
	actorRan = proof{says: Executed, subjects: []Field{Executable}, untimed: true}
)

// proofs lists what each action proves when it succeeds, strongest first. Persisted also needs the state Automatic.
var proofs = map[Action][]proof{
	ProcessStarted: {
		says(Executed, Executable, ProcessName, Package),
		says(Present, Executable, ProcessName, ParentExecutable),
		{says: Executed, subjects: []Field{ParentExecutable}, untimed: true},
	},
	// A process that antivirus kills before its first instruction also ends.
	ProcessEnded:    {says(Present, Executable)},
	ProcessRan:      {says(Executed, Executable, ProcessName)},
	ProcessAccessed: {actorRan},
	ThreadInjected:  {actorRan},
	PipeOpened:      {actorRan},
	ModuleLoaded:    says(Loaded, FilePath, FileName, FileHash).as("was loaded on", byProgram, inProgram).andWeaker(Present),

	Logon: {says(LoggedOn, UserName, UserID)},
	Connection: {
		says(Connected, DestinationIP, DestinationName, SourceIP, SourceName, Executable).as("", detail{"which was", Direction}), actorRan,
	},
	// The client logs this before the other end has answered.
	RemoteDesktopStarted: {says(Connected, DestinationName, DestinationIP).as("was called by the Remote Desktop client of")},
	DNSQuery:             {actorRan},

	FilePresent:    {filePresent},
	FileCreated:    {filePresent.as("was written on", byProgram), actorRan},
	FileDownloaded: {filePresent.as("was downloaded to", detail{"from", URL}), actorRan},
	FileOpened: says(Opened, FilePath, FileName).
		as("was opened on", byUser, inProgram, detail{"in the application", Package}).andWeaker(Present, FileHash),
	// To write a stream or to rename is how files arrive, so that they are there comes first.
	FileChanged: {filePresent, says(Changed, FilePath, FileName).as("", byProgram), actorRan},
	FileRetimed: {says(Changed, FilePath).as("had its creation time changed on", detail{"to", Value}, byProgram), filePresent, actorRan},
	FileDeleted: {says(Deleted, FilePath, FileName), filePresent, actorRan},

	RegistrySet:      {says(Changed, RegistryPath).as("was set on", detail{"to", RegistryData}, byProgram), actorRan},
	RegistryChanged:  {says(Changed, RegistryPath).as("", byProgram), actorRan},
	ServiceInstalled: setUp.as("was installed as a service on").andWeaker(Installed),
	TaskRegistered:   setUp.as("was registered as a scheduled task on").andWeaker(Installed),
	AutostartSet:     says(Persisted, Name, Program, Module, Command).as("was set up on").andWeaker(Installed),
	WMISubscribed:    says(Persisted, Name, Program, Module, Trigger).as("was registered with WMI on").andWeaker(Installed),
	ProgramInstalled: {says(Installed, Name)},
	ServiceChanged:   {says(Changed, Name).as("had its start type changed on")},
	TaskChanged:      {says(Changed, Name)},
	TaskDeleted:      {says(Deleted, Name)},
	LogCleared:       {says(Cleared, Name).as("log was cleared on", byUser)},

	AccountCreated:  {says(Created, TargetUserName).as("was created as an account on", byUser)},
	AccountEnabled:  {ofAccount.as("was enabled on", byUser)},
	AccountDisabled: {ofAccount.as("was disabled on", byUser)},
	AccountChanged:  {ofAccount.as("", byUser)},
	AccountRenamed:  {says(Changed, TargetUserName).as("was given its name on", detail{"in place of", Previous}, byUser)},
	AccountDeleted:  {says(Deleted, TargetUserName)},
	PasswordSet:     {ofAccount.as("had its password set on", byUser)},
	KeyAuthorized:   {says(Installed, Key).as("was authorized as an SSH key on", detail{"for", TargetUserName})},
	MemberAdded:     {ofAccount.as("was added on", detail{"to the group", GroupName}, byUser)},
	MemberRemoved:   {ofAccount.as("was removed on", detail{"from the group", GroupName}, byUser)},

	ThreatDetected: {filePresent.as("was detected by security software on", detail{"as", Threat})},
	ThreatStopped:  {says(Stopped, Resource, Threat)},
}

// proofsOfBlock lists what each action proves when a security control refuses it. A mere failure proves nothing.
var proofsOfBlock = map[Action][]proof{
	ProcessStarted: {says(Stopped, Executable).as("was kept from starting on")},
	Connection:     {says(Stopped, DestinationIP).as("was the destination of a blocked connection on")},
	FileCreated:    {says(Stopped, FilePath).as("was kept from being written on")},
	FileDeleted:    {says(Stopped, FilePath).as("was kept from being deleted on")},
}

// Fact is one thing that a record proves.
type Fact struct {
	Says Verb
	// Subject is spelled as in the record, whose field Field holds it.
	Subject, Field string
	// Times lists when it happened, as far as Timing says. It is empty if the record does not tell.
	Times  []time.Time
	Timing Timing
	// Event is what the fact follows from, and Role the subject's place in it.
	Event Event
	Role  Field
	// Phrase stands between the subject and the host in its sentence. It is empty where the verb says it all.
	Phrase string

	details []detail
}

// Detail is a circumstance of a fact, such as "by" and an account.
type Detail struct {
	Lead string `json:"lead"`
	Text string `json:"text"`
}

// Details lists the circumstances that the record gives.
func (f Fact) Details() (details []Detail) {
	for _, d := range f.details {
		if text := f.Event.Get(d.field); text != "" {
			details = append(details, Detail{d.lead, text})
		}
	}
	return details
}

// State says whether the subject starts by itself, for a fact about setting it up or changing it.
func (f Fact) State() string {
	if f.Says != Persisted && f.Says != Installed && f.Says != Changed {
		return ""
	}
	return f.Event.Get(State)
}

func (e Event) proofs() []proof {
	switch e.Outcome() {
	case Success:
		return proofs[e.Action]
	case Blocked:
		return proofsOfBlock[e.Action]
	}
	return nil
}

// Facts lists what the events of one record prove, strongest first.
func Facts(events []Event) (facts []Fact) {
	for _, e := range events {
		times := e.Times()
		for i, p := range e.proofs() {
			if i == 0 || p.phrase != "" {
				p.phrase = cmp.Or(e.mapping.Phrase, p.phrase)
			}
			if p.says != Persisted || e.Get(State) == Automatic {
				facts = p.append(facts, e, times)
			}
		}
	}
	return facts
}

func (p proof) append(facts []Fact, e Event, times []time.Time) []Fact {
	fact := Fact{Says: p.says, Event: e, Timing: Untimed, Phrase: p.phrase, details: p.details}
	if !p.untimed {
		fact.Times, fact.Timing = times, e.Timing
	}
	for _, b := range e.bindings() {
		if !slices.Contains(p.subjects, b.Field) {
			continue
		}
		b.each(e.Record, func(origin, subject string) bool {
			fact.Subject, fact.Field, fact.Role = subject, origin, b.Field
			i := slices.IndexFunc(facts, func(f Fact) bool { return f.Says == p.says && f.Field == origin && f.Subject == subject })
			if i < 0 {
				facts = append(facts, fact)
			} else if facts[i].Times == nil && fact.Times != nil {
				facts[i] = fact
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
		if slices.ContainsFunc(p.subjects, m.Binds) && (p.says != Persisted || m.Binds(State)) {
			verbs = append(verbs, p.says)
		}
	}
	return verbs
}
