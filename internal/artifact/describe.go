package artifact

import (
	"slices"
	"strings"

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
	parts := []string{Label(r) + r.Assumed.Aside()}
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

// SplitKeys names the fields that hold a registry key, each with the one that holds the name of a value in it.
var SplitKeys = [][2]string{{"key_path", "value_name"}, {"ObjectName", "ObjectValueName"}}
