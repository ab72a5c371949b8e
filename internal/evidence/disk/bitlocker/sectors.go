package bitlocker

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"math/bits"
	"slices"

	"golang.org/x/crypto/xts"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

// decrypter decrypts in place the sector that is stored at offset.
type decrypter func(sector []byte, offset int64)

var methods = map[uint16]struct {
	name string
	// The stored key has keySize bytes, of which AES takes aesSize at a time.
	keySize, aesSize int
	open             func(key []byte, aesSize int) (decrypter, error)
}{
	0x8000: {"AES-CBC 128-bit with Diffuser", 64, 16, withDiffuser},
	0x8001: {"AES-CBC 256-bit with Diffuser", 64, 32, withDiffuser},
	0x8002: {"AES-CBC 128-bit", 16, 16, withCBC},
	0x8003: {"AES-CBC 256-bit", 32, 32, withCBC},
	0x8004: {"AES-XTS 128-bit", 32, 16, withXTS},
	0x8005: {"AES-XTS 256-bit", 64, 32, withXTS},
}

// sectors is the volume with each sector decrypted where it lies.
type sectors struct {
	disk.Media
	sectorSize int64
	// encrypted is how far a conversion had come.
	encrypted int64
	decrypt   decrypter
	// A sector of zeros is no ciphertext, and would decrypt to noise that passes for content. Reading it gives this error.
	errZeroed error
}

func (v *Volume) sectors(passwords []string) (*sectors, error) {
	method, known := methods[v.method()]
	if !known {
		return nil, disk.Faultf(otherToolHint, "BitLocker's encryption method %#x is not supported", v.method())
	}
	key := v.volumeKey(passwords)
	if key == nil {
		return nil, nil
	}
	if len(key) < method.keySize {
		return nil, disk.Damaged("the BitLocker key is too short for %s", method.name)
	}
	decrypt, err := method.open(key, method.aesSize)
	if err != nil {
		return nil, err
	}
	s := &sectors{Media: v.media, sectorSize: v.sectorSize, encrypted: offsetIn(v.block[16:]), decrypt: decrypt}
	s.errZeroed = disk.Damaged("the encrypted volume holds only zeros here")
	if le.Uint16(v.block[12:]) == encryptedState {
		s.encrypted = s.Size()
	}
	return s, nil
}

func (s *sectors) ReadAt(p []byte, offset int64) (int, error) {
	const batch = 256 << 10
	return disk.ReadUnits(p, offset, s.Size(), batch, func(part []byte, at int64) error {
		start := at / s.sectorSize * s.sectorSize
		end := (at + int64(len(part)) + s.sectorSize - 1) / s.sectorSize * s.sectorSize
		stored, err := disk.Bytes(s.Media, start, end-start)
		if err != nil {
			return err
		}
		for next := start; next < min(end, s.encrypted); next += s.sectorSize {
			sector := stored[next-start:][:s.sectorSize]
			if s.errZeroed != nil && disk.IsZero(sector) {
				return s.errZeroed
			}
			s.decrypt(sector, next)
		}
		copy(part, stored[at-start:])
		return nil
	})
}

func withXTS(key []byte, aesSize int) (decrypter, error) {
	mode, err := xts.NewCipher(aes.NewCipher, key[:2*aesSize])
	return func(sector []byte, offset int64) { mode.Decrypt(sector, sector, uint64(offset)/uint64(len(sector))) }, err
}

// encryptOffset gives the block that a key makes of a sector's place.
func encryptOffset(key cipher.Block, offset int64, lastByte byte) []byte {
	block := make([]byte, aes.BlockSize)
	le.PutUint64(block, uint64(offset))
	block[aes.BlockSize-1] = lastByte
	key.Encrypt(block, block)
	return block
}

func withCBC(key []byte, aesSize int) (decrypter, error) {
	block, err := aes.NewCipher(key[:aesSize])
	return func(sector []byte, offset int64) {
		cipher.NewCBCDecrypter(block, encryptOffset(block, offset, 0)).CryptBlocks(sector, sector)
	}, err
}

// withDiffuser follows Ferguson's "AES-CBC + Elephant diffuser".
func withDiffuser(key []byte, aesSize int) (decrypter, error) {
	cbc, err := withCBC(key, aesSize)
	if err != nil {
		return nil, err
	}
	tweak, err := aes.NewCipher(key[32:][:aesSize])
	return func(sector []byte, offset int64) {
		cbc(sector, offset)
		undiffuse(sector, 3, 2, 5, [4]int{0, 10, 0, 25})
		undiffuse(sector, 5, -2, -5, [4]int{9, 0, 13, 0})
		sectorKey := append(encryptOffset(tweak, offset, 0), encryptOffset(tweak, offset, 0x80)...)
		for part := range slices.Chunk(sector, len(sectorKey)) {
			subtle.XORBytes(part, part, sectorKey)
		}
	}, err
}

// undiffuse adds to each word a mix of those that lie near and far from it.
func undiffuse(sector []byte, cycles, near, far int, rotations [4]int) {
	last := len(sector)/4 - 1
	word := func(i int) uint32 { return le.Uint32(sector[4*(i&last):]) }
	for i := range cycles * (last + 1) {
		le.PutUint32(sector[4*(i&last):], word(i)+(word(i+near)^bits.RotateLeft32(word(i+far), rotations[i%4])))
	}
}
