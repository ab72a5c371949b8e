package casefile

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"fmt"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// IndexName is the folder of the search index. That is derived from the store, nothing vouches for it, and it can be deleted.
const IndexName = "index"

// IndexSeal gives the cipher with which this user's index of the case is sealed, and a name for that user. A case may come
// from the other side of a dispute, and an index that anyone else made could hide records. A user who can have no key gets no name.
func (c *Case) IndexSeal() (seal cipher.AEAD, owner string, err error) {
	seed := []byte(rand.Text())
	key, noKey := c.key()
	if noKey == nil {
		seed = key.Seed()
	}
	secret, err := hkdf.Key(sha256.New, seed, []byte(c.ID), "daubert index", 36)
	if err != nil {
		return nil, "", err
	}
	block, err := aes.NewCipher(secret[:32])
	if err != nil {
		return nil, "", err
	}
	if noKey == nil {
		owner = fmt.Sprintf("%x", secret[32:])
	}
	seal, err = cipher.NewGCMWithRandomNonce(block)
	return seal, owner, err
}

// BlockCounts gives the number of blocks that each source has.
func (s Snapshot) BlockCounts() (map[string]int, error) {
	counts := map[string]int{}
	return counts, s.rows(`SELECT source, count(*) FROM blocks GROUP BY source`, nil, func(scan scanRow) error {
		var source string
		var count int
		err := scan(&source, &count)
		counts[source] = count
		return err
	})
}

// EachInBlock visits a block's records in their order. Each is valid only during the visit, and has no Offset or Length.
func (s Snapshot) EachInBlock(source *Source, number int, visit func(*record.Record)) error {
	return s.useBlock(blockRef{source: source.ID, number: number}, wish{}, func(b *blockReader) error {
		for line := range bytes.Lines(b.lines) {
			r, err := b.decoder.Decode(line)
			if err != nil {
				return damagedRecord(err)
			}
			r.Source = &source.Source.Source
			visit(r)
		}
		return nil
	})
}

// RecordsAt gives the records that have these places in a block, counted from 0.
func (s Snapshot) RecordsAt(source string, number int, places []int) (found []*record.Record, err error) {
	err = s.useBlock(blockRef{source: source, number: number}, wish{}, func(b *blockReader) error {
		lines := bytes.SplitAfter(b.lines, []byte{'\n'})
		for _, place := range places {
			r, err := b.decode(lines[min(place, len(lines)-1)])
			if err != nil {
				return err
			}
			found = append(found, r)
		}
		return nil
	})
	if err == nil && len(found) < len(places) {
		err = fmt.Errorf("%w: block %d of source %s is missing from %s", ErrDamaged, number, source, StoreName)
	}
	return found, err
}
