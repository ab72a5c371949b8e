package sqlite

import (
	"fmt"
	"math"
	"sort"
)

const (
	interiorPage = 5
	leafPage     = 13

	maxDepth = 32
	// MaxRow is the size of the largest row that is read.
	MaxRow = 32 << 20
)

// Table is an ordinary table, one that has row ids.
type Table struct {
	Name string

	db      *Database
	root    uint32
	columns map[string]int
}

// Has reports whether the table exists and has all these columns, named in lower case.
func (t *Table) Has(columns ...string) bool {
	if t == nil {
		return false
	}
	for _, column := range columns {
		if _, ok := t.columns[column]; !ok {
			return false
		}
	}
	return true
}

// treePage is one page of a table's b-tree.
type treePage struct {
	number   uint32
	content  []byte
	leaf     bool
	pointers []byte
	last     uint32 // the child after all the cells
}

func (t *Table) treePage(number uint32) (treePage, error) {
	content, err := t.db.page(number)
	if err != nil {
		return treePage{}, err
	}
	header := content
	if number == 1 {
		header = content[headerSize:]
	}
	p := treePage{number: number, content: content, leaf: header[0] == leafPage, pointers: header[8:]}
	if header[0] == interiorPage {
		p.last, p.pointers = be.Uint32(header[8:]), header[12:]
	} else if !p.leaf {
		return treePage{}, damagef("page %d is not a page of a table", number)
	}
	size := 2 * int(be.Uint16(header[3:]))
	if size > len(p.pointers) {
		return treePage{}, damagef("page %d claims more rows than it can hold", number)
	}
	p.pointers = p.pointers[:size]
	return p, nil
}

func (p treePage) cells() int { return len(p.pointers) / 2 }

// cell is the start of a cell: a child and its highest row id, or a row's id and size.
type cell struct {
	start, body int
	child       uint32
	id, size    int64
	sound       bool
}

func (p treePage) cell(i int) cell {
	c := cell{start: int(be.Uint16(p.pointers[2*i:]))}
	if c.start < 8 || c.start+4 > len(p.content) {
		return c
	}
	n := 4
	if p.leaf {
		c.size, n = varint(p.content[c.start:])
	} else {
		c.child = be.Uint32(p.content[c.start:])
	}
	id, m := varint(p.content[c.start+n:])
	c.id, c.body, c.sound = id, c.start+n+m, n > 0 && m > 0
	return c
}

// varint gives a number and its length, which is 0 if b ends inside it.
func varint(b []byte) (n int64, length int) {
	for i, c := range b {
		if i == 8 {
			return n<<8 | int64(c), 9
		}
		n = n<<7 | int64(c&0x7f)
		if c < 0x80 {
			return n, i + 1
		}
	}
	return 0, 0
}

// lost reports damage and lets the reading go on. Any other error stands.
func (t *Table) lost(err error) error {
	if !isDamage(err) {
		return err
	}
	t.db.damaged(fmt.Errorf("table %s: %w", t.Name, err))
	return nil
}

// Each visits the rows in order of id, and no id twice.
func (t *Table) Each(visit func(Row) error) error {
	return t.descend(t.root, 0, math.MinInt64, math.MaxInt64, map[uint32]bool{}, visit)
}

// descend visits the rows under a page, whose ids must be above low and at most high.
func (t *Table) descend(number uint32, depth int, low, high int64, seen map[uint32]bool, visit func(Row) error) error {
	if seen[number] || depth > maxDepth {
		return t.lost(damagef("page %d is reached twice or lies more than %d levels down", number, maxDepth))
	}
	seen[number] = true
	p, err := t.treePage(number)
	if err != nil {
		return t.lost(err)
	}
	for i := range p.cells() {
		c := p.cell(i)
		if !c.sound || c.id <= low || c.id > high {
			if err := t.lost(damagef("page %d has cells that are outside it or out of order", number)); err != nil {
				return err
			}
			continue
		}
		if !p.leaf {
			err = t.descend(c.child, depth+1, low, c.id, seen, visit)
		} else if row, rowErr := t.row(p, c); rowErr != nil {
			err = t.lost(rowErr)
		} else {
			err = visit(row)
		}
		if err != nil {
			return err
		}
		low = c.id
	}
	if p.leaf {
		return nil
	}
	return t.descend(p.last, depth+1, low, high, seen, visit)
}

// Find gives the row with this id, if there is one that can be read.
func (t *Table) Find(id int64) (row Row, ok bool, err error) {
	number := t.root
	for range maxDepth + 1 {
		p, err := t.treePage(number)
		if err != nil {
			return Row{}, false, t.lost(err)
		}
		c, found := p.search(id)
		switch {
		case p.leaf && (!found || c.id != id):
			return Row{}, false, nil
		case p.leaf:
			row, err := t.row(p, c)
			return row, err == nil, t.lost(err)
		case found:
			number = c.child
		default:
			number = p.last
		}
	}
	return Row{}, false, nil
}

// search gives the first sound cell whose id is at least id.
func (p treePage) search(id int64) (cell, bool) {
	i := sort.Search(p.cells(), func(i int) bool {
		c := p.cell(i)
		return !c.sound || c.id >= id
	})
	for ; i < p.cells(); i++ {
		if c := p.cell(i); c.sound && c.id >= id {
			return c, true
		}
	}
	return cell{}, false
}

// row puts a cell's record together from its page and any overflow pages.
func (t *Table) row(p treePage, c cell) (Row, error) {
	db := t.db
	if c.size < 1 || c.size > MaxRow {
		return Row{}, damagef("row %d claims %d bytes, and the limit is %d", c.id, c.size, MaxRow)
	}
	size, local, link := int(c.size), int(c.size), 0
	if most := db.usable - 35; size > most {
		least := (db.usable-12)*32/255 - 23
		link = 4
		if local = least + (size-least)%(db.usable-4); local > most {
			local = least
		}
	}
	end := c.body + local
	if end+link > len(p.content) {
		return Row{}, damagef("row %d runs past the end of page %d", c.id, p.number)
	}
	payload := p.content[c.body:end:end]
	for next := p.content[end:]; len(payload) < size && db.work >= 0; {
		var err error
		if next, err = db.page(be.Uint32(next)); err != nil {
			return Row{}, fmt.Errorf("row %d: %w", c.id, err)
		}
		payload = append(payload, next[4:min(len(next), 4+size-len(payload))]...)
		db.work -= int64(len(next))
	}
	if db.work -= int64(local); db.work < 0 {
		return Row{}, ErrTangled
	}
	values, ok := splitRecord(payload)
	if !ok {
		return Row{}, damagef("the columns of row %d do not fit in it", c.id)
	}
	_, logged := db.logged[p.number]
	offset := (int64(p.number)-1)*int64(db.pageSize) + int64(c.start)
	return Row{ID: c.id, Offset: offset, Length: int64(end + link - c.start), Logged: logged, table: t, values: values}, nil
}
