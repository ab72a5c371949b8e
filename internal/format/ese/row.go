package ese

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

const (
	firstVariable = 128
	firstTagged   = 256

	compressedValue = 0x02
	separatedValue  = 0x04
	multipleValues  = 0x08
	nullValue       = 0x20
	encryptedValue  = 0x40

	// MaxValue is the size of the largest long value that is read.
	MaxValue = 16 << 20
)

const errShortRow = damage("its columns do not fit in it")

// decodeRow splits a record: a header, fixed columns and their null bits, the ends of the variable
// columns and their bytes, then tagged columns. A tagged value that cannot be read goes to lost.
func (db *Database) decodeRow(table *Table, data []byte, lost func(error)) ([][]byte, error) {
	if len(data) < 4 {
		return nil, errShortRow
	}
	lastFixed := int(data[0])
	variables := max(0, int(data[1])-firstVariable+1)
	endsAt := int(le.Uint16(data[2:]))
	nullsAt, variablesAt := endsAt-(lastFixed+7)/8, endsAt+2*variables
	if nullsAt < 4 || variablesAt > len(data) {
		return nil, errShortRow
	}
	end := func(i int) int {
		if i < 0 {
			return variablesAt
		}
		return variablesAt + int(le.Uint16(data[endsAt+2*i:])&0x7fff)
	}
	if end(variables-1) > len(data) {
		return nil, errShortRow
	}
	if err := db.spend(int64(len(table.Columns))); err != nil {
		return nil, err
	}
	tagged, err := db.splitTagged(data[end(variables-1):])
	if err != nil {
		return nil, err
	}
	values := make([][]byte, len(table.Columns))
	fixedAt := 4
	for i, column := range table.Columns {
		switch n := column.id - firstVariable; {
		case column.id >= firstTagged:
			values[i], err = db.taggedValue(table, tagged[column.id])
			if isDamage(err) {
				lost(fmt.Errorf("column %s: %w", column.Name, err))
			} else if err != nil {
				return nil, err
			}
		case n >= 0 && n < variables && data[endsAt+2*n+1]&0x80 == 0:
			if end(n-1) > end(n) || end(n) > len(data) {
				return nil, errShortRow
			}
			values[i] = data[end(n-1):end(n)]
		case n < 0 && column.id > 0 && column.id <= lastFixed:
			if fixedAt += column.size; fixedAt > nullsAt {
				return nil, errShortRow
			}
			if bit := column.id - 1; data[nullsAt+bit/8]>>(bit%8)&1 == 0 {
				values[i] = data[fixedAt-column.size : fixedAt]
			}
		}
	}
	return values, nil
}

type taggedField struct {
	flags byte
	data  []byte
}

func (db *Database) splitTagged(data []byte) (map[int]taggedField, error) {
	if len(data) < 4 {
		return nil, nil
	}
	const smallNull, smallHasFlags = 0x2000, 0x4000
	mask := uint16(0x1fff)
	if db.largePages() {
		mask = 0x7fff
	}
	count := int(le.Uint16(data[2:])&mask) / 4
	if 4*count > len(data) {
		return nil, errShortRow
	}
	fields := make(map[int]taggedField, count)
	for i := range count {
		info := le.Uint16(data[4*i+2:])
		start, end := int(info&mask), len(data)
		if i+1 < count {
			end = int(le.Uint16(data[4*i+6:]) & mask)
		}
		if start > end || end > len(data) {
			return nil, errShortRow
		}
		field := taggedField{data: data[start:end]}
		if start < end && (db.largePages() || info&smallHasFlags != 0) {
			field.flags, field.data = field.data[0], field.data[1:]
		}
		if field.flags&nullValue == 0 && (db.largePages() || info&smallNull == 0) {
			fields[int(le.Uint16(data[4*i:]))] = field
		}
	}
	return fields, nil
}

func (db *Database) taggedValue(table *Table, field taggedField) ([]byte, error) {
	switch {
	case field.flags&multipleValues != 0:
		return nil, damage("it holds several values, which this reader does not take apart")
	case field.flags&encryptedValue != 0:
		return nil, damage("it is encrypted")
	case field.flags&separatedValue != 0:
		return db.longValue(table, field.data)
	case field.flags&compressedValue != 0:
		return db.unpack(field.data)
	}
	return field.data, nil
}

func (db *Database) unpack(packed []byte) ([]byte, error) {
	plain, err := decompress(packed)
	if err != nil {
		return nil, err
	}
	return plain, db.spend(int64(len(plain)))
}

// longValue joins the chunks of a value that is kept in the table's second tree. The id, in
// big-endian form, is the key of its size; the id and an offset are the key of each chunk.
func (db *Database) longValue(table *Table, id []byte) ([]byte, error) {
	if len(id) != 4 && len(id) != 8 || table.longValues.root == 0 {
		return nil, damage("its long value has no valid id")
	}
	key := slices.Clone(id)
	slices.Reverse(key)
	size := -1
	var starts []int
	var chunks [][]byte
	err := db.walk(table.longValues, key, func(err error) error { return err }, func(n node) error {
		rest, ours := bytes.CutPrefix(n.key(), key)
		switch {
		case !ours && bytes.Compare(rest, key) > 0:
			return errEnough
		case ours && len(rest) == 0 && len(n.data) >= 8:
			size = int(min(le.Uint32(n.data[4:]), MaxValue+1))
		case ours && len(rest) == 4:
			starts = append(starts, int(min(binary.BigEndian.Uint32(rest), MaxValue+1)))
			chunks = append(chunks, n.data)
		}
		if size > MaxValue {
			return damagef("its long value is larger than the limit of %d bytes", MaxValue)
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	starts = append(starts, size)
	value := []byte{}
	for i, chunk := range chunks {
		if starts[i] != len(value) {
			break
		}
		// Nothing marks a compressed chunk but that its size is not that of its place.
		if len(chunk) != starts[i+1]-starts[i] {
			if chunk, err = db.unpack(chunk); err != nil {
				return nil, err
			}
		}
		value = append(value, chunk...)
	}
	if len(value) != size {
		return nil, damage("its long value is missing or incomplete")
	}
	return value, nil
}
