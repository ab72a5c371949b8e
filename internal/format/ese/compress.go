package ese

import "github.com/daubert-dfir/daubert/internal/format/cursor"

const errBadCompression = damage("its compressed bytes are damaged")

// decompress unpacks a value whose first byte names its scheme.
func decompress(packed []byte) ([]byte, error) {
	const sevenBitASCII, sevenBitUnicode, xpress, lz4 = 1, 2, 3, 7
	if len(packed) < 2 {
		return nil, errBadCompression
	}
	switch scheme := packed[0] >> 3; {
	case scheme == sevenBitASCII || scheme == sevenBitUnicode:
		return widen(packed[1:], int(packed[0]&7)+1, scheme == sevenBitUnicode), nil
	case scheme == xpress && len(packed) >= 3:
		return unpackXpress(cursor.At(packed, 3), int(le.Uint16(packed[1:])))
	case scheme == lz4 && len(packed) >= 3:
		return unpackLZ4(cursor.At(packed, 3), int(le.Uint16(packed[1:])))
	default:
		return nil, damagef("it is compressed with scheme %d, which this reader does not know", scheme)
	}
}

// widen gives each seven bits a byte, or a UTF-16 unit, of their own.
func widen(packed []byte, bitsInLast int, unicode bool) []byte {
	plain := []byte{}
	for bit := 0; bit+7 <= 8*(len(packed)-1)+bitsInLast; bit += 7 {
		pair := uint(packed[bit/8])
		if bit/8+1 < len(packed) {
			pair |= uint(packed[bit/8+1]) << 8
		}
		plain = append(plain, byte(pair>>(bit%8))&0x7f)
		if unicode {
			plain = append(plain, 0)
		}
	}
	return plain
}

// repeat copies earlier output, which the copy may overlap.
func repeat(plain []byte, distance, length, size int) ([]byte, bool) {
	if distance < 1 || distance > len(plain) || length < 0 || length > size-len(plain) {
		return nil, false
	}
	for range length {
		plain = append(plain, plain[len(plain)-distance])
	}
	return plain, true
}

// unpackXpress is the plain LZ77 of [MS-XCA] section 2.4.
func unpackXpress(in *cursor.Cursor, size int) ([]byte, error) {
	plain := make([]byte, 0, size)
	flags, flagsLeft, spareNibble := 0, 0, -1
	for len(plain) < size && in.Err() == nil {
		if flagsLeft == 0 {
			flags, flagsLeft = int(in.Uint32()), 32
		}
		flagsLeft--
		if flags>>flagsLeft&1 == 0 {
			plain = append(plain, byte(in.Uint8()))
			continue
		}
		match := in.Uint16()
		length := match & 7
		if length == 7 {
			// Two matches share the byte that extends their lengths.
			nibble := spareNibble
			spareNibble = -1
			if nibble < 0 {
				both := in.Uint8()
				nibble, spareNibble = both&15, both>>4
			}
			length += nibble
			if length == 7+15 {
				length += in.Uint8()
			}
			if length == 7+15+255 {
				if length = in.Uint16(); length == 0 {
					length = int(in.Uint32())
				}
			}
		}
		var ok bool
		if plain, ok = repeat(plain, match>>3+1, length+3, size); !ok {
			return nil, errBadCompression
		}
	}
	if in.Err() != nil {
		return nil, errBadCompression
	}
	return plain, nil
}

// unpackLZ4 reads one LZ4 block.
func unpackLZ4(in *cursor.Cursor, size int) ([]byte, error) {
	extended := func(length int) int {
		for more := length == 15; more; {
			step := in.Uint8()
			length, more = length+step, step == 255
		}
		return length
	}
	plain := make([]byte, 0, size)
	for ok := true; ok; {
		token := in.Uint8()
		literals := in.Bytes(extended(token >> 4))
		if in.Err() != nil || len(literals) > size-len(plain) {
			break
		}
		if plain = append(plain, literals...); len(plain) == size {
			return plain, nil
		}
		distance := in.Uint16()
		plain, ok = repeat(plain, distance, extended(token&15)+4, size)
	}
	return nil, errBadCompression
}
