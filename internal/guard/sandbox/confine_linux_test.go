package sandbox

import (
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestConfinedEvidenceCannotBeChanged(t *testing.T) {
	inEachMode(t, func(t *testing.T, b *bench) {
		before := b.state()
		if !b.attempt("read", b.file) || !b.attempt("create", b.work+"/out") {
			t.Fatal("the evidence should be readable and the work folder writable")
		}
		for _, name := range strings.Fields(`write open-cut create truncate delete rename move-all hard-link chmod fchmodat2 chown touch xattr
			execute fchmod chattr reopen remount unmount mount_setattr unshare`) {
			if b.attempt(name, b.file) {
				t.Errorf("%s went through", name)
			}
		}
		b.run("ln -s ../../evidence/log way; echo x > way; echo x >> " + b.file)
		if after := b.state(); after != before {
			t.Errorf("the evidence changed from\n%sto\n%s", before, after)
		}
	})
}

func TestConfinedSocketsCannotBeReached(t *testing.T) {
	inEachMode(t, func(t *testing.T, b *bench) {
		type deadliner interface{ SetDeadline(time.Time) error }
		abstract := "@" + b.root
		var quiet []func() error
		stream := func(network, address string) net.Addr {
			listener, err := net.Listen(network, address)
			must(t, err)
			t.Cleanup(func() { _ = listener.Close() })
			quiet = append(quiet, func() error {
				_ = listener.(deadliner).SetDeadline(time.Now().Add(5 * time.Millisecond))
				_, err := listener.Accept()
				return err
			})
			return listener.Addr()
		}
		packets := func(network, address string) net.Addr {
			conn, err := net.ListenPacket(network, address)
			must(t, err)
			t.Cleanup(func() { _ = conn.Close() })
			quiet = append(quiet, func() error {
				_ = conn.SetDeadline(time.Now().Add(5 * time.Millisecond))
				_, _, err := conn.ReadFrom(make([]byte, 1))
				return err
			})
			return conn.LocalAddr()
		}
		tcp := strconv.Itoa(stream("tcp", "127.0.0.1:0").(*net.TCPAddr).Port)
		udp := strconv.Itoa(packets("udp", "127.0.0.1:0").(*net.UDPAddr).Port)
		datagrams := packets("unixgram", b.work+"/d").String()
		for _, try := range [][2]string{
			{"connect", tcp}, {"fast-open", tcp}, {"datagram", udp}, {"datagram", datagrams}, {"pair", datagrams},
			{"connect", stream("unix", b.work+"/s").String()}, {"connect", stream("unix", abstract).String()},
		} {
			if b.attempt(try[0], try[1]) {
				t.Errorf("%v went through", try)
			}
		}
		for i, wait := range quiet {
			if err := wait(); !errors.Is(err, os.ErrDeadlineExceeded) {
				t.Errorf("listener %d was reached: %v", i, err)
			}
		}
	})
}

func TestConfinedSecretsAreOutOfReach(t *testing.T) {
	inEachMode(t, func(t *testing.T, b *bench) {
		t.Setenv("HOME", b.root+"/home")
		t.Setenv("ANTHROPIC_API_KEY", "made-up-for-this-test")
		secrets := []string{b.put("home/.ssh/id", "x"), b.put("case/ledger.jsonl", "x"), b.put("keys/signing.key", "x")}
		// Even when a folder above them all is granted.
		b.Evidence, b.Hidden = []string{b.root}, []string{b.root + "/case", b.root + "/keys"}
		for _, path := range append(secrets, "/proc/"+strconv.Itoa(os.Getpid())+"/environ") {
			if b.attempt("read", path) || b.attempt("write", path) {
				t.Errorf("%s could be opened", path)
			}
		}
		if !b.attempt("read", b.file) {
			t.Error("what lies beside the secrets should be readable")
		}
		_, said := b.run("env; set; cat /proc/self/environ /proc/$$/environ")
		if strings.Contains(said, "made-up") || !strings.Contains(said, "TZ=UTC") {
			t.Errorf("the environment is:\n%s", said)
		}
	})
}

func TestConfinedNothingOutlivesTheSandbox(t *testing.T) {
	inEachMode(t, func(t *testing.T, b *bench) {
		spec := b.Spec
		spec.Argv = []string{"sh", "-c", "timeout 60 sleep 60 & sleep 60 & echo $TMPDIR"} // timeout leaves the process group
		p, err := Start(t.Context(), spec)
		must(t, err)
		defer p.Close()
		start := time.Now()
		scratch, _ := io.ReadAll(p.Stdout) // ends only when all that hold the pipe are dead
		if result := p.Wait(); result.ExitCode != 0 || time.Since(start) > 50*time.Second {
			t.Errorf("%+v after %v", result, time.Since(start))
		}
		if _, err := os.Stat(strings.TrimSpace(string(scratch))); err == nil || len(scratch) < 5 {
			t.Errorf("the scratch folder %q is left", scratch)
		}
	})
}

func TestAsAnOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		return // the other tests have just done so
	}
	b := newBench(t, omissions{})
	self, err := os.ReadFile("/proc/self/exe")
	must(t, err)
	must(t, os.Chmod(b.root, 0o755))
	again := exec.Command(b.put("test", string(self)), "-test.v", "-test.run", "^TestConfined|^TestObserved|^TestAllLayers")
	again.Dir, again.SysProcAttr = b.root, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	if said, err := again.CombinedOutput(); err != nil || !strings.Contains(string(said), "--- PASS: TestConfinedEvidence") {
		t.Errorf("%v\n%s", err, said)
	}
}

func TestAllLayersHoldHere(t *testing.T) {
	layers, err := Probe(t.Context())
	t.Log(layers)
	if err != nil || !layers.Namespaces || layers.Landlock < LandlockTruncate || !layers.Seccomp || !layers.Observer {
		t.Errorf("these tests need a kernel with every layer: %+v, %v", layers, err)
	}
}

func TestTooFewLayersAreRefusedAndTheCanaryWouldNotice(t *testing.T) {
	for _, c := range []struct {
		without         omissions
		refusal, breach string
	}{
		{omissions{Namespaces: true, Landlock: true}, "nothing would protect the evidence", "could write to a read-only file"},
		{omissions{Namespaces: true, Seccomp: true}, "nothing would block sockets", "could change the mode"},
		{omissions{Seccomp: true}, "nothing would block sockets", "could connect to a unix socket"},
	} {
		b := newBench(t, c.without)
		b.Script = "echo > ran"
		for _, want := range []string{c.refusal, c.breach} {
			if _, err := Run(t.Context(), b.Spec, io.Discard); !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), want) {
				t.Errorf("without %+v: %v; want %q", c.without, err, want)
			}
			b.reckless = true
		}
		if _, err := os.Stat(b.work + "/ran"); err == nil {
			t.Errorf("without %+v the command ran", c.without)
		}
	}
}

func TestOldKernelsAndDevices(t *testing.T) {
	if (Layers{Seccomp: true, Landlock: 2}).check(false) == nil || (Layers{Seccomp: true, Namespaces: true}).check(true) == nil {
		t.Error("truncation, or writes to a device, would go unchecked")
	}
	must(t, Layers{Seccomp: true, Landlock: 4}.check(true))
}

func TestBadSpecsAreNamed(t *testing.T) {
	for want, change := range map[string]func(*bench){
		"where commands may write": func(b *bench) { b.Evidence = []string{b.put("case/work/image", "x")} },
		"no such file":             func(b *bench) { b.ReadOnly = []string{b.root + "/gone"} },
		"not absolute":             func(b *bench) { b.Writable = []string{"work"} },
		"at least 256 MiB":         func(b *bench) { b.Limits.Memory = 1 << 20 },
		"the ledger is full":       func(b *bench) { b.Confined = func(Layers) error { return errors.New("the ledger is full") } },
	} {
		b := newBench(t, omissions{})
		b.Script = "echo > ran"
		change(b)
		_, err := Run(t.Context(), b.Spec, io.Discard)
		if _, notRun := os.Stat(b.work + "/ran"); err == nil || !strings.Contains(err.Error(), want) || notRun == nil {
			t.Errorf("got %v, want %q and no run", err, want)
		}
	}
}
