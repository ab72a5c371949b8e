package disk

import "sort"

// Extent says that Length bytes at Start are stored in Source at Offset.
type Extent struct {
	Start, Length int64
	Source        Media
	Offset        int64
}

// Map is media pieced together from extents. What no extent covers is a hole.
type Map struct {
	size    int64
	extents []Extent
}

// NewMap takes extents that are in order and do not overlap.
func NewMap(size int64, extents []Extent) *Map { return &Map{size, extents} }

// Section gives a part of media, with its holes.
func Section(media Media, offset, length int64) *Map {
	return NewMap(length, []Extent{{Length: length, Source: media, Offset: offset}})
}

// Size gives the length, holes included.
func (m *Map) Size() int64 { return m.size }

// from gives the extents that end after offset.
func (m *Map) from(offset int64) []Extent {
	return m.extents[sort.Search(len(m.extents), func(i int) bool {
		return m.extents[i].Start+m.extents[i].Length > offset
	}):]
}

// ReadAt fails, rather than pads, where a source is shorter than its extent.
func (m *Map) ReadAt(p []byte, offset int64) (int, error) {
	p, atEnd := Clip(p, offset, m.size)
	end, done := offset+int64(len(p)), int64(0)
	for _, e := range m.from(offset) {
		if e.Start >= end {
			break
		}
		from, to := max(e.Start, offset)-offset, min(e.Start+e.Length, end)-offset
		clear(p[done:from])
		if err := Fill(e.Source, p[from:to], e.Offset+offset+from-e.Start); err != nil {
			return int(from), err
		}
		done = to
	}
	clear(p[done:])
	return len(p), atEnd
}

// maxJoined bounds the work of one call of NextData.
const maxJoined = 4096

// NextData joins neighbouring extents into one stretch.
func (m *Map) NextData(offset int64) (start, end int64) {
	start, end = m.size, m.size
	joined := 0
	for _, e := range m.from(offset) {
		from, to := e.nextData(max(offset, e.Start))
		if joined > 0 && (from != end || from == to || joined == maxJoined) {
			break
		}
		if from == to {
			continue
		}
		if joined++; joined == 1 {
			start = from
		}
		end = to
		if to < e.Start+e.Length {
			break
		}
	}
	return min(start, m.size), min(end, m.size)
}

func (e Extent) nextData(offset int64) (start, end int64) {
	shift, limit := e.Start-e.Offset, e.Start+e.Length
	if e.Offset+e.Length > e.Source.Size() {
		return offset, limit // a cut-off source is no hole: reading it must fail
	}
	start, end = NextData(e.Source, offset-shift)
	return min(start+shift, limit), min(end+shift, limit)
}
