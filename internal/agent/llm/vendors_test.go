package llm_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/daubert-dfir/daubert/internal/agent/llm"
	"github.com/daubert-dfir/daubert/internal/testkit/llmtest"
)

func looks(llmtest.Seen) llmtest.Act { return llmtest.Call("look", "{}") }

// converse has the model make some calls, answers them, and gives the longer conversation.
func converse(t *testing.T, m *llm.Model, r llm.Request, turns int) llm.Request {
	t.Helper()
	for range turns {
		reply, err := m.Ask(t.Context(), r, new(outcomes))
		if err != nil || reply.Garbled || len(reply.Calls) != 1 {
			t.Fatalf("%s: %+v, %v", m.Spec, reply, err)
		}
		r.Messages = append(r.Messages, reply.Message, llm.Message{Results: []llm.Result{{Call: reply.Calls[0], Text: "seen"}}})
	}
	return r
}

func TestOpenAIAndServersInItsPlace(t *testing.T) {
	for provider, want := range map[string]string{
		"openai": `"encrypted_content":"c2ln\/0`, "gateway": `"encrypted_content":"c2ln\/0`, "compatible": `"max_completion_tokens"`,
	} {
		server := llmtest.Start(t, provider, looks)
		converse(t, server.Model(llm.Options{}), hello, 3)
		if seen := server.Seen(); len(seen) != 3 || seen[2].Turn != 2 || seen[2].Last != "seen" || !strings.Contains(seen[2].Body, want) {
			t.Errorf("%s: %+v", provider, seen)
		}
	}
}

// withheld keeps a request's body, and stops it from being sent.
type withheld struct {
	outcomes
	body string
}

func (w *withheld) Sending(body []byte) error {
	w.body = string(body)
	return errors.New("withheld")
}

func TestWhatIsAskedOfEachVendor(t *testing.T) {
	for _, c := range []struct{ spec, variable, value, want string }{
		{"openai:m", "OPENAI_API_KEY", "k", `"prompt_cache_key":"daubert-043a718774c572bd","store":false`},
		{"openai:m", "OPENAI_BASE_URL", "https://eu.api.openai.com/v1", `"store":false`},
		{"openai:m", "OPENAI_BASE_URL", "https://a.invalid/v1", `"messages":`},
		{"anthropic:m", "ANTHROPIC_API_KEY", "k", `"system":[{"cache_control":{"type":"ephemeral"}`},
		{"anthropic:m", "ANTHROPIC_API_KEY", "k", `{"cache_control":{"type":"ephemeral"},"max_tokens"`},
		{"ollama:qwen3:8b", "X", "", `"think":false`},
		{"ollama:m", "X", "", `"$comment":"` + strings.Repeat(" ", 400)},
		{"ollama:gpt-oss:20b", "X", "", `"think":"low"`},
	} {
		t.Setenv("OPENAI_BASE_URL", "")
		t.Setenv(c.variable, c.value)
		m, err := llm.Open(c.spec, llm.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var request withheld
		if _, err := m.Ask(t.Context(), hello, &request); err == nil || !strings.Contains(request.body, c.want) {
			t.Errorf("%s: %s lacks %s", c.spec, request.body, c.want)
		}
	}
}

func TestAConversationResumesThroughTheOtherAPI(t *testing.T) {
	// As release 34e1a4c stored it, from chat/completions.
	const stored = `[{"text":"hello"},{"calls":[{"id":"call_a","name":"look","arguments":{}}],"raw":"{\"role\":\"assistant\",` +
		`\"content\":null,\"tool_calls\":[{\"id\":\"call_a\",\"type\":\"function\",\"function\":{\"name\":\"look\",\"arguments\":\"{}\"}}]}"},` +
		`{"results":[{"call":{"id":"call_a","name":"look","arguments":null},"text":"old"}]}]`
	r := llm.Request{System: hello.System, Tools: hello.Tools}
	if err := json.Unmarshal([]byte(stored), &r.Messages); err != nil {
		t.Fatal(err)
	}
	for i, provider := range []string{"openai", "compatible"} {
		server := llmtest.Start(t, provider, looks)
		r = converse(t, server.Model(llm.Options{}), r, 1)
		if seen := server.Seen()[0]; seen.Turn != i+1 || seen.Opening != "hello" || !strings.Contains(seen.Body, `"old"`) {
			t.Errorf("%s: %+v", provider, seen)
		}
	}
}

func TestAModelWithoutReasoning(t *testing.T) {
	server := llmtest.Start(t, "openai", func(s llmtest.Seen) llmtest.Act {
		if strings.Contains(s.Body, `"include"`) {
			return llmtest.Act{Status: 400, Body: `{"error":{"message":"Encrypted content is not supported with this model.","param":"include"}}`}
		}
		return looks(s)
	})
	converse(t, server.Model(llm.Options{}), hello, 1)
}

func TestResponsesThatHoldNoAnswer(t *testing.T) {
	for body, holds := range map[string]func(*llm.Reply, error) bool{
		`{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"},"output":[{"type":"reasoning"}]}`: garbled,
		`{"status":"completed","output":[{"type":"function_call","name":"look","arguments":"{\"a"}]}`:                 garbled,
		`{"status":"incomplete","incomplete_details":{"reason":"content_filter"},"output":[]}`:                        declined,
		`{"status":"completed","output":[{"type":"message","content":[{"type":"refusal","refusal":"no"}]}]}`:          declined,
		`{"status":"failed","error":{"code":"server_error","message":"it broke"},"output":[]}`: func(_ *llm.Reply, err error) bool {
			return err != nil && strings.Contains(err.Error(), "it broke")
		},
	} {
		server := llmtest.Start(t, "openai", func(llmtest.Seen) llmtest.Act { return llmtest.Act{Status: 200, Body: body} })
		if reply, err := server.Model(llm.Options{}).Ask(t.Context(), hello, new(outcomes)); !holds(reply, err) {
			t.Errorf("%s: %+v, %v", body, reply, err)
		}
	}
}

func garbled(reply *llm.Reply, err error) bool  { return err == nil && reply.Garbled && !reply.Declined }
func declined(reply *llm.Reply, err error) bool { return err == nil && reply.Declined }

func TestRequestTooLargeGetsASmallerOne(t *testing.T) {
	for _, c := range []struct {
		provider, message string
		status, context   int
	}{
		{"openai", "Request too large for m-1 in organization org-a on tokens per min (TPM): Limit 30000, Requested 36055.", 429, 30000},
		{"groq", "Request too large for model `m-1` on tokens per minute (TPM): Limit 6000, Requested 9000, please reduce", 413, 6000},
		{"openai", "Request too large", 429, 64000},
	} {
		server := llmtest.Start(t, c.provider, func(llmtest.Seen) llmtest.Act {
			return llmtest.Act{Status: c.status, Body: `{"error":{"code":"rate_limit_exceeded","message":"` + c.message + `"}}`}
		})
		m := server.Model(llm.Options{})
		_, err := m.Ask(t.Context(), hello, new(outcomes))
		var failure *llm.Failure
		if !errors.As(err, &failure) || !failure.Overflow || !m.Shrink(failure) || m.Context != c.context || len(server.Seen()) != 1 {
			t.Errorf("%s: a context of %d after %d requests and %v", c.provider, m.Context, len(server.Seen()), err)
		}
	}
}

func TestOllamaAnswersWithoutThinkingFirst(t *testing.T) {
	for _, native := range []bool{false, true} {
		converse(t, llmtest.Start(t, "ollama", looks).Model(llm.Options{NativeTools: native}), hello, 2)
	}
}

func TestEveryVendorCanFillAMap(t *testing.T) {
	type claim struct {
		Fields map[string]string `json:"fields,omitempty"`
		Count  *int64            `json:"count,omitempty"`
	}
	input, err := jsonschema.For[struct {
		Claims []claim `json:"claims"`
	}](nil)
	if err != nil {
		t.Fatal(err)
	}
	declared, _ := json.Marshal(input)
	r := llm.Request{System: "s", Messages: hello.Messages, Tools: []llm.Tool{{Name: "look", Input: input}}}
	for sent, want := range map[string]string{
		`[{"count":9007199254740993,"fields":[{"name":"a","value":"C:\\b"}]}]`: `[{"count":9007199254740993,"fields":{"a":"C:\\b"}}]`,
		`{"fields":[{"name":"a","value":"b"}]}`:                                `{"fields":{"a":"b"}}`,
		`[{"fields":{"name":"a","value":"b"}}]`:                                `[{"fields":{"name":"a","value":"b"}}]`,
		`[{"fields":[{"a":"b"}]},null,3]`:                                      `[{"fields":[{"a":"b"}]},null,3]`,
	} {
		for _, provider := range llmtest.Providers {
			server := llmtest.Start(t, provider, func(llmtest.Seen) llmtest.Act { return llmtest.Call("look", `{'claims':%s}`, sent) })
			call := converse(t, server.Model(llm.Options{NativeTools: true}), r, 1).Messages[1].Calls[0]
			if string(call.Arguments) != `{"claims":`+want+`}` || strings.Contains(server.Seen()[0].Body, "additionalProperties") {
				t.Errorf("%s: got %s from %s", provider, call.Arguments, server.Seen()[0].Body)
			}
		}
	}
	if after, _ := json.Marshal(input); string(after) != string(declared) {
		t.Errorf("the tool's own schema became %s", after)
	}
}
