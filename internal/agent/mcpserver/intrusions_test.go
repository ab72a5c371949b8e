package mcpserver

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/daubert-dfir/daubert/internal/agent/tool"
	"github.com/daubert-dfir/daubert/internal/app/bench"
	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

type arguments = map[string]any

type proof struct{ Says, Subject string }

type result struct {
	ID      string
	Kept    int
	LeftOut []string `json:"left_out"`
	Proves  []proof
	Data    []struct {
		ID, Part, Value, First, Period, Headline string
		With                                     []string
	}
}

// investigator knows how intrusions look, and nothing of any sample.
type investigator struct {
	*testing.T
	client *mcp.ClientSession
	calls  int
}

func (i *investigator) must(err error) {
	i.Helper()
	if err != nil {
		i.Fatal(err)
	}
}

func (i *investigator) call(name string, in arguments) (out result) {
	i.Helper()
	i.calls++
	reply, err := i.client.CallTool(i.Context(), &mcp.CallToolParams{Name: name, Arguments: in})
	i.must(err)
	text := reply.Content[0].(*mcp.TextContent).Text
	if reply.IsError {
		i.Fatalf("%s %v: %s", name, in, text)
	}
	i.must(json.Unmarshal([]byte(text), &out))
	return out
}

var shell = regexp.MustCompile(`(?i)\\(cmd|powershell)\.exe$`)

// firstSign gives the first logon from the internet, or the first shell that a program other than Windows' own started.
func (i *investigator) firstSign() (record string) {
	signs := map[string]string{} // by period, which starts with its time
	for _, g := range i.call("count_by", arguments{"field": "source.ip", "where": "event.action=logon and event.outcome=success"}).Data {
		if event.IsPublic(g.Value) {
			signs[g.Period] = g.First
		}
	}
	starts := arguments{"field": "process.parent.executable,process.executable", "where": "event.action=process_started", "limit": 60}
	for _, g := range i.call("count_by", starts).Data {
		if g.Value != "" && !strings.HasPrefix(strings.ToLower(g.Value), `c:\windows\`) && shell.MatchString(g.With[0]) {
			signs[g.Period] = g.First
		}
	}
	first := "~"
	for period := range signs {
		first = min(first, period)
	}
	return signs[first]
}

func (i *investigator) work(approve func(finding string)) {
	i.call("case_summary", arguments{})
	i.call("incidents", arguments{})
	sign := i.firstSign()
	i.call("trace", arguments{"record": sign, "direction": "forward"})
	proves := i.call("get_record", arguments{"id": sign}).Proves
	main := proves[slices.IndexFunc(proves, func(p proof) bool { return p.Says == "executed" || p.Says == "logged_on" })]
	claim := arguments{"says": main.Says, "subject": main.Subject, "record": sign}
	approve(i.call("record_finding", arguments{"title": "The first sign of an intruder", "severity": "high", "claims": []any{claim}}).ID)

	for _, part := range i.call("incidents", arguments{}).Data {
		if part.ID != "" {
			i.call("close_lead", arguments{"id": part.ID, "as": "open"})
		}
	}
	var sentences []arguments
	for _, f := range i.call("list_findings", arguments{"attribution": "incident", "limit": 3}).Data {
		sentences = append(sentences, arguments{"text": f.Headline, "findings": []string{f.ID}})
	}
	if told := i.call("write_narrative", arguments{"sentences": sentences}); told.Kept != 3 {
		i.Errorf("%v: left out: %q", sentences, told.LeftOut)
	}
}

const noRule = `{title: Nothing, logsource: {product: windows, category: process_creation}, level: low,
detection: {selection: {Image: no such program}, condition: selection}}`

func (i *investigator) triageWithoutRules(evidence string) *casefile.Case {
	rules, folder := i.TempDir(), filepath.Join(i.TempDir(), "case")
	i.must(os.WriteFile(filepath.Join(rules, "nothing.yml"), []byte(noRule), 0o600))
	origin, err := detect.Folder(rules)
	i.must(err)
	set, err := detect.Load([]sigma.Origin{origin})
	i.must(err)
	_, err = triage.Run(i.Context(), triage.Options{
		Paths: []string{evidence}, Case: folder, Version: "test", Progress: source.Quiet{}, IsDemo: func(string) bool { return false },
		Rules: func() (triage.Rules, error) {
			return triage.Rules{Origins: []sigma.Origin{origin}, Set: set, Engine: set.Compile()}, nil
		},
	})
	i.must(err)
	c, err := casefile.Open(folder)
	i.must(err)
	i.Cleanup(func() { _ = c.Close() })
	return c
}

func TestTheToolsAloneReachTheAnswers(t *testing.T) {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	key, err := examiner.Create("Examiner", "correct horse battery")
	if err != nil {
		t.Fatal(err)
	}
	for name, evidence := range map[string]string{"szechuan-dc": "C", "mail-server-exploit": "logs"} {
		t.Run(name, func(t *testing.T) {
			i := &investigator{T: t}
			c := i.triageWithoutRules(corpus.Path(t, "intrusions", name, evidence))
			session, err := tool.Open(c, tool.Options{Author: "agent"})
			i.must(err)
			near, far := mcp.NewInMemoryTransports()
			_, err = New(session, "test").Connect(t.Context(), far, nil)
			i.must(err)
			i.client, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
			i.must(err)
			i.work(func(finding string) {
				_, err := review.Sign(c, key, review.Request{Action: review.Approve, Target: finding})
				i.must(errors.Join(err, incident.Update(t.Context(), c, nil, casefile.NewCall())))
			})
			i.must(errors.Join(i.client.Close(), session.Close()))

			truth, err := bench.ReadTruth(corpus.Path(t, "intrusions", name, "answers.yaml"))
			i.must(err)
			marks, err := truth.Answers.Mark(c)
			i.must(err)
			t.Logf("%d of %d answers in %d calls", bench.RightIn(marks), len(marks), i.calls)
			if len(marks) == 0 || bench.RightIn(marks) < len(marks) || i.calls > 40 {
				t.Errorf("%+v", marks)
			}
		})
	}
}
