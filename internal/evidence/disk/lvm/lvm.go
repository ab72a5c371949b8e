// Package lvm reads the linear and striped logical volumes of an LVM2 volume group.
//
// It is written here because the Go libraries for LVM either run its tools or join only the extents of one disk.
package lvm

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

const (
	sector          = 512
	maxMetadataSize = 16 << 20
	activateHint    = "attach read-only copies of all its disks, activate it with vgchange -ay, and give an image of the volume"
)

var le = binary.LittleEndian

// Group is a volume group.
type Group struct {
	ID, Name string
	Volumes  []Volume // by name
}

// Volume is a logical volume. Err says why it cannot be read in full; Media is nil if it cannot be read at all.
type Volume struct {
	Name  string
	Media disk.Media
	Err   error
}

// physical is a physical volume.
type physical struct {
	disk.Media
	id string
	// areas are where copies of the group's metadata lie.
	areas []int64
}

func checksum(p []byte) uint32 { return ^crc32.Update(^uint32(0xf597a6cf), crc32.IEEETable, p) }

func readLabel(media disk.Media) (*physical, error) {
	label, err := disk.Bytes(media, sector, sector)
	if err != nil {
		return nil, err
	}
	start := le.Uint32(label[20:])
	if string(label[:8]) != "LABELONE" || checksum(label[20:]) != le.Uint32(label[16:]) || start > sector-40 {
		return nil, disk.Damaged("the LVM label is damaged")
	}
	p := &physical{Media: media, id: string(label[start:][:32])}
	// Two lists follow, each ended by zeros: the data areas, then the metadata areas.
	list := 0
	for areas := label[start+40:]; len(areas) >= 16 && list < 2; areas = areas[16:] {
		if offset := le.Uint64(areas); offset == 0 {
			list++
		} else if list == 1 {
			p.areas = append(p.areas, int64(min(offset, disk.MaxSize)))
		}
	}
	return p, nil
}

// metadata gives the text that is in force in one area. The area is a ring after its header.
func (p *physical) metadata(area int64) (*section, error) {
	header, err := disk.Bytes(p, area, sector)
	if err != nil {
		return nil, err
	}
	size, offset, length := le.Uint64(header[32:]), le.Uint64(header[40:]), le.Uint64(header[48:])
	if checksum(header[4:]) != le.Uint32(header) || size > disk.MaxSize || offset > size || length > maxMetadataSize {
		return nil, disk.Damaged("the header of the LVM metadata is damaged")
	}
	if length == 0 {
		return nil, errNoMetadata
	}
	text, first := make([]byte, length), min(length, size-offset)
	if err := cmp.Or(disk.Fill(p, text[:first], area+int64(offset)), disk.Fill(p, text[first:], area+sector)); err != nil {
		return nil, err
	}
	if checksum(text) != le.Uint32(header[56:]) {
		return nil, disk.Damaged("the LVM metadata is damaged; vgcfgrestore can put back a copy from etc/lvm/backup")
	}
	return parse(string(text))
}

var errNoMetadata = disk.Faultf(activateHint, "the LVM physical volume holds no description of its group")

// Open reads the group that media belongs to. Its other physical volumes are sought among others.
func Open(media disk.Media, others []disk.Media) (*Group, error) {
	own, err := readLabel(media)
	if err != nil {
		return nil, err
	}
	var top *section
	err = errNoMetadata
	for i := 0; i < len(own.areas) && err != nil; i++ {
		top, err = own.metadata(own.areas[i])
	}
	if err != nil {
		return nil, err
	}
	found := map[string]disk.Media{}
	for _, other := range others {
		if p, err := readLabel(other); err == nil {
			found[p.id] = other
		}
	}
	found[own.id] = media
	return describe(top, found)
}

func describe(top *section, found map[string]disk.Media) (*Group, error) {
	names := slices.Collect(maps.Keys(top.sections))
	if len(names) != 1 {
		return nil, errMalformed
	}
	l := layout{top.sections[names[0]], found}
	group := &Group{ID: l.text("id"), Name: names[0]}
	volumes := l.child("logical_volumes").sections
	for _, name := range slices.Sorted(maps.Keys(volumes)) {
		// The hidden ones are the parts of mirrors, pools and snapshots.
		if slices.Contains(volumes[name].values["status"], "VISIBLE") {
			volume := Volume{Name: name}
			volume.Media, volume.Err = l.join(volumes[name])
			group.Volumes = append(group.Volumes, volume)
		}
	}
	return group, nil
}

// layout is a group's description, with the physical volumes that are at hand by their ids.
type layout struct {
	*section
	found map[string]disk.Media
}

// size multiplies a number in the metadata by its unit. It is negative if that is no possible size.
func size(number, unit int64) int64 {
	if number < 0 || unit <= 0 || number > disk.MaxSize/unit {
		return -1
	}
	return number * unit
}

// join lays a volume's segments end to end. With the error of a missing disk comes the rest.
func (l layout) join(volume *section) (media disk.Media, missing error) {
	segments := slices.SortedFunc(maps.Values(volume.sections), func(a, b *section) int {
		return cmp.Compare(a.number("start_extent"), b.number("start_extent"))
	})
	extentSize := size(l.number("extent_size"), sector)
	var extents []disk.Extent
	var end int64
	for _, segment := range segments {
		if kind := segment.text("type"); kind != "striped" {
			return nil, disk.Faultf(activateHint, "LVM volumes of type %q are not supported", kind)
		}
		length, places := size(segment.number("extent_count"), extentSize), segment.values["stripes"]
		if size(segment.number("start_extent"), extentSize) != end || length <= 0 || len(places) == 0 || len(places)%2 != 0 {
			return nil, errMalformed
		}
		var columns []disk.Media
		for place := range slices.Chunk(places, 2) {
			pv := l.child("physical_volumes").child(place[0])
			start, within := size(pv.number("pe_start"), sector), size(parseNumber(place[1]), extentSize)
			if start < 0 || within < 0 {
				return nil, errMalformed
			}
			source := l.found[strings.ReplaceAll(pv.text("id"), "-", "")]
			if source == nil {
				missing = disk.Faultf(activateHint, "part of the LVM volume lies on another disk (%s, id %s)", pv.text("device"), pv.text("id"))
				source = disk.Missing{Err: missing}
			}
			columns = append(columns, disk.Section(source, start+within, length/int64(len(places)/2)))
		}
		content, stripe := columns[0], size(segment.number("stripe_size"), sector)
		if len(columns) > 1 {
			if stripe <= 0 {
				return nil, errMalformed
			}
			content = striped{columns, stripe, length}
		}
		extents = append(extents, disk.Extent{Start: end, Length: length, Source: content})
		end += length
	}
	return disk.NewMap(end, extents), missing
}

// striped takes one stripe from each column in turn.
type striped struct {
	columns        []disk.Media
	stripe, length int64
}

func (s striped) Size() int64 { return s.length }

func (s striped) ReadAt(p []byte, offset int64) (int, error) {
	return disk.ReadUnits(p, offset, s.length, s.stripe, func(part []byte, at int64) error {
		index, count := at/s.stripe, int64(len(s.columns))
		return disk.Fill(s.columns[index%count], part, index/count*s.stripe+at%s.stripe)
	})
}
