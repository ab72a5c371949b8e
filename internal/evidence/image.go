package evidence

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/ewf"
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

// addDisk adds the volumes of the raw disk or lone volume in file.
func (s *scanner) addDisk(file *File, at place) error {
	media, err := s.open(s.tree.Base, file.Address)
	if err != nil {
		return err
	}
	defer media.Close()
	if len(file.Layers) > maxLayers-2 {
		return errTooDeep
	}
	table, tableErr := partition.Read(media)
	d := &diskReader{scanner: s, at: at, groups: map[string]bool{}}
	if table.Scheme == "" && tableErr == nil {
		if err := d.read(file, diskVolume{}); err != nil {
			return err
		}
	} else if len(table.Partitions) == 0 && tableErr == nil {
		return disk.Faultf(partition.LostHint, "its %s lists no partitions", table.Scheme)
	}
	for i, p := range table.Partitions {
		label := "partition" + strconv.Itoa(i+1)
		if missing := p.Start + p.Length - media.Size(); missing > 0 {
			s.problem(at.in(label).name, disk.Faultf(cutShortHint, "the image is cut short: it ends %d bytes before this partition does", missing))
			if p.Start >= media.Size() {
				continue
			}
		}
		step := fmt.Sprintf("%s:%d:%d", partitionLayer, p.Start, p.Length)
		d.try(file.inner(partitionLayer, step, p.Length), diskVolume{label: label}, p.Service)
	}
	if len(d.volumes) > 0 {
		s.tree.Skipped = append(s.tree.Skipped, d.services...)
	} else {
		s.tree.Problems = append(s.tree.Problems, d.services...)
	}
	s.addVolumes(s.mountLinux(d.volumes), at)
	return tableErr
}

// addVolumes makes one host of a disk's volumes. A second Windows or Linux on the disk is another host.
func (s *scanner) addVolumes(volumes []diskVolume, at place) {
	system := slices.IndexFunc(volumes, func(v diskVolume) bool { return v.top.hasWindows() })
	if system < 0 {
		system = slices.IndexFunc(volumes, diskVolume.isLinux)
	}
	var host *collector
	for i, v := range volumes {
		prefix := v.label
		switch {
		case v.top.hasWindows() || len(volumes) == 1 && v.top.hasProfiles():
			prefix = "C"
		case v.isLinux() || len(volumes) == 1:
			prefix = ""
		}
		switch {
		case i != system && (v.top.hasWindows() || v.isLinux()):
			s.newCollection(at.in(v.label), true).addVolume(prefix, v).finish()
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
		host.addVolume(prefix, v)
	}
	if host != nil {
		host.finish()
	}
}

// addVolume puts the shadow copies of the system volume where collectors do, beside it.
func (c *collector) addVolume(prefix string, v diskVolume) *collector {
	c.Notes = append(c.Notes, v.notes...)
	c.addFolder(prefix, v.top)
	if prefix == "C" {
		prefix = ""
	}
	return c.addFolder(prefix, &v.shadows)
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
	for _, name := range v.shadows.names() {
		s.skip(joinPath(at.name, name), "a shadow copy of the volume that carries the collection, not of the host's")
	}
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
