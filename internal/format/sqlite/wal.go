package sqlite

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
)

// readLog finds the pages that SQLite itself would take from the log: those of whole transactions,
// up to the first frame that is left over from before a checkpoint or was torn.
func (db *Database) readLog() error {
	const logHeader, frameHeader, magic = 32, 24, 0x377f0682
	if db.wal.Size() <= logHeader {
		return nil
	}
	header, err := read(db.wal, 0, logHeader)
	if err != nil || len(bytes.Trim(header, "\x00")) == 0 {
		return err
	}
	sum := checksum{order: binary.LittleEndian}
	if header[3]&1 != 0 {
		sum.order = be
	}
	sum.add(header[:24])
	if be.Uint32(header)&^1 != magic || int(be.Uint32(header[8:])) != db.pageSize || !sum.equals(header[24:]) {
		db.damaged(errors.New("its write-ahead log has a damaged header, or is another database's, and was not applied"))
		return nil
	}
	db.logged = map[uint32]int64{}
	pending := map[uint32]int64{}
	frameSize := int64(frameHeader + db.pageSize)
	for at := int64(logHeader); at+frameSize <= db.wal.Size(); at += frameSize {
		frame, err := read(db.wal, at, int(frameSize))
		if err != nil {
			return err
		}
		if !bytes.Equal(frame[8:16], header[16:24]) || be.Uint32(frame) == 0 {
			break
		}
		sum.add(frame[:8])
		sum.add(frame[frameHeader:])
		if !sum.equals(frame[16:]) {
			break
		}
		pending[be.Uint32(frame)] = at + frameHeader
		if commits := be.Uint32(frame[4:]) != 0; commits {
			maps.Copy(db.logged, pending)
			clear(pending)
		}
	}
	return nil
}

type checksum struct {
	order         binary.ByteOrder
	first, second uint32
}

func (c *checksum) add(b []byte) {
	for ; len(b) >= 8; b = b[8:] {
		c.first += c.order.Uint32(b) + c.second
		c.second += c.order.Uint32(b[4:]) + c.first
	}
}

func (c *checksum) equals(stored []byte) bool {
	return c.first == be.Uint32(stored) && c.second == be.Uint32(stored[4:])
}
