package verify

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// checkEvidence hashes every sealed file again.
func (a *Audit) checkEvidence(ctx context.Context, c *casefile.Case, store casefile.Snapshot, sealed []casefile.SealedFile, places []string, progress source.Progress) (intact bool, err error) {
	before, bases := len(a.Failures), map[string]string{}
	for _, root := range c.Evidence {
		if bases[root.Name], err = c.Locate(root, places); err != nil && len(root.Files) > 0 {
			a.fail("%v", err)
		} else if err == nil {
			a.Places = append(a.Places, bases[root.Name])
		}
	}
	sealed = slices.DeleteFunc(slices.Clone(sealed), func(file casefile.SealedFile) bool { return bases[file.Root] == "" })
	for _, file := range sealed {
		a.Files, a.Bytes = a.Files+1, a.Bytes+file.Size
	}
	progress.Start("Hashing", a.Bytes)
	faults := make([]string, len(sealed))
	err = source.ForEach(ctx, len(sealed), func(i int) { faults[i] = rehash(ctx, store, bases[sealed[i].Root], sealed[i], progress) })
	for i, fault := range faults {
		if fault != "" {
			a.fail("evidence %s: %s", filepath.Join(bases[sealed[i].Root], filepath.FromSlash(sealed[i].Path)), fault)
		}
	}
	return len(a.Failures) == before, err
}

func rehash(ctx context.Context, store casefile.Snapshot, base string, file casefile.SealedFile, progress source.Progress) (fault string) {
	r, err := evidence.OpenFile(base, file.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return "it is missing"
	} else if err != nil {
		return source.Unreadable("", err).Cause
	}
	defer r.Close()
	now, err := evidence.NewSeal(ctx, r, progress.Advance)
	if err != nil {
		return err.Error()
	}
	then := &evidence.Seal{Size: file.Size, SHA256: file.SHA256}
	if stored, err := store.Seal(file.Root, file.Path); err == nil && stored != nil {
		then.Blocks = stored.Blocks
	}
	if fault = then.Differs(now); fault != "" {
		return "it has changed: " + fault
	}
	if !bytes.Equal(then.Blocks, now.Blocks) {
		return "its block digests in the store are not those of the file"
	}
	return ""
}

// checkFindings judges every finding again, against the evidence that the case had at the time and
// hearing the same witnesses, and compares with what is stored.
func (a *Audit) checkFindings(ctx context.Context, c *casefile.Case, said *attested, places []string, progress source.Progress) error {
	store, gates := c.SnapshotAt(a.Entries), map[int]*Gate{}
	findings, err := store.Findings()
	if err != nil {
		return err
	}
	progress.Start("Re-reading claims", int64(len(findings)))
	for _, f := range findings {
		a.Findings, a.Claims = a.Findings+1, a.Claims+len(f.Claims)
		era, _ := slices.BinarySearch(said.growth, f.AsOf+1)
		if gates[era] == nil {
			if gates[era], err = newGate(c, c.SnapshotAt(min(f.AsOf, a.Entries)), places); err != nil {
				return err
			}
			defer gates[era].Close()
		}
		if again, err := gates[era].retry(ctx, f, store); err == nil {
			a.compare(gates[era], f, again)
		} else if errors.Is(err, artifact.ErrNoRecord) || errors.Is(err, evidence.ErrChanged) {
			a.fail("finding %s: %v", f.ID, err)
		} else {
			return err
		}
		progress.Advance(1)
	}
	return nil
}

func (g *Gate) retry(ctx context.Context, stored *finding.Finding, now casefile.Snapshot) (*finding.Finding, error) {
	again := &finding.Finding{ID: stored.ID, Submission: stored.Submission, Unseen: stored.Unseen, Detection: stored.Detection}
	again.Claims = slices.Clone(stored.Claims)
	trials, err := g.tryAll(ctx, again)
	if err != nil {
		return nil, err
	}
	for i, t := range trials {
		for _, w := range stored.Claims[i].Witnesses {
			if len(t.facts) == 0 {
				break
			}
			if err := g.callWitness(ctx, t, w.Record); err != nil {
				return nil, err
			}
		}
		t.concludeChallenge()
	}
	g.conclude(again, trials)
	return again, settle(again, now)
}

// compare fails whatever a stored finding asserts that the evidence does not give.
func (a *Audit) compare(g *Gate, stored, again *finding.Finding) {
	sameGate := stored.Gate == Version
	for i, c := range stored.Claims {
		now := again.Claims[i]
		switch {
		case c.Verdict != finding.Supported:
		case now.Verdict != finding.Supported || now.MembersDigest != c.MembersDigest:
			a.fail("finding %s, claim %d: it is stored as confirmed, and the evidence does not bear it out", stored.ID, i+1)
		case sameGate && (now.Statement != c.Statement || !sameJSON(now.Witnesses, c.Witnesses)):
			a.fail("finding %s, claim %d: its sentence or its witnesses are not what the evidence gives", stored.ID, i+1)
		}
	}
	if stored.Status.Rank() > again.Status.Rank() {
		a.fail("finding %s is stored as %s, and the evidence makes it %s", stored.ID, stored.Status, again.Status)
	}
	if len(stored.Claims) > 0 && stored.Headline != stored.Claims[0].Statement {
		a.fail("finding %s: its headline is not its main claim", stored.ID)
	}
	for _, r := range slices.Concat(stored.Records, stored.WitnessRecords) {
		s := g.sources[r.Source.ID]
		if s != nil && artifact.Named(s.Artifact) != nil && artifact.Named(s.Artifact).Version != s.Version {
			continue // another version of the parser may spell the same bytes differently
		}
		if now := again.Cited(r.ID()); now == nil || !sameJSON(now, r) {
			a.fail("finding %s: its copy of record %s is not what the evidence holds", stored.ID, r.ID())
		}
	}
}
