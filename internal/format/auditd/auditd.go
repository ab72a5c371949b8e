// Package auditd reads the Linux audit log, raw or enriched, and joins each event's lines.
package auditd

import (
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

const (
	// MaxGap is how far apart, in bytes, two lines of one event may start. Other events' lines can lie between.
	MaxGap = 64 << 10
	// MaxSpan is the most bytes that one event covers; later lines start another.
	MaxSpan = 16 << 20
)

// Pair is one field, unquoted and decoded. The names that auditd resolved are in capitals: UID beside uid.
type Pair struct{ Name, Value string }

// Line is one audit record.
type Line struct {
	Type  string
	Pairs []Pair
}

// Event is the lines that share a time and a serial number.
type Event struct {
	Offset, Length int64
	Node           string
	Time           time.Time
	Serial         uint64
	Lines          []Line

	id       string
	lastLine int64
}

var header = regexp.MustCompile(`^(?:node=(\S+) )?type=(\S+) msg=audit\((\d{1,11})\.(\d{3}):(\d{1,19})\) ?: ?`)

// IsLine reports whether text starts as an audit record does.
func IsLine(text string) bool { return header.MatchString(text) }

// Read visits the events in the order of their first lines, and gives stray any other line.
func Read(lines textlines.Source, visit func(*Event) error, stray func(textlines.Line)) error {
	var queue []*Event
	open := map[string]*Event{}
	closed := func(e *Event, offset int64) bool { return offset-e.lastLine > MaxGap || offset-e.Offset > MaxSpan }
	var visitErr error
	flush := func(offset int64) error {
		for ; visitErr == nil && len(queue) > 0 && closed(queue[0], offset); queue = queue[1:] {
			if open[queue[0].id] == queue[0] {
				delete(open, queue[0].id)
			}
			visitErr = visit(queue[0])
		}
		return visitErr
	}
	err := lines(func(line textlines.Line) error {
		found := header.FindStringSubmatch(line.Text)
		if found == nil {
			// ausearch puts these between events.
			if text := strings.TrimSpace(line.Text); text != "" && text != "----" && !strings.HasPrefix(text, "time->") {
				stray(line)
			}
			return nil
		}
		id := found[1] + " " + found[3] + found[4] + " " + found[5]
		event := open[id]
		if event == nil || closed(event, line.Offset) {
			milliseconds, _ := strconv.ParseInt(found[3]+found[4], 10, 64)
			serial, _ := strconv.ParseUint(found[5], 10, 64)
			event = &Event{Offset: line.Offset, Node: found[1], Time: time.UnixMilli(milliseconds).UTC(), Serial: serial, id: id}
			open[id] = event
			queue = append(queue, event)
		}
		event.Lines = append(event.Lines, Line{found[2], appendPairs(nil, found[2], line.Text[len(found[0]):], true)})
		event.Length, event.lastLine = line.Offset+line.Length-event.Offset, line.Offset
		return flush(line.Offset)
	})
	if flushErr := flush(1 << 62); flushErr != nil {
		return flushErr
	}
	return err
}

// Values that could hold a space or a quote are written in hexadecimal, without quotes.
var encoded = map[string]bool{
	"acct": true, "cmd": true, "comm": true, "cwd": true, "data": true, "dir": true, "exe": true, "file": true, "key": true,
	"name": true, "ocomm": true, "path": true, "proctitle": true, "watch": true, "grp": true, "new_group": true,
}

// appendPairs splits text into fields. A program's own fields lie one level down, in msg='...'.
func appendPairs(pairs []Pair, lineType, text string, outer bool) []Pair {
	const separators = " \x1d" // the second comes before the enriched fields
	for text != "" {
		end := strings.IndexAny(text, separators+"=")
		if end < 0 {
			break
		}
		name, isPair := strings.TrimLeft(text[:end], "("), text[end] == '='
		text = text[end+1:]
		if !isPair {
			continue
		}
		var value string
		switch {
		case strings.HasPrefix(text, `"`):
			value, text, _ = strings.Cut(text[1:], `"`)
		case strings.HasPrefix(text, "{"):
			value, text, _ = strings.Cut(text[1:], "}")
			value = strings.TrimSpace(value)
		case outer && strings.HasPrefix(text, "'"):
			// A quoted value inside may hold an apostrophe, so the last one closes.
			raw, _, _ := strings.Cut(text, "\x1d")
			if end = strings.LastIndexByte(raw, '\''); end == 0 {
				end = len(raw)
			}
			pairs = appendPairs(pairs, lineType, text[1:end], false)
			text = text[min(end+1, len(text)):]
			// With no closing quote nothing is left, and with one, no other follows: the work stays linear.
			continue
		default:
			if end = strings.IndexAny(text, separators); end < 0 {
				end = len(text)
			}
			value, text = text[:end], text[end:]
			if encoded[name] || lineType == "EXECVE" && argumentNumber(name) >= 0 {
				if plain, err := hex.DecodeString(value); err == nil {
					value = string(plain)
				}
			} else if !outer {
				// Older PAM writes "(hostname=h, addr=a, terminal=t res=success)".
				value = strings.TrimSuffix(value, ",")
				if name == "res" {
					value = strings.TrimSuffix(value, ")")
				}
			}
		}
		pairs = append(pairs, Pair{name, value})
	}
	return pairs
}

// argumentNumber gives 1 for "a1" and for its pieces, such as "a1[0]", and -1 for any other name.
func argumentNumber(name string) int {
	name, _, _ = strings.Cut(name, "[")
	if digits, ok := strings.CutPrefix(name, "a"); ok {
		if n, err := strconv.Atoi(digits); err == nil {
			return n
		}
	}
	return -1
}
