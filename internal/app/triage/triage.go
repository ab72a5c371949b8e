// Package triage is the pipeline: seal, parse, detect, follow up, judge, check the seals again, report.
// Every step can be repeated, so running it again on a case resumes or adds to it.
package triage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/build"
	"github.com/daubert-dfir/daubert/internal/base/meanwhile"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/guard/external"
	"github.com/daubert-dfir/daubert/internal/incident"
)

// Rules is the rules of a run.
type Rules struct {
	Origins []sigma.Origin
	Set     *sigma.Set
	Engine  *sigma.Engine
}

// Options says what to triage, and into which case.
type Options struct {
	// Paths may be empty: the rules then run over all that the case has.
	Paths []string
	// Evidence lists where to look for the evidence of earlier runs, if it has moved.
	Evidence []string
	Case     string
	Version  string
	// Build tells this program from any other whose parsers or rule engine may differ.
	Build string
	// Rules is called once the evidence has been hashed, so that rules can load meanwhile.
	Rules func() (Rules, error)
	// Yara, if set, is scanned for in every file.
	Yara *external.YaraRules
	// IsDemo reports whether a SHA-256 is that of a file that the demo writes.
	IsDemo   func(sha256 string) bool
	Progress source.Progress
	// Investigate, if set, works on the case once its findings and report are stored.
	Investigate Investigate
	Memory      MemoryOptions
	// Given is for what the evidence does not say.
	Given source.Given
	// Fleet, if set, has other machines parse.
	Fleet Fleet
}

// Investigate works on a case whose evidence is in places. It may have the report written again meanwhile.
type Investigate func(ctx context.Context, c *casefile.Case, places []string, report func() error) error

type run struct {
	Options
	c       *casefile.Case
	release func()
	// before is the case as this run found it.
	before  casefile.Snapshot
	intake  *intake
	rules   Rules
	record  *casefile.Run
	scanner string

	parsed, otherRules int
	away               []Away
	hostNotes          []string
}

// places is where to look for the evidence first.
func (r *run) places() []string { return slices.Concat(r.intake.bases(), r.Evidence) }

// scannerOf names a build with a set of rules. The same name promises the same matches.
func scannerOf(build string, engine *sigma.Engine) string {
	return detect.Key(build, engine.Fingerprint())
}

// Run triages evidence. It makes no case folder until it knows that there is something to put in it.
func Run(ctx context.Context, options Options) (result *Result, err error) {
	r := &run{Options: options}
	r.record = &casefile.Run{Call: casefile.NewCall(), Paths: []string{}, Started: time.Now().UTC(), Version: options.Version}
	defer func() { err = errors.Join(err, r.close()) }()
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	if err := r.start(); err != nil {
		return nil, err
	}
	if err := r.parseAll(ctx); err != nil {
		return nil, err
	}
	result, err = r.conclude(ctx)
	if err != nil || r.Investigate == nil {
		return result, err
	}
	// However that ends, the report must say what was done and what was not.
	stopped := r.Investigate(ctx, r.c, r.places(), func() error {
		_, err := r.writeReport(ctx)
		return err
	})
	result, err = r.writeReport(context.WithoutCancel(ctx))
	return result, errors.Join(stopped, err)
}

// conclude makes the findings and the report, and starts again without any file that changes meanwhile.
func (r *run) conclude(ctx context.Context) (*Result, error) {
	if _, err := r.withdrawChanged(ctx); err != nil {
		return nil, err
	}
	defer r.c.HoldEvidence(r.places())()
	for {
		err := r.judge(ctx)
		if err == nil {
			err = r.traceIncidents(ctx)
		}
		if err == nil {
			return r.finish(ctx)
		} else if !errors.Is(err, evidence.ErrChanged) {
			return nil, err
		}
		if withdrawn, failure := r.withdrawChanged(ctx); !withdrawn || failure != nil {
			return nil, cmp.Or(failure, err)
		}
	}
}

func (r *run) close() (err error) {
	if r.intake != nil {
		err = r.intake.opener.Close()
	}
	if r.c != nil {
		err = errors.Join(err, r.c.Close())
		r.release()
	}
	return err
}

func (r *run) prepare(ctx context.Context) (err error) {
	paths, err := source.Resolve(r.Paths)
	if err != nil {
		return err
	}
	r.record.Paths = append(r.record.Paths, paths...)
	if err := checkPlaces(r.Case, r.record.Paths); err != nil {
		return err
	}
	if err := r.checkShared(); err != nil {
		return err
	}
	if casefile.Exists(r.Case) {
		if r.c, r.release, err = casefile.Begin(r.Case, false); err != nil {
			return err
		}
	}
	changed, err := r.recallGiven()
	if err != nil {
		return err
	}
	r.intake = newIntake()
	r.intake.opener.CodePage = r.record.Given.CodePage
	if err := r.intake.take(ctx, r.c, r.record.Paths, r.Progress); err != nil {
		return err
	}
	if err := r.intake.opener.Err(); err != nil {
		return err
	}
	if err := r.intake.inventory.Check(r.Paths); err != nil && !r.intake.overlaps && (len(r.Paths) > 0 || r.c == nil) {
		return err
	}
	if err := r.creditHosts(); err != nil {
		return err
	}
	if err := r.applyGiven(changed); err != nil {
		return err
	}
	if r.rules, err = r.Rules(); err != nil {
		return err
	}
	r.scanner = scannerOf(r.Build, r.rules.Engine)
	synthetic, err := r.checkDemo()
	if err == nil && r.c == nil {
		r.c, r.release, err = casefile.Begin(r.Case, synthetic)
		if err == nil && (len(r.c.Evidence) > 0 || r.c.Synthetic != synthetic) {
			err = fmt.Errorf("another triage has made %s meanwhile; run this one again to add to it", r.Case)
		}
	}
	return err
}

// checkDemo keeps the demo's data and real evidence apart. It goes by content, so a copy cannot slip through.
func (r *run) checkDemo() (synthetic bool, err error) {
	sources := r.intake.inventory.Sources
	made := slices.IndexFunc(sources, func(s *source.Source) bool { return r.IsDemo(s.SHA256) })
	genuine := slices.IndexFunc(sources, func(s *source.Source) bool { return !r.IsDemo(s.SHA256) })
	switch {
	case made >= 0 && (genuine >= 0 || r.c != nil && !r.c.Synthetic):
		return false, fmt.Errorf("%s is the demo's synthetic data, which cannot enter a case of real evidence; leave it out",
			sources[made].Path)
	case genuine >= 0 && r.c != nil && r.c.Synthetic:
		return false, fmt.Errorf("%s is a demo case and takes no real evidence; choose another --case", r.Case)
	}
	return made >= 0, nil
}

// start ledgers what is about to be done, and seals the evidence.
func (r *run) start() (err error) {
	if r.before, err = r.c.Snapshot(); err != nil {
		return err
	}
	zipping := meanwhile.Do(r.zipPacks)
	set, inventory := r.rules.Set, r.intake.inventory
	r.record.Build, r.record.Host, r.record.Bases = build.Name(), r.Memory.Host, map[string]string{}
	for _, root := range r.intake.roots {
		r.record.Bases[root.Name] = root.Base
	}
	r.record.RulesLoaded, r.record.RulesRejected = len(set.Rules)+len(set.Filters), len(set.Rejected)
	r.record.NeedSysmon, r.record.ProcessRules = r.rules.Engine.Stranded("process_creation", artifact.SecurityChannel)
	r.record.Problems, r.record.Skipped = inventory.Problems, inventory.Skipped
	if err := r.c.Seal(r.record.Call, r.intake.roots); errors.Is(err, evidence.ErrChanged) {
		return fmt.Errorf("%w; if this is a later collection, put it in a new folder and the earlier one back", err)
	} else if err != nil {
		return err
	}
	copies, err := zipping()
	if err != nil {
		return err
	}
	_, err = r.c.Commit(r.record.Call, func(tx *casefile.Tx) error {
		if err := r.keepRules(tx, copies); err != nil {
			return err
		}
		tx.PutRun(r.record)
		for _, collection := range inventory.Collections {
			tx.PutCollection(collection)
		}
		return nil
	})
	return err
}

func (r *run) finish(ctx context.Context) (*Result, error) {
	r.rules = Rules{} // thousands of them take more memory than the report can spare
	r.record.Finished = time.Now().UTC()
	_, err := r.c.Commit(r.record.Call, func(tx *casefile.Tx) error {
		tx.Log(typeRechecked, map[string]any{"unchanged": len(r.record.Changed) == 0})
		tx.PutRun(r.record)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return r.writeReport(ctx)
}

// traceIncidents leaves the stored trace as it is if a host that it must visit is not at hand.
func (r *run) traceIncidents(ctx context.Context) error {
	err := incident.Update(ctx, r.c, r.places(), r.record.Call)
	if errors.Is(err, casefile.ErrMissing) {
		r.hostNotes = append(r.hostNotes, "The incidents were not traced again, as some of their evidence is not at hand. "+
			"Give it with --evidence.")
		return nil
	}
	return err
}
