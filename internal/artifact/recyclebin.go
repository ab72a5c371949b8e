package artifact

import (
	"context"
	"path"
	"regexp"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/recyclebin"
)

const recyclebinMaxSize = 256 << 20

var (
	recyclebinName  = regexp.MustCompile(`(?:^|/)(?:\$i[0-9a-z]{6}(?:\.[^/:]*)?|info2)$`)
	recyclebinOwner = regexp.MustCompile(`(?i)(?:^|/)(S-1-[0-9-]+)/[^/]+$`)
)

var recyclebinKind = &Kind{
	Name:      "recycle_bin",
	About:     "One file or folder that was moved to the recycle bin.",
	Time:      "When it was moved there.",
	TimeLabel: "moved to the recycle bin",
	Caveat: "The content may still be in the bin, or may have been restored. " +
		"Files deleted from a command line or by most programs never pass through the bin.",
	Mechanism: "Recycle bin",
	Fields: []FieldDoc{
		{"path", "Where the file was."},
		{"name", "The last part of path."},
		{"size", "Its size in bytes. INFO2 rounds it up to whole clusters."},
		{"deleted", "When it was moved to the bin."},
		{"sid", "The account whose bin holds it, from the folder's name."},
		{"content_file", "The name of the $R file that holds the content, unless the bin was emptied."},
		{"index", "The item's number in an INFO2 file."},
		{"removed", "Whether INFO2 marks the item as since restored or purged."},
	},
	Summary: []string{"path", "size", "sid"},
	Shows: []event.Mapping{{Action: event.FileDeleted, Phrase: "was moved to the recycle bin on", Fields: bind(
		event.FilePath.From("path"), event.FileName.From("name"), event.UserID.From("sid"),
	)}},
}

var _ = register(&Artifact{
	Name: "recyclebin", Title: "Recycle bin", Version: 1, Platform: Windows, Kinds: []*Kind{recyclebinKind},
	Recognise: func(_ string, head []byte) bool { return recyclebin.IsIndex(head) || recyclebin.IsINFO2(head) },
	Promised:  recyclebinName.MatchString,
	Parse:     recyclebinParse,
})

func recyclebinParse(_ context.Context, in *Input, emit Emit) error {
	content, err := ReadAll(in.Data, recyclebinMaxSize)
	if err != nil {
		return err
	}
	name := path.Base(in.Path)
	if recyclebin.IsIndex(content) || !recyclebin.IsINFO2(content) && !strings.EqualFold(name, "info2") {
		item, err := recyclebin.ParseIndex(content)
		if err != nil {
			return err
		}
		r := recyclebinRecord(in, item)
		if strings.HasPrefix(strings.ToUpper(name), "$I") {
			r.Fields.AddText("content_file", "$R"+name[2:])
		}
		return emit(r)
	}
	items, damage := recyclebin.ParseINFO2(content, in.Locale.CodePage)
	for _, item := range items {
		r := recyclebinRecord(in, item)
		in.markCodePage(r, item.InCodePage)
		r.Fields.AddUint("index", uint64(item.Index))
		r.Fields.AddBool("removed", item.Removed)
		if err := emit(r); err != nil {
			return err
		}
	}
	return damage
}

func recyclebinRecord(in *Input, item recyclebin.Item) *record.Record {
	r := &record.Record{Kind: recyclebinKind.Name, Offset: int64(item.Offset), Length: int64(item.Length)}
	if record.Plausible(item.Deleted) {
		r.Time = item.Deleted
	}
	r.Fields.AddText("path", item.Path)
	r.Fields.AddText("name", item.Path[strings.LastIndexByte(item.Path, '\\')+1:])
	r.Fields.AddUint("size", item.Size)
	r.Fields.AddTime("deleted", item.Deleted)
	if owner := recyclebinOwner.FindStringSubmatch(in.Path); owner != nil {
		r.Fields.AddText("sid", strings.ToUpper(owner[1]))
	}
	return r
}
