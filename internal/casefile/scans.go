package casefile

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"maps"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
)

// What rules matched is stored, so that findings can be made again without reading a source again.
// A scanner names one build with one set of rules; what it stored means nothing to another.

const (
	kindMatches = "matches"
	kindScan    = "scan"
	kindJudged  = "judged"
)

// Matches is a part of what a scanner found in one source, all of one host.
type Matches struct {
	Source string `json:"source"`
	Part   int    `json:"part"`
	Host   string `json:"host"`
	Count  int    `json:"count"`
	Packed []byte `json:"packed"`
}

var matchesCompressor = sync.OnceValue(func() *zstd.Encoder { return newCompressor() })

// Pack sets what the part holds.
func (m *Matches) Pack(found any) error {
	var plain bytes.Buffer
	err := gob.NewEncoder(&plain).Encode(found)
	m.Packed = matchesCompressor().EncodeAll(plain.Bytes(), nil)
	return err
}

func matchesKey(scanner, source string, part int) string {
	return fmt.Sprintf("%s/%s/%d", scanner, source, part)
}

// PutMatches stores a part. It counts only once PutScan has listed it.
func (tx *Tx) PutMatches(scanner string, m *Matches) {
	data := map[string]any{"source": m.Source, "host": m.Host, "records": m.Count}
	tx.Put("source.matched", data, kindMatches, matchesKey(scanner, m.Source, m.Part), m)
}

// UnpackMatches reads what Pack was given.
func (s Snapshot) UnpackMatches(scanner, source string, part int, found any) error {
	m, err := Get[Matches](s, kindMatches, matchesKey(scanner, source, part))
	if err != nil {
		return err
	} else if m == nil {
		return fmt.Errorf("%w: the matches of source %s are missing from %s", ErrDamaged, source, StoreName)
	}
	plain, err := decompressor().DecodeAll(m.Packed, nil)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(plain)).Decode(found)
	}
	if err != nil {
		return fmt.Errorf("%w: the matches of source %s in %s: %w", ErrDamaged, source, StoreName, err)
	}
	return nil
}

// Scanned gives, for each source that a scanner has been through, the host of each part of its matches.
type Scanned map[string][]string

type scan struct {
	Scanner string  `json:"scanner"`
	Sources Scanned `json:"sources"`
}

// PutScan notes sources as done, after all of their matches.
func (tx *Tx) PutScan(scanner string, sources Scanned) {
	data := map[string]any{"scanner": scanner, "sources": len(sources)}
	tx.Put("rules.run", data, kindScan, fmt.Sprint(tx.NextEntry()), scan{scanner, sources})
}

// Scanned lists what a scanner has done.
func (s Snapshot) Scanned(scanner string) (Scanned, error) {
	scans, err := All[scan](s, kindScan)
	all := Scanned{}
	for _, done := range scans {
		if done.Scanner == scanner {
			maps.Copy(all, done.Sources)
		}
	}
	return all, err
}

// Judged says what a host's findings were last made from: Basis is a digest of its sources.
type Judged struct {
	Host    string `json:"host"`
	Scanner string `json:"scanner"`
	Basis   string `json:"basis"`
}

// PutJudged notes that a host's findings are all stored.
func (tx *Tx) PutJudged(j Judged) {
	tx.Put("host.judged", map[string]any{"host": j.Host}, kindJudged, j.Host, j)
}

// Judged gives each host's latest note.
func (s Snapshot) Judged() (map[string]Judged, error) {
	all, err := All[Judged](s, kindJudged)
	byHost := map[string]Judged{}
	for _, j := range all {
		byHost[j.Host] = *j
	}
	return byHost, err
}

// Replay gives a source's stored records as its parser gave them, a block to a part.
func (s Snapshot) Replay(from *source.Source) ([]artifact.Part, error) {
	refs, err := s.listBlocks(from.ID)
	parts := make([]artifact.Part, len(refs))
	for i, ref := range refs {
		parts[i] = func(_ context.Context, emit artifact.Emit) error {
			return s.useBlock(ref, wish{}, func(b *blockReader) error { return b.replay(emit) })
		}
	}
	return parts, err
}

func (b *blockReader) replay(emit artifact.Emit) error {
	for line := range bytes.Lines(b.lines) {
		r, err := b.decoder.Decode(line)
		if err != nil {
			return damagedRecord(err)
		}
		if err := emit(r); err != nil {
			return err
		}
	}
	return nil
}
