package artifact

import (
	"context"
	"errors"
	"path"
	"strconv"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/mft"
	"github.com/daubert-dfir/daubert/internal/format/ntfslog"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

var ntfsLogKind = &Kind{
	Name: "ntfs_log",
	About: "One operation in NTFS's $LogFile that adds or removes a file's name. " +
		"Operations on content and on other attributes are not read.",
	Time:     "The last change to the file's entry, as the name carries it. The log has no clock: lsn gives the order.",
	NoPeriod: true,
	Caveat: "A name is also removed and added by a rename, a move, or NTFS balancing a folder's index, " +
		"so a removal does not prove a deletion. " +
		"The log keeps only the last minutes or hours of a busy volume.",
	// It holds copies of the table's own structures, and so does not corroborate it.
	Mechanism: MFT.Mechanism,
	Fields: []FieldDoc{
		{"path", "The full path, if the volume's $MFT was collected and still holds the same folder."},
		{"name", "The file's name at the time."},
		{"change", "added or removed."},
		{"operation", "NTFS's name for it, such as InitializeFileRecordSegment for a new file."},
		{"lsn", "The log sequence number."},
		{"entry", "The file's slot in the $MFT, if the operation tells it."},
		{"sequence", "The slot's sequence number."},
		{"parent_entry", "The slot of the folder."},
		{"parent_sequence", "The sequence number that the folder had."},
		{"size", "The size that the name carries, which may be out of date."},
		{"attributes", "Flags such as hidden and system."},
		{"created", "The creation time that the name carries."},
		{"modified", "The time of the last write that it carries."},
	},
	Summary: []string{"name", "change", "path", "lsn"},
	Shows: []event.Mapping{{Action: event.FilePresent, Timing: event.Untimed, Fields: bind(
		event.FilePath.From("path"), event.FileName.From("name"),
	)}},
}

var _ = register(&Artifact{
	Name: "ntfs_log", Title: "$LogFile", Version: 1, Platform: Windows, Kinds: []*Kind{ntfsLogKind},
	Recognise:  func(_ string, head []byte) bool { return ntfslog.Is(head) },
	Promised:   func(name string) bool { return path.Base(name) == "$logfile" },
	Companions: func(name string) []string { return []string{usnTablePath(name)} },
	Parse:      ntfsLogParse, Reread: ntfsLogReread,
})

func ntfsLogParse(ctx context.Context, in *Input, emit Emit) error {
	log, err := ntfslog.Open(in.Data, in.Data.Size())
	if errors.Is(err, ntfslog.ErrUnused) {
		in.Note("%v", err)
		return nil
	} else if err != nil {
		return err
	}
	if in.Data.Size() < log.Whole {
		in.Damaged("it is cut off: it has %d of its %d bytes", in.Data.Size(), log.Whole)
	}
	table := usnOpen(in).table
	return log.Each(ctx, func(name ntfslog.Name) error {
		r, err := ntfsLogRecord(ctx, in, table, name)
		if err != nil {
			return err
		}
		return emit(r)
	}, func(offset int64) { in.Damaged("the page at offset %d is torn or overwritten", offset) })
}

func ntfsLogReread(ctx context.Context, in *Input, locator string) (*record.Record, error) {
	offset, err := strconv.ParseInt(locator, 10, 64)
	log, unopened := ntfslog.Open(in.Data, in.Data.Size())
	if err != nil || unopened != nil || strconv.FormatInt(offset, 10) != locator {
		return nil, ErrNoRecord
	}
	name, found, err := log.At(offset)
	if err != nil {
		return nil, err
	} else if !found {
		return nil, ErrNoRecord
	}
	return ntfsLogRecord(ctx, in, usnOpen(in).table, name)
}

func ntfsLogRecord(ctx context.Context, in *Input, table *mft.Table, n ntfslog.Name) (*record.Record, error) {
	r := &record.Record{Kind: ntfsLogKind.Name, Offset: n.Offset, Length: n.Length}
	if changed := wintype.Filetime(n.Times.Changed); record.Plausible(changed) {
		r.Time = changed
	}
	f := &r.Fields
	if table != nil {
		if path, rooted, err := table.Path(ctx, n.Parent, n.Name); err != nil {
			return nil, err
		} else if rooted {
			f.AddText("path", in.Drive()+path)
		}
	}
	f.AddText("name", n.Name)
	f.AddText("change", map[bool]string{true: "added", false: "removed"}[n.Added])
	f.AddText("operation", n.Operation)
	f.AddUint("lsn", n.LSN)
	if n.File != 0 {
		f.AddInt("entry", n.File.Entry())
		f.AddInt("sequence", int64(n.File.Sequence()))
	}
	f.AddInt("parent_entry", n.Parent.Entry())
	f.AddInt("parent_sequence", int64(n.Parent.Sequence()))
	f.AddUint("size", n.Size)
	f.AddList("attributes", mft.AttributeNames(n.Attributes))
	registryAddTime(f, "created", wintype.Filetime(n.Times.Created))
	registryAddTime(f, "modified", wintype.Filetime(n.Times.Modified))
	return r, nil
}
