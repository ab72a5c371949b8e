package artifact

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/cell"
	"github.com/daubert-dfir/daubert/internal/format/table"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// importer declares a table that another tool wrote. Its rows become second-hand records, each cited by its bytes.
type importer struct {
	name, title string
	// revision counts the times that the same rows have come to give other records.
	revision int
	platform Platform
	kinds    []*Kind
	isHeader func(table.Columns) bool
	// needs lists columns of which a row must fill one. A line of totals or a remark fills none.
	needs []string
	// element and ragged are those of table.Reader.
	element string
	ragged  bool
	// confirm, if set, looks at the start of a file whose header alone is too common to go by.
	confirm func(head string) bool
	// stamp, if set, tells a row's host and its local time. It should be quick.
	stamp func(*importRow) stamp
	// records gives a row's records, with their Kind, Time, Host and Fields.
	records func(*importRow) []*record.Record

	// skim and wanted are those of table.Reader, for one pass.
	skim   bool
	wanted table.Filter
}

func registerImport(m importer) *Artifact {
	a := &Artifact{
		Name: m.name, Title: m.title, Version: 1 + m.revision, Platform: m.platform, Kinds: m.kinds, SecondHand: true, Imported: true,
		Recognise: m.recognise,
		Parse:     m.parse, Reread: m.reread, parseWanted: m.parseWanted,
	}
	if m.stamp != nil {
		a.Names = m.names
	}
	return register(a)
}

func (m importer) recognise(_ string, head []byte) bool {
	return m.reader(nil).Header(head) != nil && (m.confirm == nil || m.confirm(strings.Join(textlines.Head(head), "\n")))
}

// longHeadSize has room for a first row with a long script in it.
const longHeadSize = 256 << 10

// IdentifyTable gives the artifact that should read a file whose first row is too long for Identify to judge, or nil.
func IdentifyTable(path string, head []byte, data Data) *Artifact {
	if data.Size() <= int64(len(head)) || !table.NeedsMore(head) {
		return nil
	}
	head, _ = io.ReadAll(io.NewSectionReader(data, 0, longHeadSize)) // what could be read decides
	for _, a := range registry {
		if a.Imported && a.Recognise(path, head) {
			return a
		}
	}
	return nil
}

func (m importer) reader(damaged func(int, error)) table.Reader {
	return table.Reader{IsHeader: m.isHeader, Element: m.element, Ragged: m.ragged, Strict: true, Damaged: damaged}
}

func (m importer) each(ctx context.Context, in *Input, file io.Reader, damaged func(int, error), visit func(table.Row) error) error {
	reader := m.reader(damaged)
	reader.CodePage, reader.Skim, reader.Wanted = in.Locale.CodePage, m.skim, m.wanted
	_, err := reader.Each(file, func(row table.Row) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return visit(row)
	})
	return err
}

// survey is each for a further look at the file, whose damage parse reports.
func (m importer) survey(ctx context.Context, in *Input, visit func(table.Row)) error {
	return m.each(ctx, in, io.NewSectionReader(in.Data, 0, in.Data.Size()), func(int, error) {}, func(row table.Row) error {
		visit(row)
		return nil
	})
}

func (m importer) parse(ctx context.Context, in *Input, emit Emit) error {
	row, rows := m.newRow(ctx, in), 0
	if in.Clock != nil {
		in.Note("%s", in.Clock)
	}
	damaged := func(line int, cause error) { in.Damaged("line %d was left out: %v", line, cause) }
	err := m.each(ctx, in, io.NewSectionReader(in.Data, 0, in.Data.Size()), damaged, func(next table.Row) error {
		rows++
		for _, r := range m.read(row, next) {
			if err := emit(r); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && rows == 0 && m.wanted == nil {
		in.Damaged("it has a header and no rows, which does not show that there was nothing to find; run the tool again, or add the " +
			"files that it read")
	}
	return err
}

func (m importer) parseWanted(ctx context.Context, in *Input, wanted table.Filter, emit Emit) error {
	m.wanted = wanted
	return m.parse(ctx, in, emit)
}

func (m importer) read(row *importRow, next table.Row) []*record.Record {
	row.Row = next
	if len(m.needs) > 0 && !slices.ContainsFunc(m.needs, func(column string) bool { return row.text(column) != "" }) {
		row.in.Damaged("line %d was left out: it has no %s", row.Line, m.needs[0])
		return nil
	}
	records := m.records(row)
	for i, r := range records {
		row.in.markCodePage(r, next.InCodePage)
		if r.Offset, r.Length = next.Offset, next.Length; i > 0 {
			r.Locator = strconv.FormatInt(r.Offset, 10) + "." + strconv.Itoa(i)
		}
	}
	if len(records) > 0 {
		row.spare = records[0].Fields[:0]
	}
	return records
}

// importRow reads the cells of the row at hand. A cell that cannot be read is left out, and the file counts as partial.
type importRow struct {
	table.Row
	in        *Input
	order     func() cell.Order
	complaint map[string]bool
	spare     record.Fields // the storage of the last row's first record

	// The file's clock, and what it says of every row.
	clock       *Clock
	zone        *time.Location // the examiner's or the host's
	assumed     string
	zoneIsGuess bool
}

func (m importer) newRow(ctx context.Context, in *Input) *importRow {
	order := func() cell.Order { return m.dateOrder(ctx, in) }
	clock := cmp.Or(in.Clock, &Clock{})
	return &importRow{
		in: in, complaint: map[string]bool{}, order: order,
		clock: clock, zone: in.Clock.location(), assumed: clock.Assumed(), zoneIsGuess: clock.isGuess(),
	}
}

func (m importer) dateOrder(ctx context.Context, in *Input) cell.Order {
	if in.Clock != nil {
		return in.Clock.Order
	}
	if in.dateOrder == nil {
		var order cell.Order
		m.skim, m.wanted = false, nil
		_ = m.survey(ctx, in, func(row table.Row) { // what it could read decides
			for i, text := range row.Cells[:min(len(row.Cells), len(row.Columns))] {
				if isTimeColumn(row.Columns[i]) {
					order |= cell.OrderOf(text)
				}
			}
		})
		in.dateOrder = &order
	}
	return *in.dateOrder
}

func isTimeColumn(name string) bool {
	name = strings.ToLower(name)
	parts := []string{"time", "date", "run", "created", "modified", "0x"}
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

// complain names the first row of each sort of fault.
func (row *importRow) complain(column, text string, cause error) {
	if key := cause.Error(); !row.complaint[key] {
		row.complaint[key] = true
		row.in.Damaged("line %d, %s %.60q, and any like it: %v; use the file as the tool wrote it, with the year first in dates",
			row.Line, column, text, cause)
	}
}

func (row *importRow) text(columns ...string) string { return strings.TrimSpace(row.Get(columns...)) }

var errNoSeconds = errors.New("the time has lost its seconds, so it is only right to the minute or day")

func (row *importRow) time(column string) time.Time { return row.parseTime(column, row.text(column)) }

func (row *importRow) parseTime(column, text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	t, coarse, err := cell.Time(text, row.order)
	if err != nil {
		row.complain(column, text, err)
	} else if coarse {
		row.complain(column, text, errNoSeconds)
	}
	// FILETIME zero stands for no time.
	if err != nil || t.Year() <= 1601 {
		return time.Time{}
	}
	return t
}

func (row *importRow) whole(column string) (n uint64, found bool) {
	if text := row.text(column); text == "" || text == "-" {
		return 0, false
	}
	n, err := cell.Whole(row.Get(column))
	if err != nil {
		row.complain(column, row.Get(column), err)
	}
	return n, err == nil
}

func (row *importRow) flag(column string) (on, found bool) {
	if row.text(column) == "" {
		return false, false
	}
	on, err := cell.Flag(row.Get(column))
	if err != nil {
		row.complain(column, row.Get(column), err)
	}
	return on, err == nil
}

// hash gives hex digits in lower case, with the leading zeros that a tool or a spreadsheet drops.
func (row *importRow) hash(column string, digits int) string {
	text := strings.ToLower(row.text(column))
	if cell.IsRounded(text) {
		row.complain(column, row.Get(column), cell.ErrRounded)
	}
	if text == "" || strings.Trim(text, "0123456789abcdef") != "" {
		return ""
	}
	return (strings.Repeat("0", digits) + text)[len(text):]
}

// The copy methods take pairs of our field's name and the tool's column.

func (row *importRow) copyText(f *record.Fields, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		f.AddText(pair[0], row.text(pair[1]))
	}
}

func (row *importRow) copyWhole(f *record.Fields, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		if n, found := row.whole(pair[1]); found {
			f.AddUint(pair[0], n)
		}
	}
}

func (row *importRow) copyFlag(f *record.Fields, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		if on, found := row.flag(pair[1]); found {
			f.AddBool(pair[0], on)
		}
	}
}

func (row *importRow) copyTime(f *record.Fields, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		f.AddTime(pair[0], row.time(pair[1]))
	}
}
