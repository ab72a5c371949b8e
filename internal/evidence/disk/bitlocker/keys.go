package bitlocker

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"crypto/subtle"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

const (
	// The kinds of an entry's value.
	keyValue, stretchValue, wrappedValue, protectorValue = 1, 3, 5, 8
	volumeKeyRole                                        = 3

	clearProtector, recoveryProtector, passwordProtector = 0x0000, 0x0800, 0x2000

	protectorHeader = 28
	nonceSize       = 12
	stretchRounds   = 1 << 20
	// maxProtectors bounds the work that a crafted volume can ask for: each costs a stretch for every password.
	maxProtectors = 32
)

// RecoveryKeys gives the identifiers that Windows shows beside the volume's recovery keys.
func (v *Volume) RecoveryKeys() (ids []string) {
	for _, protector := range v.entries(protectorValue, protectorHeader) {
		if le.Uint16(protector[26:]) == recoveryProtector {
			ids = append(ids, wintype.GUID(protector[:16]))
		}
	}
	return ids
}

// volumeKey gives the key of the sectors, or nil.
func (v *Volume) volumeKey(passwords []string) []byte {
	tried := 0
	for _, protector := range v.entries(protectorValue, protectorHeader) {
		if tried++; tried > maxProtectors {
			break
		}
		master := masterKey(protector, passwords)
		for role, wrapped := range v.entries(wrappedValue, 0) {
			if key := unwrap(master, wrapped); key != nil && role == volumeKeyRole {
				return key
			}
		}
	}
	return nil
}

// first gives the content of the first entry of a kind, or nil.
func first(list []byte, kind uint16, minSize int) []byte {
	for _, content := range entries(list, kind, minSize) {
		return content
	}
	return nil
}

func masterKey(protector []byte, passwords []string) []byte {
	kind, list := le.Uint16(protector[26:]), protector[protectorHeader:]
	wrapped := first(list, wrappedValue, 0)
	if key := first(list, keyValue, 4); key != nil && kind == clearProtector {
		return unwrap(key[4:], wrapped)
	}
	settings := first(list, stretchValue, 4+16)
	for _, password := range passwords {
		secret := secretOf(kind, password)
		if secret == nil || settings == nil {
			continue
		}
		if key := unwrap(stretch(secret, settings[4:20]), wrapped); key != nil {
			return key
		}
	}
	return nil
}

var (
	recoveryKey = regexp.MustCompile(`^\s*(?:\d{6}[-\s]*){8}$`)
	digitGroup  = regexp.MustCompile(`\d{6}`)
)

// secretOf gives what a protector of this kind makes of a password, or nil if it takes no such password.
func secretOf(kind uint16, password string) (secret []byte) {
	switch {
	case kind == passwordProtector:
		hash := sha256.Sum256(wintype.EncodeUTF16(password))
		return hash[:]
	case kind == recoveryProtector && recoveryKey.MatchString(password):
		for _, group := range digitGroup.FindAllString(password, -1) {
			number, _ := strconv.Atoi(group) // the pattern admits only digits
			secret = le.AppendUint16(secret, uint16(number/11))
		}
	}
	return secret
}

// stretched keeps keys by secret and salt, since one run opens a volume several times.
var stretched sync.Map

func stretch(secret, salt []byte) []byte {
	initial := sha256.Sum256(secret)
	state := slices.Concat(make([]byte, sha256.Size), initial[:], salt, make([]byte, 8))
	name := string(state)
	if key, known := stretched.Load(name); known {
		return key.([]byte)
	}
	for round := range uint64(stretchRounds) {
		le.PutUint64(state[len(state)-8:], round)
		hash := sha256.Sum256(state)
		copy(state, hash[:])
	}
	stretched.Store(name, state[:sha256.Size])
	return state[:sha256.Size]
}

// unwrap decrypts a key with AES-CCM (RFC 3610), or gives nil if key is not the one that it was wrapped with.
func unwrap(key, wrapped []byte) []byte {
	const keyHeader = 12
	block, err := aes.NewCipher(key)
	if err != nil || len(wrapped) <= nonceSize+aes.BlockSize+keyHeader {
		return nil
	}
	// The tag is stored first, so one run of the counter from 0 decrypts it and the message.
	nonce, plain := wrapped[:nonceSize], slices.Clone(wrapped[nonceSize:])
	cipher.NewCTR(block, slices.Concat([]byte{2}, nonce, []byte{0, 0, 0})).XORKeyStream(plain, plain)
	tag, message := plain[:aes.BlockSize], plain[aes.BlockSize:]
	mac := slices.Concat([]byte{0x3a}, nonce, []byte{0, byte(len(message) >> 8), byte(len(message))})
	block.Encrypt(mac, mac)
	for part := range slices.Chunk(message, aes.BlockSize) {
		subtle.XORBytes(mac, mac, part)
		block.Encrypt(mac, mac)
	}
	if subtle.ConstantTimeCompare(mac, tag) != 1 {
		return nil
	}
	return message[keyHeader:]
}
