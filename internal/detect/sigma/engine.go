package sigma

import (
	"encoding/binary"
	"slices"
	"strconv"
	"sync"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Engine is a compiled set of rules. It is safe for concurrent use; each goroutine takes a Matcher.
type Engine struct {
	tests   int
	lanes   map[laneKey]*lane
	targets []*Target
	rules   map[*Target][]branch
	derived map[*Mapping]map[string]derivedKeys
	set     *Set
	// translatedKinds and testsECS say whose events some rule could meet.
	translatedKinds map[string]string
	testsECS        bool

	mu         sync.Mutex
	byChannel  map[string][]targetRules
	routes     map[route][]*plan
	prefilters map[string]*prefilter // by the ids of their tests
}

// maxRoutes bounds the caches against a log in which every event has another provider.
const maxRoutes = 1 << 14

// lane is one field under one folding, with the literals that any rule seeks in it.
type lane struct {
	laneKey
	id       int
	literals []literal
	build    sync.Once
	built    *automaton
}

type laneKey struct {
	field   field
	folding folding
}

func (l *lane) automaton() *automaton {
	l.build.Do(func() { l.built, l.literals = newAutomaton(l.literals, l.folding), nil })
	return l.built
}

// branch is a rule with what is left of its condition on some route.
type branch struct {
	rule      *Rule
	condition *expr
}

type targetRules struct {
	target   *Target
	branches []branch
}

type route struct{ kind, channel, provider, eventID string }

// plan is the work for one target on one route.
type plan struct {
	target    *Target
	derived   map[string]derivedKeys
	branches  []branch
	unguarded []int32 // branches that every record must try
	lanes     []*lane // scanned for every record
	keywords  []*lane // scanned for every record that passes prefilter
	prefilter *prefilter
	triggers  map[int32][]int32 // from a test whose literal was found to the branches that it guards
}

type derivedKeys struct {
	Derived
	keys []string
}

// Compile prepares the set's rules for matching. A set is compiled once.
func (s *Set) Compile() *Engine {
	e := &Engine{
		lanes: map[laneKey]*lane{}, rules: map[*Target][]branch{}, derived: map[*Mapping]map[string]derivedKeys{},
		byChannel: map[string][]targetRules{}, routes: map[route][]*plan{}, prefilters: map[string]*prefilter{}, set: s,
		translatedKinds: map[string]string{},
	}
	for _, rule := range s.running {
		if rule.condition == nil {
			continue
		}
		rule.condition.walk(func(leaf *expr) { e.enrol(leaf.test) })
		condition, _ := rule.condition.slowLast()
		for _, target := range rule.targets {
			if e.rules[target] == nil {
				e.targets = append(e.targets, target)
				e.derived[target.Mapping] = target.Mapping.byKey()
			}
			e.rules[target] = append(e.rules[target], branch{rule, target.knowable(condition, e.derived[target.Mapping])})
		}
	}
	for _, target := range e.targets {
		e.testsECS = e.testsECS || target == ECSTarget
		if target.translates != "" {
			e.translatedKinds[target.translates] = target.Kind
		}
	}
	return e
}

func (m *Mapping) byKey() map[string]derivedKeys {
	if m == nil {
		return nil
	}
	fields := map[string]derivedKeys{}
	for name, derived := range m.Fields {
		keys := make([]string, len(derived.From))
		for i, from := range derived.From {
			keys[i] = record.Key(from)
		}
		fields[record.Key(name)] = derivedKeys{derived, keys}
	}
	return fields
}

// knowable drops what a closed mapping can never decide.
func (t *Target) knowable(condition *expr, derived map[string]derivedKeys) *expr {
	if t.Mapping == nil || t.Mapping.Open {
		return condition
	}
	return condition.assume(func(leaf *expr) *expr {
		if _, supplied := derived[leaf.test.field.key]; supplied {
			return nil
		}
		return never
	})
}

func (e *Engine) enrol(t *test) {
	if t.lane != nil {
		return
	}
	key := laneKey{t.field, t.folding}
	if e.lanes[key] == nil {
		e.lanes[key] = &lane{laneKey: key, id: len(e.lanes)}
	}
	t.id, t.lane, t.likelihood = int32(e.tests), e.lanes[key], likelihood(t.literals...)+likelihood(t.hints...)
	if t.field.key == "" {
		t.likelihood *= 10 // a keyword costs a pass over the whole event
	}
	e.tests++
	for _, text := range t.literals {
		t.lane.literals = append(t.lane.literals, literal{text, t.id, true})
	}
	for _, text := range t.hints {
		t.lane.literals = append(t.lane.literals, literal{text, t.id, false})
	}
}

// given simplifies conditions with the known text of System fields, and drops those that cannot hold.
func given(branches []branch, known map[string]string) (left []branch) {
	decide := func(leaf *expr) *expr {
		t := leaf.test
		if t.field.key != keyChannel && t.field.key != keyEventID && t.field.key != keyProvider {
			return nil
		}
		text := known[t.field.key]
		switch {
		case text == "" || t.field != (field{key: t.field.key}) || t.compare != nil:
			return nil
		case t.holdsFor(text) != leaf.negated:
			return always
		}
		return never
	}
	for _, b := range branches {
		if condition := b.condition.assume(decide); condition != never {
			left = append(left, branch{b.rule, condition})
		}
	}
	return left
}

func (e *Engine) plans(r route) []*plan {
	e.mu.Lock()
	defer e.mu.Unlock()
	if plans, known := e.routes[r]; known {
		return plans
	}
	if len(e.routes) >= maxRoutes {
		clear(e.routes)
		clear(e.byChannel)
		clear(e.prefilters)
	}
	var plans []*plan
	id, _ := strconv.Atoi(r.eventID) // an id that is no number is in no target's list
	for _, candidate := range e.onChannel(r.kind, r.channel) {
		t := candidate.target
		if t.Provider != "" && t.Provider != r.provider || t.EventIDs != nil && !slices.Contains(t.EventIDs, id) {
			continue
		}
		if branches := given(candidate.branches, map[string]string{keyEventID: r.eventID, keyProvider: r.provider}); len(branches) > 0 {
			plans = append(plans, e.newPlan(t, branches))
		}
	}
	e.routes[r] = plans
	return plans
}

func (e *Engine) onChannel(kind, channel string) []targetRules {
	candidates, known := e.byChannel[kind+":"+channel]
	if known {
		return candidates
	}
	for _, t := range e.targets {
		if t.kind() == kind && t.hasChannel(channel) {
			candidates = append(candidates, targetRules{t, given(e.rules[t], map[string]string{keyChannel: channel})})
		}
	}
	e.byChannel[kind+":"+channel] = candidates
	return candidates
}

func (e *Engine) newPlan(t *Target, branches []branch) *plan {
	p := &plan{target: t, derived: e.derived[t.Mapping], branches: branches, triggers: map[int32][]int32{}}
	var keywords []*test
	var ids []byte
	for i, b := range branches {
		guards, _ := b.condition.guards()
		if guards == nil {
			p.unguarded = append(p.unguarded, int32(i))
		}
		for _, guard := range guards {
			p.triggers[guard.id] = append(p.triggers[guard.id], int32(i))
			lanes := &p.lanes
			if guard.field.key == "" {
				lanes, keywords, ids = &p.keywords, append(keywords, guard), binary.AppendVarint(ids, int64(guard.id))
			}
			if !slices.Contains(*lanes, guard.lane) {
				*lanes = append(*lanes, guard.lane)
			}
		}
	}
	var known bool
	if p.prefilter, known = e.prefilters[string(ids)]; !known {
		p.prefilter = newPrefilter(keywords)
		e.prefilters[string(ids)] = p.prefilter
	}
	return p
}

// Stranded counts the rules of a category that cannot fire on a mapped target, because whether they
// hold depends on fields that only the original log has.
func (e *Engine) Stranded(category, channel string) (stranded, total int) {
	for _, t := range e.targets {
		if t.Category != category || t.Mapping == nil || t.Channel != channel {
			continue
		}
		closed := &Target{Mapping: &Mapping{}}
		for _, b := range e.rules[t] {
			total++
			if closed.knowable(b.condition, e.derived[t.Mapping]) == never {
				stranded++
			}
		}
	}
	return stranded, total
}
