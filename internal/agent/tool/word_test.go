package tool

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/report/web"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// worked is a case in which F-001 anchors an incident, b.exe is a step of it, and c.exe is not.
type worked struct {
	model
	c       *casefile.Case
	records []string
	key     *examiner.Key
}

func work(t *testing.T) *worked {
	c := caseOf(t, start(0, "a.exe", 8, 4, "a.exe"), start(1, "lsass.exe", 12, 8, "lsass.exe"), start(2, "b.exe", 16, 12, "b.exe"),
		start(9000, "c.exe", 20, 24, "c.exe"))
	w := &worked{model: sit(t, c, Options{}), c: c}
	w.records = w.ask("search", `{}`).column("id")
	return w
}

func (w *worked) sign(action review.Action, id string) {
	var err error
	if w.key == nil {
		w.key, err = examiner.Create("Examiner", "correct horse battery")
	}
	if err == nil {
		_, err = review.Sign(w.c, w.key, review.Request{Action: action, Target: id, Note: "checked"})
	}
	if err != nil {
		w.Fatal(err)
	}
}

// shows holds the JSON report, the document and the page each to have a text, or to lack it.
func (w *worked) shows(text string, wanted bool) {
	w.Helper()
	contents, err := report.Gather(w.c, "test")
	if err != nil {
		w.Fatal(err)
	}
	var data, document bytes.Buffer
	page, err := web.Page(w.Context(), w.c, contents, nil)
	if err = errors.Join(err, contents.JSON(&data), contents.Markdown(&document)); err != nil {
		w.Fatal(err)
	}
	for form, content := range map[string][]byte{"document": document.Bytes(), "page": page.WithHead("")} {
		if bytes.Contains(content, []byte(text)) != wanted {
			w.Errorf("the %s has %q: %v", form, text, !wanted)
		}
	}
	if wanted && !strings.Contains(data.String(), text) {
		w.Errorf("the JSON report lacks %q", text)
	}
}

func (w *worked) ran(program string, record int, more string) string {
	return fmt.Sprintf(`{"title":"It ran","claims":[{"says":"executed","subject":%q,"record":%q}]%s}`, program, w.records[record], more)
}

func TestAnExplanationIsADisputeUntilAnExaminerDecides(t *testing.T) {
	w := work(t)
	explain := func(record, reason string) string {
		return fmt.Sprintf(`{"findings":["f1"],"records":[%q],"reason":%q}`, record, reason)
	}
	before := w.ask("report", `{}`).text
	w.refuses("explain_finding", explain(w.records[0], "The help desk at 203.0.113.9 did it"), "203.0.113.9")
	w.refuses("explain_finding", explain("000000000000:1", "A test"), "no tool returned")
	w.refuses("explain_finding", `{"findings":["F-001"],"records":[],"reason":"A test"}`, "needs a reason, and a record")
	w.wants("explain_finding", explain(w.records[0], "A test harness, a.exe, started it"), "dispute")
	w.wants("get_finding", `{"id":1}`, `"part":"dispute"`, `"attribution":"incident"`)
	w.shows("test harness", true)
	if after := w.ask("report", `{}`).text; after != before {
		t.Errorf("the answers changed:\n%s\n%s", before, after)
	}
	w.sign(review.Approve, "F-001")
	w.shows("test harness", false)
	w.refuses("explain_finding", explain(w.records[0], "A test"), "an examiner has decided")
	mustVerify(t, w.c)
}

func TestAProvedFindingCanOnlyBeReworded(t *testing.T) {
	w := work(t)
	replaces := func(id string) string { return fmt.Sprintf(`,"replaces":%q`, id) }
	first := w.ask("record_finding", "%s", w.ran("c.exe", 3, "")).ID
	w.refuses("record_finding", w.ran("a.exe", 0, replaces(first)), "only be reworded")
	w.refuses("record_finding", w.ran("c.exe", 3, replaces(first)+`,"summary":"It called 203.0.113.9"`), "stays as it is")
	w.refuses("record_finding", w.ran("c.exe", 3, replaces(first)+`,"premises":["F-999"]`), "stays as it is")
	second := w.wants("record_finding", w.ran("c.exe", 3, replaces(first)+`,"summary":"Once"`), `"accepted":true`).ID
	third := w.ask("record_finding", "%s", w.ran("b.exe", 2, fmt.Sprintf(`,"premises":[%q]`, second))).ID
	w.refuses("record_finding", w.ran("c.exe", 3, replaces(second)), "rests on it")
	w.sign(review.Approve, third)
	w.refuses("record_finding", w.ran("b.exe", 2, replaces(third)), "an examiner has reviewed")
}

func TestClosingMustBeBorneOut(t *testing.T) {
	w := work(t)
	lead := w.ask("record_finding", "%s", w.ran("c.exe", 3, "")).ID
	joined := w.ask("record_finding", "%s", w.ran("b.exe", 2, "")).ID
	closing := func(id, as, more string) string { return fmt.Sprintf(`{"id":%q,"as":%q%s}`, id, as, more) }
	w.refuses("close_lead", closing("origin:nothing", "open", ""), "no loose end or lead")
	w.refuses("close_lead", closing(lead, "linked", ""), "no link joins it")
	w.refuses("close_lead", closing(lead, "explained", ""), "needs a reason")
	w.refuses("close_lead", closing(joined, "explained", ""), "close it as linked")
	w.wants("close_lead", closing(joined, "linked", ""))
	w.wants("close_lead", closing(lead, "explained", fmt.Sprintf(`,"reason":"It ran hours later","records":[%q]`, w.records[3])))
	w.wants("get_finding", fmt.Sprintf(`{"id":%q}`, lead), `"part":"dispute"`)
	end := w.wants("incidents", `{}`, `"closed":"explained"`, `"part":"loose_end"`).column("id")[1]
	w.refuses("close_lead", closing(end, "linked", ""), "no link joins it")
	w.refuses("close_lead", closing(end, "open", `,"reason":"Perhaps from 203.0.113.9"`), "203.0.113.9")
	w.wants("close_lead", closing(end, "open", `,"reason":"The log begins too late"`))
	w.shows("log begins too", true)
	mustVerify(t, w.c)
}

func TestANarrativeKeepsTheSentencesThatHold(t *testing.T) {
	w := work(t)
	own := w.ask("record_finding", "%s", w.ran("c.exe", 3, "")).ID
	w.wants("write_narrative", fmt.Sprintf(`{"sentences":[{"text":"An impostor, lsass.exe, ran first.","findings":["1"]},
		{"text":"Much later c.exe ran.","findings":[%q]}, {"text":"It phoned 203.0.113.9.","findings":["F-001"]},
		{"text":"All is well.","findings":[]}, {"text":"More ran.","findings":["F-999"]}]}`, own),
		`"kept":2`, "sentence 3: the prose names the address", "sentence 4", "no finding in force")
	w.shows("Much later", true)
	w.shows("It phoned", false)
	w.sign(review.Reject, own)
	w.shows("Much later", false)
	w.shows("An impostor", true)
	mustVerify(t, w.c)

	_, err := w.c.Commit("", func(tx *casefile.Tx) error {
		forged := []casefile.Sentence{{Text: "It phoned 203.0.113.9.", Findings: []string{"F-001"}}}
		tx.PutNarrative(&casefile.Narrative{Author: "model", Sentences: forged, AsOf: tx.Entries(), Gate: verify.Version})
		return nil
	})
	result, other := audit.Case(t.Context(), w.c.Folder, audit.Pins{}, source.Quiet{})
	if err != nil || other != nil || !strings.Contains(fmt.Sprint(result.Failures), "sentence 1 of the narrative") {
		t.Error(result, err, other)
	}
	w.shows("It phoned", false)
}
