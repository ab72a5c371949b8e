// Package corpus gives tests the evidence corpus and its reference values.
package corpus

import (
	"bytes"
	"encoding/csv"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Path joins parts to the corpus folder, and skips the test if there is no corpus.
func Path(t testing.TB, parts ...string) string {
	t.Helper()
	root := os.Getenv("DAUBERT_CORPUS")
	if root == "" {
		t.Skip("DAUBERT_CORPUS is not set: this test reads the evidence corpus")
	}
	return filepath.Join(append([]string{root}, parts...)...)
}

// Read gives the bytes of one corpus file.
func Read(t testing.TB, parts ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(Path(t, parts...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// Files lists the files under a corpus folder whose names end in suffix.
func Files(t testing.TB, folder, suffix string) []string {
	t.Helper()
	var files []string
	err := filepath.WalkDir(Path(t, folder), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(name, suffix) {
			files = append(files, name)
		}
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("no %s files under %s: %v", suffix, folder, err)
	}
	return files
}

// Table reads a tab-separated corpus file as one map a row.
func Table(t testing.TB, parts ...string) []map[string]string {
	t.Helper()
	reader := csv.NewReader(bytes.NewReader(Read(t, parts...)))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = '\t', true, -1
	lines, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var rows []map[string]string
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, cell := range line {
			row[lines[0][i]] = cell
		}
		rows = append(rows, row)
	}
	return rows
}

// Expectation is one row of formats/expected.tsv: what a reference tool read from a file.
type Expectation struct{ Path, Field, Value, Tool string }

// Expected gives the reference values for one kind of file.
func Expected(t testing.TB, kind string) []Expectation {
	t.Helper()
	var rows []Expectation
	for _, row := range Table(t, "formats", "expected.tsv") {
		if row["kind"] == kind {
			rows = append(rows, Expectation{row["path"], row["field"], row["value"], row["tool"]})
		}
	}
	if len(rows) == 0 {
		t.Fatalf("expected.tsv has no rows of kind %s", kind)
	}
	return rows
}

// Tool gives the path of a reference program, and skips the test if it is not installed.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("%s is not installed: this test compares with it", name)
	}
	return path
}
