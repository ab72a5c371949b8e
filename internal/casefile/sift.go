package casefile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
)

// Sift visits each stored record whose fields, as JSON, may hold one of thousands of needles in any case of
// ASCII letters. visit is called from several goroutines, in no order.
//
// A block's filter leaves few needles, and mostly none. Those are then sought by looking at only every
// few bytes, which is several times quicker than an automaton that must look at each.
func (s Snapshot) Sift(ctx context.Context, sources []*Source, needles []string, visit func(Sifted) error) error {
	refs, err := s.blocksFor(sources, Query{})
	if err != nil {
		return err
	}
	slots := make([][]uint32, len(needles))
	for i, needle := range needles {
		slots[i] = slotsOf(needle)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	sifters := sync.Pool{New: func() any { return &sifter{needles: needles} }}
	err = source.ForEach(ctx, len(refs), func(i int) {
		f := sifters.Get().(*sifter)
		defer sifters.Put(f)
		err := f.read(s, refs[i], slots)
		if err == nil {
			err = f.visit(visit)
		}
		if err != nil {
			stop(err)
		}
	})
	return cmp.Or(context.Cause(ctx), err)
}

// Sifted is a record that may hold a needle. It is valid only during the visit.
type Sifted struct {
	// Part is the record with only the fields that do, since decoding is most of the time when a needle is common.
	Part *record.Record
	// Needles has their numbers, in no order and perhaps repeated.
	Needles []int
	line    []byte
}

// Whole decodes all of the record.
func (s Sifted) Whole() (*record.Record, error) { return decodeLine(s.line) }

func decodeLine(line []byte) (*record.Record, error) {
	r := &record.Record{}
	if err := r.UnmarshalJSON(line); err != nil {
		return nil, fmt.Errorf("%w: a record in %s: %w", ErrDamaged, StoreName, err)
	}
	return r, nil
}

// sifter is the memory in which one block is sifted.
type sifter struct {
	needles []string
	// left is the needles that the block's filter did not rule out.
	left  []int
	lines []byte
	hits  []needleHit
	part  []byte

	// heads gives, by the hash of a run, the start of a chain in runs, counted from 1.
	heads [1 << runLog]int32
	runs  []needleRun
}

type needleHit struct{ at, needle int }

// needleRun is four bytes at an offset in a needle.
type needleRun struct {
	folded         uint32
	needle, offset int
	next           int32
}

const (
	runLog    = 13
	runSize   = 4
	maxStride = 12
	foldRun   = 0x20202020
)

func runSlot(folded uint32) uint32 { return folded * 0x9e3779b1 >> (32 - runLog) }

// read unpacks a block, unless its filter rules out all of the needles, which are given by their slots.
func (f *sifter) read(s Snapshot, ref blockRef, slots [][]uint32) (err error) {
	f.left = f.left[:0]
	f.lines, err = s.readBlock(ref, func(body []byte) bool {
		for i := range slots {
			if mayHoldAny(body, slots[i:i+1]) {
				f.left = append(f.left, i)
			}
		}
		return len(f.left) > 0 || len(slots) == 0
	}, f.lines)
	return err
}

// keepLinesWithNeedles drops the other lines, which spares a slower search from going through them.
func (f *sifter) keepLinesWithNeedles() {
	if len(f.left) == 0 {
		return
	}
	f.find()
	kept, end := 0, 0
	for _, hit := range f.hits {
		if hit.at >= end {
			start := end + bytes.LastIndexByte(f.lines[end:hit.at], '\n') + 1
			line, _, _ := bytes.Cut(f.lines[start:], []byte{'\n'})
			end = min(start+len(line)+1, len(f.lines))
			kept += copy(f.lines[kept:], f.lines[start:end])
		}
	}
	f.lines = f.lines[:kept]
}

// find lists, in order, the places of the needles that are left.
func (f *sifter) find() {
	f.hits, f.runs = f.hits[:0], f.runs[:0]
	stride := maxStride
	var short []int
	for _, n := range f.left {
		if size := len(f.needles[n]); size < runSize {
			short = append(short, n)
		} else {
			stride = min(stride, size-runSize+1)
		}
	}
	clear(f.heads[:])
	for _, n := range f.left {
		// Wherever a needle lies, one of any stride runs in a row is looked at. Those at its end tell the most.
		needle := f.needles[n]
		for last := len(needle) - runSize; last >= 0 && last > len(needle)-runSize-stride; last-- {
			offset, folded := f.ownRun(needle, last, stride)
			f.runs = append(f.runs, needleRun{folded, n, offset, f.heads[runSlot(folded)]})
			f.heads[runSlot(folded)] = int32(len(f.runs))
		}
	}
	if len(f.runs) > 0 {
		f.findRuns(stride)
	}
	if len(short) > 0 {
		f.findShort(short)
	}
	slices.SortFunc(f.hits, func(a, b needleHit) int { return a.at - b.at })
}

// ownRun picks the run at last, or a whole number of strides before it if that spares sharing one with
// other needles. Thousands of ids may end alike.
func (f *sifter) ownRun(needle string, last, stride int) (offset int, folded uint32) {
	at := func(offset int) uint32 {
		return binary.LittleEndian.Uint32([]byte(needle[offset:offset+runSize])) | foldRun
	}
	for offset = last; offset >= 0; offset -= stride {
		if f.heads[runSlot(at(offset))] == 0 {
			return offset, at(offset)
		}
	}
	return last, at(last)
}

func (f *sifter) findRuns(stride int) {
	lines := f.lines
	for i := 0; i+runSize <= len(lines); i += stride {
		folded := binary.LittleEndian.Uint32(lines[i:i+runSize:i+runSize]) | foldRun
		for next := f.heads[runSlot(folded)]; next != 0; next = f.runs[next-1].next {
			if run := &f.runs[next-1]; run.folded == folded {
				f.try(i-run.offset, run.needle)
			}
		}
	}
}

func (f *sifter) findShort(short []int) {
	var starting [256][]int
	for _, n := range short {
		if needle := f.needles[n]; needle != "" {
			starting[needle[0]|0x20] = append(starting[needle[0]|0x20], n)
		}
	}
	for i, c := range f.lines {
		for _, n := range starting[c|0x20] {
			f.try(i, n)
		}
	}
}

func (f *sifter) try(at, n int) {
	needle := f.needles[n]
	if at < 0 || at+len(needle) > len(f.lines) {
		return
	}
	for i, c := range f.lines[at : at+len(needle)] {
		if c != needle[i] && (c < 'A' || c > 'Z' || c|0x20 != needle[i]) {
			return
		}
	}
	f.hits = append(f.hits, needleHit{at, n})
}

func (f *sifter) visit(visit func(Sifted) error) (err error) {
	if len(f.left) == 0 {
		return nil
	}
	f.find()
	var found Sifted
	for hits := f.hits; len(hits) > 0 && err == nil; {
		start := bytes.LastIndexByte(f.lines[:hits[0].at], '\n') + 1
		found.line, _, _ = bytes.Cut(f.lines[start:], []byte{'\n'})
		// Before the fields stand the source's own path and hash.
		const opening = `,"fields":{`
		fields := start + bytes.Index(found.line, []byte(opening)) + len(opening)
		from, to := 0, 0
		for found.Needles = found.Needles[:0]; len(hits) > 0 && hits[0].at <= start+len(found.line); hits = hits[1:] {
			if hits[0].at >= fields {
				from, to = cmp.Or(from, hits[0].at), hits[0].at
				found.Needles = append(found.Needles, hits[0].needle)
			}
		}
		if len(found.Needles) == 0 {
			continue
		}
		members := f.lines[fields:max(fields, start+len(found.line)-len("}}"))]
		f.part = append(append(append(f.part[:0], f.lines[start:fields]...), membersOver(members, from-fields, to-fields)...), "}}"...)
		if found.Part, err = decodeLine(f.part); err == nil {
			err = visit(found)
		}
	}
	return err
}

// membersOver cuts the members of a flat JSON object down to those from one place to another.
func membersOver(members []byte, from, to int) []byte {
	// A value that ends in a comma is followed by another, or by the end of its list. A name that is passed over only widens the cut.
	startsMember := func(comma int) bool {
		name := members[comma+len(`,"`):]
		end := bytes.IndexByte(name, '"')
		return end > 0 && name[0] != ',' && name[0] != ']' && name[end-1] != '\\' && bytes.HasPrefix(name[end:], []byte(`":`))
	}
	start, end := min(from, len(members)), min(to, len(members))
	for {
		if start = bytes.LastIndex(members[:start], []byte(`,"`)); start < 0 || startsMember(start) {
			break
		}
	}
	for ; ; end++ {
		next := bytes.Index(members[end:], []byte(`,"`))
		if next < 0 {
			return members[start+1:]
		} else if end += next; startsMember(end) {
			return members[start+1 : end]
		}
	}
}

// EvidenceChanged is the number of the last entry that sealed or parsed a file.
func (s Snapshot) EvidenceChanged() (entry int64, err error) {
	err = s.rows(`SELECT coalesce(max(seq), 0) FROM documents WHERE kind IN (?, ?) AND seq <= ?`,
		[]any{kindSeal, kindSource, s.end}, func(scan func(...any) error) error { return scan(&entry) })
	return entry, err
}
