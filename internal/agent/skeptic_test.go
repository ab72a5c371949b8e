package agent_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/agent"
	"github.com/daubert-dfir/daubert/internal/agent/llm"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/testkit/llmtest"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

// The second log comes in a later triage, which does not judge the model's finding again: so only the skeptic can bring it in.
func TestOnlyTheGateMovesAFinding(t *testing.T) {
	for _, c := range []struct {
		name, audited, sought, verdict string
		status                         finding.Status
		disputed                       string
	}{
		{"a corroborating record confirms", `C:\Apps\quiet.exe`, "quiet.exe", "agree", finding.Confirmed, ""},
		{"a conflict is a dispute", `C:\Apps\another.exe`, "another.exe", "agree", finding.Inferred, "conflicts with the finding"},
		{"the record outweighs the word", `C:\Apps\quiet.exe`, "quiet.exe", "disagree", finding.Confirmed, "agrees with the finding"},
		{"agreement promotes nothing", `C:\Apps\quiet.exe`, "unrelated.exe", "agree", finding.Inferred, ""},
		{"disagreement demotes nothing", `C:\Apps\quiet.exe`, "unrelated.exe", "disagree", finding.Inferred, "words: “trust me” (records"},
		{"nor does a record that it never read", `C:\Apps\quiet.exe`, "nothing", "disagree", finding.Inferred, "cites no record"},
	} {
		t.Run(c.name, func(t *testing.T) {
			first := evidence(t)
			b := triaged(t, first)
			b.run(agent.Options{Investigator: serve(t, "openai", diligent()).Model(llm.Options{})})
			// With the first log away the gate cannot find corroboration by itself, which leaves that to the skeptic.
			err := os.Rename(first, first+".away")
			triagetest.Into(t, b.c.Folder, writeLog(t, t.TempDir(), "later.evtx", audited(1, c.audited)))
			if err = errors.Join(err, os.Rename(first+".away", first)); err != nil {
				t.Fatal(err)
			}
			if b.c, err = b.c.Reloaded(); err != nil {
				t.Fatal(err)
			}
			id := "000000000000:1"
			skeptic := llmtest.Start(t, "anthropic", func(s seen) act {
				switch {
				case !strings.Contains(s.Opening, "quiet.exe"):
					return call("verdict", `{'verdict':'cannot_tell','reason':'no other artifact'}`)
				case s.Turn == 0:
					return call("get_finding", `{'id':'F-004'}`)
				case s.Turn == 1:
					return call("search", `{'where':['NewProcessName~%s']}`, c.sought)
				case s.Turn == 2 && recordID.MatchString(s.Last):
					id = recordID.FindString(s.Last)
				}
				return call("verdict", `{'verdict':%q,'record':%q,'reason':'trust me'}`, c.verdict, id)
			})
			work, added := b.run(agent.Options{Skeptic: skeptic.Model(llm.Options{})})
			dissent := ""
			for _, o := range work.Dissent(added[1].ID) {
				dissent += o.Sentence()
			}
			if added[1].Status != c.status || !strings.Contains(dissent, c.disputed) || (dissent == "") != (c.disputed == "") ||
				work.Unfinished() != nil {
				t.Errorf("%s; %s", added[1].Status, asJSON(work))
			}
			for _, s := range skeptic.Seen() {
				if strings.Contains(s.Body, "A loader ran") || strings.Contains(s.Body, "openai") ||
					strings.Contains(s.Body, `"name":"record_finding"`) {
					t.Fatalf("the skeptic saw more than claims: %s", s.Body)
				}
			}
			if o := work.Opinions[0]; o.Corroborates() != (c.status == finding.Confirmed) || o.Verdict == casefile.CannotTell {
				t.Errorf("the opinions are %s", asJSON(work.Opinions))
			}
		})
	}
}

func TestAddedEvidenceConfirmsAModelsFinding(t *testing.T) {
	b := triaged(t, evidence(t))
	_, added := b.run(agent.Options{Investigator: serve(t, "openai", diligent()).Model(llm.Options{})})
	result := triagetest.Into(t, b.c.Folder, writeLog(t, t.TempDir(), "later.evtx", audited(1, `C:\Apps\quiet.exe`)))
	before, now := added[1], result.Findings[3]
	if before.Status != finding.Inferred || now.ID != before.ID || now.Status != finding.Confirmed {
		t.Errorf("%s was %s; %s is %s", before.ID, before.Status, now.ID, now.Status)
	}
}
