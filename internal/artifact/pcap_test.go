package artifact

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/pcap"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func printedBy(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	out, err := exec.Command(corpus.Tool(t, program), args...).Output()
	if err != nil {
		t.Fatal(program, err)
	}
	return out
}

func TestCapturesAgreeWithTshark(t *testing.T) {
	for _, want := range corpus.Expected(t, "pcap") {
		file := corpus.Path(t, want.Path)
		a, in := inputFrom(t, file, "capture")
		capture, err := pcap.Summarise(t.Context(), bytes.NewReader(corpus.Read(t, want.Path)))
		if err != nil || fmt.Sprint(capture.Packets) != want.Value {
			t.Errorf("%s: %d packets, want %s: %v", want.Path, capture.Packets, want.Value, err)
		}
		// Each DNS message by its packet's number, and each TCP connection by that of its first.
		ours, theirs, records := map[string]string{}, map[string]string{}, parseAll(t, a, in)
		for _, r := range records {
			if r.Kind == pcapDNSKind.Name {
				ours["dns "+r.Get("packet")] = r.Get("query_name") + " " + fmt.Sprintf("%d.%09d", r.Time.Unix(), r.Time.Nanosecond())
			} else if r.Get("protocol") == "tcp" {
				sent, _ := strconv.Atoi(r.Get("bytes_sent"))
				received, _ := strconv.Atoi(r.Get("bytes_received"))
				ours["tcp "+r.Get("packet")] = fmt.Sprint(r.Get("packets"), " ", sent+received)
			}
		}
		streams := map[string][3]int{}
		for line := range strings.Lines(string(printedBy(t, "tshark", "-n", "-r", file, "-Y", "!icmp", "-T", "fields", "-E", "occurrence=f",
			"-e", "frame.number", "-e", "frame.len", "-e", "tcp.stream", "-e", "dns.qry.name", "-e", "frame.time_epoch"))) {
			cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
			number, _ := strconv.Atoi(cells[0])
			length, _ := strconv.Atoi(cells[1])
			if s := streams[cells[2]]; cells[2] != "" {
				if s[0] == 0 {
					s[0] = number
				}
				streams[cells[2]], theirs[fmt.Sprint("tcp ", s[0])] = [3]int{s[0], s[1] + 1, s[2] + length}, fmt.Sprint(s[1]+1, s[2]+length)
			}
			if cells[3] != "" {
				theirs["dns "+cells[0]] = cells[3] + " " + cells[4]
			}
		}
		if !maps.Equal(ours, theirs) || len(ours) == 0 {
			t.Errorf("%s:\n%v\nwant\n%v", want.Path, ours, theirs)
		}
		converted := filepath.Join(t.TempDir(), "x.pcapng")
		printedBy(t, "editcap", "-F", "pcapng", file, converted)
		a, in = inputFrom(t, converted, "capture")
		if again := parseAll(t, a, in); spelled(again) != spelled(records) {
			t.Errorf("%s reads otherwise as pcapng", want.Path)
		}
	}
}

func spelled(records []*record.Record) (text string) {
	for _, r := range records {
		text += fmt.Sprintln(r.Time, r.Fields)
	}
	return text
}

func TestACutCaptureKeepsItsRecordsAndSaysSo(t *testing.T) {
	content, err := os.ReadFile(corpus.Path(t, "formats/pcap/dns-txt-c2.pcap"))
	if err != nil {
		t.Fatal(err)
	}
	a, in := inputOf(t, "x.pcap", content[:len(content)-5])
	count := 0
	if err := a.Each(t.Context(), in, func(*record.Record) error { count++; return nil }); count == 0 ||
		!strings.Contains(fmt.Sprint(err), "cut off") {
		t.Fatal(count, err)
	}
}

func fuzzRereading(f *testing.F, name string) {
	f.Fuzz(func(t *testing.T, content []byte) {
		a, in := Named(name), &Input{Data: bytes.NewReader(content)}
		_ = a.Parse(t.Context(), in, func(r *record.Record) error { // a file may be refused, but what it gave must read back
			if again, err := a.Reread(t.Context(), in, r.Place()); err != nil || fmt.Sprint(again) != fmt.Sprint(r) {
				t.Fatalf("%+v reads back as %+v, %v", r, again, err)
			}
			return nil
		})
	})
}

func FuzzPcap(f *testing.F) {
	f.Add(corpus.Read(f, "formats/pcap/dns-txt-c2.pcap")[:1200])
	f.Add(corpus.Read(f, "formats/pcap/test_loopback.pcap")[:600])
	f.Add([]byte("\n\r\r\n\x1c\x00\x00\x00\x4d\x3c\x2b\x1a\x01\x00\x00\x00\xff\xff\xff\xff\xff\xff\xff\xff\x1c\x00\x00\x00" +
		"\x01\x00\x00\x00\x1c\x00\x00\x00\x65\x00\x00\x00\x00\x00\x00\x00\x09\x00\x01\x00\x09\x00\x00\x00\x1c\x00\x00\x00" +
		"\x06\x00\x00\x00\x34\x00\x00\x00" + strings.Repeat("\x00", 12) + "\x14\x00\x00\x00\x14\x00\x00\x00\x45" + strings.Repeat("\x00", 19) +
		"\x34\x00\x00\x00"))
	fuzzRereading(f, "pcap")
}
