package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/agent/mcpserver"
	"github.com/daubert-dfir/daubert/internal/agent/tool"
	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

func mcpCommand(a *app) *cobra.Command {
	var options tool.Options
	var web mcpserver.HTTPOptions
	cmd := &cobra.Command{
		Use: "mcp CASE", Short: "Let your own agent work a case through typed, read-only tools", Args: arguments("CASE"),
		Long: "Serve a case over the Model Context Protocol, on standard input and output unless --http is given.\n" +
			"Every call is ledgered, and findings pass the same gate as any other. `daubert setup` configures a client.\n\n" +
			"With --http it prints the URL and a new bearer token, or uses the one in " + mcpserver.TokenVariable + ".",
		Example: "  daubert mcp c\n  daubert mcp c --http 8765\n  daubert mcp c --http 10.0.0.5:8765 --tls-cert cert.pem --tls-key key.pem",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkHTTPFlags(cmd, web); err != nil {
				return err
			}
			switch {
			case options.Policy != "" && !options.AllowCommands:
				return usage("--policy judges commands, so it needs --allow-commands")
			case options.Budget < tool.MinBudget:
				return usage("--budget must be at least %d", tool.MinBudget)
			}
			ctx, stop := serverContext(cmd.Context())
			defer stop()
			return withCase(args[0], func(c *casefile.Case) error {
				session, err := tool.Open(c, options)
				if err != nil {
					return err
				}
				return errors.Join(a.serveMCP(ctx, session, web), session.Close())
			})
		},
	}
	flags := cmd.Flags()
	registerHTTP(cmd, &web)
	flags.StringVar(&options.Author, "author", "agent", "credit the findings to `NAME`")
	flags.IntVar(&options.Budget, "budget", tool.DefaultBudget, "keep each result to about this many `TOKENS`")
	flags.BoolVar(&options.AllowCommands, "allow-commands", false, "also offer run_command, which passes the policy and the sandbox")
	flags.StringVar(&options.Policy, "policy", "", "judge commands by the policy in `FILE`, and not the built-in one")
	flags.StringVar(&options.Critic, "critic", "", "ask the agent to have each accepted finding reviewed by the subagent `NAME`")
	flags.Var(yaraFlag{&options.Yara}, "yara", "also offer yara_scan, with the file or folder of `RULES`")
	registerEvidence(cmd, &options.Places)
	return cmd
}

func (a *app) serveMCP(ctx context.Context, session *tool.Session, web mcpserver.HTTPOptions) error {
	server := mcpserver.New(session, Version)
	if web.Address == "" {
		if terminal.IsTerminal(os.Stdin) {
			a.say("waiting for an MCP client on standard input; `daubert setup` configures one, and Ctrl-C stops this")
		}
		return mcpserver.ServeStdio(ctx, server)
	}
	endpoint, err := a.listenMCP(web)
	if err != nil {
		return err
	}
	return endpoint.Serve(ctx, server)
}

func registerHTTP(cmd *cobra.Command, web *mcpserver.HTTPOptions) {
	flags := cmd.Flags()
	flags.StringVar(&web.Address, "http", "", "serve Streamable HTTP at `ADDR`, which is a port of 127.0.0.1 or HOST:PORT")
	flags.StringVar(&web.CertFile, "tls-cert", "", "the certificate, a PEM `FILE`; needed for any address but loopback")
	flags.StringVar(&web.KeyFile, "tls-key", "", "the certificate's private key, a PEM `FILE`")
	flags.StringArrayVar(&web.Origins, "allow-origin", nil, "accept requests with this `ORIGIN` header (repeatable)")
}

func checkHTTPFlags(cmd *cobra.Command, web mcpserver.HTTPOptions) error {
	asksForHTTP := cmd.Flags().Changed("http") || web.CertFile != "" || web.KeyFile != "" || web.Origins != nil
	switch {
	case web.Address == "" && asksForHTTP:
		return usage("--http needs an address, and --tls-cert, --tls-key and --allow-origin need --http")
	case (web.CertFile == "") != (web.KeyFile == ""):
		return usage("give both --tls-cert and --tls-key")
	}
	return nil
}

// serverContext ends on a signal. A client ends its server so, or by closing the pipes, and the last results are still ledgered.
func serverContext(ctx context.Context) (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
}

// listenMCP opens the port, and prints what a client needs.
func (a *app) listenMCP(web mcpserver.HTTPOptions) (*mcpserver.Endpoint, error) {
	web.Token = os.Getenv(mcpserver.TokenVariable)
	endpoint, err := mcpserver.Listen(web)
	if errors.Is(err, mcpserver.ErrNeedsTLS) {
		return nil, usage("%w; give --tls-cert and --tls-key, or listen on 127.0.0.1", err)
	} else if err != nil {
		return nil, err
	}
	a.say("serving MCP to clients that send the header Authorization: Bearer TOKEN; Ctrl-C stops the server")
	a.print("%s", endpoint.URL)
	if web.Token == "" {
		a.print("%s", endpoint.Token)
	}
	return endpoint, a.out.Flush()
}
