package source_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// journalAfterHole makes a host whose $J starts with a hole, as Windows leaves it.
func journalAfterHole(t testing.TB, hole int64) string {
	folder := t.TempDir()
	write(t, folder, "C/Windows/System32/Tasks/GameOver", corpus.Read(t, "formats/tasks/GameOver"))
	journal, err := os.OpenFile(write(t, folder, "C/$Extend/$J", nil), os.O_WRONLY, 0)
	must(t, err)
	_, err = journal.WriteAt(corpus.Read(t, "formats/usn/usnjrnlj.bin"), hole)
	must(t, err)
	must(t, journal.Close())
	return folder
}

// sparseImage makes an NTFS volume with a task, and a $J that ends in a hole.
func sparseImage(t testing.TB, size, hole int64) string {
	image := write(t, t.TempDir(), "disk.raw", nil)
	must(t, os.Truncate(image, size))
	runTool(t, "mkntfs", "-FfQq", image)
	runTool(t, "ntfscp", image, corpus.Path(t, "formats/tasks/GameOver"), "exported.xml")
	runTool(t, "ntfscp", image, write(t, t.TempDir(), "empty", nil), "$Extend/$UsnJrnl")
	runTool(t, "ntfscp", image, corpus.Path(t, "formats/usn/usnjrnlj.bin"), "$Extend/$UsnJrnl", "-N", "$J")
	entry, err := exec.Command(corpus.Tool(t, "ifind"), "-n", "$Extend/$UsnJrnl", image).Output()
	must(t, err)
	runTool(t, "ntfstruncate", image, strings.TrimSpace(string(entry)), "0x80", "$J", fmt.Sprint(hole))
	return image
}

// bytesRead counts what this process and its finished children have read.
func bytesRead(t testing.TB) (total int64) {
	counters, err := os.ReadFile("/proc/self/io")
	must(t, err)
	_, err = fmt.Sscanf(string(counters), "rchar: %d", &total)
	must(t, err)
	return total
}

func TestHolesAreNeitherReadNorInTheWay(t *testing.T) {
	for name, path := range map[string]string{"journal": journalAfterHole(t, 512<<20), "image": sparseImage(t, 1<<30, 256<<20)} {
		t.Run(name, func(t *testing.T) {
			before := bytesRead(t)
			c := triageAndVerify(t, path)
			var changes int64
			for _, s := range c.Coverage.Sources {
				if s.Artifact == "usn" {
					changes += s.Records
				}
			}
			if read := bytesRead(t) - before; read > 64<<20 || changes < 200 || len(c.Coverage.Lost()) > 0 {
				t.Errorf("read %d bytes for %d journal records; %d files lost", read, changes, len(c.Coverage.Lost()))
			}
		})
	}
}

func BenchmarkJournalWithTenGigabyteHole(b *testing.B) {
	benchmarkTriage(b, journalAfterHole(b, 10<<30))
}

func BenchmarkHundredGigabyteSparseImage(b *testing.B) {
	benchmarkTriage(b, sparseImage(b, 100<<30, 10<<30))
}

func benchmarkTriage(b *testing.B, path string) {
	binary := corpus.Binary(b)
	b.Setenv("DAUBERT_HOME", b.TempDir())
	for b.Loop() {
		before, command := bytesRead(b), exec.Command(binary, "triage", path, "--case", filepath.Join(b.TempDir(), "case"))
		if output, err := command.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, output)
		}
		peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
		if b.ReportMetric(float64(peak), "peak-MiB"); peak >= 1000 {
			b.Errorf("it took %d MiB", peak)
		}
		b.ReportMetric(float64((bytesRead(b)-before)>>20), "MiB-read")
		b.ReportMetric((command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), "CPU-s")
	}
}
