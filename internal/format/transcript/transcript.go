// Package transcript reads PowerShell's transcripts. Their headings are translated, so a value is known by its form and place.
package transcript

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// Session is what a transcript's header says.
type Session struct{ User, RunAs, Machine, Application, PID, Version, Build string }

// Entry is a header, or a command with what it printed.
type Entry struct {
	Offset, Length int64
	Session
	IsHeader bool
	// Clock holds the digits of the last stamp, in local time. Stamped says that this is the entry's own.
	Clock   time.Time
	Stamped bool
	// Command is empty for text that follows no prompt.
	Directory, Command, Output string
}

// MaxOutput is about how much of a command's output one entry holds. More goes into further entries.
const MaxOutput = 32 << 10

var (
	// ErrNoHeader means that the text is no transcript.
	ErrNoHeader = errors.New("it has no header with a start time between two lines of asterisks, as a transcript has")
	// ErrCut means that the file ends inside a header.
	ErrCut = errors.New("it is cut off inside a header")

	stamp   = regexp.MustCompile(`^[^:：]{1,60}[:：]\s*(\d{14})\s*$`)
	machine = regexp.MustCompile(`^(\S+) \((?:Microsoft Windows|Unix)`)
	prompt  = regexp.MustCompile(`^(?:\[[^\]]+\]: ?)*PS(?: ([^>]*))?>+ ?(.*)`)
	// PowerShell writes these of its own accord, after a prompt.
	notTyped = regexp.MustCompile(`^(?:TerminatingError|CommandInvocation|ParameterBinding)\(|^\$global:\?$`)
)

func isRule(line string) bool { return strings.TrimSpace(line) == "**********************" }

// Resembles reports whether these first lines of a file are a transcript's.
func Resembles(lines []string) bool {
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	return len(lines) > 2 && isRule(lines[0]) && strings.Contains(lines[1], "PowerShell") && stamp.MatchString(lines[2])
}

type reader struct {
	visit func(Entry) error
	// next has what the headers so far say of the next entry.
	next, open Entry
	output     []string
	// block holds a rule and the lines after it, for as long as they may be a header.
	block   []textlines.Line
	running bool
}

// Read visits the entries in order.
func Read(lines textlines.Source, visit func(Entry) error) error {
	r := &reader{visit: visit}
	err := lines(r.take)
	if !textlines.ReachedEnd(err) {
		return err
	}
	if r.stampAt() > 0 {
		err, r.block = cmp.Or(err, ErrCut), nil
	}
	if failed := cmp.Or(r.release(), r.flush()); failed != nil {
		return failed
	}
	if r.next.Clock.IsZero() {
		return cmp.Or(err, ErrNoHeader)
	}
	return err
}

// stampAt gives the place of the block's stamp, which a title may come before, or -1.
func (r *reader) stampAt() int {
	return slices.IndexFunc(r.block[:min(len(r.block), 3)], func(line textlines.Line) bool { return stamp.MatchString(line.Text) })
}

func (r *reader) take(line textlines.Line) error {
	switch rule := isRule(line.Text); {
	case rule && r.stampAt() > 0:
		return r.header(line)
	case rule:
		err := r.release()
		r.block = append(r.block, line)
		return err
	case len(r.block) == 0:
		return r.body(line)
	case strings.TrimSpace(line.Text) == "":
		return nil
	}
	r.block = append(r.block, line)
	if len(r.block) >= 3 && r.stampAt() < 0 || line.Offset-r.block[0].Offset > textlines.MaxLength {
		return r.release()
	}
	return nil
}

// release takes a block that is no header for a program's output.
func (r *reader) release() (err error) {
	for i := 0; i < len(r.block) && err == nil; i++ {
		err = r.body(r.block[i])
	}
	r.block = nil
	return err
}

// header reads a block that has a stamp: a command's time, a transcript's start, or its end.
func (r *reader) header(rule textlines.Line) error {
	at, block := r.stampAt(), r.block
	clock, err := time.Parse("20060102150405", stamp.FindStringSubmatch(block[at].Text)[1])
	if err != nil {
		return r.release()
	}
	if err := r.flush(); err != nil {
		return err
	}
	r.block, r.next.Clock, r.next.Stamped = nil, clock, at == 1
	if at == 1 {
		return nil
	}
	// The least header has only a title and a stamp, as the end has.
	if r.running = len(block) > at+1 || !r.running; !r.running {
		return nil
	}
	r.next.Session = sessionOf(block[at+1:])
	start := block[0].Offset
	return r.visit(Entry{
		Offset: start, Length: rule.Offset + rule.Length - start, Session: r.next.Session, IsHeader: true, Clock: clock, Stamped: true,
	})
}

func valueOf(line string) string {
	i := strings.IndexAny(line, ":：")
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(line[max(i, 0):], ":"), "："))
}

// sessionOf reads the users, then the machine, the application and its id, and then PowerShell's table of versions.
func sessionOf(lines []textlines.Line) (s Session) {
	var users, application []string
	for _, line := range lines {
		switch value := valueOf(line.Text); {
		case strings.HasPrefix(line.Text, "PSVersion:"):
			s.Version = value
		case strings.HasPrefix(line.Text, "BuildVersion:"):
			s.Build = value
		case s.Version != "":
		case s.Machine != "":
			application = append(application, line.Text)
		case machine.MatchString(value):
			s.Machine = machine.FindStringSubmatch(value)[1]
		default:
			users = append(users, value)
		}
	}
	users = append(users, "", "")
	s.User, s.RunAs = users[0], users[1]
	if last := len(application) - 1; last > 0 && strings.Trim(valueOf(application[last]), "0123456789") == "" {
		s.PID, application = valueOf(application[last]), application[:last]
	}
	s.Application = valueOf(strings.Join(application, "\n"))
	return s
}

func (r *reader) body(line textlines.Line) error {
	if strings.TrimSpace(line.Text) == "" || r.next.Clock.IsZero() {
		return nil
	}
	typed := prompt.FindStringSubmatch(line.Text)
	isCommand := typed != nil && strings.TrimSpace(typed[2]) != "" && !notTyped.MatchString(typed[2])
	if isCommand || r.open.Length > MaxOutput {
		if err := r.flush(); err != nil {
			return err
		}
	}
	if r.open.Length == 0 {
		r.open, r.next.Stamped = r.next, false
		r.open.Offset = line.Offset
	}
	r.open.Length = line.Offset + line.Length - r.open.Offset
	more, continues := strings.CutPrefix(line.Text, ">> ")
	switch {
	case isCommand:
		r.open.Directory, r.open.Command = typed[1], strings.TrimSpace(typed[2])
	case continues && r.open.Command != "" && r.output == nil && !notTyped.MatchString(more):
		r.open.Command += "\n" + more
	default:
		r.output = append(r.output, line.Text)
	}
	return nil
}

func (r *reader) flush() error {
	done := r.open
	done.Output = strings.Join(r.output, "\n")
	if r.open, r.output = (Entry{}), nil; done.Length == 0 {
		return nil
	}
	return r.visit(done)
}
