// Package ewf reads Expert Witness (E01) images, whole or in segments.
package ewf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/adler32"
	"io/fs"
	"path"
	"strings"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

// Magic starts every segment.
const Magic = "EVF\x09\x0d\x0a\xff\x00"

const (
	fileHeaderSize = 13
	descriptorSize = 76
	maxChunkSize   = 64 << 20
	maxSegments    = 99 + 22*26*26 // E01 to ZZZ
	// maxGap is how many segments in a row may be missing before the search for later ones ends.
	maxGap = 16
)

var (
	le         = binary.LittleEndian
	errForeign = disk.Faultf("keep each acquisition's segments in a folder of their own", "it belongs to another acquisition")
)

// Image is the media in an E01 set, with what was written down when it was acquired.
type Image struct {
	disk.Image
	// MD5 and SHA1 are the acquisition hashes of the media; nil if not stored.
	MD5, SHA1 []byte
	// BadSectors counts the sectors that the imager could not read, and filled in.
	BadSectors int64

	size, chunkSize int64
	setID           []byte
	tables          []table
	chunks          int64
	entries         disk.Cache[[]byte]
}

// SegmentNumber gives the place in its set, from 1, of the segment that starts with head; 0 if it is no segment.
func SegmentNumber(head []byte) int {
	if len(head) < fileHeaderSize || !bytes.HasPrefix(head, []byte(Magic)) {
		return 0
	}
	return int(le.Uint16(head[9:]))
}

// SegmentName gives the name of segment number, given the name of the first.
func SegmentName(first string, number int) string {
	extension := path.Ext(first)
	stem, letter := strings.TrimSuffix(first, extension), byte('E')
	if len(extension) == 4 && strings.HasSuffix(extension, "01") {
		letter = extension[1]
	}
	if number < 100 {
		return fmt.Sprintf("%s.%c%02d", stem, letter, number)
	}
	n, a := number-100, int('A'|letter&0x20)
	return fmt.Sprintf("%s.%c%c%c", stem, int(letter)+n/676, a+n/26%26, a+n%26)
}

// Open reads the set whose first segment is called name. If a later segment is missing or damaged,
// the media before it can be read, and Faults says so.
func Open(first disk.Media, name string, beside disk.Beside) (*Image, error) {
	image := &Image{}
	last, err := image.readSegment(first, 1)
	if err != nil {
		err = fmt.Errorf("segment %s: %w", name, err)
	}
	if image.chunkSize == 0 {
		return nil, errors.Join(err, disk.Damaged("the E01 does not describe its media"))
	}
	if err != nil {
		image.Faults = append(image.Faults, err)
	}
	if !last {
		image.readLaterSegments(name, beside)
	}
	if len(image.Faults) == 0 && image.chunks*image.chunkSize < image.size {
		image.Faults = append(image.Faults, disk.Damaged("the E01 holds %d of the media's %d bytes", image.chunks*image.chunkSize, image.size))
	}
	image.Media = &disk.Blocks{Length: image.size, BlockSize: image.chunkSize, Decode: image.readChunk}
	return image, nil
}

func (image *Image) readLaterSegments(first string, beside disk.Beside) {
	var missing, gap []string
	expected := len(image.Faults) == 0 // whether the segment before promised another
	for number := 2; number <= maxSegments && len(gap) < maxGap; number++ {
		name := SegmentName(first, number)
		segment, err := beside(name)
		if errors.Is(err, fs.ErrNotExist) {
			gap = append(gap, name)
			continue
		}
		missing, gap = append(missing, gap...), nil
		target, last := image, false
		if len(missing) > 0 || len(image.Faults) > 0 {
			// Chunks are numbered by counting, so none after a break can be placed.
			target = &Image{setID: image.setID}
		}
		if err == nil {
			last, err = target.readSegment(segment, number)
		}
		if err != nil {
			image.Faults = append(image.Faults, fmt.Errorf("segment %s: %w", name, err))
		}
		expected = !last && err == nil
		if last {
			break
		}
	}
	if expected && len(gap) > 0 {
		missing = append(missing, gap[0]+" and any after it")
	}
	if len(missing) > 0 {
		image.Faults = append(image.Faults, disk.Faultf("put every segment in one folder, under its original name",
			"missing E01 segment %s; only the first %d of %d bytes can be read",
			strings.Join(missing, ", "), min(image.chunks*image.chunkSize, image.size), image.size))
	}
}

// readSegment walks a segment's sections, and reports whether it ends the set.
func (image *Image) readSegment(segment disk.Media, number int) (last bool, err error) {
	head, err := disk.Bytes(segment, 0, fileHeaderSize)
	if err != nil {
		return false, err
	}
	if SegmentNumber(head) != number {
		return false, disk.Damaged("it is not segment %d of an E01", number)
	}
	for offset := int64(fileHeaderSize); ; {
		descriptor, err := checked(segment, offset, descriptorSize-4)
		if err != nil {
			return false, err
		}
		kind, next := string(bytes.TrimRight(descriptor[:16], "\x00")), int64(le.Uint64(descriptor[16:]))
		if kind == "done" || kind == "next" {
			return kind == "done", nil
		}
		if next < offset+descriptorSize || next > disk.MaxSize {
			return false, disk.Damaged("the section at byte %d leads nowhere", offset)
		}
		if err := image.readSection(segment, kind, offset+descriptorSize, next); err != nil {
			return false, err
		}
		offset = next
	}
}

func (image *Image) readSection(segment disk.Media, kind string, start, end int64) error {
	switch kind {
	case "volume", "disk", "data":
		return image.readVolume(segment, start, end)
	case "table", "table2":
		return image.addTable(segment, start, end, kind == "table2")
	case "hash", "digest":
		length := int64(32)
		if kind == "digest" {
			length = 76
		}
		body, err := checked(segment, start, length)
		if err != nil {
			return err
		}
		if !isZero(body[:16]) {
			image.MD5 = body[:16]
		}
		if kind == "digest" && !isZero(body[16:36]) {
			image.SHA1 = body[16:36]
		}
	case "error2":
		const headerSize, maxRanges = 520, 1 << 20
		body, err := disk.Bytes(segment, start, min(end-start, headerSize+8*maxRanges))
		if err != nil || len(body) < headerSize {
			return err
		}
		for i := range min(int(le.Uint32(body)), (len(body)-headerSize)/8) {
			image.BadSectors += int64(le.Uint32(body[headerSize+8*i+4:]))
		}
	}
	return nil
}

func (image *Image) readVolume(segment disk.Media, start, end int64) error {
	const fullSize, smartSize = 1048, 90
	length := int64(fullSize)
	if end-start < fullSize {
		length = smartSize
	}
	body, err := checked(segment, start, length)
	if err != nil {
		if image.chunkSize != 0 {
			return nil // a spare copy, which some imagers leave blank
		}
		return err
	}
	sectors := uint64(le.Uint32(body[16:]))
	if length == fullSize {
		sectors = le.Uint64(body[16:])
		id := body[64:80]
		if image.setID == nil {
			image.setID = id
		} else if !isZero(id) && !isZero(image.setID) && !bytes.Equal(id, image.setID) {
			return errForeign
		}
	}
	perChunk, sectorSize := uint64(le.Uint32(body[8:])), uint64(le.Uint32(body[12:]))
	if image.chunkSize != 0 {
		if sectors != 0 && image.size != 0 && int64(sectors*sectorSize) != image.size {
			return errForeign
		}
		return nil
	}
	if size := perChunk * sectorSize; size < 512 || size > maxChunkSize || sectors > disk.MaxSize/sectorSize {
		return disk.Damaged("the media's geometry is impossible")
	}
	image.size, image.chunkSize = int64(sectors*sectorSize), int64(perChunk*sectorSize)
	return nil
}

// checked reads length bytes that are followed by their Adler-32.
func checked(segment disk.Media, offset, length int64) ([]byte, error) {
	body, err := disk.Bytes(segment, offset, length+4)
	if err != nil {
		return nil, err
	}
	if adler32.Checksum(body[:length]) != le.Uint32(body[length:]) {
		return nil, disk.Damaged("the checksum of the bytes at %d is wrong", offset)
	}
	return body[:length], nil
}

func isZero(p []byte) bool { return len(bytes.TrimLeft(p, "\x00")) == 0 }
