// Package demo writes a synthetic intrusion: what KAPE would collect from a workstation and a server after one bad night.
package demo

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/format/prefetch"
)

const notice = `SYNTHETIC EVIDENCE

Daubert wrote every file in this folder for its demo. No real host, person or attack is in it.
Addresses come from the ranges kept for documentation, names end in .example, and hashes are made up.

What it shows, on the workstation FIN-WS07 (times are UTC):

  2025-03-11 07:52  An ordinary day's work begins.
  2025-03-12 02:09  203.0.113.47 guesses the password of the local account helpdesk.
             02:14  It logs on through Remote Desktop, and surveys the host and the domain.
             02:19  It downloads syncsvc.exe with certutil.
             02:22  It tries to dump the memory of LSASS, which Defender blocks.
             02:25  It excludes its folder from Defender's scans.
             02:28  It registers a scheduled task, which starts syncsvc.exe; that calls 198.51.100.23.
             02:33  It clears the Remote Desktop log, and leaves.
             07:55  The next working day begins, with the task still in place.
`

const serverNotice = `SYNTHETIC EVIDENCE

Daubert wrote every file in this folder for its demo. Nothing on the server INTRANET01 is the intruder's (times are UTC):

  2025-03-12 02:01  An administrator logs on at the console, and surveys the host and the domain.
             02:17  They install a backup product, which opens a port, excludes its folder from Defender's scans and adds a service.
             02:27  They make the backup account a local administrator.
`

// Files gives the demo's evidence by path. Triage knows demo data by its hashes, so a file that a release wrote must keep its path
// and its bytes: add files, and change none.
func Files() map[string][]byte {
	h := newHost(workstation, "192.0.2.57", 3)
	h.start()
	h.workday(at("11 07:52:10"), 14)
	h.intrusion()
	h.workday(at("12 07:55:40"), 2)
	files := h.collect(notice)

	h = newHost(server, "192.0.2.20", 4)
	h.start()
	h.maintenance()
	for name, content := range h.collect(serverNotice) {
		files[server+"/"+name] = content
	}
	return files
}

// collect gives the host's files as KAPE would lay them out.
func (h *host) collect(notice string) map[string][]byte {
	h.files["SYNTHETIC.txt"] = []byte(notice)
	for channel, events := range h.logs {
		slices.SortStableFunc(events, func(a, b evtx.Draft) int { return a.Time.Compare(b.Time) })
		var log bytes.Buffer
		must(evtx.Write(&log, events))
		h.files["C/Windows/System32/winevt/Logs/"+strings.ReplaceAll(channel, "/", "%4")+".evtx"] = log.Bytes()
	}
	for _, image := range slices.Sorted(maps.Keys(h.runs)) {
		h.writePrefetch(image)
	}
	return h.files
}

func (h *host) writePrefetch(image string) {
	const volume = `\VOLUME{01d9c4e27a3b5f10-5e7a3c91}`
	path, runs := strings.ToUpper(image[len("C:"):]), h.runs[image]
	slices.SortFunc(runs, func(a, b time.Time) int { return cmp.Compare(b.UnixNano(), a.UnixNano()) })
	f := prefetch.File{
		Executable: baseName(path), Hash: prefetch.Hash(30, `\DEVICE\HARDDISKVOLUME3`+path),
		RunCount: uint32(len(runs)), RunTimes: runs,
		Filenames: []string{volume + `\WINDOWS\SYSTEM32\NTDLL.DLL`, volume + path, volume + `\WINDOWS\SYSTEM32\KERNEL32.DLL`},
		Volumes:   []prefetch.Volume{{Device: volume, Serial: 0x5e7a3c91, Created: time.Date(2023, 8, 2, 1, 41, 23, 0, time.UTC)}},
	}
	var content bytes.Buffer
	must(prefetch.Write(&content, &f))
	h.files[fmt.Sprintf("C/Windows/Prefetch/%s-%08X.pf", f.Executable, f.Hash)] = content.Bytes()
}

// at reads a day of March 2025 and a time of day.
func at(moment string) time.Time {
	t, err := time.Parse(time.DateTime, "2025-03-"+moment)
	must(err)
	return t
}

func baseName(path string) string { return path[strings.LastIndexByte(path, '\\')+1:] }

// quoted puts a path in quotes if it has a space.
func quoted(path, quote string) string {
	if strings.Contains(path, " ") {
		return quote + path + quote
	}
	return path
}

// must is for steps whose input is fixed here, so that only a bug can make them fail.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
