package tool

import (
	"encoding/json"
	"sync"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

// The types of ledger entry about typed tools.
const (
	TypeCalled   = "tool.called"
	TypeReturned = "tool.returned"
)

// Called is the data of a TypeCalled entry.
type Called struct {
	Session   string          `json:"session"`
	Author    string          `json:"author"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Arguments that are no JSON, or are past maxLedgered, are kept as their start and their hash.
	Start  string `json:"arguments_start,omitempty"`
	SHA256 string `json:"arguments_sha256,omitempty"`
}

// Returned is the data of a TypeReturned entry.
type Returned struct {
	Records []string `json:"records,omitempty"`
	SHA256  string   `json:"result_sha256,omitempty"`
	Bytes   int      `json:"result_bytes,omitempty"`
	Error   string   `json:"error,omitempty"`
	// At is when the call ended; its entry may be written up to resultDelay later.
	At time.Time `json:"at"`

	call string
}

const (
	maxLedgered = 64 << 10
	resultDelay = time.Second
)

// journal ledgers a session's calls. A result rides with the next call's commit, so each call waits for one sync.
type journal struct {
	c               *casefile.Case
	session, author string

	mu      sync.Mutex
	waiting []Returned
	timer   *time.Timer
}

func (j *journal) called(call, name string, arguments json.RawMessage) error {
	entry := &Called{Session: j.session, Author: j.author, Tool: words.Clip(name, 100), Arguments: arguments}
	if len(arguments) > maxLedgered || len(arguments) > 0 && !json.Valid(arguments) {
		entry.Arguments = nil
		entry.Start = string(arguments[:min(len(arguments), 1000)])
		entry.SHA256 = ledger.Digest(arguments)
	}
	return j.commit(call, entry)
}

func (j *journal) returned(call string, result Returned) {
	j.mu.Lock()
	defer j.mu.Unlock()
	result.call, result.At = call, time.Now().UTC()
	j.waiting = append(j.waiting, result)
	if j.timer == nil {
		// A failure leaves the results waiting, and the next call or Close reports it.
		j.timer = time.AfterFunc(resultDelay, func() { _ = j.flush() })
	}
}

func (j *journal) flush() error { return j.commit("", nil) }

func (j *journal) commit(call string, entry *Called) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.timer != nil {
		j.timer.Stop()
		j.timer = nil
	}
	if entry == nil && len(j.waiting) == 0 {
		return nil
	}
	_, err := j.c.Commit(call, func(tx *casefile.Tx) error {
		for _, result := range j.waiting {
			tx.LogFor(result.call, TypeReturned, result)
		}
		if entry != nil {
			tx.Log(TypeCalled, entry)
		}
		return nil
	})
	if err == nil {
		j.waiting = nil
	}
	return err
}
