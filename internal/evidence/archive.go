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
)

// archive is the directory of a zip or a tar.
type archive struct {
	layer   string
	members []archiveMember
	indexed sync.Once
	byName  map[string]int
}

type archiveMember struct {
	name     string // cleaned; "" for a folder
	size     int64
	modified time.Time
	// One of these is set for a file.
	stored  func() (disk.Media, error)
	inflate func() (io.Reader, error)
	skipped string
	err     error
}

func (a *archive) step(index int) string {
	return a.layer + ":" + strconv.Itoa(index) + ":" + a.members[index].name
}

func (a *archive) open(index uint64, name string, pool *spools, base string) (Reader, error) {
	if index >= uint64(len(a.members)) || a.members[index].name != name {
		return nil, fmt.Errorf("the %s has no member %d called %q: %w", a.layer, index, name, fs.ErrNotExist)
	}
	switch m := &a.members[index]; {
	case m.err != nil:
		return nil, m.err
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
	return fmt.Errorf("%w: %w", disk.Damaged("%s", what), err)
}
