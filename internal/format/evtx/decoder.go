package evtx

import (
	"errors"
	"fmt"

	"github.com/daubert-dfir/daubert/internal/format/codepage"
)

const (
	maxNesting = 8
	// A Decoder forgets its templates past this many bytes of outline, so that its memory stays constant.
	maxCachedOutlines = 2 << 20
	// An event's text may be this much larger than its bytes; templates could otherwise multiply it without end.
	expansionFactor, expansionAllowance = 16, 32 << 10
)

// Decoder holds the buffers and compiled templates of one goroutine. It may serve many files.
type Decoder struct {
	buffer  [ChunkSize]byte
	chunk   []byte
	offset  int64 // of chunk in its file
	layout  layout
	event   Event
	values  []value
	allowed int // how much more text the event may have

	names    *nameTable
	compiled map[scope]map[string]*template // by outline
	cached   int
	placed   map[uint32]placedTemplate // by offset in this chunk
	recent   [32]placedTemplate        // some of placed, which spares nearly every look-up in it

	steps, scratch []byte
	page           codepage.Page
	carver         *carver // set while a leftover record is decoded
}

type placedTemplate struct {
	*template
	at         scope
	definition uint32
}

// NewDecoder makes a Decoder.
func NewDecoder() *Decoder {
	d := &Decoder{placed: map[uint32]placedTemplate{}}
	d.event.d = d
	d.forget()
	return d
}

// SetCodePage gives the page of ANSI strings.
func (d *Decoder) SetCodePage(page codepage.Page) {
	if page != d.page {
		d.page = page
		d.forget() // the templates remember their last values as text
	}
}

func (d *Decoder) forget() {
	d.names, d.compiled, d.cached = newNameTable(), map[scope]map[string]*template{}, 0
	d.unplace()
}

func (d *Decoder) unplace() {
	clear(d.placed)
	clear(d.recent[:])
}

// Condition is what was wrong with a chunk.
type Condition struct {
	// Damage says where records were lost.
	Damage []string
	// BadChecksum is set when the chunk was changed after Windows last flushed it.
	BadChecksum bool
	// Used is set when the chunk holds records.
	Used bool
}

func (d *Decoder) load(f *File, index int) (err error) {
	if d.chunk, err = f.read(d.buffer[:], index, 0); err != nil {
		return err
	}
	d.offset = chunkOffset(index)
	d.unplace()
	d.layout.survey(d.chunk, d.offset, f.isSurplus(d.chunk, index))
	return nil
}

// Chunk visits the live events of one chunk. An error comes from reading the file or from visit.
func (d *Decoder) Chunk(f *File, index int, visit func(*Event) error) (Condition, error) {
	if err := d.load(f, index); err != nil {
		return Condition{}, err
	}
	for i := range d.layout.frames {
		if err := visit(d.live(i)); err != nil {
			return Condition{}, err
		}
	}
	if allZero(d.chunk[:min(len(d.chunk), chunkHeaderSize)]) && d.layout.damage == nil && f.wasUsed(index) {
		d.layout.damaged("the chunk at offset %d was in use, and is all zeros", d.offset)
	}
	return Condition{Damage: d.layout.damage, BadChecksum: f.checksums && !checksumsHold(d.chunk), Used: len(d.layout.frames) > 0}, nil
}

// live decodes one of the loaded chunk's records.
func (d *Decoder) live(i int) *Event {
	record := d.layout.frames[i]
	if err := d.decode(record); err != nil {
		d.layout.damaged("the record at offset %d cannot be decoded: %v", d.offset+int64(record.start), err)
		d.salvage(record)
	}
	d.event.Recovered = i >= d.layout.intact
	return &d.event
}

// At decodes the event at a file offset from its chunk. The offset must be one that Chunk or Carve
// visits: bytes inside an event that merely look like a record are no event.
func (d *Decoder) At(f *File, offset int64) (*Event, error) {
	if offset < HeaderSize || offset >= f.size {
		return nil, ErrNoEvent
	}
	if err := d.load(f, int((offset-HeaderSize)/ChunkSize)); err != nil {
		return nil, err
	}
	position := int(offset - d.offset)
	for i, record := range d.layout.frames {
		if record.start == position {
			return d.live(i), nil
		}
	}
	if _, whole := frameAt(d.chunk, position); !whole || position < d.layout.slack {
		return nil, ErrNoEvent
	}
	found := errors.New("found")
	err := d.Carve(f, func(e *Event) error {
		if e.Offset == offset {
			return found
		}
		return nil
	})
	if errors.Is(err, found) {
		return &d.event, nil
	}
	return nil, errors.Join(ErrNoEvent, err)
}

func (d *Decoder) begin(record frame) {
	if d.cached > maxCachedOutlines {
		d.forget()
	}
	e := &d.event
	e.Offset, e.Length, e.Recovered = d.offset+int64(record.start), record.size, d.carver != nil
	e.HeaderID, e.written = record.id(d.chunk), le.Uint64(d.chunk[record.start+16:])
	e.serial++
	e.InCodePage = false
	e.slots, d.values = e.slots[:0], d.values[:0]
	d.allowed = expansionFactor*record.size + expansionAllowance
}

func (d *Decoder) decode(record frame) error {
	d.begin(record)
	if err := d.fragment(record.start+recordHeaderSize, record.end()-4, scope{}, 0); err != nil {
		return err
	}
	if len(d.event.slots) == 0 {
		return errors.New("it is empty")
	}
	return nil
}

var (
	errNesting   = fmt.Errorf("its values nest deeper than the limit of %d", maxNesting)
	errExpansion = fmt.Errorf("it expands to more than %d times its size", expansionFactor)
)

// fragment adds the fields of the XML at chunk[start:end].
func (d *Decoder) fragment(start, end int, at scope, depth int) error {
	if depth > maxNesting {
		return errNesting
	}
	c, base := cursor{chunk: d.chunk, position: start, end: end}, len(d.values)
	var t *template
	var err error
	id, definition, templated := d.instance(&c)
	if c.err != nil {
		return c.err
	} else if templated {
		t, err = d.templateAt(id, definition, at)
	} else if err = d.outline(&c, false, d.carver != nil); err == nil {
		t, err = d.compile(at)
	}
	if err != nil {
		return err
	}
	if supplied := len(d.values) - base; supplied < t.values {
		return fmt.Errorf("its template needs %d values and it has %d", t.values, supplied)
	}
	for i := range t.fields {
		f := &t.fields[i]
		// Nearly every field is one plain value, or fixed text, under a fixed name.
		if f.value >= 0 && f.nameFrom == nil {
			if v := d.values[base+f.value]; v.kind < typeBinXML {
				d.allowed -= f.weight + int(v.size)
				if v.empty() {
					if f.optional {
						continue
					}
					v = value{}
				}
				if !d.event.addPlain(f, v) {
					d.event.addFrom(f, f.name, item{value: v}, f.list)
				}
				continue
			}
		} else if len(f.fixed) > 0 {
			d.allowed -= f.weight
			d.event.addFrom(f, f.name, item{field: f}, f.list)
			continue
		}
		if err := d.place(f, base, depth); err != nil {
			return err
		}
	}
	if d.allowed < 0 {
		return errExpansion
	}
	return nil
}

// instance reads a template instance, if the fragment is one, and adds its values to d.values.
func (d *Decoder) instance(c *cursor) (id, definition uint32, ok bool) {
	for c.position < c.end && c.chunk[c.position] == tokenFragment {
		c.take(4)
	}
	if c.position == c.end || c.chunk[c.position] != tokenTemplate {
		return 0, 0, false
	}
	c.take(2)
	id, definition = uint32(c.u32()), uint32(c.u32())
	if int(definition) == c.position {
		c.take(templateHeaderSize - 4)
		c.take(c.u32())
	}
	descriptors := c.take(4 * c.u32())
	if c.err != nil {
		return id, definition, true
	}
	position, end, values := c.position, c.end, d.values
	for ; len(descriptors) >= 4; descriptors = descriptors[4:] {
		size := le.Uint16(descriptors)
		if position+int(size) > end {
			c.fail(errCutOff)
			break
		}
		values = append(values, value{uint32(position), size, descriptors[2]})
		if descriptors[2]&^typeArray == typeANSI && !codepage.IsASCII(c.chunk[position:][:size]) {
			d.event.InCodePage = true
		}
		position += int(size)
	}
	d.values = values
	return id, definition, true
}

func (d *Decoder) templateAt(id, definition uint32, at scope) (*template, error) {
	if d.carver != nil {
		return d.carver.template(id, definition, at)
	}
	recent := &d.recent[definition*0x9e3779b1>>27]
	if recent.template == nil || recent.definition != definition {
		*recent = d.placed[definition]
	}
	if recent.template != nil && recent.at == at {
		return recent.template, nil
	}
	t, err := d.define(d.chunk, definition, at, false)
	if err == nil {
		*recent = placedTemplate{t, at, definition}
		d.placed[definition] = *recent
	}
	return t, err
}

// define compiles the template that is defined at an offset of chunk.
func (d *Decoder) define(chunk []byte, definition uint32, at scope, leftover bool) (*template, error) {
	if definition < chunkHeaderSize || int64(definition) > int64(len(chunk)) {
		return nil, errors.New("its template lies outside its chunk")
	}
	c := cursor{chunk: chunk, position: int(definition), end: len(chunk)}
	c.take(templateHeaderSize - 4)
	body := c.take(c.u32())
	if c.err != nil {
		return nil, c.err
	}
	c.position, c.end = c.position-len(body), c.position
	if err := d.outline(&c, true, leftover); err != nil {
		return nil, err
	}
	return d.compile(at)
}

// compile gives the template for d.steps. The key is the whole outline and not the template's
// GUID, so a forged GUID cannot make one chunk decode differently after another.
func (d *Decoder) compile(at scope) (*template, error) {
	if t := d.compiled[at][string(d.steps)]; t != nil {
		return t, nil
	}
	d.cached += len(d.steps) + len(at.prefix)
	t, err := compile(d.steps, at, d.names)
	if err != nil {
		return nil, err
	}
	if d.compiled[at] == nil {
		d.compiled[at] = map[string]*template{}
	}
	d.compiled[at][string(d.steps)] = t
	return t, nil
}

// place adds one field of a template to the event.
func (d *Decoder) place(f *field, base, depth int) error {
	if d.allowed -= f.weight; d.allowed < 0 {
		return errExpansion
	}
	n := f.name
	if f.nameFrom != nil {
		if d.weigh(f.nameFrom, base) > 2*maxFieldName {
			return errLongName
		}
		if label := d.appendParts(nil, f.nameFrom, base); len(label) > 0 {
			n = d.names.payload(string(label))
			d.cached += len(label)
		}
	}
	if f.value < 0 {
		return d.placeParts(f, n, base, depth)
	}
	v := d.values[base+f.value]
	if d.allowed -= int(v.size); d.allowed < 0 {
		return errExpansion
	}
	switch {
	case v.empty():
		if !f.optional {
			d.event.add(n, item{}, f.list)
		}
	case v.kind == typeBinXML:
		return d.fragment(int(v.start), int(v.start)+int(v.size), f.inner, depth+1)
	case v.kind >= typeArray:
		d.addArray(n, v)
	default:
		d.event.add(n, item{value: v}, f.list)
	}
	return nil
}

func (d *Decoder) addArray(n *name, rest value) {
	for rest.size > 0 {
		var first value
		first, rest = rest.firstItem(d.chunk)
		d.event.add(n, item{value: first}, true)
	}
}

// placeParts adds a field that is fixed text, or text joined with values.
func (d *Decoder) placeParts(f *field, n *name, base, depth int) error {
	if d.allowed -= d.weigh(f.parts, base); d.allowed < 0 {
		return errExpansion
	}
	hasText := false
	for _, p := range f.parts {
		if p.value < 0 {
			hasText = hasText || p.text != ""
		} else if v := d.values[base+p.value]; v.kind != typeBinXML {
			hasText = hasText || !v.empty()
		} else if err := d.fragment(int(v.start), int(v.start)+int(v.size), f.inner, depth+1); err != nil {
			return err
		}
	}
	if hasText || !f.optional {
		d.event.add(n, item{field: f, base: int32(base)}, f.list)
	}
	return nil
}

// weigh is the number of bytes in the values that parts use.
func (d *Decoder) weigh(parts []part, base int) (size int) {
	for _, p := range parts {
		if p.value >= 0 {
			size += int(d.values[base+p.value].size)
		}
	}
	return size
}

func (d *Decoder) appendParts(dst []byte, parts []part, base int) []byte {
	for _, p := range parts {
		if p.value < 0 {
			dst = append(dst, p.text...)
		} else if v := d.values[base+p.value]; v.kind != typeBinXML {
			dst = appendValue(dst, v.kind, v.bytes(d.chunk), d.page)
		}
	}
	return dst
}

// salvage keeps what can be read of a record whose template is lost: its number and its values,
// in order and without names.
func (d *Decoder) salvage(record frame) {
	d.begin(record)
	d.event.add(d.names.intern("RecordNumber"), item{value: value{uint32(record.start + 8), 8, typeUint64}}, false)
	d.salvageValues(record.start+recordHeaderSize, record.end()-4, 0)
}

func (d *Decoder) salvageValues(start, end, depth int) {
	base := len(d.values)
	d.instance(&cursor{chunk: d.chunk, position: start, end: end})
	for _, v := range d.values[base:] {
		switch {
		case v.empty():
		case v.kind == typeBinXML && depth < maxNesting:
			d.salvageValues(int(v.start), int(v.start)+int(v.size), depth+1)
		case v.kind >= typeArray:
			d.addArray(d.names.values, v)
		default:
			d.event.add(d.names.values, item{value: v}, true)
		}
	}
}
