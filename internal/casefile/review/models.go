package review

import (
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// ModelWork reads what models have done, and marks the disputes that no longer await an examiner.
func (b *Book) ModelWork(s casefile.Snapshot, findings []*finding.Finding) (casefile.ModelWork, error) {
	work, err := s.ModelWork()
	byID := finding.ByID(findings)
	for _, o := range work.Opinions {
		f := byID[o.Finding]
		o.Settled = f != nil && !b.Of(f).Awaits(f)
	}
	return work, err
}

// Awaits reports whether the finding is in force, and no examiner has approved it.
func (s Standing) Awaits(f *finding.Finding) bool { return f.Stands() && s.State.Pending() }
