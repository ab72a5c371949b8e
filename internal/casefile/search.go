package casefile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coregx/ahocorasick"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
)

// Query selects stored records. What it finds are leads: a claim is checked against the evidence.
type Query struct {
	// Host is a host's own name; see Coverage.Host. Empty means every host.
	Host string
	// Kinds, if set, limits the kinds of record.
	Kinds []string
	// From and To, if set, bound the time, inclusively. Records without a time then do not match.
	From, To time.Time
	// AnyOf, if set, wants one of these texts in some field's value, in any letter case.
	AnyOf []string
	// OrFields, if set, also accepts a record in which one of these fields has exactly this ASCII text.
	// A Bare one also matches a number that is not the last field.
	OrFields []record.Field
	// OrHaving, if set, also accepts a record that has one of these fields, whatever its value.
	OrHaving []string
	// Most, if set, stops the search for a text or field once about this many records have held it.
	Most int
	// Sources, if set, limits the sources that are looked at.
	Sources func(*Source) bool
	// Where, if set, must also accept a record. It is called from several goroutines.
	Where func(*record.Record) bool
}

// Admits reports whether a record has the host, kind and time that q wants.
func (q Query) Admits(r *record.Record) bool {
	return (q.Host == "" || r.Host == q.Host) && (q.Kinds == nil || slices.Contains(q.Kinds, r.Kind)) &&
		(q.From.IsZero() && q.To.IsZero() || record.Plausible(r.Time) && !r.Time.Before(q.From) && (q.To.IsZero() || !r.Time.After(q.To)))
}

// Covers reports whether a source has records of the host and kind that q wants.
func (q Query) Covers(s *Source) bool {
	return (q.Sources == nil || q.Sources(s)) && slices.ContainsFunc(s.Spans, func(span Span) bool {
		return (q.Host == "" || span.Host == q.Host) && (q.Kinds == nil || slices.Contains(q.Kinds, span.Kind)) &&
			!span.Last.Before(q.From) && (q.To.IsZero() || !span.First.After(q.To))
	}) || (q.Sources == nil || q.Sources(s)) && s.Recovered > 0 && s.mayHold(q)
}

// mayHold judges by the source alone, since spans leave out recovered records.
func (s *Source) mayHold(q Query) bool {
	parser := artifact.Named(s.Artifact)
	return (q.Host == "" || q.Host == s.Host || !s.Volume) && (q.Kinds == nil || parser != nil &&
		slices.ContainsFunc(parser.Kinds, func(kind *artifact.Kind) bool { return slices.Contains(q.Kinds, kind.Name) }))
}

// sieve passes over most lines without decoding them.
type sieve struct {
	Query
	wanted  []string // AnyOf in lower case
	fields  map[string]bool
	sought  []string
	seen    []int
	needles *ahocorasick.Automaton
	slots   [][]uint32 // of each needle, for the blocks' filters
	// earliest, if set, says that only so many of the earliest matches are wanted, and none after cutoff.
	earliest int
	cutoff   time.Time
}

func newSieve(q Query) (*sieve, error) {
	s := &sieve{Query: q, fields: map[string]bool{}}
	var needles []string
	for _, text := range q.AnyOf {
		s.wanted = append(s.wanted, strings.ToLower(text))
		needles = append(needles, needle(text))
	}
	for _, field := range q.OrFields {
		s.fields[field.Name+"\x00"+strings.ToLower(field.Text)] = true
		if field.Bare {
			needles = append(needles, needle(field.Name)+`":`+needle(field.Text)+",")
		}
		needles = append(needles, needle(field.Name)+`":"`+needle(field.Text))
	}
	for _, name := range q.OrHaving {
		needles = append(needles, `"`+needle(name)+`":`)
	}
	slices.Sort(needles)
	slices.Sort(s.wanted)
	s.sought, s.wanted = slices.Compact(needles), slices.Compact(s.wanted)
	s.seen = make([]int, len(s.sought))
	return s, s.build()
}

func (s *sieve) build() (err error) {
	s.slots = nil
	for _, sought := range s.sought {
		s.slots = append(s.slots, slotsOf(sought))
	}
	if len(s.sought) > 0 {
		s.needles, err = ahocorasick.NewBuilder().AddStrings(s.sought).Build()
	}
	return err
}

// retire counts the needles that found records, drops those past Most, and reports whether any is left.
func (s *sieve) retire(found []int) (left bool, err error) {
	if s.Most == 0 || s.needles == nil {
		return true, nil
	}
	for _, i := range found {
		s.seen[i]++
	}
	before := len(s.sought)
	for i := before - 1; i >= 0; i-- {
		if s.seen[i] > s.Most {
			s.sought, s.seen = slices.Delete(s.sought, i, i+1), slices.Delete(s.seen, i, i+1)
		}
	}
	if len(s.sought) < before {
		err = s.build()
	}
	return len(s.sought) > 0, err
}

// lane is the memory in which one block is sifted.
type lane struct {
	sifter
	lower []byte
	found []*record.Record
	leads []int // the needle that led to each record
	err   error
}

// needle gives what a stored line must hold, once in lower case, if a value holds text. Only ASCII is
// folded there, so it is the longest run of that; with none, it is what every line starts with.
func needle(text string) string {
	runs := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r < ' ' || r > '~' })
	if len(runs) == 0 {
		return "{"
	}
	return jsonEscapes.Replace(slices.MaxFunc(runs, func(a, b string) int { return len(a) - len(b) }))
}

var jsonEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// lowerASCII copies text to dst with A to Z in lower case, eight bytes at a time.
func lowerASCII(dst, text []byte) []byte {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	dst = append(append(dst[:0], text...), make([]byte, 7)...)
	for rest := dst; len(rest) >= 8; rest = rest[8:] {
		w := binary.LittleEndian.Uint64(rest)
		capitals := (w&^tops + ones*(0x80-'A')) &^ (w&^tops + ones*(0x7f-'Z')) &^ w & tops
		binary.LittleEndian.PutUint64(rest, w|capitals>>2)
	}
	return dst[:len(text)]
}

// next finds the first needle from start on.
func (s *sieve) next(lower []byte, start int) (at, needle int, found bool) {
	if len(s.sought) > 1 {
		match, found := s.needles.Find(lower, start)
		return match.Start, match.PatternID, found
	}
	for sought := []byte(s.sought[0]); ; start = at + 1 {
		i := bytes.Index(lower[start:], sought)
		if at = start + i; i < 0 || s.sought[0] == "{" || mayEndInValue(lower, at+len(sought)) {
			return at, 0, i >= 0
		}
	}
}

// mayEndInValue is false for a match that ends before a line's fields or in a field's name, which spares decoding the line.
func mayEndInValue(lines []byte, end int) bool {
	if !bytes.Contains(lines[bytes.LastIndexByte(lines[:end], '\n')+1:end], []byte(`,"fields":{`)) {
		return false
	}
	quote := end + bytes.IndexByte(lines[end:], '"')
	return quote < end || !bytes.HasPrefix(lines[quote:], []byte(`":`)) || bytes.ContainsAny(lines[quote-1:quote], `\,:[`)
}

// sift finds the matching records among a lane's lines.
func (s *sieve) sift(l *lane) error {
	l.found, l.leads = l.found[:0], l.leads[:0]
	if len(s.sought) > 1 && !slices.ContainsFunc(l.left, func(n int) bool { return len(s.sought[n]) < runSize }) {
		l.needles = s.sought
		l.keepLinesWithNeedles()
	}
	if s.needles != nil {
		l.lower = lowerASCII(l.lower, l.lines)
	}
	cutoff := s.cutoff
	for start := 0; start < len(l.lines); {
		var needle int
		if s.needles != nil {
			var found bool
			if start, needle, found = s.next(l.lower, start); !found {
				break
			}
			start = bytes.LastIndexByte(l.lines[:start], '\n') + 1
		}
		line, _, _ := bytes.Cut(l.lines[start:], []byte{'\n'})
		if start += len(line) + 1; !s.mayBeOfHost(line) || !s.timely(line, cutoff) {
			continue
		}
		r := &record.Record{}
		if err := r.UnmarshalJSON(line); err != nil {
			return fmt.Errorf("%w: a record in %s: %w", ErrDamaged, StoreName, err)
		}
		if !s.Admits(r) || !s.holdsText(r) || s.Where != nil && !s.Where(r) {
			continue
		}
		if l.found, l.leads = append(l.found, r), append(l.leads, needle); len(l.found) == s.earliest {
			cutoff = when(slices.MaxFunc(l.found, byTime))
		}
	}
	return nil
}

// mayBeOfHost spares decoding the other hosts' records in a log of forwarded events.
func (s *sieve) mayBeOfHost(line []byte) bool {
	if s.Host == "" {
		return true
	}
	_, rest, _ := bytes.Cut(line, []byte(`,"host":"`))
	name, _, _ := bytes.Cut(rest, []byte{'"'})
	return string(name) == s.Host || bytes.IndexByte(name, '\\') >= 0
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

func (s *sieve) timely(line []byte, cutoff time.Time) bool {
	bounded := !s.From.IsZero() || !s.To.IsZero()
	if !bounded && cutoff.IsZero() {
		return true
	}
	at, dated := timeOf(line)
	return (cutoff.IsZero() || at.Before(cutoff)) && (!bounded || dated && !at.Before(s.From) && (s.To.IsZero() || !at.After(s.To)))
}

// undated sorts records without a time last.
var undated = time.Unix(1<<60, 0)

func when(r *record.Record) time.Time {
	if record.Plausible(r.Time) {
		return r.Time
	}
	return undated
}

func byTime(a, b *record.Record) int { return when(a).Compare(when(b)) }

func (s *sieve) holdsText(r *record.Record) bool {
	if slices.ContainsFunc(s.OrHaving, func(name string) bool { return r.Fields.Find(record.Key(name)) >= 0 }) {
		return true
	}
	if s.needles == nil {
		return true
	}
	var all strings.Builder
	for _, field := range r.Fields {
		text := strings.ToLower(field.Text + strings.Join(field.Items, "\x00"))
		if len(s.fields) > 0 && s.fields[field.Name+"\x00"+text] {
			return true
		}
		all.WriteString(text)
		all.WriteByte(0xff) // which no text in lower case holds
	}
	return all.Len() > 0 && slices.ContainsFunc(s.wanted, func(wanted string) bool { return strings.Contains(all.String(), wanted) })
}

// The size of a round of blocks is fixed, so that what Most lets through does not depend on the machine.
const roundSize = 16

// A triage scans several times for each host, and the lanes of one scan take 16 MB.
var spareLanes = sync.Pool{New: func() any { return new([roundSize]lane) }}

// scan visits matching records, block by block from the earliest, for as long as wanted says so of a block's first time.
func (s Snapshot) scan(ctx context.Context, sources []*Source, sieve *sieve, wanted func(first int64) bool, visit func(*record.Record) error) error {
	refs, err := s.blocksFor(sources, sieve.Query)
	lanes, left := spareLanes.Get().(*[roundSize]lane), true
	defer spareLanes.Put(lanes)
	for round := range slices.Chunk(refs, len(lanes)) {
		if err != nil || !left || !wanted(round[0].first) {
			break
		}
		err = source.ForEach(ctx, len(round), func(i int) {
			l := &lanes[i]
			if l.err = l.read(s, round[i], sieve.slots); l.err == nil {
				l.err = sieve.sift(l)
			}
		})
		var needles []int
		for n := range round {
			l := &lanes[n]
			err, needles = cmp.Or(err, l.err), append(needles, l.leads...)
			for i := 0; i < len(l.found) && err == nil; i++ {
				err = visit(l.found[i])
			}
		}
		if err == nil {
			left, err = sieve.retire(needles)
		}
	}
	return err
}

// Scan visits every matching record of sources, in an order that is fixed but only roughly that of time.
// Not for use inside a commit.
func (s Snapshot) Scan(ctx context.Context, sources []*Source, q Query, visit func(*record.Record) error) error {
	sieve, err := newSieve(q)
	if err != nil {
		return err
	}
	return s.scan(ctx, sources, sieve, func(int64) bool { return true }, visit)
}

// Search gives the earliest matching records, those without a time last, and tells whether there are more.
func (s Snapshot) Search(ctx context.Context, sources []*Source, q Query, limit int) (found []*record.Record, more bool, err error) {
	if limit < 1 {
		return nil, false, errors.New("the limit must be at least 1")
	}
	sieve, err := newSieve(q)
	if err != nil {
		return nil, false, err
	}
	sieve.earliest = min(limit, math.MaxInt-1) + 1
	trim := func() {
		slices.SortStableFunc(found, byTime)
		if len(found) > limit {
			found, more = found[:limit], true
			sieve.cutoff = when(found[limit-1])
		}
	}
	err = s.scan(ctx, sources, sieve, func(first int64) bool {
		if len(found) > limit {
			trim()
		}
		return !more || first <= sieve.cutoff.Unix()
	}, func(r *record.Record) error {
		found = append(found, r)
		return nil
	})
	trim()
	return found, more, err
}
