// Package activity boils a source's records down to the little that reasoning across hosts needs: who logged on
// from where, which addresses were whose, what is installed, and what the clock did. A summary's size is bounded.
package activity

import (
	"cmp"
	"slices"
	"time"
)

// Summary is one source's activity.
type Summary struct {
	Traces []*Trace      `json:"traces,omitempty"`
	Items  []Item        `json:"items,omitempty"`
	Clock  []ClockChange `json:"clock_changes,omitempty"`
	// Dropped counts the records that were left out because a limit was reached.
	Dropped int64 `json:"dropped,omitempty"`
	// Beside marks the empty summary in a stored source whose real one is a document of its own.
	Beside bool `json:"beside,omitempty"`
}

// IsEmpty reports whether the source showed nothing.
func (s *Summary) IsEmpty() bool { return len(s.Traces)+len(s.Items)+len(s.Clock) == 0 }

// LogonType is what a trace shows: a sort of logon, or what helps to tell the machines at its ends.
type LogonType string

// The logon types. For the first four the host was logged on to, from Address or Peer.
const (
	Network       LogonType = "network"
	RemoteDesktop LogonType = "remote_desktop"
	SSH           LogonType = "ssh"
	// AdminShare is the use of ADMIN$ or a drive's hidden share.
	AdminShare LogonType = "admin_share"

	// Credentials and DesktopClient are logged where they start: the host went to Peer.
	Credentials   LogonType = "explicit_credentials"
	DesktopClient LogonType = "remote_desktop_client"
	// Ticket is a domain controller's word that Address asked for a ticket to Peer.
	Ticket LogonType = "kerberos_ticket"

	// OwnAddress says that the host had Address, and PeerAddress that the computer account Peer had it.
	OwnAddress  LogonType = "own_address"
	PeerAddress LogonType = "peer_address"
	// Renamed says that the host was called Peer until then, and Zone that its time zone was Peer.
	Renamed LogonType = "renamed"
	Zone    LogonType = "zone"
)

// LogonPair is what the records of a trace have in common.
type LogonPair struct {
	Host    string    `json:"host"`
	Type    LogonType `json:"way"`
	Account string    `json:"account,omitempty"`
	Address string    `json:"address,omitempty"`
	Peer    string    `json:"peer,omitempty"`
}

// Compare gives pairs a fixed order.
func (a LogonPair) Compare(b LogonPair) int {
	return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Type, b.Type), cmp.Compare(a.Account, b.Account),
		cmp.Compare(a.Address, b.Address), cmp.Compare(a.Peer, b.Peer))
}

// Trace is all the records of one logon pair.
type Trace struct {
	LogonPair
	Count int64     `json:"count"`
	Last  time.Time `json:"last,omitzero"`
	// Seen holds them in order of time. Where they are many, it holds the first of each Step seconds.
	Seen []Sighting `json:"seen"`
	Step int64      `json:"step,omitempty"`
}

// Sighting is one record.
type Sighting struct {
	Time time.Time `json:"time,omitzero"`
	// Locator is the record's place in its source.
	Locator string `json:"at"`
}

// The kinds of item.
const (
	Service   = "service"
	Task      = "task"
	Autostart = "autostart"
	Hash      = "hash"
)

// Item is something that is installed on a host, with the first record of it.
type Item struct {
	Host string `json:"host"`
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Value is what it runs or, for a hash, the file.
	Value   string `json:"value,omitempty"`
	Locator string `json:"at"`
}

// ClockChange is a clock that was set by MinClockChange or more.
type ClockChange struct {
	Host    string    `json:"host"`
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
	Program string    `json:"program,omitempty"`
	Locator string    `json:"at"`
}

// MinClockChange leaves out the small steps by which a time service keeps a clock right.
const MinClockChange = time.Minute

// The limits of one summary.
const (
	maxPairsOfType  = 20_000
	maxSightings    = 100_000
	maxItems        = 20_000
	maxClockChanges = 1000
	maxText         = 260
)

// room is how many sightings a trace keeps. The logon types that people use by hand get enough for each day's.
func (t LogonType) room() int {
	switch t {
	case RemoteDesktop, SSH, AdminShare, Credentials, DesktopClient:
		return 256
	case Zone, Renamed:
		return 4
	}
	return 32
}

// thin orders the sightings and lengthens Step until they fit. What stays does not depend on the order in which they came.
func (t *Trace) thin(room int) {
	slices.SortFunc(t.Seen, func(a, b Sighting) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Locator, b.Locator)) })
	for {
		if t.Step > 0 {
			t.Seen = slices.CompactFunc(t.Seen, func(a, b Sighting) bool { return a.Time.Unix()/t.Step == b.Time.Unix()/t.Step })
		}
		if len(t.Seen) <= room {
			return
		}
		t.Step = max(1, 2*t.Step)
	}
}
