// Package shellitem decodes the item lists with which the Windows shell names files and places.
// Shortcuts, shellbags and most lists of recent files hold them.
package shellitem

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/codepage"
	"github.com/daubert-dfir/daubert/internal/format/cursor"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// Type is the sort of thing that an item names.
type Type string

// The types.
const (
	Folder       Type = "shell_folder" // a place known by its GUID, such as My Computer
	Drive        Type = "drive"
	Directory    Type = "directory"
	File         Type = "file"
	Network      Type = "network"
	URI          Type = "uri"
	ControlPanel Type = "control_panel"
	Device       Type = "device" // a phone or camera, or something on one
	Archived     Type = "archive_member"
	Other        Type = "other" // named by its properties, as a search or a library is
	Unknown      Type = "unknown"
)

// Item is one step of a path.
type Item struct {
	Type Type
	Name string
	// InCodePage is set when Name depends on the writer's code page, which is not recorded.
	InCodePage bool
	GUID       string
	// The rest is what the file system said when the item was made. Times are to two seconds.
	Size                        uint32
	Created, Modified, Accessed time.Time
	MFTEntry                    uint64
	MFTSequence                 uint16
}

var le = binary.LittleEndian

// ParseList decodes items up to the list's end mark. After an error it gives those before it.
func ParseList(b []byte, page codepage.Page) ([]Item, error) {
	var items []Item
	for len(b) >= 2 && le.Uint16(b) != 0 {
		size := int(le.Uint16(b))
		if size < 3 || size > len(b) {
			return items, errors.New("a shell item's size does not fit its list")
		}
		item := parse(b[:size])
		if item.Name == "" {
			item = byProperties(b[:size])
		} else if item.InCodePage {
			item.Name = page.Decode([]byte(item.Name))
		}
		items, b = append(items, item), b[size:]
	}
	return items, nil
}

// ShellPath joins the items' names, as in `My Computer\C:\temp`.
func ShellPath(items []Item) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.Name
		if i > 0 {
			names[i] = strings.TrimPrefix(item.Name, `\\`)
		}
	}
	return strings.Join(names, `\`)
}

// FilePath gives the path from the last drive, share or address among the items.
// It is "" if there is none, or if an item on the way has no name.
func FilePath(items []Item) string {
	for i := len(items) - 1; i >= 0; i-- {
		switch item := items[i]; {
		case item.Type == Unknown:
			return ""
		case item.Type == Drive && i == len(items)-1:
			return item.Name + `\`
		case item.Type == Drive, item.Type == URI, strings.HasPrefix(item.Name, `\\`):
			return ShellPath(items[i:])
		}
	}
	return ""
}

// ansiItem has a name that ParseList has yet to decode.
func ansiItem(kind Type, b []byte) Item {
	b, _, _ = bytes.Cut(b, []byte{0})
	return Item{Type: kind, Name: string(b), InCodePage: !codepage.IsASCII(b)}
}

// InCodePage reports whether any of the items' names is.
func InCodePage(items []Item) bool {
	return slices.ContainsFunc(items, func(item Item) bool { return item.InCodePage })
}

func holds(b []byte, offset int, text string) bool {
	return len(b) >= offset && bytes.HasPrefix(b[offset:], []byte(text))
}

func holdsDrive(b []byte, offset int) bool {
	return holds(b, offset+1, `:\`) && b[offset]|0x20 >= 'a' && b[offset]|0x20 <= 'z'
}

func parse(b []byte) Item {
	class := b[2]
	switch {
	case holds(b, 6, "CFSF") && len(b) > 12:
		return fileEntry(b[10:])
	case class == 0x1f && len(b) > 20 && holdsDrive(b, 13):
		return ansiItem(Drive, b[13:15])
	case class&0x70 == 0x20 && holdsDrive(b, 3):
		return ansiItem(Drive, b[3:5])
	case holds(b, 6, "\x06\x20\x31\x08"):
		return deviceItem(b, 40)
	case holds(b, 6, "\x05\x20\x31\x10"):
		return deviceItem(b, 54)
	case holds(b, 6, "\x06\x20\x19\x07"):
		return deviceItem(b, 74)
	case (class == 0x1f || class == 0x2e) && (len(b) == 20 || holds(b, 26, "\xef\xbe")):
		return byGUID(Folder, b[4:])
	case class == 0x2e && holds(b, 6, "\x00\xee\xeb\xbe"), class == 0 && holds(b, 6, "\xee\xbb\xfe\x23"):
		return byGUID(Folder, b[min(14, len(b)):])
	case class == 0x71 && len(b) >= 30:
		return byGUID(ControlPanel, b[14:])
	case class == 0x01 && holds(b, 4, "\x84\x21\xde\x39") && len(b) >= 12:
		number := le.Uint32(b[8:])
		return Item{Type: ControlPanel, Name: cmp.Or(controlPanelCategories[number], fmt.Sprint("Category ", number))}
	}
	if member := archiveMember(b); member.Name != "" {
		return member
	}
	switch {
	case class&0x70 == 0x30:
		return fileEntry(b)
	case class&0x70 == 0x40 && len(b) > 5:
		return ansiItem(Network, b[5:])
	case class == 0x61:
		return uri(b)
	}
	return Item{}
}

func byGUID(kind Type, b []byte) Item {
	if len(b) < 16 {
		return Item{}
	}
	guid := wintype.GUID(b)
	return Item{Type: kind, GUID: guid, Name: cmp.Or(folderNames[guid], "{"+guid+"}")}
}

func fileEntry(b []byte) Item {
	const firstName, isDirectory, isUnicode = 14, 1, 4
	if len(b) <= firstName {
		return Item{}
	}
	item := ansiItem(File, b[firstName:])
	item.Size, item.Modified = le.Uint32(b[4:]), fatTime(le.Uint32(b[8:]))
	if b[2]&isDirectory != 0 {
		item.Type = Directory
	}
	if b[2]&isUnicode != 0 {
		item.Name, item.InCodePage = wintype.UTF16(b[firstName:]), false
	}
	// The item's last two bytes point to its first extension block. Some writers leave them out.
	const signature = "\x04\x00\xef\xbe"
	start := int(le.Uint16(b[len(b)-2:]))
	if !holds(b, start+4, signature) {
		found := bytes.Index(b[firstName:], []byte(signature))
		if found < 0 {
			return item
		}
		start = firstName + found - 4
	}
	item.extend(cursor.At(b, start+2))
	return item
}

// extend reads the block that holds the long name, the other times and the NTFS file reference.
func (item *Item) extend(c *cursor.Cursor) {
	version := c.Uint16()
	c.Bytes(4)
	created, accessed := c.Uint32(), c.Uint32()
	c.Bytes(2)
	var reference uint64
	if version >= 7 {
		c.Bytes(2)
		reference = c.Uint64()
		c.Bytes(8)
	}
	c.Bytes(2 + 4*min(max(version-7, 0), 2))
	name := c.UTF16Z()
	if c.Err() == nil {
		item.Name, item.InCodePage = cmp.Or(name, item.Name), item.InCodePage && name == ""
		item.Created, item.Accessed = fatTime(created), fatTime(accessed)
		// On FAT the reference is a place on the disk, and has no sequence number.
		if item.MFTSequence = uint16(reference >> 48); item.MFTSequence != 0 {
			item.MFTEntry = reference & (1<<48 - 1)
		}
	}
}

// fatTime decodes a date and time of MS-DOS, which the shell keeps in UTC.
func fatTime(packed uint32) time.Time {
	date, clock := int(packed&0xffff), int(packed>>16)
	month, day, hour, minute := time.Month(date>>5&15), date&31, clock>>11, clock>>5&63
	t := time.Date(1980+date>>9, month, day, hour, minute, clock&31*2, 0, time.UTC)
	if t.Month() != month || t.Day() != day || t.Minute() != minute {
		return time.Time{}
	}
	return t
}

func uri(b []byte) Item {
	c := cursor.At(b, 4)
	size := c.Uint16()
	c.Bytes(size)
	if size == 0 && bytes.HasPrefix(c.Rest(), []byte{0, 0}) {
		c.Bytes(2)
	}
	switch {
	case c.Err() != nil:
		return Item{}
	case b[3]&0x80 != 0:
		return Item{Type: URI, Name: c.UTF16Z()}
	}
	return ansiItem(URI, c.Rest())
}

func deviceItem(b []byte, name int) Item {
	return Item{Type: Device, Name: cursor.At(b, name).UTF16Z()}
}

// archiveMember reads a folder inside a zip file. It has no class of its own, but holds a date as
// text and then the lengths of its name and of its parent's path.
func archiveMember(b []byte) Item {
	for _, layout := range []struct{ date, lengths int }{{36, 84}, {24, 60}} {
		date, c := cursor.At(b, layout.date).UTF16Z(), cursor.At(b, layout.lengths)
		if date != "N/A" && (len(date) < 16 || !strings.Contains(date, ":") || strings.Trim(date, "0123456789/.-: ") != "") {
			continue
		}
		length := int(c.Uint32())
		c.Bytes(4)
		if name := c.UTF16(2 * length); name != "" {
			return Item{Type: Archived, Name: name}
		}
	}
	return Item{}
}

// byProperties names an item that has no fixed layout. One that cannot be named says so.
func byProperties(b []byte) Item {
	if start := bytes.Index(b, []byte(storeSignature)); start >= 4 {
		properties := ParseProperties(b[start-4:])
		search := strings.TrimSuffix(properties[searchKey], "0") // which Explorer adds to the search's title
		if name := cmp.Or(properties[displayName], properties[appID], properties[ParsingPath], search); name != "" {
			return Item{Type: Other, Name: name}
		}
	}
	return Item{Type: Unknown, Name: fmt.Sprintf("[unknown item 0x%02x]", b[2])}
}
