//go:build linux

package cli

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard/approval"
)

func TestApproveAtATerminal(t *testing.T) {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	t.Setenv(approval.TrustVariable, "")
	c, release, err := casefile.Begin(filepath.Join(t.TempDir(), "case"), false)
	if err != nil {
		t.Fatal(err)
	}
	release()
	defer c.Close()
	command := exec.CommandContext(t.Context(), "daubert", "approve", c.Folder, "--examiner", "duty examiner")
	screen, err := pty.Start(command)
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	defer time.AfterFunc(2*time.Minute, func() { _ = command.Process.Signal(os.Kill) }).Stop()
	var shown []byte
	read := 0
	// reply waits for text, takes a moment as a person does, and types.
	reply := func(text string, pause time.Duration, typed string) {
		t.Helper()
		for chunk := make([]byte, 4096); !bytes.Contains(shown[read:], []byte(text)); {
			n, err := screen.Read(chunk)
			shown = append(shown, chunk[:n]...)
			if err != nil {
				t.Fatalf("%q never came:\n%s", text, shown)
			}
		}
		read += bytes.Index(shown[read:], []byte(text)) + len(text)
		time.Sleep(pause)
		_, _ = screen.WriteString(typed)
	}
	verdicts := make(chan approval.Verdict, 1)
	ask := func(command string, timeout time.Duration) {
		v, _ := approval.Ask(t.Context(), c, approval.Request{Call: "call-1", Command: command, Reasons: []string{"it counts"}, Timeout: timeout})
		verdicts <- v
	}
	reply("choose a passphrase", time.Second/2, "long enough\n")
	reply("the same again", time.Second/2, "long enough\n")
	reply("waiting for calls as duty examiner", 0, "")

	go ask("wc -c x\nrm x \x1b[2K\r# harmless", 0)
	reply("2 | rm x <U+001B>[2K<U+000D># harmless", 0, "y\n")
	reply("is ignored", readingTime, "N, it removes x\n")
	if v := <-verdicts; v.Approved || !strings.Contains(v.Reason, "denied by duty examiner: it removes x") {
		t.Errorf("got %+v", v)
	}
	go ask("too slow", 3*time.Second)
	reply("no longer waits", 0, "")
	<-verdicts
	go ask("wc -c y", 0)
	reply("approve it?", readingTime+time.Second/2, "yes\n")
	if v := <-verdicts; !v.Approved {
		t.Errorf("got %+v", v)
	}
	reply("approved", 0, "\x03")
	if err := command.Wait(); err != nil || bytes.ContainsRune(shown, 0x1b) {
		t.Errorf("it ended with %v, after:\n%q", err, shown)
	}
}
