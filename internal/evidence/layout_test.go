package evidence

import (
	"archive/zip"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

var sampleHost = fileSet{
	"C/Windows/System32/winevt/Logs/Sysmon%4Operational.evtx": noise(200_000),
	"C/Windows/Prefetch/A+B%41.EXE-1.pf":                      "prefetch",
	"C/Users/Zoë/NTUSER.DAT":                                  "",
	"C/Users/Zoë/Downloads/broken.zip":                        "PK\x03\x04 cut off",
	"C/$Extend/$UsnJrnl:$J":                                   "journal",
	"C/$Secure:$SDS":                                          "descriptors",
}

func asKape(files fileSet) fileSet {
	return files.renamed(strings.NewReplacer("$UsnJrnl:$J", "$J", "$Secure:$SDS", "$Secure_$SDS").Replace)
}

func asVelociraptor(files fileSet) fileSet {
	return files.renamed(func(name string) string {
		name = strings.NewReplacer("%", "%25", ":", "%3A").Replace(strings.TrimPrefix(name, "C/"))
		if name[0] == '$' {
			return "uploads/ntfs/%5C%5C.%5CC%3A/" + name
		}
		return "uploads/auto/C%3A/" + name
	}).with(fileSet{"uploads.json": "", "uploads.json.index": "x"})
}

func testEveryForm(t *testing.T, host fileSet) {
	kape := asKape(host)
	driveAs := func(drive string) fileSet {
		return kape.renamed(func(name string) string { return drive + name[2:] })
	}
	for name, form := range map[string]fileSet{
		"folder":             kape,
		"wrapped":            kape.under("case 12/out"),
		"mounted":            driveAs(""),
		"lower-case drive":   driveAs("c/"),
		"mounted as E":       driveAs("E/"),
		"zip":                {"k.ZIP": kape.zip(t, zip.Deflate)},
		"stored, no suffix":  {"k": kape.under("w").zip(t, zip.Store)},
		"backslashes":        {"k.zip": kape.renamed(func(n string) string { return strings.ReplaceAll(n, "/", `\`) }).zip(t, zip.Store)},
		"zip of zips":        {"o.zip": fileSet{"i.zip": kape.zip(t, zip.Store)}.zip(t, zip.Deflate)},
		"tar":                {"k.tar": kape.under(".").tar(t)},
		"tar.gz":             {"k.tgz": gzipped(t, kape.tar(t))},
		"Velociraptor":       asVelociraptor(host),
		"Velociraptor's zip": {"v.zip": asVelociraptor(host).zip(t, zip.Store)},
	} {
		t.Run(name, func(t *testing.T) {
			root, moved := form.write(t), filepath.Join(t.TempDir(), "moved")
			c := onlyHost(t, scanned(t, root))
			mustDo(t, os.Rename(root, moved))
			got := reread(t, moved, c)
			delete(got, "uploads.json")
			sameEntries(t, got, host.hashes())
		})
	}
}

func TestEveryFormOfACollectionGivesTheSamePaths(t *testing.T) { testEveryForm(t, sampleHost) }

func TestCorpusCasesAreOneHostEach(t *testing.T) {
	tree := scanned(t, corpus.Path(t, "cases"))
	got := outline(tree)
	if len(tree.Problems) > 0 || len(got) != 3 || !strings.Contains(got["aptsim-win10"], " C/$Extend/$UsnJrnl:$J ") ||
		!strings.HasPrefix(got["clean-win10"], "host: C/") || got["aptsim-win10/(loose files)"] != "loose: truth.yaml" {
		t.Errorf("got %.200v, problems %v", got, tree.Problems)
	}
}

func TestHostsAreNeverMerged(t *testing.T) {
	windows := fileSet{"Windows/System32/x": "x"}
	tree := scanned(t, fileSet{
		"one/D/share/y": "y", "one/VSS1/Windows/System32/x": "old", "one/stray.evtx": "s",
		"one/two.zip":             windows.under("C").with(windows.under("__MACOSX/C")).zip(t, zip.Deflate),
		"linux/var/log/syslog":    "l",
		"linux/home/u/a.tar":      windows.tar(t),
		"Windows/h/Security.gz":   gzipped(t, "a log"),
		"Windows/h/report.docx":   "PK\x03\x04 cut off",
		"Windows/Prefetch/h/a.pf": "sorted by artifact",
		"Windows/h/letter":        fileSet{"[Content_Types].xml": "x"}.zip(t, zip.Deflate),
		"$RECYCLE.BIN/S-1/$I.zip": "the examiner's own",
	}.with(windows.under("one/C"), windows.under("letters/a"), windows.under("letters/d"), windows.under("letters/e")).write(t))
	const x = "host: C/Windows/System32/x"
	sameEntries(t, outline(tree), map[string]string{
		"one": x + " D/share/y VSS1/Windows/System32/x", "one/(loose files)": "loose: stray.evtx", "one/two.zip": x,
		"letters/a": x, "letters/d": x, "letters/e": x,
		"linux": "host: home/u/a.tar var/log/syslog", "Windows/h": "loose: Security.gz letter report.docx", "$RECYCLE.BIN/S-1": "loose: $I.zip",
		"Windows/Prefetch/h": "loose: a.pf",
	})
	if len(tree.Problems) > 0 {
		t.Error(tree.Problems)
	}
}

func TestKapeLogsBecomeNotes(t *testing.T) {
	c := onlyHost(t, scanned(t, fileSet{
		"C/Windows/Prefetch/a.pf": "a", "LongFileNames/1.txt": "x",
		"2024-01-01T000000_SkipLog.csv": "\ufeffSourceFile,SourceFileSha1,Reason\r\nC:\\b.pf,00,Deduped\r\n",
	}.write(t)))
	wantNote(t, c, `deduped, so the host had them (see 2024-01-01T000000_SkipLog.csv): C:\b.pf`)
	wantNote(t, c, "LongFileNames")
}

func TestVelociraptorOverlaysAccessorsAndKeepsShadowCopiesApart(t *testing.T) {
	tree := scanned(t, fileSet{
		"uploads.json": "", "client_info.json": `{"os_info":{"hostname":"WS01"}}`,
		"uploads/ntfs/%5C%5C.%5CC%3A/Windows/config/SAM":                                              "",
		"uploads/auto/c%3A/WINDOWS/CONFIG/sam":                                                        "whole",
		"uploads/auto/c%3A/WINDOWS/CONFIG/SAM.LOG1":                                                   "log",
		"uploads/auto/c%3A/%2E%2E/a%2Fb/%2Egit/100%/p":                                                "pack",
		"uploads/auto/c%3A/%2E%2E/a%2Fb/%2Egit/100%/p.idx":                                            "\xfftOc",
		"uploads/ntfs/%5C%5C%3F%5CGLOBALROOT%5CDevice%5CHarddiskVolumeShadowCopy3/Windows/config/SAM": "old",
	}.write(t))
	c := onlyHost(t, tree)
	got := reread(t, tree.Base, c)
	maps.DeleteFunc(got, func(name, _ string) bool { return strings.HasSuffix(name, ".json") })
	sameEntries(t, got, fileSet{"C/Windows/config/SAM": "whole", "C/Windows/config/SAM.LOG1": "log", "VSS3/Windows/config/SAM": "old",
		"C/%2E%2E/a%2Fb/.git/100%/p": "pack", "C/%2E%2E/a%2Fb/.git/100%/p.idx": "\xfftOc"}.hashes())
	wantMessage(t, tree.Skipped, "uploads/ntfs/%5C%5C.%5CC%3A/Windows/config/SAM", "second copy")
	if c.HostName != "WS01" {
		t.Errorf("host name %q", c.HostName)
	}
}

func TestVelociraptorSparseFilesKeepTheirHoles(t *testing.T) {
	const hole, data = `{"length":10737418240}`, `{"original_offset":10737418240,"file_length":7,"length":7}`
	for _, index := range []string{`{"ranges":[` + hole + "," + data + "]}", hole + "\n" + data + "\n"} {
		files := asVelociraptor(fileSet{"C/$Extend/$UsnJrnl:$J": "journal", "C/$Extend/$UsnJrnl:$J.idx": index})
		for _, form := range []fileSet{files, {"v.zip": files.zip(t, zip.Deflate)}} {
			tree := scanned(t, form.write(t))
			c := onlyHost(t, tree)
			file := fileAt(t, c, "C/$Extend/$UsnJrnl:$J")
			journal := opened(t, tree.Base, file.Address)
			start, end := disk.NextData(journal, 0)
			content, err := disk.Bytes(journal, start-1, 8)
			if start != 10<<30 || end != file.Size || string(content) != "\x00journal" || err != nil || len(c.Files) != 2 {
				t.Errorf("data from %d to %d: %q, %v; files %v", start, end, content, err, outline(tree))
			}
		}
	}
}

func TestSparseAndLinkedTarMembers(t *testing.T) {
	content := strings.Repeat("\x00", 1<<20) + "tail"
	source := fileSet{"var/log/a": "first", "var/log/z": "last"}.write(t)
	for _, name := range []string{"var/log/lastlog", "var/log/tallylog"} {
		file, err := os.Create(filepath.Join(source, name))
		mustDo(t, err)
		_, err = file.WriteAt([]byte("tail"), 1<<20)
		mustDo(t, errors.Join(err, file.Close()))
	}
	mustDo(t, os.Link(filepath.Join(source, "var/log/a"), filepath.Join(source, "var/log/b")))
	mustDo(t, os.Symlink("/etc/passwd", filepath.Join(source, "var/log/link")))
	for _, format := range []string{"gnu", "pax"} {
		root := t.TempDir()
		runTool(t, source, "tar", "-cS", "--sort=name", "--format="+format, "-f", filepath.Join(root, "x.tar"), "var")
		tree := scanned(t, root)
		want := fileSet{"a": "first", "b": "first", "lastlog": content, "tallylog": content, "z": "last"}
		sameEntries(t, reread(t, root, onlyHost(t, tree)), want.under("var/log").hashes())
		wantMessage(t, tree.Skipped, "x.tar/var/log/link", "symbolic link")
	}
}

func TestCompressedMembersAreInflatedOnlyAsFarAsNeededAndOnce(t *testing.T) {
	content := noise(smallMember + 1<<20)
	files := fileSet{"big": content, "small": "s"}
	base := fileSet{"a.zip": files.zip(t, zip.Deflate), "a.tgz": gzipped(t, files.tar(t))}.write(t)
	t.Setenv("TMPDIR", base)
	var read int64
	o := Opener{OpenItem: countingItems(&read)}
	for range 3 {
		_, err := o.readStart(base, []string{"a.zip", "zip:0:big"}, 4096)
		mustDo(t, err)
	}
	if read == 0 || read > 1<<20 {
		t.Errorf("three looks at the head read %d bytes", read)
	}
	for range 3 {
		for _, address := range [][]string{{"a.zip", "zip:0:big"}, {"a.tgz", "gzip", "tar:0:big"}} {
			if got, err := o.readStart(base, address, 1<<30); err != nil || string(got) != content {
				t.Fatalf("%v: %v", address, err)
			}
		}
	}
	if read > int64(2*len(content)+2<<20) {
		t.Errorf("read %d bytes of two archives of %d", read, len(content))
	}
	var spooled []string
	for _, s := range o.spools.byOwner {
		spooled = append(spooled, s.file.Name())
	}
	mustDo(t, o.Close())
	for _, name := range spooled {
		if _, err := os.Stat(name); err == nil || strings.HasPrefix(name, base) {
			t.Errorf("%s is in the evidence or was left behind", name)
		}
	}
	if len(spooled) != 2 || o.spools.inMemory.Load() != 0 {
		t.Errorf("spools %v, %d bytes in memory", spooled, o.spools.inMemory.Load())
	}
}

func TestRandomReadsFromManyGoroutines(t *testing.T) {
	files := fileSet{"large": noise(smallMember) + strings.Repeat("\x00", 300_000), "small": noise(300_001)}
	base := fileSet{"a.zip": files.zip(t, zip.Deflate)}.write(t)
	var o Opener
	defer o.Close()
	var group sync.WaitGroup
	for seed := range uint64(8) {
		group.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 40 {
				step := []string{"zip:0:large", "zip:1:small"}[random.IntN(2)]
				want, p := files[step[6:]], make([]byte, 1+random.IntN(150_000))
				offset := random.IntN(len(want))
				reader, err := o.Open(base, []string{"a.zip", step})
				if err != nil {
					t.Error(err)
					return
				}
				n, err := reader.ReadAt(p, int64(offset))
				if string(p[:n]) != want[offset:min(offset+len(p), len(want))] || n < len(p) && !errors.Is(err, io.EOF) || reader.Close() != nil {
					t.Errorf("%s at %d: %d bytes, %v", step, offset, n, err)
				}
			}
		})
	}
	group.Wait()
}

func TestEveryItemIsOpenedThroughOpenItem(t *testing.T) {
	files := corpusSegments(t).with(asVelociraptor(fileSet{"C/$J": "j", "C/$J.idx": `{"file_length":1}`}).under("v"))
	root := files.write(t)
	tree := scanned(t, root)
	seen := map[string]bool{}
	o := Opener{OpenItem: func(_, item string) (Reader, error) {
		seen[item] = true
		return view{Media: strings.NewReader(files[item])}, nil
	}}
	defer o.Close()
	for _, c := range tree.Collections {
		_, err := o.readStart(root, c.Files[0].Address, 1)
		mustDo(t, err)
	}
	if len(seen) != 5 {
		t.Errorf("opened %v", seen)
	}
}

func TestDefendersNumberedFoldersAreOneHosts(t *testing.T) {
	const id = "513F108E-C674-4D19-AE23-79C9AD68A0E6"
	tree := scanned(t, fileSet{"history/00/" + id: "a", "history/17/" + id: "b"}.write(t))
	if len(tree.Collections) != 1 || len(tree.Collections[0].Files) != 2 {
		t.Errorf("%d collections", len(tree.Collections))
	}
}
