package artifact

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/ese"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

var (
	eseWordStarts = []*regexp.Regexp{regexp.MustCompile(`([a-z\d])([A-Z])`), regexp.MustCompile(`([A-Z])([A-Z][a-z])`)}
	eseFiletimes  = map[string]bool{"StartTime": true, "EndTime": true, "ConnectStartTime": true, "EventTimestamp": true}
)

func eseNoteDirty(in *Input, db *ese.Database) {
	if db.Dirty {
		in.Note("the database was not shut down cleanly: it was read as it stands, and its logs may hold later rows")
	}
}

func eseValue(table *ese.Table, row ese.Row, column string) []byte {
	if i := slices.IndexFunc(table.Columns, func(c ese.Column) bool { return c.Name == column }); i >= 0 {
		return row.Values[i]
	}
	return nil
}

func eseFieldNames(table *ese.Table) []string {
	names := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		name := strings.ReplaceAll(strings.ToValidUTF8(column.Name, "_"), " ", "")
		for _, start := range eseWordStarts {
			name = start.ReplaceAllString(name, "${1}_${2}")
		}
		names[i] = strings.ToLower(name)
	}
	return names
}

// eseTime reads days since 30 December 1899, or a FILETIME, which ESE lets a date column hold too.
func eseTime(column ese.Column, value []byte) time.Time {
	const daysBeforeUnix, lastDay = 25569, 2958465
	bits := binary.LittleEndian.Uint64(value)
	at := wintype.Filetime(bits)
	if days := math.Float64frombits(bits); column.Type == ese.DateTime && days >= 1 && days <= lastDay {
		// SRUM starts from whole milliseconds; the rest is the rounding of a float.
		at = time.UnixMilli(int64(math.Round((days - daysBeforeUnix) * 86_400_000))).UTC()
	}
	if !record.Plausible(at) {
		return time.Time{}
	}
	return at
}

func eseAddColumn(fields *record.Fields, name string, column ese.Column, value []byte) {
	var wide [8]byte
	copy(wide[:], value)
	number, unused := binary.LittleEndian.Uint64(wide[:]), 64-8*min(len(value), 8)
	switch t := column.Type; {
	case len(value) == 8 && (t == ese.DateTime || eseFiletimes[column.Name]):
		fields.AddTime(name, eseTime(column, value))
	case t == ese.Bit:
		fields.AddBool(name, number != 0)
	case t == ese.Short || t == ese.Long || t == ese.LongLong || t == ese.Currency:
		fields.AddInt(name, int64(number)<<unused>>unused)
	case t == ese.UnsignedByte || t == ese.UnsignedShort || t == ese.UnsignedLong || t == ese.UnsignedLongLong:
		fields.AddUint(name, number)
	case t == ese.Single:
		fields.AddText(name, strconv.FormatFloat(float64(math.Float32frombits(uint32(number))), 'g', -1, 32))
	case t == ese.Double:
		fields.AddText(name, strconv.FormatFloat(math.Float64frombits(number), 'g', -1, 64))
	case t == ese.GUID && len(value) == 16:
		fields.AddText(name, wintype.GUID(value))
	case (t == ese.Text || t == ese.LongText) && column.Unicode:
		fields.AddText(name, wintype.UTF16(value))
	case t == ese.Text || t == ese.LongText:
		fields.AddText(name, strings.ToValidUTF8(strings.TrimRight(string(value), "\x00"), "\ufffd"))
	default:
		fields.AddText(name, hex.EncodeToString(value))
	}
}
