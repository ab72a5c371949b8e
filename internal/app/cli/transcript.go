package cli

import (
	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/agent"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

func transcriptCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "transcript CASE", Short: "List every request to a language model and its reply, with token counts", Args: arguments("CASE"),
		Example: "  daubert transcript c --json | jq -r .reply.body",
		RunE: func(_ *cobra.Command, args []string) error {
			return withSnapshot(args[0], func(snapshot casefile.Snapshot) error {
				traffic, err := agent.Traffic(snapshot)
				switch {
				case err != nil:
				case len(traffic) == 0:
					a.say("nothing of this case was sent to a model by triage")
				case asJSON:
					printJSONLines(a, traffic)
				default:
					a.printTraffic(traffic)
				}
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object an exchange, with both bodies")
	return cmd
}

func (a *app) printTraffic(traffic []agent.Exchange) {
	var rows [][]string
	for _, exchange := range traffic {
		request := exchange.Request
		in, out, result := "", "", "no reply was kept"
		if reply := exchange.Reply; reply != nil && reply.Error != "" {
			result = words.Clip(reply.Error, 120)
		} else if reply != nil {
			in, out, result = words.Number(reply.InputTokens), words.Number(reply.OutputTokens), "answered"
			if reply.Estimated {
				result += "; the counts are estimates"
			}
		}
		rows = append(rows, []string{a.time(request.Time), request.Call, request.Model, request.Role, request.Task, in, out, result})
	}
	a.printTable([]string{"TIME (UTC)", "CALL", "MODEL", "ROLE", "TASK", "TOKENS IN", "OUT", "RESULT"}, rows)
}
