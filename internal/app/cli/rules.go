package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/rulepack"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
	"github.com/daubert-dfir/daubert/internal/guard/external"
)

// ruleFlags chooses the rules for a run.
type ruleFlags struct {
	folders                []string
	noBuiltin, noInstalled bool
	yara                   *external.YaraRules // only triage takes them
	// remembering is the folder of a case whose last run's packs are used too.
	remembering string
	// optional is set for triage, whose case can also be traced from what an examiner marks.
	optional bool
}

func (f *ruleFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.folders, "rules", nil, "also use the Sigma or Hayabusa rules in `DIR` (repeatable)")
	cmd.Flags().BoolVar(&f.noBuiltin, "no-builtin-rules", false, "leave out Daubert's own rules")
	cmd.Flags().BoolVar(&f.noInstalled, "no-installed-rules", false, "leave out the rules that `daubert rules update` installed")
}

// origins puts the user's folders before the installed pack, so that an edited rule wins over its original.
func (f *ruleFlags) origins() (origins []sigma.Origin, err error) {
	if !f.noBuiltin {
		origins = append(origins, detect.Builtin)
	}
	for _, folder := range f.folders {
		origin, err := detect.Folder(folder)
		if err != nil {
			return nil, err
		}
		origins = append(origins, origin)
	}
	var installed []sigma.Origin
	if !f.noInstalled {
		pack, err := rulepack.Installed()
		if err != nil {
			return nil, err
		} else if pack != nil {
			installed = append(installed, *pack)
		}
	}
	if f.remembering != "" {
		remembered, err := triage.RememberedRules(f.remembering, slices.Concat(origins, installed))
		if err != nil {
			return nil, err
		}
		origins = append(origins, slice.Filter(remembered, func(o sigma.Origin) bool { return !f.noInstalled || o.Name != rulepack.Name })...)
	}
	origins = append(origins, installed...)
	if len(origins) == 0 && !f.optional {
		return nil, usage("no rules are left to run: add --rules DIR")
	}
	return origins, nil
}

type loadedRules struct {
	origins []sigma.Origin
	set     *sigma.Set
	engine  *sigma.Engine
	err     error
}

func (f *ruleFlags) load() (loaded loadedRules) {
	if loaded.origins, loaded.err = f.origins(); loaded.err == nil {
		loaded.set, loaded.err = detect.Load(loaded.origins)
	}
	if loaded.err == nil {
		loaded.engine = loaded.set.Compile()
	}
	return loaded
}

type loadingRules chan loadedRules

// loadMeanwhile loads rules while the evidence is being hashed.
func (f *ruleFlags) loadMeanwhile() loadingRules {
	loading := make(loadingRules, 1)
	go func() { loading <- f.load() }()
	return loading
}

// maxRejectionsShown keeps a wrong folder from burying the results.
const maxRejectionsShown = 10

// wait gives the rules, and names those that are faulty.
func (l loadingRules) wait(a *app) (loadedRules, error) {
	loaded := <-l
	if loaded.err != nil {
		return loaded, loaded.err
	}
	shown := 0
	for _, r := range loaded.set.Rejected {
		if r.Invalid && shown < maxRejectionsShown {
			shown++
			a.say("rule not loaded: %s: %s", r.File, r.Reason)
		}
	}
	if len(loaded.set.Rejected) > 0 {
		a.say("%s; `daubert rules check` gives the reasons", ruleTotals(loaded.set))
	}
	if len(loaded.set.Rules) == 0 && len(loaded.origins) > 0 {
		return loaded, errors.New("no rule could be loaded")
	}
	return loaded, nil
}

func ruleTotals(set *sigma.Set) string {
	loaded, rejected := len(set.Rules)+len(set.Filters), len(set.Rejected)
	return fmt.Sprintf("%s: %s loaded, %s rejected", words.Count(loaded+rejected, "rule"), words.Number(loaded), words.Number(rejected))
}

func rulesCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "rules", Short: "List, check and update detection rules", Args: arguments("list, check or update"),
		RunE: func(_ *cobra.Command, args []string) error { return usage("%q is not list, check or update", args[0]) },
	}
	cmd.AddCommand(
		rulesReport(a, "list [DIR]...", "List the rules that a run would use, or those in DIR", a.listRules),
		rulesReport(a, "check [DIR]...", "Name each rule that cannot run, and why; exit 1 if one is faulty", a.checkRules),
		rulesUpdate(a))
	return cmd
}

func rulesReport(a *app, use, short string, report func(set *sigma.Set, asJSON bool) error) *cobra.Command {
	var rules ruleFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use: use, Short: short,
		RunE: func(_ *cobra.Command, folders []string) error {
			if len(folders) > 0 {
				rules = ruleFlags{folders: append(folders, rules.folders...), noBuiltin: true, noInstalled: true}
			}
			loaded := rules.load()
			if loaded.err != nil {
				return loaded.err
			}
			return report(loaded.set, asJSON)
		},
	}
	rules.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	return cmd
}

func (a *app) listRules(set *sigma.Set, asJSON bool) error {
	var rows [][]string
	for _, r := range set.Rules {
		level := r.Level
		if r.Silent {
			level = "(correlated)"
		}
		rows = append(rows, []string{r.ID, level, words.Clip(r.Title, 80), r.Author})
		if asJSON {
			a.printJSON(struct {
				*sigma.Rule
				Description    string   `json:"description,omitempty"`
				FalsePositives []string `json:"falsepositives,omitempty"`
				NextStep       string   `json:"next_step,omitempty"`
				File           string   `json:"file"`
				Builtin        bool     `json:"builtin"`
				Silent         bool     `json:"silent,omitempty"`
			}{r, r.Description, r.FalsePositives, r.NextStep, r.File, r.Builtin, r.Silent})
		}
	}
	if !asJSON {
		a.printTable([]string{"ID", "LEVEL", "TITLE", "AUTHOR"}, rows)
	}
	return nil
}

func (a *app) checkRules(set *sigma.Set, asJSON bool) error {
	for _, r := range set.Rejected {
		switch {
		case asJSON:
			a.printJSON(r)
		case r.Invalid:
			a.print("faulty   %s: %s", r.File, r.Reason)
		default:
			a.print("skipped  %s: %s", r.File, r.Reason)
		}
	}
	if asJSON {
		loaded := len(set.Rules) + len(set.Filters)
		a.printJSON(map[string]int{"total": loaded + len(set.Rejected), "loaded": loaded, "rejected": len(set.Rejected)})
	} else {
		a.print("%s", ruleTotals(set))
	}
	if slices.ContainsFunc(set.Rejected, func(r sigma.Rejection) bool { return r.Invalid }) {
		return exit(exitFailed)
	}
	return nil
}

func rulesUpdate(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "update [URL or FILE]", Short: "Install SigmaHQ's release zip for later runs", Args: cobra.MaximumNArgs(1),
		Long: "Install SigmaHQ's release zip for later runs. Without an argument it is fetched from\n" + rulepack.Latest,
		RunE: func(cmd *cobra.Command, args []string) error {
			from := append(args, rulepack.Latest)[0]
			var origin sigma.Origin
			var set *sigma.Set
			content, err := rulepack.Fetch(cmd.Context(), from)
			if err == nil {
				origin, err = rulepack.Open(content)
			}
			if err == nil {
				set, err = detect.Load([]sigma.Origin{origin})
			}
			if err == nil && len(set.Rules) == 0 {
				err = errors.New("it holds no rule that can be loaded")
			}
			if err != nil {
				return hinted(fmt.Errorf("%s: %w", from, err),
					"the installed rules are unchanged; offline, give the path of a downloaded sigma_all_rules.zip")
			}
			path, err := rulepack.Install(content)
			if err == nil {
				a.print("Installed as %s. %s.", path, ruleTotals(set))
			}
			return err
		},
	}
}
