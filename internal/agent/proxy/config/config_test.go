package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func loadText(t *testing.T, text string) (*Config, error) {
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path, "/case/work")
}

func TestThreeFormats(t *testing.T) {
	t.Setenv("WINDOWS_TOKEN", "secret")
	t.Setenv("VHIR_CASE_DIR", "")
	for name, check := range map[string]struct {
		facts func(c *Config, b []*Backend) []any
		want  string
	}{
		"proxy.yaml": {func(c *Config, b []*Backend) []any {
			return []any{
				c.Engine, b[0].Kind, b[0].Path, b[0].Egress, b[1].Command, b[1].Ask,
				time.Duration(b[1].Timeout), filepath.Base(b[1].Policy), b[2].Token, b[2].Concurrency,
			}
		}, "[/run/podman/podman.sock container /mcp [{tcp 192.0.2.7 443} {udp 2001:db8::1 53}] " +
			"[/opt/sift/bin/python -m sift_mcp] [run_command] 1m30s security.yaml secret 4]"},
		"gateway.yaml": {func(c *Config, b []*Backend) []any {
			return []any{len(b), b[0].Kind, b[0].Command, b[0].Env, b[1].Kind, b[1].Token, strings.Contains(c.Notes[1], "unencrypted")}
		}, "[2 process [python -m sift_mcp] map[VHIR_CASE_DIR:/case/work VHIR_EXAMINER:] remote secret true]"},
		"agentcontainer.json": {func(c *Config, b []*Backend) []any {
			return []any{
				len(b), b[0].Port, b[0].Path, b[0].Mounts, b[0].Egress, b[0].Tools, b[0].Ask, b[0].Concurrency,
				b[0].ShellTools["shell"].Command, b[0].Programs, b[1].Tools.Admits("any"), len(c.Notes),
			}
		}, "[2 4508 / [{/usr/share /rules false} {/var/tmp /out true}] [{tcp 192.0.2.7 443} {udp 2001:db8::1 0}] " +
			"[shell run_command] [shell] 2 script [fls icat] true 1]"},
	} {
		clean, _ := os.ReadFile("testdata/" + name)
		windows := strings.ReplaceAll(string(clean), "\n", "\r\n")
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		for _, text := range []string{string(clean), "\ufeff" + windows, wide} {
			if c, err := loadText(t, text); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if got := fmt.Sprint(check.facts(c, c.Backends)); got != check.want {
				t.Errorf("%s:\n got %s\nwant %s", name, got, check.want)
			}
		}
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	own := func(keys string) string { return "backends:\n  a: {" + keys + "}" }
	foreign := func(policy string) string {
		return `{"agent":{"tools":{"mcp":{"a":{"image":"i","policy":` + policy + `}}}}}`
	}
	for text, cause := range map[string]string{
		"":                                          "no back end",
		"backend: {}":                               `unknown key "backend"`,
		"backends: {a__b: {command: x}}":            "a name is",
		"backends: {}\n---\nbackends: {}":           "more than one",
		strings.Repeat("#", maxSize+1):              "larger than",
		own(""):                                     "needs a command",
		own("command: x, tool: [a]"):                `line 2: unknown key "tool"`,
		own("command: x, timeout: 30"):              "with its unit",
		own("command: x, allow: [a:1]"):             "a local process has no network",
		own("image: x, allow: [a]"):                 "not a destination",
		own("image: x, allow: ['a:0']"):             "not a destination",
		own("command: '${NOT_SET_ANYWHERE}'"):       "NOT_SET_ANYWHERE is not set",
		own("url: windows.example"):                 "must start with http",
		own("command: x, read: '/a:/b'"):            "must be a path",
		foreign(`{"allowedTool":["a"]}`):            "allowedTool",
		foreign(`{"filesystem":{"deny":["/etc"]}}`): "cannot be enforced",
		foreign(`{"shell":{"commands":[{"binary":"a","denyArgs":["b"]}]}}`): "denyArgs",
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.80q gave %v, and not %q", text, err, cause)
		}
	}
}

func TestLists(t *testing.T) {
	for _, keys := range []string{"tools: []", "tools:\n    # - none yet"} {
		c, err := loadText(t, "backends:\n  a:\n    command: x\n    "+keys)
		if err == nil && c.Backends[0].Tools.Admits("a") {
			t.Errorf("%q admits every tool", keys)
		}
	}
	for name, want := range map[string]bool{"ab": false, "abb": true, "a/x/b/y/b": true, "abbc": false, "x": true, "xx": false} {
		if got := (List{"a*b*b", "x"}).Matches(name); got != want {
			t.Errorf("%s: %v", name, got)
		}
	}
}
