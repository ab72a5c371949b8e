package defender

import (
	"bytes"
	"crypto/rc4"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/daubert-dfir/daubert/internal/format/cursor"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// key is the same in every copy of Defender. It only keeps scanners from seeing what is in quarantine.
var key, _ = hex.DecodeString("" +
	"1e87781b8dbaa844ce69702c0c78b786a3f623b738f5edf9af83530fb3fc54faa21eb9cf1331fd0f0da954f687cb9e18279697900e53fb317c9cbce48e23d053" +
	"71ecc15951b8f3649d7ca33ed68dc9047e82c9baad9799d0d458cb847ca9ffbe3c8a775233557dde13a8b14087cc1bc8f10f6ecdd083a959cff84a9d1d50755e" +
	"3e191818af23e2293558766d2c07e25712b2ca0b535ed8f6c56ce73d24bdd0291771861a54b4c285a9a3db7aca6d224aeacd621db9f2a22ed1e9e11d75bed7dc" +
	"0ecb0a8e68a2ff1263408dc808dffd164b116774cd0b9b8d05411ed6262e429ba495676b8398db2f35d3c1b9ced52636f2765e1a95cb7ca4c3ddabddbff38253")

// reveal decrypts one part of an entry. Each starts the key stream anew.
func reveal(part []byte) []byte {
	cipher, _ := rc4.NewCipher(key) // its length is allowed
	plain := make([]byte, len(part))
	cipher.XORKeyStream(plain, part)
	return plain
}

var entryMagic = reveal([]byte("\xdb\xe8\xc5\x01"))

// IsQuarantineEntry reports whether head starts a file of the quarantine's Entries.
func IsQuarantineEntry(head []byte) bool { return bytes.HasPrefix(head, entryMagic) }

// ReadQuarantineEntry reads a file of the quarantine's Entries.
func ReadQuarantineEntry(data []byte) (d Detection, err error) {
	const headerSize, sizesAt = 60, 40
	if !IsQuarantineEntry(data) {
		return d, errors.New("it does not start as an entry of Defender's quarantine does")
	}
	file := cursor.At(data, 0)
	header := cursor.At(reveal(file.Bytes(headerSize)), sizesAt)
	threat, resources := reveal(file.Bytes(int(header.Uint32()))), reveal(file.Bytes(int(header.Uint32())))
	if file.Err() != nil {
		return d, file.Err()
	}
	if header.Uint32() != ^crc32.ChecksumIEEE(threat) || header.Uint32() != ^crc32.ChecksumIEEE(resources) {
		return d, errors.New("its checksums do not match its content")
	}
	c := cursor.At(threat, 32) // past the entry's id and the scan's
	d.Status, d.StatusChanged = "quarantined", wintype.Filetime(c.Uint64())
	c.Bytes(12)
	d.Threat = narrowText(c)
	list, end := cursor.At(resources, 0), 0
	for count := list.Uint32(); count > 0 && c.Err() == nil; count-- {
		at := int(list.Uint32())
		if at < max(end, list.Offset()) {
			return d, errors.New("its resources overlap")
		}
		c = cursor.At(resources, at)
		d.Resources, end = append(d.Resources, quarantined(c)), c.Offset()
	}
	return d, c.Err()
}

func narrowText(c *cursor.Cursor) string {
	text := c.Bytes(bytes.IndexByte(c.Rest(), 0))
	c.Uint8()
	return string(bytes.ToValidUTF8(text, []byte("\ufffd")))
}

func quarantined(c *cursor.Cursor) (r Resource) {
	const storedName, physicalPath = 0x02, 0x0c
	r.Location = c.UTF16Z()
	count := c.Uint16()
	r.Type = narrowText(c)
	for ; count > 0 && c.Err() == nil; count-- {
		c.Bytes(-c.Offset() & 3)
		size, id := c.Uint16(), c.Uint16()&0xfff
		switch value := c.Bytes(size); {
		case id == storedName:
			r.Stored = fmt.Sprintf("%X", value)
		case id == physicalPath && r.Type == "file":
			r.Location = wintype.UTF16(value)
		}
	}
	return r
}
