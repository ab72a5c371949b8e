package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/terminal"
)

// CSV writes a row for each time of each record, and one for a record without a time.
func (all *Records) CSV(w io.Writer) error {
	sheet, err := newSheet(w, "time", "time_meaning", "host", "kind", "channel", "event_id", "summary", "findings", "recovered", "record",
		"file", "offset", "details", "description", "user", "remote_host", "executable", "decoded")
	if err != nil {
		return err
	}
	return sheet.finish(all.scan(func(r *record.Record) error {
		times := moments(r)
		if len(times) == 0 {
			times = []moment{{}}
		}
		channel, id := artifact.LogOf(r)
		e, _ := artifact.EventOf(r)
		row := []string{"", "", r.Host, r.Kind, channel, id, artifact.Gist(r), strings.Join(all.citing[r.ID()], " "),
			strconv.FormatBool(r.Recovered), r.ID(), r.Source.Path, strconv.FormatInt(r.Offset, 10), details(r),
			artifact.Describe(r), artifact.UserOf(e), artifact.ClientOf(e), cmp.Or(e.Get(event.CommandLine), artifact.ProgramOf(e)), decoded(r)}
		for _, m := range times {
			all.Rows++
			row[0], row[1] = record.FormatTime(m.Time), m.meaning
			if err := sheet.row(row...); err != nil {
				return err
			}
		}
		return nil
	}))
}

// Timesketch writes JSON lines. Its index takes only so many field names, so all but the telling fields go in details.
func (all *Records) Timesketch(w io.Writer) error {
	encoder := json.NewEncoder(w)
	return all.scan(func(r *record.Record) error {
		times := moments(r)
		if len(times) == 0 {
			all.Untimed++
			return nil
		}
		entry, view := map[string]any{}, r.View()
		put := func(name, text string) {
			if text != "" {
				entry[name] = terminal.Safe(text)
			}
		}
		for _, name := range artifact.KindNamed(r.Kind).Summary {
			put(strings.ReplaceAll(name, " ", "_"), strings.Join(record.Items(view, view.Find(record.Key(name))), ", "))
		}
		channel, id := artifact.LogOf(r)
		put("channel", channel)
		put("event_identifier", id)
		put("message", artifact.Gist(r))
		put("data_type", "daubert:"+r.Kind)
		put("hostname", r.Host)
		put("record_id", r.ID())
		put("source_path", r.Source.Path)
		put("details", details(r))
		tags := append([]string{}, all.citing[r.ID()]...)
		if r.Recovered {
			tags = append(tags, "recovered")
		}
		entry["tag"] = tags
		for _, m := range times {
			all.Rows++
			entry["datetime"] = m.UTC().Format("2006-01-02T15:04:05.000000-07:00")
			entry["timestamp"], entry["timestamp_desc"] = m.UnixMicro(), m.meaning
			if err := encoder.Encode(entry); err != nil {
				return err
			}
		}
		return nil
	})
}

// bodyEscapes matters for % too: mactime decodes %1B in a name into an escape character.
var bodyEscapes = strings.NewReplacer("%", "%25", "|", "%7C")

// Bodyfile writes The Sleuth Kit's body format, version 3.
// A record that is not a file has its time in all four places, or mactime would list it again in 1970.
func (all *Records) Bodyfile(w io.Writer) error {
	line := func(r *record.Record, name, inode, mode, size string, times [4]int64) error {
		all.Rows++
		name = bodyEscapes.Replace(defused(terminal.Safe("[" + r.Host + "] " + name)))
		_, err := fmt.Fprintf(w, "0|%s|%s|%s|0|0|%s|%d|%d|%d|%d\n", name, inode, mode, size, times[0], times[1], times[2], times[3])
		return err
	}
	return all.scan(func(r *record.Record) (err error) {
		before := all.Rows
		if r.Kind == artifact.MFT.Name {
			for _, set := range [][2]string{{"si_", ""}, {"fn_", " ($FILE_NAME)"}} {
				if times := fileTimes(r, set[0]); times != [4]int64{} && err == nil {
					name, mode := fileName(r, set[1])
					err = line(r, name, r.Get("entry"), mode, cmp.Or(r.Get("size"), "0"), times)
				}
			}
		} else {
			for _, m := range moments(r) {
				if m.Unix() > 0 && err == nil {
					name := fmt.Sprintf("%s (%s, %s)", artifact.Gist(r), m.meaning, r.ID())
					err = line(r, name, "0", "-/----------", "0", [4]int64{m.Unix(), m.Unix(), m.Unix(), m.Unix()})
				}
			}
		}
		if all.Rows == before {
			all.Untimed++
		}
		return err
	})
}

func fileName(r *record.Record, suffix string) (name, mode string) {
	name, mode = cmp.Or(r.Get("path"), `$OrphanFiles\`+cmp.Or(r.Get("partial_path"), r.Get("name")))+suffix, "r/rrwxrwxrwx"
	if r.Get("deleted") == "true" {
		name += " (deleted)"
	}
	if r.Get("directory") == "true" {
		mode = "d/drwxrwxrwx"
	}
	return name, mode
}

func fileTimes(r *record.Record, prefix string) (times [4]int64) {
	for i, name := range []string{"accessed", "modified", "changed", "created"} {
		if t, err := time.Parse(time.RFC3339Nano, r.Get(prefix+name)); err == nil {
			times[i] = max(0, t.Unix())
		}
	}
	return times
}
