package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/report/web"
)

var reportFormats = []string{"html", "md", "docx", "json"}

func reportCommand(a *app) *cobra.Command {
	var format, output string
	var places []string
	cmd := &cobra.Command{
		Use: "report CASE", Short: "Write the report as HTML, Markdown, DOCX or JSON", Args: arguments("CASE"),
		Example: "  daubert report c --format docx -o report.docx\n  daubert report c --format md",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(output), "."))
			if format == "" && slices.Contains(reportFormats, extension) {
				format = extension
			}
			if format, err = chooseFormat(format, reportFormats); err != nil {
				return err
			}
			return withCase(args[0], func(c *casefile.Case) error {
				if format == "html" && isOwnReport(c, output) {
					return web.Renew(cmd.Context(), c, Version, places)
				}
				return a.exportReport(cmd.Context(), c, format, output, places)
			})
		},
	}
	cmd.Flags().StringVar(&format, "format", "", "html, md, docx or json (default: by the name of the output)")
	cmd.Flags().StringVarP(&output, "output", "o", "-", "write to `FILE`; - is the standard output")
	registerEvidence(cmd, &places)
	return cmd
}

// exportReport writes a report outside the case, once the ledger has its hash.
func (a *app) exportReport(ctx context.Context, c *casefile.Case, format, output string, places []string) error {
	c, err := c.ForExport(places)
	if err != nil {
		return err
	}
	contents, err := report.Gather(c, Version)
	if err != nil {
		return err
	}
	contents.Zone = a.tz.location
	write := map[string]func(io.Writer) error{"md": contents.Markdown, "docx": contents.DOCX}[format]
	if write == nil {
		explored, err := web.Explore(ctx, c, contents, nil)
		if err != nil {
			return err
		}
		write = map[string]func(io.Writer) error{"html": explored.HTML, "json": explored.JSON}[format]
	}
	err = a.writeOutput(c, output, format == "docx", func(w io.Writer) error {
		var content bytes.Buffer
		if err := write(&content); err != nil {
			return err
		}
		written := c.Written(casefile.Page{content.Bytes()}, format, Version)
		if contents.Zone != nil {
			written.Zone = contents.Zone.String()
		}
		// A case on read-only media, or from the other side, must still give its report.
		if err := c.RecordExport(written); durable.IsFull(err) {
			return err
		} else if err != nil {
			a.say("the ledger does not record this report: %v", err)
		}
		_, err := content.WriteTo(w)
		return err
	}, places...)
	if err == nil && len(contents.Pending()) > 0 {
		a.say("no examiner has reviewed %s, and the report says so; see `daubert review --help`", words.Count(len(contents.Pending()), "finding"))
	}
	return err
}

func chooseFormat(given string, formats []string) (string, error) {
	format := strings.ToLower(strings.TrimSpace(given))
	if given == "" {
		return "", usage("--format is missing; it is one of %s", strings.Join(formats, ", "))
	} else if !slices.Contains(formats, format) {
		return "", usage("--format %q is none of %s", given, strings.Join(formats, ", "))
	}
	return format, nil
}

// isOwnReport also knows the place of one that has been deleted.
func isOwnReport(c *casefile.Case, path string) bool {
	inPlace := filepath.Base(path) == casefile.ReportName && sameFile(filepath.Dir(path), c.Folder)
	return inPlace || sameFile(path, filepath.Join(c.Folder, casefile.ReportName))
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, other := os.Stat(b)
	return err == nil && other == nil && os.SameFile(first, second)
}

// writeOutput replaces a file only once all of it is written, and never one in the evidence or of the case.
func (a *app) writeOutput(c *casefile.Case, path string, binary bool, write func(io.Writer) error, evidence ...string) error {
	buffered := func(w io.Writer) error {
		buffer := bufio.NewWriterSize(w, 256<<10)
		if err := write(buffer); err != nil {
			return err
		}
		return buffer.Flush()
	}
	info, err := os.Stat(path)
	switch {
	case path == "-" && binary && term.IsTerminal(int(os.Stdout.Fd())):
		return usage("this format is not text; give -o FILE")
	case path == "-":
		return write(a.out)
	case path == "" || err == nil && info.IsDir():
		return usage("-o %q is not the name of a file", path)
	case err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0:
		pipe, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(buffered(pipe), pipe.Close())
	case err == nil && !info.Mode().IsRegular():
		return usage("-o %s is not an ordinary file", path)
	}
	resolved, err := c.Destination(path, evidence)
	if errors.Is(err, casefile.ErrProtected) {
		return &failure{exitUsage, err, "choose another place with -o"}
	} else if err != nil {
		return err
	}
	if err := durable.Stream(resolved, 0o644, buffered); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	a.say("wrote %s", path)
	return nil
}
