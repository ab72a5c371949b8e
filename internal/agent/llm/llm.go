// Package llm talks to language models. It knows their wire protocols and nothing of cases.
package llm

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// Tool is something that a model may call.
type Tool struct {
	Name, Description string
	Input             *jsonschema.Schema
}

// Call is a model's request to run a tool.
type Call struct {
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// Result answers one call.
type Result struct {
	Call   Call   `json:"call"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
}

// Message is one turn: the model's if it has Raw, and otherwise ours, whose Results come before its Text.
type Message struct {
	Text    string   `json:"text,omitempty"`
	Calls   []Call   `json:"calls,omitempty"`
	Results []Result `json:"results,omitempty"`
	// Raw is JSON that goes back as it came, because vendors sign their thinking and refuse it changed.
	Raw string `json:"raw,omitempty"`
}

// Request is a conversation that awaits the model's next turn.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
	// Barred names tools that a constrained model cannot choose in this turn.
	Barred []string
	// Narrowed holds a constrained model to stricter schemas for some arguments, or their items, by name or by TOOL.ARGUMENT.
	Narrowed map[string]*jsonschema.Schema

	// shape is the schema that a constrained reply must fit.
	shape *jsonschema.Schema
}

// Usage counts tokens. Input includes those that were read from a cache.
type Usage struct {
	Input, Output int64
	// Estimated is set when the server gave no counts.
	Estimated bool
}

// Reply is the model's turn.
type Reply struct {
	Message
	Usage Usage
	// Garbled is set when the turn was cut off or is not valid JSON. Nothing in it may be run.
	Garbled bool
	// Declined is set when the model or its vendor's filter refused the request.
	Declined bool
}

// Outcome is how one HTTP exchange ended. No key is in it.
type Outcome struct {
	Status int
	Body   string
	Usage  Usage
	Err    error
	// Pause is the wait before the next attempt, if there will be one.
	Pause time.Duration
}

// Recorder is told of every attempt. Nothing is sent unless Sending has kept it.
type Recorder interface {
	Sending(body []byte) error
	Received(Outcome) error
}

// protocol is one wire format.
type protocol interface {
	encode(m *Model, r Request) any
	// post gives the response whatever its status, or an error if there was none.
	post(ctx context.Context, m *Model, body []byte) (*http.Response, error)
	decode(body []byte) (*Reply, error)
}

type object = map[string]any

// bytesPerToken is low because ids, hashes and paths make many short tokens.
const bytesPerToken = 3

// Tokens estimates the tokens in so many bytes.
func Tokens(bytes int) int { return (bytes + bytesPerToken - 1) / bytesPerToken }

// Size estimates the tokens that a request takes.
func (m *Model) Size(r Request) int {
	bytes := len(r.System)
	for _, t := range r.Tools {
		bytes += m.toolBytes(t)
	}
	for _, message := range r.Messages {
		bytes += max(len(message.Text), len(message.Raw))
		for _, result := range message.Results {
			bytes += len(result.Text)
		}
	}
	return Tokens(bytes)
}

func (m *Model) toolBytes(t Tool) int {
	if m.Constrained {
		return len(describe(t))
	}
	schema, _ := json.Marshal(t.Input) // a schema that cannot be encoded fails the request
	return len(t.Name) + len(t.Description) + len(schema)
}
