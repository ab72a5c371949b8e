package casefile

import (
	"context"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
)

// Known lists the collections for source.Discover, each able to say what its stored logs hold.
func (s Snapshot) Known(ctx context.Context) ([]*source.Collection, error) {
	collections, err := s.Collections()
	sources := sync.OnceValues(s.Sources)
	for _, c := range collections {
		if c.Identity == nil {
			continue
		}
		// A store that cannot be read has no such event, which keeps the two collections apart.
		c.Identity.Logged = func(log string, at time.Time) bool {
			all, _ := sources()
			found, _, _ := s.Search(ctx, all, Query{From: at, To: at, Sources: func(of *Source) bool {
				return of.Root == c.Root && of.Collection == c.Name && strings.EqualFold(path.Base(of.Inner), log)
			}}, 1)
			return len(found) > 0
		}
	}
	return collections, err
}
