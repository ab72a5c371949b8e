package disk

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestMapAgreesWithAFlatCopy(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	source := make([]byte, 200)
	for i := range source {
		source[i] = byte(i + 1)
	}
	for range 500 {
		var flat []byte
		var extents []Extent
		for range random.IntN(6) {
			flat = append(flat, make([]byte, random.IntN(2)*random.IntN(20))...)
			offset, length := random.Int64N(100), 1+random.Int64N(30)
			extents = append(extents, Extent{int64(len(flat)), length, bytes.NewReader(source), offset})
			flat = append(flat, source[offset:offset+length]...)
		}
		flat = append(flat, make([]byte, 1+random.IntN(9))...)
		skip := random.Int64N(int64(len(flat)))
		media, flat := Section(NewMap(int64(len(flat)), extents), skip, int64(len(flat))-skip), flat[skip:]

		offset, p := random.IntN(len(flat)), bytes.Repeat([]byte{0xff}, random.IntN(60))
		if n, _ := media.ReadAt(p, int64(offset)); !bytes.Equal(p[:n], flat[offset:min(offset+len(p), len(flat))]) {
			t.Fatalf("%v read at %d as %v", flat, offset, p[:n])
		}
		wantStart := len(flat) - len(bytes.TrimLeft(flat[offset:], "\x00"))
		wantEnd := wantStart + max(0, bytes.IndexByte(flat[wantStart:], 0))
		if start, end := media.NextData(int64(offset)); start != int64(wantStart) || end != int64(wantEnd) {
			t.Fatalf("%v has data after %d from %d to %d", flat, offset, start, end)
		}
	}
}

func TestACutOffSourceIsNeitherZerosNorAHole(t *testing.T) {
	media := Section(bytes.NewReader(make([]byte, 10)), 0, 20)
	if _, err := Bytes(media, 5, 10); err == nil {
		t.Error("the read succeeded")
	}
	if start, end := media.NextData(15); start != 15 || end != 20 {
		t.Errorf("data from %d to %d", start, end)
	}
}
