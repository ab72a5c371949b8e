package vss

import (
	"bytes"
	"slices"
	"testing"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/testkit/disktest"
)

// blocksOf gives one block for each letter.
func blocksOf(letters string) (volume []byte) {
	for _, letter := range []byte(letters) {
		volume = append(volume, bytes.Repeat([]byte{letter}, blockSize)...)
	}
	return volume
}

func TestForwardersAndOverlays(t *testing.T) {
	live := blocksOf("0123456789")
	image := disktest.Shadowed(live, slices.Clone(live), live)
	describe := func(list int, descriptors ...[4]uint64) {
		var encoded []byte
		for _, d := range descriptors {
			for _, value := range []uint64{d[0] * blockSize, d[1] * blockSize, d[2] * blockSize, d[3]} {
				encoded = le.AppendUint64(encoded, value)
			}
		}
		copy(image[len(live)+list*blockSize+entrySize:], encoded)
	}
	describe(1, [4]uint64{1, 2, 0, forwardFlag}, [4]uint64{3, 4, 0, forwardFlag}, [4]uint64{4, 0, 8, 0}, [4]uint64{5, 0, 9, idleFlag})
	describe(2, [4]uint64{2, 0, 7, 0}, [4]uint64{6, 0, 9, overlayFlag | 2<<32})
	copies, err := Open(bytes.NewReader(image))
	if err != nil || len(copies) != 2 {
		t.Fatal(copies, err)
	}
	newer := blocksOf("173456")
	copy(newer[5*blockSize+sector:][:sector], blocksOf("9"))
	for i, want := range [][]byte{newer, blocksOf("778456")} {
		if got, err := disk.Bytes(copies[i], blockSize, 6*blockSize); err != nil || !slices.Equal(got, want) {
			t.Errorf("copy %d is misread: %v", copies[i].Number, err)
		}
	}
	if older := copies[1]; older.Differs(2*blockSize, blockSize) || !older.Differs(6*blockSize+1, 1) || !older.Differs(0, blockSize+1) {
		t.Error("the wrong blocks are said to differ")
	}
}

func FuzzOpen(f *testing.F) {
	disktest.Fuzz(f, disktest.Shadowed(blocksOf("abc"), blocksOf("abd"), blocksOf("aef")), func(t *testing.T, damaged disk.Media) {
		copies, _ := Open(damaged)
		for _, c := range copies {
			disktest.Exercise(t, c)
		}
	})
}
