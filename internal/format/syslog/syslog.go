// Package syslog reads the text logs that syslog daemons write.
package syslog

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// Stamp is a line's time as written.
type Stamp struct {
	Text string
	// Clock holds the stamp's fields. Its year is 2000, a leap year, unless HasYear; it is in UTC unless HasZone.
	Clock            time.Time
	HasYear, HasZone bool
}

// Entry is one message. Text before a file's first stamp is an entry with only a Message.
type Entry struct {
	Offset, Length int64
	Stamp          Stamp
	// Priority is the number between angle brackets, if the line has one.
	Priority       string
	Host, Tag      string
	PID            string
	MessageID      string
	StructuredData string
	Message        string
}

// Read visits the messages in order. A line with no stamp continues the message before it.
func Read(lines textlines.Source, visit func(Entry) error) error {
	var entry Entry
	var more strings.Builder
	flush := func() error {
		if entry.Length == 0 {
			return nil
		}
		entry.Message += more.String()
		done := entry
		entry = Entry{}
		more.Reset()
		return visit(done)
	}
	err := lines(func(line textlines.Line) error {
		if strings.TrimSpace(line.Text) == "" {
			return nil
		}
		next, stamped := ParseLine(line.Text)
		if !stamped && entry.Length > 0 && entry.Length < textlines.MaxLength {
			more.WriteString("\n" + line.Text)
			entry.Length = line.Offset + line.Length - entry.Offset
			return nil
		}
		if err := flush(); err != nil {
			return err
		}
		entry = next
		entry.Offset, entry.Length = line.Offset, line.Length
		return nil
	})
	// What was read before a failure is kept.
	if flushErr := flush(); flushErr != nil {
		return flushErr
	}
	return err
}

// ParseLine splits a line that starts with a traditional, RFC 3339 or RFC 5424 header.
func ParseLine(text string) (entry Entry, stamped bool) {
	rest, structured := text, false
	if end := strings.IndexByte(rest[:min(len(rest), 5)], '>'); end > 1 && rest[0] == '<' && isNumber(rest[1:end]) {
		entry.Priority = rest[1:end]
		rest, structured = strings.CutPrefix(rest[end+1:], "1 ")
	}
	if entry.Stamp, stamped = parseStamp(rest); !stamped {
		return Entry{Message: text}, false
	}
	rest = rest[len(entry.Stamp.Text):]
	switch {
	case structured:
		entry.splitStructured(strings.TrimPrefix(rest, " "))
	case strings.HasPrefix(rest, ":"):
		entry.Message = strings.TrimSpace(rest[1:])
	default:
		entry.splitTraditional(strings.TrimLeft(rest, " \t"))
	}
	return entry, true
}

func isNumber(text string) bool {
	_, err := strconv.ParseUint(text, 10, 64)
	return err == nil
}

// parseStamp reads the stamp at the start of text.
func parseStamp(text string) (Stamp, bool) {
	if len(text) < len("Jan 2 15:04:05") {
		return Stamp{}, false
	}
	if text[4] == '-' {
		word, _, _ := strings.Cut(text, " ")
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
			if clock, err := time.Parse(layout, word); err == nil {
				_, zone := clock.Zone()
				// Parse gives the examiner's own zone, with its summer time, when the offsets agree.
				return Stamp{word, clock.In(time.FixedZone("", zone)), true, strings.Contains(layout, "Z")}, true
			}
		}
		return Stamp{}, false
	}
	colon := strings.IndexByte(text[:min(len(text), 15)], ':')
	if text[3] != ' ' || colon < 0 || len(text) < colon+6 {
		return Stamp{}, false
	}
	end := colon + 6
	if end < len(text) && text[end] == '.' {
		end = len(text) - len(strings.TrimLeft(text[end+1:], "0123456789"))
	}
	if clock, err := time.Parse("Jan _2 15:04:05", text[:end]); err == nil {
		return Stamp{Text: text[:end], Clock: clock.AddDate(2000, 0, 0)}, true
	}
	clock, err := time.Parse("Jan _2 2006 15:04:05", text[:end])
	return Stamp{Text: text[:end], Clock: clock, HasYear: true}, err == nil
}

// splitTraditional reads "HOST TAG[PID]: MESSAGE", of which the host or the tag may be missing.
func (e *Entry) splitTraditional(text string) {
	word, rest, _ := strings.Cut(text, " ")
	if !strings.HasSuffix(word, ":") {
		if !isLevel(word) { // which ChromeOS puts in place of the host
			e.Host = word
		}
		text = rest
		word, rest, _ = strings.Cut(text, " ")
		// BusyBox puts "facility.level" after the host.
		if _, level, _ := strings.Cut(word, "."); levels[level] {
			text = rest
			word, rest, _ = strings.Cut(text, " ")
		}
	}
	tag, tagged := strings.CutSuffix(word, ":")
	if open := strings.LastIndexByte(tag, '['); open > 0 && strings.HasSuffix(tag, "]") && isNumber(tag[open+1:len(tag)-1]) {
		tag, e.PID, tagged = tag[:open], tag[open+1:len(tag)-1], true
	}
	e.Message = text
	if tagged {
		e.Tag, e.Message = tag, strings.TrimLeft(rest, " ")
	}
}

// isLevel goes by capitals, since a host may be named "info".
func isLevel(word string) bool { return word == strings.ToUpper(word) && levels[strings.ToLower(word)] }

var levels = map[string]bool{
	"emerg": true, "alert": true, "crit": true, "err": true, "warn": true, "warning": true, "notice": true, "info": true, "debug": true,
	"error": true,
}

// splitStructured reads what follows the stamp in RFC 5424.
func (e *Entry) splitStructured(text string) {
	for _, part := range []*string{&e.Host, &e.Tag, &e.PID, &e.MessageID} {
		if *part, text, _ = strings.Cut(text, " "); *part == "-" {
			*part = ""
		}
	}
	end := 0
	if strings.HasPrefix(text, "[") {
		for quoted := false; end < len(text); end++ {
			if text[end] == '\\' {
				end++
			} else if text[end] == '"' {
				quoted = !quoted
			} else if !quoted && text[end] == ' ' && text[end-1] == ']' {
				break
			}
		}
		end = min(end, len(text))
		e.StructuredData = text[:end]
	} else if strings.HasPrefix(text, "-") {
		end = 1
	}
	e.Message = strings.TrimLeft(text[end:], " \ufeff")
}

// Resembles reports whether lines are a syslog's even though nothing else says so. Other programs'
// logs start with stamps too, but do not go on with a host and a tag that has a process id.
func Resembles(lines []string) bool {
	filled, tagged, certain := 0, 0, false
	for _, line := range lines {
		if strings.TrimSpace(line) == "" {
			continue
		}
		filled++
		entry, ok := ParseLine(line)
		if ok && entry.Tag != "" && isHostName(entry.Host) {
			tagged++
			telling := entry.PID != "" || entry.Priority != "" || entry.Tag == "kernel" || entry.Tag == "sudo"
			certain = certain || telling
		}
	}
	return certain && 2*tagged >= filled
}

func isHostName(name string) bool {
	name = strings.ToLower(name)
	plain := name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789.-_:") == ""
	return plain && !levels[name] && !slices.Contains([]string{"trace", "fatal"}, name)
}
