// Package config reads the proxy's configuration: its own YAML, Valhuntir's gateway.yaml, or agentcontainer.json.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/daubert-dfir/daubert/internal/base/bounded"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

const maxSize = 1 << 20

// Config is a checked configuration, with variables expanded and paths absolute.
type Config struct {
	File, SHA256 string
	// Engine is the socket of Docker Engine or Podman.
	Engine   string
	Backends []*Backend
	// Notes tells of what the file says that the proxy does otherwise.
	Notes []string
}

// Kind is where a back end runs.
type Kind string

// The kinds of back end.
const (
	Process   Kind = "process"
	Container Kind = "container"
	Remote    Kind = "remote"
)

// Backend is one server. docs/reference/proxy.md describes the keys.
type Backend struct {
	Name string `yaml:"-"`
	Kind Kind   `yaml:"-"`

	Type    string            `yaml:"type"`
	Enabled *bool             `yaml:"enabled"`
	Command List              `yaml:"command"`
	Args    List              `yaml:"args"`
	Env     map[string]string `yaml:"env"`
	Read    List              `yaml:"read"`
	Write   List              `yaml:"write"`
	Mounts  []Mount           `yaml:"-"`

	Image   string `yaml:"image"`
	User    string `yaml:"user"`
	Port    Number `yaml:"port"`
	Path    string `yaml:"path"`
	Network string `yaml:"network"`
	Allow   List   `yaml:"allow"`
	Egress  []Rule `yaml:"-"`

	URL     string            `yaml:"url"`
	Token   string            `yaml:"bearer_token"`
	Headers map[string]string `yaml:"headers"`
	Cert    string            `yaml:"tls_cert"`

	Policy       string               `yaml:"policy"`
	Tools        List                 `yaml:"tools"`
	Resources    List                 `yaml:"resources"`
	Ask          List                 `yaml:"ask"`
	Programs     List                 `yaml:"programs"`
	ShellTools   map[string]ShellTool `yaml:"shell_tools"`
	PlainTools   List                 `yaml:"plain_tools"`
	Concurrency  Number               `yaml:"concurrency"`
	Timeout      Duration             `yaml:"timeout"`
	TrustResults bool                 `yaml:"trust_results"`
}

// ShellTool names the arguments in which a tool takes a command.
type ShellTool struct {
	Command string `yaml:"command" json:"commandArg"`
	Binary  string `yaml:"binary" json:"binaryArg"`
	Args    string `yaml:"args" json:"argsArg"`
}

// Mount is a further path that a back end sees.
type Mount struct {
	Source   string `json:"source"`
	Target   string `json:"target"`
	Writable bool   `json:"writable,omitempty"`
}

// Rule is one destination that a container may reach. Port 0 is any.
type Rule struct {
	Protocol, Host string
	Port           uint16
}

// The defaults. One call at a time makes plain which call a kernel event belongs to.
const (
	defaultConcurrency = 1
	defaultTimeout     = 30 * time.Minute
)

// Load reads a file. work is the case's work folder, which ${DAUBERT_WORK} stands for.
func Load(path, work string) (*Config, error) {
	c := &Config{}
	raw, err := read(path)
	if err == nil {
		c.File, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, err
	}
	c.SHA256 = ledger.Digest(raw)
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	if err == nil {
		err = c.take(text, work)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	raw, err := bounded.ReadAll(file, maxSize)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return raw, nil
}

func (c *Config) take(text []byte, work string) error {
	parse := parseYAML
	if bytes.IndexAny(bytes.TrimSpace(text), "{/") == 0 && bytes.Contains(text, []byte(`"agent"`)) {
		parse = parseAgentContainer
	}
	d, err := parse(text)
	if err != nil {
		return err
	}
	r := &resolver{folder: filepath.Dir(c.File), work: work, foreign: d.foreign}
	c.Engine, c.Notes = r.expand(d.Engine), d.notes
	policy := r.path(d.Policy)
	faults := []error{r.err}
	for _, name := range slices.Sorted(maps.Keys(d.Backends)) {
		b := cmp.Or(d.Backends[name], &Backend{})
		if b.Enabled != nil && !*b.Enabled {
			continue
		}
		b.Name, r.err = name, nil
		r.resolve(b)
		if r.err != nil {
			faults = append(faults, fmt.Errorf("back end %s: %w", name, r.err))
		}
		b.Policy = cmp.Or(b.Policy, policy)
		if b.Token != "" && strings.HasPrefix(b.URL, "http:") && !isLoopback(b.URL) {
			c.Notes = append(c.Notes, name+": its token and results cross the network unencrypted; prefer https")
		}
		c.Backends = append(c.Backends, b)
	}
	if len(c.Backends) == 0 {
		return errors.New("no back end is enabled under `backends` or `agent.tools.mcp`")
	}
	return cmp.Or(faults...)
}

// Matches reports whether a name fits one of the patterns, in which * stands for any text.
func (l List) Matches(name string) bool {
	return slices.ContainsFunc(l, func(pattern string) bool {
		parts := strings.Split(pattern, "*")
		rest, fits := strings.CutPrefix(name, parts[0])
		if len(parts) == 1 {
			return name == pattern
		}
		for i := 1; i < len(parts)-1 && fits; i++ {
			_, rest, fits = strings.Cut(rest, parts[i])
		}
		return fits && strings.HasSuffix(rest, parts[len(parts)-1])
	})
}

// Admits is Matches for an allow-list, which admits everything if it was left out.
func (l List) Admits(name string) bool { return l == nil || l.Matches(name) }
