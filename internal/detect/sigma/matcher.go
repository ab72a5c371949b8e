package sigma

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Match is one rule holding for one record.
type Match struct {
	Rule   *Rule
	Target *Target
	// Values holds the fields that correlations need; see Correlator.
	Values []string
}

// Fields names the fields of the record that the rule asks to hold something, and those in which it may have found it.
func (m Match) Fields(r *record.Record) (names []string) {
	v, derived := r.View(), m.Target.Mapping.byKey()
	add := func(i int) {
		if i >= 0 && !slices.Contains(names, v.Name(i)) {
			names = append(names, v.Name(i))
		}
	}
	add(v.Find(artifact.DecodedScript))
	add(v.Find(artifact.JoinedScript))
	m.Rule.condition.walk(func(leaf *expr) {
		f := leaf.test.field
		switch d, mapped := derived[f.key]; {
		case leaf.negated:
		case m.Target == ECSTarget || m.Target.translates != "":
			for _, name := range m.Target.origins(r, f.key) {
				add(record.Index(v, name))
			}
		case mapped:
			add(v.Find(d.keys[0]))
		default:
			add(f.find(v))
		}
	})
	return names
}

// Items gives the items of a list field that the rule asks for, so that a claim can quote those and not the first few.
func (m Match) Items(v record.View, name string) (items []string) {
	key := record.Key(name)
	i := v.Find(key)
	if i < 0 || !v.IsList(i) {
		return nil
	}
	for _, item := range record.Items(v, i) {
		m.Rule.condition.walk(func(leaf *expr) {
			t := leaf.test
			asksForText := !leaf.negated && t.field.key == key && t.compare == nil
			if asksForText && !slices.Contains(items, item) && t.holdsFor(item) {
				items = append(items, item)
			}
		})
	}
	return items
}

// Matcher holds one goroutine's working memory.
type Matcher struct {
	engine *Engine
	routes map[string][]*plan
	key    []byte

	view record.View
	plan *plan
	// A result is valid only if it is stamped with the current pass, so nothing needs clearing.
	pass     uint64
	verdicts []verdict
	texts    []texts
	touched  []int32

	events          []event.Event
	candidates      []int32
	matches         []Match
	folded, compare []byte
	words           []byte // of this record, once they were asked for
	noteFound       func(*output)
}

type verdict struct {
	pass           uint64
	decided, holds bool
}

// texts is the items of one lane's field, each between textStart and textEnd.
type texts struct {
	pass             uint64
	present, scanned bool
	joined           []byte
	ends             []int
}

func (t *texts) item(i int) []byte {
	start := 0
	if i > 0 {
		start = t.ends[i-1]
	}
	return t.joined[start+1 : t.ends[i]-1]
}

// NewMatcher makes a Matcher.
func (e *Engine) NewMatcher() *Matcher {
	m := &Matcher{engine: e, routes: map[string][]*plan{}, verdicts: make([]verdict, e.tests), texts: make([]texts, len(e.lanes))}
	m.noteFound = func(o *output) {
		v := &m.verdicts[o.test]
		if v.pass != m.pass {
			*v = verdict{pass: m.pass}
			m.touched = append(m.touched, o.test)
		}
		if o.decisive {
			v.decided, v.holds = true, true
		}
	}
	return m
}

// Match gives the rules that hold for a record's own fields, in their Order. The slice is reused by the next call.
func (m *Matcher) Match(kind string, v record.View) []Match {
	m.matches = m.matches[:0]
	m.try(kind, v)
	return m.ordered()
}

func (m *Matcher) try(kind string, v record.View) {
	m.view, m.words = v, m.words[:0]
	for _, p := range m.route(kind) {
		if p.target.takes(v) {
			m.run(p)
		}
	}
}

func (m *Matcher) ordered() []Match {
	if len(m.matches) > 1 {
		slices.SortStableFunc(m.matches, func(a, b Match) int { return a.Rule.Order - b.Rule.Order })
		m.matches = slices.CompactFunc(m.matches, func(a, b Match) bool { return a.Rule == b.Rule })
	}
	return m.matches
}

func (m *Matcher) route(kind string) []*plan {
	m.key = append(m.key[:0], kind...)
	hasSystemFields := kind == EventKind || strings.HasSuffix(kind, translatedAfter)
	var ends [3]int
	for n, key := range [3]string{keyChannel, keyProvider, keyEventID} {
		if hasSystemFields {
			if i := m.view.Find(key); i >= 0 {
				m.key = m.view.Append(m.key, i, 0)
			}
		}
		ends[n] = len(m.key)
		m.key = append(m.key, textEnd...)
	}
	plans, known := m.routes[string(m.key)]
	if !known {
		if len(m.routes) >= maxRoutes {
			clear(m.routes)
		}
		key := string(m.key)
		plans = m.engine.plans(route{kind, key[len(kind):ends[0]], key[ends[0]+1 : ends[1]], key[ends[1]+1 : ends[2]]})
		m.routes[key] = plans
	}
	return plans
}

func (m *Matcher) run(p *plan) {
	m.plan, m.touched = p, m.touched[:0]
	m.pass++
	for _, l := range p.lanes {
		m.scan(l)
	}
	if len(p.keywords) > 0 && (p.prefilter == nil || p.prefilter.passes(m.everything(p.prefilter.wordy))) {
		for _, l := range p.keywords {
			m.scan(l)
		}
	}
	if len(m.touched)+len(p.unguarded) == 0 {
		return
	}
	m.candidates = append(m.candidates[:0], p.unguarded...)
	for _, id := range m.touched {
		m.candidates = append(m.candidates, p.triggers[id]...)
	}
	slices.Sort(m.candidates)
	for _, i := range slices.Compact(m.candidates) {
		if b := p.branches[i]; m.holds(b.condition) {
			m.matches = append(m.matches, Match{Rule: b.rule, Target: p.target, Values: m.capture(b.rule)})
		}
	}
}

// everything gives the record's items, a line each. If wordsSuffice it may leave out typed values.
func (m *Matcher) everything(wordsSuffice bool) []byte {
	if worded, ok := m.view.(Worded); ok && wordsSuffice {
		if len(m.words) == 0 {
			m.words = worded.AppendWords(m.words)
		}
		return m.words
	}
	m.folded = m.folded[:0]
	for i := range m.view.Len() {
		for item := range m.view.Count(i) {
			m.folded = append(m.view.Append(m.folded, i, item), '\n')
		}
	}
	return m.folded
}

func (m *Matcher) capture(rule *Rule) []string {
	if len(rule.captures) == 0 {
		return nil
	}
	values := make([]string, len(rule.captures))
	var t texts
	for i, f := range rule.captures {
		m.read(&t, f)
		if len(t.ends) > 0 {
			values[i] = string(t.item(0))
		}
	}
	return values
}

func (m *Matcher) holds(e *expr) bool {
	if e.op == opTest {
		known, holds := m.decide(e.test)
		return known && holds != e.negated
	}
	for _, kid := range e.kids {
		if m.holds(kid) == (e.op == opAny) {
			return e.op == opAny
		}
	}
	return e.op == opAll
}

func (m *Matcher) decide(t *test) (known, holds bool) {
	own := m.load(t.lane)
	missingIsKnown := m.plan.target.Mapping == nil || m.plan.target.Mapping.Complete
	switch {
	case !own.present:
		return missingIsKnown, false
	case t.presence:
		return true, true
	case t.compare != nil:
		var other texts
		m.read(&other, t.other)
		return other.present || missingIsKnown, m.related(t, own, &other)
	}
	v := &m.verdicts[t.id]
	if t.guarded() {
		m.scan(t.lane)
		if v.pass != m.pass {
			return true, false
		}
	}
	if v.pass != m.pass || !v.decided {
		*v = verdict{pass: m.pass, decided: true, holds: m.check(t, own)}
	}
	return true, v.holds
}

func (m *Matcher) check(t *test, own *texts) bool {
	for i := range own.ends {
		raw, ready := own.item(i), false
		folded := func() []byte {
			if !ready {
				m.folded, ready = t.folding.append(m.folded[:0], raw), true
			}
			return m.folded
		}
		for _, passes := range t.checks {
			if passes(raw, folded) {
				return true
			}
		}
	}
	return false
}

func (m *Matcher) related(t *test, own, other *texts) bool {
	for j := range other.ends {
		m.compare = t.folding.append(m.compare[:0], other.item(j))
		for i := range own.ends {
			m.folded = t.folding.append(m.folded[:0], own.item(i))
			if t.compare(m.folded, m.compare) {
				return true
			}
		}
	}
	return false
}

func (m *Matcher) load(l *lane) *texts {
	t := &m.texts[l.id]
	if t.pass != m.pass {
		t.pass, t.scanned = m.pass, false
		m.read(t, l.field)
	}
	return t
}

// read decodes a field as the current target presents it.
func (m *Matcher) read(t *texts, f field) {
	t.present, t.joined, t.ends = false, t.joined[:0], t.ends[:0]
	mapping := m.plan.target.Mapping
	if derived, mapped := m.plan.derived[f.key]; mapped {
		m.derive(t, derived)
	} else if f.key == "" {
		for i := range m.view.Len() {
			m.readItems(t, i, 0)
		}
	} else if i := f.find(m.view); i >= 0 && (mapping == nil || mapping.Open) {
		m.readItems(t, i, f.item)
	} else if mapping != nil && mapping.Listed != "" {
		m.readListed(t, m.view.Find(mapping.Listed), f.key)
	}
}

func (m *Matcher) readListed(t *texts, list int, key string) {
	for item := 0; list >= 0 && item < m.view.Count(list); item++ {
		name, value, _ := strings.Cut(record.Item(m.view, list, item), "=")
		if strings.EqualFold(name[strings.IndexByte(name, '.')+1:], key) {
			t.joined = append(append(append(t.joined, textStart...), value...), textEnd...)
			t.ends, t.present = append(t.ends, len(t.joined)), true
		}
	}
}

func (m *Matcher) readItems(t *texts, i, only int) {
	for item := range m.view.Count(i) {
		if only == 0 || only == item+1 {
			t.joined = append(m.view.Append(append(t.joined, textStart...), i, item), textEnd...)
			t.ends, t.present = append(t.ends, len(t.joined)), true
			t.addTrimmed()
		}
	}
}

// Installers pad a program's product and version, and Windows ends many commands with a space. Nobody pads a script.
const longestPadded = 8192

// addTrimmed offers the last item again without the blanks around it, so that a rule may ask for either.
func (t *texts) addTrimmed() {
	value := t.item(len(t.ends) - 1)
	if len(value) == 0 || len(value) > longestPadded || value[0] > ' ' && value[len(value)-1] > ' ' {
		return
	}
	if bare := bytes.Trim(value, " \t\r\n\x00"); len(bare) > 0 && len(bare) < len(value) {
		t.joined = append(append(append(t.joined, textStart...), bare...), textEnd...)
		t.ends = append(t.ends, len(t.joined))
	}
}

func (m *Matcher) derive(t *texts, d derivedKeys) {
	first := m.view.Find(d.keys[0])
	if first < 0 {
		return
	}
	const emptyItem = len(textStart + textEnd)
	m.readItems(t, first, 0)
	if d.Convert == nil {
		for _, key := range d.keys[1:] {
			if i := m.view.Find(key); i >= 0 {
				m.readItems(t, i, 0)
			}
		}
	}
	if len(t.joined) > emptyItem && d.Convert != nil {
		values := make([]string, len(d.keys))
		for n, key := range d.keys {
			if i := m.view.Find(key); i >= 0 {
				values[n] = string(m.view.Append(nil, i, 0))
			}
		}
		t.joined = append(append(append(t.joined[:0], textStart...), d.Convert(values)...), textEnd...)
		t.ends = append(t.ends[:0], len(t.joined))
	}
	if len(t.joined) <= emptyItem {
		t.present, t.ends = false, t.ends[:0]
	}
}

func (m *Matcher) scan(l *lane) {
	t := m.load(l)
	if t.scanned || !t.present {
		return
	}
	t.scanned = true
	a := l.automaton()
	start := 0
	for i, end := range t.ends {
		text := t.joined[start:end]
		start = end
		if !isASCII(t.item(i)) {
			m.folded = append(l.folding.append(append(m.folded[:0], textStart...), t.item(i)), textEnd...)
			text = m.folded
		}
		a.scan(text, m.noteFound)
	}
}

func isASCII(b []byte) bool {
	var bits uint64
	for ; len(b) >= 8; b = b[8:] {
		bits |= binary.LittleEndian.Uint64(b)
	}
	for _, c := range b {
		bits |= uint64(c)
	}
	return bits&0x8080808080808080 == 0
}
