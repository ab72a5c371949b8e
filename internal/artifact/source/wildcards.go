package source

import (
	"os"
	"path/filepath"
	"strings"
)

// expandWildcards does what Windows' shells leave to each program: * and ? in a path's last part, in any letter case.
// A path that matches nothing is kept, for the error to name.
func expandWildcards(paths []string) (expanded []string) {
	for _, path := range paths {
		folder, pattern := filepath.Split(path)
		before := len(expanded)
		if strings.ContainsAny(pattern, "*?") {
			pattern = strings.ReplaceAll(strings.ToLower(pattern), "[", "[[]")
			entries, _ := os.ReadDir(filepath.Clean(folder)) // a folder that cannot be read matches nothing
			for _, entry := range entries {
				if matches, _ := filepath.Match(pattern, strings.ToLower(entry.Name())); matches {
					expanded = append(expanded, folder+entry.Name())
				}
			}
		}
		if len(expanded) == before {
			expanded = append(expanded, path)
		}
	}
	return expanded
}
