package artifact

import "github.com/daubert-dfir/daubert/internal/artifact/event"

// Verb is what a claim says about its subject, and Fact one thing that a record proves.
type (
	Verb = event.Verb
	Fact = event.Fact
)

// The verbs.
const (
	Recorded  = event.Recorded
	Present   = event.Present
	Executed  = event.Executed
	Blocked   = event.Stopped
	Persisted = event.Persisted
	Deleted   = event.Deleted
	LoggedOn  = event.LoggedOn
	Connected = event.Connected
)
