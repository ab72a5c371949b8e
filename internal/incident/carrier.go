package incident

import (
	"cmp"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/query/linking"
)

// A program that has run this long before it turns hostile had other business.
const settled = 10 * time.Minute

// noteCarrier marks a process that is not the intruder's own, but was made to do what its effect shows.
func (v *visit) noteCarrier(i, effect *item) {
	p, n := i.process, v.nodeOf(i)
	if n.climbed || programs.IsShell(p.Executable) {
		return
	}
	application := programs.IsServer(p.Executable) || programs.IsBrowser(p.Executable) || programs.OpensDocuments(p.Executable)
	longRunning := p.Started.IsZero() || effect.at.Sub(p.Started) > settled
	brought := programs.IsInUserFolder(p.Executable) || len(v.writers[p.Name()]) > 0 || !programs.IsInstalled(p.Executable) && v.isNotable(i)
	// A program in a folder of its own, which nothing shows to be an implant, is taken for a victim only if it listens.
	established := programs.IsInstalled(p.Executable) || slices.ContainsFunc(v.byActor[p], func(a *item) bool {
		return a.action == event.Connection && !a.outbound
	})
	n.Carrier = application || longRunning && established && !brought && !programs.IsTool(p.Executable)
	if n.Carrier && programs.IsWebServer(p.Executable) {
		v.firstCause(link.Request, v.requestsAround(effect.at), effect)
	}
}

// requestsAround searches the store for the web requests of a moment, those that a finding cites last. Requests are too many to hold.
func (v *visit) requestsAround(at time.Time) []*item {
	var plain, cited []*item
	q := casefile.Query{Host: v.name, From: at.Add(-linking.RequestDelay), To: at.Add(linking.RequestDelay)}
	sources := v.gate.Coverage().SourcesFor(v.name)
	err := query.Scan(v.ctx, v.gate.Snapshot(), sources, q, []event.Action{event.WebRequest}, func(e event.Event) error {
		if held := v.byRecord[e.Record.ID()]; held != nil {
			cited = append(cited, held)
		} else {
			plain = append(plain, actOf(e))
		}
		return nil
	})
	v.err = cmp.Or(v.err, err)
	return append(plain, cited...)
}

// A carrier's earlier commands show what is usual for it, if they are this much older than the first that is known to be hostile.
const lookBack = time.Hour

// effectsOfCarrier takes only what is new for a program that goes on with its own work.
func (v *visit) effectsOfCarrier(i *item) {
	var since time.Time
	for _, effect := range v.effectsOf(i.process) {
		if v.isHostile(effect) && (since.IsZero() || effect.at.Before(since)) {
			since = effect.at
		}
	}
	if !since.IsZero() && !programs.IsBrowser(i.process.Executable) {
		v.takeWhatIsNew(i.process, since.Add(-lookBack), func(effect *item) {
			if effect.isProcess() {
				v.follow(link.Parent, i, effect)
			} else {
				v.follow(link.Process, i, effect)
			}
		})
	}
}

// effectsOf lists a process's children and acts.
func (v *visit) effectsOf(p *query.Process) []*item {
	effects := slices.Clone(v.byActor[p])
	for _, child := range p.Children {
		effects = append(effects, v.processItem(child))
	}
	return effects
}

// takeWhatIsNew offers what a process did from some time on that it had not done before, and that an intruder would have it do.
func (v *visit) takeWhatIsNew(p *query.Process, since time.Time, take func(*item)) {
	effects, usual := v.effectsOf(p), map[string]bool{}
	for _, effect := range effects {
		if effect.at.Before(since) {
			usual[effect.command+effect.peer] = true
		}
	}
	for _, effect := range effects {
		if effect.at.Before(since) || v.isExplained(effect) {
			continue
		}
		isNew := effect.command+effect.peer == "" || !usual[effect.command+effect.peer]
		if v.isNotable(effect) || isNew && v.servesIntruder(p, effect) {
			take(effect)
		}
	}
}

// servesIntruder reports whether an effect is of a sort that an intruder would have a program bring about.
func (v *visit) servesIntruder(p *query.Process, effect *item) bool {
	switch {
	case effect.isProcess():
		child := effect.process
		dropped := programs.IsInUserFolder(child.Executable) && len(v.writers[child.Name()]) > 0
		return dropped || programs.IsTool(child.Executable) && (!isHub(p) || isOperatorsTool(child))
	case effect.action == event.Connection:
		return v.addresses[effect.peer] != nil
	case isHub(p):
		return false
	}
	// A mail program saves attachments all day.
	writesCode := programs.IsCode(effect.writes) && !programs.OpensDocuments(p.Executable)
	return writesCode || effect.action == event.ThreadInjected || effect.is(event.Persistence...)
}

// isOperatorsTool is false for the loader that Windows' own processes run all day, and for the shells that Explorer starts for its user.
func isOperatorsTool(p *query.Process) bool {
	return p.Name() != "rundll32.exe" && p.Parent.Name() != "explorer.exe"
}
