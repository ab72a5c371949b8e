package artifact

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/rotated"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
	"github.com/daubert-dfir/daubert/internal/format/weblog"
)

var webErrorKind = &Kind{
	Name:  "web_error",
	About: "One entry in the error log of Apache or nginx, or in Tomcat's own log.",
	Time: "The entry's stamp. It is local: `time_assumed` says where its zone comes from. " +
		"What the server's programs printed has none.",
	Caveat:    "A client chooses much of the text. The access log has the same requests, with what was answered.",
	Mechanism: "Web server",
	Fields: []FieldDoc{
		{"server", "`apache`, `nginx` or `tomcat`. It is absent for what the server's programs printed"},
		{"level", "The server's word for how serious it is"},
		{"module", "The module or class that wrote it"},
		{"pid", "The server's process id"},
		{"source_ip", "The client's address"},
		{"method", "The method of the request, in nginx's log"},
		{"url", "Its path and query"},
		{"application", "The archive that Tomcat deployed"},
		{"message", "The text, with any lines that continue it"},
		{"time_assumed", "What the time rests on"},
	},
	Summary: []string{"message", "source_ip"},
	Nature:  Log,
	Shows: []event.Mapping{
		{Action: event.ProgramInstalled, When: has("application"), Fields: bind(event.Name.From("application"))},
		{Action: event.WebRequest, When: has("source_ip"), Outcome: event.Unknown, Fields: bind(
			event.URL.From("url"), event.SourceIP.From("source_ip"), event.Method.From("method"), event.Direction.Is(event.Inbound),
		)},
	},
}

var (
	webErrorName = regexp.MustCompile(`(?:^|/)(?:(?:apache2?|httpd|nginx)/(?:[^/]+[._-])?error[._]log|catalina\.out)\b`)
	warDeployed  = regexp.MustCompile(`^(?:INFO: )?Deployment of web application archive \[?(.+?\.war)\]? has finished`)
)

var _ = register(&Artifact{
	Name: "web_error", Title: "Web error logs", Version: 1, Kinds: []*Kind{webErrorKind},
	Recognise: func(_ string, head []byte) bool {
		lines := textlines.Head(rotated.Head(head))
		// Other Java programs log as Tomcat does, and Java itself may print a few lines first.
		return slices.ContainsFunc(lines[:min(len(lines), 4)], func(line string) bool {
			m, found := weblog.ParseMessage(line)
			return found && (m.Server != weblog.Tomcat || strings.HasPrefix(m.Module, "org.apache.c"))
		})
	},
	Promised: webErrorName.MatchString,
	Parse:    textLogParser(webErrorParse).whole,
	Reread: func(ctx context.Context, in *Input, locator string) (*record.Record, error) {
		return textLogParser(webErrorParse).near(ctx, in, locator, []int64{0}, has("server"))
	},
})

func webErrorParse(_ context.Context, in *Input, log textLog, emit Emit) error {
	if name := textLogName(in); name == "error.log" || name == "error_log" {
		log.lines = textLogEnded(in, log.lines)
	}
	entries, stamped := 0, false
	err := weblog.ReadMessages(log.lines, func(m weblog.Message) error {
		entries, stamped = entries+1, stamped || m.Server != ""
		r := record.Record{Kind: webErrorKind.Name, Offset: m.Offset, Length: m.Length, Layers: log.Layers}
		values := map[string]string{
			"server": m.Server, "level": m.Level, "module": m.Module, "pid": m.PID, "source_ip": m.Client, "method": m.Method, "url": m.URL,
			"message": m.Text,
		}
		if m.Server != "" {
			values["time_assumed"] = in.SetLocalTime(&r, m.Clock)
		}
		if war := warDeployed.FindStringSubmatch(m.Text); war != nil && m.Server == weblog.Tomcat {
			values["application"] = war[1]
		}
		textLogFields(&r.Fields, webErrorKind.Fields, values, syslogNumbers)
		return emit(&r)
	})
	if entries > 0 && !stamped {
		in.Damaged("no line starts as those of Apache, nginx or Tomcat do, so its text was kept without times or clients")
	}
	return err
}
