package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/base/words"
)

func parseCommand(a *app) *cobra.Command {
	var key string
	var given givenFlags
	cmd := &cobra.Command{
		Use: "parse PATH...", Short: "Print every record as a JSON line, without a case", Args: arguments("PATH..."),
		Example: "  daubert parse Security.evtx\n  daubert parse SYSTEM --key 'HKLM\\SYSTEM\\CurrentControlSet\\Control\\Lsa'",
		RunE: func(cmd *cobra.Command, paths []string) error {
			a.yieldTerminal()
			in, err := a.openEvidence(cmd.Context(), paths, given)
			if err != nil {
				return err
			}
			defer in.files.Opener.Close()
			if key != "" {
				return in.lookUp(cmd.Context(), key)
			}
			return in.parse(cmd.Context())
		},
	}
	given.register(cmd)
	cmd.Flags().StringVar(&key, "key", "", "print only this registry `KEY`, with its values and subkeys")
	cmd.Flags().Bool("json", true, "accepted for symmetry: the output is always JSON")
	return cmd
}

// yieldTerminal drops the progress bar if results will stream to the same screen.
func (a *app) yieldTerminal() {
	if terminal.IsTerminal(os.Stdout) {
		a.progress = terminal.NewProgress(nil)
	}
}

// Small enough to stay in the processor's cache between the encoder and the write.
const lineBatchSize = 256 << 10

var lineBuffers = sync.Pool{New: func() any { return new(make([]byte, 0, lineBatchSize+lineBatchSize/4)) }}

type lineWorker struct {
	encoder artifact.Encoder
	lines   *[]byte
}

func (w *lineWorker) Add(_ *source.Source, r *record.Record) bool {
	if w.lines == nil {
		w.lines = lineBuffers.Get().(*[]byte)
	}
	*w.lines = append(w.encoder.Append(*w.lines, r), '\n')
	return len(*w.lines) >= lineBatchSize
}

func (w *lineWorker) Flush() (lines *[]byte) {
	lines, w.lines = w.lines, nil
	return lines
}

func (in *intake) parse(ctx context.Context) error {
	err := source.Parse[*[]byte]{
		Files: in.files, Progress: in.progress, Done: in.done,
		NewWorker: func() source.Worker[*[]byte] { return &lineWorker{} },
		Batch: func(_ *source.Source, lines *[]byte) error {
			_, err := in.out.Write(*lines)
			*lines = (*lines)[:0]
			lineBuffers.Put(lines)
			return err
		},
	}.Run(ctx, in.sources)
	if err != nil {
		return err
	}
	return in.verdict()
}

func (in *intake) lookUp(ctx context.Context, key string) error {
	hives, found := 0, 0
	for _, s := range in.sources {
		if artifact.Named(s.Artifact).Lookup == nil {
			continue
		}
		hives++
		open, err := in.files.Open(s)
		if err == nil {
			err = errors.Join(open.Parser.Find(ctx, open.Input, key, func(r *record.Record) error {
				found++
				in.printJSON(artifact.WithEvents{Record: s.Stamper().Stamp(r)})
				return nil
			}), open.Close())
		}
		if err != nil && !errors.Is(err, artifact.ErrNoRecord) {
			in.say("%s: %v", s.Path, err)
			in.lost++
		}
	}
	in.read = hives
	if found == 0 {
		return fmt.Errorf("the key %s is in none of the %s", key, words.Count(hives, "registry hive"))
	}
	return in.verdict()
}
