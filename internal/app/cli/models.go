package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/agent"
	"github.com/daubert-dfir/daubert/internal/agent/llm"
	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/guard/external"
)

// modelFlags is the flags of triage that bring in language models.
type modelFlags struct {
	investigator, skeptic, question string
	limits                          agent.Limits
	backEnd                         llm.Options
}

const maxQuestion = 1000

func (m *modelFlags) register(cmd *cobra.Command) {
	flags, limits := cmd.Flags(), agent.DefaultLimits
	flags.StringVar(&m.investigator, "llm", "",
		"have the model `SPEC` investigate after the rules: PROVIDER:MODEL, with anthropic, openai, gemini, groq, ollama or a URL")
	flags.StringVar(&m.skeptic, "skeptic", "", "have the model `SPEC` test the findings against other artifacts")
	flags.StringVar(&m.question, "question", "", "what the client asked, as `TEXT` for the investigator")
	flags.IntVar(&m.limits.Iterations, "max-iterations", limits.Iterations, "how often a model may submit one finding")
	flags.IntVar(&m.limits.Steps, "max-steps", limits.Steps, "the replies that a model may take for one task")
	flags.Int64Var(&m.limits.Tokens, "max-tokens", limits.Tokens, "the tokens that the models may use in this run, in and out")
	flags.DurationVar(&m.limits.Time, "max-time", limits.Time, "the time that the models may take in this run, such as 90s or 2h")
	flags.DurationVar(&m.backEnd.Timeout, "llm-timeout", llm.DefaultTimeout, "the time that one reply may take")
	flags.IntVar(&m.backEnd.Context, "llm-context", 0, "the models' context in `TOKENS` (default 8192 for ollama or a URL, else 128000)")
	flags.BoolVar(&m.backEnd.NativeTools, "llm-native-tools", false,
		"with ollama or a URL, use the server's tool calling in place of schema-constrained replies")
}

// open checks the flags before any evidence is read. It gives nil if no model is named.
func (m *modelFlags) open(a *app, cmd *cobra.Command, yara *external.YaraRules) (_ triage.Investigate, err error) {
	options := agent.Options{Question: strings.Join(strings.Fields(m.question), " "), Limits: m.limits, Say: a.say, Yara: yara}
	for _, role := range []struct {
		flag, spec, key string
		model           **llm.Model
	}{
		{"llm", m.investigator, "DAUBERT_LLM_API_KEY", &options.Investigator},
		{"skeptic", m.skeptic, "DAUBERT_SKEPTIC_API_KEY", &options.Skeptic},
	} {
		if spec := strings.TrimSpace(role.spec); spec == "" || strings.EqualFold(spec, "none") {
			continue
		}
		m.backEnd.KeyVariable = role.key
		if *role.model, err = llm.Open(role.spec, m.backEnd); err != nil {
			return nil, usage("--%s: %v", role.flag, err)
		}
	}
	switch {
	case options.Question != "" && options.Investigator == nil:
		return nil, usage("--question needs a model to put it to: add --llm PROVIDER:MODEL")
	case len([]rune(options.Question)) > maxQuestion:
		return nil, usage("--question is past the limit of %d characters", maxQuestion)
	case options.Investigator == nil && options.Skeptic == nil:
		return nil, nil
	case options.Investigator != nil && options.Skeptic != nil && options.Investigator.Spec == options.Skeptic.Spec:
		a.say("the skeptic is the same model as the investigator, and will share its blind spots")
	}
	for flag, value := range map[string]int64{
		"max-iterations": int64(m.limits.Iterations), "max-steps": int64(m.limits.Steps), "max-tokens": m.limits.Tokens,
		"max-time": int64(m.limits.Time / time.Millisecond), "llm-timeout": int64(m.backEnd.Timeout / time.Millisecond),
	} {
		if value <= 0 {
			return nil, usage("--%s must be more than 0, not %s", flag, cmd.Flag(flag).Value)
		}
	}
	return func(ctx context.Context, c *casefile.Case, places []string, report func() error) error {
		options.Places, options.Planned = places, report
		a.say("the rules' findings and report are stored in %s", c.Folder)
		return agent.Run(ctx, c, options)
	}, nil
}

// summariseModels tells what models did since a moment, and what any has left undone.
func (a *app) summariseModels(work casefile.ModelWork, findings []*finding.Finding, since time.Time) (unfinished bool) {
	among := func(ids []string) []*finding.Finding {
		return slice.Filter(findings, func(f *finding.Finding) bool { return slices.Contains(ids, f.ID) })
	}
	told := false
	for _, run := range work.Investigations {
		if run.Started.Before(since) {
			continue
		}
		a.print("%s", run.Sentence())
		told = true
		unfinished = unfinished || run.Unfinished() != ""
		submitted := among(run.Findings)
		for _, f := range submitted[:min(len(submitted), summaryFindings)] {
			a.print("  %s  %s: %s", f.ID, statusOf(f), words.Clip(f.Headline, 160))
		}
		if run.Question != "" {
			sentence, answer := run.Answered(findings)
			a.print("%s", sentence)
			for _, f := range among(answer) {
				a.print("  %s  %s", f.ID, words.Clip(f.Headline, 160))
			}
		}
	}
	for _, caveat := range modelCaveats(work) {
		a.print("%s", caveat)
		told = true
	}
	if unfinished {
		a.print("The rules' findings are complete. Run the same command again to resume, with fresh budgets.")
	}
	if told {
		a.print("")
	}
	return unfinished
}

// modelCaveats is what anyone who reads the findings must know of the models' work.
func modelCaveats(work casefile.ModelWork) (caveats []string) {
	for _, sentence := range work.Unfinished() {
		caveats = append(caveats, "Unfinished: "+sentence)
	}
	if disputed := work.Disputed(); len(disputed) > 0 {
		caveats = append(caveats, "Disputed by a model, until an examiner approves or rejects them: "+words.List(disputed, 12)+".")
	}
	return caveats
}
