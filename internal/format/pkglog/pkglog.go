// Package pkglog reads the logs of Debian's package tools: dpkg.log and apt's history.log.
package pkglog

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// Entry is a line of dpkg's or a run of apt's.
type Entry struct {
	Offset, Length int64
	// Clock holds the digits of the host's local time.
	Clock  time.Time
	Action string
	// Message is dpkg's line after its stamp.
	Message, Version string
	Command, User    string
	Error            string
	// These name packages, without their architecture.
	Installed, Upgraded, Removed []string
}

// Run is the Action of all of apt's entries.
const Run = "apt"

var (
	dpkgActions = strings.Fields("startup status install upgrade configure trigproc disappear remove purge conffile")
	aptLine     = regexp.MustCompile(`^([A-Z][\w-]+): (.*)`)
	aptPackage  = regexp.MustCompile(`([^\s:,]+)(?::\w+)? \([^)]*\)`)
)

const aptStart = "Start-Date: "

// Resembles reports whether these first lines of a file are those of either log.
func Resembles(lines []string) bool {
	first := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if first < 0 {
		return false
	}
	_, found := start(lines[first])
	return found
}

// start reads a line that begins an entry.
func start(line string) (e Entry, found bool) {
	rest, byApt := strings.CutPrefix(line, aptStart)
	words := strings.Fields(rest)
	if len(words) < 2 {
		return e, false
	}
	clock, err := time.Parse(time.DateTime, words[0]+" "+words[1])
	if words = words[2:]; byApt || err != nil {
		return Entry{Clock: clock, Action: Run}, err == nil
	}
	if len(words) < 3 || !slices.Contains(dpkgActions, words[0]) {
		return e, false
	}
	e = Entry{Clock: clock, Action: words[0], Message: strings.Join(words, " ")}
	if list := e.listFor(e.Action); list != nil && len(words) == 4 {
		name, _, _ := strings.Cut(words[1], ":")
		*list, e.Version = []string{name}, words[3]
		if e.Version == "<none>" {
			e.Version = words[2]
		}
	}
	return e, true
}

func (e *Entry) listFor(action string) *[]string {
	switch strings.ToLower(action) {
	case "install", "reinstall":
		return &e.Installed
	case "upgrade", "downgrade":
		return &e.Upgraded
	case "remove", "purge":
		return &e.Removed
	}
	return nil
}

// continueWith reads a further line of one of apt's runs.
func (e *Entry) continueWith(line string) bool {
	found := aptLine.FindStringSubmatch(line)
	if found == nil || e.Action != Run || strings.HasPrefix(line, aptStart) {
		return false
	}
	switch name, value := found[1], strings.TrimSpace(found[2]); name {
	case "Commandline":
		e.Command = value
	case "Requested-By":
		e.User, _, _ = strings.Cut(value, " (")
	case "Error":
		e.Error = value
	default:
		for _, named := range aptPackage.FindAllStringSubmatch(value, -1) {
			if list := e.listFor(name); list != nil {
				*list = append(*list, named[1])
			}
		}
	}
	return true
}

// Read visits the entries in order, and gives stray any other line.
func Read(lines textlines.Source, visit func(Entry) error, stray func(textlines.Line)) error {
	var entry Entry
	flush := func() error {
		done := entry
		if entry = (Entry{}); done.Length == 0 {
			return nil
		}
		return visit(done)
	}
	err := lines(func(line textlines.Line) error {
		if strings.TrimSpace(line.Text) == "" {
			return nil
		}
		next, starts := start(line.Text)
		if !starts && entry.Length < textlines.MaxLength && entry.continueWith(line.Text) {
			entry.Length = line.Offset + line.Length - entry.Offset
			return nil
		}
		if err := flush(); err != nil {
			return err
		}
		if starts {
			entry = next
			entry.Offset, entry.Length = line.Offset, line.Length
		} else {
			stray(line)
		}
		return nil
	})
	if flushErr := flush(); flushErr != nil {
		return flushErr
	}
	return err
}
