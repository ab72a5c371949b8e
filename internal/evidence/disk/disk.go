// Package disk holds what the readers of images, partitions and file systems share.
package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// MaxSize bounds every size and offset that an image states, so that sums of them cannot overflow.
const MaxSize = 1 << 50

// Media is a disk, a volume or a stream. ReadAt may be called from several goroutines at once.
type Media interface {
	io.ReaderAt
	Size() int64
}

// Sparse is media with holes, which read as zeros.
type Sparse interface {
	// NextData gives the first stretch of stored bytes at or after offset; start is the size if there is none.
	NextData(offset int64) (start, end int64)
}

// NextData asks media for its next stored stretch. Media without holes is one stretch.
func NextData(media Media, offset int64) (start, end int64) {
	if sparse, ok := media.(Sparse); ok {
		return sparse.NextData(offset)
	}
	return min(offset, media.Size()), media.Size()
}

// Image is the media inside a container.
type Image struct {
	Media
	// Faults lists what is wrong with an image that can still be read in part.
	Faults []error
}

// Beside opens another file of a container, by its name from the folder of the first.
// Its error is fs.ErrNotExist if there is none.
type Beside func(name string) (Media, error)

// Fault is an error that comes with advice.
type Fault struct{ Cause, Hint string }

func (f *Fault) Error() string { return f.Cause }

// Faultf makes a Fault with the given hint.
func Faultf(hint, format string, values ...any) error {
	return &Fault{Cause: fmt.Sprintf(format, values...), Hint: hint}
}

// Damaged makes the Fault for a structure that makes no sense.
func Damaged(format string, values ...any) error {
	return Faultf("compare its hash with the original's, and copy or acquire it again", format, values...)
}

// ConvertHint is the advice for a virtual disk that is not supported.
const ConvertHint = "convert it with qemu-img convert -O raw"

// ErrDifferencing is the error for a disk that stores only its changes to another.
var ErrDifferencing error = &Fault{
	Cause: "a differencing disk (a snapshot), which holds only the changes to its parent",
	Hint:  "merge a copy of the chain into one image, with qemu-img convert or Hyper-V's Merge-VHD",
}

// Fill reads exactly len(p) bytes.
func Fill(media io.ReaderAt, p []byte, offset int64) error {
	if offset < 0 {
		return Damaged("an offset is out of range")
	}
	n, err := media.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return cutShort(offset + int64(n))
	}
	return err
}

// Bytes reads exactly length bytes into a new slice.
func Bytes(media Media, offset, length int64) ([]byte, error) {
	if length < 0 || length > media.Size() {
		return nil, cutShort(media.Size())
	}
	p := make([]byte, length)
	return p, Fill(media, p, offset)
}

func cutShort(offset int64) error {
	return Damaged("cut short: there is no data at byte %d", offset)
}

// Clip shortens p to what media of this size holds at offset, and gives the error that ReadAt owes for it.
func Clip(p []byte, offset, size int64) ([]byte, error) {
	switch {
	case offset < 0:
		return nil, errors.New("negative offset")
	case offset >= size:
		return nil, io.EOF
	case int64(len(p)) > size-offset:
		return p[:size-offset], io.EOF
	}
	return p, nil
}

// ReadUnits is ReadAt for media of this size that is stored in units. No part that read is given spans two.
func ReadUnits(p []byte, offset, size, unit int64, read func(part []byte, offset int64) error) (int, error) {
	p, atEnd := Clip(p, offset, size)
	for done := 0; done < len(p); {
		at := offset + int64(done)
		part := p[done:][:min(int64(len(p)-done), unit-at%unit)]
		if err := read(part, at); err != nil {
			return done, err
		}
		done += len(part)
	}
	return len(p), atEnd
}

// IsZero reports whether p holds nothing but zeros.
func IsZero(p []byte) bool { return len(p) == 0 || p[0] == 0 && bytes.Equal(p[1:], p[:len(p)-1]) }

// Missing stands in for a part of an image that is not there: every read fails, so that it never passes for zeros.
type Missing struct{ Err error }

// ReadAt fails.
func (m Missing) ReadAt([]byte, int64) (int, error) { return 0, m.Err }

// Size is as large as any part can be.
func (m Missing) Size() int64 { return MaxSize }
