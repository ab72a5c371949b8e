package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/fspath"
)

// HolderPath is where a proxied container sees this binary. Started by that name, it is the container's first process.
const HolderPath = "/.daubert/hold"

// systemFolders hold the machine's programs and libraries.
var systemFolders = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt", "/nix/store"}

// Of /etc, only what programs need in order to start is shown: the rest holds passwords and keys.
var settings = []string{
	"alternatives", "ld.so.cache", "passwd", "group", "nsswitch.conf", "localtime", "os-release", "magic", "mime.types",
	"protocols", "services", "perl", "python3*", "java*", "mono", "dotnet", "wireshark", "fonts", "foremost.conf", "scalpel", "clamav",
}

func systemPaths() []string {
	paths := slices.Clone(systemFolders)
	entries, _ := os.ReadDir("/etc") // a machine may have none
	for _, entry := range entries {
		if slices.ContainsFunc(settings, func(pattern string) bool {
			prefix, open := strings.CutSuffix(pattern, "*")
			return entry.Name() == pattern || open && strings.HasPrefix(entry.Name(), prefix)
		}) {
			paths = append(paths, "/etc/"+entry.Name())
		}
	}
	return paths
}

// IsSystem reports whether a resolved path lies among the programs and libraries that every sandbox shows.
func IsSystem(path string) bool { return fspath.Within(path, systemFolders...) }

// SearchPath is the PATH in a sandbox: the usual folders, and those of the user's PATH that it shows.
func SearchPath() []string {
	var folders []string
	usual := []string{"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"}
	for _, folder := range append(filepath.SplitList(os.Getenv("PATH")), usual...) {
		if folder = filepath.Clean(folder); IsSystem(folder) && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}
