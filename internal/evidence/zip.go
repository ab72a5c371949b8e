package evidence

import (
	"archive/zip"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"
	"golang.org/x/text/encoding/charmap"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

const (
	zipMagic         = "PK\x03\x04"
	zipEncryptedFlag = 1
	zipBzip2         = 12
)

var (
	errZipCutOff = disk.Faultf("copy it again; failing that, zip -FF can rescue the members before the cut",
		"the zip is cut off or damaged: the directory at its end is missing")
	errZipEncrypted = disk.Faultf("unpack it with its password (7z x) and give the folder", "encrypted")
	errZipMethod    = disk.Faultf("unpack it with 7-Zip and give the folder",
		"compressed by a method that is not supported, such as Deflate64 or LZMA")

	errVelociraptorEncrypted = disk.Faultf("decrypt it with velociraptor unzip and the server's key, "+
		"or with its password, and give the result",
		"an encrypted Velociraptor collection")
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
	directory.RegisterDecompressor(zip.Deflate, flate.NewReader)
	directory.RegisterDecompressor(zipBzip2, func(r io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(r)) })
	a := &archive{layer: zipLayer, members: make([]archiveMember, len(directory.File))}
	room := uint64(source.Size())
	for i, file := range directory.File {
		if file.CompressedSize64 > room || file.UncompressedSize64 > disk.MaxSize {
			return nil, disk.Faultf("treat it as a zip bomb, or as damaged", "the zip's members overlap or are larger than it can hold")
		}
		room -= file.CompressedSize64
		a.members[i] = zipMember(source, file)
	}
	return a, nil
}

// listsFirstMember catches a zip that was cut just after a zip stored inside it, whose directory then comes last.
func listsFirstMember(source disk.Media, directory *zip.Reader) bool {
	header, err := disk.Bytes(source, 0, 30)
	if err != nil || string(header[:4]) != zipMagic {
		return len(directory.File) == 0
	}
	name, err := disk.Bytes(source, 30, int64(binary.LittleEndian.Uint16(header[26:])))
	slashed := strings.ReplaceAll(string(name), `\`, "/")
	return err == nil && slices.ContainsFunc(directory.File, func(f *zip.File) bool { return strings.ReplaceAll(f.Name, `\`, "/") == slashed })
}

func zipMember(source disk.Media, file *zip.File) archiveMember {
	name := strings.ReplaceAll(file.Name, `\`, "/")
	if !utf8.ValidString(name) {
		name, _ = charmap.CodePage437.NewDecoder().String(name) // every byte has a meaning there
	}
	if strings.HasSuffix(name, "/") || file.Mode().IsDir() && file.UncompressedSize64 == 0 {
		return archiveMember{}
	}
	m := archiveMember{name: cleanMemberName(name), size: int64(file.UncompressedSize64)}
	if file.Modified.Year() > 1980 { // where a zip's calendar starts, and so what a writer puts for no time
		m.modified = file.Modified
	}
	switch {
	case file.Mode()&fs.ModeSymlink != 0:
		m.skipped = skippedLink
	case file.Flags&zipEncryptedFlag != 0:
		m.err = errZipEncrypted
	case file.Method == zip.Store:
		m.size = int64(file.CompressedSize64)
		m.stored = func() (disk.Media, error) {
			offset, err := file.DataOffset()
			if err != nil {
				return nil, wrapDamage("the member's header is damaged", err)
			}
			return disk.Section(source, offset, int64(file.CompressedSize64)), nil
		}
	case file.Method == zip.Deflate || file.Method == zipBzip2:
		m.inflate = func() (io.Reader, error) {
			content, err := file.Open()
			if err != nil {
				return nil, wrapDamage("the member's header is damaged", err)
			}
			return content, nil
		}
	default:
		m.err = errZipMethod
	}
	return m
}

// isDocument tells an Office file, a jar or an app package from an archive of evidence.
func (a *archive) isDocument() bool {
	return a.layer == zipLayer && a.hasAny("[Content_Types].xml", "META-INF/MANIFEST.MF", "mimetype", "AndroidManifest.xml")
}

func (a *archive) hasAny(names ...string) bool {
	return slices.ContainsFunc(a.members, func(m archiveMember) bool { return slices.Contains(names, m.name) })
}
