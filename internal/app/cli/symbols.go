package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/guard/external/volatility"
)

type symbolFlags struct {
	folder, server, program string
	list                    bool
}

func symbolsCommand(a *app) *cobra.Command {
	var flags symbolFlags
	cmd := &cobra.Command{
		Use: "symbols IMAGE --symbols DIR", Short: "Download the Windows kernel symbols that a memory image needs", Args: arguments("IMAGE"),
		Long: "Download the Windows kernel symbols that a memory image needs, and convert them for Volatility.\n" +
			"The server learns the kernel's build and nothing else. Triage never downloads anything.",
		Example: "  daubert symbols ws01.mem --symbols symbols\n  daubert triage ws01.mem --case c --symbols symbols",
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.folder == "" && !flags.list {
				return usage("--symbols DIR is missing: the folder for the symbols, outside the evidence")
			}
			err := a.symbols(cmd.Context(), args[0], flags)
			if gap, ok := errors.AsType[*volatility.Failure](err); ok {
				return hinted(errors.New(gap.Cause), gap.Fix)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&flags.folder, "symbols", "", "the folder to put them in, `DIR`; it is made if need be")
	cmd.Flags().StringVar(&flags.server, "server", volatility.DefaultServer, "the symbol server's `URL`")
	cmd.Flags().StringVar(&flags.program, "volatility", "", volatilityFlagHelp)
	cmd.Flags().BoolVar(&flags.list, "list", false, "only list the kernels that the image names, and download nothing")
	return cmd
}

func (a *app) symbols(ctx context.Context, file string, flags symbolFlags) error {
	image, err := evidence.OpenFile(filepath.Dir(file), filepath.Base(file))
	if err != nil {
		return err
	}
	defer image.Close()
	kernels, err := volatility.Kernels(ctx, image, image.Size())
	if err != nil {
		return err
	}
	if flags.list && len(kernels) > 0 {
		for _, k := range kernels {
			a.print("%s", k)
		}
		return nil
	}
	windows := slice.Filter(kernels, func(k volatility.Kernel) bool { return k.Platform == artifact.Windows })
	if len(windows) == 0 {
		return volatility.Unreadable(kernels)
	}
	folder, err := filepath.Abs(flags.folder)
	if err != nil {
		return err
	}
	// Memory also holds the kernels of updates that were only read, and scraps that no server knows.
	const mostFetched = 8
	ready := 0
	for _, k := range windows[:min(len(windows), mostFetched)] {
		if _, err = os.Stat(k.File(folder)); err != nil {
			a.say("fetching %s from %s", k, flags.server)
			err = volatility.Fetch(ctx, k, flags.server, folder, flags.program)
		}
		if errors.Is(err, volatility.ErrNotOnServer) {
			a.say("%s: %v", k, err)
			continue
		} else if err != nil {
			return fmt.Errorf("%s: %w", k, err)
		}
		a.print("%s", k.File(flags.folder))
		ready++
	}
	if ready == 0 {
		return hinted(errors.New("no symbols were fetched"), "check --server; a preview build of Windows may have none")
	}
	return nil
}
