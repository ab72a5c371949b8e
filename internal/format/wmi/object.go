package wmi

import (
	"bytes"
	"maps"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// The encoding of classes and instances is that of [MS-WMIO], behind a header of the repository's own.

const (
	maxProperties = 512
	maxName       = 512
	topBit        = 1 << 31

	typeString    = 8
	typeBoolean   = 11
	typeByte      = 17
	typeReference = 102
	typeArray     = 0x2000
	typeInherited = 0x4000
)

// numberSizes gives the size of the unsigned types and the booleans, which are all that subscriptions use.
var numberSizes = map[int64]int64{typeBoolean: 2, typeByte: 1, 18: 2, 19: 4, 21: 8}

// dictionary holds the strings that a reference with its top bit set stands for.
var dictionary = []string{`"`, "key", "", "read", "write", "volatile", "provider", "dynamic", "cimwin32", "DWORD", "CIMTYPE"}

// heap holds the strings and arrays of one class or instance.
type heap []byte

func (h heap) from(offset int64) []byte { return h[min(offset, int64(len(h))):] }

// text decodes a string, whose first byte tells Latin-1 from UTF-16.
func (h heap) text(offset int64) string {
	if i := offset - topBit; i >= 0 && i < int64(len(dictionary)) {
		return dictionary[i]
	}
	b := h.from(offset)
	switch {
	case len(b) == 0:
		return ""
	case b[0] == 1:
		return wintype.UTF16(b[1:])
	}
	b, _, _ = bytes.Cut(b[1:], []byte{0})
	b, _ = charmap.ISO8859_1.NewDecoder().Bytes(b) // every byte has a character
	return string(b)
}

func (h heap) name(offset int64) string {
	if offset >= topBit {
		return h.text(offset)
	}
	return h[:min(offset+maxName, int64(len(h)))].text(offset)
}

type property struct {
	name                string
	kind, index, offset int64
}

// class is a definition as stored: it lists only the properties that it adds or overrides.
type class struct {
	name, parent string
	stamp        int64 // its instances repeat this
	valuesSize   int64 // of an instance's null bits and values, inherited ones included
	properties   []property
}

func parseClass(b []byte) (class, bool) {
	c := &cursor{b: b}
	parent := c.take(2 * c.number(4))
	stamp := c.number(8)
	c.take(5)
	nameAt, valuesSize := c.number(4), c.number(4)
	c.block() // the derivation
	c.block() // the qualifiers
	lookup := &cursor{b: c.take(8 * c.number(4))}
	c.take(valuesSize)
	heapSize := c.number(4)
	if c.short || heapSize < topBit || len(parent) > maxName || len(lookup.b) > 8*maxProperties {
		return class{}, false
	}
	h := heap(c.b)
	def := class{name: h.name(nameAt), parent: wintype.UTF16(parent), stamp: stamp, valuesSize: valuesSize}
	for len(lookup.b) > 0 {
		name, info := h.name(lookup.number(4)), &cursor{b: h.from(lookup.number(4))}
		def.properties = append(def.properties, property{name, info.number(4) &^ typeInherited, info.number(2), info.number(4)})
		if info.short {
			def.properties = nil
			return def, true // cut off: its name and parent still tell what its instances are
		}
	}
	return def, true
}

// layout is a class with its inherited properties, by index.
type layout struct {
	stamp, valuesSize int64
	properties        map[int64]property
}

func (l layout) extended(def class) layout {
	extended := layout{def.stamp, def.valuesSize, map[int64]property{}}
	maps.Copy(extended.properties, l.properties)
	for _, p := range def.properties {
		extended.properties[p.index] = p
	}
	return extended
}

// whole reports whether the properties fill the values exactly, as they do only under the right parent.
func (l layout) whole() bool {
	end := int64(0)
	for i := range int64(len(l.properties)) {
		p, ok := l.properties[i]
		if !ok || p.offset != end {
			return false
		}
		switch p.kind {
		case 16, typeByte:
			end++
		case 2, typeBoolean, 18, 103:
			end += 2
		case 5, 20, 21:
			end += 8
		default:
			end += 4
		}
	}
	return l.nullBitsSize()+end == l.valuesSize
}

func (l layout) nullBitsSize() int64 { return int64(len(l.properties)+3) / 4 }

// instance is the part of an object that follows its class's hash and two stamps.
type instance struct {
	values []byte // and then qualifiers
	heap   heap
}

// parseInstance finds the heap without a layout: it ends the object, and starts with the class's name.
func parseInstance(b []byte, size int64, className string) (inst instance, name string, ok bool) {
	const valuesAt = 9
	for at := valuesAt; at+4 < min(len(b), PageSize); at++ {
		if int64(le.Uint32(b[at:])) == topBit+size-int64(at)-4 {
			inst = instance{b[valuesAt:at], b[at+4:]}
			name = inst.heap.name(int64(le.Uint32(b[5:])))
			return inst, name, strings.EqualFold(name, className)
		}
	}
	return instance{}, "", false
}

// decode gives the text of each property that is set, if the instance has this layout.
func (inst instance) decode(l layout) (map[string]string, bool) {
	c := &cursor{b: inst.values}
	nullBits, values := c.take(l.nullBitsSize()), c.take(l.valuesSize-l.nullBitsSize())
	c.block()
	const noPropertyQualifiers, propertyQualifiers = 1, 2
	if flag := c.number(1); c.short || flag != propertyQualifiers && (flag != noPropertyQualifiers || len(c.b) > 0) {
		return nil, false
	}
	texts, room := map[string]string{}, 4*len(inst.heap)+PageSize
	for i := range int64(len(l.properties)) {
		// Properties that share one long string could otherwise multiply it.
		p := l.properties[i]
		if nullBits[i/4]>>(i%4*2)&3 == 0 && room > 0 {
			if text := inst.value(p, &cursor{b: values[p.offset:]}); text != "" {
				texts[p.name], room = text, room-len(text)
			}
		}
	}
	return texts, true
}

func (inst instance) value(p property, c *cursor) string {
	switch {
	case p.kind == typeString || p.kind == typeReference:
		return inst.heap.text(c.number(4))
	case p.kind == typeBoolean:
		return strconv.FormatBool(c.number(2) != 0)
	case numberSizes[p.kind] != 0:
		return strconv.FormatUint(uint64(c.number(numberSizes[p.kind])), 10)
	case p.kind == typeArray|typeByte && p.name == "CreatorSID":
		array := &cursor{b: inst.heap.from(c.number(4))}
		return wintype.SID(array.take(array.number(4)))
	case p.kind == typeArray|typeString:
		array := &cursor{b: inst.heap.from(c.number(4))}
		var items []string
		for refs, size := (&cursor{b: array.take(4 * array.number(4))}), 0; len(refs.b) > 0 && size < len(inst.heap); {
			items = append(items, inst.heap.text(refs.number(4)))
			size += len(items[len(items)-1])
		}
		return strings.Join(items, ", ")
	}
	return ""
}

// strings gives the printable runs in the heap, for an instance whose class is not on record.
func (inst instance) strings() (runs []string) {
	unprintable := func(r rune) bool { return r > '~' || r < ' ' && !strings.ContainsRune("\t\r\n", r) }
	for run := range bytes.FieldsFuncSeq(inst.heap, unprintable) {
		if len(run) >= 3 {
			runs = append(runs, string(run))
		}
	}
	return runs
}
