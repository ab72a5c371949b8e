package artifact

import (
	"strconv"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestRecycleBinAgreesWithReference(t *testing.T) {
	prefetchExpected(t, "recyclebin", func(row corpus.Expectation, _ *Input, records []*record.Record) string {
		switch row.Field {
		case "entries":
			return strconv.Itoa(len(records))
		case "deleted": // the reference drops fractions of a second
			return records[0].Time.Format(time.RFC3339)
		}
		return records[0].Get(row.Field)
	})
}

func TestRecycleBinNamesItsOwner(t *testing.T) {
	a, in := inputFrom(t, corpus.Path(t, "formats/recyclebin/$I103S5F.jpg"), "C/$Recycle.Bin/S-1-5-21-1-2-3-1001/$I103S5F.jpg")
	prefetchWant(t, parseAll(t, a, in)[0], map[string]string{
		"sid": "S-1-5-21-1-2-3-1001", "name": "bunnies.jpg", "content_file": "$R103S5F.jpg",
	})
}

func TestRecycleBinRefusals(t *testing.T) {
	for _, name := range []string{"$IABC123.txt", "C/RECYCLER/S-1-5-18/INFO2"} {
		a, in := inputOf(t, name, []byte("something else entirely, and long enough"))
		if err := a.Each(t.Context(), in, nil); err == nil {
			t.Errorf("a fake %s reads as whole", name)
		}
	}
	if a := Identify("c/users/$i30", []byte("INDX")); a != Named("ntfs_index") {
		t.Errorf("a folder's index is claimed by %v", a)
	}
	a, in := inputOf(t, "INFO2", []byte{0: 5, 12: 0x20, 13: 3, 19: 0})
	if records := parseAll(t, a, in); len(records) != 0 {
		t.Errorf("an emptied bin gives %+v", records)
	}
}
