package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/app/demo"
	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/build"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

func triageCommand(a *app) *cobra.Command { return triageOn(a, nil) }

// triageOn makes the triage command. With joinFleet set, other machines parse.
func triageOn(a *app, joinFleet func(context.Context) (triage.Fleet, error)) *cobra.Command {
	rules := ruleFlags{optional: true}
	var models modelFlags
	var options triage.Options
	var forget bool
	cmd := &cobra.Command{
		Use: "triage PATH... --case DIR", Short: "Seal and parse evidence, and write a case with cited findings and a report",
		Long: "Seal and parse evidence, and write a case with cited findings and a report.\n" +
			"Each PATH is a file, folder, archive, disk image or memory image. Run it again on the same case to resume or to add evidence:\n" +
			"only new files are parsed. With no PATH, the rules run over the records that the case has stored.\n" +
			"Without --llm or --skeptic no model is used, and nothing leaves the machine.",
		Example: "  daubert triage KAPE_FOLDER --case c\n  daubert triage ws01.zip dc01.E01 --case c --rules sigma/rules\n" +
			"  daubert triage --case c --rules new-rules\n" +
			`  daubert triage KAPE_FOLDER --case c --llm ollama:qwen3:8b --question "How did they get in?"`,
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			options.Paths = paths
			switch {
			case len(paths) == 0 && (options.Case == "" || !casefile.Exists(options.Case)):
				return usage("PATH... is missing")
			case options.Case == "":
				return usage("--case DIR is missing: the folder for the case, outside the evidence")
			case len(paths) == 0 && rules.yara != nil:
				return usage("PATH... is missing: YARA scans files, not stored records")
			}
			if options.Investigate, err = models.open(a, cmd, rules.yara); err == nil && joinFleet != nil {
				options.Fleet, err = joinFleet(cmd.Context())
			}
			if err != nil {
				return err
			}
			if !forget {
				rules.remembering = options.Case
			}
			return a.triage(cmd.Context(), options, &rules)
		},
	}
	rules.register(cmd)
	cmd.Flags().BoolVar(&forget, "forget-rules", false, "leave out the rules that the case remembers from its last run")
	memoryFlags(cmd, &options.Memory)
	registerGiven(cmd, &options.Given)
	models.register(cmd)
	registerEvidence(cmd, &options.Evidence)
	cmd.Flags().Var(yaraFlag{&rules.yara}, "yara", "also scan every file with the file or folder of YARA `RULES`")
	cmd.Flags().StringVar(&options.Case, "case", "", "the case's folder, `DIR`; it is made if need be")
	return cmd
}

var demoHashes = sync.OnceValue(func() map[string]bool {
	hashes := map[string]bool{}
	for _, content := range demo.Files() {
		hashes[ledger.Digest(content)] = true
	}
	return hashes
})

func (a *app) triage(ctx context.Context, options triage.Options, rules *ruleFlags) error {
	started, folder := time.Now(), options.Case
	loading := rules.loadMeanwhile()
	options.Version, options.Build = Version, build.Name()
	options.Progress, options.Yara = a.progress, rules.yara
	options.IsDemo = func(sha256 string) bool { return demoHashes()[sha256] }
	options.Rules = func() (triage.Rules, error) {
		loaded, err := loading.wait(a)
		return triage.Rules{Origins: loaded.origins, Set: loaded.set, Engine: loaded.engine}, err
	}
	result, err := triage.Run(ctx, options)
	switch {
	case errors.Is(err, triage.ErrMisplaced):
		return &failure{code: exitUsage, cause: err}
	case errors.Is(err, context.Canceled) && casefile.Exists(folder):
		return hinted(errors.New("interrupted"), "run the same command again to resume")
	case err != nil:
		return explained(err)
	}
	a.progress.Clear()
	a.sayGaps(result.Coverage)
	waiting := a.sayLeftAsItWas(result, folder)
	unfinished := a.summarise(result, folder, started)
	coverage := result.Coverage
	switch {
	case !slices.ContainsFunc(coverage.Sources, func(s *casefile.Source) bool { return s.Status != source.Failed }):
		return errNothingRead
	case len(coverage.Problems)+len(coverage.Lost()) > 0 || unfinished || waiting:
		return exit(exitIncomplete)
	}
	return nil
}

// sayLeftAsItWas names the hosts whose findings this run could not or did not bring up to date, and reports whether any waits for its
// evidence.
func (a *app) sayLeftAsItWas(result *triage.Result, folder string) (waiting bool) {
	for i, away := range result.Away {
		effect := "its findings were made from the rest"
		if !away.Partly {
			effect, waiting = "its findings are as they were", true
		}
		if i < summaryFindings {
			a.say("%s: the evidence %s cannot be found, so %s", away.Host, strings.Join(away.Roots, ", "), effect)
		}
	}
	if len(result.Away) > 0 {
		a.say("hint: to finish %s, run this again with --evidence DIR, where it lies now", words.Count(len(result.Away), "host"))
	}
	for _, note := range result.HostNotes[:min(len(result.HostNotes), summaryFindings)] {
		a.say("%s", note)
	}
	if len(result.LeftOut) > 0 {
		a.say("the last run on this case also had the rules %s, and this one has not", strings.Join(result.LeftOut, ", "))
	}
	if result.OtherRules > 0 {
		a.say("the findings of %s come from other rules or another build; "+
			"to apply this run's to all, run `daubert triage --case %s`",
			words.Count(result.OtherRules, "earlier host"), shellWord(folder))
	}
	return waiting
}

func (a *app) sayGaps(coverage *casefile.Coverage) {
	a.sayProblems(coverage.Problems)
	for _, s := range coverage.Lost() {
		a.sayLost(s.Source, s.Outcome)
	}
	assumptions := source.Assumptions{}
	for _, s := range coverage.Sources {
		assumptions.Add(s.Source, s.Outcome)
	}
	a.sayEach(assumptions.Notes())
}
