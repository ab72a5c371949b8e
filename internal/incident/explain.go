package incident

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query"
)

// cause is one sort of ordinary cause. It gives the records that show it, and the name of what did it.
type cause struct {
	kind, text string
	// exact is set where the cause writes these very records, so that it accounts even for an anchor.
	exact bool
	shows func(v *visit, i *item) (records []string, name string)
}

var causes = []cause{
	{"promotion", "The server was being made a domain controller: the domain's own %s account was created at that time.", true, promotion},
	{"rename", "The computer was being renamed: it had been %s.", true, rename},
	{"setup", "Windows was being set up, as %s shows.", false, setup},
	{"collection", "It comes of %s, with which responders collect evidence.", false, collection},
	{"installer", "It is part of an installation or update by %s.", false, installation},
	{"agent", "It was started by %s, which manages or protects the host.", false, management},
	{"schedule", "The same command has run on %s.", false, schedule},
}

// explainAll finds the ordinary cause of each of the host's findings that has one. All of a finding's log entries must have it.
func (v *visit) explainAll() {
	v.findSetupPrograms()
	for _, f := range v.findings[v.name] {
		w := v.weights[f]
		if w.Role == "" || w.Role == finding.Consequence || v.approved[f] {
			continue
		}
		for _, c := range causes {
			if w.Role != finding.Anchor || c.exact {
				v.explanations[f] = cmp.Or(v.explanations[f], v.explain(f, c))
			}
		}
		if v.explanations[f] == nil {
			delete(v.explanations, f)
		}
	}
}

func (v *visit) explain(f *finding.Finding, c cause) (found *finding.Explanation) {
	for n, r := range cited(f) {
		if r.Host != v.name || n > 0 && artifact.NatureOf(r.Kind) < artifact.Log {
			continue
		}
		records, name := c.shows(v, v.itemOf(r))
		if len(records) == 0 {
			return nil
		}
		text := fmt.Sprintf(c.text, finding.Screen(words.Clip(name, 200)))
		found = cmp.Or(found, &finding.Explanation{Kind: c.kind, Text: text, Records: records})
	}
	for i := 0; found != nil && i < len(found.Records); i++ {
		v.read(found.Records[i])
	}
	return found
}

// near gives the first act within some time of an item that passes a test.
func (v *visit) near(i *item, within time.Duration, action event.Action, test func(*item) bool) *item {
	if i.at.IsZero() {
		return nil
	}
	for _, a := range between(v.byAction[action], i.at.Add(-within), i.at.Add(within)) {
		if test(a) {
			return a
		}
	}
	return nil
}

// Promotion and renaming write all their changes of accounts within this time.
const reconfiguration = 5 * time.Minute

func promotion(v *visit, i *item) ([]string, string) {
	// Only the real krbtgt has this number.
	made := v.near(i, reconfiguration, event.AccountCreated, func(a *item) bool { return strings.HasSuffix(a.changed.SID, "-502") })
	if made == nil || i.action.Category() != event.IAM || i.user.IsPerson() {
		return nil, ""
	}
	return made.records, "krbtgt"
}

func rename(v *visit, i *item) ([]string, string) {
	// An exploit renames a computer's account to look like a user's, and keeps no dollar sign.
	var previous string
	renamed := v.near(i, reconfiguration, event.AccountRenamed, func(a *item) bool {
		if !a.changed.IsComputer() || !a.changed.Same(i.changed) {
			return false
		}
		e, _ := artifact.EventOf(cmp.Or(v.read(a.key), &record.Record{}))
		previous = e.Get(event.Previous)
		// A host logs under its old name until it restarts.
		return query.SameHost(a.changed.Name, v.name) || query.SameHost(previous, v.name)
	})
	if renamed == nil {
		return nil, ""
	}
	return renamed.records, previous
}

// Setup's passes over a new installation end within this time of each other.
const setupTime = 30 * time.Minute

func setup(v *visit, i *item) ([]string, string) {
	const setupAccount, setupName = "defaultuser0", "minwinpc"
	if i.user.IsPerson() && !strings.EqualFold(i.user.Name, setupAccount) {
		return nil, ""
	}
	isSetups := func(a *item) bool { return strings.EqualFold(a.changed.Name, setupAccount) && !a.user.IsPerson() }
	if a := v.near(i, setupTime, event.AccountCreated, isSetups); a != nil {
		return a.records, "its own temporary account"
	}
	if a := v.near(i, setupTime, event.HostRenamed, func(a *item) bool { return slices.Contains(a.names, setupName) }); a != nil {
		return a.records, "the host's first naming"
	}
	return nil, ""
}

// No honest chain of launchers is longer than this.
const maxAncestors = 8

// ancestorOf gives the nearest process of an item's line that passes a test, or nil.
func ancestorOf(i *item, test func(*query.Process) bool) *query.Process {
	p := i.process
	for n := 0; p != nil && n < maxAncestors; n++ {
		if test(p) {
			return p
		}
		p = p.Parent
	}
	return nil
}

// startedBy gives that process's record and name.
func startedBy(i *item, test func(*query.Process) bool) ([]string, string) {
	p := ancestorOf(i, test)
	if p == nil {
		return nil, ""
	}
	return p.Records[:1], winpath.Base(p.Executable)
}

// An investigation ends the logs, so a collection lies this near their end.
const lastDay = 24 * time.Hour

func collection(v *visit, i *item) ([]string, string) {
	if v.end.Sub(i.at) > lastDay && i.timing == event.Exact {
		return nil, ""
	}
	for _, name := range slices.Concat(i.names, i.runs) {
		if programs.IsCollector(name) {
			return i.records[:1], winpath.Base(name)
		}
	}
	return startedBy(i, func(p *query.Process) bool { return programs.IsCollector(p.Executable) })
}

func management(_ *visit, i *item) ([]string, string) {
	return startedBy(i, func(p *query.Process) bool { return programs.IsAgent(p.Executable) })
}

// A job that has run on this many days, over at least this long, is part of the host's routine.
const (
	routineDays = 5
	routineAge  = 14 * 24 * time.Hour
)

func schedule(v *visit, i *item) ([]string, string) {
	p := i.process
	if p == nil || p.CommandLine == "" || p.Parent == nil || !isHub(p.Parent) || p.Parent.Name() == "explorer.exe" {
		return nil, ""
	}
	runs, known := v.routines[p.CommandLine]
	if !known {
		runs = slice.Filter(v.running[p.Name()], func(other *query.Process) bool { return other.CommandLine == p.CommandLine })
		runs = slices.CompactFunc(runs, func(a, b *query.Process) bool { return a.Started.YearDay() == b.Started.YearDay() })
		v.routines[p.CommandLine] = runs
	}
	if len(runs) < routineDays || runs[len(runs)-1].Started.Sub(runs[0].Started) < routineAge {
		return nil, ""
	}
	first, last := runs[0], runs[len(runs)-1]
	return []string{first.Records[0], last.Records[0]}, fmt.Sprintf("%d days since %s", len(runs), first.Started.Format(time.DateOnly))
}

// An estate of fewer hosts than this does not show what is usual.
const fewestHosts = 5

// explainByEstate puts a command that is no anchor down to the estate's management if most hosts run it.
func (t *tracer) explainByEstate() {
	hosts := len(t.gate.Coverage().NamedHosts())
	if hosts < fewestHosts {
		return
	}
	alike := map[string]map[string]*finding.Finding{} // by rule and command, then by host
	keyOf := func(f *finding.Finding) string { return f.Rules[0].ID + " " + strings.ToLower(f.Claims[0].Command()) }
	var commands []*finding.Finding
	for host, findings := range t.findings {
		for _, f := range findings {
			if w := t.weights[f]; len(f.Rules) > 0 && f.Claims[0].Command() != "" && w.Role != finding.Consequence && !w.IsSevere() {
				if alike[keyOf(f)] == nil {
					alike[keyOf(f)] = map[string]*finding.Finding{}
				}
				alike[keyOf(f)][host] = f
				commands = append(commands, f)
			}
		}
	}
	explanations := map[string]*finding.Explanation{}
	for key, on := range alike {
		if 2*len(on) > hosts {
			e := &finding.Explanation{Kind: "estate", Text: fmt.Sprintf("The same command ran on %d of the %d hosts.", len(on), hosts)}
			for _, host := range slices.Sorted(maps.Keys(on))[:3] {
				e.Records = append(e.Records, on[host].Claims[0].Record)
			}
			explanations[key] = e
		}
	}
	for _, f := range commands {
		if e := explanations[keyOf(f)]; e != nil {
			t.explanations[f] = e
		}
	}
}
