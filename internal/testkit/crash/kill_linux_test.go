package crash_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/testkit/hoststest"
)

// Only a kill that meets a living process counts, so neither load nor a fast machine thins them out.
var kills = flag.Int("kills", 25, "how many triages to kill, and how many other writes")

// killer draws its moments from how long the work takes here, and from how far it has got.
type killer struct {
	user
	*rand.Rand
	count int
}

func (u user) size(name string) int64 {
	info, err := os.Stat(u.Path(name))
	if err != nil {
		return -1
	}
	return info.Size()
}

// kill waits until ready, and then for up to longest.
func (k *killer) kill(p *process, ready func() bool, longest time.Duration) (killed bool) {
	k.Helper()
	for !p.over() && !ready() {
		time.Sleep(500 * time.Microsecond)
	}
	select {
	case <-p.ended:
	case <-time.After(time.Duration(k.Float64() * float64(longest))):
		_ = p.Process.Kill() // it may just have ended
	}
	if p.wait() > 0 {
		k.Fatal(p)
	} else if killed = p.wait() < 0; killed {
		k.count++
	}
	return killed
}

func atOnce() bool { return true }

func TestAKilledTriageResumesToTheSameFindings(t *testing.T) {
	k := &killer{user: newUser(t), Rand: rand.New(rand.NewPCG(2, 3))}
	started := time.Now()
	evidence := k.demo()
	took, want, length := time.Since(started), k.findings("whole"), k.size("whole/"+ledger.FileName)
	for i := 0; k.count < *kills; i++ {
		folder := fmt.Sprint("c", i)
		written := func() int64 { return k.size(filepath.Join(folder, ledger.FileName)) }
		for attempt, last, killed := 0, 2+k.IntN(8), true; attempt <= last && killed; attempt++ {
			p, goal := k.command("triage", evidence, "--case", folder).start(), written()+1+k.Int64N(length/3)
			switch {
			case attempt == 0 && i%2 == 0: // while the case is being made
				killed = k.kill(p, func() bool { return k.size(folder) >= 0 }, took/20)
			case k.IntN(2) == 0: // in or near a commit
				killed = k.kill(p, func() bool { return written() >= goal }, took/100)
			default:
				killed = k.kill(p, atOnce, took)
			}
			k.raisesNoAlarm(folder)
		}
		k.Run(0, "triage", evidence, "--case", folder)
		k.isWhole(folder, want)
	}
}

// A resumed run meets its own hosts as known ones, and must still name and join them as the first would have.
func TestAKilledTriageOfManyHostsResumesToTheSamePath(t *testing.T) {
	k := &killer{user: newUser(t), Rand: rand.New(rand.NewPCG(4, 9))}
	hoststest.FiveHosts(t, k.Path("evidence"))
	namesake := hoststest.New(3, 1)
	namesake.Day()
	namesake.Named("WS01").Collect(t, k.Path("evidence/namesake"))
	k.Run(0, "triage", "evidence", "--case", "whole")
	for _, entry := range []string{casefile.TypeSealed, casefile.TypeCollection, casefile.TypeParsed, casefile.TypeStatus} {
		k.kill(k.command("triage", "evidence", "--case", "c").start(), func() bool {
			time.Sleep(2 * time.Millisecond)
			if k.size("c/"+ledger.FileName) < 0 {
				return false
			}
			head, _ := ledger.ReadCheckpoint(k.Path("c"))
			written, _ := os.ReadFile(k.Path("c/" + ledger.FileName))
			return bytes.Contains(written[:head.Size], []byte(`"type":"`+entry))
		}, 0)
	}
	k.Run(0, "triage", "evidence", "--case", "c")
	k.isWhole("c", k.findings("whole"))
	for _, command := range []string{"hosts", "coverage"} {
		if have, want := k.Run(0, command, "c", "--json"), k.Run(0, command, "whole", "--json"); have != want {
			t.Errorf("%s gives\n%s\nand after an unbroken run\n%s", command, have, want)
		}
	}
}

func TestKillsLoseNothingThatWasAcknowledged(t *testing.T) {
	k := &killer{user: newUser(t), Rand: rand.New(rand.NewPCG(5, 7))}
	k.Run(0, "triage", k.host("WS01"), "--case", "c")
	var marks []string
	writes, kinds := map[string]write{"review": review, "hook": hook, "run": run, "submit": submit}, []string{"mcp", "hook", "run", "submit"}
	finish := func(kind string) {
		mark := fmt.Sprint(kind, "-whole", len(marks))
		if p := writes[kind](k.user, mark).start(); p.wait() != 0 {
			t.Fatal(p)
		}
		marks = append(marks, mark)
	}
	for i := 0; k.count < *kills; i++ {
		kind, before := kinds[i%len(kinds)], k.size("c/"+ledger.FileName)
		if i%9 == 0 { // less often, since the passphrase is slow by design
			kind = "review"
		}
		// Starting up writes nothing, so the moments are drawn from the first write on.
		writing, longest := func() bool { return k.size("c/"+ledger.FileName) > before }, time.Millisecond<<k.IntN(6)
		mark := fmt.Sprint(kind, "-", i)
		if kind == "mcp" {
			marks = append(marks, k.killMCP(mark, writing, 4*longest)...)
		} else if !k.kill(writes[kind](k.user, mark).start(), writing, longest) {
			marks = append(marks, mark)
		}
		if kind != "mcp" && i%3 == 1 {
			finish(kind)
		}
		k.raisesNoAlarm("c")
	}
	for kind := range writes {
		finish(kind)
	}
	k.keeps(marks)
	k.isTidy("c")
	k.Contains(k.Run(0, "verify", "c"), "Verified")
	t.Logf("%d writes were acknowledged", len(marks))
}

// killMCP submits findings until the server dies, and gives those that it had answered for.
func (k *killer) killMCP(name string, writing func() bool, longest time.Duration) []string {
	s, answered := k.mcp(), make(chan []string)
	go func() {
		for marks := []string{}; ; {
			mark := fmt.Sprint(name, "x", len(marks))
			if _, err := s.call("record_finding", submission(mark)); err != nil {
				if errors.Is(err, errRefused) {
					k.Error(err)
				}
				answered <- marks
				return
			}
			marks = append(marks, mark)
		}
	}()
	k.kill(s.process, writing, longest)
	return <-answered
}

func TestAKilledExportLeavesTheOldFile(t *testing.T) {
	k := &killer{user: newUser(t), Rand: rand.New(rand.NewPCG(1, 1))}
	k.Run(0, "triage", k.host("WS01"), "--case", "c")
	k.Must(os.Mkdir(k.Path("out"), 0o755))
	export := []string{"export", "c", "--format", "bundle", "-o", "out/case.zip"}
	k.Run(0, export...)
	for k.count < 3 {
		k.kill(k.command(export...).start(), func() bool {
			copies, _ := filepath.Glob(k.Path("c/.bundle*"))
			return len(copies) > 0
		}, time.Millisecond)
		k.Run(0, "verify", "out/case.zip")
	}
	k.Run(0, export...)
	k.isTidy("c", "out")
}
