// Package vmdk reads VMware (VMDK) images: sparse, stream-optimised, and descriptors with extents.
package vmdk

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

// Magic starts a sparse extent.
const Magic = "KDMV"

const (
	sector            = 512
	maxDescriptorSize = 4 << 20
	maxExtents        = 1 << 15
)

var (
	extentLine = regexp.MustCompile(`(?im)^[ \t]*(?:RW|RDONLY|NOACCESS)[ \t]+(\d+)[ \t]+(\w+)(?:[ \t]+"([^"\r\n]*)"(?:[ \t]+(\d+))?)?`)
	parentLine = regexp.MustCompile(`(?im)^[ \t]*parentCID[ \t]*=[ \t]*"?([0-9a-f]+)`)
	headLine   = regexp.MustCompile(`(?i)^(?:\x{feff})?\s*#[ \t]*Disk Descriptor ?File`)
)

// IsDescriptor reports whether head starts the text file that lists a disk's extents.
func IsDescriptor(head []byte) bool { return headLine.Match(head[:min(len(head), 64)]) }

// Open gives the disk that file holds or describes.
func Open(file disk.Media, beside disk.Beside) (*disk.Image, error) {
	head, err := disk.Head(file)
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(head, []byte(Magic)) {
		descriptor, err := disk.Bytes(file, 0, min(file.Size(), maxDescriptorSize))
		if err != nil {
			return nil, err
		}
		return joinExtents(descriptor, beside)
	}
	extent, err := openSparse(file)
	switch {
	case err != nil:
		return nil, err
	case hasParent(extent.descriptor):
		return nil, disk.ErrDifferencing
	case !extentLine.Match(extent.descriptor):
		return nil, ErrLoneExtent
	}
	return &disk.Image{Media: extent}, nil
}

// ErrLoneExtent is the error for a piece of a disk that has no descriptor of its own.
var ErrLoneExtent error = &disk.Fault{
	Cause: "one extent of a VMDK, without its descriptor",
	Hint:  "put it beside the small .vmdk that lists the extents, and give that",
}

func hasParent(descriptor []byte) bool {
	parent := parentLine.FindSubmatch(descriptor)
	return parent != nil && !strings.EqualFold(string(parent[1]), "ffffffff")
}

func joinExtents(descriptor []byte, beside disk.Beside) (*disk.Image, error) {
	image := &disk.Image{}
	var extents []disk.Extent
	var size int64
	opened := map[string]disk.Media{} // a file may be listed many times
	for i, line := range extentLine.FindAllStringSubmatch(string(descriptor), maxExtents+1) {
		length, err := strconv.ParseUint(line[1], 10, 40)
		offset, offsetErr := strconv.ParseUint("0"+line[4], 10, 40)
		if err != nil || offsetErr != nil || size > disk.MaxSize || i == maxExtents {
			return nil, disk.Damaged("the VMDK's extents are impossibly large or many")
		}
		e := disk.Extent{Start: size, Length: int64(length) * sector, Offset: int64(offset) * sector}
		size += e.Length
		if kind := strings.ToUpper(line[2]); kind != "ZERO" {
			key := kind + " " + strings.ToLower(path.Clean(line[3]))
			if opened[key] == nil {
				if opened[key], err = openExtent(kind, line[3], beside); err != nil {
					opened[key] = disk.Missing{Err: err}
					image.Faults = append(image.Faults, err)
				}
			}
			e.Source = opened[key]
			extents = append(extents, e)
		}
	}
	switch {
	case hasParent(descriptor): // checked last, so that the caller learns which files belong to the disk
		return nil, disk.ErrDifferencing
	case len(extents) == 0:
		return nil, disk.Damaged("the VMDK descriptor lists no extents")
	case len(opened) == len(image.Faults):
		return nil, image.Faults[0]
	}
	image.Media = disk.NewMap(size, extents)
	return image, nil
}

func openExtent(kind, name string, beside disk.Beside) (disk.Media, error) {
	file, err := beside(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, disk.Faultf("put every extent beside the descriptor, under its original name", "missing VMDK extent %q", name)
	case err != nil:
		return nil, err
	case kind == "FLAT" || kind == "VMFS":
		return file, nil
	case kind == "SPARSE":
		return openSparse(file)
	}
	return nil, disk.Faultf("convert it with qemu-img convert -O raw", "VMDK extents of type %s are not supported", kind)
}
