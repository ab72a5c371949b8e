package casefile

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Records are kept as blocks of JSON lines, each a filter and one Zstandard frame. They serve searches only:
// no claim is ever checked against them.

// blockSize is how much JSON goes into a block: enough to compress well, little enough to page quickly.
const blockSize = 512 << 10

// Block is a run of one source's records.
type Block struct {
	// First and Last bound the records' times, in Unix seconds. Both are noTime if no record has one.
	First, Last int64
	Body        []byte
}

const noTime = math.MaxInt64

// BlockBuilder gathers records into blocks, on one goroutine.
type BlockBuilder struct {
	encoder     record.Encoder
	compressor  *zstd.Encoder
	lines       []byte
	packed      []byte
	grams       gramTable
	first, last int64
}

// NewBlockBuilder makes a BlockBuilder.
func NewBlockBuilder() *BlockBuilder {
	// Huffman coding of what does not repeat would take a third of the time, and save an eighth of the room.
	compressor := newCompressor(zstd.WithEncoderCRC(false), zstd.WithNoEntropyCompression(true))
	return &BlockBuilder{compressor: compressor, first: noTime, last: math.MinInt64}
}

func newCompressor(options ...zstd.EOption) *zstd.Encoder {
	options = append(options, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(2*blockSize))
	compressor, _ := zstd.NewWriter(nil, options...) // the options are valid
	return compressor
}

// Add adds a record, and reports whether the block is full.
func (b *BlockBuilder) Add(r *record.Record) bool {
	b.lines = append(b.encoder.Append(b.lines, r), '\n')
	if record.Plausible(r.Time) {
		b.first, b.last = min(b.first, r.Time.Unix()), max(b.last, r.Time.Unix())
	}
	return len(b.lines) >= blockSize
}

// Flush gives the block and starts another.
func (b *BlockBuilder) Flush() Block {
	b.packed = b.compressor.EncodeAll(b.lines, b.grams.appendFilter(b.packed[:0], b.lines))
	block := Block{b.first, max(b.first, b.last), append([]byte(nil), b.packed...)}
	b.lines, b.first, b.last = b.lines[:0], noTime, math.MinInt64
	return block
}

// BlockDigest is the hash by which a source's document vouches for its blocks.
type BlockDigest struct{ hash.Hash }

// NewBlockDigest makes a BlockDigest.
func NewBlockDigest() BlockDigest { return BlockDigest{sha256.New()} }

// Add takes the source's next block.
func (d BlockDigest) Add(number int, b Block) {
	fmt.Fprintf(d, "%d %d %d %d\n", number, b.First, b.Last, len(b.Body))
	d.Write(b.Body)
}

func (d BlockDigest) String() string { return hex.EncodeToString(d.Sum(nil)) }

// PutBlock stores a source's block. Block 0 first clears what an interrupted run left of that source.
func (tx *Tx) PutBlock(source string, number int, b Block) {
	if number == 0 {
		tx.exec(`DELETE FROM blocks WHERE source = ?`, source)
	}
	tx.exec(`INSERT INTO blocks (source, number, first, last, body) VALUES (?, ?, ?, ?, ?)`, source, number, b.First, b.Last, b.Body)
}

// BlocksDigest hashes a source's blocks as they are stored now.
func (s Snapshot) BlocksDigest(source string) (string, error) {
	digest := NewBlockDigest()
	err := s.rows(`SELECT number, first, last, body FROM blocks WHERE source = ? ORDER BY number`, []any{source}, func(scan scanRow) error {
		var number int
		var b Block
		err := scan(&number, &b.First, &b.Last, &b.Body)
		digest.Add(number, b)
		return err
	})
	return digest.String(), err
}

// blockRef is a block that has not been read yet.
type blockRef struct {
	source      string
	number      int
	first, last int64
	// digest is that of the source's blocks. Only a block that has one is kept for the next search.
	digest string
	// shared is set in a collector's log, whose blocks each hold many hosts.
	shared *sharedLog
}

// period bounds the times of a dated block's records.
func (ref blockRef) period() (first, last time.Time) {
	return time.Unix(ref.first, 0), time.Unix(ref.last, int64(time.Second-1))
}

func (ref blockRef) damaged(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: block %d of source %s in %s: %w", ErrDamaged, ref.number, ref.source, StoreName, cause)
}

func (s Snapshot) listBlocks(source string) (refs []blockRef, err error) {
	err = s.rows(`SELECT number, first, last FROM blocks WHERE source = ? ORDER BY number`, []any{source}, func(scan scanRow) error {
		ref := blockRef{source: source}
		err := scan(&ref.number, &ref.first, &ref.last)
		refs = append(refs, ref)
		return err
	})
	return refs, err
}

// blocksFor lists the blocks that may hold what q wants, from the earliest.
func (s Snapshot) blocksFor(sources []*Source, q Query) (refs []blockRef, err error) {
	for _, source := range sources {
		if source.Changed || !q.Covers(source) {
			continue
		}
		all, err := s.blocksOf(source)
		if err != nil {
			return nil, err
		}
		for _, ref := range all {
			inPeriod := !q.hasPeriod() || ref.first != noTime && q.overlaps(ref.period())
			// What Most lets through depends on the rounds, so it must not on which blocks have been parted.
			if inPeriod && (q.Most > 0 || !ref.lacks(q.Host)) {
				refs = append(refs, ref)
			}
		}
	}
	slices.SortStableFunc(refs, func(a, b blockRef) int { return cmp.Compare(a.first, b.first) })
	return refs, nil
}

// One record can be far larger than a block, but not this large.
const maxUnpackedBlock = 256 << 20

var decompressor = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxUnpackedBlock)) // the option is valid
	return decoder
})

// readBlock gives a block's lines, or none if wanted turns down its stored body.
func (s Snapshot) readBlock(ref blockRef, into []byte, wanted func(body []byte) bool) (lines []byte, err error) {
	body, err := s.bodyOf(ref)
	if err != nil || len(body) == 0 || !wanted(body) {
		return into[:0], err
	}
	lines, err = decompressor().DecodeAll(body, into[:0])
	return lines, ref.damaged(err)
}
