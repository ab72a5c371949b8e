package cli

import (
	"cmp"
	"context"
	"errors"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/query/filter"
	"github.com/daubert-dfir/daubert/internal/query/search"
)

type searchFlags struct {
	selectionFlags
	around       string
	within       time.Duration
	limit        int
	fold, asJSON bool
}

func searchCommand(a *app) *cobra.Command {
	var flags searchFlags
	cmd := &cobra.Command{
		Use: "search CASE [TEXT]", Short: "Find records by a text or a filter, earliest first", Args: caseAndText,
		Long: "Find the records that hold a text in any field and any letter case, and pass a filter, earliest first.\n\n" + filterHelp,
		Example: "  daubert search c mimikatz\n" +
			"  daubert search c --where 'event.action = logon and source.ip not in 10.0.0.0/8'\n" +
			"  daubert search c --around F-003 --fold\n" +
			"  daubert search c --kind prefetch --from 2024-05-17 --to '2024-05-17 14:00'",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case flags.limit < 0 || flags.within < 0:
				return usage("--limit and --within cannot be negative")
			case flags.around != "" && flags.from+flags.to != "":
				return usage("give either --around, or --from and --to")
			case flags.around == "" && cmd.Flags().Changed("within"):
				return usage("--within is only for --around")
			}
			flags.limit = cmp.Or(flags.limit, math.MaxInt)
			return a.withQuestion(args[0], flags.selectionFlags, func(q *question) error {
				q.Text = strings.Join(args[1:], "")
				return (&listing{question: q, flags: flags}).search(cmd.Context())
			})
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&flags.around, "around", "", "what its host recorded around this record, `FINDING` or time")
	cmd.Flags().DurationVar(&flags.within, "within", time.Minute, "how far --around looks each way, as a `DURATION`")
	cmd.Flags().BoolVar(&flags.fold, "fold", false, "list once the records of a host that say the same within one hour")
	cmd.Flags().IntVar(&flags.limit, "limit", 100, "show at most `N` records; 0 shows all")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print one JSON object a record")
	return cmd
}

// listing is one run of search.
type listing struct {
	*question
	flags searchFlags
	// centre is the time that --around names, and marked the record.
	centre time.Time
	marked string

	shown int
	table [][]string
}

var (
	findingForm = regexp.MustCompile(`(?i)^F-\d+$`)
	recordForm  = regexp.MustCompile(`^[0-9a-f]{12}:\S+$`)
)

func (l *listing) search(ctx context.Context) error {
	if l.flags.around != "" {
		if err := l.surround(ctx, strings.TrimSpace(l.flags.around)); err != nil {
			return err
		}
	}
	err := l.list(ctx)
	switch {
	case err != nil:
		return err
	case l.shown == 0:
		err = l.listMeant(ctx)
	case l.Where == nil && isFilter(l.Text):
		l.say("hint: these hold that text; to test a field, use --where")
	}
	if err == nil && l.shown == 0 {
		l.sayNone("record")
	}
	return err
}

func isFilter(text string) bool {
	where, err := filter.Parse(text)
	return err == nil && where != nil
}

// listMeant looks for what was meant by a text that no record holds.
func (l *listing) listMeant(ctx context.Context) error {
	text := strings.TrimSpace(l.Text)
	if findingForm.MatchString(text) {
		l.say("hint: `daubert findings CASE %s` shows that finding, and --around %[1]s what happened then", text)
	} else if recordForm.MatchString(text) {
		r, err := l.record(ctx, text, nil)
		if errors.Is(err, artifact.ErrNoRecord) {
			return nil
		} else if err != nil {
			return err
		}
		l.add(search.Row{Record: r, Time: r.Time})
		defer l.say("that is a record's id; `daubert show CASE %s` gives it in full, and --around %[1]s what happened then", text)
		return l.flush()
	}
	x, err := l.index()
	if err != nil {
		return err
	}
	meant, note, err := x.Meant(ctx, l.Selection)
	switch {
	case err != nil:
		return err
	case note == "" && isFilter(text):
		l.say("hint: to test a field, use --where")
		return nil
	case note == "":
		return nil
	case meant.Text == "":
		note += ", as with --where"
	}
	l.say("%s", note)
	l.Selection = meant
	return l.list(ctx)
}

// surround narrows the question to the time and host of a finding or a record, or to a time.
func (l *listing) surround(ctx context.Context, what string) error {
	moment, err := record.ParseMomentIn(what, l.zone())
	host := ""
	switch {
	case err == nil:
	case findingForm.MatchString(what):
		all, err := l.snapshot.Findings()
		if err == nil {
			all, err = chooseFindings(all, []string{what})
		}
		if err != nil {
			return err
		}
		moment, host = record.Moment{Start: all[0].Time, Width: 1}, all[0].Host
	case recordForm.MatchString(what):
		r, err := l.record(ctx, what, nil)
		if err != nil {
			return err
		}
		moment, host, l.marked = record.Moment{Start: r.Time, Width: 1}, r.Host, r.ID()
	default:
		return usage("--around takes a record's id, a finding's such as F-001, or a time such as 2024-05-17T13:45, and not %q", what)
	}
	if !record.Plausible(moment.Start) {
		return errors.New(what + " has no time")
	}
	l.centre, l.Host, l.EveryTime = moment.Start, cmp.Or(l.Host, host), true
	l.From, l.To = moment.Start.Add(-l.flags.within), moment.End().Add(l.flags.within)
	return nil
}

func (l *listing) list(ctx context.Context) error {
	if l.Where == nil && !l.flags.fold && !l.EveryTime {
		return l.listStored(ctx)
	}
	result, err := l.find(ctx)
	if err == nil && l.flags.fold {
		result, err = result.Fold(ctx)
	}
	if err != nil {
		return err
	}
	start, count, which := 0, min(l.flags.limit, result.Total), "first"
	if !l.centre.IsZero() {
		start, which = max(0, min(result.OffsetOf(l.centre)-count/2, result.Total-count)), "nearest"
	}
	const pageSize = 10_000
	for done := 0; done < count; done += pageSize {
		rows, err := result.Page(ctx, start+done, min(pageSize, count-done))
		if err != nil {
			return err
		}
		for _, row := range rows {
			l.add(row)
		}
	}
	if err := l.flush(); err != nil {
		return err
	}
	if result.Total < result.Records {
		l.say("%s fold into %s", words.Count(result.Records, "record"), words.Count(result.Total, "row"))
	}
	if count < result.Total {
		advice := map[bool]string{false: "raise --limit, --fold the repeats or narrow the search", true: "raise --limit or narrow the search"}
		l.say("these are the %s %s of %s; %s", which, words.Number(count), words.Number(result.Total), advice[l.flags.fold])
	}
	return nil
}

// listStored spares a search for a text the wait for the index, since the store can find that by itself.
func (l *listing) listStored(ctx context.Context) error {
	sources, err := l.snapshot.WithOutputs(l.coverage.Sources)
	if err != nil {
		return err
	}
	found, more, err := l.snapshot.Search(ctx, sources, l.Query(), l.flags.limit)
	if err != nil {
		return err
	}
	for _, r := range found {
		l.add(search.Row{Record: r, Time: r.Time})
	}
	if more {
		defer l.say("these are the first %s; there are more, so raise --limit or narrow the search", words.Count(len(found), "record"))
	}
	return l.flush()
}

// listed is what a line of JSON has besides the record.
type listed struct {
	Description string   `json:"description"`
	ListedAt    string   `json:"listed_at,omitempty"`
	TimeOf      []string `json:"time_of,omitempty"`
	Count       int      `json:"count,omitempty"`
	Last        string   `json:"last,omitempty"`
}

func (l *listing) add(row search.Row) {
	l.shown++
	r, more := row.Record, listed{Description: artifact.Describe(row.Record)}
	if l.EveryTime && row.TimeOf() != nil {
		more.ListedAt, more.TimeOf = record.FormatTime(row.Time), row.TimeOf()
	}
	if l.flags.fold {
		more.Count, more.Last = row.Count, record.FormatTime(row.Last)
	}
	if l.flags.asJSON {
		l.printRecord(r, more)
		return
	}
	cells := []string{l.time(row.Time), r.Host, r.ID(), labelOf(r), more.Description}
	if more.TimeOf != nil {
		cells[4] += " (" + strings.Join(more.TimeOf, ", ") + ")"
	}
	if r.ID() == l.marked {
		cells[2] += " <"
	}
	if l.flags.fold {
		cells = append([]string{words.Number(row.Count), cells[0], l.time(row.Last)}, cells[1:]...)
	}
	l.table = append(l.table, cells)
}

func labelOf(r *record.Record) string {
	if r.Recovered {
		return artifact.Label(r) + " (recovered)" + r.Assumed.Aside()
	}
	return artifact.Label(r) + r.Assumed.Aside()
}

// printRecord prints a record's JSON with the members of another object.
func (a *app) printRecord(r *record.Record, more any) {
	line := marshal(artifact.WithEvents{Record: r})
	_, _ = a.out.Write(append(append(append(line[:len(line)-1], ','), marshal(more)[1:]...), '\n')) // see printJSON
}

func (l *listing) flush() error {
	header := []string{"TIME (UTC)", "HOST", "ID", "RECORD", "WHAT IT SHOWS"}
	if l.flags.fold {
		header = append([]string{"COUNT", "FIRST (UTC)", "LAST (UTC)"}, header[1:]...)
	}
	if l.table != nil {
		l.printTable(header, l.table)
	}
	return l.out.Flush()
}
