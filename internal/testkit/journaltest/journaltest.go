// Package journaltest writes systemd journals in compact mode, without the indexes that only journalctl needs.
package journaltest

import (
	"encoding/binary"
	"time"

	"github.com/dchest/siphash"
)

// Writer builds one file. The zero value is ready.
type Writer struct {
	// Pack, if set, compresses each field and gives the flag that says how.
	Pack func(field []byte) (flag byte, packed []byte)

	file    []byte
	tail    int
	entries uint64
}

const headerSize = 272

var le = binary.LittleEndian

func (w *Writer) object(kind, flag byte, body []byte) (at int) {
	if w.file == nil {
		w.file = make([]byte, headerSize)
	}
	w.tail = len(w.file)
	w.file = le.AppendUint64(append(w.file, kind, flag, 0, 0, 0, 0, 0, 0), uint64(16+len(body)))
	w.file = append(append(w.file, body...), make([]byte, -len(body)&7)...)
	return w.tail
}

// Add writes an entry, whose fields are each NAME=value.
func (w *Writer) Add(at time.Time, fields ...string) {
	w.entries++
	entry := append(le.AppendUint64(le.AppendUint64(nil, w.entries), uint64(at.UnixMicro())), make([]byte, 32)...)
	for _, field := range fields {
		flag, payload := byte(0), []byte(field)
		data := append(le.AppendUint64(nil, siphash.Hash(0, 0, payload)), make([]byte, 48)...)
		if w.Pack != nil {
			flag, payload = w.Pack(payload)
		}
		entry = le.AppendUint32(entry, uint32(w.object(1, flag, append(data, payload...))))
	}
	w.object(3, 0, entry)
}

// Bytes gives the file, which must have an entry.
func (w *Writer) Bytes() []byte {
	const allFeatures = 31
	copy(w.file, "LPKSHHRH")
	le.PutUint32(w.file[12:], allFeatures)
	le.PutUint64(w.file[88:], headerSize)
	le.PutUint64(w.file[136:], uint64(w.tail))
	le.PutUint64(w.file[152:], w.entries)
	return w.file
}
