//go:build unix

package artifact

import (
	"syscall"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// BenchmarkMFT builds every record of a system volume's table. CPU time includes the garbage collector's.
func BenchmarkMFT(b *testing.B) {
	cpu := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	a, in := inputFrom(b, corpus.Path(b, "formats/mft/xp-system-volume/$MFT"), "C/$MFT")
	b.ReportAllocs()
	records, start := 0, cpu()
	for b.Loop() {
		if err := a.Each(b.Context(), in, func(*record.Record) error { records++; return nil }); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(records)/(cpu()-start).Seconds(), "entries/cpu-s")
}
