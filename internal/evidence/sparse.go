package evidence

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

// sparseRange is one entry of a Velociraptor .idx file. Zeros are left out, and a FileLength of 0 is a hole.
type sparseRange struct {
	FileOffset     int64 `json:"file_offset"`
	OriginalOffset int64 `json:"original_offset"`
	FileLength     int64 `json:"file_length"`
	Length         int64 `json:"length"`
}

var errNoIndex = errors.New("not the index of a sparse file")

// mapSparse puts the holes back. The index is one object with "ranges", or one range a line.
func mapSparse(stored disk.Media, index []byte) (disk.Media, error) {
	var ranges []sparseRange
	for decoder := json.NewDecoder(bytes.NewReader(index)); ; {
		var line struct {
			sparseRange
			Ranges []sparseRange `json:"ranges"`
		}
		err := decoder.Decode(&line)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil && !bytes.Contains(index, []byte(`length"`)) {
			return nil, errNoIndex
		}
		if err != nil {
			return nil, disk.Damaged("the index of this sparse file is damaged: %v", err)
		}
		ranges = append(ranges, line.Ranges...)
		if line.sparseRange != (sparseRange{}) {
			ranges = append(ranges, line.sparseRange)
		}
	}
	if len(ranges) == 0 {
		return nil, errNoIndex
	}
	var extents []disk.Extent
	var size int64
	for _, r := range ranges {
		impossible := min(r.FileOffset, r.FileLength, r.Length) < 0 || max(r.FileOffset, r.OriginalOffset, r.FileLength, r.Length) > disk.MaxSize
		if r.OriginalOffset < size || impossible {
			return nil, disk.Damaged("the index of this sparse file is damaged: its ranges overlap or are impossible")
		}
		size = r.OriginalOffset + max(r.Length, r.FileLength)
		if r.FileLength > 0 {
			extents = append(extents, disk.Extent{Start: r.OriginalOffset, Length: r.FileLength, Source: stored, Offset: r.FileOffset})
		}
	}
	if stored.Size() == size { // an export that has already padded the holes
		for i := range extents {
			extents[i].Offset = extents[i].Start
		}
	}
	return disk.NewMap(size, extents), nil
}

func (o *Opener) openSparse(base string, address, indexAddress []string) (Reader, error) {
	index, err := o.readStart(base, indexAddress, maxSidecarSize)
	if err != nil {
		return nil, err
	}
	stored, err := o.open(base, address)
	if err != nil {
		return nil, err
	}
	media, err := mapSparse(stored, index)
	if err != nil {
		_ = stored.Close() // it was only read
		return nil, err
	}
	return view{media, stored.Close}, nil
}

// applyIndexes joins each sparse file in one folder with its index, and gives the files without those indexes.
func (s *scanner) applyIndexes(files []*File, at place) []*File {
	indexes, used := map[string]*File{}, map[*File]bool{}
	for _, file := range files {
		if cut := len(file.Path) - len(".idx"); cut > 0 && strings.EqualFold(file.Path[cut:], ".idx") {
			indexes[file.Path[:cut]] = file
		}
	}
	for _, file := range files {
		index := indexes[file.Path]
		if index == nil {
			continue
		}
		whole := file.inner(sparseLayer, sparseLayer+":"+index.Address[len(index.Address)-1], 0)
		reader, err := s.open(s.tree.Base, whole.Address)
		switch {
		case err == nil:
			whole.Size = reader.Size()
			used[index] = true
			*file = *whole
			_ = reader.Close() // it was only read
		case !errors.Is(err, errNoIndex):
			s.problem(joinPath(at.name, file.Path), err)
		}
	}
	return slices.DeleteFunc(files, func(file *File) bool { return used[file] })
}
