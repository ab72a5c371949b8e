package verify

import (
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

func TestStoredCopyMayLackItsDecodedScriptButNotHaveAnother(t *testing.T) {
	with := func(command, script string) *record.Record {
		r := &record.Record{Source: &record.Source{}}
		r.Fields.AddText("command", command)
		r.Fields.AddText(artifact.DecodedScript, script)
		return r
	}
	copies := map[*record.Record]bool{with("a", "b"): true, with("a", ""): true, with("a", "c"): false, with("c", ""): false}
	for stored, want := range copies {
		if sameRecord(stored, with("a", "b")) != want {
			t.Errorf("%v: want %t", stored.Fields, want)
		}
	}
}
