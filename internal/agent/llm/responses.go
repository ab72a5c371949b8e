package llm

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// responses is OpenAI's Responses API, the only one at which its current models take tools.
// OpenAI is told to store nothing, so the model's reasoning comes encrypted and goes back with each request.
type responses struct {
	// unreasoning is set for an older model, which refuses to be asked for its reasoning.
	unreasoning bool
}

func (p responses) encode(m *Model, r Request) any {
	var input []any
	for _, message := range r.Messages {
		input = append(input, responseItems(message)...)
	}
	tools := []object{}
	for _, t := range r.Tools {
		// Strict, the default here, would have the model fill in every optional argument.
		tools = append(tools, object{"type": "function", "name": t.Name, "description": t.Description, "parameters": t.Input, "strict": false})
	}
	body := object{
		"model": m.name, "instructions": r.System, "input": input, "tools": tools, "max_output_tokens": m.Output(),
		"store": false, "prompt_cache_key": fmt.Sprintf("daubert-%.8x", sha256.Sum256([]byte(r.System))),
	}
	if !p.unreasoning {
		body["include"] = []string{"reasoning.encrypted_content"}
	}
	return body
}

func responseItems(message Message) (items []any) {
	var own []json.RawMessage
	if json.Unmarshal([]byte(message.Raw), &own) == nil {
		for _, item := range own {
			items = append(items, item)
		}
		return items
	}
	// The turn is ours, or came through chat/completions.
	role := "user"
	if message.Raw != "" {
		role = "assistant"
	}
	for _, result := range message.Results {
		items = append(items, object{"type": "function_call_output", "call_id": result.Call.ID, "output": result.Text})
	}
	if message.Text != "" {
		items = append(items, object{"role": role, "content": message.Text})
	}
	for _, call := range message.Calls {
		items = append(items, object{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": string(call.Arguments)})
	}
	return items
}

func (responses) post(ctx context.Context, m *Model, body []byte) (*http.Response, error) {
	return postOpenAI(ctx, m, "responses", body)
}

func (responses) decode(body []byte) (*Reply, error) {
	var response struct {
		Status     string
		Incomplete struct{ Reason string } `json:"incomplete_details"`
		Output     json.RawMessage
		Usage      struct {
			Input  int64 `json:"input_tokens"`
			Output int64 `json:"output_tokens"`
		}
	}
	var items []struct {
		Type, Name string
		CallID     string `json:"call_id"`
		Arguments  json.RawMessage
		Content    []struct{ Type, Text string }
	}
	if err := json.Unmarshal(body, &response); err != nil {
		return nil, err
	} else if response.Status == "failed" || json.Unmarshal(response.Output, &items) != nil {
		return nil, errors.New("it has no output: " + readComplaint(string(body)).Message)
	}
	reply := &Reply{
		Message: Message{Raw: string(response.Output)}, Usage: Usage{Input: response.Usage.Input, Output: response.Usage.Output},
		Garbled: response.Status == "incomplete", Declined: response.Incomplete.Reason == "content_filter",
	}
	for _, item := range items {
		if item.Type == "function_call" {
			reply.Calls = append(reply.Calls, Call{item.CallID, item.Name, readArguments(item.Arguments)})
		}
		for _, part := range item.Content {
			switch part.Type {
			case "output_text":
				reply.Text += part.Text
			case "refusal":
				reply.Declined = true
			}
		}
	}
	return reply, nil
}
