package bundle_test

import (
	"archive/zip"
	"bytes"
	"crypto/ed25519"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/app/bundle"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/reporttest"
)

type members map[string][]byte

func unzip(u reporttest.User, name string) members {
	archive, err := zip.OpenReader(u.Path(name))
	u.Must(err)
	defer archive.Close()
	all := members{}
	for _, file := range archive.File {
		r, err := file.Open()
		u.Must(err)
		all[file.Name], err = io.ReadAll(r)
		u.Must(err)
	}
	return all
}

func (m members) zip(u reporttest.User, name string) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for path, content := range m {
		w, err := archive.Create(path)
		u.Must(err)
		_, _ = w.Write(content)
	}
	u.Must(archive.Close())
	u.Write(name, out.Bytes())
}

func (m members) certificate(u reporttest.User) (c bundle.Certificate) {
	u.Must(json.Unmarshal(m["certificate.json"], &c))
	return c
}

// resign makes the certificate fit the members again.
func (m members) resign(u reporttest.User, key ed25519.PrivateKey) {
	c := m.certificate(u)
	c.PublicKey, c.Files = key.Public().(ed25519.PublicKey), nil
	for _, path := range slices.Sorted(maps.Keys(m)) {
		if !strings.HasPrefix(path, "certificate.") {
			c.Files = append(c.Files, bundle.File{Path: path, Size: int64(len(m[path])), SHA256: ledger.Digest(m[path])})
		}
	}
	m["certificate.json"], _ = json.Marshal(c)
	m["certificate.sig"] = ed25519.Sign(key, append([]byte("daubert bundle 1\n"), m["certificate.json"]...))
}

func (m members) replace(name, old, text string) {
	m[name] = bytes.Replace(m[name], []byte(old), []byte(text), 1)
}

// independent runs the verifier that was written from docs/formats/case-format.md.
func independent(u reporttest.User, code int, arguments ...string) string {
	u.Helper()
	script, err := filepath.Abs("testdata/verifier.py")
	u.Must(err)
	stdout, stderr := u.Exec(code, corpus.PythonWith(u.T), append([]string{"-I", "-S", script}, arguments...)...)
	if code != 0 {
		u.Contains(stderr, "FAILED")
	}
	return stdout + stderr
}

// reviewedCase has two roots that only their content tells apart, and reviews of a rule's finding and of a counted claim.
func reviewedCase(t *testing.T) reporttest.User {
	u := reporttest.NewUser(t)
	u.HostileCase()
	u.Sysmon("a/logs/s.evtx", "WS01", reporttest.Start{`C:\Users\Public\lsass.exe`, "lsass"})
	u.Sysmon("b/logs/s.evtx", "WS02", reporttest.Start{`C:\Users\Public\csrss.exe`, "csrss"})
	at := time.Now()
	u.Must(errors.Join(os.Chtimes(u.Path("a/logs/s.evtx"), at, at), os.Chtimes(u.Path("b/logs/s.evtx"), at, at)))
	u.Run(0, "triage", "a/logs", "b/logs", "--case", "c")
	counted := u.Submit(map[string]any{"title": "One start", "claims": []any{map[string]any{
		"says": "counted", "count": 1, "query": map[string]any{"host": "WS01", "kind": "evtx", "fields": map[string]any{"EventID": 1}},
	}}})
	u.Review(0, "approve", "F-001", counted, "-m", "checked <é>")
	return u
}

func TestBundleVerifiesOnAnotherMachine(t *testing.T) {
	u := reviewedCase(t)
	u.Run(0, "export", "c", "--format", "bundle", "-o", "bare.zip")
	told := u.Run(0, "export", "c", "--format", "bundle", "--with-evidence", "-o", "full.zip")
	pins := strings.Fields(told[strings.Index(told, "--key"):])
	u.Contains(independent(u, 0, "c", pins[1], pins[3]), "R-001 is current", "R-002 is current", "verified")

	other := reporttest.NewUser(t)
	for _, name := range []string{"bare.zip", "full.zip", "evidence", "a", "b"} {
		u.Must(os.Rename(u.Path(name), other.Path(name)))
	}
	other.Contains(other.Run(0, "verify", "bare.zip"), "Verified without the evidence", "no claim was re-read", "not pinned")
	other.Contains(other.Run(0, "verify", "bare.zip", "--evidence", "evidence", "--evidence", "a/logs", "--evidence", "b/logs"),
		"Verified: 3 evidence files")
	other.Write("a/logs/s.evtx", []byte("another"))
	other.Contains(other.Run(4, "verify", "bare.zip", "--evidence", "evidence", "--evidence", "a/logs", "--evidence", "b/logs"),
		"s.evtx: it has changed")
	other.Contains(other.Run(0, append([]string{"verify", "full.zip"}, pins...)...), "Verified: 3 evidence files", "(Examiner)",
		"Evidence at      full.zip")
	other.Contains(other.Run(4, "verify", "full.zip", "--key", strings.Repeat("0", 64)), "not the one given with --key")
	other.Contains(other.Run(4, "verify", "bare.zip", "--head", pins[3]), "--head")
	independent(other, 0, "bare.zip")
	independent(other, 0, "full.zip", pins[1], pins[3])
	if keys, _ := os.ReadDir(other.Home); len(keys) > 0 {
		t.Errorf("verifying made %v", keys)
	}
	u.Contains(u.Run(4, "export", "c", "--format", "bundle", "-o", "late.zip"), "cannot be certified")
	if _, err := os.Stat(u.Path("late.zip")); err == nil {
		t.Error("a refused bundle was written")
	}
}

func TestRootsOfOneLayoutAreToldApart(t *testing.T) {
	u := reviewedCase(t)
	u.Contains(u.Run(0, "verify", "c", "--evidence", "b/logs"), "Verified: 3 evidence files")
	u.Must(errors.Join(os.Rename(u.Path("a"), u.Path("x")), os.Rename(u.Path("b"), u.Path("y"))))
	u.Contains(u.Run(0, "verify", "c", "--evidence", "y/logs", "--evidence", "x/logs"), "Verified: 3 evidence files")
	u.Contains(u.Run(4, "verify", "c", "--evidence", "y/logs"), "the evidence cannot be found")
}

func TestTamperingIsNamed(t *testing.T) {
	u := reviewedCase(t)
	u.Run(0, "export", "c", "--format", "bundle", "--with-evidence", "-o", "full.zip")
	original := unzip(u, "full.zip")
	own, err := ledger.LoadKey(filepath.Join(u.Home, "signing.key"))
	u.Must(err)
	_, strangers, _ := ed25519.GenerateKey(nil)
	const log = "evidence/logs/s.evtx"
	edit := func(statement string) func(members) {
		return func(m members) {
			u.Write("edited.db", m["case/store.db"])
			store, err := sql.Open("sqlite", u.Path("edited.db"))
			u.Must(err)
			_, err = store.Exec(statement)
			u.Must(err)
			u.Must(store.Close())
			m["case/store.db"] = []byte(u.Read("edited.db"))
		}
	}
	for _, test := range []struct {
		want   string
		key    ed25519.PrivateKey // signs the certificate again
		tamper func(members)
	}{
		{"report.md has been changed", nil, func(m members) { m.replace("report.md", "Yes", "Non") }},
		{log + " has been changed", nil, func(m members) { m.replace(log, "ElfChnk", "ElfChnK") }},
		{"case/ledger.jsonl has been removed", nil, func(m members) { delete(m, "case/ledger.jsonl") }},
		{"extra.txt has been added", nil, func(m members) { m["extra.txt"] = nil }},
		{"certificate.json has been edited", nil, func(m members) { m.replace("certificate.json", `"made": "2`, `"made": "1`) }},
		{"was not made with this ledger", strangers, func(members) {}},
		{"cannot be the name", own, func(m members) { m["../outside"] = nil }},
		{"report.md is not a document that the ledger records", own, func(m members) { m.replace("report.md", "Yes", "No") }},
		{"report.docx has been removed", own, func(m members) { delete(m, "report.docx") }},
		{"is not the file that was sealed", own, func(m members) { m.replace(log, "ElfChnk", "ElfChnK") }},
		{"ledger.jsonl line 2", own, func(m members) { m.replace("case/ledger.jsonl", "case.created", "case.creates") }},
		{"case.json", own, func(m members) { m.replace("case/case.json", `"size":`, `"size":1`) }},
		{"report.html", own, func(m members) { m.replace("case/report.html", "WS01", "WS09") }},
		{"finding F-001 has been edited", own,
			edit(`UPDATE documents SET body = replace(body, 'inferred', 'confirmed') WHERE key = 'F-001'`)},
		{"review R-001 has been removed", own, edit(`DELETE FROM documents WHERE key = 'R-001'`)},
		{"stored records", own, edit(`UPDATE blocks SET first = first + 1`)},
	} {
		m := maps.Clone(original)
		test.tamper(m)
		if test.key != nil {
			m.resign(u, test.key)
		}
		m.zip(u, "tampered.zip")
		u.Contains(u.Run(4, "verify", "tampered.zip"), test.want)
		independent(u, 1, "tampered.zip")
	}
	original.resign(u, own)
	original.zip(u, "repacked.zip")
	u.Run(0, "verify", "repacked.zip")
	u.Write("cut.zip", []byte(u.Read("full.zip")[:5000]))
	u.Contains(u.Run(4, "verify", "cut.zip"), "not a whole zip file")
}

func TestIndependentVerifierReadsARealCase(t *testing.T) {
	u := reporttest.NewUser(t)
	u.Run(0, "triage", corpus.Path(t, "cases", "clean-win10"), "--case", "c")
	first := u.Report().Head
	u.Home = t.TempDir()
	u.Review(0, "known-good", "Administrators", "-m", "a second key signs this")
	u.Contains(independent(u, 0, "c"), "verified")
	u.Contains(independent(u, 1, "c", first.Signer(), first.Head), "signer")
}
