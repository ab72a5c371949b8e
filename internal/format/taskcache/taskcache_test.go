package taskcache

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

func texts(list ...string) (b []byte) {
	for _, s := range list {
		b = append(binary.LittleEndian.AppendUint32(b, uint32(2*len(s))), wintype.EncodeUTF16(s)...)
	}
	return b
}

var (
	run     = append([]byte("ff"), texts("", "a.exe", "-x", `C:\`)...)
	handler = slices.Concat([]byte("ww"), texts(""), make([]byte, 16), texts("data"))
	current = slices.Concat([]byte{3, 0}, texts("Author"), run, []byte{0, 0}, handler)
)

func TestEachVersionOfActions(t *testing.T) {
	want := []Action{
		{Type: "exec", Program: "a.exe", Arguments: "-x", WorkingDirectory: `C:\`},
		{Type: "com_handler", Class: "00000000-0000-0000-0000-000000000000", Data: "data"},
	}
	versions := [][]byte{slices.Concat([]byte{1, 0}, run, handler), slices.Concat([]byte{2, 0}, texts("Author"), run, handler), current}
	for _, b := range versions {
		if got, err := ParseActions(b); err != nil || !slices.Equal(got, want) {
			t.Errorf("version %d: %+v, %v", b[0], got, err)
		}
		if got, err := ParseActions(b[:len(b)-1]); err == nil || !slices.Equal(got, want[:1]) {
			t.Errorf("version %d, cut: %+v, %v", b[0], got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(current)
	f.Fuzz(func(t *testing.T, b []byte) {
		actions, _ := ParseActions(b)
		if _, err := ParseHistory(b); len(actions) > len(b) || (err == nil) != (len(b) >= 28) {
			t.Errorf("%d bytes gave %d actions and %v", len(b), len(actions), err)
		}
	})
}
