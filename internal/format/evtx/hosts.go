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
	tenures, err := d.tenuresIn(f, ends(chunks))
	if err != nil || len(tenures) <= 1 {
		return tenures, err
	}
	telling, err := d.aroundRenames(f, chunks)
	if err != nil {
		return nil, err
	}
	if tenures, err = d.tenuresIn(f, slices.Compact(telling)); err != nil {
		return nil, err
	}
	for i := 1; i < len(tenures); i++ {
		if tenures[i].firstID != tenures[i-1].lastID+1 || tenures[i].Channel != tenures[i-1].Channel {
			return nil, nil
		}
	}
	return tenures, nil
}

// aroundRenames picks the two ends of chunks, and halves the stretch between them for as long as they
// show more than one name. Most logs carry one name throughout, and few have more than two.
func (d *Decoder) aroundRenames(f *File, chunks []int) ([]int, error) {
	if len(chunks) <= 2 {
		return ends(chunks), nil
	}
	if tenures, err := d.tenuresIn(f, ends(chunks)); err != nil || len(tenures) <= 1 {
		return ends(chunks), err
	}
	earlier, err := d.aroundRenames(f, chunks[:len(chunks)/2+1])
	if err != nil {
		return nil, err
	}
	later, err := d.aroundRenames(f, chunks[len(chunks)/2:])
	return append(earlier, later...), err
}

func ends(chunks []int) []int { return slices.Compact([]int{chunks[0], chunks[len(chunks)-1]}) }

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

func (d *Decoder) tenuresIn(f *File, chunks []int) ([]Tenure, error) {
	var tenures []Tenure
	for _, index := range chunks {
		if err := d.load(f, index); err != nil {
			return nil, err
		}
		for _, record := range d.layout.frames {
			e := &d.event
			if d.decode(record) != nil || e.Computer() == "" {
				continue
			}
			if !e.Native() || len(tenures) > maxRenames {
				return nil, nil
			}
			if len(tenures) == 0 || !strings.EqualFold(tenures[len(tenures)-1].Computer, e.Computer()) {
				channel := string(e.text(d.names.intern("Channel")))
				tenures = append(tenures, Tenure{Channel: channel, firstID: e.HeaderID})
			}
			last := &tenures[len(tenures)-1]
			last.Computer, last.Until, last.lastID = e.Computer(), e.Time(), e.HeaderID
		}
	}
	return tenures, nil
}
