package casefile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

// HeadMark stands in a report where the ledger's head goes. The report prints the head, and the head
// vouches for the report, so the ledger holds the hash of the report with this mark in its place.
// Escaped text cannot contain it.
const HeadMark = "<ledger-head/>"

// LockReport waits until no other process is making the report. Hold it from reading the case to
// WriteReport, so that an older report never replaces a newer one.
func (c *Case) LockReport() (unlock func()) {
	lock := flock.New(filepath.Join(c.Folder, reportLockName), flock.SetPermissions(0o644))
	_ = lock.Lock() // where this fails the ledger cannot be written either, and WriteReport says why
	return func() { _ = lock.Close() }
}

// WriteReport ledgers a report and then puts it in the case. It returns the head that the report prints.
func (c *Case) WriteReport(call string, marked []byte) (ledger.Checkpoint, error) {
	head, err := c.Commit(call, func(tx *Tx) error {
		tx.Log(TypeReport, WrittenReport{ledger.Digest(marked)})
		return nil
	})
	if err != nil {
		return head, err
	}
	return head, durable.Write(filepath.Join(c.Folder, ReportName), WithHead(marked, head.Head), 0o644)
}

// WithHead fills in HeadMark.
func WithHead(marked []byte, head string) []byte {
	return bytes.ReplaceAll(marked, []byte(HeadMark), []byte(head))
}

// WrittenReport is the data of a TypeReport entry.
type WrittenReport struct {
	SHA256 string `json:"sha256"`
}

// Report gives report.html, or nil if the case has none. Read it before the ledger that is to vouch for it.
func (c *Case) Report() ([]byte, error) {
	content, err := os.ReadFile(filepath.Join(c.Folder, ReportName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// ReportIsLedgered reports whether a report is one that was written, given as the hash of each
// TypeReport entry with the SHA-256 in it. A case without a report has nothing to vouch for.
func ReportIsLedgered(content []byte, written map[string]string) bool {
	for head, digest := range written {
		if bytes.Contains(content, []byte(head)) && ledger.Digest(bytes.ReplaceAll(content, []byte(head), []byte(HeadMark))) == digest {
			return true
		}
	}
	return content == nil
}
