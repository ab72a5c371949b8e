package artifact

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/mft"
	"github.com/daubert-dfir/daubert/internal/format/table"
)

var _ = registerImport(importer{
	name: "mftecmd", title: "MFTECmd's CSV of $MFT", platform: Windows, kinds: []*Kind{MFT},
	needs: []string{"FileName"},
	isHeader: func(c table.Columns) bool {
		return c.Has("EntryNumber", "InUse", "ParentPath", "FileName", "Created0x10")
	},
	records: mftecmdEntry,
})

var _ = registerImport(importer{
	name: "mftecmd_usn", title: "MFTECmd's CSV of $J", platform: Windows, kinds: []*Kind{usnKind},
	needs:    []string{"UpdateReasons", "Name"},
	isHeader: func(c table.Columns) bool { return c.Has("Name", "EntryNumber", "UpdateTimestamp", "UpdateReasons") },
	records:  mftecmdChange,
})

// mftecmdPath gives a path from the volume's root. The table does not tell the drive letter.
func mftecmdPath(row *importRow, name string) (path string, rooted bool) {
	folder := row.text("ParentPath")
	if name == "." {
		return `\`, true
	}
	if lost, isOrphan := strings.CutPrefix(folder, `.\PathUnknown`); isOrphan || !strings.HasPrefix(folder, ".") {
		// What follows is "\Directory with ID 0x..." and then the folders that are still known.
		_, known, _ := strings.Cut(strings.TrimPrefix(lost, `\`), `\`)
		return strings.TrimPrefix(known+`\`+name, `\`), false
	}
	return strings.TrimSuffix(folder[1:], `\`) + `\` + name, true
}

func mftecmdEntry(row *importRow) []*record.Record {
	r := &record.Record{Kind: MFT.Name, Time: row.time("Created0x10")}
	f, name, stream := &r.Fields, row.text("FileName"), ""
	if isStream, _ := row.flag("IsAds"); isStream {
		name, stream, _ = strings.Cut(name, ":")
	}
	if path, rooted := mftecmdPath(row, name); rooted {
		f.AddText("path", path)
	} else {
		f.AddBool("orphan", true)
		f.AddText("partial_path", path)
	}
	f.AddText("name", name)
	row.copyWhole(f, "entry", "EntryNumber", "sequence", "SequenceNumber", "parent_entry", "ParentEntryNumber", "parent_sequence",
		"ParentSequenceNumber")
	if inUse, found := row.flag("InUse"); found {
		f.AddBool("deleted", !inUse)
	}
	row.copyFlag(f, "directory", "IsDirectory")
	if stream != "" {
		f.AddList("streams", []string{stream})
		f.AddList("stream_sizes", strings.Fields(row.text("FileSize")))
	} else if record.Get(f, "directory") != "true" {
		row.copyWhole(f, "size", "FileSize")
	}
	f.AddList("attributes", mftecmdFlags(row.text("SiFlags"), strings.ToLower))
	for i, column := range [...]string{"Created", "LastModified", "LastRecordChange", "LastAccess"} {
		// A $FILE_NAME time is left empty when it equals the other.
		si, fn := row.time(column+"0x10"), row.time(column+"0x30")
		if row.Columns.Has(column+"0x30") && row.text(column+"0x30") == "" {
			fn = si
		}
		f.AddTime(mftTimeFields[i], si)
		f.AddTime(mftTimeFields[i+4], fn)
	}
	zone := (&mft.Entry{Streams: []mft.Stream{{Name: "Zone.Identifier", Content: []byte(row.text("ZoneIdContents"))}}}).Zone()
	f.AddText("zone_id", zone.ID)
	f.AddText("url", zone.HostURL)
	f.AddText("referrer_url", zone.ReferrerURL)
	return []*record.Record{r}
}

func mftecmdChange(row *importRow) []*record.Record {
	r := &record.Record{Kind: usnKind.Name, Time: row.time("UpdateTimestamp")}
	if path, rooted := mftecmdPath(row, row.text("Name")); rooted {
		r.Fields.AddText("path", path)
	}
	row.copyText(&r.Fields, "name", "Name")
	r.Fields.AddList("reasons", mftecmdFlags(row.text("UpdateReasons"), strings.ToUpper))
	r.Fields.AddList("attributes", mftecmdFlags(row.text("FileAttributes"), strings.ToLower))
	row.copyWhole(&r.Fields, "usn", "UpdateSequenceNumber", "entry", "EntryNumber", "sequence", "SequenceNumber",
		"parent_entry", "ParentEntryNumber", "parent_sequence", "ParentSequenceNumber")
	return []*record.Record{r}
}

var mftecmdWordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// mftecmdFlags turns FileCreate|Close into FILE_CREATE and CLOSE.
func mftecmdFlags(text string, inCase func(string) string) (names []string) {
	for _, name := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("|, ", r) }) {
		if name != "None" {
			names = append(names, inCase(cmp.Or(mftecmdSpellings[name], mftecmdWordStart.ReplaceAllString(name, "${1}_$2"))))
		}
	}
	return names
}

var mftecmdSpellings = map[string]string{"SparseFile": "sparse", "NotContentIndexed": "not_indexed", "IsDirectory": "directory"}
