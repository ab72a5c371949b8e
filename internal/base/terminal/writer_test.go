package terminal

import (
	"strings"
	"testing"
)

func TestSafeWriterIsTheSameHoweverTheStreamIsCut(t *testing.T) {
	const given, want = "a\tb\r\n\x1b[2Jé\u202e\u009b\rz\n\xe2", "a\tb\n<U+001B>[2Jé<U+202E><U+009B> z\n\ufffd"
	for cut := range len(given) {
		var got strings.Builder
		w := &SafeWriter{To: &got}
		_, _ = w.Write([]byte(given[:cut]))
		_, _ = w.Write([]byte(given[cut:]))
		w.Flush()
		if got.String() != want {
			t.Errorf("cut at %d: %q", cut, got.String())
		}
	}
}
