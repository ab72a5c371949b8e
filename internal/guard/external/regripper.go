package external

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard"
)

// RegRipper reports on registry hives.
var RegRipper = Program{Title: "RegRipper", Names: []string{"regripper", "rip.pl"}, Install: "apt install regripper"}

// A plugin is Perl that RegRipper loads by its name, so a name can never be a path.
var pluginName = regexp.MustCompile(`^[a-z0-9_]{1,60}$`)

// RegRipperPlugins lists the plugins, a line for each: name, version, hive and purpose.
func (j Job) RegRipperPlugins(ctx context.Context) (*casefile.Output, error) {
	program, err := RegRipper.Find()
	if err != nil {
		return nil, err
	}
	result, _, err := j.run(ctx, RegRipper, nil, guard.Tool{Argv: []string{program, "-l", "-c"}})
	if err != nil {
		return nil, err
	}
	return result.Output, nil
}

// RegRip runs one plugin on a hive. remarks is what limits the result.
func (j Job) RegRip(ctx context.Context, hive *source.Source, plugin string) (output *casefile.Output, remarks []string, err error) {
	if plugin = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(plugin)), ".pl"); !pluginName.MatchString(plugin) {
		return nil, nil, &Gap{fmt.Sprintf("%.60q is not a plugin's name", plugin), "list the plugins, and choose one"}
	}
	program, err := RegRipper.Find()
	if err != nil {
		return nil, nil, err
	}
	files, err := newStage()
	if err != nil {
		return nil, nil, err
	}
	defer files.remove()
	path, err := files.add(ctx, j.Sealed, hive, hive.Inner)
	if err != nil {
		return nil, nil, err
	}
	result, stderr, err := j.run(ctx, RegRipper, files, guard.Tool{Argv: []string{program, "-r", path, "-p", plugin}})
	const wrongHive = "check that it is meant for this kind of hive"
	switch {
	case strings.Contains(stderr, plugin+".pl not found"):
		return nil, nil, &Gap{"RegRipper has no plugin named " + plugin, "list the plugins, and choose one"}
	case err != nil:
		return nil, nil, err
	case strings.Contains(stderr, "Error in "): // it catches a plugin's death, and exits 0
		return nil, nil, &Gap{"the plugin " + plugin + " failed: " + lastLines(stderr), wrongHive}
	case result.Output.Records == 0:
		return nil, nil, &Gap{"the plugin " + plugin + " printed nothing, which does not show that there is nothing", wrongHive}
	}
	return result.Output, []string{`RegRipper does not replay transaction logs, and says "not found" also of a hive of the wrong kind`}, nil
}
