package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/query/ioc"
)

// target gathers what is found of one indicator.
type target struct {
	Result
	matcher *ioc.Matcher
	shown   int

	mu    sync.Mutex
	hosts map[string]*hostFinds
}

type hostFinds struct {
	Tally
	earliest []sighted // in order
	// counted holds the likenesses of the records, on a host that was collected more than once.
	counted map[identity]bool
}

type sighted struct {
	Sighting
	identity identity
}

// identity is equal for a record and its copy in another collection. What lingers in slack counts apart, as it does in one collection.
type identity struct {
	digest    uint64
	recovered bool
}

func targetsOf(indicators []ioc.Indicator, shown int) (targets []*target) {
	for _, i := range indicators {
		targets = append(targets,
			&target{Result: Result{Indicator: i}, matcher: i.Matcher(), shown: max(shown, 1), hosts: map[string]*hostFinds{}})
	}
	return targets
}

func search(ctx context.Context, snapshot casefile.Snapshot, coverage *casefile.Coverage, targets []*target) error {
	collectedAgain := map[string]bool{}
	for _, h := range coverage.Hosts {
		collectedAgain[h.Name] = slices.ContainsFunc(h.Sources, func(s *casefile.Source) bool {
			return s.Root != h.Sources[0].Root || s.Collection != h.Sources[0].Collection
		})
	}
	owners := map[string][]int{}
	for i, t := range targets {
		for _, needle := range t.matcher.Needles() {
			owners[needle] = append(owners[needle], i)
		}
	}
	needles := slices.Sorted(maps.Keys(owners))
	return snapshot.Candidates(ctx, coverage.Sources, needles, func(found casefile.Candidate) (err error) {
		slices.Sort(found.Needles)
		var candidates []int
		for _, n := range slices.Compact(found.Needles) {
			candidates = append(candidates, owners[needles[n]]...)
		}
		slices.Sort(candidates)
		// A registry value is spelt by two fields.
		if slices.ContainsFunc(candidates, func(i int) bool { return targets[i].Type == indicator.Registry }) {
			if found.Part, err = found.Whole(); err != nil {
				return err
			}
		}
		values := valuesOf(found.Part)
		for _, i := range slices.Compact(candidates) {
			if v := targets[i].holder(values); v != nil {
				err = cmp.Or(err, targets[i].add(found, v, collectedAgain[found.Part.Host]))
			}
		}
		return err
	})
}

// value is the text of a field, or of one of its items.
type value struct {
	field, text, lower string
	// joined marks a key and a value's name that were put together.
	joined bool
}

func valuesOf(r *record.Record) []value {
	fields := r.Fields
	if r.Lazy != nil {
		fields = record.Collect(r.Lazy)
	}
	values := make([]value, 0, len(fields))
	add := func(field, text string, joined bool) {
		if len(text) >= ioc.MinLength {
			values = append(values, value{field, text, strings.ToLower(text), joined})
		}
	}
	for _, f := range fields {
		add(f.Name, f.Text, false)
		for _, item := range f.Items {
			add(f.Name, item, false)
		}
		for _, pair := range artifact.SplitKeys {
			if f.Name == pair[1] {
				add(pair[0]+", "+pair[1], r.Get(pair[0])+`\`+f.Text, true)
			}
		}
	}
	return values
}

func (t *target) holder(values []value) *value {
	holds := func(v value) bool { return (!v.joined || t.Type == indicator.Registry) && t.matcher.In(v.lower) }
	if i := slices.IndexFunc(values, holds); i >= 0 {
		return &values[i]
	}
	return nil
}

func (t *Tally) widen(other Tally) {
	t.Count += other.Count
	t.Assumed |= other.Assumed
	if byTime(other.First, t.First) < 0 {
		t.First = other.First
	}
	if other.Last.After(t.Last) {
		t.Last = other.Last
	}
}

func timeOf(r *record.Record) time.Time {
	if record.Plausible(r.Time) {
		return r.Time.UTC()
	}
	return time.Time{}
}

func inOrder(a, b Sighting) int { return cmp.Or(byTime(a.Time, b.Time), cmp.Compare(a.ID, b.ID)) }

func (t *target) host(name string) *hostFinds {
	if t.hosts[name] == nil {
		t.hosts[name] = &hostFinds{counted: map[identity]bool{}}
	}
	return t.hosts[name]
}

func (t *target) add(found casefile.Candidate, v *value, mayBeCopy bool) (err error) {
	place := sighted{Sighting: Sighting{ID: found.Part.ID(), Time: timeOf(found.Part)}}
	var r *record.Record
	if mayBeCopy {
		if r, err = found.Whole(); err != nil {
			return err
		}
		place.identity = identity{artifact.Identity(r), r.Recovered}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	h := t.host(found.Part.Host)
	if mayBeCopy && h.counted[place.identity] {
		// Copies come in any order, and the same one must be shown each time.
		twin := slices.IndexFunc(h.earliest, func(s sighted) bool { return s.identity == place.identity })
		if twin >= 0 && inOrder(h.earliest[twin].Sighting, place.Sighting) < 0 {
			return nil
		} else if twin >= 0 {
			h.earliest = slices.Delete(h.earliest, twin, twin+1)
		}
	} else {
		h.widen(Tally{1, place.Time, place.Time, found.Part.Assumed.OfTime()})
		if mayBeCopy {
			h.counted[place.identity] = true
		}
	}
	at, _ := slices.BinarySearchFunc(h.earliest, place, func(a, b sighted) int { return inOrder(a.Sighting, b.Sighting) })
	if at >= t.shown {
		return nil
	}
	if r == nil {
		if r, err = found.Whole(); err != nil {
			return err
		}
	}
	place.Sighting = t.sighting(r, v)
	h.earliest = slices.Insert(h.earliest[:min(len(h.earliest), t.shown-1)], at, place)
	return nil
}

func (t *target) sighting(r *record.Record, v *value) Sighting {
	return Sighting{
		ID: r.ID(), Time: timeOf(r), Host: r.Host, Label: artifact.Label(r), Field: v.field, Excerpt: t.excerpt(v), Recovered: r.Recovered,
		Assumed: r.Assumed.OfTime(),
	}
}

func (t *target) excerpt(v *value) string {
	const before, width = 60, 200
	if screened(v.text) == withheld {
		return withheld
	}
	text := []rune(v.text)
	// Lower case keeps the number of characters, though not of bytes.
	if skipped := utf8.RuneCountInString(v.lower[:t.matcher.Near(v.lower)]) - before; len(text) > width && skipped > 0 {
		return "…" + words.Clip(string(text[skipped:]), width)
	}
	return words.Clip(v.text, width)
}

func (t *target) conclude() Result {
	result := t.Result
	result.Hosts, result.Records = []Host{}, []Sighting{}
	for name, finds := range t.hosts {
		h := Host{Host: name, Tally: finds.Tally}
		result.widen(finds.Tally)
		if len(finds.earliest) > 0 {
			h.Record = finds.earliest[0].ID
		}
		result.Hosts = append(result.Hosts, h)
	}
	slices.SortFunc(result.Hosts, func(a, b Host) int { return cmp.Or(byTime(a.First, b.First), cmp.Compare(a.Host, b.Host)) })
	for rank := 0; rank < t.shown && int64(len(result.Records)) < result.Count; rank++ {
		for _, h := range result.Hosts {
			if earliest := t.hosts[h.Host].earliest; rank < len(earliest) && len(result.Records) < t.shown {
				result.Records = append(result.Records, earliest[rank].Sighting)
			}
		}
	}
	slices.SortFunc(result.Records, inOrder)
	result.Seen = result.Count > 0 || result.FileCount > 0
	return result
}

// reread decodes each record that is shown from the sealed evidence, and finds the indicator in it again.
func reread(ctx context.Context, evidence Evidence, targets []*target, results []Result) error {
	type shown struct {
		*Sighting
		target *target
	}
	var all []shown
	for i, result := range results {
		for n := range result.Records {
			all = append(all, shown{&result.Records[n], targets[i]})
		}
	}
	// In this order each file is opened once.
	slices.SortStableFunc(all, func(a, b shown) int { return cmp.Compare(a.ID, b.ID) })
	for _, s := range all {
		r, err := evidence.Record(ctx, s.ID)
		if errors.Is(err, casefile.ErrMissing) {
			continue
		} else if err != nil {
			return err
		}
		v := s.target.holder(valuesOf(r))
		if v == nil || !timeOf(r).Equal(s.Time) {
			return fmt.Errorf("%w: record %s is not the same in the evidence as in %s; run `daubert verify`", casefile.ErrDamaged, s.ID,
				casefile.StoreName)
		}
		*s.Sighting = s.target.sighting(r, v)
		s.Reread = true
	}
	return nil
}
