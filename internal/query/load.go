package query

import (
	"context"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// The parts of Actions. A server has far more logons than processes, so a question about one need not read the other.
var (
	ProcessActions = []event.Action{event.Boot, event.ProcessStarted, event.ProcessEnded}
	SessionActions = []event.Action{event.Boot, event.Logon, event.Logoff, event.ShareAccessed}
)

// Load resolves the stored events of some actions on one host, or on all if that is empty. see, if set, is shown each.
func Load(ctx context.Context, store casefile.Snapshot, sources []*casefile.Source, host string, actions []event.Action,
	see func(event.Event)) (*History, error) {
	history := &History{}
	err := Scan(ctx, store, sources, casefile.Query{Host: host}, actions, func(e event.Event) error {
		if see != nil {
			see(e)
		}
		history.Add(e)
		return nil
	})
	history.Resolve()
	return history, err
}

// Logons is the sessions whose logons a question chose.
type Logons struct {
	Sessions []*Session
	// Routine counts the chosen sessions that were left out as Windows' own, and Failed the chosen logons that opened none.
	Routine, Failed int
}

// FindLogons gives, in order of time, each session of which a logon's record has what q admits and its Where accepts.
func FindLogons(ctx context.Context, store casefile.Snapshot, sources []*casefile.Source, q casefile.Query,
	withRoutine bool) (*Logons, error) {
	found, isRoutine := &Logons{}, map[string]bool{}
	history, err := Load(ctx, store, sources, q.Host, SessionActions, func(e event.Event) {
		switch {
		case e.Action != event.Logon || !q.Admits(e.Record) || q.Where != nil && !q.Where(e.Record):
		case e.Succeeded():
			isRoutine[e.Record.ID()] = IsRoutineLogon(e)
		case e.Outcome() != event.Unknown:
			found.Failed++
		}
	})
	chosen := slice.Filter(history.Sessions, func(s *Session) bool {
		return slices.ContainsFunc(s.Records, func(id string) bool {
			_, isChosen := isRoutine[id]
			return isChosen
		})
	})
	found.Sessions = slice.Filter(chosen, func(s *Session) bool {
		return withRoutine || !slices.ContainsFunc(s.Records, func(id string) bool { return isRoutine[id] })
	})
	found.Routine = len(chosen) - len(found.Sessions)
	return found, err
}

// IsRoutineLogon reports whether a logon, or a use of credentials, is Windows' own for a service or a desktop.
func IsRoutineLogon(e event.Event) bool {
	if e.Action == event.CredentialsUsed {
		return account.TargetOf(e).IsWindowsOwn()
	}
	// SYSTEM with new credentials is how stolen hashes are used, so it stays.
	routine := slices.Contains([]string{event.SystemLogon, event.Console, event.ServiceLogon}, e.Get(event.LogonType))
	return routine && e.Succeeded() && account.Of(e).IsWindowsOwn()
}
