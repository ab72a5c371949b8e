package corpus

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
)

// Binary builds daubert and gives the path of a copy that belongs to the test, and that any user may run.
func Binary(t testing.TB) string {
	t.Helper()
	content, err := build()
	if err != nil {
		t.Fatal(err)
	}
	folder, err := os.MkdirTemp("", "daubert-binary-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	path := filepath.Join(folder, programName())
	if err := errors.Join(os.Chmod(folder, 0o755), WriteProgram(path, content)); err != nil {
		t.Fatal(err)
	}
	return path
}

// WriteProgram writes a file that may be run at once. A process that a parallel test forked meanwhile would hold it open for writing.
func WriteProgram(path string, content []byte) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, content, 0o755)
}

func programName() string {
	if runtime.GOOS == "windows" {
		return "daubert.exe"
	}
	return "daubert"
}

// build links into one place for all test packages, since Go skips the link when its output is up to date.
var build = sync.OnceValues(func() ([]byte, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return nil, err
	}
	root := filepath.Dir(string(module))
	path := filepath.Join(root, "build", programName())
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	command := exec.Command("go", "build", "-o", path, "./cmd/daubert")
	command.Dir = root
	if output, err := command.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building daubert: %w\n%s", err, output)
	}
	return os.ReadFile(path)
})
