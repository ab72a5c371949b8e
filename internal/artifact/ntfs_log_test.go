package artifact

import (
	"bytes"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestLogFileNamesAreThoseThatTheSleuthKitFinds(t *testing.T) {
	for _, image := range []string{"ntfs-charlie.dd", "ntfs.E01"} {
		image = corpus.Path(t, "formats/disk", image)
		content := printedBy(t, "icat", image, "2")
		a, in := inputOf(t, "C/$LogFile", content)
		in.Companions["c/$mft"] = bytes.NewReader(printedBy(t, "icat", image, "0"))
		logged, numbers := map[string]bool{}, map[string]bool{}
		for _, r := range parseAll(t, a, in) {
			if numbers[r.Get("lsn")] {
				t.Errorf("%s is given twice", r.Get("lsn"))
			}
			numbers[r.Get("lsn")], logged[r.Get("entry")+" "+strings.ReplaceAll(r.Get("path"), `\`, "/")] = true, true
		}
		// A file whose name is anywhere in the log's bytes must have a record. The others were made before the log wrapped.
		files := regexp.MustCompile(`(?m)^./. (\d+)-\S+:\t([^$:\n]+)$`).FindAllStringSubmatch(string(printedBy(t, "fls", "-rpu", image)), -1)
		for _, file := range files {
			if logged[file[1]+" C:/"+file[2]] != bytes.Contains(content, wintype.EncodeUTF16(path.Base(file[2]))) {
				t.Errorf("%s: the log lacks entry %s, %s", image, file[1], file[2])
			}
		}
		if damage, _ := in.Remarks(); len(files) == 0 || len(logged) == 0 || len(damage) > 0 {
			t.Error(image, len(files), damage)
		}
	}
}

func TestAResetOrTornLogFileSaysSo(t *testing.T) {
	a, in := inputOf(t, "C/$LogFile", bytes.Repeat([]byte{0xFF}, 1<<16))
	records := parseAll(t, a, in)
	if damage, notes := in.Remarks(); len(records)+len(damage) > 0 || !strings.Contains(notes[0], "holds no log") {
		t.Error(damage, notes)
	}
	content := printedBy(t, "icat", corpus.Path(t, "formats/disk/ntfs-charlie.dd"), "2")
	content[0x23000+510]++
	a, in = inputOf(t, "C/$LogFile", content)
	records = parseAll(t, a, in)
	if damage, _ := in.Remarks(); len(records) == 0 || len(damage) != 1 || !strings.Contains(damage[0], "torn") {
		t.Error(len(records), damage)
	}
}

func FuzzLogFile(f *testing.F) {
	content, err := exec.Command(corpus.Tool(f, "icat"), corpus.Path(f, "formats/disk/ntfs.E01"), "2").Output()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(content[:5*4096]) // its buffer pages hold records
	fuzzRereading(f, "ntfs_log")
}
