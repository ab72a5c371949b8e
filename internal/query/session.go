package query

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"
	"time"
	"unique"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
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
	Type, Method string
	// Key is the fingerprint of the SSH key that opened it.
	Key                  string
	SourceIP, SourceName string
	// Started is zero for a session that records only name, and Ended if its end was not logged.
	Started, Ended time.Time
	// Assumed is what its start rests on.
	Assumed record.Assumed
	// Records holds the ids of its logons.
	Records []string
	// Administers is set if it opened an administrative share, or a pipe that manages services or tasks.
	Administers bool
	// Tool names the remote access tool whose session it is. Unanswered marks a call to one that is not shown to have been let in.
	Tool       string
	Unanswered bool

	pid, mechanism string
}

// LogonOf gives the session that a logon opens, not yet joined with any other.
func LogonOf(e event.Event) *Session {
	s := &Session{
		Host: e.Record.Host, User: account.Of(e), Type: e.Get(event.LogonType), Method: e.Get(event.LogonMethod),
		Key: e.Get(event.Key), SourceName: e.Get(event.SourceName), Started: e.Record.Time, Records: []string{e.Record.ID()},
		pid: e.Get(event.PID), mechanism: artifact.Mechanism(e.Record), Assumed: e.Record.Assumed.OfTime(),
	}
	s.IDs = slice.Filter([]string{SessionOf(e).ID, e.Get(event.LinkedSessionID)}, func(id string) bool { return id != "" })
	if address := e.Get(event.SourceIP); event.IsRemote(address) {
		s.SourceIP = address
	}
	// For all but a network logon, Windows gives the host's own name as the workstation.
	if s.Type != event.NetworkLogon && s.Type != event.SSH {
		s.SourceName = ""
	}
	// A server has millions of logons by few accounts. These would each keep their record's text in memory.
	for _, text := range []*string{&s.User.Name, &s.User.Domain, &s.User.SID, &s.Type, &s.Method, &s.Key, &s.SourceIP, &s.SourceName, &s.pid} {
		if *text != "" {
			*text = unique.Make(*text).Value()
		}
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
	next := sort.Search(len(uses), func(i int) bool { return uses[i].Started.Sub(ref.At) > LogDelay })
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

// isTwin reports whether a later logon of the same account, type and source is the same logon.
func (s *Session) isTwin(later *Session) bool {
	apart := later.Started.Sub(s.Started)
	switch {
	case s.mechanism != later.mechanism:
		return s.IsDesktop() && apart <= desktopDelay
	case s.Type == event.SSH && s.pid != "" && s.pid == later.pid: // the journal's entry, and auth.log's line of it
		return apart <= LogDelay
	case slices.ContainsFunc(later.IDs, func(id string) bool { return slices.Contains(s.IDs, id) }):
		return apart <= LogDelay
	}
	// Before Windows 10, an administrator's two logons do not name each other.
	return apart == 0 && len(later.IDs) == 0 || s.IsDesktop() && s.Type != event.SSH && apart <= time.Second
}

func (h *hostHistory) resolveSessions() (sessions []*Session) {
	slices.SortFunc(h.logons, func(a, b *Session) int { return byTime(a.Started, b.Started, a.Records[0], b.Records[0]) })
	latest, byPID := map[[3]string]*Session{}, map[string][]*Session{}
	for _, logon := range h.logons {
		key := [3]string{strings.ToLower(logon.User.Name), logon.Type, logon.SourceIP}
		s, ids := latest[key], logon.IDs
		// Unless it is enriched, the audit log gives only the account's number, but its sshd is the one that syslog names.
		if same := byPID[logon.pid]; logon.User.IsZero() && logon.pid != "" && len(same) > 0 {
			s = same[len(same)-1]
		}
		if s == nil || !s.isTwin(logon) {
			s, latest[key] = logon, logon
			s.IDs = nil
			sessions = append(sessions, s)
		} else {
			s.Records = append(s.Records, logon.Records...)
		}
		h.byRecord[logon.Records[0]], s.Key = s, cmp.Or(s.Key, logon.Key)
		if s.User.SID == "" && logon.User.SID != "" {
			s.User = logon.User
		}
		for _, id := range ids {
			if !slices.Contains(s.IDs, id) {
				s.IDs = append(s.IDs, id)
				h.byID[id] = append(h.byID[id], s)
			}
		}
		if len(ids) == 0 {
			byPID[logon.pid] = append(byPID[logon.pid], s)
		}
	}
	slices.SortStableFunc(h.logoffs, func(a, b logoff) int { return a.At.Compare(b.At) })
	for _, off := range h.logoffs {
		if s := h.session(off.SessionRef); s != nil && s.Ended.IsZero() {
			s.Ended = off.At
		}
	}
	for _, off := range h.logoffs {
		if s := closedBy(off, byPID[off.pid]); s != nil {
			s.Ended = off.At
		}
	}
	for _, ref := range h.administering {
		if s := h.session(ref); s != nil {
			s.Administers = true
		}
	}
	h.desktops = slice.Filter(sessions, (*Session).IsDesktop)
	h.requests = slice.Filter(sessions, func(s *Session) bool { return s.Type == event.NetworkLogon })
	h.logons, h.logoffs, h.administering = nil, nil, nil
	return append(sessions, h.resolveTools()...)
}

// closedBy finds the session that a logoff without a logon id ends, among those that the same process opened.
// An account may have several open, so if another log has ended one of them then, it ends no other.
func closedBy(off logoff, opened []*Session) (last *Session) {
	const mostSince = 64
	if off.ID != "" {
		return nil
	}
	opened = opened[:begunBy(opened, off.At)]
	for _, s := range opened[max(0, len(opened)-mostSince):] {
		switch {
		case s.User.Conflicts(off.User):
		case s.Ended.IsZero():
			last = s
		case len(s.IDs) > 0 && s.Ended.Sub(off.At).Abs() <= desktopDelay:
			return nil
		}
	}
	return last
}

// Opened gives the session that a logon's record opened, or nil.
func (h *History) Opened(host, record string) *Session { return h.host(host).byRecord[record] }

const (
	// A remote session whose end was not logged is taken to last this long. One at the console lasts until the next boot.
	remoteLifetime = 24 * time.Hour
	// No host has more desktops open than began among its last so many.
	maxDesktops = 1000
)

// Open lists the desktop sessions that were open at a time, and the network logons of the moments before it.
func (h *History) Open(host string, at time.Time, moments time.Duration) (open []*Session) {
	known := h.host(host)
	desktops := known.desktops[:begunBy(known.desktops, at)]
	for _, s := range desktops[max(0, len(desktops)-maxDesktops):] {
		lapsed := s.Ended.IsZero() && s.Type != event.Console && at.Sub(s.Started) > remoteLifetime
		if !lapsed && (s.Ended.IsZero() || !at.After(s.Ended)) && known.boot(s.Started) == known.boot(at) {
			open = append(open, s)
		}
	}
	for _, s := range known.requests[begunBy(known.requests, at.Add(-moments)):begunBy(known.requests, at)] {
		if s.Ended.IsZero() || at.Sub(s.Ended) <= LogDelay {
			open = append(open, s)
		}
	}
	return open
}

var adminShare = regexp.MustCompile(`(?i)\\(?:admin|[a-z])\$$`)

// IsAdminShare reports whether a share is ADMIN$ or a drive's hidden one.
func IsAdminShare(share string) bool { return adminShare.MatchString(share) }

// Administers reports whether a share's event opens ADMIN$, a drive's hidden share, or a pipe that manages services or tasks.
func Administers(e event.Event) bool {
	pipe := strings.ToLower(e.Get(event.FileName))
	return pipe == "svcctl" || pipe == "atsvc" || IsAdminShare(e.Get(event.Share))
}

// Around lists the desktop and network sessions that began within some time of a moment.
func (h *History) Around(host string, at time.Time, within time.Duration) (found []*Session) {
	known := h.host(host)
	for _, sessions := range [][]*Session{known.requests, known.desktops} {
		found = append(found, sessions[begunBy(sessions, at.Add(-within)):begunBy(sessions, at.Add(within))]...)
	}
	return found
}

// begunBy counts the sessions, of some in order of time, that had begun by then.
func begunBy(sessions []*Session, at time.Time) int {
	return sort.Search(len(sessions), func(i int) bool { return sessions[i].Started.After(at) })
}
