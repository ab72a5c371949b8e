package casefile

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/daubert-dfir/daubert/internal/testkit/property"
)

func TestSteppingOverRepeatsMarksEveryRun(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.StringMatching(`[a-zA-Z":,]{1,40}`), 1, 5).Draw(t, "pieces")
		text := []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, "text"), ""))
		var got, want gramTable
		for i := 0; i+gramSize <= len(text); i++ {
			want[gramSlot(text[i:])] = 1
		}
		got.mark(text)
		if got != want {
			t.Fatalf("the runs of %q are marked wrongly", text)
		}
	})
}
