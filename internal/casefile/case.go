// Package casefile is the case folder: its manifest, its store and the ledger that vouches for both.
// docs/formats/case-format.md specifies them.
package casefile

import (
	"crypto/ed25519"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/base/home"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

// Format is the version of the case format that this build writes.
const Format = 1

// The names in a case folder, besides the ledger's.
const (
	ManifestName   = "case.json"
	StoreName      = "store.db"
	ReportName     = "report.html"
	WorkName       = "work"
	runLockName    = "triage.lock"
	reportLockName = "report.lock"
)

// The types of ledger entry that hold a case together.
const (
	TypeCreated    = "case.created"
	TypeSealed     = "evidence.sealed"
	TypeCollection = "collection.found"
	TypeParsed     = "source.parsed"
	TypeStarted    = "triage.started"
	TypeFinished   = "triage.finished"
)

// ErrDamaged means that a case's own files cannot be read.
var ErrDamaged = errors.New("the case is damaged")

// Identity is what never changes about a case.
type Identity struct {
	Format  int       `json:"format"`
	ID      string    `json:"id"`
	Created time.Time `json:"created"`
	// Synthetic marks a case of demo data. It takes no real evidence, and a real case takes no demo data.
	Synthetic bool `json:"synthetic,omitempty"`
}

// Manifest is case.json.
type Manifest struct {
	Identity
	Evidence []*Root `json:"evidence"`
}

// Root is one sealed folder of evidence.
type Root struct {
	Name string `json:"name"`
	// Location and FromCase say where it lay, absolutely and as seen from the case. They are only hints.
	Location string       `json:"location"`
	FromCase string       `json:"from_case,omitempty"`
	Files    []SealedFile `json:"files"`
}

// SealedFile is one file on the examiner's disk, as it arrived.
type SealedFile struct {
	Root     string    `json:"root,omitempty"` // in the ledger; the manifest nests files under their root
	Path     string    `json:"path"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
	SHA256   string    `json:"sha256"`
}

// Case is an open case. Its methods may be called from several goroutines, and by several processes.
type Case struct {
	// Folder is absolute.
	Folder string
	Manifest

	db     *sql.DB
	caches *caches
	key    func() (ed25519.PrivateKey, error)
	// held is what HoldEvidence keeps open.
	held *Evidence
	// At sets these.
	fixed  *ledger.Checkpoint
	places []string
	unread *atomic.Bool
	ledger func() (*readLedger, error)
}

// At gives the case for reading as it was at a checkpoint, with more places to look for its evidence.
// It shares c's store, so only c is closed.
func (c *Case) At(head ledger.Checkpoint, places []string) *Case {
	then := *c
	then.fixed, then.places = &head, slices.Concat(places, c.places)
	then.unread = new(atomic.Bool)
	then.ledger = sync.OnceValues(func() (read *readLedger, err error) {
		read = &readLedger{}
		read.chain, err = ledger.ReadTo(c.Folder, head, func(e ledger.Entry) error {
			read.entries = append(read.entries, e)
			return nil
		})
		return read, err
	})
	return &then
}

// readLedger is the ledger of a case that At has fixed. A report goes through it three times.
type readLedger struct {
	chain   *ledger.Chain
	entries []ledger.Entry
}

// NoteUnread remembers, for a case that At has fixed, that some of its evidence was wanted and could not be read.
func (c *Case) NoteUnread() {
	if c.unread != nil {
		c.unread.Store(true)
	}
}

// NewCall makes an id for the ledger entries of one run, tool call or command.
func NewCall() string { return rand.Text()[:16] }

// KeyPath is where the user's signing key lies.
func KeyPath() (string, error) { return home.Path("signing.key") }

func loadKey() (ed25519.PrivateKey, error) {
	path, err := KeyPath()
	if err != nil {
		return nil, err
	}
	return ledger.LoadKey(path)
}

// Exists reports whether folder holds a case.
func Exists(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, ManifestName))
	return err == nil
}

// Open opens an existing case.
func Open(folder string) (*Case, error) {
	c, err := readManifest(folder)
	if err != nil {
		return nil, err
	}
	if c.unmade() {
		return nil, fmt.Errorf("%s is not a case yet: %w", folder, ErrUnmade)
	}
	if c.db, err = openStore(c.Folder, false); err != nil {
		return nil, err
	}
	return c, nil
}

func readManifest(folder string) (*Case, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	_, noLedger := os.Stat(filepath.Join(absolute, ledger.FileName)) // first, since a new case gets its ledger last
	content, err := os.ReadFile(filepath.Join(absolute, ManifestName))
	if errors.Is(err, fs.ErrNotExist) && noLedger == nil {
		return nil, fmt.Errorf("%w: %s is missing", ErrDamaged, ManifestName)
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a case: it has no %s", folder, ManifestName)
	} else if err != nil {
		return nil, err
	}
	c := &Case{Folder: absolute, caches: new(caches), key: sync.OnceValues(loadKey)}
	c.caches.blocks.shares.folder = absolute
	err = json.Unmarshal(content, &c.Manifest)
	switch {
	case c.Format > Format:
		return nil, fmt.Errorf("%s is a case of format %d, and this daubert reads up to %d; use a newer one", folder, c.Format, Format)
	case err != nil || c.Format < 1:
		return nil, fmt.Errorf("%w: %s is not a case manifest", ErrDamaged, ManifestName)
	}
	return c, nil
}

// Begin opens the case in folder for a triage run, and makes it if there is none. It finishes a
// creation that a crash cut short. Only one run holds a case at a time; release ends that.
func Begin(folder string, synthetic bool) (c *Case, release func(), err error) {
	key, err := loadKey()
	if err != nil {
		return nil, nil, err
	}
	if err := os.MkdirAll(filepath.Join(folder, WorkName), 0o755); err != nil {
		return nil, nil, fmt.Errorf("making the case folder: %w", err)
	}
	running := flock.New(filepath.Join(folder, runLockName), flock.SetPermissions(0o644))
	if free, err := running.TryLock(); err != nil {
		return nil, nil, fmt.Errorf("locking the case: %w", err)
	} else if !free {
		return nil, nil, fmt.Errorf("another triage is running on %s; wait for it to end", folder)
	}
	release = func() { _ = running.Close() }
	if c, err = create(folder, synthetic, key); err != nil {
		release()
		return nil, nil, err
	}
	return c, release, nil
}

func create(folder string, synthetic bool, key ed25519.PrivateKey) (*Case, error) {
	if !Exists(folder) {
		for _, name := range []string{StoreName, ReportName, ledger.FileName, ledger.CheckpointName} {
			if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
				return nil, fmt.Errorf("%s is not a case, and its %s would be overwritten; choose another folder", folder, name)
			}
		}
		fresh := Case{Folder: folder, Manifest: Manifest{Identity{Format, NewCall(), time.Now().UTC(), synthetic}, []*Root{}}}
		if err := fresh.writeManifest(); err != nil {
			return nil, err
		}
		_ = durable.SyncFolder(filepath.Join(folder, "..")) // for the folder's own name; the parent may not be readable
	}
	c, err := readManifest(folder)
	if err != nil {
		return nil, err
	}
	if len(c.Evidence) == 0 {
		if err := ledger.Start(c.Folder, key); err != nil {
			return nil, err
		}
	}
	head, err := c.Head()
	if err != nil {
		return nil, err
	}
	if c.db, err = openStore(c.Folder, head.Entries == 0); err != nil {
		return nil, err
	}
	if head.Entries == 0 {
		err = c.Log(TypeCreated, "", c.Identity)
	} else {
		err = c.relist()
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Case) writeManifest() error {
	content, err := json.MarshalIndent(c.Manifest, "", " ")
	if err != nil {
		return err
	}
	return durable.Write(filepath.Join(c.Folder, ManifestName), append(content, '\n'), 0o644)
}

// Head is the acknowledged end of the ledger.
func (c *Case) Head() (ledger.Checkpoint, error) {
	if c.fixed != nil {
		return *c.fixed, nil
	}
	return ledger.ReadCheckpoint(c.Folder)
}

// ReadLedger checks the ledger up to Head, and visits its entries.
func (c *Case) ReadLedger(visit func(ledger.Entry) error) (*ledger.Chain, error) {
	if c.fixed == nil {
		return ledger.Read(c.Folder, visit)
	}
	read, err := c.ledger()
	for _, e := range read.entries {
		if err := visit(e); err != nil {
			return nil, err
		}
	}
	return read.chain, err
}

// Signer is the fingerprint of the key with which this user signs.
func (c *Case) Signer() (string, error) {
	key, err := c.key()
	if err != nil {
		return "", err
	}
	return ledger.Fingerprint(key.Public().(ed25519.PublicKey)), nil
}

// Sign makes this user the ledger's last signer, so that a document that is about to be ledgered can name all of them.
func (c *Case) Sign() (ledger.Checkpoint, error) { return c.Commit("", func(*Tx) error { return nil }) }

// Close closes the store.
func (c *Case) Close() error {
	c.caches.blocks.shares.close()
	return c.db.Close()
}
