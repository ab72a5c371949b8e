package source

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/format/cell"
)

// An export may name neither its host nor its zone. They then come from what lies beside it, or from the examiner.

const namedByFolder = "its exports name no host, so they are credited to the host that their folder is named after, as are those beside it"

// isHostless tells an export of events in local time that names no computer, as Event Viewer's CSV is.
func (c *candidate) isHostless() bool {
	return c.names.Clock != nil && c.names.Latest == "" && len(c.names.Several) == 0
}

// nameByFolders takes folders side by side, each with exports that name no host, for one folder a host.
func (n *hostNamer) nameByFolders(loose []*naming) {
	byParent := map[string][]*Collection{}
	for _, one := range loose {
		if one.NamesNoHost() && slices.ContainsFunc(one.group, (*candidate).isHostless) {
			parent := path.Dir(one.Place())
			byParent[parent] = append(byParent[parent], one.Collection)
		}
	}
	for _, folders := range byParent {
		if len(folders) < 2 {
			continue
		}
		for _, c := range folders {
			c.Host, c.Unnamed, c.Notes = cmp.Or(n.find(c.Host), c.Host), false, append(c.Notes, namedByFolder)
		}
	}
}

// NamesNoHost reports whether only its place tells whose a collection is.
func (c *Collection) NamesNoHost() bool {
	return c.Unnamed && len(c.Hosts) == 0 || slices.Contains(c.Notes, namedByFolder)
}

// shareClock gives what one export shows of its clock to the others of its kind in the same folder, which were saved with it.
func shareClock(sources []*Source) {
	var exports []*Source
	for _, s := range sources {
		if s.Clock != nil {
			exports = append(exports, s)
		}
	}
	for _, s := range exports {
		var model *Source
		var order cell.Order
		agree := true
		for _, other := range exports {
			if other.Artifact != s.Artifact || other.Host != s.Host || path.Dir(other.Inner) != path.Dir(s.Inner) {
				continue
			}
			order |= other.Clock.Order
			if other.Clock.Shifts != nil && other.Clock.Beside == "" {
				model = cmp.Or(model, other)
				agree = agree && other.Clock.String() == model.Clock.String()
			}
		}
		s.Clock.Order = cmp.Or(s.Clock.Order, order)
		if s.Clock.IsUnknown() && model != nil && agree {
			s.Clock.Shifts, s.Clock.Beside = model.Clock.Shifts, path.Base(model.Inner)
		}
	}
}

// applyZoneToExports gives the examiner's zone to the exports whose times are local, and says which of them show otherwise.
func (inventory *Inventory) applyZoneToExports(name string, zone *time.Location) (notes []string) {
	var refused []*Source
	for _, s := range inventory.Sources {
		if s.Clock == nil {
			continue
		}
		if s.Clock.Beside != "" {
			s.Clock.Shifts, s.Clock.Beside = nil, ""
		}
		if s.Clock.Allows(zone) {
			s.Clock.Zone = name
		} else {
			refused = append(refused, s)
		}
	}
	if len(refused) > 0 {
		notes = append(notes, fmt.Sprintf("--zone was not applied to %s: %s", FirstOf(refused), refused[0].Clock))
	}
	return notes
}

// Unsaid tells the examiner which exports name no zone or no host, and what was assumed in their place.
func (inventory *Inventory) Unsaid() (notes []string) {
	var zoneless, borrowed []*Source
	for _, s := range inventory.Sources {
		if s.Clock.IsUnknown() && s.Clock.Host == nil {
			zoneless = append(zoneless, s)
		} else if s.Clock.IsUnknown() || s.Clock != nil && s.Clock.Beside != "" {
			borrowed = append(borrowed, s)
		}
	}
	if len(zoneless) > 0 {
		notes = append(notes, fmt.Sprintf("no time zone is named in %s, so UTC was assumed; --zone ZONE gives it", FirstOf(zoneless)))
	}
	if len(borrowed) > 0 {
		notes = append(notes, fmt.Sprintf("no time zone is named in %s, so %s; --zone ZONE gives another", FirstOf(borrowed),
			borrowed[0].Clock))
	}
	var labels []string
	for _, c := range inventory.Collections {
		isExport := func(s *Source) bool { return s.Clock != nil && s.isIn(c) }
		if !c.Volume && c.NamesNoHost() && slices.ContainsFunc(inventory.Sources, isExport) {
			labels = append(labels, c.Host)
		}
	}
	if len(labels) > 0 {
		notes = append(notes, fmt.Sprintf("some exports name no host, so they go by their folder: %s; --host NAME gives it",
			words.List(labels, 3)))
	}
	return append(notes, inventory.assumed...)
}

// FirstOf names the first of some sources, and counts the rest.
func FirstOf(sources []*Source) string {
	if len(sources) == 1 {
		return sources[0].Place()
	}
	return fmt.Sprintf("%s (and %d more)", sources[0].Place(), len(sources)-1)
}

func (s *Source) isIn(c *Collection) bool { return s.Root == c.Root && s.Collection == c.Name }

// HasSources reports whether any of a collection's files is read.
func (inventory *Inventory) HasSources(c *Collection) bool {
	return slices.ContainsFunc(inventory.Sources, func(s *Source) bool { return s.isIn(c) })
}

// Credit gives a collection and its sources to another host, and notes why.
func (inventory *Inventory) Credit(c *Collection, host, why string) {
	for _, s := range inventory.Sources {
		if !s.isIn(c) {
			continue
		}
		if s.Host == c.Host {
			s.Host = host
		}
		for name, owner := range s.Aliases {
			if owner == c.Host {
				s.Aliases[name] = host
			}
		}
	}
	if own := strings.TrimSuffix(c.Host, " ("+c.Place()+")"); !c.NamesNoHost() && !c.Unnamed && !strings.EqualFold(own, host) {
		c.Aliases = append(c.Aliases, own)
	}
	c.Aliases = slices.DeleteFunc(c.Aliases, func(name string) bool { return strings.EqualFold(name, host) })
	// What the evidence could not tell about its machine no longer holds.
	undecided := append(c.IdentityNotes(), namedByFolder)
	c.Notes = append(slices.DeleteFunc(c.Notes, func(note string) bool { return slices.Contains(undecided, note) }), why)
	c.Host, c.Unnamed = host, false
}
