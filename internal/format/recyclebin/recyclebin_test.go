package recyclebin

import (
	"slices"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

var when = time.Date(2020, 1, 2, 3, 4, 5, 600, time.UTC)

func index(version uint64, path string) []byte {
	b := le.AppendUint64(le.AppendUint64(le.AppendUint64(nil, version), 77), wintype.Ticks(when))
	text := wintype.EncodeUTF16(path + "\x00")
	if version == 1 {
		return append(append(b, text...), make([]byte, fixedPathSize-len(text))...)
	}
	return append(le.AppendUint32(b, uint32(len(text)/2)), text...)
}

func removedANSIItem() []byte {
	b := make([]byte, info2Header+ansiRecord)
	b[0] = 4
	le.PutUint32(b[12:], ansiRecord)
	copy(b[info2Header:], "\x00:\\caf\xe9.txt")
	b[info2Header+264] = 3
	return b
}

func TestIndexVersions(t *testing.T) {
	const path = `D:\données\a.txt`
	for _, b := range [][]byte{index(1, path), slices.Delete(index(1, path), 15, 16), index(2, path)} {
		want := Item{Length: len(b), Path: path, Size: 77, Deleted: when}
		if got, err := ParseIndex(b); err != nil || got != want || !IsIndex(b) {
			t.Errorf("got %+v (%v), want %+v", got, err, want)
		}
		if _, err := ParseIndex(b[:40]); err == nil {
			t.Error("a cut file reads as whole")
		}
	}
}

func TestINFO2KeepsItemsBeforeACut(t *testing.T) {
	items, err := ParseINFO2(append(removedANSIItem(), "C:"...), 0)
	if err == nil || len(items) != 1 || items[0].Path != `D:\café.txt` || !items[0].Removed || !items[0].InCodePage {
		t.Fatalf("got %+v, %v", items, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(index(2, `C:\a`))
	f.Add(removedANSIItem())
	f.Fuzz(func(t *testing.T, b []byte) {
		IsIndex(b)
		IsINFO2(b)
		items, _ := ParseINFO2(b, 0)
		item, _ := ParseIndex(b)
		for _, item := range append(items, item) {
			if item.Offset+item.Length > len(b) {
				t.Fatalf("%+v lies outside the file", item)
			}
		}
	})
}
