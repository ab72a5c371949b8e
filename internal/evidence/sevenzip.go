package evidence

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/bodgit/sevenzip"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/format/unpack"
)

const sevenZipMagic = "7z\xbc\xaf\x27\x1c"

// The library's own decoders allocate whatever dictionary a header claims, and it has none for Deflate64.
func init() {
	type decoder = func(packed io.Reader, properties []byte, size uint64) (io.Reader, error)
	bare := func(open unpack.Method) decoder {
		return func(packed io.Reader, _ []byte, _ uint64) (io.Reader, error) { return open(packed) }
	}
	for id, open := range map[string]decoder{
		"\x03\x01\x01": unpack.LZMA, "\x21": unpack.LZMA2, "\x03\x04\x01": unpack.PPMd,
		"\x04\x01\x09": bare(unpack.Deflate64), "\x04\xf7\x11\x01": bare(unpack.Zstd),
	} {
		sevenzip.RegisterDecompressor([]byte(id), func(properties []byte, size uint64, from []io.ReadCloser) (io.ReadCloser, error) {
			if len(from) != 1 {
				return nil, errors.New("a decoder has several inputs")
			}
			plain, err := open(from[0], properties, size)
			return io.NopCloser(plain), err
		})
	}
}

// readSevenZip lists a 7z. Files that are packed as one solid stream share a spool, which keep makes, so that it is unpacked once.
func readSevenZip(source disk.Media, keep func(size int64, start func() (io.Reader, error)) disk.Media) (*archive, error) {
	directory, err := unlockSevenZip(source)
	if err != nil {
		return nil, err
	}
	a := &archive{layer: sevenZipLayer, members: make([]archiveMember, len(directory.File))}
	byStream := map[int][]int{}
	var total uint64
	for i, file := range directory.File {
		if total += min(file.UncompressedSize, disk.MaxSize); total >= disk.MaxSize {
			return nil, disk.Damaged("the 7z's members are larger than they can be")
		}
		m := &a.members[i]
		m.size, m.modified, m.packed = int64(file.UncompressedSize), file.Modified, true
		if !file.Mode().IsDir() {
			m.name = cleanMemberName(slashed(file.Name))
		}
		if file.Mode()&fs.ModeSymlink != 0 {
			m.skipped = skippedLink
		}
		m.inflate = func() (io.Reader, error) { return withCRC(file, &solidStream{files: []*sevenzip.File{file}}), nil }
		if m.size > 0 {
			byStream[file.Stream] = append(byStream[file.Stream], i)
		}
	}
	for _, indexes := range byStream {
		if len(indexes) > 1 {
			a.shareStream(directory.File, indexes, keep)
		}
	}
	return a, nil
}

func (a *archive) shareStream(all []*sevenzip.File, indexes []int, keep func(int64, func() (io.Reader, error)) disk.Media) {
	var files []*sevenzip.File
	var stream disk.Media
	var size int64
	for _, i := range indexes {
		m, offset := &a.members[i], size
		m.inflate = nil
		m.stored = func() (disk.Media, error) { return disk.Section(stream, offset, m.size), nil }
		m.check = func() (io.Reader, error) { return withCRC(all[i], io.NewSectionReader(stream, offset, m.size)), nil }
		files, size = append(files, all[i]), size+m.size
	}
	stream = keep(size, func() (io.Reader, error) { return &solidStream{files: files}, nil })
}

func withCRC(file *sevenzip.File, plain io.Reader) io.Reader {
	return &checksummed{plain: plain, left: int64(file.UncompressedSize), want: file.CRC32}
}

// solidStream reads files in their order. The library resumes its decoder for a file that starts where a closed one ended.
type solidStream struct {
	files   []*sevenzip.File
	current io.ReadCloser
}

func (s *solidStream) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if len(s.files) == 0 {
			return 0, io.EOF
		}
		if s.current == nil {
			if s.current, err = s.files[0].Open(); err != nil {
				break
			}
		}
		if n, err = s.current.Read(p); err == io.EOF { //nolint:errorlint // a wrapped one is a cut
			err = s.current.Close()
			s.files, s.current = s.files[1:], nil
		}
	}
	switch {
	case errors.Is(err, io.EOF):
		err = io.ErrUnexpectedEOF
	case err != nil && strings.Contains(err.Error(), "unsupported compression"): // the library exports no such error
		err = disk.Faultf(unpackOtherHint, "it is compressed by a method that is not supported")
	}
	return n, err
}

// switched is media whose reads can be made to fail.
type switched struct {
	disk.Media
	off bool
}

func (s *switched) ReadAt(p []byte, offset int64) (int, error) {
	if s.off {
		return 0, fs.ErrClosed
	}
	return s.Media.ReadAt(p, offset)
}

func concernsEncryption(err error) bool {
	failure, ok := errors.AsType[*sevenzip.ReadError](err)
	return ok && failure.Encrypted
}

// unlockSevenZip reads the directory with the password that opens the files. A 7z has no check for one but their CRCs.
func unlockSevenZip(source disk.Media) (*sevenzip.Reader, error) {
	probe := &switched{Media: source}
	directory, err := sevenzip.NewReader(probe, source.Size())
	if err != nil && !concernsEncryption(err) {
		hint := "copy it again; if it is in parts, " + everyPartHint
		return nil, fmt.Errorf("%w: %w", disk.Faultf(hint, "the 7z is cut off or damaged"), err)
	}
	sample := -1
	if err == nil {
		// The library tells that a file is encrypted only when reading it fails.
		probe.off = true
		sample = smallestEncrypted(directory)
		probe.off = false
		if sample < 0 {
			return directory, nil
		}
	}
	for _, password := range passwords() {
		directory, err := sevenzip.NewReaderWithPassword(source, source.Size(), password)
		// A directory that was itself encrypted has a CRC too.
		if err == nil && (sample < 0 || drain(withCRC(directory.File[sample], &solidStream{files: directory.File[sample:][:1]}), nil) == nil) {
			return directory, nil
		}
	}
	return nil, fmt.Errorf("the 7z is %w", locked())
}

// smallestEncrypted gives the index of the file that is the cheapest test of a password, or -1. Reads must fail meanwhile.
func smallestEncrypted(directory *sevenzip.Reader) int {
	var firsts []int // of each stream
	for i, file := range directory.File {
		if file.UncompressedSize > 0 && (len(firsts) == 0 || directory.File[firsts[len(firsts)-1]].Stream != file.Stream) {
			firsts = append(firsts, i)
		}
	}
	if len(firsts) == 0 {
		return -1
	}
	size := func(i int) int64 { return int64(min(directory.File[i].UncompressedSize, disk.MaxSize)) }
	smallest := slices.MinFunc(firsts, func(a, b int) int { return int(size(a) - size(b)) })
	// Files that were added later, with a password, come last.
	for _, i := range []int{smallest, firsts[len(firsts)-1]} {
		if concernsEncryption(drain(directory.File[i].Open())) {
			return i
		}
	}
	return -1
}
