package unpack

import (
	"bytes"
	"compress/flate"
	"io"
	"testing"
)

// Up to a match of 258 bytes, Deflate64 is deflate.
func FuzzDeflate64AgreesWithDeflate(f *testing.F) {
	f.Add([]byte("one two three one two three, one two"), uint8(6))
	f.Add([]byte("stored"), uint8(0))
	f.Add([]byte{}, uint8(1))
	f.Fuzz(func(t *testing.T, plain []byte, level uint8) {
		plain = plain[:min(len(plain), 257)]
		var packed bytes.Buffer
		w, _ := flate.NewWriter(&packed, int(level%10))
		_, _ = w.Write(plain)
		_ = w.Close()
		for cut, wantErr := range []bool{false, true} {
			r, _ := Deflate64(bytes.NewReader(packed.Bytes()[:packed.Len()-cut]))
			if got, err := io.ReadAll(r); (err != nil) != wantErr || !bytes.HasPrefix(plain, got) || err == nil && len(got) != len(plain) {
				t.Fatalf("cut by %d: got %q, %v", cut, got, err)
			}
		}
	})
}

func FuzzDecoders(f *testing.F) {
	f.Add([]byte("\x4b\x1c\xed\xff\x07\x00"))
	f.Add([]byte("\x5d\x00\x00\x01\x00\x00\x30\xc1\xfb\xff\xff\xff\xe0\x00\x00\x00"))
	f.Add([]byte("\x06\x00\x00\x01\x00\x00\x61\x02\xb0"))
	f.Fuzz(func(t *testing.T, packed []byte) {
		const size = 1 << 18
		check := func(plain io.Reader, err error) {
			if err != nil {
				return
			}
			if n, err := io.ReadFull(plain, make([]byte, size)); n < size && err == nil {
				t.Fatal("a short read gave no error")
			}
		}
		check(Deflate64(bytes.NewReader(packed)))
		if len(packed) > 5 && packed[4] == 0 {
			check(LZMA(bytes.NewReader(packed[5:]), packed[:5], size))
			check(LZMA2(bytes.NewReader(packed[1:]), packed[:1], size))
			check(PPMd(bytes.NewReader(packed[5:]), packed[:5], size))
		}
	})
}

// A literal, then one match of the greatest length, in the fixed code.
func TestDeflate64HasLongMatches(t *testing.T) {
	r, _ := Deflate64(bytes.NewReader([]byte("\x4b\x1c\xfd\xff\x07\x00")))
	if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, bytes.Repeat([]byte("a"), 1+65538)) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}
