package hosts

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/activity"
)

const (
	// Findings on a host that lie no further apart than this are one intrusion.
	campaignGap = 3 * day
	// A finding after a lull this long may be the first act of a new visit.
	lull = time.Hour
	// How long after a logon a finding can still be put down to it by time alone.
	sessionLasts, requestLasts = 8 * time.Hour, 30 * time.Minute
	// A finding this soon after a logon follows at once, or instantly.
	atOnce, instantly = 2 * time.Minute, 15 * time.Second
	// A route is routine if it was in use this long before the intruder could have used it.
	settled = 6 * time.Hour
	// Kerberos lets the clocks of a domain differ by this much.
	tolerance = 5 * time.Minute
	// An intruder is followed through at most this many rounds, of which most take several hops.
	maxRounds = 64
)

// trail is the intruder's hops, as far as they are known.
type trail struct {
	*Survey
	// since holds when each machine is first known to be in the intruder's hands.
	since map[*machine]time.Time
	// tainted holds the accounts that the intruder used.
	tainted map[string]bool
	hops    map[route]*hop
	ordered []*hop
	entries map[*machine]*hop
}

// hop is a logon that is taken for the intruder's, with the grounds.
type hop struct {
	*logon
	grounds
	signs  []*Sign
	number int
}

type grounds struct {
	// tied says that a finding cites the logon or was made in its session, and sameAccount that one names its account.
	tied, sameAccount bool
	routine           bool
	// gap is the time from the logon to the finding that it was weighed against.
	gap time.Duration
}

// follow finds the hops. Each that it finds can make the next one suspect, so it goes round until nothing is added.
func (s *Survey) follow() *trail {
	t := &trail{Survey: s, since: map[*machine]time.Time{}, tainted: map[string]bool{}}
	for _, m := range s.hosts {
		timed := m.timed()
		if anchor := slices.IndexFunc(timed, (*Sign).severe); m.compromised && len(timed) > 0 {
			t.since[m] = onset(timed, max(0, anchor))
		}
		for _, sign := range m.signs {
			for _, account := range sign.Accounts {
				t.tainted[activity.User(account)] = t.tainted[activity.User(account)] || m.compromised && sign.TookEffect
			}
		}
	}
	for range maxRounds {
		t.hops = map[route]*hop{}
		for _, m := range s.hosts {
			t.explain(m)
		}
		t.spread()
		if !t.learn() {
			break
		}
	}
	t.order()
	return t
}

func (m *machine) timed() []*Sign {
	first := slices.IndexFunc(m.signs, func(s *Sign) bool { return !s.Time.IsZero() })
	if first < 0 {
		return nil
	}
	return m.signs[first:]
}

// onset goes back from one sign for as long as others come before it without a long gap.
func onset(timed []*Sign, from int) time.Time {
	for from > 0 && timed[from].Time.Sub(timed[from-1].Time) <= campaignGap {
		from--
	}
	return timed[from].Time
}

// lastActBefore gives the place of the last sign that took effect in the day before a time, or -1.
func lastActBefore(timed []*Sign, at time.Time) int {
	for i, s := range slices.Backward(timed) {
		if s.TookEffect && !s.Time.After(at) && at.Sub(s.Time) <= day {
			return i
		}
	}
	return -1
}

// learn takes from the hops when each machine fell, and reports whether that was news.
func (t *trail) learn() bool {
	since, tainted := maps.Clone(t.since), maps.Clone(t.tainted)
	fell := func(m *machine, at time.Time) {
		if known, ok := t.since[m]; !ok || at.Before(known) {
			t.since[m] = at
		}
	}
	for _, h := range t.hops {
		fell(h.to, h.Time)
		if act := lastActBefore(h.from.timed(), h.Time.Add(tolerance)); act >= 0 {
			fell(h.from, onset(h.from.timed(), act))
		} else if !h.from.collected() {
			fell(h.from, h.Time)
		}
		t.tainted[h.user] = h.user != ""
	}
	return !maps.EqualFunc(since, t.since, time.Time.Equal) || !maps.Equal(tainted, t.tainted)
}

// held reports whether the intruder had a logon's source by then. An address that is no host's may be a gateway that many use.
func (t *trail) held(l *logon, leeway time.Duration) bool {
	since, fallen := t.since[l.from]
	return fallen && !since.After(l.Time.Add(leeway)) && (l.from.collected() || t.tainted[l.user])
}

// usual reports whether a logon's account belongs on its source: it uses the keyboard there, or did its work from there before.
func (t *trail) usual(l *logon) bool {
	return l.from.users[l.user].Before(t.horizon(l))
}

// horizon is the time before which logons from a source were not the intruder's.
func (t *trail) horizon(l *logon) time.Time {
	if since, fallen := t.since[l.from]; fallen && since.Before(l.Time) {
		return since.Add(-settled)
	}
	return l.Time.Add(-settled)
}

// isRoutine reports whether the account went that way before. From a machine that was not collected,
// one earlier visit may have been the intruder's, so it takes three days of them.
func (t *trail) isRoutine(l *logon) bool {
	horizon, days := t.horizon(l), map[int64]bool{}
	for _, e := range t.routes[l.route] {
		if l.byHand() && e.way != l.way {
			continue
		}
		for _, earlier := range e.logons {
			if !earlier.Time.Before(horizon) {
				break
			}
			if days[earlier.Time.Unix()/86400] = true; l.from.collected() || len(days) >= 3 {
				return true
			}
		}
	}
	return false
}

// explain finds, for each finding on a host, the logon that best accounts for it.
func (t *trail) explain(m *machine) {
	var lastAct time.Time
	for _, sign := range m.timed() {
		opens := sign.Time.Sub(lastAct) > lull
		if sign.TookEffect {
			lastAct = sign.Time
		}
		var best *hop
		bestWeight := 0
		start, _ := slices.BinarySearchFunc(m.inbound, sign.Time.Add(-campaignGap),
			func(l *logon, at time.Time) int { return l.Time.Compare(at) })
		for _, l := range m.inbound[start:] {
			if l.Time.Sub(sign.Time) > day {
				break
			}
			if g, weight := t.weigh(l, sign, opens); weight > 0 && (weight > bestWeight || weight == bestWeight && g.gap.Abs() < best.gap.Abs()) {
				best, bestWeight = &hop{logon: l, grounds: g, signs: []*Sign{sign}}, weight
			}
		}
		if best != nil {
			t.add(best)
		}
	}
}

// weigh gives 0 unless a logon can be taken for the intruder's on the strength of a finding after it.
// opens says that the finding is the first after a lull.
func (t *trail) weigh(l *logon, sign *Sign, opens bool) (g grounds, weight int) {
	g.gap = sign.Time.Sub(l.Time)
	cited := slices.ContainsFunc(sign.Records, l.is)
	// Logon ids start again at each boot, so the account must agree as well.
	g.tied = l.logger == l.to && (g.gap >= -time.Second && l.Session != "" && slices.Contains(sign.Sessions, l.Session) &&
		sign.names(l.user) ||
		cited || slices.ContainsFunc(sign.Logons, l.is))
	lasts, early := requestLasts, time.Second
	if l.isSession() {
		lasts = sessionLasts
	}
	if l.logger != l.to {
		early = tolerance
	}
	if !g.tied && (g.gap > lasts || g.gap < -early) {
		return g, 0
	}
	g.routine, g.sameAccount = t.isRoutine(l), sign.names(l.user)
	leeway := max(tolerance, l.from.clockDoubt(l.Time).size(), l.to.clockDoubt(l.Time).size())
	held := t.held(l, leeway) || lastActBefore(l.from.timed(), l.Time.Add(tolerance)) >= 0
	soon, unusual := g.gap <= atOnce, l.byHand() || l.from.collected() && !t.usual(l)
	since, fallen := t.since[l.to]
	var taken bool
	switch {
	case held && g.routine:
		taken = g.tied && (sign.severe() || fallen) || g.sameAccount && opens && sign.severe() && (soon || l.isSession()) ||
			// A workstation's own user is on the servers all day, so only another account's logon says anything by its time.
			opens && fallen && g.gap <= instantly && l.logger == l.to && !l.from.users[l.user].IsZero()
	case held:
		taken = g.tied || g.sameAccount || opens && (unusual || soon)
	case g.routine:
		taken = g.tied && sign.severe() && fallen
	case t.held(l, campaignGap) || l.from.compromised && len(l.from.timed()) == 0:
		// The source shows no sign until later: the intruder was quiet there, or a clock is wrong.
		taken = g.tied || g.sameAccount || opens && soon
	default:
		taken = cited && sign.severe() || fallen && !sign.Time.Before(since) && (g.tied || g.sameAccount || opens && soon && l.byHand())
	}
	if !taken {
		return g, 0
	}
	for _, ground := range []struct {
		holds  bool
		weight int
	}{{true, 1}, {g.tied, 32}, {g.sameAccount, 8}, {held, 6}, {!g.routine, 6}, {l.logger == l.to, 4}, {soon, 3}, {unusual, 2},
		{l.byHand(), 1}} {
		if ground.holds {
			weight += ground.weight
		}
	}
	return g, weight
}

func (l *logon) is(id string) bool {
	return len(id) == len(l.source)+1+len(l.Locator) && strings.HasSuffix(id, l.Locator) && strings.HasPrefix(id, l.source)
}

// add keeps one hop for a route: the first that its target logged.
func (t *trail) add(h *hop) {
	known := t.hops[h.route]
	if known == nil {
		t.hops[h.route] = h
		return
	}
	if own, knownOwn := h.logger == h.to, known.logger == known.to; own && !knownOwn || own == knownOwn && h.Time.Before(known.Time) {
		known.logon, known.routine = h.logon, h.routine
	}
	known.tied, known.sameAccount, known.signs = known.tied || h.tied, known.sameAccount || h.sameAccount, append(known.signs, h.signs...)
}

// spread finds the hops that no finding follows: from a machine that the intruder held, on a route that was not in use before.
func (t *trail) spread() {
	for _, e := range t.edges {
		if _, fallen := t.since[e.from]; !fallen || e.way == activity.Ticket {
			continue
		}
		i := slices.IndexFunc(e.logons, func(l *logon) bool { return t.held(l, 0) })
		if i < 0 || t.isRoutine(e.logons[i]) {
			continue
		}
		// Whoever sits at a desktop logs on to the domain's servers without meaning to.
		if l := e.logons[i]; l.byHand() || !l.to.server && !t.usual(l) && (t.tainted[l.user] || l.way == activity.Credentials) {
			t.add(&hop{logon: l})
		}
	}
	// The client's own log names no account, so it makes a hop only where nothing else does.
	for r, named := range t.hops {
		if nameless := t.hops[route{r.from, r.to, ""}]; nameless != nil && r.user != "" {
			if delete(t.hops, nameless.route); len(named.signs) == 0 && len(nameless.signs) > 0 {
				named.signs = nameless.signs
			}
		}
	}
}
