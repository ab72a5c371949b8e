package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

const velociraptorHint = PasswordHint + "; one that is encrypted to the server's key needs velociraptor unzip first"

// addArchive lists the members that can be read, and names the others.
func (s *scanner) addArchive(file *File, a *archive, at place) error {
	switch {
	case a.isDocument():
		s.forget(s.tree.Base, file.Address, a.layer)
		return errDocument
	case a.hasAny("information.turtle"):
		return disk.Faultf("export it to raw with the tool that made it", "AFF4 images are not supported")
	}
	var inflated int64
	for _, m := range a.members {
		if m.packed {
			inflated = min(inflated+m.size, 1<<62)
		}
	}
	if err := at.allowance.spend(inflated, len(a.members)); err != nil {
		return err
	}
	top, layers := &dirNode{}, withStep(file.Layers, a.layer)
	refused, causes := map[string][]string{}, map[string]error{}
	var guessed []string
	for i := 0; i < len(a.members) && s.ctx.Err() == nil; i++ {
		m := &a.members[i]
		name, isGuess := s.spell(m)
		if isGuess {
			guessed = append(guessed, name)
		}
		if m.name == "" {
			continue
		}
		if m.target != "" {
			s.skipLink(joinPath(at.name, name), m.target)
			continue
		} else if m.skipped != "" {
			s.skip(joinPath(at.name, name), m.skipped)
			continue
		}
		member := &File{Path: name, Size: m.size, Modified: m.modified, Layers: layers, Address: withStep(file.Address, a.step(i))}
		switch err := s.admit(m); {
		case err == nil:
			top.place(member)
		case m.err != nil || errors.Is(err, ErrLocked):
			refused[err.Error()], causes[err.Error()] = append(refused[err.Error()], name), err
		default:
			s.problem(joinPath(at.name, name), err)
			// Most of what a damaged image or archive holds is still sound.
			if inner := s.examine(member, name); inner.err == nil && inner.layer != ordinaryFile {
				top.place(member)
			}
		}
	}
	for _, cause := range slices.Sorted(maps.Keys(refused)) {
		if slices.Equal(refused[cause], []string{"data.zip"}) && errors.Is(causes[cause], ErrLocked) {
			return disk.Faultf(velociraptorHint, "the Velociraptor collection is %s", cause)
		}
		s.problem(at.name, fmt.Errorf("the %s has members that are %w: %s", a.layer, causes[cause], words.List(refused[cause], 3)))
	}
	if len(guessed) > 0 {
		assumed := fmt.Sprintf("no code page is named for the names in %s, so %d was assumed, as in %s; --code-page PAGE gives it",
			at.name, zipCodePage, guessed[0])
		s.tree.Assumed, at = append(s.tree.Assumed, assumed), at.noting("%s", assumed)
	}
	s.deliver(top, at)
	return nil
}

// spell gives a member's path for people, and whether that rests on a code page that nobody named.
func (s *scanner) spell(m *archiveMember) (name string, isGuess bool) {
	switch {
	case m.spelling == "":
		return m.name, false
	case utf8.ValidString(m.spelling):
		return cleanMemberName(slashed(m.spelling)), false
	}
	name = cmp.Or(s.page, zipCodePage).Decode([]byte(m.spelling))
	if s.page == 0 && strings.Contains(name, "/") {
		return cleanMemberName(name), true // a backslash is then the second byte of a character
	}
	return cleanMemberName(slashed(name)), s.page == 0
}

// admit finds a member's password, and checks one that is read in place: no later read would come to its checksum.
func (s *scanner) admit(m *archiveMember) (err error) {
	defer recoverAsDamage(&err)
	if err := m.ready(); err != nil || m.check == nil || s.relisting {
		return err
	}
	if err := drain(m.check()); err != nil {
		return wrapDamage("the member is damaged", err)
	}
	return nil
}

// checkEnds comes to the checksums of the compressed members that an image or tar is made of. Its own reads may stop short of them.
func (s *scanner) checkEnds(addresses [][]string, at place) {
	for _, address := range addresses {
		if len(address) == 1 || s.relisting {
			continue
		}
		reader, err := s.open(s.tree.Base, address)
		if err != nil {
			continue // it has been named
		}
		if _, err := disk.Bytes(reader, max(reader.Size()-1, 0), min(reader.Size(), 1)); err != nil {
			s.problem(at.name, err)
		}
		_ = reader.Close() // it was only read
	}
}

// deliver hands on the files in an archive: to the host in whose log folder it lies, else as hosts and loose files of their own.
func (s *scanner) deliver(top *dirNode, at place) {
	if at.host == nil {
		s.visit(top, at)
		return
	}
	top.each(at.folder, func(folder string, dir *dirNode) {
		for _, file := range dir.files {
			file.Path = joinPath(folder, file.Path)
			at.host.addUnpacked(file, at.allowance)
		}
	})
}

var (
	logFolder         = regexp.MustCompile(`(?i)(?:^|/)(?:logs?|logfiles)/`)
	archiveExtensions = strings.Fields(".zip .7z .rar .tar .tgz .txz .tbz .tbz2 .tzst .gz .xz .bz2 .zst")
)

// addUnpacked adds a file or, if it is an archive in one of the host's log folders, the files in that.
// An archive anywhere else on a host, such as a download, holds no records of that host.
func (c *collector) addUnpacked(file *File, spent *allowance) {
	isArchive := slices.Contains(archiveExtensions, strings.ToLower(path.Ext(file.Path)))
	if c.Volume && isArchive && !file.Deleted && logFolder.MatchString(file.Path) {
		at := place{name: joinPath(c.Name, file.Path), allowance: spent, host: c, folder: file.Path}
		if c.scanner.expand(c.scanner.examine(file, file.Path), at) {
			return
		}
	}
	c.Files = append(c.Files, file)
}
