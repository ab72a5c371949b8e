// Package llmtest has loopback stand-ins for the back ends. Each speaks its vendor's wire protocol, and refuses,
// and fails the test on, a request that the vendor's documentation, SDK or users say is refused.
package llmtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/agent/llm"
)

// Providers lists the back ends. "url" is a llama.cpp server. Start also takes two servers that stand in OpenAI's place:
// "compatible" knows only chat/completions, and "gateway" passes both APIs on to a current model.
var Providers = []string{"anthropic", "openai", "gemini", "groq", "ollama", "url"}

// Seen is a request as the model sees it.
type Seen struct {
	// Number counts the requests from 0, and Turn the model's earlier turns in this one.
	Number, Turn int
	// Opening is the first message, and Last all that came after the model's last turn.
	Body, Opening, Last string
	Header              http.Header
}

// Act is what the stand-in does: call a tool, say a text, or fail.
type Act struct {
	Tool, Arguments, Text string
	// Cut ends the reply in the middle of its call, as the limit on its length does.
	Cut bool
	// Status sends Body as it is. Hang never answers.
	Status           int
	Body, RetryAfter string
	Hang             bool
}

// Call calls a tool. Its arguments are written with single quotes.
func Call(tool, format string, args ...any) Act {
	return Act{Tool: tool, Arguments: fmt.Sprintf(strings.ReplaceAll(format, "'", `"`), args...)}
}

// Server is a stand-in. The environment points its provider at it.
type Server struct {
	Spec, Key, URL string

	t        *testing.T
	provider string
	script   func(Seen) Act
	mu       sync.Mutex
	seen     []Seen
	sent     map[string]bool
}

var routes = map[string]struct{ server, suffix, key, path string }{
	"anthropic":  {"ANTHROPIC_BASE_URL", "", "ANTHROPIC_API_KEY", "/v1/messages"},
	"openai":     {"OPENAI_BASE_URL", "/v1/responses", "OPENAI_API_KEY", "/v1/responses"},
	"gateway":    {"OPENAI_BASE_URL", "/v1", "OPENAI_API_KEY", "/v1/responses"},
	"compatible": {"OPENAI_BASE_URL", "/v1", "OPENAI_API_KEY", "/v1/chat/completions"},
	"gemini":     {"GOOGLE_GEMINI_BASE_URL", "", "GEMINI_API_KEY", "/v1beta/openai/chat/completions"},
	"groq":       {"GROQ_BASE_URL", "", "GROQ_API_KEY", "/openai/v1/chat/completions"},
	"ollama":     {"OLLAMA_HOST", "", "OLLAMA_API_KEY", "/api/chat"},
	"url":        {"DAUBERT_TEST_UNUSED", "", "DAUBERT_LLM_API_KEY", "/v1/chat/completions"},
}

// Start runs a stand-in until the test ends.
func Start(t *testing.T, provider string, script func(Seen) Act) *Server {
	s := &Server{t: t, provider: provider, script: script, Spec: provider + ":m-1", Key: "sk-secret-of-" + provider, sent: map[string]bool{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	switch provider {
	case "url":
		s.Spec = s.URL + "/v1:m-1"
	case "compatible":
		s.Spec = "openai:m-1"
	case "gateway":
		s.Spec, s.provider = "openai:m-1", "openai"
	}
	t.Setenv(routes[provider].server, s.URL+routes[provider].suffix)
	t.Setenv(routes[provider].key, s.Key)
	return s
}

// Model opens the stand-in's model, with short pauses between attempts.
func (s *Server) Model(options llm.Options) *llm.Model {
	options.Backoff, options.KeyVariable = time.Millisecond, routes["url"].key
	model, err := llm.Open(s.Spec, options)
	if err != nil {
		s.t.Fatal(err)
	}
	return model
}

// Seen lists the requests so far.
func (s *Server) Seen() []Seen {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if s.provider == "openai" && r.URL.Path == "/v1/chat/completions" {
		refuse(w, "Function tools with reasoning_effort are not supported for m-1 in /v1/chat/completions. Please use /v1/responses instead.")
		return
	}
	s.mu.Lock()
	seen, asked, err := s.read(r, body)
	s.seen = append(s.seen, seen)
	s.mu.Unlock()
	if err != nil {
		s.t.Errorf("%s refuses the request: %v\n%s", s.provider, err, body)
		refuse(w, err.Error())
		return
	}
	act := s.script(seen)
	w.Header().Set("Content-Type", "application/json")
	switch {
	case act.Hang:
		<-r.Context().Done()
	case act.Status != 0:
		if act.RetryAfter != "" {
			w.Header().Set("Retry-After", act.RetryAfter)
		}
		w.WriteHeader(act.Status)
		_, _ = io.WriteString(w, act.Body)
	default:
		_, _ = io.WriteString(w, s.write(act, seen, asked))
	}
}

func refuse(w http.ResponseWriter, why string) {
	http.Error(w, `{"error":{"type":"invalid_request_error","message":`+quote(why)+`}}`, http.StatusBadRequest)
}

func (s *Server) read(r *http.Request, body []byte) (seen Seen, asked request, err error) {
	seen = Seen{Number: len(s.seen), Body: string(body), Header: r.Header}
	key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	if s.provider == "anthropic" && r.Header.Get("Anthropic-Version") != "" {
		key = r.Header.Get("X-Api-Key")
	}
	if r.URL.Path != routes[s.provider].path || key != s.Key {
		return seen, asked, fmt.Errorf("there is nothing at %s for the key %q", r.URL.Path, key)
	}
	if err := json.Unmarshal(body, &asked); err != nil {
		return seen, asked, err
	}
	err = errors.Join(s.refusal(asked, body), s.readMessages(asked.Messages, &seen), s.readItems(asked.Input, &seen))
	if err == nil && seen.Last == "" {
		err = errors.New("the request does not end with something to answer")
	}
	return seen, asked, err
}

func (s *Server) readMessages(messages []json.RawMessage, seen *Seen) error {
	awaited := ""
	for _, raw := range messages {
		var message struct {
			Role    string
			Content json.RawMessage
		}
		_ = json.Unmarshal(raw, &message)
		switch message.Role {
		case "system":
		case "assistant":
			signs := s.provider != "compatible"
			if signs && !s.sent[string(raw)] && !s.sent[string(message.Content)] {
				return fmt.Errorf("a turn did not come back as it was sent: %s", raw)
			}
			seen.Turn++
			seen.Last, awaited = "", ""
			if strings.Contains(string(raw), `"id":"call_`) {
				awaited = strings.Split(strings.Split(string(raw), `"id":`)[1], ",")[0]
			}
		default:
			if !strings.Contains(string(raw), awaited) {
				return fmt.Errorf("call %s is not followed by its result: %s", awaited, raw)
			}
			awaited = ""
			seen.Last = seen.Last + words(message.Content)
			seen.Opening = cmp.Or(seen.Opening, seen.Last)
		}
	}
	return nil
}

func words(content json.RawMessage) (text string) {
	var blocks []struct{ Text, Content string }
	if json.Unmarshal(content, &text) != nil && json.Unmarshal(content, &blocks) == nil {
		for _, block := range blocks {
			text += block.Text + block.Content
		}
	}
	return text
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// write words the reply. Its signatures have escapes and an order of keys that decoding and encoding would change.
func (s *Server) write(act Act, seen Seen, asked request) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	signature, in := fmt.Sprintf(`"c2ln\/%d\u003d<"`, seen.Number), len(seen.Body)/4
	if s.provider == "ollama" && asked.Think == nil {
		return `{"message":{"role":"assistant","content":"","thinking":"Let me think"},"done":true,"done_reason":"length"}`
	}
	if asked.constrained() && act.Tool != "" {
		act.Tool, act.Text = "", fmt.Sprintf(`{"tool":%q,"arguments":%s}`, act.Tool, act.Arguments)
	}
	reason := map[bool]string{true: "tool_calls", false: "stop"}[act.Tool != ""]
	if act.Cut {
		act.Text, act.Arguments, reason = act.Text[:len(act.Text)/2], act.Arguments[:len(act.Arguments)/2], "length"
	}
	if s.provider == "openai" {
		return s.writeItems(act, asked, seen.Number, in, signature)
	}
	if s.provider != "anthropic" && s.provider != "ollama" {
		act.Arguments = quote(act.Arguments)
	} else if act.Cut {
		act.Arguments = "{}"
	}
	turn := `{"role":"assistant","content":` + quote(act.Text)
	switch {
	case s.provider == "anthropic" && act.Tool != "":
		turn = fmt.Sprintf(`[{"type":"thinking","thinking":"hm","signature":%s},{"type":"redacted_thinking","data":"eHl6"},`+
			`{"type":"tool_use","id":"call_%d","name":%q,"input":%s}]`,
			signature, seen.Number, act.Tool, act.Arguments)
	case s.provider == "anthropic":
		turn = `[{"type":"text","text":` + quote(act.Text) + `}]`
	case act.Tool == "":
		turn += "}"
	case s.provider == "ollama":
		turn += fmt.Sprintf(`,"tool_calls":[{"function":{"name":%q,"arguments":%s}}]}`, act.Tool, act.Arguments)
	default:
		turn = fmt.Sprintf(`{"role":"assistant","content":null,"tool_calls":[{"id":"call_%d","type":"function",`+
			`"function":{"name":%q,"arguments":%s}%s}]}`,
			seen.Number, act.Tool, act.Arguments,
			map[string]string{"gemini": `,"extra_content":{"google":{"thought_signature":` + signature + `}}`}[s.provider])
	}
	s.sent[turn] = true
	switch s.provider {
	case "anthropic":
		return fmt.Sprintf(`{"type":"message","role":"assistant","content":%s,"stop_reason":%q,`+
			`"usage":{"input_tokens":3,"cache_read_input_tokens":%d,"output_tokens":20}}`,
			turn, map[string]string{"tool_calls": "tool_use", "stop": "end_turn", "length": "max_tokens"}[reason], in-3)
	case "ollama":
		return fmt.Sprintf(`{"message":%s,"done":true,"done_reason":%q,"prompt_eval_count":%d,"eval_count":20}`,
			turn, strings.Replace(reason, "tool_calls", "stop", 1), in)
	}
	return fmt.Sprintf(`{"object":"chat.completion","choices":[{"index":0,"message":%s,"finish_reason":%q}],`+
		`"usage":{"prompt_tokens":%d,"completion_tokens":20,"total_tokens":%d}}`,
		turn, reason, in, in+20)
}
