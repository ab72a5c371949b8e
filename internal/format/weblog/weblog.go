// Package weblog reads web servers' logs: IIS's formats, the common and combined formats, and the errors of Apache, nginx and Tomcat.
package weblog

import (
	"net/netip"
	"strconv"
	"strings"
	"time"
)

// Request is one line. Its values are as the server wrote them, and empty where it wrote a dash or nothing.
type Request struct {
	// Time is zero if the server did not know it. If Local is set, it holds the digits of the host's local time.
	Time                                    time.Time
	Local                                   bool
	Client, User, Site, Computer            string
	Method, Path, Query, Protocol           string
	Status, Size                            string
	Referrer, UserAgent, Cookie             string
	ServerAddress, ServerPort, ForwardedFor string
	// Rest is what the line holds besides.
	Rest string
}

// URL is the path with its query.
func (r Request) URL() string {
	if r.Query == "" {
		return r.Path
	}
	return r.Path + "?" + r.Query
}

// Reader reads lines in order, since a W3C log names its columns anew whenever the server starts.
type Reader struct {
	// Day, if set, is about when the log was written.
	Day time.Time

	columns []string
	date    string
	values  []string
	// Most lines have the stamp of the one before.
	stamp string
	at    time.Time
}

func (r *Reader) time(layout, stamp string) (at time.Time, known bool) {
	if stamp != r.stamp || stamp == "" {
		at, err := time.Parse(layout, stamp)
		if err != nil {
			return at, false
		}
		r.stamp, r.at = stamp, at.UTC()
	}
	return r.at, true
}

// IsDirective reports whether a line is one of a W3C log's headers.
func IsDirective(line string) bool { return strings.HasPrefix(line, "#") }

// Read gives a line's request. A directive has none, and is remembered.
func (r *Reader) Read(line string) (request Request, found bool) {
	switch {
	case IsDirective(line):
		r.obey(line)
		return Request{}, false
	case r.columns != nil:
		return r.readW3C(line)
	}
	if request, found = r.readCommon(line); found {
		return request, true
	}
	return r.readIIS(line)
}

// Resembles reports whether these first lines of a file are an access log's.
func Resembles(lines []string) bool {
	var reader Reader
	balance := 0
	for i, line := range lines {
		switch _, found := reader.Read(line); {
		case reader.columns != nil:
			return reader.isOfRequests()
		case found:
			balance++
		case line != "" && i < len(lines)-1: // the last may be cut short
			balance--
		}
	}
	return balance > 0
}

func orNothing(value string) string {
	if value == "-" {
		return ""
	}
	return value
}

// readCommon reads [site] client ident user [time] "request" status size ["referrer" "agent" "proxies"].
func (r *Reader) readCommon(line string) (q Request, found bool) {
	head, rest, _ := strings.Cut(line, `] "`)
	bracket := strings.LastIndex(head, " [")
	if bracket < 0 {
		return q, false
	}
	at, dated := r.time("02/Jan/2006:15:04:05 -0700", head[bracket+2:])
	who := r.split(head[:bracket])
	if !dated || len(who) < 3 {
		return q, false
	}
	// Tomcat dates a request that it could not read 1970.
	if at.Unix() != 0 {
		q.Time = at
	}
	q.readWho(who)

	request, rest, found := cutQuoted(rest, startsWithStatus)
	if !found {
		return q, false
	}
	q.readRequestLine(request)
	q.Status, rest, _ = strings.Cut(rest[1:], " ")
	q.Size, rest, _ = strings.Cut(rest, " ")
	q.Size = orNothing(q.Size)
	for _, header := range []*string{&q.Referrer, &q.UserAgent} {
		if quoted, isQuoted := strings.CutPrefix(rest, `"`); isQuoted {
			*header, rest, _ = cutQuoted(quoted, func(after string) bool { return after == "" || after[0] == ' ' })
			*header, rest = orNothing(*header), strings.TrimPrefix(rest, " ")
		}
	}
	// nginx's stock format ends so.
	if proxies := strings.Trim(rest, `"`); len(proxies) == len(rest)-2 {
		if _, err := netip.ParseAddr(proxies[strings.LastIndexAny(proxies, ", ")+1:]); err == nil {
			q.ForwardedFor, rest = proxies, ""
		} else if proxies == "-" {
			rest = ""
		}
	}
	q.Rest = rest
	return q, true
}

// readWho allows for a site before the client, a list of proxies after it, and spaces in the user's name.
func (r *Request) readWho(words []string) {
	if len(words) > 3 && words[1] != "-" && !strings.HasSuffix(words[0], ",") {
		if _, err := netip.ParseAddr(strings.TrimSuffix(words[1], ",")); err == nil || words[2] == "-" {
			r.Site, words = words[0], words[1:]
		}
	}
	r.Client = strings.TrimSuffix(words[0], ",")
	proxies := 0
	for len(words)-proxies > 3 && strings.HasSuffix(words[proxies], ",") {
		proxies++
	}
	if proxies > 0 {
		r.ForwardedFor = strings.Join(words[:proxies+1], " ")
	}
	r.User = orNothing(strings.Join(words[proxies+2:], " "))
}

// readRequestLine keeps whatever was sent that is no HTTP as the path.
func (r *Request) readRequestLine(line string) {
	if method, target, found := strings.Cut(line, " "); found && method != "" && strings.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-") == "" {
		r.Method, line = method, target
	}
	if i := strings.LastIndex(line, " HTTP/"); i >= 0 {
		line, r.Protocol = line[:i], line[i+1:]
	}
	r.Path, r.Query, _ = strings.Cut(orNothing(strings.TrimSpace(line)), "?")
}

// cutQuoted cuts text at the first quote that is not escaped and that ends says is the last. Older servers escape none.
func cutQuoted(text string, ends func(after string) bool) (inside, after string, found bool) {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if text[i] == '"' && ends(text[i+1:]) {
			return text[:i], text[i+1:], true
		}
	}
	return text, "", false
}

func startsWithStatus(text string) bool {
	const length = len(" 200 ")
	return len(text) > length && text[0] == ' ' && text[length-1] == ' ' && strings.Trim(text[1:length-1], "0123456789") == ""
}

// Unescape undoes the percent signs of a URL, and the plus signs of its query. Unlike url.QueryUnescape it keeps what is malformed.
func Unescape(url string) string {
	if !strings.ContainsAny(url, "%+") {
		return url
	}
	if path, query, found := strings.Cut(url, "?"); found {
		url = path + "?" + strings.ReplaceAll(query, "+", " ")
	}
	plain := make([]byte, 0, len(url))
	for i := 0; i < len(url); i++ {
		c := url[i]
		if c == '%' && i+2 < len(url) {
			if n, err := strconv.ParseUint(url[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
			}
		}
		plain = append(plain, c)
	}
	return strings.ToValidUTF8(string(plain), "\ufffd")
}
