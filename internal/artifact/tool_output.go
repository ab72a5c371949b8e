package artifact

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// ToolLine has no Mechanism: another tool's reading of the same bytes corroborates nothing.
var ToolLine = &Kind{
	Name:   "tool_output",
	About:  "One line that an outside command wrote to stdout in the sandbox. It is that tool's word, and not Daubert's own reading.",
	Time:   "None. The ledger tells when the command ran.",
	Caveat: "A line shows what a tool printed, not that the tool is right. Text that a command echoes, or reads from work/, is no evidence.",
	Fields: []FieldDoc{
		{"text", "The line"},
		{"line", "Its number, from 1, which is also its locator"},
		{"not_evidence", "Why no claim may rest on this output, if none may"},
	},
	Summary: []string{"text", "not_evidence"},
}

// MaxToolLines is how many lines of one output are records.
const MaxToolLines = 1_000_000

// ToolOutput reads what `daubert run` has stored. No file of evidence is ever taken for it.
var ToolOutput = register(&Artifact{
	Name:      "tool_output",
	Title:     "Output of outside commands",
	Version:   1,
	Kinds:     []*Kind{ToolLine},
	Recognise: func(string, []byte) bool { return false },
	Parse:     toolOutputParse,
})

func toolOutputParse(ctx context.Context, in *Input, emit Emit) error {
	head := make([]byte, min(HeadSize, in.Data.Size()))
	if _, err := in.Data.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if bytes.IndexByte(head, 0) >= 0 {
		in.Note("it is not text, so it has no lines to cite")
		return nil
	}
	enough := errors.New("only its first " + strconv.Itoa(MaxToolLines) + " lines can be cited")
	r := record.Record{Kind: ToolLine.Name}
	err := textlines.Each(io.NewSectionReader(in.Data, 0, in.Data.Size()), func(line textlines.Line) error {
		if line.Number > MaxToolLines {
			return enough
		}
		if strings.TrimSpace(line.Text) == "" {
			return ctx.Err()
		}
		r.Offset = line.Offset
		r.Length = line.Length
		r.Locator = strconv.Itoa(line.Number)
		r.Fields = r.Fields[:0]
		r.Fields.AddText("text", line.Text)
		r.Fields.AddInt("line", int64(line.Number))
		return emit(&r)
	})
	if err == nil || !errors.Is(err, enough) && !textlines.ReachedEnd(err) {
		return err
	}
	in.Note("%v", err)
	return nil
}
