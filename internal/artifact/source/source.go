// Package source joins evidence to artifacts: it finds the files that can be parsed, credits each
// to its host, parses them on all cores, and reads single records back for a citation.
package source

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// Source is one recognised file: all that is needed to open it again and get the same records.
type Source struct {
	record.Source
	Artifact string `json:"artifact"`
	Version  int    `json:"version"`
	Size     int64  `json:"size"`

	// Root names the evidence folder, Collection the place in it, and Inner the path from there.
	Root       string      `json:"root"`
	Collection string      `json:"collection"`
	Inner      string      `json:"inner"`
	Address    []string    `json:"address"`
	Companions []Companion `json:"companions,omitempty"`
	// Volume is set when the file is from one host's disk, and Deleted when it had been deleted there.
	Volume  bool `json:"volume,omitempty"`
	Deleted bool `json:"deleted,omitempty"`
	// Newer is set for a file in a shadow copy, if there is a later version of it.
	Newer *Newer `json:"newer,omitempty"`

	// Changed is set when the file was written to while it was read. None of its records count.
	Changed bool `json:"changed,omitempty"`

	// Output, if set, is the stored output that holds this source's bytes: what a tool made of the file at Address.
	Output string `json:"output,omitempty"`

	// Modified is kept for a parser that needs it, so that a record reads the same from a later copy of the file.
	Modified time.Time `json:"modified,omitzero"`
	// Locale is kept for the same reason.
	Locale artifact.Locale `json:"locale,omitzero"`
	// Clock is kept for an export whose times are local.
	Clock *artifact.Clock `json:"clock,omitempty"`

	// Host is credited with records that name no host. Aliases maps the names in records, in lower
	// case, to their host; any other name is a host of its own.
	Host    string            `json:"host"`
	Aliases map[string]string `json:"aliases,omitempty"`

	names artifact.HostNames // only while it is discovered
}

// Place is where the source lies in its root, for people.
func (s *Source) Place() string {
	if s.Volume {
		return path.Join(s.Collection, s.Path)
	}
	return s.Path
}

// Reads reports whether the source, or a companion, lies in this file of its root.
func (s *Source) Reads(item string) bool {
	return len(s.Address) > 0 && s.Address[0] == item ||
		slices.ContainsFunc(s.Companions, func(c Companion) bool { return c.Address[0] == item })
}

// ErrWrittenTo is why a source is Changed.
var ErrWrittenTo = errors.New("it was written to during the run, so nothing in it counts")

// Companion is a file that is read along with a source.
type Companion struct {
	Key     string   `json:"key"` // as the artifact asked for it
	Address []string `json:"address"`
	SHA256  string   `json:"sha256"`
}

// Files opens evidence by the name of its root.
type Files struct {
	Opener *evidence.Opener
	// Base tells where a root lies now.
	Base func(root string) (string, error)
	// Output opens what a command printed, in a case.
	Output func(id string) (evidence.Reader, error)
}

// Open is a source that is ready to parse.
type Open struct {
	*Source
	Parser  *artifact.Artifact
	Input   *artifact.Input
	readers []evidence.Reader
}

// Open opens a source and its companions.
func (f Files) Open(s *Source) (*Open, error) {
	open := &Open{Source: s, Parser: artifact.Named(s.Artifact)}
	if open.Parser == nil {
		return nil, fmt.Errorf("this version of daubert has no parser named %q", s.Artifact)
	}
	if s.Changed {
		return nil, ErrWrittenTo
	}
	base, err := f.Base(s.Root)
	if err != nil {
		return nil, err
	}
	var data evidence.Reader
	if s.Output != "" && f.Output != nil {
		data, err = f.Output(s.Output)
	} else {
		data, err = f.Opener.Open(base, s.Address)
	}
	if err != nil {
		return nil, err
	}
	open.readers = append(open.readers, data)
	open.Input = &artifact.Input{
		Path: s.Inner, Data: data, Modified: s.Modified, Locale: s.Locale, Clock: s.Clock, Companions: map[string]artifact.Data{},
		Version: s.Version,
	}
	for _, companion := range s.Companions {
		if data, err = f.Opener.Open(base, companion.Address); err != nil {
			return nil, errors.Join(err, open.Close())
		}
		open.readers, open.Input.Companions[companion.Key] = append(open.readers, data), data
	}
	return open, nil
}

// Close closes the files.
func (o *Open) Close() (err error) {
	for _, r := range o.readers {
		err = errors.Join(err, r.Close())
	}
	return err
}

// Stamper completes the records that a parser emits. One goroutine uses it.
type Stamper struct {
	source      *Source
	name, owner string
	secondHand  bool
}

// Stamper makes a Stamper for the source's records.
func (s *Source) Stamper() *Stamper {
	parser := artifact.Named(s.Artifact)
	return &Stamper{source: s, owner: s.Host, secondHand: parser != nil && parser.SecondHand}
}

// Stamp gives a record its source and its host.
func (s *Stamper) Stamp(r *record.Record) *record.Record {
	if r.Host != s.name && r.Host != s.owner {
		s.name, s.owner = r.Host, s.source.hostOf(r.Host)
	}
	r.Source, r.Host = &s.source.Source, s.owner
	r.Recovered = r.Recovered || s.source.Deleted
	r.SecondHand = r.SecondHand || s.secondHand
	return r
}

func (s *Source) hostOf(name string) string {
	if host, known := s.Aliases[strings.ToLower(name)]; known {
		return host
	}
	if name == "" {
		return s.Host
	}
	return name
}
