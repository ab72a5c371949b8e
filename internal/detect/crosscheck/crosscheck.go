// Package crosscheck compares one host's artifacts with each other. A comparison agrees, conflicts,
// meets an absence that is to be expected, or cannot tell; most naive conflicts are one of the last two.
package crosscheck

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// File is a collected file.
type File interface {
	io.ReaderAt
	io.Closer
	Size() int64
}

// Subject is a host and the ways to its evidence.
type Subject struct {
	Host   *casefile.Host
	Store  casefile.Snapshot
	Reread detect.Reread
	// Open gives a collected file by its Windows path, or fs.ErrNotExist.
	Open func(path string) (File, error)
	// Findings tells which subjects a reader will want every comparison of.
	Findings []*finding.Finding
}

// check is one kind of comparison. It lacks evidence unless the host has a record of each kind that it needs.
type check struct {
	name, title string
	needs       []string
	run         func(*host, *sheet)
}

var windowsLog = artifact.Event.Name

var checks = []check{
	{"prefetch_amcache", "Prefetch against Amcache", []string{"prefetch", "amcache"}, prefetchAgainstAmcache},
	{"executed_mft", "Executed paths against the $MFT", []string{"mft"}, executedAgainstTable},
	{"autostart_target", "Autostart targets against the file system", []string{"mft"}, autostartsAgainstTable},
	{"file_times", "File times against event times", []string{"mft", windowsLog}, fileTimesAgainstLaunches},
	{"run_count", "Prefetch run counts against logged runs", []string{"prefetch", windowsLog}, runsAgainstLogs},
	{"amcache_hash", "Amcache hashes against the files", []string{"amcache"}, hashesAgainstFiles},
	{"log_gaps", "Breaks in the numbering of event logs", []string{windowsLog}, logGaps},
	{"log_clearing", "The start of each main log against clearing events", []string{windowsLog}, logStarts},
	{"clock_changes", "Changes to the clock", []string{windowsLog}, clockChanges},
	{"timestomping", "Creation times of programs against other records of them", nil, timestomping},
}

const maxKept = 50 // of one check's conflicts, and of its other results

// sheet takes one check's results.
type sheet struct {
	finding.Tally
	host            *host
	conflicts, rest []finding.Comparison
}

func (s *sheet) note(outcome finding.Agreement, subject, detail string, records ...string) {
	switch outcome {
	case finding.Agrees:
		s.Agrees++
	case finding.AbsenceExpected:
		s.AbsenceExpected++
	default:
		s.CannotTell++
	}
	if len(s.rest) < maxKept && s.host.wanted[winpath.Parse(subject).Rest] {
		s.rest = append(s.rest, finding.Comparison{
			Check: s.Check, Host: s.host.Host.Name, Subject: subject, Outcome: outcome, Detail: detail, Records: records,
		})
	}
}

func (s *sheet) conflict(subject, detail, resolution string, records ...string) {
	s.Conflicts++
	_, isTampering := tampering[s.Check]
	if isTampering || len(s.conflicts) < maxKept || s.host.wanted[winpath.Parse(subject).Rest] {
		s.conflicts = append(s.conflicts, finding.Comparison{
			Check: s.Check, Host: s.host.Host.Name, Subject: subject, Outcome: finding.Conflicts, Detail: detail, Resolution: resolution,
			Records: records,
		})
	}
}

// Run makes every comparison, and proposes findings for the conflicts that point at tampering.
func Run(ctx context.Context, subject Subject) (*finding.CrossChecks, []*finding.Finding, error) {
	h, err := gather(ctx, subject)
	if err != nil {
		return nil, nil, err
	}
	result := &finding.CrossChecks{
		Host: h.Host.Name, Tallies: []finding.Tally{}, Contradictions: []finding.Comparison{}, OnFindings: []finding.Comparison{},
	}
	made := checks
	if len(h.processes)+len(h.sockets) > 0 {
		made = slices.Concat(checks, memoryChecks)
	}
	for _, c := range made {
		s := &sheet{Tally: finding.Tally{Check: c.name, Title: c.title}, host: h}
		if i := slices.IndexFunc(c.needs, func(kind string) bool { return !h.has(kind) }); i >= 0 {
			s.Lacks = c.needs[i]
		}
		c.run(h, s)
		result.Tallies = append(result.Tallies, s.Tally)
		result.Contradictions = append(result.Contradictions, s.conflicts...)
		result.OnFindings = append(result.OnFindings, s.rest...)
	}
	for _, c := range slices.Concat(result.Contradictions, result.OnFindings) {
		for _, id := range c.Records {
			h.reread(id)
		}
	}
	findings := h.propose(result.Contradictions)
	// Evidence of an earlier run may be away now. Its records were compared as the store has them.
	if h.err != nil && !errors.Is(h.err, casefile.ErrMissing) {
		return nil, nil, fmt.Errorf("cross-checking %s: %w", h.Host.Name, h.err)
	}
	return result, findings, nil
}

func timeIn(r *record.Record, field string) time.Time { return parseTime(r.Get(field)) }

// parseTime gives the zero time for a text that is none.
func parseTime(text string) time.Time {
	moment, _ := record.ParseMoment(text)
	return moment.Start
}
