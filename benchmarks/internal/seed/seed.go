// Package seed grows large event logs from real ones.
package seed

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
	"unicode"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

var le = binary.LittleEndian

// Each round of a log is this much later than the one before, so no correlation spans two.
const roundLength = 30 * 24 * time.Hour

// Log is the undamaged chunks of one real log, oldest first.
type Log struct {
	Path   string
	Chunks []Chunk
	// Computers is the names that its events carry.
	Computers []string
	header    []byte
}

// Chunk knows where it keeps record numbers, times and its host's name.
type Chunk struct {
	Records    int
	bytes      []byte
	times, ids []int
	names      []spelling
	// letters is the initials of the last few words of each long value, with the bit of a copy's number that each shows.
	letters []letter
}

// spelling is one place where a chunk names its host.
type spelling struct {
	at, length int
	lower      bool
}

type letter struct{ at, bit int }

func (c Chunk) firstID() uint64 { return le.Uint64(c.bytes[24:]) }
func (c Chunk) lastID() uint64  { return le.Uint64(c.bytes[32:]) }

// ReadAll reads the logs under a folder whose file names match, and leaves out those without a sound chunk.
func ReadAll(folder string, only *regexp.Regexp) (logs []*Log, err error) {
	err = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".evtx" || !only.MatchString(filepath.Base(path)) {
			return err
		}
		log, err := Read(path)
		if err == nil && len(log.Chunks) > 0 {
			logs = append(logs, log)
		}
		return err
	})
	return logs, err
}

// Read reads a log.
func Read(path string) (*Log, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := evtx.Open(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	log := &Log{Path: path, header: content[:evtx.HeaderSize]}
	decoder := evtx.NewDecoder()
	for index := range (len(content) - evtx.HeaderSize) / evtx.ChunkSize {
		start := evtx.HeaderSize + index*evtx.ChunkSize
		c := Chunk{bytes: content[start:][:evtx.ChunkSize]}
		condition, err := decoder.Chunk(file, index, func(e *evtx.Event) error {
			const recordHeader = 24
			body := int(e.Offset) - start + recordHeader
			record := c.bytes[body:][:e.Length-recordHeader]
			created := bytes.Index(record, le.AppendUint64(nil, wintype.Ticks(e.Time())))
			id := bytes.Index(record[created+8:], le.AppendUint64(nil, e.HeaderID))
			if created < 0 || id < 0 {
				return fmt.Errorf("%s: cannot renumber the record at offset %d", path, e.Offset)
			}
			c.times, c.ids = append(c.times, body+created), append(c.ids, body+created+8+id)
			c.Records++
			c.findLetters(e, body, record)
			if name := e.Computer(); name != "" && !slices.Contains(log.Computers, name) {
				log.Computers = append(log.Computers, name)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if condition.Used && len(condition.Damage) == 0 {
			c.findHeaders()
			log.Chunks = append(log.Chunks, c)
		}
	}
	slices.SortFunc(log.Chunks, func(a, b Chunk) int { return cmp.Compare(a.firstID(), b.firstID()) })
	return log, nil
}

// findLetters leaves alone what a finding quotes, so that a copy of an attack is detected as the attack is.
func (c *Chunk) findLetters(e *evtx.Event, start int, record []byte) {
	const longValue, bits = 2 * 16, 8
	for i := range e.Len() {
		raw, _ := e.RawText(i)
		if len(raw) < longValue || raw[1] != 0 || evtx.IsSystemField(e.Name(i)) || slices.Contains(artifact.Event.Summary, e.Name(i)) {
			continue
		}
		at := bytes.Index(record, raw)
		for n, bit := len(raw)&^1-2, 0; at >= 0 && n >= 0 && bit < bits; n -= 2 {
			// A capital anywhere else would part a word in two.
			if letterAt(raw, n) != 0 && letterAt(raw, n-2) == 0 && !unicode.IsUpper(letterAt(raw, n+2)) {
				c.letters = append(c.letters, letter{start + at + n, bit})
				bit = bit + 1
			}
		}
	}
}

// letterAt gives the ASCII letter at an offset in UTF-16 text, or 0.
func letterAt(text []byte, at int) rune {
	ascii := at >= 0 && at+1 < len(text) && text[at+1] == 0
	if !ascii || text[at]|0x20 < 'a' || text[at]|0x20 > 'z' {
		return 0
	}
	return rune(text[at])
}

// findHeaders takes in the leftovers in slack too, so that they move along and stay echoes of the chunk before.
func (c *Chunk) findHeaders() {
	c.ids = append(c.ids, 8, 16, 24, 32)
	for at := 512; at+28 <= len(c.bytes); at++ {
		size := int(le.Uint32(c.bytes[at+4:]))
		if string(c.bytes[at:at+4]) == "**\x00\x00" && size >= 28 && size <= len(c.bytes)-at && int(le.Uint32(c.bytes[at+size-4:])) == size {
			c.ids, c.times = append(c.ids, at+8), append(c.times, at+16)
			at += size - 1
		}
	}
}

// DropNewest leaves out the chunk that is partly empty, which would make a byte cheaper than a byte of a large log.
func (l *Log) DropNewest() { l.Chunks = l.Chunks[:max(0, len(l.Chunks)-1)] }

// FindNames notes each place where one of the host's names stands, in any field, for Copy.Computer.
func (l *Log) FindNames(names []string) {
	for i := range l.Chunks {
		c := &l.Chunks[i]
		for _, name := range names {
			c.findSpelling(wintype.EncodeUTF16(name), false)
			c.findSpelling(bytes.ToLower(wintype.EncodeUTF16(name)), true)
		}
	}
}

func (c *Chunk) findSpelling(name []byte, lower bool) {
	for at := 0; ; at += len(name) {
		next := bytes.Index(c.bytes[at:], name)
		if next < 0 {
			return
		}
		at += next
		c.names = append(c.names, spelling{at, len(name), lower})
	}
}

// Copy says how a grown log differs from its seed.
type Copy struct {
	Chunks int
	// Numbers and Later are added to every record's number and time.
	Numbers uint64
	Later   time.Duration
	// Computer is written over the names that FindNames found, cut to their length.
	Computer string
	// Spelling, with the round, picks which initials in long values change case, so that a program that
	// remembers values meets those of each round as new ones. Zero leaves the first round as it is.
	Spelling int
}

// Grow writes a log, going round the seed's chunks as often as it takes, and gives its number of records.
func (l *Log) Grow(path string, as Copy) (records int, err error) {
	if as.Chunks > 0xffff {
		return 0, fmt.Errorf("%s would outgrow the 4 GB that a log's header can count", l.Path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return 0, err
	}
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	numbers := l.Chunks[len(l.Chunks)-1].lastID() - l.Chunks[0].firstID() + 1
	out, name := make([]byte, evtx.ChunkSize), wintype.EncodeUTF16(as.Computer)
	for i := 0; i < as.Chunks && err == nil; i++ {
		round, c := uint64(i/len(l.Chunks)), l.Chunks[i%len(l.Chunks)]
		c.shift(out, as.Numbers+round*numbers, uint64(as.Later/100)+round*uint64(roundLength/100), name, as.Spelling+int(round))
		_, err = file.WriteAt(out, evtx.HeaderSize+int64(i)*evtx.ChunkSize)
		records += c.Records
	}
	header := slices.Clone(l.header)
	le.PutUint64(header[8:], 0)
	le.PutUint64(header[16:], uint64(as.Chunks-1))
	le.PutUint64(header[24:], le.Uint64(out[32:])+1)
	le.PutUint16(header[42:], uint16(as.Chunks))
	le.PutUint32(header[120:], 0)
	le.PutUint32(header[124:], crc32.ChecksumIEEE(header[:120]))
	_, headerErr := file.WriteAt(header, 0)
	// Synced, so that writing it back does not slow the run that is timed next.
	return records, errors.Join(err, headerErr, file.Sync(), file.Close())
}

// shift copies the chunk to out with other numbers, times, names and spellings, so that no two events are copies.
func (c Chunk) shift(out []byte, ids, ticks uint64, name []byte, spelling int) {
	copy(out, c.bytes)
	add := func(n uint64, places []int) {
		for _, at := range places {
			le.PutUint64(out[at:], le.Uint64(out[at:])+n)
		}
	}
	add(ids, c.ids)
	add(ticks, c.times)
	for _, l := range c.letters {
		out[l.at] = c.bytes[l.at] ^ byte(spelling>>l.bit&1)<<5
	}
	spellings := map[bool][]byte{false: name, true: bytes.ToLower(name)}
	for _, s := range c.names {
		copy(out[s.at:s.at+s.length], spellings[s.lower])
	}
	le.PutUint32(out[52:], crc32.ChecksumIEEE(out[512:min(le.Uint32(out[48:]), evtx.ChunkSize)]))
	le.PutUint32(out[124:], crc32.Update(crc32.ChecksumIEEE(out[:120]), crc32.IEEETable, out[128:512]))
}
