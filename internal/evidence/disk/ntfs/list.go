package ntfs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

const (
	maxEntries     = 50_000_000
	maxFolderDepth = 256
	maxPerEntry    = 1 << 16 // names times streams
	maxBitmapSize  = 1 << 30
	// OrphanFolder holds the files whose folder is gone.
	OrphanFolder = "$OrphanFiles"
)

// Reasons why a stream's stored bytes are not the file's content.
const (
	Overwritten = "deleted files whose clusters were reused"
	Encrypted   = "files encrypted with EFS"
	Elsewhere   = "files whose content is kept elsewhere (system compression, deduplication or cloud placeholders)"
)

// File is one data stream under one of its names.
type File struct {
	// Path has slashes, and ends in ":name" for an alternate stream.
	Path    string
	Entry   int64
	Stream  string
	Size    int64
	Deleted bool
	// Unreadable is Overwritten, Encrypted, Elsewhere or "".
	Unreadable string
}

type folder struct {
	link
	sequence uint16
	inUse    bool
	path     string // with its closing slash, once known
}

type lister struct {
	*Volume
	files   []File
	parents []reference // of files
	folders map[int64]*folder
	bitmap  []byte
	damaged int64
	first   error
}

// List gives every stream of every file, live or deleted, in the order of the MFT.
// With an error about damaged entries come the files of all the others.
func (v *Volume) List(ctx context.Context) ([]File, error) {
	if entries := v.mft.Size() / v.recordSize; entries > maxEntries || v.mft.Size() > v.size {
		return nil, disk.Damaged("the MFT claims %d entries, more than the volume or the limit of %d allows", entries, maxEntries)
	}
	l := &lister{Volume: v, folders: map[int64]*folder{}}
	if bitmap, err := v.OpenStream(bitmapEntry, ""); err == nil {
		if content, err := disk.Bytes(bitmap, 0, min(bitmap.Size(), v.size/v.clusterSize/8+1, maxBitmapSize)); err == nil {
			l.bitmap = content
		}
	}
	buffer := make([]byte, 256<<10)
	for offset, size := int64(0), v.mft.Size()/v.recordSize*v.recordSize; offset < size; offset += int64(len(buffer)) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if start, _ := disk.NextData(v.mft, offset); start < offset+int64(len(buffer)) {
			l.readBlock(buffer[:min(int64(len(buffer)), size-offset)], offset)
		}
	}
	for i := range l.files {
		l.files[i].Path = l.pathOf(l.parents[i], 0) + l.files[i].Path
	}
	if l.damaged > 0 {
		return l.files, fmt.Errorf("%d MFT entries cannot be read, so their files are missing; the first is %w", l.damaged, l.first)
	}
	return l.files, nil
}

func (l *lister) readBlock(block []byte, offset int64) {
	number := offset / l.recordSize
	if err := disk.Fill(l.mft, block, offset); err != nil {
		if len(block) > 16<<10 {
			half := int64(len(block)) / l.recordSize / 2 * l.recordSize
			l.readBlock(block[:half], offset)
			l.readBlock(block[half:], offset+half)
		} else {
			l.fail(number, int64(len(block))/l.recordSize, err)
		}
		return
	}
	for raw := range slices.Chunk(block, int(l.recordSize)) {
		r, err := parseRecord(raw)
		switch {
		case errors.Is(err, errUnused):
		case err != nil:
			// A free entry may hold anything.
			if string(raw[:4]) != "FILE" || raw[22]&inUseFlag != 0 {
				l.fail(number, 1, disk.Damaged("%v", err))
			}
		case r.base == reference{}:
			if err := l.addExtensions(number, r); err != nil && r.inUse {
				l.fail(number, 1, err)
			}
			l.add(number, r)
		}
		number++
	}
}

func (l *lister) fail(number, count int64, err error) {
	l.damaged += count
	if l.first == nil {
		l.first = fmt.Errorf("entry %d: %w", number, err)
	}
}

// component keeps a crafted name from passing for a path.
func component(name string) string {
	if name == "" || name == "." || name == ".." {
		return strings.Repeat("%2E", max(len(name), 1))
	}
	return strings.ReplaceAll(name, "/", "%2F")
}

func (l *lister) add(number int64, r *record) {
	if len(r.links)*len(r.data) > maxPerEntry {
		l.fail(number, 1, disk.Damaged("it has %d names and %d streams", len(r.links), len(r.data)))
		return
	}
	if r.directory && len(r.links) > 0 {
		l.folders[number] = &folder{link: r.links[0], sequence: r.sequence, inUse: r.inUse}
	}
	for _, a := range r.data {
		// $BadClus:$Bad is one hole as large as the volume.
		if a.firstCluster != 0 || a.size < 0 || number == badClustersEntry && a.name != "" {
			continue
		}
		file := File{Entry: number, Stream: a.name, Size: a.size, Deleted: !r.inUse, Unreadable: l.whyUnreadable(r, a)}
		for _, name := range r.links {
			file.Path = component(name.name)
			if number == rootEntry {
				file.Path = ""
			}
			if a.name != "" {
				file.Path += ":" + component(a.name)
			}
			l.files = append(l.files, file)
			l.parents = append(l.parents, name.parent)
		}
	}
}

func (l *lister) whyUnreadable(r *record, a attribute) string {
	if a.flags&encryptedFlag != 0 {
		return Encrypted
	}
	if a.resident || a.size == 0 || r.inUse && !r.reparse {
		return ""
	}
	extents, end := l.extents(pieces(r.data, a.name))
	switch {
	case r.reparse && a.name == "" && len(extents) == 0:
		return Elsewhere
	case !r.inUse && (end < a.size || slices.ContainsFunc(extents, l.isAllocated)):
		return Overwritten
	}
	return ""
}

func (l *lister) isAllocated(e disk.Extent) bool {
	end := min((e.Offset+e.Length)/l.clusterSize, 8*int64(len(l.bitmap)))
	for cluster := e.Offset / l.clusterSize; cluster < end; cluster++ {
		if l.bitmap[cluster/8]>>(cluster%8)&1 != 0 {
			return true
		}
	}
	return false
}

// pathOf never credits a file to the new occupant of its folder's slot.
func (l *lister) pathOf(parent reference, depth int) string {
	if parent.number == rootEntry {
		return ""
	}
	f := l.folders[parent.number]
	if f == nil || !parent.meets(f.sequence, f.inUse) || depth > maxFolderDepth {
		return OrphanFolder + "/"
	}
	if f.path == "" {
		f.path = OrphanFolder + "/" // ends a loop of folders
		above := l.pathOf(f.parent, depth+1)
		if strings.Count(above, "/") > maxFolderDepth {
			above = OrphanFolder + "/"
		}
		f.path = above + component(f.name) + "/"
	}
	return f.path
}
