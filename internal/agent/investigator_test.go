package agent_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/daubert-dfir/daubert/internal/agent"
	"github.com/daubert-dfir/daubert/internal/agent/llm"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/llmtest"
)

// The stand-ins fail the test unless thinking blocks and thought signatures come back byte for byte.
func TestRefusedThenCorrected(t *testing.T) {
	for _, provider := range append(slices.Clone(llmtest.Providers), "ollama native") {
		t.Run(provider, func(t *testing.T) {
			provider, native := strings.CutSuffix(provider, " native")
			b, server := triaged(t, evidence(t)), serve(t, provider, diligent())
			options := agent.Options{Investigator: server.Model(llm.Options{NativeTools: native})}
			work, added := b.run(options)
			if len(added) != 2 || added[0].Status != finding.Hypothesis || added[0].ReplacedBy != added[1].ID || !added[1].Stands() ||
				work.Unfinished() != nil {
				t.Fatalf("%s\n%s", asJSON(work), asJSON(added))
			}
			signed := map[string]string{"anthropic": `"signature"`, "gemini": `"thought_signature"`}[provider]
			if !strings.Contains(hunted(server)[3].Body, signed) {
				t.Errorf("no %s came back", signed)
			}
			b.run(options)
			traffic, err := agent.Traffic(b.snapshot())
			requests := server.Seen()
			if err != nil || len(traffic) != len(requests) || len(hunted(server)) != 4 ||
				work.Investigations[0].OutputTokens != int64(20*len(requests)) {
				t.Fatalf("%d exchanges kept, of %d: %v", len(traffic), len(hunted(server)), err)
			}
			for i, exchange := range traffic {
				sent := requests[i].Body
				if exchange.Request.Body != sent || exchange.Reply.InputTokens != int64(len(sent)/4) || exchange.Reply.Body == "" {
					t.Errorf("exchange %d is kept as %s", i, asJSON(exchange))
				}
			}
		})
	}
}

func TestFaultsLeaveTheFindingsAndAreStated(t *testing.T) {
	always := func(a act) func(seen) act { return func(seen) act { return a } }
	endless := func(s seen) act { return call("search", `{'text':'x%d'}`, s.Number) }
	cut := claim("cut", "a.exe", "0", "")
	cut.Cut = true
	for _, c := range []struct {
		want     string
		script   func(seen) act
		requests int
		limits   agent.Limits
		timeout  time.Duration
	}{
		{want: "rate limit", requests: 5,
			script: always(act{Status: 429, RetryAfter: "0", Body: `{"error":{"type":"rate_limit_error","message":"slow down"}}`})},
		{want: "HTTP 529: Overloaded", requests: 5,
			script: always(act{Status: 529, Body: `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`})},
		{want: "timed out", requests: 2, script: always(act{Hang: true}), timeout: 30 * time.Millisecond},
		{want: "the reply was cut off", requests: 5, script: always(act{Status: 200, Body: `{"choices":[{"message":{"content":"a`})},
		{want: "its replies were cut off", requests: 3, script: always(cut)},
		{want: "overflowed", requests: 7, script: always(act{Status: 400,
			Body: `{"error":{"type":"invalid_request_error","message":"prompt is too long: 9 tokens > 8 maximum"}}`})},
		{want: "_API_KEY was refused (HTTP 401: Incorrect key [key])", requests: 1, script: func(s seen) act {
			key := s.Header.Get("X-Api-Key") + strings.TrimPrefix(s.Header.Get("Authorization"), "Bearer ")
			return act{Status: 401, Body: `{"error":{"message":"Incorrect key ` + key + `"}}`}
		}},
		{want: "went round in a loop", requests: 4, script: always(call("search", `{'text':'a'}`))},
		{want: "called no tool", requests: 3, script: always(act{Text: "All is well."})},
		{want: "limit of 4 steps", requests: 4, script: endless, limits: agent.Limits{Steps: 4}},
		{want: "token budget", requests: 5, script: endless, limits: agent.Limits{Tokens: 6000}},
		{want: "time budget", requests: 1, script: always(act{Hang: true}), limits: agent.Limits{Time: 100 * time.Millisecond}},
	} {
		t.Run(c.want, func(t *testing.T) {
			b, defaults := triaged(t, evidence(t)), agent.DefaultLimits
			limits := agent.Limits{
				Iterations: 3, Steps: cmp.Or(c.limits.Steps, defaults.Steps),
				Tokens: cmp.Or(c.limits.Tokens, defaults.Tokens),
				Time:   cmp.Or(c.limits.Time, defaults.Time),
			}
			for _, provider := range []string{"anthropic", "openai", "ollama"} {
				server, want := serve(t, provider, c.script), c.want
				if provider == "ollama" && want == "called no tool" {
					want = "not valid JSON"
				}
				work, added := b.run(agent.Options{Investigator: server.Model(llm.Options{Timeout: c.timeout}), Limits: limits})
				if left := work.Unfinished(); len(added) > 0 || len(left) != 1 || !strings.Contains(left[0], want) || len(hunted(server)) > c.requests {
					t.Errorf("%s: after %d requests and %d findings: %q", provider, len(hunted(server)), len(added), left)
				}
			}
		})
	}
}

func TestCorrectionsAreBounded(t *testing.T) {
	var id string
	b, server := triaged(t, evidence(t)), serve(t, "openai", func(s seen) act {
		switch id = cmp.Or(id, recordID.FindString(s.Opening)); {
		case s.Turn < 4:
			return claim("Stubborn", strings.Repeat("x", s.Turn+1)+".exe", id, "")
		default:
			return act{Text: "I give up."}
		}
	})
	limits := agent.DefaultLimits
	limits.Iterations = 2
	work, added := b.run(agent.Options{Investigator: server.Model(llm.Options{}), Limits: limits})
	seen := hunted(server)
	if len(added) != 2 || added[1].Replaces != added[0].ID || work.Unfinished() != nil ||
		!strings.Contains(seen[2].Last, "cannot be corrected again") || !strings.Contains(seen[4].Last, "refused 2 times") {
		t.Errorf("%d findings; %s; %s", len(added), seen[2].Last, seen[4].Last)
	}
}

func TestTheWorstLeadsComeFirstAndTheQuestionLast(t *testing.T) {
	const question = "How did they persist?"
	b := triaged(t, corpus.Path(t, "cases/aptsim-win10"))
	// The server's context is smaller than was said, and every result fills its budget.
	const serverContext = 3500
	steps := map[string]int{}
	server := serve(t, "url", func(s seen) act {
		task, _, _ := strings.Cut(s.Opening, ":")
		if prompt, _, _ := strings.Cut(s.Body, `"response_format"`); len(prompt)/3 > serverContext {
			return act{Status: 400, Body: `{"error":{"code":400,"type":"exceed_context_size_error","message":"too long","n_ctx":3500}}`}
		}
		steps[task]++
		if steps[task] <= 6 {
			return call("search", `{'kind':['prefetch'],'offset':%d}`, 10*steps[task])
		}
		return call("finish", `{'findings':['F-002','F-999']}`)
	})
	model := server.Model(llm.Options{})
	work, _ := b.run(agent.Options{Investigator: model, Question: question})
	_, answer := work.Investigations[0].Answered(b.rules)
	if len(steps) != 2 || work.Unfinished() != nil || model.Context != serverContext || !slices.Equal(answer, []string{"F-002"}) {
		t.Fatalf("%v, with a context of %d: %s", steps, model.Context, asJSON(work))
	}
	agenda := b.contents().Agenda()
	if len(work.Closures) != min(len(agenda), 10) || work.Closures[0].Item != agenda[0].ID || len(b.contents().Narratives) != 1 {
		t.Errorf("of %d loose ends and leads it closed %s", len(agenda), asJSON(work.Closures))
	}
	recaps := 0
	for _, s := range hunted(server) {
		if !strings.Contains(s.Opening, question) {
			t.Errorf("a task lacks the question: %s", s.Opening)
		}
		if s.Turn == 0 && strings.Contains(s.Opening, "has been cleared") && strings.Contains(s.Opening, "search returned") {
			recaps++
		}
	}
	if recaps < 2 {
		t.Errorf("%d recaps", recaps)
	}
}

func TestWhatASmallModelCanSay(t *testing.T) {
	b, server := triaged(t, evidence(t)), serve(t, "ollama", diligent())
	b.run(agent.Options{Investigator: server.Model(llm.Options{})})
	id := recordID.FindString(hunted(server)[1].Last)
	for _, c := range []struct {
		turn    int
		reply   act
		allowed bool
	}{
		{0, call("search", `{'text':'a','from':'2024-05-01T09:00'}`), true},
		{0, call("search", `{'from':'yesterday'}`), false},
		{0, call("finish", `{}`), false},
		{0, call("get_record", `{'id':%q}`, id), false},
		{1, call("get_record", `{'id':%q}`, id), true},
		{1, call("finish", `{}`), true},
		{1, claim("a", "a.exe", id, ""), true},
		{1, claim("", "a.exe", id, ""), false},
		{1, claim("a", "a.exe", "0123456789ab:1", ""), false},
		{1, call("record_finding", `{'title':'a','claims':[{'says':'absent','query':{'kind':'evtx'}}]}`), true},
		{1, call("record_finding", `{'title':'a','claims':[{'says':'executed','query':{'kind':'evtx'}}]}`), false},
		{1, call("record_finding", `{'title':'a','claims':[{'says':'linked','from':%q,'relation':'parent','record':%[1]q}]}`, id), true},
		{1, call("record_finding", `{'title':'a','claims':[]}`), false},
	} {
		var request struct{ Format *jsonschema.Schema }
		var reply any
		err := errors.Join(json.Unmarshal([]byte(hunted(server)[c.turn].Body), &request),
			json.Unmarshal(fmt.Appendf(nil, `{"tool":%q,"arguments":%s}`, c.reply.Tool, c.reply.Arguments), &reply))
		schema, other := request.Format.Resolve(nil)
		if err != nil || other != nil {
			t.Fatal(err, other)
		}
		if allowed := schema.Validate(reply) == nil; allowed != c.allowed {
			t.Errorf("in turn %d, %v is allowed: %v", c.turn, reply, allowed)
		}
	}
}

// A kill can fall between the gate's commit and the conversation's, and the call is then made again.
func TestAFindingIsNotRecordedTwice(t *testing.T) {
	b, server := triaged(t, evidence(t)), serve(t, "groq", func(s seen) act {
		if s.Turn < 2 {
			record := regexp.MustCompile(`F-001 .*\[record (.*)\]`).FindStringSubmatch(s.Opening)[1]
			return claim(fmt.Sprint("Take ", s.Turn), "vssadmin.exe", record, "")
		}
		return call("finish", `{}`)
	})
	if _, added := b.run(agent.Options{Investigator: server.Model(llm.Options{})}); len(added) != 1 || !added[0].Stands() {
		t.Errorf("it added %s", asJSON(added))
	}
}
