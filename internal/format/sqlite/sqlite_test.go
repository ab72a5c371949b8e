package sqlite

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// made has sqlite3 run statements, and gives the database and its log as they were before it closed them.
func made(t testing.TB, statements string) (db, wal []byte, output string) {
	t.Helper()
	folder := t.TempDir()
	command := exec.Command(corpus.Tool(t, "sqlite3"), "-bail", "live.db")
	command.Dir = folder
	command.Stdin = strings.NewReader(statements +
		"\n.once /dev/null\nSELECT writefile('db', readfile('live.db')), writefile('wal', readfile('live.db-wal'));\n")
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	db, _ = os.ReadFile(filepath.Join(folder, "db"))
	wal, _ = os.ReadFile(filepath.Join(folder, "wal"))
	return db, wal, string(out)
}

func readRows(t *testing.T, file, wal []byte) (lines, damage []string) {
	t.Helper()
	db, err := Open(bytes.NewReader(file), bytes.NewReader(wal), func(err error) { damage = append(damage, err.Error()) })
	if err != nil {
		t.Fatal(err)
	}
	table := db.Table("t")
	if err := table.Each(func(row Row) error {
		lines = append(lines, fmt.Sprintf("%d|%d|%s", row.ID, row.Int("n"), row.Text("the text")))
		if again, ok, err := table.Find(row.ID); !ok || !reflect.DeepEqual(again, row) {
			t.Errorf("row %d is not found again: %v", row.ID, err)
		}
		if text := row.Bytes("the text"); !row.Logged && len(text) < 400 && !bytes.HasSuffix(file[row.Offset:][:row.Length], text) {
			t.Errorf("row %d is not where it says", row.ID)
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return lines, damage
}

const table = `CREATE TABLE t(id INTEGER PRIMARY KEY, -- a comment, with (a bracket
	n DECIMAL(10, 0) DEFAULT ',', "The Text" TEXT, UNIQUE (id, n));`

func TestRowsEqualSQLitesOwn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, setup := range []string{
		"PRAGMA page_size=512;", "PRAGMA page_size=65536;", "PRAGMA encoding='UTF-16le';",
		"PRAGMA encoding='UTF-16be'; PRAGMA auto_vacuum=1;",
	} {
		statements := setup + table + "BEGIN;"
		for range 400 {
			statements += fmt.Sprintf("INSERT OR REPLACE INTO t VALUES(%d, %d, 'é' || hex(randomblob(%d)));\n",
				random.Int64()>>random.IntN(63)-500, random.Int64()>>random.IntN(64)*int64(random.IntN(3)-1), 1+random.IntN(1<<random.IntN(17)))
		}
		db, _, want := made(t, statements+"DELETE FROM t WHERE id % 7 = 0; COMMIT; SELECT * FROM t;")
		if got, damage := readRows(t, db, nil); strings.Join(got, "\n")+"\n" != want || damage != nil {
			t.Errorf("%s gives other rows: %q", setup, damage)
		}
	}
}

func TestOnlyWholeTransactionsInTheLogApply(t *testing.T) {
	db, wal, _ := made(t, "PRAGMA journal_mode=WAL;"+table+`
		INSERT INTO t VALUES(1, 1, 'a'); INSERT INTO t VALUES(9, 9, 'gone'); DELETE FROM t WHERE id = 9; PRAGMA wal_checkpoint(RESTART);
		INSERT INTO t VALUES(2, 2, 'b'); INSERT INTO t VALUES(3, 3, 'c');`)
	const frame = 24 + 4096 // each insertion writes two: the table's page and its index's
	torn := slices.Clone(wal)
	torn[32+4*frame-1] ^= 1
	all := []string{"1|1|a", "2|2|b", "3|3|c"}
	for name, test := range map[string]struct {
		wal  []byte
		rows int
	}{"with stale frames after": {wal, 3}, "no log": {nil, 1}, "no commit": {wal[:32+3*frame], 2}, "torn": {torn, 2}} {
		if got, damage := readRows(t, db, test.wal); !slices.Equal(got, all[:test.rows]) || damage != nil {
			t.Errorf("%s: got %q, %q", name, got, damage)
		}
	}
	if got, damage := readRows(t, db, wal[1:]); len(got) != 1 || len(damage) != 1 {
		t.Errorf("a damaged log gives %q, %q", got, damage)
	}
}

func TestDamageCostsOnlyItsOwnRows(t *testing.T) {
	db, _, _ := made(t, "PRAGMA page_size=512; CREATE TABLE t(n); INSERT INTO t SELECT value FROM generate_series(1, 500);")
	whole, _ := readRows(t, db, nil)
	lost := int(be.Uint16(db[4*512+3:]))
	clear(db[4*512 : 5*512])
	got, damage := readRows(t, db, nil)
	if len(whole) != 500 || len(got) != 500-lost || !slices.Equal(damage, []string{"table t: page 5 is not a page of a table"}) {
		t.Errorf("got %d rows, %q", len(got), damage)
	}
	be.PutUint32(db[512+8:], 2)
	if _, damage := readRows(t, db, nil); !strings.Contains(strings.Join(damage, ""), "reached twice") {
		t.Errorf("a loop gives %q", damage)
	}
}

func FuzzDatabase(f *testing.F) {
	seed := make([]byte, 1024)
	copy(seed, "SQLite format 3\x00\x02\x00")
	copy(seed[100:], "\x0d\x00\x00\x00\x01\x00\x00\x00\x00\xc8")
	copy(seed[200:], "\x12\x01\x06\x17\x0f\x0f\x01\x15tablett\x02t(a)")
	copy(seed[512:], "\x0d\x00\x00\x00\x01\x00\x00\x00\x00\x20")
	copy(seed[512+32:], "\x04\x01\x02\x11hi")
	f.Add(seed, []byte{})
	f.Fuzz(func(t *testing.T, file, wal []byte) {
		db, err := Open(bytes.NewReader(file), bytes.NewReader(wal), func(error) {})
		if err != nil {
			return
		}
		for _, table := range db.tables {
			_ = table.Each(func(row Row) error {
				for column := range table.columns {
					_, _ = row.Int(column), row.Text(column)
				}
				if !row.Logged && row.Offset+row.Length > int64(len(file)) {
					t.Errorf("row %d ends outside the file", row.ID)
				}
				_, _, err := table.Find(row.ID)
				return err
			})
		}
	})
}
