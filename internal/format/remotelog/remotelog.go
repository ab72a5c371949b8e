// Package remotelog reads the logs of remote access tools: AnyDesk, TeamViewer and Splashtop. None of them is documented.
package remotelog

import (
	"cmp"
	"maps"
	"regexp"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/syslog"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// Event is what an entry tells, if that is known.
type Event string

// The events.
const (
	// Request is another machine's call, which may or may not have been let in.
	Request  Event = "request"
	Session  Event = "session"
	Refused  Event = "refused"
	Ended    Event = "ended"
	Outgoing Event = "outgoing"
	// FileReceived and FileSent are as this host sees them. Transfer is one that names no file, or no result.
	FileReceived Event = "file_received"
	FileSent     Event = "file_sent"
	Transfer     Event = "transfer"
)

// Entry is one stamped line, with the lines that continue it.
type Entry struct {
	Offset, Length int64
	Stamp          syslog.Stamp
	// Zone is the offset that the log last gave for its local stamps, or nil.
	Zone *time.Location
	// End is when a listed session ended.
	End    time.Time
	Event  Event
	Values map[string]string
}

// Tool is one product's logs.
type Tool struct {
	Name    string
	layouts []layout
	// phrases explain a message. The first that matches applies.
	phrases []phrase
	// banner matches the first of the lines that the tool writes as it starts, which belong to no entry.
	banner *regexp.Regexp
}

// layout is one form of line. Its pattern's groups are named for their values.
type layout struct {
	pattern *regexp.Regexp
	// clock is the stamp's form. It is empty for syslog's, which has no year.
	clock string
	utc   bool
	// event, if set, makes the line a row of a list, which no other line continues or explains.
	event func(values map[string]string) Event
}

// phrase is a message that tells an event, or only who is at the other end.
type phrase struct {
	event Event
	// cue spares most lines the pattern.
	cue     string
	pattern *regexp.Regexp
}

func says(event Event, cue, pattern string) phrase {
	return phrase{event, cue, regexp.MustCompile(pattern)}
}

// groups adds a match's named groups to values.
func groups(pattern *regexp.Regexp, text string, values map[string]string) bool {
	match := pattern.FindStringSubmatch(text)
	for i, value := range match {
		if name := pattern.SubexpNames()[i]; name != "" && value != "" {
			values[name] = strings.TrimSpace(value)
		}
	}
	return match != nil
}

// Resembles reports whether these first lines of a file, none of them blank, are the tool's.
func (t *Tool) Resembles(lines []string) bool {
	for _, line := range lines {
		// Other programs also start a line with a level and a stamp.
		if e, l := t.start(line); l != nil {
			return l.event != nil || e.Values["component"] != ""
		}
		if !t.isBanner(lines[0]) {
			break
		}
	}
	return false
}

func (t *Tool) isBanner(line string) bool { return t.banner != nil && t.banner.MatchString(line) }

func (t *Tool) start(line string) (Entry, *layout) {
	for i, l := range t.layouts {
		e := Entry{Values: map[string]string{}}
		if !groups(l.pattern, line, e.Values) {
			continue
		}
		stamp := strings.Join(strings.Fields(e.Values["stamp"]), " ")
		if l.clock == "" {
			parsed, stamped := syslog.ParseLine(line)
			if e.Stamp = parsed.Stamp; stamped {
				return e, &t.layouts[i]
			}
		} else if clock, err := time.Parse(l.clock, stamp); err == nil {
			e.Stamp = syslog.Stamp{Text: stamp, Clock: clock, HasYear: true, HasZone: l.utc}
			e.End, _ = time.Parse(l.clock, e.Values["end"]) // most lines have none
			return e, &t.layouts[i]
		}
	}
	return Entry{}, nil
}

// maxContinued bounds an entry. Lines past it are strays.
const maxContinued = 64 << 10

// Read visits the entries in order, and gives stray any other line.
func (t *Tool) Read(lines textlines.Source, visit func(Entry) error, stray func(textlines.Line)) error {
	var open Entry
	var other peer
	var zone *time.Location
	var inBanner bool
	flush := func() error {
		done := open
		if open = (Entry{}); done.Length == 0 {
			return nil
		}
		done.Zone = zone
		return visit(done)
	}
	err := lines(func(line textlines.Line) error {
		if strings.TrimSpace(line.Text) == "" {
			return nil
		}
		e, l := t.start(line.Text)
		isText := l == nil && !stampLike.MatchString(line.Text)
		inBanner = t.isBanner(line.Text) || inBanner && isText
		if isText && !inBanner && open.Length > 0 && open.Length < maxContinued {
			open.Values["message"] += "\n" + strings.TrimRight(line.Text, " \t")
			open.Length = line.Offset + line.Length - open.Offset
			return nil
		}
		if err := flush(); err != nil {
			return err
		}
		e.Offset, e.Length = line.Offset, line.Length
		switch {
		case inBanner:
			zone = cmp.Or(ZoneIn(line.Text), zone)
		case l == nil:
			stray(line)
		case l.event != nil:
			e.Event = l.event(e.Values)
			return visit(e)
		default:
			t.explain(&e, &other)
			open = e
		}
		return nil
	})
	return cmp.Or(flush(), err)
}

// stampLike matches an entry whose stamp was not understood, which must not pass for more of the one before.
var stampLike = regexp.MustCompile(`^.{0,40}\b\d\d?:\d\d:\d\d(?:[^:\w]|$)`)

// peer is what the lines so far have told of the other machine.
type peer struct {
	values   map[string]string
	outgoing bool
	// at is when it was last heard of, and admitted that it was let in.
	at       time.Time
	admitted bool
}

// These mark the first line of a call, and are no entry's event.
const (
	callIn  Event = "call in"
	callOut Event = "call out"
	// addressed gives the address of a session that has begun.
	addressed Event = "addressed"
)

// A call's lines follow each other within this time, unless it was let in. That allows for a person to answer it.
const callDelay = 10 * time.Minute

// explain gives an entry its event, and the peer that the lines before it name.
func (t *Tool) explain(e *Entry, other *peer) {
	for _, p := range t.phrases {
		found := map[string]string{}
		if !strings.Contains(e.Values["message"], p.cue) || !groups(p.pattern, e.Values["message"], found) {
			continue
		}
		e.Event = other.learn(p.event, e.Stamp.Clock, found)
		if e.Event != "" {
			maps.Copy(e.Values, other.values)
		}
		maps.Copy(e.Values, found)
		return
	}
}

func (p *peer) learn(event Event, at time.Time, found map[string]string) Event {
	differs := func(name string) bool {
		return found[name] != "" && p.values[name] != "" && found[name] != p.values[name]
	}
	lapsed := !p.admitted && at.Sub(p.at) > callDelay || at.Sub(p.at).Abs() > 24*time.Hour
	if event == callIn || event == callOut || p.values == nil || lapsed || differs("peer_id") || differs("peer_name") {
		*p = peer{values: map[string]string{}, outgoing: event == callOut}
	}
	p.at = at
	for _, name := range []string{"peer_id", "peer_name", "peer_ip"} {
		p.values[name] = cmp.Or(found[name], p.values[name])
	}
	isOfCall := event == Request || event == Session || event == addressed
	switch {
	case event == callIn, event == callOut, p.outgoing && (event == Refused || event == Ended):
		return ""
	case p.outgoing && isOfCall:
		return Outgoing
	case event == addressed && p.admitted:
		return Session
	case event == addressed:
		return ""
	}
	p.admitted = event == Session || p.admitted && event != Ended
	return event
}
