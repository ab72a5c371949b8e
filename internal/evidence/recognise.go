package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/ewf"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/partition"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/qcow2"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vhd"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vhdx"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vmdk"
	"github.com/daubert-dfir/daubert/internal/format/unpack"
)

// What recognise calls things that are no layer of an address.
const (
	ordinaryFile = ""
	rawDisk      = "raw"
	laterSegment = "later E01 segment"
	earlierPart  = "earlier part of a spanned zip"
	vmdkList     = "VMDK descriptor"
)

// minDiskSize keeps a copied boot sector or MBR from passing for a disk.
const minDiskSize = 64 << 10

const unpackOtherHint = "unpack it and give the folder"

var unsupportedContainers = []struct {
	offset            int
	magic, name, hint string
}{
	{0, "Rar!\x1a\x07", "RAR archives", unpackOtherHint},
	{0, "MSWIM\x00\x00\x00", "WIM images", unpackOtherHint},
	{64, "\x7f\x10\xda\xbe", "VDI images", disk.ConvertHint},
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
	containerExtensions = strings.Fields(".zip .7z .tar .e01 .vhd .vhdx .vmdk .qcow2")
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
	case zipPartSuffix.MatchString(name):
		return earlierPart, nil
	case extension == ".zip" && zipParts(file) > 1:
		return spannedLayer, nil
	case unpack.Named(layer) != nil:
		return recogniseCompressed(file, unpack.Named(layer), name)
	case file.Size() > minDiskSize && layer == ordinaryFile && disk.IsZero(head[:512]) && partition.Remains(file):
		return rawDisk, nil
	case (layer == rawDisk || extension == ".vhd") && vhd.HasFooter(file):
		return vhdLayer, nil
	case layer == ordinaryFile && err == nil && isNamedAsContainer(name):
		return "", disk.Faultf("check that it was copied whole and is not encrypted",
			"it is named as an archive or image, but its content is not of that format")
	}
	return layer, err
}

func isNamedAsContainer(name string) bool {
	name = firstPiece.ReplaceAllString(name, "")
	return (slices.Contains(containerExtensions, path.Ext(name)) || packedTarName.MatchString(name)) && !keepsAnothersName(name)
}

// keepsAnothersName matches the recycle bin's index files and macOS's metadata files.
func keepsAnothersName(name string) bool {
	return strings.HasPrefix(name, "$i") || strings.HasPrefix(name, "._")
}

func recogniseHead(head []byte, size int64) (string, error) {
	at := func(offset int, magic string) bool { return disk.HasMagic(head, offset, magic) }
	switch {
	case at(0, zipMagic), at(0, zipEndMagic), at(0, zipSpanMagic+zipMagic), at(0, "PK00"+zipMagic):
		return zipLayer, nil
	case at(0, sevenZipMagic):
		return sevenZipLayer, nil
	case unpack.Recognise(head) != nil:
		return unpack.Recognise(head).Name, nil
	case at(0, qcow2.Magic):
		return qcow2Layer, nil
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
