// Package hosts surveys the machines of a case: their names and addresses, who logged on from where, and what is installed on only a
// few. It lays an intrusion over them, and finds none itself. Its texts hold values from the evidence: whoever shows them must escape them.
package hosts

import (
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Picture is what the hosts of a case show together.
type Picture struct {
	// First is nil if no incident has an action or logon with a time.
	First *First `json:"first,omitempty"`
	// Ranked holds every host, the most urgent first.
	Ranked []Host `json:"ranked"`
	Path   []Hop  `json:"path"`
	// Logons is the logon graph, and Rare what is installed, each with the least usual first. A report
	// holds only the start of each; the totals are of the whole.
	Logons      []Logon `json:"logons"`
	LogonsTotal int     `json:"logons_total"`
	Rare        []Rare  `json:"rare"`
	RareTotal   int     `json:"rare_total"`
	// Limits says what the picture may lack.
	Limits []string `json:"limits,omitempty"`
}

// Note is a sentence written by code, with what it rests on.
type Note struct {
	Text     string   `json:"text"`
	Findings []string `json:"findings,omitempty"`
	Records  []string `json:"records,omitempty"`
}

// First is the host on which the intrusion is first seen.
type First struct {
	Host string `json:"host"`
	// Time is that of the earliest sign there: the logon that let the intruder in, or else their first action.
	Time time.Time `json:"time"`
	Note
	// From is the machine from which it was entered, if a logon shows that.
	From          string `json:"from,omitempty"`
	FromCollected bool   `json:"from_collected"`
	Doubts        []Note `json:"doubts,omitempty"`
}

// State is how a host stands.
type State string

// The states, the most urgent first.
const (
	Compromised State = "compromised"
	// Reached is the target of a hop, and Origin only the source of one.
	Reached      State = "reached"
	Origin       State = "origin"
	Suspicious   State = "suspicious"
	NothingFound State = "nothing_found"
)

// Host is one entry of the ranked list.
type Host struct {
	Rank     int    `json:"rank"`
	Name     string `json:"host"`
	State    State  `json:"state"`
	IsFirst  bool   `json:"first,omitempty"`
	Findings int    `json:"findings"`
	// Earliest is the time of its first finding, or of the first hop to it.
	Earliest time.Time      `json:"earliest_sign,omitzero"`
	Assumed  record.Assumed `json:"assumed,omitempty"`
	Reasons  []Note         `json:"reasons"`

	Aliases []string `json:"aliases,omitempty"`
	// Collections names the places in the evidence that are from this host, and Identity says how that is known.
	Collections []string `json:"collections,omitempty"`
	Identity    []Note   `json:"identity,omitempty"`
	Addresses   []string `json:"addresses,omitempty"`

	Zone       string        `json:"time_zone,omitempty"`
	ZoneRecord string        `json:"time_zone_record,omitempty"`
	Clock      []ClockChange `json:"clock_changes,omitempty"`
}

// ClockChange is a clock that was set by a minute or more.
type ClockChange struct {
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
	Program string    `json:"program,omitempty"`
	Record  string    `json:"record"`
}

// Hop is one of the intruder's moves.
type Hop struct {
	Number int `json:"number"`
	// Time is by the clock of the host that logged it: the target, unless only the source did.
	Time          time.Time          `json:"time"`
	Assumed       record.Assumed     `json:"assumed,omitempty"`
	From          string             `json:"from"`
	FromCollected bool               `json:"from_collected"`
	Address       string             `json:"from_address,omitempty"`
	To            string             `json:"to"`
	ToCollected   bool               `json:"to_collected"`
	Account       string             `json:"account,omitempty"`
	LogonType     activity.LogonType `json:"way"`
	Support       Support            `json:"support"`
	// Note says why it is taken for the intruder's. Its records are the logon's, and then one that shows whose the address was.
	Note
	// OrderUncertain is set where a clock may have put it in the wrong place.
	OrderUncertain bool   `json:"order_uncertain,omitempty"`
	Doubts         []Note `json:"doubts,omitempty"`
}

// Support is how surely a hop is the intruder's.
type Support string

// A Strong hop has a recorded link on its target, a Moderate one only circumstantial links, and a Weak one was logged only by its source.
const (
	Strong   Support = "strong"
	Moderate Support = "moderate"
	Weak     Support = "weak"
)

// Logon is one edge of the logon graph.
type Logon struct {
	From      string             `json:"from"`
	To        string             `json:"to"`
	Account   string             `json:"account,omitempty"`
	LogonType activity.LogonType `json:"way"`
	// Count is of records. Where two collections of a host overlap, it is a minimum.
	Count   int64          `json:"count"`
	First   time.Time      `json:"first"`
	Last    time.Time      `json:"last"`
	Assumed record.Assumed `json:"assumed,omitempty"`
	Record  string         `json:"record"`
	// Hop is the number of the hop that is of this logon pair, if one did.
	Hop int `json:"hop,omitempty"`
}

// Rare is a service, task, autostart or hash, and how many hosts have it.
type Rare struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
	// On counts the hosts that have it, Of those whose evidence shows items of its kind, and
	// Implicated those that have it and are compromised or reached.
	On         int `json:"on_hosts"`
	Of         int `json:"of_hosts"`
	Implicated int `json:"on_implicated_hosts"`
	// Hosts names the first few.
	Hosts    []string `json:"hosts"`
	Record   string   `json:"record"`
	Findings []string `json:"findings,omitempty"`
}

// IsRare reports whether at most one host in ten has it, or few but the implicated ones.
func (r Rare) IsRare() bool {
	return r.On < r.Of && (r.On <= max(1, r.Of/10) || r.On == r.Implicated)
}
