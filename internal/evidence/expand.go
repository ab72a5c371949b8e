package evidence

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/ewf"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vmdk"
	"github.com/daubert-dfir/daubert/internal/format/unpack"
)

// candidate is a file outside any host's volume, which may be a container.
type candidate struct {
	*File
	layer string
	err   error
}

// expandAll opens the containers among files, and gives the files that are left.
func (s *scanner) expandAll(files []*File, at place) (ordinary []*File) {
	// Containers of several files go first, to claim their parts.
	var leaders, others []candidate
	for _, file := range files {
		c := s.examine(file, file.Path)
		if c.layer != ordinaryFile && firstPiece.MatchString(file.Path) && s.hasPieces(file) {
			c.layer = splitLayer
		}
		if c.layer == splitLayer || c.layer == spannedLayer || c.layer == e01Layer || c.layer == vmdkList {
			leaders = append(leaders, c)
		} else {
			others = append(others, c)
		}
	}
	for _, c := range append(leaders, others...) {
		if s.claimed[addressKey(c.Address)] == nil && !s.expand(c, at.in(c.Path)) {
			ordinary = append(ordinary, c.File)
		}
	}
	return ordinary
}

func (s *scanner) examine(file *File, name string) (c candidate) {
	c.File = file
	if c.err = s.ctx.Err(); c.err != nil {
		return c
	}
	defer recoverAsDamage(&c.err)
	reader, err := s.open(s.tree.Base, file.Address)
	c.err = err
	if err == nil {
		defer reader.Close()
		c.layer, c.err = recognise(reader, name)
	}
	return c
}

func (s *scanner) hasPieces(file *File) bool {
	for steps := 1; steps <= maxMissingPieces; steps++ {
		if s.liesBeside(file, pieceName(file.Path, steps)) {
			return true
		}
	}
	return false
}

func (s *scanner) liesBeside(file *File, name string) bool {
	_, err := s.beside(s.tree.Base, file.Address, name)
	return err == nil
}

// expand adds what a container holds to the tree, and reports whether c is one.
func (s *scanner) expand(c candidate, at place) (isContainer bool) {
	if at.allowance != nil && at.allowance.err != nil || s.ctx.Err() != nil {
		return true // the limit was reported where it was reached
	}
	if c.err == nil && c.layer == ordinaryFile {
		return false
	}
	if c.err == nil {
		c.err = s.enter(c, at)
	}
	switch first := s.firstOfSet(c); {
	case errors.Is(c.err, errDocument):
		return false
	case first != "":
		s.skip(at.name, fmt.Sprintf("a part of %s, and read only through it", first))
	case c.err != nil:
		s.problem(at.name, c.err)
	}
	return true
}

var (
	errDocument     = errors.New("a document, not an archive")
	errLaterSegment = disk.Faultf("put every segment in one folder, under its original name",
		"a later segment of an E01 whose first segment is missing")
	extentSuffix = regexp.MustCompile(`(?i)-s\d+\.vmdk$`)
)

// firstOfSet names the first file of the set that c belongs to, if the user gave c alone, as img.E0* does.
func (s *scanner) firstOfSet(c candidate) (first string) {
	switch {
	case s.alone == "" || len(c.Address) > 1:
		return ""
	case c.layer == laterSegment:
		first = ewf.SegmentName(c.Path, 1)
	case c.layer == earlierPart:
		first = zipPartSuffix.ReplaceAllString(c.Path, ".zip")
	case errors.Is(c.err, vmdk.ErrLoneExtent):
		first = extentSuffix.ReplaceAllString(c.Path, ".vmdk")
	}
	if first == "" || first == c.Path || !s.liesBeside(c.File, first) {
		return ""
	}
	return first
}

func (s *scanner) enter(c candidate, at place) (err error) {
	defer recoverAsDamage(&err)
	switch {
	case len(c.Layers) >= maxLayers:
		return errTooDeep
	case c.layer == laterSegment:
		return fmt.Errorf("%w (%s)", errLaterSegment, ewf.SegmentName(c.Path, 1))
	case c.layer == earlierPart:
		return disk.Faultf(everyPartHint, "a part of a spanned zip whose last part is missing or damaged (%s)",
			zipPartSuffix.ReplaceAllString(c.Path, ".zip"))
	case c.layer == rawDisk:
		defer s.checkEnds([][]string{c.Address}, at)
		return s.addDisk(c.File, at)
	case c.layer == vmdkList:
		c.layer = vmdkLayer
	}
	opened, err := s.container(s.tree.Base, c.Address, c.layer)
	for _, part := range opened.parts {
		s.claimed[addressKey(part)] = c.Address
	}
	if err != nil {
		return err
	}
	for _, fault := range opened.faults {
		s.problem(at.name, fault)
	}
	if at.allowance == nil {
		at.allowance = &allowance{limit: expansionLimit(c.Size)}
		if len(opened.parts) > 0 {
			at.allowance.limit = expansionLimit(opened.storedSize())
		}
	}
	if slices.Contains(unchecked, c.layer) {
		defer s.checkEnds(append([][]string{c.Address}, opened.parts...), at)
	}
	if opened.archive != nil {
		return s.addArchive(c.File, opened.archive, at)
	}
	inner := c.inner(c.layer, c.layer, opened.media.Size())
	isCompressed, inflated := unpack.Named(c.layer) != nil, int64(0)
	if isCompressed {
		inflated = inner.Size
	}
	if err := at.allowance.spend(inflated, 0); err != nil {
		return err
	}
	if c.layer == spannedLayer {
		return s.enter(candidate{File: inner, layer: zipLayer}, at)
	}
	if isCompressed || c.layer == splitLayer {
		inner.Path = strings.TrimSuffix(path.Base(c.Path), path.Ext(c.Path))
		s.addLone(inner, at)
		return nil
	}
	if set, ok := opened.media.(*ewf.Image); ok {
		at = s.checkAcquisition(set, opened.storedSize(), at)
	}
	return s.addDisk(inner, at)
}

// unchecked is the layers that have no checksums over all that they hold.
var unchecked = []string{tarLayer, splitLayer, vhdLayer, vhdxLayer, vmdkLayer, qcow2Layer}

// addLone adds the one file that a compressed or split file holds.
func (s *scanner) addLone(file *File, at place) {
	switch {
	case s.expand(s.examine(file, file.Path), at):
	case at.host != nil:
		at.host.add(joinPath(at.folder, file.Path), file)
	default:
		s.newCollection(at, false).add(file.Path, file).finish()
	}
}

// inner describes a file one layer inside f.
func (f *File) inner(layer, step string, size int64) *File {
	layers, address := withStep(f.Layers, layer), withStep(f.Address, step)
	return &File{Path: f.Path, Size: size, Modified: f.Modified, Layers: layers, Address: address, Deleted: f.Deleted}
}
