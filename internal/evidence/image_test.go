package evidence

import (
	"crypto/md5"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/partition"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/disktest"
)

func mediaMD5(t testing.TB, media disk.Media) string {
	t.Helper()
	sum := md5.New()
	_, err := io.Copy(sum, io.NewSectionReader(media, 0, media.Size()))
	mustDo(t, err)
	return fmt.Sprintf("%x", sum.Sum(nil))
}

var volumePrefix = regexp.MustCompile(`^(?:C|partition\d)/`)

// diskFacts reads an image into the fields of expected.tsv.
func diskFacts(t *testing.T, image string) map[string]string {
	base, address := filepath.Dir(image), []string{filepath.Base(image)}
	layer, err := recognise(opened(t, base, address), image)
	// One .dd is really a fixed VHD, whose footer md5sum took for media: it is compared as the raw file that md5sum saw.
	mustDo(t, err)
	if layer != rawDisk && filepath.Ext(image) != ".dd" {
		address = append(address, layer)
	}
	media := opened(t, base, address)
	table, err := partition.Read(media)
	mustDo(t, err)
	facts := map[string]string{"media_bytes": fmt.Sprint(media.Size()), "media_md5": mediaMD5(t, media), "partition_table": table.Scheme}
	if table.Scheme == "" {
		facts["partition_table"], table.Partitions = "none", []partition.Partition{{Length: media.Size()}}
	}
	var places []string
	for _, p := range table.Partitions {
		places = append(places, fmt.Sprintf("%d+%d", p.Start/512, p.Length/512))
		head, err := disk.Head(disk.Section(media, p.Start, p.Length))
		mustDo(t, err)
		facts[fmt.Sprint("user_files_and_streams@", p.Start/512)] = "0"
		facts[fmt.Sprint("fs@", p.Start/512)] = strings.Replace(disk.FileSystem(head), "ext", "Ext2", 1)
	}
	facts["partitions_start+length_sectors"] = strings.Join(places, " ")
	tree := scanned(t, image)
	facts["verify"] = "SUCCESS"
	if strings.Contains(fmt.Sprint(tree.Problems), "acquisition") {
		facts["verify"] = "FAILURE"
	}
	for _, c := range tree.Collections {
		counts := map[int64]int{}
		for name, sum := range reread(t, base, c) {
			file, start := fileAt(t, c, name), int64(0)
			_, _ = fmt.Sscanf(file.Address[len(file.Address)-2], "partition:%d", &start)
			name = volumePrefix.ReplaceAllString(name, "")
			if !file.Deleted && !strings.HasPrefix(name, "$") {
				counts[start]++
			}
			facts[fmt.Sprintf("sha256@%d:%s", start/512, name)] = sum
			facts[fmt.Sprint("user_files_and_streams@", start/512)] = strconv.Itoa(counts[start])
		}
	}
	return facts
}

func TestDisksAgreeWithTheReferenceTools(t *testing.T) {
	known := map[string]map[string]string{}
	for _, row := range corpus.Expected(t, "disk") {
		image := corpus.Path(t, row.Path)
		if known[row.Path] == nil {
			known[row.Path] = diskFacts(t, image)
		}
		facts := known[row.Path]
		if facts[row.Field] != row.Value {
			t.Errorf("%s %s: got %q, %s gives %q", row.Path, row.Field, facts[row.Field], row.Tool, row.Value)
		}
	}
}

func withoutMetafiles(sums map[string]string) map[string]string {
	maps.DeleteFunc(sums, func(name, _ string) bool { return strings.HasPrefix(name, "C/$") })
	return sums
}

func TestE01GivesTheFilesThatSleuthKitExtracts(t *testing.T) {
	image, out := corpus.Path(t, "formats/disk/derived/aptsim-mbr-ntfs.E01"), t.TempDir()
	runTool(t, "", "tsk_recover", "-a", "-o", "2048", image, filepath.Join(out, "C"))
	want := filesIn(t, out).hashes()
	tree := scanned(t, image)
	host := onlyHost(t, tree)
	if len(want) < 498 || len(tree.Items) != 3 {
		t.Fatalf("%d files extracted; items %v", len(want), tree.Items)
	}
	got := reread(t, tree.Base, host)
	mft, err := exec.Command(corpus.Tool(t, "icat"), "-o", "2048", image, "0").Output()
	mustDo(t, err)
	if got["C/$MFT"] != (fileSet{"": string(mft)}).hashes()[""] {
		t.Error("$MFT differs from icat's")
	}
	sameEntries(t, withoutMetafiles(got), withoutMetafiles(want))
	wantNote(t, host, "MD5 1c4404387dc387c785002ba4cb89c5ac matches")
}

func TestEveryImageFormatGivesTheSameFiles(t *testing.T) {
	raw := corpusDisk(t, "derived/gpt-ntfs.raw")
	source := filepath.Join(fileSet{"raw": raw}.write(t), "raw")
	reference := scanned(t, source)
	want := reread(t, reference.Base, onlyHost(t, reference))
	made := func(tool string, arguments ...string) fileSet {
		folder := t.TempDir()
		runTool(t, folder, tool, arguments...)
		return filesIn(t, folder)
	}
	qemu := func(format, options string) fileSet {
		return made("qemu-img", "convert", "-f", "raw", "-O", format, "-o", options, source, "disk.img")
	}
	acquired := func(format, compression string) fileSet {
		return made("ewfacquire", "-uq", "-f", format, "-c", compression, "-d", "sha1", "-S", "1MiB", "-t", "disk", source)
	}
	for name, set := range map[string]fileSet{
		"fixed VHD":            qemu("vpc", "subformat=fixed"),
		"dynamic VHD":          qemu("vpc", "subformat=dynamic"),
		"VHDX":                 qemu("vhdx", "block_size=1M"),
		"sparse VMDK":          qemu("vmdk", "subformat=monolithicSparse"),
		"streamed VMDK":        qemu("vmdk", "subformat=streamOptimized"),
		"flat VMDK":            qemu("vmdk", "subformat=monolithicFlat"),
		"VMDK in extents":      qemu("vmdk", "subformat=twoGbMaxExtentSparse"),
		"qcow2":                qemu("qcow2", "compat=0.10"),
		"qcow2 in subclusters": qemu("qcow2", "extended_l2=on"),
		"deflated qcow2":       made("qemu-img", "convert", "-c", "-f", "raw", "-O", "qcow2", source, "disk.img"),
		"zstd qcow2":           made("qemu-img", "convert", "-c", "-f", "raw", "-O", "qcow2", "-o", "compression_type=zstd", source, "disk.img"),
		"uncompressed E01":     acquired("encase6", "none"),
		"upper-case E01":       acquired("encase5", "none").renamed(strings.ToUpper),
		"lower-case E01":       acquired("ftk", "none").renamed(strings.ToLower),
		"EnCase 1":             acquired("encase1", "fast"),
		"SMART":                acquired("smart", "none"),
		"split raw":            {"d.001": raw[:2<<20], "D.002": raw[2<<20 : 4<<20], "d.003": raw[4<<20:]},
		"split raw by letters": {"d.aa": raw[:1<<20], "d.ab": raw[1<<20:]},
		"gzipped raw":          {"d.dd.gz": gzipped(t, raw)},
	} {
		t.Run(name, func(t *testing.T) {
			for _, form := range []fileSet{set, {"all.zip": set.under("export").zip(t, 8)}} {
				tree := scanned(t, form.write(t))
				sameEntries(t, reread(t, form.write(t), onlyHost(t, tree)), want)
				if name == "uncompressed E01" {
					wantNote(t, tree.Collections[0], fmt.Sprintf("SHA-1 %x matches", sha1.Sum([]byte(raw))))
				}
			}
		})
	}
}

// ntfsVolume makes a volume with ntfs-3g's tools, which cannot make folders.
func ntfsVolume(t testing.TB, size int64, files fileSet, options ...string) string {
	image := filepath.Join(fileSet{"volume": ""}.write(t), "volume")
	mustDo(t, os.Truncate(image, size))
	runTool(t, "", "mkntfs", append(options, "-FfQq", image)...)
	for _, name := range files.names() {
		target, stream, _ := strings.Cut(name, ":")
		arguments := []string{image, filepath.Join(fileSet{"in": files[name]}.write(t), "in"), target}
		if stream != "" {
			arguments = append(arguments, "-N", stream)
		}
		runTool(t, "", "ntfscp", arguments...)
	}
	return image
}

func TestCompressedFilesAndStreams(t *testing.T) {
	text := strings.Repeat("a line of text\n", 9000)
	files := fileSet{
		"mixed": text + strings.Repeat("\x00", 300_000) + noise(140_000) + text,
		"small": "resident", "small:Zone.Identifier": "[ZoneTransfer]",
	}
	for _, options := range [][]string{{"-C"}, {"-C", "-c", "512"}, {"-s", "4096"}, {"-c", "131072"}} {
		tree := scanned(t, ntfsVolume(t, 16<<20, files, options...))
		got := reread(t, tree.Base, onlyHost(t, tree))
		maps.DeleteFunc(got, func(name, _ string) bool { return name[0] == '$' })
		sameEntries(t, got, files.hashes())
	}
}

// deleteEntry frees a file's MFT entry as Windows does, and leaves its clusters marked as used.
func deleteEntry(t *testing.T, volume []byte, c *Collection, name string) {
	address := fileAt(t, c, name).Address
	entry, err := strconv.Atoi(strings.TrimPrefix(address[len(address)-1], "ntfs:"))
	mustDo(t, err)
	record := volume[int(binary.LittleEndian.Uint64(volume[48:]))*4096+entry*1024:]
	record[16]++
	record[22] = 0
}

func TestDeletedFilesAreMarkedUnlessTheirClustersWereReused(t *testing.T) {
	image := ntfsVolume(t, 8<<20, fileSet{"note.txt": "deleted", "reused.bin": noise(9000), "kept": "live"})
	before, volume := onlyHost(t, scanned(t, image)), []byte(contentOf(t, image))
	deleteEntry(t, volume, before, "note.txt")
	deleteEntry(t, volume, before, "reused.bin")
	tree := scanned(t, fileSet{"volume": string(volume)}.write(t))
	host := onlyHost(t, tree)
	sums := reread(t, tree.Base, host)
	deletedSum := (fileSet{"": "deleted"}).hashes()[""]
	if !fileAt(t, host, "note.txt").Deleted || fileAt(t, host, "kept").Deleted || sums["note.txt"] != deletedSum || sums["reused.bin"] != "" {
		t.Errorf("got %v", outline(tree))
	}
	wantNote(t, host, "clusters were reused: reused.bin")
}

// countingItems is an OpenItem that adds up the bytes read.
func countingItems(total *int64) func(base, item string) (Reader, error) {
	return func(base, item string) (Reader, error) {
		file, err := OpenFile(base, item)
		if err != nil {
			return nil, err
		}
		return view{countedMedia{file, total}, file.Close}, nil
	}
}

type countedMedia struct {
	Reader
	total *int64
}

func (c countedMedia) ReadAt(p []byte, offset int64) (int, error) {
	*c.total += int64(len(p))
	return c.Reader.ReadAt(p, offset)
}

func TestHugeSparseImageAndJournalAreOpenedWithoutReadingHoles(t *testing.T) {
	image := ntfsVolume(t, 100<<30, fileSet{"$Extend/$UsnJrnl": "", "$Extend/$UsnJrnl:$J": noise(8192)})
	address := fileAt(t, onlyHost(t, scanned(t, image)), "$Extend/$UsnJrnl:$J").Address
	runTool(t, "", "ntfstruncate", image, strings.Split(address[1], ":")[1], "0x80", "$J", fmt.Sprint(10<<30))
	var read int64
	o := Opener{OpenItem: countingItems(&read)}
	defer o.Close()
	tree, err := o.Scan(t.Context(), image)
	mustDo(t, err)
	journal, err := o.Open(tree.Base, address)
	mustDo(t, err)
	start, end := disk.NextData(journal, 0)
	next, _ := disk.NextData(journal, end)
	if journal.Size() != 10<<30 || start != 0 || end != 8192 || next != journal.Size() || read > 8<<20 {
		t.Errorf("size %d, data %d to %d then %d, after reading %d bytes", journal.Size(), start, end, next, read)
	}
	if start, _ := disk.NextData(opened(t, tree.Base, address[:1]), 90<<30); start < 99<<30 {
		t.Errorf("the image's own hole was not found: data at %d", start)
	}
}

// mbrDisk lays volumes end to end. A type of 0xef makes an EFI partition.
func mbrDisk(types []byte, volumes ...string) string {
	image := make([]byte, 512)
	image[510], image[511] = 0x55, 0xaa
	for i, volume := range volumes {
		image[446+16*i+4] = types[i]
		binary.LittleEndian.PutUint32(image[446+16*i+8:], uint32(len(image)/512))
		binary.LittleEndian.PutUint32(image[446+16*i+12:], uint32(len(volume)/512))
		image = append(image, volume...)
	}
	return string(image)
}

func bootSector(offset int, magic string) string {
	volume := make([]byte, 128<<10)
	copy(volume[offset:], magic)
	copy(volume[510:], "\x55\xaa")
	return string(volume)
}

// ntfsImage makes a volume with folders.
func ntfsImage(t testing.TB, size int64, files fileSet) string {
	return disktest.NTFS(t, files.write(t), size)
}

func ntfsOf(t testing.TB, files fileSet) string { return contentOf(t, ntfsImage(t, 4<<20, files)) }

func userPaths(tree *Tree) map[string]string {
	for _, c := range tree.Collections {
		c.Files = slices.DeleteFunc(c.Files, func(f *File) bool { return strings.Contains(f.Path, "$") })
	}
	return outline(tree)
}

func TestPartitionsOfOneHostAreOneCollection(t *testing.T) {
	system := ntfsOf(t, fileSet{"Windows/System32/a": "a", "Users/u/Downloads/x.zip": "PK\x03\x04cut"})
	data, efi, locked := ntfsOf(t, fileSet{"share/b": "b"}), bootSector(82, "FAT32"), bootSector(3, "-FVE-FS-")
	tree := scanned(t, fileSet{
		"one.dd":  mbrDisk([]byte{0xef, 7, 7, 7}, efi, data, system, locked),
		"dual.dd": mbrDisk([]byte{7, 7}, system, system),
		"efi.dd":  mbrDisk([]byte{0xef}, efi),
	}.write(t))
	windows := "host: C/Users/u/Downloads/x.zip C/Windows/System32/a"
	sameEntries(t, userPaths(tree), map[string]string{
		"one.dd": windows + " partition2/share/b", "dual.dd": windows, "dual.dd/partition2": windows,
	})
	wantMessage(t, tree.Skipped, "one.dd/partition1", "EFI system partition")
	wantMessage(t, tree.Problems, "one.dd/partition4", "BitLocker")
	wantMessage(t, tree.Problems, "efi.dd/partition1", "FAT")
	if len(tree.Problems) != 2 {
		t.Errorf("problems: %v", tree.Problems)
	}
}

func TestZippedKapeVHDXLeavesOutItsOwnMFT(t *testing.T) {
	files := fileSet{"C/$MFT": "the host's", "C/Windows/Prefetch/A.pf": "a", "2024_CopyLog.csv": "log"}
	folder := fileSet{"raw": mbrDisk([]byte{7}, ntfsOf(t, files))}.write(t)
	runTool(t, folder, "qemu-img", "convert", "-f", "raw", "-O", "vhdx", "-o", "block_size=1M", "raw", "k.vhdx")
	tree := scanned(t, fileSet{"k.zip": fileSet{"k.vhdx": contentOf(t, filepath.Join(folder, "k.vhdx"))}.zip(t, 8)}.write(t))
	host := onlyHost(t, tree)
	sameEntries(t, reread(t, tree.Base, host), files.hashes())
	if layers := fileAt(t, host, "C/$MFT").Layers; !slices.Equal(layers, []string{"zip", "vhdx", "partition", "ntfs"}) {
		t.Errorf("layers %v", layers)
	}
}

func TestHostsCopiedToADataDiskStayApart(t *testing.T) {
	cases := fileSet{"cases/x/C/Windows/Prefetch/X.pf": "x", "cases/y/C/Windows/Prefetch/Y.pf": "y", "readme": "r"}
	tree := scanned(t, fileSet{"usb.dd": ntfsOf(t, cases)}.write(t))
	sameEntries(t, userPaths(tree), map[string]string{"usb.dd": "host: readme",
		"usb.dd/cases/x": "host: C/Windows/Prefetch/X.pf", "usb.dd/cases/y": "host: C/Windows/Prefetch/Y.pf"})
}

// Cases store addresses, so these must open in every later release.
func TestStoredAddressesStillOpen(t *testing.T) {
	packed := gzipped(t, fileSet{"d.001": "x", "d.002": "y", "f": "z", "f.idx": `{"original_offset":2,"file_length":1}`}.tar(t))
	base := fileSet{"a.zip": fileSet{"b.tgz": packed}.zip(t, 8),
		"host.vhdx": corpusDisk(t, "ntfs.vhdx"), "v.E01": corpusDisk(t, "ntfs.E01")}.write(t)
	for address, want := range map[string]string{
		"a.zip zip:0:b.tgz gzip tar:0:d.001 split":          "xy",
		"a.zip zip:0:b.tgz gzip tar:2:f sparse:tar:3:f.idx": "\x00\x00z",
		"host.vhdx vhdx partition:65536:3145728 ntfs:0":     "FILE0",
		"v.E01 e01 ntfs:46:goodbye.txt":                     "Goodbye",
	} {
		if head, err := disk.Head(opened(t, base, strings.Fields(address))); err != nil || !strings.HasPrefix(string(head), want) {
			t.Errorf("%s: %.20q, %v", address, head, err)
		}
	}
}
