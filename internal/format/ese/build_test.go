package ese

import (
	"encoding/binary"
	"slices"
)

// builder writes a small database: one table, "Things", with a fixed, a variable and a tagged column.
type builder struct {
	pageSize int
	file     []byte
}

type testNode struct {
	key, data []byte
	flags     byte
}

const (
	thingsRoot, thingsObject = 5, 8
	longRoot, longObject     = 8, 9
)

func u16(n int) []byte         { return le.AppendUint16(nil, uint16(n)) }
func u32(n int) []byte         { return le.AppendUint32(nil, uint32(n)) }
func keyOf(n int) []byte       { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
func (b *builder) large() bool { return b.pageSize > 8<<10 }

func (b *builder) page(number int) []byte { return b.file[(number+1)*b.pageSize:][:b.pageSize] }

func (b *builder) write(number, object, flags, previous, next int, first []byte, nodes ...testNode) {
	page, header := b.page(number), 40
	clear(page)
	if b.large() {
		header = 80
	}
	copy(page[16:], slices.Concat(u32(previous), u32(next), u32(object)))
	copy(page[34:], slices.Concat(u16(len(nodes)+1), u32(flags|0x2000)))
	at := 0
	add := func(tag int, content []byte, flags byte) {
		place := at
		if b.large() && tag > 0 {
			content[1] |= flags << 5
		} else {
			place |= int(flags) << 13
		}
		copy(page[header+at:], content)
		copy(page[len(page)-4*(tag+1):], slices.Concat(u16(len(content)), u16(place)))
		at += len(content)
	}
	add(0, first, 0)
	for i, n := range nodes {
		content := slices.Concat(u16(len(n.key)), n.key, n.data)
		if n.flags&prefixedNode != 0 {
			content = slices.Concat(u16(len(first)), u16(len(n.key)-len(first)), n.key[len(first):], n.data)
		}
		add(i+1, content, n.flags)
	}
	copy(page[32:], u16(at))
}

func catalogueNode(n, owner, entry, id, place, size int, name string) testNode {
	fixed := slices.Concat(u32(owner), u16(entry), u32(id), u32(place), u32(size), u32(0), u32(1252), []byte{0})
	return testNode{key: keyOf(n), data: slices.Concat([]byte{7, 128}, u16(4+len(fixed)), fixed, u16(len(name)), []byte(name))}
}

func (b *builder) thing(id int, label string, flags byte, blob []byte) testNode {
	data := slices.Concat([]byte{1, 128}, u16(9), u32(id), []byte{0}, u16(len(label)), []byte(label))
	if label == "" {
		data[10] = 0x80
	}
	place := 4
	if blob != nil {
		if !b.large() {
			place |= 0x4000
		}
		data = slices.Concat(data, u16(256), u16(place), []byte{flags | 1}, blob)
	}
	return testNode{key: keyOf(id), data: data}
}

// "abc" a hundred times, from the examples in [MS-XCA].
var packedABC = []byte{0x18, 0x2c, 0x01, 0xff, 0xff, 0xff, 0x1f, 0x61, 0x62, 0x63, 0x17, 0x00, 0x0f, 0xff, 0x26, 0x01}

func build(pageSize int) *builder {
	const root, parent, long = 1, 4, 0x80
	b := &builder{pageSize, make([]byte, 26*pageSize)}
	copy(b.file[4:], slices.Concat(u32(0x89abcdef), u32(0x620)))
	copy(b.file[52:], u32(3))
	copy(b.file[232:], slices.Concat(u32(0x14), u32(pageSize)))
	sum := uint32(0x89abcdef)
	for i := 4; i < pageSize; i += 4 {
		sum ^= le.Uint32(b.file[i:])
	}
	le.PutUint32(b.file, sum)
	copy(b.file[pageSize:], b.file[:pageSize])
	space := make([]byte, 16)
	b.write(4, 2, root|leafPage, 0, 0, space,
		catalogueNode(1, thingsObject, 1, thingsObject, thingsRoot, 0, "Things"),
		catalogueNode(2, thingsObject, 2, 1, int(Long), 4, "Id"),
		catalogueNode(3, thingsObject, 2, 128, int(Text), 255, "Label"),
		catalogueNode(4, thingsObject, 2, 256, int(LongBinary), 0, "Blob"),
		catalogueNode(5, thingsObject, 4, longObject, longRoot, 0, "LV"))
	copy(b.page(24), b.page(4)) // the catalogue's spare copy
	b.write(thingsRoot, thingsObject, root|parent, 0, 0, space, testNode{key: keyOf(4), data: u32(6)}, testNode{data: u32(7)})
	deleted, prefixed := b.thing(2, "deleted", 0, nil), b.thing(3, "", compressedValue, []byte{0x13, 0xec, 0xb4, 0x7b, 0x0d})
	deleted.flags, prefixed.flags = deletedNode, prefixedNode
	b.write(6, thingsObject, leafPage, 0, 7, []byte{0, 0}, b.thing(1, "plain", 0, []byte("inline")), deleted, prefixed)
	b.write(7, thingsObject, leafPage, 6, 0, nil,
		b.thing(4, "xpress", compressedValue, packedABC), b.thing(5, "long", separatedValue, u32(2)), b.thing(6, "none", 0, nil))
	second := slices.Concat(keyOf(2), keyOf(5))
	b.write(longRoot, longObject, root|parent|long, 0, 0, space, testNode{key: second, data: u32(9)}, testNode{data: u32(10)})
	b.write(9, longObject, leafPage|long, 0, 10, nil,
		testNode{key: keyOf(1), data: slices.Concat(u32(1), u32(5))}, testNode{key: slices.Concat(keyOf(1), keyOf(0)), data: []byte("other")},
		testNode{key: keyOf(2), data: slices.Concat(u32(1), u32(11))}, testNode{key: slices.Concat(keyOf(2), keyOf(0)), data: []byte("first")})
	b.write(10, longObject, leafPage|long, 9, 0, keyOf(2), testNode{key: second, data: []byte("second"), flags: prefixedNode})
	return b
}
