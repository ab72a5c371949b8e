package detect

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/attack"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/query"
)

const (
	// Windows audits what a command does while it runs.
	atOnce = 2 * time.Second
	// The records of one command lie within this time of each other.
	sameMoment = 10 * time.Second
	// Antivirus, and a log that is written behind, can take this long to report what a command did.
	reactionTime = 2 * time.Minute
	anyTime      = time.Duration(0)
)

// reason is why a match shows the same action as a leading one: they share an identifier, within some time, and the conditions hold.
type reason struct {
	name       string
	shared     func(match) []string
	within     time.Duration
	conditions []condition
}

type condition func(lead, other match) bool

func when(conditions ...condition) []condition { return conditions }

// reasons lists the surest first. They say only which records are one action, not which actions belong to one intrusion.
var reasons = []reason{
	// A correlation's records are also matches of their own. A rule of another tactic tells of something else that the record did.
	{"the same record", recordID, anyTime, when(sameTactic)},
	// Antivirus gives one id to a detection and to all that it does about it.
	{"the same detection", detectionID, anyTime, nil},
	// An id means one process only for a moment, and one shell does many things.
	{"the same process", processID, sameMoment, when(sameTactic)},
	// A command is often passed on, as from cmd to net to net1. Two children of one shell are two commands.
	{"a process and its parent", processAndParentID, sameMoment, when(parentAndChild, sameTactic)},
	// Prefetch and the like date a run to within seconds of its logged start.
	{"another artifact's record of the file", subjectName, sameMoment, when(otherArtifact, noConflict)},
	// Antivirus and text logs name the file but seldom the process, and are late.
	{"a late report of a file that it names", mentionedNames, reactionTime, when(lateReport, noConflict)},
	// A tool that is unpacked and started at once is one step.
	{"one session's use of the file", mentionedNames, sameMoment, when(sameSession, noConflict)},
	// `net user` is followed by the audited change of the account, which names the session and no process.
	{"a command and its effect in one session", tactics, atOnce, when(oneCommand, sameSession, noOtherFiles)},
	// The service manager, antivirus and the like log an effect with neither session nor process.
	{"another artifact's record of the effect", techniques, sameMoment, when(otherArtifact, notTwoCommands, noOtherFiles, noConflict)},
	// A trace keeps one time or none for all of a thing's uses. A task's name tells it more surely than the program that it runs.
	{"a trace of the task or service", taskNames, anyTime, when(isTrace, noConflict)},
	{"a trace of the program, put to the same use", subjectName, anyTime, when(isTrace, sameTechnique, noConflict)},
	{"a trace of a file that it names", mentionedNames, anyTime, when(isTrace, noConflict)},
}

// holds takes two matches that share an identifier.
func (r *reason) holds(lead, other match) bool {
	if r.within != anyTime && lead.Time.Sub(other.Time).Abs() > r.within {
		return false
	}
	return !slices.ContainsFunc(r.conditions, func(holds condition) bool { return !holds(lead, other) })
}

// match is a hit under one rule. Its traits are empty if the hit has none.
type match struct {
	*Hit
	*traits
	tactics, techniques []string
}

// stems gives the tactics or techniques among a rule's tags. Sub-techniques count as their parent.
func stems(tags []string, tagged func(string) string) (found []string) {
	for _, tag := range tags {
		if stem, _, _ := strings.Cut(tagged(tag), "."); stem != "" {
			found = slice.With(found, stem)
		}
	}
	return found
}

// comparedHits bounds the records by which a cluster is compared with others.
const comparedHits = 64

// sample gives a cluster's matches, or some that are spread evenly over them.
func (c *cluster) sample() []match {
	itsTactics, itsTechniques := stems(c.rule.Tags, attack.TaggedTactic), stems(c.rule.Tags, attack.TaggedTechnique)
	matches := make([]match, min(len(c.hits), comparedHits))
	for i := range matches {
		hit := c.hits[i*len(c.hits)/len(matches)]
		matches[i] = match{hit, hit.traits, itsTactics, itsTechniques}
		if hit.traits == nil {
			matches[i].traits = &traits{}
		}
	}
	return matches
}

func recordID(m match) []string           { return []string{strconv.FormatUint(m.Identity, 16)} }
func detectionID(m match) []string        { return []string{m.Detection} }
func processID(m match) []string          { return []string{m.Process} }
func processAndParentID(m match) []string { return []string{m.Process, m.Parent} }
func subjectName(m match) []string        { return []string{m.Subject} }
func mentionedNames(m match) []string     { return m.Names }
func tactics(m match) []string            { return m.tactics }
func techniques(m match) []string         { return m.techniques }

func taskNames(m match) []string {
	return slice.Filter(m.Names, func(name string) bool { return !query.IsFileName(name) })
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(item string) bool { return slices.Contains(b, item) })
}

// agree and differ compare what both records give.
func agree(a, b string) bool  { return a != "" && a == b }
func differ(a, b string) bool { return a != "" && b != "" && a != b }

func sameTactic(a, b match) bool     { return overlap(a.tactics, b.tactics) }
func sameTechnique(a, b match) bool  { return overlap(a.techniques, b.techniques) }
func sameSession(a, b match) bool    { return agree(a.Session, b.Session) }
func parentAndChild(a, b match) bool { return agree(a.Process, b.Parent) || agree(a.Parent, b.Process) }
func isTrace(_, other match) bool    { return !other.isLog() || other.Untimed }

func oneCommand(a, b match) bool     { return (a.Verb == event.Executed) != (b.Verb == event.Executed) }
func notTwoCommands(a, b match) bool { return a.Verb != event.Executed || b.Verb != event.Executed }

// lateReport holds if one is a report that follows the other. What antivirus did before a command was no answer to it.
func lateReport(a, b match) bool {
	follows := func(report, cause match) bool {
		return (report.Detection != "" || !report.isTelemetry()) && cause.Time.Sub(report.Time) <= sameMoment
	}
	return follows(a, b) || follows(b, a)
}

// otherArtifact also holds for one product's events and its text log.
func otherArtifact(a, b match) bool {
	return differ(a.Mechanism, b.Mechanism) || agree(a.Mechanism, b.Mechanism) && a.Nature != b.Nature
}

// noOtherFiles holds unless each names files, and none that the other does.
func noOtherFiles(a, b match) bool {
	return overlap(a.Names, b.Names) || !slices.ContainsFunc(a.Names, query.IsFileName) || !slices.ContainsFunc(b.Names, query.IsFileName)
}

// noConflict holds unless the records say that it was someone else, or a file of the same name in another folder.
// Entries of two start-up files conflict too, whatever they run and whenever they were written: each must be found and removed.
func noConflict(a, b match) bool {
	someoneElse := differ(a.Session, b.Session) || a.Person.Conflicts(b.Person)
	namesake := a.Subject == b.Subject && differ(a.Path, b.Path)
	return !someoneElse && !namesake && !differ(a.Holder, b.Holder)
}
