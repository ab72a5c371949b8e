// Package unpack is the one table of decompressors, for archives, images and logs. None of them
// allocates more than MaxWindow, whatever a header claims.
package unpack

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/stangelandcl/ppmd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

// MaxWindow bounds a decompressor's dictionary. It is what 7-Zip takes at its highest level.
const MaxWindow = 256 << 20

// ErrWindow means that a stream asks for more than MaxWindow.
var ErrWindow = fmt.Errorf("it needs a dictionary of more than %d MiB, the limit", MaxWindow>>20)

// Method gives the plain bytes of a compressed stream.
type Method func(packed io.Reader) (io.Reader, error)

// Format is a kind of file that is one compressed stream.
type Format struct {
	// Name is a layer in the addresses that cases store, so it must not change.
	Name string
	Open Method
	// FirstBlock is how much of a file it may take to unpack its first few thousand bytes.
	FirstBlock int64
	mark       string
	second     *regexp.Regexp // what follows a mark that is too short to trust alone
}

var formats = []*Format{
	{Name: "gzip", Open: Gzip, mark: "\x1f\x8b\x08"},
	{Name: "xz", Open: XZ, mark: "\xfd7zXZ\x00", FirstBlock: 68 << 10},
	{Name: "bzip2", Open: Bzip2, mark: "BZh", second: regexp.MustCompile(`^[1-9](?:1AY&SY|\x17rE8P)`), FirstBlock: 1 << 20},
	{Name: "zstd", Open: Zstd, mark: "\x28\xb5\x2f\xfd", FirstBlock: 132 << 10},
	{Name: "zstd", Open: Zstd, mark: "\x50\x2a\x4d\x18\x04\x00\x00\x00", FirstBlock: 132 << 10}, // as pzstd starts
}

// MarkSize is how much of a file Recognise needs.
const MarkSize = 10

// Recognise gives the format of the file that starts with head, or nil.
func Recognise(head []byte) *Format {
	for _, f := range formats {
		rest, marked := bytes.CutPrefix(head, []byte(f.mark))
		if marked && (f.second == nil || f.second.Match(rest)) {
			return f
		}
	}
	return nil
}

// Named gives the format with this Name, or nil.
func Named(name string) *Format {
	for _, f := range formats {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Head gives up to size plain bytes from the start of a stream. Damage shows when it is read in full.
func (f *Format) Head(packed io.Reader, size int64) []byte {
	plain, err := f.Open(packed)
	if err != nil {
		return nil
	}
	head, _ := io.ReadAll(io.LimitReader(plain, size))
	return head
}

func buffered(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, 16<<10) }

// Gzip is a Method. Its reader is a *gzip.Reader.
func Gzip(packed io.Reader) (io.Reader, error) { return gzip.NewReader(buffered(packed)) }

// Deflate is a Method.
func Deflate(packed io.Reader) (io.Reader, error) { return flate.NewReader(buffered(packed)), nil }

// Bzip2 is a Method.
func Bzip2(packed io.Reader) (io.Reader, error) { return bzip2.NewReader(buffered(packed)), nil }

// XZ is a Method.
func XZ(packed io.Reader) (io.Reader, error) {
	return guard(xz.ReaderConfig{DictCap: MaxWindow}.NewReader(buffered(&xzEnding{packed: packed})))
}

// xzEnding fails where the input ends without a footer. The library takes a cut between two blocks for the end.
type xzEnding struct {
	packed io.Reader
	// last is the last two bytes before any padding.
	last string
}

func (x *xzEnding) Read(p []byte) (int, error) {
	n, err := x.packed.Read(p)
	if read := bytes.TrimRight(p[:n], "\x00"); len(read) > 0 {
		x.last += string(read[max(0, len(read)-2):])
		x.last = x.last[max(0, len(x.last)-2):]
	}
	if errors.Is(err, io.EOF) && x.last != "YZ" {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// Zstd is a Method. With one thread the decoder starts no goroutine, and so need not be closed.
func Zstd(packed io.Reader) (io.Reader, error) {
	return guard(zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxWindow)))
}

var errProperties = errors.New("the settings of its compression are malformed")

// window is the dictionary that a stream needs: no match reaches further back than its start.
func window(claimed, size uint64) (int, error) {
	if min(claimed, size) > MaxWindow {
		return 0, ErrWindow
	}
	return int(max(min(claimed, size), lzma.MinDictCap)), nil
}

// LZMA reads a bare stream that unpacks to size bytes, with the five bytes of properties that its archive keeps.
func LZMA(packed io.Reader, properties []byte, size uint64) (io.Reader, error) {
	if len(properties) != 5 {
		return nil, errProperties
	}
	dictionary, err := window(uint64(binary.LittleEndian.Uint32(properties[1:])), size)
	if err != nil {
		return nil, err
	}
	header := binary.LittleEndian.AppendUint32([]byte{properties[0]}, uint32(dictionary))
	header = binary.LittleEndian.AppendUint64(header, size)
	return guard(lzma.NewReader(buffered(io.MultiReader(bytes.NewReader(header), packed))))
}

// LZMA2 is as LZMA, with one byte of properties.
func LZMA2(packed io.Reader, properties []byte, size uint64) (io.Reader, error) {
	if len(properties) != 1 {
		return nil, errProperties
	}
	claimed, err := lzma.DecodeDictCap(properties[0])
	if err != nil {
		return nil, err
	}
	dictionary, err := window(uint64(claimed), size)
	if err != nil {
		return nil, err
	}
	return guard(lzma.Reader2Config{DictCap: dictionary}.NewReader2(buffered(packed)))
}

// PPMd is as LZMA, for the variant that 7z uses.
func PPMd(packed io.Reader, properties []byte, size uint64) (io.Reader, error) {
	if len(properties) != 5 {
		return nil, errProperties
	}
	memory := binary.LittleEndian.Uint32(properties[1:])
	if memory > MaxWindow {
		return nil, ErrWindow
	}
	plain, err := ppmd.NewH7zReader(buffered(packed), int(properties[0]), int(memory), int(size))
	return guard(&plain, err)
}

// guarded turns a library's panic over damaged bytes into an error, and keeps giving its first error.
type guarded struct {
	plain io.Reader
	err   error
}

func guard(plain io.Reader, err error) (io.Reader, error) { return &guarded{plain, err}, err }

func (g *guarded) Read(p []byte) (n int, err error) {
	if g.err != nil {
		return 0, g.err
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the stream is malformed (%v)", cause)
		}
		if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) || errors.As(err, new(*lzma.ErrDictSize)) {
			err = ErrWindow
		}
		g.err = err
	}()
	return g.plain.Read(p)
}
