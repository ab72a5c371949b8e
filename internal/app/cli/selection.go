package cli

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/query/filter"
	"github.com/daubert-dfir/daubert/internal/query/search"
)

// selectionFlags choose records, the same way for every command.
type selectionFlags struct {
	host, kind, from, to string
	where                []string
}

var selectionFlagNames = []string{"where", "host", "kind", "from", "to"}

const filterHelp = "A FILTER tests a record's own fields, such as EventID, and its events' fields, such as user.name:\n" +
	"  =  !=  ~ (holds)  !~  <  <=  >  >=  in (a, b)  in 10.0.0.0/8\n" +
	"Join tests with and, or, not and parentheses. Letter case does not matter."

func (f *selectionFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.where, "where", nil, "only records that pass this `FILTER`, such as 'EventID = 4624 and LogonType = 10'")
	cmd.Flags().StringVar(&f.host, "host", "", "only records of this `HOST`")
	cmd.Flags().StringVar(&f.kind, "kind", "", "only records of this `KIND`, as `daubert artifacts` lists them")
	cmd.Flags().StringVar(&f.from, "from", "", "only records from this `TIME` on; in the zone that times are shown in, unless it names one")
	cmd.Flags().StringVar(&f.to, "to", "", "only records up to and including this `TIME`")
}

// read leaves the host as it was typed.
func (f *selectionFlags) read(zone *time.Location) (s search.Selection, err error) {
	s.Host = f.host
	if s.From, s.To, err = record.ParsePeriodIn(f.from, f.to, zone); err != nil {
		return s, usage("%v", err)
	}
	if f.kind != "" {
		if s.Kinds = []string{strings.ToLower(f.kind)}; artifact.KindNamed(s.Kinds[0]) == nil {
			return s, usage("there is no kind of record named %q; `daubert artifacts` lists them", f.kind)
		}
	}
	for _, text := range f.where {
		where, err := filter.ParseIn(text, zone)
		if err != nil {
			return s, usage("%w", err)
		}
		s.Where = filter.All(s.Where, where)
	}
	return s, nil
}

// pointAt shows the place, if an error is about a filter.
func (a *app) pointAt(err error) {
	if bad := new(filter.Error); errors.As(err, &bad) {
		line, mark := bad.Pointer()
		a.say("  %s", line)
		a.say("  %s", mark)
	}
}

// question is a selection of one case's records.
type question struct {
	*app
	search.Selection
	c        *casefile.Case
	snapshot casefile.Snapshot
	coverage *casefile.Coverage
	index    func() (*search.Index, error)
}

// withQuestion opens a case for one question.
func (a *app) withQuestion(folder string, flags selectionFlags, answer func(*question) error) error {
	s, err := flags.read(a.zone())
	if err != nil {
		return err
	}
	return withCase(folder, func(c *casefile.Case) error {
		q, err := a.newQuestion(c, s)
		if err == nil {
			err = a.sayUnfinished(q.snapshot)
		}
		if err != nil {
			return err
		}
		return answer(q)
	})
}

func (a *app) newQuestion(c *casefile.Case, s search.Selection) (q *question, err error) {
	q = &question{app: a, Selection: s, c: c}
	q.index = sync.OnceValues(q.openIndex)
	if q.snapshot, err = c.Snapshot(); err != nil {
		return nil, err
	}
	if q.coverage, err = q.snapshot.Coverage(); err != nil || s.Host == "" {
		return q, err
	}
	host, err := q.coverage.Host(s.Host)
	if err != nil {
		return nil, err
	}
	q.Host = host.Name
	return q, nil
}

func (q *question) openIndex() (*search.Index, error) {
	x, err := search.Open(q.c, q.snapshot)
	if err != nil {
		return nil, err
	}
	var started sync.Once
	x.Progress = func(_, total int) {
		started.Do(func() { q.progress.Start("indexing, once", int64(total)) })
		q.progress.Advance(1)
	}
	return x, nil
}

// find selects from the index, and names any field, of the filter or of these, that no record has.
func (q *question) find(ctx context.Context, fields ...string) (*search.Result, error) {
	x, err := q.index()
	if err != nil {
		return nil, err
	}
	result, err := x.Select(ctx, q.Selection)
	if err != nil {
		return nil, err
	}
	unknown, err := x.Unknown(ctx, q.Selection, fields...)
	q.progress.Clear()
	q.sayEach(unknown)
	return result, err
}

func (a *app) sayEach(notes []string) {
	for _, note := range notes {
		a.say("%s", note)
	}
}

// sayNone keeps an unread file from passing for an absence.
func (q *question) sayNone(noun string) {
	if gaps := len(q.coverage.Problems) + len(q.coverage.Lost()); gaps > 0 {
		q.say("no %s matches, but %s could not be read in full; see `daubert coverage`", noun, words.Count(gaps, "file"))
	} else {
		q.say("no %s matches", noun)
	}
}

// caseAndText checks the arguments CASE [TEXT].
func caseAndText(cmd *cobra.Command, args []string) error {
	if len(args) == 1 {
		return nil
	}
	return arguments("CASE", "TEXT")(cmd, args)
}
