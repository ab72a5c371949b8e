package setup

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	otherServer = "{\n  \"id\": 12345678901234567890,\n  \"KEY\": {\n    \"other\": {\n      \"command\": \"x\"\n    }\n  }\n}\n"
	usersTOML   = "# mine\nmodel = \"x\" # why\n\n[mcp_servers.other]\ncommand = \"x\"\n"
)

func settingsOf(t *testing.T, client string, o Options) string {
	h, _ := Find(client)
	changes, err := h.Plan(o)
	for _, change := range changes {
		if change.What == mcpPart {
			return change.Path
		}
	}
	t.Fatal(client, "has no MCP server", err)
	return ""
}

func TestEachClientGetsTheServerAndKeepsItsOthers(t *testing.T) {
	servers := strings.Replace(otherServer, "KEY", "mcpServers", 1)
	for client, original := range map[string]string{
		"claude-code": servers, "claude-desktop": servers, "gemini": servers,
		"opencode": strings.Replace(otherServer, "KEY", "mcp", 1), "codex": usersTOML,
	} {
		for i, original := range []string{original, strings.ReplaceAll(original, "\n", "\r\n")} {
			o, _ := newProject(t, "")
			o.User, o.Home, o.AllowCommands, o.Policy = i == 1, `C:\keys`, true, "/p.yaml"
			path := settingsOf(t, client, o)
			write(t, path, original)
			mustInstall(t, client, o, true)
			for _, want := range []string{"/opt/daubert", "/cases/it's one", client, "DAUBERT_HOME", "--allow-commands", "/p.yaml", "other"} {
				if !strings.Contains(read(path), want) {
					t.Errorf("%s lacks %s:\n%s", client, want, read(path))
				}
			}
			mustInstall(t, client, o, false)
			o.Case = "/cases/next"
			mustInstall(t, client, o, true)
			if strings.Contains(read(path), "it's one") || strings.Count(read(path), "/cases/next") != 1 {
				t.Errorf("%s did not change cases:\n%s", client, read(path))
			}
			o.Remove = true
			mustInstall(t, client, o, true)
			if read(path) != original {
				t.Errorf("%s was not restored:\n%s", client, read(path))
			}
			mustInstall(t, client, o, false)
		}
	}
}

func TestClientSettingsAsPeopleWriteThem(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(usersTOML)
	for _, c := range []struct{ client, content, kept string }{
		{"gemini", "{\n  // mine\n  \"mcpServers\": {\"daubert\": {\"command\": \"old\", \"trust\": true},},\n}", `"trust"`},
		{"gemini", "// mine\n{}", "// mine"},
		{"opencode", `{"mcp": {"servers": {}}}`, "\"servers\": {\n      \"daubert\""},
		{"codex", "\ufeff" + usersTOML, "# why"},
		{"codex", wide, "# why"},
		{"codex", "model = 'x'", "model = 'x'\n"},
		{"codex", "[mcp_servers]\nother = { command = 'x' }\n", "other = {"},
		{"codex", "[ mcp_servers.\"daubert\" ]\ncommand = 'old'\nargs = [\n 'a',\n]\ntool_timeout_sec = 7\n\n# about b\n[b]\n", "# about b\n[b]"},
		{"codex", "[mcp_servers.daubert]\ntool_timeout_sec = 7\n[mcp_servers.daubert.env]\nA = 'b'\n", "tool_timeout_sec = 7\n"},
		{"codex", "[mcp_servers.daubert2]\ncommand = 'x'\n", "daubert2]\ncommand = 'x'"},
	} {
		o, _ := newProject(t, "")
		path := settingsOf(t, c.client, o)
		write(t, path, c.content)
		mustInstall(t, c.client, o, true)
		if got := read(path); !strings.Contains(got, c.kept) || !strings.Contains(got, o.Program) || strings.Contains(got, "old") {
			t.Errorf("%q became\n%s", c.content, got)
		} else if c.client == "gemini" && !json.Valid(regexp.MustCompile(`// .*`).ReplaceAll([]byte(got), nil)) {
			t.Errorf("without its comments this is no JSON:\n%s", got)
		}
		mustInstall(t, c.client, o, false)
	}
}

func TestClientSettingsThatCannotBeEditedAreLeft(t *testing.T) {
	for _, c := range []struct{ client, content, cause string }{
		{"codex", "a = 1\nb = \n", "line 2"},
		{"codex", "mcp_servers = { other = { command = 'x' } }\n", "inline"},
		{"codex", "mcp_servers = 1\n", "not a table"},
		{"codex", "[mcp_servers.daubert]\nurl = 'https://example.invalid'\n", "reached by URL"},
		{"claude-desktop", `{"mcpServers": {"daubert": {"url": "https://example.invalid"}}}`, "reached by URL"},
		{"claude-desktop", `{"mcpServers": []}`, "not an object"},
	} {
		o, _ := newProject(t, "")
		path := settingsOf(t, c.client, o)
		write(t, path, c.content)
		if _, err := install(c.client, o); err == nil || !strings.Contains(err.Error(), c.cause) || read(path) != c.content {
			t.Errorf("%q: %v", c.content, err)
		}
	}
}

func TestClaudeCodeGetsAGuideAndACriticThatOnlyReads(t *testing.T) {
	o, _ := newProject(t, "")
	mustInstall(t, "claude-code", o, true)
	criticFile := filepath.Join(o.Project, ".claude/agents/daubert-critic.md")
	guide := filepath.Join(o.Project, ".claude/skills/daubert/SKILL.md")
	_, tools, _ := strings.Cut(read(criticFile), "\ntools: ")
	tools, _, _ = strings.Cut(tools, "\n")
	if !strings.Contains(tools, "mcp__daubert__get_record") || strings.Contains(tools, "record_finding") ||
		strings.Contains(tools, "run_command") {
		t.Errorf("the critic has %s", tools)
	}
	if !strings.HasPrefix(read(guide), "---\nname: daubert\n") ||
		!strings.Contains(read(filepath.Join(o.Project, ".mcp.json")), `"daubert-critic"`) {
		t.Error("the guide is missing, or the server does not call on the critic")
	}
	write(t, guide, "mine")
	if _, err := install("claude-code", o); err == nil {
		t.Error("the user's own guide was replaced")
	}
	o.Remove = true
	mustInstall(t, "claude-code", o, true)
	if _, err := os.Stat(criticFile); err == nil || read(guide) != "mine" {
		t.Error("removing left the critic, or took the user's guide")
	}
}
