package ntfs

import (
	"bytes"
	"cmp"
	"slices"

	"www.velocidex.com/golang/go-ntfs/parser"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/format/budget"
)

const (
	maxUnitSize = 1 << 20
	chunkSize   = 4096 // of LZNT1, when expanded
)

var errUnmapped = disk.Damaged("the MFT does not say where this part of the file lies")

// pieces gives the attributes of one stream, in order.
func pieces(attributes []attribute, name string) []attribute {
	var found []attribute
	for _, a := range attributes {
		if a.name == name {
			found = append(found, a)
		}
	}
	slices.SortStableFunc(found, func(a, b attribute) int { return cmp.Compare(a.firstCluster, b.firstCluster) })
	return found
}

// extents places a stream's stored clusters, and gives the offset up to which its runs account for it.
func (v *Volume) extents(parts []attribute) (extents []disk.Extent, end int64) {
	clusters := v.size / v.clusterSize
	for _, part := range parts {
		if part.firstCluster != end/v.clusterSize {
			break
		}
		for _, run := range part.runs {
			hole := run.RelativeUrnOffset == 0 && (end > 0 || !part.atClusterZero)
			outside := !hole && (run.Offset < 0 || run.Offset > clusters-run.Length)
			if outside || run.Length <= 0 || run.Length > (disk.MaxSize-end)/v.clusterSize {
				return extents, end
			}
			length := run.Length * v.clusterSize
			if !hole {
				extents = append(extents, disk.Extent{Start: end, Length: length, Source: v.media, Offset: run.Offset * v.clusterSize})
			}
			end += length
		}
	}
	return extents, end
}

func (v *Volume) stream(attributes []attribute, name string) (disk.Media, error) {
	parts := pieces(attributes, name)
	if len(parts) == 0 || parts[0].firstCluster != 0 {
		return nil, disk.Damaged("the MFT entry has no stream %q", name)
	}
	first := parts[0]
	if first.resident {
		return bytes.NewReader(first.content), nil
	}
	if first.size < 0 || first.size > disk.MaxSize || first.initialised < 0 {
		return nil, disk.Damaged("the file's size is impossible")
	}
	extents, end := v.extents(parts)
	if end < first.size {
		extents = append(extents, disk.Extent{Start: end, Length: disk.MaxSize - end, Source: disk.Missing{Err: errUnmapped}})
	}
	var content disk.Media = disk.NewMap(first.size, extents)
	if first.flags&compressedFlag != 0 && first.unitShift != 0 {
		unit := v.clusterSize << min(first.unitShift, 32)
		if unit < chunkSize || unit > maxUnitSize {
			return nil, disk.Damaged("the file's compression unit is impossible")
		}
		content = newCompressed(first.size, unit, extents)
	}
	if first.initialised >= first.size {
		return content, nil
	}
	// What was never written reads as zeros, whatever its clusters hold.
	return disk.NewMap(first.size, []disk.Extent{{Length: first.initialised, Source: content}}), nil
}

// compressed is a stream in units. A unit is stored plainly if it has all its clusters, and packed if it has fewer.
type compressed struct {
	disk.Blocks
	clusters *disk.Map
	// allocated has the runs' holes and not the image's, which say nothing about packing.
	allocated *disk.Map
}

func newCompressed(size, unit int64, extents []disk.Extent) *compressed {
	whole, runs := (size+unit-1)/unit*unit, slices.Clone(extents)
	for i := range runs {
		runs[i].Source, runs[i].Offset = disk.Missing{}, 0
	}
	c := &compressed{clusters: disk.NewMap(whole, extents), allocated: disk.NewMap(whole, runs)}
	c.Length, c.BlockSize, c.Decode = size, unit, c.readUnit
	return c
}

func (c *compressed) NextData(offset int64) (start, end int64) {
	start, end = c.allocated.NextData(offset / c.BlockSize * c.BlockSize)
	return min(max(start, offset), c.Length), min((end+c.BlockSize-1)/c.BlockSize*c.BlockSize, c.Length)
}

func (c *compressed) readUnit(index int64, p []byte) error {
	offset := index * c.BlockSize
	start, end := c.allocated.NextData(offset)
	if start > offset || end >= offset+c.BlockSize {
		return disk.Fill(c.clusters, p, offset)
	}
	packed, err := disk.Bytes(c.clusters, offset, end-offset)
	if err != nil {
		return err
	}
	if err := expand(p, packed); err != nil {
		return disk.Damaged("the compressed data at byte %d is damaged: %v", offset, err)
	}
	return nil
}

// expand hands the library one chunk at a time, since it does not pad a short chunk as NTFS does.
func expand(p, packed []byte) error {
	clear(p)
	return budget.NewReader(nil, 0).Guard(func() error {
		for len(p) > 0 && len(packed) >= 2 && le.Uint16(packed) != 0 {
			length := int(le.Uint16(packed)&0xfff) + 3
			if length > len(packed) {
				return errMalformed
			}
			chunk, err := parser.LZNT1Decompress(append(packed[:length:length], 0, 0))
			if err != nil {
				return err
			}
			if len(chunk) > chunkSize {
				return errMalformed
			}
			copy(p, chunk)
			p, packed = p[min(chunkSize, len(p)):], packed[length:]
		}
		return nil
	})
}
