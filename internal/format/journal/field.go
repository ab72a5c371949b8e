package journal

import (
	"bytes"
	"errors"
	"io"
	"math/bits"
	"strings"
	"sync"

	"github.com/dchest/siphash"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"
)

const (
	// MaxField is the most bytes that a field may have. It also bounds the sum of an entry's fields, other than the small ones.
	MaxField   = 4 << 20
	smallField = 4 << 10
	// Most fields, such as the host's name, are stored once for many entries.
	maxCached = 2 * MaxField
)

var errOversized = errors.New("oversized")

// field reads a data object, and checks it against its hash.
func (f *File) field(at int64) (Field, error) {
	if field, known := f.fields[at]; known {
		return field, nil
	}
	start := int64(64)
	if f.features&compact != 0 {
		start += 8
	}
	header, err := f.read(at, start)
	if err != nil {
		return Field{}, err
	}
	size := int64(le.Uint64(header[8:]))
	if header[0] != dataObject || size <= start || size > f.size-at {
		return Field{}, errDamaged
	} else if size > MaxField {
		return Field{}, errOversized
	}
	payload, err := f.read(at+start, size-start)
	if err != nil {
		return Field{}, err
	}
	if payload, err = unpack(header[1], payload); errors.Is(err, errOversized) {
		return Field{}, err
	}
	// Zeros are what a fault leaves. Other text in place of what was hashed is someone's edit, and still worth reading.
	hash := le.Uint64(header[16:])
	altered := f.hash(payload) != hash
	if err != nil || altered && (hash == 0 || bytes.Contains(payload, []byte{0})) {
		return Field{}, errDamaged
	}
	name, value, _ := strings.Cut(strings.ToValidUTF8(string(payload), "\ufffd"), "=")
	if f.cached += int(start) + len(payload); f.cached > maxCached {
		clear(f.fields)
		f.cached = 0
	}
	f.fields[at] = Field{name, value, altered}
	return f.fields[at], nil
}

var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(MaxField)) // the option is valid
	return decoder
})

func unpack(compression byte, packed []byte) (plain []byte, err error) {
	const none, byXZ, byLZ4, byZstd = 0, 1, 2, 4
	switch {
	case compression == none:
		return packed, nil
	case compression == byXZ:
		reader, err := xz.ReaderConfig{DictCap: 8 << 20, SingleStream: true}.NewReader(bytes.NewReader(packed))
		if err != nil {
			return nil, err
		}
		if plain, err = io.ReadAll(io.LimitReader(reader, MaxField+1)); len(plain) > MaxField {
			return nil, errOversized
		}
		return plain, err
	case compression == byLZ4 && len(packed) > 8:
		if le.Uint64(packed) > MaxField {
			return nil, errOversized
		}
		plain = make([]byte, le.Uint64(packed))
		_, err = lz4.UncompressBlock(packed[8:], plain)
		return plain, err
	case compression == byZstd:
		plain, err = zstdDecoder().DecodeAll(packed, nil)
		if errors.Is(err, zstd.ErrDecoderSizeExceeded) || errors.Is(err, zstd.ErrWindowSizeExceeded) {
			return nil, errOversized
		}
		return plain, err
	}
	return nil, errDamaged
}

func (f *File) hash(payload []byte) uint64 {
	if f.features&keyedHash != 0 {
		return siphash.Hash(f.key[0], f.key[1], payload)
	}
	return lookup3(payload)
}

// lookup3 is Bob Jenkins's hash of that name, with both of its results. Journals before systemd 246 use it.
func lookup3(data []byte) uint64 {
	seed := 0xdeadbeef + uint32(len(data))
	v := [3]uint32{seed, seed, seed}
	for len(data) > 0 {
		var block [12]byte
		data = data[copy(block[:], data):]
		for i := range v {
			v[i] += le.Uint32(block[4*i:])
		}
		if len(data) == 0 {
			break
		}
		for i, turn := range [...]int{4, 6, 8, 16, 19, 4} {
			x, next, previous := i%3, (i+1)%3, (i+2)%3
			v[x] = (v[x] - v[previous]) ^ bits.RotateLeft32(v[previous], turn)
			v[previous] += v[next]
		}
	}
	for i, turn := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		x, previous := (i+2)%3, (i+1)%3
		v[x] = (v[x] ^ v[previous]) - bits.RotateLeft32(v[previous], turn)
	}
	return uint64(v[2])<<32 | uint64(v[1])
}
