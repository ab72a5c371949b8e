package pkglog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

const sample = `2025-03-04 09:15:00 install nmap:amd64 <none> 7.93
2025-03-04 09:15:01 remove ufw:all 0.36 <none>

Start-Date: 2025-03-04  09:15:00
Commandline: apt install nmap
Requested-By: jo (1000)
Install: nmap:amd64 (7.93), liblua5.3-0:amd64 (5.3.6-2, automatic)
End-Date: 2025-03-04  09:15:02
Start-Date: torn
Commandline: apt purge ufw
`

func read(text string) (entries []Entry, strays int, err error) {
	err = Read(textlines.All(strings.NewReader(text)), func(e Entry) error {
		entries = append(entries, e)
		return nil
	}, func(textlines.Line) { strays++ })
	return entries, strays, err
}

func TestRead(t *testing.T) {
	entries, strays, err := read(sample)
	var got string
	for _, e := range entries {
		got += fmt.Sprintln(e.Action, e.Installed, e.Removed, e.Version, e.User, e.Command)
	}
	const want = "install [nmap] [] 7.93  \nremove [] [ufw] 0.36  \napt [nmap liblua5.3-0] []  jo apt install nmap\n"
	if got != want || strays != 2 || err != nil {
		t.Errorf("%s%d strays, %v", got, strays, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		entries, _, _ := read(text)
		for _, e := range entries {
			if e.Offset+e.Length > int64(len(text)) {
				t.Error(e)
			}
		}
	})
}
