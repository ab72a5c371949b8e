package fleet_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/app/cli"
	"github.com/daubert-dfir/daubert/internal/app/fleet"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/reporttest"
)

// The test binary is also daubert-fleet, which spares linking it twice.
func TestMain(m *testing.M) {
	if os.Getenv("DAUBERT_TEST_AS_FLEET") != "" {
		os.Exit(cli.FleetMain(&fleet.Temporal{}))
	}
	os.Exit(m.Run())
}

type lab struct {
	reporttest.User
	address, queue string
}

type process struct {
	*exec.Cmd
	log string
}

func (p process) said() string {
	content, _ := os.ReadFile(p.log)
	return string(content)
}

func (l lab) start(program string, arguments ...string) process {
	l.Helper()
	log, err := os.CreateTemp(l.TempDir(), "log")
	l.Must(err)
	defer log.Close()
	p := process{exec.Command(program, arguments...), log.Name()}
	p.Dir, p.Stdout, p.Stderr = l.Folder, log, log
	p.Env = append(os.Environ(), "DAUBERT_TEST_AS_FLEET=1", "DAUBERT_HOME="+l.Home, "TEMPORAL_CONFIG_FILE="+l.Path("none.toml"))
	l.Must(p.Start())
	l.Cleanup(func() { _, _ = p.Process.Kill(), p.Wait() })
	return p
}

func (l lab) fleet(arguments ...string) process {
	l.Helper()
	self, err := os.Executable()
	l.Must(err)
	return l.start(self, append(arguments, "--temporal", l.address, "--queue", l.queue)...)
}

func (l lab) until(what string, holds func() bool) {
	l.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			l.Fatal("gave up waiting until " + what)
		}
	}
}

func (l lab) untilSaid(p process, text string) {
	l.Helper()
	l.until(fmt.Sprintf("%q is said", text), func() bool { return strings.Contains(p.said(), text) })
}

func (l lab) wait(p process, code int, parts ...string) {
	l.Helper()
	_ = p.Wait()
	if p.ProcessState.ExitCode() != code {
		l.Fatalf("%q ended with %d, want %d:\n%s", p.Args[1:], p.ProcessState.ExitCode(), code, p.said())
	}
	l.Contains(p.said(), parts...)
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

func TestOnTheDevServer(t *testing.T) {
	temporal, port := corpus.Tool(t, "temporal"), freePort(t)
	server := lab{User: reporttest.NewUser(t), address: "127.0.0.1:" + port}
	server.start(temporal, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port)
	server.until("the server is up", func() bool {
		time.Sleep(200 * time.Millisecond)
		return exec.Command(temporal, "task-queue", "describe", "--task-queue", "x", "--address", server.address).Run() == nil
	})
	for name, test := range map[string]func(lab){
		"a worker killed midway": workerKilledMidway, "evidence changed": evidenceChanged,
		"a worker without the share": workerWithoutTheShare, "wrong usage": wrongUsage,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := lab{reporttest.NewUser(t), server.address, strings.ReplaceAll(name, " ", "-")}
			l.Must(os.Mkdir(l.Path("shards"), 0o755))
			test(l)
		})
	}
}

var masquerade = reporttest.Start{`C:\Users\Public\svchost.exe`, "svchost.exe"}

// contents is all that a case says of the evidence, without when it was said.
func (l lab) contents(folder string) string {
	c, err := casefile.Open(l.Path(folder))
	l.Must(err)
	defer c.Close()
	snapshot, err := c.Snapshot()
	l.Must(err)
	sources, err := snapshot.Sources()
	l.Must(err)
	findings, err := snapshot.Findings()
	l.Must(err)
	for _, f := range findings {
		f.History, f.AsOf = nil, 0
	}
	text, err := json.Marshal([]any{sources, findings})
	l.Must(err)
	return string(text)
}

func workerKilledMidway(l lab) {
	l.Sysmon("more/ws02/a.evtx", "WS02", masquerade, reporttest.Start{`C:\Tools\odd.exe`, "odd.exe"})
	l.Sysmon("a.evtx", "WS03", masquerade)
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	member, err := archive.Create("C/Windows/System32/winevt/Logs/Sysmon.evtx")
	l.Must(err)
	_, err = member.Write([]byte(l.Read("a.evtx")))
	l.Must(err)
	l.Must(archive.Close())
	l.Write("more/ws03.zip", packed.Bytes())
	l.Write("rules/odd.yml", []byte("title: Our own rule\nlevel: high\nlogsource: {product: windows, category: process_creation}\n"+
		"detection: {odd: {Image|endswith: odd.exe}, condition: odd}\n"))
	l.Write("rules/empty.yml", nil)
	triage := []string{"triage", corpus.Path(l, "cases", "aptsim-win10"), "more", "--rules", "rules"}

	run := l.fleet(append(triage, "--case", "c", "--shared", "shards", "--worker-timeout", "4s")...)
	l.untilSaid(run, "waiting for a worker")
	doomed := l.fleet("worker", "--shared", "shards", "--name", "doomed")
	l.until("a large shard is half written", func() bool {
		drafts, _ := filepath.Glob(l.Path("shards/*/.*.draft*"))
		for _, draft := range drafts {
			if info, err := os.Stat(draft); err == nil && info.Size() >= 1<<20 {
				return true
			}
		}
		return false
	})
	l.Must(doomed.Process.Kill())
	if said := doomed.said(); strings.Count(said, " started") != strings.Count(said, " done")+1 {
		l.Fatalf("the worker was not killed in a task:\n%s", said)
	}
	l.fleet("worker", "--shared", "shards", "--name", "second")
	l.fleet("worker", "--shared", "shards", "--name", "third")
	l.wait(run, 0, "from 3 hosts")

	l.Run(0, append(triage, "--case", "alone")...)
	if l.contents("c") != l.contents("alone") {
		l.Error("the fleet's sources or findings differ from one machine's")
	}
	l.Contains(l.Run(0, "findings", "c", "--json"), "Our own rule", "WS03")
	l.Contains(l.Run(0, "verify", "c"), "Verified")
	if ledger := l.Read("c/ledger.jsonl"); !strings.Contains(ledger, `"worker":"second"`) && !strings.Contains(ledger, `"worker":"third"`) {
		l.Error("the ledger does not say who parsed")
	}
	if left, _ := os.ReadDir(l.Path("shards")); len(left) > 0 {
		l.Errorf("the shared folder still holds %v", left)
	}
}

func evidenceChanged(l lab) {
	l.Sysmon("evidence/a.evtx", "WS01", masquerade)
	run := l.fleet("triage", "evidence", "--case", "c", "--shared", "shards", "--worker-timeout", "4s")
	l.untilSaid(run, "waiting for a worker")
	l.Sysmon("evidence/a.evtx", "WS01", reporttest.Start{`C:\Windows\notepad.exe`, "notepad"})
	l.fleet("worker", "--shared", "shards", "--name", "one")
	l.wait(run, 4, "worker one: a.evtx: the evidence has changed since it was sealed")
}

func workerWithoutTheShare(l lab) {
	l.Sysmon("evidence/a.evtx", "WS01", masquerade)
	l.Must(os.Mkdir(l.Path("elsewhere"), 0o755))
	lost := l.fleet("worker", "--shared", "elsewhere", "--name", "lost")
	triage := []string{"triage", "evidence", "--case", "c", "--shared", "shards", "--worker-timeout", "3s"}
	l.wait(l.fleet(triage...), 1, "worker lost: its --shared folder does not hold the task", "the same command resumes")
	l.Must(lost.Process.Signal(os.Interrupt))
	l.wait(lost, 0)
	l.fleet("worker", "--shared", "shards")
	l.wait(l.fleet(triage...), 0, "1 finding")
	l.Contains(l.Run(0, "verify", "c"), "Verified")
}

func wrongUsage(l lab) {
	l.Sysmon("evidence/shards/a.evtx", "WS01", masquerade)
	l.wait(l.fleet("triage", "evidence", "--case", "c"), 2, `"shared" not set`)
	l.wait(l.fleet("worker", "--shared", "unmounted"), 2, "unmounted does not exist")
	l.wait(l.fleet("triage", "evidence", "--case", "c", "--shared", "evidence/shards"), 2, "inside the evidence")
	l.wait(l.fleet("triage", "evidence", "--case", "c", "--shared", "shards", "--namespace", "nobody"), 1, "nobody")
	// This server hangs up on everyone.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	l.Must(err)
	defer listener.Close()
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			connection.Close()
		}
	}()
	l.address = listener.Addr().String()
	l.wait(l.fleet("triage", "evidence", "--case", "c", "--shared", "shards"), 1, "no Temporal server answers at "+l.address)
	if casefile.Exists(l.Path("c")) {
		l.Error("a case was made")
	}
}
