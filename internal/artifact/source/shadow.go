package source

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// Newer is the next version of a file that lies in a shadow copy. What both hold is counted there.
// It is read under the older file's path, which some fields repeat, so its companions have that file's keys.
type Newer struct {
	Address    []string    `json:"address"`
	Companions []Companion `json:"companions,omitempty"`
}

// linkNewer is given the sources of one collection, by their files.
func linkNewer(sources map[*evidence.File]*Source) {
	for file, s := range sources {
		next := file.Newer
		for next != nil && sources[next] == nil { // it may have been emptied
			next = next.Newer
		}
		if newer := sources[next]; newer != nil && newer.Artifact == s.Artifact {
			s.Newer = &Newer{newer.Address, companionsFor(s, newer)}
		}
	}
}

func companionsFor(s, newer *Source) (companions []Companion) {
	keys := artifact.Named(s.Artifact).Companions
	for _, companion := range newer.Companions {
		own := keys(strings.ToLower(s.Inner))
		if i := slices.Index(keys(strings.ToLower(newer.Inner)), companion.Key); i >= 0 && i < len(own) {
			companion.Key = own[i]
			companions = append(companions, companion)
		}
	}
	return companions
}

var contentSeed = maphash.MakeSeed()

// contentOf is equal for a record in two versions of a file. Unlike artifact.Identity it covers every field, so that
// the original of an event that was edited since is kept. Only a record without a time is also known by its place.
func contentOf(r *record.Record) uint64 {
	text := record.AppendTime(append(make([]byte, 0, 1024), r.Kind...), r.Time)
	if r.Time.IsZero() {
		text = append(text, r.Place()...)
	}
	view := r.View()
	for i := range view.Len() {
		for _, item := range record.Items(view, i) {
			text = append(append(text, 0), item...)
		}
	}
	return maphash.Bytes(contentSeed, text)
}

// heldByNewer gives the records of a source's next version, each with whether it is live there.
// Where that cannot be read, the shadow copy's records are all the more wanted, so errors only end it.
func (f Files) heldByNewer(ctx context.Context, s *Source) map[uint64]bool {
	newer, held := *s, map[uint64]bool{}
	newer.Address, newer.Companions = s.Newer.Address, s.Newer.Companions
	open, err := f.Open(&newer)
	if err != nil {
		return held
	}
	defer open.Close()
	parts, _ := open.Parser.Parts(ctx, open.Input)
	for _, part := range parts {
		_ = part(ctx, func(r *record.Record) error {
			content := contentOf(r)
			held[content] = held[content] || !r.Recovered
			return ctx.Err()
		})
	}
	return held
}

// withoutNewer makes parts leave out what the source's next version holds.
func (f Files) withoutNewer(ctx context.Context, s *Source, parts []artifact.Part) {
	held := sync.OnceValue(func() map[uint64]bool { return f.heldByNewer(ctx, s) })
	for i, part := range parts {
		parts[i] = func(ctx context.Context, emit artifact.Emit) error {
			held := held()
			return part(ctx, func(r *record.Record) error {
				if live, known := held[contentOf(r)]; live || known && r.Recovered {
					return nil
				}
				return emit(r)
			})
		}
	}
}
