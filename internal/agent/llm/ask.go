package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/words"
)

const (
	maxAttempts = 5
	// maxTimeouts is lower, because each costs minutes and may be billed.
	maxTimeouts = 2
	maxPause    = 2 * time.Minute
	maxBody     = 8 << 20
)

// Ask gets the model's next turn, and retries what may pass. The error is a *Failure if the back end is at fault.
func (m *Model) Ask(ctx context.Context, r Request, recorder Recorder) (*Reply, error) {
	var shaped Request
	if m.Constrained {
		shaped = constrain(r, m.Output())
	} else {
		shaped = portable(r)
	}
	reply, err := m.send(ctx, shaped, m.Size(r), recorder)
	if err == nil && !m.Constrained {
		restoreMaps(reply.Calls, r.Tools)
	}
	return reply, err
}

func (m *Model) send(ctx context.Context, r Request, size int, recorder Recorder) (*Reply, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(m.protocol.encode(m, r)); err != nil {
		return nil, err
	}
	for attempt := 1; ctx.Err() == nil; attempt++ {
		if err := recorder.Sending(body.Bytes()); err != nil {
			return nil, err
		}
		reply, outcome, failure := m.attempt(ctx, body.Bytes())
		if failure == nil {
			if reply.Usage.Input == 0 {
				reply.Usage = Usage{int64(size), int64(Tokens(len(reply.Raw))), true}
			}
			outcome.Usage = reply.Usage
			return reply, recorder.Received(outcome)
		}
		outcome.Err, outcome.Pause = failure, m.pause(ctx, failure, attempt)
		if err := recorder.Received(outcome); err != nil {
			return nil, err
		}
		if failure.instead != nil {
			m.protocol = failure.instead
			return m.send(ctx, r, size, recorder)
		}
		if outcome.Pause == 0 && ctx.Err() == nil {
			if attempt > 1 && failure.attempts > 1 {
				failure.cause += fmt.Sprintf(" (tried %d times)", attempt)
			}
			return nil, failure
		}
		select {
		case <-ctx.Done():
		case <-time.After(outcome.Pause):
		}
	}
	return nil, ctx.Err()
}

// pause is 0 if there is to be no other attempt.
func (m *Model) pause(ctx context.Context, failure *Failure, attempt int) time.Duration {
	pause := m.backoff << (attempt - 1)
	if failure.wait > 0 {
		pause = failure.wait
	} else {
		pause += rand.N(pause/2 + 1)
	}
	deadline, bounded := ctx.Deadline()
	if attempt >= failure.attempts || ctx.Err() != nil {
		return 0
	} else if pause > maxPause || bounded && time.Until(deadline) < pause {
		failure.cause += fmt.Sprintf("; the wait of %s is too long", pause.Round(time.Second))
		return 0
	}
	return pause
}

func (m *Model) attempt(whole context.Context, body []byte) (*Reply, Outcome, *Failure) {
	ctx, cancel := context.WithTimeout(whole, m.timeout)
	defer cancel()
	var outcome Outcome
	response, err := m.protocol.post(ctx, m, body)
	if err == nil {
		defer response.Body.Close()
		var content []byte
		content, err = io.ReadAll(response.Body)
		outcome.Status = response.StatusCode
		outcome.Body = m.redact(string(content))
	}
	switch {
	case whole.Err() != nil:
		return nil, outcome, &Failure{cause: "the request was abandoned"}
	case err != nil && ctx.Err() != nil:
		return nil, outcome, &Failure{cause: fmt.Sprintf("the request timed out after %s", m.timeout), attempts: maxTimeouts}
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, Outcome{Status: outcome.Status}, &Failure{cause: fmt.Sprintf("the reply is past the limit of %s", words.Size(maxBody))}
	case err != nil:
		return nil, outcome, &Failure{cause: m.redact("the connection failed: " + err.Error()), attempts: maxAttempts}
	case outcome.Status != http.StatusOK && strings.Contains(outcome.Body, `"tool_use_failed"`): // Groq's word for a garbled call
		return &Reply{Garbled: true}, outcome, nil
	case outcome.Status != http.StatusOK:
		return nil, outcome, m.refusal(response, outcome.Body)
	}
	reply, err := m.protocol.decode([]byte(outcome.Body))
	if err != nil {
		return nil, outcome, &Failure{cause: "the reply was cut off or is not of this API: " + err.Error(), attempts: maxAttempts}
	}
	if m.Constrained {
		readConstrained(reply)
	}
	reply.Garbled = reply.Garbled || slices.ContainsFunc(reply.Calls, func(c Call) bool { return !json.Valid(c.Arguments) })
	return reply, outcome, nil
}

// redact takes out the key, which some servers repeat in their errors. A short one is a placeholder, and may be any word.
func (m *Model) redact(text string) string {
	if len(m.key) < 8 {
		return text
	}
	escaped, _ := json.Marshal(m.key)
	inJSON, slashed := strings.Trim(string(escaped), `"`), strings.ReplaceAll(m.key, "/", `\/`)
	return strings.NewReplacer(m.key, "[key]", inJSON, "[key]", slashed, "[key]").Replace(text)
}

// boundedTransport also bounds the error bodies that the SDKs read.
type boundedTransport struct{}

func (boundedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxBody)
	}
	return response, err
}

// answered drops an SDK's error when there is a response to read it from.
func answered(response *http.Response, err error) (*http.Response, error) {
	if response != nil {
		return response, nil
	}
	return nil, err
}
