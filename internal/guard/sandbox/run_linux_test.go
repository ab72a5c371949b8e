package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestScriptsBehaveAsInAShell(t *testing.T) {
	for _, without := range []omissions{{}, {Namespaces: true}} {
		b := newBench(t, without)
		t.Setenv("HOME", b.root)
		must(t, os.Symlink("evidence", b.root+"/alias"))
		for script, want := range map[string]string{
			"grep -c . ../../evidence/l* | tr 2 3; exit 7": "7 3\n",
			"wc -l < ~/evidence/log > n; cat n":            "0 2\n",
			"diff <(echo a) <(echo a) && echo same":        "0 same\n",
			"echo a > /dev/null; echo b > /dev/stderr":     "0 b\n",
			"echo a | cat /dev/stdin; cat":                 "0 a\n",
			"tail -1 ~/alias/log; tail -1 ../../alias/log": "0 echo sealed\necho sealed\n",
			"yes | head -1": "0 y\n",
			`sh -c 'f=$(mktemp) && echo a > ~/f && cat ~/f $f'`: "0 a\n",
			"sh -c 'kill -9 $$'":        "137 ",
			"(sleep 0.01; echo late) &": "0 late\n",
			"no-such-tool 2>/dev/null":  "127 ",
		} {
			if result, said := b.run(script); fmt.Sprint(result.ExitCode, " ", said) != want {
				t.Errorf("without %+v, %s: %d %q, want %q", without, script, result.ExitCode, said, want)
			}
		}
	}
}

func TestEveryStepIsJudgedExpandedAndARefusalEndsTheScript(t *testing.T) {
	b := newBench(t, omissions{})
	var steps []string
	refusal := errors.New("no")
	b.Judge = func(_ context.Context, s Step) error {
		steps = append(steps, strings.ReplaceAll(fmt.Sprintf("%s|%s|%s", s.Argv, s.Read, s.Write), b.root, ""))
		if s.Argv != nil && s.Argv[0] == "mkdir" {
			return refusal
		}
		return nil
	}
	b.ReadOnly = []string{b.put("other/cat", "#!/bin/sh\n")}
	result, _ := b.run(`c=at; c$c ../../ev*/{log,"a b"} < ` + b.file + ` > out; ` +
		`cat <(:); PATH=` + b.root + `/other cat; eval 'mk''dir made' || true; echo > after`)
	want := []string{
		"[]|/evidence/log|", "[]||/case/work/out", "[cat ../../evidence/log ../../ev*/a b]||",
		"[cat /dev/fd/63]||", "[/other/cat]||", "[mkdir made]||",
	}
	if left, _ := os.ReadDir(b.work); !slices.Equal(steps, want) || !errors.Is(result.Stopped, refusal) || len(left) != 1 {
		t.Errorf("judged %q, stopped by %v, left %v", steps, result.Stopped, left)
	}
}

func TestTheScriptsOwnTextIsReported(t *testing.T) {
	b := newBench(t, omissions{})
	for script, want := range map[string]string{
		`echo -n mimi; printf '%s\x7a\n' kat; echo aside >&2`: "mimikatz\n false",
		`a=b; command echo $a > /dev/stdout`:                  " true",
		`echo bWltaQ== | base64 -d`:                           " true",
		`rev <<< imim`:                                        " true",
		`printf '%70000s' x`:                                  " true",
	} {
		if result, _ := b.run(script); fmt.Sprint(result.Echoed, " ", result.Fed) != want {
			t.Errorf("%s: %q %v", script, result.Echoed, result.Fed)
		}
	}
}

func TestObservedProgramsFilesAndConnections(t *testing.T) {
	for _, without := range []omissions{{}, {Namespaces: true}} {
		b := newBench(t, without)
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
		var seen []string
		b.Observe = func(e Event) { seen = append(seen, strings.ReplaceAll(fmt.Sprint(e), b.root, "")) }
		b.put("case/work/note", "x")
		self, _ := os.Executable()
		b.run("ln -s ../../evidence way; cat way/log /proc/self/cwd/note gone > out; ls; " + self + " attempt connect " + port + "; " +
			self + " attempt datagram " + port)
		for _, want := range []string{
			"{exec /usr/bin/cat [cat way/log /proc/self/cwd/note gone] false}", "{read /evidence/log [] false}", "{read /case/work/note [] false}",
			"{read /case/work/gone [] true}", "{write /case/work/out [] true}", "{list /case/work [] false}",
			"{connect tcp:127.0.0.1:" + port + " [] false}", "{connect udp [] false}",
		} {
			if !slices.Contains(seen, want) {
				t.Errorf("without %+v, %s is not in %q", without, want, seen)
			}
		}
		if all := strings.Join(seen, "\n"); strings.Contains(all, "canary") || strings.Contains(all, "unseen") {
			t.Errorf("without %+v:\n%s", without, all)
		}
	}
}

func TestLimits(t *testing.T) {
	self, _ := os.Executable()
	for _, without := range []omissions{{}, {Namespaces: true}} {
		b := newBench(t, without)
		for _, c := range []struct {
			limits       Limits
			script, want string
		}{
			{Limits{Time: 50 * time.Millisecond}, "sleep 60 & while :; do :; done", "time limit of 50ms"},
			{Limits{Output: 1000}, "yes", "limit of 1000 bytes"},
			{Limits{Output: 1000}, "head -c 1001 /dev/zero >&2", "limit of 1000 bytes"},
			{Limits{Memory: MinMemory}, self + " attempt hold 130 & " + self + " attempt hold 130", "memory limit of 256 MiB"},
		} {
			b.Limits = c.limits
			result, said := b.run(c.script)
			if !errors.Is(result.Stopped, ErrLimit) || !strings.Contains(result.Stopped.Error(), c.want) || int64(len(said)) != c.limits.Output {
				t.Errorf("%s: %+v with %d bytes %.200q", c.script, result, len(said), said)
			}
		}
		if !b.attempt("allocate", "16") || b.attempt("allocate", "300") {
			t.Error("one process should get 16 MiB of 256, and not 300")
		}
	}
}

func TestTooManyProcesses(t *testing.T) {
	result, said := newBench(t, omissions{}).run("", "sh", "-c", "for i in $(seq 520); do sleep 50 & done; wait")
	if !errors.Is(result.Stopped, ErrLimit) || !strings.Contains(result.Stopped.Error(), "512 processes") {
		t.Errorf("%+v %s", result, said)
	}
}

func TestALongLivedProcessTalksThroughPipes(t *testing.T) {
	b := newBench(t, omissions{})
	b.Argv, b.Env = []string{"sh", "-c", `while read l; do echo "$GREETING $l"; done; exit 3`}, []string{"GREETING=hello"}
	for _, closeStdin := range []bool{true, false} {
		p, err := Start(t.Context(), b.Spec)
		must(t, err)
		lines := bufio.NewScanner(p.Stdout)
		for _, word := range []string{"one", "two"} {
			fmt.Fprintln(p.Stdin, word)
			if !lines.Scan() || lines.Text() != "hello "+word {
				t.Fatalf("got %q", lines.Text())
			}
		}
		if closeStdin {
			_ = p.Stdin.Close()
			if result := p.Wait(); result.ExitCode != 3 || result.Stopped != nil {
				t.Errorf("%+v", result)
			}
		}
		must(t, p.Close())
		if !closeStdin && !errors.Is(p.Wait().Stopped, context.Canceled) {
			t.Errorf("%+v", p.Wait())
		}
	}
}

func TestNoDescriptorLeaks(t *testing.T) {
	b := newBench(t, omissions{})
	inherited, err := unix.Open(b.file, unix.O_RDWR, 0) // as `exec 7<>file` in the caller's shell leaves one
	must(t, err)
	defer unix.Close(inherited)
	b.run(":")
	before, _ := os.ReadDir("/proc/self/fd")
	_, said := b.run("ls /proc/self/fd")
	b.Confined = func(Layers) error { return io.EOF }
	_, _ = Run(t.Context(), b.Spec, io.Discard)
	if after, _ := os.ReadDir("/proc/self/fd"); len(after) > len(before) || said != "0\n1\n2\n3\n" {
		t.Errorf("%d descriptors became %d; a program has %q", len(before), len(after), said)
	}
}

// BenchmarkCommand is the whole life of a sandbox that runs one program, with the canary and the observer.
func BenchmarkCommand(b *testing.B) {
	for name, without := range map[string]omissions{"all": {}, "no-namespaces": {Namespaces: true}} {
		b.Run(name, func(b *testing.B) {
			bench := newBench(b, without)
			bench.Observe = func(Event) {}
			var times []time.Duration
			for b.Loop() {
				start := time.Now()
				if result, said := bench.run("/bin/true"); result.ExitCode != 0 {
					b.Fatal(said)
				}
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(times[0].Seconds()*1000, "best-ms")
		})
	}
}
