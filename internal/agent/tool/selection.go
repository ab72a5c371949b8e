package tool

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/query/filter"
	"github.com/daubert-dfir/daubert/internal/query/search"
)

// Scope is the arguments that bound a question by host and time.
type Scope struct {
	Host string `json:"host,omitempty"`
	From string `json:"from,omitempty" jsonschema:"ISO time, UTC"`
	To   string `json:"to,omitempty"`
}

// Filter is the arguments that choose records by their content.
type Filter struct {
	Text  string   `json:"text,omitempty" jsonschema:"Literal text in any field"`
	Kind  []string `json:"kind,omitempty" jsonschema:"Such as evtx or prefetch"`
	Where []string `json:"where,omitempty" jsonschema:"As in search"`
}

const (
	maxSought  = 4096
	maxFilters = 50
)

// selection is a question about the stored records. Its Text is in lower case.
type selection struct {
	search.Selection
	// asked is the part of Where that the model wrote, and notes says how that was read.
	asked *filter.Filter
	notes []string
	// shown names the fields that each row starts with.
	shown []string
	// actions, if set, says which events are sought, and eventFields which of their fields each row shows.
	actions     []event.Action
	eventFields []event.Field
	// tests are what a filter cannot say. They cost the reading of each record.
	tests             []func(*record.Record) bool
	newestFirst, fold bool
	// rank sorts before time does.
	rank func(*record.Record) int
	// wordsFirst puts the records that hold the text as a whole word before the others.
	wordsFirst bool
	// proves adds to each row the most that it proves.
	proves bool
}

func (c *Call) selection(scope Scope, in Filter) (s *selection, err error) {
	s = &selection{}
	s.Text = strings.ToLower(strings.Trim(in.Text, "* "))
	if len(in.Text) > maxSought || len(in.Where) > maxFilters {
		return nil, mistake("text is limited to %d bytes, and where to %d filters", maxSought, maxFilters)
	}
	if s.Host, err = c.hostName(scope.Host); err != nil {
		return nil, err
	}
	if s.From, s.To, err = record.ParsePeriod(words.Clip(scope.From, 100), words.Clip(scope.To, 100)); err != nil {
		return nil, mistake("%v", err)
	}
	if s.Kinds, err = c.kindsNamed(in.Kind); err != nil {
		return nil, err
	}
	for _, text := range in.Where {
		if err := s.ask(text); err != nil {
			return nil, err
		}
	}
	s.Where = s.asked
	return s, nil
}

// ask adds a filter. A single test needs no quotes, whatever its value holds.
func (s *selection) ask(text string) error {
	where, err := filter.Parse(text)
	if err != nil {
		single, notSingle := filter.ParseTest(text)
		if notSingle != nil {
			return mistake("in %s, %v. Write tests such as Field=value or Field~part, joined with and, or and not", quoted(text), err)
		}
		where = single
		s.notes = []string{fmt.Sprintf("A where was read as one test, with all after its sign as the value, since %v", err)}
	}
	s.asked = filter.All(s.asked, where)
	for _, t := range where.Tests() {
		if t.Field.Own && !artifact.IsRoutingField(t.Field.Key) {
			s.shown = append(s.shown, t.Field.Key)
		}
	}
	return nil
}

func (s *selection) narrow(where *filter.Filter) { s.Where = filter.All(s.Where, where) }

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

// showing keeps the records that show an event of these actions which wanted accepts.
func (s *selection) showing(wanted func(event.Event) bool, actions ...event.Action) {
	s.actions = actions
	s.narrow(filter.Showing(actions...))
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
