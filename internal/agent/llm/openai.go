package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

const openAIKey = "OPENAI_API_KEY"

// chatCompletions is OpenAI's older protocol, which Gemini, Groq, llama.cpp and vLLM speak.
type chatCompletions struct {
	// limit is this vendor's name for the most tokens in a reply.
	limit string
	// mayRelay is set for a server that may pass requests on to OpenAI, and then needs the Responses API.
	mayRelay bool
}

// openAIChat is spoken first to a server that stands in OpenAI's place, since many know nothing else.
var openAIChat = chatCompletions{limit: "max_completion_tokens", mayRelay: true}

func (c chatCompletions) encode(m *Model, r Request) any {
	body := chatBody(m, r, func(result Result) object {
		return object{"role": "tool", "tool_call_id": result.Call.ID, "content": result.Text}
	})
	body[c.limit] = m.Output()
	if r.shape != nil {
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "call", "schema": r.shape}}
	}
	return body
}

// chatBody is the part of a request that Ollama's protocol shares.
func chatBody(m *Model, r Request, toolMessage func(Result) object) object {
	messages := []any{object{"role": "system", "content": r.System}}
	for _, message := range r.Messages {
		for _, result := range message.Results {
			messages = append(messages, toolMessage(result))
		}
		if message.Raw != "" {
			messages = append(messages, chatTurn(message))
		} else if message.Text != "" {
			messages = append(messages, object{"role": "user", "content": message.Text})
		}
	}
	var tools []object
	for _, t := range r.Tools {
		tools = append(tools, object{"type": "function", "function": object{"name": t.Name, "description": t.Description, "parameters": t.Input}})
	}
	body := object{"messages": messages, "stream": false}
	if m.name != "" {
		body["model"] = m.name
	}
	if tools != nil {
		body["tools"] = tools
	}
	return body
}

// chatTurn gives the model's turn as it came, unless it came through the Responses API, as a list.
func chatTurn(message Message) any {
	if !strings.HasPrefix(message.Raw, "[") {
		return json.RawMessage(message.Raw)
	}
	turn := object{"role": "assistant", "content": message.Text}
	var calls []object
	for _, call := range message.Calls {
		function := object{"name": call.Name, "arguments": string(call.Arguments)}
		calls = append(calls, object{"id": call.ID, "type": "function", "function": function})
	}
	if calls != nil {
		turn["tool_calls"] = calls
	}
	return turn
}

func (chatCompletions) post(ctx context.Context, m *Model, body []byte) (*http.Response, error) {
	return postOpenAI(ctx, m, "chat/completions", body)
}

func postOpenAI(ctx context.Context, m *Model, path string, body []byte) (response *http.Response, err error) {
	// NewClient would send OpenAI's key and headers from the environment to every other vendor.
	client := openai.Client{Options: []option.RequestOption{
		option.WithBaseURL(m.Server + "/"), option.WithHTTPClient(m.client), option.WithMaxRetries(0),
	}}
	if m.key != "" {
		client.Options = append(client.Options, option.WithAPIKey(m.key))
	}
	accounts := map[string]func(string) option.RequestOption{"OPENAI_ORG_ID": option.WithOrganization, "OPENAI_PROJECT_ID": option.WithProject}
	for variable, with := range accounts {
		if value := os.Getenv(variable); value != "" && m.keyVariable == openAIKey {
			client.Options = append(client.Options, with(value))
		}
	}
	err = client.Post(ctx, path, body, &response)
	return answered(response, err)
}

func (chatCompletions) decode(body []byte) (*Reply, error) {
	var completion struct {
		Choices []struct {
			Message json.RawMessage
			Finish  string `json:"finish_reason"`
		}
		Usage struct {
			Input  int64 `json:"prompt_tokens"`
			Output int64 `json:"completion_tokens"`
			Total  int64 `json:"total_tokens"`
		}
	}
	if err := json.Unmarshal(body, &completion); err != nil {
		return nil, err
	} else if len(completion.Choices) == 0 {
		return nil, errors.New("it has no choices: " + readComplaint(string(body)).Message)
	}
	choice, used := completion.Choices[0], completion.Usage
	reply, err := readChatMessage(choice.Message)
	if strings.HasPrefix(choice.Finish, "content_filter") {
		reply.Declined, err = true, nil
	}
	// Gemini counts its thinking only in the total.
	reply.Usage = Usage{Input: used.Input, Output: max(used.Output, used.Total-used.Input)}
	reply.Garbled = choice.Finish == "length"
	return reply, err
}

func readChatMessage(raw json.RawMessage) (*Reply, error) {
	var message struct {
		Content, Refusal string
		Calls            []struct {
			ID       string
			Function struct {
				Name      string
				Arguments json.RawMessage
			}
		} `json:"tool_calls"`
	}
	err := json.Unmarshal(raw, &message)
	reply := &Reply{Message: Message{Text: message.Content, Raw: string(raw)}, Declined: message.Refusal != ""}
	for _, call := range message.Calls {
		reply.Calls = append(reply.Calls, Call{call.ID, call.Function.Name, readArguments(call.Function.Arguments)})
	}
	return reply, err
}

// readArguments takes JSON in a text, as OpenAI sends it, or an object, as Ollama does.
func readArguments(arguments json.RawMessage) json.RawMessage {
	var text string
	if arguments == nil || json.Unmarshal(arguments, &text) == nil {
		return json.RawMessage(cmp.Or(text, "{}"))
	}
	return arguments
}
