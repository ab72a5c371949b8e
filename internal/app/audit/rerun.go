package audit

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/build"
	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/guard"
)

// Rerun is what came of triaging a case's evidence again.
type Rerun struct {
	// Findings counts those that it made.
	Findings int `json:"findings"`
	// Differences names what the case lacks, has besides or has otherwise.
	Differences []string `json:"differences"`
	// Doubts says why the runs could not be repeated exactly. With any, a difference is no failure, and no proof.
	Doubts []string `json:"doubts"`
}

// IsUndecided reports whether there are differences that may have an innocent cause.
func (r *Rerun) IsUndecided() bool { return r != nil && len(r.Differences) > 0 && len(r.Doubts) > 0 }

func (r *Rerun) doubt(format string, args ...any) {
	r.Doubts = slice.With(r.Doubts, fmt.Sprintf(format, args...))
}

func (r *Rerun) differs(format string, args ...any) {
	r.Differences = append(r.Differences, fmt.Sprintf(format, args...))
}

// rerun repeats the case's triages in order, into a temporary case, and compares the two.
func (a *Result) rerun(ctx context.Context, c *casefile.Case, said *attested, progress source.Progress) error {
	r, store := &Rerun{Differences: []string{}, Doubts: []string{}}, c.SnapshotAt(a.Entries)
	runs, err := store.Runs()
	if err != nil {
		return err
	}
	if len(runs) == 0 {
		a.fail("the case records no triage to repeat")
		return nil
	}
	scratch, err := durable.NewFolder("", "rerun")
	if err != nil {
		return err
	}
	defer scratch.Remove()
	folder := filepath.Join(scratch.Path, "case")
	for i, run := range runs {
		if i > 0 && isRepeat(run, runs[i-1]) {
			continue
		}
		if err := r.repeat(ctx, c, run, folder, progress); err != nil {
			return fmt.Errorf("triaging again (TMPDIR sets where): %w", err)
		}
	}
	if len(casefile.Unfinished(runs)) > 0 {
		r.doubt("a triage has not finished")
	}
	for seq, stored := range said.documents {
		if stored.Kind == review.Kind && seq < said.lastRun {
			r.doubt("a triage came after a review, and left the reviewed findings as they were")
		}
	}
	again, err := casefile.Open(folder)
	if err != nil {
		return err
	}
	defer again.Close()
	if err := r.compare(c, again, a.Reviews > 0); err != nil {
		return err
	}
	if a.Rerun = r; len(r.Doubts) == 0 {
		a.Failures = append(a.Failures, r.Differences...)
	}
	return nil
}

func isRepeat(run, before *casefile.Run) bool {
	return slices.Equal(run.Paths, before.Paths) && slices.Equal(run.Rules, before.Rules) && run.Given == before.Given &&
		run.Host == before.Host && run.Build == before.Build && run.Yara == nil
}

func (r *Rerun) repeat(ctx context.Context, c *casefile.Case, run *casefile.Run, folder string, progress source.Progress) error {
	store, err := c.Snapshot()
	if err != nil {
		return err
	}
	origins, err := triage.RulesOf(store, run.Rules)
	if err != nil {
		return err
	}
	if len(origins) < len(run.Rules) {
		r.doubt("the case has no copy of some of its rules")
	}
	if run.Build != build.Name() {
		r.doubt("another build made it, %s, whose parsers and built-in rules may differ", cmp.Or(run.Build, run.Version))
	}
	if run.Yara != nil {
		r.doubt("its YARA scan was not repeated")
	}
	set, err := detect.Load(origins)
	if err != nil {
		return err
	}
	paths, err := r.pathsNow(c, run)
	if err != nil {
		return err
	}
	_, err = triage.Run(ctx, triage.Options{
		Paths: paths, Case: folder, Version: build.Version, Build: build.Name(), Given: run.Given, Progress: progress,
		Memory: triage.MemoryOptions{Host: run.Host, Timeout: guard.DefaultLimits.Time},
		IsDemo: func(string) bool { return c.Synthetic },
		Rules: func() (triage.Rules, error) {
			return triage.Rules{Origins: origins, Set: set, Engine: set.Compile()}, nil
		},
	})
	return err
}

// pathsNow gives where a run's paths lie now. It reads no place but the sealed evidence's, whatever the case names.
func (r *Rerun) pathsNow(c *casefile.Case, run *casefile.Run) (paths []string, err error) {
	for _, path := range run.Paths {
		root, inner := rootOf(c, run, path)
		if root == nil {
			r.doubt("%s is not among the sealed evidence", path)
			continue
		}
		base, err := c.Locate(root, nil)
		if err != nil {
			return nil, err
		}
		if filepath.Base(base) != root.FolderName() {
			r.doubt("the folder of %s has another name now, which may name its host", root.Name)
		}
		paths = append(paths, filepath.Join(base, filepath.FromSlash(inner)))
	}
	return paths, nil
}

// rootOf gives the root that a path was sealed as, and the file in it if the path was one. Another system may have written the path.
func rootOf(c *casefile.Case, run *casefile.Run, path string) (root *casefile.Root, inner string) {
	for _, root := range c.Evidence {
		base := cmp.Or(run.Bases[root.Name], root.Location)
		rest, within := strings.CutPrefix(path, base)
		inner = strings.TrimLeft(rest, `/\`)
		isFile := slices.ContainsFunc(root.Files, func(f casefile.SealedFile) bool { return f.Path == inner })
		if within && (rest == "" || isFile && filepath.IsLocal(inner)) {
			return root, inner
		}
	}
	return nil, ""
}
