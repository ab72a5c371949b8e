// Package build names the program's release and build.
package build

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime/debug"
	"strings"
	"sync"
)

// Version is the release that this build belongs to.
const Version = "0.1.0"

// commit is set by scripts/release.sh. Other builds go by what Go recorded.
var commit string

// Commit names the source of this build.
func Commit() string {
	build, _ := debug.ReadBuildInfo()
	return cmp.Or(commit, commitOf(build))
}

// Name is the same for programs that were built from one commit, on any platform. Without one, only copies of a program share it.
var Name = sync.OnceValue(func() string {
	name := Version + "+" + Commit()
	if !strings.HasSuffix(name, "unknown") && !strings.HasSuffix(name, "-modified") {
		return name
	}
	// Go puts the hash of a program's content among its first bytes.
	path, _ := os.Executable()
	program, err := os.Open(path)
	if err != nil {
		return name
	}
	defer program.Close()
	start, _ := io.ReadAll(io.LimitReader(program, 64<<10))
	return fmt.Sprintf("%s.%.6x", name, sha256.Sum256(start))
})

var pseudoVersion = regexp.MustCompile(`\d{14}-([0-9a-f]{12})$`)

// commitOf names the source of a build. `go install MODULE@VERSION` records only the module's version, and `go run` nothing.
func commitOf(build *debug.BuildInfo) string {
	if build == nil {
		return "unknown"
	}
	settings := map[string]string{}
	for _, setting := range build.Settings {
		settings[setting.Key] = setting.Value
	}
	switch revision, module := settings["vcs.revision"], build.Main.Version; {
	case revision != "" && settings["vcs.modified"] == "true":
		return fmt.Sprintf("%.12s-modified", revision)
	case revision != "":
		return fmt.Sprintf("%.12s", revision)
	case pseudoVersion.MatchString(module):
		return pseudoVersion.FindStringSubmatch(module)[1]
	case module != "" && module != "(devel)":
		return "tagged " + module
	}
	return "unknown"
}
