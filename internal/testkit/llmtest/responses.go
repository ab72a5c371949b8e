package llmtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// readItems reads the conversation of OpenAI's Responses API, which has stored nothing of it.
func (s *Server) readItems(items []json.RawMessage, seen *Seen) error {
	awaited, reasoning, inTurn := map[string]bool{}, "", false
	for _, raw := range items {
		var item struct {
			Type, Role, ID, Output string
			CallID                 string          `json:"call_id"`
			Encrypted              string          `json:"encrypted_content"`
			ToolCalls              json.RawMessage `json:"tool_calls"`
			Content                json.RawMessage
		}
		_ = json.Unmarshal(raw, &item)
		_, turn, _ := strings.Cut(item.ID, "_")
		switch {
		case item.ToolCalls != nil || item.Role == "tool":
			return fmt.Errorf("this item is of chat/completions: %s", raw)
		case item.ID != "" && !s.sent[string(raw)]:
			return fmt.Errorf("an item did not come back as it was sent: %s", raw)
		case item.Type == "reasoning" && item.Encrypted == "":
			return fmt.Errorf("item %s not found: items are not persisted when store is false", item.ID)
		case item.Type != "reasoning" && turn != reasoning:
			return fmt.Errorf("a reasoning item and the item that followed it must come together: %s", raw)
		case item.Type == "function_call_output" && !awaited[item.CallID]:
			return fmt.Errorf("no tool call found for the output of %s", item.CallID)
		}
		reasoning = ""
		delete(awaited, item.CallID)
		switch item.Type {
		case "reasoning":
			reasoning = turn
		case "function_call":
			awaited[item.CallID] = true
		}
		ours := item.Role == "user" || item.Type == "function_call_output"
		if ours {
			seen.Last += item.Output + words(item.Content)
			seen.Opening = cmp.Or(seen.Opening, seen.Last)
		} else if !inTurn {
			seen.Turn, seen.Last = seen.Turn+1, ""
		}
		inTurn = !ours
	}
	if len(awaited) > 0 {
		return errors.New("no tool output found for a function call")
	}
	return nil
}

func (s *Server) writeItems(act Act, r request, number, tokens int, signature string) string {
	if !slices.Contains(r.Include, "reasoning.encrypted_content") {
		signature = "null"
	}
	reasoning := fmt.Sprintf(`{"id":"rs_%d","type":"reasoning","summary":[],"encrypted_content":%s}`, number, signature)
	item := fmt.Sprintf(`{"id":"fc_%d","type":"function_call","status":"completed","arguments":%s,"call_id":"call_%[1]d","name":%[3]q}`,
		number, quote(act.Arguments), act.Tool)
	if act.Tool == "" {
		item = fmt.Sprintf(`{"id":"msg_%d","type":"message","status":"completed","role":"assistant",`+
			`"content":[{"type":"output_text","annotations":[],"text":%s}]}`, number, quote(act.Text))
	}
	status := `"completed","incomplete_details":null`
	if act.Cut {
		status = `"incomplete","incomplete_details":{"reason":"max_output_tokens"}`
	}
	s.sent[reasoning], s.sent[item] = true, true
	return fmt.Sprintf(`{"object":"response","status":%s,"error":null,"output":[%s,%s],"usage":{"input_tokens":%d,"output_tokens":20}}`,
		status, reasoning, item, tokens)
}
