package artifact

import (
	"context"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/rotated"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
	"github.com/daubert-dfir/daubert/internal/format/weblog"
)

var webKind = &Kind{
	Name:      "web_access",
	About:     "One request in a web server's access log: IIS's W3C format, or the common or combined format of Apache, nginx or Tomcat.",
	Time:      "The line's stamp. Apache gives the start of the request, and IIS and nginx its end.",
	TimeLabel: "request logged",
	Caveat: "A status of 200 shows that the server answered, not that it obeyed: a page ignores what it does not know. " +
		"The body of a POST is not logged. Behind a proxy the address is the proxy's, and the client chooses its headers.",
	Mechanism: "Web server",
	Fields: []FieldDoc{
		{"source_ip", "The client's address, or its name if the server looked that up"},
		{"user", "The account that the client gave. With status 401 it was refused"},
		{"site", "The site's name"},
		{"method", "GET, POST and so on"},
		{"url", "The path with its query, as logged"},
		{"decoded_url", "The same with its percent signs, and the plus signs of its query, undone once"},
		{"url_path", "The path alone, or whatever was sent that is no HTTP"},
		{"url_query", "The query alone"},
		{"protocol", "The version of HTTP"},
		{"status", "The status code"},
		{"size", "The bytes that were sent back"},
		{"referrer", "The Referer header"},
		{"user_agent", "The User-Agent header"},
		{"cookie", "The Cookie header"},
		{"forwarded_for", "The X-Forwarded-For header"},
		{"server_ip", "The server's address"},
		{"server_port", "The server's port"},
		{"rest", "What else the line holds"},
	},
	Summary: []string{"url", "source_ip", "method", "status"},
	Nature:  Log,
	Shows: []event.Mapping{
		{Action: event.WebRequest, When: webRefused, Outcome: event.Failure, Fields: webRequest},
		// A redirect or a server's error may follow a request that did its work.
		{Action: event.WebRequest, When: webNotRefused, Outcome: event.Unknown, Worked: webAnswered, Fields: webRequest},
	},
}

var webRequest = bind(
	event.URLPath.From("url_path"), event.URL.From("url"), event.SourceIP.From("source_ip"), event.UserName.From("user"),
	event.Method.From("method"), event.Status.From("status"), event.Referrer.From("referrer"), event.UserAgent.From("user_agent"),
	event.Direction.Is(event.Inbound),
)

func webRefused(r *record.Record) bool    { return strings.HasPrefix(r.Get("status"), "4") }
func webNotRefused(r *record.Record) bool { return !webRefused(r) }
func webAnswered(r *record.Record) bool {
	return strings.HasPrefix(r.Get("status"), "2") || r.Get("status") == "304"
}

var webLogName = regexp.MustCompile(`^(?:(?:ssl_|localhost_|other_vhosts_)?access[._]log|u_ex\d+(?:_x)?\.log)$`)

var _ = register(&Artifact{
	Name: "web_access", Title: "Web access logs", Version: 1, Kinds: []*Kind{webKind},
	Recognise: func(_ string, head []byte) bool { return weblog.Resembles(textlines.Head(rotated.Head(head))) },
	Promised:  func(file string) bool { return webLogName.MatchString(rotated.Name(file)) },
	Parse:     textLogParser(webParse).padded,
	Reread:    webReread,
})

func webParse(_ context.Context, in *Input, log textLog, emit Emit) error {
	var reader weblog.Reader
	if webLogName.MatchString(textLogName(in)) {
		log.lines = textLogEnded(in, log.lines)
	}
	unread, first := 0, math.MaxInt
	err := log.lines(func(line textlines.Line) error {
		if request, found := reader.Read(line.Text); found {
			return emit(webRecord(request, line, log.Layers))
		}
		if strings.TrimSpace(line.Text) != "" && !weblog.IsDirective(line.Text) {
			unread, first = unread+1, min(first, line.Number)
		}
		return nil
	})
	if unread > 0 {
		in.Damaged("lines that are not in the W3C, common or combined format were left out: %d, from line %d", unread, first)
	}
	return err
}

var webNumbers = map[string]bool{"status": true, "size": true, "server_port": true}

func webRecord(q weblog.Request, line textlines.Line, layers []string) *record.Record {
	r := &record.Record{Kind: webKind.Name, Time: q.Time, Offset: line.Offset, Length: line.Length, Layers: layers}
	textLogFields(&r.Fields, webKind.Fields, map[string]string{
		"source_ip": q.Client, "user": q.User, "site": q.Site, "method": q.Method, "url": q.URL(), "decoded_url": weblog.Unescape(q.URL()),
		"url_path": q.Path, "url_query": q.Query, "protocol": q.Protocol, "status": q.Status, "size": q.Size, "referrer": q.Referrer,
		"user_agent": q.UserAgent, "cookie": q.Cookie, "forwarded_for": q.ForwardedFor, "server_ip": q.ServerAddress,
		"server_port": q.ServerPort, "rest": q.Rest,
	}, webNumbers)
	return r
}

// webReread reads the one line, under the headers that stand before it.
func webReread(ctx context.Context, in *Input, locator string) (found *record.Record, err error) {
	offset, err := strconv.ParseInt(locator, 10, 64)
	if err != nil || offset < 0 || strconv.FormatInt(offset, 10) != locator {
		return nil, ErrNoRecord
	}
	log, err := textLogOpen(ctx, in)
	if err != nil {
		return nil, err
	}
	var reader weblog.Reader
	if log.Layers == nil {
		if err := webDirectives(in, log); err != nil {
			return nil, err
		}
		for _, directive := range in.directives {
			if directive.Offset < offset {
				reader.Read(directive.Text)
			}
		}
		log.lines = textlines.From(in.Data, in.Data.Size(), offset)
	}
	err = log.lines(func(line textlines.Line) error {
		if line.Offset < offset {
			if weblog.IsDirective(line.Text) {
				reader.Read(line.Text)
			}
			return nil
		}
		if request, isRequest := reader.Read(line.Text); isRequest && line.Offset == offset {
			found = webRecord(request, line, log.Layers)
		}
		return ErrNoRecord
	})
	switch {
	case found != nil:
		return found, nil
	case textlines.ReachedEnd(err):
		return nil, ErrNoRecord
	}
	return nil, err
}

// webDirectives finds a log's headers, once for all of its citations.
func webDirectives(in *Input, log textLog) error {
	if in.directives != nil {
		return nil
	}
	directives := []textlines.Line{}
	err := log.lines(func(line textlines.Line) error {
		if weblog.IsDirective(line.Text) {
			directives = append(directives, textlines.Line{Text: line.Text, Offset: line.Offset})
		}
		return nil
	})
	if !textlines.ReachedEnd(err) {
		return err
	}
	in.directives = directives
	return nil
}
