package proxy_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestFaultyBackEndHarmsNoOther(t *testing.T) {
	s := newSite(t)
	url, _ := s.listen(`backends: {bad: {command: "${FAKE}"}, slow: {command: "${FAKE}", timeout: 2s}, ` +
		`good: {command: "${FAKE}"}, absent: {command: /nowhere/server}}`)
	c := s.overHTTP(url, nil)
	for tool, cause := range map[string]string{
		"bad__die":   "exited with code 7, after printing: out of cheese",
		"slow__hang": "did not answer within 2s", "bad__garbage": "not JSON-RPC",
	} {
		name, _, _ := strings.Cut(tool, "__")
		failed := make(chan answer)
		go func() { failed <- c.call(tool, nil) }()
		holds(t, c.call("good__echo", with{"text": "unharmed"}).text, "unharmed")
		a := <-failed
		holds(t, fmt.Sprint(a.isError, a.text), "true", "The back end "+name+" failed", cause)
		holds(t, s.entries(a.call), `"outcome":"failed"`)
		holds(t, s.run(0, "doctor", s.folder, "--call", a.call), "stopped", cause)
		holds(t, c.call(name+"__echo", with{"text": "back again"}).text, "back again")
	}
	if starts := strings.Count(s.entries(""), `backend.started {"backend":"good"`); starts != 1 {
		t.Errorf("the good back end was started %d times", starts)
	}
	big := c.call("bad__big", nil)
	if stored, _ := os.ReadFile(s.folder + "/output/" + big.output + ".stdout"); len(big.text) != 10_500_000 || string(stored) != big.text {
		t.Errorf("of 10.5 MB, %d bytes came and %d were stored", len(big.text), len(stored))
	}
	s.run(0, "verify", s.folder)
	s.run(0, "export", s.folder, "--format", "bundle", "-o", s.root+"/case.zip")
	corpus.Run(t, ".", nil, 0, corpus.PythonWith(t), "../../app/bundle/testdata/verifier.py", s.root+"/case.zip")
	s.put("case/output/"+big.output+".json", "{}")
	holds(t, s.run(4, "verify", s.folder), big.output+".json")
}

func TestJudgingCancellingAndChanges(t *testing.T) {
	s := newSite(t)
	var changes, steps atomic.Int32
	configuration := `backends: {fake: {command: "${FAKE}", concurrency: 2, ` +
		`tools: [run_*, hang, cancelled, gro*, overlap, read, write], ask: write}}`
	c := s.overStdio(configuration, &mcp.ClientOptions{
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { changes.Add(1) },
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { steps.Add(1) },
	})
	if strings.Contains(c.tools(), " die ") {
		t.Error("a tool that is not allowed is listed")
	}
	denied := c.call("die", with{"command": []string{"sudo", "gunzip", s.log}})
	holds(t, denied.text, "allowed-tools", "evidence-read-only", "privilege")
	holds(t, s.run(0, "doctor", s.folder, "--call", denied.call), "denied", "privilege")
	holds(t, c.call("run_command", with{"command": []string{"grep", "-E", "a|b", s.log}}).text, "it would have run")
	holds(t, c.call("write", with{"path": s.folder + "/work/x"}).text, "Denied", "no approval broker")
	holds(t, c.call("read", with{"path": s.folder + "/ledger.jsonl"}).text, "failed")
	s.put("case/work/planted", "mallory did it\n")
	holds(t, strings.Join(s.cite(c.call("read", with{"path": s.folder + "/work/planted"}), 1, "mallory did it").Reasons, " "), "work/planted")

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	hang := &mcp.CallToolParams{Name: "hang"}
	hang.SetProgressToken(1)
	go func() { _, _ = c.CallTool(ctx, hang) }()
	eventually(t, "it hangs", func() bool { return steps.Load() == 1 })
	cancel()
	eventually(t, "the server is told", func() bool {
		return c.call("cancelled", nil).text == "1" && strings.Contains(s.entries(""), `"outcome":"cancelled"`)
	})

	c.call("grow", nil)
	eventually(t, "the client is told", func() bool { return changes.Load() > 0 })
	holds(t, c.tools(), " grown ")

	var calls sync.WaitGroup
	for range 10 {
		calls.Go(func() {
			if a := c.call("overlap", nil); a.text != "1" && a.text != "2" {
				t.Errorf("with a limit of 2: %+v", a)
			}
		})
	}
	calls.Wait()

	must(t, os.Truncate(s.folder+"/ledger.jsonl", 100))
	holds(t, c.call("overlap", nil).text, "The call was not made", "ledger")
}

func TestJSONIsRelayedAsWritten(t *testing.T) {
	s := newSite(t)
	const exact = `{"z":133908455300649391,"a":[1.0,-0,1e400,"<\ud800\u00e9"]}`
	const request = `{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"name":"exact","arguments":` + exact + `}}`
	const configuration = `backends: {fake: {command: "${FAKE}"}}`
	want := []string{`"id":9007199254740993`, `{"content":[],"z":1.10,"structuredContent":` + exact + `,"_meta":{"own":1e400,"daubert/call"`}
	cmd := s.proxy(configuration)
	cmd.Stdin = strings.NewReader("nonsense\n[]\n\n" + request + "\r\n" + `{"id":1,"method":"tools/call","params":{"name":"` + "\xff" + `"}}`)
	var out strings.Builder
	cmd.Stdout = &out
	must(t, cmd.Run())
	holds(t, out.String(), append(want, "-32700", "in UTF-8")...)

	url, _ := s.listen(configuration)
	for transport, want := range map[http.RoundTripper][]string{bearer{}: want, keptOpen: {"token is missing"}} {
		response, err := (&http.Client{Transport: transport}).Post(url, "application/json", strings.NewReader(request))
		must(t, err)
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		holds(t, string(body), want...)
	}
}

func TestNoProcessOutlivesTheProxy(t *testing.T) {
	s := newSite(t)
	own := s.root + "/stubborn"
	must(t, os.Link(s.fake, own))
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		url, cmd := s.listen("backends: {fake: {command: " + own + "}}")
		s.overHTTP(url, nil).call("echo", nil)
		if running(own) != 1 {
			t.Fatalf("%d servers run", running(own))
		}
		must(t, cmd.Process.Signal(signal))
		if err := cmd.Wait(); signal == syscall.SIGTERM && (err != nil || running(own) != 0) {
			t.Errorf("it ended with %v, and left %d", err, running(own))
		}
		eventually(t, "the server is gone", func() bool { return running(own) == 0 })
	}
	s.run(0, "verify", s.folder)
}

func TestConfigurationCannotUndoConfinement(t *testing.T) {
	s := newSite(t)
	for backend, cause := range map[string]string{
		"command: x, write: evidence": "change evidence", "image: x, write: .": "change evidence", "command: x, write: case": "change the case",
		"image: x, read: .": "show it the case", "command: x, read: keys/signing.key": "the keys", "image: x": "no container engine is named",
		"command: no-such-server": "no-such-server",
	} {
		holds(t, s.run(1, "proxy", s.folder, "--config", s.put("proxy.yaml", "backends: {a: {"+backend+"}}")), cause)
	}
	holds(t, s.run(1, "proxy", s.folder, "--config", s.put("case/work/proxy.yaml", "backends: {a: {command: x}}")), "could rewrite it")
}

func TestFiftyClients(t *testing.T) {
	const clients, each = 50, 200
	s := newSite(t)
	url, _ := s.listen(`backends: {fake: {command: "${FAKE}", concurrency: 50}}`)
	var calls sync.WaitGroup
	var texts sync.Map
	for i := range clients {
		c := s.overHTTP(url, nil)
		calls.Go(func() {
			for n := 0; n < each && !t.Failed(); n++ {
				text := fmt.Sprintf("client %d call %d", i, n)
				a := c.call("echo", with{"text": text})
				texts.Store(a.call, text)
				if a.text != text {
					t.Errorf("%s got %+v", text, a)
				}
			}
		})
	}
	for reading := time.Now(); time.Since(reading) < time.Second; { // while the proxy overwrites it
		_, err := ledger.ReadCheckpoint(s.folder)
		must(t, err)
	}
	calls.Wait()
	ledgered := 0
	_, err := ledger.Read(s.folder, func(e ledger.Entry) error {
		if text, _ := texts.Load(e.Call); e.Type == "output.stored" && strings.Contains(string(e.Data), ledger.Digest(fmt.Appendln(nil, text))) {
			ledgered++
		}
		return nil
	})
	if err != nil || ledgered != clients*each {
		t.Errorf("%d results are ledgered under their calls: %v", ledgered, err)
	}
	s.run(0, "verify", s.folder)
}

// BenchmarkAddedTime calls one server directly and through the proxy, in turns, and reports the medians.
func BenchmarkAddedTime(b *testing.B) {
	s := newSite(b)
	proxied := s.overStdio(`backends: {fake: {command: "${FAKE}"}}`, nil)
	server := s.command(s.fake)
	server.Env = append(server.Env, "QUIET=1")
	direct := s.connect(&mcp.CommandTransport{Command: server, TerminateDuration: time.Millisecond}, nil)
	var times [2][]float64
	for b.Loop() {
		for i, c := range []client{direct, proxied} {
			began := time.Now()
			c.call("run_command", with{"command": []string{"grep", "Accepted", s.log}})
			times[i] = append(times[i], time.Since(began).Seconds()*1000)
		}
	}
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	b.ReportMetric(median(times[0]), "direct-ms")
	b.ReportMetric(median(times[1])-median(times[0]), "added-ms")
}
