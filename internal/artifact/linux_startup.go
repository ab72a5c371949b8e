package artifact

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/startup"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// What crontabs, units, authorized_keys and ld.so.preload share: each entry is dated only by its file.

const (
	startupTime  = "When the file was last written, if its collection kept that. A copy can have lost it, and anyone who writes can set it."
	startupLabel = "file last written"
)

var (
	startupFileField = FieldDoc{"file", "The file's path on its host"}
	startupLastField = FieldDoc{"last", "Present for the file's last entry, which is where a new one is usually put"}
	// startupWritten marks the entries that the file's last change probably wrote.
	startupWritten = event.Mapping{
		Action: event.FileChanged, When: has("last"), Outcome: event.Unknown, Timing: event.Claimed, Fields: bind(event.FilePath.From("file")),
	}
)

func recogniseNone(string, []byte) bool { return false }

// startupPath is the file's path on its host. A loose file has only its name.
func startupPath(in *Input) string {
	if strings.Contains(in.Path, "/") {
		return "/" + in.Path
	}
	return in.Path
}

func startupRecord(in *Input, kind *Kind, offset, length int64, values map[string]string) *record.Record {
	r := &record.Record{Kind: kind.Name, Time: in.Modified, Offset: offset, Length: length}
	values["file"] = startupPath(in)
	// A bare name is looked for along a path that the file does not tell.
	if words := strings.Fields(values["command"]); len(words) > 0 && strings.HasPrefix(words[0], "/") {
		values["program"] = strings.TrimRight(words[0], ";&|")
	}
	textLogFields(&r.Fields, kind.Fields, values, nil)
	return r
}

func linesOf(ctx context.Context, data Data) textlines.Source {
	return textLogUntil(ctx, textlines.All(io.NewSectionReader(data, 0, data.Size())))
}

// startupLines emits a record for each line for which read gives values. It passes over remarks.
func startupLines(ctx context.Context, in *Input, kind *Kind, emit Emit, read func(textlines.Line) map[string]string) error {
	var held *record.Record
	err := linesOf(ctx, in.Data)(func(line textlines.Line) error {
		if startup.IsRemark(line.Text) {
			return nil
		}
		values, before := read(line), held
		if values == nil {
			return nil
		}
		held = nil
		if before != nil {
			if err := emit(before); err != nil {
				return err
			}
		}
		held = startupRecord(in, kind, line.Offset, line.Length, values)
		return nil
	})
	if held == nil {
		return err
	}
	if err == nil {
		held.Fields.AddBool("last", true)
	}
	return cmp.Or(emit(held), err)
}
