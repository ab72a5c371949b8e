package verify

import (
	"fmt"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// establish gives what a claim that has passed its checks shows of its record.
func establish(c *claimCheck) *finding.Established {
	if c.Says != artifact.Recorded {
		e := c.OnFact(c.facts[0], toSecond(c.at))
		e.Command = commandOf(c)
		return e
	}
	e := c.OnRecord(c.record)
	if record.Plausible(c.at) {
		e.Time, e.Timing = toSecond(c.at), c.timing
	}
	return e
}

func toSecond(at time.Time) time.Time { return at.UTC().Truncate(time.Second) }

// commandOf gives the command line of a start, if the claim quotes from it. "cmd.exe ran" alone says little.
func commandOf(c *claimCheck) *string {
	inMemory := c.record.Kind == artifact.MemoryProcess.Name
	if !inMemory && !c.isOfLaunch() {
		return nil
	}
	for _, origin := range c.facts[0].Event.Origins(event.CommandLine) {
		for name := range c.Fields {
			if name == origin || !inMemory && record.Key(name) == record.Key(origin) {
				return new(finding.Screen(c.record.Get(origin)))
			}
		}
	}
	return nil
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
