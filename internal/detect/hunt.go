package detect

import (
	"context"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

// Hunt runs rules over evidence without a case. T is the form in which the caller shows a match.
type Hunt[T any] struct {
	Engine   *sigma.Engine
	Files    source.Files
	Progress source.Progress
	// MinRank leaves out rules below this severity.Rank.
	MinRank int
	// NewFormatter gives one goroutine's way to show a match. The episode is nil unless the rule is a correlation.
	NewFormatter func() func(*sigma.Rule, *record.Record, *sigma.Episode[*Hit]) T
	Emit         func(T) error
	Done         func(*source.Source, source.Outcome) error
}

type shownHit[T any] struct {
	*Hit
	shown []T
}

type huntWorker[T any] struct {
	*Scanner
	minRank int
	format  func(*sigma.Rule, *record.Record, *sigma.Episode[*Hit]) T
	batch   []shownHit[T]
}

func (w *huntWorker[T]) Add(from *source.Source, r *record.Record) bool {
	if hit := w.Scan(from, r); hit != nil {
		var shown []T
		for _, m := range hit.Matches {
			if !m.Rule.Silent && severity.Rank(m.Rule.Level) >= w.minRank {
				shown = append(shown, w.format(m.Rule, r, nil))
			}
		}
		w.batch = append(w.batch, shownHit[T]{hit, shown})
	}
	return len(w.batch) >= 256
}

func (w *huntWorker[T]) Flush() (batch []shownHit[T]) {
	batch, w.batch = w.batch, nil
	return batch
}

// Run emits matches as they are found. Recovered records come after the rest, since one that is a
// copy of a live record is left out, and correlations come last.
func (h Hunt[T]) Run(ctx context.Context, sources []*source.Source) error {
	correlator, seen := sigma.NewCorrelator[*Hit](h.Engine), firstSources{}
	take := func(hit shownHit[T]) error {
		isCopy := seen.isCopy(hit.Hit)
		if isCopy && hit.Recovered {
			return nil
		}
		if !isCopy {
			for _, m := range hit.Matches {
				correlator.Add(m, hit.Host, hit.Time, hit.Hit)
			}
		}
		for _, shown := range hit.shown {
			if err := h.Emit(shown); err != nil {
				return err
			}
		}
		return nil
	}
	var recovered []shownHit[T]
	err := source.Parse[[]shownHit[T]]{
		Files: h.Files, Progress: h.Progress, Done: h.Done,
		NewWorker: func() source.Worker[[]shownHit[T]] {
			return &huntWorker[T]{Scanner: NewScanner(h.Engine), minRank: h.MinRank, format: h.NewFormatter()}
		},
		Batch: func(_ *source.Source, hits []shownHit[T]) error {
			for _, hit := range hits {
				if hit.Recovered {
					recovered = append(recovered, hit)
				} else if err := take(hit); err != nil {
					return err
				}
			}
			return nil
		},
	}.Run(ctx, sources)
	for i := 0; err == nil && i < len(recovered); i++ {
		err = take(recovered[i])
	}
	if err != nil {
		return err
	}
	return h.emitEpisodes(ctx, correlator.Episodes())
}

func (h Hunt[T]) emitEpisodes(ctx context.Context, episodes []sigma.Episode[*Hit]) error {
	reader, format := source.Reader{Files: h.Files}, h.NewFormatter()
	defer reader.Close()
	for _, episode := range episodes {
		if severity.Rank(episode.Rule.Level) < h.MinRank {
			continue
		}
		first, err := reader.Record(ctx, episode.Members[0].Source, episode.Members[0].Locator)
		if err == nil {
			err = h.Emit(format(episode.Rule, first, &episode))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
