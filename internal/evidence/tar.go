package evidence

import (
	"archive/tar"
	"errors"
	"io"
	"strings"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

const tarBlock = 512

// readTar walks the headers. With a fault come the members before it.
func readTar(source disk.Media) (*archive, []error) {
	a := &archive{layer: tarLayer}
	cursor := io.NewSectionReader(source, 0, source.Size())
	headers := tar.NewReader(cursor)
	byName := map[string]int{}
	// anchor is the last known offset of a header, and behind counts the members since.
	anchor, behind := int64(0), 0
	for len(a.members) <= maxMembers {
		header, err := headers.Next()
		offset, _ := cursor.Seek(0, io.SeekCurrent) // this cannot fail
		switch {
		case errors.Is(err, io.EOF) && offset > anchor:
			return a, checkAfterEnd(source, offset)
		case errors.Is(err, io.EOF):
			return a, []error{disk.Damaged("the tar is cut off: it has no end mark")}
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return a, []error{wrapDamage("the tar is cut off or damaged, and the members after the fault are lost", err)}
		}
		m := archiveMember{name: cleanMemberName(header.Name), size: header.Size, modified: header.ModTime}
		stored := int64(0)
		switch {
		case isSparseMember(header):
			m.size = min(m.size, disk.MaxSize)
			m.inflate, m.packed = sparseMember(source, anchor, behind), true
		case header.Typeflag == tar.TypeReg || header.Typeflag == tar.TypeCont:
			if stored = header.Size; stored > source.Size()-offset {
				return a, []error{disk.Damaged("the tar is cut off in %s, and the members from there on are lost", m.name)}
			}
			m.stored = func() (disk.Media, error) { return disk.Section(source, offset, stored), nil }
		case header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader:
			m = archiveMember{}
		case header.Typeflag == tar.TypeSymlink:
			m.skipped, m.target = skippedLink, header.Linkname
		default:
			m.skipped = errNotRegular.Error()
			if target, ok := byName[cleanMemberName(header.Linkname)]; ok && header.Typeflag == tar.TypeLink {
				name := m.name
				m = a.members[target]
				m.name = name
			}
		}
		behind++
		if !isSparseMember(header) {
			anchor, behind = (offset+stored+tarBlock-1)/tarBlock*tarBlock, 0
		}
		byName[m.name] = len(a.members)
		a.members = append(a.members, m)
	}
	return a, nil // the scan refuses an archive this long
}

// checkAfterEnd catches a zeroed stretch that passes for the tar's end mark.
func checkAfterEnd(source disk.Media, offset int64) []error {
	chunk := make([]byte, spoolChunk)
	for offset, _ = disk.NextData(source, offset); offset < source.Size(); offset, _ = disk.NextData(source, offset+spoolChunk) {
		n, _ := source.ReadAt(chunk, offset) // the container that cannot give it says so itself
		if n == 0 {
			break
		}
		if !disk.IsZero(chunk[:n]) {
			return []error{disk.Faultf("tar --ignore-zeros can unpack what follows",
				"the tar goes on after its end mark: a stretch is zeroed, or another tar follows, and those members are not read")}
		}
	}
	return nil
}

func isSparseMember(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return header.Typeflag == tar.TypeGNUSparse
}

// sparseMember reads through the library, which fills the holes in and does not say where they are.
func sparseMember(source disk.Media, anchor int64, behind int) func() (io.Reader, error) {
	return func() (io.Reader, error) {
		reader := tar.NewReader(io.NewSectionReader(source, anchor, source.Size()-anchor))
		for range behind + 1 {
			if _, err := reader.Next(); err != nil && !errors.Is(err, tar.ErrInsecurePath) {
				return nil, wrapDamage("the tar is damaged", err)
			}
		}
		return reader, nil
	}
}
