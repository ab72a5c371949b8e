package evidence

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/daubert-dfir/daubert/internal/base/bounded"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

// PasswordHint is what to do about ErrLocked.
const PasswordHint = "put its password or recovery key in a file, one a line, and give that with --password-file"

// ErrLocked means that evidence is encrypted and no password opens it. It says nothing about whether the evidence has changed.
var ErrLocked error = &disk.Fault{Cause: "encrypted", Hint: PasswordHint}

// keyring belongs to the process and not to an Opener or a case, so that no structure that is stored can hold a password.
var keyring struct {
	passwords atomic.Pointer[[]string]
	lacked    atomic.Pointer[error]
}

// UsePasswords sets the passwords and recovery keys that every Opener tries on what is encrypted.
func UsePasswords(passwords []string) { keyring.passwords.Store(&passwords) }

// StayedLocked gives the first file that any Opener was asked for and had no password to, or nil.
// A command that can do without the file goes on, and must still say so.
func StayedLocked() error {
	if err := keyring.lacked.Load(); err != nil {
		return *err
	}
	return nil
}

func passwords() []string {
	if given := keyring.passwords.Load(); given != nil {
		return *given
	}
	return nil
}

// locked is ErrLocked with its reason, to follow "is" or "are".
func locked() error {
	if len(passwords()) == 0 {
		return fmt.Errorf("%w, and no password was given", ErrLocked)
	}
	return fmt.Errorf("%w, and no password that was given is the right one", ErrLocked)
}

const maxPasswordFile = 64 << 10

// ReadPasswords gives one password for each line, in UTF-8 or, after a byte order mark, UTF-16.
// A line with spaces around it counts with them and without, so a recovery key can be given as Windows saved it.
func ReadPasswords(r io.Reader) (found []string, err error) {
	content, err := bounded.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxPasswordFile)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(content, 0) >= 0 {
		return nil, errors.New("it is not text; save it as UTF-8, with one password a line")
	}
	for line := range strings.FieldsFuncSeq(string(content), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if trimmed := strings.TrimSpace(line); trimmed != "" {
			found = slice.With(slice.With(found, trimmed), line)
		}
	}
	if len(found) == 0 {
		return nil, errors.New("it holds no password")
	}
	return found, nil
}
