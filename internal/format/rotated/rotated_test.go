package rotated

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestEveryCompressionGivesTheLogOrAnError(t *testing.T) {
	var lines strings.Builder
	for random := rand.New(rand.NewPCG(1, 0)); lines.Len() < 150_000; {
		fmt.Fprintf(&lines, "Mar  5 00:00:00 web sshd[%d]: a line\n", random.Uint32())
	}
	read := func(packed string) (string, error) {
		log, err := Open(strings.NewReader(packed), int64(len(packed)))
		if err != nil {
			return "", err
		}
		plain, err := io.ReadAll(log)
		return string(plain), err
	}
	for _, tool := range []string{"gzip", "xz", "bzip2", "zstd"} {
		pack := func(plain string) string {
			command := exec.Command(corpus.Tool(t, tool), "-1")
			command.Stdin = strings.NewReader(plain)
			packed, err := command.Output()
			if err != nil {
				t.Fatal(err)
			}
			return string(packed)
		}
		want, packed := lines.String(), pack(lines.String())
		for packed, want := range map[string]string{packed: want, packed + pack("more"): want + "more", pack(""): ""} {
			if got, err := read(packed); got != want || err != nil {
				t.Errorf("%s: %d of %d bytes, %v", tool, len(got), len(want), err)
			}
		}
		head := []byte(packed[:min(int64(len(packed)), HeadSize([]byte(packed[:4096])))])
		if got := string(Head(head)); got != want[:4096] {
			t.Errorf("%s: the head has %d bytes", tool, len(got))
		}
		for _, at := range slices.Concat(upTo(10, 30), []int{len(packed) / 2}, upTo(len(packed)-36, len(packed))) {
			zeroed := packed[:at] + strings.Repeat("\x00", min(64, len(packed)-at)) + packed[min(at+64, len(packed)):]
			for harm, damaged := range map[string]string{"cut": packed[:at], "zeroed": zeroed} {
				if got, err := read(damaged); err == nil && got != want {
					t.Errorf("%s, %s at %d of %d: %d bytes and no error", tool, harm, at, len(packed), len(got))
				}
			}
		}
	}
}

func upTo(start, end int) (numbers []int) {
	for ; start < end; start++ {
		numbers = append(numbers, start)
	}
	return numbers
}
