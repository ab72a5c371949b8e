package casefile

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A block starts with a Bloom filter of the four-byte runs in its text, so that a search passes over most
// blocks without unpacking them. It is a Zstandard skippable frame: a decoder ignores it, and the
// digest of the blocks covers it.
const (
	filterMagic  = 0x184d2a5d
	filterHeader = 8
	filterLog    = 17 // the most bits that a filter has, as a power of two
	gramSize     = 4
)

// gramSlot hashes a run. Setting bit 5 of each byte makes the case of ASCII letters not matter.
func gramSlot(run []byte) uint32 {
	return (binary.LittleEndian.Uint32(run) | 0x20202020) * 0x9e3779b1 >> (32 - filterLog)
}

// gramTable has a byte for each bit of a filter, since storing a byte is quicker than setting a bit.
type gramTable [1 << filterLog]byte

// mark sets the slot of every run in text. Most of a block repeats earlier lines, and the runs
// inside a repeat are set already, so it is stepped over.
func (t *gramTable) mark(text []byte) {
	var lastSeen [1 << 12]int32 // where eight bytes with this hash last stood
	at := 0
	for ; at+16 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		place := &lastSeen[word*0x9e3779b97f4a7c15>>52]
		earlier := int(*place)
		*place = int32(at)
		if earlier < at && binary.LittleEndian.Uint64(text[earlier:]) == word {
			at += 8 + sharedPrefix(text[at+8:], text[earlier+8:]) - (gramSize - 1)
			if at+16 > len(text) {
				break
			}
		}
		next := (*[16]byte)(text[at:])
		t[gramSlot(next[0:])], t[gramSlot(next[1:])], t[gramSlot(next[2:])], t[gramSlot(next[3:])] = 1, 1, 1, 1
		t[gramSlot(next[4:])], t[gramSlot(next[5:])], t[gramSlot(next[6:])], t[gramSlot(next[7:])] = 1, 1, 1, 1
	}
	for ; at+gramSize <= len(text); at++ {
		t[gramSlot(text[at:])] = 1
	}
}

// sharedPrefix is how many leading bytes a and b share, not counting those among the last 15 of either.
func sharedPrefix(a, b []byte) (n int) {
	for ; n+16 <= min(len(a), len(b)); n += 16 {
		x, y := (*[16]byte)(a[n:]), (*[16]byte)(b[n:])
		low := binary.LittleEndian.Uint64(x[:]) ^ binary.LittleEndian.Uint64(y[:])
		high := binary.LittleEndian.Uint64(x[8:]) ^ binary.LittleEndian.Uint64(y[8:])
		if low|high != 0 {
			same := bits.TrailingZeros64(low)
			return n + (same+same/64*bits.TrailingZeros64(high))/8
		}
	}
	return n
}

// appendFilter adds the frame for text to dst.
func (t *gramTable) appendFilter(dst, text []byte) []byte {
	clear(t[:])
	t.mark(text)
	var packed [len(t) / 8]byte
	set := 0
	for i := range packed {
		packed[i] = byte(binary.LittleEndian.Uint64(t[8*i:]) * 0x0102040810204080 >> 56)
		set += bits.OnesCount8(packed[i])
	}
	// A filter is folded in half for as long as that leaves at most a quarter of its bits set.
	filter := packed[:]
	for half := len(filter) / 2; half >= 64 && set <= 2*half; half /= 2 {
		for i := range half {
			filter[i] |= filter[half+i]
		}
		filter = filter[:half]
	}
	dst = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(dst, filterMagic), uint32(len(filter)))
	return append(dst, filter...)
}

// slotsOf gives the slots that a block which holds needle must have set.
func slotsOf(needle string) (slots []uint32) {
	for i := 0; i+gramSize <= len(needle); i++ {
		slots = append(slots, gramSlot([]byte(needle[i:i+gramSize])))
	}
	return slots
}

// bloom is a block's filter. It is nil if the block has none, and then rules out nothing.
type bloom []byte

func bloomOf(body []byte) bloom {
	if len(body) < filterHeader || binary.LittleEndian.Uint32(body) != filterMagic {
		return nil
	}
	size := binary.LittleEndian.Uint32(body[4:])
	if bits.OnesCount32(size) != 1 || int64(size) > int64(len(body)-filterHeader) {
		return nil
	}
	return body[filterHeader:][:size]
}

func (b bloom) mayHold(slots []uint32) bool {
	return b == nil || !slices.ContainsFunc(slots, func(slot uint32) bool { return b[slot/8&uint32(len(b)-1)]>>(slot%8)&1 == 0 })
}
