package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

// commit is set by scripts/release.sh. Other builds go by what Go recorded.
var commit string

// VersionLine is what --version prints after the program's name. It starts with the version that reports and the ledger bear.
func VersionLine() string {
	return fmt.Sprintf("%s (commit %s, case format %d, %s %s/%s)",
		Version, ownCommit(), casefile.Format, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func ownCommit() string {
	build, _ := debug.ReadBuildInfo()
	return cmp.Or(commit, commitOf(build))
}

// buildName is the same for programs that were built from one commit, on any platform. Without one, only copies of a program share it.
func buildName() string {
	name := Version + "+" + ownCommit()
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
	return fmt.Sprintf("%s.%.12s", name, ledger.Digest(start))
}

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
