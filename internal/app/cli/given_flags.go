package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
)

// givenFlags is what the examiner knows and the evidence does not say, for commands that have no case.
type givenFlags struct{ zone, host string }

func (g *givenFlags) register(cmd *cobra.Command) {
	registerZone(cmd, &g.zone)
	cmd.Flags().StringVar(&g.host, "host", "", "the `NAME` of the host of evidence that names none")
}

func registerZone(cmd *cobra.Command, zone *string) {
	cmd.Flags().Func("zone", "the `ZONE` of exported events that name none, such as Asia/Tokyo or +09:00", func(name string) error {
		_, err := artifact.ParseZone(name)
		*zone = name
		return err
	})
}

// apply gives what the examiner should hear of it.
func (g *givenFlags) apply(inventory *source.Inventory) (notes []string) {
	for _, c := range inventory.Collections {
		switch {
		case g.host == "" || !inventory.HasSources(c):
		case c.NamesNoHost():
			inventory.Credit(c, g.host, source.NamedByExaminer)
		case !strings.EqualFold(c.Host, g.host):
			notes = append(notes, fmt.Sprintf("%s was not credited to %s, since its files name their host", c.Place(), g.host))
		}
	}
	notes = append(notes, inventory.ApplyZone(g.zone)...)
	return append(notes, inventory.Unsaid()...)
}
