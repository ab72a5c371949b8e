package casefile

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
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
	return &BlockBuilder{compressor: newCompressor(zstd.WithEncoderCRC(false)), first: noTime, last: math.MinInt64}
}

func newCompressor(options ...zstd.EOption) *zstd.Encoder {
	options = append(options, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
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
	source string
	number int
	first  int64
}

func (s Snapshot) blocksBetween(source string, from, to time.Time) (refs []blockRef, err error) {
	low, high := int64(math.MinInt64), int64(noTime)
	if !from.IsZero() {
		low, high = from.Unix(), noTime-1
	}
	if !to.IsZero() {
		high = to.Unix()
	}
	err = s.rows(`SELECT number, first FROM blocks WHERE source = ? AND last >= ? AND first <= ? ORDER BY number`, []any{source, low, high},
		func(scan scanRow) error {
			refs = append(refs, blockRef{source: source})
			return scan(&refs[len(refs)-1].number, &refs[len(refs)-1].first)
		})
	return refs, err
}

// blocksFor lists the blocks that may hold what q wants, from the earliest.
func (s Snapshot) blocksFor(sources []*Source, q Query) (refs []blockRef, err error) {
	for i := 0; i < len(sources) && err == nil; i++ {
		if !sources[i].Changed && q.Covers(sources[i]) {
			var more []blockRef
			more, err = s.blocksBetween(sources[i].ID, q.From, q.To)
			refs = append(refs, more...)
		}
	}
	slices.SortStableFunc(refs, func(a, b blockRef) int { return cmp.Compare(a.first, b.first) })
	return refs, err
}

// One record can be far larger than a block, but not this large.
const maxUnpackedBlock = 256 << 20

var decompressor = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxUnpackedBlock)) // the option is valid
	return decoder
})

// readBlock gives a block's lines, or none if wanted turns down its stored body.
func (s Snapshot) readBlock(ref blockRef, into []byte, wanted func(body []byte) bool) (lines []byte, err error) {
	lines = into[:0]
	err = s.rows(`SELECT body FROM blocks WHERE source = ? AND number = ?`, []any{ref.source, ref.number}, func(scan scanRow) (err error) {
		var body sql.RawBytes
		if err = scan(&body); err == nil && wanted(body) {
			lines, err = decompressor().DecodeAll(body, into[:0])
		}
		if err != nil {
			return fmt.Errorf("%w: block %d of source %s in %s: %w", ErrDamaged, ref.number, ref.source, StoreName, err)
		}
		return nil
	})
	return lines, err
}
