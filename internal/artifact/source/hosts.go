package source

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// hostNamer gives each collection its host. Two volumes share one only where their Identity shows
// that they are from one machine: under the same computer name they may be clones.
type hostNamer struct {
	opener   *evidence.Opener
	machines []*machine
	known    map[string]*machine // by Collection.Place
	taken    map[string]bool     // by a volume
	spellings
	labels map[string]bool   // of loose files that name no host
	stored map[string]string // a case's labels, by Collection.Place
	// modules gives the host of each folder of KAPE module output.
	modules map[string]string
}

// naming is one collection while its host is worked out.
type naming struct {
	*Collection
	group      []*candidate
	statements []artifact.HostNames // newest first
	// aliases maps the names in its records to their hosts. mine holds those of a volume's own machine.
	aliases map[string]string
	mine    map[string]bool
	at      time.Time // when a volume last bore its name
	machine *machine
}

// nameHosts sets each collection's host, and returns the aliases for its sources.
// known is the collections of a case, whose hosts keep their names.
func nameHosts(
	opener *evidence.Opener, known, collections []*Collection, groups [][]*candidate,
) (aliases []map[string]string, hosts spellings) {
	n := &hostNamer{
		opener: opener, known: map[string]*machine{}, taken: map[string]bool{}, labels: map[string]bool{}, modules: map[string]string{},
		spellings: spellings{map[string]string{}, map[string][]string{}}, stored: map[string]string{},
	}
	n.recall(known)
	var volumes, loose []*naming
	for i, c := range collections {
		one := n.begin(c, groups[i])
		if aliases = append(aliases, one.aliases); c.Volume {
			volumes = append(volumes, one)
		} else {
			loose = append(loose, one)
		}
	}
	n.findMachines(volumes)
	for _, one := range volumes {
		n.nameVolume(one)
	}
	for _, withDomain := range []bool{true, false} { // the fuller spelling names the host
		for _, one := range loose {
			for _, name := range slices.Sorted(maps.Values(one.aliases)) {
				if strings.Contains(name, ".") == withDomain {
					n.add(name, cmp.Or(n.find(name), name))
				}
			}
		}
	}
	for _, one := range loose {
		n.nameLoose(one)
	}
	for _, one := range loose {
		one.joinVolume(volumes)
	}
	n.nameByFolders(loose)
	n.nameWebServers(loose)
	return aliases, n.spellings
}

func (n *hostNamer) recall(known []*Collection) {
	byHost := map[string]*machine{}
	for _, c := range known {
		if c.Unnamed {
			n.stored[c.Place()] = c.Host
		} else {
			n.add(c.Host, c.Host)
		}
		for _, host := range c.Hosts {
			n.add(host, host)
		}
		if !c.Volume {
			continue
		}
		if byHost[c.Host] == nil {
			byHost[c.Host] = &machine{host: c.Host, named: true}
			n.machines = append(n.machines, byHost[c.Host])
		}
		m := byHost[c.Host]
		m.volumes, n.known[c.Place()], n.taken[strings.ToLower(c.Host)] = append(m.volumes, &volume{Collection: c}), m, true
	}
}

func (n *hostNamer) begin(c *Collection, group []*candidate) *naming {
	one := &naming{Collection: c, group: group}
	for _, file := range group {
		if file.names.Latest != "" {
			one.statements = append(one.statements, file.names)
		}
		if !c.Volume { // a table that lies on a volume says nothing of that volume's host
			for _, name := range file.names.Several {
				one.statements = append(one.statements, artifact.HostNames{Latest: name})
			}
		}
	}
	// On a tie the name with a domain wins over the short one.
	slices.SortStableFunc(one.statements, func(a, b artifact.HostNames) int {
		return cmp.Or(b.At.Compare(a.At), len(b.Latest)-len(a.Latest))
	})
	one.aliases = followRenames(one.statements)
	for _, name := range one.aliases {
		n.expect(name)
	}
	return one
}

func (n *hostNamer) nameLoose(one *naming) {
	c := one.Collection
	for name, latest := range one.aliases {
		one.aliases[name] = n.find(latest)
	}
	hosts := slices.Compact(slices.Sorted(maps.Values(one.aliases)))
	if n.joinModules(c, hosts) {
		return
	}
	if len(hosts) != 1 {
		c.Hosts = hosts
		n.label(c)
		return
	}
	c.Host, c.Aliases = hosts[0], otherNames(one.statements, one.aliases, hosts[0])
	namesNone := func(file *candidate) bool {
		return file.parser != nil && file.names.Latest == "" && len(file.names.Several) == 0
	}
	if slices.ContainsFunc(one.group, namesNone) {
		c.Notes = append(c.Notes, fmt.Sprintf("loose files that name no host are credited to %s, the one host that this folder names",
			c.Host))
	}
}

// joinModules credits the folders into which KAPE's modules sort one host's tables to the host that EventLogs, the first of them, names.
func (n *hostNamer) joinModules(c *Collection, hosts []string) bool {
	parent, folder := path.Split(c.Place())
	if folder == "EventLogs" && len(hosts) == 1 {
		n.modules[parent] = hosts[0]
	}
	if len(hosts) > 0 || c.Host != "" || n.modules[parent] == "" || folder != "FileSystem" && folder != "ProgramExecution" {
		return false
	}
	c.Host = n.modules[parent]
	c.Notes = append(c.Notes, fmt.Sprintf("its files are credited to %s, the one host that KAPE's EventLogs folder beside it names",
		c.Host))
	return true
}

// moduleFolders is where KAPE's modules put their tables.
var moduleFolders = []string{"EventLogs", "FileSystem", "ProgramExecution", "FileFolderAccess", "FileDeletion", "Registry"}

// joinVolume credits other tools' tables that name no host to the one host whose drives they lie beside.
// KAPE's modules write up to two folders away.
func (one *naming) joinVolume(volumes []*naming) {
	isTable := func(file *candidate) bool { return file.parser != nil && file.parser.Imported }
	isOriginal := func(file *candidate) bool { return file.parser != nil && !file.parser.Imported }
	if !one.NamesNoHost() || !slices.ContainsFunc(one.group, isTable) || slices.ContainsFunc(one.group, isOriginal) {
		return
	}
	folder, reach := strings.TrimSuffix(one.Place(), "/"+evidence.LooseFiles), 0
	if slices.Contains(moduleFolders, path.Base(folder)) {
		reach = 2
	}
	for up := 0; up <= reach && folder != "."; up, folder = up+1, path.Dir(folder) {
		near := slice.Filter(volumes, func(v *naming) bool {
			return v.Place() == folder || up > 0 && strings.HasPrefix(v.Place(), folder+"/")
		})
		if len(near) == 0 {
			continue
		}
		if !slices.ContainsFunc(near, func(v *naming) bool { return v.Host != near[0].Host }) {
			one.Host, one.Unnamed = near[0].Host, false
			one.Notes = append(one.Notes, fmt.Sprintf("its tables name no host, and are credited to %s, whose drives they lie beside", one.Host))
		}
		return
	}
}

// Windows names these folders, in this letter case, and the same on every host.
var windowsFolders = []string{
	"Windows Defender", "Quarantine", "Entries", "Service", "DetectionHistory", "Support",
	"Prefetch", "Recent", "AutomaticDestinations", "CustomDestinations", "Tasks", "PSReadLine", "PSReadline", "Repository", "$Extend",
}

// label names loose files after their folder, in full if that alone would merge two folders. A case keeps the labels that it has.
func (n *hostNamer) label(c *Collection) {
	if c.Unnamed = c.Host == ""; !c.Unnamed {
		return
	}
	if c.Host = path.Base(c.Place()); n.labels[strings.ToLower(c.Host)] || c.Host == evidence.LooseFiles {
		c.Host = c.Place()
	}
	if slices.Contains(windowsFolders, path.Base(c.Place())) {
		c.Host = cmp.Or(n.stored[c.Place()], "the unnamed host ("+c.Place()+")")
	}
	n.labels[strings.ToLower(c.Host)] = true
}

// followRenames maps every name to the latest name of its host.
func followRenames(newestFirst []artifact.HostNames) map[string]string {
	successor := map[string]string{}
	for _, s := range newestFirst {
		for _, earlier := range s.Earlier {
			key := strings.ToLower(earlier)
			if other, known := successor[key]; known && other != s.Latest && !renamedTo(newestFirst, s.Latest, other) {
				successor[key] = "" // two hosts were cloned from one image, so the name belongs to neither
			} else if !known && !strings.EqualFold(earlier, s.Latest) {
				successor[key] = s.Latest
			}
		}
	}
	aliases := map[string]string{}
	for _, s := range newestFirst {
		latest := s.Latest
		for steps := 0; successor[strings.ToLower(latest)] != "" && aliases[strings.ToLower(latest)] == "" &&
			steps < len(successor); steps++ {
			latest = successor[strings.ToLower(latest)]
		}
		latest = cmp.Or(aliases[strings.ToLower(latest)], latest)
		for _, name := range append([]string{s.Latest}, s.Earlier...) {
			if next, renamed := successor[strings.ToLower(name)]; aliases[strings.ToLower(name)] == "" && (!renamed || next != "") {
				aliases[strings.ToLower(name)] = latest
			}
		}
	}
	return aliases
}

func renamedTo(statements []artifact.HostNames, from, to string) bool {
	return slices.ContainsFunc(statements, func(s artifact.HostNames) bool {
		return strings.EqualFold(s.Latest, to) && (strings.EqualFold(from, to) || slices.Contains(s.Earlier, from))
	})
}

// ownName sets the host that a volume's own files give it, and returns the short forms of its names, the latest first.
func (one *naming) ownName() (names []string) {
	c, aliases := one.Collection, one.aliases
	own := slice.Filter(one.statements, func(s artifact.HostNames) bool { return s.Own })
	if len(own) == 0 && len(slices.Compact(slices.Sorted(maps.Values(aliases)))) == 1 {
		own = one.statements
	}
	if len(own) > 0 {
		c.Host, one.at = cmp.Or(aliases[strings.ToLower(own[0].Latest)], own[0].Latest), own[0].At
	}
	for _, s := range own { // the registry keeps the short form of the name that the logs give in full
		if shortName(s.Latest) == strings.ToLower(c.Host) && len(s.Latest) > len(c.Host) {
			c.Host = s.Latest
		}
	}
	if c.Unnamed = c.Host == ""; c.Unnamed {
		c.Host = path.Base(c.Place())
	} else {
		names = []string{shortName(c.Host)}
	}
	one.mine = map[string]bool{strings.ToLower(c.Host): true, shortName(c.Host): true}
	for _, s := range own {
		for _, name := range append([]string{s.Latest}, s.Earlier...) {
			if one.mine[strings.ToLower(name)] = true; !slices.Contains(names, shortName(name)) {
				names = append(names, shortName(name))
			}
		}
	}
	return names
}

// findMachines takes the newest volumes first, so that a machine that was renamed between two collections gets its latest name.
func (n *hostNamer) findMachines(all []*naming) {
	volumes := map[*naming]*volume{}
	for _, one := range all {
		volumes[one] = &volume{Collection: one.Collection}
		volumes[one].identify(one.group, one.ownName())
		if one.machine = n.known[one.Place()]; one.machine != nil {
			members := one.machine.volumes
			i := slices.IndexFunc(members, func(v *volume) bool { return v.Place() == one.Place() })
			one.Notes, members[i] = append(one.Notes, members[i].IdentityNotes()...), volumes[one]
		}
	}
	for _, one := range slices.SortedStableFunc(slices.Values(all), func(a, b *naming) int { return b.at.Compare(a.at) }) {
		if one.machine == nil {
			one.machine = volumes[one].join(n.opener, n.machines)
		}
		if one.machine == nil {
			one.machine = &machine{host: one.Host, volumes: []*volume{volumes[one]}}
			n.machines = append(n.machines, one.machine)
		}
	}
}

// The notes on a collection's identity.
const (
	sameMachine = "it is from the same machine as"
	keptApart   = "the two are kept apart"
	// NamedByExaminer marks a collection whose host rests on the examiner's word, and not on its files.
	NamedByExaminer = "the examiner named its host, with --host"
)

// IdentityNotes gives the notes that say why a collection is, or is not, from the same machine as another.
func (c *Collection) IdentityNotes() []string {
	return slice.Filter(c.Notes, func(note string) bool {
		return strings.HasPrefix(note, sameMachine) || strings.HasSuffix(note, keptApart) || note == NamedByExaminer
	})
}

func (n *hostNamer) nameVolume(one *naming) {
	c, m, own := one.Collection, one.machine, one.Host
	if !m.named {
		if loose := n.find(m.host); loose != "" && !c.Unnamed && !n.taken[strings.ToLower(loose)] {
			m.host = loose // the case has loose files of this host
		} else if n.taken[strings.ToLower(m.host)] {
			c.Notes = append(c.Notes, fmt.Sprintf("another collection is also from a host named %s; %s", m.host, keptApart))
			m.host = fmt.Sprintf("%s (%s)", m.host, c.Place())
		}
		m.named, n.taken[strings.ToLower(m.host)] = true, true
	}
	if c.Host = m.host; !c.Unnamed {
		n.add(own, c.Host)
	}
	for name, latest := range one.aliases {
		if one.mine[strings.ToLower(latest)] {
			one.aliases[name] = c.Host
		}
	}
	for name := range one.mine {
		one.aliases[name] = c.Host
	}
	c.Aliases = otherNames(one.statements, one.aliases, c.Host)
}

func otherNames(statements []artifact.HostNames, aliases map[string]string, host string) (names []string) {
	for _, s := range statements {
		for _, name := range append([]string{s.Latest}, s.Earlier...) {
			if aliases[strings.ToLower(name)] == host && !strings.EqualFold(name, host) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
