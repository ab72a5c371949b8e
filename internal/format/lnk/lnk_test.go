package lnk

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

func numbers(ns ...uint32) (b []byte) {
	for _, n := range ns {
		b = binary.LittleEndian.AppendUint32(b, n)
	}
	return b
}

func header(flags uint32) []byte {
	return slices.Concat([]byte(Signature), numbers(flags), make([]byte, 52))
}

func counted(length uint16, s string) []byte {
	return append(binary.LittleEndian.AppendUint16(nil, length), wintype.EncodeUTF16(s)...)
}

// unicodeLink has link information in both forms, arguments and an environment block.
func unicodeLink() []byte {
	volume := append(numbers(20, 2, 0xabcd1234, 16), "USB\x00"...)
	ansi := []byte("E:\\?.exe\x00\x00")
	wide := wintype.EncodeUTF16("E:\\ж.exe\x00\x00")
	size := uint32(36 + len(volume) + len(ansi) + len(wide))
	info := slices.Concat(numbers(size, 36, 1, 36, 56, 0, 65, 66, size-2), volume, ansi, wide)
	environment := make([]byte, 780)
	copy(environment[260:], wintype.EncodeUTF16(`%comspec%`))
	return slices.Concat(header(hasInfo|hasArguments|isUnicode), info, counted(2, "/c"), numbers(788, 0xa0000001), environment, numbers(0))
}

func TestUnicodeInformationAndBlocks(t *testing.T) {
	b := unicodeLink()
	l, err := Parse(append(b, "payload"...), 0)
	if err != nil || l.Target() != `E:\ж.exe` || *l.Volume != (Volume{2, 0xabcd1234, "USB"}) ||
		l.Arguments != "/c" || l.EnvironmentPath != "%comspec%" || l.Length != len(b) {
		t.Errorf("%+v, %v", l, err)
	}
}

func TestAnOverstatedLengthHidesNoArguments(t *testing.T) {
	file := slices.Concat(header(hasDescription|hasArguments|isUnicode), counted(5000, strings.Repeat("x", maxPath)), counted(4, "-enc"))
	l, err := Parse(file, 0)
	if err != nil || l.Arguments != "-enc" {
		t.Errorf("%+v, %v", l, err)
	}
}

func TestCodePageStrings(t *testing.T) {
	if l, err := Parse(append(header(hasRelativePath), "\x04\x00caf\xe9"...), 0); err != nil || l.Target() != "café" {
		t.Errorf("%+v, %v", l, err)
	}
}

func TestEveryCutIsAnErrorOrLosesOnlyBlocks(t *testing.T) {
	b := unicodeLink()
	for n := range len(b) - 4 {
		if l, err := Parse(b[:n], 0); err == nil && (l.Arguments != "/c" || n > len(b)-792+8) {
			t.Fatalf("a cut at %d went unnoticed", n)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(unicodeLink())
	f.Fuzz(func(t *testing.T, b []byte) {
		if l, _ := Parse(b, 0); l != nil && (l.Length > len(b) || l.Length <= 0) {
			t.Errorf("%q takes %d bytes of %d", l.Target(), l.Length, len(b))
		}
	})
}
