package sigma

import (
	"io/fs"
	"path"
	"strings"
)

const aliasFile = "eventkey_alias.txt"

var exclusionFiles = []string{"config/exclude_rules.txt", "config/noisy_rules.txt"}

// folderConfig is what a Hayabusa rule folder keeps in config/.
type folderConfig struct {
	aliases  map[string]string
	excluded map[string]string // from a rule's id to the file that lists it
}

func isHayabusaConfig(fsys fs.FS, folder string) bool {
	if path.Base(folder) != "config" {
		return false
	}
	_, err := fs.Stat(fsys, path.Join(folder, aliasFile))
	return err == nil
}

// HasHayabusaConfig reports whether fsys is the top of a Hayabusa rule folder.
func HasHayabusaConfig(fsys fs.FS) bool { return isHayabusaConfig(fsys, "config") }

// folderConfigs holds the configuration of each Hayabusa folder in an origin, by its top.
type folderConfigs map[string]*folderConfig

// of gives the configuration that is nearest above a file.
func (all folderConfigs) of(file string) *folderConfig {
	for file != "." {
		file = path.Dir(file)
		if all[file] != nil {
			break
		}
	}
	return all[file]
}

func readFolderConfig(fsys fs.FS, top string) *folderConfig {
	config := &folderConfig{aliases: map[string]string{}, excluded: map[string]string{}}
	lines := func(name string) []string {
		content, _ := ReadFile(fsys, path.Join(top, name)) // each of these files is optional
		return strings.Split(strings.TrimPrefix(string(content), "\ufeff"), "\n")
	}
	for _, line := range lines("config/" + aliasFile) {
		if alias, target, found := strings.Cut(strings.TrimSpace(line), ","); found {
			config.aliases[alias] = target
		}
	}
	for _, name := range exclusionFiles {
		for _, line := range lines(name) {
			if id, _, _ := strings.Cut(line, "#"); strings.TrimSpace(id) != "" {
				config.excluded[strings.TrimSpace(id)] = name
			}
		}
	}
	return config
}
