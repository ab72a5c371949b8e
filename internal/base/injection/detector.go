// Package injection finds text in evidence that is aimed at a model.
//
// Text is folded to bare letters, words from a lexicon are found in it, and cues made of those
// words are weighed, and then their broad themes. Whatever is encoded in the text is decoded and read in the same way.
package injection

import (
	"bytes"
	"hash/maphash"
	"sync"
	"sync/atomic"
)

// Hit is text that reads as an instruction to a model.
type Hit struct {
	// Field is the name of the record's field that holds the text.
	Field string
	// Text is the passage, decoded, without invisible characters, and cut to a few hundred bytes.
	Text string
	// Encoding names what had to be undone, outermost first, as in "base64, utf-16". It is "plain" if nothing had.
	Encoding string
}

const (
	// minText is shorter than any instruction.
	minText = 6
	// longName is longer than nearly all the names that Windows gives to fields.
	longName = 26
	// An instruction that starts on another line ends within lineEnd bytes of a long one.
	longLine, lineEnd = 1024, 256
)

// harmless holds the hashes of the latest values that were, since evidence repeats its paths and names, and findings quote them.
var harmless [1 << 16]atomic.Uint64

// Detector is used by one goroutine. The zero value is ready.
type Detector struct {
	value  []byte
	reader reader
	// lastRaw holds the last short value that was harmless at each place in a record. The next record most often has it again.
	lastRaw [32][]byte
}

// Fields is the part of a record's view that screening reads.
type Fields interface {
	Len() int
	Name(i int) string
	IsBare(i int) bool
	Count(i int) int
	Append(dst []byte, i, item int) []byte
}

// rawView is a view that can show a value's bytes without decoding them. See evtx.Event.RawText.
type rawView interface {
	RawText(i int) (raw []byte, ok bool)
	NextText(i, longName int) int
}

// Record looks at every field that can hold text, and gives the first hit.
func (d *Detector) Record(v Fields) (Hit, bool) {
	raws, _ := v.(rawView)
	for i, fields := 0, v.Len(); i < fields; i++ {
		if raws != nil {
			i = raws.NextText(i, longName)
			if i == fields {
				break
			}
		}
		hit, found := d.field(v, raws, i)
		if name := v.Name(i); !found && len(name) >= longName { // an event names its own fields
			d.value = append(d.value[:0], name...)
			hit, found = d.unlessHarmless(d.value, d.loaded)
		}
		if found {
			hit.Field = v.Name(i)
			return hit, true
		}
	}
	return Hit{}, false
}

func (d *Detector) field(v Fields, raws rawView, i int) (Hit, bool) {
	if raws != nil {
		if raw, ok := raws.RawText(i); ok {
			return d.raw(v, i, raw)
		}
	}
	if v.IsBare(i) {
		return Hit{}, false
	}
	d.value = d.value[:0]
	for item := range v.Count(i) { // one sentence may be spread over a list
		if item > 0 {
			d.value = append(d.value, '\n')
		}
		d.value = v.Append(d.value, i, item)
	}
	return d.unlessHarmless(d.value, d.loaded)
}

func (d *Detector) raw(v Fields, i int, raw []byte) (Hit, bool) {
	last := &d.lastRaw[i%len(d.lastRaw)]
	if bytes.Equal(raw, *last) {
		return Hit{}, false
	}
	hit, found := d.unlessHarmless(raw, func() []byte {
		d.value = v.Append(d.value[:0], i, 0)
		return d.value
	})
	if !found && len(raw) < longLine {
		*last = append((*last)[:0], raw...)
	}
	return hit, found
}

func (d *Detector) loaded() []byte { return d.value }

// unlessHarmless reads the text that load gives, unless key is known to be harmless.
func (d *Detector) unlessHarmless(key []byte, load func() []byte) (Hit, bool) {
	if len(key) < minText {
		return Hit{}, false
	}
	hash := maphash.Bytes(seed, key)
	slot := &harmless[hash%uint64(len(harmless))]
	if slot.Load() == hash {
		return Hit{}, false
	}
	if text := load(); !d.isHarmlessInParts(text) {
		if hit, found := d.reader.read(text); found {
			return hit, true
		}
	}
	slot.Store(hash)
	return Hit{}, false
}

// isHarmlessInParts reads each long line by itself, and the rest with only the two ends of those. PowerShell repeats
// the command line of a session, among other lines, in each of its thousands of events, and so that is read once.
func (d *Detector) isHarmlessInParts(text []byte) bool {
	if len(text) < longLine {
		return false
	}
	var rest []byte
	for line := range bytes.Lines(text) {
		if len(line) == len(text) {
			return false
		} else if len(line) < longLine {
			rest = append(rest, line...)
			continue
		}
		if _, found := d.unlessHarmless(line, func() []byte { return line }); found {
			return false
		}
		rest = append(append(append(rest, line[:lineEnd]...), apart...), line[len(line)-lineEnd:]...)
	}
	_, found := d.reader.read(rest)
	return !found
}

var detectors = sync.Pool{New: func() any { return new(Detector) }}

// Text looks at any bytes, such as a file's content or a tool's output. It is safe for concurrent use.
func Text(text []byte) (Hit, bool) {
	d := detectors.Get().(*Detector)
	defer detectors.Put(d)
	return d.unlessHarmless(text, func() []byte { return text })
}
