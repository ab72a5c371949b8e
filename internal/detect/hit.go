package detect

import (
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

// Hit is a record that matched, small enough to keep millions of. The record itself is read again when it is needed.
type Hit struct {
	Source     *source.Source
	Locator    string
	Host       string
	Time       time.Time
	Recovered  bool
	SecondHand bool
	Matches    []sigma.Match
	// Identity is equal for copies of one record: in slack, in a shadow copy, forwarded, or collected again.
	Identity uint64
	Occasion artifact.Occasion

	// These are set by ScanForFindings, the traits only for hits that can lead a finding.
	gist   gist
	traits *traits
}

// ID is the record's id.
func (h *Hit) ID() string { return h.Source.ID + ":" + h.Locator }

// firstSources holds the source in which each Identity was first seen.
type firstSources map[uint64]*source.Source

// isCopy notes a hit, and reports whether its record was seen before. A Linux log can say the same twice in one second.
func (seen firstSources) isCopy(h *Hit) bool {
	first, known := seen[h.Identity]
	if !known {
		seen[h.Identity] = h.Source
	}
	if !known || first != h.Source || first == nil {
		return known
	}
	parser := artifact.Named(first.Artifact)
	return parser == nil || parser.Platform != artifact.Linux
}

// Scanner matches records on one goroutine.
type Scanner struct{ matcher *sigma.Matcher }

// NewScanner makes a Scanner.
func NewScanner(engine *sigma.Engine) *Scanner { return &Scanner{engine.NewMatcher()} }

// Scan gives the record's Hit, or nil if no rule holds for it.
func (s *Scanner) Scan(from *source.Source, r *record.Record) *Hit {
	matches := s.matcher.MatchRecord(r)
	if len(matches) == 0 {
		return nil
	}
	return &Hit{
		Source: from, Locator: r.Place(), Host: r.Host, Time: r.Time, Recovered: r.Recovered, SecondHand: r.SecondHand,
		Matches: slices.Clone(matches), Identity: artifact.Identity(r), Occasion: artifact.OccasionOf(r),
	}
}
