package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/words"
)

// Harness is one agent program's way of announcing a tool call and of taking the answer.
type Harness struct {
	Name string
	// The keys of its event.
	toolKey, inputKey, idKey, sessionKey string
	tools                                map[string]tool
	// servers starts the names of tools that an MCP server answers for.
	servers string
	// timeoutUnit is that of the shell tool's "timeout". A defaultTimeout of 0 is none.
	timeoutUnit, defaultTimeout, maxTimeout time.Duration
	reply                                   func(Verdict) any
}

// Harnesses are those that `daubert hook` speaks to.
var Harnesses = []*Harness{
	{
		Name: "claude-code", toolKey: "tool_name", inputKey: "tool_input", idKey: "tool_use_id", sessionKey: "session_id",
		tools: claudeTools, servers: "mcp__", reply: claudeReply,
		timeoutUnit: time.Millisecond, defaultTimeout: 2 * time.Minute, maxTimeout: 10 * time.Minute,
	},
	{
		Name: "opencode", toolKey: "tool", inputKey: "args", idKey: "callID", sessionKey: "sessionID",
		tools: openCodeTools, servers: "daubert_", reply: pluginReply,
		timeoutUnit: time.Millisecond, defaultTimeout: 2 * time.Minute,
	},
	{
		Name: "pi", toolKey: "toolName", inputKey: "input", idKey: "toolCallId", sessionKey: "sessionID",
		tools: piTools, servers: "daubert_", reply: pluginReply, timeoutUnit: time.Second,
	},
}

// Find gives the harness of this name.
func Find(name string) (*Harness, error) {
	var names []string
	for _, h := range Harnesses {
		if strings.EqualFold(h.Name, name) {
			return h, nil
		}
		names = append(names, h.Name)
	}
	return nil, fmt.Errorf("there is no hook for %q; there is one for %s", name, strings.Join(names, ", "))
}

// Reply gives the object for standard output, or nil if there is nothing to say.
func (h *Harness) Reply(v Verdict) any { return h.reply(v) }

// claudeReply never says "allow", which would skip the user's own permission prompt.
func claudeReply(v Verdict) any {
	output := map[string]any{"hookEventName": "PreToolUse"}
	switch {
	case v.After || !v.Block && v.Input == nil:
		return nil
	case v.Block:
		// Claude Code caps a string at 10,000 UTF-16 units, and a character can take two.
		output["permissionDecision"] = "deny"
		output["permissionDecisionReason"] = words.Clip(v.Reason, 4900)
	default:
		output["updatedInput"] = v.Input
	}
	return map[string]any{"hookSpecificOutput": output}
}

func pluginReply(v Verdict) any { return v }

// object is a JSON object with exact keys, as a harness reads it. A struct would also take "COMMAND" for "command".
type object map[string]json.RawMessage

// optional gives a string, which is empty if the key is absent or null.
func (o object) optional(key string) (text string, err error) {
	if raw, present := o[key]; present && json.Unmarshal(raw, &text) != nil {
		return "", fmt.Errorf("%q is not a string", key)
	}
	if strings.ContainsRune(text, 0) {
		return "", fmt.Errorf("%q holds a NUL character", key)
	}
	return text, nil
}

func (o object) required(key string) (string, error) {
	text, err := o.optional(key)
	if err == nil && strings.TrimSpace(text) == "" {
		err = fmt.Errorf("%q is missing or empty", key)
	}
	return text, err
}

// call is one event, in the same terms for every harness.
type call struct {
	id, session, tool, dir string
	input                  object
	rawInput               json.RawMessage
	// after means that the tool has run, and gave result.
	after, failed bool
	result        json.RawMessage
}

const maxID = 256

func (h *Harness) decode(event []byte) (c call, err error) {
	var o object
	if !json.Valid(event) {
		return c, fmt.Errorf("the event is not JSON: %w", json.Unmarshal(event, &o))
	}
	if json.Unmarshal(event, &o) != nil {
		return c, errors.New("the event is not a JSON object")
	}
	var stage string
	var problems [5]error
	c.tool, problems[0] = o.required(h.toolKey)
	c.id, problems[1] = o.optional(h.idKey)
	c.session, problems[2] = o.optional(h.sessionKey)
	c.dir, problems[3] = o.optional("cwd")
	stage, problems[4] = o.optional("hook_event_name")
	if err := cmp.Or(problems[:]...); err != nil {
		return call{}, fmt.Errorf("the event is not a tool call of %s: %w", h.Name, err)
	}
	if max(len(c.id), len(c.tool), len(c.session)) > maxID {
		return call{}, fmt.Errorf("the event has an id or a tool name of more than %d bytes", maxID)
	}
	switch stage {
	case "", "PreToolUse":
	case "PostToolUse":
		c.after, c.result = true, o["tool_response"]
		return c, nil
	case "PostToolUseFailure":
		c.after, c.failed, c.result = true, true, o["error"]
		return c, nil
	default:
		return c, fmt.Errorf("the event %q is not one that the hook handles", words.Clip(stage, 80))
	}
	if c.rawInput = o[h.inputKey]; json.Unmarshal(c.rawInput, &c.input) != nil || c.input == nil {
		return c, fmt.Errorf("%q is missing or is not an object", h.inputKey)
	}
	return c, nil
}
