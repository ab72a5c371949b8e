package web

import (
	"slices"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// reader turns records into exhibits. One goroutine uses it.
type reader struct {
	gate  *verify.Gate
	uses  map[string][]Citation
	order []string
	// entries holds the ledger entries that vouch for a document, and vouched the latest for each kind and key.
	entries map[int64]ledger.Entry
	vouched map[[2]string]int64
}

// newReader takes findings with the most important first.
func newReader(c *casefile.Case, places []string, findings []*finding.Finding) (*reader, error) {
	r := &reader{entries: map[int64]ledger.Entry{}, vouched: map[[2]string]int64{}}
	_, err := c.ReadLedger(func(entry ledger.Entry) error {
		if entry.Stored != nil {
			r.entries[entry.Seq], r.vouched[[2]string{entry.Type, entry.Stored.Key}] = entry, entry.Seq
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if r.gate, err = verify.NewGate(c, places); err != nil {
		return nil, err
	}
	r.uses, r.order = citationsOf(findings)
	return r, nil
}

// custody numbers the ledger entries behind an exhibit.
func (r *reader) custody(e *Exhibit) []int64 {
	numbers := []int64{}
	if s := r.gate.Source(e.whole.Source.ID); s != nil {
		numbers = append(numbers, r.vouched[[2]string{casefile.TypeSealed, s.Root + "/" + s.Address[0]}],
			r.vouched[[2]string{casefile.TypeParsed, s.ID}])
	}
	for _, use := range e.Citations {
		numbers = append(numbers, use.judged)
	}
	slices.Sort(numbers)
	return slices.DeleteFunc(slices.Compact(numbers), func(n int64) bool { return n == 0 })
}

// file adds an exhibit to x, with its ledger entries.
func (r *reader) file(x *Explorer, id string, e *Exhibit) {
	x.Exhibits[id] = e
	for _, number := range e.Ledger {
		x.Ledger[number] = r.entries[number]
	}
}
