package web

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/query/filter"
)

// recordContext is where a record leads: searches, its session in words, and its process tree.
type recordContext struct {
	Pivots    []pivot    `json:"pivots"`
	Session   string     `json:"session,omitempty"`
	Processes []*Process `json:"processes,omitempty"`
}

type pivot struct {
	Name  string `json:"name"`
	Where string `json:"where"`
	From  string `json:"from,omitempty"`
	To    string `json:"to,omitempty"`
}

func (l *Live) recordContext(r *http.Request) (any, error) {
	var whole *record.Record
	if err := l.withExhibit(r, func(_ string, e *Exhibit) { whole = e.whole }); err != nil {
		return nil, err
	}
	s, err := l.currentSearcher()
	if err != nil {
		return nil, err
	}
	c, onHost := recordContext{Pivots: []pivot{}}, filter.Write(filter.Host, "=", whole.Host)
	if record.Plausible(whole.Time) {
		const half = 30 * time.Second
		c.Pivots = append(c.Pivots, pivotOn("The minute around it", onHost, whole.Time.Add(-half), whole.Time.Add(half)))
	}
	if !query.HasSurroundings(whole) {
		return c, nil
	}
	// A history is changed by what is looked up in it.
	s.resolving.Lock()
	defer s.resolving.Unlock()
	if s.history == nil || s.historyOf != whole.Host {
		history, err := query.Load(r.Context(), s.snapshot, s.coverage.SourcesFor(whole.Host), whole.Host, query.Actions, nil)
		if err != nil {
			return nil, err
		}
		s.history, s.historyOf = history, whole.Host
	}
	// Ids are used again, so each search keeps to the life of what it is about.
	during := func(name, where string, started, ended time.Time) pivot {
		ended = cmp.Or(ended, s.history.NextBoot(whole.Host, whole.Time))
		return pivotOn(name, onHost+" and "+where, moved(started, -query.LogDelay), moved(ended, query.LogDelay))
	}
	session, family := s.history.Surroundings(whole)
	if session != nil {
		c.Session = sessionInWords(session)
		c.Pivots = append(c.Pivots, during("Its logon session", sessionFilter(session), session.Started, session.Ended))
	}
	for _, p := range family {
		if p.Level == 0 {
			c.Pivots = append(c.Pivots, during("What its process did", processFilter(p.Process), p.Started, p.Ended))
		}
	}
	c.Processes = familyTree(family)
	return c, nil
}

func moved(t time.Time, by time.Duration) time.Time {
	if t.IsZero() {
		return t
	}
	return t.Add(by)
}

// pivotOn gives whole seconds. Either end may be zero.
func pivotOn(name, where string, from, to time.Time) pivot {
	return pivot{name, where, record.FormatTime(from.Truncate(time.Second)), record.FormatTime(to.Truncate(time.Second))}
}

func sessionFilter(s *query.Session) string {
	if len(s.IDs) == 0 {
		return filter.Write(event.UserName.String(), "=", s.User.Name)
	}
	var ids []string
	for _, id := range s.IDs {
		ids = append(ids, filter.Quote(id))
	}
	return fmt.Sprintf("%s in (%s)", event.SessionID, strings.Join(ids, ", "))
}

// processFilter takes in the starts of its children.
func processFilter(p *query.Process) string {
	own, parent, id := event.PID, event.ParentPID, p.PID
	if id == "" || p.GUID != "" && p.Started.IsZero() {
		own, parent, id = event.ProcessGUID, event.ParentGUID, p.GUID
	}
	return "(" + filter.Write(own.String(), "=", id) + " or " + filter.Write(parent.String(), "=", id) + ")"
}

func sessionInWords(s *query.Session) string {
	if s.Started.IsZero() {
		return "The logon of its session is not in the evidence."
	}
	text := fmt.Sprintf("Session of %s (%s)", s.User, strings.ReplaceAll(s.Type, "_", " "))
	if from := cmp.Or(s.SourceIP, s.SourceName); from != "" {
		text += " from " + from
	}
	if s.Ended.IsZero() {
		return text + ", opened at " + words.Time(s.Started) + ". Its end was not logged."
	}
	return text + ", " + words.Time(s.Started) + " to " + words.Time(s.Ended) + "."
}

// familyTree nests a family, in which each child follows its parent.
func familyTree(family []query.Relative) []*Process {
	const most = 200
	root := &Process{}
	line := []*Process{root}
	for _, p := range family[:min(len(family), most)] {
		node, depth := nodeOf(p.Process), p.Level-family[0].Level
		node.Own = p.Level == 0
		line[depth].Children = append(line[depth].Children, node)
		line = append(line[:depth+1], node)
	}
	if len(family) > most {
		root.Children[0].Omitted = len(family) - most
	}
	return root.Children
}
