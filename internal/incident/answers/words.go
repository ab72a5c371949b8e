package answers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// with adds the items that the list lacks, in any letter case.
func with(list []string, items ...string) []string {
	for _, item := range items {
		if item != "" && !slices.ContainsFunc(list, func(known string) bool { return strings.EqualFold(known, item) }) {
			list = append(list, item)
		}
	}
	return list
}

func sameThing(a, b string) bool {
	return strings.EqualFold(a, b) || winpath.Parse(a).Same(winpath.Parse(b))
}

func idsOf(signs []*sign) (ids []string) {
	for _, s := range signs {
		ids = append(ids, s.id)
	}
	return ids
}

func hostsOf(signs []*sign) (hosts []string) {
	for _, s := range signs {
		hosts = with(hosts, s.host)
	}
	return hosts
}

func on(signs []*sign, host string) []*sign {
	return slice.Filter(signs, func(s *sign) bool { return s.host == host })
}

// maxPoints keeps an answer short. The timeline has the rest.
const maxPoints = 5

// statements tells the first sign of each rule on each host, which then cites the others too.
func statements(signs []*sign) (told []Statement) {
	var rest []*sign
	for _, alike := range slice.Groups(signs, func(s *sign) string { return s.host + cmp.Or(s.Reading, s.id) + s.outcome }) {
		if len(told) == maxPoints {
			rest = append(rest, alike...)
			continue
		}
		statement := alike[0].statement()
		if len(alike) > 1 {
			statement.Text += " The evidence has " + words.Count(len(alike)-1, "more finding") + " like it."
			statement.Findings = idsOf(alike)
		}
		told = append(told, statement)
	}
	if len(rest) > 0 {
		told = append(told, Statement{Text: fmt.Sprintf("The timeline has %d more.", len(rest)), Findings: idsOf(rest)})
	}
	return told
}

// Headline tells a claim about a record, without its command. One that only quotes fields is told by what the record shows.
func Headline(claim finding.Claim, r *record.Record) string {
	if r == nil || claim.Says != artifact.Recorded || claim.Verdict != finding.Supported {
		return claim.Brief()
	}
	when := ""
	if artifact.NatureOf(r.Kind) >= artifact.Log && record.Plausible(r.Time) {
		when = " at " + words.Time(r.Time) + r.Assumed.OfTime().Aside()
	}
	if worded := artifact.Word(r, artifact.Events(r)); worded.IsWorded() {
		return worded.String() + ", on " + r.Host + when + " (" + artifact.Label(r) + ")"
	}
	return claim.Brief()
}
