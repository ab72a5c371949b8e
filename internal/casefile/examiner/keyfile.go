package examiner

import (
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/crypto/chacha20poly1305"
	"golang.org/x/text/unicode/norm"

	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/base/home"
	"github.com/daubert-dfir/daubert/internal/base/terminal"
)

// MinPassphrase is the fewest characters in a new passphrase.
const MinPassphrase = 8

const (
	maxName = 200
	format  = 1
)

var (
	// ErrNoKey means that Create has not been called for this user.
	ErrNoKey = errors.New("there is no examiner's key yet")
	// ErrPassphrase means that the key did not unlock.
	ErrPassphrase = errors.New("the passphrase is wrong, or the examiner's key file was edited")
)

// keyFile is the stored key. Its format fixes the cost of a guess, so an edited file cannot set it.
type keyFile struct {
	Format int `json:"format"`
	Identity
	Salt   []byte `json:"salt"`
	Sealed []byte `json:"sealed_seed"`
}

// Path is where the user's key lies.
func Path() (string, error) { return home.Path("examiner.key") }

// cipher derives a key that seals only once, since each file has its own salt. So the nonce can be zero.
func (f *keyFile) cipher(passphrase string) (aead cipher.AEAD, nonce []byte) {
	// Keyboards and systems differ in how they compose accents.
	secret := argon2.IDKey(norm.NFC.Bytes([]byte(passphrase)), f.Salt, 3, 64<<10, 4, chacha20poly1305.KeySize)
	aead, _ = chacha20poly1305.New(secret) // fails only on another key size
	return aead, make([]byte, aead.NonceSize())
}

func (f *keyFile) label() []byte { return f.signed("key file", f.PublicKey) }

func read() (*keyFile, error) {
	path, err := Path()
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoKey
	} else if err != nil {
		return nil, fmt.Errorf("the examiner's key: %w", err)
	}
	var f keyFile
	err = json.Unmarshal(content, &f)
	switch {
	case f.Format > format:
		return nil, fmt.Errorf("%s was made by a newer daubert; use that one", path)
	case err != nil || f.Format != format || len(f.PublicKey) != ed25519.PublicKeySize:
		return nil, fmt.Errorf("%s is not an examiner's key; restore it, or move it away to make a new one", path)
	}
	return &f, nil
}

// Public gives the public half, which needs no passphrase.
func Public() (Identity, error) {
	f, err := read()
	if err != nil {
		return Identity{}, err
	}
	return f.Identity, nil
}

// Unlock opens the user's key.
func Unlock(passphrase string) (*Key, error) {
	f, err := read()
	if err != nil {
		return nil, err
	}
	aead, nonce := f.cipher(passphrase)
	seed, err := aead.Open(nil, nonce, f.Sealed, f.label())
	if err != nil || len(seed) != ed25519.SeedSize {
		return nil, ErrPassphrase
	}
	return &Key{f.Identity, ed25519.NewKeyFromSeed(seed)}, nil
}

// Create makes the user's key. It never replaces one.
func Create(name, passphrase string) (*Key, error) {
	name = strings.TrimSpace(name)
	if name == "" || name != terminal.Safe(name) || utf8.RuneCountInString(name) > maxName {
		return nil, fmt.Errorf("the examiner's name must be 1 to %d printable characters", maxName)
	}
	if utf8.RuneCountInString(strings.TrimSpace(passphrase)) < MinPassphrase {
		return nil, fmt.Errorf("the passphrase must have at least %d characters", MinPassphrase)
	}
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	f := keyFile{Format: format, Identity: Identity{name, public}, Salt: []byte(rand.Text())}
	aead, nonce := f.cipher(passphrase)
	f.Sealed = aead.Seal(nil, nonce, private.Seed(), f.label())
	if err := f.writeNew(); err != nil {
		return nil, fmt.Errorf("making the examiner's key: %w", err)
	}
	return &Key{f.Identity, private}, nil
}

func (f *keyFile) writeNew() error {
	path, err := Path()
	if err != nil {
		return err
	}
	content, err := json.MarshalIndent(f, "", " ")
	if err != nil {
		return err
	}
	return durable.CreateSecret(path, append(content, '\n'))
}
