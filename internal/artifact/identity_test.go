package artifact

import (
	"slices"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

func TestAnExportWithoutNumbersAddsOnlyWhatItsLogLacks(t *testing.T) {
	var all []*record.Record
	add := func(name, file string, number, id uint64, after time.Duration) {
		r := &record.Record{Kind: Event.Name, Host: "WS01", Locator: name, Source: &record.Source{ID: file}}
		r.Time = time.Date(2024, 5, 17, 13, 45, 10, 0, time.UTC).Add(after)
		r.Fields.AddUint("EventID", id)
		if number > 0 {
			r.Fields.AddUint("EventRecordID", number)
		}
		all = append(all, r)
	}
	add("copy", "csv", 0, 4625, 0)
	add("second in that second", "csv", 0, 4625, 0)
	add("another id", "csv", 0, 4624, 0)
	add("later", "csv", 0, 4625, time.Second)
	add("copy", "json", 0, 4625, 0)
	add("original", "log", 7, 4625, 250*time.Millisecond)
	var got []string
	for _, r := range WithoutUnnumberedCopies(all, func(r *record.Record) (Occasion, string) { return OccasionOf(r), r.Source.ID }) {
		got = append(got, r.Locator)
	}
	if want := []string{"second in that second", "another id", "later", "original"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
