package evidence

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/format/unpack"
)

// archive is the directory of a zip, a tar or a 7z.
type archive struct {
	layer   string
	members []archiveMember
	indexed sync.Once
	byName  map[string]int
}

type archiveMember struct {
	name string // cleaned, as addresses hold it; "" for a folder
	// spelling is set if people know the member by another name. It is in a code page if it is not UTF-8.
	spelling string
	size     int64
	modified time.Time
	// One of these is set for a file.
	stored  func() (disk.Media, error)
	inflate func() (io.Reader, error)
	skipped string
	target  string // of a symbolic link
	err     error

	// packed is set if the member counts towards the limit on expansion.
	packed bool
	// unlock is set if it is encrypted, and check if it is stored and has a checksum, which reading that to its end compares.
	unlock func() error
	check  func() (io.Reader, error)
}

func (a *archive) step(index int) string {
	return a.layer + ":" + strconv.Itoa(index) + ":" + a.members[index].name
}

func (a *archive) open(key string, pool *spools, base string) (Reader, error) {
	index, name, err := splitKey(key)
	if err != nil {
		return nil, err
	}
	if index >= int64(len(a.members)) || a.members[index].name != name {
		return nil, fmt.Errorf("the %s has no member %d called %q: %w", a.layer, index, name, fs.ErrNotExist)
	}
	m := &a.members[index]
	switch err := m.ready(); {
	case errors.Is(err, ErrLocked):
		return nil, fmt.Errorf("the %s is %w", a.layer, err)
	case err != nil:
		return nil, err
	case m.inflate != nil:
		_, reader := pool.open(m, base, m.size, m.inflate)
		return reader, nil
	case m.stored != nil:
		media, err := m.stored()
		if err != nil {
			return nil, err
		}
		return view{Media: media}, nil
	}
	return nil, errNotRegular
}

// ready says why the member cannot be opened, if it cannot.
func (m *archiveMember) ready() error {
	if m.err != nil || m.unlock == nil {
		return m.err
	}
	return m.unlock()
}

func whole(media disk.Media) io.Reader { return io.NewSectionReader(media, 0, media.Size()) }

// drain reads to the end, for the error.
func drain(r io.Reader, err error) error {
	if err == nil {
		_, err = io.Copy(io.Discard, r)
	}
	return err
}

// find gives the step to the member called name, in any letter case.
func (a *archive) find(name string) (string, error) {
	a.indexed.Do(func() {
		a.byName = map[string]int{}
		for i, m := range a.members {
			a.byName[strings.ToLower(m.name)] = i
		}
		for i, m := range a.members {
			a.byName["="+m.name] = i
		}
	})
	for _, key := range []string{"=" + name, strings.ToLower(name)} {
		if index, ok := a.byName[key]; ok {
			return a.step(index), nil
		}
	}
	return "", fs.ErrNotExist
}

// cleanMemberName makes a label of a name. It is never used as a path on the examiner's disk,
// and it cannot pass for one in another collection. Addresses hold its result, so that must not change.
func cleanMemberName(name string) string {
	var parts []string
	for part := range strings.SplitSeq(strings.ToValidUTF8(name, "\ufffd"), "/") {
		switch part {
		case "", ".":
		case "..":
			parts = append(parts, "%2E%2E")
		default:
			parts = append(parts, part)
		}
	}
	if len(parts) > maxPathDepth {
		parts = append(parts[:maxPathDepth], strings.Join(parts[maxPathDepth:], "%2F"))
	}
	return strings.Join(parts, "/")
}

// wrapDamage gives a library's error a hint, and keeps it, so that a broken seal can still be told.
func wrapDamage(what string, err error) error {
	if errors.As(err, new(*disk.Fault)) {
		return err
	}
	if errors.Is(err, unpack.ErrWindow) {
		return disk.Faultf(unpackHint, "%v", unpack.ErrWindow)
	}
	return fmt.Errorf("%w: %w", disk.Damaged("%s", what), err)
}
