package weblog

import (
	"slices"
	"strings"
	"time"
)

// split parts at ASCII blanks alone, since a path can hold any other. The words are valid until the next call.
func (r *Reader) split(line string) []string {
	r.values = r.values[:0]
	for word := range strings.SplitSeq(strings.ReplaceAll(line, "\t", " "), " ") {
		if word != "" {
			r.values = append(r.values, word)
		}
	}
	return r.values
}

func (r *Reader) obey(directive string) {
	switch name, value, _ := strings.Cut(strings.ToLower(directive), ":"); name {
	case "#fields":
		r.columns = append([]string{}, r.split(value)...)
	case "#date":
		r.date, _, _ = strings.Cut(strings.TrimSpace(value), " ")
	}
}

// isOfRequests tells a web server's columns from those of the firewall, the FTP server and proxies, which share the format.
func (r *Reader) isOfRequests() bool {
	has := func(column string) bool { return slices.Contains(r.columns, column) }
	return has("time") && (has("cs-uri-stem") || has("cs-uri")) && !has("x-fullpath") && !has("s-action")
}

// readW3C takes the time as UTC, as the format demands. Without a column for it, the date is the header's.
func (r *Reader) readW3C(line string) (request Request, found bool) {
	values := r.split(line)
	if len(values) != len(r.columns) {
		return request, false
	}
	date, clock := r.date, ""
	rest := make([]byte, 0, 128)
	for i, value := range values {
		if value == "-" {
			continue
		}
		switch column := r.columns[i]; column {
		case "date":
			date = value
		case "time":
			clock = value
		case "cs-uri":
			request.Path, request.Query, _ = strings.Cut(value, "?")
		case "cs(user-agent)":
			request.UserAgent = strings.ReplaceAll(value, "+", " ") // IIS's stand-in for a space
		default:
			if field := request.fieldFor(column); field != nil {
				*field = value
			} else {
				rest = append(append(append(append(rest, ' '), column...), '='), value...)
			}
		}
	}
	request.Rest = strings.TrimPrefix(string(rest), " ")
	request.Time, found = r.time(time.DateTime, date+" "+clock)
	return request, found
}

func (r *Request) fieldFor(column string) *string {
	switch column {
	case "c-ip":
		return &r.Client
	case "cs-username":
		return &r.User
	case "cs-host":
		return &r.Site
	case "s-computername":
		return &r.Computer
	case "cs-method":
		return &r.Method
	case "cs-uri-stem":
		return &r.Path
	case "cs-uri-query":
		return &r.Query
	case "cs-version":
		return &r.Protocol
	case "sc-status":
		return &r.Status
	case "sc-bytes":
		return &r.Size
	case "cs(referer)":
		return &r.Referrer
	case "cs(cookie)":
		return &r.Cookie
	case "s-ip":
		return &r.ServerAddress
	case "s-port":
		return &r.ServerPort
	case "x-forwarded-for", "cs(x-forwarded-for)":
		return &r.ForwardedFor
	}
	return nil
}
