package artifact

import (
	"bytes"
	"encoding/binary"
	"os/exec"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/codepage"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func valuesOf(records []*record.Record, field string) (values []string) {
	for _, r := range records {
		if value := r.Get(field); value != "" {
			values = append(values, value+r.Assumed.Aside())
		}
	}
	return values
}

func TestTextIsReadInTheCodePageOrMarked(t *testing.T) {
	const assumed = " (code page assumed)"
	// A shortcut whose one string, its arguments, is not Unicode.
	shortcut := append(corpus.Read(t, "formats/lnk/example.lnk")[:20:20], 0x20, 0, 0, 0)
	shortcut = append(append(shortcut, make([]byte, 52)...), "\x04\x00\x8eR\x93c"...)
	for _, test := range []struct {
		name, field   string
		content       []byte
		page          codepage.Page
		with, without string
	}{
		{"a.evtx", "Text", corpus.Read(t, "faults/evtx-ansi-code-page/a.evtx"), 1251, "Привет", "Ïðèâåò" + assumed},
		{"cmdline.txt", "command", corpus.Read(t, "faults/volatility-cp1252/cmdline.txt"), 1252,
			`C:\Users\Jörg\app.exe`, "C:\\Users\\J\ufffdrg\\app.exe" + assumed},
		{"cmdline.csv", "command", []byte("TreeDepth,PID,Process,Args\r\n0,8,a.exe,\"a \x94\\\"\r\n"), 932, "a 能", "a \ufffd\\" + assumed},
		{"a.lnk", "arguments", shortcut, 932, "山田", "ŽR“c" + assumed},
		{".bash_history", "command", []byte("ls \xf0\xd2\xc9\n"), 20866, "ls При", "ls \ufffd\ufffd\ufffd"},
	} {
		for page, want := range map[codepage.Page]string{test.page: test.with, 0: test.without} {
			a, in := inputOf(t, test.name, test.content)
			in.Locale.CodePage = page
			if got := valuesOf(parseAll(t, a, in), test.field); !slices.Equal(got, []string{want}) {
				t.Errorf("%s in %d: got %q, want %q", test.name, page, got, want)
			}
		}
	}
}

func TestValuesThatWereMisread(t *testing.T) {
	for _, test := range []struct {
		file, field string
		want        []string
	}{
		{"wtmp-short-ipv6/wtmp", "source_ip", []string{"2001:db8::9", "2001:db8::"}},
		{"lnk-unicode-share/share.lnk", "path", []string{`\\ޓ\C\relay\说明.txt`}},
		{"volatility-values/printkey.json", "command", []string{
			`C:\Users\Public\a.exe -x`, `C:\Users\Public\b.exe "C:\Users\Public\cfg"`, `"C:\Users\Public\c.exe" -x`,
			`powershell.exe -w hidden -c "iex(gp HKCU:\x).y"`,
		}},
	} {
		a, in := inputOf(t, path.Base(test.file), corpus.Read(t, "faults", test.file))
		if got := valuesOf(parseAll(t, a, in), test.field); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.file, got, test.want)
		}
	}
}

func TestAnIPv4AddressStaysOne(t *testing.T) {
	logon := []byte(utmpLogon(384, binary.LittleEndian))
	copy(logon[76:], "32.1.13.184")
	clear(logon[352:364])
	textLogWant(t, textLogRecords(t, "wtmp", string(logon)), "source_ip=32.1.13.184")
}

func TestATaskInMemoryIsDatedByItsCreation(t *testing.T) {
	swapped := string(corpus.Read(t, "faults/volatility-values/scheduled_tasks.json"))
	neverRun := strings.Replace(swapped, `"2025-06-01T00:00:00+00:00"`, "null", 1)
	mended := strings.NewReplacer(`"Creation Time"`, `"Last Run Time"`, `"Last Run Time"`, `"Creation Time"`).Replace(swapped)
	for _, content := range []string{swapped, neverRun, mended} {
		a, in := inputOf(t, "scheduled_tasks.json", []byte(content))
		textLogWant(t, parseAll(t, a, in), "time=2020-01-01T00:00:00Z")
	}
}

func TestASearchInAShellbagHasItsTitle(t *testing.T) {
	hive, err := exec.Command(corpus.Tool(t, "xz"), "-dc", corpus.Path(t, "faults/shellbag-search/UsrClass.dat.xz")).Output()
	if err != nil {
		t.Fatal(err)
	}
	a, in := inputOf(t, "UsrClass.dat", hive)
	paths := valuesOf(parseAll(t, a, in), "shell_path")
	if !slices.Contains(paths, `Desktop\Search Results in AKMonitor`) || strings.Contains(strings.Join(paths, ""), "unknown item 0x1f") {
		t.Errorf("got %q", paths)
	}
}

func TestLinesMayEndInALoneCR(t *testing.T) {
	for _, file := range []string{"formats/linux/syslog_cron.log", "formats/linux/audit_enriched.log", "memory/reveal-win10/pslist.txt"} {
		content := bytes.ReplaceAll(corpus.Read(t, file), []byte("\r\n"), []byte("\n"))
		a, in := inputOf(t, path.Base(file), content)
		want := parseAll(t, a, in)
		a, in = inputOf(t, path.Base(file), bytes.ReplaceAll(content, []byte("\n"), []byte("\r")))
		if got := parseAll(t, a, in); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %d records, and not the same %d", file, len(got), len(want))
		}
	}
}

// countedData counts the bytes that are read.
type countedData struct {
	Data
	read int
}

func (d *countedData) ReadAt(b []byte, offset int64) (int, error) {
	d.read += len(b)
	return d.Data.ReadAt(b, offset)
}

func TestCitationsShareOneSurveyOfALog(t *testing.T) {
	log := string(corpus.Read(t, "formats/linux/auth.log"))
	for name, content := range map[string]string{"auth.log": log, "auth.log.2.gz": textLogGzip(log, time.Time{})} {
		a, in := inputOf(t, name, []byte(content))
		data := &countedData{Data: in.Data}
		in.Data = data
		const citations, window = 50, 80 << 10
		for i := range citations {
			offset := strings.LastIndexByte(log[:len(log)-1-1000*i], '\n') + 1
			if _, err := a.Record(t.Context(), in, strconv.Itoa(offset)); err != nil {
				t.Fatal(err)
			}
		}
		if most := 3*len(content) + citations*min(window, len(content)/4); data.read > most {
			t.Errorf("%s: %d bytes were read, and %d are enough", name, data.read, most)
		}
	}
}
