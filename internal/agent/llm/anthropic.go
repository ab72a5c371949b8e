package llm

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
)

const anthropicToken = "ANTHROPIC_AUTH_TOKEN"

// anthropicMessages is Anthropic's Messages API.
type anthropicMessages struct{}

func (anthropicMessages) encode(m *Model, r Request) any {
	messages, tools := []object{}, []object{}
	for _, message := range r.Messages {
		if message.Raw != "" {
			messages = append(messages, object{"role": "assistant", "content": json.RawMessage(message.Raw)})
			continue
		}
		var blocks []object
		for _, result := range message.Results {
			blocks = append(blocks, object{"type": "tool_result", "tool_use_id": result.Call.ID, "content": result.Text, "is_error": result.Failed})
		}
		if message.Text != "" {
			blocks = append(blocks, object{"type": "text", "text": message.Text})
		}
		messages = append(messages, object{"role": "user", "content": blocks})
	}
	for _, t := range r.Tools {
		tools = append(tools, object{"name": t.Name, "description": t.Description, "input_schema": t.Input})
	}
	// The mark on the request caches the conversation so far. That on the system prompt keeps it and the tools for the next task.
	cached := object{"type": "ephemeral"}
	return object{
		"model": m.name, "max_tokens": m.Output(), "messages": messages, "tools": tools, "cache_control": cached,
		"system": []object{{"type": "text", "text": r.System, "cache_control": cached}},
	}
}

func (anthropicMessages) post(ctx context.Context, m *Model, body []byte) (response *http.Response, err error) {
	// NewClient would also look for credentials in files, which could not be kept out of the case.
	client := anthropic.Client{Options: []option.RequestOption{
		option.WithBaseURL(m.Server + "/"), option.WithHTTPClient(m.client), option.WithMaxRetries(0), option.WithoutOpenTelemetry(),
	}}
	if m.keyVariable == anthropicToken {
		client.Options = append(client.Options, option.WithAuthToken(m.key))
	} else if m.key != "" {
		client.Options = append(client.Options, option.WithAPIKey(m.key))
	}
	err = client.Post(ctx, "v1/messages", body, &response)
	return answered(response, err)
}

func (anthropicMessages) decode(body []byte) (*Reply, error) {
	var message struct {
		Content    json.RawMessage
		StopReason anthropic.StopReason `json:"stop_reason"`
		Usage      struct {
			Input   int64 `json:"input_tokens"`
			Output  int64 `json:"output_tokens"`
			Written int64 `json:"cache_creation_input_tokens"`
			Read    int64 `json:"cache_read_input_tokens"`
		}
	}
	var blocks []struct {
		Type, Text, ID, Name string
		Input                json.RawMessage
	}
	if err := json.Unmarshal(body, &message); err != nil {
		return nil, err
	} else if json.Unmarshal(message.Content, &blocks) != nil {
		return nil, errors.New("it has no content: " + readComplaint(string(body)).Message)
	}
	used := message.Usage
	reply := &Reply{
		Message: Message{Raw: string(message.Content)}, Usage: Usage{Input: used.Input + used.Written + used.Read, Output: used.Output},
		Garbled:  message.StopReason == anthropic.StopReasonMaxTokens || message.StopReason == anthropic.StopReasonModelContextWindowExceeded,
		Declined: message.StopReason == anthropic.StopReasonRefusal,
	}
	for _, block := range blocks {
		reply.Text += block.Text
		if block.Type == "tool_use" {
			reply.Calls = append(reply.Calls, Call{block.ID, block.Name, block.Input})
		}
	}
	return reply, nil
}
