package artifact

import (
	"bytes"
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/mft"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

var indexKind = &Kind{
	Name:       "ntfs_index",
	About:      "One name in a folder's index ($I30), which was collected as a file. A name from the index's slack is marked as recovered.",
	Time:       "When the file was created, as the index last copied it from $STANDARD_INFORMATION.",
	TimeFields: []string{"created", "modified", "changed", "accessed"},
	NoPeriod:   true,
	Caveat: "A name in slack was there once: it may have been deleted or renamed, or only moved within the index. A block that is no longer " +
		"in use reads as one that is. Any program can set the times. A small folder's names, and a few of a large one's, are only in the $MFT.",
	Mechanism: "NTFS file table", // which it copies
	Fields: []FieldDoc{
		{"path", "The full path, if the index was collected in its folder's place"},
		{"name", "The file's name"},
		{"short", "True for an 8.3 name"},
		{"entry", "The file's slot in the $MFT. It is lost in slack"},
		{"sequence", "The slot's sequence number"},
		{"parent_entry", "The slot of the folder"},
		{"directory", "Whether it is a folder"},
		{"size", "The file's size in bytes"},
		{"attributes", "Flags such as hidden and system"},
		{"created", "Its creation"},
		{"modified", "The last write to the content"},
		{"changed", "The last change to its entry"},
		{"accessed", "The last access"},
	},
	Summary: []string{"path", "name", "size"},
	Nature:  State,
	Shows: []event.Mapping{
		{Action: event.FilePresent, Timing: event.Claimed, Fields: bind(event.FilePath.From("path"), event.FileName.From("name"))},
	},
}

var _ = register(&Artifact{
	Name: "ntfs_index", Title: "$I30", Version: 1, Platform: Windows, Kinds: []*Kind{indexKind},
	// NTFS's other indexes, such as $SII, have the same blocks and hold no names.
	Recognise: func(file string, head []byte) bool {
		return mft.IndexBlockSize(head) > 0 && strings.Contains(path.Base(file), "i30")
	},
	Promised: func(file string) bool { return path.Base(file) == "$i30" },
	Parse:    indexParse,
})

func indexParse(ctx context.Context, in *Input, emit Emit) error {
	file, folder := io.NewSectionReader(in.Data, 0, in.Data.Size()), indexFolder(in)
	head := make([]byte, 64)
	n, _ := file.ReadAt(head, 0) // a failure is met again below
	size := mft.IndexBlockSize(head[:n])
	if size == 0 {
		size = 4096 // the usual size, for the blocks after a damaged first one
	}
	block, blankAt := make([]byte, size), int64(-1)
	for offset := int64(0); offset < file.Size() && ctx.Err() == nil; offset += int64(size) {
		if _, err := io.ReadFull(file, block); errors.Is(err, io.ErrUnexpectedEOF) {
			return errors.New("it is cut off inside a block")
		} else if err != nil {
			return err
		}
		// NTFS makes room for blocks before it uses them, in order.
		if offset > 0 && len(bytes.TrimLeft(block, "\x00")) == 0 {
			blankAt = offset
			continue
		} else if blankAt >= 0 {
			in.Damaged("the block at offset %d is all zeros", blankAt)
		}
		entries, err := mft.ReadIndexBlock(block)
		if err != nil {
			in.Damaged("the block at offset %d: %v", offset, err)
		}
		for _, e := range entries {
			if err := emit(indexRecord(folder, offset, e)); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// indexFolder gives the folder that an index lists, ending in a backslash, or "" if the collection does not tell.
func indexFolder(in *Input) string {
	for _, suffix := range []string{"/$I30", ":$I30"} {
		if folder, found := strings.CutSuffix(in.Path, suffix); found && in.Drive() != "" {
			return in.Drive() + strings.ReplaceAll(strings.TrimSuffix(folder[1:], "/"), "/", `\`) + `\`
		}
	}
	return ""
}

func indexRecord(folder string, blockAt int64, e mft.IndexEntry) *record.Record {
	r := &record.Record{Kind: indexKind.Name, Offset: blockAt + int64(e.Offset), Length: int64(e.Length), Recovered: e.Slack}
	if folder != "" {
		r.Fields.AddText("path", folder+e.Name)
	}
	r.Fields.AddText("name", e.Name)
	browserAddFlag(r, "short", e.Short)
	if !e.Slack {
		r.Fields.AddInt("entry", e.File.Entry())
		r.Fields.AddInt("sequence", int64(e.File.Sequence()))
	}
	r.Fields.AddInt("parent_entry", e.Parent.Entry())
	r.Fields.AddBool("directory", e.Directory)
	r.Fields.AddUint("size", e.Size)
	r.Fields.AddList("attributes", mft.AttributeNames(e.Attributes))
	for i, ticks := range []uint64{e.Times.Created, e.Times.Modified, e.Times.Changed, e.Times.Accessed} {
		at := wintype.Filetime(ticks)
		if !record.Plausible(at) {
			continue
		}
		r.Fields.AddTime(indexKind.TimeFields[i], at)
		if i == 0 {
			r.Time = at
		}
	}
	return r
}
