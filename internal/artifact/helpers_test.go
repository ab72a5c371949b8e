package artifact

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// inputFrom opens a file from disk as if it lay at path in a collection, with the companions beside it.
func inputFrom(t testing.TB, file, path string) (*Artifact, *Input) {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	a, in := inputOf(t, path, content)
	if a.Companions == nil {
		return a, in
	}
	siblings, err := os.ReadDir(filepath.Dir(file))
	if err != nil {
		t.Fatal(err)
	}
	for _, wanted := range a.Companions(strings.ToLower(path)) {
		for _, sibling := range siblings {
			if strings.EqualFold(sibling.Name(), filepath.Base(wanted)) {
				if content, err = os.ReadFile(filepath.Join(filepath.Dir(file), sibling.Name())); err != nil {
					t.Fatal(err)
				}
				in.Companions[wanted] = bytes.NewReader(content)
			}
		}
	}
	return a, in
}

// inputOf presents content as the file at path, and fails unless an artifact claims it.
func inputOf(t testing.TB, path string, content []byte) (*Artifact, *Input) {
	t.Helper()
	a := Identify(strings.ToLower(path), content[:min(len(content), HeadSize)])
	if a == nil {
		t.Fatalf("no artifact recognises %s", path)
	}
	return a, &Input{Path: path, Data: bytes.NewReader(content), Companions: map[string]Data{}}
}

// parseAll gives every record of a file, and checks what every artifact owes its records: a declared
// kind, a locator of their own, and the same content when a sample of them is read again.
func parseAll(t testing.TB, a *Artifact, in *Input) []*record.Record {
	t.Helper()
	var records []*record.Record
	places := map[string]bool{}
	err := a.Each(t.Context(), in, func(r *record.Record) error {
		if KindNamed(r.Kind) == nil || places[r.Place()] || r.Offset < 0 || r.Length <= 0 {
			t.Fatalf("%s: kind %q at %q (%d+%d) is undeclared, repeated or has no bytes", in.Path, r.Kind, r.Place(), r.Offset, r.Length)
		}
		places[r.Place()] = true
		records = append(records, r.Keep())
		return nil
	})
	if err != nil {
		t.Fatalf("%s: %v", in.Path, err)
	}
	for i := len(records) - 1; i >= 0; i -= 1 + len(records)/4 {
		again, err := a.Record(t.Context(), in, records[i].Place())
		if err != nil || !reflect.DeepEqual(again.Keep(), records[i]) {
			t.Fatalf("%s: record %s reads back as %+v (%v), want %+v", in.Path, records[i].Place(), again, err, records[i])
		}
	}
	return records
}
