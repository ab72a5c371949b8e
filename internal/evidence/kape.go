package evidence

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	// A and B are left out: they are likelier to be two hosts than two floppy disks.
	driveFolder  = regexp.MustCompile(`(?i)^([c-z])(?:[:$_\x{f03a}]|%3A)?$`)
	shadowFolder = regexp.MustCompile(`(?i)^VSS\d+$`)
	kapeLog      = regexp.MustCompile(`(?i)(?:^|_)(copylog|skiplog|consolelog)\.(?:csv|txt)(?:\.csv)?$`)
)

const driveMarkers = "Windows|WINNT|Users|Documents and Settings|ProgramData|Program Files|Program Files (x86)|inetpub|" +
	"$MFT|$Extend|$Boot|$LogFile|$Recycle.Bin"

// holdsDrives reports whether d has a folder for each drive of a host, as KAPE and its like write them.
func (d *dirNode) holdsDrives() bool {
	for name, child := range d.folders {
		if !driveFolder.MatchString(name) && !shadowFolder.MatchString(name) {
			continue
		}
		if child.has(driveMarkers) || slices.ContainsFunc(d.files, func(f *File) bool { return kapeLog.MatchString(f.Path) }) {
			return true
		}
	}
	return false
}

// addDrives takes one host's drives, shadow copies and logs out of dir.
func (s *scanner) addDrives(dir *dirNode, at place) {
	letterOf := func(name string) string { return strings.ToUpper(name[:1]) }
	drives := dir.takeFolders(func(name string) bool {
		child := dir.folders[name]
		return driveFolder.MatchString(name) && (child.hasWindows() || !child.holdsCollection() && !child.isLinuxRoot())
	})
	systems := slices.DeleteFunc(drives.names(), func(name string) bool { return !drives.folders[name].hasWindows() })
	// Each further Windows is another host, which visit finds in what is put back.
	for i, name := range systems {
		if len(systems) > 1 && (i > 0 || letterOf(name) != "C") {
			dir.folders[name] = drives.folders[name]
			delete(drives.folders, name)
		}
	}
	shadows := dir.takeFolders(shadowFolder.MatchString)
	if len(drives.folders)+len(shadows.folders) == 0 {
		return
	}
	c, names := s.newCollection(at, true), drives.names()
	for _, name := range names {
		letter := letterOf(name)
		if drives.folders[name].hasWindows() && letterOf(names[0]) != "C" {
			c.note("the system volume was collected as drive %s, and is shown as C", letter)
			letter = "C"
		}
		c.addFolder(letter, drives.folders[name])
	}
	for _, name := range shadows.names() {
		c.addFolder(strings.ToUpper(name), shadows.folders[name])
	}
	before := len(c.Files)
	c.addFolder("", dir.takeFolders(func(name string) bool { return strings.EqualFold(name, "LongFileNames") }))
	if moved := len(c.Files) - before; moved > 0 {
		c.note("KAPE moved files with over-long paths to LongFileNames, where text files give their original paths (%d files in all)", moved)
	}
	for _, log := range dir.takeFiles(kapeLog.MatchString) {
		if strings.EqualFold(kapeLog.FindStringSubmatch(log.Path)[1], "skiplog") {
			s.noteSkipLog(c, log)
		}
		c.add(log.Path, log)
	}
	c.finish()
}

func (s *scanner) noteSkipLog(c *collector, log *File) {
	content, err := s.readSidecar(log, maxSidecarSize)
	var byReason map[string][]string
	if err == nil {
		byReason, err = parseSkipLog(content)
	}
	if err != nil {
		c.note("KAPE may have left files out, but %s cannot be read: %v", log.Path, err)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		c.note("KAPE left out files as %s, so the host had them (see %s): %s", reason, log.Path, words.List(byReason[reason], 3))
	}
}

var errSkipLogHeader = errors.New("it has no comma-separated SourceFile and Reason columns")

// parseSkipLog gives the files that KAPE saw and did not copy, by reason.
func parseSkipLog(content []byte) (map[string][]string, error) {
	rows := csv.NewReader(transform.NewReader(bytes.NewReader(content), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	rows.FieldsPerRecord, rows.LazyQuotes = -1, true
	byReason, seen := map[string][]string{}, false
	source, reason := -1, -1
	for {
		row, err := rows.Read()
		column := func(name string) int {
			return slices.IndexFunc(row, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), name) })
		}
		switch {
		case errors.Is(err, io.EOF) && seen && min(source, reason) < 0:
			return nil, errSkipLogHeader
		case errors.Is(err, io.EOF):
			return byReason, nil
		case err != nil:
			return byReason, fmt.Errorf("it is not CSV: %w", err)
		case min(source, reason) < 0:
			source, reason = column("SourceFile"), column("Reason")
			seen = true
		case len(row) > max(source, reason) && strings.TrimSpace(row[source]) != "":
			why := strings.ToLower(strings.TrimSpace(row[reason]))
			byReason[why] = append(byReason[why], strings.TrimSpace(row[source]))
		}
	}
}
