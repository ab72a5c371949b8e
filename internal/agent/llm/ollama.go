package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// ollamaChat is Ollama's own API. Its OpenAI-compatible one cannot set the context, and drops old messages without a word.
type ollamaChat struct{}

func (ollamaChat) encode(m *Model, r Request) any {
	body := chatBody(m, r, func(result Result) object {
		return object{"role": "tool", "tool_name": result.Call.Name, "content": result.Text}
	})
	body["truncate"], body["shift"] = false, false
	body["options"] = object{"num_ctx": m.Context, "num_predict": m.Output()}
	// Thinking is on by default, and would spend the reply's tokens before the call begins. GPT-OSS can only think less.
	body["think"] = false
	if strings.Contains(strings.ToLower(m.name), "gpt-oss") {
		body["think"] = "low"
	}
	if r.shape != nil {
		body["format"] = padded(r.shape)
	}
	return body
}

// padded makes room for the grammar that Ollama derives from a schema. Ollama 0.24 cuts that off at 32 KiB or four times the
// schema's length, whichever is more, and then crashes. Optional arguments make it longer than that.
func padded(shape *jsonschema.Schema) *jsonschema.Schema {
	plain, _ := json.Marshal(shape) // a schema that cannot be encoded fails the request
	roomy := shape.CloneSchemas()
	roomy.Comment = strings.Repeat(" ", 3*len(plain))
	return roomy
}

func (ollamaChat) post(ctx context.Context, m *Model, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.Server+"/api/chat", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if m.key != "" {
		request.Header.Set("Authorization", "Bearer "+m.key)
	}
	return m.client.Do(request)
}

func (ollamaChat) decode(body []byte) (*Reply, error) {
	var chat struct {
		Message json.RawMessage
		Reason  string `json:"done_reason"`
		Input   int64  `json:"prompt_eval_count"`
		Output  int64  `json:"eval_count"`
	}
	if err := json.Unmarshal(body, &chat); err != nil {
		return nil, err
	} else if chat.Message == nil {
		return nil, errors.New("it has no message: " + readComplaint(string(body)).Message)
	}
	reply, err := readChatMessage(chat.Message)
	reply.Usage, reply.Garbled = Usage{Input: chat.Input, Output: chat.Output}, chat.Reason == "length"
	return reply, err
}
