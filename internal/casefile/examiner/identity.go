// Package examiner holds the key with which a person signs approvals and reviews. Unlike the ledger's
// key, which any process of the account can use, it is of no use without its passphrase.
package examiner

import (
	"crypto/ed25519"
	"errors"
	"fmt"

	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

// ErrForged means that a signature was not made over this message by the key that it names.
var ErrForged = errors.New("the examiner's signature does not hold")

// Identity is the public half of a key, with the name that its holder gave.
type Identity struct {
	Name      string            `json:"name"`
	PublicKey ed25519.PublicKey `json:"public_key"`
}

// Fingerprint is the SHA-256 of the public key, in hexadecimal.
func (i Identity) Fingerprint() string { return ledger.Fingerprint(i.PublicKey) }

// signed frames a message, so that a signature for one purpose or under one name is void for any other.
func (i Identity) signed(purpose string, message []byte) []byte {
	head := fmt.Appendf(nil, "daubert examiner 1\n%d:%s\n%d:%s\n", len(purpose), purpose, len(i.Name), i.Name)
	return append(head, message...)
}

// Signature names its signer, so that it can be checked without the key file.
type Signature struct {
	Identity
	Value []byte `json:"signature"`
}

// Verify checks that the named key signed message for purpose. Whether to trust that key is the caller's question.
func (s Signature) Verify(purpose string, message []byte) error {
	if len(s.PublicKey) != ed25519.PublicKeySize || !ed25519.Verify(s.PublicKey, s.signed(purpose, message), s.Value) {
		return ErrForged
	}
	return nil
}

// Key is an unlocked key.
type Key struct {
	Identity
	private ed25519.PrivateKey
}

// Sign signs message for one purpose, such as "approval" or "review".
func (k *Key) Sign(purpose string, message []byte) Signature {
	return Signature{k.Identity, ed25519.Sign(k.private, k.signed(purpose, message))}
}
