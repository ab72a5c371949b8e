package evtx

import (
	"cmp"
	"errors"
	"slices"
)

// Slack is mostly an echo of the chunk before, because Windows reuses its buffer. What is worth
// having is the rest: records from before the log wrapped or was filtered.

// identity tells one record from another whose number is the same because the log was cleared between them.
type identity struct{ id, written uint64 }

func (f frame) identity(chunk []byte) identity {
	return identity{f.id(chunk), le.Uint64(chunk[f.start+16:])}
}

// follows reports whether a record is the next after another. A leftover from before the log was
// cleared may have the next number too, but it is older. Events reach a log a little out of order.
func (i identity) follows(before identity) bool {
	const minute = 60 * 10_000_000
	return i.id == before.id+1 && (i.written == 0 || i.written+minute >= before.written)
}

type leftover struct {
	identity
	chunk int
	frame frame
}

// carver finds the templates of leftover records, whose own chunk has been overwritten.
type carver struct {
	d    *Decoder
	file *File
	// elsewhere is where the file's live chunks define each template id. It is filled on first need.
	elsewhere   map[uint32]definitionPlace
	spare       []byte
	spareHolds  int
	readFailure error
}

type definitionPlace struct {
	chunk  int
	offset uint32
}

// Carve visits the records in slack space, once each, that the file does not also hold live.
func (d *Decoder) Carve(f *File, visit func(*Event) error) error {
	leftovers, headers, err := d.findLeftovers(f)
	if err != nil || len(leftovers) == 0 {
		return err
	}
	live, err := d.liveAmong(f, leftovers, headers)
	if err != nil {
		return err
	}
	c := &carver{d: d, file: f, spareHolds: -1}
	d.carver = c
	defer func() { d.carver = nil }()
	loaded := -1
	for _, l := range leftovers {
		if live[l.identity] {
			continue
		}
		if l.chunk != loaded {
			if err := d.load(f, l.chunk); err != nil {
				return err
			}
			loaded = l.chunk
		}
		if _, whole := frameAt(d.chunk, l.frame.start); !whole {
			return errors.New("the file changed while it was read")
		}
		if d.decode(l.frame) != nil {
			d.salvage(l.frame)
		}
		if c.readFailure != nil {
			return c.readFailure
		}
		if err := visit(&d.event); err != nil {
			return err
		}
	}
	return nil
}

// findLeftovers lists the distinct records in slack. It loads only chunks whose free space holds one.
func (d *Decoder) findLeftovers(f *File) (leftovers []leftover, headers []chunkHeader, err error) {
	seen := map[identity]bool{}
	headers = make([]chunkHeader, f.Chunks())
	for index := range headers {
		head, err := f.read(d.buffer[:chunkHeaderSize], index, 0)
		if err != nil {
			return nil, nil, err
		}
		headers[index] = parseChunkHeader(head)
		free, err := f.read(d.buffer[:], index, headers[index].used)
		if err != nil {
			return nil, nil, err
		}
		if _, found := nextFrame(free, 0); !found {
			continue
		}
		if err := d.load(f, index); err != nil {
			return nil, nil, err
		}
		for _, record := range d.layout.frames {
			headers[index].lastID = max(headers[index].lastID, record.id(d.chunk))
		}
		for record, found := nextFrame(d.chunk, d.layout.slack); found; record, found = nextFrame(d.chunk, record.end()) {
			if id := record.identity(d.chunk); !seen[id] {
				seen[id] = true
				leftovers = append(leftovers, leftover{id, index, record})
			}
		}
	}
	return leftovers, headers, nil
}

// liveAmong tells which leftovers are copies of live records. It loads only chunks that could hold one.
func (d *Decoder) liveAmong(f *File, leftovers []leftover, headers []chunkHeader) (map[identity]bool, error) {
	live := make(map[identity]bool, len(leftovers))
	ids := make([]uint64, len(leftovers))
	for i, l := range leftovers {
		live[l.identity], ids[i] = false, l.id
	}
	slices.Sort(ids)
	for index, header := range headers {
		if i, _ := slices.BinarySearch(ids, header.firstID); header.valid && (i == len(ids) || ids[i] > header.lastID) {
			continue
		}
		if err := d.load(f, index); err != nil {
			return nil, err
		}
		for _, record := range d.layout.frames {
			id := record.identity(d.chunk)
			if _, wanted := live[id]; wanted {
				live[id] = true
			}
		}
	}
	return live, nil
}

// definedAt gives the id of the template at an offset: the first four bytes of its GUID.
func definedAt(chunk []byte, offset uint32) (id uint32, ok bool) {
	if offset < chunkHeaderSize || int64(offset)+templateHeaderSize > int64(len(chunk)) {
		return 0, false
	}
	return le.Uint32(chunk[offset+4:]), true
}

// template finds a definition with the id that the record asks for. Whatever lies at the record's
// own offset today may be another template, which would put its values under the wrong names.
func (c *carver) template(id, definition uint32, at scope) (*template, error) {
	if found, ok := definedAt(c.d.chunk, definition); ok && found == id {
		if t, err := c.d.define(c.d.chunk, definition, at, true); err == nil {
			return t, nil
		}
	}
	if c.elsewhere == nil {
		c.index()
	}
	place, known := c.elsewhere[id]
	if !known {
		return nil, errors.New("its template has been overwritten")
	}
	return c.d.define(c.other(place.chunk), place.offset, at, true)
}

func (c *carver) other(index int) []byte {
	if c.spareHolds != index {
		chunk, err := c.file.read(slices.Grow(c.spare[:0], ChunkSize)[:ChunkSize], index, 0)
		c.spare, c.spareHolds = chunk, index
		c.readFailure = cmp.Or(c.readFailure, err)
	}
	return c.spare
}

// index walks the hash table of templates in every chunk's header.
func (c *carver) index() {
	const table, longestChain = 384, 256
	c.elsewhere = map[uint32]definitionPlace{}
	for index := range c.file.Chunks() {
		chunk := c.other(index)
		if c.readFailure != nil || !parseChunkHeader(chunk).valid {
			continue
		}
		for bucket := table; bucket < chunkHeaderSize; bucket += 4 {
			offset := le.Uint32(chunk[bucket:])
			for range longestChain {
				id, ok := definedAt(chunk, offset)
				if !ok {
					break
				}
				if _, known := c.elsewhere[id]; !known {
					c.elsewhere[id] = definitionPlace{index, offset}
				}
				offset = le.Uint32(chunk[offset:])
			}
		}
	}
}
