// Package lnk reads Windows shortcuts, as [MS-SHLLINK] describes them.
package lnk

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/codepage"
	"github.com/daubert-dfir/daubert/internal/format/cursor"
	"github.com/daubert-dfir/daubert/internal/format/shellitem"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// Signature starts every shortcut: the header's size, then its class id.
const Signature = "\x4c\x00\x00\x00\x01\x14\x02\x00\x00\x00\x00\x00\xc0\x00\x00\x00\x00\x00\x00\x46"

const (
	hasItems = 1 << iota
	hasInfo
	hasDescription
	hasRelativePath
	hasWorkingDirectory
	hasArguments
	hasIcon
	isUnicode
	runAsUser = 1 << 13

	// maxPath is as much as Windows reads of any string but the arguments and the icon's place.
	maxPath = 260
)

// Link is a shortcut. What it says of its target was true when the shortcut was last saved.
type Link struct {
	Length int // of the shortcut's structures; anything may follow them

	Created, Accessed, Modified time.Time
	Size, Attributes            uint32
	ShowCommand                 uint32
	Elevated                    bool
	Items                       []shellitem.Item

	LocalPath, NetworkPath, NetworkDrive string
	Volume                               *Volume

	Description, RelativePath, WorkingDirectory, Arguments, Icon string

	EnvironmentPath, EnvironmentIcon, InstallerID, Shim string
	Properties                                          map[shellitem.Property]string
	Tracker                                             Tracker

	// InCodePage is set when some of its text depends on the writer's code page, which is not recorded.
	InCodePage     bool
	infoInCodePage bool
	page           codepage.Page
}

// Volume is the local volume that held the target.
type Volume struct {
	DriveType, Serial uint32
	Label             string
}

// Tracker is what the link tracking service needs to find a target that has moved.
type Tracker struct {
	Machine                              string
	Volume, File, BirthVolume, BirthFile string
	// MAC is the network address in the file's id, if that is a time-based UUID.
	MAC string
}

// Parse decodes the shortcut that starts b. If the header is whole, the Link holds what could be
// read even when there is an error.
func Parse(b []byte, page codepage.Page) (*Link, error) {
	if !bytes.HasPrefix(b, []byte(Signature)) {
		return nil, errors.New("it is not a Windows shortcut: it lacks the header")
	}
	c := cursor.At(b, len(Signature))
	flags := c.Uint32()
	l := &Link{
		page:     page,
		Elevated: flags&runAsUser != 0, Attributes: c.Uint32(),
		Created: wintype.Filetime(c.Uint64()), Accessed: wintype.Filetime(c.Uint64()), Modified: wintype.Filetime(c.Uint64()), Size: c.Uint32(),
	}
	c.Bytes(4)
	l.ShowCommand = c.Uint32()
	c.Bytes(12)
	if c.Err() != nil {
		return nil, fmt.Errorf("the shortcut's header: %w", c.Err())
	}
	var itemsErr, infoErr error
	if flags&hasItems != 0 {
		l.Items, itemsErr = shellitem.ParseList(c.Bytes(c.Uint16()), page)
	}
	if flags&hasInfo != 0 {
		infoErr = l.readInfo(c.Bytes(int(cursor.At(c.Rest(), 0).Uint32())))
	}
	l.infoInCodePage = l.InCodePage
	l.readStrings(c, flags)
	// Windows accepts a shortcut that ends without the end mark, or with other data in its place.
	for c.Err() == nil && len(c.Rest()) >= 4 {
		next := cursor.At(c.Rest(), 0)
		size, signature := int(next.Uint32()), next.Uint32()
		if size < 4 {
			c.Bytes(4)
			break
		}
		if size < 8 || signature>>16 != 0xa000 {
			break
		}
		l.readBlock(signature, cursor.At(c.Bytes(size), 8))
	}
	l.Length, l.InCodePage = c.Offset(), l.InCodePage || shellitem.InCodePage(l.Items)
	if err := cmp.Or(c.Err(), itemsErr, infoErr); err != nil {
		return l, fmt.Errorf("part of the shortcut cannot be read: %w", err)
	}
	return l, nil
}

func (l *Link) readStrings(c *cursor.Cursor, flags uint32) {
	for i, text := range []*string{&l.Description, &l.RelativePath, &l.WorkingDirectory, &l.Arguments, &l.Icon} {
		flag := uint32(hasDescription) << i
		if flags&flag == 0 {
			continue
		}
		// Malicious shortcuts overstate a length, so that tools that trust it miss the arguments.
		length := c.Uint16()
		if flag < hasArguments {
			length = min(length, maxPath)
		}
		if flags&isUnicode != 0 {
			*text = c.UTF16(2 * length)
		} else {
			*text = l.ansi(c.Bytes(length))
		}
	}
}

// ansi decodes text in the code page, up to its first NUL.
func (l *Link) ansi(b []byte) string {
	b, _, _ = bytes.Cut(b, []byte{0})
	l.InCodePage = l.InCodePage || !codepage.IsASCII(b)
	return l.page.Decode(b)
}

// text reads the string at one of two offsets into b, preferring its Unicode form.
func (l *Link) text(b []byte, ansi, wide uint32) string {
	switch {
	case wide != 0 && int64(wide) < int64(len(b)):
		return wintype.UTF16(b[wide:])
	case ansi != 0 && int64(ansi) < int64(len(b)):
		return l.ansi(b[ansi:])
	}
	return ""
}

func (l *Link) readInfo(b []byte) error {
	c := cursor.At(b, 4)
	headerSize, flags := c.Uint32(), c.Uint32()
	volume, base, network, suffix := c.Uint32(), c.Uint32(), c.Uint32(), c.Uint32()
	var wideBase, wideSuffix uint32
	if headerSize >= 36 {
		wideBase, wideSuffix = c.Uint32(), c.Uint32()
	}
	if c.Err() != nil {
		return c.Err()
	}
	if flags&1 != 0 {
		l.LocalPath = join(l.text(b, base, wideBase), l.text(b, suffix, wideSuffix))
		c = cursor.At(b, int(volume))
		b := c.Rest()
		c.Bytes(4)
		found := Volume{DriveType: c.Uint32(), Serial: c.Uint32()}
		if label := c.Uint32(); label == 20 {
			found.Label = l.text(b, 0, c.Uint32())
		} else {
			found.Label = l.text(b, label, 0)
		}
		if c.Err() != nil {
			return c.Err()
		}
		l.Volume = &found
	}
	if flags&2 != 0 {
		c = cursor.At(b, int(network))
		share := c.Rest()
		c.Bytes(8)
		name, drive := c.Uint32(), c.Uint32()
		var wideName, wideDrive uint32
		c.Bytes(4)
		if name > 20 {
			wideName, wideDrive = c.Uint32(), c.Uint32()
		}
		l.NetworkPath = join(l.text(share, name, wideName), l.text(b, suffix, wideSuffix))
		l.NetworkDrive = l.text(share, drive, wideDrive)
	}
	return c.Err()
}

func join(base, suffix string) string {
	if base == "" || suffix == "" {
		return base
	}
	return strings.TrimSuffix(base, `\`) + `\` + suffix
}

func (l *Link) readBlock(signature uint32, c *cursor.Cursor) {
	path := func() string {
		ansi := c.Bytes(maxPath)
		if wide := c.UTF16Z(); wide != "" {
			return wide
		}
		return l.ansi(ansi)
	}
	switch signature {
	case 0xa0000001:
		l.EnvironmentPath = path()
	case 0xa0000003:
		c.Bytes(8)
		machine := l.ansi(c.Bytes(16))
		if ids := c.Bytes(64); ids != nil {
			l.Tracker = NewTracker(machine, ids)
		}
	case 0xa0000006:
		l.InstallerID = path()
	case 0xa0000007:
		l.EnvironmentIcon = path()
	case 0xa0000008:
		l.Shim = c.UTF16Z()
	case 0xa0000009:
		l.Properties = shellitem.ParseProperties(c.Rest())
	case 0xa000000c:
		// A second form of the item list, which matters only where the first is absent.
		if items, err := shellitem.ParseList(c.Rest(), l.page); err == nil && len(l.Items) == 0 {
			l.Items = items
		}
	}
}

// NewTracker decodes the 64 bytes of a target's present and first volume and file ids.
func NewTracker(machine string, ids []byte) Tracker {
	t := Tracker{Machine: machine}
	for i, id := range []*string{&t.Volume, &t.File, &t.BirthVolume, &t.BirthFile} {
		if b := ids[16*i : 16*i+16]; [16]byte(b) != [16]byte{} {
			*id = wintype.GUID(b)
		}
	}
	if file := ids[16:32]; file[7]>>4 == 1 {
		t.MAC = net.HardwareAddr(file[10:]).String()
	}
	return t
}

// Target is the best path that the shortcut gives for its target, or "" for a place that has none.
func (l *Link) Target() string {
	byItems, byInfo := shellitem.FilePath(l.Items), cmp.Or(l.LocalPath, l.NetworkPath)
	// The link information is often in a code page, which may be another than is read, and has "?" for the letters that it lacks.
	// So have the items of a share.
	if l.infoInCodePage || strings.Contains(byInfo, "?") {
		for _, other := range []string{byItems, l.Properties[shellitem.ParsingPath], l.EnvironmentPath} {
			if other != "" && !strings.Contains(other, "?") && !strings.HasPrefix(other, "%") {
				return other
			}
		}
	}
	return cmp.Or(byInfo, byItems, l.EnvironmentPath, l.Properties[shellitem.ParsingPath], l.RelativePath)
}
