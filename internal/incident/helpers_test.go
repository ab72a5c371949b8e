package incident_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/testkit/scenetest"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

type trail = scenetest.Trail

const (
	intruder, controlServer, office = "203.0.113.9", "198.51.100.7", "10.1.0.50"
	day                             = 24 * time.Hour
)

var admin, clerk = scenetest.Numbered("Administrator", 500), scenetest.User("clerk")

// withAndWithoutSysmon gives a test a host of each sort.
func withAndWithoutSysmon(t *testing.T, test func(t *testing.T, h *scenetest.Host)) {
	t.Run("Sysmon", func(t *testing.T) { test(t, newHost(true)) })
	t.Run("Security auditing alone", func(t *testing.T) { test(t, newHost(false)) })
}

func newHost(sysmon bool) *scenetest.Host { return scenetest.New(sysmon).Windows("SRV01", "10.1.0.10") }

// breakIn guesses the administrator's password, and opens a desktop.
func breakIn(h *scenetest.Host) *scenetest.Session {
	h.Guess(30, admin.Name, intruder, "-")
	return h.Desktop(admin, intruder)
}

// triaged is a case, with its answers.
type triaged struct {
	answers.Answers
	t        testing.TB
	c        *casefile.Case
	findings []*finding.Finding
	records  []*record.Record
	ids      map[string]string // by scenetest's keys
}

func triage(t testing.TB, scene *scenetest.Scene) *triaged {
	t.Helper()
	return triageFolder(t, scene.Write(t))
}

func triageFolder(t testing.TB, folder string, rules ...string) *triaged {
	t.Helper()
	c := &triaged{t: t, ids: map[string]string{}}
	c.c, _ = triagetest.Case(t, folder, rules...)
	in := c.read()
	must(t, in.Snapshot.Scan(t.Context(), in.Coverage.Sources, casefile.Query{}, func(r *record.Record) error {
		c.ids[scenetest.KeyOf(r)], c.records = r.ID(), append(c.records, r)
		return nil
	}))
	return c
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// read draws the answers from the case as it is now.
func (c *triaged) read() answers.Case {
	snapshot, err := c.c.Snapshot()
	must(c.t, err)
	in, err := answers.Read(c.c, snapshot)
	must(c.t, err)
	c.findings = in.Findings
	c.Answers, err = answers.Of(c.t.Context(), in)
	must(c.t, err)
	return in
}

func (c *triaged) holds(ids []string, act trail) bool {
	return slices.ContainsFunc(act, func(e *scenetest.Entry) bool { return slices.Contains(ids, c.ids[e.Key()]) })
}

func (c *triaged) steps() (steps []*incident.Step) {
	for _, one := range c.Incidents {
		steps = append(steps, one.Steps...)
	}
	return steps
}

// isStep passes over the steps of processes without a logged start, which only borrow a record.
func (c *triaged) isStep(act trail) bool {
	return slices.ContainsFunc(c.steps(), func(s *incident.Step) bool { return !s.Time.IsZero() && c.holds(s.Records, act) })
}

func (c *triaged) findingOn(act trail) *finding.Finding {
	c.t.Helper()
	for _, f := range c.findings {
		if slices.ContainsFunc(f.Records, func(r *record.Record) bool { return c.holds([]string{r.ID()}, act) }) {
			return f
		}
	}
	c.t.Fatalf("no finding cites %s\n%s", describe(act), c)
	return nil
}

func describe(act trail) string {
	return fmt.Sprintf("event %d %.300v", act[0].EventID, fmt.Sprint(act[0].Data[max(0, len(act[0].Data)-6):]))
}

// String tells the incidents and the findings, for a test that fails.
func (c *triaged) String() string {
	var text strings.Builder
	for _, one := range c.Incidents {
		fmt.Fprintln(&text, one.ID, one.Story)
		for _, s := range one.Steps {
			if s.Outcome == event.Failure {
				continue
			}
			fmt.Fprintf(&text, "  %d %s %s %.80s", s.ID, s.Time.Format(time.TimeOnly), s.Text, s.Command())
			for _, l := range one.Links {
				if l.Effect == s.ID {
					fmt.Fprintf(&text, " <%s %d>", l.Relation, l.Cause)
				}
			}
			fmt.Fprintln(&text)
		}
	}
	for _, f := range c.findings {
		if f.To != finding.ToIncident {
			fmt.Fprintln(&text, f.To, f.Title)
		}
	}
	return text.String()
}

func (c *triaged) errorf(format string, args ...any) {
	c.t.Helper()
	if !c.t.Failed() {
		c.t.Log(c)
	}
	c.t.Errorf(format, args...)
}

// wantSteps and wantNoSteps pass over an act that the host does not log.
func (c *triaged) wantSteps(acts ...trail) {
	c.t.Helper()
	for _, act := range acts {
		if len(act) > 0 && !c.isStep(act) {
			c.errorf("%s is in no incident", describe(act))
		}
	}
}

func (c *triaged) wantNoSteps(acts ...trail) {
	c.t.Helper()
	for _, act := range acts {
		if c.isStep(act) {
			c.errorf("%s is put down to the intruder", describe(act))
		}
	}
}

func (c *triaged) linkBetween(relation link.Relation, cause, effect trail) *incident.Link {
	for _, one := range c.Incidents {
		for _, l := range one.Links {
			if l.Relation == relation && c.holds([]string{l.From}, cause) && c.holds([]string{l.Record}, effect) {
				return l
			}
		}
	}
	return nil
}

func (c *triaged) wantIncidents(n int) {
	c.t.Helper()
	if len(c.Incidents) != n {
		c.errorf("%d incidents, want %d", len(c.Incidents), n)
	}
}

func (c *triaged) question(id string) answers.Question {
	return c.Questions[slices.IndexFunc(c.Questions, func(q answers.Question) bool { return q.ID == id })]
}

// answer is all that is said to a question.
func (c *triaged) answer(id string) string {
	q := c.question(id)
	text := q.Short + "\n" + q.Answer.Text
	for _, point := range q.Points {
		text += "\n" + point.Text + " " + point.Quote
	}
	return text
}

func (c *triaged) indicators() (text string) {
	for _, i := range c.Indicators {
		text += fmt.Sprintln(i.Type, i.Value, i.Seen)
	}
	return text
}

func (c *triaged) remediation() (text string) {
	for _, action := range c.Remediation {
		text += fmt.Sprintln(action.Text)
	}
	return text
}

func (c *triaged) wantIn(text string, parts ...string) {
	c.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			c.errorf("no %q in:\n%s", part, text)
		}
	}
}

func (c *triaged) wantNotIn(text string, parts ...string) {
	c.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			c.errorf("%q is in:\n%s", part, text)
		}
	}
}

func (c *triaged) wantNothingFound() {
	c.t.Helper()
	c.wantIncidents(0)
	if q := c.question("compromise"); q.Certainty != answers.NotFound {
		c.errorf("the first answer is %s: %s", q.Certainty, c.answer(q.ID))
	}
}
