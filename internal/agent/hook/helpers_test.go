package hook_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/guard/approval"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

type object = map[string]any

const evidenceText = "whoami /all\n"

// world is a case with one file of evidence, and a project folder. Its path needs quoting.
type world struct {
	t                                                   testing.TB
	binary, root, folder, work, project, evidence, asks string
	cpu                                                 time.Duration // of the programs run
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newWorld(t testing.TB) *world {
	root := filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), "it's $here")
	w := &world{
		t: t, binary: corpus.Binary(t), root: root, folder: root + "/case", work: root + "/case/work", project: root + "/project",
		evidence: root + "/evidence/ConsoleHost_history.txt", asks: root + "/asks.yaml",
	}
	t.Setenv("HOME", root+"/user")
	t.Setenv("DAUBERT_HOME", root+"/user/keys")
	t.Setenv(approval.TrustVariable, "")
	w.write(w.evidence, evidenceText)
	w.write(w.project+"/notes.txt", "")
	w.write(w.asks, "ask:\n  - programs: [wc]\n    reason: it counts\n")
	w.daubert("triage", filepath.Dir(w.evidence), "--case", w.folder)
	return w
}

func (w *world) write(path, content string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) run(input, program string, args ...string) (stdout, stderr string, code int) {
	var out, messages bytes.Buffer
	command := exec.CommandContext(w.t.Context(), program, args...)
	command.Dir, command.Stdin, command.Stdout, command.Stderr = w.project, strings.NewReader(input), &out, &messages
	err := command.Run()
	if command.ProcessState == nil {
		w.t.Fatal(err)
	}
	w.cpu += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	return out.String(), messages.String(), command.ProcessState.ExitCode()
}

func (w *world) daubert(args ...string) string {
	w.t.Helper()
	stdout, stderr, code := w.run("", w.binary, args...)
	if code != 0 {
		w.t.Fatalf("daubert %q exited %d: %s", args, code, stderr)
	}
	return stdout
}

// event is a tool call as the harness announces it.
func (w *world) event(harness, id, tool string, input object) string {
	keys := map[string][3]string{
		"claude-code": {"tool_use_id", "tool_name", "tool_input"},
		"opencode":    {"callID", "tool", "args"}, "pi": {"toolCallId", "toolName", "input"},
	}[harness]
	return string(must(json.Marshal(object{keys[0]: id, keys[1]: tool, keys[2]: input, "cwd": w.project, "a_later_key": 1})))
}

// entries gives the types and the data of one call's ledger entries.
func (w *world) entries(call string) (types string, data []object) {
	must(ledger.Read(w.folder, func(e ledger.Entry) error {
		if e.Call != call {
			return nil
		}
		types, data = types+e.Type+" ", append(data, nil)
		return json.Unmarshal(e.Data, &data[len(data)-1])
	}))
	return types, data
}

// examine answers every waiting call until the test ends, and approves those that hold "yes".
func (w *world) examine() {
	c, key := must(casefile.Open(w.folder)), must(examiner.Create("examiner", "long enough"))
	broker, done := must(approval.Listen(c, key.Identity)), make(chan bool)
	go func() {
		defer close(done)
		for ctx := w.t.Context(); ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			waiting, _ := approval.Pending(ctx, c)
			for _, call := range waiting {
				_ = approval.Decide(ctx, c, key, call.ID, strings.Contains(call.Command, "yes"), "")
			}
		}
	}()
	w.t.Cleanup(func() {
		<-done
		_ = errors.Join(broker.Close(), c.Close())
	})
}
