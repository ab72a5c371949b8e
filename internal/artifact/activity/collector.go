package activity

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Collector gathers a summary as records go by. The zero value is ready.
type Collector struct {
	traces map[LogonPair]*Trace
	pairs  map[LogonType]int
	items  map[Item]Item // by the item without its locator
	clock  []ClockChange

	sightings int
	// crowding counts how often every trace has had to give up half of its room.
	crowding int
	dropped  int64
	events   artifact.EventReader
}

func (c *Collector) prepare() {
	if c.traces == nil {
		c.traces, c.pairs, c.items = map[LogonPair]*Trace{}, map[LogonType]int{}, map[Item]Item{}
	}
}

// clip bounds a text from the evidence, and lets go of the longer one.
func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(strings.Clone(text[:maxText]), "") + "…"
}

func (c *Collector) note(r *record.Record, pair LogonPair) {
	if !record.Plausible(r.Time) {
		return
	}
	pair.Host, pair.Account, pair.Peer = r.Host, clip(pair.Account), clip(pair.Peer)
	c.addTrace(Trace{LogonPair: pair, Count: 1, Last: r.Time, Seen: []Sighting{{r.Time, r.Place()}}})
}

func (c *Collector) addTrace(more Trace) {
	c.prepare()
	t := c.traces[more.LogonPair]
	if t == nil {
		if c.pairs[more.Type] >= maxPairsOfType {
			c.dropped += more.Count
			return
		}
		t = &Trace{LogonPair: more.LogonPair}
		c.traces[t.LogonPair] = t
		c.pairs[t.Type]++
	}
	t.Count += more.Count
	t.Step = max(t.Step, more.Step)
	if more.Last.After(t.Last) {
		t.Last = more.Last
	}
	t.Seen = append(t.Seen, more.Seen...)
	c.sightings += len(more.Seen)
	if len(t.Seen) > 2*c.room(t) {
		c.thin(t)
	}
	if c.sightings > 3*maxSightings {
		c.thinAll()
	}
}

func (c *Collector) room(t *Trace) int { return max(2, t.Type.room()>>c.crowding) }

func (c *Collector) thin(t *Trace) {
	c.sightings -= len(t.Seen)
	t.thin(c.room(t))
	c.sightings += len(t.Seen)
}

func (c *Collector) thinAll() {
	for ; ; c.crowding++ {
		for _, t := range c.traces {
			c.thin(t)
		}
		if c.sightings <= max(maxSightings, 2*len(c.traces)) {
			return
		}
	}
}

func (c *Collector) install(r *record.Record, kind, name, value string) {
	if name != "" {
		c.addItem(Item{r.Host, kind, clip(name), clip(value), r.Place()})
	}
}

func (c *Collector) addItem(item Item) {
	c.prepare()
	key := item
	key.Locator = ""
	if key.Kind == Hash {
		key.Value = ""
	}
	if _, known := c.items[key]; !known && len(c.items) < maxItems {
		c.items[key] = item
	} else if !known {
		c.dropped++
	}
}

func (c *Collector) addClockChange(change ClockChange) {
	if len(c.clock) < maxClockChanges {
		c.clock = append(c.clock, change)
	} else {
		c.dropped++
	}
}

// Merge adds what another collector gathered from later in the same source.
func (c *Collector) Merge(other *Collector) {
	// In order, so that the same records are dropped at a limit on every run.
	for _, t := range other.sortedTraces() {
		c.addTrace(*t)
	}
	for _, item := range other.sortedItems() {
		c.addItem(item)
	}
	for _, change := range other.clock {
		c.addClockChange(change)
	}
	c.dropped += other.dropped
}

func (c *Collector) sortedTraces() []*Trace {
	return slices.SortedFunc(maps.Values(c.traces), func(a, b *Trace) int { return a.Compare(b.LogonPair) })
}

func (c *Collector) sortedItems() []Item {
	return slices.SortedFunc(maps.Values(c.items), func(a, b Item) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
	})
}

// Summary gives what has been gathered.
func (c *Collector) Summary() *Summary {
	c.thinAll()
	return &Summary{Traces: c.sortedTraces(), Items: c.sortedItems(), Clock: c.clock, Dropped: c.dropped}
}
