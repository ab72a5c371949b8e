package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/guard/external/catalogue"
)

const notPermission = "Listing is not permission: `daubert policy check` says whether a command may run."

func toolsCommand(a *app) *cobra.Command {
	var asJSON, installedOnly bool
	cmd := &cobra.Command{
		Use: "tools [NAME]", Short: "List outside forensic commands and which are installed, or explain one", Args: cobra.MaximumNArgs(1),
		Long: "List outside forensic commands and which are installed, or explain one.\n" +
			"A NAME that is no command is looked for in names, packages, categories and purposes.",
		Example: "  daubert tools --installed\n  daubert tools fls\n  daubert tools registry",
		RunE: func(_ *cobra.Command, args []string) error {
			word := strings.TrimSpace(strings.Join(args, ""))
			if tool, found := catalogue.Find(word); found && asJSON {
				a.printJSON(tool)
				return nil
			} else if found {
				a.explainTool(tool)
				return nil
			}
			tools := slices.DeleteFunc(catalogue.All(), func(t catalogue.Tool) bool { return !t.Mentions(word) })
			if len(tools) == 0 {
				return hinted(fmt.Errorf("the catalogue has nothing about %q", word), "`daubert tools` lists all of it")
			}
			a.listTools(tools, installedOnly, asJSON)
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a command")
	cmd.Flags().BoolVar(&installedOnly, "installed", false, "list only the commands that are on the PATH")
	return cmd
}

func (a *app) listTools(tools []catalogue.Tool, installedOnly, asJSON bool) {
	var rows [][]string
	installed := 0
	for _, t := range tools {
		state := "no"
		if t.Installed {
			state, installed = "yes", installed+1
		} else if installedOnly {
			continue
		}
		rows = append(rows, []string{t.Name, t.Category, state, t.Package, cmp.Or(t.Purpose, "-")})
		if asJSON {
			a.printJSON(t)
		}
	}
	if !asJSON {
		a.printTable([]string{"COMMAND", "CATEGORY", "INSTALLED", "PACKAGE", "PURPOSE"}, rows)
		a.print("")
		a.print("%d of %s installed. %s", installed, words.Count(len(tools), "command"), notPermission)
	}
}

func (a *app) explainTool(t catalogue.Tool) {
	a.print("%s (%s; package %s)", strings.Join(append([]string{t.Name}, t.Aliases...), ", "), t.Category, t.Package)
	a.print("%s", cmp.Or(t.Purpose, "The catalogue has no notes on it."))
	a.print("")
	a.print("Installed    %s", cmp.Or(t.Path, "no"))
	labelled := func(label string, lines ...string) {
		for _, line := range lines {
			if line != "" {
				a.print("%-12s %s", label, line)
				label = ""
			}
		}
	}
	width := 0
	for _, f := range t.Flags {
		width = max(width, len(f.Flag))
	}
	var flags []string
	for _, f := range t.Flags {
		flags = append(flags, fmt.Sprintf("%-*s  %s", width, f.Flag, f.Meaning))
	}
	labelled("Example", t.Example)
	labelled("Flags", flags...)
	labelled("Caveats", t.Caveats...)
	labelled("Corroborate", strings.Join(t.Corroborate, "; "))
	a.print("")
	a.print("%s", notPermission)
}
