package wmi

import (
	"strconv"
	"strings"
)

const (
	// PageSize is the unit in which OBJECTS.DATA grows.
	PageSize = 8192

	mappingStart = 0xabcd
	mappingEnd   = 0xdcba
	pageMask     = 0x3fffffff // all ones marks an unused logical page
	activeIndex  = 0xaccc
)

// cursor reads forward through bytes. Once it has run out, short is set and reads give nothing.
type cursor struct {
	b     []byte
	short bool
}

func (c *cursor) take(n int64) []byte {
	c.short = c.short || n < 0 || n > int64(len(c.b))
	if c.short {
		return nil
	}
	taken := c.b[:n]
	c.b = c.b[n:]
	return taken
}

func (c *cursor) number(size int64) (n int64) {
	for i, b := range c.take(size) {
		n |= int64(b) << (8 * i)
	}
	return n
}

// block takes a stretch that starts with its own size.
func (c *cursor) block() []byte { return c.take(c.number(4) - 4) }

// mapping gives the place in its file of each logical page. Pages that it does not name are free.
type mapping struct {
	version        int64
	objects, index []int64
}

// newestMapping picks the sound mapping file that was written last, or gives nil.
func newestMapping(files [][]byte) (newest *mapping) {
	for _, b := range files {
		for _, form := range []struct{ padding, entrySize int64 }{{12, 24}, {4, 4}} { // Vista and later; XP
			c, m := &cursor{b: b}, &mapping{}
			for _, pages := range []*[]int64{&m.objects, &m.index} {
				sound := c.number(4) == mappingStart
				m.version = c.number(4)
				c.take(form.padding)
				for entries := c.take(c.number(4) * form.entrySize); len(entries) > 0; entries = entries[form.entrySize:] {
					*pages = append(*pages, int64(le.Uint32(entries)&pageMask))
				}
				c.take(4 * c.number(4)) // the free pages
				if c.number(4) != mappingEnd || !sound {
					c.short = true
				}
			}
			if !c.short && (newest == nil || m.version > newest.version) {
				newest = m
			}
		}
	}
	return newest
}

// slot is a line in the table that starts a page of objects.
type slot struct{ id, offset, size int64 }

// slots gives a page's table, or nothing if the page is blank or continues a long object.
func slots(page []byte) (table []slot) {
	for c := (&cursor{b: page}); ; {
		s := slot{c.number(4), c.number(4), c.number(4)}
		c.take(4)
		switch {
		case c.short || s.offset >= PageSize:
			return nil
		case s == slot{}:
			return table
		case s.offset < int64(len(page)-len(c.b)):
			return nil
		}
		table = append(table, s)
	}
}

// address is how the index points at an object.
type address struct{ page, id int64 }

// indexInstances notes the namespace of each instance that a page of INDEX.BTR lists, in keys such as
// NS_hash\CI_hash\IL_hash.page.id.size.
func indexInstances(page []byte, namespaces map[address]string) {
	c := &cursor{b: page}
	if c.number(4) != activeIndex {
		return
	}
	c.take(12)
	count := c.number(4)
	c.take(4*count + 4*(count+1)) // the values and the child pages
	keys := &cursor{b: c.take(2 * count)}
	parts := c.take(2 * c.number(2))
	textOffsets := c.take(2 * c.number(2))
	texts := c.take(c.number(2))
	wordAt := func(b []byte, i int64) int64 {
		c := &cursor{b: b}
		c.take(2 * i)
		return c.number(2)
	}
	textAt := func(part int64) string {
		text := texts[min(wordAt(textOffsets, wordAt(parts, part)), int64(len(texts))):]
		before, _, _ := strings.Cut(string(text[:min(len(text), 128)]), "\x00")
		return before
	}
	for len(keys.b) > 0 && !c.short {
		key := keys.number(2)
		hash, inNamespace := strings.CutPrefix(textAt(key+1), "NS_")
		last := strings.Split(textAt(key+wordAt(parts, key)), ".")
		if !inNamespace || len(last) != 4 || !strings.HasPrefix(last[0], "IL_") {
			continue
		}
		page, pageErr := strconv.ParseInt(last[1], 10, 64)
		id, idErr := strconv.ParseInt(last[2], 10, 64)
		if pageErr == nil && idErr == nil {
			namespaces[address{page, id & 0xffffffff}] = hash
		}
	}
}
