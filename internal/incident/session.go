package incident

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/query/linking"
)

// The programs that a desktop starts by itself have all started by this time after the logon.
const desktopStartUp = 90 * time.Second

func (v *visit) effectsOfSession(i *item) {
	s := i.session
	v.takeSource(i)
	if s.Tool != "" {
		v.effectsOfControl(i)
	}
	if !isRemote(s) {
		return
	}
	for _, p := range v.startedIn[s] {
		top := p.Parent == nil || isHub(p.Parent) || p.Parent.Started.IsZero() || p.Parent.Session != s
		if top && (v.isNotable(v.processItem(p)) || isAskedFor(p, s)) {
			v.follow(link.Session, i, v.processItem(p))
		}
	}
	for _, a := range v.bySession[s] {
		if v.matters(a) && a.action != event.ProcessStarted {
			v.follow(link.Session, i, a)
		}
	}
	end := s.Started.Add(linking.RemoteDelay)
	if s.IsDesktop() {
		end = cmp.Or(s.Ended, v.history.NextBoot(v.name, s.Started))
	}
	for _, a := range between(v.acts, s.Started, end) {
		if v.mayBeOfSession(a, s) && v.matters(a) {
			v.follow(link.SoleSession, i, a)
		}
	}
	if s.Type == event.SSH {
		v.takeFilesWritten(i, end)
	}
	v.followDepartures(i, end)
}

// isAskedFor reports whether someone started a process, and not the session by itself.
func isAskedFor(p *query.Process, s *query.Session) bool {
	switch {
	case programs.IsHelper(p.Executable):
		return false
	case !s.IsDesktop():
		return true
	case programs.IsHub(p.Executable):
		return false
	case programs.IsShell(p.Executable) && p.Name() != "rundll32.exe":
		return true
	}
	fromExplorer := p.Parent == nil || p.Parent.Name() == "explorer.exe" || !isHub(p.Parent)
	// OneDrive and Teams install themselves into the profile.
	installed := programs.IsInstalled(p.Executable) || strings.Contains(strings.ToLower(p.Executable), `\appdata\local\microsoft\`)
	return fromExplorer && (!installed || p.Started.Sub(s.Started) > desktopStartUp)
}

// mayBeOfSession reports whether an act that names no session or process is worth putting down to one by its account and time.
func (v *visit) mayBeOfSession(a *item, s *query.Session) bool {
	onward := a.action == event.RemoteDesktopStarted
	hasActor := a.process != nil && a.process.Executable != "" && !onward
	if a.session != nil || hasActor || a.foothold || a.is(event.Logon, event.Connection) {
		return false
	}
	user := v.history.Accounts.Resolve(a.user)
	switch {
	case user.IsPerson():
		return user.Same(v.history.Accounts.Resolve(s.User)) && (a.timing == event.Exact || onward || v.isNotable(a))
	case s.Administers && a.action == event.ServiceInstalled:
		return a.timing == event.Exact
	}
	// Windows installs, changes and runs things all day, so what names no person must stand out.
	return v.isNotable(a) && a.timing != event.Claimed
}

// joinConsoleSessions joins the intruder's steps that share a session which is not theirs, and takes the findings among them that
// name no process. The session's other work stays its owner's.
func (v *visit) joinConsoleSessions() {
	last := map[*query.Session]*item{}
	var shared []*item
	for _, n := range slices.SortedFunc(maps.Keys(v.items), func(a, b *node) int { return a.ID - b.ID }) {
		if i := v.items[n]; i != nil && i.session != nil && !i.isSession() && i.timing == event.Exact && !i.at.IsZero() {
			shared = append(shared, i)
		}
	}
	slices.SortStableFunc(shared, func(a, b *item) int { return a.at.Compare(b.at) })
	for _, i := range shared {
		before := last[i.session]
		orphan := i.isAct && i.process == nil && v.isNotable(i) && before != nil && i.at.Sub(before.at) <= settled
		if before != nil && (orphan || v.isHostile(i)) {
			v.follow(link.Session, before, i)
		}
		if v.isHostile(i) {
			last[i.session] = i
		}
	}
	v.spread()
}

// isBusy reports whether anything was done in a session. Windows logs on over the network all the time by itself.
func (v *visit) isBusy(s *query.Session) bool {
	return s.IsDesktop() || s.Tool != "" || s.Administers || len(v.startedIn[s]) > 0 || len(v.bySession[s]) > 0
}
