package examine

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// A finding is F-003 or F3, and a range F-003..F-020, F3-F20 or F3-20.
var findingRange = regexp.MustCompile(`(?i)^F-?(\d{1,9})(?:(?:\.\.|-|–)(?:F-?)?(\d{1,9}))?$`)

// parted sorts targets into the ids of records and all else.
func parted(targets []string) (records, others []string) {
	for _, target := range targets {
		target = strings.TrimSpace(target)
		if _, _, isRecord := record.SplitID(target); isRecord {
			records = slice.With(records, target)
		} else {
			others = append(others, target)
		}
	}
	return records, others
}

// findingsIn gives the findings that targets name, each once. A range passes over those that are not proved, if provedOnly is set.
func (p *Plan) findingsIn(targets []string, provedOnly bool) (chosen []*finding.Finding, err error) {
	all, err := verify.Findings(p.c, p.snapshot)
	if err != nil {
		return nil, err
	}
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(targets, " "), ",", " ")) {
		first, last, err := rangeOf(name, len(all))
		if err != nil {
			return nil, err
		}
		for _, f := range all[first-1 : last] {
			if provedOnly && first < last && !f.Stands() {
				p.PassedOver = slice.With(p.PassedOver, f.ID)
			} else {
				chosen = slice.With(chosen, f)
			}
		}
	}
	return chosen, nil
}

// rangeOf gives the numbers at the ends of a range. Findings are numbered from 1, without gaps.
func rangeOf(name string, count int) (first, last int, err error) {
	ends := findingRange.FindStringSubmatch(name)
	if ends == nil {
		return 0, 0, fmt.Errorf("the case has no finding %s; ids look like F-001, and ranges like F-003..F-020", name)
	}
	first, _ = strconv.Atoi(ends[1]) // the pattern has let only a few digits through
	last, _ = strconv.Atoi(cmp.Or(ends[2], ends[1]))
	switch {
	case first > last:
		return 0, 0, fmt.Errorf("the range %s runs backward", name)
	case first < 1:
		return 0, 0, fmt.Errorf("the case has no finding F-%03d", first)
	case last > count:
		return 0, 0, fmt.Errorf("the case has no finding F-%03d", last)
	}
	return first, last, nil
}
