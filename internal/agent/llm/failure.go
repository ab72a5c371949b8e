package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/words"
)

// Failure is a back end's failure to answer.
type Failure struct {
	// Overflow is set when the request was too long for the model.
	Overflow bool

	cause    string
	attempts int           // how many are worth making in all
	wait     time.Duration // as the server asked
	context  int           // the server's own size, if it said
	instead  protocol      // what the server asked to be spoken
}

func (f *Failure) Error() string { return f.cause }

// complaint is the vendors' error objects, laid over each other.
type complaint struct {
	Message, Type string
	Code          any
	Context       int `json:"n_ctx"`
	Details       []struct {
		RetryDelay string
		Violations []struct{ QuotaID string }
	}
}

func readComplaint(body string) (c complaint) {
	var envelope struct{ Error json.RawMessage }
	// Gemini wraps its error in an array, and Ollama's is a bare text. Whatever does not fit stays empty.
	_ = json.NewDecoder(strings.NewReader(strings.TrimLeft(body, "[ \r\n"))).Decode(&envelope)
	if json.Unmarshal(envelope.Error, &c.Message) != nil {
		_ = json.Unmarshal(envelope.Error, &c)
	}
	c.Message = words.Clip(strings.Join(strings.Fields(cmp.Or(c.Message, body)), " "), 300)
	return c
}

var (
	overflowWords = regexp.MustCompile(`(?i)context.(length|size|window|limit)|prompt is too long|` +
		`exceeds the maximum number of tokens|reduce the length`)
	badKeyWords = regexp.MustCompile(`(?i)valid api key|api key not valid`)
	// No wait helps a request that is larger than a whole minute's allowance of tokens.
	tooLargeWords  = regexp.MustCompile(`(?i)request too large(?:.*?\blimit:? (\d+))?`)
	responsesWords = regexp.MustCompile(`(?i)v1/responses|responses api`)
)

// refusal explains a status other than 200, and says whether to try again.
func (m *Model) refusal(response *http.Response, body string) *Failure {
	c, status := readComplaint(body), response.StatusCode
	f := &Failure{wait: retryAfter(response.Header), context: c.Context}
	spent := c.Code == "insufficient_quota"
	for _, detail := range c.Details {
		if delay, err := time.ParseDuration(detail.RetryDelay); err == nil {
			f.wait = max(f.wait, delay)
		}
		for _, violation := range detail.Violations {
			spent = spent || strings.Contains(violation.QuotaID, "PerDay")
		}
	}
	tooLarge := tooLargeWords.FindStringSubmatch(c.Message)
	var what string
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden || badKeyWords.MatchString(c.Message):
		what = "the key in " + m.keyVariable + " was refused"
		if m.key == "" {
			what = "the server wants a key in " + m.keyVariable
		}
	case spent:
		what = "the account's quota is used up"
	case tooLarge != nil:
		what, f.Overflow = "the request is larger than the account may send", true
		f.context, _ = strconv.Atoi(tooLarge[1]) // without a figure, the context is halved
	case m.protocol == openAIChat && status < 500 && responsesWords.MatchString(c.Message):
		what, f.instead = "the model takes tools only through the Responses API", responses{}
	case m.protocol == responses{} && strings.Contains(c.Message, "Encrypted content is not supported"):
		what, f.instead = "the model has no reasoning to send", responses{unreasoning: true}
	case status == http.StatusTooManyRequests:
		what, f.attempts = "the rate limit was reached", maxAttempts
	case status == http.StatusRequestEntityTooLarge || overflowWords.MatchString(fmt.Sprint(c.Message, c.Type, c.Code)):
		what, f.Overflow = "the request overflowed the model's context", true
	case status >= 500 || status == http.StatusRequestTimeout:
		what, f.attempts = "the server is overloaded or failing", maxAttempts
	case status == http.StatusNotFound:
		what = "the server has no such model or path"
	case status < 400:
		what = "the server redirects, and evidence goes only to the URL that was given"
	default:
		what = "the server refused the request"
	}
	f.cause = fmt.Sprintf("%s (%s)", what, strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", status, c.Message), ": "))
	return f
}

func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 0 {
		return max(time.Duration(min(seconds, 1e9)*float64(time.Second)), time.Millisecond)
	} else if date, err := http.ParseTime(text); err == nil {
		return time.Until(date)
	}
	return 0
}
