package evtx

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Tenure is a stretch of consecutive native records that carry one computer name.
type Tenure struct {
	Computer string
	Channel  string
	Until    time.Time

	firstID, lastID uint64
}

// A log with more changes of name than this mixes hosts.
const maxRenames = 8

// Tenures tells which names the log's own host went by, oldest first. It gives none for a log that
// is forwarded or merged from several hosts: only an unbroken sequence of record numbers in one
// channel shows that two names are one machine.
func (d *Decoder) Tenures(f *File) ([]Tenure, error) {
	chunks, err := d.chunksByAge(f)
	if err != nil || len(chunks) == 0 {
		return nil, err
	}
	search := renameSearch{d, f, map[int]chunkTenures{}}
	telling, err := search.aroundRenames(chunks)
	if err != nil {
		return nil, err
	}
	tenures, err := search.tenuresIn(slices.Compact(telling))
	if err != nil {
		return nil, err
	}
	for i := 1; i < len(tenures); i++ {
		if tenures[i].firstID != tenures[i-1].lastID+1 || tenures[i].Channel != tenures[i-1].Channel {
			return nil, nil
		}
	}
	return tenures, nil
}

// renameSearch decodes each chunk at most once.
type renameSearch struct {
	d    *Decoder
	f    *File
	read map[int]chunkTenures
}

type chunkTenures struct {
	tenures []Tenure
	foreign bool // some record is not native
}

// aroundRenames picks the two ends of chunks, and halves the stretch between them for as long as they
// show more than one name. Most logs carry one name throughout, and few have more than two.
func (s renameSearch) aroundRenames(chunks []int) ([]int, error) {
	ends := slices.Compact([]int{chunks[0], chunks[len(chunks)-1]})
	if len(chunks) <= 2 {
		return ends, nil
	}
	if tenures, err := s.tenuresIn(ends); err != nil || len(tenures) <= 1 {
		return ends, err
	}
	earlier, err := s.aroundRenames(chunks[:len(chunks)/2+1])
	if err != nil {
		return nil, err
	}
	later, err := s.aroundRenames(chunks[len(chunks)/2:])
	return append(earlier, later...), err
}

func (d *Decoder) chunksByAge(f *File) ([]int, error) {
	var chunks []int
	firstIDs := make([]uint64, f.Chunks())
	for index := range firstIDs {
		head, err := f.read(d.buffer[:chunkHeaderSize], index, 0)
		if err != nil {
			return nil, err
		}
		if header := parseChunkHeader(head); header.valid && header.used > chunkHeaderSize {
			chunks = append(chunks, index)
			firstIDs[index] = header.firstID
		}
	}
	slices.SortStableFunc(chunks, func(a, b int) int { return cmp.Compare(firstIDs[a], firstIDs[b]) })
	return chunks, nil
}

func (s renameSearch) tenuresIn(chunks []int) (tenures []Tenure, err error) {
	for _, index := range chunks {
		if _, known := s.read[index]; !known {
			if err := s.d.load(s.f, index); err != nil {
				return nil, err
			}
			s.read[index] = s.d.loadedTenures()
		}
		for _, next := range s.read[index].tenures {
			tenures = extend(tenures, next)
		}
		if s.read[index].foreign || len(tenures) > maxRenames {
			return nil, nil
		}
	}
	return tenures, nil
}

func (d *Decoder) loadedTenures() (found chunkTenures) {
	e := &d.event
	for _, record := range d.layout.frames {
		if d.decode(record) != nil || e.Computer() == "" {
			continue
		}
		if !e.Native() {
			return chunkTenures{foreign: true}
		}
		count := len(found.tenures)
		found.tenures = extend(found.tenures, Tenure{Computer: e.Computer(), Until: e.Time(), firstID: e.HeaderID, lastID: e.HeaderID})
		if len(found.tenures) > count {
			found.tenures[count].Channel = string(e.text(d.names.channel))
		}
	}
	return found
}

// extend adds the next stretch of records to the last tenure, if it has the same name.
func extend(tenures []Tenure, next Tenure) []Tenure {
	if len(tenures) == 0 || !strings.EqualFold(tenures[len(tenures)-1].Computer, next.Computer) {
		return append(tenures, next)
	}
	last := &tenures[len(tenures)-1]
	last.Computer, last.Until, last.lastID = next.Computer, next.Until, next.lastID
	return tenures
}
