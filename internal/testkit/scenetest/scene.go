// Package scenetest writes the evidence that a scene leaves on some hosts, and lets a test name each record of it.
// Ids are given out in order and can be set, so that a scene can use one again.
package scenetest

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

// Start is the midnight from which a scene's times count.
var Start = time.Date(2025, 3, 3, 0, 0, 0, 0, time.UTC)

// Scene is some hosts. What is done on them happens at Now, which may be set back: logs are put in order when they are written.
type Scene struct {
	Now time.Time
	// Sysmon is set if Windows hosts run it beside their Security auditing.
	Sysmon bool
	// Forwarded is set if their events are written to one collector's log, in place of their own.
	Forwarded bool

	hosts []*Host
	files map[string][]byte
}

// New makes an empty scene, at nine in the morning.
func New(sysmon bool) *Scene {
	return &Scene{Now: Start.Add(9 * time.Hour), Sysmon: sysmon, files: map[string][]byte{}}
}

// At moves to a time after Start.
func (s *Scene) At(d time.Duration) { s.Now = Start.Add(d) }

// Wait lets time pass.
func (s *Scene) Wait(d time.Duration) { s.Now = s.Now.Add(d) }

func (s *Scene) tick() time.Time {
	s.Wait(10 * time.Millisecond)
	return s.Now
}

// Append adds to a file of the evidence, whose path starts with its host's name.
func (s *Scene) Append(path string, content []byte) {
	s.files[path] = append(s.files[path], content...)
}

// Entry is one event of a Windows log.
type Entry struct {
	evtx.Draft
	omitted bool
}

// Trail is the entries that one act left, in the logs that record it.
type Trail []*Entry

// Omit leaves the entries out of the evidence.
func (t Trail) Omit() {
	for _, e := range t {
		e.omitted = true
	}
}

// Key names the entry as KeyOf does its record, once the scene has been written.
func (e *Entry) Key() string { return fmt.Sprint(e.Computer, " ", e.Channel, " ", e.RecordID) }

// KeyOf is equal for a record and the Entry that it was written from.
func KeyOf(r *record.Record) string {
	channel, _ := artifact.LogOf(r)
	number, _ := artifact.EventNumber(r)
	return fmt.Sprint(r.Get("Computer"), " ", channel, " ", number)
}

// Write puts the evidence in a new folder, with a folder for each host.
func (s *Scene) Write(t testing.TB) (folder string) {
	t.Helper()
	folder = t.TempDir()
	if err := s.WriteInto(folder); err != nil {
		t.Fatal(err)
	}
	return folder
}

// WriteInto is Write for a folder that is given.
func (s *Scene) WriteInto(folder string) error {
	files := maps.Clone(s.files)
	for path, drafts := range s.logs() {
		var log bytes.Buffer
		if err := evtx.Write(&log, drafts); err != nil {
			return err
		}
		files[path] = log.Bytes()
	}
	for path, content := range files {
		path = filepath.Join(folder, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// logs gives the events of each of the scene's Windows logs, by its path.
func (s *Scene) logs() map[string][]evtx.Draft {
	const collected = "ForwardedEvents.evtx"
	logs := map[string][]evtx.Draft{}
	for _, h := range s.hosts {
		own := h.logs()
		for _, channel := range slices.Sorted(maps.Keys(own)) {
			path := h.Name + "/C/Windows/System32/winevt/Logs/" + strings.ReplaceAll(channel, "/", "%4") + ".evtx"
			if s.Forwarded {
				path = collected
			}
			logs[path] = append(logs[path], own[channel]...)
		}
	}
	slices.SortStableFunc(logs[collected], func(a, b evtx.Draft) int { return a.Time.Compare(b.Time) })
	return logs
}

// logs numbers a host's entries in order of time, and parts them by channel.
func (h *Host) logs() map[string][]evtx.Draft {
	logs := map[string][]evtx.Draft{}
	slices.SortStableFunc(h.entries, func(a, b *Entry) int { return a.Time.Compare(b.Time) })
	for _, e := range h.entries {
		e.RecordID = 0
		if !e.omitted {
			e.RecordID = uint64(len(logs[e.Channel]) + 1)
			logs[e.Channel] = append(logs[e.Channel], e.Draft)
		}
	}
	return logs
}
