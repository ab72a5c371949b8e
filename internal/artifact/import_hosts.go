package artifact

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/table"
)

// maxTableHosts bounds the names that are gathered from one table. A further one is a host of its own, as it is spelled.
const maxTableHosts = 5000

// names gives the hosts that a table is about, and its clock.
func (m importer) names(ctx context.Context, in *Input) (HostNames, error) {
	row, spellings := m.newRow(ctx, in), map[string]string{}
	var clock clockSurvey
	m.skim = true
	err := m.survey(ctx, in, func(next table.Row) {
		row.Row = next
		s := m.stamp(row)
		clock.add(s)
		key := strings.ToLower(s.computer)
		if key != "" && key != "-" && spellings[key] == "" && len(spellings) < maxTableHosts {
			spellings[strings.Clone(key)] = strings.Clone(s.computer)
		}
	})
	all := make([]string, 0, len(spellings))
	for _, key := range slices.Sorted(maps.Keys(spellings)) {
		all = append(all, spellings[key])
	}
	names, isOne := oneHost(all)
	if !isOne {
		names = HostNames{Several: all}
	}
	names.Clock = clock.result()
	return names, err
}

// oneHost reports whether sorted names are all one host's. The names that Windows has during setup are not other hosts.
func oneHost(all []string) (names HostNames, isOne bool) {
	for _, name := range all {
		isSetup := len(name) == len("WIN-0123456789A") && strings.HasPrefix(name, "WIN-") || strings.EqualFold(name, "MINWINPC")
		switch {
		case isSetup && len(all) > 1:
			names.Earlier = append(names.Earlier, name)
		case names.Latest == "":
			names.Latest = name
		case strings.HasPrefix(strings.ToLower(name), strings.ToLower(names.Latest)+"."): // it joined a domain
			names.Latest, names.Earlier = name, append(names.Earlier, names.Latest)
		default:
			return names, false
		}
	}
	// Among several such names, some are likely hosts that were never renamed.
	return names, names.Latest != "" && len(names.Earlier) <= 3
}

// computerIn is the stamp of a table whose times need no clock.
func computerIn(column string) func(*importRow) stamp {
	return func(row *importRow) stamp { return stamp{computer: row.text(column)} }
}
