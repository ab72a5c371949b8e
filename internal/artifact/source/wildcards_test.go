package source

import (
	"os"
	"slices"
	"testing"
)

func TestWildcardsExpandAsOnWindows(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"System.evtx", "SECURITY.EVTX", "copy[1].evtx", "notes.txt"} {
		if err := os.WriteFile(name, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got := expandWildcards([]string{"s*.evtx", "./copy[1].*", "note?.txt", "*.pf", "absent/*", "plain"})
	want := []string{"SECURITY.EVTX", "System.evtx", "./copy[1].evtx", "notes.txt", "*.pf", "absent/*", "plain"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
