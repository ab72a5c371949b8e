package artifact

import (
	"context"
	"errors"
	"path"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/mft"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

const mftSlotsPerPart = 32768

// MFT is the kind of record that the master file table holds.
var MFT = &Kind{
	Name: "mft",
	About: "One name of a file or folder in an NTFS volume's master file table, deleted or not. " +
		"A file with several hard links has a record for each.",
	Time: "When the file was created, by $STANDARD_INFORMATION. For a deleted file too: " +
		"the table does not keep the time of deletion.",
	TimeFields: strings.Fields("si_created si_modified si_changed si_accessed fn_created fn_modified fn_changed fn_accessed"),
	Caveat: "It does not prove that the file was run or opened. Any program can set the si_ times, and installers and copies routinely " +
		"leave them earlier than the fn_ times. A deleted entry lasts only until its slot is reused.",
	Mechanism: "NTFS file table",
	Fields: []FieldDoc{
		{"path", "The full path, with the drive letter if the collection tells it. An orphan has none."},
		{"name", "The file's name."},
		{"orphan", "True when a folder above the file is gone and its slot was reused, so that the full path is lost."},
		{"partial_path", "The part of an orphan's path that is still known."},
		{"short_name", "The 8.3 name, if it differs."},
		{"entry", "The slot's number."},
		{"sequence", "The slot's sequence number, which rises each time that it is freed."},
		{"parent_entry", "The slot of the folder."},
		{"parent_sequence", "The sequence number that the folder had."},
		{"deleted", "Whether the slot is free."},
		{"directory", "Whether it is a folder."},
		{"size", "The size of the main stream in bytes."},
		{"resident", "True when the content lies inside the entry."},
		{"attributes", "Flags such as hidden and system."},
		{"si_created", "Creation, by $STANDARD_INFORMATION, as Explorer shows it."},
		{"si_modified", "The last write to the content."},
		{"si_changed", "The last change to the entry."},
		{"si_accessed", "The last access, which Windows often does not update."},
		{"fn_created", "Creation, by $FILE_NAME, which Windows sets when a file is made, moved or renamed."},
		{"fn_modified", "The last write, by $FILE_NAME."},
		{"fn_changed", "The last change to the entry, by $FILE_NAME."},
		{"fn_accessed", "The last access, by $FILE_NAME."},
		{"hard_links", "How many names the file has, if more than one. Their records share entry."},
		{"streams", "The names of the alternate data streams."},
		{"stream_sizes", "Their sizes in bytes, in the same order."},
		{"zone_id", "From Zone.Identifier, where the file came from: 3 is the internet."},
		{"url", "From Zone.Identifier, the address of the download (HostUrl)."},
		{"referrer_url", "From Zone.Identifier, the page or archive that led to it."},
		{"extension_entries", "The further slots that hold the file's attributes. Some fields may come from them."},
	},
	Summary: []string{"path", "partial_path", "size", "deleted"},
	Nature:  State,
	Shows: []event.Mapping{
		{Action: event.FileDeleted, Timing: event.Untimed, When: fieldIs("deleted", "true"), Fields: bind(
			event.FilePath.From("path"), event.FileName.From("name"),
		)},
		{Action: event.FilePresent, Timing: event.Claimed, Fields: bind(event.FilePath.From("path"), event.FileName.From("name"))},
		{Action: event.FileDownloaded, Timing: event.Claimed, When: has("zone_id"), Fields: bind(
			event.FilePath.From("path"), event.FileName.From("name"), event.URL.From("url"), event.Referrer.From("referrer_url"),
		)},
	},
}

var _ = register(&Artifact{
	Name: "mft", Title: "$MFT", Version: 1, Platform: Windows, Kinds: []*Kind{MFT},
	// $MFTMirr only repeats the table's first entries.
	Recognise: func(name string, head []byte) bool { return mft.Is(head) && path.Base(name) != "$mftmirr" },
	Promised:  func(name string) bool { return path.Base(name) == "$mft" },
	Split:     mftSplit,
	Reread:    mftReread,
})

func mftSplit(ctx context.Context, in *Input) (parts []Part, err error) {
	table, err := mft.Open(in.Data, in.Data.Size())
	if err != nil {
		return nil, err
	}
	if in.Data.Size()%table.EntrySize != 0 {
		in.Damaged("it is cut off inside entry %d", table.Slots)
	} else if declared := table.DeclaredSize(ctx); declared > in.Data.Size() {
		in.Damaged("it is cut off: it has %d of the %d entries that it declares", table.Slots, declared/table.EntrySize)
	}
	for first := int64(0); first < table.Slots; first += mftSlotsPerPart {
		parts = append(parts, func(ctx context.Context, emit Emit) error {
			var r record.Record
			return table.Each(ctx, first, min(first+mftSlotsPerPart, table.Slots), func(e *mft.Entry) error {
				for link := range mftRecordCount(e) {
					if err := mftFill(ctx, &r, in, table, e, link); err != nil {
						return err
					}
					if err := emit(&r); err != nil {
						return err
					}
				}
				return nil
			}, func(number int64, cause error) { in.Damaged("entry %d: %v", number, cause) })
		})
	}
	return parts, nil
}

// mftRecordCount leaves out free slots that were formatted but hold no trace of a file.
func mftRecordCount(e *mft.Entry) int {
	if len(e.Links) == 0 && (e.InUse || e.Times != mft.Times{}) {
		return 1
	}
	return len(e.Links)
}

// mftLocator is the entry's number, followed for its further links by .1, .2 and so on.
func mftLocator(entry int64, link int) string {
	if link == 0 {
		return strconv.FormatInt(entry, 10)
	}
	return strconv.FormatInt(entry, 10) + "." + strconv.Itoa(link)
}

func mftReread(ctx context.Context, in *Input, locator string) (*record.Record, error) {
	// Text that is no number fails the comparison below.
	before, after, _ := strings.Cut(locator, ".")
	number, _ := strconv.ParseInt(before, 10, 64)
	link, _ := strconv.Atoi(after)
	if link < 0 || mftLocator(number, link) != locator {
		return nil, ErrNoRecord
	}
	table, err := mft.Open(in.Data, in.Data.Size())
	if err != nil {
		return nil, err
	}
	e, err := table.Entry(ctx, number)
	if errors.Is(err, mft.ErrNoEntry) || err == nil && link >= mftRecordCount(e) {
		return nil, ErrNoRecord
	}
	if err != nil {
		return nil, err
	}
	r := new(record.Record)
	if err := mftFill(ctx, r, in, table, e, link); err != nil {
		return nil, err
	}
	return r, nil
}

func mftFill(ctx context.Context, r *record.Record, in *Input, table *mft.Table, e *mft.Entry, link int) error {
	*r = record.Record{
		Kind: MFT.Name, Offset: e.Number * table.EntrySize, Length: table.EntrySize,
		Locator: mftLocator(e.Number, link), Fields: r.Fields[:0],
	}
	if created := wintype.Filetime(e.Times.Created); record.Plausible(created) {
		r.Time = created
	}
	f := &r.Fields
	var name mft.Link
	if link < len(e.Links) {
		name = e.Links[link]
		path, rooted, err := table.Path(ctx, name.Parent, name.Name)
		if err != nil {
			return err
		}
		if rooted {
			f.AddText("path", in.Drive()+path)
		} else {
			f.AddBool("orphan", true)
			f.AddText("partial_path", path)
		}
		f.AddText("name", name.Name)
		f.AddText("short_name", name.ShortName)
	}
	f.AddInt("entry", e.Number)
	f.AddInt("sequence", int64(e.Sequence))
	if link < len(e.Links) {
		f.AddInt("parent_entry", name.Parent.Entry())
		f.AddInt("parent_sequence", int64(name.Parent.Sequence()))
	}
	f.AddBool("deleted", !e.InUse)
	f.AddBool("directory", e.Directory)
	if e.HasData {
		f.AddUint("size", e.Size)
	}
	if e.Resident {
		f.AddBool("resident", true)
	}
	f.AddList("attributes", mft.AttributeNames(e.Attributes))
	mftAddTimes(f, e.Times, name.Times)
	mftAddExtras(f, e)
	return nil
}

var mftTimeFields = [...]string{
	"si_created", "si_modified", "si_changed", "si_accessed", "fn_created", "fn_modified", "fn_changed", "fn_accessed",
}

// mftAddTimes formats each distinct time once, since most of a file's eight are equal.
func mftAddTimes(f *record.Fields, si, fn mft.Times) {
	ticks := [...]uint64{si.Created, si.Modified, si.Changed, si.Accessed, fn.Created, fn.Modified, fn.Changed, fn.Accessed}
	var texts [len(ticks)]string
	var room [40]byte
	for i, t := range ticks {
		first := 0
		for ticks[first] != t {
			first++
		}
		if first == i && t != 0 {
			texts[i] = string(record.AppendTime(room[:0], wintype.Filetime(t)))
		}
		f.AddText(mftTimeFields[i], texts[first])
	}
}

// mftAddExtras adds what only a few files have.
func mftAddExtras(f *record.Fields, e *mft.Entry) {
	if len(e.Links) > 1 {
		f.AddInt("hard_links", int64(len(e.Links)))
	}
	var streams, sizes, extensions []string
	for _, stream := range e.Streams {
		streams = append(streams, stream.Name)
		sizes = append(sizes, strconv.FormatUint(stream.Size, 10))
	}
	f.AddList("streams", streams)
	f.AddList("stream_sizes", sizes)
	zone := e.Zone()
	f.AddText("zone_id", zone.ID)
	f.AddText("url", zone.HostURL)
	f.AddText("referrer_url", zone.ReferrerURL)
	for _, number := range e.Extensions {
		extensions = append(extensions, strconv.FormatInt(number, 10))
	}
	f.AddList("extension_entries", extensions)
}
