package proxy_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

const logText = "Mar  3 10:00:01 web01 sshd[101]: Accepted password for mallory from 203.0.113.9 port 4022 ssh2\n" +
	"Mar  3 10:00:09 web01 sshd[102]: Failed password for root from 203.0.113.77 port 4023 ssh2\n"

// programsVariable hands the built programs to a test that starts itself again.
const programsVariable = "DAUBERT_TEST_PROXY_PROGRAMS"

var programs = os.Getenv(programsVariable)

func TestMain(m *testing.M) {
	own := programs == ""
	if own {
		programs, _ = os.MkdirTemp("", "proxy-programs")
		_ = os.Chmod(programs, 0o755)
	}
	code := m.Run()
	if own {
		_ = os.RemoveAll(programs)
	}
	os.Exit(code)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func holds(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

func eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

// built gives daubert, and the fake server as a static binary.
func built(t testing.TB) (daubert, fake string) {
	daubert, fake = programs+"/daubert", programs+"/fake"
	if _, err := os.Stat(daubert); err != nil {
		must(t, os.Rename(corpus.Binary(t), daubert))
	}
	if _, err := os.Stat(fake); err != nil {
		corpus.Run(t, ".", nil, 0, "go", "build", "-tags", "netgo", "-o", fake, "./testdata/fake")
	}
	return daubert, fake
}

// site is a folder with evidence, a case and keys of the test's own.
type site struct {
	testing.TB
	daubert, fake, root, folder, log string
	env                              []string
}

func newSite(t testing.TB) *site {
	s := &site{TB: t, root: t.TempDir()}
	s.daubert, s.fake = built(t)
	s.env = []string{
		"HOME=" + s.root + "/home", "DAUBERT_HOME=" + s.root + "/keys", "FAKE=" + s.fake,
		"DAUBERT_MCP_TOKEN=" + token, "TMPDIR=" + t.TempDir(),
	}
	s.folder, s.log = s.root+"/case", s.put("evidence/auth.log", logText)
	s.run(0, "triage", "--case", s.folder, s.root+"/evidence")
	return s
}

func (s *site) put(name, content string) string {
	path := filepath.Join(s.root, name)
	must(s, os.MkdirAll(filepath.Dir(path), 0o755))
	must(s, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func (s *site) run(code int, arguments ...string) string {
	s.Helper()
	stdout, stderr := corpus.Run(s, s.root, s.env, code, s.daubert, arguments...)
	return stdout + stderr
}

// messages collects a program's stderr.
type messages struct {
	sync.Mutex
	text strings.Builder
}

func (m *messages) Write(p []byte) (int, error) {
	m.Lock()
	defer m.Unlock()
	return m.text.Write(p)
}

// command is a program of the test's own, which is stopped when the test ends.
func (s *site) command(program string, arguments ...string) *exec.Cmd {
	cmd, said := exec.Command(program, arguments...), &messages{}
	cmd.Env, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), s.env...), said, time.Second
	s.Cleanup(func() {
		if cmd.Process != nil && cmd.Process.Signal(syscall.SIGTERM) == nil {
			// A client's transport may be in cmd.Wait already, and a second call of that can block for ever.
			_, _ = cmd.Process.Wait()
		}
		said.Lock()
		defer said.Unlock()
		if s.Failed() {
			s.Logf("%s said:\n%.4000s", filepath.Base(program), said.text.String())
		}
	})
	return cmd
}

func (s *site) proxy(configuration string, flags ...string) *exec.Cmd {
	return s.command(s.daubert, append([]string{"proxy", s.folder, "--config", s.put("proxy.yaml", configuration)}, flags...)...)
}

const token = "made-up-for-this-test"

// listen starts a proxy that serves HTTP, and gives its URL.
func (s *site) listen(configuration string, flags ...string) (string, *exec.Cmd) {
	cmd := s.proxy(configuration, append(flags, "--http", "0")...)
	out, err := cmd.StdoutPipe()
	must(s, err)
	must(s, cmd.Start())
	url, err := bufio.NewReader(out).ReadString('\n')
	must(s, err)
	return strings.TrimSpace(url), cmd
}

// client is the official Go client.
type client struct {
	testing.TB
	*mcp.ClientSession
}

func (s *site) connect(transport mcp.Transport, options *mcp.ClientOptions) client {
	s.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(context.Background(), transport, nil)
	must(s, err)
	s.Cleanup(func() { _ = session.Close() })
	return client{s, session}
}

func (s *site) overStdio(configuration string, options *mcp.ClientOptions, flags ...string) client {
	return s.connect(&mcp.CommandTransport{Command: s.proxy(configuration, flags...), TerminateDuration: time.Minute}, options)
}

type bearer struct{}

func (bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+token)
	return keptOpen.RoundTrip(r)
}

var keptOpen = &http.Transport{MaxIdleConnsPerHost: 100}

func (s *site) overHTTP(url string, options *mcp.ClientOptions) client {
	return s.connect(&mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearer{}}, MaxRetries: -1}, options)
}

type with = map[string]any

// answer is a tool's result.
type answer struct {
	text, call, output string
	isError            bool
}

func (c client) call(tool string, arguments any) (a answer) {
	c.Helper()
	result, err := c.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		c.Errorf("calling %s: %v", tool, err)
		return a
	}
	for _, block := range result.Content {
		if text, isText := block.(*mcp.TextContent); isText {
			a.text += text.Text
		}
	}
	a.call, a.output, a.isError = fmt.Sprint(result.Meta["daubert/call"]), fmt.Sprint(result.Meta["daubert/output"]), result.IsError
	return a
}

func (c client) tools() string {
	c.Helper()
	names := " "
	for tool, err := range c.Tools(context.Background(), nil) {
		must(c, err)
		names += tool.Name + " "
	}
	return names
}

// entries gives the type and data of a call's entries, or of all, one a line.
func (s *site) entries(call string) string {
	var lines strings.Builder
	_, err := ledger.Read(s.folder, func(e ledger.Entry) error {
		if call == "" || e.Call == call {
			fmt.Fprintf(&lines, "%s %s\n", e.Type, e.Data)
		}
		return nil
	})
	must(s, err)
	return lines.String()
}

// cite submits a finding that quotes a line of a result, and gives the gate's answer.
func (s *site) cite(a answer, line int, quote string) (f struct {
	ID, Status string
	Reasons    []string
}) {
	s.Helper()
	submission, _ := json.Marshal(with{"title": "A logon", "summary": "Seen by a tool.", "severity": "low",
		"claims": []with{{"says": "recorded", "record": fmt.Sprintf("%s:%d", a.output, line), "fields": with{"text": quote}}}})
	must(s, json.NewDecoder(strings.NewReader(s.run(0, "submit", s.folder, s.put("finding.json", string(submission))))).Decode(&f))
	return f
}

func (s *site) evidenceIsIntact() {
	s.Helper()
	content, _ := os.ReadFile(s.log)
	if files, _ := os.ReadDir(filepath.Dir(s.log)); string(content) != logText || len(files) != 1 {
		s.Errorf("the evidence has changed: %v, %q", files, content)
	}
}

// running counts the processes of a program.
func running(program string) (count int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if line, _ := os.ReadFile(path); strings.HasPrefix(string(line), program+"\x00") {
			count++
		}
	}
	return count
}
