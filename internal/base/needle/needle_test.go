package needle

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func widen(text string) string { return strings.Join(strings.Split(text, ""), "\x00") + "\x00" }

func search(t *testing.T, data []byte, texts ...string) (hits []Hit) {
	t.Helper()
	set, err := New(texts...)
	if err == nil {
		err = set.Search(context.Background(), bytes.NewReader(data), int64(len(data)), func(h Hit) error {
			hits = append(hits, h)
			return nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return hits
}

func TestAgreesWithAPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		data, texts := make([]byte, 2*blockSize+random.IntN(1000)), make([]string, 1+random.IntN(3))
		for i := range data {
			data[i] = "abAB\x00\x00 ."[random.IntN(8)]
		}
		for i := range texts {
			for range MinLength + random.IntN(20) {
				texts[i] += string("abB ."[random.IntN(5)])
			}
			copy(data[blockSize*(1+i%2)-random.IntN(len(texts[i])+1):], []string{texts[i], widen(texts[i])}[random.IntN(2)])
		}
		copy(data[len(data)-len(texts[0]):], texts[0])
		var want []Hit
		folded, plain, wide := strings.ToLower(string(data)), make([]string, len(texts)), make([]string, len(texts))
		for i, text := range texts {
			plain[i], wide[i] = strings.ToLower(text), widen(strings.ToLower(text))
		}
		for at := range len(folded) {
			for i := range texts {
				if strings.HasPrefix(folded[at:], plain[i]) {
					want = append(want, Hit{i, int64(at), int64(len(plain[i])), false})
				} else if strings.HasPrefix(folded[at:], wide[i]) {
					want = append(want, Hit{i, int64(at), int64(len(wide[i])), true})
				}
			}
		}
		if got := search(t, data, texts...); !slices.Equal(got, want) {
			t.Fatalf("%q: %d hits, want %d", texts, len(got), len(want))
		}
	}
}

func TestOtherScriptsAreNotFoldedByAccident(t *testing.T) {
	// U+0461 differs from U+0441 as a does from A.
	data := []byte("\x41\x04\x41\x04\x41\x04 \x61\x04\x61\x04\x61\x04")
	if hits := search(t, data, "ѡѡѡ"); len(hits) != 1 || hits[0].Offset != 7 {
		t.Fatal(hits)
	}
}

func TestRefusesWhatCannotBeSought(t *testing.T) {
	for _, texts := range [][]string{nil, {"abc"}, {strings.Repeat("a", MaxLength+1)}, {"ab\xff\xfe"}} {
		if _, err := New(texts...); err == nil {
			t.Errorf("%q was accepted", texts)
		}
	}
}

func TestAround(t *testing.T) {
	long := strings.Repeat("x", Reach-10)
	for _, c := range []struct {
		data, sought, want string
		wide               bool
	}{
		{"\x01GET http://10.0.0.15/a\r\n", "10.0.0.1", "GET http://10.0.0.15/a", false},
		{"\xff\xff" + widen("net use Z:") + "\x00\x00", widen("use"), "net use Z:", true},
		{"evil" + long + " 10.0.0.15 and on", "evil", "evil" + long + " 10.0.0.15", false},
		{"evil" + long + "x 10.0.0.15 and on", "evil", "evil" + long + "x", false},
		{"abc\x00\x01def", "c\x00\x01d", "", false},
	} {
		at := strings.Index(c.data, c.sought)
		if got, _, _ := Around([]byte(c.data), at, at+len(c.sought), c.wide); got != c.want {
			t.Errorf("%q: got %q, want %q", c.data, got, c.want)
		}
	}
}
