// Package audit checks a whole case from scratch: its ledger, store, signatures, evidence and findings.
package audit

import (
	"bytes"
	"cmp"
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

// Pins is what the person verifying knows from outside the case.
type Pins struct {
	// Keys lists the fingerprints of those who may have signed.
	Keys []string
	// Head is a hash that the ledger must contain.
	Head string
	// Evidence lists where to look for the evidence first.
	Evidence []string
	// WithoutEvidence checks all but the evidence and the claims.
	WithoutEvidence bool
	// Examiners lists the fingerprints of those who may have signed reviews and approvals.
	Examiners []string
	// Reports lists files that must be reports of the case.
	Reports []string
	// Rerun also triages the evidence again.
	Rerun bool
	// TimestampRoots, if set, must vouch for a bundle's timestamp.
	TimestampRoots *x509.CertPool
}

// Timestamp is an authority's word that a ledger's head existed at a time.
type Timestamp struct {
	Time      time.Time `json:"time"`
	Authority string    `json:"authority"`
	Trusted   bool      `json:"trusted"`
}

// Result is what checking a case from scratch found.
type Result struct {
	Verified bool `json:"verified"`
	// Failures names each place that is not as it was. Notes says what is sound but worth knowing.
	Failures []string `json:"failures"`
	Notes    []string `json:"notes"`

	Head    string   `json:"head"`
	Signers []string `json:"signers"`
	Pinned  bool     `json:"pinned"`
	Entries int64    `json:"ledger_entries"`
	Files   int      `json:"evidence_files"`
	Bytes   int64    `json:"evidence_bytes"`
	// Places lists the folders whose files were hashed.
	Places   []string `json:"evidence_places"`
	Outputs  int      `json:"command_outputs"`
	Findings int      `json:"findings"`
	Claims   int      `json:"claims"`
	Links    int      `json:"links"`
	Reviews  int      `json:"reviews"`
	// Examiners names those who signed reviews and approvals, by the fingerprint of their key.
	Examiners map[string]string `json:"examiners,omitempty"`
	// WithoutEvidence is set when neither the evidence nor the claims were checked.
	WithoutEvidence bool `json:"without_evidence,omitempty"`
	// ReportIsPresent is set if report.html was written again, and shows the case as it is. Reports lists the given ones that are genuine.
	ReportIsPresent bool       `json:"report_is_present"`
	Reports         []string   `json:"reports,omitempty"`
	Rerun           *Rerun     `json:"rerun,omitempty"`
	Timestamp       *Timestamp `json:"timestamp,omitempty"`
}

func (a *Result) fail(format string, args ...any) {
	a.Failures = append(a.Failures, fmt.Sprintf(format, args...))
}
func (a *Result) note(format string, args ...any) {
	a.Notes = append(a.Notes, fmt.Sprintf(format, args...))
}

// attested is what the ledger says the rest of the case should be.
type attested struct {
	identity  casefile.Identity
	sealed    []casefile.SealedFile
	settled   int // how many of sealed were followed by the end of a run, and so must be in the manifest
	documents map[int64]ledger.Stored
	reports   []*reportEntry
	pinnedAt  int64
	// firstBuild is the first line that names the build that wrote it, and lastRun the start of the last triage.
	firstBuild, lastRun int64
}

var errOvertaken = errors.New("the case changed while the ledger was read")

// Case checks the ledger, its signature, the store, the evidence and every claim. An error means that it could not.
func Case(ctx context.Context, folder string, pins Pins, progress source.Progress) (*Result, error) {
	a := &Result{Failures: []string{}, Notes: []string{}, Signers: []string{}}
	err := a.run(ctx, folder, pins, progress)
	if errors.Is(err, errOvertaken) && ctx.Err() == nil {
		return Case(ctx, folder, pins, progress)
	}
	if errors.Is(err, ledger.ErrBroken) || errors.Is(err, casefile.ErrDamaged) {
		a.Failures, err = append(a.Failures, err.Error()), nil
	}
	a.Verified = err == nil && len(a.Failures) == 0
	return a, err
}

func (a *Result) run(ctx context.Context, folder string, pins Pins, progress source.Progress) error {
	c, err := casefile.Open(folder)
	if err != nil {
		return err
	}
	defer c.Close()
	own, err := readOwnReports(c)
	if err != nil {
		return err
	}
	head, err := c.Head()
	if err != nil {
		return err
	}
	c = c.At(head, pins.Evidence)
	said, err := a.checkLedger(c, pins)
	if err != nil {
		return err
	}
	if outdated, err := c.Outdated(); err != nil || outdated {
		return cmp.Or(err, errOvertaken)
	}
	store := c.SnapshotAt(a.Entries)
	a.checkManifest(c, said)
	sound, err := a.checkStore(store, said)
	if err != nil {
		return err
	}
	if sound {
		if sound, err = a.checkOutputs(c, store); err != nil {
			return err
		}
		runs, err := store.Runs()
		if err != nil {
			return err
		} else if len(casefile.Unfinished(runs)) > 0 {
			a.note("a triage has not finished, so records and findings may be missing; `daubert coverage` says which")
		}
	}
	reports, err := a.checkOwnReport(ctx, c, said, own)
	if err != nil {
		return err
	}
	given, err := a.checkGivenReports(ctx, c, said, pins.Reports)
	if err != nil {
		return err
	}
	if err := a.checkReviews(store, said, pins.Examiners); err != nil {
		return err
	}
	if err := a.checkApprovals(c.Folder, pins.Examiners); err != nil {
		return err
	}
	a.WithoutEvidence = pins.WithoutEvidence
	if pins.WithoutEvidence {
		a.note("the evidence was not hashed and no claim was re-read; give the evidence with --evidence")
		return nil
	}
	intact, err := a.checkEvidence(ctx, c, store, said.sealed, progress)
	if err != nil {
		return err
	}
	defer c.HoldEvidence(nil)()
	if !sound || !intact {
		a.note("the claims were not re-read, because what they rest on has changed")
		return nil
	}
	if err := a.checkFindings(ctx, c, progress); err != nil {
		return err
	}
	if err := errors.Join(a.checkTrace(ctx, c), a.checkNarratives(c), a.checkDisputes(ctx, c)); err != nil {
		return err
	}
	if len(a.Failures) == 0 {
		err = a.checkContents(ctx, c, said, append(reports, given...))
	}
	if err == nil && pins.Rerun {
		err = a.rerun(ctx, c, said, progress)
	}
	return err
}

func (a *Result) checkLedger(c *casefile.Case, pins Pins) (*attested, error) {
	said := &attested{documents: map[int64]ledger.Stored{}}
	chain, err := c.ReadLedger(func(e ledger.Entry) error {
		if e.Hash == pins.Head {
			said.pinnedAt = e.Seq
		}
		if err := said.take(e); err != nil {
			return fmt.Errorf("%w: %s line %d: %w", ledger.ErrBroken, ledger.FileName, e.Seq, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	a.Head, a.Signers, a.Entries, a.Pinned = chain.Head, chain.Signers, chain.Entries, len(pins.Keys) > 0 || pins.Head != ""
	for _, signer := range chain.Signers {
		if len(pins.Keys) > 0 && !slices.Contains(pins.Keys, signer) {
			a.fail("%s: the ledger was signed by key %s, which is not the one given with --key", ledger.CheckpointName, signer)
		}
	}
	switch {
	case pins.Head != "" && said.pinnedAt == 0:
		a.fail("%s has no entry with the hash given with --head: it was rewritten or cut, or is another case's", ledger.FileName)
	case pins.Head != "" && said.pinnedAt < chain.Entries:
		a.note("the pinned head is line %d, and %s were added after it", said.pinnedAt, words.Count(chain.Entries-said.pinnedAt, "entry"))
	case !a.Pinned:
		a.note("the signer is not pinned: anyone can sign a rewritten case with a key of their own. " +
			"Give --key and --head as the examiner recorded them")
	}
	if chain.Unsigned > 0 && !ledger.Busy(c.Folder, chain.Checkpoint) {
		a.note("%s ends with %s that nobody signed, as an interrupted write leaves; they are not part of the case", ledger.FileName,
			words.Count(chain.Unsigned, "byte"))
	}
	return said, nil
}

func (said *attested) take(e ledger.Entry) (err error) {
	if e.Stored != nil {
		said.documents[e.Seq] = *e.Stored
	}
	switch e.Type {
	case casefile.TypeCreated:
		err = json.Unmarshal(e.Data, &said.identity)
	case casefile.TypeSealed:
		said.sealed = append(said.sealed, casefile.SealedFile{})
		err = json.Unmarshal(e.Data, &said.sealed[len(said.sealed)-1])
	case casefile.TypeStarted:
		var run struct{ Build string }
		err = json.Unmarshal(e.Data, &run)
		said.lastRun = e.Seq
		said.noteBuild(run.Build, e.Seq)
	case casefile.TypeFinished:
		said.settled = len(said.sealed)
	case casefile.TypeReport, casefile.TypeExported:
		written := &reportEntry{seq: e.Seq}
		if e.Type == casefile.TypeReport {
			written.head = e.Hash
		}
		err = json.Unmarshal(e.Data, &written.WrittenReport)
		said.reports = append(said.reports, written)
		said.noteBuild(written.Build, e.Seq)
	case casefile.TypeBundled:
		var bundled struct{ Documents map[string]string }
		err = json.Unmarshal(e.Data, &bundled)
		for _, digest := range bundled.Documents {
			said.reports = append(said.reports, &reportEntry{WrittenReport: casefile.WrittenReport{SHA256: digest}, seq: e.Seq})
		}
	}
	return err
}

func (said *attested) noteBuild(name string, seq int64) {
	if name != "" && said.firstBuild == 0 {
		said.firstBuild = seq
	}
}

func sameJSON(a, b any) bool {
	first, err := json.Marshal(a)
	second, other := json.Marshal(b)
	return err == nil && other == nil && bytes.Equal(first, second)
}

func (a *Result) checkManifest(c *casefile.Case, said *attested) {
	if !sameJSON(c.Identity, said.identity) {
		a.fail("%s: the case's format, id, date or synthetic mark is not what the ledger records", casefile.ManifestName)
	}
	listed := map[string]casefile.SealedFile{}
	for _, root := range c.Evidence {
		for _, file := range root.Files {
			file.Root = root.Name
			listed[root.Name+"/"+file.Path] = file
		}
	}
	for i, file := range said.sealed {
		name := file.Root + "/" + file.Path
		if entry, found := listed[name]; found && !sameJSON(entry, file) || !found && i < said.settled {
			a.fail("%s: its entry for %s is missing or is not what the ledger records", casefile.ManifestName, name)
		}
		delete(listed, name)
	}
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		a.fail("%s lists %s, which the ledger never sealed", casefile.ManifestName, name)
	}
}

func (a *Result) checkStore(store casefile.Snapshot, said *attested) (sound bool, err error) {
	before := len(a.Failures)
	if err := store.Sound(); err != nil {
		return false, err
	}
	stored, err := store.Digests()
	if err != nil {
		return false, err
	}
	for _, seq := range slices.Sorted(maps.Keys(said.documents)) {
		want := said.documents[seq]
		if have, found := stored[seq]; !found {
			a.fail("%s: %s %s has been removed (ledger line %d)", casefile.StoreName, want.Kind, want.Key, seq)
		} else if have != want {
			a.fail("%s: %s %s has been edited: it does not have the hash in ledger line %d", casefile.StoreName, want.Kind, want.Key, seq)
		}
		delete(stored, seq)
	}
	for _, seq := range slices.Sorted(maps.Keys(stored)) {
		a.fail("%s: %s %s was added without a ledger entry", casefile.StoreName, stored[seq].Kind, stored[seq].Key)
	}
	if len(a.Failures) > before {
		return false, nil
	}
	sources, err := store.Sources()
	for i := 0; i < len(sources) && err == nil; i++ {
		var digest string
		digest, err = store.BlocksDigest(sources[i].ID)
		if err == nil && digest != sources[i].Blocks {
			a.fail("%s: the stored records of %s have been edited", casefile.StoreName, sources[i].Path)
		}
	}
	return len(a.Failures) == before, err
}

// NormalisePin accepts a hash as people paste it.
func NormalisePin(text string) (string, error) {
	pin := strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(text), "")), "sha256:")
	if len(pin) != 64 || strings.Trim(pin, "0123456789abcdef") != "" {
		return "", fmt.Errorf("%q is not 64 hexadecimal digits", text)
	}
	return pin, nil
}

// checkOutputs hashes every command's stored output again.
func (a *Result) checkOutputs(c *casefile.Case, store casefile.Snapshot) (intact bool, err error) {
	before := len(a.Failures)
	outputs, err := store.Outputs()
	for i := 0; i < len(outputs) && err == nil; i++ {
		o := outputs[i]
		a.Outputs++
		for _, stream := range slices.Sorted(maps.Keys(o.Seals)) {
			r, failure := c.OpenOutput(o, stream)
			if failure == nil {
				_, failure = io.Copy(io.Discard, r)
				_ = r.Close() // only read
			}
			if failure != nil {
				a.fail("%s is not the %s that the ledger records for call %s: %v", o.File(stream), stream, o.Call, failure)
			}
		}
		var digest string
		digest, err = store.BlocksDigest(o.ID)
		if err == nil && digest != o.Blocks {
			a.fail("%s: the stored records of %s have been edited", casefile.StoreName, o.Path)
		}
	}
	return len(a.Failures) == before, err
}
