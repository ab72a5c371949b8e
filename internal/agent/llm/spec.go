package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"
)

// The sizes of a context, in tokens.
const (
	MinContext    = 3000
	localContext  = 8192
	hostedContext = 128_000
)

// DefaultTimeout is how long one reply may take.
const DefaultTimeout = 5 * time.Minute

// Options tunes a model. The zero value gives its provider's defaults.
type Options struct {
	// Context is the tokens that a request and its reply may take together.
	Context int
	Timeout time.Duration
	// NativeTools has a local model use its server's tool calling in place of constrained replies.
	NativeTools bool
	// KeyVariable names the environment variable with the key, if any, for a back end given by its URL.
	KeyVariable string
	// Backoff is the first pause before a retry; 0 is a second.
	Backoff time.Duration
}

// Model is one model at one back end.
type Model struct {
	// Spec names it as provider:model, and Server is where requests go. Neither holds a key.
	Spec, Server string
	// Context is the tokens that a request and its reply may take together. Shrink lowers it.
	Context int
	// Constrained is set if each reply is held to a schema and makes one call.
	Constrained bool

	provider
	name, key, keyVariable string
	timeout, backoff       time.Duration
	client                 *http.Client
}

type provider struct {
	protocol protocol
	// path is what the vendor's own clients add to server.
	server, path    string
	serverVariables []string
	keyVariables    []string
	local           bool
	maxOutput       int
}

var providers = map[string]provider{
	"anthropic": {
		protocol: anthropicMessages{}, server: "https://api.anthropic.com", maxOutput: 16_000,
		serverVariables: []string{"ANTHROPIC_BASE_URL"}, keyVariables: []string{"ANTHROPIC_API_KEY", anthropicToken},
	},
	"openai": {
		protocol: openAIChat, server: "https://api.openai.com/v1", maxOutput: 16_000,
		serverVariables: []string{"OPENAI_BASE_URL"}, keyVariables: []string{openAIKey},
	},
	"gemini": {
		protocol: chatCompletions{limit: "max_tokens"}, server: "https://generativelanguage.googleapis.com", path: "/v1beta/openai",
		maxOutput: 16_000, serverVariables: []string{"GOOGLE_GEMINI_BASE_URL", "GEMINI_BASE_URL"},
		keyVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
	},
	"groq": {
		protocol: chatCompletions{limit: "max_completion_tokens"}, server: "https://api.groq.com", path: "/openai/v1", maxOutput: 8192,
		serverVariables: []string{"GROQ_BASE_URL"}, keyVariables: []string{"GROQ_API_KEY"},
	},
	"ollama": {
		protocol: ollamaChat{}, server: "http://127.0.0.1:11434", local: true, maxOutput: 8192,
		serverVariables: []string{"OLLAMA_HOST"}, keyVariables: []string{"OLLAMA_API_KEY"},
	},
}

// urlSpec parts a URL from its model at the first colon that is no port's.
var urlSpec = regexp.MustCompile(`^((?i:https?)://(?:\[[^\]]*\]|[^/:]*)(?::\d+)?(?:/[^:]*)?)(?::(.*))?$`)

var errSecretInURL = errors.New("its URL must hold no user, password, query or fragment, since it is kept in the case")

// Open reads a spec, provider:model or URL[:model], and the provider's environment variables. It sends nothing.
func Open(spec string, options Options) (*Model, error) {
	m := &Model{timeout: cmp.Or(options.Timeout, DefaultTimeout), backoff: cmp.Or(options.Backoff, time.Second)}
	spec = strings.TrimSpace(spec)
	var err error
	if parts := urlSpec.FindStringSubmatch(spec); parts != nil {
		err = m.atURL(parts[1], parts[2], options.KeyVariable)
	} else {
		err = m.atProvider(spec)
	}
	if err != nil {
		return nil, err
	}
	m.Constrained = m.local && !options.NativeTools
	m.Context = cmp.Or(options.Context, hostedContext)
	if m.local {
		m.Context = cmp.Or(options.Context, localContext)
	}
	if m.Context < MinContext {
		return nil, fmt.Errorf("a model needs a context of at least %d tokens", MinContext)
	}
	// A redirect would take the evidence and the key to a server that nobody named.
	m.client = &http.Client{
		Transport: boundedTransport{}, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return m, nil
}

func (m *Model) atURL(server, name, keyVariable string) error {
	m.provider = provider{
		protocol: chatCompletions{limit: "max_tokens"}, path: "/v1", keyVariables: []string{keyVariable}, local: true, maxOutput: 8192,
	}
	if _, afterUser, hasUser := strings.Cut(name, "@"); hasUser && strings.Count(server, "/") == 2 && afterUser != "" {
		return errSecretInURL
	}
	m.name = strings.TrimSpace(name)
	m.key, m.keyVariable = firstSet(m.keyVariables)
	err := m.setServer(server)
	m.Spec = strings.TrimSuffix(m.Server+":"+m.name, ":")
	return err
}

func (m *Model) atProvider(spec string) error {
	vendor, name, _ := strings.Cut(spec, ":")
	vendor, m.name = strings.ToLower(strings.TrimSpace(vendor)), strings.TrimSpace(name)
	var known bool
	if m.provider, known = providers[vendor]; !known {
		return errors.New("give PROVIDER:MODEL, where PROVIDER is anthropic, openai, gemini, groq, ollama " +
			"or the http(s) URL of an OpenAI-compatible server")
	}
	m.Spec = vendor + ":" + m.name
	if m.name == "" {
		return fmt.Errorf("the model's name is missing, as in %s:MODEL", vendor)
	}
	server, variable := firstSet(m.serverVariables)
	if m.key, m.keyVariable = firstSet(m.keyVariables); m.key == "" && server == "" && !m.local {
		return fmt.Errorf("%s needs a key in the environment variable %s", vendor, m.keyVariable)
	}
	if vendor == "ollama" && server != "" {
		server = ollamaURL(server)
	}
	if err := m.setServer(cmp.Or(server, m.server)); err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	return nil
}

// firstSet gives the first value that is set, and its variable or else the first variable.
func firstSet(variables []string) (value, variable string) {
	for _, variable := range variables {
		if value := strings.TrimSpace(os.Getenv(variable)); value != "" {
			return value, variable
		}
	}
	return "", variables[0]
}

func (m *Model) setServer(server string) error {
	address, err := url.Parse(server)
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return errors.New("it is not an http or https URL")
	case address.User != nil || address.RawQuery != "" || address.Fragment != "":
		return errSecretInURL
	}
	path, named := strings.CutSuffix(strings.TrimRight(address.Path, "/"), "/responses")
	if m.protocol == openAIChat && (named || strings.HasSuffix("."+address.Hostname(), ".api.openai.com")) {
		m.protocol, address.Path = responses{}, path
	}
	address.Path = cmp.Or(strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/chat/completions"), m.path)
	m.Server = address.String()
	return nil
}

// ollamaURL reads OLLAMA_HOST as Ollama's own client does: a bare host means http on its usual port.
func ollamaURL(host string) string {
	if strings.Contains(host, "://") {
		return host
	}
	name, port, err := net.SplitHostPort(strings.TrimRight(host, "/"))
	if err != nil {
		name, port = strings.Trim(host, "[]/"), "11434"
	}
	return "http://" + net.JoinHostPort(cmp.Or(name, "127.0.0.1"), port)
}

// Output is the tokens that a reply may take.
func (m *Model) Output() int { return min(m.maxOutput, m.Context/6) }

// Shrink lowers the context after an overflow, and reports whether there was any left to give up.
func (m *Model) Shrink(overflow *Failure) bool {
	before := m.Context
	m.Context = max(before/2, MinContext)
	if overflow.context > 0 && overflow.context < before {
		m.Context = max(overflow.context, MinContext)
	}
	return m.Context < before
}
