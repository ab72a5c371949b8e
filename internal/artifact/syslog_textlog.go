package artifact

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/rotated"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// textLog is a log of lines, plain or compressed.
type textLog struct {
	*rotated.Log
	lines textlines.Source
}

// textLogParser emits the records in a log's lines.
type textLogParser func(ctx context.Context, in *Input, log textLog, emit Emit) error

func textLogOpen(ctx context.Context, in *Input) (textLog, error) {
	log, err := rotated.Open(in.Data, in.Data.Size())
	if err != nil {
		return textLog{}, err
	}
	return textLog{log, textLogUntil(ctx, textlines.All(log))}, nil
}

// textLogUntil stops the lines when ctx ends, even if none of them makes a record.
func textLogUntil(ctx context.Context, lines textlines.Source) textlines.Source {
	return func(visit func(textlines.Line) error) error {
		return lines(func(line textlines.Line) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return visit(line)
		})
	}
}

func (parse textLogParser) whole(ctx context.Context, in *Input, emit Emit) error {
	log, err := textLogOpen(ctx, in)
	if err != nil {
		return err
	}
	return parse(ctx, in, log, emit)
}

// padded is whole for a log whose writer makes room at its end with zeros, as IIS does.
func (parse textLogParser) padded(ctx context.Context, in *Input, emit Emit) error {
	err := parse.whole(ctx, in, emit)
	if errors.Is(err, textlines.ErrPadded) {
		in.Note("it ends in zeros, as it does while it is in use")
		return nil
	}
	return err
}

// textLogName is the file's name in lower case, without what rotation added.
func textLogName(in *Input) string { return rotated.Name(strings.ToLower(in.Path)) }

// textLogStart gives the first lines of a file that are not blank, even if it is UTF-16 with no byte order mark.
func textLogStart(head []byte) (lines []string) {
	// A head that cannot be split has no lines.
	_ = textlines.Unmarked(bytes.NewReader(head))(func(line textlines.Line) error {
		if strings.TrimSpace(line.Text) != "" {
			lines = append(lines, line.Text)
		}
		return nil
	})
	return lines
}

// textLogEnded is for a log whose writer ends every line. Under another name it may be an excerpt that an editor saved.
func textLogEnded(in *Input, lines textlines.Source) textlines.Source {
	return func(visit func(textlines.Line) error) error {
		var last textlines.Line
		err := lines(func(line textlines.Line) error {
			last = line
			return visit(line)
		})
		if err == nil && last.Length > 0 && last.Ending == "" {
			in.Damaged("it is cut off inside its last line, at offset %d", last.Offset+last.Length)
		}
		return err
	}
}

// textLogInPage reads the lines that are not Unicode in the code page, if one is known. Else their odd bytes show as U+FFFD.
func textLogInPage(in *Input, lines textlines.Source) textlines.Source {
	return func(visit func(textlines.Line) error) error {
		return lines(func(line textlines.Line) error {
			switch {
			case line.IsUnicode():
			case in.Locale.CodePage != 0:
				line.Text = in.Locale.CodePage.Decode(line.Raw)
			default:
				in.Note("it was read as UTF-8, and some lines are not; --code-page gives their code page")
			}
			return visit(line)
		})
	}
}

// near finds the record whose locator starts with an offset by reading from so many bytes before it, each of backs in turn.
// If that gives none that stands alone, without the rest of the file, it reads from the start.
func (parse textLogParser) near(ctx context.Context, in *Input, locator string, backs []int64,
	standsAlone func(*record.Record) bool) (*record.Record, error) {
	digits, _, _ := strings.Cut(locator, ".")
	offset, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || offset < 0 {
		return nil, ErrNoRecord
	}
	log, err := textLogOpen(ctx, in)
	if err != nil {
		return nil, err
	}
	find := func(log textLog) (found *record.Record, err error) {
		stop := errors.New("found or passed")
		// Remarks about a part of the file would be wrong about the whole.
		quiet := &Input{Path: in.Path, Data: in.Data, Modified: in.Modified, Locale: in.Locale}
		err = parse(ctx, quiet, log, func(r *record.Record) error {
			if r.Place() == locator {
				found = r.Keep()
			} else if r.Offset <= offset+backs[len(backs)-1] {
				return nil
			}
			return stop
		})
		if found != nil || errors.Is(err, stop) || textlines.ReachedEnd(err) {
			return found, nil
		}
		return nil, err
	}
	plain := textLogPlain(in, log)
	for _, back := range backs {
		window := textLogUntil(ctx, textlines.From(plain, plain.Size(), offset-back))
		if found, _ := find(textLog{log.Log, window}); found != nil && standsAlone(found) {
			return found, nil
		}
	}
	found, err := find(log)
	if found == nil {
		return nil, cmp.Or(err, ErrNoRecord)
	}
	return found, nil
}

// textLogPlain gives a log's text to read from any place.
// A compressed one is kept unpacked, so that citations share that work; one that is too large for that gives none.
func textLogPlain(in *Input, log textLog) Data {
	const maxKept = 32 << 20
	if log.Layers == nil {
		return in.Data
	}
	if in.unpacked == nil {
		in.unpacked = &bytes.Reader{}
		if again, err := rotated.Open(in.Data, in.Data.Size()); err == nil {
			text, _ := io.ReadAll(io.LimitReader(again, maxKept+1)) // what a failure hides is then sought from the start
			if len(text) <= maxKept {
				in.unpacked.Reset(text)
			}
		}
	}
	return in.unpacked
}

// textLogHead gives the lines in the first size bytes of a log.
func textLogHead(ctx context.Context, in *Input, size int64) ([]string, error) {
	log, err := textLogOpen(ctx, in)
	if err != nil {
		return nil, err
	}
	// Whatever cuts this short is met again, and reported, when the whole file is read.
	head, _ := io.ReadAll(io.LimitReader(log, size))
	return textlines.Head(head), nil
}

// textLogPromised reports whether a file has one of these names in Linux's log folder.
func textLogPromised(file string, names map[string]bool) bool {
	folder := "/" + path.Dir(file)
	return names[rotated.Name(file)] && (strings.HasSuffix(folder, "/var/log") || strings.HasSuffix(folder, "/var/log/audit"))
}

// textLogFields adds the values that docs describe, in their order. Those named as numbers are bare if they are numbers.
func textLogFields(fields *record.Fields, docs []FieldDoc, values map[string]string, numbers map[string]bool) {
	for _, doc := range docs {
		value := values[doc.Name]
		if value != "" && numbers[doc.Name] {
			if n, err := strconv.ParseInt(value, 10, 64); err == nil {
				fields.AddInt(doc.Name, n)
				continue
			}
		}
		fields.AddText(doc.Name, value)
	}
}

// strayLines counts the lines of a file that its parser could not read.
type strayLines struct{ count, first int }

func (s *strayLines) add(line textlines.Line) {
	s.count, s.first = s.count+1, cmp.Or(s.first, line.Number)
}

func (s *strayLines) report(in *Input, wanted string) {
	if s.count > 0 {
		in.Damaged("lines that are not %s were left out: %d, the first being line %d", wanted, s.count, s.first)
	}
}

// textLogEvent limits a proof to records of these events.
func textLogEvent[E ~string](events ...E) func(*record.Record) bool {
	return func(r *record.Record) bool { return slices.Contains(events, E(r.Get("event"))) }
}
