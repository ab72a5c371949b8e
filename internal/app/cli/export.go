package cli

import (
	"context"
	"errors"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/app/bundle"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/query/search"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/report/export"
)

var (
	exportFormats = []string{"csv", "timesketch", "bodyfile", "iocs", "stix", "misp", "navigator", "bundle"}
	recordExports = map[string]func(*export.Records, io.Writer) error{
		"csv": (*export.Records).CSV, "timesketch": (*export.Records).Timesketch, "bodyfile": (*export.Records).Bodyfile,
	}
	findingExports = map[string]func(io.Writer, *report.Contents) error{
		"iocs": export.IOCs, "stix": export.STIX, "misp": export.MISP, "navigator": export.Navigator,
	}
)

type exportFlags struct {
	format, output string
	filter         selectionFlags
	selection      search.Selection
	bundle         bundle.Options
}

func exportCommand(a *app) *cobra.Command {
	var flags exportFlags
	cmd := &cobra.Command{
		Use: "export CASE", Short: "Write the records, the indicators or a signed bundle for other tools and people", Args: arguments("CASE"),
		Long: "Write a case for other tools and people.\n" +
			"  csv, timesketch, bodyfile   every record, as a timeline\n" +
			"  iocs, stix, misp            the report's indicators\n" +
			"  navigator                   its ATT&CK techniques\n" +
			"  bundle                      the case and its reports in a signed zip file, for `daubert verify`",
		Example: "  daubert export c --format csv --from 2024-05-17 -o timeline.csv\n" +
			"  daubert export c --format bundle --with-evidence -o case.zip",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if flags.format, err = chooseFormat(flags.format, exportFormats); err != nil {
				return err
			}
			if recordExports[flags.format] == nil && slices.ContainsFunc(selectionFlagNames, cmd.Flags().Changed) {
				return usage("--where, --host, --kind, --from and --to are only for csv, timesketch and bodyfile")
			} else if flags.format != "bundle" && slices.ContainsFunc([]string{"with-evidence", "evidence", "timestamp"}, cmd.Flags().Changed) {
				return usage("--with-evidence, --evidence and --timestamp are only for a bundle")
			}
			if cmd.Flags().Changed("timestamp") && !isWebAddress(flags.bundle.Timestamp) {
				return usage("--timestamp must be the http or https address of an RFC 3161 authority")
			}
			if flags.selection, err = flags.filter.read(a.zone()); err != nil {
				return err
			}
			return withCase(args[0], func(c *casefile.Case) error { return a.export(cmd.Context(), c, flags) })
		},
	}
	cmd.Flags().StringVar(&flags.format, "format", "", strings.Join(exportFormats, ", "))
	cmd.Flags().StringVarP(&flags.output, "output", "o", "-", "write to `FILE`; - is the standard output")
	flags.filter.register(cmd)
	cmd.Flags().BoolVar(&flags.bundle.WithEvidence, "with-evidence", false, "put the sealed evidence in the bundle")
	cmd.Flags().StringVar(&flags.bundle.Timestamp, "timestamp", "", "have the RFC 3161 authority at `URL` sign the bundle's ledger head")
	registerEvidence(cmd, &flags.bundle.Evidence)
	return cmd
}

func (a *app) export(ctx context.Context, c *casefile.Case, flags exportFlags) error {
	if flags.format == "bundle" {
		return a.exportBundle(ctx, c, flags)
	}
	contents, err := report.Gather(c, Version)
	switch {
	case err != nil:
		return err
	case recordExports[flags.format] != nil:
		return a.exportRecords(ctx, c, contents, flags)
	case flags.format != "navigator" && len(contents.Indicators) == 0:
		a.say("the findings give no indicators")
	}
	return a.writeOutput(c, flags.output, false, func(w io.Writer) error { return findingExports[flags.format](w, contents) })
}

func (a *app) exportRecords(ctx context.Context, c *casefile.Case, contents *report.Contents, flags exportFlags) error {
	q, err := a.newQuestion(c, flags.selection)
	if err != nil {
		return err
	}
	records, err := export.NewRecords(ctx, c, contents, q.Query())
	if err == nil {
		err = a.writeOutput(c, flags.output, false, func(w io.Writer) error { return recordExports[flags.format](records, w) })
	}
	if err == nil && records.Rows == 0 && q.Where != nil {
		_, err = q.find(ctx) // which names a misspelt field
	}
	switch {
	case err != nil:
	case records.Untimed > 0:
		a.say("%s; left out %s with no time that this format can hold", words.Count(records.Rows, "row"), words.Count(records.Untimed, "record"))
	case flags.format == "csv" && records.Rows > export.ExcelRows:
		a.say("%s, which is more than Excel opens; narrow it with --where, --host, --kind, --from or --to", words.Count(records.Rows, "row"))
	default:
		a.say("%s", words.Count(records.Rows, "row"))
	}
	return err
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}

func (a *app) exportBundle(ctx context.Context, c *casefile.Case, flags exportFlags) error {
	var made *bundle.Made
	flags.bundle.Progress = a.progress
	err := a.writeOutput(c, flags.output, true, func(w io.Writer) (err error) {
		made, err = flags.bundle.Write(ctx, w, c)
		return err
	}, flags.bundle.Evidence...)
	if errors.Is(err, bundle.ErrUnverified) {
		return &failure{exitUnverified, err, "`daubert verify` lists every failure"}
	} else if err == nil {
		a.say("hand these over apart from the bundle: %s", pinFlags(made.Signers, made.Head))
	}
	return err
}
