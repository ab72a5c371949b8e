package ledger

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

func lock(folder string) (unlock func(), err error) {
	file := flock.New(filepath.Join(folder, lockName), flock.SetPermissions(0o644))
	if err := file.Lock(); err != nil {
		return nil, fmt.Errorf("locking the ledger: %w", err)
	}
	return func() { _ = file.Close() }, nil
}

// Busy reports whether a writer is at work, or has been since the ledger ended at end.
func Busy(folder string, end Checkpoint) bool {
	file := flock.New(filepath.Join(folder, lockName), flock.SetFlag(os.O_RDONLY))
	defer file.Close()
	if free, err := file.TryRLock(); err == nil && !free {
		return true
	}
	now, err := ReadCheckpoint(folder)
	return err == nil && now.Entries > end.Entries
}

// Writer holds the ledger's lock and gathers one group of entries, which is committed whole or not at all.
type Writer struct {
	// Acknowledged is the end of the ledger as the Writer found it.
	Acknowledged Checkpoint
	// InPlace has the checkpoint overwritten and not replaced, which saves a sync and a new file.
	InPlace bool

	folder  string
	key     ed25519.PrivateKey
	file    *os.File
	unlock  func()
	next    Checkpoint
	pending []byte
	tail    []byte // what lay past the checkpoint
}

// signerChange is the data of a TypeSigner entry. Previous keeps the signature that this key's will replace.
type signerChange struct {
	Fingerprint string      `json:"fingerprint"`
	Previous    *Checkpoint `json:"previous,omitempty"`
}

// Begin locks the ledger. It refuses one whose end is not what its checkpoint signed, so that a new
// signature never covers someone's edit.
func Begin(folder string, key ed25519.PrivateKey) (*Writer, error) {
	unlock, err := lock(folder)
	if err != nil {
		return nil, err
	}
	w := &Writer{folder: folder, key: key, unlock: unlock}
	if err := w.open(); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Writer) open() (err error) {
	if w.Acknowledged, err = ReadCheckpoint(w.folder); err != nil {
		return err
	}
	w.next = w.Acknowledged
	if w.file, err = os.OpenFile(filepath.Join(w.folder, FileName), os.O_RDWR|os.O_CREATE, 0o644); err != nil {
		return err
	}
	ending := ""
	if w.next.Entries > 0 {
		ending = hashSuffix(w.next.Head)
	}
	rest, err := io.ReadAll(io.NewSectionReader(w.file, w.next.Size-int64(len(ending)), 1<<62))
	if err != nil {
		return err
	}
	if len(rest) < len(ending) || string(rest[:len(ending)]) != ending {
		return fmt.Errorf("%w: %s does not end where its checkpoint says; `daubert verify` names the line", ErrBroken, FileName)
	}
	if public := w.key.Public().(ed25519.PublicKey); w.next.Entries == 0 {
		_, err = w.Add(TypeSigner, "", signerChange{Fingerprint: Fingerprint(public)}, nil)
	} else if !public.Equal(w.next.PublicKey) {
		_, err = w.Add(TypeSigner, "", signerChange{Fingerprint(public), &w.Acknowledged}, nil)
	}
	// An unsigned tail is kept as data and never as entries: nobody knows who wrote it.
	w.tail = rest[len(ending):]
	if len(w.tail) > 0 && err == nil {
		_, err = w.Add(TypeRecovered, "", map[string]any{"size": len(w.tail), "sha256": Digest(w.tail), "base64": w.tail}, nil)
	}
	return err
}

// Add puts an entry in the group.
func (w *Writer) Add(entryType, call string, data any, stored *Stored) (Entry, error) {
	e := Entry{Seq: w.next.Entries + 1, Time: time.Now().UTC(), Type: entryType, Call: call, Stored: stored, Prev: w.next.Head}
	var err error
	if data != nil {
		if e.Data, err = json.Marshal(data); err != nil {
			return e, err
		}
	}
	line, err := e.seal()
	if err != nil {
		return e, err
	}
	w.pending = append(w.pending, line...)
	w.next.Entries, w.next.Size, w.next.Head = e.Seq, w.next.Size+int64(len(line)), e.Hash
	return e, nil
}

// Commit writes the group and signs it. When it returns without an error, the entries will survive a crash.
func (w *Writer) Commit() (Checkpoint, error) {
	if len(w.pending) == 0 {
		return w.next, nil
	}
	// A recovered entry is longer than the tail that it holds, so this overwrites all of that.
	_, err := w.file.WriteAt(w.pending, w.Acknowledged.Size)
	if err == nil {
		err = w.file.Sync()
	}
	if err == nil {
		err = w.next.write(w.folder, w.key, w.InPlace)
	}
	if err != nil {
		w.takeBack()
		return Checkpoint{}, fmt.Errorf("writing the ledger: %w", err)
	}
	w.Acknowledged, w.pending, w.tail = w.next, nil, nil
	return w.next, nil
}

// takeBack undoes a write that failed before it was signed. Else each new try would keep the last as data, and be a third longer.
func (w *Writer) takeBack() {
	if now, err := ReadCheckpoint(w.folder); err == nil && now.Head == w.Acknowledged.Head {
		// What these leave is unsigned, as after a crash.
		_, _ = w.file.WriteAt(w.tail, now.Size)
		_ = w.file.Truncate(now.Size + int64(len(w.tail)))
	}
}

// Close releases the lock, and drops whatever was not committed.
func (w *Writer) Close() {
	if w.file != nil {
		_ = w.file.Close() // Commit has synced it
	}
	w.unlock()
}

// NextSeq is the number that the next entry will get.
func (w *Writer) NextSeq() int64 { return w.next.Entries + 1 }
