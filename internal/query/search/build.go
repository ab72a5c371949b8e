package search

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/gob"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/query/filter"
)

// builder gathers one segment.
type builder struct {
	row          uint32
	columns      []*growing
	own, derived map[string]*growing // by name as it is spelled
	timeline     []moment
	text, lower  []byte
}

type moment struct {
	at    tick
	entry entry
}

// growing is a column that is being built.
type growing struct {
	column
	codes         map[string]uint32
	values, cells []byte
	// lastValue spares most lookups, since neighbouring records are alike.
	lastValue         []byte
	lastRow, lastCode uint32
}

// build reads a segment's blocks, and gives its contents and its file. The same blocks always give the same rows, codes and frames' places.
func (s *segment) build(ctx context.Context) (c *contents, file []byte, err error) {
	b := &builder{own: map[string]*growing{}, derived: map[string]*growing{}}
	c = &contents{Starts: []uint32{0}}
	for _, block := range s.blocks {
		if err := cmp.Or(ctx.Err(), s.store.EachInBlock(block.source, block.number, b.add)); err != nil {
			return nil, nil, err
		}
		c.Starts = append(c.Starts, b.row)
	}
	for _, g := range b.columns {
		if g.Records > 0 {
			g.Values, g.Cells = s.appendFrame(&file, g.values), s.appendFrame(&file, g.cells)
			c.Columns = append(c.Columns, g.column)
		}
	}
	slices.SortFunc(b.timeline, func(a, b moment) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.entry, b.entry)) })
	c.ticks, c.entries = make([]tick, len(b.timeline)), make([]entry, len(b.timeline))
	var steps, entries []byte
	last := tick(0)
	for i, m := range b.timeline {
		c.ticks[i], c.entries[i] = m.at, m.entry
		steps = binary.LittleEndian.AppendUint64(steps, uint64(m.at-last))
		entries = binary.LittleEndian.AppendUint32(entries, uint32(m.entry))
		last = m.at
	}
	c.Timeline = s.appendFrame(&file, append(steps, entries...))
	var packed bytes.Buffer
	if err := gob.NewEncoder(&packed).Encode(c); err != nil {
		return nil, nil, err
	}
	end := s.appendFrame(&file, packed.Bytes())
	return c, binary.LittleEndian.AppendUint64(file, uint64(end.Length)), nil
}

func (b *builder) add(r *record.Record) {
	view := r.View()
	for i := range view.Len() {
		g := b.column(b.own, view.Name(i), true)
		for item := range view.Count(i) {
			b.text = view.Append(b.text[:0], i, item)
			b.put(g)
		}
	}
	filter.EachDerived(r, func(name, value string) {
		b.text = append(b.text[:0], value...)
		b.put(b.column(b.derived, name, false))
	})
	own, e := tickOf(r.Time), entryOf(b.row, r.Assumed)
	b.timeline = append(b.timeline, moment{own, e})
	for _, stamp := range artifact.Stamps(r) {
		if at := tickOf(stamp.Time); at != own {
			b.timeline = append(b.timeline, moment{at, e | 1})
		}
	}
	b.row++
}

func (b *builder) column(known map[string]*growing, name string, own bool) *growing {
	g := known[name]
	if g == nil {
		g = &growing{column: column{Name: name, Key: record.Key(name), Own: own}, codes: map[string]uint32{}}
		known[name], b.columns = g, append(b.columns, g)
	}
	return g
}

// put adds b.text to a column.
func (b *builder) put(g *growing) {
	if len(b.text) == 0 {
		return
	}
	if !bytes.Equal(b.text, g.lastValue) {
		code, known := g.codes[string(b.text)]
		if !known {
			code = uint32(len(g.codes))
			g.codes[string(b.text)] = code
			g.values = append(binary.AppendUvarint(g.values, uint64(len(b.text))), b.text...)
			b.lower = filter.AppendLower(b.lower[:0], b.text)
			g.Letters.add(b.lower)
		}
		g.lastValue, g.lastCode = append(g.lastValue[:0], b.text...), code
	}
	if g.Records == 0 || g.lastRow != b.row {
		g.Records++
	}
	g.cells = binary.AppendUvarint(binary.AppendUvarint(g.cells, uint64(b.row-g.lastRow)), uint64(g.lastCode))
	g.lastRow = b.row
}
