package casefile

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// search is a Query under way. It turns down all the lines that it can before they are decoded.
type search struct {
	Query
	wanted []string // AnyOf in lower case
	// needles leads to the lines that may hold a wanted text, and fieldNeedles to the blocks that may hold one of the fields.
	needles, fieldNeedles []*sought
	fields                []soughtField
	// earliest, if set, says that only so many of the earliest matches are wanted, and none after cutoff.
	earliest int
	cutoff   time.Time
}

// soughtField is those of OrFields that have one name.
type soughtField struct {
	opening []byte // ,"NAME":
	// values holds each in lower case, as JSON has it, from its start to the quote or comma that ends it.
	values map[string]bool
}

func newSearch(q Query) *search {
	s := &search{Query: q}
	var needles, fieldNeedles []string
	for _, text := range q.AnyOf {
		text = strings.ToLower(text)
		s.wanted, needles = append(s.wanted, text), append(needles, record.Needles(text)...)
	}
	byName := map[string]map[string]bool{}
	for _, field := range q.OrFields {
		if byName[field.Name] == nil {
			byName[field.Name] = map[string]bool{}
			s.fields = append(s.fields, soughtField{[]byte(`,"` + field.Name + `":`), byName[field.Name]})
		}
		values := []string{`"` + field.Text + `"`}
		if field.Bare {
			values = append(values, field.Text+",")
		}
		for _, value := range values {
			byName[field.Name][strings.ToLower(value)] = true
			fieldNeedles = append(fieldNeedles, field.Name+`":`+value)
		}
	}
	slices.Sort(needles)
	slices.Sort(s.wanted)
	s.needles, s.fieldNeedles, s.wanted = seek(slices.Compact(needles)), seek(fieldNeedles), slices.Compact(s.wanted)
	return s
}

// match is what was made of a record, with the needle that led to it if one did.
type match[T any] struct {
	taken T
	at    time.Time
	lead  *sought
}

func matchesIn[T any](b *blockReader, s *search, take func(*record.Record) (T, bool)) (found []match[T], err error) {
	cutoff := s.cutoff
	for line := range bytes.Lines(b.lines) {
		lead, mayMatch := s.screen(b, line, cutoff)
		if !mayMatch {
			continue
		}
		lazy, err := b.decoder.Decode(line)
		if err != nil {
			return nil, damagedRecord(err)
		}
		if !s.Admits(lazy) {
			continue
		}
		b.decoder.Locate(lazy)
		r := new(*lazy)
		taken, isWanted := take(r)
		if !isWanted || lead != nil && !s.holdsText(b, r.View(), lead) {
			continue
		}
		r.Fields, r.Lazy = record.Collect(r.Lazy), nil // in place, since what was taken may point to it
		if s.Where != nil && !s.Where(r) {
			continue
		}
		found = append(found, match[T]{taken, when(r), lead})
		if len(found) == s.earliest {
			cutoff = slices.MaxFunc(found, func(a, b match[T]) int { return a.at.Compare(b.at) }).at
		}
	}
	return found, nil
}

// screen judges a line as it is stored. If it gives a lead, the record must yet be shown to hold the text.
func (s *search) screen(b *blockReader, line []byte, cutoff time.Time) (lead *sought, mayMatch bool) {
	if !s.timely(line, cutoff) {
		return nil, false
	}
	if len(s.wanted)+len(s.fields) > 0 {
		_, members := splitLine(line)
		if !s.holdsField(members) {
			lead = b.leadIn(members)
			if lead == nil {
				return nil, false
			}
		}
	}
	return lead, s.mayBeOfHost(line)
}

func (s *search) holdsField(members []byte) bool {
	for _, field := range s.fields {
		rest, found := bytes.CutPrefix(members, field.opening[1:])
		if !found {
			_, rest, found = bytes.Cut(members, field.opening)
		}
		if !found || len(rest) == 0 {
			continue
		}
		value := rest[:2+bytes.IndexAny(rest[1:], `",`)]
		if field.values[strings.ToLower(string(value))] {
			return true
		}
	}
	return false
}

// leadIn gives a needle that a line's fields hold. One that ends inside a field's name does not count, which spares decoding the line.
func (b *blockReader) leadIn(members []byte) (lead *sought) {
	if len(b.left) == 0 {
		return nil
	}
	b.prefilter.Find(members, func(at, n int) bool {
		if !endsInName(members, at+len(b.left[n].text)) {
			lead = b.left[n]
		}
		return lead != nil
	})
	return lead
}

func endsInName(members []byte, end int) bool {
	quote := end + bytes.IndexByte(members[end:], '"')
	return quote >= end && bytes.HasPrefix(members[quote:], []byte(`":`)) && !bytes.ContainsAny(members[quote-1:quote], `\,:[`)
}

// holdsText checks on a decoded record what the prefilter saw in its line.
func (s *search) holdsText(b *blockReader, v record.View, lead *sought) bool {
	b.values = b.values[:0]
	for i := range v.Len() {
		for item := range v.Count(i) {
			b.values = append(v.Append(b.values, i, item), 0)
		}
	}
	values := bytes.ToLower(b.values)
	holds := func(text string) bool { return bytes.Contains(values, []byte(text)) }
	_, isWhole := slices.BinarySearch(s.wanted, lead.text)
	return isWhole && holds(lead.text) || slices.ContainsFunc(s.wanted, holds)
}

// mayBeOfHost spares decoding the other hosts' records in a log of forwarded events.
func (s *search) mayBeOfHost(line []byte) bool {
	if s.Host == "" {
		return true
	}
	name, isPlain := hostOf(line)
	return string(name) == s.Host || !isPlain
}

// hostOf looks at a line's host without decoding the rest. A name that is not plain has escapes, and may be cut short.
func hostOf(line []byte) (name []byte, isPlain bool) {
	_, rest, _ := bytes.Cut(line, []byte(`,"host":"`))
	name, _, _ = bytes.Cut(rest, []byte{'"'})
	return name, bytes.IndexByte(name, '\\') < 0
}

// timeOf looks at a line's time without decoding the rest.
func timeOf(line []byte) (at time.Time, dated bool) {
	head, _, _ := bytes.Cut(line, []byte(`,"host":"`))
	_, rest, _ := bytes.Cut(head, []byte(`","time":"`))
	if err := at.UnmarshalText(bytes.TrimSuffix(rest, []byte{'"'})); err != nil {
		return undated, false
	}
	return at, true
}

func (s *search) timely(line []byte, cutoff time.Time) bool {
	if !s.hasPeriod() && cutoff.IsZero() {
		return true
	}
	at, dated := timeOf(line)
	return (cutoff.IsZero() || at.Before(cutoff)) && s.inPeriod(at, dated)
}
