package evidence

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/format/codepage"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func withPasswords(t testing.TB, passwords ...string) {
	UsePasswords(passwords)
	t.Cleanup(func() { UsePasswords(nil) })
}

// prose compresses, with matches from near and far.
func prose(seed uint64, length int) string {
	random, text := rand.New(rand.NewPCG(seed, 0)), []byte("a start")
	for len(text) < length {
		from := random.IntN(len(text))
		text = fmt.Appendf(append(text, text[from:min(len(text), from+random.IntN(40))]...), "%x\n", random.Uint32())
	}
	return string(text[:length])
}

var packedHost = fileSet{
	"etc/hostname": "web\n", "var/log/empty": "", "var/log/auth.log": prose(1, 90_000), "var/log/syslog": prose(2, 70_000),
	"home/a/.bash_history": prose(3, 3000), "var/log/wtmp": noise(20_000),
}

// packed runs a shell command among the files, and gives what it wrote into $OUT.
func (f fileSet) packed(t testing.TB, command string) fileSet {
	t.Helper()
	out := t.TempDir()
	for _, tool := range []string{"7z", "zip", "xz", "bzip2", "zstd"} {
		corpus.Tool(t, tool)
	}
	corpus.Run(t, f.write(t), []string{"OUT=" + out, "LC_ALL=C.UTF-8"}, 0, "sh", "-ec", command)
	return filesIn(t, out)
}

var packings = map[string]string{
	"stored zip":         "zip -qr0 $OUT/x.zip .",
	"Deflate64":          "7z a -mm=Deflate64 $OUT/x.zip .",
	"LZMA zip":           "7z a -mm=LZMA $OUT/x.zip .",
	"xz zip":             "7z a -mm=XZ $OUT/x.zip .",
	"spanned":            "zip -qr0 -s 64k $OUT/x.zip .",
	"spanned zip64":      "zip -qr -fz -s 64k $OUT/x.zip .",
	"spanned in one":     "zip -qr -s 9m $OUT/x.zip .",
	"ZipCrypto":          "zip -qr -P infected $OUT/x.zip .",
	"ZipCrypto by 7-Zip": "7z a -pinfected -mx=0 $OUT/x.zip .",
	"AES":                "7z a -pinfected -mem=AES256 $OUT/x.zip .",
	"stored AES":         "7z a -pinfected -mem=AES128 -mx=0 $OUT/x.zip .",
	"7z":                 "7z a $OUT/x.7z .",
	"7z, not solid":      "7z a -ms=off -m0=LZMA $OUT/x.7z .",
	"7z in blocks":       "7z a -ms=2f -m0=Deflate64 $OUT/x.7z .",
	"7z in parts":        "7z a -v30k $OUT/x.7z .",
	"encrypted 7z":       "7z a -pinfected $OUT/x.7z .",
	"stored 7z":          "7z a -pinfected -mx=0 $OUT/x.7z .",
	"7z with its names":  "7z a -pinfected -mhe=on $OUT/x.7z .",
	"tar.gz":             "tar -czf $OUT/x.tgz .",
	"tar.xz":             "tar -cf - . | xz -0 --block-size=60k >$OUT/x.tar.xz",
	"tar.bz2":            "tar -cf - . | bzip2 -1 >$OUT/x.tar.bz2",
	"tar.zst":            "tar -cf - . | zstd >$OUT/x.tar.zst",
}

// readAll gives the hashes of the files that can be read, and whether anything was reported.
func readAll(t *testing.T, root string) (sums map[string]string, reported bool) {
	var o Opener
	defer o.Close()
	tree, err := o.Scan(t.Context(), root)
	mustDo(t, err)
	if strings.Contains(fmt.Sprint(tree.Problems), "runtime error") {
		t.Errorf("a panic was recovered: %v", tree.Problems)
	}
	files, reported := fileSet{}, len(tree.Problems) > 0
	for _, c := range tree.Collections {
		for _, file := range c.Files {
			content, err := o.readStart(tree.Base, file.Address, 1<<30)
			if reported = reported || err != nil; err == nil {
				files[file.Path] = string(content)
			}
		}
	}
	return files.hashes(), reported
}

// harmed gives copies of content with a stretch cut off or zeroed.
func harmed(content string, places int) map[string]string {
	random := rand.New(rand.NewPCG(uint64(len(content)), 0))
	out := map[string]string{}
	offsets := []int{0, max(0, len(content)-40), max(0, len(content)-300)}
	for range places {
		offsets = append(offsets, random.IntN(len(content)))
	}
	for _, at := range offsets {
		end := min(at+[]int{16, 512, 4096}[random.IntN(3)], len(content))
		out[fmt.Sprint("cut at ", at)] = content[:at]
		out[fmt.Sprint("zeroed from ", at, " to ", end)] = content[:at] + strings.Repeat("\x00", end-at) + content[end:]
	}
	return out
}

func TestEveryArchiveGivesTheSameFilesOrReportsItsDamage(t *testing.T) {
	withPasswords(t, "wrong", "infected")
	for name, command := range packings {
		t.Run(name, func(t *testing.T) {
			set := packedHost.packed(t, command)
			for _, form := range []fileSet{set, {"outer.zip": set.zip(t, zip.Deflate)}} {
				tree := scanned(t, form.write(t))
				sameEntries(t, reread(t, tree.Base, onlyHost(t, tree)), packedHost.hashes())
			}
			for _, part := range set.names() {
				for harm, content := range harmed(set[part], 4) {
					if got, reported := readAll(t, set.with(fileSet{part: content}).write(t)); !reported && !maps.Equal(got, packedHost.hashes()) {
						t.Errorf("%s %s: the files changed, and nothing was said", part, harm)
					}
				}
			}
		})
	}
}

func TestZstdInAZip(t *testing.T) {
	zip.RegisterCompressor(zstd.ZipMethodWinZip, zstd.ZipCompressor())
	tree := scanned(t, fileSet{"x.zip": packedHost.zip(t, zstd.ZipMethodWinZip)}.write(t))
	sameEntries(t, reread(t, tree.Base, onlyHost(t, tree)), packedHost.hashes())
}

func TestTheZipsThatWereRefusedHoldOneLog(t *testing.T) {
	withPasswords(t, "infected")
	var want []string
	for _, name := range []string{"deflate64/d64.zip", "lzma/lzma.zip", "spanned/split.zip", "password/aes.zip", "password/zipcrypto.zip"} {
		sums, reported := readAll(t, corpus.Path(t, "faults/zip-"+name))
		got := slices.Collect(maps.Values(sums))
		if want == nil {
			want = got
		}
		if reported || len(got) == 0 || !slices.Contains(got, want[0]) {
			t.Errorf("%s: %v, reported: %v", name, sums, reported)
		}
	}
}

func TestAWrongOrMissingPasswordIsNamed(t *testing.T) {
	for name, command := range packings {
		if !strings.Contains(command, "infected") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			set := packedHost.packed(t, command)
			root := set.write(t)
			withPasswords(t, "infected")
			address := fileAt(t, onlyHost(t, scanned(t, root)), "var/log/auth.log").Address
			wrong := []string{"Infected"}
			for i := 0; i < 600 && strings.HasPrefix(name, "ZipCrypto"); i++ { // some pass its header
				wrong = append(wrong, fmt.Sprint(i))
			}
			for cause, passwords := range map[string][]string{"no password was given": nil, "is the right one": wrong} {
				UsePasswords(passwords)
				tree := wantRefusal(t, set, set.names()[0], cause)
				if len(tree.Problems) != 1 || tree.Problems[0].Hint != PasswordHint {
					t.Errorf("problems: %v", tree.Problems)
				}
				var o Opener
				if _, err := o.Open(root, address); !errors.Is(err, ErrLocked) || !errors.Is(o.Err(), ErrLocked) {
					t.Errorf("opening it again gave %v, then %v", err, o.Err())
				}
				mustDo(t, o.Close())
			}
		})
	}
}

func TestAnEncryptedVelociraptorCollection(t *testing.T) {
	host := fileSet{"C/Windows/Prefetch/A.pf": "a"}
	set := fileSet{"data.zip": asVelociraptor(host).zip(t, zip.Deflate), "metadata.json": `[{"Scheme":"password"}]`}.
		packed(t, "7z a -pinfected -mem=AES256 -mx=0 $OUT/v.zip data.zip; zip -q $OUT/v.zip metadata.json")
	wantRefusal(t, set, "v.zip", "the Velociraptor collection is encrypted, and no password")
	withPasswords(t, "infected")
	if got, reported := readAll(t, set.write(t)); reported || got["C/Windows/Prefetch/A.pf"] != host.hashes()["C/Windows/Prefetch/A.pf"] {
		t.Errorf("got %v", got)
	}
}

func TestPasswordFilesAsPeopleSaveThem(t *testing.T) {
	for _, content := range []string{"pä ss", "pä ss\n", "\ufeffpä ss\r\n\r\n", "other\r\t pä ss ", string(wintype.EncodeUTF16("\ufeffpä ss\r\n"))} {
		if got, err := ReadPasswords(strings.NewReader(content)); err != nil || !slices.Contains(got, "pä ss") {
			t.Errorf("%q gave %q, %v", content, got, err)
		}
	}
	if got, _ := ReadPasswords(strings.NewReader("ends in a space \n")); !slices.Contains(got, "ends in a space ") {
		t.Errorf("got %q", got)
	}
	for _, content := range []string{"", "\r\n", "p\x00w\x00", strings.Repeat("x", maxPasswordFile+1)} {
		if _, err := ReadPasswords(strings.NewReader(content)); err == nil {
			t.Errorf("%.20q was taken", content)
		}
	}
}

func TestMissingPartsAreNamed(t *testing.T) {
	without := func(set fileSet, name string) fileSet {
		set = maps.Clone(set)
		delete(set, name)
		return set
	}
	spanned := packedHost.packed(t, "zip -q0 -s 64k $OUT/x.zip etc/hostname var/log/auth.log var/log/syslog home/a/.bash_history")
	tree := wantRefusal(t, without(spanned, "x.z02"), "x.zip", "missing part x.z02")
	wantMessage(t, tree.Problems, "x.zip/var/log/syslog", "x.z02, which is missing")
	if got := outline(tree)["x.zip"]; got != "host: etc/hostname home/a/.bash_history" {
		t.Errorf("the other parts gave %q", got)
	}
	wantRefusal(t, without(spanned, "x.z01"), "x.zip", "missing part x.z01")
	wantRefusal(t, without(spanned, "x.zip"), "x.z01", "last part is missing or damaged (x.zip)")
	wantMessage(t, scanned(t, filepath.Join(spanned.write(t), "x.z01")).Skipped, "x.z01", "a part of x.zip")
	parts := packedHost.packed(t, "7z a -v30k $OUT/x.7z .")
	wantRefusal(t, without(parts, "x.7z.002"), "x.7z.001", "missing piece x.7z.002")
	wantRefusal(t, fileSet{"x.7z.001": parts["x.7z.001"]}, "x.7z.001", "the 7z is cut off")
}

func TestASolid7zIsUnpackedOnce(t *testing.T) {
	files := fileSet{}
	for i := range 100 {
		files[fmt.Sprint("var/log/", i)] = prose(uint64(i), 3000)
	}
	set := files.packed(t, "7z a -mx=1 -ms=on $OUT/x.7z .")
	tree := scanned(t, set.write(t))
	var read int64
	o := Opener{OpenItem: countingItems(&read)}
	defer o.Close()
	for _, file := range slices.Backward(onlyHost(t, tree).Files) {
		if got, err := o.readStart(tree.Base, file.Address, 1<<20); err != nil || string(got) != files[file.Path] {
			t.Fatalf("%s: %v", file.Path, err)
		}
	}
	if size := int64(len(set["x.7z"])); read < size || read > size+size/4 {
		t.Errorf("read %d bytes of %d", read, size)
	}
}

func TestFewSolidStreamsKeepTheirDecoders(t *testing.T) {
	files := fileSet{"a": prose(1, 100_000), "b": prose(2, 100_000)}
	packed, set := files.packed(t, "7z a -mx=1 -ms=on $OUT/x.7z a b")["x.7z"], fileSet{}
	for i := range 2 * maxSolidDecoders {
		set[fmt.Sprint(i)] = packed
	}
	base := set.write(t)
	var o Opener
	defer o.Close()
	for step, want := range []string{files["a"], files["b"]} {
		for name := range set {
			got, err := o.readStart(base, []string{name, fmt.Sprintf("7z:%d:%c", step, 'a'+step)}, 1<<20)
			decoders := slice.Filter(slices.Collect(maps.Values(o.spools.byOwner)), func(s *spool) bool { return s.source != nil })
			if err != nil || string(got) != want || len(decoders) > maxSolidDecoders {
				t.Fatalf("%d bytes, %d decoders, %v", len(got), len(decoders), err)
			}
		}
	}
}

func TestZipNamesThatAreNotUTF8(t *testing.T) {
	users := func(root string, page codepage.Page) (names []string, tree *Tree) {
		o := Opener{CodePage: page}
		defer o.Close()
		tree, err := o.Scan(t.Context(), root)
		mustDo(t, err)
		host := onlyHost(t, tree)
		reread(t, tree.Base, host) // by an Opener that knows no page
		for _, file := range host.Files {
			names = append(names, strings.Split(file.Path, "/")[2])
		}
		return names, tree
	}
	if got, tree := users(corpus.Path(t, "faults/zip-unicode-path"), 0); fmt.Sprint(got, tree.Assumed) != "[Иван Олег] []" {
		t.Errorf("got %q, %q", got, tree.Assumed)
	}
	shiftJIS := corpus.Path(t, "faults/zip-shift-jis")
	if got, tree := users(shiftJIS, 932); fmt.Sprint(got, tree.Assumed) != "[山田 能田] []" {
		t.Errorf("got %q, %q", got, tree.Assumed)
	}
	_, tree := users(shiftJIS, 0)
	wantNote(t, tree.Collections[0], "437 was assumed")
	if len(tree.Assumed) != 1 || !strings.Contains(tree.Assumed[0], "--code-page") {
		t.Errorf("assumed %q", tree.Assumed)
	}

	// Backslashes as separators, and a Unicode name that a rename has outdated.
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	stale := append(le.AppendUint32([]byte("up\x08\x00\x01"), crc32.ChecksumIEEE([]byte("old"))), "old"...)
	_, err := w.CreateHeader(&zip.FileHeader{Name: "C\\Users\\\x94\\\x93c\\NTUSER.DAT", Extra: stale, NonUTF8: true})
	mustDo(t, errors.Join(err, w.Close()))
	if got, _ := users(fileSet{"x.zip": out.String()}.write(t), 932); fmt.Sprint(got) != "[能田]" {
		t.Errorf("got %q", got)
	}
}

func TestAStoredMemberWithAWrongChecksumIsNotRead(t *testing.T) {
	stretch := packedHost["var/log/auth.log"][5000:6000]
	damaged := strings.Replace(packedHost.zip(t, zip.Store), stretch, strings.Repeat("\x00", len(stretch)), 1)
	tree := wantRefusal(t, fileSet{"x.zip": damaged}, "x.zip/var/log/auth.log", "checksum")
	if got := outline(tree)["x.zip"]; strings.Contains(got, "auth.log") || !strings.Contains(got, "syslog") {
		t.Errorf("listed %s", got)
	}
}

// No file of the image lies in its tail, so only a read to the member's end shows the damage.
func TestADamagedImageInAZipIsNamedAndStillRead(t *testing.T) {
	tail := noise(200_000)
	image := ntfsOf(t, fileSet{"Windows/System32/a": "a"}) + tail
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		damaged := strings.Replace(fileSet{"d.dd": image}.zip(t, method), tail[150_000:150_016], strings.Repeat("\x00", 16), 1)
		tree := wantRefusal(t, fileSet{"x.zip": damaged}, "x.zip/d.dd", "checksum")
		if !strings.Contains(outline(tree)["x.zip/d.dd"], "System32/a") {
			t.Errorf("got %v", outline(tree))
		}
	}
}

func TestAZeroedTarHeaderIsNoEndMark(t *testing.T) {
	content := []byte(fileSet{"a": noise(512), "b": noise(512), "c": "c"}.tar(t))
	clear(content[1024:2048])
	wantRefusal(t, fileSet{"x.tar": string(content)}, "x.tar", "goes on after its end mark")
}

func TestArchivesInLogFoldersJoinTheirHost(t *testing.T) {
	old := fileSet{"auth.log": "old"}
	tree := scanned(t, fileSet{
		"web/var/log/old.tar.gz":    gzipped(t, old.with(fileSet{"older.zip": old.zip(t, zip.Store)}).tar(t)),
		"web/var/log/auth.log.2.gz": gzipped(t, "rotated"), "web/home/a/download.zip": old.zip(t, zip.Store),
		"ws/C/Windows/System32/winevt/Logs/Archive.ZIP":    fileSet{"2023/Security.evtx": "s"}.zip(t, zip.Deflate),
		"ws/C/Windows/System32/winevt/Logs/System.evtx.gz": gzipped(t, "s"),
		"ws/C/inetpub/logs/LogFiles/cut.zip":               old.zip(t, zip.Store)[:40],
	}.write(t))
	const logs = "C/Windows/System32/winevt/Logs/"
	sameEntries(t, outline(tree), map[string]string{
		"web": "host: home/a/download.zip var/log/auth.log.2.gz var/log/old.tar.gz/auth.log var/log/old.tar.gz/older.zip/auth.log",
		"ws":  "host: " + logs + "Archive.ZIP/2023/Security.evtx " + logs + "System.evtx.gz/System.evtx",
	})
	wantMessage(t, tree.Problems, "ws/C/inetpub/logs/LogFiles/cut.zip", "cut off")
	for _, c := range tree.Collections {
		reread(t, tree.Base, c)
	}
}

func TestLimitsHoldForTheNewArchives(t *testing.T) {
	nested := fileSet{"n": "x"}.packed(t, "for i in 1 2 3 4; do tar -cf - n | xz -0 >m; rm n; 7z a -mx=1 n.7z m; mv n.7z n; done; mv n $OUT")
	if tree := scanned(t, nested.write(t)); len(tree.Problems) != 1 || !strings.Contains(tree.Problems[0].Cause, "nested more than") {
		t.Errorf("problems: %v", tree.Problems)
	}

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	small := fileSet{"a": "a"}
	frame := fileSet{}.packed(t, "head -c 64M /dev/zero | zstd -1 >$OUT/f")["f"]
	wantRefusal(t, fileSet{"b.tar.zst": strings.Repeat(frame, 17)}, "b.tar.zst", "expands to more than")
	// The byte after the frame's flags claims a window of 2 GiB.
	wantRefusal(t, fileSet{"w.tar.zst": "\x28\xb5\x2f\xfd\x00\xa8\x09\x00\x00a"}, "w.tar.zst", "dictionary of more than")
	xz := []byte(small.packed(t, "tar -cf - a | xz -0 -T1 >$OUT/f")["f"])
	xz[16] = 40 // 4 GiB, in the header of the first block
	le.PutUint32(xz[20:], crc32.ChecksumIEEE(xz[12:20]))
	wantRefusal(t, fileSet{"w.tar.xz": string(xz)}, "w.tar.xz", "dictionary of more than")
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	member, err := w.CreateRaw(&zip.FileHeader{Name: "a", Method: zipLZMA, CompressedSize64: 20, UncompressedSize64: 900 << 20})
	mustDo(t, err)
	_, err = io.WriteString(member, "\x09\x14\x05\x00\x5d\xff\xff\xff\xff"+strings.Repeat("\x00", 11))
	mustDo(t, errors.Join(err, w.Close()))
	wantRefusal(t, fileSet{"w.zip": out.String()}, "w.zip/a", "dictionary of more than")
	sevenZip := []byte(small.packed(t, "7z a -m0=PPMd -mhc=off $OUT/f.7z a")["f.7z"])
	le.PutUint32(sevenZip[bytes.Index(sevenZip, []byte("\x03\x04\x01\x05"))+5:], 3<<30)
	le.PutUint32(sevenZip[28:], crc32.ChecksumIEEE(sevenZip[32+le.Uint64(sevenZip[12:]):]))
	le.PutUint32(sevenZip[8:], crc32.ChecksumIEEE(sevenZip[12:32]))
	wantRefusal(t, fileSet{"w.7z": string(sevenZip)}, "w.7z/a", "dictionary of more than")
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 64<<20 {
		t.Errorf("refusing them allocated %d MiB", allocated>>20)
	}
}
