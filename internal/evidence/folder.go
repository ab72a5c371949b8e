package evidence

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// dirNode is a folder on the examiner's disk, in an archive or in a volume, before it is known whose it is.
type dirNode struct {
	files   []*File // each Path is a bare name
	folders map[string]*dirNode
}

func (d *dirNode) make(name string) *dirNode {
	if d.folders[name] == nil {
		if d.folders == nil {
			d.folders = map[string]*dirNode{}
		}
		d.folders[name] = &dirNode{}
	}
	return d.folders[name]
}

// place files a file by its Path.
func (d *dirNode) place(file *File) {
	for name, rest, more := strings.Cut(file.Path, "/"); more; name, rest, more = strings.Cut(rest, "/") {
		d, file.Path = d.make(name), rest
	}
	d.files = append(d.files, file)
}

func (d *dirNode) names() []string { return slices.Sorted(maps.Keys(d.folders)) }

// has reports whether a file or folder lies at the path of names, in any letter case.
// A name may start with "*", or be several joined by "|".
func (d *dirNode) has(names ...string) bool {
	matches := func(name string) bool {
		for wanted := range strings.SplitSeq(names[0], "|") {
			suffix, wild := strings.CutPrefix(wanted, "*")
			if wild && strings.EqualFold(suffix, name[max(0, len(name)-len(suffix)):]) || strings.EqualFold(wanted, name) {
				return true
			}
		}
		return false
	}
	for name, child := range d.folders {
		if matches(name) && (len(names) == 1 || child.has(names[1:]...)) {
			return true
		}
	}
	return len(names) == 1 && slices.ContainsFunc(d.files, func(f *File) bool { return matches(f.Path) })
}

// takeFolders removes the folders that match, and gives their names with them.
func (d *dirNode) takeFolders(match func(name string) bool) *dirNode {
	taken := &dirNode{folders: map[string]*dirNode{}}
	for name, child := range d.folders {
		if match(name) {
			taken.folders[name] = child
			delete(d.folders, name)
		}
	}
	return taken
}

// takeFiles removes the files that match, and gives them.
func (d *dirNode) takeFiles(match func(name string) bool) (taken []*File) {
	d.files = slices.DeleteFunc(d.files, func(f *File) bool {
		if match(f.Path) {
			taken = append(taken, f)
			return true
		}
		return false
	})
	return taken
}

// each calls use with every folder from d down, and its path after prefix.
func (d *dirNode) each(prefix string, use func(path string, dir *dirNode)) {
	use(prefix, d)
	for _, name := range d.names() {
		d.folders[name].each(joinPath(prefix, name), use)
	}
}

// hasWindows reports whether d is the root of a Windows system volume. A folder's name alone is not enough:
// people also sort many hosts' files into Windows/Prefetch/HOST.
func (d *dirNode) hasWindows() bool {
	return d.has("Windows|WINNT", "System32|SysWOW64|ServiceProfiles") ||
		d.has("Windows|WINNT", "Prefetch|AppCompat|Tasks|INF", "*.pf|Programs|*.job|*.log")
}

// hasProfiles spots a system volume of which Windows itself was not collected.
func (d *dirNode) hasProfiles() bool {
	return d.has("Users|Documents and Settings", "*", "AppData|NTUSER.DAT|Local Settings") || d.has("ProgramData", "Microsoft")
}

func (d *dirNode) isLinuxRoot() bool {
	return d.has("var", "log") || d.has("etc", "passwd|hostname|os-release") ||
		d.has("home", "*", ".bash_history|.zsh_history") || d.has("root", ".bash_history|.zsh_history")
}

func (d *dirNode) isDataVolume() bool { return d.has("$MFT") && d.has("$Extend", "*") }

var detectionFile = regexp.MustCompile(`^\d\d/[\dA-Fa-f]{8}(?:-[\dA-Fa-f]{4}){3}-[\dA-Fa-f]{12}$`)

// isDefenders reports whether d is Defender's own folder or its DetectionHistory, whose numbered folders are all one host's.
func (d *dirNode) isDefenders() bool {
	for name, child := range d.folders {
		if len(name) == 2 && len(child.files) > 0 && detectionFile.MatchString(name+"/"+child.files[0].Path) {
			return true
		}
	}
	return d.has("Scans", "History", "Service") || d.has("Quarantine", "Entries")
}

// holdsCollection reports whether d is the top of a collector's output.
func (d *dirNode) holdsCollection() bool { return d.isVelociraptor() || d.holdsDrives() }
