package evidence

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/subtle"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

// Both ciphers are written here: the Go libraries that have them are unkept forks of an old archive/zip.

const (
	zipAESMethod, zipAESField = 99, 0x9901
	zipAESRounds, zipMACSize  = 1000, 10
	zipCryptoHeaderSize       = 12
	zipDescriptorFlag         = 0x08
)

// zipKeys is what the members of one zip have learnt about passwords.
type zipKeys struct{ proven sync.Map }

func (e *zipEntry) isAES() bool { return e.Method == zipAESMethod }

// method is the compression, which AES moves to a field of its own.
func (e *zipEntry) method() uint16 {
	if field := zipExtra(e.Extra, zipAESField); e.isAES() && len(field) >= 7 {
		return le.Uint16(field[5:])
	}
	return e.Method
}

// unlocker finds the member's password, once.
func (e *zipEntry) unlocker() func() (zipContent, error) {
	return sync.OnceValues(func() (zipContent, error) {
		stored, err := e.plainContent()
		if err != nil {
			return stored, err
		}
		try := e.tryZipCrypto
		if e.isAES() {
			try = e.tryAES
		}
		for _, password := range passwords() {
			if content, err := try(stored.media, password); !errors.Is(err, ErrLocked) {
				return content, err
			}
		}
		return zipContent{}, locked()
	})
}

// tryAES follows WinZip's AE-1 and AE-2: a salt, two bytes that check the password, the data and an HMAC.
func (e *zipEntry) tryAES(stored disk.Media, password string) (zipContent, error) {
	strength := int64(zipExtra(e.Extra, zipAESField)[4])
	keySize, saltSize := 8+8*strength, 4+4*strength
	size := stored.Size() - saltSize - 2 - zipMACSize
	if strength < 1 || strength > 3 || size < 0 {
		return zipContent{}, disk.Damaged("the member's encryption is malformed")
	}
	header, err := disk.Bytes(stored, 0, saltSize+2)
	if err != nil {
		return zipContent{}, err
	}
	keys, err := pbkdf2.Key(sha1.New, password, header[:saltSize], zipAESRounds, int(2*keySize+2))
	if err != nil || !bytes.Equal(keys[2*keySize:], header[saltSize:]) {
		return zipContent{}, ErrLocked
	}
	block, err := aes.NewCipher(keys[:keySize])
	data := disk.Section(stored, saltSize+2, size)
	return zipContent{media: counterMode{data, block}, authenticate: func() error {
		mac := hmac.New(sha1.New, keys[keySize:2*keySize])
		if _, err := io.Copy(mac, whole(data)); err != nil {
			return err
		}
		want, err := disk.Bytes(stored, stored.Size()-zipMACSize, zipMACSize)
		if err == nil && !hmac.Equal(mac.Sum(nil)[:zipMACSize], want) {
			return errChecksum
		}
		return err
	}}, err
}

// counterMode counts in little-endian from 1, unlike the standard library's.
type counterMode struct {
	data  disk.Media
	block cipher.Block
}

func (c counterMode) Size() int64 { return c.data.Size() }

func (c counterMode) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.data.ReadAt(p, offset)
	counter, pad := make([]byte, aes.BlockSize), make([]byte, aes.BlockSize)
	for done := 0; done < n; {
		at := offset + int64(done)
		le.PutUint64(counter, uint64(at/aes.BlockSize+1))
		c.block.Encrypt(pad, counter)
		done += subtle.XORBytes(p[done:n], p[done:n], pad[at%aes.BlockSize:])
	}
	return n, err
}

// tryZipCrypto reads the first member that a password seems to open to its end, since one wrong password in 256 passes the header.
func (e *zipEntry) tryZipCrypto(stored disk.Media, password string) (zipContent, error) {
	header, err := disk.Bytes(stored, 0, zipCryptoHeaderSize)
	if err != nil {
		return zipContent{}, err
	}
	start := zipCrypto{0x12345678, 0x23456789, 0x34567890}
	for _, b := range []byte(password) {
		start.absorb(b)
	}
	start.decrypt(header)
	checks := []byte{byte(e.CRC32 >> 24)}
	if e.Flags&zipDescriptorFlag != 0 {
		checks = append(checks, byte(e.ModifiedTime>>8)) //nolint:staticcheck // the check is of the MS-DOS time as it is stored
	}
	if !slices.Contains(checks, header[zipCryptoHeaderSize-1]) {
		return zipContent{}, ErrLocked
	}
	content := zipContent{
		media:   disk.Section(stored, zipCryptoHeaderSize, stored.Size()-zipCryptoHeaderSize),
		decrypt: func(r io.Reader) io.Reader { return &zipCryptoReader{r, start} },
	}
	if _, known := e.keys.proven.Load(password); known || e.UncompressedSize64 == 0 {
		return content, nil
	}
	if drain(e.open(content, nil)) != nil {
		return zipContent{}, ErrLocked
	}
	e.keys.proven.Store(password, true)
	return content, nil
}

// zipCrypto is the state of PKWARE's traditional cipher.
type zipCrypto [3]uint32

func (k *zipCrypto) absorb(plain byte) {
	k[0] = crc32.IEEETable[byte(k[0])^plain] ^ k[0]>>8
	k[1] = (k[1]+k[0]&0xff)*134775813 + 1
	k[2] = crc32.IEEETable[byte(k[2])^byte(k[1]>>24)] ^ k[2]>>8
}

func (k *zipCrypto) decrypt(p []byte) {
	for i := range p {
		mask := k[2] | 2
		p[i] ^= byte(mask * (mask ^ 1) >> 8)
		k.absorb(p[i])
	}
}

type zipCryptoReader struct {
	from io.Reader
	zipCrypto
}

func (r *zipCryptoReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	r.decrypt(p[:n])
	return n, err
}
