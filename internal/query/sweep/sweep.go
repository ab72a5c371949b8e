// Package sweep looks for a list of indicators in a case, and keeps the result there. docs/reference/sweep.md describes it.
package sweep

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/query/ioc"
)

const (
	// TypeFinished is the ledger entry that vouches for a sweep.
	TypeFinished = "sweep.finished"
	kind         = "sweep"

	// DefaultShown and MaxShown bound the records that are shown of one indicator.
	DefaultShown = 5
	MaxShown     = 1000
)

// Sweep is one list's result.
type Sweep struct {
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Author string    `json:"author"`
	// List is the name of the list's file, and SHA256 the hash of its bytes.
	List   string `json:"list"`
	SHA256 string `json:"list_sha256"`
	// Ledger is the length of the ledger whose evidence was searched.
	Ledger  int64 `json:"ledger"`
	Hosts   int   `json:"hosts"`
	Records int64 `json:"records"`
	// Results are in the list's order.
	Results []Result     `json:"results"`
	Unused  []ioc.Unused `json:"unused"`
	// Limits says what "not seen" leaves open.
	Limits []string `json:"limits"`
	// Outdated is set, as a sweep is loaded, if evidence has been added since.
	Outdated bool `json:"outdated,omitempty"`
}

// Result is where one indicator was seen.
type Result struct {
	ioc.Indicator
	Seen bool `json:"seen"`
	Tally
	// Hosts starts with the one that saw it first.
	Hosts []Host `json:"hosts"`
	// Records is the earliest of each host, then their next, up to a bound.
	Records []Sighting `json:"records"`
	// Files is the first few, of FileCount, collected files that have its hash or name.
	FileCount int    `json:"file_count,omitempty"`
	Files     []File `json:"files,omitempty"`
}

// Tally counts records, and gives the times of the first and last that have one.
type Tally struct {
	Count int64     `json:"count"`
	First time.Time `json:"first,omitzero"`
	Last  time.Time `json:"last,omitzero"`
	// Assumed is what any of their times rests on.
	Assumed record.Assumed `json:"assumed,omitempty"`
}

// Host is one host's part in a result. Record is the id of its earliest record.
type Host struct {
	Host string `json:"host"`
	Tally
	Record string `json:"record,omitempty"`
}

// Sighting is a record that holds an indicator.
type Sighting struct {
	ID      string         `json:"id"`
	Time    time.Time      `json:"time,omitzero"`
	Assumed record.Assumed `json:"assumed,omitempty"`
	Host    string         `json:"host"`
	// Label is the record's kind, or an event's log and id.
	Label   string `json:"label"`
	Field   string `json:"field"`
	Excerpt string `json:"excerpt"`
	// Reread is false if the evidence was not at hand, so that this is the store's copy.
	Reread    bool `json:"reread"`
	Recovered bool `json:"recovered,omitempty"`
}

// File is a file of the evidence.
type File struct {
	Host   string `json:"host,omitempty"`
	Path   string `json:"path"`
	SHA256 string `json:"sha256,omitempty"`
}

// Request is a list, and who asks for it.
type Request struct {
	List         *ioc.List
	Name, Author string
	// Call joins the ledger entry to others.
	Call string
	// Shown bounds the records of one indicator.
	Shown int
}

// Evidence is a case as it stands, with the means to read a record again from its sealed file.
type Evidence interface {
	Snapshot() casefile.Snapshot
	Coverage() *casefile.Coverage
	Record(ctx context.Context, id string) (*record.Record, error)
}

// Run sweeps the evidence that the evidence covers, and stores the result in the case.
func Run(ctx context.Context, c *casefile.Case, evidence Evidence, request Request) (*Sweep, error) {
	s := &Sweep{
		Time: time.Now().UTC(), Author: request.Author, List: request.Name, SHA256: request.List.SHA256,
		Ledger: evidence.Snapshot().Entries(), Hosts: len(evidence.Coverage().NamedHosts()),
		Unused: append([]ioc.Unused{}, request.List.Unused...),
	}
	for _, source := range evidence.Coverage().Sources {
		s.Records += source.Records + source.Recovered
	}
	targets := targetsOf(request.List.Indicators, request.Shown)
	if err := search(ctx, evidence.Snapshot(), evidence.Coverage(), targets); err != nil {
		return nil, err
	}
	searchFiles(c.Evidence, evidence.Coverage(), targets)
	for _, t := range targets {
		s.Results = append(s.Results, t.conclude())
	}
	if err := reread(ctx, evidence, targets, s.Results); err != nil {
		return nil, err
	}
	s.Limits = limitsOf(s, evidence.Coverage())
	_, err := c.Commit(request.Call, func(tx *casefile.Tx) error {
		earlier, err := tx.Count(kind)
		s.ID = fmt.Sprintf("S-%03d", earlier+1)
		tx.Put(TypeFinished, map[string]any{
			"sweep": s.ID, "author": s.Author, "list": s.List, "list_sha256": s.SHA256,
			"indicators": len(s.Results), "seen": len(s.Seen()), "unused": len(s.Unused),
		}, kind, s.ID, s)
		return err
	})
	return s, err
}

// Current gives the latest sweep of each list, newest first.
func Current(snapshot casefile.Snapshot) ([]*Sweep, error) {
	all, err := casefile.All[Sweep](snapshot, kind)
	if err != nil {
		return nil, err
	}
	changed, err := snapshot.EvidenceChanged()
	current, lists := []*Sweep{}, map[string]bool{}
	for _, s := range slices.Backward(all) {
		s.Outdated = s.Ledger < changed
		if !lists[s.SHA256] {
			current, lists[s.SHA256] = append(current, s), true
		}
	}
	return current, err
}

// Seen gives the indicators that were seen, the earliest first.
func (s *Sweep) Seen() []Result {
	seen := slice.Filter(s.Results, func(r Result) bool { return r.Seen })
	slices.SortStableFunc(seen, func(a, b Result) int { return byTime(a.First, b.First) })
	return seen
}

// NotSeen gives the others, in the list's order.
func (s *Sweep) NotSeen() []Result {
	return slice.Filter(s.Results, func(r Result) bool { return !r.Seen })
}

// byTime puts the zero time last.
func byTime(a, b time.Time) int {
	if a.IsZero() || b.IsZero() {
		return b.Compare(a)
	}
	return a.Compare(b)
}
