package incident

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/query/linking"
)

// Deletion is the record in which a service or a start-up value went from the registry.
// It is no step, since a defender or Windows itself may have done it.
type Deletion struct {
	Record string    `json:"record"`
	Time   time.Time `json:"time"`
}

// change is a step, or an event that may bear on one.
type change interface {
	Is(actions ...event.Action) bool
	Get(field event.Field) string
}

// SetsAutostart reports whether a change makes something start by itself. Auditing tells of a start-up value as of any other.
func SetsAutostart(c change) bool {
	hasData := c.Is(event.RegistrySet) && c.Get(event.RegistryData) != ""
	return c.Is(event.AutostartSet) || hasData && artifact.IsAutostart(c.Get(event.RegistryPath))
}

func isSetup(c change) bool { return c.Is(event.ServiceInstalled) || SetsAutostart(c) }

// noteDeletions marks the steps that set up what was then deleted, and not set up again.
func (t *tracer) noteDeletions() error {
	steps := slice.Filter(t.hostile(), func(n *node) bool { return isSetup(n) && entryOf(n) != "" })
	for _, own := range slice.Groups(steps, func(n *node) string { return n.Host }) {
		deleted, set, err := t.lastChanges(own)
		if err != nil {
			return err
		}
		for _, n := range own {
			entry := entryOf(n)
			last := deleted[entry]
			if ofKey := deleted[keyOf(entry)]; ofKey.Time.After(last.Time) {
				last = ofKey
			}
			if !last.Time.After(set[entry]) || !last.Time.After(n.Time) {
				continue
			}
			r, err := t.gate.Record(t.ctx, last.Record)
			if err != nil {
				return err
			}
			if artifact.DeletesFromRegistry(r) && mainEvent(r, event.RegistryChanged).Time().Equal(last.Time) {
				n.Deleted = &last
			}
		}
	}
	return nil
}

// lastChanges searches a host's records for what its steps set up, since changes to the registry are too many to hold.
func (t *tracer) lastChanges(steps []*node) (deleted map[string]Deletion, set map[string]time.Time, err error) {
	deleted, set = map[string]Deletion{}, map[string]time.Time{}
	wanted, texts := map[string]bool{}, map[string]bool{}
	for _, n := range steps {
		entry := entryOf(n)
		wanted[entry], wanted[keyOf(entry)] = true, true
		texts[linking.RegistryValue(keyOf(entry)).Name] = true // exports spell the root otherwise
	}
	q := casefile.Query{Host: steps[0].Host, AnyOf: slices.Sorted(maps.Keys(texts))}
	sources := t.gate.Coverage().SourcesFor(q.Host)
	actions := []event.Action{event.ServiceInstalled, event.AutostartSet, event.RegistrySet, event.RegistryChanged}
	err = query.Scan(t.ctx, t.gate.Snapshot(), sources, q, actions, func(e event.Event) error {
		switch entry := entryOf(e); {
		case !wanted[entry] || !e.Succeeded():
		case isSetup(e) && e.Time().After(set[entry]):
			set[entry] = e.Time()
		case artifact.DeletesFromRegistry(e.Record) && e.Time().After(deleted[entry].Time):
			deleted[entry] = Deletion{e.Record.ID(), e.Time()}
		}
		return nil
	})
	return deleted, set, err
}

// The other control sets are spare copies, which Windows itself deletes.
var liveService = regexp.MustCompile(`\\(?:currentcontrolset|controlset001)\\services\\([^\\]+)(.*)`)

// Auditing spells the roots as the kernel does, and Sysmon on the same host does not.
var kernelRoots = strings.NewReplacer(`\registry\machine\`, `hklm\`, `\registry\user\`, `hku\`)

// entryOf names what an event set up or deleted: a service by its name, and any other by its path, whose root tells users apart.
func entryOf(c change) string {
	if c.Is(event.ServiceInstalled) {
		return strings.ToLower(c.Get(event.Name))
	}
	path := kernelRoots.Replace(strings.ToLower(c.Get(event.RegistryPath)))
	// A service outlasts the deletion of a part of its key.
	if match := liveService.FindStringSubmatch(path); match != nil && (SetsAutostart(c) || match[2] == "") {
		return match[1]
	}
	return path
}

// keyOf gives the key with which an entry goes. A service is its own.
func keyOf(entry string) string {
	return cmp.Or(entry[:max(strings.LastIndexByte(entry, '\\'), 0)], entry)
}
