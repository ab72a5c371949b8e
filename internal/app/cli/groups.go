package cli

import (
	"github.com/spf13/cobra"
)

// addCommands adds every command, grouped in the help as the work goes.
func addCommands(root *cobra.Command, a *app) {
	group := func(title string, commands ...func(*app) *cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			cmd := command(a)
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Start:", demoCommand, triageCommand)
	group("Examine a case:", incidentsCommand, findingsCommand, hostsCommand, coverageCommand, searchCommand, sweepCommand,
		serveCommand, crossChecksCommand, graphCommand, submitCommand)
	group("Hand over:", reviewCommand, caseCommand, reportCommand, exportCommand, verifyCommand, ledgerCommand)
	group("Without a case:", huntCommand, parseCommand, rulesCommand, artifactsCommand, symbolsCommand)
	group("Agents and outside commands:", setupCommand, mcpCommand, hookCommand, proxyCommand, runCommand, policyCommand,
		approveCommand, toolsCommand, doctorCommand, transcriptCommand, benchCommand)
}
