package tool

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard/external"
)

// Lines is the arguments that choose from a program's output.
type Lines struct {
	Text   string `json:"text,omitempty" jsonschema:"Only lines that hold this"`
	Output string `json:"output,omitempty" jsonschema:"An earlier call's output, to read more of it without running it again"`
	Paging
}

type programResult struct {
	Output string `json:"output"`
	Page[outputLine]
}

type regripperInput struct {
	Plugin string `json:"plugin,omitempty" jsonschema:"Leave it out to list the plugins"`
	Path   string `json:"path,omitempty" jsonschema:"The hive's file, such as config/SYSTEM"`
	Host   string `json:"host,omitempty"`
	Lines
}

var _ = register(Tool{
	Name: "regripper", Adds: true,
	Offered: func(c *Call) bool {
		return slices.ContainsFunc(c.Coverage.Sources, isHive) && external.RegRipper.IsInstalled()
	},
	Description: "Run a RegRipper plugin on a hive, for keys that the other tools do not explain. Each line of output is a record.",
}, regripper)

func isHive(s *casefile.Source) bool { return s.Artifact == "registry" || s.Artifact == "amcache" }

func regripper(ctx context.Context, c *Call, in regripperInput) (*programResult, error) {
	return c.programLines(ctx, in.Lines, nil, func() (output *casefile.Output, remarks []string, err error) {
		if in.Plugin == "" {
			output, err = external.Job{Case: c.Case, Call: c.ID, Timeout: programTimeout}.RegRipperPlugins(ctx)
			return output, nil, statingGap(err)
		}
		err = c.withSources(ctx, Files{in.Path, in.Host}, func(job external.Job, files []*source.Source) (err error) {
			if len(files) > 1 || !isHive(&casefile.Source{Source: files[0]}) {
				return mistake("path must name one registry hive; list_files gives the paths")
			}
			output, remarks, err = job.RegRip(ctx, files[0], in.Plugin)
			return err
		})
		return output, remarks, err
	})
}

type plasoInput struct {
	Path    string `json:"path,omitempty" jsonschema:"A file, a folder, or a pattern of names such as *.log"`
	Parsers string `json:"parsers,omitempty" jsonschema:"Only these of Plaso's parsers, such as winreg,sqlite"`
	Scope
	Lines
}

var _ = register(Tool{
	Name: "plaso_timeline", Adds: true, Offered: func(*Call) bool { return external.Plaso.IsInstalled() },
	Description: "Make a Plaso timeline of evidence files that no other tool reads. It is slow, so choose few. " +
		"Each line of output is a record.",
}, plasoTimeline)

func plasoTimeline(ctx context.Context, c *Call, in plasoInput) (*programResult, error) {
	period, err := c.selection(in.Scope, Filter{})
	if err != nil {
		return nil, err
	}
	inPeriod := func(line string) bool {
		start, _, _ := strings.Cut(line, ",")
		moment, _ := record.ParseMoment(start) // a line without a time is in no period
		return casefile.Query{From: period.From, To: period.To}.Admits(&record.Record{Time: moment.Start})
	}
	return c.programLines(ctx, in.Lines, inPeriod, func() (output *casefile.Output, remarks []string, err error) {
		err = c.withSources(ctx, Files{in.Path, in.Host}, func(job external.Job, files []*source.Source) (err error) {
			output, remarks, err = job.PlasoTimeline(ctx, files, in.Parsers)
			return err
		})
		return output, remarks, err
	})
}

// programLines runs a program, unless an earlier output is named, and gives a page of the lines that are wanted.
func (c *Call) programLines(ctx context.Context, in Lines, wanted func(string) bool,
	run func() (*casefile.Output, []string, error)) (*programResult, error) {
	out := &programResult{}
	stored, err := c.Snapshot.Output(strings.TrimSpace(in.Output))
	if in.Output == "" {
		stored, out.Notes, err = run()
	}
	if err != nil || stored == nil {
		return nil, cmp.Or(err, mistake("there is no output %s", quoted(in.Output)))
	}
	out.Output = stored.ID
	out.Notes = append(out.Notes, stored.Notes...)
	in.Limit = min(cmp.Or(in.Limit, 200), 1000)
	var lines []outputLine
	sought := strings.ToLower(in.Text)
	err = c.Case.OutputLines(ctx, stored, func(r *record.Record) error {
		if text := r.Get("text"); holding(sought)(text) && (wanted == nil || wanted(text)) {
			out.Total++
			if out.Total > in.Offset && len(lines) < in.Limit {
				lines = append(lines, outputLine{ID(r.ID()), excerptAround(text, sought, c.width())})
			}
		}
		return nil
	})
	out.fill(c, out, in.Paging, out.Total, func(i int) outputLine { return lines[i-in.Offset] })
	return out, err
}
