package ledger

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// Chain is a ledger that has been checked from its first line to its checkpoint.
type Chain struct {
	Checkpoint
	// Signers lists the fingerprint of every key that has signed, in order of first use.
	Signers []string
	// Unsigned is the number of bytes past the checkpoint: a write in progress, or one that a crash cut short.
	Unsigned int64
}

// Read checks the ledger and visits its acknowledged entries. It needs no lock, because they never change.
// Visited entries are vouched for only once it has returned without an error.
func Read(folder string, visit func(Entry) error) (*Chain, error) {
	checkpoint, err := ReadCheckpoint(folder)
	if err != nil {
		return nil, err
	}
	return ReadTo(folder, checkpoint, visit)
}

// ReadTo is Read up to a checkpoint, whose own signature it does not check.
func ReadTo(folder string, checkpoint Checkpoint, visit func(Entry) error) (*Chain, error) {
	file, err := os.Open(filepath.Join(folder, FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %s is missing", ErrBroken, FileName)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	chain, lines := &Chain{Checkpoint: checkpoint}, bufio.NewReaderSize(file, 64<<10)
	reached := Checkpoint{Head: genesis}
	for reached.Entries < checkpoint.Entries {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		entry, err := chain.follow(reached, line)
		if err != nil {
			return nil, fmt.Errorf("%w: %s line %d: %w", ErrBroken, FileName, reached.Entries+1, err)
		}
		reached = Checkpoint{Entries: entry.Seq, Size: reached.Size + int64(len(line)), Head: entry.Hash}
		if err := visit(entry); err != nil {
			return nil, err
		}
	}
	if reached.Head != checkpoint.Head || reached.Size != checkpoint.Size {
		return nil, fmt.Errorf("%w: %s line %d is not the head that %s signs: it, or a line before it, was rewritten", ErrBroken, FileName,
			reached.Entries, CheckpointName)
	}
	chain.Signers = slice.With(chain.Signers, checkpoint.Signer())
	chain.Unsigned, err = io.Copy(io.Discard, lines)
	return chain, err
}

func (c *Chain) follow(reached Checkpoint, line []byte) (Entry, error) {
	if len(line) == 0 {
		return Entry{}, fmt.Errorf("it is missing: the checkpoint signs %d lines", c.Entries)
	}
	entry, err := parseLine(line)
	switch {
	case err != nil:
		return entry, err
	case entry.Seq != reached.Entries+1:
		return entry, fmt.Errorf("entry %d is missing or out of place: this line holds entry %d", reached.Entries+1, entry.Seq)
	case entry.Prev != reached.Head:
		return entry, fmt.Errorf("it does not follow from line %d: one of the two was rewritten", reached.Entries)
	case entry.Type != TypeSigner:
		return entry, nil
	}
	var change signerChange
	if err := json.Unmarshal(entry.Data, &change); err != nil {
		return entry, err
	}
	if previous := change.Previous; previous != nil {
		if !previous.signatureHolds() || previous.Head != reached.Head {
			return entry, errors.New("the earlier signer's signature does not cover the lines before it")
		}
		c.Signers = slice.With(c.Signers, previous.Signer())
	}
	c.Signers = slice.With(c.Signers, change.Fingerprint)
	return entry, nil
}
