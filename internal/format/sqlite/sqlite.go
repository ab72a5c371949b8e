// Package sqlite reads the rows of SQLite tables straight from their pages, with the place of each.
// It runs no SQL, so a crafted view or trigger can do nothing.
package sqlite

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
)

var be = binary.BigEndian

const (
	headerSize = 100
	cacheSize  = 16 << 20
)

// ErrTangled means that reading took far more work than a sound file of this size could need.
var ErrTangled = errors.New("its rows refer to the same bytes far too often for a sound database")

// File is a database or its write-ahead log.
type File interface {
	io.ReaderAt
	Size() int64
}

// Database is an open file. It is not safe for concurrent use.
type Database struct {
	file             File
	pageSize, usable int
	encoding         uint32
	tables           map[string]*Table
	damaged          func(error)

	wal File
	// logged gives, for each page that the log replaces, where its latest committed copy lies in the log.
	logged map[uint32]int64

	cache map[uint32][]byte
	// work is how many more bytes of rows may be put together.
	work int64
}

// HasSignature reports whether head starts an SQLite database.
func HasSignature(head []byte) bool { return bytes.HasPrefix(head, []byte("SQLite format 3\x00")) }

// Open reads the schema, with the committed part of wal applied unless that is nil.
// Now and later, damaged is told of each page or row that is lost.
func Open(file, wal File, damaged func(error)) (*Database, error) {
	if file.Size() < headerSize {
		return nil, errors.New("it is too short to be an SQLite database")
	}
	header, err := read(file, 0, headerSize)
	if err != nil {
		return nil, err
	}
	if !HasSignature(header) {
		return nil, errors.New("it does not start with an SQLite database's signature")
	}
	db := &Database{
		file: file, wal: wal, pageSize: int(be.Uint16(header[16:])), damaged: damaged,
		cache: map[uint32][]byte{}, work: 256*file.Size() + 256<<20,
	}
	if db.pageSize == 1 {
		db.pageSize = 1 << 16
	}
	db.usable = db.pageSize - int(header[20])
	if db.pageSize&(db.pageSize-1) != 0 || db.usable < 480 {
		return nil, fmt.Errorf("its header gives a page size of %d, which SQLite does not use", db.pageSize)
	}
	if wal != nil {
		db.work += 256 * wal.Size()
		if err := db.readLog(); err != nil {
			return nil, err
		}
	}
	if header, err = db.page(1); err != nil {
		return nil, err
	}
	db.encoding = be.Uint32(header[56:])
	return db, db.readSchema()
}

func read(file File, offset int64, size int) ([]byte, error) {
	content := make([]byte, size)
	_, err := io.ReadFull(io.NewSectionReader(file, offset, int64(size)), content)
	return content, err
}

// LoggedPages is the number of pages that come from the write-ahead log.
func (db *Database) LoggedPages() int { return len(db.logged) }

// Table gives the table with this name, in lower case, or nil.
func (db *Database) Table(name string) *Table { return db.tables[name] }

func (db *Database) page(number uint32) (content []byte, err error) {
	if content = db.cache[number]; content != nil {
		return content, nil
	}
	start := (int64(number) - 1) * int64(db.pageSize)
	if at, ok := db.logged[number]; ok {
		content, err = read(db.wal, at, db.usable)
	} else if number == 0 || start+int64(db.pageSize) > db.file.Size() {
		return nil, damagef("page %d lies outside the file", number)
	} else {
		content, err = read(db.file, start, db.usable)
	}
	if err != nil {
		return nil, err
	}
	if len(db.cache)*db.pageSize >= cacheSize {
		clear(db.cache)
	}
	db.cache[number] = content
	return content, nil
}

func (db *Database) readSchema() error {
	db.tables = map[string]*Table{}
	schema := &Table{Name: "sqlite_schema", db: db, root: 1, columns: map[string]int{"type": 0, "name": 1, "rootpage": 3, "sql": 4}}
	return schema.Each(func(row Row) error {
		// A virtual table has no pages.
		if root := row.Int("rootpage"); row.Text("type") == "table" && root > 1 && root < 1<<32 {
			name := strings.ToLower(row.Text("name"))
			db.tables[name] = &Table{Name: name, db: db, root: uint32(root), columns: columnsOf(row.Text("sql"))}
		}
		return nil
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
