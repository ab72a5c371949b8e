package volatility

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/base/needle"
	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// Kernel is what an image's bytes say about the symbols that it needs.
type Kernel struct {
	Platform artifact.Platform
	// Name is the PDB's file name, or Linux's release.
	Name string
	// GUID and Age tell one build's PDB from another's.
	GUID string
	Age  uint32

	seen int
}

func (k Kernel) String() string {
	if k.Platform == artifact.Linux {
		return "Linux " + k.Name
	}
	return fmt.Sprintf("%s %s-%d", k.Name, k.GUID, k.Age)
}

const (
	linuxBanner = "Linux version "
	// A debug record is "RSDS", the GUID and the age, and then the PDB's name.
	debugHeader = 24
	maxKernels  = 64
)

var (
	marks   = []string{linuxBanner, "ntkrnlmp.pdb", "ntoskrnl.pdb", "ntkrpamp.pdb", "ntkrnlpa.pdb"}
	release = regexp.MustCompile(`^` + linuxBanner + `(\d+\.\d+[\w.+~-]*) \(`)
)

// Kernels lists those that an image names, the most often named first. Memory also holds files
// that were only read, such as updates and other systems' kernels.
func Kernels(ctx context.Context, image io.ReaderAt, size int64) (kernels []Kernel, err error) {
	set, err := needle.New(marks...)
	if err != nil {
		return nil, err
	}
	around := make([]byte, debugHeader+128)
	err = set.Search(ctx, image, size, func(hit needle.Hit) error {
		if hit.Wide || hit.Offset < debugHeader {
			return nil
		}
		n, err := image.ReadAt(around, hit.Offset-debugHeader)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if k, found := kernelAt(around[:n], marks[hit.Text]); found {
			if i := slices.IndexFunc(kernels, func(known Kernel) bool { return known.String() == k.String() }); i >= 0 {
				kernels[i].seen++
			} else if len(kernels) < maxKernels {
				kernels = append(kernels, k)
			}
		}
		return nil
	})
	slices.SortStableFunc(kernels, func(a, b Kernel) int { return cmp.Compare(b.seen, a.seen) })
	return kernels, err
}

func kernelAt(data []byte, mark string) (k Kernel, found bool) {
	if match := release.FindSubmatch(data[debugHeader:]); match != nil {
		return Kernel{Platform: artifact.Linux, Name: string(match[1])}, true
	}
	le := binary.LittleEndian
	guid := fmt.Sprintf("%08X%04X%04X%X", le.Uint32(data[4:]), le.Uint16(data[8:]), le.Uint16(data[10:]), data[12:20])
	k = Kernel{Platform: artifact.Windows, Name: mark, GUID: guid, Age: le.Uint32(data[20:])}
	return k, mark != linuxBanner && bytes.HasPrefix(data, []byte("RSDS"))
}

// Platforms gives those worth trying on an image that names these kernels, the likeliest first.
func Platforms(kernels []Kernel) (platforms []artifact.Platform) {
	for _, k := range kernels {
		platforms = slice.With(platforms, k.Platform)
	}
	if platforms == nil {
		return []artifact.Platform{artifact.Windows, artifact.Linux}
	}
	return platforms
}

// Unreadable says why Volatility found no kernel in an image that names these.
func Unreadable(kernels []Kernel) *Failure {
	switch {
	case len(kernels) == 0:
		return &Failure{Cause: "it is not a memory image that Volatility can read, and names no Windows or Linux kernel",
			Fix: "check that it is whole, and not compressed or encrypted; convert a hibernation file or an AFF4 to raw"}
	case kernels[0].Platform == artifact.Linux:
		return &Failure{Cause: "Volatility has no symbols for its kernel, " + kernels[0].String(),
			Fix: "make them with `dwarf2json linux --elf VMLINUX > DIR/linux/kernel.json` from that kernel's debug package, " +
				"and triage again with --symbols DIR"}
	}
	return &Failure{Cause: "Volatility has no symbols for its kernel, " + kernels[0].String(),
		Fix: "fetch them with `daubert symbols IMAGE --symbols DIR`, and triage again with --symbols DIR"}
}
