package evidence

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/adler32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// wantRefusal checks that bad is named, with a hint, and that a sound host beside it is still read.
func wantRefusal(t *testing.T, bad fileSet, name, cause string) *Tree {
	t.Helper()
	tree := scanned(t, bad.with(fileSet{"sound/C/Windows/Prefetch/a.pf": "a"}).write(t))
	wantMessage(t, tree.Problems, name, cause)
	for _, p := range tree.Problems {
		if p.Hint == "" {
			t.Errorf("no hint in %v", p)
		}
	}
	if outline(tree)["sound"] == "" {
		t.Error("the sound host was lost")
	}
	return tree
}

func TestBadArchivesAreNamed(t *testing.T) {
	files := fileSet{"a": noise(3000), "b": noise(3000)}
	whole, inner := files.zip(t, zip.Deflate), files.under("inner").zip(t, zip.Store)
	outer := fileSet{"i.zip": inner, "z": "z"}.zip(t, zip.Store)
	nested := whole
	for range maxLayers {
		nested = fileSet{"n": nested}.zip(t, zip.Store)
	}
	for _, c := range []struct{ name, content, cause string }{
		{"cut.zip", whole[:len(whole)/2], "cut off"},
		{"cut-after-inner.zip", outer[:strings.Index(outer, inner)+len(inner)], "cut off"},
		{"empty.zip", "", "its content is not"},
		{"text.E01", "not an image", "its content is not"},
		{"cut.tar", files.tar(t)[:5000], "cut off in b"},
		{"unended.tar", files.tar(t)[:3584], "no end mark"},
		{"cut.tgz", gzipped(t, files.tar(t))[:3000], "gzip stream is cut off"},
		{"a.7z", "7z\xbc\xaf\x27\x1c\x00\x04", "7z is cut off"},
		{"a.rar", "Rar!\x1a\x07\x00", "RAR archives are not supported"},
		{"locked.dd", bootSector(3, "-FVE-FS-"), "BitLocker"},
		{"stick.dd", bootSector(3, "EXFAT   "), "exFAT file system is not supported"},
		{"broken.dd", bootSector(3, "NTFS    "), "boot sector is damaged"},
	} {
		wantRefusal(t, fileSet{c.name: c.content}, c.name, c.cause)
	}
	wantRefusal(t, fileSet{"n": nested}, strings.Repeat("n/", maxLayers)+"n", "nested more than")
}

func TestExpansionIsRefusedBeforeAnythingIsInflated(t *testing.T) {
	var bomb bytes.Buffer
	w := zip.NewWriter(&bomb)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "huge", Method: zip.Deflate, UncompressedSize64: 600 << 20})
	mustDo(t, errors.Join(err, w.Close()))
	copies := fileSet{}
	for i := range 50 {
		copies[fmt.Sprintf("%02d.zip", i)] = bomb.String()
	}
	tree := wantRefusal(t, fileSet{"bomb.zip": copies.zip(t, zip.Deflate)}, "bomb.zip/01.zip", "expands to more than")
	if len(tree.Problems) > 2 {
		t.Errorf("the scan went on past the limit: %v", tree.Problems)
	}
}

func TestADamagedMemberFailsToReadAndCostsNoOther(t *testing.T) {
	content := noise(5000)
	damaged := strings.Replace(fileSet{"var/log/a": content, "var/log/b": "b"}.zip(t, zip.Deflate), content[100:104], "oops", 1)
	base := fileSet{"x.zip": damaged}.write(t)
	var o Opener
	defer o.Close()
	if _, err := o.readStart(base, []string{"x.zip", "zip:0:var/log/a"}, 5000); !errors.Is(err, errChecksum) {
		t.Errorf("got %v", err)
	}
	if got, err := o.readStart(base, []string{"x.zip", "zip:1:var/log/b"}, 5000); string(got) != "b" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestMissingAndDamagedSegmentsAreNamed(t *testing.T) {
	without := func(name string) fileSet {
		set := corpusSegments(t)
		delete(set, name)
		return set
	}
	for _, missing := range []string{"host.E02", "host.E03"} {
		tree := wantRefusal(t, without(missing), "host.E01", "missing E01 segment "+missing)
		if strings.Contains(fmt.Sprint(tree.Problems), "first segment") {
			t.Errorf("a later segment was taken for another image: %v", tree.Problems)
		}
	}
	wantRefusal(t, without("host.E01"), "host.E02", "first segment is missing (host.E01)")
	set := corpusSegments(t)
	wantRefusal(t, set.with(fileSet{"host.E03": set["host.E03"][:900_000]}), "host.E01", "segment host.E03: cut short")
	wantRefusal(t, set.with(fileSet{"host.E02": corpusDisk(t, "mbr-split.E02")}), "host.E01", "segment host.E02")
	second := []byte(set["host.E02"])
	second[1_000_000] ^= 1
	wantRefusal(t, set.with(fileSet{"host.E02": string(second)}), "host.E01", "E01 chunk for byte")

	alone := scanned(t, filepath.Join(set.write(t), "host.E02"))
	wantMessage(t, alone.Skipped, "host.E02", "a part of host.E01")
	if len(alone.Problems) > 0 {
		t.Error(alone.Problems)
	}
}

func TestAcquisitionHashMismatchIsAProblem(t *testing.T) {
	image := []byte(corpusDisk(t, "ntfs.E01"))
	stored := image[bytes.LastIndex(image, []byte("hash\x00\x00\x00\x00"))+76:]
	stored[0] ^= 0xff
	binary.LittleEndian.PutUint32(stored[32:], adler32.Checksum(stored[:32]))
	tree := wantRefusal(t, fileSet{"x.E01": string(image)}, "x.E01", "but the media hashes to 8b4382280340597b7930b4b34742afba")
	if !strings.Contains(outline(tree)["x.E01"], "ones.bin") {
		t.Error("the files were not listed")
	}
}

func TestIncompleteDisksAreNamed(t *testing.T) {
	raw := corpusDisk(t, "derived/gpt-ntfs.raw")
	wantRefusal(t, fileSet{"d.001": raw[:2<<20]}, "d.001/partition1", "cut short")
	wantRefusal(t, fileSet{"d.001": raw[:2<<20], "d.003": raw[4<<20:]}, "d.001", "missing piece d.002")
	wantRefusal(t, fileSet{"d.vhd": corpusDisk(t, "derived/gpt-ntfs.vhd")[:1<<20]}, "d.vhd", "cut short")
	wantRefusal(t, fileSet{"d.vhdx": corpusDisk(t, "ntfs.vhdx")[:4<<20]}, "d.vhdx", "cut short")

	folder := fileSet{"base.vmdk": corpusDisk(t, "derived/gpt-ntfs.vmdk")}.write(t)
	runTool(t, folder, "qemu-img", "create", "-q", "-f", "vmdk", "-b", "base.vmdk", "-F", "vmdk", "snapshot.vmdk")
	wantRefusal(t, filesIn(t, folder), "snapshot.vmdk", "differencing")

	name := strings.Join(strings.Split("Nine.txt", ""), "\x00")
	volume := []byte(corpusDisk(t, "ntfs-charlie.dd"))
	for at := 0; at < len(volume); at += 1024 {
		if entry := volume[at:min(at+1024, len(volume))]; bytes.HasPrefix(entry, []byte("FILE")) && bytes.Contains(entry, []byte(name)) {
			copy(entry, "BAAD")
		}
	}
	tree := wantRefusal(t, fileSet{"v.dd": string(volume)}, "v.dd", "MFT entries cannot be read")
	if files := outline(tree)["v.dd"]; !strings.Contains(files, "WPSettings.dat") || strings.Contains(files, "Nine") {
		t.Errorf("got %s", files)
	}
}

func TestNothingLeadsOutOfTheEvidence(t *testing.T) {
	names := fileSet{"../../up": "u", "/etc/abs": "a", `..\w`: "w"}
	outside := fileSet{"secret": bootSector(3, "-FVE-FS-"), "case/names.zip": names.zip(t, zip.Store)}.write(t)
	root, secret := filepath.Join(outside, "case"), filepath.Join(outside, "secret")
	mustDo(t, os.Symlink(secret, filepath.Join(root, "link")))
	mustDo(t, os.Symlink(outside, filepath.Join(root, "folder")))
	runTool(t, root, "mkfifo", "fifo")
	extents := []string{"../secret", `..\secret`, secret, `C:\secret`, "link", "folder/secret", "fifo"}
	for i, extent := range extents {
		descriptor := "# Disk DescriptorFile\nRW 256 FLAT \"" + extent + "\" 0\n"
		mustDo(t, os.WriteFile(filepath.Join(root, fmt.Sprint(i, ".vmdk")), []byte(descriptor), 0o644))
	}
	tree := scanned(t, root)
	for i := range extents {
		wantMessage(t, tree.Problems, fmt.Sprint(i, ".vmdk"), "is not followed")
	}
	wantMessage(t, tree.Skipped, "link", "symbolic link")
	wantMessage(t, tree.Skipped, "fifo", "not a regular file")
	sameEntries(t, outline(tree), map[string]string{
		"names.zip/%2E%2E": "loose: w", "names.zip/%2E%2E/%2E%2E": "loose: up", "names.zip/etc": "loose: abs",
	})
	var o Opener
	defer o.Close()
	for _, item := range extents {
		if _, err := o.Open(root, []string{item}); err == nil {
			t.Errorf("%s was opened", item)
		}
	}
	wantMessage(t, scanned(t, filepath.Join(root, "fifo")).Skipped, "fifo", "not a regular file")
}

func TestUnreadableFilesAreNamed(t *testing.T) {
	root := fileSet{"a.zip": "", "b": "b"}.write(t)
	o := Opener{OpenItem: func(base, item string) (Reader, error) {
		if item == "a.zip" {
			return nil, &fs.PathError{Op: "open", Path: item, Err: fs.ErrPermission}
		}
		return OpenFile(base, item)
	}}
	tree, err := o.Scan(t.Context(), root)
	mustDo(t, err)
	wantMessage(t, tree.Problems, "a.zip", "it cannot be read: permission denied")
	sameEntries(t, outline(tree), map[string]string{"": "loose: b"})

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := o.Scan(ended, root); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled scan gave %v", err)
	}
}

func TestDuplicateNamesAreNumbered(t *testing.T) {
	tree := scanned(t, fileSet{"x.zip": fileSet{"a.pf": "1", "./a.pf": "2", "a (2).pf": "3"}.zip(t, zip.Store)}.write(t))
	sameEntries(t, outline(tree), map[string]string{"x.zip": "loose: a (2).pf a (3).pf a.pf"})
}
