// Package needle finds many texts at once: in a line with a Prefilter, and in a file, as UTF-8 and as UTF-16LE, with a Set.
package needle

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// The limits of a search.
const (
	MinLength = 4   // bytes of a text
	MaxLength = 256 // bytes of a text
	MaxTexts  = 1000
)

const blockSize = 256 << 10

// Hit is one occurrence.
type Hit struct {
	Text           int // which of the texts
	Offset, Length int64
	Wide           bool // UTF-16LE
}

// Set is texts that are ready to be sought. It is safe for concurrent use.
type Set struct {
	// patterns has each text as UTF-8 and then as UTF-16LE.
	patterns  []string
	prefilter Prefilter
	longest   int
}

// New prepares texts. The letters A to Z match in either case.
func New(texts ...string) (*Set, error) {
	if len(texts) == 0 || len(texts) > MaxTexts {
		return nil, fmt.Errorf("give from 1 to %d texts to look for", MaxTexts)
	}
	s := &Set{}
	for _, text := range texts {
		if len(text) < MinLength || len(text) > MaxLength || !utf8.ValidString(text) {
			return nil, fmt.Errorf("%.40q cannot be sought: a text must be %d to %d bytes of UTF-8", text, MinLength, MaxLength)
		}
		narrow, wide := []byte(text), []byte{}
		for j, b := range narrow {
			narrow[j] = lower(b)
		}
		for _, unit := range utf16.Encode([]rune(string(narrow))) {
			wide = binary.LittleEndian.AppendUint16(wide, unit)
		}
		s.patterns, s.longest = append(s.patterns, string(narrow), string(wide)), max(s.longest, len(narrow), len(wide))
	}
	s.prefilter.Set(s.patterns)
	return s, nil
}

// Search visits the hits in order of offset. An error from visit ends it, and is returned.
// It steps over holes if r has the method NextData.
func (s *Set) Search(ctx context.Context, r io.ReaderAt, size int64, visit func(Hit) error) error {
	buffer := make([]byte, min(size, blockSize+int64(s.longest)))
	holes, sparse := r.(interface {
		NextData(offset int64) (start, end int64)
	})
	var hits []Hit
	for offset := int64(0); offset < size; offset += blockSize {
		if err := ctx.Err(); err != nil {
			return err
		}
		if sparse {
			// A UTF-16 character may start with a zero byte, which is the hole's last.
			start, _ := holes.NextData(offset)
			offset = max(offset, min(start, size)-1)
		}
		block := buffer[:min(int64(len(buffer)), size-offset)]
		if n, err := r.ReadAt(block, offset); n < len(block) {
			return fmt.Errorf("reading at offset %d: %w", offset+int64(n), cmp.Or(err, io.ErrUnexpectedEOF))
		}
		hits = s.scan(block, offset, hits[:0])
		slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Text, b.Text)) })
		for _, hit := range hits {
			if err := visit(hit); err != nil {
				return err
			}
		}
	}
	return nil
}

// scan finds what starts in the block's first blockSize bytes.
func (s *Set) scan(block []byte, offset int64, hits []Hit) []Hit {
	s.prefilter.Find(block, func(at, n int) bool {
		pattern, wide := s.patterns[n], n%2 == 1
		if at < blockSize && (!wide || sameUnits(block[at:], pattern)) {
			hits = append(hits, Hit{n / 2, offset + int64(at), int64(len(pattern)), wide})
		}
		return false
	})
	return hits
}

// sameUnits checks a match of UTF-16, in which the bytes of other characters only look like letters.
func sameUnits(data []byte, pattern string) bool {
	for i := 0; i < len(pattern); i += 2 {
		if pattern[i+1] != 0 && string(data[i:i+2]) != pattern[i:i+2] {
			return false
		}
	}
	return true
}
