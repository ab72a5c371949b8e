package artifact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/auditd"
	"github.com/daubert-dfir/daubert/internal/format/journal"
	"github.com/daubert-dfir/daubert/internal/format/syslog"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// The journal holds what a syslog daemon and auditd would write, so its entries are records of their kinds.
var _ = register(&Artifact{
	Name: "journal", Title: "systemd journal", Version: 1, Platform: Linux, Kinds: []*Kind{syslogKind, auditKind},
	Recognise: func(_ string, head []byte) bool { return journal.Is(head) },
	Promised: func(file string) bool {
		return strings.Contains(file, "log/journal/") && path.Ext(strings.TrimSuffix(file, "~")) == ".journal"
	},
	Parse:  journalParse,
	Reread: journalReread,
	Names:  journalHosts,
})

const journalAdvice = "collect it again, or look for the missing entries in auth.log, syslog and the other journal files"

func journalParse(ctx context.Context, in *Input, emit Emit) error {
	file, err := journal.Open(in.Data, in.Data.Size())
	if err != nil {
		return fmt.Errorf("%w: %s", err, journalAdvice)
	}
	tally, err := journalWalk(ctx, in, file, 0, in.Data.Size(), emit)
	read := fmt.Sprintf("%d of its %d entries were read: %s", tally.Entries, file.Entries, journalAdvice)
	switch {
	case err != nil:
	case file.Tail >= in.Data.Size():
		in.Damaged("it is cut short, and %s", read)
	case tally.Damage != 0:
		in.Damaged("it is damaged from offset %d, and %s", tally.Damage, read)
	case tally.Entries < file.Entries:
		in.Damaged("only %s", read)
	}
	if tally.Oversized > 0 {
		in.Note("fields of more than %d MiB, such as core dumps, were left out: %d", journal.MaxField>>20, tally.Oversized)
	}
	return err
}

// journalWalk hands the kernel's audit lines, each of which is an entry, to the reader that joins them into events.
func journalWalk(ctx context.Context, in *Input, file *journal.File, from, to int64, emit Emit) (tally journal.Tally, err error) {
	// systemd-journal-remote keeps other hosts' entries. Any other journal is its own host's, whatever that was called at the time.
	remote := journalIsRemote(in)
	auditLines := func(visit func(textlines.Line) error) (err error) {
		tally, err = file.Walk(from, to, func(e *journal.Entry) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if line := journalAuditLine(e, remote); line != "" {
				return visit(textlines.Line{Text: line, Offset: e.Offset, Length: e.Length})
			}
			return emit(journalRecord(in, e, remote))
		})
		return err
	}
	err = auditd.Read(auditLines, func(e *auditd.Event) error { return emit(auditRecord(e)) }, func(textlines.Line) {})
	return tally, err
}

func journalIsRemote(in *Input) bool { return strings.HasPrefix(path.Base(in.Path), "remote-") }

// journalAuditLine spells an entry as auditd would have, or gives "" for one that is no audit line.
func journalAuditLine(e *journal.Entry, remote bool) string {
	if e.Get("_TRANSPORT") != "audit" {
		return ""
	}
	micros, _ := strconv.ParseInt(e.Get("_SOURCE_REALTIME_TIMESTAMP"), 10, 64)
	millis := cmp.Or(micros, e.Time.UnixMicro()) / 1000
	lineType, fields, _ := strings.Cut(e.Get("MESSAGE"), " ")
	line := fmt.Sprintf("type=%s msg=audit(%d.%03d:%s): %s", lineType, millis/1000, millis%1000, e.Get("_AUDIT_ID"), fields)
	if remote {
		line = "node=" + e.Get("_HOSTNAME") + " " + line
	}
	if !auditd.IsLine(line) {
		return ""
	}
	return line
}

func journalMessage(e *journal.Entry) syslog.Entry {
	return syslog.Entry{
		Host: e.Get("_HOSTNAME"), Tag: cmp.Or(e.Get("SYSLOG_IDENTIFIER"), e.Get("_COMM")), PID: cmp.Or(e.Get("SYSLOG_PID"), e.Get("_PID")),
		Message: strings.TrimSpace(e.Get("MESSAGE")), MessageID: e.Get("MESSAGE_ID"),
	}
}

func journalRecord(in *Input, e *journal.Entry, remote bool) *record.Record {
	r, message := &record.Record{Kind: syslogKind.Name, Time: e.Time, Offset: e.Offset, Length: e.Length}, journalMessage(e)
	if remote {
		r.Host = syslogHost(message)
	}
	if severity, err := strconv.Atoi(e.Get("PRIORITY")); err == nil {
		facility, _ := strconv.Atoi(e.Get("SYSLOG_FACILITY"))
		message.Priority = strconv.Itoa(8*facility + severity)
	}
	values := syslogValues(message)
	values["unit"], values["executable"] = cmp.Or(e.Get("UNIT"), e.Get("USER_UNIT"), e.Get("_SYSTEMD_UNIT")), e.Get("_EXE")
	values["process_command"], values["process_uid"] = e.Get("_CMDLINE"), e.Get("_UID")
	values["session"], values["boot_id"] = e.Get("_AUDIT_SESSION"), e.Get("_BOOT_ID")
	textLogFields(&r.Fields, syslogKind.Fields, values, syslogNumbers)
	var details []string
	for _, field := range e.Fields {
		// Those with an underscore are journald's own notes on the process, and the rest what the program added.
		if !strings.HasPrefix(field.Name, "_") && !slices.Contains(journalOwnFields, field.Name) {
			details = append(details, field.Name+"="+field.Value)
		}
	}
	r.Fields.AddList("details", details)
	if slices.ContainsFunc(e.Fields, func(field journal.Field) bool { return field.Altered }) {
		r.Fields.AddBool("altered", true)
		in.Note("some entries were changed after they were written: they have the field altered")
	}
	return r
}

// journalOwnFields lists those that a record has under another name, or that only tell of the program's source code.
var journalOwnFields = strings.Fields(`MESSAGE MESSAGE_ID PRIORITY SYSLOG_FACILITY SYSLOG_IDENTIFIER SYSLOG_PID SYSLOG_TIMESTAMP SYSLOG_RAW
	UNIT USER_UNIT CODE_FILE CODE_LINE CODE_FUNC CODE_FUNCTION TID`)

// journalReread reads the one entry and, if that is an audit line, those around it.
func journalReread(ctx context.Context, in *Input, locator string) (found *record.Record, err error) {
	offset, err := strconv.ParseInt(locator, 10, 64)
	if err != nil || offset < 0 || offset > in.Data.Size() {
		return nil, ErrNoRecord
	}
	file, err := journal.Open(in.Data, in.Data.Size())
	if err != nil {
		return nil, err
	}
	find := func(from, to int64) error {
		found = nil
		_, err := journalWalk(ctx, in, file, from, to, func(r *record.Record) error {
			if r.Place() != locator {
				return nil
			}
			found = r.Keep()
			return ErrNoRecord
		})
		return err
	}
	if err = find(offset, offset+1); found != nil && found.Kind == auditKind.Name {
		err = find(offset-auditd.MaxGap, offset+auditd.MaxSpan)
	}
	if found != nil && errors.Is(err, ErrNoRecord) {
		return found, nil
	}
	return nil, cmp.Or(err, ErrNoRecord)
}

// journalled gives what a dated record has in common with its copy in the journal or in a text log, or "" for any other kind.
func journalled(r *record.Record) string {
	switch {
	case r.Time.IsZero():
	case r.Kind == auditKind.Name:
		return "\x00audit\x00" + r.Get("serial")
	case r.Kind == syslogKind.Name:
		// Not its process id, which only the journal knows of a program that gives none, as sudo does.
		return "\x00" + r.Get("process") + "\x00" + strings.TrimSpace(r.Get("message"))
	}
	return ""
}

// journalHosts looks at both ends of the file.
func journalHosts(_ context.Context, in *Input) (names HostNames, err error) {
	const sample = 256 << 10
	file, err := journal.Open(in.Data, in.Data.Size())
	if err != nil {
		return names, err
	}
	var first string
	enough := errors.New("enough")
	_, err = file.Walk(0, in.Data.Size(), func(e *journal.Entry) error {
		first = syslogHost(journalMessage(e))
		return enough
	})
	if !errors.Is(err, enough) {
		return names, err
	}
	names = HostNames{Latest: first, Own: !journalIsRemote(in)}
	_, err = file.Walk(min(file.Tail, in.Data.Size())-sample, in.Data.Size(), func(e *journal.Entry) error {
		names.Latest, names.At, names.Locale.Dated = cmp.Or(syslogHost(journalMessage(e)), names.Latest), e.Time, e.Time
		return nil
	})
	if first != "" && first != names.Latest {
		names.Earlier = []string{first}
	}
	return names, err
}
