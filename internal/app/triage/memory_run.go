package triage

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/guard/external/volatility"
)

// MemoryOptions says how memory images are read.
type MemoryOptions struct {
	// Volatility is its program, if not the one on the PATH. Symbols are absolute paths of folders.
	Volatility string
	Symbols    []string
	// Host is credited with all the memory evidence of this run or, if it has none, with its other evidence.
	Host    string
	Timeout time.Duration
}

// reading is the playbook's way through one image.
type reading struct {
	*run
	runner   *volatility.Runner
	image    volatility.Image
	playbook volatility.Playbook
}

// gap states a failure as a gap in the case, and returns any other error.
func (g *reading) gap(p volatility.Plugin, err error) error {
	var failure *volatility.Failure
	if !errors.As(err, &failure) {
		return err
	}
	problem := evidence.Problem{Path: g.image.Place(), Cause: strings.TrimPrefix(p.Label+": "+failure.Cause, ": "), Hint: failure.Fix}
	if p.MayBeEmpty && errors.Is(err, volatility.ErrNoRows) {
		g.record.Skipped = append(g.record.Skipped, problem)
	} else {
		g.record.Problems = append(g.record.Problems, problem)
	}
	return nil
}

// survey gives the results of the plugins, and none if the image cannot be read.
func (g *reading) survey(ctx context.Context) ([]*source.Source, error) {
	first, err := g.probe(ctx)
	if err != nil {
		return nil, g.gap(volatility.Plugin{}, err)
	}
	rest, err := g.runAll(ctx, g.playbook.Plugins)
	return append(first, rest...), err
}

func (g *reading) probe(ctx context.Context) ([]*source.Source, error) {
	if len(g.image.Address) > 1 {
		return nil, &volatility.Failure{
			Cause: "Volatility cannot read a memory image inside an archive or a disk image",
			Fix:   "extract it, and add that file to the case",
		}
	}
	base, err := g.files().Base(g.image.Root)
	if err != nil {
		return nil, err
	}
	g.image.File = filepath.Join(base, filepath.FromSlash(g.image.Address[0]))
	platforms, kernels, err := g.platforms(ctx)
	if err != nil {
		return nil, err
	}
	for _, platform := range platforms {
		g.playbook = volatility.Playbooks[platform]
		g.Progress.Start("Volatility: "+path.Base(g.image.Inner), 1)
		s, err := g.runner.Probe(ctx, g.image, g.playbook.Probe)
		if err == nil {
			return []*source.Source{s}, nil
		} else if !errors.Is(err, volatility.ErrUnsatisfied) {
			return nil, g.gap(g.playbook.Probe, err) // the others may yet work
		}
	}
	return nil, volatility.Unreadable(kernels)
}

// platforms gives those to try. The image is searched for its kernel only if no earlier run has read it.
func (g *reading) platforms(ctx context.Context) ([]artifact.Platform, []volatility.Kernel, error) {
	for platform, playbook := range volatility.Playbooks {
		if output, err := g.runner.Cached(g.image, playbook.Probe); output != nil || err != nil {
			return []artifact.Platform{platform}, nil, err
		}
	}
	if _, err := volatility.Find(g.runner.Program); err != nil {
		return nil, nil, err
	}
	open, err := g.files().Open(g.image.Source)
	if err != nil {
		return nil, nil, err
	}
	defer open.Close()
	g.Progress.Start("Finding the kernel", 1)
	kernels, err := volatility.Kernels(ctx, open.Input.Data, open.Input.Data.Size())
	return volatility.Platforms(kernels), kernels, err
}

func labels(plugins []volatility.Plugin) (names []string) {
	for _, p := range plugins {
		names = append(names, p.Label)
	}
	return names
}

func (g *reading) runAll(ctx context.Context, plugins []volatility.Plugin) (sources []*source.Source, err error) {
	step := map[string]any{"image": g.image.ID, "plugins": labels(plugins)}
	if err := g.c.Log(typeMemoryStep, g.record.Call, step); err != nil {
		return nil, err
	}
	g.Progress.Start("Volatility: "+path.Base(g.image.Inner), int64(len(plugins)))
	results, failures := make([]*source.Source, len(plugins)), make([]error, len(plugins))
	err = source.ForEach(ctx, len(plugins), func(i int) {
		results[i], failures[i] = g.runner.Result(ctx, g.image, plugins[i])
		g.Progress.Advance(1)
	})
	for i := 0; i < len(plugins) && err == nil; i++ {
		err = g.gap(plugins[i], failures[i])
		if results[i] != nil {
			sources = append(sources, results[i])
		}
	}
	return sources, err
}
