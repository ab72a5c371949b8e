package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/base/build"
)

// Scheduler carries tasks to workers. It is given to FleetMain, so that daubert itself links none.
type Scheduler interface {
	// Flags registers those that say where it is, for the command that coordinates or for a worker.
	Flags(flags *pflag.FlagSet, coordinates bool)
	Join(ctx context.Context, shared string, say func(string, ...any)) (triage.Fleet, error)
	// Serve gives tasks to the worker until ctx ends.
	Serve(ctx context.Context, worker *triage.Worker, say func(string, ...any)) error
}

// FleetMain is Main for daubert-fleet.
func FleetMain(scheduler Scheduler) int {
	return execute(&cobra.Command{
		Use: "daubert-fleet", Short: "Triage with the parsing spread over many machines",
		Long: "Triage with the parsing spread over many machines. It needs a Temporal server, a folder that all the machines share,\n" +
			"and the evidence at the same path on each. The result is an ordinary case, for `daubert`.",
		Example: "  daubert-fleet worker --shared /mnt/shards\n  daubert-fleet triage /mnt/evidence --case c --shared /mnt/shards",
	}, func(root *cobra.Command, a *app) {
		root.AddCommand(fleetTriage(a, scheduler), fleetWorker(a, scheduler))
	})
}

func registerShared(cmd *cobra.Command, folder *string) {
	cmd.Flags().StringVar(folder, "shared", "", "the folder, `DIR`, that all the machines share for tasks and shards")
	_ = cmd.MarkFlagRequired("shared") // it was just registered
}

// checkShared makes no folder: one that is missing is most likely a share that is not mounted.
func checkShared(folder string) error {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return usage("the --shared folder %s does not exist; make it, or mount it", folder)
	}
	return nil
}

func fleetTriage(a *app, scheduler Scheduler) *cobra.Command {
	var shared string
	cmd := triageOn(a, func(ctx context.Context) (triage.Fleet, error) {
		if err := checkShared(shared); err != nil {
			return nil, err
		}
		return scheduler.Join(ctx, shared, a.say)
	})
	cmd.Use += " --shared DIR"
	cmd.Long = strings.Replace(cmd.Long, ", and nothing leaves the machine", "", 1) +
		" The workers parse; this machine seals, judges and signs."
	cmd.Example = "  daubert-fleet triage /mnt/evidence --case c --shared /mnt/shards --temporal temporal.lab:7233"
	registerShared(cmd, &shared)
	scheduler.Flags(cmd.Flags(), true)
	return cmd
}

func fleetWorker(a *app, scheduler Scheduler) *cobra.Command {
	worker := &triage.Worker{Build: build.Name()}
	cmd := &cobra.Command{
		Use: "worker --shared DIR", Short: "Parse for whoever runs `daubert-fleet triage`, until interrupted", Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkShared(worker.Shared); err != nil {
				return err
			}
			if worker.Name == "" {
				machine, _ := os.Hostname() // the process id still tells workers apart
				worker.Name = fmt.Sprintf("%s/%d", machine, os.Getpid())
			}
			return scheduler.Serve(cmd.Context(), worker, a.say)
		},
	}
	registerShared(cmd, &worker.Shared)
	cmd.Flags().StringVar(&worker.Name, "name", "", "the `NAME` by which the ledger calls this worker (default MACHINE/PID)")
	scheduler.Flags(cmd.Flags(), false)
	return cmd
}
