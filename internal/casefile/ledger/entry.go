// Package ledger is a case's signed hash chain. docs/formats/case-format.md specifies it.
//
// Any number of processes may write. Each takes the lock, appends, syncs, signs the new head into
// the checkpoint, and only then acknowledges. So whatever lies past the checkpoint was never
// acknowledged, and a ledger that is shorter than its checkpoint has been cut.
package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// The ledger's files, in the case folder.
const (
	FileName       = "ledger.jsonl"
	CheckpointName = "checkpoint.json"
	lockName       = "ledger.lock"
)

// The types of entry that the ledger itself writes.
const (
	TypeSigner    = "ledger.signer"
	TypeRecovered = "ledger.recovered"
)

// ErrBroken means that the ledger is not as its writers left it.
var ErrBroken = errors.New("the ledger does not verify")

var genesis = strings.Repeat("0", 2*sha256.Size)

// Entry is one line of the ledger.
type Entry struct {
	Seq  int64     `json:"seq"` // from 1, so it is also the line number
	Time time.Time `json:"time"`
	Type string    `json:"type"`
	// Call joins the entries that belong to one run, tool call or command.
	Call string          `json:"call,omitempty"`
	Data json.RawMessage `json:"data,omitempty"`
	// Stored vouches for a document in the case's store.
	Stored *Stored `json:"stored,omitempty"`
	Prev   string  `json:"prev"`
	Hash   string  `json:"hash,omitempty"`
}

// Stored names a document and its SHA-256.
type Stored struct {
	Kind   string `json:"kind"`
	Key    string `json:"key"`
	SHA256 string `json:"sha256"`
}

// Digest is the SHA-256 of content, in hexadecimal.
func Digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// A line ends with the hash of all the bytes before this suffix, so checking it needs no canonical JSON.
func hashSuffix(hash string) string { return `,"hash":"` + hash + "\"}\n" }

// seal sets the entry's hash and gives its line.
func (e *Entry) seal() ([]byte, error) {
	line, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	line = line[:len(line)-1]
	e.Hash = Digest(line)
	return append(line, hashSuffix(e.Hash)...), nil
}

func parseLine(line []byte) (Entry, error) {
	var e Entry
	if err := json.Unmarshal(line, &e); err != nil {
		return e, fmt.Errorf("it is not a ledger entry (%w)", err)
	}
	if body, whole := bytes.CutSuffix(line, []byte(hashSuffix(e.Hash))); !whole || Digest(body) != e.Hash {
		return e, errors.New("it has been edited: its content does not give its hash")
	}
	return e, nil
}
