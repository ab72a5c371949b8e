package evidence

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"sync"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

// SealBlock is the unit in which a sealed file can be checked without reading all of it.
const SealBlock = 256 << 10

// Seal is the SHA-256 of a file, with enough besides to check any one block.
type Seal struct {
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
	// Blocks holds the state of that same hash at the start of every block but the first, 32 bytes
	// each. One pass gives both, and a block is sound if it leads from its state to the next.
	Blocks []byte `json:"blocks,omitempty"`
}

// ErrChanged means that evidence no longer matches its seal.
var ErrChanged = errors.New("the evidence has changed since it was sealed")

var sealBuffers = sync.Pool{New: func() any { return new([SealBlock]byte) }}

// NewSeal hashes a file, and tells progress how many bytes each step covered.
func NewSeal(ctx context.Context, r Reader, progress func(int64)) (*Seal, error) {
	buffer := sealBuffers.Get().(*[SealBlock]byte)
	defer sealBuffers.Put(buffer)
	seal, digest := &Seal{Size: r.Size()}, sha256.New()
	var dataStart, dataEnd int64
	for offset := int64(0); offset < seal.Size; offset += SealBlock {
		if offset > 0 {
			seal.Blocks = append(seal.Blocks, sealState(digest)...)
		}
		if offset >= dataEnd {
			dataStart, dataEnd = disk.NextData(r, offset)
		}
		block := buffer[:min(SealBlock, seal.Size-offset)]
		if offset+int64(len(block)) <= dataStart {
			clear(block)
		} else if err := readBlock(r, block, offset); err != nil {
			return nil, err
		}
		digest.Write(block)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		progress(int64(len(block)))
	}
	seal.SHA256 = hex.EncodeToString(digest.Sum(nil))
	return seal, nil
}

func readBlock(r io.ReaderAt, block []byte, offset int64) error {
	if n, err := r.ReadAt(block, offset); n < len(block) {
		return fmt.Errorf("reading offset %d: %w", offset+int64(n), err)
	}
	return nil
}

// The standard library marshals a hash as a magic, the state, a block of pending bytes and the length.
const sealMagic = "sha\x03"

func sealState(digest hash.Hash) []byte {
	marshalled, _ := digest.(encoding.BinaryMarshaler).MarshalBinary() // cannot fail
	return marshalled[len(sealMagic):][:sha256.Size]
}

// holds reports whether content is block number index of the sealed file.
func (s *Seal) holds(index int64, content []byte) bool {
	states := int64(len(s.Blocks) / sha256.Size)
	state := func(i int64) []byte { return s.Blocks[(i-1)*sha256.Size:][:sha256.Size] }
	if states != (s.Size-1)/SealBlock {
		return false
	}
	digest := sha256.New()
	if index > 0 {
		resume := append(append([]byte(sealMagic), state(index)...), make([]byte, sha256.BlockSize)...)
		if digest.(encoding.BinaryUnmarshaler).UnmarshalBinary(binary.BigEndian.AppendUint64(resume, uint64(index*SealBlock))) != nil {
			return false
		}
	}
	digest.Write(content)
	if index == states {
		return hex.EncodeToString(digest.Sum(nil)) == s.SHA256
	}
	return bytes.Equal(sealState(digest), state(index+1))
}

// Check reads one block into buffer, which must have room for it, and compares it with the seal.
func (s *Seal) Check(r Reader, index int64, buffer []byte) ([]byte, error) {
	if r.Size() != s.Size {
		return nil, fmt.Errorf("%w: it is %d bytes long and was %d", ErrChanged, r.Size(), s.Size)
	}
	offset := index * SealBlock
	block := buffer[:min(SealBlock, s.Size-offset)]
	if err := readBlock(r, block, offset); err != nil {
		return nil, err
	}
	if !s.holds(index, block) {
		return nil, fmt.Errorf("%w: somewhere in bytes %d to %d", ErrChanged, offset, offset+int64(len(block))-1)
	}
	return block, nil
}

// Differs says where another seal of the same file first departs from s, or "" if it does not.
func (s *Seal) Differs(other *Seal) string {
	switch {
	case s.Size != other.Size:
		return fmt.Sprintf("it is %d bytes long and was %d", other.Size, s.Size)
	case s.SHA256 == other.SHA256:
		return ""
	}
	same := 0
	for same < min(len(s.Blocks), len(other.Blocks)) && s.Blocks[same] == other.Blocks[same] {
		same++
	}
	offset := int64(same/sha256.Size) * SealBlock
	return fmt.Sprintf("its SHA-256 is %s and was %s; the first difference is in bytes %d to %d",
		other.SHA256, s.SHA256, offset, min(offset+SealBlock, s.Size)-1)
}
