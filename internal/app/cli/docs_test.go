package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	markdownLink    = regexp.MustCompile(`\]\(([^):#]*)(?:#([\w-]+))?\)`)
	markdownHeading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor     = regexp.MustCompile(`[^\w -]`)
)

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../../../docs/*.md")
	inFolders, _ := filepath.Glob("../../../docs/*/*.md")
	pages = append(pages, inFolders...)
	linked := map[string]bool{filepath.Clean("../../../docs/README.md"): true}
	for _, page := range append(pages, "../../../README.md", "../../../CONTRIBUTING.md", "../../../CHANGELOG.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range markdownLink.FindAllStringSubmatch(string(text), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			linked[target] = linked[target] || strings.HasSuffix(filepath.ToSlash(page), "docs/README.md")
			content, _ := os.ReadFile(target)
			_, err := os.Stat(target)
			found := err == nil && link[2] == ""
			for _, heading := range markdownHeading.FindAllStringSubmatch(string(content), -1) {
				found = found || strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-") == link[2]
			}
			if !found {
				t.Errorf("%s: %s leads nowhere", page, link[0])
			}
		}
	}
	for _, page := range pages {
		if !linked[filepath.Clean(page)] {
			t.Errorf("docs/README.md does not list %s", page)
		}
	}
}
