// Package history reads the command histories of PowerShell, bash and zsh.
package history

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// Command is one entry, which may span lines.
type Command struct {
	Offset, Length int64
	Line           int
	Text           string
	Time           time.Time // zero unless the shell kept one
	Seconds        string    // how long it ran, as zsh writes it
}

// joiner gathers the lines of one command. Past textlines.MaxLength it starts another.
type joiner struct {
	visit   func(Command) error
	command Command
	lines   []string
}

// cover makes line a part of the bytes that the command cites.
func (j *joiner) cover(line textlines.Line) {
	if j.command.Line == 0 {
		j.command.Offset, j.command.Line = line.Offset, line.Number
	}
	j.command.Length = line.Offset + line.Length - j.command.Offset
}

func (j *joiner) add(line textlines.Line, text string, continues bool) error {
	j.cover(line)
	j.lines = append(j.lines, text)
	if continues && j.command.Length < textlines.MaxLength {
		return nil
	}
	return j.flush()
}

func (j *joiner) flush() error {
	command := j.command
	command.Text = strings.Join(j.lines, "\n")
	j.command, j.lines = Command{}, j.lines[:0]
	if strings.TrimSpace(command.Text) == "" {
		return nil
	}
	return j.visit(command)
}

// finish keeps a command that the file's end, or a failure, left open.
func (j *joiner) finish(err error) error {
	if flushErr := j.flush(); flushErr != nil {
		return flushErr
	}
	return err
}

// PowerShell visits the commands that PSReadLine saved. It marks each line break in one with a backtick.
func PowerShell(lines textlines.Source, visit func(Command) error) error {
	j := &joiner{visit: visit}
	return j.finish(lines(func(line textlines.Line) error {
		text, continues := strings.CutSuffix(line.Text, "`")
		return j.add(line, text, continues)
	}))
}

var (
	bashStamp = regexp.MustCompile(`^#(\d{9,10})\s*$`)
	zshStamp  = regexp.MustCompile(`^: *(\d{9,10}):(\d+);`)
)

// IsBashStamp reports whether a line is the time that bash writes before a command.
func IsBashStamp(line string) bool { return bashStamp.MatchString(line) }

// HasZshStamp reports whether a line starts as zsh's extended history does.
func HasZshStamp(line string) bool { return zshStamp.MatchString(line) }

func unixTime(digits string) time.Time {
	seconds, _ := strconv.ParseInt(digits, 10, 64)
	return time.Unix(seconds, 0).UTC()
}

// Bash visits bash's commands. Sessions that keep no times add to the same file, so a time passes
// to a further line only while the command is plainly unfinished.
func Bash(lines textlines.Source, visit func(Command) error) error {
	j := &joiner{visit: visit}
	var quote byte
	return j.finish(lines(func(line textlines.Line) error {
		if found := bashStamp.FindStringSubmatch(line.Text); found != nil {
			err := j.flush()
			j.cover(line)
			j.command.Time, quote = unixTime(found[1]), 0
			return err
		}
		if line.Text == "" && len(j.lines) == 0 {
			return nil
		}
		var escaped bool
		quote, escaped = openQuote(line.Text, quote)
		return j.add(line, line.Text, !j.command.Time.IsZero() && (quote != 0 || escaped))
	}))
}

// openQuote gives the quote that is open at the end of text, and whether a backslash ends it.
func openQuote(text string, quote byte) (byte, bool) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'':
			if i++; i == len(text) {
				return quote, true
			}
		case quote == 0 && c == '#' && (i == 0 || text[i-1] == ' '):
			return 0, false
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == quote:
			quote = 0
		}
	}
	return quote, false
}

// Zsh visits zsh's commands. It marks each line break in one with a backslash.
func Zsh(lines textlines.Source, visit func(Command) error) error {
	j := &joiner{visit: visit}
	return j.finish(lines(func(line textlines.Line) error {
		text := unescapeZsh(line)
		if found := zshStamp.FindStringSubmatch(text); found != nil && len(j.lines) == 0 {
			j.command.Time, j.command.Seconds = unixTime(found[1]), found[2]
			text = text[len(found[0]):]
		}
		text, continues := strings.CutSuffix(text, `\`)
		return j.add(line, text, continues)
	}))
}

// unescapeZsh undoes zsh's way of writing the bytes that it uses itself: 0x83, then the byte with a bit flipped.
func unescapeZsh(line textlines.Line) string {
	const meta = 0x83
	if strings.IndexByte(string(line.Raw), meta) < 0 || strings.IndexByte(string(line.Raw), 0) >= 0 {
		return line.Text
	}
	plain := make([]byte, 0, len(line.Raw))
	for i := 0; i < len(line.Raw); i++ {
		c := line.Raw[i]
		if c == meta && i+1 < len(line.Raw) {
			i++
			c = line.Raw[i] ^ 0x20
		}
		plain = append(plain, c)
	}
	return strings.ToValidUTF8(string(plain), "\ufffd")
}
