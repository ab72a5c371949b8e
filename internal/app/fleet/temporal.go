// Package fleet carries triage's tasks to workers through Temporal. Each task is a workflow of one activity,
// so no history grows with the engagement. Temporal sees names, hashes and errors, and no record.
package fleet

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/pflag"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
)

// Temporal is a server and a queue on it.
type Temporal struct {
	address, namespace, queue string
	patience                  time.Duration
}

// Flags implements cli.Scheduler.
func (t *Temporal) Flags(flags *pflag.FlagSet, coordinates bool) {
	flags.StringVar(&t.address, "temporal", "", "the Temporal server, `HOST:PORT` (default TEMPORAL_ADDRESS, or localhost:7233)")
	flags.StringVar(&t.namespace, "namespace", "", "the Temporal namespace's `NAME` (default TEMPORAL_NAMESPACE, or default)")
	flags.StringVar(&t.queue, "queue", "daubert", "the task queue's `NAME`")
	if coordinates {
		flags.DurationVar(&t.patience, "worker-timeout", 30*time.Second,
			"give a task to another worker when its own has been silent for this `TIME`")
	}
}

// dial takes TLS and keys from where Temporal's own command line does.
func (t *Temporal) dial(ctx context.Context, identity string) (client.Client, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fmt.Errorf("reading Temporal's configuration: %w", err)
	}
	t.address = cmp.Or(t.address, options.HostPort, client.DefaultHostPort)
	t.namespace = cmp.Or(t.namespace, options.Namespace, client.DefaultNamespace)
	options.HostPort, options.Namespace, options.Identity = t.address, t.namespace, identity
	options.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("no Temporal server answers at %s (`temporal server start-dev` starts one): %w", t.address, err)
	}
	return c, nil
}
