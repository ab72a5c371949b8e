package setup

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

type table = map[string]any

var ourHeader = regexp.MustCompile(`^\s*\[\s*["']?mcp_servers["']?\s*\.\s*["']?` + serverName + `["']?\s*[.\]]`)

// editCodex replaces the lines of our own table and no others, so that comments and layout stay.
func editCodex(content []byte, o Options) ([]byte, error) {
	text, err := decodeText(content)
	if err != nil {
		return nil, err
	}
	others, before, err := parseCodex(text)
	switch {
	case err != nil:
		return nil, err
	case o.Remove && (before == nil || before["url"] != nil):
		return content, nil
	case before["url"] != nil:
		return nil, errOtherServer
	}
	edited, ours := withoutOurTable(string(text)), table(nil)
	if !o.Remove {
		if ours = codexEntry(before, o); reflect.DeepEqual(ours, before) {
			return content, nil
		}
		lines, err := toml.Marshal(table{"mcp_servers": table{serverName: ours}})
		if err != nil {
			return nil, err
		}
		// The user may have a header for the parent table, which can stand only once.
		lines = bytes.TrimPrefix(lines, []byte("[mcp_servers]\n"))
		if edited != "" {
			edited += "\n"
		}
		edited += string(lines)
	}
	if bytes.Contains(text, []byte("\r\n")) {
		edited = strings.ReplaceAll(strings.ReplaceAll(edited, "\r\n", "\n"), "\n", "\r\n")
	}
	if kept, after, err := parseCodex([]byte(edited)); err != nil || fmt.Sprint(kept, after) != fmt.Sprint(others, ours) {
		return nil, errors.New("its servers are written inline; give each a table of its own, such as [mcp_servers.NAME]")
	}
	return append([]byte{}, edited...), nil
}

// parseCodex parts the settings into our entry and all else.
func parseCodex(text []byte) (others, ours table, err error) {
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxOpenings {
		return nil, nil, fmt.Errorf("it holds more than %d lists and tables", maxOpenings)
	}
	if err := toml.Unmarshal(text, &others); err != nil {
		if located, has := errors.AsType[*toml.DecodeError](err); has {
			line, _ := located.Position()
			return nil, nil, fmt.Errorf("line %d is not TOML: %w", line, err)
		}
		return nil, nil, fmt.Errorf("it is not TOML: %w", err)
	}
	servers, isTable := others["mcp_servers"].(table)
	if !isTable && others["mcp_servers"] != nil {
		return nil, nil, errors.New(`"mcp_servers" is not a table`)
	}
	ours, _ = servers[serverName].(table)
	delete(servers, serverName)
	if len(servers) == 0 {
		delete(others, "mcp_servers")
	}
	return others, ours, nil
}

func codexEntry(before table, o Options) table {
	entry := table{"startup_timeout_sec": int64(30), "tool_timeout_sec": int64(600)}
	maps.Copy(entry, before)
	var arguments []any
	for _, word := range o.serverArguments("codex") {
		arguments = append(arguments, word)
	}
	entry["command"], entry["args"] = o.Program, arguments
	if o.Home != "" {
		variables := table{}
		known, _ := before["env"].(table)
		maps.Copy(variables, known)
		variables["DAUBERT_HOME"], entry["env"] = o.Home, variables
	}
	return entry
}

// withoutOurTable keeps the comments that end it, which are about whatever follows.
func withoutOurTable(text string) string {
	var kept, pending strings.Builder
	inOurs := false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if strings.HasPrefix(trimmed, "[") {
			inOurs = ourHeader.MatchString(line)
		}
		switch {
		case !inOurs:
			kept.WriteString(pending.String() + line)
			pending.Reset()
		case strings.HasPrefix(trimmed, "#"):
			pending.WriteString(line)
		case trimmed != "":
			pending.Reset()
		}
	}
	if rest := strings.TrimRight(kept.String()+pending.String(), "\r\n"); rest != "" {
		return rest + "\n"
	}
	return ""
}
