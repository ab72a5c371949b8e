package evidence

import (
	"archive/zip"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/format/codepage"
	"github.com/daubert-dfir/daubert/internal/format/unpack"
)

const (
	zipMagic, zipEndMagic, zipSpanMagic = "PK\x03\x04", "PK\x05\x06", "PK\x07\x08"
	zipEncryptedFlag, zipStrongFlag     = 0x01, 0x40
	zipLZMA                             = 14
	zipUnicodePath                      = 0x7075
	// zipCodePage is what the format's specification gives names that are not UTF-8.
	zipCodePage codepage.Page = 437
)

var (
	le = binary.LittleEndian

	zipMethods = map[uint16]unpack.Method{
		zip.Deflate: unpack.Deflate, 9: unpack.Deflate64, 12: unpack.Bzip2, 20: unpack.Zstd, 93: unpack.Zstd, 95: unpack.XZ,
	}

	errZipCutOff = disk.Faultf("copy it again; failing that, zip -FF can rescue the members before the cut",
		"the zip is cut off or damaged: the directory at its end is missing")
	errZipMethod = disk.Faultf("unpack it with 7-Zip and give the folder", "compressed or encrypted by a method that is not supported")
)

func readZip(source disk.Media) (*archive, error) {
	directory, err := zip.NewReader(source, source.Size())
	switch {
	case errors.Is(err, zip.ErrFormat) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errZipCutOff
	case err != nil && !errors.Is(err, zip.ErrInsecurePath):
		return nil, wrapDamage("the zip cannot be read", err)
	case !listsFirstMember(source, directory):
		return nil, errZipCutOff
	}
	a := &archive{layer: zipLayer, members: make([]archiveMember, len(directory.File))}
	room, keys := uint64(source.Size()), &zipKeys{}
	for i, file := range directory.File {
		if file.CompressedSize64 > room || file.UncompressedSize64 > disk.MaxSize {
			return nil, disk.Faultf("treat it as a zip bomb, or as damaged", "the zip's members overlap or are larger than it can hold")
		}
		room -= file.CompressedSize64
		a.members[i] = (&zipEntry{File: file, source: source, keys: keys}).member()
	}
	return a, nil
}

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// listsFirstMember catches a zip that was cut just after a zip stored inside it, whose directory then comes last.
func listsFirstMember(source disk.Media, directory *zip.Reader) bool {
	header, err := disk.Bytes(source, 0, 30)
	if err != nil || string(header[:4]) != zipMagic {
		return true
	}
	name, err := disk.Bytes(source, 30, int64(le.Uint16(header[26:])))
	return err == nil && slices.ContainsFunc(directory.File, func(f *zip.File) bool { return slashed(f.Name) == slashed(string(name)) })
}

// zipExtra gives the field with this id among an entry's extra fields, or nil.
func zipExtra(extra []byte, id uint16) []byte {
	for len(extra) >= 4 {
		end := min(4+int(le.Uint16(extra[2:])), len(extra))
		if le.Uint16(extra) == id {
			return extra[4:end]
		}
		extra = extra[end:]
	}
	return nil
}

// zipEntry is one file in a zip's directory.
type zipEntry struct {
	*zip.File
	source disk.Media
	keys   *zipKeys
}

// spelling gives the name in UTF-8 if the entry has that, and else as it is stored.
func (e *zipEntry) spelling() string {
	// A program that renames the entry and does not know the field leaves its checksum of the name behind.
	field := zipExtra(e.Extra, zipUnicodePath)
	if len(field) > 5 && field[0] == 1 && le.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(e.Name)) && utf8.Valid(field[5:]) {
		return string(field[5:])
	}
	return e.Name
}

func (e *zipEntry) member() archiveMember {
	name := slashed(e.Name)
	if !utf8.ValidString(name) {
		name = zipCodePage.Decode([]byte(name))
	}
	if (strings.HasSuffix(name, "/") || e.Mode().IsDir()) && e.UncompressedSize64 == 0 {
		return archiveMember{}
	}
	m := archiveMember{name: cleanMemberName(name), spelling: e.spelling(), size: int64(e.UncompressedSize64)}
	if e.Modified.Year() > 1980 { // where a zip's calendar starts, and so what a writer puts for no time
		m.modified = e.Modified
	}
	method, encrypted := e.method(), e.Flags&zipEncryptedFlag != 0
	unlock := e.plainContent
	if encrypted {
		unlock = e.unlocker()
		m.unlock = func() error { _, err := unlock(); return err }
	}
	switch {
	case e.Mode()&fs.ModeSymlink != 0:
		m.skipped = skippedLink
	case e.Flags&zipStrongFlag != 0 || method != zip.Store && method != zipLZMA && zipMethods[method] == nil:
		m.err = errZipMethod
	case strings.Contains(e.Name, "\x00") || m.size == 0 && e.CRC32 != 0:
		m.err = errZipEntry
	case method == zip.Store && (!encrypted || e.isAES()):
		m.stored = func() (disk.Media, error) { content, err := unlock(); return content.media, err }
		m.check = func() (io.Reader, error) { return e.open(unlock()) }
	default:
		m.packed = true
		m.inflate = func() (io.Reader, error) { return e.open(unlock()) }
	}
	return m
}

var errZipEntry = disk.Damaged("damaged in its directory")

// zipContent is a member's bytes, decrypted but still compressed.
type zipContent struct {
	media disk.Media
	// decrypt is set for a cipher that can only be followed from the start.
	decrypt func(io.Reader) io.Reader
	// authenticate is set for a cipher that has a check of its own.
	authenticate func() error
}

func (e *zipEntry) plainContent() (zipContent, error) {
	offset, err := e.DataOffset()
	if err != nil {
		return zipContent{}, wrapDamage("the member's header is damaged", err)
	}
	return zipContent{media: disk.Section(e.source, offset, int64(e.CompressedSize64))}, nil
}

// open gives the file from its start. Its end is an error unless its checksum is right.
func (e *zipEntry) open(content zipContent, err error) (io.Reader, error) {
	if err != nil {
		return nil, err
	}
	r := whole(content.media)
	if content.decrypt != nil {
		r = content.decrypt(r)
	}
	switch method := e.method(); method {
	case zip.Store:
	case zipLZMA:
		header := make([]byte, 9) // a version, the length of the properties, and those
		if _, err = io.ReadFull(r, header); err == nil {
			r, err = unpack.LZMA(r, header[4:], e.UncompressedSize64)
		}
	default:
		r, err = zipMethods[method](r)
	}
	if err != nil {
		return nil, wrapDamage("the compressed data is damaged", err)
	}
	return &checksummed{plain: r, left: int64(e.UncompressedSize64), want: e.CRC32, last: content.authenticate}, nil
}

// checksummed is a member that ends with io.EOF only if it has its size and its CRC.
type checksummed struct {
	plain io.Reader
	left  int64
	// want is 0 if the archive keeps none.
	sum, want uint32
	last      func() error
}

var errChecksum = disk.Faultf("copy the archive again; failing that, unpack it with 7z x and give the folder, knowing the file is altered",
	"its checksum in the archive is wrong, so it is damaged")

func (c *checksummed) Read(p []byte) (int, error) {
	n, err := c.plain.Read(p)
	c.left, c.sum = c.left-int64(n), crc32.Update(c.sum, crc32.IEEETable, p[:n])
	switch ended := errors.Is(err, io.EOF); {
	case c.left < 0:
		return 0, errChecksum
	case ended && c.left == 0 && c.want != 0 && c.sum != c.want:
		err = errChecksum
	case ended && c.left > 0:
		err = io.ErrUnexpectedEOF
	case ended && c.last != nil:
		err = cmp.Or(c.last(), io.EOF)
	}
	return n, err
}

// isDocument tells an Office file, a jar or an app package from an archive of evidence.
func (a *archive) isDocument() bool {
	return a.layer == zipLayer && a.hasAny("[Content_Types].xml", "META-INF/MANIFEST.MF", "mimetype", "AndroidManifest.xml")
}

func (a *archive) hasAny(names ...string) bool {
	return slices.ContainsFunc(a.members, func(m archiveMember) bool { return slices.Contains(names, m.name) })
}
