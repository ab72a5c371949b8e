package query

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// SessionRef is how a record names a logon session at some time.
type SessionRef struct {
	Host, ID string
	User     account.Account
	At       time.Time
}

// sharedSessions are those of Windows' own services, and Linux's mark for none. They say nothing of who acted.
var sharedSessions = []string{"0x3e3", "0x3e4", "0x3e5", "0x3e6", "0x3e7", "0xffffffff"}

// SessionOf names the session in which an event happened. Its ID is empty if there is none, or only a shared one.
func SessionOf(e event.Event) SessionRef {
	ref := SessionRef{e.Record.Host, e.Get(event.SessionID), account.Of(e), e.Record.Time}
	if slices.Contains(sharedSessions, ref.ID) {
		ref.ID = ""
	}
	return ref
}

// Session is one logon: its host, boot and logon id, joined with its elevated twin and with what other logs say of it.
type Session struct {
	Host string
	// IDs is empty if only a log without logon ids shows it.
	IDs  []string
	User account.Account
	// Type is one of the event package's logon types.
	Type, Method         string
	SourceIP, SourceName string
	// Started is zero for a session that records only name, and Ended if its end was not logged.
	Started, Ended time.Time
	// Records holds the ids of its logons.
	Records []string

	pid, mechanism string
}

// LogonOf gives the session that a logon opens, not yet joined with any other.
func LogonOf(e event.Event) *Session {
	s := &Session{
		Host: e.Record.Host, User: account.Of(e), Type: e.Get(event.LogonType), Method: e.Get(event.LogonMethod),
		SourceName: e.Get(event.SourceName), Started: e.Record.Time, Records: []string{e.Record.ID()},
		pid: e.Get(event.PID), mechanism: artifact.Mechanism(e.Record),
	}
	s.IDs = slice.Filter([]string{SessionOf(e).ID, e.Get(event.LinkedSessionID)}, func(id string) bool { return id != "" })
	if address := e.Get(event.SourceIP); event.IsRemote(address) {
		s.SourceIP = address
	}
	// For all but a network logon, Windows gives the host's own name as the workstation.
	if s.Type != event.NetworkLogon && s.Type != event.SSH {
		s.SourceName = ""
	}
	return s
}

// IsDesktop reports whether someone worked in the session at a screen or a terminal.
func (s *Session) IsDesktop() bool {
	return s.Type == event.Console || s.Type == event.RemoteDesktop || s.Type == event.SSH
}

type logoff struct {
	SessionRef
	pid string
}

// Session gives the session that a record names, or nil if it names none. One whose logon is not known is made on first sight.
func (h *History) Session(ref SessionRef) *Session { return h.host(ref.Host).session(ref) }

func (h *hostHistory) session(ref SessionRef) *Session {
	if ref.ID == "" {
		return nil
	}
	uses := h.byID[ref.ID]
	next := sort.Search(len(uses), func(i int) bool { return uses[i].Started.Sub(ref.At) > logDelay })
	if next > 0 && h.boot(uses[next-1].Started) == h.boot(ref.At) && uses[next-1].admits(ref.User) {
		return uses[next-1]
	}
	key := unloggedKey{ref.ID + strings.ToLower(ref.User.Name), h.boot(ref.At), next}
	if h.unopened[key] == nil {
		h.unopened[key] = &Session{Host: ref.Host, IDs: []string{ref.ID}, User: ref.User}
	}
	return h.unopened[key]
}

// admits guards against a boot that was not logged. On Linux a session keeps its id when the user switches to another account.
func (s *Session) admits(user account.Account) bool {
	return s.Type == event.SSH || !s.User.Conflicts(user)
}

// A desktop can take this long to open after its logon was audited.
const desktopDelay = time.Minute

// isTwin reports whether a later logon of the same account and type is the same logon.
func (s *Session) isTwin(later *Session) bool {
	apart := later.Started.Sub(s.Started)
	switch {
	case s.SourceIP != later.SourceIP:
		return false
	case s.mechanism != later.mechanism:
		return s.IsDesktop() && apart <= desktopDelay
	case slices.ContainsFunc(later.IDs, func(id string) bool { return slices.Contains(s.IDs, id) }):
		return apart <= logDelay
	}
	// Before Windows 10, an administrator's two logons do not name each other.
	return apart == 0 && len(later.IDs) == 0 || s.IsDesktop() && s.Type != event.SSH && apart <= time.Second
}

func (h *hostHistory) resolveSessions() (sessions []*Session) {
	slices.SortStableFunc(h.logons, func(a, b *Session) int { return a.Started.Compare(b.Started) })
	latest, byPID := map[[2]string]*Session{}, map[string][]*Session{}
	for _, logon := range h.logons {
		key := [2]string{strings.ToLower(logon.User.Name), logon.Type}
		s := latest[key]
		if s == nil || !s.isTwin(logon) {
			s = &Session{}
			*s = *logon
			s.IDs, s.Records = nil, nil
			latest[key] = s
			sessions = append(sessions, s)
		}
		s.Records = append(s.Records, logon.Records...)
		if s.User.SID == "" && logon.User.SID != "" {
			s.User = logon.User
		}
		for _, id := range logon.IDs {
			if !slices.Contains(s.IDs, id) {
				s.IDs = append(s.IDs, id)
				h.byID[id] = append(h.byID[id], s)
			}
		}
		if len(logon.IDs) == 0 {
			byPID[logon.pid] = append(byPID[logon.pid], s)
		}
	}
	slices.SortStableFunc(h.logoffs, func(a, b logoff) int { return a.At.Compare(b.At) })
	for _, off := range h.logoffs {
		if s := cmp.Or(h.session(off.SessionRef), closedBy(off, byPID[off.pid])); s != nil && s.Ended.IsZero() {
			s.Ended = off.At
		}
	}
	h.logons, h.logoffs = nil, nil
	return sessions
}

// closedBy finds the session that a logoff without a logon id ends, among those that the same process opened.
func closedBy(off logoff, opened []*Session) *Session {
	next := sort.Search(len(opened), func(i int) bool { return opened[i].Started.After(off.At) })
	if next == 0 || opened[next-1].User.Conflicts(off.User) {
		return nil
	}
	return opened[next-1]
}
