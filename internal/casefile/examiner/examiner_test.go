package examiner

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestKeyIsOfNoUseWithoutItsPassphrase(t *testing.T) {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	if _, err := Public(); !errors.Is(err, ErrNoKey) {
		t.Fatalf("before there is a key: %v", err)
	}
	for _, bad := range [][2]string{{"", "long enough"}, {"a\x1b[2Jb", "long enough"}, {"examiner", "short"}, {"examiner", "         "}} {
		if _, err := Create(bad[0], bad[1]); err == nil {
			t.Fatalf("Create took %q", bad)
		}
	}
	made, err := Create(" examiner ", "caf\u00e9 au lait")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Create("other", "long enough"); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second key: %v", err)
	}
	if _, err := Unlock("cafe au lait"); !errors.Is(err, ErrPassphrase) {
		t.Errorf("a wrong passphrase: %v", err)
	}
	key, err := Unlock("cafe\u0301 au lait")
	if public, _ := Public(); err != nil || !key.private.Equal(made.private) || public.Name != "examiner" ||
		public.Fingerprint() != key.Fingerprint() {
		t.Fatalf("unlocked %v, %v", public, err)
	}

	path, _ := Path()
	content, _ := os.ReadFile(path)
	seed := []byte(base64.StdEncoding.EncodeToString(key.private.Seed()[:30]))
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 || bytes.Contains(content, seed) {
		t.Errorf("the key file has mode %v, or holds the seed", info.Mode())
	}
	for edited, want := range map[string]string{
		strings.Replace(string(content), `"examiner"`, `"another"`, 1):    "edited",
		strings.Replace(string(content), `"format": 1`, `"format": 2`, 1): "newer",
		string(content[:40]): "not an examiner's key",
	} {
		_ = os.WriteFile(path, []byte(edited), 0o600)
		if _, err := Unlock("caf\u00e9 au lait"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestSignatureHoldsForOnePurposeNameAndMessage(t *testing.T) {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	key, err := Create("examiner", "long enough")
	if err != nil {
		t.Fatal(err)
	}
	s := key.Sign("approval", []byte("yes"))
	if err := s.Verify("approval", []byte("yes")); err != nil {
		t.Fatal(err)
	}
	renamed := s
	renamed.Name = "another"
	for name, err := range map[string]error{
		"purpose": s.Verify("review", []byte("yes")), "message": s.Verify("approval", []byte("no")),
		"boundary": s.Verify("approvaly", []byte("es")),
		"name":     renamed.Verify("approval", []byte("yes")), "empty": Signature{}.Verify("approval", []byte("yes")),
	} {
		if !errors.Is(err, ErrForged) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
