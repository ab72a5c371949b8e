package corpus

import (
	"path/filepath"
	"testing"
)

// PythonOf gives the Python of the virtual environment that a program on the PATH belongs to, and skips the test without one.
func PythonOf(t testing.TB, program string) string {
	t.Helper()
	resolved, err := filepath.EvalSymlinks(Tool(t, program))
	if err != nil {
		t.Fatal(err)
	}
	return Tool(t, filepath.Join(filepath.Dir(resolved), "python3"))
}
