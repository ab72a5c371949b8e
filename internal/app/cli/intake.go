package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

// intake is evidence that is read without a case.
type intake struct {
	*app
	files   source.Files
	sources []*source.Source

	records, recovered int64
	read, lost         int
	assumptions        source.Assumptions
}

func (a *app) openEvidence(ctx context.Context, paths []string, given givenFlags) (*intake, error) {
	resolved, err := source.Resolve(paths)
	if err != nil {
		return nil, err
	}
	opener := &evidence.Opener{SkipMediaHash: true, CodePage: given.CodePage} // only a case vouches for an image
	in := &intake{app: a, assumptions: source.Assumptions{}}
	roots, err := source.ScanRoots(ctx, opener, resolved)
	if err != nil {
		return nil, errors.Join(err, opener.Close())
	}
	in.files = source.FilesOf(opener, roots)
	inventory, err := source.Discover(ctx, in.files, roots, nil, a.progress)
	if err == nil {
		a.sayProblems(inventory.Problems)
		for _, note := range given.apply(inventory) {
			a.say("%s", note)
		}
		in.sources, in.lost = inventory.Sources, len(inventory.Problems)
		err = inventory.Check(paths)
	}
	if err != nil {
		return nil, errors.Join(explained(err), opener.Close())
	}
	return in, nil
}

// explained adds a hint to the errors that a new user is likely to meet.
func explained(err error) error {
	if !errors.Is(err, source.ErrNothingRecognised) {
		return err
	}
	if fault, ok := errors.AsType[*disk.Fault](err); ok && fault.Hint != "" {
		return hinted(err, fault.Hint)
	}
	return hinted(err, "give a collection, a disk image or artifact files such as .evtx; `daubert artifacts` lists the kinds")
}

// sayProblems names only the first few of a run with one remedy: a missing segment costs hundreds of files.
func (a *app) sayProblems(problems []evidence.Problem) {
	const longestRun, namedOfRun = 20, 3
	for len(problems) > 0 {
		hint := problems[0].Hint
		run := slices.IndexFunc(problems, func(p evidence.Problem) bool { return p.Hint != hint })
		if run < 0 {
			run = len(problems)
		}
		named := run
		if run > longestRun {
			named = namedOfRun
		}
		for _, p := range problems[:named] {
			a.say("%s: %s", p.Path, p.Cause)
		}
		if named < run {
			a.say("and %d more like these; in a case, `daubert coverage --files` lists them", run-named)
		}
		problems = problems[run:]
		if hint != "" {
			a.say("hint: %s", hint)
		}
	}
}

func (in *intake) done(s *source.Source, outcome source.Outcome) error {
	in.records, in.recovered = in.records+outcome.Records, in.recovered+outcome.Recovered
	in.assumptions.Add(s, outcome)
	if outcome.Status != source.Failed {
		in.read++
	}
	if outcome.Lost(s) {
		in.lost++
		in.sayLost(s, outcome)
	}
	return nil
}

func (a *app) sayLost(s *source.Source, outcome source.Outcome) {
	a.say("%s: %s: %s", s.Place(), outcome.Status, strings.Join(outcome.Damage[:min(3, len(outcome.Damage))], "; "))
}

var errNothingRead = errors.New("none of the evidence could be read")

// verdict is the exit status once everything has been parsed.
func (in *intake) verdict() error {
	in.sayEach(in.assumptions.Notes())
	switch {
	case in.read == 0:
		return errNothingRead
	case in.lost > 0:
		return exit(exitIncomplete)
	}
	return nil
}
