package triage

import (
	"bufio"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// A shard is the pieces of one task, as a worker wrote them. It is called by its SHA-256, so a worker
// that was given up for dead cannot overwrite what another reported.

const typeShard = "shard.merged"

// shardPiece is a piece, with its source as the document that the case will hold.
type shardPiece struct {
	Source  string
	Number  int
	Block   *casefile.Block
	Matches *casefile.Matches
	Hosts   []string
	Parsed  []byte
}

func shardPath(shared string, task Task, sha256 string) string {
	return filepath.Join(shared, task.Case, filepath.Base(sha256)+".shard")
}

func writeShard(shared string, task Task, fill func(emit func(piece) error) error) (string, error) {
	digest, draft := sha256.New(), filepath.Join(shared, task.Case, casefile.NewCall()+".draft")
	err := durable.Stream(draft, 0o644, func(file io.Writer) error {
		buffered := bufio.NewWriterSize(io.MultiWriter(file, digest), 1<<20)
		encoder := gob.NewEncoder(buffered)
		err := fill(func(p piece) (err error) {
			out := shardPiece{Source: p.Source, Number: p.Number, Block: p.Block, Matches: p.Matches, Hosts: p.Hosts}
			if p.Parsed != nil {
				out.Parsed, err = json.Marshal(p.Parsed)
			}
			return errors.Join(err, encoder.Encode(out))
		})
		return errors.Join(err, buffered.Flush())
	})
	if err != nil {
		return "", err
	}
	name := hex.EncodeToString(digest.Sum(nil))
	return name, os.Rename(draft, shardPath(shared, task, name))
}

// mergeShard stores a shard's pieces as if they had been parsed here, and ledgers who parsed them.
func (r *run) mergeShard(path string, shard Shard, store *writer) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("the shard that %s wrote cannot be read; is the folder shared with it? %w", shard.Worker, err)
	}
	defer os.Remove(path)
	defer file.Close()
	digest := sha256.New()
	size, err := io.Copy(digest, file)
	if err != nil {
		return err
	} else if hex.EncodeToString(digest.Sum(nil)) != shard.SHA256 {
		return fmt.Errorf("%s is not the shard that %s wrote: its SHA-256 differs", path, shard.Worker)
	}
	decoder := gob.NewDecoder(bufio.NewReaderSize(io.NewSectionReader(file, 0, size), 1<<20))
	for {
		var in shardPiece
		if err := decoder.Decode(&in); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading the shard of %s: %w", shard.Worker, err)
		}
		p := piece{Source: in.Source, Number: in.Number, Block: in.Block, Matches: in.Matches, Hosts: in.Hosts}
		if in.Parsed != nil {
			p.Done, p.Shard = true, &shard
			err = json.Unmarshal(in.Parsed, &p.Parsed)
		}
		if err == nil {
			err = store.add(p)
		}
		if err != nil {
			return err
		}
	}
}

// logShards says, in the commit that stores sources, which worker parsed each.
func logShards(tx *casefile.Tx, pieces []piece) {
	var shards []*Shard
	sources := map[*Shard][]string{}
	for _, p := range pieces {
		if p.Shard == nil {
			continue
		}
		sources[p.Shard] = append(sources[p.Shard], p.Source)
		if len(sources[p.Shard]) == 1 {
			shards = append(shards, p.Shard)
		}
	}
	for _, shard := range shards {
		tx.Log(typeShard, map[string]any{"worker": shard.Worker, "sha256": shard.SHA256, "sources": sources[shard]})
	}
}
