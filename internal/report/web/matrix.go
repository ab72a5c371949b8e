package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/attack"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
)

// otherTactic takes the techniques that no rule places.
const otherTactic = "other"

func tacticName(tactic string) string {
	return words.Capital(strings.ReplaceAll(tactic, "-", " "))
}

// tacticColumn is one column of the ATT&CK matrix.
type tacticColumn struct {
	ID, Name string
	Cells    []techniqueCell
}

type techniqueCell struct {
	answers.Technique
	// Rule is the title of a rule that is tagged with the technique.
	Rule string
}

// placeTechnique gives those of a technique's tactics that its rules are tagged with, or all of them if
// no rule says. A rule lists tactics and techniques without pairing them, so the tags alone would misplace some.
func (v *view) placeTechnique(t answers.Technique) (tactics []string, title string) {
	var tagged []string
	for _, id := range t.Findings {
		if v.byID[id] == nil {
			continue
		}
		for _, rule := range v.byID[id].Rules {
			tags := strings.Fields(strings.NewReplacer("attack.", "", "_", "-").Replace(strings.ToLower(strings.Join(rule.Tags, " "))))
			if slices.Contains(tags, strings.ToLower(t.ID)) {
				tagged, title = append(tagged, tags...), cmp.Or(title, rule.Title)
			}
		}
	}
	known := attack.Tactics(t.ID)
	if len(known) == 0 {
		known = attack.Order
	}
	tactics = slice.Filter(known, func(tactic string) bool { return slices.Contains(tagged, tactic) })
	if len(tactics) == 0 {
		tactics = attack.Tactics(t.ID)
	}
	if len(tactics) == 0 {
		tactics = []string{otherTactic}
	}
	return tactics, title
}

// Tactics has a column for every tactic, whether or not a finding shows it.
func (v *view) Tactics() (columns []tacticColumn) {
	cells := map[string][]techniqueCell{}
	for _, t := range v.Techniques {
		tactics, title := v.placeTechnique(t)
		for _, tactic := range tactics {
			cells[tactic] = append(cells[tactic], techniqueCell{t, title})
		}
	}
	for _, tactic := range append(slices.Clone(attack.Order), otherTactic) {
		if rare := tactic == otherTactic || tactic == attack.DefenseEvasion; !rare || cells[tactic] != nil {
			columns = append(columns, tacticColumn{tactic, tacticName(tactic), cells[tactic]})
		}
	}
	return columns
}

// TacticsOf gives the columns under which a finding's techniques stand, and the tactics of its rules.
func (v *view) TacticsOf(f *findingView) string {
	if v.columns == nil {
		v.columns = map[string][]string{}
		for _, t := range v.Techniques {
			v.columns[t.ID], _ = v.placeTechnique(t)
		}
	}
	tactics := slices.Clone(f.Assessment.Tactics)
	for _, id := range f.Techniques {
		tactics = append(tactics, v.columns[id]...)
	}
	slices.Sort(tactics)
	return strings.Join(slices.Compact(tactics), "|")
}

// Lane is the finding's row in the timeline: its leading rule's first tactic.
func (f *findingView) Lane() string {
	if i := slices.IndexFunc(f.Assessment.Tactics, func(t string) bool { return slices.Contains(attack.Order, t) }); i >= 0 {
		return tacticName(f.Assessment.Tactics[i])
	}
	return tacticName(otherTactic)
}
