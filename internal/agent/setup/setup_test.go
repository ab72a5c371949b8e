package setup

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const usersSettings = `{
    "model": "x",
    "id": 12345678901234567890,
    "hooks": {
        "PreToolUse": [
            {
                "matcher": "Edit",
                "hooks": [
                    {
                        "type": "command",
                        "command": "lint && echo '<caf\u00e9>'"
                    }
                ]
            }
        ]
    },
    "a": 1.50
}
`

func newProject(t *testing.T, settings string) (Options, string) {
	t.Setenv("HOME", t.TempDir())
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "PI_CODING_AGENT_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"} {
		t.Setenv(variable, "")
	}
	o := Options{Program: "/opt/daubert", Case: "/cases/it's one", Project: t.TempDir()}
	path := filepath.Join(o.Project, ".claude", "settings.json")
	write(t, path, settings)
	return o, path
}

func write(t *testing.T, path, content string) {
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func read(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func install(name string, o Options) (changed bool, err error) {
	h, _ := Find(name)
	changes, err := h.Plan(o)
	for _, change := range changes {
		changed = changed || change.Needed()
		if err == nil {
			err = change.Apply()
		}
	}
	return changed, err
}

func mustInstall(t *testing.T, name string, o Options, wantChange bool) {
	t.Helper()
	if changed, err := install(name, o); err != nil || changed != wantChange {
		t.Fatalf("%s: changed %v, %v", name, changed, err)
	}
}

func TestUsersSettingsSurviveInstallingAndRemoving(t *testing.T) {
	for _, original := range []string{
		usersSettings, strings.ReplaceAll(usersSettings, "\n", "\r\n"), strings.ReplaceAll(usersSettings, "    ", "\t"),
	} {
		o, path := newProject(t, original)
		mustInstall(t, "claude-code", o, true)
		mustInstall(t, "claude-code", o, false)
		var got struct{ Hooks map[string][]claudeGroup }
		if err := json.Unmarshal([]byte(read(path)), &got); err != nil {
			t.Fatal(err)
		}
		groups := got.Hooks["PreToolUse"]
		if len(groups) != 2 || groups[1].Hooks[0].Command != `/opt/daubert hook claude-code --case '/cases/it'\''s one' || exit 2` {
			t.Fatalf("installed %+v", groups)
		}
		o.Case, o.Program = "/cases/two", "/usr/bin/renamed"
		mustInstall(t, "claude-code", o, true)
		if text := read(path); strings.Count(text, "/cases/two") != 3 || strings.Contains(text, "s one") {
			t.Fatalf("another case did not replace the first:\n%s", text)
		}
		o.Remove = true
		mustInstall(t, "claude-code", o, true)
		mustInstall(t, "claude-code", o, false)
		if info, _ := os.Stat(path); read(path) != original || info.Mode().Perm() != 0o600 {
			t.Errorf("after removal, with mode %v:\n%s", info.Mode(), read(path))
		}
	}
}

func TestSettingsAsEditorsSaveThem(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(usersSettings)
	for clean, variants := range map[string][]string{
		usersSettings: {"\ufeff" + usersSettings, wide, "\n\n" + usersSettings + "\n \n"},
		"{}":          {"", " \n", `{"hooks":null}`, `{"hooks":{"PreToolUse":[]}}`},
	} {
		o, want := newProject(t, clean)
		mustInstall(t, "claude-code", o, true)
		for _, variant := range variants {
			o, path := newProject(t, variant)
			mustInstall(t, "claude-code", o, true)
			if read(path) != read(want) {
				t.Errorf("%q gave:\n%s", variant, read(path))
			}
		}
	}
}

func TestABadFileIsNamedAndLeftUntouched(t *testing.T) {
	for content, cause := range map[string]string{
		"{\n\"a\": 1,\n}":             "line 3 is not JSON",
		"{\n// note\n}":               "line 2 is not JSON",
		`{"a":`:                       "line 1 is not JSON",
		"{} {}":                       "line 1 is not JSON",
		"[]":                          "not a JSON object",
		"{\"a\":\"caf\xe9\"}":         "not UTF-8",
		`{"hooks":[]}`:                `"hooks" is not an object`,
		`{"hooks":{"PreToolUse":{}}}`: `"PreToolUse" is not a list`,
		`{"hooks":{},"hooks":{}}`:     "stands twice",
		strings.Repeat("[", 1<<20):    "more than 100000",
	} {
		o, path := newProject(t, content)
		_, err := install("claude-code", o)
		named := err != nil && strings.Contains(err.Error(), path+" was left untouched") && strings.Contains(err.Error(), cause)
		if !named || read(path) != content {
			t.Errorf("%.30q: want %q, got %v", content, cause, err)
		}
	}
}

func TestALinkedFileStaysALink(t *testing.T) {
	o, path := newProject(t, "{}")
	kept := filepath.Join(t.TempDir(), "dotfiles.json")
	_ = os.Rename(path, kept)
	_ = os.Symlink(kept, path)
	mustInstall(t, "claude-code", o, true)
	if target, _ := os.Readlink(path); target != kept || !strings.Contains(read(kept), "hook claude-code") {
		t.Errorf("the link leads to %q, and the file holds %s", target, read(kept))
	}
}

func TestDisabledHooksAreReported(t *testing.T) {
	o, path := newProject(t, `{"disableAllHooks": true}`)
	h, _ := Find("claude-code")
	if err := h.Obstacle(o); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
	write(t, filepath.Join(filepath.Dir(path), "settings.local.json"), `{"disableAllHooks": false}`)
	if err := h.Obstacle(o); err != nil {
		t.Errorf("overridden, and still %v", err)
	}
}

func TestPluginsReplaceOnlyTheirOwnFile(t *testing.T) {
	for name, file := range map[string]string{"opencode": ".config/opencode/plugins/daubert.js", "pi": ".pi/agent/extensions/daubert.ts"} {
		o, _ := newProject(t, "")
		o.User = true
		path := filepath.Join(os.Getenv("HOME"), file)
		mustInstall(t, name, o, true)
		mustInstall(t, name, o, false)
		if text := read(path); !strings.Contains(text, `"/cases/it's one"`) || strings.Count(text, "\nexport ") != 1 {
			t.Errorf("%s holds:\n%s", path, text)
		}
		o.Remove = true
		mustInstall(t, name, o, true)
		write(t, path, "// mine")
		if _, err := install(name, o); err == nil || read(path) != "// mine" {
			t.Errorf("%s: the user's own file: %v", name, err)
		}
	}
}

func TestNothingIsInstalledWhereTheAgentMayWrite(t *testing.T) {
	o, _ := newProject(t, "")
	o.Case = t.TempDir()
	work := filepath.Join(o.Case, "work")
	inProject, inPolicy := o, o
	inProject.Project, inPolicy.Policy = work, filepath.Join(work, "policy.yaml")
	for _, o := range []Options{inProject, inPolicy} {
		if _, err := install("pi", o); err == nil || !strings.Contains(err.Error(), "the agent could change it") {
			t.Errorf("got %v", err)
		}
	}
}
