package triage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// A host that arrives in parts may not show that they belong together: Prefetch names no host, and a name alone may be a clone's.
// Then the examiner says so with --host, and the collection keeps a note of it.

// creditHosts gives this run's collections the host that the examiner names, or named when the case took them in.
func (r *run) creditHosts() error {
	inventory, earlier := r.intake.inventory, map[string]*source.Collection{}
	for _, c := range r.intake.known {
		earlier[c.Place()] = c
	}
	var host *casefile.Host
	// With memory in the run, the name is for that alone.
	if r.Memory.Host != "" && !slices.ContainsFunc(inventory.Sources, isMemory) {
		var err error
		if host, err = r.hostNamed(r.Memory.Host); err != nil {
			return err
		}
	}
	for _, c := range inventory.Collections {
		switch stored := earlier[c.Place()]; {
		case stored != nil && slices.Contains(stored.Notes, source.NamedByExaminer):
			inventory.Credit(c, stored.Host, source.NamedByExaminer)
		case stored != nil && !stored.Unnamed && c.Unnamed && len(c.Hosts) == 0 && !slices.ContainsFunc(inventory.Sources, isMemory):
			// Files are given one by one, and others in their folder have named the host.
			c.Aliases = stored.Aliases
			inventory.Credit(c, stored.Host,
				"loose files that name no host are credited to "+stored.Host+", the one host that this folder names")
		case host == nil || c.Host == host.Name && !c.Unnamed || !inventory.HasSources(c):
		case stored != nil && stored.Host != host.Name:
			r.sayOfHosts("%s was not credited to %s, since the case already has it under %s; only a new case can change that", c.Place(),
				host.Name, stored.Host)
		case stored == nil && r.mayBeFrom(c, host):
			inventory.Credit(c, host.Name, source.NamedByExaminer)
		case stored == nil:
			r.sayOfHosts("%s was not credited to %s, since its files name %s", c.Place(), host.Name,
				cmp.Or(strings.Join(c.Hosts, ", "), c.Host))
		}
		if c.Volume && c.Unnamed && earlier[c.Place()] == nil && len(earlier)+len(inventory.Collections) > 1 && inventory.HasSources(c) {
			r.sayOfHosts("nothing in %s names its host, so it counts as a host of its own; "+
				"--host NAME credits evidence to another as it is added", c.Place())
		}
	}
	return nil
}

func (r *run) sayOfHosts(format string, arguments ...any) {
	r.hostNotes = append(r.hostNotes, fmt.Sprintf(format, arguments...))
}

// asNamed has a volume that only the examiner has named pass for loose files, so that its logs can join it by name.
func asNamed(known []*source.Collection) []*source.Collection {
	known = slices.Clone(known)
	for i, c := range known {
		if slices.Contains(c.Notes, source.NamedByExaminer) && c.Identity != nil && len(c.Identity.Names) == 0 {
			known[i] = &source.Collection{Root: c.Root, Name: c.Name, Host: c.Host}
		}
	}
	return known
}

// hostNamed finds a host in the case or in this run, or else makes one.
func (r *run) hostNamed(name string) (*casefile.Host, error) {
	coverage := &casefile.Coverage{}
	if r.c != nil {
		snapshot, err := r.c.Snapshot()
		if err == nil {
			coverage, err = snapshot.Coverage()
		}
		if err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(coverage.Hosts, func(h *casefile.Host) bool { return h.Answers(name) }) {
		return coverage.Host(name)
	}
	for _, c := range r.intake.inventory.Collections {
		if host := (&casefile.Host{Name: c.Host, Aliases: c.Aliases}); !c.Unnamed && host.Answers(name) {
			return host, nil
		}
	}
	return &casefile.Host{Name: name}, nil
}

// mayBeFrom is false for a collection whose own files name another host.
func (r *run) mayBeFrom(c *source.Collection, host *casefile.Host) bool {
	if c.Unnamed || c.NamesNoHost() {
		return c.NamesNoHost()
	}
	if c.Identity != nil && slices.ContainsFunc(c.Identity.Names, host.Answers) {
		return true
	}
	// A host that the case knows only by its folder may turn out to be any one machine.
	return len(host.Collections) > 0 && !slices.ContainsFunc(host.Collections, func(own *source.Collection) bool { return !own.Unnamed }) &&
		!slices.ContainsFunc(r.intake.inventory.Collections, func(other *source.Collection) bool {
			return !other.Unnamed && other.Host != c.Host && other.Host != host.Name
		})
}

// recallGiven has a run that repeats another go by the same word of the examiner. It names the flags that now differ.
func (r *run) recallGiven() (changed []string, err error) {
	var earlier source.Given
	if r.c != nil {
		snapshot, err := r.c.Snapshot()
		if err == nil {
			earlier, err = snapshot.GivenFor(r.record.Paths)
		}
		if err != nil {
			return nil, err
		}
	}
	given := r.Given.Or(earlier)
	differs := map[string]bool{
		"--zone": given.Zone != earlier.Zone, "--year": given.Year != earlier.Year, "--code-page": given.CodePage != earlier.CodePage,
	}
	r.record.Given = given
	return slice.Filter(slices.Sorted(maps.Keys(differs)), func(flag string) bool { return differs[flag] }), nil
}

// applyGiven applies the examiner's word, except to the files that the case has already read.
func (r *run) applyGiven(changed []string) error {
	inventory := r.intake.inventory
	r.hostNotes = append(r.hostNotes, inventory.Apply(r.record.Given)...)
	var kept []*source.Source
	if r.c != nil {
		snapshot, err := r.c.Snapshot()
		if err != nil {
			return err
		}
		stored, err := snapshot.Sources()
		if err != nil {
			return err
		}
		byID := map[string]*casefile.Source{}
		for _, s := range stored {
			byID[s.ID] = s
		}
		for _, s := range inventory.Sources {
			if read := byID[s.ID]; read != nil {
				s.Locale, s.Clock, kept = read.Locale, read.Clock, append(kept, s)
			}
		}
	}
	if len(kept) > 0 && len(changed) > 0 {
		r.sayOfHosts("%s was not applied to %s: the case has it already, and only a new case can change how it is read",
			strings.Join(changed, " or "), source.FirstOf(kept))
	}
	r.hostNotes = append(r.hostNotes, inventory.Unsaid()...)
	return nil
}
