package ese

import (
	"bytes"
	"io"
	"slices"
)

const (
	leafPage  = 0x02
	emptyPage = 0x08

	deletedNode  = 2
	prefixedNode = 4

	maxDepth = 32
)

// tree is a B+ tree: its first page, and the object to which all its pages belong.
type tree struct{ root, object uint32 }

type node struct {
	offset, length       int64
	prefix, suffix, data []byte
}

func (n node) key() []byte { return slices.Concat(n.prefix, n.suffix) }

type page struct {
	leaf           bool
	previous, next uint32
	nodes          []node
	// unreadable counts the nodes that do not fit in the page.
	unreadable int
	// changed is set when its checksum does not hold.
	changed bool
}

// newChecksum marks the pages of Windows Vista and later.
const newChecksum = 0x2000

// checksumHolds tests the XOR of a small page's words, which starts from its number. Zero is taken for no checksum.
func checksumHolds(raw []byte, number uint32) bool {
	sum := number
	for at := 8; at < len(raw); at += 4 {
		sum ^= le.Uint32(raw[at:])
	}
	return le.Uint32(raw) == sum || le.Uint32(raw) == 0
}

// largePages reports whether pages have the long header, and keep flags in nodes rather than in tags.
func (db *Database) largePages() bool { return db.pageSize > 8<<10 }

func (db *Database) page(number, object uint32) (*page, error) {
	start := (int64(number) + 1) * db.pageSize
	if number == 0 || start+db.pageSize > db.size {
		return nil, damagef("page %d lies outside the file", number)
	}
	if err := db.spend(db.pageSize); err != nil {
		return nil, err
	}
	raw := make([]byte, db.pageSize)
	if _, err := io.ReadFull(io.NewSectionReader(db.source, start, db.pageSize), raw); err != nil {
		return nil, err
	}
	if le.Uint32(raw[24:]) != object {
		return nil, damagef("page %d was never written or belongs to another table", number)
	}
	flags := le.Uint32(raw[36:])
	p := &page{leaf: flags&leafPage != 0, previous: le.Uint32(raw[16:]), next: le.Uint32(raw[20:])}
	if flags&emptyPage != 0 {
		return p, nil
	}
	p.changed = !db.largePages() && flags&newChecksum != 0 && !checksumHolds(raw, number)
	header, mask := 40, uint16(0x1fff)
	if db.largePages() {
		header, mask = 80, 0x7fff
	}
	// From Windows 11 the top bits count the tags that hold no node. Before, that was always one.
	tags, reserved := int(le.Uint16(raw[34:])&0x0fff), max(1, int(le.Uint16(raw[34:])>>12&7))
	if header+4*tags > len(raw) {
		return nil, damagef("page %d claims more entries than it can hold", number)
	}
	body := raw[header : len(raw)-4*tags]
	var prefix []byte
	taken := make(map[int]bool, tags)
	for i := range tags {
		tag := raw[len(raw)-4*(i+1):]
		size := int(le.Uint16(tag) & mask)
		at := int(le.Uint16(tag[2:]) & mask)
		nodeFlags := tag[3] >> 5
		switch {
		case size == 0:
		case at+size > len(body) || taken[at]:
			p.unreadable++
		case i == 0:
			prefix = body[at : at+size]
		case i >= reserved:
			taken[at] = true
			content := body[at : at+size]
			if db.largePages() && size >= 2 {
				nodeFlags = content[1] >> 5
			}
			if nodeFlags&deletedNode != 0 {
				continue
			}
			if n, ok := splitNode(content, prefix, nodeFlags); ok {
				n.offset, n.length = start+int64(header+at), int64(size)
				p.nodes = append(p.nodes, n)
			} else {
				p.unreadable++
			}
		}
	}
	return p, nil
}

func splitNode(content, prefix []byte, flags byte) (n node, ok bool) {
	const lengthMask = 0x1fff
	if flags&prefixedNode != 0 && len(content) >= 2 {
		shared := int(le.Uint16(content) & lengthMask)
		if shared > len(prefix) {
			return node{}, false
		}
		n.prefix, content = prefix[:shared], content[2:]
	}
	if len(content) < 2 {
		return node{}, false
	}
	end := 2 + int(le.Uint16(content)&lengthMask)
	if end > len(content) {
		return node{}, false
	}
	n.suffix, n.data = content[2:end], content[end:]
	return n, true
}

// walk visits a tree's leaf nodes, stepping over branches whose keys all come before from.
// Damage goes to lost, which decides whether the walk goes on.
func (db *Database) walk(t tree, from []byte, lost func(error) error, visit func(node) error) error {
	w := &walker{db: db, tree: t, from: from, lost: lost, visit: visit, seen: map[uint32]bool{}}
	if err := w.descend(t.root, 0); err != nil {
		return err
	}
	// In a dirty file, new leaves can be on disk before the branch that lists them. Their neighbours know them.
	for db.Dirty && w.next != 0 && !w.seen[w.next] {
		if p, err := db.page(w.next, t.object); err != nil && !isDamage(err) {
			return err
		} else if err != nil || !p.leaf || p.previous != w.lastLeaf {
			break
		}
		if err := w.descend(w.next, 0); err != nil {
			return err
		}
	}
	return nil
}

type walker struct {
	db             *Database
	tree           tree
	from           []byte
	lost           func(error) error
	visit          func(node) error
	seen           map[uint32]bool
	lastLeaf, next uint32
}

func (w *walker) descend(number uint32, depth int) error {
	if w.seen[number] || depth > maxDepth {
		return w.lost(damagef("page %d is reached twice or lies more than %d levels down", number, maxDepth))
	}
	w.seen[number] = true
	p, err := w.db.page(number, w.tree.object)
	if isDamage(err) {
		return w.lost(err)
	} else if err != nil {
		return err
	}
	if p.changed {
		if err := w.lost(damagef("the checksum of page %d does not hold", number)); err != nil {
			return err
		}
	}
	if p.unreadable > 0 {
		if err := w.lost(damagef("%d entries of page %d do not fit in it", p.unreadable, number)); err != nil {
			return err
		}
	}
	if p.leaf {
		w.lastLeaf, w.next = number, p.next
	}
	for _, n := range p.nodes {
		switch {
		case p.leaf:
			err = w.visit(n)
		case len(n.data) < 4:
			err = w.lost(damagef("a branch in page %d names no page", number))
		// A branch's key bounds its child from above; the last has none.
		case w.from == nil || len(n.prefix)+len(n.suffix) == 0 || bytes.Compare(n.key(), w.from) >= 0:
			err = w.descend(le.Uint32(n.data), depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
