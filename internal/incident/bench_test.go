package incident_test

import (
	"fmt"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/scenetest"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

// scale triages and answers a scene at a tenth of its size and at the whole. The work is linear if ns/item is about the same.
func scale(b *testing.B, size int, play func(s *scenetest.Scene, n int) (incidents, steps int)) {
	for _, n := range []int{size / 10, size} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			scene := scenetest.New(false)
			incidents, steps := play(scene, n)
			folder := scene.Write(b)
			b.ReportAllocs()
			for b.Loop() {
				c := &triaged{t: b}
				c.c, _ = triagetest.Case(b, folder)
				c.read()
				if len(c.Incidents) != incidents || len(c.steps()) < steps {
					b.Fatalf("%d incidents of %d steps, want %d of at least %d", len(c.Incidents), len(c.steps()), incidents, steps)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/item")
		})
	}
}

// The anchor is the last process, so the trace climbs all the way.
func BenchmarkDeepTree(b *testing.B) {
	scale(b, 100_000, func(s *scenetest.Scene, n int) (int, int) {
		p := s.Windows("SRV01", "10.1.0.10").Desktop(clerk, "").Explorer
		for i := range n {
			p = p.Run(fmt.Sprint(`C:\Tools\stage.exe `, i))
		}
		p.DumpLSASS()
		return 1, n
	})
}

func BenchmarkWideTree(b *testing.B) {
	scale(b, 100_000, func(s *scenetest.Scene, n int) (int, int) {
		p, _ := implant(s.Windows("SRV01", "10.1.0.10"))
		for i := range n {
			p.Run(fmt.Sprintf(`C:\Tools\job%d\stage.exe`, i))
		}
		return 1, n
	})
}

func BenchmarkBruteForce(b *testing.B) {
	scale(b, 1_000_000, func(s *scenetest.Scene, n int) (int, int) {
		h := s.Windows("SRV01", "10.1.0.10")
		h.Guess(n, admin.Name, intruder, "-")
		h.Desktop(admin, intruder).Explorer.Run("cmd.exe").Run("hostname.exe")
		return 1, 4
	})
}

func BenchmarkHosts(b *testing.B) {
	scale(b, 1000, func(s *scenetest.Scene, n int) (int, int) {
		for i := range n {
			h := s.Windows(fmt.Sprintf("WS%04d", i), fmt.Sprintf("10.1.%d.%d", i/200, 10+i%200))
			session := h.Desktop(scenetest.User(fmt.Sprint("user", i)), fmt.Sprintf("10.9.%d.%d", i/200, 10+i%200))
			shell := session.Explorer.Run("cmd.exe")
			shell.DumpLSASS()
			shell.Connect(fmt.Sprintf("198.18.%d.%d", i/200, 10+i%200), 443)
			session.InstallService(fmt.Sprint("sync", i), `C:\Apps\sync.exe`, "auto")
		}
		return n, 5 * n
	})
}
