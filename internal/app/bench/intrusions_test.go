package bench_test

import (
	"os"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/daubert-dfir/daubert/internal/app/bench"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

// The least shares, in percent, over all the intrusions that have answers.
const (
	answersRight = 100
	actionsFound = 72
)

func TestIntrusions(t *testing.T) {
	var right, questions, found, actions int
	for _, file := range corpus.Files(t, "intrusions", "answers.yaml") {
		truths, _ := filepath.Glob(filepath.Join(filepath.Dir(file), "*.yaml"))
		truth, err := bench.ReadTruth(truths...)
		if err != nil {
			t.Fatal(err)
		}
		c, result := triagetest.Case(t, corpus.Path(t, evidenceOf(t, file)))
		marks, err := truth.Answers.Mark(c)
		if err != nil {
			t.Fatal(err)
		}
		score := truth.Score("", result.Findings).GateOn
		t.Logf("%s: %d of %d answers, %d of %d actions",
			filepath.Base(filepath.Dir(file)), bench.RightIn(marks), len(marks), len(score.Found), len(truth.Actions))
		for _, m := range marks {
			if !m.Right {
				t.Logf("  %s %s", m.Question, m.Fault)
			}
		}
		for _, miss := range score.Misses {
			t.Logf("  missed %s: %s", miss.ID, miss.Title)
		}
		right, questions = right+bench.RightIn(marks), questions+len(marks)
		found, actions = found+len(score.Found), actions+len(truth.Actions)
	}
	t.Logf("in all: %d of %d answers, %d of %d actions", right, questions, found, actions)
	if questions == 0 || 100*right < answersRight*questions || 100*found < actionsFound*actions {
		t.Errorf("want %d%% of the answers and %d%% of the actions", answersRight, actionsFound)
	}
}

func evidenceOf(t *testing.T, answers string) string {
	var named struct{ Evidence string }
	content, err := os.ReadFile(answers)
	if err == nil {
		err = yaml.Unmarshal(content, &named)
	}
	if err != nil {
		t.Fatal(err)
	}
	return named.Evidence
}

func TestIntrusionsInWebLogsAlone(t *testing.T) {
	for name, least := range map[string]int{"web-tomcat-webshell": 2, "web-wordpress": 2} {
		truth, err := bench.ReadTruth(corpus.Path(t, "intrusions", name, "truth.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		_, result := triagetest.Case(t, corpus.Path(t, "intrusions", name, "logs"))
		score := truth.Score("", result.Findings).GateOn
		t.Logf("%s: %d of %d actions", name, len(score.Found), len(truth.Actions))
		if len(score.Found) < least || len(score.False) > 0 {
			t.Errorf("%s: %+v", name, score)
		}
	}
}
