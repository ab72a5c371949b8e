package casefile

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

// Documents are never changed, only added again. Each bears the number of the ledger entry that holds
// its hash, and is written before that entry: so after a crash, any past the ledger's end are void.
const schema = `
CREATE TABLE IF NOT EXISTS documents (seq INTEGER PRIMARY KEY, kind TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS documents_by_key ON documents (kind, key, seq);
CREATE TABLE IF NOT EXISTS blocks (
	source TEXT NOT NULL, number INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL, body BLOB NOT NULL,
	PRIMARY KEY (source, number));`

func openStore(folder string, create bool) (*sql.DB, error) {
	path := filepath.Join(folder, StoreName)
	options := "mode=rw"
	if create {
		options = "mode=rwc&_pragma=page_size(8192)&_pragma=journal_mode(WAL)"
	}
	db, err := connect(path, options, create)
	if err != nil && !durable.IsFull(diskFault(err)) {
		err = cmp.Or(noRoomIn(folder), err)
	}
	// A case on read-only media cannot have the shared-memory file that readers of a live store use.
	if _, noLog := os.Stat(path + "-wal"); err != nil && !create && noLog != nil && !durable.IsFull(diskFault(err)) {
		db, err = connect(path, "mode=ro&immutable=1", false)
	}
	if err != nil {
		return nil, unread(err)
	}
	return db, nil
}

func connect(path, options string, create bool) (*sql.DB, error) {
	// A case may come from the other side of a dispute, so its schema gets to run nothing.
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: options + "&_txlock=immediate&_pragma=busy_timeout(60000)&_pragma=synchronous(FULL)&_pragma=trusted_schema(OFF)"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(runtime.GOMAXPROCS(0) + 2) // a search uses one on each core, and a new one must read the schema
	if create {
		_, err = db.Exec(schema)
	}
	var tables int
	if err == nil {
		err = db.QueryRow(`SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name IN ('documents', 'blocks')`).Scan(&tables)
	}
	if err == nil && tables != 2 {
		err = errors.New("its tables are missing")
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// caches is what the snapshots of an open case share.
type caches struct {
	sources decodedSources
	blocks  blockCache
}

// Snapshot reads the documents that the ledger had acknowledged at one moment.
type Snapshot struct {
	db  querier
	end int64
	*caches
}

// Snapshot gives the store as it is now. Later commits do not show in it.
func (c *Case) Snapshot() (Snapshot, error) {
	head, err := c.Head()
	return c.SnapshotAt(head.Entries), err
}

// SnapshotAt gives the store as it was when the ledger had this many entries.
func (c *Case) SnapshotAt(entries int64) Snapshot { return Snapshot{c.db, entries, c.caches} }

// Entries is the length of the ledger at the moment of the snapshot.
func (s Snapshot) Entries() int64 { return s.end }

// scanRow reads the current row of a query into its arguments.
type scanRow func(into ...any) error

func (s Snapshot) rows(query string, args []any, visit func(scan scanRow) error) error {
	rows, err := s.db.Query(query, args...)
	if err != nil {
		return unread(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows.Scan); err != nil {
			return err
		}
	}
	if err := rows.Err(); err != nil {
		return unread(err)
	}
	return nil
}

type document struct {
	key  string
	body []byte
}

func (s Snapshot) documents(query string, args []any, visit func(document)) error {
	return s.rows(query, args, func(scan scanRow) error {
		var d document
		if err := scan(&d.key, &d.body); err != nil {
			return err
		}
		visit(d)
		return nil
	})
}

func decodeAll[T any](s Snapshot, query string, args ...any) ([]*T, error) {
	var stored []document
	if err := s.documents(query, args, func(d document) { stored = append(stored, d) }); err != nil {
		return nil, err
	}
	return decodeEach[T](stored)
}

// decodeEach decodes on all cores, since a case's findings come to tens of megabytes.
func decodeEach[T any](stored []document) ([]*T, error) {
	if len(stored) == 0 {
		return nil, nil
	}
	all, failures := make([]*T, len(stored)), make([]error, len(stored))
	err := source.ForEach(context.Background(), len(stored), func(i int) {
		all[i] = new(T)
		if err := json.Unmarshal(stored[i].body, all[i]); err != nil {
			failures[i] = fmt.Errorf("%w: %s in %s: %w", ErrDamaged, stored[i].key, StoreName, err)
		}
		stored[i].body = nil
	})
	return all, cmp.Or(err, cmp.Or(failures...))
}

// Get gives the latest document with this key, or nil.
func Get[T any](s Snapshot, kind, key string) (*T, error) {
	const query = `SELECT key, body FROM documents WHERE kind = ? AND key = ? AND seq <= ? ORDER BY seq DESC LIMIT 1`
	found, err := decodeAll[T](s, query, kind, key, s.end)
	if len(found) == 0 || err != nil {
		return nil, err
	}
	return found[0], nil
}

// All gives the latest document under each key of a kind, in the order in which the keys first appeared.
func All[T any](s Snapshot, kind string) ([]*T, error) {
	return decodeAll[T](s, selectLatest, kind, s.end)
}

const selectLatest = `SELECT d.key, d.body FROM documents d
	JOIN (SELECT min(seq) AS born, max(seq) AS latest FROM documents WHERE kind = ? AND seq <= ? GROUP BY key) k ON d.seq = k.latest
	ORDER BY k.born`

// Count is the number of keys of a kind.
func (s Snapshot) Count(kind string) (n int, err error) {
	err = s.rows(`SELECT count(DISTINCT key) FROM documents WHERE kind = ? AND seq <= ?`, []any{kind, s.end},
		func(scan scanRow) error { return scan(&n) })
	return n, err
}

// Digests gives the hash of every document, by the number of its ledger entry.
func (s Snapshot) Digests() (map[int64]ledger.Stored, error) {
	digests := map[int64]ledger.Stored{}
	return digests, s.rows(`SELECT seq, kind, key, body FROM documents WHERE seq <= ?`, []any{s.end}, func(scan scanRow) error {
		var seq int64
		var stored ledger.Stored
		var body sql.RawBytes
		err := scan(&seq, &stored.Kind, &stored.Key, &body)
		stored.SHA256 = ledger.Digest(body)
		digests[seq] = stored
		return err
	})
}

// Sound has SQLite check that its indexes agree with its tables, so that a query cannot see other rows than Digests did.
func (s Snapshot) Sound() error {
	return s.rows(`PRAGMA integrity_check(1)`, nil, func(scan scanRow) error {
		var verdict string
		if err := scan(&verdict); err != nil || verdict == "ok" {
			return err
		}
		return fmt.Errorf("%w: %s: %s", ErrDamaged, StoreName, verdict)
	})
}

// Tx is one commit in the making. It holds the case's lock, and reads its own writes.
// The first failure of Log or Put is remembered and fails the commit.
type Tx struct {
	Snapshot
	sql    *sql.Tx
	writer *ledger.Writer
	call   string
	err    error
}

// Commit runs write under the case's lock. What it logged and stored is durable, whole, once Commit
// returns without an error. call joins the entries to a run, tool call or command.
func (c *Case) Commit(call string, write func(*Tx) error) (ledger.Checkpoint, error) {
	return c.commit(call, false, write)
}

// CommitInPlace is Commit for a writer that commits many times a second. See ledger.Writer.InPlace.
func (c *Case) CommitInPlace(call string, write func(*Tx) error) (ledger.Checkpoint, error) {
	return c.commit(call, true, write)
}

func (c *Case) commit(call string, inPlace bool, write func(*Tx) error) (ledger.Checkpoint, error) {
	key, err := c.key()
	if err != nil {
		return ledger.Checkpoint{}, err
	}
	writer, err := ledger.Begin(c.Folder, key)
	if err != nil {
		return ledger.Checkpoint{}, err
	}
	defer writer.Close()
	writer.InPlace = inPlace
	transaction, err := c.db.Begin()
	if err != nil {
		return ledger.Checkpoint{}, unwritten(err)
	}
	defer transaction.Rollback() //nolint:errcheck // fails only after Commit
	tx := &Tx{Snapshot: Snapshot{transaction, writer.Acknowledged.Entries, c.caches}, sql: transaction, writer: writer, call: call}
	tx.exec(`DELETE FROM documents WHERE seq > ?`, tx.end)
	if err := errors.Join(write(tx), tx.err); err != nil {
		return ledger.Checkpoint{}, err
	}
	if err := transaction.Commit(); err != nil {
		return ledger.Checkpoint{}, unwritten(err)
	}
	return writer.Commit()
}

// Log commits one entry.
func (c *Case) Log(entryType, call string, data any) error {
	_, err := c.Commit(call, func(tx *Tx) error {
		tx.Log(entryType, data)
		return nil
	})
	return err
}

func (tx *Tx) exec(statement string, args ...any) {
	if tx.err == nil {
		if _, err := tx.sql.Exec(statement, args...); err != nil {
			tx.err = unwritten(err)
		}
	}
}

func (tx *Tx) add(entryType string, data any, stored *ledger.Stored) (entry ledger.Entry) {
	if tx.err == nil {
		entry, tx.err = tx.writer.Add(entryType, tx.call, data, stored)
		tx.end = entry.Seq
	}
	return entry
}

// Log adds an entry to the ledger.
func (tx *Tx) Log(entryType string, data any) ledger.Entry { return tx.add(entryType, data, nil) }

// LogFor adds an entry that belongs to another call than the commit's.
func (tx *Tx) LogFor(call, entryType string, data any) {
	defer tx.Join(tx.call)
	tx.Join(call)
	tx.Log(entryType, data)
}

// Join makes the entries from here on belong to call, so that one commit can serve many.
func (tx *Tx) Join(call string) { tx.call = call }

// Put stores a document, with an entry that holds data and the document's hash.
func (tx *Tx) Put(entryType string, data any, kind, key string, document any) {
	body, err := json.Marshal(document)
	if err != nil {
		tx.err = errors.Join(tx.err, err)
	}
	entry := tx.add(entryType, data, &ledger.Stored{Kind: kind, Key: key, SHA256: ledger.Digest(body)})
	tx.exec(`INSERT INTO documents (seq, kind, key, body) VALUES (?, ?, ?, ?)`, entry.Seq, kind, key, string(body))
}

// NextEntry is the number that the next entry will get.
func (tx *Tx) NextEntry() int64 { return tx.writer.NextSeq() }
