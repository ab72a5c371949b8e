package sigma

// expr is a condition with its negations pushed down to the tests. In that form three-valued logic
// is simple: a test on an unknown field is false whether or not it is negated.
type expr struct {
	op      operator
	kids    []*expr
	test    *test
	negated bool
	size    int
}

type operator uint8

const (
	opTest operator = iota
	opAll
	opAny
)

var (
	always = &expr{op: opAll}
	never  = &expr{op: opAny}
)

func leaf(t *test) *expr { return &expr{test: t, size: 1} }

func join(op operator, kids []*expr) *expr {
	neutral, decisive := always, never
	if op == opAny {
		neutral, decisive = never, always
	}
	joined := &expr{op: op}
	for _, kid := range kids {
		if kid == decisive {
			return decisive
		}
		if kid != neutral {
			joined.kids, joined.size = append(joined.kids, kid), joined.size+kid.size
		}
	}
	switch len(joined.kids) {
	case 0:
		return neutral
	case 1:
		return joined.kids[0]
	}
	return joined
}

func (e *expr) not() *expr {
	if e.op == opTest {
		return &expr{test: e.test, negated: !e.negated, size: 1}
	}
	kids := make([]*expr, len(e.kids))
	for i, kid := range e.kids {
		kids[i] = kid.not()
	}
	return join(opAll+opAny-e.op, kids)
}

// assume simplifies e with what is known beforehand. decide gives always, never, or nil if it cannot tell.
func (e *expr) assume(decide func(*expr) *expr) *expr {
	if e.op == opTest {
		if decided := decide(e); decided != nil {
			return decided
		}
		return e
	}
	var kids []*expr // stays nil while nothing changes
	for i, kid := range e.kids {
		simpler := kid.assume(decide)
		if e.op == opAll && simpler == never || e.op == opAny && simpler == always {
			return simpler
		}
		if simpler != kid && kids == nil {
			kids = append(make([]*expr, 0, len(e.kids)), e.kids[:i]...)
		}
		if kids != nil {
			kids = append(kids, simpler)
		}
	}
	if kids == nil {
		return e
	}
	return join(e.op, kids)
}

// slowLast orders e so that a regular expression runs only when the other tests leave the outcome open.
func (e *expr) slowLast() (ordered *expr, slow bool) {
	if e.op == opTest {
		return e, e.test.slow
	}
	var first, last []*expr
	for _, kid := range e.kids {
		if kid, slow := kid.slowLast(); slow {
			last = append(last, kid)
		} else {
			first = append(first, kid)
		}
	}
	if last == nil {
		return e, false
	}
	return join(e.op, append(first, last...)), true
}

func (e *expr) walk(visit func(*expr)) {
	if e.op == opTest {
		visit(e)
	}
	for _, kid := range e.kids {
		kid.walk(visit)
	}
}

// guards gives tests of which at least one must find its literal for e to hold, choosing those least
// likely to. It gives nil if e can hold without any literal.
func (e *expr) guards() (tests []*test, likelihood float64) {
	if e.op == opTest {
		if e.negated || !e.test.guarded() {
			return nil, 0
		}
		return []*test{e.test}, e.test.likelihood
	}
	for _, kid := range e.kids {
		more, chance := kid.guards()
		switch {
		case e.op == opAny && more == nil:
			return nil, 0
		case e.op == opAny:
			tests, likelihood = append(tests, more...), likelihood+chance
		case more != nil && (tests == nil || chance < likelihood):
			tests, likelihood = more, chance
		}
	}
	return tests, likelihood
}
