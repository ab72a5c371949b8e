package verify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/injection"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// A statement is made of fixed words and of values that were re-read, never of the submitter's prose.

var predicates = map[artifact.Verb]string{
	artifact.Present:   "was present on",
	artifact.Executed:  "ran on",
	artifact.Blocked:   "was blocked or removed on",
	artifact.Persisted: "was set to start by itself on",
	artifact.Deleted:   "was deleted on",
	artifact.LoggedOn:  "logged on to",
	artifact.Connected: "was party to a network connection of",
}

// quarantine keeps text that is aimed at a model out of sentences that speak with Daubert's voice.
func quarantine(value string) string {
	if _, found := injection.Text([]byte(value)); found {
		return "[withheld: text aimed at a model]"
	}
	return value
}

func statement(t *trial) string {
	when, label := "", artifact.Label(t.record)
	if t.record.Recovered {
		label = "recovered " + label
	}
	if t.record.SecondHand {
		label = "second-hand " + label
	}
	if record.Plausible(t.at) && (t.Says == artifact.Recorded || slices.ContainsFunc(t.facts, func(f artifact.Fact) bool { return len(f.Times) > 0 })) {
		when = " at " + words.Time(t.at)
	}
	if t.Says != artifact.Recorded {
		return fmt.Sprintf("%s %s %s%s%s (%s)", words.Clip(quarantine(t.facts[0].Subject), 200), predicates[t.Says], quarantine(t.host), when, commandOf(t), label)
	}
	quoted := listQuotes(t.Fields, artifact.KindNamed(t.record.Kind).Summary, 3)
	if t.Subject != "" {
		quoted = strings.TrimSuffix(shown(t.Subject)+", "+quoted, ", ")
	}
	return fmt.Sprintf("%s on %s%s records %s", quarantine(label), quarantine(t.host), when, quoted)
}

// commandOf gives the command line of a start, if the claim quotes from it. "cmd.exe ran" alone says little.
func commandOf(t *trial) string {
	if t.record.Kind == artifact.MemoryProcess.Name && len(t.Fields["command"]) > 0 {
		return CommandClause(t.record.Get("command"))
	}
	quoted := slices.ContainsFunc(slices.Collect(maps.Keys(t.Fields)), func(name string) bool { return record.Key(name) == "commandline" })
	if l, isLaunch := launchIn(t.record); !quoted || !isLaunch || t.Says != artifact.Executed || t.facts[0].Field != l.field {
		return ""
	}
	return CommandClause(t.record.Get("CommandLine"))
}

// CommandClause is the part of a statement that gives a command line.
func CommandClause(command string) string { return ", with the command line " + shown(command) }

// listQuotes spells up to limit fields, the preferred ones first.
func listQuotes(fields map[string]finding.Quote, preferred []string, limit int) string {
	rank := func(name string) uint {
		return uint(slices.IndexFunc(preferred, func(own string) bool { return record.Key(own) == record.Key(name) })) // absent is last
	}
	names := slices.SortedFunc(maps.Keys(fields), func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	var parts []string
	for _, name := range names[:min(len(names), limit)] {
		parts = append(parts, quarantine(name)+" "+shown(strings.Join(fields[name], "; ")))
	}
	if len(names) > limit {
		parts = append(parts, words.Count(len(names)-limit, "more field"))
	}
	return strings.Join(parts, ", ")
}

// refusal says what became of a claim without repeating it as if it were so.
func refusal(c *finding.Claim) string {
	verb := "a"
	if slices.Contains(finding.Verbs, c.Says) {
		verb = fmt.Sprintf("the %q", c.Says)
	}
	return map[finding.Verdict]string{
		finding.Unconfirmed:  "Not established: " + verb + " claim is not borne out by what it cites",
		finding.Overstated:   "Not established: " + verb + " claim goes further than its record",
		finding.Contradicted: "Refuted: " + verb + " claim is contradicted by the evidence",
	}[c.Verdict]
}
