package evidence

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// fileSet is content by path.
type fileSet map[string]string

func (f fileSet) names() []string { return slices.Sorted(maps.Keys(f)) }

func (f fileSet) renamed(rename func(string) string) fileSet {
	out := fileSet{}
	for name, content := range f {
		out[rename(name)] = content
	}
	return out
}

func (f fileSet) under(prefix string) fileSet {
	return f.renamed(func(name string) string { return prefix + "/" + name })
}

func (f fileSet) with(others ...fileSet) fileSet {
	out := maps.Clone(f)
	for _, other := range others {
		maps.Copy(out, other)
	}
	return out
}

func (f fileSet) write(t testing.TB) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range f {
		mustDo(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		mustDo(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
	}
	return root
}

func (f fileSet) zip(t testing.TB, method uint16) string {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range f.names() {
		member, err := w.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		mustDo(t, err)
		_, err = io.WriteString(member, f[name])
		mustDo(t, err)
	}
	mustDo(t, w.Close())
	return out.String()
}

func (f fileSet) tar(t testing.TB) string {
	t.Helper()
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, name := range f.names() {
		mustDo(t, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(f[name])), Mode: 0o644}))
		_, err := io.WriteString(w, f[name])
		mustDo(t, err)
	}
	mustDo(t, w.Close())
	return out.String()
}

func (f fileSet) hashes() map[string]string {
	out := map[string]string{}
	for name, content := range f {
		out[name] = fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	}
	return out
}

func filesIn(t testing.TB, root string) fileSet {
	t.Helper()
	out := fileSet{}
	mustDo(t, filepath.Walk(root, func(name string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			out[filepath.ToSlash(name[len(root)+1:])] = contentOf(t, name)
		}
		return err
	}))
	return out
}

func contentOf(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	mustDo(t, err)
	return string(content)
}

func gzipped(t testing.TB, content string) string {
	t.Helper()
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, err := io.WriteString(w, content)
	mustDo(t, err)
	mustDo(t, w.Close())
	return out.String()
}

func noise(length int) string {
	p := make([]byte, length)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(p)
	return string(p)
}

func mustDo(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func runTool(t testing.TB, folder, name string, arguments ...string) {
	t.Helper()
	command := exec.Command(corpus.Tool(t, name), arguments...)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", name, err, output)
	}
}

func corpusDisk(t testing.TB, name string) string {
	return string(corpus.Read(t, "formats", "disk", name))
}

func corpusSegments(t testing.TB) fileSet {
	set := fileSet{}
	for _, extension := range []string{".E01", ".E02", ".E03"} {
		set["host"+extension] = corpusDisk(t, "derived/aptsim-mbr-ntfs"+extension)
	}
	return set
}

func scanned(t testing.TB, root string) *Tree {
	t.Helper()
	var o Opener
	tree, err := o.Scan(t.Context(), root)
	mustDo(t, err)
	mustDo(t, o.Close())
	return tree
}

// onlyHost fails unless the tree is one volume with nothing wrong.
func onlyHost(t testing.TB, tree *Tree) *Collection {
	t.Helper()
	if len(tree.Problems) > 0 || len(tree.Collections) != 1 || !tree.Collections[0].Volume {
		t.Fatalf("want one host, got %v with problems %v", outline(tree), tree.Problems)
	}
	return tree.Collections[0]
}

func outline(tree *Tree) map[string]string {
	out := map[string]string{}
	for _, c := range tree.Collections {
		var paths []string
		for _, file := range c.Files {
			paths = append(paths, file.Path)
		}
		out[c.Name] = map[bool]string{true: "host: ", false: "loose: "}[c.Volume] + strings.Join(paths, " ")
	}
	return out
}

// reread hashes a collection's files as a later run would: with a fresh Opener, from addresses that were stored.
func reread(t testing.TB, base string, c *Collection) map[string]string {
	t.Helper()
	var o Opener
	defer o.Close()
	out := map[string]string{}
	for _, file := range c.Files {
		var address []string
		stored, _ := json.Marshal(file.Address)
		mustDo(t, json.Unmarshal(stored, &address))
		reader, err := o.Open(base, address)
		mustDo(t, err)
		sum := sha256.New()
		if n, err := io.Copy(sum, io.NewSectionReader(reader, 0, reader.Size())); err != nil || n != file.Size {
			t.Fatalf("%s: read %d of %d bytes: %v", file.Path, n, file.Size, err)
		}
		mustDo(t, reader.Close())
		out[file.Path] = fmt.Sprintf("%x", sum.Sum(nil))
	}
	return out
}

func sameEntries(t testing.TB, got, want map[string]string) {
	t.Helper()
	for name := range fileSet(got).with(want) {
		if got[name] != want[name] {
			t.Errorf("%q: got %q, want %q", name, got[name], want[name])
		}
	}
}

func fileAt(t testing.TB, c *Collection, name string) *File {
	t.Helper()
	index := slices.IndexFunc(c.Files, func(f *File) bool { return f.Path == name })
	if index < 0 {
		t.Fatalf("no file %s in %q", name, c.Name)
	}
	return c.Files[index]
}

func opened(t testing.TB, base string, address []string) Reader {
	t.Helper()
	o := &Opener{}
	reader, err := o.Open(base, address)
	mustDo(t, err)
	t.Cleanup(func() { mustDo(t, reader.Close()); mustDo(t, o.Close()) })
	return reader
}

func wantMessage(t testing.TB, problems []Problem, name, cause string) {
	t.Helper()
	if !slices.ContainsFunc(problems, func(p Problem) bool { return p.Path == name && strings.Contains(p.Cause, cause) }) {
		t.Errorf("want %s: %q among %v", name, cause, problems)
	}
}

func wantNote(t testing.TB, c *Collection, text string) {
	t.Helper()
	if !strings.Contains(strings.Join(c.Notes, "\n"), text) {
		t.Errorf("want %q among the notes %q", text, c.Notes)
	}
}
