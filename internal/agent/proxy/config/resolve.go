package config

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// resolver expands and checks values. It keeps its first fault.
type resolver struct {
	folder, work string
	foreign      bool
	err          error
}

func (r *resolver) fail(format string, args ...any) {
	r.err = cmp.Or(r.err, fmt.Errorf(format, args...))
}

var (
	variable  = regexp.MustCompile(`\$\{(\w+)(:-[^}]*)?\}`)
	validName = regexp.MustCompile(`^[A-Za-z0-9]+([-_][A-Za-z0-9]+)*$`)
	hostName  = regexp.MustCompile(`^[a-z0-9_][a-z0-9_.-]*$`)
)

func (r *resolver) expand(text string) string {
	return variable.ReplaceAllStringFunc(text, func(reference string) string {
		parts := variable.FindStringSubmatch(reference)
		value, set := os.LookupEnv(parts[1])
		switch {
		case parts[1] == "DAUBERT_WORK", parts[1] == "VHIR_CASE_DIR" && value == "":
			return r.work
		case value == "" && parts[2] != "":
			return parts[2][len(":-"):]
		case !set && !r.foreign:
			r.fail("the variable %s is not set", parts[1])
		}
		return value
	})
}

// path takes a relative path from the configuration's folder.
func (r *resolver) path(text string) string {
	if text = r.expand(text); text == "" {
		return ""
	}
	if rest, found := strings.CutPrefix(text, "~/"); found {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	} else if !filepath.IsAbs(text) {
		return filepath.Join(r.folder, text)
	}
	return filepath.Clean(text)
}

func (r *resolver) resolve(b *Backend) {
	if !validName.MatchString(b.Name) || len(b.Name) > 40 {
		r.fail("a name is up to 40 letters and digits, with single - or _ between them")
	}
	r.classify(b)
	b.Command = slices.Concat(b.Command, b.Args)
	b.Image, b.User = r.expand(b.Image), r.expand(b.User)
	for i, word := range b.Command {
		b.Command[i] = r.expand(word)
	}
	if b.Kind == Process && len(b.Command) > 0 && strings.Contains(b.Command[0], "/") {
		b.Command[0] = r.path(b.Command[0])
	}
	for _, values := range []map[string]string{b.Env, b.Headers} {
		for name, value := range values {
			values[name] = r.expand(value)
		}
	}
	for i, text := range slices.Concat(b.Read, b.Write) {
		source, target, _ := strings.Cut(r.expand(text), ":")
		m := Mount{Source: r.path(source), Writable: i >= len(b.Read)}
		m.Target = cmp.Or(target, m.Source)
		if !filepath.IsAbs(m.Target) || strings.Contains(target, ":") || b.Kind == Process && m.Target != m.Source {
			r.fail("%q must be a path or, for a container, PATH:/PLACE", text)
		}
		b.Mounts = append(b.Mounts, m)
	}
	for _, text := range b.Allow {
		b.Egress = append(b.Egress, r.rule(r.expand(text)))
	}
	b.Policy, b.Cert = r.path(b.Policy), r.path(b.Cert)
	b.Path = "/" + strings.TrimPrefix(cmp.Or(b.Path, "/mcp"), "/")
	b.Concurrency = cmp.Or(b.Concurrency, defaultConcurrency)
	b.Timeout = cmp.Or(b.Timeout, Duration(defaultTimeout))
	if b.Kind == Remote {
		r.resolveRemote(b)
	}
}

func (r *resolver) resolveRemote(b *Backend) {
	given := b.Token
	if b.Token = strings.TrimPrefix(strings.TrimSpace(r.expand(given)), "Bearer "); b.Token == "" && given != "" {
		r.fail("bearer_token is empty, since %s is", given)
	}
	address, err := url.Parse(strings.TrimSpace(r.expand(b.URL)))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		r.fail("url must start with http:// or https:// and a host")
		return
	}
	b.URL = address.String()
}

// classify sets the kind, and refuses keys that would have no effect on it.
func (r *resolver) classify(b *Backend) {
	switch {
	case b.URL != "":
		b.Kind = Remote
	case b.Image != "":
		b.Kind = Container
	case len(b.Command) > 0:
		b.Kind = Process
	default:
		r.fail("it needs a command, an image or a url")
	}
	fitting := map[Kind][]string{Process: {"", "stdio"}, Container: {"", "stdio", "http", "container"}, Remote: {"", "http", "remote"}}
	if !slices.Contains(fitting[b.Kind], strings.ToLower(b.Type)) {
		r.fail("type %q does not fit a %s back end; leave it out", b.Type, b.Kind)
	}
	for _, key := range []struct {
		names       string
		given, fits bool
	}{
		{"command, args, env, read and write need a process or a container",
			len(b.Command)+len(b.Args)+len(b.Env)+len(b.Read)+len(b.Write) > 0, b.Kind != Remote},
		{"allow and network need a container: a local process has no network, and a remote one is out of reach",
			len(b.Allow) > 0 || b.Network != "", b.Kind == Container},
		{"image, user, port and path need a container", b.Image+b.User+b.Path != "" || b.Port != 0, b.Kind == Container},
		{"bearer_token, headers and tls_cert need a url", b.Token+b.Cert != "" || len(b.Headers) > 0, b.Kind == Remote},
		{"args needs a command", len(b.Args) > 0, len(b.Command) > 0},
	} {
		if key.given && !key.fits {
			r.fail("%s", key.names)
		}
	}
}

// rule reads [tcp://|udp://]HOST:PORT, where HOST may be a range and PORT a star.
func (r *resolver) rule(text string) Rule {
	protocol, place, found := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "://")
	if !found {
		protocol, place = "tcp", protocol
	}
	host, port, err := net.SplitHostPort(place)
	number, _ := strconv.ParseUint(port, 10, 64)
	_, notAddress := netip.ParseAddr(host)
	_, notRange := netip.ParsePrefix(host)
	badPort := number == 0 && port != "*" || number > 65535
	badHost := notAddress != nil && notRange != nil && !hostName.MatchString(host)
	if err != nil || badPort || badHost || protocol != "tcp" && protocol != "udp" {
		r.fail("allow: %q is not a destination such as 192.0.2.7:443, udp://[2001:db8::1]:53, 192.0.2.0/24:* or example.com:443", text)
	}
	return Rule{protocol, host, uint16(number)}
}

// Address is the URL without its user and query, either of which may hold a secret.
func (b *Backend) Address() string {
	address, err := url.Parse(b.URL)
	if err != nil {
		return ""
	}
	address.User, address.RawQuery = nil, ""
	return address.String()
}

func isLoopback(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback())
}
