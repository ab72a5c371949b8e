package evtx

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// The two hash tables in a chunk's header, each of whose buckets starts a linked list.
const (
	nameTableAt, nameBuckets         = 128, 64
	templateTableAt, templateBuckets = 384, 32
)

// chunkWriter fills one chunk. A name or template is defined where it is first used, and referred to after.
type chunkWriter struct {
	b         []byte
	names     map[string]int
	templates map[[16]byte]int
	links     []link
}

// link is a definition that belongs in a bucket.
type link struct{ bucket, at int }

func newChunkWriter() *chunkWriter {
	return &chunkWriter{b: make([]byte, chunkHeaderSize, ChunkSize), names: map[string]int{}, templates: map[[16]byte]int{}}
}

func (c *chunkWriter) u8(b ...byte) { c.b = append(c.b, b...) }
func (c *chunkWriter) u16(n int)    { c.b = le.AppendUint16(c.b, uint16(n)) }
func (c *chunkWriter) u32(n int)    { c.b = le.AppendUint32(c.b, uint32(n)) }

// sized puts before what write adds its size.
func (c *chunkWriter) sized(write func()) {
	c.u32(0)
	start := len(c.b)
	write()
	le.PutUint32(c.b[start-4:], uint32(len(c.b)-start))
}

// add appends a record. If it reports that there was no room, the chunk can only be finished.
func (c *chunkWriter) add(number, id, ticks uint64, root node, values []stored) bool {
	start, links := len(c.b), len(c.links)
	c.b = le.AppendUint64(le.AppendUint64(append(c.b, recordSignature+"\x00\x00\x00\x00"...), id), ticks)
	c.u8(tokenFragment, 1, 1, 0)
	c.template(root)
	c.u32(len(values))
	for _, v := range values {
		c.u16(len(v.bytes))
		c.u8(v.kind, 0)
	}
	for _, v := range values {
		c.u8(v.bytes...)
	}
	c.u8(tokenEnd)
	c.u8(zeros[:-(len(c.b)+4)&7]...)
	size := len(c.b) + 4 - start
	// libevtx drops a record that ends where its chunk does.
	c.u32(size)
	if len(c.b) >= ChunkSize {
		c.b, c.links = c.b[:start], c.links[:links]
		return false
	}
	le.PutUint32(c.b[start+4:], uint32(size))
	if start == chunkHeaderSize {
		le.PutUint64(c.b[8:], number)
		le.PutUint64(c.b[24:], id)
	}
	le.PutUint64(c.b[16:], number)
	le.PutUint64(c.b[32:], id)
	le.PutUint32(c.b[44:], uint32(start))
	return true
}

func (c *chunkWriter) template(root node) {
	digest := sha256.Sum256(fmt.Appendf(nil, "%#v", root))
	guid := [16]byte(digest[:16])
	c.u8(tokenTemplate, 1)
	c.u8(guid[:4]...)
	if at, defined := c.templates[guid]; defined {
		c.u32(at)
		return
	}
	c.templates[guid] = c.define(templateTableAt + 4*int(nameHash(guid[:])%templateBuckets))
	c.u8(guid[:]...)
	c.sized(func() {
		c.u8(tokenFragment, 1, 1, 0)
		c.element(root)
		c.u8(tokenEnd)
	})
}

// define starts a definition right after the reference to it, with room for the link to the next in its bucket.
func (c *chunkWriter) define(bucket int) (at int) {
	at = len(c.b) + 4
	c.u32(at)
	c.u32(0)
	c.links = append(c.links, link{bucket, at})
	return at
}

func (c *chunkWriter) name(name string) {
	if at, defined := c.names[name]; defined {
		c.u32(at)
		return
	}
	text := wintype.EncodeUTF16(name)
	hash := int(nameHash(text))
	c.names[name] = c.define(nameTableAt + 4*(hash%nameBuckets))
	c.u16(hash)
	c.u16(len(text) / 2)
	c.u8(append(text, 0, 0)...)
}

func more(token byte, follows bool) byte {
	if follows {
		return token | tokenMore
	}
	return token
}

func (c *chunkWriter) element(n node) {
	const noDependency = 0xffff
	c.u8(more(tokenOpen, len(n.attributes) > 0))
	c.u16(noDependency)
	c.sized(func() {
		c.name(n.tag)
		if len(n.attributes) > 0 {
			c.sized(func() {
				for i, attribute := range n.attributes {
					c.u8(more(tokenAttribute, i+1 < len(n.attributes)))
					c.name(attribute.tag)
					c.content(attribute)
				}
			})
		}
		if n.value == 0 && len(n.children) == 0 {
			c.u8(tokenCloseEmpty)
			return
		}
		c.u8(tokenCloseStart)
		c.content(n)
		c.u8(tokenCloseElement)
	})
}

func (c *chunkWriter) content(n node) {
	for _, child := range n.children {
		c.element(child)
	}
	if text := wintype.EncodeUTF16(n.text); len(text) > 0 {
		c.u8(tokenText, typeString)
		c.u16(len(text) / 2)
		c.u8(text...)
	}
	if n.value != 0 {
		token := byte(tokenValue)
		if n.optional {
			token = tokenOptional
		}
		c.u8(token)
		c.u16(n.value - 1)
		c.u8(n.kind)
	}
}

func (c *chunkWriter) finish() []byte {
	chunk := make([]byte, ChunkSize)
	copy(chunk, c.b)
	copy(chunk, chunkSignature)
	if len(c.b) == chunkHeaderSize { // how Windows marks a chunk without records
		le.PutUint64(chunk[8:], 1)
		for at := 16; at < 40; at += 8 {
			le.PutUint64(chunk[at:], ^uint64(0))
		}
	}
	for _, l := range c.links {
		end := l.bucket
		for le.Uint32(chunk[end:]) != 0 {
			end = int(le.Uint32(chunk[end:]))
		}
		le.PutUint32(chunk[end:], uint32(l.at))
	}
	le.PutUint32(chunk[40:], 128)
	le.PutUint32(chunk[48:], uint32(len(c.b)))
	le.PutUint32(chunk[52:], crc32.ChecksumIEEE(chunk[chunkHeaderSize:len(c.b)]))
	le.PutUint32(chunk[120:], 1)
	le.PutUint32(chunk[124:], chunkHeaderChecksum(chunk))
	return chunk
}
