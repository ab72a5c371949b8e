//go:build unix

package cli

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

const bashCompletion = "/usr/share/bash-completion/bash_completion"

// Each script prints what its shell offers for the line in $1, a word a line.
var completers = map[string]string{
	"bash": `. ` + bashCompletion + `; . <(daubert completion bash)
		COMP_LINE=$1 COMP_POINT=${#1}; read -ra COMP_WORDS <<<"$1"; [[ $1 == *" " ]] && COMP_WORDS+=("")
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) COMP_TYPE=37; __start_daubert 2>/dev/null; printf '%s\n' "${COMPREPLY[@]}"`,
	"fish": `daubert completion fish | source; complete --do-complete $argv[2] | cut -f1`,
}

func TestShellsComplete(t *testing.T) {
	t.Parallel()
	d := desk{t, t.TempDir()}
	d.expect(0, "F-001", "demo", "--case", "case-demo")
	d.must(os.WriteFile(d.path("case-notes.txt"), nil, 0o644))
	host := strings.Fields(strings.Split(d.expect(0, "", "__complete", "search", "case-demo", "--host", ""), ":")[0])[0]
	d.expect(0, host, "coverage", "case-demo")
	for _, c := range []struct{ shell, line, want string }{
		{"bash", "daubert tri", "triage"},
		{"bash", "daubert triage x --no-b", "--no-builtin-rules"},
		{"bash", "daubert findings case-", "case-demo"},
		{"bash", "daubert triage x --case case-", "case-demo"},
		{"bash", "daubert findings case-demo F-001 F-002", "F-002"},
		{"bash", "daubert report case-demo --format ", "html md docx json"},
		{"bash", "daubert hunt x --min-level c", "critical"},
		{"bash", "daubert review case-demo kn", "known-good"},
		{"bash", "daubert search case-demo x --kind pref", "prefetch"},
		{"bash", "daubert graph host_summary case-demo " + host, host},
		{"bash", "daubert search case-demo case-", ""},
		{"fish", "daubert export case-demo --format ti", "timesketch"},
		{"fish", "daubert submit case-demo case-n", "case-notes.txt"},
	} {
		if _, err := os.Stat(bashCompletion); err != nil {
			t.Skip("bash-completion is not installed")
		}
		shell := exec.Command(corpus.Tool(t, c.shell), "-c", completers[c.shell], "shell", c.line)
		shell.Dir, shell.Env = d.folder, append(os.Environ(), "HOME="+d.path("home"))
		offered, err := shell.Output()
		if got := strings.Join(strings.Fields(string(offered)), " "); err != nil || got != c.want {
			t.Errorf("%s completes %q with %q, want %q: %v", c.shell, c.line, got, c.want, err)
		}
	}
	d.expect(0, "#compdef daubert", "completion", "zsh")
	d.expect(0, "Register-ArgumentCompleter", "completion", "powershell")
}

func TestNamesThatAShellWouldExpandAreNotOffered(t *testing.T) {
	for name, offered := range map[string]bool{
		"WS-01.corp_a": true, "a$(id)b": false, "a`id`b": false, "a b": false, "a\n:1": false, "--help": false, "": false,
	} {
		if isShellWord(name) != offered {
			t.Errorf("%q: offered is %v", name, !offered)
		}
	}
}

func TestVersionLine(t *testing.T) {
	want := fmt.Sprintf(`^daubert version %s \(commit \w+, case format %d, go.+\)\n$`, Version, casefile.Format)
	desk{t, t.TempDir()}.expect(0, want, "--version")
}
