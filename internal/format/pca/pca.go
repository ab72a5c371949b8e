// Package pca reads the files of Windows 11's Program Compatibility Assistant.
package pca

import (
	"strings"
	"time"
)

// Entry is one line of PcaAppLaunchDic.txt, which gives only Time and Path, or of PcaGeneralDb0.txt and its twin.
type Entry struct {
	Time time.Time
	Path string
	// Type is Launch, or why the assistant took note of the program.
	Type                                          string
	Product, Company, Version, ProgramID, Message string
}

// Some types of entry.
const (
	Launch          = "launch"
	InstallerFailed = "installer_failed"
	AbnormalExit    = "abnormal_exit"
	Resolved        = "resolver_called"
)

var types = map[string]string{"0": InstallerFailed, "1": "driver_blocked", "2": AbnormalExit, "3": Resolved}

const stamp = "2006-01-02 15:04:05.000"

// Parse reads a line of either file.
func Parse(line string) (e Entry, found bool) {
	parts := strings.Split(strings.TrimSpace(line), "|")
	if len(parts) == 2 {
		at, err := time.Parse(stamp, strings.TrimSpace(parts[1]))
		return Entry{Time: at, Path: strings.TrimSpace(parts[0]), Type: Launch}, err == nil && strings.Contains(parts[0], `\`)
	}
	const columns = 8
	at, err := time.Parse(stamp, parts[0])
	if err != nil || len(parts) < columns || strings.Trim(parts[1], "0123456789") != "" {
		return e, false
	}
	for len(parts) > columns && parts[len(parts)-1] == "" {
		parts = parts[:len(parts)-1]
	}
	// A product's name may hold the separator, so the later columns are counted from the end.
	last := parts[len(parts)-4:]
	e = Entry{at, parts[2], types[parts[1]], strings.Join(parts[3:len(parts)-4], "|"), last[0], last[1], last[2], last[3]}
	if e.Type == "" {
		e.Type = parts[1]
	}
	return e, true
}
