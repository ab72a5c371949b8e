// Package ese reads the tables of an Extensible Storage Engine database as they stand in its file.
// Transaction logs are not replayed.
package ese

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/daubert-dfir/daubert/internal/base/slice"
)

var le = binary.LittleEndian

// Type is a column's type.
type Type uint32

// The column types.
const (
	Bit Type = iota + 1
	UnsignedByte
	Short
	Long
	Currency
	Single
	Double
	DateTime
	Binary
	Text
	LongBinary
	LongText
	_
	UnsignedLong
	LongLong
	GUID
	UnsignedShort
	UnsignedLongLong
)

// Column describes one column of a table.
type Column struct {
	Name string
	Type Type
	// Unicode is set when text is UTF-16.
	Unicode bool

	id, size int
}

// Table is one table in the catalogue.
type Table struct {
	Name    string
	Columns []Column

	rows, longValues tree
}

// Database is an open file. It is not safe for concurrent use.
type Database struct {
	// Dirty is set when the database was not shut down, so that its logs may hold later changes.
	Dirty  bool
	Tables []*Table

	source         io.ReaderAt
	size, pageSize int64
	// work is how many more bytes may be read or unpacked; pages that point at each other could otherwise cost without end.
	work    int64
	damaged func(error)
}

// ErrTangled means that reading took far more work than a sound file of this size could need.
var ErrTangled = errors.New("its pages refer to each other far too often for a sound database")

// HasSignature reports whether head starts an ESE database.
func HasSignature(head []byte) bool {
	return len(head) >= 16 && le.Uint32(head[4:]) == 0x89abcdef && le.Uint32(head[12:]) == 0
}

// Open reads the catalogue. Now and later, damaged is told of each page, row or value that is lost.
func Open(source io.ReaderAt, size int64, damaged func(error)) (*Database, error) {
	header := make([]byte, 240)
	if size < int64(len(header)) {
		return nil, errors.New("it is too short to be an ESE database")
	}
	if _, err := io.ReadFull(io.NewSectionReader(source, 0, size), header); err != nil {
		return nil, err
	}
	if !HasSignature(header) {
		return nil, errors.New("it does not start with an ESE database's signature")
	}
	const cleanShutdown = 3
	db := &Database{
		Dirty: le.Uint32(header[52:]) != cleanShutdown, source: source, size: size,
		pageSize: int64(le.Uint32(header[236:])), work: 256*size + 64<<20, damaged: damaged,
	}
	if !slices.Contains([]int64{2 << 10, 4 << 10, 8 << 10, 16 << 10, 32 << 10}, db.pageSize) {
		return nil, fmt.Errorf("its header gives a page size of %d, which ESE does not use", db.pageSize)
	}
	if err := db.readCatalogue(); err != nil {
		return nil, err
	}
	if len(db.Tables) == 0 {
		return nil, errors.New("its catalogue of tables cannot be read")
	}
	return db, nil
}

// The catalogue describes itself, so its first columns have to be known.
var catalogue = &Table{
	Name: "MSysObjects",
	rows: tree{root: 4, object: 2},
	Columns: []Column{
		{Name: "ObjidTable", id: 1, size: 4}, {Name: "Type", id: 2, size: 2}, {Name: "Id", id: 3, size: 4},
		{Name: "ColtypOrPgnoFDP", id: 4, size: 4}, {Name: "SpaceUsage", id: 5, size: 4}, {Name: "Flags", id: 6, size: 4},
		{Name: "PagesOrLocale", id: 7, size: 4}, {Name: "Name", id: 128},
	},
}

// maxColumns bounds the work for each row. Windows Search, the widest database in common use, has about 600.
const maxColumns = 4096

func (db *Database) readCatalogue() error {
	const tableEntry, columnEntry, longValueEntry, utf16Page = 1, 2, 4, 1200
	tables, roots := map[uint32]*Table{}, map[uint32]bool{}
	err := db.Each(catalogue, func(row Row) error {
		v := row.Values
		if slices.ContainsFunc(v[:5], func(value []byte) bool { return value == nil }) {
			db.damaged(fmt.Errorf("the catalogue entry at offset %d is incomplete", row.Offset))
			return nil
		}
		owner, id, place := le.Uint32(v[0]), le.Uint32(v[2]), le.Uint32(v[3])
		switch table, entry := tables[owner], le.Uint16(v[1]); {
		case entry == tableEntry && table == nil && !roots[place]:
			tables[owner], roots[place] = &Table{Name: string(v[7]), rows: tree{place, id}}, true
			db.Tables = append(db.Tables, tables[owner])
		case entry == columnEntry && table != nil && len(table.Columns) < maxColumns:
			table.Columns = append(table.Columns, Column{
				Name: string(v[7]), Type: Type(place), Unicode: v[6] != nil && le.Uint32(v[6]) == utf16Page,
				id: int(id & 0xffff), size: int(le.Uint32(v[4]) & 0xffff),
			})
		case entry == longValueEntry && table != nil:
			table.longValues = tree{place, id}
		}
		return nil
	})
	for _, table := range db.Tables {
		slices.SortStableFunc(table.Columns, func(a, b Column) int { return a.id - b.id })
	}
	return err
}

// Table gives the table with this name, or nil.
func (db *Database) Table(name string) *Table {
	return slice.Find(db.Tables, func(t *Table) bool { return t.Name == name })
}

// Row is one row and its bytes in the file. Long values lie elsewhere.
type Row struct {
	Offset, Length int64
	// Values holds one value for each column, unpacked; nil is NULL.
	Values [][]byte
}

// Each visits a table's rows in key order.
func (db *Database) Each(table *Table, visit func(Row) error) error {
	return db.each(table, func(int64) bool { return true }, visit)
}

// At gives the table's row that starts at offset, if it has one.
func (db *Database) At(table *Table, offset int64) (found Row, ok bool, err error) {
	if offset < 2*db.pageSize || offset >= db.size {
		return Row{}, false, nil
	}
	// Most tables are ruled out by the page alone, but only a walk shows that a page is still in use.
	if _, err := db.page(uint32(offset/db.pageSize-1), table.rows.object); err != nil {
		if isDamage(err) {
			err = nil
		}
		return Row{}, false, err
	}
	err = db.each(table, func(at int64) bool { return at == offset }, func(row Row) error {
		found, ok = row, true
		return errEnough
	})
	if ok {
		err = nil
	}
	return found, ok, err
}

var errEnough = errors.New("enough")

func (db *Database) each(table *Table, wanted func(offset int64) bool, visit func(Row) error) error {
	lost := func(err error) error {
		db.damaged(fmt.Errorf("table %s: %w", table.Name, err))
		return nil
	}
	return db.walk(table.rows, nil, lost, func(n node) error {
		if !wanted(n.offset) {
			return nil
		}
		values, err := db.decodeRow(table, n.data, func(err error) { _ = lost(fmt.Errorf("the row at offset %d: %w", n.offset, err)) })
		if isDamage(err) {
			return lost(fmt.Errorf("the row at offset %d: %w", n.offset, err))
		} else if err != nil {
			return err
		}
		return visit(Row{n.offset, n.length, values})
	})
}

// damage is a fault in the file's structure, which costs only what lies under it. A failed read ends the parse.
type damage string

func (d damage) Error() string { return string(d) }

func damagef(format string, args ...any) error { return damage(fmt.Sprintf(format, args...)) }

func isDamage(err error) bool {
	var d damage
	return errors.As(err, &d)
}

func (db *Database) spend(bytes int64) error {
	if db.work -= bytes; db.work < 0 {
		return ErrTangled
	}
	return nil
}
