package evidence

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/bitlocker"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/ewf"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/lvm"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/ntfs"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/partition"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/qcow2"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/unixfs"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vhd"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vhdx"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vmdk"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vss"
	"github.com/daubert-dfir/daubert/internal/format/unpack"
)

// Each step of an address after the first is LAYER or LAYER:KEY. Cases store them, so these must not change.
// A compressed stream's layer is its name in the unpack package.
const (
	zipLayer       = "zip"       // zip:INDEX:NAME
	tarLayer       = "tar"       // tar:INDEX:NAME
	sevenZipLayer  = "7z"        // 7z:INDEX:NAME
	partitionLayer = "partition" // partition:START:LENGTH
	lvmLayer       = "lvm"       // lvm:VOLUME
	vssLayer       = "vss"       // vss:NUMBER
	ntfsLayer      = "ntfs"      // ntfs:ENTRY or ntfs:ENTRY:STREAM
	extLayer       = "ext"       // ext:INODE
	xfsLayer       = "xfs"       // xfs:INODE
	sparseLayer    = "sparse"    // sparse:STEP, where STEP leads to the index beside the file
	splitLayer     = "split"
	spannedLayer   = "spanned"
	e01Layer       = "e01"
	vhdLayer       = "vhd"
	vhdxLayer      = "vhdx"
	vmdkLayer      = "vmdk"
	qcow2Layer     = "qcow2"
	bitLockerLayer = "bitlocker"
)

func isArchiveLayer(layer string) bool {
	return layer == zipLayer || layer == tarLayer || layer == sevenZipLayer
}

// load opens the file at address as a layer.
func (o *Opener) load(c *container, base string, address []string, layer string) (err error) {
	defer recoverAsDamage(&err)
	source, err := o.open(base, address)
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
	case sevenZipLayer:
		c.archive, err = readSevenZip(source, func(size int64, start func() (io.Reader, error)) disk.Media {
			reader := o.spools.openSolid(base, size, start)
			c.readers = append(c.readers, reader)
			return reader
		})
	case partitionLayer:
		c.media = source
	case lvmLayer:
		c.group, err = lvm.Open(source, o.partitionsBeside(base, address))
	case bitLockerLayer:
		err = c.unlockBitLocker(source)
	case vssLayer:
		var fault error
		if c.shadows, fault = vss.Open(source); fault != nil {
			c.faults = append(c.faults, fault)
		}
	case ntfsLayer:
		c.ntfs, err = ntfs.Open(source)
	case extLayer:
		c.unix, err = unixfs.OpenExt(source)
	case xfsLayer:
		c.unix, err = unixfs.OpenXFS(source)
	case e01Layer:
		var set *ewf.Image
		if set, err = ewf.Open(source, name, beside); err == nil {
			c.media, c.faults = set, set.Faults
		}
	case splitLayer:
		image, err = joinPieces(source, name, beside)
	case spannedLayer:
		image, err = joinSpanned(source, name, beside)
	case vhdLayer:
		image, err = vhd.Open(source)
	case vhdxLayer:
		image, err = vhdx.Open(source)
	case vmdkLayer:
		image, err = vmdk.Open(source, beside)
	case qcow2Layer:
		image, err = qcow2.Open(source)
	default:
		if format := unpack.Named(layer); format != nil {
			return o.loadCompressed(c, format, base, address[0])
		}
		err = fmt.Errorf("the address names a layer, %q, that this release does not know", layer)
	}
	if err == nil && image != nil {
		c.media, c.faults = image.Media, image.Faults
	}
	return err
}

// part gives what the key of a step stands for, in any container but an archive.
func (c *container) part(layer, key string) (disk.Media, error) {
	switch layer {
	case lvmLayer:
		for _, volume := range c.group.Volumes {
			if volume.Name == key && volume.Media != nil {
				return volume.Media, nil
			}
		}
		return nil, fmt.Errorf("the LVM group has no volume %q that can be read", key)
	case vssLayer:
		return openShadow(c.shadows, key)
	case partitionLayer:
		start, rest, err := splitKey(key)
		length, _, lengthErr := splitKey(rest)
		return disk.Section(c.media, start, length), cmp.Or(err, lengthErr)
	case ntfsLayer, extLayer, xfsLayer:
		number, stream, err := splitKey(key)
		if err != nil {
			return nil, err
		}
		if layer == ntfsLayer {
			return c.ntfs.OpenStream(number, stream)
		}
		return c.unix.OpenInode(uint64(number))
	}
	return c.media, nil
}

// splitKey takes the number from the start of a step's key.
func splitKey(key string) (number int64, rest string, err error) {
	first, rest, _ := strings.Cut(key, ":")
	parsed, err := strconv.ParseUint(first, 10, 62)
	if err != nil {
		return 0, "", fmt.Errorf("the address step %q is malformed", key)
	}
	return int64(parsed), rest, nil
}

// partitionsBeside gives all the partitions of the disk, if address is one of them.
func (o *Opener) partitionsBeside(base string, address []string) (all []disk.Media) {
	if len(address) < 2 || !strings.HasPrefix(address[len(address)-1], partitionLayer+":") {
		return nil
	}
	outer, err := o.container(base, address[:len(address)-1], partitionLayer)
	if err != nil {
		return nil
	}
	table, _ := partition.Read(outer.media) // the scan names what is wrong with it
	for _, p := range table.Partitions {
		all = append(all, disk.Section(outer.media, p.Start, p.Length))
	}
	return all
}

func (c *container) unlockBitLocker(source disk.Media) error {
	volume, err := bitlocker.Open(source)
	if err != nil {
		return err
	}
	c.method = volume.Method()
	if c.media, err = volume.Unlock(passwords()); c.media != nil || err != nil {
		return err
	}
	if ids := volume.RecoveryKeys(); len(ids) > 0 {
		return fmt.Errorf("the BitLocker volume is %w; its recovery key has the id %s", locked(), words.List(ids, 3))
	}
	return fmt.Errorf("the BitLocker volume is %w", locked())
}
