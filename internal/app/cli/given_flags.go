package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/format/codepage"
)

// givenFlags is what the examiner knows and the evidence does not say, for commands that have no case.
type givenFlags struct {
	source.Given
	host string
}

func (g *givenFlags) register(cmd *cobra.Command) {
	registerGiven(cmd, &g.Given)
	cmd.Flags().StringVar(&g.host, "host", "", "the `NAME` of the host of evidence that names none")
}

func registerGiven(cmd *cobra.Command, given *source.Given) {
	cmd.Flags().Func("zone", "the `ZONE` of local times, if the evidence names none: Asia/Tokyo, +09:00", func(name string) error {
		_, err := artifact.ParseZone(name)
		given.Zone = name
		return err
	})
	cmd.Flags().Func("year", "the `YEAR` in which a log ends, if the evidence names none", func(text string) error {
		if given.Year, _ = strconv.Atoi(text); given.Year < 1970 || given.Year > 9998 {
			return errors.New("give the year in four digits, such as 2024")
		}
		return nil
	})
	const about = "the code `PAGE` of text that is not Unicode, if the evidence names none: 932, 1251"
	cmd.Flags().Func("code-page", about, func(name string) (err error) {
		given.CodePage, err = codepage.Parse(name)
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
	notes = append(notes, inventory.Apply(g.Given)...)
	return append(notes, inventory.Unsaid()...)
}
