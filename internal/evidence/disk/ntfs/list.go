package ntfs

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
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
	// Layout is a hash of the stream's size and clusters, or of its content if the entry holds that.
	Layout uint64
	// Rewritten is set by ListRewritten.
	Rewritten bool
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
	// bitmap marks the clusters that are in use, and entryBitmap the entries.
	bitmap, entryBitmap []byte
	rewritten           func(offset, length int64) bool
	damaged             int64
	first               error
}

// List gives every stream of every file, live or deleted, in the order of the MFT.
// With an error about damaged entries come the files of all the others.
func (v *Volume) List(ctx context.Context) ([]File, error) {
	return v.ListRewritten(ctx, func(int64, int64) bool { return false })
}

// ListRewritten is List, and marks the streams that lie in a stretch of the volume for which rewritten holds.
func (v *Volume) ListRewritten(ctx context.Context, rewritten func(offset, length int64) bool) ([]File, error) {
	if entries := v.mft.Size() / v.recordSize; entries > maxEntries || v.mft.Size() > v.size {
		return nil, disk.Damaged("the MFT claims %d entries, more than the volume or the limit of %d allows", entries, maxEntries)
	}
	l := &lister{Volume: v, folders: map[int64]*folder{}, rewritten: rewritten}
	if bitmap, err := v.OpenStream(bitmapEntry, ""); err == nil {
		l.bitmap = readBitmap(bitmap, v.size/v.clusterSize)
	}
	if bitmap, err := v.stream(v.mftBitmap, ""); err == nil {
		l.entryBitmap = readBitmap(bitmap, v.mft.Size()/v.recordSize)
	}
	buffer := make([]byte, 256<<10)
	for offset, size := int64(0), v.mft.Size()/v.recordSize*v.recordSize; offset < size; offset += int64(len(buffer)) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		block := buffer[:min(int64(len(buffer)), size-offset)]
		if start, _ := disk.NextData(v.mft, offset); start < offset+int64(len(block)) {
			l.readBlock(block, offset)
			continue
		}
		for i := range int64(len(block)) / v.recordSize {
			l.passEmpty(offset/v.recordSize + i)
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

// readBitmap gives nil if it cannot: a bitmap only serves checks.
func readBitmap(stream disk.Media, bits int64) []byte {
	content, err := disk.Bytes(stream, 0, min(stream.Size(), bits/8+1, maxBitmapSize))
	if err != nil {
		return nil
	}
	return content
}

// passEmpty tells an entry that was never used from one that has been zeroed.
func (l *lister) passEmpty(number int64) {
	if number/8 < int64(len(l.entryBitmap)) && l.entryBitmap[number/8]>>(number%8)&1 != 0 {
		l.fail(number, disk.Damaged("it is marked as in use, and holds only zeros"))
	}
}

func (l *lister) readBlock(block []byte, offset int64) {
	number := offset / l.recordSize
	if err := disk.Fill(l.mft, block, offset); err != nil {
		if int64(len(block)) > l.recordSize {
			half := int64(len(block)) / l.recordSize / 2 * l.recordSize
			l.readBlock(block[:half], offset)
			l.readBlock(block[half:], offset+half)
		} else {
			l.fail(number, err)
		}
		return
	}
	for raw := range slices.Chunk(block, int(l.recordSize)) {
		r, err := parseRecord(raw)
		switch {
		case errors.Is(err, errUnused):
			l.passEmpty(number)
		case err != nil:
			// A free entry may hold anything.
			if string(raw[:4]) != "FILE" || raw[22]&inUseFlag != 0 {
				l.fail(number, disk.Damaged("%v", err))
			}
		case r.base == reference{}:
			if err := l.addExtensions(number, r); err != nil && r.inUse {
				l.fail(number, err)
			}
			l.add(number, r)
		}
		number++
	}
}

func (l *lister) fail(number int64, err error) {
	l.damaged++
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
		l.fail(number, disk.Damaged("it has %d names and %d streams", len(r.links), len(r.data)))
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
		extents, _ := l.extents(pieces(r.data, a.name))
		file.Layout = layoutOf(a, extents)
		file.Rewritten = slices.ContainsFunc(extents, func(e disk.Extent) bool { return l.rewritten(e.Offset, e.Length) })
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

func layoutOf(a attribute, extents []disk.Extent) uint64 {
	layout := le.AppendUint64(le.AppendUint64(slices.Clip(a.content), uint64(a.size)), uint64(a.initialised))
	for _, e := range extents {
		layout = le.AppendUint64(le.AppendUint64(le.AppendUint64(layout, uint64(e.Start)), uint64(e.Length)), uint64(e.Offset))
	}
	return maphash.Bytes(layoutSeed, layout)
}

var layoutSeed = maphash.MakeSeed()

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
