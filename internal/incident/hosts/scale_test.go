package hosts_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/testkit/hoststest"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

// BenchmarkThousandHosts triages three days on many hosts, of which an intruder takes one in twenty in a chain, and draws their path.
func BenchmarkThousandHosts(b *testing.B) {
	for _, size := range []int{250, 1000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			e, evidence := hoststest.New(1, size-5), b.TempDir()
			for range 3 {
				e.Day()
			}
			shell := hoststest.Outside(hoststest.Intruder)
			for _, to := range e.Machines[size-size/20:] {
				shell = e.Plunder(e.Desktop(shell, to, "helpdesk"))
				e.Wait(time.Minute)
			}
			e.Collect(b, evidence)
			for b.Loop() {
				c, _ := triagetest.Case(b, evidence)
				p := pictureOf(b, c)
				if len(p.Path) != size/20 {
					b.Fatalf("%d hops: %q", len(p.Path), moves(p))
				}
			}
		})
	}
}
