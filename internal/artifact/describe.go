package artifact

import (
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

// Label names a record's kind; for an event, its log and id.
func Label(r *record.Record) string {
	if r.Kind != Event.Name || r.Get("EventID") == "" {
		return r.Kind
	}
	return strings.TrimSpace(ShortChannel(r.Get("Channel")) + " " + r.Get("EventID"))
}

// ShortChannel is a channel's name without the parts that nearly all share.
func ShortChannel(channel string) string {
	return strings.TrimSuffix(strings.TrimPrefix(channel, "Microsoft-Windows-"), "/Operational")
}

// Gist says in one line what a record is about.
func Gist(r *record.Record) string {
	parts := []string{Label(r)}
	if r.Recovered {
		parts[0] += " (recovered)"
	}
	view := r.View()
	for _, name := range Telling(r, 2) {
		text := strings.Join(record.Items(view, record.Index(view, name)), "; ")
		parts = append(parts, name+": "+words.Clip(strings.Join(strings.Fields(words.Clip(text, 400)), " "), 120))
	}
	return strings.Join(parts, " | ")
}

// Telling names up to limit fields that say what a record is about.
func Telling(r *record.Record, limit int) (names []string) {
	view := r.View()
	consider := func(i int) {
		if i < 0 || len(names) == limit || slices.Contains(names, view.Name(i)) {
			return
		}
		if text := string(view.Append(nil, i, 0)); text != "" && text != "-" {
			names = append(names, view.Name(i))
		}
	}
	for _, name := range KindNamed(r.Kind).Summary {
		consider(record.Index(view, name))
	}
	if len(names) == 0 {
		for i := range view.Len() {
			if !evtx.IsSystemField(view.Name(i)) {
				consider(i)
			}
		}
	}
	return names
}

// Identity is equal for records that are copies of one event, and otherwise differs.
func Identity(r *record.Record) uint64 {
	digest, view := fnv.New64a(), r.View()
	// Other tools keep fewer digits of a second.
	text := record.AppendTime(append(make([]byte, 0, 160), r.Host...), r.Time.Truncate(time.Second))
	if number := view.Find("eventrecordid"); r.Kind != Event.Name || number < 0 {
		text = append(text, r.ID()...)
	} else if text = view.Append(text, number, 0); view.Find("channel") >= 0 {
		text = view.Append(text, view.Find("channel"), 0)
	}
	digest.Write(text)
	return digest.Sum64()
}
