// Package prefetch reads Windows Prefetch files of versions 17 to 31, compressed or not.
package prefetch

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
	"github.com/daubert-dfir/daubert/internal/format/xpress"
)

// MaxSize bounds a file before and after decompression. Boot traces, the largest, reach a few megabytes.
const MaxSize = 32 << 20

// Places in the header that every version shares.
const (
	sizeAt      = 12
	nameAt      = 16
	hashAt      = 76
	flagsAt     = 80
	metricsAt   = 84
	chainsAt    = 92
	filenamesAt = 100
	volumesAt   = 108

	maxNameLength = 29
	maxVolumes    = 256
	maxDevicePath = 1024
)

var le = binary.LittleEndian

// File is one Prefetch file.
type File struct {
	Version    int
	Executable string // cut to 29 characters
	Hash       uint32
	// HashedName is the device path or package name behind Hash. Only later versions keep it.
	HashedName string
	Boot       bool // a trace of the system's start or of an operation, not of one program's start
	RunCount   uint32
	RunTimes   []time.Time // the last run first
	Filenames  []string
	Volumes    []Volume

	Compressed bool
	Size       int // after decompression
}

// Volume is a volume from which the program read.
type Volume struct {
	Device  string
	Serial  uint32
	Created time.Time
}

type layout struct{ headerSize, timesAt, times, countAt, hashedNameAt, volumeSize int }

var (
	layout17      = layout{headerSize: 152, timesAt: 120, times: 1, countAt: 144, volumeSize: 40}
	layout23      = layout{headerSize: 240, timesAt: 128, times: 1, countAt: 152, volumeSize: 104}
	layout26      = layout{headerSize: 304, timesAt: 128, times: 8, countAt: 208, volumeSize: 104}
	layout30Long  = layout{headerSize: 304, timesAt: 128, times: 8, countAt: 208, hashedNameAt: 220, volumeSize: 96}
	layout30Short = layout{headerSize: 296, timesAt: 128, times: 8, countAt: 200, hashedNameAt: 212, volumeSize: 96}
)

func layoutOf(b []byte) (layout, error) {
	version, headerSize := le.Uint32(b), le.Uint32(b[metricsAt:])
	switch version {
	case 17:
		return layout17, nil
	case 23:
		return layout23, nil
	case 26:
		return layout26, nil
	case 30, 31:
		// Windows 10 moved the run count without raising the version. Only the header's size tells.
		for _, l := range []layout{layout30Long, layout30Short} {
			if headerSize == uint32(l.headerSize) {
				return l, nil
			}
		}
		return layout{}, fmt.Errorf("its header is %d bytes long, which fits no known layout of Prefetch version %d", headerSize, version)
	}
	return layout{}, fmt.Errorf("it is of Prefetch version %d, and the known ones are 17, 23, 26, 30 and 31", version)
}

func signed(b []byte) bool { return len(b) >= 8 && string(b[4:8]) == "SCCA" }

// packed gives the compressed stream behind a MAM header, or nil if b has none.
func packed(b []byte) []byte {
	const huffman, hasChecksum = 0x04, 0x80
	switch {
	case len(b) < 12 || string(b[:3]) != "MAM" || b[3]&^hasChecksum != huffman:
		return nil
	case b[3]&hasChecksum != 0:
		return b[12:]
	}
	return b[8:]
}

// Is reports whether head starts a Prefetch file. Superfetch databases have the same MAM wrapper, so it looks inside.
func Is(head []byte) bool {
	if stream := packed(head); stream != nil {
		head, _ = xpress.Decompress(stream, 8) // damage leaves no signature
	}
	return signed(head) && le.Uint32(head) < 256
}

// Unpack gives a file's content, decompressed if it was compressed.
func Unpack(b []byte) ([]byte, error) {
	stream := packed(b)
	if stream == nil {
		return b, nil
	}
	size := le.Uint32(b[4:])
	if size > MaxSize {
		return nil, fmt.Errorf("it would decompress to %d bytes, and the limit for Prefetch is %d", size, MaxSize)
	}
	return xpress.Decompress(stream, int(size))
}

// Parse decodes a whole file. If only its lists are damaged, it returns the rest along with the error.
func Parse(b []byte) (*File, error) {
	stream := packed(b)
	b, err := Unpack(b)
	if err != nil {
		return nil, err
	}
	if !signed(b) {
		return nil, errors.New("it is not a Prefetch file: it has no SCCA signature")
	}
	errShort := errors.New("it is cut off inside the Prefetch header")
	if len(b) < layout17.headerSize {
		return nil, errShort
	}
	l, err := layoutOf(b)
	if err != nil {
		return nil, err
	}
	if len(b) < l.headerSize {
		return nil, errShort
	}
	f := &File{
		Version: int(le.Uint32(b)), Executable: wintype.UTF16(b[nameAt:hashAt]), Hash: le.Uint32(b[hashAt:]),
		Boot: le.Uint32(b[flagsAt:])&1 != 0, RunCount: le.Uint32(b[l.countAt:]), Compressed: stream != nil, Size: len(b),
	}
	for i := range l.times {
		if ticks := le.Uint64(b[l.timesAt+8*i:]); ticks != 0 {
			f.RunTimes = append(f.RunTimes, wintype.Filetime(ticks))
		}
	}
	if l.hashedNameAt != 0 {
		name, _ := section(b, le.Uint32(b[l.hashedNameAt:]), le.Uint32(b[l.hashedNameAt+4:])) // early builds have none
		f.HashedName = wintype.UTF16(name)
	}
	names, ok := section(b, le.Uint32(b[filenamesAt:]), le.Uint32(b[filenamesAt+4:]))
	if !ok {
		return f, errors.New("its list of loaded files lies past the end of the file")
	}
	f.Filenames = strings.FieldsFunc(string(wintype.AppendUTF16(nil, names)), func(r rune) bool { return r == 0 })
	if err := f.readVolumes(b, l); err != nil {
		return f, err
	}
	if declared := int(le.Uint32(b[metricsAt+4:])); len(f.Filenames) < declared {
		return f, fmt.Errorf("its list of loaded files is damaged: it has %d of %d names", len(f.Filenames), declared)
	}
	return f, nil
}

func (f *File) readVolumes(b []byte, l layout) error {
	errVolumes := errors.New("its list of volumes is damaged or cut off")
	count := le.Uint32(b[volumesAt+4:])
	volumes, ok := section(b, le.Uint32(b[volumesAt:]), le.Uint32(b[volumesAt+8:]))
	if !ok || count > maxVolumes || int(count)*l.volumeSize > len(volumes) {
		return errVolumes
	}
	for i := range int(count) {
		v := volumes[i*l.volumeSize:]
		device, ok := section(volumes, le.Uint32(v), 2*le.Uint32(v[4:]))
		if !ok || len(device) > maxDevicePath {
			return errVolumes
		}
		f.Volumes = append(f.Volumes, Volume{wintype.UTF16(device), le.Uint32(v[16:]), wintype.Filetime(le.Uint64(v[8:]))})
	}
	return nil
}

func section(b []byte, offset, size uint32) ([]byte, bool) {
	if uint64(offset)+uint64(size) > uint64(len(b)) {
		return nil, false
	}
	return b[offset:][:size], true
}
