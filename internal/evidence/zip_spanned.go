package evidence

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

const (
	zipEndSize, zip64LocatorSize, zip64EndSize, zipEntrySize = 22, 20, 56, 46

	zip64LocatorMagic, zip64EndMagic, zipEntryMagic = "PK\x06\x07", "PK\x06\x06", "PK\x01\x02"

	zip64Field      = 1
	maxZipParts     = 10_000
	maxZipDirectory = 256 << 20
	everyPartHint   = "put every part in one folder, under its original name"
)

var (
	zipPartSuffix   = regexp.MustCompile(`(?i)\.z0\d$`)
	errZipDirectory = disk.Damaged("the directory of the spanned zip is damaged")
)

// zipEnd gives the record that ends a zip, and zip64's locator if there is one.
func zipEnd(file disk.Media) (end, locator []byte) {
	length := min(file.Size(), zip64LocatorSize+zipEndSize+math.MaxUint16)
	tail, err := disk.Bytes(file, file.Size()-length, length)
	at := bytes.LastIndex(tail, []byte(zipEndMagic))
	if err != nil || at < 0 || len(tail)-at < zipEndSize || at+zipEndSize+int(le.Uint16(tail[at+20:])) != len(tail) {
		return nil, nil
	}
	if at >= zip64LocatorSize && disk.HasMagic(tail, at-zip64LocatorSize, zip64LocatorMagic) {
		locator = tail[at-zip64LocatorSize : at]
	}
	return tail[at:], locator
}

// zipParts gives the number of parts in the zip that file is the last of, or 0 if it does not end as a zip.
func zipParts(file disk.Media) int {
	switch end, locator := zipEnd(file); {
	case locator != nil:
		return int(min(le.Uint32(locator[16:]), maxZipParts))
	case end != nil:
		return min(int(le.Uint16(end[4:]))+1, maxZipParts)
	}
	return 0
}

// spannedZip is the parts x.z01, x.z02 ... x.zip, end to end.
type spannedZip []disk.Extent

// joinSpanned gives an ordinary zip: the parts, then their directory with each place counted from the start of the first.
func joinSpanned(last disk.Media, name string, beside disk.Beside) (*disk.Image, error) {
	var parts spannedZip
	var missing []string
	for number, count := 1, zipParts(last); number < count; number++ {
		partName := fmt.Sprintf("%s.z%02d", strings.TrimSuffix(name, path.Ext(name)), number)
		part, err := beside(partName)
		if errors.Is(err, fs.ErrNotExist) {
			// Its length is unknown, and does not matter: places are counted within each part.
			part = disk.Section(disk.Missing{Err: disk.Faultf(everyPartHint, "it lies in %s, which is missing", partName)}, 0, 1<<36)
			missing = append(missing, partName)
		} else if err != nil {
			return nil, fmt.Errorf("part %s: %w", partName, err)
		}
		parts = parts.with(part)
	}
	parts = parts.with(last)
	directory, err := parts.directory(last)
	image := &disk.Image{}
	if len(missing) > 0 {
		image.Faults = append(image.Faults, disk.Faultf(everyPartHint, "missing part %s of the spanned zip", words.List(missing, 3)))
	}
	if err != nil {
		return nil, errors.Join(append(image.Faults, err)...)
	}
	image.Media = parts.with(bytes.NewReader(directory)).media()
	return image, nil
}

func (z spannedZip) size() int64 {
	if len(z) == 0 {
		return 0
	}
	return z[len(z)-1].Start + z[len(z)-1].Length
}

func (z spannedZip) with(part disk.Media) spannedZip {
	return append(z, disk.Extent{Start: z.size(), Length: part.Size(), Source: part})
}

func (z spannedZip) media() disk.Media { return disk.NewMap(z.size(), z) }

// place gives an offset in the whole. One that cannot be lies past its end.
func (z spannedZip) place(part, offset uint64) int64 {
	if part >= uint64(len(z)) || offset > disk.MaxSize {
		return 2 * disk.MaxSize
	}
	return z[part].Start + int64(offset)
}

func (z spannedZip) directory(last disk.Media) (rewritten []byte, err error) {
	end, locator := zipEnd(last)
	if end == nil {
		return nil, errZipCutOff
	}
	start, length := z.place(uint64(le.Uint16(end[6:])), uint64(le.Uint32(end[16:]))), uint64(le.Uint32(end[12:]))
	count := uint64(le.Uint16(end[10:]))
	if locator != nil {
		if end, err = disk.Bytes(z.media(), z.place(uint64(le.Uint32(locator[4:])), le.Uint64(locator[8:])), zip64EndSize); err != nil {
			return nil, err
		}
		start, length, count = z.place(uint64(le.Uint32(end[20:])), le.Uint64(end[48:])), le.Uint64(end[40:]), le.Uint64(end[32:])
	}
	if length > maxZipDirectory || count > length/zipEntrySize {
		return nil, errZipDirectory
	}
	entries, err := disk.Bytes(z.media(), start, int64(length))
	for len(entries) > 0 && err == nil {
		var entry []byte
		entry, entries, err = z.rewriteEntry(entries)
		rewritten = append(rewritten, entry...)
	}
	return append(rewritten, zip64End(count, uint64(z.size()), uint64(len(rewritten)))...), err
}

// rewriteEntry gives the first entry a new zip64 field, before any that it has, with its place in the whole.
func (z spannedZip) rewriteEntry(entries []byte) (entry, rest []byte, err error) {
	if len(entries) < zipEntrySize || string(entries[:4]) != zipEntryMagic {
		return nil, nil, errZipDirectory
	}
	nameEnd := zipEntrySize + int(le.Uint16(entries[28:]))
	extraEnd := nameEnd + int(le.Uint16(entries[30:]))
	end := extraEnd + int(le.Uint16(entries[32:]))
	if end > len(entries) || extraEnd-nameEnd > math.MaxUint16-28 {
		return nil, nil, errZipDirectory
	}
	header, extra := slices.Clone(entries[:nameEnd]), entries[nameEnd:extraEnd]
	// The zip64 field holds, in this order, those values that did not fit their own fields.
	wide := append(slices.Clip(zipExtra(extra, zip64Field)), make([]byte, 28)...)
	var values [3]uint64
	for i, at := range []int{24, 20, 42} { // the size, the packed size and the place
		if values[i] = uint64(le.Uint32(header[at:])); values[i] == math.MaxUint32 {
			values[i], wide = le.Uint64(wide), wide[8:]
		}
		le.PutUint32(header[at:], math.MaxUint32)
	}
	part := uint64(le.Uint16(header[34:]))
	if part == math.MaxUint16 {
		part = uint64(le.Uint32(wide))
	}
	field := le.AppendUint16(le.AppendUint16(nil, zip64Field), 24)
	field = appendUint64s(field, values[0], values[1], uint64(z.place(part, values[2])))
	le.PutUint16(header[30:], uint16(len(field)+len(extra)))
	return slices.Concat(header, field, entries[nameEnd:end]), entries[end:], nil
}

func appendUint64s(to []byte, values ...uint64) []byte {
	for _, value := range values {
		to = le.AppendUint64(to, value)
	}
	return to
}

// zip64End gives the three records that end a zip of one part.
func zip64End(count, start, length uint64) []byte {
	end := append(appendUint64s([]byte(zip64EndMagic), zip64EndSize-12), make([]byte, 12)...)
	end = appendUint64s(end, count, count, length, start)
	end = appendUint64s(append(end, zip64LocatorMagic+"\x00\x00\x00\x00"...), start+length)
	return append(end, "\x01\x00\x00\x00"+zipEndMagic+"\x00\x00\x00\x00"+strings.Repeat("\xff", 12)+"\x00\x00"...)
}
