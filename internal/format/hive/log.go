package hive

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

// MaxLogSize bounds a transaction log, which is held in memory.
const MaxLogSize = 512 << 20

const entryHeaderSize = 40

// Log is a transaction log: a hive's .LOG, .LOG1 or .LOG2 file.
type Log struct {
	Name string
	File File
}

type openLog struct {
	name   string
	header Header
	body   []byte // what follows the base block
}

func (h *Hive) logFault(name string, err error) {
	h.LogFaults = append(h.LogFaults, fmt.Errorf("%s: %w", name, err))
}

// replay follows the order in which Windows recovers a hive.
func (h *Hive) replay(logs []Log) {
	var incremental, whole []openLog
	for _, log := range logs {
		content, err := readLog(log.File)
		if err != nil {
			h.damaged(nil, fmt.Errorf("its transaction log %s: %w", log.Name, err))
			continue
		}
		opened, err := parseLog(log.Name, content)
		switch {
		case err != nil:
			h.logFault(log.Name, err)
		case opened.body == nil:
		case h.Header.intact && opened.header.root != h.Header.root:
			h.logFault(log.Name, errors.New("it belongs to another hive"))
		case opened.header.fileType == 6:
			incremental = append(incremental, opened)
		default:
			whole = append(whole, opened)
		}
	}
	if len(incremental) > 0 {
		h.replayEntries(incremental)
		return
	}
	// Each log of the old format holds every page that is dirty, so the newest sound one is enough.
	slices.SortStableFunc(whole, func(a, b openLog) int { return b.header.Written.Compare(a.header.Written) })
	for _, log := range whole {
		if h.Header.intact && log.header.Written.Before(h.Header.Written) {
			continue
		}
		if err := h.applyDirtyVector(log); err != nil {
			h.logFault(log.name, err)
			continue
		}
		h.Header, h.Replayed = log.header, []string{log.name}
		return
	}
}

func readLog(file File) ([]byte, error) {
	if file.Size() > MaxLogSize {
		return nil, fmt.Errorf("it is larger than the limit of %d bytes", MaxLogSize)
	}
	content := make([]byte, file.Size())
	return content, readFull(file, content, 0)
}

// parseLog gives no body for the empty or blank log that Windows ordinarily leaves.
func parseLog(name string, content []byte) (openLog, error) {
	if !slices.ContainsFunc(content[:min(len(content), sectorSize)], func(b byte) bool { return b != 0 }) {
		return openLog{}, nil
	}
	header, found := ParseHeader(content)
	if !found || !header.IsLog() || header.dirty() {
		return openLog{}, errors.New("it does not start with a sound transaction log header")
	}
	return openLog{name, header, content[sectorSize:]}, nil
}

// replayEntries applies logs of the format that came with Windows 8.1: numbered entries, which may
// run on from one log into the other.
func (h *Hive) replayEntries(logs []openLog) {
	slices.SortStableFunc(logs, func(a, b openLog) int { return cmp.Compare(a.header.begun, b.header.begun) })
	if !h.Header.intact {
		logs = logs[len(logs)-1:]
		h.Header = logs[0].header
	}
	next := h.Header.finished
	for _, log := range logs {
		first := log.header.begun
		if first < next {
			continue // the hive already holds these entries
		}
		if len(h.Replayed) > 0 && first != next {
			h.logFault(log.name, fmt.Errorf("it starts at entry %d, and entry %d is missing", first, next))
			return
		}
		sequence := first
		// Entries of an earlier use of the file follow the current ones; their numbers tell them apart.
		for b := log.body; len(b) >= entryHeaderSize && string(b[:4]) == "HvLE" && le.Uint32(b[12:]) == sequence; sequence++ {
			size, err := h.applyEntry(b)
			if err != nil {
				h.logFault(log.name, fmt.Errorf("entry %d %w", sequence, err))
				break
			}
			b = b[size:]
		}
		if sequence != first {
			h.Replayed = append(h.Replayed, log.name)
			next = sequence
		}
	}
}

// applyEntry applies all of the entry that starts b, or none of it.
func (h *Hive) applyEntry(b []byte) (size int64, err error) {
	size = int64(le.Uint32(b[4:]))
	binsSize, count := le.Uint32(b[16:]), int64(le.Uint32(b[20:]))
	if size > int64(len(b)) || entryHeaderSize+8*count > size {
		return 0, errors.New("is cut short")
	}
	if marvin(b[:32]) != le.Uint64(b[32:]) || marvin(b[entryHeaderSize:size]) != le.Uint64(b[24:]) {
		return 0, errors.New("does not match its hash")
	}
	runs, data := b[entryHeaderSize:entryHeaderSize+8*count], b[entryHeaderSize+8*count:size]
	pages := map[uint32][]byte{}
	for ; len(runs) > 0; runs = runs[8:] {
		offset, length := int64(le.Uint32(runs)), int64(le.Uint32(runs[4:]))
		if offset%pageSize != 0 || length%pageSize != 0 || length > int64(len(data)) || offset+length > int64(binsSize) {
			return 0, errors.New("lists pages that it does not hold")
		}
		for end := offset + length; offset < end; offset, data = offset+pageSize, data[pageSize:] {
			pages[uint32(offset/pageSize)] = data[:pageSize]
		}
	}
	for number, page := range pages {
		h.pages[number] = page
	}
	h.Header.binsSize = binsSize
	return size, nil
}

// applyDirtyVector applies a log of the old format: a bit for each sector, then the sectors whose bit is set.
func (h *Hive) applyDirtyVector(log openLog) error {
	end := 4 + int(log.header.binsSize/pageSize)
	start := (end + sectorSize - 1) / sectorSize * sectorSize
	if len(log.body) < start || string(log.body[:4]) != "DIRT" {
		return errors.New("it has no list of changed sectors")
	}
	data, pages := log.body[start:], map[uint32][]byte{}
	for number, sectors := range log.body[4:end] {
		if sectors == 0 {
			continue
		}
		if len(data) < bits.OnesCount8(sectors)*sectorSize {
			return errors.New("it is cut short")
		}
		old, err := h.page(uint32(number))
		if err != nil {
			return err
		}
		if len(old) < pageSize && sectors != 0xff {
			return errors.New("it changes part of a page that the hive lacks")
		}
		page := make([]byte, pageSize)
		copy(page, old)
		for sector := range 8 {
			if sectors&(1<<sector) != 0 {
				data = data[copy(page[sector*sectorSize:], data[:sectorSize]):]
			}
		}
		pages[uint32(number)] = page
	}
	for number, page := range pages {
		h.pages[number] = page
	}
	return nil
}

// marvin is the Marvin32 hash, with the seed that logs use, of data whose length is a multiple of four.
func marvin(b []byte) uint64 {
	low, high := uint32(0x7a4e55c5), uint32(0x82ef4d88)
	mix := func(word uint32) {
		low += word
		high ^= low
		low = bits.RotateLeft32(low, 20) + high
		high = bits.RotateLeft32(high, 9) ^ low
		low = bits.RotateLeft32(low, 27) + high
		high = bits.RotateLeft32(high, 19)
	}
	for ; len(b) >= 4; b = b[4:] {
		mix(le.Uint32(b))
	}
	mix(0x80)
	mix(0)
	return uint64(high)<<32 | uint64(low)
}
