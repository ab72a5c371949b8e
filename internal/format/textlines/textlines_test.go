package textlines

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

func TestEveryEncodingGivesTheSameLinesAndTrueOffsets(t *testing.T) {
	// U+0A41 U+4100 and its reverse hold the bytes of a line feed across two code units.
	want := []string{"first", "", "\u0a41\u4100\u0a41 é 😀", strings.Repeat("x", 70_000), "last"}
	little, big := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	for _, code := range []encoding.Encoding{unicode.UTF8, little, big} {
		for _, ending := range []string{"\n", "\r\n", "\r", "\n\x00\x00\x00"} {
			for _, last := range []string{"", ending} {
				content, _ := code.NewEncoder().Bytes([]byte("\ufeff" + strings.Join(want, ending) + last))
				var got []string
				err := Each(iotest.OneByteReader(bytes.NewReader(content)), func(line Line) error {
					got = append(got, line.Text)
					if cited, _ := code.NewDecoder().Bytes(content[line.Offset:][:line.Length]); string(cited) != line.Text || line.Number != len(got) {
						t.Errorf("%v: line %d cites %.20q, but reads %.20q", code, line.Number, cited, line.Text)
					}
					return nil
				})
				if err != nil || !slices.Equal(got, want) {
					t.Errorf("%v with %q: got %.20q, %v", code, ending, got, err)
				}
			}
		}
	}
}

func TestALongLineIsCutAndHidesNothing(t *testing.T) {
	var sizes []int
	text := strings.Repeat("x", MaxLength) + "\r\n" + strings.Repeat("x", MaxLength+9) + "\nend"
	err := Each(strings.NewReader(text), func(line Line) error {
		sizes = append(sizes, len(line.Text), int(line.Length))
		return nil
	})
	want := []int{MaxLength, MaxLength, MaxLength, MaxLength + 9, 3, 3}
	if !errors.Is(err, ErrTooLong) || !strings.HasPrefix(err.Error(), "line 2 ") || !slices.Equal(sizes, want) {
		t.Errorf("got %v, %v", sizes, err)
	}
}

func TestAFailedReadIsAnError(t *testing.T) {
	failure := errors.New("bad sector")
	var got []string
	err := Each(io.MultiReader(strings.NewReader("one\ntw"), iotest.ErrReader(failure)), func(line Line) error {
		got = append(got, line.Text)
		return nil
	})
	if !errors.Is(err, failure) || !slices.Equal(got, []string{"one"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzEach(f *testing.F) {
	f.Add([]byte("one\r\n\x00two"))
	f.Add([]byte("\xff\xfea\x00\n\x00b"))
	f.Fuzz(func(t *testing.T, content []byte) {
		_ = Each(bytes.NewReader(content), func(line Line) error {
			if !bytes.HasPrefix(content[line.Offset:line.Offset+line.Length], line.Raw) {
				t.Errorf("line %d is not where it says", line.Number)
			}
			return nil
		})
	})
}

func TestFromStartsAtAWholeLine(t *testing.T) {
	text := "\ufeffthe first line\r\nsecond\n\nfourth é\nlast"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	collect := func(lines Source, from int64) (got []Line) {
		if err := lines(func(line Line) error {
			if !strings.Contains(text, "\n"+line.Text) && line.Text != "the first line" {
				t.Errorf("%q is part of a line", line.Text)
			}
			if line.Offset >= from {
				got = append(got, Line{Text: line.Text, Offset: line.Offset, Length: line.Length})
			}
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		return got
	}
	for _, content := range []string{text, wide, strings.ReplaceAll(strings.ReplaceAll(text, "\r", ""), "\n", "\r")} {
		for offset := range int64(len(content) + 9) {
			got := collect(From(strings.NewReader(content), int64(len(content)), offset), offset)
			if want := collect(All(strings.NewReader(content)), offset); !reflect.DeepEqual(got, want) {
				t.Errorf("from %d: got %v, want %v", offset, got, want)
			}
		}
	}
}

func TestALoneCREndsNoLineAmongLineFeeds(t *testing.T) {
	if got := Head([]byte("one\rforged\ntwo")); !slices.Equal(got, []string{"one\rforged", "two"}) {
		t.Errorf("got %q", got)
	}
}

func TestZerosEndALineAndAreReportedAtTheEnd(t *testing.T) {
	gap := strings.Repeat("\x00", 40_000)
	for _, test := range []struct {
		content, want string
		err           error
	}{
		{"one\x00\x00\ntwo", "one\x00\x00|two", nil},
		{"one\ntw" + gap + "ree\nfour\n", "one|tw|ree|four", ErrZeros},
		{gap + "one\n", "one", ErrZeros},
		{"one\ntw" + gap, "one|tw", ErrZeros},
		{"one\n" + gap, "one", ErrPadded},
		{"\xff\xfea\x00" + gap + "b\x00", "a|b", ErrZeros},
	} {
		var got []string
		err := Each(iotest.HalfReader(strings.NewReader(test.content)), func(line Line) error {
			got = append(got, line.Text)
			return nil
		})
		if strings.Join(got, "|") != test.want || errors.Unwrap(err) != test.err { //nolint:errorlint // ErrPadded is also ErrZeros
			t.Errorf("got %.20q and %v, want %q and %v", got, err, test.want, test.err)
		}
	}
}
