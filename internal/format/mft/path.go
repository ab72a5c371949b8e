package mft

import (
	"context"
	"slices"
	"strings"
)

const (
	// Root is the slot of the volume's top directory.
	Root = 5
	// maxDepth ends loops of directories. A file that lies deeper counts as an orphan.
	maxDepth = 1024
)

// directory is what a path needs from a slot. Its name is empty if the slot holds no directory.
type directory struct {
	name     string
	parent   Reference
	sequence uint16
	inUse    bool
}

func directoryOf(e *Entry) directory {
	if e == nil || e.base != 0 || !e.Directory || len(e.Links) == 0 {
		return directory{}
	}
	return directory{e.Links[0].Name, e.Links[0].Parent, e.Sequence, e.InUse}
}

func (t *Table) remember(number int64, d directory) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.directories[number] = d
}

func (t *Table) directory(ctx context.Context, number int64) (directory, error) {
	t.mu.RLock()
	d, known := t.directories[number]
	t.mu.RUnlock()
	if known || number >= t.Slots {
		return d, nil
	}
	e, _, err := t.read(number)
	if e != nil && e.Directory && len(e.Links) == 0 {
		err = t.complete(ctx, e)
	}
	if err != nil {
		return directory{}, err
	}
	d = directoryOf(e)
	t.remember(number, d)
	return d, nil
}

// Path gives the path of the file called name in the directory parent, from the root: `\a\b\name`.
// If a slot on the way has another occupant now, rooted is false and the path is the part below it: `b\name`.
func (t *Table) Path(ctx context.Context, parent Reference, name string) (path string, rooted bool, err error) {
	names := append(make([]string, 0, 16), name)
	for {
		d, err := t.directory(ctx, parent.Entry())
		if err != nil {
			return "", false, err
		}
		if d.name == "" || !parent.means(d.sequence, d.inUse) {
			break
		}
		if rooted = parent.Entry() == Root; rooted {
			if len(names) == 1 && name == "." { // the root's name for itself
				return `\`, true, nil
			}
			names = append(names, "")
			break
		}
		if len(names) > maxDepth {
			return name, false, nil
		}
		names = append(names, d.name)
		parent = d.parent
	}
	slices.Reverse(names)
	return strings.Join(names, `\`), rooted, nil
}
