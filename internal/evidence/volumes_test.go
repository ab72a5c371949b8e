package evidence

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/disktest"
)

func extOf(t testing.TB, files fileSet, options ...string) string {
	return contentOf(t, disktest.Ext(t, files.write(t), 2<<20, options...))
}

// manyFiles has folders of every size: within an inode, of one block, and with an index.
func manyFiles() fileSet {
	files := packedHost.with(fileSet{"etc/tiny": strings.Repeat("i", 100)})
	for folder, count := range map[string]int{"few": 4, "some": 30, "many": 700} {
		for i := range count {
			files[fmt.Sprintf("srv/%s/%03d-%s", folder, i, strings.Repeat("n", count/12))] = fmt.Sprint(i)
		}
	}
	return files
}

func TestLinuxFileSystemsGiveTheFilesThatWentIn(t *testing.T) {
	files := manyFiles()
	folder := files.write(t)
	// Holes between its blocks give it more extents than its inode has room for.
	holes, err := os.Create(filepath.Join(folder, "var/log/lastlog"))
	mustDo(t, err)
	for at := int64(0); at < 4<<20; at += 8192 {
		_, err = holes.WriteAt([]byte(fmt.Sprint(at)), at)
		mustDo(t, err)
	}
	mustDo(t, holes.Close())
	files["var/log/lastlog"] = contentOf(t, holes.Name())
	images := map[string]string{
		"XFS":            disktest.XFS(t, folder),
		"XFS, small":     disktest.XFS(t, folder, "-b", "size=1024", "-n", "size=4096", "-m", "bigtime=0"),
		"XFS, wide":      disktest.XFS(t, folder, "-i", "nrext64=1"),
		"XFS, version 4": disktest.XFS(t, folder, "-m", "crc=0", "-n", "ftype=0"),
	}
	mustDo(t, os.Symlink("/dev/null", filepath.Join(folder, "var/log/secure")))
	for name, options := range map[string]string{
		"ext4": "-b 4096", "ext2": "-b 1024 -O none,sparse_super", "grown": "-b 1024 -g 256 -O meta_bg,^resize_inode,^has_journal",
		"clustered": "-b 1024 -O bigalloc -C 4096", "64 KiB blocks": "-b 65536 -O ^has_journal,inline_data,^metadata_csum",
	} {
		images[name] = disktest.Ext(t, folder, 24<<20, append(strings.Fields(options), "-N", "900")...)
	}
	runTool(t, "", "e2fsck", "-fyD", images["ext4"]) // adds the folders' indexes
	for name, image := range images {
		t.Run(name, func(t *testing.T) {
			tree := scanned(t, image)
			host := onlyHost(t, tree)
			sameEntries(t, reread(t, tree.Base, host), files.hashes())
			if modified := fileAt(t, host, "var/log/syslog").Modified; modified.Sub(tree.Items[0].ModTime).Abs().Hours() > 1 {
				t.Errorf("modified at %s", modified)
			}
			if !strings.HasPrefix(name, "XFS") {
				wantMessage(t, tree.Skipped, "volume.img/var/log/secure", "symbolic link")
			}
		})
	}
}

// A file system has no checksums over what its files hold, so all but that is zeroed, a sector at a time.
func TestAZeroedOrCutFileSystemGivesTheSameFilesOrIsReported(t *testing.T) {
	const content = "content of a file"
	files := fileSet{}
	for i := range 40 {
		files[fmt.Sprintf("var/log/%d/file-with-a-long-name-%d", i%2, i)] = strings.Repeat(content, 120)
	}
	folder := files.write(t)
	for name, image := range map[string]string{
		"ext4": disktest.Ext(t, folder, 10<<20, "-b", "1024"), "XFS": disktest.XFS(t, folder), "NTFS": disktest.NTFS(t, folder, 2<<20),
	} {
		t.Run(name, func(t *testing.T) {
			file, err := os.OpenFile(image, os.O_RDWR, 0)
			mustDo(t, err)
			defer file.Close()
			check := func(harm string) {
				got, reported := readAll(t, image)
				maps.DeleteFunc(got, func(name, _ string) bool { return strings.Contains(name, "$") })
				if !reported && !maps.Equal(got, files.hashes()) {
					t.Errorf("%s: the files changed, and nothing was said", harm)
				}
			}
			places := sectorsRead(t, image)
			for i, at := range places {
				sector := make([]byte, 512)
				mustDo(t, disk.Fill(file, sector, at))
				if disk.IsZero(sector) || bytes.Contains(sector, []byte(content)) || i%(len(places)/100+1) != 0 {
					continue
				}
				_, err = file.WriteAt(make([]byte, 512), at)
				mustDo(t, err)
				check(fmt.Sprint("zeroed at ", at))
				_, err = file.WriteAt(sector, at)
				mustDo(t, err)
			}
			mustDo(t, file.Truncate(1<<20))
			wantMessage(t, scanned(t, image).Problems, "volume.img", "cut short")
		})
	}
}

// sectorsRead gives the offsets of the sectors that a scan reads.
func sectorsRead(t *testing.T, image string) []int64 {
	seen := map[int64]bool{}
	o := Opener{OpenItem: func(base, item string) (Reader, error) {
		reader, err := OpenFile(base, item)
		return watched{reader, seen}, err
	}}
	defer o.Close()
	_, err := o.Scan(t.Context(), image)
	mustDo(t, err)
	return slices.Sorted(maps.Keys(seen))
}

type watched struct {
	Reader
	seen map[int64]bool
}

func (w watched) ReadAt(p []byte, offset int64) (int, error) {
	for at := offset &^ 511; at < offset+int64(len(p)); at += 512 {
		w.seen[at] = true
	}
	return w.Reader.ReadAt(p, offset)
}

func TestADamagedFolderCostsOnlyItsFiles(t *testing.T) {
	image := []byte(extOf(t, packedHost, "-b", "1024"))
	clear(image[bytes.Index(image, []byte(".bash_history"))&^1023:][:1024])
	tree := wantRefusal(t, fileSet{"d.dd": string(image)}, "d.dd", "the first is /home/a")
	if got := outline(tree)["d.dd"]; !strings.Contains(got, "var/log/auth.log") {
		t.Errorf("got %s", got)
	}
}

func TestALinuxHostIsPutTogetherByItsFstab(t *testing.T) {
	const fstab = "# /dev/vg/spare /old ext4\n/dev/mapper/vg-root / ext4\n/dev/mapper/vg-var--log /var/log ext4\nLABEL=\"homes\" /home ext4\n"
	first, second := disktest.LVM(map[string][]byte{
		"root": []byte(extOf(t, fileSet{"etc/fstab": fstab, "etc/passwd": "root"})), "var-log": []byte(extOf(t, fileSet{"auth.log": noise(1300 << 10)}, "-O", "^has_journal")),
		"spare": []byte(extOf(t, fileSet{"old": "o"})), "swap": []byte(bootSector(4086, "SWAPSPACE2") + bootSector(0, "")),
	})
	homes := extOf(t, fileSet{"a/.bash_history": "h"}, "-L", "homes")
	other := extOf(t, fileSet{"etc/passwd": "another"})
	tree := scanned(t, fileSet{"d.dd": mbrDisk([]byte{0x83, 0x8e, 0x8e, 0x83}, homes, string(first), string(second), other)}.write(t))
	sameEntries(t, outline(tree), map[string]string{
		"d.dd": "host: etc/fstab etc/passwd home/a/.bash_history var/log/auth.log vg-spare/old", "d.dd/partition4": "host: etc/passwd",
	})
	wantMessage(t, tree.Skipped, "d.dd/vg-swap", "swap")
	want := fileSet{"": noise(1300 << 10)}.hashes()[""]
	if len(tree.Problems) > 0 || reread(t, tree.Base, tree.Collections[0])["var/log/auth.log"] != want {
		t.Errorf("the striped volume was misread; problems: %v", tree.Problems)
	}

	wantRefusal(t, fileSet{"d.dd": string(first)}, "d.dd/vg-root", "lies on another disk (/dev/sdb")
	first[5000] ^= 1
	wantRefusal(t, fileSet{"d.dd": string(first)}, "d.dd", "LVM metadata is damaged")
}

func TestVolumesInVolumesEndAtTheLimit(t *testing.T) {
	volume := []byte(extOf(t, packedHost))
	for range maxLayers {
		volume = disktest.BitLocker(volume, true)
	}
	wantRefusal(t, fileSet{"d.dd": string(volume)}, "d.dd", "nested more than")
}

func TestBitLocker(t *testing.T) {
	files := fileSet{"Windows/System32/a": noise(100_000)}
	volume := []byte(ntfsOf(t, files))
	encrypted := disktest.BitLocker(volume, false)
	image := fileSet{"d.dd": mbrDisk([]byte{7}, string(encrypted))}
	wantRefusal(t, image, "d.dd/partition1", "the BitLocker volume is encrypted, and no password was given")
	withPasswords(t, disktest.Password)
	clear(encrypted[len(encrypted)-3*64<<10:][:512]) // the first copy of the metadata
	for _, set := range []fileSet{image, {"d.dd": string(encrypted)}, {"d.dd": string(disktest.BitLocker(volume, true))}} {
		tree := scanned(t, set.write(t))
		sameEntries(t, withoutMetafiles(reread(t, tree.Base, onlyHost(t, tree))), files.under("C").hashes())
		wantNote(t, tree.Collections[0], "BitLocker, AES-XTS 128-bit")
	}
	clear(encrypted[bytes.Index(volume, []byte(noise(100)))+4096:][:512])
	if _, reported := readAll(t, fileSet{"d.dd": string(encrypted)}.write(t)); !reported {
		t.Error("a zeroed sector passed for content")
	}
	UsePasswords(nil)
	var o Opener
	defer o.Close()
	if _, err := o.Open(fileSet{"d.dd": string(encrypted)}.write(t), []string{"d.dd", "bitlocker", "ntfs:0"}); !errors.Is(err, ErrLocked) {
		t.Errorf("got %v", err)
	}
	wantRefusal(t, fileSet{"r.gz": string(corpus.Read(t, "more-formats/bitlocker/dissect-recovery_password.raw.gz"))}, "r.gz", "recovery key has the id")
}

func TestShadowCopiesListWhatHasChanged(t *testing.T) {
	image := ntfsImage(t, 4<<20, fileSet{
		"Windows/System32/a": prose(4, 20_000), "Windows/System32/same": noise(50_000), "Windows/System32/z": prose(5, 20_000),
		"log": prose(1, 40_000), "hive": "1", "hive.LOG1": "log", "tiny": "1",
	})
	states := [][]byte{[]byte(contentOf(t, image))}
	for _, change := range []fileSet{{"log": prose(2, 40_000), "hive": "2"}, {"log": prose(3, 40_000), "tiny": "3"}} {
		folder := change.write(t)
		for name := range change {
			runTool(t, folder, "ntfscp", image, name, name)
		}
		states = append(states, []byte(contentOf(t, image)))
	}
	shadowed := disktest.Shadowed(states...)
	tree := scanned(t, fileSet{"d.dd": string(shadowed)}.write(t))
	host := onlyHost(t, tree)
	got := reread(t, tree.Base, host)
	// A file may be listed for its neighbour in a block, as a and z are there to be.
	ignored := regexp.MustCompile(`^C/|\$|/[az]$`)
	maps.DeleteFunc(got, func(name, _ string) bool { return ignored.MatchString(name) })
	sameEntries(t, got, fileSet{
		"VSS1/log": prose(1, 40_000), "VSS1/hive": "1", "VSS1/hive.LOG1": "log", "VSS2/log": prose(2, 40_000), "VSS2/tiny": "1",
	}.hashes())
	for older, newer := range map[string]string{"VSS1/log": "VSS2/log", "VSS2/log": "C/log", "VSS1/hive": "C/hive"} {
		if got := fileAt(t, host, older).Newer; got != fileAt(t, host, newer) {
			t.Errorf("after %s comes %v", older, got)
		}
	}
	clear(shadowed[len(states[0])+16<<10:][:512]) // the older copy's list of blocks
	tree = wantRefusal(t, fileSet{"d.dd": string(shadowed)}, "d.dd", "shadow copy 1 cannot be read")
	if got := outline(tree)["d.dd"]; !strings.Contains(got, "VSS2/log") || !strings.Contains(got, "C/log") {
		t.Errorf("got %s", got)
	}
}

func TestLogicalPartitionsOfADiskWithLargeSectors(t *testing.T) {
	tree := scanned(t, corpus.Path(t, "faults/mbr-4k-extended"))
	if got := fmt.Sprint(outline(tree)); len(tree.Problems) > 0 || !strings.Contains(got, ".evtx") || !strings.Contains(got, "$MFT") {
		t.Errorf("got %s, problems %v", got, tree.Problems)
	}
	// A zeroed link would hide the partitions after it.
	image := mbrDisk([]byte{7, 5}, ntfsOf(t, fileSet{"a": "a"}), strings.Repeat("\x00", 4096))
	wantRefusal(t, fileSet{"d.dd": image}, "d.dd", "chain of extended partitions is broken")
}

func TestADiskWithAZeroedStartIsNamed(t *testing.T) {
	zeroed := func(image string) string { return strings.Repeat("\x00", 8192) + image[8192:] }
	gpt := zeroed(corpusDisk(t, "derived/gpt-ntfs.raw"))
	for name, set := range map[string]fileSet{"d.raw": {"d.raw": gpt}, "x.zip/d": {"x.zip": fileSet{"d": gpt}.zip(t, zip.Deflate)}} {
		if tree := wantRefusal(t, set, name, "found from the spare GPT"); !strings.Contains(outline(tree)[name], "$MFT") {
			t.Errorf("got %v", outline(tree))
		}
	}
	volume := ntfsOf(t, fileSet{"a": "a"})
	wantRefusal(t, fileSet{"mbr.raw": strings.Repeat("\x00", 1<<20) + volume + "tail"}, "mbr.raw", "damaged")
	wantRefusal(t, fileSet{"ntfs.raw": zeroed(volume)}, "ntfs.raw", "damaged")
}

func TestQcow2ThatCannotBeReadIsNamed(t *testing.T) {
	folder := fileSet{"raw": extOf(t, packedHost)}.write(t)
	runTool(t, folder, "qemu-img", "convert", "-O", "qcow2", "raw", "base.qcow2")
	runTool(t, folder, "qemu-img", "create", "-q", "-f", "qcow2", "-b", filepath.Join(folder, "raw"), "-F", "raw", "top.qcow2")
	wantRefusal(t, filesIn(t, folder), "top.qcow2", "differencing")
	base := contentOf(t, filepath.Join(folder, "base.qcow2"))
	wantRefusal(t, fileSet{"x.qcow2": base[:35] + "\x01" + base[36:]}, "x.qcow2", "not supported") // encrypted
	wantRefusal(t, fileSet{"x.qcow2": base[:36] + "\xff" + base[37:]}, "x.qcow2", "header is damaged")
	for cut := 1 << 10; cut < len(base); cut += 40_000 {
		if got, reported := readAll(t, fileSet{"x.qcow2": base[:cut]}.write(t)); !reported && !maps.Equal(got, packedHost.hashes()) {
			t.Errorf("cut at %d: the files changed, and nothing was said", cut)
		}
	}
}
