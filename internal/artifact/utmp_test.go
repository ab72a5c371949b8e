package artifact

import (
	"encoding/binary"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestUtmpEqualsUtmpdump(t *testing.T) {
	for _, name := range []string{"utmp", "wtmp", "wtmp.1"} {
		file := corpus.Path(t, "formats/linux", name)
		out, err := exec.Command(corpus.Tool(t, "utmpdump"), file).Output()
		if err != nil {
			t.Fatal(err)
		}
		var want []string
		for line := range strings.Lines(string(out)) {
			cells := strings.Split(strings.Trim(line, "[]\n"), "] [")
			for i := range cells {
				cells[i] = strings.TrimSpace(cells[i])
			}
			want = append(want, fmt.Sprintf("user=%s|terminal=%s|source_host=%s|source_ip=%s", cells[3], cells[4], cells[5],
				strings.TrimPrefix(cells[6], "0.0.0.0")))
			if at, _ := time.Parse(time.RFC3339, cells[7]); at.Unix() != 0 {
				want[len(want)-1] += "|time=" + strings.Replace(at.UTC().Format("2006-01-02T15:04:05.0000000Z"), ".0000000", "", 1)
			}
		}
		a, in := inputFrom(t, file, name)
		textLogWant(t, parseAll(t, a, in), want...)
	}
}

func utmpLogon(size int, order binary.ByteOrder) string {
	raw := make([]byte, size)
	order.PutUint16(raw, 7)
	order.PutUint32(raw[4:], 321)
	copy(raw[8:], "pts/0")
	copy(raw[44:], "ann")
	if size == 400 {
		order.PutUint64(raw[344:], 1700000000)
		copy(raw[360:], "\x20\x01\x0d\xb8\x00\x01")
	} else {
		order.PutUint32(raw[340:], 1700000000)
		copy(raw[348:], "\x20\x01\x0d\xb8\x00\x01")
	}
	return string(raw)
}

func TestUtmpLayoutsAndFailures(t *testing.T) {
	const logon = "time=2023-11-14T22:13:20Z|pid=321|proves=logged_on ann, connected 2001:db8:1::"
	for _, one := range []string{utmpLogon(384, binary.LittleEndian), utmpLogon(400, binary.LittleEndian), utmpLogon(400, binary.BigEndian)} {
		textLogWant(t, textLogRecords(t, "wtmp", one), logon)
		textLogWant(t, textLogRecords(t, "copy.gz", textLogGzip(one+one, time.Time{})), logon, logon)
		textLogWant(t, textLogRecords(t, "btmp.1", one), "failed=true|proves=connected 2001:db8:1::")
	}
}

func FuzzUtmp(f *testing.F) { textLogFuzz(f, "utmp", "wtmp", utmpLogon(384, binary.LittleEndian)) }
