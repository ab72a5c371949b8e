package evidence

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/ewf"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vmdk"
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
		if c.layer == splitLayer || c.layer == e01Layer || c.layer == vmdkList {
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
	reader, err := s.Open(s.tree.Base, file.Address)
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
	case c.layer == rawDisk:
		return s.addDisk(c.File, at)
	case c.layer == vmdkList:
		c.layer = vmdkLayer
	}
	opened, err := s.container(s.tree.Base, c.Address, c.layer)
	for _, part := range opened.parts {
		s.claimed[addressKey(part)] = part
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
	if opened.archive != nil {
		return s.addArchive(c.File, opened.archive, at)
	}
	inner := c.inner(c.layer, c.layer, opened.media.Size())
	if err := at.allowance.spend(inflatedSize(c.layer, inner.Size), 0); err != nil {
		return err
	}
	if c.layer == gzipLayer || c.layer == splitLayer {
		inner.Path = strings.TrimSuffix(c.Path, path.Ext(c.Path))
		if !s.expand(s.examine(inner, inner.Path), at) {
			s.newCollection(at, false).add(inner.Path, inner).finish()
		}
		return nil
	}
	if set, ok := opened.media.(*ewf.Image); ok {
		at = s.checkAcquisition(set, opened.storedSize(), at)
	}
	return s.addDisk(inner, at)
}

func inflatedSize(layer string, size int64) int64 {
	if layer == gzipLayer {
		return size
	}
	return 0
}

// inner describes a file one layer inside f.
func (f *File) inner(layer, step string, size int64) *File {
	layers, address := withStep(f.Layers, layer), withStep(f.Address, step)
	return &File{Path: f.Path, Size: size, Modified: f.Modified, Layers: layers, Address: address, Deleted: f.Deleted}
}

func (s *scanner) addArchive(file *File, a *archive, at place) error {
	switch {
	case a.isDocument():
		s.forget(s.tree.Base, file.Address, a.layer)
		return errDocument
	case a.hasAny("information.turtle"):
		return disk.Faultf("export it to raw with the tool that made it", "AFF4 images are not supported")
	}
	var inflated int64
	for _, m := range a.members {
		if m.inflate != nil {
			inflated = min(inflated+m.size, 1<<62)
		}
	}
	if err := at.allowance.spend(inflated, len(a.members)); err != nil {
		return err
	}
	top, layers := &dirNode{}, withStep(file.Layers, a.layer)
	refused := map[error][]string{}
	for i, m := range a.members {
		switch {
		case m.name == "":
		case m.skipped != "":
			s.skip(joinPath(at.name, m.name), m.skipped)
		case m.err != nil:
			refused[m.err] = append(refused[m.err], m.name)
		default:
			top.place(&File{Path: m.name, Size: m.size, Modified: m.modified, Layers: layers, Address: withStep(file.Address, a.step(i))})
		}
	}
	if names := refused[errZipEncrypted]; len(names) == 1 && names[0] == "data.zip" {
		return errVelociraptorEncrypted
	}
	for _, cause := range []error{errZipEncrypted, errZipMethod} {
		if names := refused[cause]; len(names) > 0 {
			s.problem(at.name, fmt.Errorf("the zip has members that are %w: %s", cause, words.List(names, 3)))
		}
	}
	s.visit(top, at)
	return nil
}
