package evidence

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/ewf"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/partition"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vhd"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vhdx"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vmdk"
)

// What recognise calls things that are no layer of an address.
const (
	ordinaryFile = ""
	rawDisk      = "raw"
	laterSegment = "later E01 segment"
	vmdkList     = "VMDK descriptor"
)

// minDiskSize keeps a copied boot sector or MBR from passing for a disk.
const minDiskSize = 64 << 10

const (
	unpackOtherHint = "unpack it and give the folder"
	convertHint     = "convert it with qemu-img convert -O raw"
)

var unsupportedContainers = []struct {
	offset            int
	magic, name, hint string
}{
	{0, "7z\xbc\xaf\x27\x1c", "7z archives", unpackOtherHint},
	{0, "Rar!\x1a\x07", "RAR archives", unpackOtherHint},
	{0, "\xfd7zXZ\x00", "xz files", unpackOtherHint},
	{4, "1AY&SY", "bzip2 files", unpackOtherHint},
	{0, "\x28\xb5\x2f\xfd", "Zstandard files", unpackOtherHint},
	{0, "MSWIM\x00\x00\x00", "WIM images", unpackOtherHint},
	{0, "PK\x07\x08", "spanned zips", "join it with zip -s 0 --out"},
	{0, "QFI\xfb", "qcow2 images", convertHint},
	{64, "\x7f\x10\xda\xbe", "VDI images", convertHint},
	{0, "COWD\x01", "ESX snapshot extents", "consolidate the snapshots on a copy"},
	{0, "EVF2\x0d\x0a\x81", "Ex01 images", "convert it to E01 or raw with ewfexport"},
	{0, "LVF\x09\x0d\x0a\xff", "L01 logical images", "export its files with ewfexport -f files"},
	{0, "LEF2\x0d\x0a\x81", "Lx01 logical images", "export its files with EnCase"},
	{0, "ADSEGMENTEDFILE", "AD1 logical images", "export its files with FTK Imager"},
	{0, "ADCRYPT", "AD-encrypted images", "decrypt it with FTK Imager"},
	{0, "AFF10\x0d\x0a", "AFF images", "convert it to raw with affconvert"},
}

var (
	documentExtensions = strings.Fields(".docx .docm .dotx .dotm .xlsx .xlsm .xlsb .xltx .xlam .pptx .pptm .vsdx " +
		".odt .ods .odp .epub .jar .war .apk .appx .msix .nupkg .xpi .whl .xps")
	containerExtensions = strings.Fields(".zip .tar .tgz .e01 .vhd .vhdx .vmdk")
)

// recognise names the layer that file is, by its content. Its error says why a container cannot be read.
func recognise(file disk.Media, name string) (string, error) {
	head, err := disk.Head(file)
	if err != nil {
		return "", err
	}
	name = strings.ToLower(path.Base(name))
	extension := path.Ext(name)
	if slices.Contains(documentExtensions, extension) || name == "$boot" {
		return ordinaryFile, nil
	}
	layer, err := recogniseHead(head, file.Size())
	switch {
	case layer == gzipLayer:
		return recogniseGzip(file, name)
	case (layer == rawDisk || extension == ".vhd") && vhd.HasFooter(file):
		return vhdLayer, nil
	case layer == ordinaryFile && err == nil && slices.Contains(containerExtensions, extension) && !keepsAnothersName(name):
		return "", disk.Faultf("check that it was copied whole and is not encrypted",
			"it is named %s, but its content is not of that format", extension)
	}
	return layer, err
}

// keepsAnothersName matches the recycle bin's index files and macOS's metadata files.
func keepsAnothersName(name string) bool {
	return strings.HasPrefix(name, "$i") || strings.HasPrefix(name, "._")
}

func recogniseHead(head []byte, size int64) (string, error) {
	at := func(offset int, magic string) bool { return disk.HasMagic(head, offset, magic) }
	switch {
	case at(0, zipMagic), at(0, "PK\x05\x06"):
		return zipLayer, nil
	case at(0, "\x1f\x8b\x08"):
		return gzipLayer, nil
	case ewf.SegmentNumber(head) == 1:
		return e01Layer, nil
	case ewf.SegmentNumber(head) > 1:
		return laterSegment, nil
	case at(0, vhdx.Magic):
		return vhdxLayer, nil
	case at(0, vhd.Magic):
		return vhdLayer, nil
	case at(0, vmdk.Magic):
		return vmdkLayer, nil
	case vmdk.IsDescriptor(head):
		return vmdkList, nil
	case at(257, "ustar\x00"), at(257, "ustar  \x00"):
		return tarLayer, nil
	}
	for _, other := range unsupportedContainers {
		if at(other.offset, other.magic) {
			return "", disk.Faultf(other.hint, "%s are not supported", other.name)
		}
	}
	if size > minDiskSize && (disk.FileSystem(head) != "" || partition.Starts(head)) {
		return rawDisk, nil
	}
	return ordinaryFile, nil
}

// recogniseGzip opens only what holds a container. A rotated log stays as it is, for its parser.
func recogniseGzip(file disk.Media, name string) (string, error) {
	var head []byte
	if content, err := gunzip(file); err == nil {
		head, _ = io.ReadAll(io.LimitReader(content, disk.HeadSize)) // damage shows when the file is read
	}
	layer, err := recogniseHead(head, disk.MaxSize)
	if layer != ordinaryFile || strings.HasSuffix(name, ".tar.gz") || strings.HasSuffix(name, ".tgz") {
		return gzipLayer, nil
	}
	return ordinaryFile, err
}
