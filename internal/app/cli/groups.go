package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// groups orders the help as the work goes.
var groups = []struct{ title, commands string }{
	{"Start:", "demo triage"},
	{"Examine a case:", "findings hosts coverage search sweep serve crosschecks graph submit"},
	{"Hand over:", "review report export verify ledger"},
	{"Without a case:", "hunt parse rules artifacts symbols"},
	{"Agents and outside commands:", "setup mcp hook proxy run policy approve tools doctor transcript bench"},
}

func withGroups(root *cobra.Command) *cobra.Command {
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
	}
	return root
}

func addGrouped(root, cmd *cobra.Command) {
	for _, group := range groups {
		if root.ContainsGroup(group.title) && slices.Contains(strings.Fields(group.commands), cmd.Name()) {
			cmd.GroupID = group.title
		}
	}
	root.AddCommand(cmd)
}
