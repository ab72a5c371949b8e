// Package volatility runs Volatility 3 on a sealed image, in the sandbox, and keeps each result in the case.
package volatility

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	format "github.com/daubert-dfir/daubert/internal/format/volatility"
	"github.com/daubert-dfir/daubert/internal/guard"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

// Failure is a gap, with its fix. Any other error from this package means that the case cannot go on.
type Failure = format.Failure

// The failures that callers tell apart.
var (
	ErrUnsatisfied = format.ErrUnsatisfied
	ErrNoRows      = &Failure{Cause: "it gave no rows, which is inconclusive",
		Fix: "check that the symbols fit the image and that the image is whole, and triage again"}
)

// Find gives the full path of the program given, or of vol on the PATH.
func Find(given string) (string, error) {
	if runtime.GOOS != "linux" {
		return "", &Failure{Cause: "Volatility runs only in the sandbox, which needs Linux",
			Fix: sandbox.UseLinux + ", or triage output that you saved from Volatility"}
	}
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for _, name := range []string{cmp.Or(given, "vol"), cmp.Or(given, "vol3"), cmp.Or(given, "vol.py")} {
		if found, err := interp.LookPathDir(here, expand.ListEnviron(os.Environ()...), name); err == nil {
			return filepath.Abs(found)
		}
	}
	return "", &Failure{
		Cause: fmt.Sprintf("Volatility 3 is missing: %s is not a program that can be run", cmp.Or(given, "vol")),
		Fix:   "install it with `python3 -m venv DIR && DIR/bin/pip install volatility3`, and run this again with --volatility DIR/bin/vol",
	}
}

// Runner runs plugins for one case. Call Close when done.
type Runner struct {
	Case *casefile.Case
	// Program is as the user gave it, and may be empty. Symbols are absolute paths of folders.
	Program string
	Symbols []string
	Timeout time.Duration

	// index is a folder with Volatility's index of the symbols, which can take minutes to make.
	// It is not kept in work/, where any command could point it at other symbols.
	index *durable.Folder
}

// Close removes the index.
func (r *Runner) Close() error {
	r.index.Remove()
	return nil
}

// Image is a memory image among the evidence.
type Image struct {
	*source.Source
	File string // where it lies now
}

// TypeResult is the ledger entry that names the output which holds a plugin's result for an image.
const TypeResult = "volatility.result"

const kindResult = "volatility"

type result struct {
	Image  string `json:"image"`
	Plugin string `json:"plugin"`
	Output string `json:"output"`
}

func (image Image) key(p Plugin) string { return image.ID + "/" + p.Label }

// Cached gives the output that the case has of a plugin, or nil.
func (r *Runner) Cached(image Image, p Plugin) (*casefile.Output, error) {
	snapshot, err := r.Case.Snapshot()
	if err != nil {
		return nil, err
	}
	kept, err := casefile.Get[result](snapshot, kindResult, image.key(p))
	if kept == nil || err != nil {
		return nil, err
	}
	return snapshot.Output(kept.Output)
}

// Probe is Result for the first plugin on an image. It must not run beside another.
func (r *Runner) Probe(ctx context.Context, image Image, p Plugin) (s *source.Source, err error) {
	if r.index == nil {
		if r.index, err = durable.NewFolder("", "volatility"); err != nil {
			return nil, err
		}
	}
	return r.result(ctx, image, p, r.index.Path)
}

// Result gives a plugin's rows as a source, and runs it unless the case has them. Several may run at once, after Probe.
func (r *Runner) Result(ctx context.Context, image Image, p Plugin) (*source.Source, error) {
	// Each run writes to the index, so each gets a copy.
	index, err := durable.NewFolder("", "volatility")
	if err != nil {
		return nil, err
	}
	defer index.Remove()
	if r.index != nil {
		if root, err := os.OpenRoot(r.index.Path); err == nil {
			_ = os.CopyFS(index.Path, root.FS()) // without it, Volatility makes one
			_ = root.Close()
		}
	}
	return r.result(ctx, image, p, index.Path)
}

func (r *Runner) result(ctx context.Context, image Image, p Plugin, index string) (*source.Source, error) {
	output, err := r.Cached(image, p)
	if err != nil {
		return nil, err
	}
	if output == nil {
		if output, err = r.run(ctx, image, p, index); err != nil {
			return nil, err
		}
		if isEmpty(output) && !p.MayBeEmpty { // not kept, so that better symbols get their turn
			return nil, ErrNoRows
		}
		kept := result{image.ID, p.Label, output.ID}
		if _, err := r.Case.Commit(output.Call, func(tx *casefile.Tx) error {
			tx.Put(TypeResult, kept, kindResult, image.key(p), kept)
			return nil
		}); err != nil {
			return nil, err
		}
	}
	if isEmpty(output) {
		return nil, ErrNoRows
	}
	s := &source.Source{
		Artifact: artifact.Volatility.Name, Version: artifact.Volatility.Version, Size: output.Size, Output: output.ID,
		Root: image.Root, Collection: image.Collection, Inner: path.Join(image.Inner, p.Label+".json"), Address: image.Address, Host: image.Host,
	}
	s.Path, s.SHA256 = output.Path, output.SHA256
	s.Layers = []string{fmt.Sprintf("Volatility's %s of %s", p.Label, image.Place())}
	s.Identify()
	return s, nil
}

// isEmpty holds for a list without rows, which is two brackets and some line breaks.
func isEmpty(o *casefile.Output) bool { return o.Size < 8 }

const maxOutput = 512 << 20

func (r *Runner) run(ctx context.Context, image Image, p Plugin, index string) (output *casefile.Output, err error) {
	program, err := Find(r.Program)
	if err != nil {
		return nil, err
	}
	argv := []string{program, "-q", "--offline", "-r", "json", "--cache-path", index, "-f", image.File}
	if len(r.Symbols) > 0 {
		argv = append(argv, "-s", strings.Join(r.Symbols, ";"))
	}
	for _, class := range p.Classes {
		var ran *guard.Result
		ran, err = guard.RunTool(ctx, r.Case, guard.Tool{
			Options: guard.Options{Limits: sandbox.Limits{Time: r.Timeout, Output: maxOutput}},
			Argv:    slices.Concat(argv, []string{class}, p.Args), ReadOnly: r.Symbols, Writable: []string{index}, Parsed: true,
		})
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, &Failure{Cause: "Volatility could not be started in the sandbox: " + err.Error(),
				Fix: "run `daubert doctor`, or run Volatility yourself and triage its saved output"}
		}
		if err = r.judge(ran); err == nil {
			return ran.Output, nil
		} else if !errors.Is(err, format.ErrNoPlugin) {
			break
		}
	}
	return nil, err
}

// judge gives the failure of a run, if it failed.
func (r *Runner) judge(ran *guard.Result) error {
	const longest = 1 << 20
	stderr, err := ran.Text(casefile.Stderr, longest)
	if err != nil {
		return err
	}
	see := fmt.Sprintf("; its messages are in the case, under `daubert ledger CASE --call %s`", ran.Call)
	if stderr != "" {
		see = "; its messages are in the case's " + ran.Output.File(casefile.Stderr)
	}
	switch known := format.Diagnose(stderr); {
	case ran.Stopped != "":
		return &Failure{Cause: "it was stopped: " + ran.Stopped,
			Fix: "triage again with a longer --plugin-timeout, or run the plugin yourself and triage its saved output"}
	case ran.ExitCode == 0 && ran.Layers.Observer && ran.Output.NotEvidence != "":
		return &Failure{Cause: "its result is no evidence: " + ran.Output.NotEvidence,
			Fix: "seal every file that it needs by giving their folder, and triage again"}
	case ran.ExitCode == 0:
		return nil
	case known == ErrUnsatisfied, known == format.ErrNoPlugin:
		return known
	case known != nil:
		return &Failure{Cause: known.Cause + ": " + lastLine(stderr), Fix: known.Fix + see}
	}
	return &Failure{
		Cause: fmt.Sprintf("it crashed with exit code %d: %s", ran.ExitCode, lastLine(stderr)),
		Fix:   "check that --volatility names the vol of a virtual environment, not a wrapper around it" + see,
	}
}

func lastLine(text string) string {
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(text, "No further results will be produced", "")), "\n")
	return words.Clip(cmp.Or(strings.TrimSpace(lines[len(lines)-1]), "no message"), 200)
}
