package cli

import (
	"fmt"
	"runtime"

	"github.com/daubert-dfir/daubert/internal/base/build"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// Version is the release that this build belongs to.
const Version = build.Version

// VersionLine is what --version prints after the program's name. It starts with the version that reports and the ledger bear.
func VersionLine() string {
	return fmt.Sprintf("%s (commit %s, case format %d, %s %s/%s)",
		Version, build.Commit(), casefile.Format, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
