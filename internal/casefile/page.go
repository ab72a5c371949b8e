package casefile

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"
)

// HeadMark stands in a report where the ledger's head goes. The report prints the head, and the head
// vouches for the report, so the ledger holds the hash of the report with this mark in its place.
// Escaped text cannot contain it.
const HeadMark = "<ledger-head/>"

// Page is a report's bytes, in parts. It runs to tens of megabytes, of which one buffer would make several copies as it grew.
type Page [][]byte

// Write never splits text, so a mark that is written at once lies in one part.
func (p *Page) Write(text []byte) (int, error) {
	const partSize = 256 << 10
	if last := len(*p) - 1; last >= 0 && len(text) <= cap((*p)[last])-len((*p)[last]) {
		(*p)[last] = append((*p)[last], text...)
	} else {
		*p = append(*p, append(make([]byte, 0, max(partSize, len(text))), text...))
	}
	return len(text), nil
}

// Digest is the SHA-256 that the ledger holds.
func (p Page) Digest() string {
	digest := sha256.New()
	for _, part := range p {
		digest.Write(part)
	}
	return hex.EncodeToString(digest.Sum(nil))
}

// Print writes the page with head in place of HeadMark.
func (p Page) Print(w io.Writer, head string) error {
	for _, part := range p.filled(head) {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// WithHead gives what Print writes.
func (p Page) WithHead(head string) []byte { return bytes.Join(p.filled(head), nil) }

// filled copies only the parts that have the mark.
func (p Page) filled(head string) Page {
	parts := slices.Clone(p)
	for i, part := range parts {
		if bytes.Contains(part, []byte(HeadMark)) {
			parts[i] = bytes.ReplaceAll(part, []byte(HeadMark), []byte(head))
		}
	}
	return parts
}
