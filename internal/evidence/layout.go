package evidence

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// visit decides whose files a folder holds.
func (s *scanner) visit(dir *dirNode, at place) {
	switch {
	case s.ctx.Err() != nil:
		return
	case dir.isVelociraptor():
		s.addVelociraptor(dir, at)
	case !dir.hasWindows() && dir.holdsDrives():
		s.addDrives(dir, at)
	case dir.hasWindows() || dir.hasProfiles():
		s.newCollection(at, true).addFolder("C", dir).finish()
		return
	case dir.folders[uacRoot] != nil:
		root := dir.takeFolders(func(name string) bool { return name == uacRoot }).folders[uacRoot]
		s.newCollection(at, true).addFolder("", root).addFolder("uac", dir).finish()
		return
	case dir.isLinuxRoot() || dir.isDataVolume():
		s.newCollection(at, true).addFolder("", dir).finish()
		return
	case dir.isDefenders():
		s.newCollection(at, false).addFolder("", dir).finish()
		return
	}
	// What a collector's output leaves over may be anyone's.
	if loose := s.expandAll(dir.files, at); len(loose) > 0 {
		c := s.newCollection(at, false)
		for _, file := range loose {
			c.add(file.Path, file)
		}
		c.finish()
	}
	for _, name := range dir.names() {
		if name == "__MACOSX" {
			s.skip(joinPath(at.name, name), "metadata that macOS adds to a zip")
		} else {
			s.visit(dir.folders[name], at.in(name))
		}
	}
}

// uacRoot is where UAC puts the files that it copied. What lies beside it is its commands' output, from the same host.
const uacRoot = "[root]"

// LooseFiles ends the name of a collection of the files that lie beside a host's.
const LooseFiles = "(loose files)"

// collector gathers the files of one Collection.
type collector struct {
	*Collection
	scanner   *scanner
	allowance *allowance
}

func (s *scanner) newCollection(at place, volume bool) *collector {
	name := at.name
	if s.names[name] && !volume {
		name = joinPath(name, LooseFiles)
	}
	for n, first := 2, name; s.names[name]; n++ {
		name = fmt.Sprintf("%s (%d)", first, n)
	}
	s.names[name] = true
	c := &Collection{Name: name, Volume: volume, Notes: slices.Clone(at.notes)}
	s.tree.Collections = append(s.tree.Collections, c)
	return &collector{c, s, at.allowance}
}

// renamedStream matches the names that collectors give to NTFS's own alternate streams.
var renamedStream = regexp.MustCompile(`(?i)^((?:[^/]+/){0,2})(?:(\$Extend/)(?:\$UsnJrnl(?:[_:\x{f03a}]|%3A)?)?(\$J|\$Max)` +
	`|\$Secure(?:[_:\x{f03a}]|%3A)?\$SDS)$`)

func (c *collector) add(name string, file *File) *collector {
	file.Path = name
	if c.Volume && strings.Contains(name, "$") {
		switch parts := renamedStream.FindStringSubmatch(name); {
		case parts == nil:
		case parts[2] == "":
			file.Path = parts[1] + "$Secure:$SDS"
		default:
			file.Path = parts[1] + parts[2] + "$UsnJrnl:" + parts[3]
		}
	}
	c.Files = append(c.Files, file)
	return c
}

func (c *collector) addFolder(prefix string, top *dirNode) *collector {
	top.each(prefix, func(folder string, dir *dirNode) {
		for _, file := range dir.files {
			c.add(joinPath(folder, file.Path), file)
		}
	})
	return c
}

func (c *collector) note(format string, values ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, values...))
}

// finish opens a host's archives of logs, and puts the files in order.
func (c *collector) finish() {
	files := c.Files
	c.Files = make([]*File, 0, len(files))
	for _, file := range files {
		c.addUnpacked(file, c.allowance)
	}
	c.order()
	c.linkShadows()
}

// order sorts the files and numbers those that share a path. A live file keeps its path before a deleted one.
func (c *collector) order() {
	byPath := func(a, b *File) int { return cmp.Compare(a.Path, b.Path) }
	slices.SortStableFunc(c.Files, byPath)
	renamed := map[*File]string{}
	for start, end := 0, 0; start < len(c.Files); start = end {
		for end = start + 1; end < len(c.Files) && c.Files[end].Path == c.Files[start].Path; end++ {
		}
		same := c.Files[start:end]
		if live := slices.IndexFunc(same, func(f *File) bool { return !f.Deleted }); live > 0 {
			same[0], same[live] = same[live], same[0]
		}
		n := 1
		for _, file := range same[1:] {
			for taken := true; taken; {
				n++
				extension := path.Ext(file.Path)
				renamed[file] = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(file.Path, extension), n, extension)
				_, taken = slices.BinarySearchFunc(c.Files, &File{Path: renamed[file]}, byPath)
			}
		}
	}
	for file, name := range renamed {
		file.Path = name
	}
	slices.SortFunc(c.Files, byPath)
}
