package casefile

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

const (
	// OutputName is the folder of what outside commands have printed. They cannot reach it.
	OutputName = "output"
	// TypeOutput is the ledger entry that vouches for one command's output.
	TypeOutput = "output.stored"
	kindOutput = "output"
)

// The streams of an output.
const (
	Stdout = "stdout"
	Stderr = "stderr"
)

// Output is what one command printed. Its Source stands for stdout, whose lines are records.
// It is kept apart from the sources, so that rules, sweeps, counts and the skeptic never take it for evidence.
type Output struct {
	Source
	Provenance
	// Seals has an entry for each stream that was not empty.
	Seals map[string]*evidence.Seal `json:"seals"`
	// Inline holds the streams that have no file.
	Inline map[string]string `json:"inline,omitempty"`
}

// Provenance is what was observed of where an output's text came from.
type Provenance struct {
	Call    string `json:"call"`
	Command string `json:"command"`
	// Arguments are those of the programs that it started, and Echoed what the shell itself printed.
	Arguments []string `json:"arguments,omitempty"`
	Echoed    string   `json:"echoed,omitempty"`
	// Read names the first few sealed files, and folders of them, that it read.
	Read []string `json:"read,omitempty"`
	// NotEvidence, if set, says why no claim may rest on the output.
	NotEvidence string `json:"not_evidence,omitempty"`
	// Parsed is set if a parser reads the output as a source. Its lines are then no records.
	Parsed bool `json:"parsed,omitempty"`
}

// File is where a stream lies, from the case folder.
func (o *Output) File(stream string) string { return path.Join(OutputName, o.ID+"."+stream) }

// Output gives the output with this id, or nil.
func (s Snapshot) Output(id string) (*Output, error) { return Get[Output](s, kindOutput, id) }

// Outputs lists the outputs, oldest first.
func (s Snapshot) Outputs() ([]*Output, error) { return All[Output](s, kindOutput) }

// WithOutputs adds the outputs to the sources of a search that a person or a model will read.
func (s Snapshot) WithOutputs(sources []*Source) ([]*Source, error) {
	outputs, err := All[Source](s, kindOutput)
	return append(sources[:len(sources):len(sources)], outputs...), err
}

// OpenOutput reads a stream, and compares every block with its seal as it is read.
func (c *Case) OpenOutput(o *Output, stream string) (io.ReadCloser, error) {
	if o.Seals[stream] == nil {
		return io.NopCloser(strings.NewReader("")), nil
	}
	r, err := c.openOutput(o, stream, func(error) {})
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(r, 0, r.Size()), r}, nil
}

// OpenStdout gives a parser what a command printed, and compares every block with its seal as it is read.
func (c *Case) OpenStdout(id string) (evidence.Reader, error) {
	return c.openStdout(id, func(error) {})
}

func (c *Case) openStdout(id string, alarm func(error)) (evidence.Reader, error) {
	snapshot, err := c.Snapshot()
	if err != nil {
		return nil, err
	}
	o, err := snapshot.Output(id)
	if err != nil || o == nil || o.Seals[Stdout] == nil {
		return nil, cmp.Or(err, fmt.Errorf("%w: it lacks the output %s", ErrDamaged, id))
	}
	r, err := c.openOutput(o, Stdout, func(err error) { alarm(fmt.Errorf("%s: %w", o.Path, err)) })
	if err != nil {
		alarm(err)
	}
	return r, err
}

func (c *Case) openOutput(o *Output, stream string, alarm func(error)) (evidence.Reader, error) {
	if !o.InFile(stream) {
		return o.openInline(stream)
	}
	if !filepath.IsLocal(o.ID) {
		return nil, fmt.Errorf("%w: %q is not the id of an output", ErrDamaged, o.ID)
	}
	r, err := evidence.OpenFile(c.Folder, o.File(stream))
	if err == nil && r.Size() != o.Seals[stream].Size {
		err = errors.Join(fmt.Errorf("it is %d bytes long and was %d", r.Size(), o.Seals[stream].Size), r.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %w", o.File(stream), evidence.ErrChanged, err)
	}
	return o.Seals[stream].Guard(r, alarm), nil
}

// OutputLines reads an output's records from its file, in order. A record is valid only during its visit.
func (c *Case) OutputLines(ctx context.Context, o *Output, visit func(*record.Record) error) error {
	_, err := c.parseOutput(ctx, o, visit)
	return err
}

func (c *Case) parseOutput(ctx context.Context, o *Output, visit func(*record.Record) error) (notes []string, err error) {
	if o.Seals[Stdout] == nil || o.Parsed {
		return nil, nil
	}
	var changed error
	data, err := c.openOutput(o, Stdout, func(err error) { changed = fmt.Errorf("%s: %w", o.Path, err) })
	if err != nil {
		return nil, err
	}
	defer data.Close()
	in, stamper := &artifact.Input{Path: o.Path, Data: data}, o.Stamper()
	err = artifact.ToolOutput.Each(ctx, in, func(r *record.Record) error {
		r.Fields.AddText("not_evidence", o.NotEvidence)
		return visit(stamper.Stamp(r))
	})
	_, notes = in.Remarks()
	return notes, cmp.Or(changed, err)
}

// OutputLine reads one record from an output's file. The error is artifact.ErrNoRecord if there is none.
func (c *Case) OutputLine(ctx context.Context, o *Output, locator string) (found *record.Record, err error) {
	err = c.OutputLines(ctx, o, func(r *record.Record) error {
		if r.Locator != locator {
			return nil
		}
		found = r.Keep()
		return io.EOF
	})
	if found != nil && errors.Is(err, io.EOF) {
		return found, nil
	}
	return nil, cmp.Or(err, artifact.ErrNoRecord)
}

// Capture is an output that is being written. Each has files of its own, so any number can be at once.
type Capture struct {
	Stdout, Stderr io.Writer

	c      *Case
	output *Output
	files  map[string]*os.File
}

func newOutput() *Output {
	id := make([]byte, 6)
	_, _ = rand.Read(id) // it never fails
	from := &source.Source{
		Source: record.Source{ID: hex.EncodeToString(id)}, Artifact: artifact.ToolOutput.Name, Version: artifact.ToolOutput.Version,
	}
	return &Output{Source: Source{Source: from}, Seals: map[string]*evidence.Seal{}}
}

// NewCapture makes the files for a command's output. End it with Store or Discard.
func (c *Case) NewCapture() (capture *Capture, err error) {
	capture = &Capture{c: c, output: newOutput()}
	if capture.Stdout, err = capture.create(Stdout); err == nil {
		capture.Stderr, err = capture.create(Stderr)
	}
	if err != nil {
		capture.Discard()
		return nil, fmt.Errorf("making room for the command's output: %w", err)
	}
	return capture, nil
}

func (p *Capture) create(stream string) (*os.File, error) {
	if p.files == nil {
		if err := os.MkdirAll(filepath.Join(p.c.Folder, OutputName), 0o755); err != nil {
			return nil, err
		}
		p.files = map[string]*os.File{}
	}
	file, err := os.OpenFile(filepath.Join(p.c.Folder, p.output.File(stream)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err == nil {
		p.files[stream] = file
	}
	return file, err
}

// Discard removes the files of a command that never ran.
func (p *Capture) Discard() {
	for _, file := range p.files {
		_, _ = file.Close(), os.Remove(file.Name()) // nothing vouches for them
	}
}

// Store makes the files durable, and then commits their hashes and records along with whatever before logs.
// host may be empty.
func (p *Capture) Store(ctx context.Context, from Provenance, host string, before func(*Tx)) (*Output, error) {
	pending, err := p.prepare(ctx, from, host)
	if err != nil {
		return nil, err
	}
	_, err = p.c.Commit(from.Call, func(tx *Tx) error {
		before(tx)
		tx.PutOutput(pending)
		return nil
	})
	return pending.Output, err
}

// Pending is an output whose files are durable, and for which nothing vouches yet.
type Pending struct {
	*Output
	blocks []Block
}

func (p *Capture) prepare(ctx context.Context, from Provenance, host string) (*Pending, error) {
	o := p.output
	o.Provenance, o.Host, o.Status, o.Path = from, host, source.Parsed, o.File(Stdout)
	o.Layers = []string{"stdout of " + words.Clip(from.Command, 200)}
	if err := p.seal(ctx); err != nil {
		return nil, fmt.Errorf("storing the command's output: %w", err)
	}
	blocks, err := p.index(ctx)
	return &Pending{o, blocks}, err
}

// PutOutput stores an output's hashes and records.
func (tx *Tx) PutOutput(p *Pending) {
	data, inline := map[string]any{"source": p.ID, "records": p.Records, "not_evidence": p.NotEvidence}, map[string]any{}
	for stream, seal := range p.Seals {
		if p.InFile(stream) {
			data[stream] = map[string]any{"path": p.File(stream), "size": seal.Size, "sha256": seal.SHA256}
		} else {
			inline[stream], data["inline"] = seal, inline
		}
	}
	for number, block := range p.blocks {
		tx.PutBlock(p.ID, number, block)
	}
	tx.Put(TypeOutput, data, kindOutput, p.ID, p.Output)
}

func (p *Capture) seal(ctx context.Context) error {
	o := p.output
	for stream, file := range p.files {
		if info, err := file.Stat(); err == nil && info.Size() == 0 {
			_, _ = file.Close(), os.Remove(file.Name())
			continue
		}
		if err := errors.Join(file.Sync(), file.Close()); err != nil {
			return err
		}
		r, err := evidence.OpenFile(p.c.Folder, o.File(stream))
		if err != nil {
			return err
		}
		o.Seals[stream], err = evidence.NewSeal(ctx, r, func(int64) {})
		if err = errors.Join(err, r.Close()); err != nil {
			return err
		}
	}
	if seal := o.Seals[Stdout]; seal != nil {
		o.SHA256, o.Size = seal.SHA256, seal.Size
	}
	if p.files == nil {
		return nil
	}
	// The commit that follows syncs the case folder, and so the name of this one.
	return durable.SyncFolder(filepath.Join(p.c.Folder, OutputName))
}

// outputBuilders spares each small output the making of a compressor.
var outputBuilders = sync.Pool{New: func() any { return NewBlockBuilder() }}

func (p *Capture) index(ctx context.Context) (blocks []Block, err error) {
	o, builder, digest, pending := p.output, outputBuilders.Get().(*BlockBuilder), NewBlockDigest(), false
	defer outputBuilders.Put(builder)
	o.Notes, err = p.c.parseOutput(ctx, o, func(r *record.Record) error {
		o.Records++
		pending = !builder.Add(r)
		if !pending {
			blocks = append(blocks, builder.Flush())
		}
		return nil
	})
	if pending {
		blocks = append(blocks, builder.Flush())
	}
	for number, block := range blocks {
		digest.Add(number, block)
	}
	o.Blocks, o.Spans = digest.String(), []Span{{Host: o.Host, Kind: artifact.ToolLine.Name, Count: o.Records}}
	return blocks, err
}
