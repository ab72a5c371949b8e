package unixfs

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/testkit/disktest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func someFiles(t testing.TB) string {
	folder := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(folder, "a/b"), 0o700))
	for i := range 20 {
		must(t, os.WriteFile(filepath.Join(folder, "a", fmt.Sprint("file-", i)), []byte(strings.Repeat("x", i*i*50)), 0o600))
	}
	return folder
}

// fuzzVolume damages the start of an image, where the tools put all that these files need.
func fuzzVolume(f *testing.F, image string, open func(disk.Media) (*Volume, error)) {
	file, err := os.Open(image)
	must(f, err)
	defer file.Close()
	start := make([]byte, 1<<20)
	must(f, disk.Fill(file, start, 0))
	disktest.Fuzz(f, start, func(t *testing.T, damaged disk.Media) {
		volume, err := open(damaged)
		if err != nil {
			return
		}
		files, _ := volume.List(t.Context())
		for _, file := range files {
			if content, err := volume.OpenInode(file.Inode); err == nil {
				disktest.Exercise(t, content)
			}
		}
	})
}

func FuzzExt4(f *testing.F) {
	fuzzVolume(f, disktest.Ext(f, someFiles(f), 1<<20, "-O", "inline_data"), OpenExt)
}
func FuzzExt2(f *testing.F) {
	fuzzVolume(f, disktest.Ext(f, someFiles(f), 1<<20, "-O", "none"), OpenExt)
}

// Version 4 has no checksums to stop the damage.
func FuzzXFS(f *testing.F) {
	fuzzVolume(f, disktest.XFS(f, filepath.Join(someFiles(f), "a"), "-m", "crc=0"), OpenXFS)
}

// mkfs.xfs writes each file in one piece, so the tree of a fragmented one is built here.
func TestAnXFSFileInATreeOfExtents(t *testing.T) {
	const size = 512
	image := make([]byte, 8*size)
	copy(image[5*size:], "five")
	copy(image[6*size:], "six")
	leaf := []byte("BMAP\x00\x00\x00\x03" + strings.Repeat("\xff", 16))
	for _, record := range [][2]uint64{{0, 6<<21 | 1}, {1<<63 | 1<<9, 5<<21 | 1}, {2 << 9, 5<<21 | 1}} {
		leaf = be.AppendUint64(be.AppendUint64(leaf, record[0]), record[1])
	}
	copy(image[3*size:], leaf)
	root := make([]byte, 4+2*xfsRecordSize)
	root[1], root[3], root[4+16+7] = 1, 1, 3
	x := &xfs{media: bytes.NewReader(image), blockSize: size, blocks: 8, groupBlocks: 8, groupBits: 3}
	extents, err := x.extents(xfsFork{form: xfsTree, stored: root})
	must(t, err)
	got, err := disk.Bytes(disk.NewMap(3*size, extents), 0, 3*size)
	if want := string(image[6*size:][:size]) + string(make([]byte, size)) + string(image[5*size:][:size]); err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}
