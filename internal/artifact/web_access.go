package artifact

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/rotated"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
	"github.com/daubert-dfir/daubert/internal/format/weblog"
)

var webKind = &Kind{
	Name:      "web_access",
	About:     "One request in an access log: IIS's formats and HTTPERR, or the common or combined format of Apache, nginx or Tomcat.",
	Time:      "The line's stamp. Apache gives the start of the request, and IIS and nginx its end.",
	TimeLabel: "request logged",
	Caveat: "A status of 200 shows that the server answered, not that it obeyed: a page ignores what it does not know. " +
		"The body of a POST is not logged. Behind a proxy the address is the proxy's, and the client chooses its headers. " +
		"If it is a private one, the event has the last public address in `forwarded_for` in its place.",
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
		{"computer", "The server's name"},
		{"rest", "What else the line holds"},
		{"time_assumed", "What the time rests on, in IIS's own format, whose stamps are local"},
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
	event.URLPath.From("url_path"), event.URL.From("url"), event.SourceIP.By(webClient, "source_ip"), event.UserName.From("user"),
	event.Method.From("method"), event.Status.From("status"), event.Referrer.From("referrer"), event.UserAgent.From("user_agent"),
	event.ResponseSize.From("size"), event.Direction.Is(event.Inbound),
)

// webClient sees through the network's own proxies. Each adds the address that it was called from, and what stands before is hearsay.
func webClient(r *record.Record) string {
	client, proxies := r.Get("source_ip"), r.Get("forwarded_for")
	if proxies == "" || event.IsPublic(client) {
		return client
	}
	for _, address := range slices.Backward(strings.FieldsFunc(proxies, func(c rune) bool { return strings.ContainsRune(", +", c) })) {
		if event.IsPublic(address) {
			return address
		}
	}
	return client
}

func webRefused(r *record.Record) bool    { return strings.HasPrefix(r.Get("status"), "4") }
func webNotRefused(r *record.Record) bool { return !webRefused(r) }
func webAnswered(r *record.Record) bool {
	return strings.HasPrefix(r.Get("status"), "2") || r.Get("status") == "304"
}

var webLogName = regexp.MustCompile(`^(?:(?:ssl_|localhost_|other_vhosts_)?access[._]log|(?:u_(?:ex|in|nc)|httperr)\d+(?:_x)?\.log)$`)

var _ = register(&Artifact{
	Name: "web_access", Title: "Web access logs", Version: 2, Kinds: []*Kind{webKind},
	Recognise: func(_ string, head []byte) bool { return weblog.Resembles(textlines.Head(rotated.Head(head))) },
	Promised:  func(file string) bool { return webLogName.MatchString(rotated.Name(file)) },
	Parse:     textLogParser(webParse).padded,
	Reread:    webReread,
	Names:     webHosts,
})

// webReader knows the day that IIS puts in a log's name.
func webReader(in *Input) *weblog.Reader {
	name := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(path.Base(in.Path)), "u_"), "in")
	day, _ := time.Parse("060102", name[:min(len(name), 6)]) // zero under any other name
	return &weblog.Reader{Day: day}
}

func webParse(_ context.Context, in *Input, log textLog, emit Emit) error {
	if webLogName.MatchString(textLogName(in)) {
		log.lines = textLogEnded(in, log.lines)
	}
	reader := webReader(in)
	var r record.Record
	var strays strayLines
	defer strays.report(in, "in the W3C, IIS, common or combined format")
	return log.lines(func(line textlines.Line) error {
		if request, found := reader.Read(line.Text); found {
			r = record.Record{Offset: line.Offset, Length: line.Length, Layers: log.Layers, Fields: r.Fields[:0]}
			return emit(webRecord(in, &r, &request))
		}
		if strings.TrimSpace(line.Text) != "" && !weblog.IsDirective(line.Text) {
			strays.add(line)
		}
		return nil
	})
}

// webRecord completes r. Its values are in the order of the kind's fields.
func webRecord(in *Input, r *record.Record, q *weblog.Request) *record.Record {
	r.Kind, r.Time = webKind.Name, q.Time
	url, timeBasis := q.URL(), ""
	if q.Local {
		timeBasis = in.SetLocalTime(r, q.Time)
	}
	for i, value := range [...]string{
		q.Client, q.User, q.Site, q.Method, url, weblog.Unescape(url), q.Path, q.Query, q.Protocol, q.Status, q.Size, q.Referrer, q.UserAgent,
		q.Cookie, q.ForwardedFor, q.ServerAddress, q.ServerPort, q.Computer, q.Rest, timeBasis,
	} {
		name := webKind.Fields[i].Name
		if n, err := webNumber(name, value); err == nil {
			r.Fields.AddInt(name, n)
		} else {
			r.Fields.AddText(name, value)
		}
	}
	return r
}

func webNumber(name, value string) (int64, error) {
	if value == "" || name != "status" && name != "size" && name != "server_port" {
		return 0, strconv.ErrSyntax
	}
	return strconv.ParseInt(value, 10, 64)
}

// webHosts takes the name that IIS gives its computer, where it logs that. On a volume, the system's own files say it better.
func webHosts(ctx context.Context, in *Input) (HostNames, error) {
	if strings.Contains(in.Path, "/") {
		return HostNames{}, nil
	}
	lines, err := textLogHead(ctx, in, 4*HeadSize)
	reader := webReader(in)
	for _, line := range lines {
		if request, found := reader.Read(line); found {
			return HostNames{Latest: request.Computer, At: request.Time}, nil
		}
	}
	return HostNames{}, err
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
	reader := webReader(in)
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
			found = webRecord(in, &record.Record{Offset: line.Offset, Length: line.Length, Layers: log.Layers}, &request).Keep()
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
