package memory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/attack"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

const maxDetails = 6

var medium = severity.Rank("medium")

// signs runs the rules and the tests of this package over a capture.
func (c *Capture) signs(engine *sigma.Engine) (signs []sign) {
	matcher, tests := engine.NewMatcher(), map[*sigma.Rule]*test{}
	match := func(r *record.Record, p *Process, shownBy ...*record.Record) {
		for _, m := range matcher.Match(r.Kind, r.View()) {
			if m.Rule.Silent {
				continue
			}
			if tests[m.Rule] == nil {
				tests[m.Rule] = fromRule(m.Rule)
			}
			signs = append(signs, sign{test: tests[m.Rule], process: p, shownBy: shownBy})
		}
	}
	for _, p := range c.Processes {
		match(p.joined(), p)
		if i := slices.IndexFunc(p.Rows, func(r *record.Record) bool { return r.Kind == artifact.MemoryCommand.Name }); i >= 0 {
			match(p.Rows[i], p)
		}
		for _, r := range p.Owned {
			match(r, p, r)
		}
		signs = append(signs, c.examine(p)...)
	}
	for _, r := range c.Rest {
		match(r, nil, r)
	}
	return signs
}

// Propose gives a capture's findings, each with the stored records that it cites.
func (c *Capture) Propose(engine *sigma.Engine, host string) (findings []*finding.Finding) {
	for _, signs := range group(c.signs(engine)) {
		findings = append(findings, propose(signs, host))
	}
	return findings
}

// group makes one story of suspect processes that started one another. Lesser signs join the story
// of their process, and are otherwise listed together, test by test.
func group(signs []sign) (groups [][]sign) {
	slices.SortStableFunc(signs, func(a, b sign) int { return b.rank() - a.rank() })
	suspect := map[*Process]*test{}
	for _, s := range signs {
		if s.process != nil && s.rank() >= medium && suspect[s.process] == nil {
			suspect[s.process] = s.test
		}
	}
	type key struct {
		process *Process
		test    *test
		gist    string
	}
	places := map[key]int{}
	for _, s := range signs {
		k := key{test: s.test}
		if root := rootOf(s.process, suspect); root != nil && root.Parent != nil && root.Parent.asServer() != nil {
			k = key{process: root.Parent, test: suspect[root]} // the same done again through one server
		} else if root != nil {
			k = key{process: root}
		} else if s.rank() >= medium {
			k.gist = artifact.Gist(s.shownBy[0]) // a scan finds one service several times
		}
		// A long list goes on in a further finding. A story stays whole.
		if at, known := places[k]; !known || k.process == nil && len(groups[at]) == detect.MaxCitedRecords {
			places[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], s)
	}
	return groups
}

// rootOf gives the eldest suspect that p is or descends from through suspects and shells, or nil.
func rootOf(p *Process, suspect map[*Process]*test) (root *Process) {
	for start := p; p != nil; p = p.Parent {
		if suspect[p] != nil && (p == start || root != nil || p.isShell()) {
			root = p
		} else if p != start && !p.isShell() {
			break
		}
	}
	return root
}

func (p *Process) isShell() bool { return p.is(shells...) || p.is(unixShells...) }

func propose(signs []sign, host string) *finding.Finding {
	lead := signs[0]
	f := &finding.Finding{Author: detect.Author, Host: host}
	f.Title, f.Severity, f.Expected = lead.Title, lead.Level, lead.outcome
	var details, families []string
	for _, s := range signs {
		credit(f, s.test)
		if s.detail != "" && len(details) < maxDetails && !slices.Contains(details, s.detail) {
			details = append(details, s.detail)
		}
		if s.rank() >= medium && !slices.Contains(families, s.family) {
			families = append(families, s.family)
		}
	}
	if len(families) > 1 && lead.rank() == medium {
		f.Severity = "high"
		details = append(details, "It is rated high because signs of different kinds meet in one family of processes.")
	}
	f.Summary = strings.Join(append([]string{lead.description}, details...), " ")
	for _, r := range cited(signs) {
		if f.Cited(r.ID()) != nil {
			continue
		}
		f.Matches++
		if len(f.Records) < detect.MaxUnlike {
			claim := detect.ClaimOn(r, []string{"command", "deleted", "claimed_path", "wow64", "local_port"})
			f.Claims = append(f.Claims, claim)
			f.Records = append(f.Records, r)
		}
	}
	if f.Matches > len(f.Records) {
		f.Uncited = &finding.Uncited{Count: f.Matches - len(f.Records)}
	}
	// Not a record's id, since another plugin's row may lead once it has been added.
	f.Time, f.Key = f.Records[0].Time, detect.Key(host, lead.ID, f.Records[0].ID())
	if lead.process != nil {
		testID := either(lead.rank() >= medium, &test{}, lead.test).ID
		f.Key = detect.Key(host, "memory", testID, lead.process.PID, lead.process.Name, record.FormatTime(lead.process.Start))
	}
	return f
}

func credit(f *finding.Finding, t *test) {
	if slices.ContainsFunc(f.Rules, func(r finding.Rule) bool { return r.ID == t.ID }) {
		return
	}
	f.Rules = append(f.Rules, t.Rule)
	for _, tag := range t.Tags {
		id := attack.TaggedTechnique(tag)
		if id != "" && !slices.Contains(f.Techniques, id) && (len(f.Rules) == 1 || t.rank() >= medium) {
			f.Techniques = append(f.Techniques, id)
		}
	}
}

// cited orders what a story rests on: its suspects, what shows each sign, and then their offspring, connections and parent.
func cited(signs []sign) (records []*record.Record) {
	var family []*Process
	for _, s := range signs {
		if s.rank() < medium && signs[0].rank() >= medium {
			continue
		}
		if s.process != nil && !slices.Contains(family, s.process) && (s.rank() >= medium || s.shownBy == nil || s.detail != "") {
			family = append(family, s.process)
			records = append(records, s.process.rows()...)
		}
		records = append(records, s.shownBy[:min(len(s.shownBy), 3)]...)
	}
	if signs[0].rank() < medium {
		return records
	}
	for i := 0; i < len(family) && len(family) < detect.MaxUnlike; i++ {
		for _, child := range family[i].Children {
			// What a program such as Explorer starts is not the doing of code that was injected into it.
			if (family[i].isShell() || family[i].is(loaders...)) && !child.is("conhost.exe") && !slices.Contains(family, child) {
				family = append(family, child)
				records = append(records, child.rows()...)
			}
		}
	}
	for _, p := range family {
		for _, r := range p.Owned {
			if _, reachesOut := remoteOf(r); reachesOut || listens(r) && p.Linux {
				records = append(records, r)
			}
		}
	}
	if len(family) > 0 && family[0].Parent != nil && (family[0].Parent.asServer() != nil || family[0].Parent.isShell()) {
		records = append(records, family[0].Parent.Rows[0])
	}
	return records
}

// rows gives as few records as show the process's file, start and command line.
func (p *Process) rows() []*record.Record {
	rows := []*record.Record{p.Rows[0], cmp.Or(p.rowWith("command"), p.Rows[0])}
	if i := slices.IndexFunc(p.Rows, func(r *record.Record) bool { return !r.Time.IsZero() }); i >= 0 {
		rows = slices.Insert(rows, 0, p.Rows[i]) // so that a finding has its time
	}
	return rows
}
