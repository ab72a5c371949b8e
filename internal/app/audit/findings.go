package audit

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// checkFindings judges every finding again, and compares all that the gate derives with what is stored.
func (a *Result) checkFindings(ctx context.Context, c *casefile.Case, progress source.Progress) error {
	store := c.SnapshotAt(a.Entries)
	findings, err := store.Findings()
	if err != nil {
		return err
	}
	reparsed, err := reparsedIn(store)
	if err != nil {
		return err
	}
	progress.Start("Re-reading claims", int64(len(findings)))
	again, err := verify.Rejudge(ctx, c, store, findings, progress.Advance)
	if errors.Is(err, artifact.ErrNoRecord) || errors.Is(err, evidence.ErrChanged) {
		a.fail("the findings cannot be judged again: %v", err)
		return nil
	} else if err != nil {
		return err
	}
	var older, weakened []string
	for i, f := range findings {
		a.Findings, a.Claims = a.Findings+1, a.Claims+len(f.Claims)
		parts := verify.Discrepancies(f, again[i], reparsed)
		isReplacement := func(other *finding.Finding) bool { return other.ID == f.ReplacedBy && other.Replaces == f.ID }
		if f.ReplacedBy != "" && !slices.ContainsFunc(findings, isReplacement) {
			parts = append(parts, "replacement")
		}
		switch {
		case len(parts) > 0:
			a.fail("finding %s is not what the evidence gives, in its %s", f.ID, words.List(parts, 6))
		case verify.IsOlder(f) && f.Status.Proved() && !again[i].Status.Proved():
			older, weakened = append(older, f.ID), append(weakened, f.ID)
		case verify.IsOlder(f):
			older = append(older, f.ID)
		}
	}
	if len(older) > 0 {
		a.note("an earlier release judged %s; each is shown as today's gate judges and words it", words.Count(len(older), "finding"))
	}
	if len(weakened) > 0 {
		a.note("that release took these for proved, and today's gate does not: %s", strings.Join(weakened, " "))
	}
	return nil
}

// reparsedIn tells the sources that another version of their parser has stored.
func reparsedIn(store casefile.Snapshot) (func(id string) bool, error) {
	sources, err := store.Sources()
	return func(id string) bool {
		s := slice.Find(sources, func(s *casefile.Source) bool { return s.ID == id })
		return s != nil && artifact.Named(s.Artifact) != nil && artifact.Named(s.Artifact).Version > s.Version
	}, err
}

func (a *Result) checkTrace(ctx context.Context, c *casefile.Case) error {
	store := c.SnapshotAt(a.Entries)
	trace, err := incident.Stored(store)
	switch {
	case err != nil || trace.AsOf == 0 && len(trace.Steps) == 0:
		return err
	case !trace.IsCurrent():
		a.note("the stored incidents are not of this release, so they are not used; the incidents are traced as the case is read")
		return nil
	}
	failures, err := incident.Check(ctx, c, store, trace)
	a.Failures, a.Links = append(a.Failures, failures...), len(trace.Links)
	return err
}
