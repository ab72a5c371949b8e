// Package hivetest builds small hives for tests.
package hivetest

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// Written is the time of every key that Build writes.
var Written = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)

// Values maps names to data: a string, a []string, an int (a DWORD), a uint64 (a QWORD) or a []byte.
type Values map[string]any

// Keys maps paths to their values. Keys on the way are implied.
type Keys map[string]Values

var le = binary.LittleEndian

type node struct {
	subkeys map[string]*node
	values  Values
}

type builder struct{ bins []byte }

// Build gives a clean hive that holds keys.
func Build(keys Keys) []byte {
	root := &node{subkeys: map[string]*node{}}
	for path, values := range keys {
		at := root
		for name := range strings.SplitSeq(path, `\`) {
			if at.subkeys[name] == nil {
				at.subkeys[name] = &node{subkeys: map[string]*node{}}
			}
			at = at.subkeys[name]
		}
		at.values = values
	}
	b := &builder{bins: append([]byte("hbin"), make([]byte, 28)...)}
	rootCell := b.key("ROOT", root, 0)
	b.bins[rootCell+6] |= 0x0c
	free := 4096 - len(b.bins)%4096
	b.bins = append(le.AppendUint32(b.bins, uint32(free)), make([]byte, free-4)...)
	le.PutUint32(b.bins[8:], uint32(len(b.bins)))

	base := append([]byte("regf"), make([]byte, 4092)...)
	for offset, n := range map[int]uint32{4: 1, 8: 1, 20: 1, 24: 3, 32: 1, 36: rootCell, 40: uint32(len(b.bins)), 44: 1} {
		le.PutUint32(base[offset:], n)
	}
	Seal(base)
	return append(base, b.bins...)
}

// Seal sets the checksum of the base block that starts b.
func Seal(b []byte) {
	var sum uint32
	for i := 0; i < 508; i += 4 {
		sum ^= le.Uint32(b[i:])
	}
	le.PutUint32(b[508:], sum)
}

func (b *builder) cell(content []byte) uint32 {
	offset, size := len(b.bins), (len(content)+11)&^7
	b.bins = append(le.AppendUint32(b.bins, uint32(-size)), content...)
	b.bins = append(b.bins, make([]byte, size-4-len(content))...)
	return uint32(offset)
}

func (b *builder) key(name string, n *node, parent uint32) uint32 {
	encoded := wintype.EncodeUTF16(name)
	head := append([]byte("nk"), make([]byte, 74)...)
	le.PutUint64(head[4:], wintype.Ticks(Written))
	le.PutUint16(head[72:], uint16(len(encoded)))
	offset := b.cell(append(head, encoded...))

	subkeys := le.AppendUint16([]byte("li"), uint16(len(n.subkeys)))
	for _, name := range slices.Sorted(maps.Keys(n.subkeys)) {
		subkeys = le.AppendUint32(subkeys, b.key(name, n.subkeys[name], offset))
	}
	values := []byte{}
	for _, name := range slices.Sorted(maps.Keys(n.values)) {
		values = le.AppendUint32(values, b.value(name, n.values[name]))
	}
	const none = 0xffffffff
	for at, number := range map[uint32]uint32{
		16: parent, 20: uint32(len(n.subkeys)), 28: b.cell(subkeys), 32: none, 36: uint32(len(n.values)), 40: b.cell(values), 44: none, 48: none,
	} {
		le.PutUint32(b.bins[offset+4+at:], number)
	}
	return offset
}

func (b *builder) value(name string, content any) uint32 {
	var kind uint32
	var data []byte
	switch content := content.(type) {
	case string:
		kind, data = 1, wintype.EncodeUTF16(content+"\x00")
	case []byte:
		kind, data = 3, content
	case int:
		kind, data = 4, le.AppendUint32(nil, uint32(content))
	case []string:
		kind, data = 7, wintype.EncodeUTF16(strings.Join(content, "\x00")+"\x00\x00")
	case uint64:
		kind, data = 11, le.AppendUint64(nil, content)
	}
	encoded := wintype.EncodeUTF16(name)
	head := append([]byte("vk"), make([]byte, 18)...)
	le.PutUint16(head[2:], uint16(len(encoded)))
	le.PutUint32(head[4:], uint32(len(data)))
	le.PutUint32(head[12:], kind)
	if len(data) <= 4 {
		head[7] = 0x80
		copy(head[8:], data)
	} else {
		le.PutUint32(head[8:], b.cell(data))
	}
	return b.cell(append(head, encoded...))
}
