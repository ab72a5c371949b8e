package hive

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// MaxDepth is how deep Windows lets keys nest.
const MaxDepth = 512

const keyHeaderSize = 76

// Key is a registry key. A nil Key is a key that does not exist: it has no subkeys and no values.
type Key struct {
	Name    string
	Written time.Time
	Parent  *Key // nil for the root
	// Offset and Length give the key's cell.
	Offset, Length int64

	hive                  *Hive
	cell                  []byte
	depth                 int
	subkeys               []*Key
	values                []*Value
	haveSubkeys, haveVals bool
}

func (h *Hive) readKey(offset uint32, parent *Key) (*Key, error) {
	if h.claimed[offset] {
		return nil, fmt.Errorf("the key at offset %d is listed twice", fileOffset(offset))
	}
	cell, err := h.cell(offset, "nk", keyHeaderSize)
	if err != nil {
		return nil, err
	}
	end := keyHeaderSize + int(le.Uint16(cell[72:]))
	if end > len(cell) {
		return nil, fmt.Errorf("the name of the key at offset %d overruns its cell", fileOffset(offset))
	}
	h.claimed[offset] = true
	k := &Key{
		Name: decodeName(cell[keyHeaderSize:end], cell[2]&0x20 != 0), Written: wintype.Filetime(le.Uint64(cell[4:])),
		Parent: parent, Offset: fileOffset(offset), Length: int64(4 + len(cell)), hive: h, cell: cell,
	}
	if parent != nil {
		k.depth = parent.depth + 1
	}
	return k, nil
}

// decodeName keeps NUL characters, with which malware hides names from the registry editor.
func decodeName(b []byte, compressed bool) string {
	if !compressed {
		return string(wintype.AppendUTF16(nil, b))
	}
	var name strings.Builder
	name.Grow(len(b))
	for _, latin1 := range b {
		name.WriteRune(rune(latin1))
	}
	return name.String()
}

// Path leads from the root to the key, and leaves out the root's own name.
func (k *Key) Path() string {
	var names []string
	for ; k != nil && k.Parent != nil; k = k.Parent {
		names = append(names, k.Name)
	}
	slices.Reverse(names)
	return strings.Join(names, `\`)
}

// Subkeys lists the key's children in the hive's order.
func (k *Key) Subkeys() []*Key {
	if k == nil {
		return nil
	}
	if !k.haveSubkeys && le.Uint32(k.cell[20:]) > 0 {
		k.haveSubkeys = true
		if k.depth == MaxDepth {
			k.hive.damaged(nil, fmt.Errorf("keys nest more than %d deep", MaxDepth))
		} else if err := k.readList(le.Uint32(k.cell[28:]), true); err != nil {
			k.hive.damaged(k, err)
		}
	}
	return k.subkeys
}

func (k *Key) readList(offset uint32, top bool) error {
	cell, err := k.hive.cell(offset, "", 4)
	if err != nil {
		return err
	}
	form, count, step := string(cell[:2]), int(le.Uint16(cell[2:])), 4
	switch {
	case form == "lf" || form == "lh":
		step = 8
	case form == "li" || form == "ri" && top:
	default:
		return fmt.Errorf("the cell at offset %d is no list of subkeys", fileOffset(offset))
	}
	if 4+count*step > len(cell) {
		return errors.New("the list of subkeys overruns its cell")
	}
	for i := range count {
		var subkey *Key
		target := le.Uint32(cell[4+i*step:])
		if form == "ri" {
			err = k.readList(target, false)
		} else if subkey, err = k.hive.readKey(target, k); err == nil {
			k.subkeys = append(k.subkeys, subkey)
		}
		if err != nil {
			k.hive.damaged(k, err)
		}
	}
	return nil
}

// Key gives the key at a path below this one, in any letter case, or nil.
func (k *Key) Key(path string) *Key {
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '\\' }) {
		subkeys := k.Subkeys()
		i := slices.IndexFunc(subkeys, func(sub *Key) bool { return strings.EqualFold(sub.Name, name) })
		if i < 0 {
			return nil
		}
		k = subkeys[i]
	}
	return k
}

// Glob gives the keys below this one that match a path, in which "*" stands for any one name and
// a final "**" for a key and all below it.
func (k *Key) Glob(pattern string) []*Key {
	fixed, rest, wild := strings.Cut(pattern, "*")
	switch k = k.Key(fixed); {
	case k == nil:
		return nil
	case !wild:
		return []*Key{k}
	case rest == "*":
		return slices.Collect(k.Walk())
	}
	var found []*Key
	for _, subkey := range k.Subkeys() {
		found = append(found, subkey.Glob(rest)...)
	}
	return found
}

// Walk gives the key and all below it, parents first.
func (k *Key) Walk() iter.Seq[*Key] {
	return func(yield func(*Key) bool) { _ = k == nil || k.walk(yield) }
}

func (k *Key) walk(yield func(*Key) bool) bool {
	return yield(k) && !slices.ContainsFunc(k.Subkeys(), func(sub *Key) bool { return !sub.walk(yield) })
}

// KeyAt gives the key whose cell is at offset, or nil if the tree holds none there.
func (h *Hive) KeyAt(offset int64) *Key {
	if k := h.keyByParents(offset, 0); k != nil {
		return k
	}
	for k := range h.Root.Walk() {
		if k.Offset == offset {
			return k
		}
	}
	return nil
}

// keyByParents spares a walk of the whole hive by following the cells' pointers to their parents.
func (h *Hive) keyByParents(offset int64, depth int) *Key {
	if offset == h.Root.Offset {
		return h.Root
	}
	cell, err := h.cell(uint32(offset-pageSize), "nk", keyHeaderSize)
	if err != nil || depth == MaxDepth {
		return nil
	}
	for _, k := range h.keyByParents(fileOffset(le.Uint32(cell[16:])), depth+1).Subkeys() {
		if k.Offset == offset {
			return k
		}
	}
	return nil
}

// FullControl lists the security identifiers that the key's access list allows everything.
// It gives none if the list cannot be read.
func (k *Key) FullControl() []string {
	const descriptor, keyAllAccess, genericAll = 20, 0xf003f, 0x10000000
	cell, err := k.hive.cell(le.Uint32(k.cell[44:]), "sk", descriptor+20)
	if err != nil {
		return nil
	}
	list := int64(le.Uint32(cell[descriptor+16:]))
	if list == 0 || descriptor+list+8 > int64(len(cell)) {
		return nil
	}
	var sids []string
	count, entries := le.Uint16(cell[descriptor+list+4:]), cell[descriptor+list+8:]
	for ; count > 0 && len(entries) >= 8; count-- {
		size, mask := int(le.Uint16(entries[2:])), le.Uint32(entries[4:])
		if size < 8 || size > len(entries) {
			break
		}
		sid := wintype.SID(entries[8:size])
		if entries[0] == 0 && (mask&keyAllAccess == keyAllAccess || mask&genericAll != 0) && !slices.Contains(sids, sid) {
			sids = append(sids, sid)
		}
		entries = entries[size:]
	}
	return sids
}
