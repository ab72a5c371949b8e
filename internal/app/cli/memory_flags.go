package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/guard"
)

const volatilityFlagHelp = "Volatility 3's `PROGRAM`, if it is not vol on the PATH"

// memoryFlags adds triage's flags for memory, which are checked before the command runs.
func memoryFlags(cmd *cobra.Command, options *triage.MemoryOptions) {
	flags := cmd.Flags()
	flags.StringArrayVar(&options.Symbols, "symbols", nil, "a `DIR` of Volatility symbols for memory images; nothing is downloaded")
	flags.StringVar(&options.Host, "host", "", "the `NAME` of the host that this run's evidence is from; if it holds memory, that alone")
	flags.StringVar(&options.Volatility, "volatility", "", volatilityFlagHelp)
	flags.Bool("all-plugins", true, "changes nothing: every Volatility plugin runs")
	flags.DurationVar(&options.Timeout, "plugin-timeout", guard.DefaultLimits.Time, "how long one Volatility plugin may run")
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if options.Timeout <= 0 {
			return usage("--plugin-timeout must be a time such as 45m")
		}
		for i, folder := range options.Symbols {
			if info, err := os.Stat(folder); err != nil || !info.IsDir() {
				return usage("--symbols %s is not a folder", folder)
			}
			if options.Symbols[i], err = filepath.Abs(folder); err != nil {
				return err
			} else if strings.Contains(options.Symbols[i], ";") {
				return usage("--symbols %s has a semicolon in its path, which Volatility cannot take", folder)
			}
		}
		return run(cmd, args)
	}
}
