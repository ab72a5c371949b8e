package corpus

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Run runs a program in a folder with more variables in its environment, and wants one exit code.
func Run(t testing.TB, folder string, variables []string, code int, program string, arguments ...string) (stdout, stderr string) {
	t.Helper()
	var out, messages strings.Builder
	command := exec.Command(program, arguments...)
	command.Dir, command.Env = folder, append(os.Environ(), variables...)
	command.Stdout, command.Stderr = &out, &messages
	err := command.Run()
	if command.ProcessState.ExitCode() != code {
		t.Fatalf("%s %q: %v, want exit code %d\n%.2000s%s", program, arguments, err, code, &out, &messages)
	}
	return out.String(), messages.String()
}

// PythonWith gives DAUBERT_TEST_PYTHON, or else python3, and skips the test if that lacks one of the modules.
func PythonWith(t testing.TB, modules ...string) string {
	t.Helper()
	python := Tool(t, cmp.Or(os.Getenv("DAUBERT_TEST_PYTHON"), "python3"))
	for _, module := range modules {
		if exec.Command(python, "-c", "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))", module).Run() != nil {
			t.Skipf("%s has no module %s: set DAUBERT_TEST_PYTHON to a Python that has", python, module)
		}
	}
	return python
}
