package sqlite

import (
	"math"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// maxColumns is SQLite's own limit, unless it is built with another.
const maxColumns = 2000

// Row is one row. Columns are named in lower case; one that is missing or NULL gives zero.
type Row struct {
	ID int64
	// Offset and Length give the row's cell in the database, without its overflow pages.
	Offset, Length int64
	// Logged is set when the cell's page comes from the write-ahead log, and not from the file.
	Logged bool

	table  *Table
	values []value
}

type value struct {
	serialType int64
	data       []byte
}

func splitRecord(payload []byte) ([]value, bool) {
	headerEnd, n := varint(payload)
	if n == 0 || headerEnd < int64(n) || headerEnd > int64(len(payload)) {
		return nil, false
	}
	var values []value
	for header, body := payload[n:headerEnd], payload[headerEnd:]; len(header) > 0 && len(values) < maxColumns; header = header[n:] {
		var serialType int64
		if serialType, n = varint(header); n == 0 || serialType < 0 {
			return nil, false
		}
		size := (serialType - 12) / 2
		if serialType < 12 {
			size = [12]int64{0, 1, 2, 3, 4, 6, 8, 8}[serialType]
		}
		if size > int64(len(body)) {
			return nil, false
		}
		values, body = append(values, value{serialType, body[:size]}), body[size:]
	}
	return values, true
}

func (r Row) value(column string) value {
	if r.table == nil {
		return value{}
	}
	if i, ok := r.table.columns[column]; ok && i < len(r.values) {
		return r.values[i]
	}
	return value{}
}

// Has reports whether a column holds a value. One that stands for the row's id holds none: use ID.
func (r Row) Has(column string) bool { return r.value(column).serialType != 0 }

// Int gives a number.
func (r Row) Int(column string) (n int64) {
	switch v := r.value(column); {
	case v.serialType >= 1 && v.serialType <= 6:
		n = int64(int8(v.data[0]))
		for _, b := range v.data[1:] {
			n = n<<8 | int64(b)
		}
	case v.serialType == 7:
		if f := math.Float64frombits(be.Uint64(v.data)); math.Abs(f) < 1<<62 {
			n = int64(f)
		}
	case v.serialType == 9:
		n = 1
	}
	return n
}

// Bytes gives a blob, or text as it is stored.
func (r Row) Bytes(column string) []byte {
	if v := r.value(column); v.serialType >= 12 {
		return v.data
	}
	return nil
}

// Text gives text as UTF-8.
func (r Row) Text(column string) string {
	data := r.Bytes(column)
	if len(data) == 0 {
		return ""
	}
	encoding := unicode.UTF8
	switch r.table.db.encoding {
	case 2:
		encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case 3:
		encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	// These decoders replace what they cannot read, and never fail.
	text, _ := encoding.NewDecoder().Bytes(data)
	return string(text)
}

var (
	sqlToken = regexp.MustCompile("(?s)--[^\n]*|/\\*.*?(?:\\*/|$)|'[^']*'?|\"[^\"]*\"?|`[^`]*`?|\\[[^\\]]*\\]?" +
		"|[(),]|[\\w$\\x{80}-\\x{10ffff}]+")
	constraints = map[string]bool{"constraint": true, "primary": true, "unique": true, "check": true, "foreign": true}
)

// columnsOf gives the position of each column that a CREATE TABLE statement names.
func columnsOf(statement string) map[string]int {
	columns := map[string]int{}
	depth, count, atStart := 0, 0, false
	for _, token := range sqlToken.FindAllString(strings.ToLower(statement), 64*maxColumns) {
		switch {
		case strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*"):
		case token == "(":
			depth++
			atStart = depth == 1
		case token == ")":
			depth--
		case token == ",":
			atStart = depth == 1
		case atStart && constraints[token]:
			return columns
		case atStart:
			columns[strings.Trim(token, "'\"`[]")] = count
			count, atStart = count+1, false
		}
	}
	return columns
}
