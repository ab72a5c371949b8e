package source

import (
	"maps"
	"slices"
	"strings"
)

// spellings gives one host to the ways in which its name is written: in any letter case, with its domain or without.
type spellings struct {
	hosts map[string]string // by a name in lower case
	// domains lists, for each short name, the names with a domain that begin with it.
	domains map[string][]string
}

func shortName(name string) string {
	short, _, _ := strings.Cut(strings.ToLower(name), ".")
	return short
}

// expect notes a name before any is looked up, so that a short name is known to be ambiguous in time.
func (s spellings) expect(name string) {
	if lower, short := strings.ToLower(name), shortName(name); lower != short && !slices.Contains(s.domains[short], lower) {
		s.domains[short] = append(s.domains[short], lower)
	}
}

// add makes name a spelling of host, unless it is another's already.
func (s spellings) add(name, host string) {
	if s.expect(name); s.hosts[strings.ToLower(name)] == "" {
		s.hosts[strings.ToLower(name)] = host
	}
}

// find gives the host that is written so, or "".
func (s spellings) find(name string) string {
	short := shortName(name)
	if host := s.hosts[strings.ToLower(name)]; host != "" || len(s.domains[short]) != 1 {
		return host
	}
	if strings.EqualFold(name, short) {
		return s.hosts[s.domains[short][0]]
	}
	return s.hosts[short]
}

// beside adds every known spelling to a collection's own aliases, for a log that holds the events of many hosts.
func (s spellings) beside(own map[string]string) map[string]string {
	all := maps.Clone(s.hosts)
	for short := range s.domains {
		if host := s.find(short); host != "" {
			all[short] = host
		}
	}
	maps.Copy(all, own)
	return all
}
