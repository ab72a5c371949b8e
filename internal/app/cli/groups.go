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
	group("Start:", timed(demoCommand), timed(triageCommand))
	group("Examine a case:", timed(incidentsCommand), timed(findingsCommand), timed(hostsCommand), timed(coverageCommand),
		timed(searchCommand), timed(countCommand), timed(showCommand), timed(logonsCommand), timed(sweepCommand),
		serveCommand, timed(crossChecksCommand), timed(graphCommand), submitCommand)
	group("Hand over:", timed(reviewCommand), caseCommand, timed(reportCommand), exportCommand, verifyCommand, timed(ledgerCommand))
	group("Without a case:", timed(huntCommand), parseCommand, rulesCommand, artifactsCommand, symbolsCommand)
	group("Agents and outside commands:", setupCommand, mcpCommand, hookCommand, proxyCommand, runCommand, policyCommand,
		timed(approveCommand), toolsCommand, doctorCommand, timed(transcriptCommand), benchCommand)
}
