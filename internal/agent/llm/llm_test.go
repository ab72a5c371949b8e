package llm_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/daubert-dfir/daubert/internal/agent/llm"
	"github.com/daubert-dfir/daubert/internal/testkit/llmtest"
)

type outcomes []llm.Outcome

func (*outcomes) Sending([]byte) error { return nil }
func (all *outcomes) Received(o llm.Outcome) error {
	*all = append(*all, o)
	return nil
}

var hello = llm.Request{
	System: "s", Messages: []llm.Message{{Text: "hello"}}, Tools: []llm.Tool{{Name: "look", Input: &jsonschema.Schema{Type: "object"}}},
}

// Opening sends nothing, so these servers are only names.
func TestSpecs(t *testing.T) {
	for _, c := range []struct{ spec, variable, value, want string }{
		{" Anthropic: m ", "ANTHROPIC_API_KEY", "k", "anthropic:m at https://api.anthropic.com"},
		{"openai:ft:a:b", "OPENAI_BASE_URL", "http://a.invalid/v1/", "openai:ft:a:b at http://a.invalid/v1"},
		{"gemini:m", "GOOGLE_API_KEY", "k", "gemini:m at https://generativelanguage.googleapis.com/v1beta/openai"},
		{"groq:a/b", "GROQ_BASE_URL", "http://a.invalid/openai/v1", "groq:a/b at http://a.invalid/openai/v1"},
		{"ollama:qwen3:8b", "OLLAMA_HOST", "a.invalid", "ollama:qwen3:8b at http://a.invalid:11434"},
		{"ollama:m", "OLLAMA_HOST", "[::1]:80", "ollama:m at http://[::1]:80"},
		{"http://a.invalid:8080", "X", "", "http://a.invalid:8080/v1 at http://a.invalid:8080/v1"},
		{"http://[::1]:8080:m", "X", "", "http://[::1]:8080/v1:m at"},
		{"https://a.invalid/api/v1/chat/completions:a/b:free", "X", "", "https://a.invalid/api/v1:a/b:free at https://a.invalid/api/v1"},
		{"anthropic:m", "X", "", "needs a key in the environment variable ANTHROPIC_API_KEY"},
		{"ollama", "X", "", "the model's name is missing"},
		{"gpt-4", "X", "", "give PROVIDER:MODEL"},
		{"https://me:hunter2@a.invalid/v1:m", "X", "", "no user, password"},
		{"https://me:123@a.invalid/v1:m", "X", "", "no user, password"},
		{"https://a.invalid/v1?key=hunter2", "X", "", "no user, password"},
		{"openai:m", "OPENAI_BASE_URL", "hunter2", "OPENAI_BASE_URL: it is not an http"},
	} {
		t.Run(c.spec, func(t *testing.T) {
			for _, variable := range []string{
				"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "GEMINI_BASE_URL",
			} {
				t.Setenv(variable, "")
			}
			t.Setenv(c.variable, c.value)
			var got string
			if m, err := llm.Open(c.spec, llm.Options{}); err != nil {
				got = err.Error()
			} else {
				got = m.Spec + " at " + m.Server
			}
			if !strings.Contains(got, c.want) || strings.Contains(got, "hunter2") {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestWaitsAsTheServerAsks(t *testing.T) {
	const retryInfo = `[{"error":{"code":429,"message":"slow down",` +
		`"details":[{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"0.07s"}]}}]`
	for provider, refusal := range map[string]llmtest.Act{
		"anthropic": {Status: 429, RetryAfter: "0.07", Body: `{"type":"error","error":{"type":"rate_limit_error","message":"slow down"}}`},
		"groq":      {Status: 429, RetryAfter: "0.07", Body: "not JSON"},
		"gemini":    {Status: 429, Body: retryInfo},
	} {
		server := llmtest.Start(t, provider, func(s llmtest.Seen) llmtest.Act {
			return map[int]llmtest.Act{0: refusal, 1: llmtest.Call("look", "{}")}[s.Number]
		})
		var recorded outcomes
		started := time.Now()
		reply, err := server.Model(llm.Options{}).Ask(t.Context(), hello, &recorded)
		if err != nil || len(reply.Calls) != 1 || recorded[0].Pause != 70*time.Millisecond || time.Since(started) < recorded[0].Pause {
			t.Errorf("%s: %v, %+v", provider, err, recorded)
		}
	}
}

func TestWhatIsNotWorthRetrying(t *testing.T) {
	for _, c := range []struct {
		provider, want string
		act            llmtest.Act
	}{
		{"gemini", "quota is used up", llmtest.Act{Status: 429, Body: `{"error":{"details":[{"violations":[{"quotaId":"RequestsPerDay"}]}]}}`}},
		{
			"gemini", "GEMINI_API_KEY was refused",
			llmtest.Act{Status: 400, Body: `[{"error":{"code":400,"message":"Please pass a valid API key"}}]`},
		},
		{"gemini", "overflowed", llmtest.Act{Status: 400,
			Body: `[{"error":{"message":"The input token count (9) exceeds the maximum number of tokens allowed (8)."}}]`}},
		{"openai", "quota is used up", llmtest.Act{Status: 429, Body: `{"error":{"code":"insufficient_quota","message":"pay"}}`}},
		{"openai", "overflowed", llmtest.Act{Status: 400, Body: `{"error":{"code":"context_length_exceeded","message":"no"}}`}},
		{"anthropic", "wait of 1h0m0s is too long", llmtest.Act{Status: 429, RetryAfter: "3600"}},
		{
			"ollama", "no such model or path (HTTP 404: model 'm-1' not found)",
			llmtest.Act{Status: 404, Body: `{"error":"model 'm-1' not found"}`},
		},
		{"ollama", "overflowed", llmtest.Act{Status: 400, Body: `{"error":"the input length exceeds the context length"}`}},
		{"url", "past the limit of 8 MiB", llmtest.Act{Status: 200, Body: strings.Repeat(" ", 9<<20)}},
	} {
		server := llmtest.Start(t, c.provider, func(llmtest.Seen) llmtest.Act { return c.act })
		_, err := server.Model(llm.Options{}).Ask(t.Context(), hello, new(outcomes))
		if failure := new(llm.Failure); !errors.As(err, &failure) || !strings.Contains(err.Error(), c.want) || len(server.Seen()) != 1 {
			t.Errorf("%s: %d requests and %v, want %q", c.provider, len(server.Seen()), err, c.want)
		}
	}
}

func TestKeysAndEvidenceGoNowhereElse(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-meant-for-openai")
	t.Setenv("OPENAI_ORG_ID", "org-meant-for-openai")
	elsewhere := llmtest.Start(t, "groq", func(llmtest.Seen) llmtest.Act { return llmtest.Act{Text: "hello"} })
	var headers http.Header
	redirecting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		headers = r.Header
		http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
	}))
	defer redirecting.Close()
	model, err := llm.Open(redirecting.URL, llm.Options{})
	if err == nil {
		_, err = model.Ask(t.Context(), hello, new(outcomes))
	}
	leaked := headers.Get("Authorization") + headers.Get("OpenAI-Organization")
	if err == nil || !strings.Contains(err.Error(), "redirects") || len(elsewhere.Seen()) > 0 || leaked != "" {
		t.Errorf("%v, %v", err, headers)
	}
}
