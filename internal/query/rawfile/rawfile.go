// Package rawfile searches the bytes of sealed files, whether or not a parser reads them, and makes the hits citable.
package rawfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/needle"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// Found is the hits of one text in one file.
type Found struct {
	Text string
	// Count is every occurrence, and Records the first few, one for each string that holds any.
	Count   int64
	Records []*record.Record
	// More is set if the limit kept some out.
	More bool
}

// Search looks for texts in one pass over a file, and keeps up to limit records of each.
// It also finds a text inside a longer token: 10.0.0.1 in 10.0.0.15.
func Search(ctx context.Context, sealed *casefile.Evidence, s *source.Source, texts []string, limit int) ([]Found, error) {
	set, err := needle.New(texts...)
	if err != nil {
		return nil, err
	}
	open, err := sealed.Open(s)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", s.Place(), err)
	}
	defer open.Close()
	found := make([]Found, len(texts))
	for i, text := range texts {
		found[i].Text = text
	}
	err = set.Search(ctx, open.Input.Data, open.Input.Data.Size(), func(hit needle.Hit) error {
		f := &found[hit.Text]
		f.Count++
		if n := len(f.Records); n > 0 && hit.Offset+hit.Length <= f.Records[n-1].Offset+f.Records[n-1].Length {
			return nil
		}
		f.More = len(f.Records) >= limit
		if f.More {
			return nil
		}
		r, err := artifact.ReadBytes(open.Input, hit.Offset, hit.Length, hit.Wide)
		if err == nil {
			f.Records = append(f.Records, s.Stamper().Stamp(r))
		}
		return err
	})
	if err = cmp.Or(sealed.Err(), err); err != nil {
		return nil, fmt.Errorf("searching %s: %w", s.Place(), err)
	}
	return found, nil
}

// Known holds the files that have an id, by their address.
type Known map[string]*source.Source

// Index lists those of a case.
func Index(coverage *casefile.Coverage) Known {
	known := Known{}
	for _, s := range slices.Concat(coverage.Opened, coverage.Sources) {
		// What a program printed about a file has that file's address.
		if s.Output == "" {
			known[addressOf(s.Source)] = s.Source
		}
	}
	return known
}

func addressOf(s *source.Source) string { return s.Root + "\x00" + strings.Join(s.Address, "\x00") }

// Or gives the case's own source for a file, or else file.
func (k Known) Or(file *source.Source) *source.Source { return cmp.Or(k[addressOf(file)], file) }

// IsPlaceholder spots the NTFS stream that has the size of its whole volume and no content.
func IsPlaceholder(path string) bool {
	return strings.HasSuffix(strings.ToLower(path), "$badclus:$bad")
}

// Admit gives an id to a file that has none yet, and stores it. Its records then have ids too, which any gate that is made afterwards
// knows.
func Admit(ctx context.Context, c *casefile.Case, sealed *casefile.Evidence, call string, s *source.Source) error {
	if s.ID != "" {
		return nil
	}
	seal, err := sealOf(ctx, c, sealed, s)
	if err != nil {
		return fmt.Errorf("hashing %s: %w", s.Place(), err)
	}
	s.Size, s.SHA256 = seal.Size, seal.SHA256
	s.Identify()
	_, err = c.Commit(call, func(tx *casefile.Tx) error {
		known, err := tx.Source(s.ID)
		if known == nil && err == nil {
			tx.PutOpened(s)
		}
		return err
	})
	return err
}

func sealOf(ctx context.Context, c *casefile.Case, sealed *casefile.Evidence, s *source.Source) (*evidence.Seal, error) {
	snapshot, err := c.Snapshot()
	if err != nil {
		return nil, err
	}
	if seal, err := snapshot.Seal(s.Root, s.Address[0]); err != nil || seal != nil && len(s.Address) == 1 {
		return seal, err
	}
	open, err := sealed.Open(s)
	if err != nil {
		return nil, err
	}
	seal, err := evidence.NewSeal(ctx, open.Reader(), func(int64) {})
	return seal, errors.Join(cmp.Or(sealed.Err(), err), open.Close())
}
