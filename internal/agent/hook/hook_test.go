package hook_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mvdan.cc/sh/v3/shell"
	"pgregory.net/rapid"

	"github.com/daubert-dfir/daubert/internal/agent/hook"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/testkit/property"
)

func (w *world) judge(o hook.Options, harness, id, tool string, input object) hook.Verdict {
	o.Case = w.folder
	return must(hook.Find(harness)).Handle(w.t.Context(), o, strings.NewReader(w.event(harness, id, tool, input)))
}

// The calls here are only judged.
func TestNativeToolsAreJudgedAndLedgered(t *testing.T) {
	w := newWorld(t)
	keys, evidence := os.Getenv("DAUBERT_HOME"), filepath.Dir(w.evidence)
	_ = os.Symlink(evidence, w.work+"/link")
	_ = os.Symlink(keys+"/signing.key", w.work+"/e\u0301")
	_ = os.Symlink(evidence, w.work+"/a b")
	patch := func(lines string) object { return object{"patchText": "*** Begin Patch\n" + lines + "\n*** End Patch"} }
	for i, c := range []struct {
		harness, tool string
		input         object
		denied        string
	}{
		{"claude-code", "Write", object{"file_path": w.work + "/new/notes.md", "content": "x"}, ""},
		{"claude-code", "Read", object{"file_path": w.evidence}, ""},
		{"claude-code", "Grep", object{"pattern": "x", "path": evidence}, ""},
		{"claude-code", "Glob", object{"pattern": "*"}, ""},
		{"claude-code", "Write", object{"file_path": w.evidence, "FILE_PATH": w.work + "/x"}, "evidence-read-only"},
		{"claude-code", "Edit", object{"file_path": " " + w.folder + "/ledger.jsonl\ufeff"}, "case-read-only"},
		{"claude-code", "MultiEdit", object{"file_path": w.project + "/.claude/settings.json"}, "protected-path"},
		{"claude-code", "NotebookEdit", object{"notebook_path": w.work + "/link/x.ipynb"}, "evidence-read-only"},
		{"claude-code", "Read", object{"file_path": "~/keys/signing.key"}, "protected-path"},
		{"claude-code", "Grep", object{"pattern": "PRIVATE", "path": w.root}, "protected-path"},
		{"claude-code", "Bash", object{"command": "rm " + hook.ShellLine(w.evidence)}, "evidence-read-only"},
		{"claude-code", "Monitor", object{"command": "rm " + hook.ShellLine(w.evidence)}, "evidence-read-only"},
		{"claude-code", "Bash", object{"command": []string{"ls"}}, `"command" is not a string`},
		{"claude-code", "Bash", object{"cmd": "ls"}, `"command" is missing`},
		{"claude-code", "Bash", object{"command": "ls\x00"}, "NUL"},
		{"claude-code", "Write", object{"content": "x"}, `"file_path" is missing`},
		{"claude-code", "PowerShell", object{"command": "ls"}, "POSIX"},
		{"claude-code", "NewShell", object{"command": "ls"}, "unknown"},
		{"claude-code", "WebFetch", object{"url": "https://example.invalid"}, "no approval broker"},
		{"opencode", "write", object{"filePath": "../case/work/x"}, ""},
		{"opencode", "write", object{"filePath": w.work + "/link/../x"}, "outside-work"},
		{"opencode", "edit", object{"filePath": ".opencode/plugins/daubert.js"}, "protected-path"},
		{"opencode", "bash", object{"command": "touch x", "workdir": "../evidence"}, "evidence-read-only"},
		{"opencode", "apply_patch", patch("*** Add File: ../case/work/x\n+x"), ""},
		{"opencode", "apply_patch", patch("*** Update File: ../case/work/x\n*** Move to: " + w.evidence), "evidence-read-only"},
		{"opencode", "apply_patch", patch(""), "names no file"},
		{"pi", "write", object{"path": "@" + w.work + "/x"}, ""},
		{"pi", "edit", object{"path": "@" + w.evidence}, "evidence-read-only"},
		{"pi", "write", object{"path": w.work + "/a\u00a0b/x"}, "evidence-read-only"},
		{"pi", "read", object{"path": w.work + "/\u00e9"}, "protected-path"},
		{"pi", "read", object{"path": "@~/keys/signing.key"}, "protected-path"},
	} {
		id := fmt.Sprint("call_", i)
		v := w.judge(hook.Options{Program: w.binary}, c.harness, id, c.tool, c.input)
		if v.Block != (c.denied != "") || !strings.Contains(v.Reason, c.denied) || v.Input != nil {
			t.Errorf("%s %s %v: want %q, got %+v", c.harness, c.tool, c.input, c.denied, v)
		}
		types, data := w.entries(id)
		if !strings.HasPrefix(types, "policy.decision") || data[0]["allow"] != !v.Block || data[0]["reasons"] == nil {
			t.Errorf("%s was ledgered as %s %v", id, types, data)
		}
	}
	for _, tool := range []string{"TodoWrite", "mcp__daubert__run_command"} {
		input := object{"todos": 1}
		if tool != "TodoWrite" {
			input = object{"command": "ls"}
		}
		v := w.judge(hook.Options{}, "claude-code", tool, tool, input)
		if types, _ := w.entries(tool); v.Block || types != hook.TypePassed+" " {
			t.Errorf("%s: %+v, ledgered as %s", tool, v, types)
		}
	}
}

func TestOnlyASandboxedCommandMayLeaveThingsOpen(t *testing.T) {
	w := newWorld(t)
	open := object{"command": `cat "$(cat notes.txt)"`}
	if v := w.judge(hook.Options{}, "pi", "a", "bash", open); !v.Block {
		t.Errorf("outside the sandbox: %+v", v)
	}
	if v := w.judge(hook.Options{}, "pi", "b", "bash", object{"command": "ls"}); v.Block || v.Input != nil {
		t.Errorf("a plain command outside the sandbox: %+v", v)
	}
	first := w.judge(hook.Options{Program: w.binary}, "pi", "c", "bash", open)
	again := w.judge(hook.Options{Program: w.binary}, "pi", "c", "bash", object{"command": first.Input["command"]})
	if first.Block || first.Input == nil || string(again.Input["command"]) != string(first.Input["command"]) {
		t.Errorf("rewritten as %s, and then as %s", first.Input["command"], again.Input["command"])
	}
}

func TestAPersonIsAskedOnce(t *testing.T) {
	w := newWorld(t)
	w.examine()
	for id, approved := range map[string]bool{"yes": true, "no": false} {
		input := object{"command": "echo " + id + " | wc -c", "description": "kept"}
		if v := w.judge(hook.Options{Policy: w.asks}, "claude-code", id, "Bash", input); v.Block == approved {
			t.Errorf("unsandboxed, %s: %+v", id, v)
		}
		stdout, _, _ := w.run(w.event("claude-code", id+"2", "Bash", input), w.binary, "hook",
			"claude-code", "--case", "../case", "--policy", "../asks.yaml")
		var reply struct{ HookSpecificOutput struct{ UpdatedInput object } }
		_ = json.Unmarshal([]byte(stdout), &reply)
		updated := reply.HookSpecificOutput.UpdatedInput
		if updated["description"] != "kept" || updated["timeout"] != 420_000.0 || strings.Contains(stdout, "permissionDecision") {
			t.Fatalf("the reply is %s", stdout)
		}
		if stdout, stderr, code := w.run("", "sh", "-c", updated["command"].(string)); approved && stdout != "4\n" || !approved && code != 126 {
			t.Errorf("sandboxed, %s: exit %d, %q, %s", id, code, stdout, stderr)
		}
		for _, call := range []string{id, id + "2"} {
			if types, _ := w.entries(call); strings.Count(types, "approval.requested approval.decided") != 1 {
				t.Errorf("%s was ledgered as %s", call, types)
			}
		}
	}
}

func TestWhateverGoesWrongBlocks(t *testing.T) {
	w := newWorld(t)
	w.write(w.root+"/broken.yaml", "ask: [")
	w.write(w.work+"/policy.yaml", "")
	blocks := func(harness, event, cause string, args ...string) {
		t.Helper()
		stdout, stderr, code := w.run(event, w.binary, append([]string{"hook", harness}, args...)...)
		if code != 2 || !strings.Contains(stderr, cause) || stdout != "" && !json.Valid([]byte(stdout)) {
			t.Errorf("%s %.40q %q: exit %d, %s%s", harness, event, args, code, stdout, stderr)
		}
	}
	for _, harness := range []string{"claude-code", "opencode", "pi"} {
		good := w.event(harness, "a", "bash", object{"command": "ls"})
		for event, cause := range map[string]string{
			"": "not JSON", good[:30]: "not JSON", good + good: "not JSON", strings.Repeat("[", 1<<20): "not JSON",
			"[]": "not a JSON object", "null": "not a tool call", w.event(harness, "a", "bash", nil): "not an object",
			`{"hook_event_name":"Other",` + good[1:]: "not one that the hook handles",
		} {
			blocks(harness, event, cause, "--case", w.folder)
		}
		blocks(harness, good, "no --case")
		blocks(harness, good, "is not a case", "--case", w.project)
	}
	good := w.event("claude-code", "a", "Read", object{"file_path": w.evidence})
	if stdout, stderr, code := w.run(good, w.binary, "hook", "claude-code", "--case", w.folder); code != 0 || stdout+stderr != "" {
		t.Errorf("with no objection: exit %d, %s%s", code, stdout, stderr)
	}
	blocks("cursor", good, "no hook for", "--case", w.folder)
	blocks("claude-code", good, "unknown flag", "--cases", w.folder)
	blocks("claude-code", good, "broken.yaml", "--case", w.folder, "--policy", w.root+"/broken.yaml")
	blocks("claude-code", good, "the agent could change it", "--case", w.folder, "--policy", w.work+"/policy.yaml")
	blocks("claude-code", strings.Repeat(" ", hook.MaxEvent)+good, "limit of 64 MiB", "--case", w.folder)
	_ = os.Truncate(filepath.Join(w.folder, ledger.FileName), 10)
	blocks("claude-code", good, "ledger", "--case", w.folder)
}

func TestShellLineGivesBackItsWords(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("a/-=~*{,}$`\\'\" \n;#!é"))), 1, 5).Draw(t, "words")
		if got, err := shell.Fields(hook.ShellLine(words...), nil); err != nil || !slices.Equal(got, words) {
			t.Fatalf("%s gave %q, %v", hook.ShellLine(words...), got, err)
		}
	})
}

// BenchmarkHookProcess times the whole process: starting, compiling the policy, judging, and syncing the ledger.
func BenchmarkHookProcess(b *testing.B) {
	w := newWorld(b)
	event := w.event("claude-code", "a", "Bash", object{"command": "grep -i whoami " + hook.ShellLine(w.evidence) + " | sort | head -5"})
	var times []time.Duration
	w.cpu = 0
	for b.Loop() {
		start := time.Now()
		if stdout, stderr, _ := w.run(event, w.binary, "hook", "claude-code", "--case", w.folder); !strings.Contains(stdout, "updatedInput") {
			b.Fatal(stdout, stderr)
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(w.cpu.Seconds()*1000/float64(b.N), "cpu-ms")
}
