package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestAnUnreadableFileIsNamedAndTheRestGoesOn(t *testing.T) {
	binary := corpus.Binary(t)
	d := desk{t, filepath.Dir(binary)} // a folder that any user can reach
	d.must(writeDemo(d.path("evidence")))
	d.must(os.Chmod(d.folder, 0o777))
	d.must(os.Chmod(d.path("evidence/C/Windows/System32/winevt/Logs/Security.evtx"), 0))
	command := exec.Command(binary, "triage", "evidence", "--case", "c")
	command.Dir, command.Env = d.folder, []string{"DAUBERT_HOME=" + d.path("home")}
	if os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	output, _ := command.CombinedOutput()
	for _, want := range []string{"Security.evtx", "permission", "Could not read 1 file", "F-001"} {
		if !strings.Contains(string(output), want) || command.ProcessState.ExitCode() != exitIncomplete {
			t.Fatalf("exit %d, want 3 and %q:\n%s", command.ProcessState.ExitCode(), want, output)
		}
	}
}
