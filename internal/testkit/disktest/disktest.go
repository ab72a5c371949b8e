// Package disktest holds what the tests of the image readers share.
package disktest

import (
	"bytes"
	"slices"
	"testing"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

// Exercise reads around the first stretches of media and its end, and checks the contracts of ReadAt and NextData.
func Exercise(t testing.TB, media disk.Media) {
	t.Helper()
	p := make([]byte, 70_000)
	read := func(offset int64) {
		if n, err := media.ReadAt(p, max(offset, 0)); n < 0 || n < len(p) && err == nil {
			t.Fatalf("a read at %d gave %d bytes and no error", offset, n)
		}
	}
	for offset, i := int64(0), 0; offset < media.Size() && i < 8; i++ {
		start, end := disk.NextData(media, offset)
		if start < offset || end > media.Size() || end <= start && start != media.Size() {
			t.Fatalf("the data after %d of %d is %d to %d", offset, media.Size(), start, end)
		}
		read(start - 1)
		offset = end
	}
	read(media.Size() - 100)
}

// Fuzz damages an image that is too large to mutate whole: each input overwrites a few places
// in the sectors that hold anything.
func Fuzz(f *testing.F, image []byte, use func(t *testing.T, damaged disk.Media)) {
	const sector = 512
	var used []int
	for at := 0; at+sector <= len(image); at += sector {
		if bytes.Count(image[at:at+sector], image[at:at+1]) != sector {
			used = append(used, at)
		}
	}
	f.Add([]byte{})
	for i := range min(len(used), 64) {
		f.Add([]byte{byte(i), 0, 13, 0xff, 0xff, byte(i), 0, 40, 1, 0})
	}
	f.Fuzz(func(t *testing.T, edits []byte) {
		var undo []func()
		for ; len(edits) >= 5; edits = edits[5:] {
			at := used[(int(edits[0])|int(edits[1]>>1)<<8)%len(used)] + int(edits[1]&1)<<8 + int(edits[2])
			old := slices.Clone(image[at:min(at+2, len(image))])
			undo = append(undo, func() { copy(image[at:], old) })
			copy(image[at:], edits[3:5])
		}
		defer func() {
			for _, restore := range slices.Backward(undo) {
				restore()
			}
		}()
		use(t, bytes.NewReader(image))
	})
}
