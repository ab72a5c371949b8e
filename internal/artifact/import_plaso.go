package artifact

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/mft"
	"github.com/daubert-dfir/daubert/internal/format/table"
	"github.com/daubert-dfir/daubert/internal/format/usn"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// plasoKind has no Mechanism: Plaso may have read the very bytes that it would corroborate.
var plasoKind = &Kind{
	Name:     "plaso_event",
	About:    "One line of a Plaso timeline that is of none of the other kinds, with the fields that Plaso's parser gave it.",
	Time:     "As timestamp_desc says. It may be a link date, an expiry or the time at which the evidence was copied.",
	NoPeriod: true,
	Caveat: "It is Plaso's word, and proves only what it records. Plaso writes a line for each timestamp, " +
		"so one thing can appear many times.",
	Fields: []FieldDoc{
		{"message", "Plaso's sentence."},
		{"timestamp_desc", "What the time means."},
		{"data_type", "The sort of event, such as windows:registry:run."},
		{"parser", "The parser that made it."},
		{"display_name", "The file that was read."},
		{"(others)", "The parser's own fields, under Plaso's names."},
	},
	Summary: []string{"message", "timestamp_desc", "data_type"},
}

var _ = registerImport(importer{
	name: "plaso", title: "Plaso's JSON lines", kinds: []*Kind{plasoKind, Event, Prefetch, amcacheKind, MFT, usnKind},
	stamp: computerIn("hostname"),
	needs: []string{"data_type"},
	isHeader: func(c table.Columns) bool {
		return c.Has("data_type") && (c.Has("__container_type__") || c.Has("timestamp_desc"))
	},
	records: plasoRecords,
})

func plasoRecords(row *importRow) []*record.Record {
	var r *record.Record
	at, isCreation := plasoTime(row), row.text("timestamp_desc") == "Creation Time"
	switch row.text("data_type") {
	case "windows:evtx:record":
		// Newer releases, which also have this key, write each event a second time with its header's time.
		if isCreation || !row.Columns.Has("event_version") {
			r = plasoEvent(row)
		}
	case "windows:prefetch:execution":
		r = plasoPrefetch(row, at)
	case "windows:registry:amcache":
		if row.text("timestamp_desc") == "Link Time" {
			r = plasoAmcache(row, at)
		}
	case "fs:stat:ntfs":
		const standardInformation = "16"
		if isCreation && row.text("attribute_type") == standardInformation {
			r = plasoEntry(row, at)
		}
	case "fs:ntfs:usn_change":
		r = plasoChange(row, at)
	}
	if r == nil {
		r = plasoOther(row, at)
	}
	return []*record.Record{r}
}

// plasoTime prefers the source's own precision to microseconds.
func plasoTime(row *importRow) (at time.Time) {
	micros, err := strconv.ParseInt(row.text("timestamp"), 10, 64)
	if err != nil {
		row.complain("timestamp", row.Get("timestamp"), errors.New("it is not a whole number of microseconds"))
	}
	at = time.UnixMicro(micros).UTC()
	if err != nil || micros == 0 || at.Year() <= 1601 || !record.Plausible(at) {
		return time.Time{}
	}
	var own struct{ Timestamp uint64 }
	if json.Unmarshal([]byte(row.text("date_time")), &own) == nil && wintype.Filetime(own.Timestamp).Sub(at).Abs() <= time.Microsecond {
		return wintype.Filetime(own.Timestamp)
	}
	return at
}

func plasoOther(row *importRow, at time.Time) *record.Record {
	r := &record.Record{Kind: plasoKind.Name, Time: at}
	for i, name := range row.Columns[:min(len(row.Columns), maxPayloadFields)] {
		if strings.HasPrefix(name, "__") || slices.Contains([]string{"date_time", "timestamp", "pathspec", "xml_string"}, name) ||
			r.Fields.Find(record.Key(name)) >= 0 {
			continue
		}
		if text := row.Cells[i]; strings.HasPrefix(text, "[") && json.Valid([]byte(text)) {
			r.Fields.AddList(name, jsonItems(text))
		} else {
			r.Fields.AddText(name, text)
		}
	}
	return r
}

// plasoEvent gives nil if the event's XML cannot be read, as happens when it holds control characters.
func plasoEvent(row *importRow) *record.Record {
	e := importedEvent{&record.Record{Kind: Event.Name}}
	decoder := xml.NewDecoder(strings.NewReader(row.Get("xml_string")))
	decoder.Strict = false
	var open []string
	var leaf *xml.StartElement
	var text []byte
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && e.Get("EventID") != "" {
			break
		} else if err != nil {
			row.in.Note("some events have no XML that can be read, and are of kind plaso_event, which rules about events do not see")
			return nil
		}
		switch token := token.(type) {
		case xml.StartElement:
			open, leaf, text = append(open, token.Name.Local), &token, text[:0]
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			if leaf != nil && len(open) > 2 {
				plasoElement(e, open[1], leaf, string(text))
			}
			open, leaf = open[:max(len(open), 1)-1], nil
		}
	}
	e.Host = e.Get("Computer")
	return e.Record
}

func plasoElement(e importedEvent, section string, element *xml.StartElement, text string) {
	name := element.Name.Local
	switch section {
	case "System":
		for _, attribute := range element.Attr {
			if at, err := time.Parse(time.RFC3339Nano, attribute.Value); err == nil && name == "TimeCreated" {
				e.Time, attribute.Value = at.UTC(), record.FormatTime(at)
			}
			e.Fields.AddText(name+"_"+attribute.Name.Local, attribute.Value)
		}
		if n, err := strconv.ParseUint(text, 10, 64); err == nil && (name == "EventID" || name == "EventRecordID") {
			e.Fields.AddUint(name, n)
		} else {
			e.Fields.AddText(name, text)
		}
	case "EventData", "UserData":
		if len(element.Attr) > 0 && element.Attr[0].Name.Local == "Name" {
			name = element.Attr[0].Value
		}
		// Plaso pads the hex numbers of these providers with zeros, which rules do not expect.
		if n, err := strconv.ParseUint(text, 0, 64); err == nil && strings.HasPrefix(text, "0x0") &&
			slices.Contains([]string{Auditing, Sysmon}, e.Get("Provider_Name")) {
			text = "0x" + strconv.FormatUint(n, 16)
		}
		e.payload(name, text)
	}
}

func plasoPrefetch(row *importRow, at time.Time) *record.Record {
	paths, volumes := jsonItems(row.text("path_hints")), jsonItems(row.text("volume_device_paths"))
	if len(paths) == 1 && len(volumes) == 1 {
		paths[0] = volumes[0] + paths[0]
	}
	r := importedPrefetch(row.text("executable"), paths)
	row.copyWhole(&r.Fields, "run_count", "run_count", "version", "version")
	r.Time = at
	if row.text("timestamp_desc") == "Last Time Executed" {
		r.Fields.AddTime("last_run", at)
	}
	r.Fields.AddList("run_times", strings.Fields(record.FormatTime(at)))
	r.Fields.AddList("volumes", volumes)
	return r
}

func plasoAmcache(row *importRow, at time.Time) *record.Record {
	r := &record.Record{Kind: amcacheKind.Name}
	r.Fields.AddText("entry_type", "file")
	registryAddPath(&r.Fields, row.text("full_path"))
	// The old layout's file_identifier is no hash, and is shorter.
	if id := row.text("sha1", "file_identifier"); len(id) >= 40 {
		r.Fields.AddText("sha1", strings.ToLower(id[len(id)-40:]))
	}
	row.copyWhole(&r.Fields, "size", "file_size")
	row.copyText(&r.Fields, "product", "product_name", "publisher", "company_name", "version", "file_version", "program_id",
		"program_identifier")
	r.Fields.AddTime("link_date", at)
	return r
}

func plasoReference(row *importRow, f *record.Fields, prefix, column string) {
	if n, found := row.whole(column); found {
		f.AddInt(prefix+"entry", mft.Reference(n).Entry())
		f.AddInt(prefix+"sequence", int64(mft.Reference(n).Sequence()))
	}
}

func plasoEntry(row *importRow, at time.Time) *record.Record {
	paths := jsonItems(row.text("path_hints"))
	if len(paths) == 0 {
		return nil
	}
	r := &record.Record{Kind: MFT.Name, Time: at}
	// The long name comes after the 8.3 one, or is the only one.
	path := paths[max(0, slices.IndexFunc(paths, func(p string) bool { return !strings.Contains(winpath.Base(p), "~") }))]
	if known, isOrphan := strings.CutPrefix(path, `$Orphan\`); isOrphan {
		r.Fields.AddBool("orphan", true)
		r.Fields.AddText("partial_path", known)
		r.Fields.AddText("name", winpath.Base(path))
	} else {
		registryAddPath(&r.Fields, path)
	}
	plasoReference(row, &r.Fields, "", "file_reference")
	if inUse, found := row.flag("is_allocated"); found {
		r.Fields.AddBool("deleted", !inUse)
	}
	r.Fields.AddTime("si_created", at)
	return r
}

func plasoChange(row *importRow, at time.Time) *record.Record {
	r := &record.Record{Kind: usnKind.Name, Time: at}
	reasons, _ := row.whole("update_reason_flags")
	row.copyText(&r.Fields, "name", "filename")
	r.Fields.AddList("reasons", (&usn.Record{Reasons: uint32(reasons)}).ReasonNames())
	row.copyWhole(&r.Fields, "usn", "update_sequence_number")
	plasoReference(row, &r.Fields, "", "file_reference")
	plasoReference(row, &r.Fields, "parent_", "parent_file_reference")
	return r
}
