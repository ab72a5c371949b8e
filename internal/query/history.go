// Package query answers questions about a case's events. History is the one resolver of processes and logon sessions.
package query

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
)

// History joins events into processes and logon sessions. Add them in any order, then call Resolve, then look things up.
// It keeps no record, only the ids of those that it rests on.
type History struct {
	// Processes and Sessions hold those whose start is known, in order of time.
	Processes []*Process
	Sessions  []*Session
	Accounts  account.Directory

	hosts map[string]*hostHistory
}

type hostHistory struct {
	boots []time.Time

	starts   []*Process
	ends     []ProcessRef
	byGUID   map[string]*Process
	byPID    map[string][]*Process // in order of time
	unlogged map[unloggedKey][]*Process

	logons        []*Session
	administering []SessionRef
	logoffs       []logoff
	byID          map[string][]*Session // in order of time
	unopened      map[unloggedKey]*Session
	byRecord      map[string]*Session
	// desktops and requests part the sessions, each in order of time.
	desktops, requests []*Session
	toolEntries        []toolEntry
	tools              []*Session // in order of time
}

// unloggedKey is an id within one boot, between two of its logged uses.
type unloggedKey struct {
	id         string
	boot, uses int
}

// Actions lists the events that a History takes.
var Actions = []event.Action{event.Boot, event.ProcessStarted, event.ProcessEnded, event.Logon, event.Logoff, event.ShareAccessed}

func (h *History) host(name string) *hostHistory {
	if h.hosts == nil {
		h.hosts = map[string]*hostHistory{}
	}
	name = strings.ToLower(name)
	if h.hosts[name] == nil {
		h.hosts[name] = &hostHistory{
			byGUID: map[string]*Process{}, byPID: map[string][]*Process{}, unlogged: map[unloggedKey][]*Process{},
			byID: map[string][]*Session{}, unopened: map[unloggedKey]*Session{}, byRecord: map[string]*Session{},
		}
	}
	return h.hosts[name]
}

// Add takes one event, and passes over those that say nothing of processes or sessions.
func (h *History) Add(e event.Event) {
	at := e.Time()
	byTool := e.Is(event.Logon, event.Logoff) && e.Get(event.LogonType) == event.RemoteTool
	if at.IsZero() || !e.Is(Actions...) || !e.Succeeded() && !byTool {
		return
	}
	host := h.host(e.Record.Host)
	if byTool {
		host.toolEntries = append(host.toolEntries, toolEntryOf(e))
		return
	}
	h.Accounts.Learn(account.Of(e))
	switch e.Action {
	case event.Boot:
		host.boots = append(host.boots, at.Add(-bootLead))
	case event.ProcessStarted:
		if p := StartOf(e); p != nil {
			host.starts = append(host.starts, p)
		}
	case event.ProcessEnded:
		host.ends = append(host.ends, ActorOf(e))
	case event.Logon:
		host.logons = append(host.logons, LogonOf(e))
	case event.ShareAccessed:
		if Administers(e) {
			host.administering = append(host.administering, SessionOf(e))
		}
	case event.Logoff:
		host.logoffs = append(host.logoffs, logoff{SessionOf(e), e.Get(event.PID)})
	}
}

const (
	// The first processes of a boot start this long before it is logged.
	bootLead = 30 * time.Second
	// Two logs record one boot within this time.
	sameBoot = 2 * time.Minute
)

// Resolve joins what has been added. Call it once.
func (h *History) Resolve() {
	for _, name := range slices.Sorted(maps.Keys(h.hosts)) {
		host := h.hosts[name]
		slices.SortFunc(host.boots, time.Time.Compare)
		host.boots = slices.CompactFunc(host.boots, func(a, b time.Time) bool { return a.Sub(b).Abs() < sameBoot })
		h.Sessions = append(h.Sessions, host.resolveSessions()...)
		h.Processes = append(h.Processes, host.resolveProcesses()...)
	}
	slices.SortStableFunc(h.Sessions, func(a, b *Session) int { return a.Started.Compare(b.Started) })
	slices.SortStableFunc(h.Processes, func(a, b *Process) int { return a.Started.Compare(b.Started) })
}

// boot numbers the boot in which a time lies. Process and logon ids start again at each.
func (h *hostHistory) boot(at time.Time) int {
	return sort.Search(len(h.boots), func(i int) bool { return h.boots[i].After(at) })
}

// NextBoot gives the first time after this one at which a host started, or zero.
func (h *History) NextBoot(host string, at time.Time) time.Time {
	known := h.host(host)
	if i := known.boot(at); i < len(known.boots) {
		return known.boots[i]
	}
	return time.Time{}
}

// LogDelay is how far apart two logs may date one thing.
const LogDelay = 2 * time.Second

// byTime orders records of one time by their place, so that the order in which they were added never shows. A shorter offset is lower.
func byTime(a, b time.Time, aRecord, bRecord string) int {
	return cmp.Or(a.Compare(b), cmp.Compare(len(aRecord), len(bRecord)), strings.Compare(aRecord, bRecord))
}
