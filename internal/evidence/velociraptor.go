package evidence

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

var (
	velociraptorOwn = regexp.MustCompile(`(?i)^(?:uploads|client_info|collection_context|requests|logs?|metadata)` +
		`\.(?:json|csv)(?:\.index)?$`)
	velociraptorDrive = regexp.MustCompile(`(?i)^(?:\\\\[.?]\\)?([a-z]):$`)
	shadowDevice      = regexp.MustCompile(`(?i)(?:^|\\)HarddiskVolumeShadowCopy(\d+)$`)
	percentEscape     = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)
	// fileAccessors read the host's own files. Where two copied the same file, the earlier here is kept.
	fileAccessors = []string{"ntfs", "lazy_ntfs", "mft", "auto", "file", "ntfs_vss"}
)

func (d *dirNode) isVelociraptor() bool {
	return d.has("uploads", "*", "*") && (d.has("uploads.json|client_info.json|collection_context.json") ||
		d.has("uploads", "auto|file|ntfs", `C%3A|%5C%5C.%5CC%3A`))
}

// addVelociraptor takes a collection out of dir.
func (s *scanner) addVelociraptor(dir *dirNode, at place) {
	c := s.newCollection(at, true)
	for _, file := range dir.takeFiles(velociraptorOwn.MatchString) {
		if strings.EqualFold(file.Path, "client_info.json") {
			s.readClientInfo(c, file)
		}
		c.addUnlessIndex(file.Path, file)
	}
	dir.takeFolders(func(name string) bool { return strings.EqualFold(name, "results") }).each("", func(folder string, results *dirNode) {
		for _, file := range results.files {
			c.addUnlessIndex(joinPath(folder, file.Path), file)
		}
	})
	uploads := dir.takeFolders(func(name string) bool { return strings.EqualFold(name, "uploads") })
	merged := overlay{spellings: map[string]string{}, files: map[string]upload{}}
	for _, name := range uploads.names() {
		top := uploads.folders[name]
		c.addFolder(name, &dirNode{files: top.files})
		accessors := top.names()
		slices.SortStableFunc(accessors, func(a, b string) int { return cmp.Compare(accessorRank(a), accessorRank(b)) })
		for _, accessor := range accessors {
			s.addAccessor(c, &merged, accessor, top.folders[accessor], at.in(name).in(accessor))
		}
	}
	c.finish()
}

func (c *collector) addUnlessIndex(name string, file *File) {
	if !strings.HasSuffix(strings.ToLower(name), ".json.index") {
		c.add(name, file)
	}
}

func accessorRank(name string) uint { return uint(slices.Index(fileAccessors, strings.ToLower(name))) }

func (s *scanner) readClientInfo(c *collector, file *File) {
	type names struct{ Hostname, Fqdn string }
	var info struct {
		names
		OS names `json:"os_info"`
	}
	content, err := s.readSidecar(file, maxSidecarSize)
	if err == nil {
		err = json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(content, []byte("\ufeff")))).Decode(&info)
	}
	if err != nil {
		c.note("the host's name cannot be read from client_info.json: %v", err)
	}
	c.HostName = strings.TrimSpace(cmp.Or(info.Hostname, info.OS.Hostname, info.Fqdn, info.OS.Fqdn))
}

// overlay lays the accessors' copies of a drive over each other.
type overlay struct {
	spellings map[string]string // of folders, by their path in lower case
	files     map[string]upload // by path in lower case
}

type upload struct {
	file            *File
	accessor, where string
}

func (o *overlay) spell(folder string) string {
	key := strings.ToLower(folder)
	if _, known := o.spellings[key]; !known {
		if cut := strings.LastIndex(folder, "/"); cut >= 0 {
			folder = o.spell(folder[:cut]) + folder[cut:]
		}
		o.spellings[key] = folder
	}
	return o.spellings[key]
}

func (s *scanner) addAccessor(c *collector, merged *overlay, accessor string, top *dirNode, at place) {
	top.each("", func(stored string, dir *dirNode) {
		folder, onDrive := uploadFolder(accessor, stored)
		if onDrive {
			folder = merged.spell(folder)
		}
		for _, file := range s.applyIndexes(dir.files, at.in(stored)) {
			name, this := joinPath(folder, decodeComponent(file.Path)), upload{file, accessor, at.in(stored).in(file.Path).name}
			key := name
			if onDrive {
				key = strings.ToLower(name)
			}
			kept, known := merged.files[key]
			if !known || kept.accessor == accessor {
				merged.files[key] = this
				c.add(name, file)
				continue
			}
			// A locked file comes out empty or short through some accessors.
			if file.Size > kept.file.Size {
				file.Path = kept.file.Path
				*kept.file = *file
				kept.where, this.where = this.where, kept.where
				merged.files[key] = kept
			}
			s.skip(this.where, fmt.Sprintf("a second copy of %s, through another accessor", kept.file.Path))
		}
	})
}

// uploadFolder gives the host's path for a stored folder, and whether that is on a Windows drive.
func uploadFolder(accessor, stored string) (folder string, onDrive bool) {
	parts := strings.Split(stored, "/")
	for i, part := range parts {
		parts[i] = decodeComponent(part)
	}
	if drive := velociraptorDrive.FindStringSubmatch(parts[0]); drive != nil {
		return joinPath(strings.ToUpper(drive[1]), strings.Join(parts[1:], "/")), true
	}
	for i, part := range parts[:min(len(parts), 4)] { // the device's name is one component, or split at its backslashes
		if shadow := shadowDevice.FindStringSubmatch(part); shadow != nil {
			return joinPath("VSS"+shadow[1], strings.Join(parts[i+1:], "/")), true
		}
	}
	folder = strings.Join(parts, "/")
	if !slices.Contains(fileAccessors, strings.ToLower(accessor)) {
		folder = joinPath(accessor, folder)
	}
	return folder, false
}

// decodeComponent undoes the percent-encoding once. What would not be a plain name stays encoded.
func decodeComponent(stored string) string {
	if !strings.Contains(stored, "%") {
		return stored
	}
	name := percentEscape.ReplaceAllStringFunc(stored, func(escape string) string {
		b, _ := strconv.ParseUint(escape[1:], 16, 8) // the pattern admits only hex digits
		if b == '/' || b == 0 {
			return escape
		}
		return string([]byte{byte(b)})
	})
	if name == "." || name == ".." || !utf8.ValidString(name) {
		return stored
	}
	return name
}
