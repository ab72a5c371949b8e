package hosts

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// stock counts on which hosts each item is.
type stock struct {
	items map[stockKey]*stocked
	// showing holds the hosts that have any item of a class.
	showing map[string]map[*machine]bool
}

type stockKey struct{ kind, name, value string }

type stocked struct {
	kind, name, value, record string
	on                        big.Int // a bit for each host
	hosts                     int
}

var (
	// varying matches what differs between hosts that have the same thing: ids, profile folders and per-user services' suffixes.
	varying    = regexp.MustCompile(`\{?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\}?|s-1-(5-21|12-1)(-\d+)+`)
	profile    = regexp.MustCompile(`\\users\\[^\\]+\\appdata\\`)
	perUser    = regexp.MustCompile(`_[0-9a-f]{4,8}$`)
	decoration = strings.NewReplacer(`"`, "", `\??\`, "")
)

func common(text string) string {
	text = winpath.Expand(decoration.Replace(strings.ToLower(text)), "c:")
	if strings.Count(text, "-") >= 3 {
		text = varying.ReplaceAllLiteralString(text, "*")
	}
	if strings.Contains(text, `\appdata\`) {
		text = profile.ReplaceAllLiteralString(text, `\users\*\appdata\`)
	}
	return text
}

func keyOf(item activity.Item) stockKey {
	switch item.Kind {
	case activity.Hash:
		return stockKey{item.Kind, item.Name, ""}
	case activity.Service:
		return stockKey{item.Kind, perUser.ReplaceAllLiteralString(common(item.Name), ""), common(item.Value)}
	}
	return stockKey{item.Kind, strings.TrimLeft(common(item.Name), `\`), common(item.Value)}
}

// class is what an item is compared with: a host that has only SHA-256s cannot be said to lack a SHA-1.
func class(kind, name string) string {
	if algorithm, _, _ := strings.Cut(name, ":"); kind == activity.Hash {
		return algorithm
	}
	return kind
}

func (s *stock) add(m *machine, source string, item activity.Item) {
	if m.Loose {
		return
	}
	key, class := keyOf(item), class(item.Kind, item.Name)
	if s.items[key] == nil {
		s.items[key] = &stocked{kind: item.Kind, name: item.Name, value: item.Value, record: source + ":" + item.Locator}
	}
	if known := s.items[key]; known.on.Bit(m.number) == 0 {
		known.on.SetBit(&known.on, m.number, 1)
		known.hosts++
	}
	if s.showing[class] == nil {
		s.showing[class] = map[*machine]bool{}
	}
	s.showing[class][m] = true
}

const maxHostsOfItem = 5

// count lists every item: the rare ones first, and of those the ones that a finding names or that only implicated hosts have.
func (s *stock) count(hosts []*machine, in Intrusion) []Rare {
	named := map[string][]*Sign{}
	for _, sign := range in.Signs {
		for _, value := range sign.Values {
			key := strings.TrimLeft(common(value), `\`)
			named[key] = append(named[key], sign)
		}
	}
	all := make([]Rare, 0, len(s.items))
	for key, item := range s.items {
		r := Rare{
			Kind: item.kind, Name: item.name, Value: item.value, On: item.hosts, Of: len(s.showing[class(item.kind, item.name)]),
			Record: item.record,
		}
		for number := range item.on.BitLen() {
			if item.on.Bit(number) == 0 {
				continue
			}
			if state := in.States[hosts[number].name]; state == Compromised || state == Reached {
				r.Implicated++
			}
			if len(r.Hosts) < maxHostsOfItem {
				r.Hosts = append(r.Hosts, hosts[number].name)
			}
		}
		name := key.name
		if item.kind == activity.Hash {
			_, name, _ = strings.Cut(name, ":")
		}
		r.Findings = idsOf(slices.Concat(named[name], named[key.value]))
		all = append(all, r)
	}
	slices.SortFunc(all, func(a, b Rare) int {
		if order := cmp.Or(a.tier()-b.tier(), a.On-b.On); order != 0 {
			return order
		}
		// Hashes are the most and tell the least by themselves.
		return cmp.Or(-cmp.Compare(kindOrder[a.Kind], kindOrder[b.Kind]), cmp.Compare(a.sortName(), b.sortName()),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
	})
	return all
}

// sortName puts hashes in the order of their files.
func (r Rare) sortName() string {
	if r.Kind == activity.Hash {
		return r.Value
	}
	return r.Name
}

var kindOrder = map[string]int{activity.Service: 3, activity.Task: 2, activity.Autostart: 1}

func (r Rare) tier() int {
	switch {
	case !r.IsRare():
		return 4
	case len(r.Findings) > 0:
		return 0
	case r.Implicated == r.On && r.On > 1:
		return 1
	case r.Implicated == r.On:
		return 2
	}
	return 3
}
