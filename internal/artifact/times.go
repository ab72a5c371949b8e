package artifact

import (
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Stamp is one of a record's times. Fields names those that hold it, if the record is of a kind with several.
type Stamp struct {
	time.Time
	Fields []string
}

// Stamps lists every time that a timeline shows for a record: each run of a program, each timestamp of a file.
func Stamps(r *record.Record) (all []Stamp) {
	kind, view := KindNamed(r.Kind), r.View()
	for i := 0; kind != nil && i < len(kind.TimeFields); i++ {
		name := kind.TimeFields[i]
		for _, text := range record.Items(view, record.Index(view, name)) {
			t, err := time.Parse(time.RFC3339Nano, text)
			if err != nil || !record.Plausible(t) {
				continue
			}
			if same := slices.IndexFunc(all, func(s Stamp) bool { return s.Equal(t) }); same < 0 {
				all = append(all, Stamp{t, []string{name}})
			} else if !slices.Contains(all[same].Fields, name) {
				all[same].Fields = append(all[same].Fields, name)
			}
		}
	}
	if len(all) == 0 && record.Plausible(r.Time) {
		return []Stamp{{Time: r.Time}}
	}
	return all
}
