package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/ewf"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/ntfs"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/partition"
)

const cutShortHint = "look for a missing last piece, or copy the image again"

// checkAcquisition compares an E01's media with the hashes stored in it, and notes the result.
func (s *scanner) checkAcquisition(set *ewf.Image, stored int64, at place) place {
	if set.BadSectors > 0 {
		at = at.noting("the imager could not read %d sectors, and filled them in", set.BadSectors)
	}
	switch {
	case len(set.Faults) > 0:
		return at.noting("the acquisition hash was not checked: the E01 is incomplete")
	case s.SkipMediaHash:
		return at.noting("the acquisition hash was not checked")
	case set.Size() > expansionLimit(stored):
		s.problem(at.name, fmt.Errorf("the acquisition hash cannot be checked: %w", expansionFault(expansionLimit(stored))))
		return at
	}
	matches, err := set.Verify(s.ctx)
	if err != nil {
		s.problem(at.name, err)
		return at.noting("the E01 does not verify: %v", err)
	}
	if len(matches) == 0 {
		return at.noting("the E01 stores no acquisition hash; every chunk's checksum is right")
	}
	for _, match := range matches {
		at = at.noting("the acquisition %s matches the media", match)
	}
	return at
}

// diskVolume is a file system that was read.
type diskVolume struct {
	label string // "partition2", or "" on a disk without a table
	top   *dirNode
	notes []string
}

// addDisk adds the volumes of the raw disk or lone volume in file.
func (s *scanner) addDisk(file *File, at place) error {
	media, err := s.Open(s.tree.Base, file.Address)
	if err != nil {
		return err
	}
	defer media.Close()
	if len(file.Layers) > maxLayers-2 {
		return errTooDeep
	}
	table, tableErr := partition.Read(media)
	var volumes []diskVolume
	if table.Scheme == "" && tableErr == nil {
		volume, err := s.readVolume(file, at.name, "")
		if err != nil {
			return err
		}
		volumes = append(volumes, volume)
	} else if len(table.Partitions) == 0 && tableErr == nil {
		return disk.Faultf("search it for lost partitions with TestDisk", "its %s lists no partitions", table.Scheme)
	}
	var services []Problem
	for i, p := range table.Partitions {
		label := "partition" + strconv.Itoa(i+1)
		name := joinPath(at.name, label)
		if missing := p.Start + p.Length - media.Size(); missing > 0 {
			s.problem(name, disk.Faultf(cutShortHint, "the image is cut short: it ends %d bytes before this partition does", missing))
			if p.Start >= media.Size() {
				continue
			}
		}
		volume, err := s.readVolume(file.inner(partitionLayer, fmt.Sprintf("%s:%d:%d", partitionLayer, p.Start, p.Length), p.Length), name, label)
		switch {
		case err == nil:
			volumes = append(volumes, volume)
		case p.Service != "":
			services = append(services, Explain(name, fmt.Errorf("%s partition: %w", p.Service, err)))
		default:
			s.problem(name, err)
		}
	}
	if len(volumes) > 0 {
		s.tree.Skipped = append(s.tree.Skipped, services...)
	} else {
		s.tree.Problems = append(s.tree.Problems, services...)
	}
	s.addVolumes(volumes, at)
	return tableErr
}

func fileSystemFault(kind string) error {
	switch kind {
	case disk.BitLocker:
		return disk.Faultf("unlock it with its recovery key (dislocker, bdemount or manage-bde) "+
			"and give the decrypted image or the mounted folder",
			"the volume is encrypted with BitLocker")
	case disk.LUKS:
		return disk.Faultf("unlock it with cryptsetup, mount it read-only and give the folder", "the volume is encrypted with LUKS")
	case "":
		return disk.Faultf("if another tool can unlock or mount it, give the mounted folder",
			"no file system is recognised: it is empty, encrypted or damaged")
	}
	return disk.Faultf("mount it read-only and give the folder", "the %s file system is not supported", kind)
}

func (s *scanner) readVolume(file *File, name, label string) (volume diskVolume, err error) {
	defer recoverAsDamage(&err)
	head, err := s.readStart(s.tree.Base, file.Address, disk.HeadSize)
	if err != nil {
		return volume, err
	}
	if kind := disk.FileSystem(head); kind != disk.NTFS {
		return volume, fileSystemFault(kind)
	}
	opened, err := s.container(s.tree.Base, file.Address, ntfsLayer)
	if err != nil {
		return volume, err
	}
	if missing := opened.volume.Size() - file.Size; missing > 0 {
		s.problem(name, disk.Faultf(cutShortHint, "the image is cut short: it ends %d bytes before the NTFS volume does", missing))
	}
	streams, err := opened.volume.List(s.ctx)
	if len(streams) == 0 {
		return volume, cmp.Or(err, errors.New("the NTFS volume lists no files"))
	}
	if err != nil {
		s.problem(name, err)
	}
	volume = diskVolume{label: label, top: &dirNode{}}
	layers, leftOut := withStep(file.Layers, ntfsLayer), map[string][]string{}
	for _, stream := range streams {
		if stream.Unreadable != "" {
			leftOut[stream.Unreadable] = append(leftOut[stream.Unreadable], stream.Path)
			continue
		}
		address := withStep(file.Address, ntfsStep(stream))
		volume.top.place(&File{Path: stream.Path, Size: stream.Size, Layers: layers, Address: address, Deleted: stream.Deleted})
	}
	for _, reason := range slices.Sorted(maps.Keys(leftOut)) {
		note := fmt.Sprintf("left out of %s, as %s: %s", cmp.Or(label, "the volume"), reason, words.List(leftOut[reason], 3))
		volume.notes = append(volume.notes, note)
	}
	return volume, nil
}

func ntfsStep(stream ntfs.File) string {
	step := ntfsLayer + ":" + strconv.FormatInt(stream.Entry, 10)
	if stream.Stream != "" {
		step += ":" + stream.Stream
	}
	return step
}

// addVolumes makes one host of a disk's volumes. A second Windows on the disk is another host.
func (s *scanner) addVolumes(volumes []diskVolume, at place) {
	system := slices.IndexFunc(volumes, func(v diskVolume) bool { return v.top.hasWindows() })
	var host *collector
	for i, v := range volumes {
		switch {
		case system >= 0 && i != system && v.top.hasWindows():
			other := s.newCollection(at.in(v.label), true)
			other.Notes = append(other.Notes, v.notes...)
			other.addFolder("C", v.top).finish()
			continue
		case system < 0 && v.top.holdsCollection():
			s.addCarrier(v, at, len(volumes) > 1)
			continue
		case system < 0:
			s.splitOffCollections(v.top, at.in(v.label))
		}
		if host == nil {
			host = s.newCollection(at, true)
		}
		prefix := v.label
		if i == system || len(volumes) == 1 && v.top.hasProfiles() {
			prefix = "C"
		} else if len(volumes) == 1 {
			prefix = ""
		}
		host.Notes = append(host.Notes, v.notes...)
		host.addFolder(prefix, v.top)
	}
	if host != nil {
		host.finish()
	}
}

// addCarrier reads a volume that only carries a collection, as KAPE's VHDX does. Its own $MFT is not the host's.
func (s *scanner) addCarrier(v diskVolume, at place, several bool) {
	if several {
		at = at.in(v.label)
	}
	isOwn := func(name string) bool {
		return strings.HasPrefix(name, "$") || strings.HasPrefix(name, ":") || name == "System Volume Information"
	}
	v.top.files = slices.DeleteFunc(v.top.files, func(f *File) bool { return isOwn(f.Path) })
	maps.DeleteFunc(v.top.folders, func(name string, _ *dirNode) bool { return isOwn(name) })
	s.skip(at.name, "the file-system records of the volume that carries the collection, which are not the host's")
	at.notes = slices.Concat(at.notes, v.notes)
	s.visit(v.top, at)
}

// splitOffCollections keeps the hosts whose files were copied to a data disk apart from each other and from it.
func (s *scanner) splitOffCollections(dir *dirNode, at place) {
	for _, name := range dir.names() {
		if child := dir.folders[name]; child.holdsCollection() || child.hasWindows() {
			delete(dir.folders, name)
			s.visit(child, at.in(name))
		} else {
			s.splitOffCollections(child, at.in(name))
		}
	}
}
