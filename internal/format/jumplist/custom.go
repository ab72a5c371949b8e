package jumplist

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/daubert-dfir/daubert/internal/format/codepage"
	"github.com/daubert-dfir/daubert/internal/format/cursor"
	"github.com/daubert-dfir/daubert/internal/format/lnk"
)

const (
	customVersion = 2
	categoryEnd   = 0xbabffbab
	// customEntry starts each entry: the class of the object that follows, which is a shortcut.
	customEntry = "\x01\x14\x02\x00\x00\x00\x00\x00\xc0\x00\x00\x00\x00\x00\x00\x46" + lnk.Signature
)

// IsCustom reports whether head starts a custom jump list that has entries.
func IsCustom(head []byte) bool {
	c := cursor.At(head, 0)
	return c.Uint32() == customVersion && c.Uint32() < 256 && bytes.Contains(head[:min(len(head), 1024)], []byte(customEntry))
}

// ParseCustom reads a .customDestinations-ms file. Past damage, it finds shortcuts by their signature.
func ParseCustom(b []byte, page codepage.Page) (*List, error) {
	c := cursor.At(b, 0)
	version, categories := c.Uint32(), c.Uint32()
	c.Bytes(4)
	if version != customVersion || c.Err() != nil {
		return nil, errors.New("it is not a custom jump list: it lacks the header")
	}
	list := &List{page: page}
	for ; categories > 0; categories-- {
		if err := list.readCategory(c); err != nil {
			list.Damage = append(list.Damage, fmt.Errorf("at offset %d: %w", c.Offset(), err))
			list.salvage(cursor.At(b, c.Offset()))
			break
		}
	}
	return list, nil
}

func (list *List) readCategory(c *cursor.Cursor) error {
	const named, known, tasks = 0, 1, 2
	var title string
	var count uint32
	switch kind := c.Uint32(); kind {
	case named:
		title, count = c.UTF16(2*c.Uint16()), c.Uint32()
	case known: // Recent or Frequent, whose items are in the automatic list
		c.Bytes(4)
	case tasks:
		title, count = "Tasks", c.Uint32()
	default:
		return fmt.Errorf("a category has the unknown type %d", kind)
	}
	for ; count > 0; count-- {
		if err := list.readEntry(c, title); err != nil {
			return err
		}
	}
	if c.Uint32() != categoryEnd {
		return errors.New("a category lacks its end mark")
	}
	return nil
}

func (list *List) readEntry(c *cursor.Cursor, category string) error {
	if !bytes.HasPrefix(c.Rest(), []byte(customEntry)) {
		return errors.New("an entry is missing or is not a shortcut")
	}
	c.Bytes(len(customEntry) - len(lnk.Signature))
	link, err := lnk.Parse(c.Rest(), list.page)
	if link != nil {
		list.Entries = append(list.Entries, Entry{Offset: int64(c.Offset()), Length: int64(link.Length), Category: category, Link: link})
		c.Bytes(link.Length)
	}
	return err
}

func (list *List) salvage(c *cursor.Cursor) {
	for c.Bytes(bytes.Index(c.Rest(), []byte(customEntry))); c.Err() == nil; c.Bytes(bytes.Index(c.Rest(), []byte(customEntry))) {
		if err := list.readEntry(c, ""); err != nil {
			list.Damage = append(list.Damage, fmt.Errorf("at offset %d: %w", c.Offset(), err))
		}
	}
}
