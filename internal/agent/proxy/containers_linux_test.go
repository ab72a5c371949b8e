package proxy_test

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	engine "github.com/moby/moby/client"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// socketVariable names the socket of the Podman that this test started, once it runs in that Podman's namespaces.
const socketVariable = "DAUBERT_TEST_OWN_PODMAN"

// besidePodman runs the test again in a cgroup and namespaces of its own.
func besidePodman(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("containers and eBPF are tested as root")
	}
	for _, tool := range []string{"podman", "runc", "ip", "iptables"} {
		corpus.Tool(t, tool)
	}
	built(t)
	root := "/sys/fs/cgroup"
	if _, err := os.Stat(root + "/unified"); err == nil {
		root += "/unified"
	}
	path, err := os.MkdirTemp(root, "daubert_test_")
	must(t, err)
	must(t, os.Chmod(path, 0o755))
	t.Cleanup(func() {
		var made []string
		_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				made = append(made, path)
			}
			return nil
		})
		for _, path := range slices.Backward(made) {
			_ = syscall.Rmdir(path)
		}
	})
	group, err := os.Open(path)
	must(t, err)
	defer group.Close()
	folder := t.TempDir()
	cmd := exec.Command(corpus.Tool(t, "unshare"), "-m", "-n", "-C", "-p", "-f", "--mount-proc", "--kill-child",
		"sh", "testdata/podman.sh", folder, os.Args[0], "-test.v", "-test.timeout=8m", "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), socketVariable+"="+folder+"/podman.sock", programsVariable+"="+programs)
	cmd.SysProcAttr = &syscall.SysProcAttr{UseCgroupFD: true, CgroupFD: int(group.Fd()), Pdeathsig: syscall.SIGKILL}
	out, err := cmd.CombinedOutput()
	t.Logf("%s", out)
	must(t, err)
}

// importFake makes an image that holds the static fake server and nothing else.
func importFake(s *site, socket string) *engine.Client {
	podman, err := engine.New(engine.WithHost("unix://" + socket))
	must(s, err)
	eventually(s, "Podman answers", func() bool {
		_, err := podman.Ping(context.Background(), engine.PingOptions{})
		return err == nil
	})
	program, err := os.ReadFile(s.fake)
	must(s, err)
	var image bytes.Buffer
	archive := tar.NewWriter(&image)
	must(s, archive.WriteHeader(&tar.Header{Name: "fake", Mode: 0o755, Size: int64(len(program))}))
	_, _ = archive.Write(program)
	must(s, archive.Close())
	progress, err := podman.ImageImport(context.Background(), engine.ImageImportSource{Source: &image, SourceName: "-"},
		"localhost/fake:latest",
		engine.ImageImportOptions{Changes: []string{`ENTRYPOINT ["/fake"]`}})
	must(s, err)
	_, _ = io.Copy(io.Discard, progress)
	must(s, progress.Close())
	return podman
}

func TestContainers(t *testing.T) {
	socket := os.Getenv(socketVariable)
	if socket == "" {
		besidePodman(t)
		return
	}
	s := newSite(t)
	podman := importFake(s, socket)
	holds(t, s.run(0, "doctor", "--engine", socket), "eBPF can hold", "Podman")
	plain := s.command(s.daubert, "doctor")
	plain.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	said, _ := plain.Output()
	holds(t, string(said), "it needs root")
	listen := func(address string) string {
		listener, err := net.Listen("tcp", address)
		must(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		return listener.Addr().String()
	}
	open4, shut4, open6, shut6 := listen("127.0.0.1:0"), listen("127.0.0.1:0"), listen("[::1]:0"), listen("[::1]:0")
	configuration := fmt.Sprintf(`engine: %s
backends:
  pipe: {image: localhost/fake}
  web: {image: localhost/fake, command: [/fake, "8123"], port: 8123}
  net: {image: localhost/fake, network: host, allow: [%q, %q, "udp://%s", "udp://%s", "udp://127.9.0.0/16:*"]}
`, socket, open4, open6, shut4, shut6)
	url, proxy := s.listen(configuration)
	allThree := func(url string) client {
		c := s.overHTTP(url, nil)
		eventually(t, "all three serve", func() bool { return strings.Count(c.tools(), "__echo ") == 3 })
		return c
	}
	c := allThree(url)

	for _, name := range []string{"pipe__", "web__"} {
		holds(t, c.call(name+"read", with{"path": s.log}).text, logText)
		holds(t, c.call(name+"write", with{"path": s.log}).text, "read-only file system")
		holds(t, c.call(name+"write", with{"path": s.folder + "/work/note"}).text, "written")
		holds(t, c.call(name+"read", with{"path": s.folder + "/ledger.jsonl"}).text, "no such file")
		holds(t, c.call(name+"read", with{"path": "/proc/self/status"}).text, "CapEff:\t0000000000000000",
			"CapBnd:\t0000000000000000", "NoNewPrivs:\t1")
		holds(t, c.call(name+"dial", with{"network": "tcp", "address": open4}).text, "failed")
		if got := len(c.call(name+"big", nil).text); got != 10_500_000 {
			t.Errorf("%sbig gave %d bytes", name, got)
		}
		holds(t, c.call(name+"die", nil).text, "failed")
		holds(t, c.call(name+"echo", with{"text": "back again"}).text, "back again")
	}
	s.evidenceIsIntact()

	for _, try := range []struct {
		network, address string
		allowed          bool
	}{
		{"tcp", open4, true}, {"tcp", shut4, false}, {"tcp", open6, true}, {"tcp", shut6, false},
		{"udp", shut4, true}, {"udp", open4, false}, {"udp", shut6, true}, {"udp", open6, false},
		{"sendto4", shut4, true}, {"sendto4", open4, false}, {"sendto6", shut6, true}, {"sendto6", open6, false},
		{"udp", "127.9.8.7:6", true}, {"udp", "127.10.8.7:6", false},
	} {
		a, protocol := c.call("net__dial", with{"network": try.network, "address": try.address}), "udp"
		if try.network == "tcp" {
			protocol = "tcp"
		}
		holds(t, a.text, map[bool]string{true: "reached", false: "operation not permitted"}[try.allowed])
		want := fmt.Sprintf(`kernel.observed {"egress":[{"protocol":%q,"target":%q,"allowed":%v}]}`, protocol, try.address, try.allowed)
		holds(t, s.entries(a.call), want)
	}
	outside, err := net.Dial("tcp", shut4)
	must(t, err)
	must(t, outside.Close())

	gone := func() bool {
		left, err := podman.ContainerList(context.Background(), engine.ContainerListOptions{All: true})
		return err == nil && len(left.Items) == 0 && running("/fake") == 0
	}
	if running("/fake") != 3 {
		t.Errorf("%d servers run", running("/fake"))
	}
	must(t, proxy.Process.Signal(syscall.SIGTERM))
	must(t, proxy.Wait())
	if groups, _ := filepath.Glob("/sys/fs/cgroup/daubert_proxy_*"); !gone() || len(groups) > 0 {
		t.Errorf("a stopped proxy left containers, or the cgroups %v", groups)
	}

	url, proxy = s.listen(configuration)
	allThree(url)
	must(t, proxy.Process.Kill())
	_ = proxy.Wait()
	eventually(t, "a killed proxy's containers are gone", gone)
	groups, _ := filepath.Glob("/sys/fs/cgroup/daubert_proxy_*")
	if len(groups) != 2 {
		t.Fatalf("the killed proxy had the cgroups %v", groups)
	}
	holds(t, dialFrom(s, groups[0], shut4), "operation not permitted")
	s.run(0, "verify", s.folder)
}

// dialFrom has a process in a cgroup try an address.
func dialFrom(s *site, cgroup, address string) string {
	must(s, os.Mkdir(cgroup+"/late", 0o755))
	group, err := os.Open(cgroup + "/late")
	must(s, err)
	defer group.Close()
	cmd := s.command(s.fake)
	cmd.SysProcAttr = &syscall.SysProcAttr{UseCgroupFD: true, CgroupFD: int(group.Fd())}
	cmd.Env = append(cmd.Env, "QUIET=1")
	transport := &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Millisecond}
	return s.connect(transport, nil).call("dial", with{"network": "tcp", "address": address}).text
}
