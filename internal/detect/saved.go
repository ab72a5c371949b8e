package detect

import (
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

// SavedHit is a Hit that can be stored, without its source and host.
type SavedHit struct {
	Locator string
	// A damaged record's time may be one that has no text.
	Seconds, Nanoseconds  int64
	Recovered, SecondHand bool
	Occasion              artifact.Occasion
	Matches               []sigma.SavedMatch
	Identity              uint64
	Gist                  gist
	Traits                *traits
}

// Save gives the hit's stored form.
func (h *Hit) Save() SavedHit {
	saved := SavedHit{
		Locator: h.Locator, Seconds: h.Time.Unix(), Nanoseconds: int64(h.Time.Nanosecond()),
		Occasion:  h.Occasion,
		Recovered: h.Recovered, SecondHand: h.SecondHand, Identity: h.Identity, Matches: make([]sigma.SavedMatch, len(h.Matches)),
		Gist: h.gist, Traits: h.traits,
	}
	for i, m := range h.Matches {
		saved.Matches[i] = m.Save()
	}
	return saved
}

// Restore undoes Save, for an engine with the fingerprint of the one that found the hit.
func (s SavedHit) Restore(engine *sigma.Engine, from *source.Source, host string) (hit *Hit, err error) {
	hit = &Hit{
		Source: from, Locator: s.Locator, Host: host, Time: time.Unix(s.Seconds, s.Nanoseconds).UTC(),
		Occasion:  s.Occasion,
		Recovered: s.Recovered, SecondHand: s.SecondHand, Identity: s.Identity, Matches: make([]sigma.Match, len(s.Matches)),
		gist: s.Gist, traits: s.Traits,
	}
	for i := 0; i < len(s.Matches) && err == nil; i++ {
		hit.Matches[i], err = engine.Restore(s.Matches[i])
	}
	return hit, err
}
