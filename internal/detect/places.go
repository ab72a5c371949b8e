package detect

import (
	"regexp"
	"slices"
	"strings"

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

var (
	stagingInWindows = strings.Fields(`tasks debug fonts help tracing addins media cursors repair`)
	stagingInProfile = strings.Fields(`appdata music pictures videos favorites contacts links searches`)
)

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
	if folders = folders[1 : len(folders)-1]; len(folders) == 0 {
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
	case slices.Contains(stagingInWindows, inner), inner == `system32\spool\drivers\color`, inner == `system32\tasks`, inner == `syswow64\tasks`:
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
	case user == "public" && len(below) < 2 && !has("desktop"), len(below) == 1 && has(stagingInProfile...), len(below) == 2 && below[0] == "appdata":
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

var (
	// coreNames are programs that only Windows ships, and lookalikes are what is made to pass for them.
	coreNames = strings.Fields(`svchost.exe lsass.exe csrss.exe smss.exe services.exe winlogon.exe wininit.exe spoolsv.exe taskhostw.exe taskhost.exe
		dllhost.exe conhost.exe rundll32.exe lsm.exe wmiprvse.exe runtimebroker.exe sihost.exe dwm.exe ctfmon.exe explorer.exe userinit.exe`)
	lookalikes = strings.Fields(`scvhost.exe svch0st.exe svhost.exe svchosts.exe svchost32.exe svchost64.exe svcchost.exe svchot.exe lsasss.exe lsas.exe
		1sass.exe isass.exe lssas.exe csrsss.exe cssrs.exe crss.exe winlogin.exe winlog0n.exe expl0rer.exe explorar.exe rundl132.exe dllhost32.exe`)
	// homesOfCoreNames matches where Windows keeps those programs, on this volume or in a copy of one, and where servicing unpacks them.
	homesOfCoreNames = regexp.MustCompile(strings.Join([]string{
		`\\win(?:dows|nt)\\(?:sys(?:tem32|wow64|arm32|chpe32|native)\\(?:wbem\\|dllcache\\)?[^\\]+|explorer\.exe)$`,
		`\\(?:winsxs|servicing|softwaredistribution|servicepackfiles|cbstemp|i386|amd64|windows\.old|containers|windowsfilter)\\`,
		`\\\$(?:windows|winre|nt|hf_mig|getcurrent)|_microsoft-windows-`,
		`\\progra(?:m files|~\d)`, // some products name a program of their own so
	}, "|"))
)

// masquerades reports whether a file bears the name of a core part of Windows where Windows keeps no copy of it.
func masquerades(path string) bool {
	name := strings.ToLower(strings.Trim(winpath.Base(path), `" `))
	if slices.Contains(lookalikes, name) {
		return true
	}
	if !slices.Contains(coreNames, name) {
		return false
	}
	path = strings.ToLower(winpath.OnDrive(path))
	return path != "" && !homesOfCoreNames.MatchString(path)
}
