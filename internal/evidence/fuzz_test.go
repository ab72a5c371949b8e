package evidence

import (
	"archive/zip"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/testkit/disktest"
)

// FuzzScan covers recognition, the archives and the layouts.
func FuzzScan(f *testing.F) {
	host := fileSet{"C/Windows/Prefetch/a.pf": "a", "C/$Extend/$UsnJrnl:$J": "j", "C/$Extend/$UsnJrnl:$J.idx": `{"file_length":1}`}
	for _, seed := range []string{host.zip(f, zip.Deflate), asVelociraptor(host).zip(f, zip.Store), host.tar(f),
		gzipped(f, host.tar(f)), fileSet{"d.001": host.zip(f, zip.Store), "d.003": "x"}.zip(f, zip.Store)} {
		f.Add(seed)
	}
	withPasswords(f, "infected")
	for _, command := range []string{"7z a -mhc=off $OUT/x.7z C", "7z a -pinfected -mem=AES128 $OUT/x.zip C", "zip -qrP infected $OUT/x.zip C"} {
		for _, seed := range host.packed(f, command) {
			f.Add(seed)
		}
	}
	root := filepath.Join(fileSet{"item": ""}.write(f), "item")
	f.Fuzz(func(t *testing.T, content string) {
		o := Opener{OpenItem: func(string, string) (Reader, error) { return view{Media: strings.NewReader(content)}, nil }}
		defer o.Close()
		tree, err := o.Scan(t.Context(), root)
		mustDo(t, err)
		if strings.Contains(fmt.Sprint(tree.Problems), "runtime error") {
			t.Fatalf("a panic was recovered: %v", tree.Problems)
		}
		for _, c := range tree.Collections {
			for i, file := range c.Files {
				if i > 0 && c.Files[i-1].Path >= file.Path {
					t.Fatalf("%q is out of order or not unique", file.Path)
				}
				if reader, err := o.Open(tree.Base, file.Address); err == nil {
					disktest.Exercise(t, reader)
					mustDo(t, reader.Close())
				}
			}
		}
	})
}

func FuzzSpannedZip(f *testing.F) {
	for _, option := range []string{"", "-fz"} {
		f.Add(fileSet{"a": noise(65_600), "b": "b"}.packed(f, "zip -q0 -s 64k "+option+" $OUT/x.zip a b")["x.zip"])
	}
	f.Fuzz(func(t *testing.T, last string) {
		beside := func(string) (disk.Media, error) { return strings.NewReader(last), nil }
		if image, err := joinSpanned(strings.NewReader(last), "x.zip", beside); err == nil {
			disktest.Exercise(t, image.Media)
		}
	})
}

func FuzzSparseIndex(f *testing.F) {
	f.Add([]byte(`{"ranges":[{"length":9301852160},{"original_offset":9301852160,"file_length":4,"length":4}]}`))
	f.Add([]byte("{\"file_length\":2}\n{\"file_offset\":2,\"original_offset\":9,\"file_length\":2}"))
	f.Fuzz(func(t *testing.T, index []byte) {
		if media, err := mapSparse(strings.NewReader("data"), index); err == nil {
			disktest.Exercise(t, media)
		}
	})
}

func FuzzSkipLog(f *testing.F) {
	f.Add([]byte("SourceFile,SourceFileSha1,Reason\nC:\\a,0,Deduped\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		byReason, _ := parseSkipLog(content)
		for reason, names := range byReason {
			if len(names) == 0 || names[0] == "" {
				t.Fatalf("%q has no file", reason)
			}
		}
	})
}

func FuzzNames(f *testing.F) {
	f.Add("%5C%5C.%5CC%3A/%2E%2E/../a%2Fb")
	f.Fuzz(func(t *testing.T, name string) {
		folder, _ := uploadFolder("auto", cleanMemberName(name))
		if strings.Contains("/"+folder+"/", "/../") || strings.HasPrefix(folder, "/") {
			t.Fatalf("%q became %q", name, folder)
		}
	})
}
