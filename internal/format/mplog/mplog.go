// Package mplog picks the telling entries out of Microsoft Defender's support log.
package mplog

import (
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// Event says what an entry is about.
type Event string

// The events.
const (
	Detection   Event = "detection"
	Remediation Event = "remediation"
	Removal     Event = "removal"
	Blocked     Event = "blocked"
	Denied      Event = "denied"
	Exclusion   Event = "exclusion"
	Process     Event = "process"
	Behaviour   Event = "behaviour"
	CommandLine Event = "command_line"
	Flagged     Event = "flagged_file"
	CloudQuery  Event = "cloud_query"
	Renamed     Event = "original_name"
)

// Entry is one event about one resource. Values are keyed as the patterns' groups are named.
type Entry struct {
	Event          Event
	Offset, Length int64
	// Line is the offset of the line that tells this entry from others, and Ordinal its place in that line.
	Line    int64
	Ordinal int
	// Time is zero for a line with no stamp; After is then the last stamp before it.
	Time, After time.Time
	// NoZone is set when the stamp names no time zone and was read as UTC.
	NoZone bool
	Values map[string]string
}

// Read visits the entries in file order.
func Read(lines textlines.Source, visit func(Entry) error) error {
	r := &reader{visit: visit}
	return lines(r.line)
}

type reader struct {
	visit     func(Entry) error
	last      time.Time
	noZone    bool
	excluding string // the type of the exclusions that are being listed
	telemetry *Entry
	actions   *Entry
}

// cutStamp splits the stamp from the start of a line.
func cutStamp(text string) (at time.Time, noZone bool, rest string, ok bool) {
	if len(text) < 19 || text[4] != '-' || text[10] != 'T' {
		return time.Time{}, false, text, false
	}
	stamp, rest, _ := strings.Cut(text, " ")
	if at, err := time.Parse(time.RFC3339, stamp); err == nil {
		return at.UTC(), false, rest, true
	}
	if at, err := time.Parse("2006-01-02T15:04:05", stamp); err == nil {
		return at, true, rest, true
	}
	return time.Time{}, false, text, false
}

// Stamped reports whether a line starts with a stamp as Defender writes it.
func Stamped(text string) bool {
	_, _, _, ok := cutStamp(text)
	return ok
}

func (r *reader) line(line textlines.Line) error {
	entry := Entry{Offset: line.Offset, Length: line.Length, Line: line.Offset}
	at, noZone, text, stamped := cutStamp(strings.TrimRight(line.Text, " \t"))
	if stamped {
		r.last, r.noZone, r.excluding, r.actions = at, noZone, "", nil
		entry.Time, entry.NoZone = at, noZone
	} else {
		entry.After, entry.NoZone = r.last, r.noZone
		if used, err := r.blockLine(entry, text); used {
			return err
		}
	}
	event, values := match(text)
	if event == "" {
		return nil
	}
	entry.Event = event
	return r.visitResources(entry, values)
}

// visitResources gives an entry for each resource that a line lists.
func (r *reader) visitResources(entry Entry, values map[string]string) error {
	for i, each := range spread(values) {
		entry.Ordinal, entry.Values = i, each
		if err := r.visit(entry); err != nil {
			return err
		}
	}
	return nil
}

var (
	exclusionHeadings = map[string]string{
		"Process Exclusions:": "process", "Path Exclusions:": "path", "Ext Exclusions:": "extension", "Temp Exclusions:": "temporary",
	}
	telemetryKeys = map[string]string{
		"ImagePath": "path", "ProcessID": "pid", "TelemetryName": "behaviour", "SignatureID": "signature_id", "TargetFileName": "resource",
	}
	actionKeys = map[string]string{"Threat Name": "threat", "File to act on SHA1": "sha1", "File owner": "owner"}
)

// blockLine follows the blocks of lines that have no stamps, and reports whether text belonged to one.
func (r *reader) blockLine(entry Entry, text string) (bool, error) {
	if text == "" {
		return true, nil
	}
	if r.excluding != "" && (text[0] == ' ' || text[0] == '\t') {
		entry.Event = Exclusion
		entry.Values = map[string]string{"exclusion_type": r.excluding, "exclusion": strings.TrimSpace(text)}
		return true, r.visit(entry)
	}
	r.excluding = exclusionHeadings[text]
	key, value, _ := strings.Cut(text, ":")
	end := entry.Offset + entry.Length
	switch {
	case text == "BEGIN BM telemetry":
		r.telemetry = &Entry{Event: Behaviour, Offset: entry.Offset, Line: entry.Line, Values: map[string]string{}}
	case text == "END BM telemetry" && r.telemetry != nil:
		block := *r.telemetry
		block.Length, r.telemetry = end-block.Offset, nil
		return true, r.visit(block)
	case r.telemetry != nil && telemetryKeys[key] != "":
		r.telemetry.Values[telemetryKeys[key]] = value
	case r.telemetry != nil && key == "ProcessCreationTime":
		ticks, _ := strconv.ParseUint(value, 10, 61)
		r.telemetry.Time = wintype.Filetime(ticks)
	case r.telemetry != nil && key == "Taint Info":
		_, parents, _ := strings.Cut(value, "; Parents: ")
		if found := firstParent.FindStringSubmatch(parents); found != nil {
			r.telemetry.Values["parent"] = found[1]
		}
	case text == "Beginning threat actions":
		r.actions = &Entry{Offset: entry.Offset, Values: map[string]string{}}
	case r.actions != nil && actionKeys[key] != "":
		r.actions.Values[actionKeys[key]] = value
	case r.actions != nil && strings.HasPrefix(text, "Action "):
		values := groups(actionLine, text)
		if values == nil {
			return true, nil
		}
		for name, value := range r.actions.Values {
			values[name] = value
		}
		// The hash and owner belong to this resource alone.
		r.actions.Values = map[string]string{"threat": values["threat"]}
		entry.Event, entry.Offset, entry.Length = Removal, r.actions.Offset, end-r.actions.Offset
		return true, r.visitResources(entry, values)
	default:
		return false, nil
	}
	return true, nil
}
