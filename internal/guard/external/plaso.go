package external

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard"
)

// Plaso makes timelines of many kinds of file that Daubert does not read.
var Plaso = Program{Title: "Plaso", Names: []string{"psteal", "psteal.py"}, Install: "pip install plaso, in a virtual environment"}

var (
	parserList    = regexp.MustCompile(`^[a-z0-9_/!,]{0,500}$`)
	plasoWarnings = regexp.MustCompile(`Number of warnings generated while extracting events: (\d+)`)
)

// Plaso writes only to a new file, and its own messages go to stdout.
const plasoScript = `cd "$TMPDIR" && "$@" -w timeline.csv >&2 && tail -n +2 timeline.csv`

// PlasoTimeline gives the files' events in order, a line for each: time, what the time means, source, message, parser and file.
// parsers is Plaso's own filter, or empty for all. The strings are remarks on what limits the result.
func (j Job) PlasoTimeline(ctx context.Context, sources []*source.Source, parsers string) (*casefile.Output, []string, error) {
	if parsers = strings.ToLower(strings.ReplaceAll(parsers, " ", "")); !parserList.MatchString(parsers) {
		return nil, nil, &Gap{
			fmt.Sprintf("%.60q is not a list of Plaso's parsers", parsers), "give names with commas between them, such as winreg,lnk",
		}
	}
	program, err := Plaso.Find()
	if err != nil {
		return nil, nil, err
	}
	files, err := newStage()
	if err != nil {
		return nil, nil, err
	}
	defer files.remove()
	target := files.Folder
	files.noLinks = len(sources) > 1
	for _, file := range sources {
		copied, err := files.add(ctx, j.Sealed, file, path.Join(file.Root, file.Collection, file.Inner))
		if err == nil && len(sources) == 1 {
			target, err = filepath.EvalSymlinks(copied) // which Plaso opens if it is a disk image
		}
		if err != nil {
			return nil, nil, err
		}
	}
	// The times of the copies are not evidence, so filestat is left out.
	parsers = strings.TrimPrefix(parsers+",!filestat", ",")
	result, stderr, err := j.run(ctx, Plaso, files, guard.Tool{ReadOnly: guard.ProgramPaths(program), Argv: []string{
		"/bin/sh", "-c", plasoScript, "sh", program, "--source", target, "--parsers", parsers, "--single_process", "--unattended",
		"--status_view", "none", "--partitions", "all", "--vss_stores", "none", "--hashers", "none",
		"-o", "dynamic", "--fields", "datetime,timestamp_desc,source_long,message,parser,display_name",
	}})
	if err != nil {
		return nil, nil, err
	}
	if result.Output.Records == 0 {
		return nil, nil, &Gap{
			"Plaso gave no events, which does not show that there are none: it may have no parser for these files",
			"try other parsers, or search their strings",
		}
	}
	if count := plasoWarnings.FindStringSubmatch(stderr); count != nil {
		return result.Output, []string{"Plaso gave " + count[1] + " warnings, so it could not read all of these files"}, nil
	}
	return result.Output, nil, nil
}
