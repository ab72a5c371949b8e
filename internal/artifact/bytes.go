package artifact

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/needle"
)

// Bytes has no Mechanism: it does not tell what wrote them.
var Bytes = &Kind{
	Name: "bytes",
	About: "A few bytes at an offset of any sealed file, as search_strings or YARA found them. The locator is @OFFSET+LENGTH, " +
		"and w for UTF-16.",
	Time: "None.",
	Caveat: "Bytes show only that the file holds them. Antivirus signatures, caches and free space hold the same strings as an intruder's " +
		"tools do.",
	Fields: []FieldDoc{
		{"text", "The whole printable string that the bytes are part of, up to 256 characters each way"},
		{"encoding", "ascii (with UTF-8) or utf-16le"},
		{"hex", "The bytes, if they are no text"},
		{"file", "The file's path in its collection"},
		{"offset", "Where the sought bytes start. The record's own offset is that of the whole string"},
	},
	Summary: []string{"text", "hex", "file", "offset"},
}

// RawFile stands in for the parser of a file that has none, so that its bytes can be cited.
var RawFile = register(&Artifact{
	Name:      "bytes",
	Title:     "Any file, on request",
	Version:   1,
	Kinds:     []*Kind{Bytes},
	Recognise: func(string, []byte) bool { return false },
	Parse:     func(context.Context, *Input, Emit) error { return nil },
})

// MaxCitedBytes is the longest stretch that one record of kind Bytes cites.
const MaxCitedBytes = 2 * needle.MaxLength

const bytesMark = "@"

func bytesLocator(offset, length int64, wide bool) string {
	if wide {
		return fmt.Sprintf(bytesMark+"%d+%dw", offset, length)
	}
	return fmt.Sprintf(bytesMark+"%d+%d", offset, length)
}

func rereadBytes(in *Input, locator string) (*record.Record, error) {
	var offset, length int64
	wide := strings.HasSuffix(locator, "w")
	if _, err := fmt.Sscanf(locator, bytesMark+"%d+%d", &offset, &length); err != nil || bytesLocator(offset, length, wide) != locator {
		return nil, ErrNoRecord
	}
	return ReadBytes(in, offset, length, wide)
}

// ReadBytes makes a record of a stretch of any file.
func ReadBytes(in *Input, offset, length int64, wide bool) (*record.Record, error) {
	if offset < 0 || length < 1 || length > MaxCitedBytes || offset > in.Data.Size()-length {
		return nil, ErrNoRecord
	}
	base := max(0, offset-needle.Margin)
	data := make([]byte, min(in.Data.Size(), offset+length+needle.Margin)-base)
	if _, err := io.ReadFull(io.NewSectionReader(in.Data, base, int64(len(data))), data); err != nil {
		return nil, err
	}
	text, from, to := needle.Around(data, int(offset-base), int(offset+length-base), wide)
	r := &record.Record{Kind: Bytes.Name, Offset: base + int64(from), Length: int64(to - from), Locator: bytesLocator(offset, length, wide)}
	r.Fields.AddText("text", text)
	switch {
	case text == "":
		r.Fields.AddText("hex", hex.EncodeToString(data[from:to]))
	case wide:
		r.Fields.AddText("encoding", "utf-16le")
	default:
		r.Fields.AddText("encoding", "ascii")
	}
	r.Fields.AddText("file", in.Path)
	r.Fields.AddInt("offset", offset)
	return r, nil
}
