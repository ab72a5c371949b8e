package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/agent/mcpserver"
	"github.com/daubert-dfir/daubert/internal/agent/proxy"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/config"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/container"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/enforcer"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/serve"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

func proxyCommand(a *app) *cobra.Command {
	var file, engine, policyFile string
	var check bool
	var web mcpserver.HTTPOptions
	options := proxy.Options{Version: Version}
	cmd := &cobra.Command{
		Use: "proxy CASE --config FILE", Args: arguments("CASE"),
		Short: "Put the case's policy, sandbox and ledger in front of other MCP servers",
		Long: "Serve the tools of other MCP servers as one, on standard input and output unless --http is given.\n" +
			"Every call is judged and ledgered first, local servers are confined, and results are stored so that findings can cite them.\n" +
			"FILE is Daubert's own YAML, Valhuntir's gateway.yaml, or agentcontainer.json.\n\n" +
			"With --http it prints the URL and a new bearer token, or uses the one in " + mcpserver.TokenVariable + ".",
		Example: "  daubert proxy c --config proxy.yaml\n" +
			"  daubert proxy c --config agentcontainer.json --engine /var/run/docker.sock --http 8766",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkHTTPFlags(cmd, web); err != nil {
				return err
			}
			ctx, stop := serverContext(cmd.Context())
			defer stop()
			return withCase(args[0], func(c *casefile.Case) (err error) {
				if options.Config, err = config.Load(file, filepath.Join(c.Folder, casefile.WorkName)); err != nil {
					return err
				}
				options.Config.Engine = cmp.Or(engine, options.Config.Engine)
				for _, b := range options.Config.Backends {
					if b.Policy == "" && policyFile != "" {
						if b.Policy, err = filepath.Abs(policyFile); err != nil {
							return err
						}
					}
				}
				for _, note := range options.Config.Notes {
					a.say("%s", note)
				}
				if check {
					a.printBackends(options.Config)
					return proxy.Check(c, options)
				}
				return a.serveProxy(ctx, c, options, web)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&file, "config", "", "the `FILE` that names the back ends")
	flags.StringVar(&engine, "engine", "", "run containers through the Docker or Podman `SOCKET`")
	flags.StringVar(&policyFile, "policy", "", "judge by the policy in `FILE` where the configuration names none")
	flags.BoolVar(&options.ShowIDs, "show-ids", false, "add to each result a line that tells a model how to cite it")
	flags.BoolVar(&check, "check", false, "check the configuration and list its back ends, and start none")
	registerHTTP(cmd, &web)
	_ = cmd.MarkFlagRequired("config")
	return cmd
}

func (a *app) printBackends(c *config.Config) {
	var rows [][]string
	list := func(names []string, absent string) string {
		if names == nil {
			return absent
		}
		return cmp.Or(strings.Join(names, ","), "none")
	}
	for _, b := range c.Backends {
		rows = append(rows, []string{
			b.Name, string(b.Kind), list(b.Tools, "all"), list(b.Ask, "none"), strconv.Itoa(int(b.Concurrency)),
			time.Duration(b.Timeout).String(), list(b.Allow, "none"), strings.TrimSpace(b.Image + b.Address() + " " + strings.Join(b.Command, " ")),
		})
	}
	a.printTable([]string{"BACK END", "KIND", "TOOLS", "ASK", "AT ONCE", "TIMEOUT", "EGRESS", "RUNS"}, rows)
}

func (a *app) serveProxy(ctx context.Context, c *casefile.Case, options proxy.Options, web mcpserver.HTTPOptions) (err error) {
	var endpoint *mcpserver.Endpoint
	if web.Address != "" {
		if endpoint, err = a.listenMCP(web); err != nil {
			return err
		}
	}
	var saying sync.Mutex
	options.Say = func(format string, args ...any) {
		saying.Lock()
		defer saying.Unlock()
		a.say(format, args...)
	}
	p, err := proxy.Start(ctx, c, options)
	if errors.Is(err, proxy.ErrNoBackend) {
		return hinted(err, "a local server sees only system folders, the evidence and what `read` lists; "+
			"`daubert doctor` checks the sandbox and containers")
	} else if err != nil {
		return err
	}
	defer p.Close()
	if endpoint == nil {
		return serve.Stdio(ctx, p, os.Stdin, os.Stdout)
	}
	return endpoint.ServeHandler(ctx, serve.HTTP(p))
}

// diagnoseProxy calls only an engine that was named.
func diagnoseProxy(ctx context.Context, engine string) []diagnosis {
	network := passed("enforcer", "eBPF can hold a proxied container to its list of destinations")
	if err := enforcer.Probe(); err != nil {
		detail := err.Error() + ", so a proxied container with a port or an allow list is refused, and the others get no network"
		network = diagnosis{"enforcer", limited, detail, "run `daubert proxy` as root, on Linux 5.11 or later with cgroup2"}
	}
	name, err := container.Describe(ctx, engine)
	containers := diagnosis{Check: "containers", Status: limited}
	switch {
	case errors.Is(err, container.ErrNoEngine):
		containers.Detail, containers.Fix = "not checked, since no engine was named; only `daubert proxy` uses one", "give --engine SOCKET"
	case err != nil:
		containers.Detail, containers.Fix = err.Error(), "start Docker Engine or `podman system service`, and let this user open its socket"
	default:
		containers = passed("containers", name+"; the files that a container opens are not observed")
	}
	return []diagnosis{network, containers}
}
