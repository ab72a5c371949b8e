package ledger

import (
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/durable"
)

// Checkpoint is the signed end of the ledger.
type Checkpoint struct {
	Entries   int64             `json:"entries"`
	Size      int64             `json:"size"`
	Head      string            `json:"head"`
	PublicKey ed25519.PublicKey `json:"public_key"`
	Signature []byte            `json:"signature"`
}

// Signer is the fingerprint of the key that signed the checkpoint.
func (c Checkpoint) Signer() string { return Fingerprint(c.PublicKey) }

func (c Checkpoint) message() []byte {
	return fmt.Appendf(nil, "daubert ledger 1\n%d\n%d\n%s\n", c.Entries, c.Size, c.Head)
}

func (c Checkpoint) signatureHolds() bool {
	return len(c.PublicKey) == ed25519.PublicKeySize && ed25519.Verify(c.PublicKey, c.message(), c.Signature)
}

func (c *Checkpoint) write(folder string, key ed25519.PrivateKey, inPlace bool) error {
	c.PublicKey, c.Signature = key.Public().(ed25519.PublicKey), ed25519.Sign(key, c.message())
	content, err := json.Marshal(c)
	if err != nil {
		return err
	}
	content = append(content, '\n')
	lastSigned.Store(string(content))
	if inPlace {
		return durable.Overwrite(filepath.Join(folder, CheckpointName), content, 0o644)
	}
	return durable.Write(filepath.Join(folder, CheckpointName), content, 0o644)
}

// ReadCheckpoint gives the ledger's acknowledged end, if its signature holds. It needs no lock.
func ReadCheckpoint(folder string) (Checkpoint, error) {
	c, err := readCheckpoint(folder)
	// A read can meet a write in place halfway.
	for pause := time.Millisecond; errors.Is(err, ErrBroken) && pause < 100*time.Millisecond; pause *= 8 {
		time.Sleep(pause)
		c, err = readCheckpoint(folder)
	}
	return c, err
}

// lastSigned is the text of the checkpoint that this process signed last, whose signature needs no checking.
var lastSigned atomic.Value

func readCheckpoint(folder string) (c Checkpoint, err error) {
	content, err := os.ReadFile(filepath.Join(folder, CheckpointName))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return c, fmt.Errorf("%w: %s is missing", ErrBroken, CheckpointName)
	case err != nil:
		return c, err
	case json.Unmarshal(content, &c) != nil:
		return c, fmt.Errorf("%w: %s is not a checkpoint", ErrBroken, CheckpointName)
	case lastSigned.Load() != string(content) && !c.signatureHolds():
		return c, fmt.Errorf("%w: the signature in %s does not hold", ErrBroken, CheckpointName)
	}
	return c, nil
}

// Start gives a folder an empty ledger, unless it has one.
func Start(folder string, key ed25519.PrivateKey) error {
	unlock, err := lock(folder)
	if err != nil {
		return err
	}
	defer unlock()
	for _, name := range []string{CheckpointName, FileName} {
		if _, err := os.Lstat(filepath.Join(folder, name)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return (&Checkpoint{Head: genesis}).write(folder, key, false)
}
