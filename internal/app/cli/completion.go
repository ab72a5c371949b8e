package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/daubert-dfir/daubert/internal/agent/setup"
	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard/external/catalogue"
)

// addCompletions has a shell complete each argument and flag by the placeholder that its help shows, such as CASE or DIR.
func addCompletions(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		placeholder, _ := pflag.UnquoteUsage(flag)
		complete := completionOf(cmp.Or(unlabelled[cmd.Name()+" --"+flag.Name], placeholder))
		// The only error is that the command has registered its own.
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete)
	})
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			return completionOf(placeholderAt(cmd, len(args)))(cmd, args, typed)
		}
	}
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}

// unlabelled stands in where the help has no placeholder that says what to offer.
var unlabelled = map[string]string{
	"report --format":  strings.Join(reportFormats, "|"),
	"export --format":  strings.Join(exportFormats, "|"),
	"ledger --finding": "FINDING",
	"findings ID":      "FINDING",
	"review ACTION":    strings.Join(slices.Sorted(maps.Keys(reviewActions)), "|"),
	"review TARGET":    "FINDING",
	"tools NAME":       "TOOL",
	"verify CASE":      "PATH",
	"update URL":       "FILE",
}

// placeholderAt gives the word of a command's usage line that stands for an argument.
func placeholderAt(cmd *cobra.Command, position int) string {
	usage, _, _ := strings.Cut(cmd.Use, " --")
	words := strings.Fields(usage)[1:]
	if position >= len(words) {
		if !strings.Contains(usage, "...") {
			return ""
		}
		position = len(words) - 1
	}
	word := strings.Trim(words[position], "[].")
	if word == strings.ToUpper(word) {
		word, _, _ = strings.Cut(word, "|")
	}
	return cmp.Or(unlabelled[cmd.Name()+" "+word], word)
}

func completionOf(placeholder string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		switch {
		case placeholder == "CASE" || placeholder == "DIR":
			return nil, cobra.ShellCompDirectiveFilterDirs
		case strings.HasSuffix(placeholder, "FILE") || slices.Contains([]string{"PATH", "IMAGE", "RULES", "PROGRAM", "SOCKET"}, placeholder):
			return nil, cobra.ShellCompDirectiveDefault
		}
		return slices.DeleteFunc(valuesOf(placeholder, args), func(value string) bool {
			return !strings.HasPrefix(strings.ToLower(value), strings.ToLower(typed)) || !isShellWord(value)
		}), cobra.ShellCompDirectiveNoFileComp
	}
}

// isShellWord keeps a name from evidence away from a shell that would expand it.
func isShellWord(value string) bool {
	return value != "" && value[0] != '-' && strings.Trim(strings.ToLower(value), "abcdefghijklmnopqrstuvwxyz0123456789._-") == ""
}

func valuesOf(placeholder string, args []string) (values []string) {
	switch placeholder {
	case "LEVEL":
		return slices.Clone(severity.Levels)
	case "HARNESS":
		return setup.Names()
	case "KIND":
		for _, entry := range artifact.Catalogue() {
			values = append(values, entry.Kind)
		}
	case "TOOL":
		for _, tool := range catalogue.All() {
			values = append(values, tool.Name)
		}
	case "HOST", "FINDING":
		if len(args) > 0 && casefile.Exists(args[0]) {
			// A case that cannot be read has nothing to offer, and the command itself will say why.
			_ = withSnapshot(args[0], func(snapshot casefile.Snapshot) (err error) {
				values, err = namesInCase(snapshot, placeholder)
				return err
			})
		}
	default:
		if strings.Contains(placeholder, "|") {
			return strings.Split(placeholder, "|")
		}
	}
	return values
}

func namesInCase(snapshot casefile.Snapshot, placeholder string) (names []string, err error) {
	if placeholder == "FINDING" {
		findings, err := snapshot.Findings()
		for _, f := range findings {
			names = append(names, f.ID)
		}
		return names, err
	}
	coverage, err := snapshot.Coverage()
	if err != nil {
		return nil, err
	}
	for _, host := range coverage.Hosts {
		names = append(names, host.Name)
	}
	return names, nil
}
