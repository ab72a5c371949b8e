// Package link names the ways in which one record leads to another.
package link

import (
	"fmt"
	"maps"
	"slices"
)

// Relation is how one record leads to another.
type Relation string

// The relations. Each reads from the cause to its effect.
const (
	Parent      Relation = "parent"
	Process     Relation = "process"
	Session     Relation = "session"
	SoleSession Relation = "sole_session"
	Dropped     Relation = "dropped"
	Launched    Relation = "launched"
	Injected    Relation = "injected"
	Named       Relation = "named"
	Same        Relation = "same"
	Address     Relation = "address"
	Guessed     Relation = "guessed"
	Account     Relation = "account"
	Request     Relation = "request"
	Hop         Relation = "hop"
	RemoteTool  Relation = "remote_tool"
)

// Basis is how surely two records are joined.
type Basis string

// The bases. Recorded means that both hold the same identifier; Circumstantial, that only account and time agree.
const (
	Recorded       Basis = "recorded"
	Circumstantial Basis = "circumstantial"
)

// A sentence takes the value that the records share, and needs says what a claim lacked.
var wording = map[Relation]struct{ sentence, needs string }{
	Parent:  {"was started by the process %s of", "a process start whose parent is a process that the other record names"},
	Process: {"was the work of the process %s of", "two records of one run of one process"},
	Session: {"happened in the logon session %s of", "two records of one logon session, in one boot"},
	SoleSession: {"happened while the only session that could have done it was that of %s in",
		"a logon, and an action without a logon id that no other open session could have done"},
	Dropped:  {"uses the file %s, which was written in", "a file that was written, and a later run or load of it"},
	Launched: {"is a start of what %s was set up to run in", "a service, task or autostart, and a later start of its command"},
	Injected: {"was the work of the process %s after code was put into it in",
		"an injection, and something that its target did afterwards"},
	Named:   {"is about %s, which was named before by the command in", "a command, and its effect on something that it names"},
	Same:    {"is about the same %s as", "two records of one file, service, task, account or detection"},
	Address: {"has the same remote end, %s, as", "two records with the same remote address"},
	Guessed: {"is a logon that followed the failures from %s in", "a failed logon, and a success from its source soon after"},
	Account: {"is a logon of the account %s, which was made in", "an account that was created or enabled, and its logon"},
	Request: {"is a web server's command that followed the request for %s in",
		"a request for no static file that was not refused, or that holds the command, and a command that the server started at once"},
	RemoteTool: {"happened while a remote access tool was connected to %s, as logged in",
		"a remote access tool's one open session, and what that tool, or Explorer at the console, then started"},
	Hop: {"came from %s, the host of", "activity on one host, and a logon or command that came from it to another"},
}

// Relations lists the relations by name.
func Relations() []Relation { return slices.Sorted(maps.Keys(wording)) }

// Needs says what two records must show to be so related.
func (r Relation) Needs() string { return wording[r].needs }

// Words joins a description of the effect to one of the cause.
func (r Relation) Words(value string) string { return fmt.Sprintf(wording[r].sentence, value) }
