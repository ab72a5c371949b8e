package rulepack

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOpenRefusesAZipThatUnpacksTooLarge(t *testing.T) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, name := range []string{"a.yml", "b.yml"} { // together the two sizes overflow
		if _, err := archive.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: 1 << 63}); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(content.Bytes()); err == nil || !strings.Contains(err.Error(), "512 MiB unpacked") {
		t.Errorf("got %v", err)
	}
}

func TestFetchRefusesAHugeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.zip")
	if os.WriteFile(path, nil, 0o600) != nil || os.Truncate(path, maxZipSize+1) != nil {
		t.Fatal("cannot make", path)
	}
	if _, err := Fetch(t.Context(), "file://"+path); err == nil || !strings.Contains(err.Error(), "limit of 128 MiB") {
		t.Errorf("got %v", err)
	}
}
