package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/report"
)

// Answers lists what a report must say to the client's questions, in the order of the file.
type Answers []Answer

// Answer is what is wanted of one question.
type Answer struct {
	Question string
	// compromised is for the question compromise, period for start, and the expressions for any other.
	compromised bool
	period      []string
	has, lacks  []*regexp.Regexp
}

// UnmarshalYAML reads a mapping from questions to what is wanted.
func (all *Answers) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: answers must map each question to what is wanted", node.Line)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		a := Answer{Question: pair[0].Value}
		if err := a.read(pair[1]); err != nil {
			return fmt.Errorf("line %d: %s: %w", pair[0].Line, a.Question, err)
		}
		*all = append(*all, a)
	}
	return nil
}

func (a *Answer) read(node *yaml.Node) error {
	switch a.Question {
	case "compromise":
		a.compromised = strings.EqualFold(node.Value, "yes")
		if !a.compromised && !strings.EqualFold(node.Value, "none") {
			return fmt.Errorf("%q is neither yes nor none", node.Value)
		}
		return nil
	case "start":
		return a.readPeriod(node)
	}
	var lists map[string][]string
	if err := node.Decode(&lists); err != nil {
		return err
	}
	for key, expressions := range lists {
		into := map[string]*[]*regexp.Regexp{"has": &a.has, "lacks": &a.lacks}[key]
		if into == nil {
			return fmt.Errorf("%q is neither has nor lacks", key)
		}
		for _, expression := range expressions {
			compiled, err := regexp.Compile(anyCase + expression)
			if err != nil {
				return err
			}
			*into = append(*into, compiled)
		}
	}
	return nil
}

const anyCase = "(?i)"

func (a *Answer) readPeriod(node *yaml.Node) error {
	for _, end := range node.Content {
		if _, err := time.Parse(time.DateTime, end.Value); err == nil {
			a.period = append(a.period, end.Value)
		}
	}
	if len(node.Content) != 2 || len(a.period) != 2 {
		return fmt.Errorf("it needs two times in UTC, in the form %q", time.DateTime)
	}
	return nil
}

// Mark is how one question was answered.
type Mark struct {
	Question string `json:"question"`
	Right    bool   `json:"right"`
	Fault    string `json:"fault,omitempty"`
}

// stated is the part of the JSON report that is scored: what a reader is given, and not how it was worked out.
type stated struct {
	Questions   []question
	Indicators  []struct{ Value string }
	Remediation []statement
}

type question struct {
	ID, Certainty, Short string
	Answer               statement
	Points               []statement
}

type statement struct{ Text, Quote string }

// Mark scores the answers of a case's report.
func (all Answers) Mark(c *casefile.Case) ([]Mark, error) {
	if len(all) == 0 {
		return nil, nil
	}
	contents, err := report.Gather(c, "")
	if err != nil {
		return nil, err
	}
	var written bytes.Buffer
	if err := contents.JSON(&written); err != nil {
		return nil, err
	}
	return all.markReport(written.Bytes())
}

func (all Answers) markReport(written []byte) (marks []Mark, err error) {
	var s stated
	if err := json.Unmarshal(written, &s); err != nil {
		return nil, err
	}
	for _, a := range all {
		fault := a.fault(s)
		marks = append(marks, Mark{a.Question, fault == "", fault})
	}
	return marks, nil
}

var statedTime = regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d`)

// fault says what is wrong with the report's answer, or gives "".
func (a Answer) fault(s stated) string {
	switch a.Question {
	case "indicators":
		var values []string
		for _, row := range s.Indicators {
			values = append(values, row.Value)
		}
		return a.faultIn(strings.Join(values, "\n"))
	case "remediation":
		return a.faultIn(textOf(s.Remediation))
	}
	i := slices.IndexFunc(s.Questions, func(q question) bool { return q.ID == a.Question })
	if i < 0 {
		return "the report has no such question"
	}
	q, right := s.Questions[i], false
	switch {
	case a.Question == "start":
		at := statedTime.FindString(q.Short)
		right = a.period[0] <= at && at <= a.period[1]
	case a.Question != "compromise":
		return a.faultIn(textOf(slices.Concat([]statement{{Text: q.Short}, q.Answer}, q.Points)))
	case a.compromised:
		right = strings.HasPrefix(q.Short, "Yes")
	default:
		right = q.Certainty == "not_found"
	}
	if right {
		return ""
	}
	return fmt.Sprintf("says %q", q.Short)
}

func textOf(statements []statement) string {
	var lines []string
	for _, s := range statements {
		lines = append(lines, s.Text+" "+s.Quote)
	}
	return strings.Join(lines, "\n")
}

func (a Answer) faultIn(text string) string {
	var faults []string
	note := func(verb string, expressions []*regexp.Regexp, wrongIf bool) {
		for _, e := range expressions {
			if e.MatchString(text) == wrongIf {
				faults = append(faults, verb+" /"+strings.TrimPrefix(e.String(), anyCase)+"/")
			}
		}
	}
	note("lacks", a.has, false)
	note("has", a.lacks, true)
	return strings.Join(faults, ", ")
}

// RightIn counts the right answers.
func RightIn(marks []Mark) (right int) {
	for _, m := range marks {
		if m.Right {
			right++
		}
	}
	return right
}
