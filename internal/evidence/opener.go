package evidence

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/lvm"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/ntfs"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/unixfs"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vss"
	"github.com/daubert-dfir/daubert/internal/format/codepage"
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
	locked     atomic.Pointer[error]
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
	ntfs    *ntfs.Volume
	unix    *unixfs.Volume
	group   *lvm.Group
	shadows []*vss.Copy
	// method is the cipher of an encrypted volume.
	method string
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
func (o *Opener) Open(base string, address []string) (Reader, error) {
	reader, err := o.open(base, address)
	if errors.Is(err, ErrLocked) {
		named := fmt.Errorf("%s: %w", address[0], err)
		o.locked.CompareAndSwap(nil, &named)
		keyring.lacked.CompareAndSwap(nil, &named)
	}
	return reader, err
}

// open is Open for a scan, to which a locked container is one problem among others.
func (o *Opener) open(base string, address []string) (reader Reader, err error) {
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
	if c.archive != nil {
		return c.archive.open(key, &o.spools, base)
	}
	media, err := c.part(layer, key)
	if err != nil {
		return nil, err
	}
	return view{Media: media}, nil
}

// Err reports whether a file could not be opened for want of a password, or unpacked for want of room. To a parser that looks like
// damage, so nothing that was read may be kept as final. A nil Opener has opened nothing.
func (o *Opener) Err() error {
	switch {
	case o == nil:
	case o.locked.Load() != nil:
		return *o.locked.Load()
	case o.spools.full.Load() != nil:
		return fmt.Errorf("a temporary copy cannot be written (%s): %w", spoolHint, *o.spools.full.Load())
	}
	return nil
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

// openPart opens a further file of the container whose first file is at address.
func (o *Opener) openPart(c *container, base string, address []string, name string) (disk.Media, error) {
	part, err := o.beside(base, address, name)
	if err != nil {
		return nil, err
	}
	if known := slices.IndexFunc(c.parts, func(p []string) bool { return slices.Equal(p, part) }); known >= 0 {
		return c.readers[known+1], nil
	}
	reader, err := o.open(base, part)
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
	if parts := strings.SplitN(address[len(address)-1], ":", 3); len(parts) == 3 && isArchiveLayer(parts[0]) {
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
