package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/verify"
)

func showCommand(a *app) *cobra.Command {
	var places []string
	var asJSON bool
	cmd := &cobra.Command{
		Use: "show CASE RECORD", Short: "Show one record in full, decoded, with its session and process tree", Args: arguments("CASE", "RECORD"),
		Long:    "Show one record in full, read again from the sealed evidence: with its codes decoded, its session and process tree.",
		Example: "  daubert show c 54343d4eebc1:69632",
		RunE: func(cmd *cobra.Command, args []string) error {
			id := strings.TrimSpace(args[1])
			if findingForm.MatchString(id) {
				return &failure{exitUsage, errors.New(id + " is a finding's id"), "`daubert findings CASE " + id + "` shows it, with its records"}
			}
			return a.withQuestion(args[0], selectionFlags{}, func(q *question) error { return q.show(cmd.Context(), id, places, asJSON) })
		},
	}
	registerEvidence(cmd, &places)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print it as one JSON object")
	return cmd
}

// record reads a record from the sealed evidence or, where that is not at hand, from the store.
func (q *question) record(ctx context.Context, id string, places []string) (*record.Record, error) {
	gate, err := verify.NewGateAt(q.c, q.snapshot, places)
	if err != nil {
		return nil, err
	}
	defer gate.Close()
	r, err := gate.Record(ctx, id)
	if !errors.Is(err, casefile.ErrMissing) {
		return r, err
	}
	sourceID, _, _ := record.SplitID(id)
	same := casefile.Query{Where: func(r *record.Record) bool { return r.ID() == id }}
	found, _, scanErr := q.snapshot.Search(ctx, []*casefile.Source{gate.Source(sourceID)}, same, 1)
	if len(found) == 0 {
		return nil, cmp.Or(scanErr, err)
	}
	q.say("record %s is the case's own copy, and was not read again: %v", id, err)
	return found[0], nil
}

// setting is what a record is shown with.
type setting struct {
	Description string              `json:"description"`
	Decoded     []artifact.Decoding `json:"decoded,omitempty"`
	Session     *sessionRow         `json:"session,omitempty"`
	Processes   []processRow        `json:"process_tree,omitempty"`
}

type processRow struct {
	Level       int    `json:"level"`
	Record      string `json:"record"`
	Started     string `json:"started,omitempty"`
	Assumed     string `json:"assumed,omitempty"`
	PID         string `json:"pid,omitempty"`
	User        string `json:"user,omitempty"`
	Executable  string `json:"executable,omitempty"`
	CommandLine string `json:"command_line,omitempty"`
}

func (q *question) show(ctx context.Context, id string, places []string, asJSON bool) error {
	r, err := q.record(ctx, id, places)
	if err != nil {
		return err
	}
	session, family, err := q.surroundings(ctx, r)
	if err != nil {
		return err
	}
	if !asJSON {
		q.printWhole(r)
		q.printSurroundings(session, family)
		return nil
	}
	more := setting{Description: artifact.Describe(r), Decoded: artifact.Decoded(r)}
	if session != nil {
		more.Session = rowOfSession(session)
	}
	for _, p := range family {
		more.Processes = append(more.Processes,
			processRow{p.Level, p.Records[0], record.FormatTime(p.Started), p.Assumed.String(), p.PID, p.User.String(), p.Executable, p.CommandLine})
	}
	q.printRecord(r, more)
	return nil
}

// surroundings gives the session and the process that a record names, if it does.
func (q *question) surroundings(ctx context.Context, r *record.Record) (session *query.Session, family []query.Relative, err error) {
	if !query.HasSurroundings(r) {
		return nil, nil, nil
	}
	history, err := query.Load(ctx, q.snapshot, q.coverage.SourcesFor(r.Host), r.Host, query.Actions, nil)
	if err != nil {
		return nil, nil, err
	}
	session, family = history.Surroundings(r)
	return session, family, nil
}

func (a *app) printWhole(r *record.Record) {
	a.print("%s", artifact.Describe(r))
	a.print("")
	a.printValue("Record", r.ID()+", "+labelOf(r))
	if record.Plausible(r.Time) {
		a.printValue("Time", a.exactTime(r.Time))
	}
	a.printValue("Host", r.Host)
	a.printValue("File", fmt.Sprintf("%s, %s at offset %d", r.Source.Path, words.Count(r.Length, "byte"), r.Offset))
	a.printValue("SHA-256", r.Source.SHA256)
	if kind := artifact.KindNamed(r.Kind); kind != nil {
		a.printValue("Its time is", kind.Time)
		a.printValue("Caveat", kind.Caveat)
	}
	a.printValue("Assumed", r.Assumed.String())
	a.print("")
	a.print("Fields")
	for _, field := range record.Collect(r.View()) {
		if meaning := artifact.Decode(r, field.Name, field.Text); meaning != "" {
			field.Text = strings.Join(strings.Fields(field.Text), " ") + "  [" + meaning + "]"
		}
		a.printValue(field.Name, append(field.Items, field.Text)...)
	}
	for _, e := range artifact.Events(r) {
		a.print("")
		a.print("Event")
		for _, field := range e.Fields() {
			a.printValue(field.Name, append(field.Items, words.Clip(field.Text, 300))...)
		}
	}
}

// printValue marks each further line of a value, so that evidence cannot pass for another field.
func (a *app) printValue(name string, values ...string) {
	for _, value := range values {
		mark := " "
		for line := range strings.Lines(value) {
			a.print("  %-28s%s %s", name, mark, strings.TrimRight(line, "\r\n"))
			name, mark = "", "|"
		}
	}
}

func (a *app) printSurroundings(session *query.Session, family []query.Relative) {
	if session != nil {
		a.print("")
		a.print("Session")
		a.printSessions(session)
	}
	if family == nil {
		return
	}
	a.print("")
	a.print("Process tree")
	const most = 100
	header := []string{"START (UTC)", "RECORD", "PID", "ACCOUNT", "COMMAND"}
	printList(a, family[:min(len(family), most)], false, header, func(p query.Relative) []string {
		lead := strings.Repeat("  ", p.Level-family[0].Level) + map[bool]string{true: "> ", false: "  "}[p.Level == 0]
		command := words.Clip(cmp.Or(p.CommandLine, p.Executable), 200)
		return []string{a.recorded(p.Started, p.Assumed), p.Records[0], p.PID, p.User.String(), lead + command}
	})
	if len(family) > most {
		a.print("and %s more, which --json lists", words.Number(len(family)-most))
	}
}
