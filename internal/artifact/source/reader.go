package source

import (
	"context"
	"errors"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Reader decodes single records from the evidence, keeping the last few files open. One goroutine uses it.
type Reader struct {
	Files  Files
	recent []*Open
}

const maxOpenSources = 16

// Open gives a source that stays the Reader's to close, and is valid until the next call.
func (r *Reader) Open(s *Source) (*Open, error) {
	if i := slices.IndexFunc(r.recent, func(o *Open) bool { return o.ID == s.ID }); i >= 0 {
		open := r.recent[i]
		r.recent = append(slices.Delete(r.recent, i, i+1), open)
		return open, nil
	}
	open, err := r.Files.Open(s)
	if err != nil {
		return nil, err
	}
	if r.recent = append(r.recent, open); len(r.recent) > maxOpenSources {
		err, r.recent = r.recent[0].Close(), r.recent[1:]
	}
	return open, err
}

// Record decodes the record at locator. It returns artifact.ErrNoRecord if there is none.
func (r *Reader) Record(ctx context.Context, s *Source, locator string) (*record.Record, error) {
	open, err := r.Open(s)
	if err != nil {
		return nil, err
	}
	found, err := open.Parser.Record(ctx, open.Input, locator)
	if err != nil {
		return nil, err
	}
	return s.Stamper().Stamp(found), nil
}

// Close closes the files.
func (r *Reader) Close() (err error) {
	for _, open := range r.recent {
		err = errors.Join(err, open.Close())
	}
	r.recent = nil
	return err
}
