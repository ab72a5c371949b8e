package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/query"
)

func logonsCommand(a *app) *cobra.Command {
	var flags selectionFlags
	var all, asJSON bool
	cmd := &cobra.Command{
		Use: "logons CASE", Short: "List the logon sessions: who, from where, how, and from when to when", Args: arguments("CASE"),
		Long: "List the logon sessions of Windows and Linux hosts, earliest first. What several logs say of one logon is one session.\n" +
			"The flags choose by the record of the logon.\n\n" + filterHelp,
		Example: "  daubert logons c --where 'logon.type = remote_desktop'\n  daubert logons c --where 'user.name !~ $' --from 2024-05-17",
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withQuestion(args[0], flags, func(q *question) error { return q.logons(cmd.Context(), all, asJSON) })
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "also list Windows' own service and desktop logons")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a session")
	return cmd
}

// sessionRow is a session as scripts get it.
type sessionRow struct {
	Host       string   `json:"host"`
	User       string   `json:"user"`
	UserID     string   `json:"user_id,omitempty"`
	Type       string   `json:"type,omitempty"`
	Method     string   `json:"method,omitempty"`
	SourceIP   string   `json:"source_ip,omitempty"`
	SourceName string   `json:"source_name,omitempty"`
	Started    string   `json:"started,omitempty"`
	Ended      string   `json:"ended,omitempty"`
	Assumed    string   `json:"assumed,omitempty"`
	IDs        []string `json:"logon_ids,omitempty"`
	Records    []string `json:"records,omitempty"`
}

func rowOfSession(s *query.Session) *sessionRow {
	return &sessionRow{
		s.Host, s.User.String(), s.User.SID, s.Type, s.Method, s.SourceIP, s.SourceName,
		record.FormatTime(s.Started), record.FormatTime(s.Ended), s.Assumed.String(), s.IDs, s.Records,
	}
}

func (q *question) logons(ctx context.Context, all, asJSON bool) error {
	found, err := query.FindLogons(ctx, q.snapshot, q.coverage.Sources, q.Query(), all)
	if err != nil {
		return err
	}
	if asJSON {
		printEach(q.app, found.Sessions, false, func(s *query.Session) { q.printJSON(rowOfSession(s)) })
	} else {
		q.printSessions(found.Sessions...)
	}
	if err := q.out.Flush(); err != nil {
		return err
	}
	if len(found.Sessions)+found.Routine+found.Failed == 0 && q.Where != nil {
		_, err = q.find(ctx) // which names a misspelt field
	}
	if len(found.Sessions) == 0 {
		q.sayNone("session")
	}
	if found.Routine > 0 {
		q.say("left out: %s of Windows' own, which --all lists", words.Count(found.Routine, "session"))
	}
	if found.Failed > 0 {
		q.say("%s opened no session; `search` and `count` find them with --where 'event.action = logon and event.outcome = failure'",
			words.Count(found.Failed, "failed logon"))
	}
	return err
}

func (a *app) printSessions(sessions ...*query.Session) {
	header := []string{"START (UTC)", "END (UTC)", "HOST", "ACCOUNT", "TYPE", "FROM", "METHOD", "LOGON ID", "RECORD"}
	printList(a, sessions, false, header, func(s *query.Session) []string {
		row := []string{
			a.recorded(s.Started, s.Assumed), a.time(s.Ended), s.Host, s.User.String(), s.Type,
			strings.TrimSpace(s.SourceIP + " " + s.SourceName), s.Method, strings.Join(s.IDs, " "), cmp.Or(s.Records...),
		}
		for i := range row {
			row[i] = cmp.Or(words.Clip(row[i], 80), "-")
		}
		return row
	})
}
