package agent_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/llmtest"
)

func TestKilledAndResumed(t *testing.T) {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	daubert, folder, waiting := corpus.Binary(t), filepath.Join(t.TempDir(), "c"), make(chan bool)
	run := func(code int, want string, arguments ...string) {
		t.Helper()
		if stdout, stderr := corpus.Run(t, t.TempDir(), nil, code, daubert, arguments...); !strings.Contains(stdout+stderr, want) {
			t.Errorf("%v lacks %q:\n%s%s", arguments, want, stdout, stderr)
		}
	}
	page := func(want string, holds bool) {
		t.Helper()
		content, err := os.ReadFile(filepath.Join(folder, casefile.ReportName))
		if err != nil || strings.Contains(string(content), want) != holds {
			t.Errorf("the report holds %q: %v; %v", want, !holds, err)
		}
	}
	script := diligent()
	server := serve(t, "anthropic", func(s seen) act {
		switch s.Number {
		case 2:
			close(waiting)
			return act{Hang: true}
		case 3:
			return act{Status: 401, Body: `{"error":{"message":"` + s.Header.Get("X-Api-Key") + `"}}`}
		}
		return script(s)
	})
	skeptic := llmtest.Start(t, "gemini", func(seen) act {
		return call("verdict", `{'verdict':'disagree','reason':'<b>an administrator did it</b>'}`)
	})

	plain := []string{"triage", evidence(t), "--case", folder}
	run(2, "--question needs a model", append(plain, "--question", "Who?")...)
	run(2, "--max-iterations must be more than 0", append(plain, "--llm", server.Spec, "--max-iterations", "0")...)
	run(0, "Every recognised file", plain...)
	if len(server.Seen())+len(skeptic.Seen()) > 0 {
		t.Fatal("something was sent although no model was named")
	}

	command := append(plain, "--llm", server.Spec)
	killed := exec.CommandContext(t.Context(), daubert, command...)
	if err := killed.Start(); err != nil {
		t.Fatal(err)
	}
	died := make(chan error)
	go func() { died <- killed.Wait() }()
	select {
	case <-waiting:
		_ = killed.Process.Kill()
		<-died
	case err := <-died:
		t.Fatalf("it ended by itself: %v", err)
	}
	run(0, "did not finish its work on what the rules missed and the narrative: it was interrupted", "findings", folder)
	run(0, "no reply was kept", "transcript", folder)
	run(0, "", "verify", folder)
	page("Unfinished work.", true)

	run(3, "Unfinished: The investigator anthropic:m-1 did not finish its work on what the rules missed and the narrative: "+
		"the key in ANTHROPIC_API_KEY was refused", command...)
	page("ANTHROPIC_API_KEY was refused", true)
	run(0, "Unfinished work.", "report", folder, "--format", "md", "-o", "-")

	run(0, "Disputed by a model", append(command, "--skeptic", skeptic.Spec)...)
	page("Unfinished work.", false)
	page("&lt;b&gt;an administrator did it", true)
	run(0, "an administrator did it", "findings", folder, "F-001")
	run(0, `"disputed":[{`, "findings", folder, "--json")
	run(0, "Disputed: The model", "report", folder, "--format", "md", "-o", "-")

	c, err := casefile.Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	b := &bench{T: t, c: c}
	b.rules, _ = b.snapshot().Findings()
	work, _ := b.checked()
	// The correction cites a record that was read before the kill, and no turn was asked for twice.
	own := b.rules[len(b.rules)-1]
	if len(hunted(server)) != 6 || len(work.Investigations[0].Findings) != 2 || !own.Stands() || own.Replaces == "" {
		t.Errorf("%d requests: %s", len(server.Seen()), asJSON(work))
	}
}
