package casefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/daubert-dfir/daubert/internal/base/build"
	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

const (
	// TypeReport records the case's own report, and TypeExported one that was written elsewhere.
	TypeReport   = "report.written"
	TypeExported = "report.exported"
	// TypeBundled records a bundle, with the hashes of its documents.
	TypeBundled = "bundle.made"
	// NextReportName holds a report from before its entry is signed until it takes the place of the last.
	NextReportName = "report.next.html"
)

// WrittenReport is the data of a report's entry: its hash, and what it takes to write it again. The first release gave only the hash.
type WrittenReport struct {
	SHA256  string `json:"sha256"`
	Format  string `json:"format,omitempty"`
	Version string `json:"version,omitempty"`
	Build   string `json:"build,omitempty"`
	// Zone is the one in which it gives local times, if any.
	Zone string `json:"zone,omitempty"`
	// AsOf is the end of the ledger that it was made from.
	AsOf *ledger.Checkpoint `json:"as_of,omitempty"`
	// WithoutEvidence is set if some of the evidence could not be read.
	WithoutEvidence bool `json:"without_evidence,omitempty"`
}

// Written describes a report that was made from c, which At has fixed.
func (c *Case) Written(content Page, format, version string) WrittenReport {
	return WrittenReport{
		SHA256: content.Digest(), Format: format, Version: version, Build: build.Name(), AsOf: c.fixed,
		WithoutEvidence: c.unread.Load(),
	}
}

// LockReport waits until no other process is making the report. Hold it from reading the case to
// WriteReport, so that an older report never replaces a newer one.
func (c *Case) LockReport() (unlock func()) {
	lock := flock.New(filepath.Join(c.Folder, reportLockName), flock.SetPermissions(0o644))
	_ = lock.Lock() // where this fails the ledger cannot be written either, and WriteReport says why
	return func() { _ = lock.Close() }
}

// WriteReport ledgers a report and then puts it in the case. It returns the head that the report prints.
func (c *Case) WriteReport(call string, marked Page, written WrittenReport) (ledger.Checkpoint, error) {
	next := filepath.Join(c.Folder, NextReportName)
	if err := c.finishReport(next); err != nil {
		return ledger.Checkpoint{}, err
	}
	head, err := c.Commit(call, func(tx *Tx) error {
		entry := tx.Log(TypeReport, written)
		return durable.Stream(next, 0o644, func(file io.Writer) error { return marked.Print(file, entry.Hash) })
	})
	if err != nil {
		return head, err
	}
	if err := os.Rename(next, filepath.Join(c.Folder, ReportName)); err != nil {
		return head, err
	}
	return head, durable.SyncFolder(c.Folder)
}

// finishReport puts in place a report that was signed just before a crash, so that the next does not overwrite it.
func (c *Case) finishReport(next string) error {
	content, err := c.ReadReport(NextReportName)
	if content == nil {
		return err
	}
	signed := false
	_, err = c.ReadLedger(func(e ledger.Entry) error {
		if e.Type == TypeReport {
			signed = bytes.Contains(content, []byte(e.Hash))
		}
		return nil
	})
	if err != nil || !signed {
		return err
	}
	return os.Rename(next, filepath.Join(c.Folder, ReportName))
}

// ReadReport gives ReportName or NextReportName, or nil if the case has none. Read it before the ledger that is to vouch for it.
func (c *Case) ReadReport(name string) ([]byte, error) {
	content, err := os.ReadFile(filepath.Join(c.Folder, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// ForExport fixes the case before the entries of any reports that end its ledger. So the same case gives the same report again.
func (c *Case) ForExport(places []string) (*Case, error) {
	var before *ledger.Checkpoint
	var last ledger.Entry
	chain, err := c.ReadLedger(func(e ledger.Entry) error {
		var written WrittenReport
		if e.Type != TypeExported {
			before, last = nil, e
		} else if json.Unmarshal(e.Data, &written) == nil && written.AsOf != nil && written.AsOf.Head == last.Hash {
			before = written.AsOf
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if before == nil {
		before = &chain.Checkpoint
	}
	return c.At(*before, places), nil
}

// ErrStranger means that the user's key has never signed a case. Reading it must not add them to its signers.
var ErrStranger = errors.New("your key is not one of the case's signers")

// RecordExport ledgers a report that is written outside the case, unless the ledger has it.
func (c *Case) RecordExport(written WrittenReport) error {
	known := false
	chain, err := ledger.Read(c.Folder, func(e ledger.Entry) error {
		known = known || e.Type == TypeExported && bytes.Contains(e.Data, []byte(written.SHA256))
		return nil
	})
	if err != nil || known {
		return err
	}
	if signer, err := c.Signer(); err != nil {
		return err
	} else if !slices.Contains(chain.Signers, signer) {
		return ErrStranger
	}
	return c.Log(TypeExported, NewCall(), written)
}
