package budget

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestReadPastTheEndIsRememberedUntilReset(t *testing.T) {
	r := NewReader(strings.NewReader("abc"), 10)
	page := make([]byte, 8)
	if n, _ := r.ReadAt(page, 1); n != 2 || r.Err() != nil {
		t.Fatalf("reading ahead: %d bytes, %v", n, r.Err())
	}
	_, _ = r.ReadAt(page, 3)
	_, _ = r.ReadAt(page, 0)
	if !errors.Is(r.Err(), io.ErrUnexpectedEOF) {
		t.Fatalf("past the end: %v", r.Err())
	}
	r.Reset()
	if r.Err() != nil {
		t.Fatalf("after Reset: %v", r.Err())
	}
}

func TestGuardStopsALoopThatIgnoresErrors(t *testing.T) {
	r := NewReader(strings.NewReader("abc"), 10)
	err := r.Guard(func() error {
		for {
			_, _ = r.ReadAt(make([]byte, 1), 0)
		}
	})
	if !errors.Is(err, ErrSpent) {
		t.Fatalf("got %v", err)
	}
	if err := r.Guard(func() error { panic("index out of range") }); err == nil || errors.Is(err, ErrSpent) {
		t.Fatalf("a library's panic gave %v", err)
	}
}
