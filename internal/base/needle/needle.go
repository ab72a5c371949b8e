// Package needle finds texts in raw bytes, as UTF-8 and as UTF-16LE, in one pass and constant memory.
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

const (
	blockSize  = 256 << 10
	gramSize   = 4
	foldGram   = 0x20202020
	filterBits = 16
)

// Hit is one occurrence.
type Hit struct {
	Text           int // which of the texts
	Offset, Length int64
	Wide           bool // UTF-16LE
}

// Set is texts that are ready to be sought. It is safe for concurrent use.
//
// Every occurrence of a pattern covers four bytes that start at a multiple of stride, so only those are looked up.
type Set struct {
	stride, longest int
	filter          [1 << filterBits]bool
	grams           map[uint32][]place
}

type pattern struct {
	bytes []byte // in lower case
	text  int
	wide  bool
}

type place struct {
	*pattern
	at int
}

// New prepares texts. The letters A to Z match in either case.
func New(texts ...string) (*Set, error) {
	if len(texts) == 0 || len(texts) > MaxTexts {
		return nil, fmt.Errorf("give from 1 to %d texts to look for", MaxTexts)
	}
	s := &Set{stride: MaxLength, grams: map[uint32][]place{}}
	var patterns []*pattern
	for i, text := range texts {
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
		patterns = append(patterns, &pattern{narrow, i, false}, &pattern{wide, i, true})
		s.stride, s.longest = min(s.stride, min(len(narrow), len(wide))-gramSize+1), max(s.longest, len(narrow), len(wide))
	}
	for _, p := range patterns {
		for at := range s.stride {
			gram := binary.LittleEndian.Uint32(p.bytes[at:]) | foldGram
			s.filter[hash(gram)], s.grams[gram] = true, append(s.grams[gram], place{p, at})
		}
	}
	return s, nil
}

func hash(gram uint32) uint16 { return uint16(gram * 0x9E3779B1 >> (32 - filterBits)) }

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

func (p *pattern) starts(data []byte) bool {
	if len(data) < len(p.bytes) {
		return false
	}
	for i, want := range p.bytes {
		// The bytes of other UTF-16 characters only look like letters.
		isLetter := !p.wide || i%2 == 0 && p.bytes[i+1] == 0
		if data[i] != want && (!isLetter || lower(data[i]) != want) {
			return false
		}
	}
	return true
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
	for i := s.next(block, 0); i+gramSize <= len(block); i = s.next(block, i+s.stride) {
		for _, p := range s.grams[binary.LittleEndian.Uint32(block[i:])|foldGram] {
			if start := i - p.at; start >= 0 && start < blockSize && p.starts(block[start:]) {
				hits = append(hits, Hit{p.text, offset + int64(start), int64(len(p.bytes)), p.wide})
			}
		}
	}
	return hits
}

func (s *Set) next(block []byte, i int) int {
	filter, stride := &s.filter, s.stride
	for i+gramSize <= len(block) && !filter[hash(binary.LittleEndian.Uint32(block[i:i+gramSize])|foldGram)] {
		i += stride
	}
	return i
}
