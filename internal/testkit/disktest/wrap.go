package disktest

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/xts"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// No tool makes these without a kernel or Windows. The corpus's real samples show that the readers are right; these let a test
// choose the content.

var le = binary.LittleEndian

// put writes values at offset, in little-endian. A string is its bytes.
func put(p []byte, offset int, values ...any) {
	var encoded []byte
	for _, value := range values {
		if text, ok := value.(string); ok {
			value = []byte(text)
		}
		encoded, _ = binary.Append(encoded, le, value) // the callers give only values of a fixed size
	}
	copy(p[offset:], encoded)
}

// LVM gives two physical volumes of the group "vg". The first half of each logical volume is striped over both, and the rest is
// linear on the second. Each volume's length must be a multiple of 256 KiB.
func LVM(volumes map[string][]byte) (first, second []byte) {
	const extent, stripe = 64 << 10, 4096
	disks := [][]byte{make([]byte, extent), make([]byte, extent)}
	next := func(i int) int { return len(disks[i])/extent - 1 }
	id := func(i int) string { return strings.Repeat(fmt.Sprint(i), 32) }
	text := fmt.Sprintf("vg {\nid = \"group\" # a comment {\nextent_size = %d\nphysical_volumes {\n", extent/512)
	for i := range disks {
		text += fmt.Sprintf("pv%d {\nid = %q\ndevice = \"/dev/sd%c\"\npe_start = %d\n}\n", i, id(i), 'a'+i, extent/512)
	}
	text += "}\nlogical_volumes {\n"
	for name, content := range volumes {
		half := len(content) / 2
		text += fmt.Sprintf("%s {\nstatus = [\"READ\", \"VISIBLE\"]\nsegment1 {\nstart_extent = 0\nextent_count = %d\ntype = \"striped\"\n"+
			"stripe_size = %d\nstripes = [\"pv0\", %d,\n\"pv1\", %d]\n}\n", name, half/extent, stripe/512, next(0), next(1))
		for at := 0; at < half; at += stripe {
			disks[at/stripe%2] = append(disks[at/stripe%2], content[at:at+stripe]...)
		}
		text += fmt.Sprintf("segment2 {\nstart_extent = %d\nextent_count = %[1]d\ntype = \"striped\"\nstripes = [\"pv1\", %d]\n}\n}\n",
			half/extent, next(1))
		disks[1] = append(disks[1], content[half:]...)
	}
	text += "}\n}\n"
	sum := func(p []byte) uint32 { return ^crc32.Update(^uint32(0xf597a6cf), crc32.IEEETable, p) }
	for i, p := range disks {
		const area, size, before = 4096, extent - 4096, 100 // the text wraps around the end of its area
		put(p, 512, "LABELONE", uint64(1), uint32(0), uint32(32), "LVM2 001", id(i), []uint64{uint64(len(p)), extent, 0, 0, 0, area, size})
		put(p, 512+16, sum(p[512+20:1024]))
		put(p, area+4, " LVM2 x[5A%r0N*>", uint32(1), []uint64{area, size, size - before, uint64(len(text))}, sum([]byte(text)))
		put(p, area, sum(p[area+4:area+512]))
		put(p, area+size-before, text[:before])
		put(p, area+512, text[before:])
	}
	return disks[0], disks[1]
}

// Password opens what BitLocker gives.
const Password = "Pässword 1"

var stretched = sync.OnceValue(func() []byte {
	once := sha256.Sum256(wintype.EncodeUTF16(Password))
	twice := sha256.Sum256(once[:])
	state := slices.Concat(make([]byte, 32), twice[:], make([]byte, 16+8))
	for round := range uint64(1 << 20) {
		le.PutUint64(state[80:], round)
		hash := sha256.Sum256(state)
		copy(state, hash[:])
	}
	return state[:32]
})

func entry(role, kind uint16, parts ...[]byte) []byte {
	content := slices.Concat(append([][]byte{make([]byte, 8)}, parts...)...)
	put(content, 0, uint16(len(content)), role, kind, uint16(1))
	return content
}

// wrap is AES-CCM with a nonce of zeros.
func wrap(role uint16, with, key []byte) []byte {
	block, _ := aes.NewCipher(with) // the keys here have 32 bytes
	message := entry(0, 1, make([]byte, 4), key)
	padded := slices.Concat([]byte{0x3a}, make([]byte, 14), []byte{byte(len(message))}, message, make([]byte, -len(message)&15))
	cipher.NewCBCEncrypter(block, make([]byte, 16)).CryptBlocks(padded, padded)
	wrapped := slices.Concat(padded[len(padded)-16:], message)
	cipher.NewCTR(block, append([]byte{2}, make([]byte, 15)...)).XORKeyStream(wrapped, wrapped)
	return entry(role, 5, make([]byte, 12), wrapped)
}

// BitLocker encrypts a volume with AES-XTS. A suspended one needs no password.
func BitLocker(volume []byte, suspended bool) []byte {
	const moved, room = 8192, 64 << 10
	master, key := bytes.Repeat([]byte{7}, 32), []byte("0123456789abcdefFEDCBA9876543210")
	out := slices.Concat(volume, volume[:moved], make([]byte, 3*room))
	mode, _ := xts.NewCipher(aes.NewCipher, key) // its length is right
	for at := 0; at < len(volume)+moved; at += 512 {
		mode.Encrypt(out[at:at+512], out[at:at+512], uint64(at/512))
	}
	protector := entry(2, 8, make([]byte, 28), entry(0, 1, make([]byte, 4), key), wrap(0, key, master))
	if !suspended {
		protector = entry(2, 8, make([]byte, 27), []byte{0x20}, entry(0, 3, make([]byte, 20)), wrap(0, stretched(), master))
	}
	start := uint64(len(volume) + moved)
	copies := []uint64{start, start + room, start + 2*room}
	block := slices.Concat(make([]byte, 64+48), protector, wrap(3, master, key))
	put(block, 64, uint32(len(block)-64))
	put(block, 64+36, uint16(0x8004))
	block = append(block, make([]byte, -len(block)&15)...)
	put(block, 0, "-FVE-FS-", []uint16{uint16(len(block) / 16), 2, 4, 4}, uint64(len(out)))
	put(block, 28, uint32(moved/512), copies, uint64(len(volume)))
	for _, at := range copies {
		put(out, int(at), block, uint32(0), crc32.ChecksumIEEE(block))
	}
	clear(out[:512])
	put(out, 0, "\xeb\x58\x90-FVE-FS-", uint16(512))
	put(out, 176, copies)
	return out
}

// Shadowed gives the last of some states of an NTFS volume, with a shadow copy of each of the others.
// A state that is given twice is taken to have been written again, all of it.
func Shadowed(states ...[]byte) []byte {
	const mark, block = "\x6b\x87\x08\x38\x76\xc1\x48\x4e\xb7\xae\x04\x04\x6e\x6c\xc7\x52", 16 << 10
	out := slices.Clone(states[len(states)-1])
	add := func(content []byte) (at int) {
		out = append(append(out, content...), make([]byte, block-len(content))...)
		return len(out) - block
	}
	catalogue := add(nil)
	put(out, 0x1e00, mark, []uint32{1, 1}, []uint64{0x1e00, 0x1e00, 0, uint64(catalogue)})
	put(out, catalogue, mark, []uint32{1, 2})
	for i, state := range states[:len(states)-1] {
		id, list, used := strings.Repeat(fmt.Sprint(i), 16), add([]byte(mark+"\x01\x00\x00\x00\x03")), 128
		put(out, catalogue+128+256*i, []uint64{2, uint64(len(state))}, id, []uint64{0, 0, 133e15 + uint64(i)*1e12})
		put(out, catalogue+256+256*i, []uint64{3, uint64(list)}, id)
		for at := 0; at < len(state); at += block {
			rewritten := &state[0] == &states[i+1][0] && !disk.IsZero(state[at:at+block])
			if !rewritten && bytes.Equal(state[at:at+block], states[i+1][at:at+block]) {
				continue
			}
			if used == block {
				next := add(out[list : list+24])
				put(out, list+40, uint64(next))
				list, used = next, 128
			}
			saved := add(state[at : at+block])
			put(out, list+used, []uint64{uint64(at), 0, uint64(saved)})
			used += 32
		}
	}
	return out
}
