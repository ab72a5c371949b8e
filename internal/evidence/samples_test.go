package evidence

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func sha256Of(t testing.TB, media disk.Media) string {
	t.Helper()
	sum := sha256.New()
	_, err := io.Copy(sum, whole(media))
	mustDo(t, err)
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// sampleFacts reads a sample into the fields of more-formats/expected.tsv.
func sampleFacts(t *testing.T, sample, kind string) map[string]string {
	o, facts := &Opener{}, map[string]string{}
	defer o.Close()
	base, address := filepath.Dir(sample), []string{filepath.Base(sample)}
	open := func(steps ...string) Reader {
		reader, err := o.Open(base, slices.Concat(address, steps))
		mustDo(t, err)
		return reader
	}
	layer := func(name string) *container {
		c, err := o.container(base, address, name)
		mustDo(t, err)
		return c
	}
	switch filepath.Ext(sample) {
	case ".gz":
		address = append(address, "gzip")
	case ".qcow2":
		address = append(address, qcow2Layer)
		facts["size"], facts["media_sha256"] = fmt.Sprint(open().Size()), sha256Of(t, open())
	}
	switch kind {
	case "bitlocker":
		boot := disk.Section(open(bitLockerLayer), 0, 512)
		head, err := disk.Head(boot)
		mustDo(t, err)
		facts["method"], facts["decrypted_oem"], facts["decrypted_first_sector_sha256"] = layer(bitLockerLayer).method, disk.FileSystem(head), sha256Of(t, boot)
		return facts
	case "lvm":
		group := layer(lvmLayer).group
		facts["volume_group"], facts["logical_volumes"] = group.Name, fmt.Sprint(len(group.Volumes))
		for _, volume := range group.Volumes {
			content := open("lvm:" + volume.Name)
			facts[volume.Name+"_size"], facts[volume.Name+"_sha256"] = fmt.Sprint(content.Size()), sha256Of(t, content)
		}
		return facts
	case "vss":
		facts["stores"] = fmt.Sprint(len(layer(vssLayer).shadows))
		for _, c := range layer(vssLayer).shadows {
			facts[fmt.Sprintf("store_%d_id", c.Number)] = strings.ToLower(strings.Trim(c.ID, "{}"))
			facts[fmt.Sprintf("store_%d_time", c.Number)] = c.Created.Format("Jan 02, 2006 15:04:05.000000000 MST")
		}
	}
	head, err := disk.Head(open())
	mustDo(t, err)
	if facts["fs"] = disk.FileSystem(head); facts["fs"] == disk.Ext {
		facts["fs"] = map[bool]string{false: "Ext2", true: "Ext4"}[head[1024+96]&0x40 != 0] // by whether it has extents
	}
	tree := scanned(t, sample)
	if len(tree.Problems) > 0 {
		t.Errorf("%s: %v", sample, tree.Problems)
	}
	var live, nonEmpty int
	for _, c := range tree.Collections {
		c.Files = slices.DeleteFunc(c.Files, func(f *File) bool { return strings.HasPrefix(f.Path, "VSS") })
		for name, sum := range reread(t, base, c) {
			file := fileAt(t, c, name)
			facts["sha256:"+name], facts["sha256:/"+name] = sum, sum
			if !file.Deleted && !strings.HasPrefix(name, "$") {
				live++
			}
			if file.Size > 0 {
				nonEmpty++
			}
		}
	}
	facts["live_regular_files"], facts["nonempty_files"] = fmt.Sprint(live), fmt.Sprint(nonEmpty)
	return facts
}

func TestContainersAgreeWithTheReferenceValues(t *testing.T) {
	bySample := map[string][]map[string]string{}
	for _, row := range corpus.Table(t, "more-formats/expected.tsv") {
		if slices.Contains(strings.Fields("7z zip bitlocker ext4 xfs lvm qcow2 vss"), row["kind"]) {
			bySample[row["path"]] = append(bySample[row["path"]], row)
		}
	}
	if len(bySample) < 20 {
		t.Fatalf("only %d samples", len(bySample))
	}
	for sample, rows := range bySample {
		t.Run(sample, func(t *testing.T) {
			var passwords []string // each must open it alone
			rows = slices.DeleteFunc(rows, func(row map[string]string) bool {
				if strings.HasSuffix(row["field"], "password") {
					passwords = append(passwords, row["value"])
					return true
				}
				// The methods say what a sample is for: its files' CRCs and hashes show that they are read.
				// The bitlocker package compares the whole volume, most of which is zeros that are refused here.
				return row["field"] == "methods" || row["field"] == "decrypted_sha256"
			})
			if passwords == nil {
				passwords = []string{"unused"}
			}
			for _, password := range passwords {
				withPasswords(t, password)
				facts := sampleFacts(t, corpus.Path(t, sample), rows[0]["kind"])
				for _, row := range rows {
					if facts[row["field"]] != row["value"] {
						t.Errorf("%s: got %q, %s gives %q", row["field"], facts[row["field"]], row["tool"], row["value"])
					}
				}
			}
		})
	}
}

func TestExtAgreesWithSleuthKit(t *testing.T) {
	for _, sample := range []string{"dissect-ext4.raw", "hierarchy_64.ext4"} {
		image, out := corpus.Path(t, "more-formats/ext4", sample), t.TempDir()
		runTool(t, "", "tsk_recover", "-a", image, out)
		got, _ := readAll(t, image)
		want := filesIn(t, out).hashes()
		for name, sum := range got {
			if sum == (fileSet{"": ""}).hashes()[""] { // it does not write empty files
				want[name] = sum
			}
		}
		sameEntries(t, got, want)
	}
}

// debianPython runs a script with the modules that Debian's packages of libyal's libraries add.
func debianPython(t *testing.T, module, script string, arguments ...string) {
	t.Setenv("DAUBERT_TEST_PYTHON", "/usr/bin/python3")
	runTool(t, "", corpus.PythonWith(t, module), append([]string{"-c", "import sys, " + module + "\n" + script}, arguments...)...)
}

func TestShadowCopiesAgreeWithLibvshadow(t *testing.T) {
	sample, folder := corpus.Path(t, "more-formats/vss/vsstest.qcow2"), t.TempDir()
	raw := filepath.Join(folder, "raw")
	runTool(t, "", "qemu-img", "convert", "-O", "raw", sample, raw)
	// Only the mebibytes that hold anything are copied.
	used, live := "", opened(t, folder, []string{"raw"})
	for at, _ := disk.NextData(live, 0); at < live.Size(); at, _ = disk.NextData(live, at>>20<<20+1<<20) {
		used += fmt.Sprintln(at >> 20 << 20)
	}
	debianPython(t, "pyvshadow", `
volume = pyvshadow.volume()
volume.open(sys.argv[1])
for i in range(volume.number_of_stores):
    store = volume.get_store(i)
    with open(sys.argv[1] + str(i + 1), "wb") as out:
        for at in map(int, sys.argv[2].split()):
            out.seek(at)
            out.write(store.read_buffer_at_offset(1 << 20, at))
        out.truncate(store.size)
`, raw, used)
	tree := scanned(t, sample)
	host := onlyHost(t, tree)
	// The stores lie in what was free space, which libvshadow reads as zeros.
	isStore := func(name string) bool { return strings.Contains(name, "{3808876b-") }
	host.Files = slices.DeleteFunc(host.Files, func(f *File) bool { return isStore(f.Path) })
	ours, compared := reread(t, tree.Base, host), 0
	for _, number := range []string{"1", "2"} {
		listing, _ := corpus.Run(t, "", nil, 0, corpus.Tool(t, "fls"), "-rpFu", raw+number)
		for _, file := range regexp.MustCompile(`(?m)^r/r (\d+-128-\d+):\t(.*)$`).FindAllStringSubmatch(listing, -1) {
			name := file[2]
			if isStore(name) || name == "$BadClus:$Bad" {
				continue
			}
			content, _ := corpus.Run(t, "", nil, 0, corpus.Tool(t, "icat"), raw+number, file[1])
			// What is not listed must be as in the next version.
			if got := cmp.Or(ours["VSS"+number+"/"+name], ours["VSS2/"+name], ours[name]); got != (fileSet{"": content}).hashes()[""] {
				t.Errorf("copy %s, %s differs", number, name)
			}
			compared++
		}
	}
	if compared < 30 {
		t.Errorf("only %d files were compared", compared)
	}
}

func TestBitLockerAgreesWithLibbde(t *testing.T) {
	withPasswords(t, "password12!@")
	for _, sample := range []string{"dissect-aes-xts_128.raw.gz", "dissect-aes_128_diffuser.raw.gz"} {
		base, raw := corpus.Path(t, "more-formats/bitlocker"), filepath.Join(t.TempDir(), "raw")
		stored, err := io.ReadAll(whole(opened(t, base, []string{sample, "gzip"})))
		mustDo(t, err)
		mustDo(t, os.WriteFile(raw, stored, 0o600))
		// These are the sectors that BitLocker moves, and then some that stay in place.
		const length = 64 << 10
		debianPython(t, "pybde", `
volume = pybde.volume()
volume.set_password("password12!@")
volume.open(sys.argv[1])
open(sys.argv[1] + ".plain", "wb").write(volume.read_buffer_at_offset(int(sys.argv[2]), 0))
`, raw, fmt.Sprint(length))
		ours, theirs := opened(t, filepath.Dir(raw), []string{"raw", bitLockerLayer}), contentOf(t, raw+".plain")
		compared := 0
		for at := int64(0); at < length; at += 512 {
			if sector, err := disk.Bytes(ours, at, 512); err == nil && string(sector) == theirs[at:at+512] {
				compared++
			} else if !disk.IsZero(stored[at : at+512]) {
				t.Fatalf("%s differs at %d: %v", sample, at, err)
			}
		}
		if compared < 16 {
			t.Errorf("%s: only %d sectors were compared", sample, compared)
		}
	}
}
