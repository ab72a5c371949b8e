package disk_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/ewf"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/ntfs"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/partition"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/qcow2"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vhd"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vhdx"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vmdk"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/disktest"
)

// made runs a reference tool in a folder that holds input as "input", and gives the file "out" plus extension.
func made(t testing.TB, input []byte, extension, tool string, arguments ...string) []byte {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "input"), input, 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.Command(corpus.Tool(t, tool), arguments...)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, output)
	}
	out, err := os.ReadFile(filepath.Join(folder, "out"+extension))
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func smallDisk() []byte {
	content := make([]byte, 3<<20)
	copy(content, "start")
	copy(content[len(content)-3:], "end")
	return content
}

func converted(t testing.TB, format, options string) []byte {
	return made(t, smallDisk(), "", "qemu-img", "convert", "-f", "raw", "-O", format, "-o", options, "input", "out")
}

func nothingBeside(string) (disk.Media, error) { return nil, fs.ErrNotExist }

func openVMDK(file disk.Media) (*disk.Image, error) { return vmdk.Open(file, nothingBeside) }

func fuzzImage(f *testing.F, seed []byte, open func(disk.Media) (*disk.Image, error)) {
	disktest.Fuzz(f, seed, func(t *testing.T, damaged disk.Media) {
		if image, err := open(damaged); err == nil {
			disktest.Exercise(t, image.Media)
		}
	})
}

func FuzzVHD(f *testing.F)  { fuzzImage(f, converted(f, "vpc", "subformat=dynamic"), vhd.Open) }
func FuzzVHDX(f *testing.F) { fuzzImage(f, converted(f, "vhdx", "block_size=1M"), vhdx.Open) }
func FuzzVMDK(f *testing.F) {
	fuzzImage(f, converted(f, "vmdk", "subformat=streamOptimized"), openVMDK)
}

func FuzzQcow2(f *testing.F) { fuzzImage(f, converted(f, "qcow2", "cluster_size=4096"), qcow2.Open) }

func FuzzVMDKDescriptor(f *testing.F) {
	f.Add("# Disk DescriptorFile\nparentCID=ffffffff\nRW 1 FLAT \"a\" 0\nRW 8 ZERO\nRW 1 SPARSE \"b\"\n")
	f.Fuzz(func(t *testing.T, descriptor string) {
		beside := func(string) (disk.Media, error) { return bytes.NewReader(make([]byte, 1024)), nil }
		if image, err := vmdk.Open(strings.NewReader(descriptor), beside); err == nil {
			disktest.Exercise(t, image.Media)
		}
	})
}

func FuzzEWF(f *testing.F) {
	image := made(f, smallDisk(), ".E01", "ewfacquire", "-uq", "-c", "best", "-t", "out", "input")
	fuzzImage(f, image, func(file disk.Media) (*disk.Image, error) {
		image, err := ewf.Open(file, "out.E01", nothingBeside)
		if err != nil {
			return nil, err
		}
		return &image.Image, nil
	})
}

func FuzzNTFS(f *testing.F) {
	script := "truncate -s 2M out && mkntfs -CFfQq out && ntfscp out input a && ntfscp -N stream out input a"
	corpus.Tool(f, "mkntfs")
	disktest.Fuzz(f, made(f, bytes.Repeat([]byte("some text "), 9000), "", "sh", "-c", script), func(t *testing.T, damaged disk.Media) {
		volume, err := ntfs.Open(damaged)
		if err != nil {
			return
		}
		files, _ := volume.List(t.Context())
		for _, file := range files {
			if stream, err := volume.OpenStream(file.Entry, file.Stream); err == nil {
				disktest.Exercise(t, stream)
			}
		}
	})
}

func partitioned(t testing.TB, script string) []byte {
	corpus.Tool(t, "sfdisk")
	return made(t, []byte(script), "", "sh", "-c", "truncate -s 1M out && sfdisk -q out < input")
}

const (
	mbrScript = "label: dos\n10,20,7\n100,1000,f\n110,50,7\n200,60,ef\n300,70,83\n"
	gptScript = "label: gpt\n40,20,U\n100,50,L\n"
)

func fuzzPartitions(f *testing.F, script string) {
	disktest.Fuzz(f, partitioned(f, script), func(t *testing.T, damaged disk.Media) {
		table, _ := partition.Read(damaged)
		if slices.ContainsFunc(table.Partitions, func(p partition.Partition) bool { return p.Start < 0 || p.Length <= 0 }) {
			t.Fatalf("got %v", table)
		}
	})
}

func FuzzMBR(f *testing.F) { fuzzPartitions(f, mbrScript) }
func FuzzGPT(f *testing.F) { fuzzPartitions(f, gptScript) }

func TestPartitionTablesThatSfdiskWrites(t *testing.T) {
	at := func(start, length int64, service string) partition.Partition {
		return partition.Partition{Start: start * 512, Length: length * 512, Service: service}
	}
	wiped := partitioned(t, gptScript)
	clear(wiped[512:1024])
	for _, c := range []struct {
		image []byte
		want  []partition.Partition
	}{
		{partitioned(t, mbrScript), []partition.Partition{at(10, 20, ""), at(110, 50, ""), at(200, 60, "EFI system"), at(300, 70, "")}},
		{partitioned(t, gptScript), []partition.Partition{at(40, 20, "EFI system"), at(100, 50, "")}},
		{wiped, []partition.Partition{at(40, 20, "EFI system"), at(100, 50, "")}},
	} {
		table, err := partition.Read(bytes.NewReader(c.image))
		if (err != nil) != bytes.Equal(c.image, wiped) || !slices.Equal(table.Partitions, c.want) {
			t.Errorf("got %v, %v; want %v", table, err, c.want)
		}
	}
}

func TestUnwrittenBlocksAreHoles(t *testing.T) {
	image, err := openVMDK(bytes.NewReader(converted(t, "vmdk", "subformat=monolithicSparse")))
	if err != nil {
		t.Fatal(err)
	}
	if start, end := disk.NextData(image.Media, 64<<10); start != 3<<20-64<<10 || end != 3<<20 {
		t.Errorf("data from %d to %d", start, end)
	}
}

// Past 4 GiB, the block table of a VHDX has entries that are not blocks.
func TestVHDXBeyondItsFirstChunk(t *testing.T) {
	corpus.Tool(t, "qemu-io")
	file := made(t, nil, "",
		"sh", "-c", "qemu-img create -q -f vhdx -o block_size=1M,block_state_zero=on out 9G && qemu-io -c 'write -P 7 8200M 4k' out")
	image, err := vhdx.Open(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	start, _ := disk.NextData(image.Media, 0)
	if got, err := disk.Bytes(image, start, 1); err != nil || start != 8200<<20 || got[0] != 7 {
		t.Errorf("data at %d: %v, %v", start, got, err)
	}
}

func TestDifferencingVHDXIsRefused(t *testing.T) {
	file := converted(t, "vhdx", "block_size=1M")
	file[bytes.Index(file, []byte("metadata"))+64<<10+4] |= 2
	if _, err := vhdx.Open(bytes.NewReader(file)); !errors.Is(err, disk.ErrDifferencing) {
		t.Errorf("got %v", err)
	}
}

func TestSegmentNamesGoOnPastE99(t *testing.T) {
	for number, want := range map[int]string{2: "a.b.E02", 99: "a.b.E99", 100: "a.b.EAA", 127: "a.b.EBB", 776: "a.b.FAA"} {
		if got := ewf.SegmentName("a.b.E01", number); got != want {
			t.Errorf("segment %d: %s", number, got)
		}
	}
}
