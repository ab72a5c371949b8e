package evidence

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/ewf"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/ntfs"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vhd"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vhdx"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vmdk"
	"github.com/daubert-dfir/daubert/internal/format/codepage"
)

// Each step of an address after the first is LAYER or LAYER:KEY. Cases store them, so these must not change.
const (
	zipLayer       = "zip"       // zip:INDEX:NAME
	tarLayer       = "tar"       // tar:INDEX:NAME
	partitionLayer = "partition" // partition:START:LENGTH
	ntfsLayer      = "ntfs"      // ntfs:ENTRY or ntfs:ENTRY:STREAM
	sparseLayer    = "sparse"    // sparse:STEP, where STEP leads to the index beside the file
	gzipLayer      = "gzip"
	splitLayer     = "split"
	e01Layer       = "e01"
	vhdLayer       = "vhd"
	vhdxLayer      = "vhdx"
	vmdkLayer      = "vmdk"
)

// Opener reads evidence, keeping the containers that it has opened. It is safe for concurrent use.
type Opener struct {
	// OpenItem, if set, opens the files on the examiner's disk in place of OpenFile, so that a
	// case can check their seals as they are read. Every read of evidence goes through it.
	// A container keeps the readers that it was opened with.
	OpenItem func(base, item string) (Reader, error)
	// SkipMediaHash makes Scan leave out the check of an E01's acquisition hash, which reads the whole image.
	SkipMediaHash bool
	// CodePage is the examiner's word for names that are not Unicode.
	CodePage codepage.Page

	mu         sync.Mutex
	containers map[containerKey]*container
	spools     spools
}

type containerKey struct {
	base, address, layer string
	guarded              bool // whether OpenItem was set, so that setting it later takes effect
}

// container is one layer around other files.
type container struct {
	once sync.Once
	err  error
	// faults lists what is wrong with a container that can be read in part.
	faults []error
	// readers are the files that it is made of, and parts the addresses of all but the first.
	readers []Reader
	parts   [][]string
	// One of these is set.
	media   disk.Media
	archive *archive
	volume  *ntfs.Volume
}

func (c *container) close() (err error) {
	for _, reader := range c.readers {
		err = errors.Join(err, reader.Close())
	}
	c.readers = nil
	return err
}

func (c *container) storedSize() (size int64) {
	for _, reader := range c.readers {
		size += reader.Size()
	}
	return size
}

// Close releases the containers and removes the temporary files. Readers from Open must not be used afterwards.
func (o *Opener) Close() (err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, c := range o.containers {
		err = errors.Join(err, c.close())
	}
	o.containers = nil
	return errors.Join(err, o.spools.close())
}

// Open gives the bytes of the file at address, in the tree that now lies at base.
func (o *Opener) Open(base string, address []string) (reader Reader, err error) {
	defer recoverAsDamage(&err)
	switch {
	case len(address) == 0:
		return nil, errors.New("the address is empty")
	case len(address) > maxLayers+2: // the item, its layers and a sparse file's index
		return nil, errTooDeep
	case len(address) == 1 && o.OpenItem != nil:
		return o.OpenItem(base, address[0])
	case len(address) == 1:
		return OpenFile(base, address[0])
	}
	outer, step := address[:len(address)-1], address[len(address)-1]
	layer, key, _ := strings.Cut(step, ":")
	if layer == sparseLayer {
		return o.openSparse(base, outer, withLastStep(outer, key))
	}
	c, err := o.container(base, outer, layer)
	if err != nil {
		return nil, err
	}
	if c.archive == nil && c.volume == nil && layer != partitionLayer {
		return view{Media: c.media}, nil
	}
	first, rest, _ := strings.Cut(key, ":")
	number, err := strconv.ParseUint(first, 10, 62)
	if err != nil {
		return nil, fmt.Errorf("the address step %q is malformed", step)
	}
	switch layer {
	case partitionLayer:
		length, err := strconv.ParseUint(rest, 10, 62)
		return view{Media: disk.Section(c.media, int64(number), int64(length))}, err
	case ntfsLayer:
		stream, err := c.volume.OpenStream(int64(number), rest)
		if err != nil {
			return nil, err
		}
		return view{Media: stream}, nil
	}
	return c.archive.open(number, rest, &o.spools, base)
}

func (o *Opener) key(base string, address []string, layer string) containerKey {
	return containerKey{base, addressKey(address), layer, o.OpenItem != nil}
}

// container opens the file at address as a layer, once. Its parts are known even if that fails.
func (o *Opener) container(base string, address []string, layer string) (*container, error) {
	key := o.key(base, address, layer)
	o.mu.Lock()
	c := o.containers[key]
	if c == nil {
		if o.containers == nil {
			o.containers = map[containerKey]*container{}
		}
		c = new(container)
		o.containers[key] = c
	}
	o.mu.Unlock()
	c.once.Do(func() {
		if c.err = o.load(c, base, address, layer); c.err != nil {
			_ = c.close() // they were only read
		}
	})
	return c, c.err
}

// forget closes a container that turned out to be an ordinary file.
func (o *Opener) forget(base string, address []string, layer string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if key := o.key(base, address, layer); o.containers[key] != nil {
		_ = o.containers[key].close() // it was only read
		delete(o.containers, key)
	}
}

func (o *Opener) load(c *container, base string, address []string, layer string) (err error) {
	defer recoverAsDamage(&err)
	source, err := o.Open(base, address)
	if err != nil {
		return err
	}
	c.readers = append(c.readers, source)
	beside := func(name string) (disk.Media, error) { return o.openPart(c, base, address, name) }
	name := path.Base(memberName(address))
	var image *disk.Image
	switch layer {
	case zipLayer:
		c.archive, err = readZip(source)
	case tarLayer:
		c.archive, c.faults = readTar(source)
	case gzipLayer:
		err = o.loadGzip(c, base, address[0])
	case partitionLayer:
		c.media = source
	case ntfsLayer:
		c.volume, err = ntfs.Open(source)
	case e01Layer:
		var set *ewf.Image
		if set, err = ewf.Open(source, name, beside); err == nil {
			c.media, c.faults = set, set.Faults
		}
	case splitLayer:
		image, err = joinPieces(source, name, beside)
	case vhdLayer:
		image, err = vhd.Open(source)
	case vhdxLayer:
		image, err = vhdx.Open(source)
	case vmdkLayer:
		image, err = vmdk.Open(source, beside)
	default:
		err = fmt.Errorf("the address names a layer, %q, that this release does not know", layer)
	}
	if err == nil && image != nil {
		c.media, c.faults = image.Media, image.Faults
	}
	return err
}

// openPart opens a further file of the container whose first file is at address.
func (o *Opener) openPart(c *container, base string, address []string, name string) (disk.Media, error) {
	part, err := o.beside(base, address, name)
	if err != nil {
		return nil, err
	}
	if known := slices.IndexFunc(c.parts, func(p []string) bool { return slices.Equal(p, part) }); known >= 0 {
		return c.readers[known+1], nil
	}
	reader, err := o.Open(base, part)
	if err != nil {
		return nil, err
	}
	c.readers = append(c.readers, reader)
	c.parts = append(c.parts, part)
	return reader, nil
}

// beside gives the address of the file called name, from the folder of the file at address.
func (o *Opener) beside(base string, address []string, name string) ([]string, error) {
	relative := path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if !fs.ValidPath(relative) || strings.HasPrefix(relative[1:], ":/") {
		return nil, outsideFault(name)
	}
	own := memberName(address)
	if own == "" {
		return nil, fs.ErrNotExist
	}
	relative = path.Join(path.Dir(own), relative)
	if len(address) == 1 {
		item, err := findItem(base, relative)
		return []string{item}, err
	}
	layer, _, _ := strings.Cut(address[len(address)-1], ":")
	c, err := o.container(base, address[:len(address)-1], layer)
	if err != nil {
		return nil, err
	}
	step, err := c.archive.find(relative)
	return withLastStep(address, step), err
}

func outsideFault(name string) error {
	return disk.Faultf("copy that file beside this one, under the name that this one uses",
		"it refers to %q, which is a link or lies outside its folder, and is not followed", name)
}

// memberName gives the path that a file has in its folder or archive, or "" if it lies in neither.
func memberName(address []string) string {
	if len(address) == 1 {
		return address[0]
	}
	if parts := strings.SplitN(address[len(address)-1], ":", 3); len(parts) == 3 && (parts[0] == zipLayer || parts[0] == tarLayer) {
		return parts[2]
	}
	return ""
}

func addressKey(address []string) string { return strings.Join(address, "\x00") }

func withStep(steps []string, step string) []string { return slices.Concat(steps, []string{step}) }

func withLastStep(address []string, step string) []string {
	return withStep(address[:len(address)-1], step)
}

// view makes a Reader of media that a container keeps open.
type view struct {
	disk.Media
	close func() error
}

func (v view) ReadAt(p []byte, offset int64) (n int, err error) {
	defer recoverAsDamage(&err)
	return v.Media.ReadAt(p, offset)
}

func (v view) NextData(offset int64) (start, end int64) { return disk.NextData(v.Media, offset) }

func (v view) Close() error {
	if v.close == nil {
		return nil
	}
	return v.close()
}

// recoverAsDamage keeps a panic over damaged bytes from costing more than the container that holds them.
func recoverAsDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = disk.Damaged("it is too damaged to read (%v)", cause)
	}
}
