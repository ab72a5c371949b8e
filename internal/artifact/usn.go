package artifact

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/mft"
	"github.com/daubert-dfir/daubert/internal/format/usn"
)

const usnBytesPerPart = 8 << 20

// usnName covers the ways in which collectors spell the stream's colon.
var usnName = regexp.MustCompile(`(?:^|/)(?:\$?usnjrnl(?:[:_.-]|%3a)?)?\$j(?:\.bin|\.raw)?$`)

var usnKind = &Kind{
	Name:      "usn",
	About:     "One change to a file or folder, from an NTFS volume's change journal.",
	Time:      "When the change was made. Version 4 records have no time.",
	TimeLabel: "file changed",
	Caveat: "It does not say which program or user made the change. Reasons add up until a file is closed, " +
		"so one change spans several records. " +
		"The folders in path bear the names that they had when the $MFT was collected. The journal keeps only recent changes.",
	Mechanism: "NTFS change journal",
	Fields: []FieldDoc{
		{"path", "The full path, if the volume's $MFT was collected and still holds the same folder."},
		{"name", "The file's name at the time."},
		{"reasons", "What happened, such as FILE_CREATE, DATA_EXTEND, RENAME_NEW_NAME, FILE_DELETE or CLOSE."},
		{"attributes", "Flags such as directory and hidden."},
		{"usn", "The record's number: its offset in the whole journal."},
		{"entry", "The file's slot in the $MFT."},
		{"sequence", "The slot's sequence number."},
		{"parent_entry", "The slot of the folder."},
		{"parent_sequence", "The sequence number that the folder had."},
		{"file_id", "In place of entry and sequence, an identifier of 128 bits, as ReFS uses."},
		{"parent_file_id", "The same for the folder."},
		{"source_info", "Set when the system, such as replication, made the change."},
		{"extents", "In a version 4 record, the ranges that changed, as offset+length."},
		{"version", "The record's version: 2, 3 or 4."},
	},
	Summary: []string{"name", "reasons", "path"},
	Nature:  Log,
	Shows: []event.Mapping{
		{Action: event.FileDeleted, When: usnDeletes, Fields: bind(event.FilePath.From("path"), event.FileName.From("name"))},
		{Action: event.FileCreated, When: usnCreates, Fields: bind(event.FilePath.From("path"), event.FileName.From("name"))},
		{Action: event.FileChanged, When: usnIsChange, Fields: bind(event.FilePath.From("path"), event.FileName.From("name"))},
	},
}

var _ = register(&Artifact{
	Name: "usn", Title: "USN journal", Version: 1, Platform: Windows, Kinds: []*Kind{usnKind},
	Recognise:  func(_ string, head []byte) bool { return usn.Is(head) },
	Promised:   usnName.MatchString,
	Companions: func(name string) []string { return []string{usnTablePath(name)} },
	Split:      usnSplit,
	Reread:     usnReread,
})

func usnCreates(r *record.Record) bool  { return record.Lists(r.View(), "reasons", "FILE_CREATE") }
func usnDeletes(r *record.Record) bool  { return record.Lists(r.View(), "reasons", "FILE_DELETE") }
func usnIsChange(r *record.Record) bool { return !usnCreates(r) && !usnDeletes(r) }

// usnTablePath places the $MFT above $Extend, or else beside the journal.
func usnTablePath(journal string) string {
	folder := path.Dir(strings.ToLower(journal))
	if path.Base(folder) == "$extend" {
		folder = path.Dir(folder)
	}
	return path.Join(folder, "$mft")
}

type usnReader struct {
	journal usn.Journal
	table   *mft.Table // nil if there is none
	drive   string
}

func usnOpen(in *Input) *usnReader {
	u := &usnReader{journal: usn.Journal{Data: in.Data, Size: in.Data.Size()}, drive: in.Drive()}
	if sparse, ok := in.Data.(Sparse); ok {
		u.journal.NextData = sparse.NextData
	}
	if data := in.Companions[usnTablePath(in.Path)]; data != nil {
		var err error
		if u.table, err = mft.Open(data, data.Size()); err != nil {
			in.Note("its records have no paths, because the $MFT could not be read: %v", err)
		}
	}
	return u
}

func usnSplit(_ context.Context, in *Input) (parts []Part, err error) {
	u := usnOpen(in)
	for offset := int64(0); ; {
		from, _ := u.journal.Stored(offset)
		if from >= u.journal.Size {
			return parts, nil
		}
		offset = from + usnBytesPerPart
		parts = append(parts, func(ctx context.Context, emit Emit) error {
			var r record.Record
			return u.journal.Each(ctx, from, from+usnBytesPerPart, func(change *usn.Record) error {
				if err := u.fill(ctx, &r, change); err != nil {
					return err
				}
				return emit(&r)
			}, func(start, end int64) {
				if end == start {
					in.Damaged("records are missing at offset %d", start)
				} else {
					in.Damaged("the %d bytes at offset %d are not USN journal records", end-start, start)
				}
			})
		})
	}
}

func usnReread(ctx context.Context, in *Input, locator string) (*record.Record, error) {
	offset, err := strconv.ParseInt(locator, 10, 64)
	if err != nil || strconv.FormatInt(offset, 10) != locator {
		return nil, ErrNoRecord
	}
	u := usnOpen(in)
	change, err := u.journal.At(offset)
	if errors.Is(err, usn.ErrNoRecord) {
		return nil, ErrNoRecord
	}
	if err != nil {
		return nil, err
	}
	r := new(record.Record)
	if err := u.fill(ctx, r, change); err != nil {
		return nil, err
	}
	return r, nil
}

func (u *usnReader) fill(ctx context.Context, r *record.Record, change *usn.Record) error {
	*r = record.Record{Kind: usnKind.Name, Offset: change.Offset, Length: change.Length, Fields: r.Fields[:0]}
	if record.Plausible(change.Time) {
		r.Time = change.Time
	}
	f := &r.Fields
	ntfs := change.File.High == 0 && change.Parent.High == 0
	file, parent := mft.Reference(change.File.Low), mft.Reference(change.Parent.Low)
	if u.table != nil && ntfs && change.Name != "" {
		path, rooted, err := u.table.Path(ctx, parent, change.Name)
		if err != nil {
			return err
		}
		if rooted {
			f.AddText("path", u.drive+path)
		}
	}
	f.AddText("name", change.Name)
	f.AddList("reasons", change.ReasonNames())
	f.AddList("attributes", mft.AttributeNames(change.Attributes))
	f.AddInt("usn", change.USN)
	if ntfs {
		f.AddInt("entry", file.Entry())
		f.AddInt("sequence", int64(file.Sequence()))
		f.AddInt("parent_entry", parent.Entry())
		f.AddInt("parent_sequence", int64(parent.Sequence()))
	} else {
		f.AddText("file_id", fmt.Sprintf("%016x%016x", change.File.High, change.File.Low))
		f.AddText("parent_file_id", fmt.Sprintf("%016x%016x", change.Parent.High, change.Parent.Low))
	}
	f.AddList("source_info", change.SourceNames())
	var extents []string
	for _, extent := range change.Extents {
		extents = append(extents, fmt.Sprintf("%d+%d", extent.Offset, extent.Length))
	}
	f.AddList("extents", extents)
	f.AddInt("version", int64(change.Version))
	return nil
}
