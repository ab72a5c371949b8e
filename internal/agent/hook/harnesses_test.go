package hook_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/agent/hook"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

type toolCall struct {
	name  string
	input object
}

// model stands in for the Messages API and makes the given calls in turn. As the harness's proxy too, it refuses every other host.
type model struct {
	calls []toolCall
	mutex sync.Mutex
	last  string
}

var toolResult = regexp.MustCompile(`"type":\s*"tool_result"`)

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if r.URL.IsAbs() || !strings.HasSuffix(r.URL.Path, "/messages") {
		http.Error(w, "refused", http.StatusForbidden)
		return
	}
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "done"}, "end_turn"
	if strings.Contains(string(body), `"input_schema"`) {
		m.mutex.Lock()
		m.last = string(body)
		m.mutex.Unlock()
		if n := len(toolResult.FindAll(body, -1)); n < len(m.calls) {
			block, stop = object{"type": "tool_use", "id": fmt.Sprint("toolu_", n), "name": m.calls[n].name, "input": object{}}, "tool_use"
			delta = object{"type": "input_json_delta", "partial_json": string(must(json.Marshal(m.calls[n].input)))}
		}
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []object{
		{"type": "message_start", "message": object{
			"id": fmt.Sprint("msg_", len(body)), "type": "message", "role": "assistant", "model": "stand-in", "content": []any{}, "usage": usage,
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	} {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], must(json.Marshal(event)))
	}
}

// drive runs a real harness to its end, and gives its last request to the model, which holds every tool result.
func (w *world) drive(program string, calls []toolCall, args ...string) string {
	m := &model{calls: calls}
	server := httptest.NewServer(m)
	defer server.Close()
	user := os.Getenv("HOME")
	w.write(user+"/.pi/agent/models.json", `{"providers":{"anthropic":{"baseUrl":"`+server.URL+`"}}}`)
	w.write(w.project+"/opencode.json",
		`{"permission":"allow","snapshot":false,"provider":{"anthropic":{"options":{"baseURL":"`+server.URL+`/v1"}}}}`)
	ctx, cancel := context.WithTimeout(w.t.Context(), 3*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.WaitDelay = w.project, time.Second
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + user, "PWD=" + w.project, "SHELL=/bin/bash",
		"DAUBERT_HOME=" + os.Getenv("DAUBERT_HOME"), "TMPDIR=" + w.t.TempDir(),
		"ANTHROPIC_BASE_URL=" + server.URL, "ANTHROPIC_API_KEY=stand-in",
		"HTTP_PROXY=" + server.URL, "HTTPS_PROXY=" + server.URL, "NO_PROXY=127.0.0.1",
		"npm_config_registry=" + server.URL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "PI_OFFLINE=1",
		"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
	}
	if output, err := command.CombinedOutput(); err != nil {
		w.t.Fatalf("%v: %s", err, output)
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.last
}

func TestRealHarnesses(t *testing.T) {
	const modelName = "claude-sonnet-4-5"
	for _, h := range []struct {
		name, program, shell, write, pathKey string
		args                                 []string
	}{
		{
			"claude-code", "claude", "Bash", "Write", "file_path",
			[]string{"-p", "go", "--model", modelName, "--permission-mode", "default", "--allowedTools", "Bash,Write"},
		},
		{"opencode", "opencode", "bash", "write", "filePath", []string{"run", "--model", "anthropic/" + modelName, "go"}},
		{"pi", "pi", "bash", "write", "path", []string{"--provider", "anthropic", "--model", modelName, "-p", "go"}},
	} {
		t.Run(h.name, func(t *testing.T) {
			program, w := corpus.Tool(t, h.program), newWorld(t)
			w.daubert("setup", h.name, "--case", w.folder)
			shell := func(command string) toolCall {
				return toolCall{h.shell, object{"command": command, "description": "a step"}}
			}
			write := func(path string) toolCall { return toolCall{h.write, object{h.pathKey: path, "content": "written"}} }
			seen := w.drive(program, []toolCall{
				shell("tr a-z A-Z < " + hook.ShellLine(w.evidence)),
				shell("rm " + hook.ShellLine(w.evidence)), write(w.evidence + ".new"),
				write(w.work + "/notes.txt"),
			}, h.args...)

			if !strings.Contains(seen, "WHOAMI /ALL") || strings.Count(seen, "evidence-read-only") < 2 {
				t.Errorf("the model did not get the output and both denials: %s",
					seen[max(0, strings.Index(seen, "toolu_0")):][:min(3000, len(seen)/4)])
			}
			if _, err := os.Stat(w.evidence + ".new"); err == nil || string(must(os.ReadFile(w.evidence))) != evidenceText ||
				string(must(os.ReadFile(w.work+"/notes.txt"))) != "written" {
				t.Error("the evidence changed, or the notes were not written")
			}
			for id, want := range []string{
				`^policy.decision .*command.started .*hook.result $`, `^policy.decision $`, `^policy.decision $`, `^policy.decision hook.result $`,
			} {
				if types, _ := w.entries(fmt.Sprint("toolu_", id)); !regexp.MustCompile(want).MatchString(types) {
					t.Errorf("call %d was ledgered as %s", id, types)
				}
			}

			_ = os.Remove(w.binary)
			seen = w.drive(program, []toolCall{write(w.work + "/unguarded.txt")}, h.args...)
			if _, err := os.Stat(w.work + "/unguarded.txt"); err == nil || !toolResult.MatchString(seen) {
				t.Error("with daubert gone, the call was not blocked")
			}
		})
	}
}

// pluginDriver calls a generated module as its harness would, and prints the refusal or else the command.
const pluginDriver = `
const [file, command] = process.argv.slice(1), input = { command }, cwd = process.cwd();
const module = await import("data:text/javascript," + encodeURIComponent((await import("node:fs")).readFileSync(file, "utf8")));
let refusal;
if (module.default) {
  const handlers = {};
  module.default({ on: (name, handler) => (handlers[name] = handler) });
  refusal = (await handlers.tool_call({ toolName: "bash", toolCallId: "a", input }, { cwd }))?.reason;
} else {
  const hooks = await module.Daubert({ directory: cwd });
  await hooks["tool.execute.before"]({ tool: "bash", sessionID: "s", callID: "a" }, { args: input })
  .catch((error) => (refusal = error.message));
}
console.log(refusal ? "refused: " + refusal : input.command);`

func TestPluginsFailClosedUnderNode(t *testing.T) {
	node := corpus.Tool(t, "node")
	for harness, file := range map[string]string{"opencode": ".opencode/plugins/daubert.js", "pi": ".pi/extensions/daubert.ts"} {
		w := newWorld(t)
		w.daubert("setup", harness, "--case", w.folder)
		answers := func(command, want string) {
			t.Helper()
			if stdout, stderr, _ := w.run("", node, "--input-type=module", "-e", pluginDriver, file, command); !strings.HasPrefix(stdout, want) {
				t.Errorf("%s: want %q, got %s%s", harness, want, stdout, stderr)
			}
		}
		answers("ls", hook.ShellLine(w.binary, "run", w.folder, "--call", "a", "--dir", w.project, "--", "ls"))
		answers("touch x", "refused: denied by Daubert:\noutside-work")
		for _, fault := range []string{"exit 0", "echo banner", "echo {}", `echo '{"block":false}'; exit 1`, "kill -9 $$"} {
			_ = os.Remove(w.binary)
			_ = os.WriteFile(w.binary, []byte("#!/bin/sh\n"+fault), 0o755)
			answers("ls", "refused: blocked, because")
		}
		_ = os.Remove(w.binary)
		answers("ls", "refused: blocked, because")
	}
}
