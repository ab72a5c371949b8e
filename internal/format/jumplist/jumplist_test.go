package jumplist

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/daubert-dfir/daubert/internal/format/codepage"
	"github.com/daubert-dfir/daubert/internal/format/lnk"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

var le = binary.LittleEndian

func numbers(ns ...uint32) (b []byte) {
	for _, n := range ns {
		b = le.AppendUint32(b, n)
	}
	return b
}

func destList(version uint32, paths ...string) []byte {
	b := append(numbers(version, uint32(len(paths))), make([]byte, 24)...)
	for i, path := range paths {
		b = slices.Concat(b, make([]byte, 88), numbers(uint32(10+i), 0, 0, 1, 30_000_000, 0xffffffff))
		if version > 1 {
			b = append(b, numbers(0, 5, 0, 0)...)
		}
		b = append(le.AppendUint16(b, uint16(len(path))), wintype.EncodeUTF16(path)...)
		if version > 4 {
			b = append(b, numbers(8, 1, 2)...)
		} else if version > 1 {
			b = append(b, numbers(0)...)
		}
	}
	return b
}

// compound holds a DestList in sectors 2 to 9, with the first two swapped.
func compound(stream []byte) []byte {
	const end, free = 0xfffffffe, 0xffffffff
	b := make([]byte, 11*512)
	copy(b, CompoundSignature)
	copy(b[24:], numbers(0x3003e, 0x9fffe, 6, 0, 0, 1, 1, 0, 4096, end, 0, end, 0, 0))
	copy(b[512:], numbers(0xfffffffd, end, 4, 2, 5, 6, 7, 8, 9, end))
	copy(b[1024:], wintype.EncodeUTF16("Root Entry"))
	copy(b[1024+64:], numbers(0x01050016, free, free, 1))
	copy(b[1024+116:], numbers(end))
	copy(b[1152:], wintype.EncodeUTF16("DestList"))
	copy(b[1152+64:], numbers(0x01020012, free, free, free))
	copy(b[1152+116:], numbers(3, 4096))
	stream = append(stream, make([]byte, 1024)...)
	copy(b[3*512:], slices.Concat(stream[512:1024], stream[:512], stream[1024:]))
	return b
}

func TestEachDestListVersionWithTrueOffsets(t *testing.T) {
	paths := []string{`C:\a`, `C:\b`, `C:\c`, `C:\d`, `C:\e`, `C:\f`}
	for _, version := range []uint32{1, 2, 3, 4, 6} {
		b := compound(destList(version, paths...))
		list, err := ParseAutomatic(b, 0)
		if err != nil || len(list.Damage) > 0 || len(list.Entries) != len(paths) {
			t.Fatalf("version %d: %+v, %v", version, list, err)
		}
		for i, e := range list.Entries {
			if e.Use.Path != paths[i] || e.Stream != fmt.Sprintf("%x", 10+i) || (e.Use.Count == 5) != (version > 1) || e.Use.Pinned {
				t.Errorf("version %d: entry %d is %+v", version, i, e.Use)
			}
			if cited := b[e.Offset : e.Offset+e.Length]; len(cited) > 92 && le.Uint32(cited[88:]) != uint32(10+i) || len(cited) == 0 {
				t.Errorf("version %d: entry %d is not at %d", version, i, e.Offset)
			}
		}
	}
}

func custom() []byte {
	entry := slices.Concat([]byte(customEntry), numbers(0x20), make([]byte, 52), []byte("\x02\x00-x"), numbers(0))
	return slices.Concat(numbers(2, 3, 0), numbers(0), []byte("\x01\x00A\x00"), numbers(1), entry, numbers(categoryEnd),
		numbers(1, 2, categoryEnd), numbers(2, 1), entry, numbers(categoryEnd))
}

func TestCustomCategoriesAndSalvage(t *testing.T) {
	b := custom()
	list, err := ParseCustom(b, 0)
	if err != nil || len(list.Damage) > 0 || len(list.Entries) != 2 || list.Entries[0].Category != "A" || list.Entries[1].Category != "Tasks" {
		t.Fatalf("%+v, %v", list, err)
	}
	if e := list.Entries[1]; e.Link.Arguments != "-x" || string(b[e.Offset:][:len(lnk.Signature)]) != lnk.Signature {
		t.Errorf("%+v", e)
	}
	b[12] = 9
	if list, _ = ParseCustom(b, 0); len(list.Damage) != 1 || len(list.Entries) != 2 {
		t.Errorf("past a damaged category: %+v", list)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(custom())
	f.Add(compound(destList(4, `C:\a`)))
	f.Fuzz(func(t *testing.T, b []byte) {
		for _, parse := range []func([]byte, codepage.Page) (*List, error){ParseAutomatic, ParseCustom} {
			list, err := parse(b, 0)
			if err != nil {
				continue
			}
			for _, e := range list.Entries {
				if e.Length <= 0 || e.Offset+e.Length > int64(len(b)) {
					t.Errorf("an entry cites %d+%d of %d bytes", e.Offset, e.Length, len(b))
				}
			}
		}
	})
}
