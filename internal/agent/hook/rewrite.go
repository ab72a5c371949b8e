package hook

import (
	"encoding/json"
	"maps"
	"regexp"
	"strings"
	"time"

	"mvdan.cc/sh/v3/shell"

	"github.com/daubert-dfir/daubert/internal/guard/approval"
)

var bareWord = regexp.MustCompile(`^[A-Za-z0-9_./-]+$`)

// ShellLine joins words so that any POSIX shell reads back exactly those words.
func ShellLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !bareWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// wrap gives the command line that runs command in the sandbox.
func (k *keeper) wrap(id, dir, command string) string {
	words := []string{k.Program, "run", k.c.Folder}
	if k.Policy != "" {
		words = append(words, "--policy", k.Policy)
	}
	return ShellLine(append(words, "--call", id, "--dir", dir, "--", command)...)
}

// unwrap undoes wrap, because a model copies what it sees in its history and two hooks may be chained.
// Only the command is kept, so nothing else in the line can choose a case or a policy.
func (k *keeper) unwrap(line string) string {
	if !strings.HasPrefix(line, ShellLine(k.Program, "run")+" ") {
		return line
	}
	words, err := shell.Fields(line, func(string) string { return "" })
	if n := len(words); err == nil && n > 4 && words[n-2] == "--" && ShellLine(words...) == line {
		return words[n-1]
	}
	return line
}

// rewrite gives a shell tool's input with another command. One that will wait for a person gets the time to.
func (h *Harness) rewrite(input object, command string, waits bool) object {
	input = maps.Clone(input)
	input["command"], _ = json.Marshal(command)
	timeout := float64(h.defaultTimeout / h.timeoutUnit)
	_ = json.Unmarshal(input["timeout"], &timeout) // if it is absent, the default stands
	if waits && timeout > 0 {
		longer := time.Duration(min(timeout, 1e9))*h.timeoutUnit + approval.DefaultTimeout
		if h.maxTimeout > 0 {
			longer = min(longer, h.maxTimeout)
		}
		input["timeout"], _ = json.Marshal(max(timeout, float64(longer/h.timeoutUnit)))
	}
	return input
}
