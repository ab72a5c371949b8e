// Package policy decides whether a command may run. Package shell finds the facts, and Rego rules judge them.
package policy

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/daubert-dfir/daubert/internal/base/bounded"
	"github.com/daubert-dfir/daubert/internal/guard/shell"
)

const maxFileSize = 1 << 20

var (
	//go:embed builtin.yaml
	builtinSettings string
	//go:embed builtin.rego
	builtinRules string
)

// Policy is a compiled policy. It is safe for concurrent use.
type Policy struct {
	settings settings
	modules  []module
	compiler *ast.Compiler
	query    ast.Body
	home     string
	// secrets and files, the policy's own, have their links resolved.
	secrets, files []string
}

// Load reads a YAML policy, or one Rego module, on top of the built-in policy. The empty path is the built-in policy alone.
func Load(path string) (*Policy, error) {
	go shell.Preload()
	p := &Policy{}
	p.home, _ = os.UserHomeDir() // without one, paths that start with ~ name nothing
	if err := p.settings.read("builtin.yaml", builtinSettings); err != nil {
		return nil, err
	}
	stockFlags := slices.Clone(p.settings.DangerousFlags)
	if strings.EqualFold(filepath.Ext(path), ".rego") {
		p.settings.Rego = []string{path}
	} else if path != "" {
		text, err := p.readFile(path)
		if err == nil {
			err = p.settings.read(path, text)
		}
		if err != nil {
			return nil, err
		}
	}
	p.modules = []module{{"<settings>", p.settings.rego(p.home, stockFlags)}, {"<built-in rules>", builtinRules}}
	for _, name := range p.settings.Rego {
		text, err := p.readFile(name)
		if err != nil {
			return nil, err
		}
		p.modules = append(p.modules, module{name, text})
	}
	for _, secret := range p.settings.SecretPaths {
		if secret = place(secret, p.home); secret != "" {
			p.secrets = append(p.secrets, secret)
		}
	}
	if err := p.prepare(); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Policy) readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("reading the policy: %w", err)
	}
	defer file.Close()
	text, err := bounded.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileSize)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	p.files = append(p.files, resolver{}.resolve(absolute, true))
	return string(text), nil
}

func (p *Policy) options(scope Scope) shell.Options {
	return shell.Options{Dir: scope.dir(), Home: p.home, Rechecked: scope.Rechecked, OutputFlags: p.settings.OutputFlags}
}

// Command judges shell text. If it returns an error, the decision is a denial.
func (p *Policy) Command(ctx context.Context, scope Scope, text string) (Decision, error) {
	return p.decide(ctx, scope, shell.Text(text, p.options(scope)))
}

// Argv judges one program with expanded arguments, and whatever that program would start.
func (p *Policy) Argv(ctx context.Context, scope Scope, argv []string) (Decision, error) {
	return p.decide(ctx, scope, shell.Argv(argv, p.options(scope)))
}

// Write judges a write to one file.
func (p *Policy) Write(ctx context.Context, scope Scope, path string) (Decision, error) {
	return p.decide(ctx, scope, shell.File(path, shell.Write, p.options(scope)))
}

// Read judges a read of one file.
func (p *Policy) Read(ctx context.Context, scope Scope, path string) (Decision, error) {
	return p.decide(ctx, scope, shell.File(path, shell.Read, p.options(scope)))
}

// Digest identifies the policy: its settings, its rules and the tool table, but not its comments or where its files lie.
func (p *Policy) Digest() string {
	s := p.settings
	s.Rego, s.Tests = nil, nil
	hash := sha256.New()
	fmt.Fprintf(hash, "%#v\n%x\n", s, shell.TableDigest())
	for _, m := range p.modules[1:] {
		fmt.Fprintf(hash, "%d\n%s", len(m.text), m.text)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// YAML gives the settings in force, as a policy file.
func (p *Policy) YAML() (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(p.settings)
	return text.String(), err
}

// Rego gives every module that is evaluated.
func (p *Policy) Rego() string {
	var text strings.Builder
	for _, m := range p.modules {
		fmt.Fprintf(&text, "# %s\n%s\n", m.name, m.text)
	}
	return text.String()
}

// Tools names the programs that may run without a person's approval, given safe arguments.
func (p *Policy) Tools() []string {
	names := slices.Concat(shell.Tools(), p.settings.AllowedBinaries)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return slices.Contains(p.settings.DeniedBinaries, name) ||
			slices.ContainsFunc(p.settings.Ask, func(rule askRule) bool { return len(rule.Flags) == 0 && slices.Contains(rule.Programs, name) })
	})
}

// Examples are the policy file's own tests.
func (p *Policy) Examples() []Example { return p.settings.Tests }
