package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/ntfs"
)

// diskVolume is a file system that was read.
type diskVolume struct {
	label string // "partition2", "vg-root", or "" on a disk without a table
	top   *dirNode
	// shadows has a folder for each shadow copy.
	shadows dirNode
	notes   []string
	// devices is what an fstab may call it. Only a Linux file system has any.
	devices []string
}

// diskReader gathers the volumes of one disk.
type diskReader struct {
	*scanner
	at      place
	volumes []diskVolume
	// services is the volumes that cannot be read and hold no user's data.
	services []Problem
	groups   map[string]bool // of LVM, by id
}

var errSwap = disk.Faultf("search it with a carving tool", "swap space, which holds no files")

func fileSystemFault(kind string) error {
	switch kind {
	case disk.Swap:
		return errSwap
	case disk.LUKS:
		return disk.Faultf("unlock it with cryptsetup, and give an image of the result", "the volume is encrypted with LUKS")
	case "":
		return disk.Faultf("if another tool can unlock or mount it, give the mounted folder",
			"no file system is recognised: it is empty, encrypted or damaged")
	}
	return disk.Faultf("mount it read-only and give the folder", "the %s file system is not supported", kind)
}

// try reads a partition or a logical volume, and names it if that fails. service is its purpose if that is not to hold data.
func (d *diskReader) try(file *File, volume diskVolume, service string) {
	name := joinPath(d.at.name, volume.label)
	switch err := d.read(file, volume); {
	case err == nil:
	case errors.Is(err, errSwap):
		d.services = append(d.services, Explain(name, err))
	case service != "":
		d.services = append(d.services, Explain(name, fmt.Errorf("%s partition: %w", service, err)))
	default:
		d.problem(name, err)
	}
}

// read adds the file systems in file. volume is what the layers around them have told.
func (d *diskReader) read(file *File, volume diskVolume) (err error) {
	defer recoverAsDamage(&err)
	if len(file.Layers) >= maxLayers {
		return errTooDeep
	}
	head, err := d.readStart(d.tree.Base, file.Address, disk.HeadSize)
	if err != nil {
		return err
	}
	volume.top = &dirNode{}
	switch kind := disk.FileSystem(head); kind {
	case disk.BitLocker:
		return d.readBitLocker(file, volume)
	case disk.LVM:
		return d.readGroup(file)
	case disk.NTFS:
		err = d.readNTFS(file, &volume)
	case disk.Ext:
		err = d.readUnix(file, extLayer, &volume)
	case disk.XFS:
		err = d.readUnix(file, xfsLayer, &volume)
	default:
		err = fileSystemFault(kind)
	}
	if err == nil {
		d.volumes = append(d.volumes, volume)
	}
	return err
}

func (d *diskReader) readBitLocker(file *File, volume diskVolume) error {
	opened, err := d.container(d.tree.Base, file.Address, bitLockerLayer)
	if err != nil {
		return err
	}
	volume.note("%s was decrypted: BitLocker, %s", volume.name(), opened.method)
	return d.read(file.inner(bitLockerLayer, bitLockerLayer, opened.media.Size()), volume)
}

func (d *diskReader) readGroup(file *File) error {
	opened, err := d.container(d.tree.Base, file.Address, lvmLayer)
	if err != nil || d.groups[opened.group.ID] {
		return err
	}
	group := opened.group
	d.groups[group.ID] = true
	if len(group.Volumes) == 0 {
		return disk.Faultf("vgcfgrestore on a copy can bring back deleted ones", "the LVM group %s has no volumes", group.Name)
	}
	for _, logical := range group.Volumes {
		mapped := strings.ReplaceAll(group.Name, "-", "--") + "-" + strings.ReplaceAll(logical.Name, "-", "--")
		volume := diskVolume{label: mapped, devices: []string{"/dev/mapper/" + mapped, "/dev/" + group.Name + "/" + logical.Name}}
		if logical.Err != nil {
			d.problem(joinPath(d.at.name, mapped), logical.Err)
		}
		if logical.Media != nil {
			d.try(file.inner(lvmLayer, lvmLayer+":"+logical.Name, logical.Media.Size()), volume, "")
		}
	}
	return nil
}

func (v *diskVolume) name() string { return cmp.Or(v.label, "the volume") }

func (v *diskVolume) note(format string, values ...any) {
	v.notes = withStep(v.notes, fmt.Sprintf(format, values...))
}

func (v *diskVolume) noteLeftOut(byReason map[string][]string) {
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		v.note("left out of %s, as %s: %s", v.name(), reason, words.List(byReason[reason], 3))
	}
}

// checkListing names what is wrong with a file system that was listed. It gives an error only if there is nothing to go on with.
func (d *diskReader) checkListing(volume *diskVolume, missing int64, files int, err error) error {
	name := joinPath(d.at.name, volume.label)
	if missing > 0 {
		d.problem(name, disk.Faultf(cutShortHint, "the image is cut short: it ends %d bytes before the file system does", missing))
	}
	if err != nil && files > 0 {
		d.problem(name, err)
		return nil
	}
	return err
}

func (d *diskReader) readNTFS(file *File, volume *diskVolume) error {
	opened, err := d.container(d.tree.Base, file.Address, ntfsLayer)
	if err != nil {
		return err
	}
	streams, err := opened.ntfs.List(d.ctx)
	if len(streams) == 0 {
		err = cmp.Or(err, errors.New("the NTFS volume lists no files"))
	}
	if err := d.checkListing(volume, opened.ntfs.Size()-file.Size, len(streams), err); err != nil {
		return err
	}
	layers, leftOut := withStep(file.Layers, ntfsLayer), map[string][]string{}
	for _, stream := range streams {
		if stream.Unreadable != "" {
			leftOut[stream.Unreadable] = append(leftOut[stream.Unreadable], stream.Path)
		} else {
			volume.top.place(ntfsFile(file, layers, stream))
		}
	}
	volume.noteLeftOut(leftOut)
	d.readShadows(file, streams, volume)
	return nil
}

func ntfsFile(volume *File, layers []string, stream ntfs.File) *File {
	step := ntfsLayer + ":" + strconv.FormatInt(stream.Entry, 10)
	if stream.Stream != "" {
		step += ":" + stream.Stream
	}
	return &File{Path: stream.Path, Size: stream.Size, Layers: layers, Address: withStep(volume.Address, step), Deleted: stream.Deleted}
}

func (d *diskReader) readUnix(file *File, layer string, volume *diskVolume) error {
	opened, err := d.container(d.tree.Base, file.Address, layer)
	if err != nil {
		return err
	}
	system := opened.unix
	entries, err := system.List(d.ctx)
	if err := d.checkListing(volume, system.Size-file.Size, len(entries), err); err != nil {
		return err
	}
	volume.devices = append(volume.devices, "UUID="+system.UUID, "/dev/disk/by-uuid/"+system.UUID, "LABEL="+system.Label)
	if system.Dirty {
		volume.note("%s was not unmounted, and its journal is not replayed: its last changes may be missing", volume.name())
	}
	layers := withStep(file.Layers, layer)
	var encrypted []string
	for _, entry := range entries {
		switch {
		case entry.Kind == fs.ModeSymlink:
			d.skipLink(joinPath(joinPath(d.at.name, volume.label), entry.Path), entry.Target)
		case entry.Encrypted:
			encrypted = append(encrypted, entry.Path)
		case entry.Kind.IsRegular():
			address := withStep(file.Address, layer+":"+strconv.FormatUint(entry.Inode, 10))
			volume.top.place(&File{Path: entry.Path, Size: entry.Size, Modified: entry.Modified, Layers: layers, Address: address})
		}
	}
	if len(encrypted) > 0 {
		volume.noteLeftOut(map[string][]string{"files and folders encrypted with fscrypt": encrypted})
	}
	return nil
}

func (v diskVolume) isLinux() bool {
	return len(v.devices) > 0 && v.top.isLinuxRoot() && !v.top.hasWindows() && !v.top.holdsCollection()
}

// mountLinux moves the files of each volume that a Linux root's fstab names to where it was mounted, and gives the other volumes.
func (s *scanner) mountLinux(volumes []diskVolume) (left []diskVolume) {
	mounted := map[int]bool{}
	for r := range volumes {
		root := &volumes[r]
		if !root.isLinux() || mounted[r] {
			continue
		}
		for device, folder := range s.readFstab(root.top) {
			i := slices.IndexFunc(volumes, func(v diskVolume) bool { return slices.Contains(v.devices, device) })
			if i < 0 || i == r || mounted[i] || folder == "" {
				continue
			}
			mounted[i] = true
			root.notes = slices.Concat(root.notes, volumes[i].notes)
			root.note("%s is shown at /%s, where etc/fstab mounts it", volumes[i].name(), folder)
			volumes[i].top.each(folder, func(path string, dir *dirNode) {
				for _, file := range dir.files {
					file.Path = joinPath(path, file.Path)
					root.top.place(file)
				}
			})
		}
	}
	for i, v := range volumes {
		if !mounted[i] {
			left = append(left, v)
		}
	}
	return left
}

// readFstab gives each device with its folder. Without the file, other volumes only keep their own names.
func (s *scanner) readFstab(root *dirNode) iter.Seq2[string, string] {
	var content []byte
	if etc := root.folders["etc"]; etc != nil {
		if fstab := slice.Find(etc.files, func(f *File) bool { return f.Path == "fstab" }); fstab != nil {
			content, _ = s.readSidecar(fstab, 1<<20)
		}
	}
	return func(yield func(device, folder string) bool) {
		for line := range strings.Lines(string(content)) {
			fields := strings.Fields(strings.ReplaceAll(line, `"`, ""))
			if len(fields) > 1 && strings.HasPrefix(fields[1], "/") && !yield(fields[0], cleanMemberName(fields[1])) {
				return
			}
		}
	}
}
