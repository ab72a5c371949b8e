package detect

import (
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/detect/lists"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// The places where a file can lie, as rules name them.
const (
	staging   = "staging"   // writable by all, and used by no installer
	scratch   = "scratch"   // straight in a drive's or Windows' own temporary folder
	temporary = "temporary" // in a user's temporary folder, or deeper in another
	download  = "download"  // where browsers, mail and people put files
	profile   = "profile"   // elsewhere in a user's folder
	share     = "share"
	windows   = "windows" // straight in the Windows folder
	system    = "system"  // deeper in it
	installed = "installed"
	elsewhere = "other"
)

var stagingInProfile = strings.Fields(`appdata music pictures videos favorites contacts links searches`)

// placeOf says what sort of folder holds a file, or gives "" if the path does not tell.
func placeOf(path string) string {
	path = strings.ToLower(winpath.OnDrive(path))
	switch {
	case path == "":
		return ""
	case strings.HasPrefix(path, `\\tsclient\`):
		return staging
	case path[0] == '\\':
		return share
	}
	folders := strings.Split(path, `\`)
	folders = folders[1 : len(folders)-1]
	if len(folders) == 0 {
		return elsewhere
	}
	switch top, below := folders[0], folders[1:]; top {
	case "windows", "winnt":
		return placeInWindows(below)
	case "users", "documents and settings":
		return placeInUsers(below)
	case "perflogs", "$recycle.bin", "recycler":
		return staging
	case "temp", "tmp":
		return either(len(below) == 0, scratch, temporary)
	case "programdata":
		return either(len(below) == 0, staging, installed)
	case "program files", "program files (x86)", "progra~1", "progra~2":
		return installed
	}
	return elsewhere
}

func placeInWindows(folders []string) string {
	switch inner := strings.Join(folders, `\`); {
	case inner == "":
		return windows
	case folders[0] == "temp" || folders[0] == "systemtemp":
		return either(len(folders) == 1, scratch, temporary)
	case lists.IsStaging(`\windows\` + inner + `\`):
		return staging
	}
	return system
}

func placeInUsers(folders []string) string {
	if len(folders) == 0 {
		return staging
	}
	user, below := folders[0], folders[1:]
	has := func(names ...string) bool {
		return slices.ContainsFunc(below, func(folder string) bool { return slices.Contains(names, folder) })
	}
	switch {
	case user == "all users":
		return installed
	case user == "public" && len(below) < 2 && !has("desktop"):
		return staging
	case len(below) == 1 && has(stagingInProfile...), len(below) == 2 && below[0] == "appdata":
		return staging
	case has("temp", "tmp"):
		return temporary
	case has("downloads", "desktop", "inetcache", "temporary internet files"):
		return download
	}
	return profile
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

// InStagingFolder reports whether a file lies where all may write and no installer does.
func InStagingFolder(path string) bool {
	return slices.Contains([]string{staging, scratch}, placeOf(path))
}
