package web

import (
	"os"
	"path/filepath"
	"testing"
)

func TestASweepOpensItsRecordsAndStaysText(t *testing.T) {
	const markup = `<img src=x onerror=console.log(1)>`
	b := newBench(t).triage("Sysmon.evtx", "rule", start("WS01", morning, 8, `C:\curl.exe`, "curl a.evil.com "+markup))
	list := filepath.Join(t.TempDir(), "client.csv")
	check(t, os.WriteFile(list, []byte("value,note\nevil[.]com,"+markup+"\ngood.com\n10.0.0.999\n"), 0o644))
	b.run("sweep", b.folder, list)
	b.run("report", b.folder, "-o", b.page())
	page := newBrowser(t, "file://"+b.page())
	page.click("#sweeps a")
	page.shows("#S-001", "1 of 2 indicators seen", "line 2; "+markup, "Line 4, 10.0.0.999")
	page.click("#S-001 td summary")
	page.click("#S-001 a[data-record]")
	page.shows("#drawer", "curl a.evil.com "+markup)
}
