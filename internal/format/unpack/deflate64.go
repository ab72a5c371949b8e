package unpack

import (
	"bufio"
	"errors"
	"io"
	"math/bits"
	"slices"
)

// Deflate64 is a Method: deflate with a window of 64 KiB and longer matches, which Windows uses for large zips.
// It is written here because no maintained Go library reads it.
func Deflate64(packed io.Reader) (io.Reader, error) { return &inflater{in: buffered(packed)}, nil }

const (
	window64    = 64 << 10
	maxCodeBits = 15
	endOfBlock  = 256
	longestCode = 285 // the length that takes 16 more bits
)

var (
	errDeflate64 = errors.New("the Deflate64 stream is malformed")
	lengthOrder  = []int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	fixedLengths = slices.Concat(repeat(8, 144), repeat(9, 112), repeat(7, 24), repeat(8, 8))
)

func repeat(length uint8, count int) []uint8 { return slices.Repeat([]uint8{length}, count) }

// huffman is indexed by the next bits of input. An entry is a symbol above four bits of its code's length, or 0.
type huffman []uint16

type inflater struct {
	in    *bufio.Reader
	inErr error
	bits  uint64
	count int

	out   []byte // the window, then what is still to be read
	given int

	literals, distances huffman
	inBlock, lastBlock  bool
	err                 error
}

func (f *inflater) Read(p []byte) (int, error) {
	if f.given == len(f.out) && f.given > 4*window64 {
		f.out = append(f.out[:0], f.out[f.given-window64:]...)
		f.given = window64
	}
	for f.given == len(f.out) && f.err == nil {
		switch {
		case f.inBlock:
			f.decode(f.given + window64)
		case f.lastBlock:
			f.err = io.EOF
		default:
			f.startBlock()
		}
	}
	n := copy(p, f.out[f.given:])
	f.given += n
	if f.given < len(f.out) {
		return n, nil
	}
	return n, f.err
}

func (f *inflater) fail(err error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if f.err == nil {
		f.err = err
	}
}

// peek gives the next n bits, with zeros past the end of the input.
func (f *inflater) peek(n int) int {
	if f.count < n {
		f.refill()
	}
	return int(f.bits & (1<<n - 1))
}

func (f *inflater) refill() {
	for f.count <= 56 && f.inErr == nil {
		var b byte
		if b, f.inErr = f.in.ReadByte(); f.inErr == nil {
			f.bits |= uint64(b) << f.count
			f.count += 8
		}
	}
}

func (f *inflater) skip(n int) {
	if n > f.count {
		f.fail(f.inErr)
		n = f.count
	}
	f.bits >>= n
	f.count -= n
}

func (f *inflater) take(n int) int {
	value := f.peek(n)
	f.skip(n)
	return value
}

func (f *inflater) symbol(table huffman) int {
	entry := int(table[f.peek(maxCodeBits)&(len(table)-1)])
	if entry == 0 {
		f.fail(errDeflate64)
	}
	f.skip(entry & 15)
	return entry >> 4
}

// build makes the canonical code with these lengths, in the room of an old table.
func (f *inflater) build(table huffman, lengths []uint8) huffman {
	longest := slices.Max(lengths)
	table = append(table[:0], make(huffman, 1<<longest)...)
	code := 0
	for length := uint8(1); length <= longest; length, code = length+1, code<<1 {
		for symbol, own := range lengths {
			if own != length {
				continue
			}
			if code>>length != 0 {
				f.fail(errDeflate64)
				return table
			}
			for i := int(bits.Reverse16(uint16(code)) >> (16 - length)); i < len(table); i += 1 << length {
				table[i] = uint16(symbol)<<4 | uint16(length)
			}
			code++
		}
	}
	return table
}

func (f *inflater) startBlock() {
	f.lastBlock = f.take(1) == 1
	switch f.take(2) {
	case 0:
		f.copyStored()
	case 1:
		f.useCodes(fixedLengths, repeat(5, 32))
	case 2:
		f.readCodes()
	default:
		f.fail(errDeflate64)
	}
}

func (f *inflater) useCodes(literals, distances []uint8) {
	f.literals, f.distances, f.inBlock = f.build(f.literals, literals), f.build(f.distances, distances), true
}

func (f *inflater) copyStored() {
	f.skip(f.count % 8)
	length := f.take(16)
	if length^f.take(16) != 0xffff {
		f.fail(errDeflate64)
	}
	for range length {
		b := byte(f.take(8))
		if f.err != nil {
			return
		}
		f.out = append(f.out, b)
	}
}

func (f *inflater) readCodes() {
	literals := f.take(5) + 257
	total := literals + f.take(5) + 1
	ofLengths := make([]uint8, len(lengthOrder))
	for _, symbol := range lengthOrder[:f.take(4)+4] {
		ofLengths[symbol] = uint8(f.take(3))
	}
	table := f.build(nil, ofLengths)
	lengths := make([]uint8, 0, total)
	for len(lengths) < total && f.err == nil {
		switch symbol := f.symbol(table); {
		case symbol < 16:
			lengths = append(lengths, uint8(symbol))
		case symbol == 17:
			lengths = append(lengths, repeat(0, 3+f.take(3))...)
		case symbol == 18:
			lengths = append(lengths, repeat(0, 11+f.take(7))...)
		case len(lengths) > 0:
			lengths = append(lengths, repeat(lengths[len(lengths)-1], 3+f.take(2))...)
		default:
			f.fail(errDeflate64)
		}
	}
	if len(lengths) != total {
		f.fail(errDeflate64)
		return
	}
	f.useCodes(lengths[:literals], lengths[literals:])
}

// decode goes on with a block until it ends or out has grown to limit.
func (f *inflater) decode(limit int) {
	for len(f.out) < limit {
		switch symbol := f.symbol(f.literals); {
		case f.err != nil:
			return
		case symbol < endOfBlock:
			f.out = append(f.out, byte(symbol))
		case symbol == endOfBlock:
			f.inBlock = false
			return
		default:
			f.copyMatch(symbol)
		}
	}
}

// ranged reads a value whose codes come in groups of 1<<groupBits, each group with one more extra bit than the last.
func (f *inflater) ranged(code, groupBits int) int {
	extra := code>>groupBits - 1
	if extra <= 0 {
		return code
	}
	return (code-extra<<groupBits)<<extra + f.take(extra)
}

func (f *inflater) copyMatch(symbol int) {
	length := 3
	if symbol == longestCode {
		length += f.take(16)
	} else {
		length += f.ranged(symbol-endOfBlock-1, 2)
	}
	from := len(f.out) - 1 - f.ranged(f.symbol(f.distances), 1)
	if from < 0 || symbol > longestCode {
		f.fail(errDeflate64)
	}
	for end := len(f.out) + length; len(f.out) < end && f.err == nil; {
		f.out = append(f.out, f.out[from:min(len(f.out), from+end-len(f.out))]...)
	}
}
