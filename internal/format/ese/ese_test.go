package ese

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

var wantThings = []string{
	"1 plain inline", "3  l\x00i\x00n\x00k\x00", "4 xpress " + strings.Repeat("abc", 100), "5 long firstsecond", "6 none ",
}

func readThings(t *testing.T, file []byte) (things, damage []string) {
	t.Helper()
	db, err := Open(bytes.NewReader(file), int64(len(file)), func(err error) { damage = append(damage, err.Error()) })
	if err != nil {
		t.Fatal(err)
	}
	table := db.Table("Things")
	var rows []Row
	if err := db.Each(table, func(row Row) error {
		rows, things = append(rows, row), append(things, fmt.Sprintf("%d %s %s", le.Uint32(row.Values[0]), row.Values[1], row.Values[2]))
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	reported := slices.Clone(damage)
	for _, row := range rows {
		again, ok, err := db.At(table, row.Offset)
		if !ok || !reflect.DeepEqual(again, row) || !bytes.Contains(file[row.Offset:][:row.Length], row.Values[1]) {
			t.Errorf("the row at %d reads back as %v (%v)", row.Offset, again, err)
		}
	}
	return things, reported
}

func TestEveryPageSize(t *testing.T) {
	for _, size := range []int{4 << 10, 8 << 10, 16 << 10, 32 << 10} {
		if got, damage := readThings(t, build(size).file); !slices.Equal(got, wantThings) || damage != nil {
			t.Errorf("pages of %d: got %q, %q", size, got, damage)
		}
	}
}

// The corpus has only small pages and nothing compressed, so a second reader vouches for what the builder
// writes. The long value is left out: libesedb 20181229 cannot retrieve it, though later releases can.
func TestLibesedbReadsWhatTheBuilderWrites(t *testing.T) {
	tool := corpus.Tool(t, "esedbexport")
	for _, size := range []int{4 << 10, 32 << 10} {
		file := filepath.Join(t.TempDir(), "test.edb")
		if err := os.WriteFile(file, build(size).file, 0o600); err != nil {
			t.Fatal(err)
		}
		if out, err := exec.Command(tool, "-t", file, file).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		exported, err := os.ReadFile(file + ".export/Things.0")
		for _, want := range []string{
			"1\tplain\t" + hex.EncodeToString([]byte("inline")), "4\txpress\t" + strings.Repeat("616263", 100) + "\n", "6\tnone\t",
		} {
			if !strings.Contains(string(exported), want) {
				t.Errorf("pages of %d: no %q in %q (%v)", size, want, exported, err)
			}
		}
	}
}

func TestVariantsAndDamage(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*builder)
		want   []string
		damage string
	}{
		"reserved tags are counted, as in Windows 11": {func(b *builder) { b.page(7)[35] |= 0x10 }, wantThings, ""},
		"a dirty file's branch lacks the last leaf": {func(b *builder) {
			b.file[52] = 2
			b.write(thingsRoot, thingsObject, 5, 0, 0, nil, testNode{data: u32(6)})
		}, wantThings, ""},
		"a long value's chunk is compressed": {func(b *builder) {
			b.write(10, longObject, leafPage, 9, 0, nil,
				testNode{key: slices.Concat(keyOf(2), keyOf(5)), data: []byte{0x38, 6, 0, 0x11, 'z', 1, 0, 0}})
		}, slices.Concat(wantThings[:3], []string{"5 long firstzzzzzz"}, wantThings[4:]), ""},
		"a leaf was never written": {func(b *builder) { clear(b.page(6)) }, wantThings[2:], "table Things: page 6 was never written"},
		"a long value lacks a page": {
			func(b *builder) { b.file = b.file[:11*b.pageSize] },
			slices.Concat(wantThings[:3], []string{"5 long "}, wantThings[4:]), "column Blob: page 10 lies outside",
		},
		"a branch points at itself": {func(b *builder) {
			b.write(thingsRoot, thingsObject, 5, 0, 0, nil, testNode{key: keyOf(4), data: u32(thingsRoot)}, testNode{data: u32(7)})
		}, wantThings[2:], "reached twice"},
	} {
		b := build(4 << 10)
		test.change(b)
		got, damage := readThings(t, b.file)
		if !slices.Equal(got, test.want) || (test.damage == "") != (damage == nil) || !strings.Contains(strings.Join(damage, ""), test.damage) {
			t.Errorf("%s: got %q, %q", name, got, damage)
		}
	}
}

func FuzzDatabase(f *testing.F) {
	f.Add(build(2 << 10).file[:12*2<<10])
	f.Fuzz(func(t *testing.T, file []byte) {
		db, err := Open(bytes.NewReader(file), int64(len(file)), func(error) {})
		if err != nil {
			return
		}
		for _, table := range db.Tables {
			_ = db.Each(table, func(row Row) error {
				if row.Offset+row.Length > int64(len(file)) {
					t.Errorf("the row at %d ends outside the file", row.Offset)
				}
				return nil
			})
		}
	})
}

func FuzzDecompress(f *testing.F) {
	f.Add(packedABC)
	f.Add([]byte{0x38, 6, 0, 0x11, 'z', 1, 0, 0})
	f.Fuzz(func(t *testing.T, packed []byte) {
		if plain, _ := decompress(packed); len(plain) > max(1<<16, 3*len(packed)) {
			t.Errorf("%d bytes became %d", len(packed), len(plain))
		}
	})
}
