package cli

import (
	"context"
	"fmt"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/report/web"
)

func serveCommand(a *app) *cobra.Command {
	var port int
	var places []string
	cmd := &cobra.Command{
		Use: "serve CASE", Short: "Explore, search and review a case in a browser", Args: arguments("CASE"),
		Long: "Show a case in a browser on this machine: the report, search over all records, review and waiting approvals.\n" +
			"CASE is a case folder or a report that `daubert report --format json` wrote. Open the address that is printed; it holds a token.",
		Example: "  daubert serve c\n  daubert serve report.json --port 8700",
		RunE: func(cmd *cobra.Command, args []string) error {
			if port < 0 || port > 65535 {
				return usage("--port must be from 1 to 65535")
			}
			if info, err := os.Stat(args[0]); err == nil && !info.IsDir() {
				return a.serveReport(cmd.Context(), args[0], port)
			}
			return a.serveCase(cmd.Context(), args[0], places, port)
		},
	}
	cmd.Flags().IntVar(&port, "port", 0, "listen on this `PORT` of 127.0.0.1; any free one unless given")
	registerEvidence(cmd, &places)
	return cmd
}

func (a *app) serveCase(ctx context.Context, folder string, places []string, port int) error {
	c, err := casefile.Open(folder)
	if err != nil {
		return err
	}
	defer c.Close()
	live := web.NewLive(c, Version, places)
	defer live.Close()
	// A damaged case is better refused here than in the browser.
	if _, err := live.Page(ctx); err != nil {
		return err
	}
	return a.serve(ctx, live.Routes(), port)
}

func (a *app) serveReport(ctx context.Context, path string, port int) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	exported, err := web.Load(file)
	if err != nil {
		return hinted(fmt.Errorf("%s: %w", path, err),
			"give a case folder, or the file from `daubert report CASE --format json`; an HTML report opens in a browser as it is")
	}
	routes, err := exported.Routes()
	if err != nil {
		return err
	}
	return a.serve(ctx, routes, port)
}

func (a *app) serve(ctx context.Context, routes http.Handler, port int) error {
	server, err := web.Listen(port, routes)
	if err != nil {
		return hinted(err, "choose another --port, or leave it out")
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	a.say("open this address in a browser on this machine; Ctrl-C stops the server")
	a.print("%s", server.URL())
	if err := a.out.Flush(); err != nil {
		return err
	}
	return server.Serve()
}
