package tool

import (
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// Scope is the arguments that bound a question by host and time.
type Scope struct {
	Host string `json:"host,omitempty"`
	From string `json:"from,omitempty" jsonschema:"UTC, such as 2024-05-17T13:45"`
	To   string `json:"to,omitempty" jsonschema:"UTC, inclusive"`
}

// Filter is the arguments that choose records by their content.
type Filter struct {
	Text  string   `json:"text,omitempty" jsonschema:"Literal text in any field, in any letter case; no wildcards"`
	Kind  []string `json:"kind,omitempty" jsonschema:"Kinds of record, such as evtx or prefetch"`
	Where []string `json:"where,omitempty" jsonschema:"Tests that must all hold: Field=value, Field~part, Field!=value, Field!~part"`
}

const (
	maxSought = 4096
	maxTests  = 50
	// A shorter text than this is in more records than an event id is.
	shortestRareText = 4
)

// selection is a question about the stored records.
type selection struct {
	casefile.Query
	// sought is the text to keep in view, in lower case, and shown the fields that each row starts with.
	sought string
	shown  []string
	// actions, if set, says which events are sought, and eventFields which of their fields each row shows.
	actions     []event.Action
	eventFields []event.Field
	tests       []func(*record.Record) bool
	newestFirst bool
	// rank, which needs newestFirst, sorts before time does.
	rank func(*record.Record) int
	// everyTime lists a record once for each of its times in the period, and timeOf then names that time's fields.
	everyTime bool
	timeOf    map[*record.Record]string
	// wordsFirst puts the records that hold sought as a whole word before the others.
	wordsFirst bool
	// proves adds to each row the most that it proves.
	proves bool
}

func (c *Call) selection(scope Scope, filter Filter) (s *selection, err error) {
	s = &selection{sought: strings.ToLower(strings.Trim(filter.Text, "* "))}
	if len(filter.Text) > maxSought || len(filter.Where) > maxTests {
		return nil, mistake("text is limited to %d bytes, and where to %d tests", maxSought, maxTests)
	}
	if s.Host, err = c.hostName(scope.Host); err != nil {
		return nil, err
	}
	if s.From, s.To, err = record.ParsePeriod(words.Clip(scope.From, 100), words.Clip(scope.To, 100)); err != nil {
		return nil, mistake("%v", err)
	}
	if s.Kinds, err = c.kindsNamed(filter.Kind); err != nil {
		return nil, err
	}
	if s.sought != "" {
		s.AnyOf = []string{s.sought}
	}
	for _, test := range filter.Where {
		if err := s.where(test); err != nil {
			return nil, err
		}
	}
	s.Where = func(r *record.Record) bool {
		return !slices.ContainsFunc(s.tests, func(holds func(*record.Record) bool) bool { return !holds(r) })
	}
	return s, nil
}

func (c *Call) kindsNamed(names []string) (kinds []string, err error) {
	for _, name := range listed(names) {
		kinds = append(kinds, strings.ToLower(name))
		if artifact.KindNamed(strings.ToLower(name)) == nil {
			return nil, mistake("there is no kind of record named %s; this case has %s", quoted(name), strings.Join(c.kindsOf(""), ", "))
		}
	}
	return kinds, nil
}

// kindsOf lists the kinds of record that a host has, or any host if it is empty.
func (c *Call) kindsOf(host string) (kinds []string) {
	for _, s := range c.Sources {
		for _, span := range s.Spans {
			if (host == "" || span.Host == host) && !slices.Contains(kinds, span.Kind) {
				kinds = append(kinds, span.Kind)
			}
		}
	}
	slices.Sort(kinds)
	return kinds
}

var testForm = regexp.MustCompile(`(?s)^\s*([^=~!]*[^=~!\s])\s*(!?)(==?|~)\s*(.*?)\s*$`)

func (s *selection) where(test string) error {
	parts := testForm.FindStringSubmatch(test)
	if parts == nil || len(test) > maxSought {
		return mistake("%s is no test; write Field=value, Field~part, Field!=value or Field!~part", quoted(test))
	}
	name, negated, value := parts[1], parts[2] != "", strings.ToLower(parts[4])
	if len(value) > 1 && strings.ContainsAny(value[:1], `"'`) && strings.Index(value[1:], value[:1]) == len(value)-2 {
		value = value[1 : len(value)-1]
	}
	matches := holding(value)
	if parts[3] != "~" {
		matches = func(text string) bool {
			return strings.EqualFold(text, value) || strings.EqualFold(strings.Trim(text, `"'`), value)
		}
	}
	s.tests = append(s.tests, func(r *record.Record) bool { return slices.ContainsFunc(valuesOf(r, name), matches) != negated })
	if negated {
		return nil
	}
	if record.Key(name) == record.Key(artifact.EventIDField) && parts[3] != "~" {
		s.events("", []string{value})
		return nil
	}
	// The store can skip most records by one text that they must hold, and a longer one is rarer.
	if s.sought == "" && value != "" && (s.AnyOf == nil || len(value) > len(s.AnyOf[0])) {
		s.AnyOf = []string{value}
	}
	if record.Key(name) != record.Key(artifact.ChannelField) {
		s.shown = append(s.shown, name)
	}
	return nil
}

// within passes over the files that have no span of the wanted sort. Spans leave out recovered records, so files with those stay.
func (s *selection) within(wanted func(casefile.Span) bool) {
	before := s.Sources
	s.Sources = func(source *casefile.Source) bool {
		return (before == nil || before(source)) && (source.Recovered > 0 || slices.ContainsFunc(source.Spans, wanted))
	}
}

// events keeps the events whose channel holds log, and which have one of ids if there are any.
func (s *selection) events(log string, ids []string) {
	inLog := holding(strings.ToLower(log))
	wanted := func(channel, id string) bool { return inLog(channel) && (len(ids) == 0 || slices.Contains(ids, id)) }
	s.within(func(span casefile.Span) bool {
		return span.Kind == artifact.Event.Name && wanted(span.Channel, span.EventID)
	})
	s.tests = append(s.tests, func(r *record.Record) bool { return wanted(artifact.LogOf(r)) })
	for _, id := range ids {
		s.OrFields = append(s.OrFields, record.Field{Name: artifact.EventIDField, Text: id, Bare: true})
	}
}

// showing keeps the records that show an event of these actions which wanted accepts.
func (s *selection) showing(wanted func(event.Event) bool, actions ...event.Action) {
	s.actions = actions
	s.tests = append(s.tests, func(r *record.Record) bool {
		return slices.ContainsFunc(artifact.Events(r), func(e event.Event) bool { return e.Is(actions...) && wanted(e) })
	})
}

// spellings gives the values of an event's fields, both in their one spelling and as the record has them.
func spellings(e event.Event, fields ...event.Field) (texts []string) {
	for _, field := range fields {
		texts = append(texts, e.All(field)...)
		for _, origin := range e.Origins(field) {
			texts = append(texts, e.Record.Get(origin))
		}
	}
	return texts
}

// query is what the store is asked. It takes any of the hints for a match, so only the most selective goes.
func (s *selection) query() casefile.Query {
	q := s.Query
	if s.sought == "" && q.OrFields != nil && q.AnyOf != nil && len(q.AnyOf[0]) < shortestRareText {
		q.AnyOf = nil
	}
	if q.AnyOf != nil {
		q.OrFields, q.OrHaving = nil, nil
	} else if q.OrFields != nil {
		q.OrHaving = nil
	}
	return q
}

func valuesOf(r *record.Record, name string) []string {
	if i := r.View().Find(record.Key(name)); i >= 0 {
		return record.Items(r.View(), i)
	}
	return nil
}
