package disk

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
)

var inflaters sync.Pool

// Inflate fills p from the zlib stream at the start of packed, and checks the stream's checksum.
func Inflate(p, packed []byte) (err error) {
	inflater, ok := inflaters.Get().(io.ReadCloser)
	if ok {
		err = inflater.(zlib.Resetter).Reset(bytes.NewReader(packed), nil)
	} else {
		inflater, err = zlib.NewReader(bytes.NewReader(packed))
	}
	if err != nil {
		return err
	}
	defer inflaters.Put(inflater)
	for done := 0; done < len(p); {
		n, err := inflater.Read(p[done:])
		done += n
		switch {
		case errors.Is(err, io.EOF) && done == len(p):
			return nil
		case errors.Is(err, io.EOF):
			return io.ErrUnexpectedEOF
		case err != nil:
			return err
		}
	}
	// The checksum comes last, and an image's last block may be padded.
	if _, err = io.CopyN(io.Discard, inflater, maxPadding); errors.Is(err, io.EOF) {
		return nil
	}
	return errors.Join(errors.New("the compressed data does not end where it should"), err)
}

const maxPadding = 64 << 20
