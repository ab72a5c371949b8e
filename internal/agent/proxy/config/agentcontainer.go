package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// agentServer is a member of agent.tools.mcp.
type agentServer struct {
	Type, Image, Transport, Path, URL, User string
	Port                                    Number
	Command, Mounts, Secrets                []string
	Env                                     map[string]string
	Policy                                  json.RawMessage
}

// agentPolicy is read strictly: a restriction that was not understood must not be dropped in silence.
type agentPolicy struct {
	AllowedTools, RequireApproval []string
	MaxConcurrentTools            Number
	SecurityYAML                  string
	ShellTools                    map[string]ShellTool
	Network                       struct {
		Egress []struct {
			Host, Protocol string
			Port           int
		}
		Deny []string
	}
	Filesystem struct{ Read, Write, Deny []string }
	Shell      struct{ Commands []json.RawMessage }
}

func parseAgentContainer(text []byte) (*document, error) {
	var file struct {
		Agent struct {
			Tools struct{ MCP map[string]agentServer }
		}
	}
	plain, err := hujson.Standardize(append(text, '\n'))
	if err == nil {
		err = json.Unmarshal(plain, &file)
	}
	if err != nil {
		return nil, err
	}
	d, servers := &document{Backends: map[string]*Backend{}, foreign: true}, file.Agent.Tools.MCP
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		note := func(text string) { d.notes = append(d.notes, name+": "+text) }
		if strings.EqualFold(servers[name].Type, "component") {
			note("left out, since WebAssembly components are not run")
		} else if d.Backends[name], err = servers[name].backend(note); err != nil {
			return nil, fmt.Errorf("back end %s: %w", name, err)
		}
	}
	return d, nil
}

func (s agentServer) backend(note func(string)) (*Backend, error) {
	b := &Backend{Type: cmp.Or(s.Type, "container"), Image: s.Image, URL: s.URL, User: s.User, Command: s.Command, Env: s.Env}
	switch transport := strings.ToLower(s.Transport); {
	case transport == "http" && s.Port != 0:
		b.Port, b.Path = s.Port, cmp.Or(s.Path, "/")
	case transport != "" && transport != "stdio":
		return nil, fmt.Errorf("transport %q must be stdio, or http with a port", s.Transport)
	}
	for _, mount := range s.Mounts {
		if paths, readOnly := strings.CutSuffix(mount, ":ro"); readOnly {
			b.Read = append(b.Read, paths)
		} else {
			b.Write = append(b.Write, strings.TrimSuffix(mount, ":rw"))
		}
	}
	if len(s.Secrets) > 0 {
		note("secrets are not fetched; pass them in env")
	}
	var p agentPolicy
	if err := decodeStrictly(s.Policy, &p); err != nil {
		return nil, fmt.Errorf("policy: %w", err)
	}
	return b, p.apply(b, note)
}

func decodeStrictly(raw json.RawMessage, into any) error {
	if raw == nil {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(string(raw)))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func (p agentPolicy) apply(b *Backend, note func(string)) error {
	b.Ask, b.Concurrency = p.RequireApproval, p.MaxConcurrentTools
	b.Policy, b.ShellTools = p.SecurityYAML, p.ShellTools
	if len(p.AllowedTools) > 0 { // there, an empty list means all
		b.Tools = p.AllowedTools
	}
	for _, rule := range p.Network.Egress {
		port := "*"
		if rule.Port != 0 {
			port = strconv.Itoa(rule.Port)
		}
		b.Allow = append(b.Allow, cmp.Or(rule.Protocol, "tcp")+"://"+net.JoinHostPort(rule.Host, port))
	}
	switch {
	case len(p.Filesystem.Deny) > 0:
		return fmt.Errorf("policy.filesystem.deny cannot be enforced; take %s out of the mounts instead", p.Filesystem.Deny[0])
	case len(b.Allow) > 0 && slices.ContainsFunc(p.Network.Deny, func(host string) bool { return host != "*" }):
		return fmt.Errorf("policy.network.deny cannot be enforced beside egress; all that egress does not list is denied anyway")
	case len(p.Filesystem.Read)+len(p.Filesystem.Write) > 0:
		note("policy.filesystem is not used: it sees its image, the evidence, work/ and its mounts")
	}
	for _, raw := range p.Shell.Commands {
		var command struct{ Binary string }
		if json.Unmarshal(raw, &command.Binary) != nil {
			if err := decodeStrictly(raw, &command); err != nil {
				return fmt.Errorf("policy.shell.commands can only name programs, so put limits on arguments in securityYaml: %w", err)
			}
		}
		b.Programs = append(b.Programs, command.Binary)
	}
	return nil
}
