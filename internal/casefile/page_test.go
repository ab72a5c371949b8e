package casefile

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

func TestAPageInPartsIsItsWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(19, 2027))
	var page Page
	var whole []byte
	for range 300 {
		for _, text := range []string{strings.Repeat("x", random.IntN(1<<random.IntN(20))), HeadMark} {
			if n, err := page.Write([]byte(text)); n != len(text) || err != nil {
				t.Fatal(n, err)
			}
			whole = append(whole, text...)
		}
	}
	if len(page) < 2 || page.Digest() != ledger.Digest(whole) {
		t.Errorf("its %d parts have another digest", len(page))
	}
	if !bytes.Equal(page.WithHead("head"), bytes.ReplaceAll(whole, []byte(HeadMark), []byte("head"))) {
		t.Error("a mark was missed")
	}
}
