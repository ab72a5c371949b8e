package disktest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t testing.TB, tool string, arguments ...string) {
	t.Helper()
	corpus.Run(t, "", nil, 0, corpus.Tool(t, tool), arguments...)
}

func emptyImage(t testing.TB, size int64) string {
	image := filepath.Join(t.TempDir(), "volume.img")
	must(t, os.WriteFile(image, nil, 0o600))
	must(t, os.Truncate(image, size))
	return image
}

// Ext gives the path of an ext4 volume that holds a folder's files. The options are those of mkfs.ext4.
func Ext(t testing.TB, folder string, size int64, options ...string) string {
	t.Helper()
	image := emptyImage(t, size)
	run(t, "mkfs.ext4", append(options, "-qF", "-d", folder, image)...)
	return image
}

// NTFS is as Ext.
func NTFS(t testing.TB, folder string, size int64) string {
	t.Helper()
	image, wim := emptyImage(t, size), filepath.Join(t.TempDir(), "files.wim")
	run(t, "mkntfs", "-FfQq", image)
	run(t, "wimcapture", folder, wim, "--compress=none")
	run(t, "wimapply", wim, image)
	return image
}

// XFS is as Ext, and of the least size that mkfs.xfs takes, most of it holes. No name may hold a space.
func XFS(t testing.TB, folder string, options ...string) string {
	t.Helper()
	var list func(folder string) string
	list = func(folder string) (text string) {
		entries, err := os.ReadDir(folder)
		must(t, err)
		for _, entry := range entries {
			if path := filepath.Join(folder, entry.Name()); entry.IsDir() {
				text += fmt.Sprintf("%s d--755 0 0\n%s", entry.Name(), list(path))
			} else {
				text += fmt.Sprintf("%s ---644 0 0 %s\n", entry.Name(), path)
			}
		}
		return text + "$\n"
	}
	image, prototype := emptyImage(t, 320<<20), filepath.Join(t.TempDir(), "prototype")
	must(t, os.WriteFile(prototype, []byte("none\n0 0\nd--755 0 0\n"+list(folder)), 0o600))
	run(t, "mkfs.xfs", append(options, "-qf", "-p", prototype, image)...)
	return image
}
