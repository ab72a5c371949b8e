package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// Narrative is what a model wrote, less the sentences that no longer hold.
type Narrative struct {
	Model     string              `json:"model"`
	Sentences []answers.Statement `json:"sentences"`
}

// Caveat says whose words these are, and how far they were checked.
func (n Narrative) Caveat() string {
	return "The language model " + n.Model + " wrote this, and it is no part of the answers. Code has checked that each sentence cites " +
		"findings in force, and that their records hold the files, addresses, accounts and times that it names. It has not checked the reading."
}

func (c *Contents) readModels(in answers.Case) (err error) {
	if c.Models, err = in.Reviews.ModelWork(in.Snapshot, in.Findings); err != nil {
		return err
	}
	stored, err := in.Snapshot.Narratives()
	if len(stored) == 0 {
		return err
	}
	inForce := in.InForce()
	for _, n := range stored {
		shown := Narrative{Model: strings.TrimPrefix(n.Author, casefile.AuthorPrefix)}
		for _, s := range n.Sentences {
			if verify.SentenceFault(in.Coverage, s, inForce) == "" {
				shown.Sentences = append(shown.Sentences, answers.Statement{Text: s.Text, Findings: s.Findings})
			}
		}
		if len(shown.Sentences) > 0 {
			c.Narratives = append(c.Narratives, shown)
		}
	}
	return err
}

// ModelStatements tells what language models did, and what came of it.
func (c *Contents) ModelStatements() (told []answers.Statement) {
	for _, run := range c.Models.Investigations {
		told = append(told, answers.Statement{Text: run.Sentence(), Findings: run.Findings})
		if run.Question != "" {
			text, answer := run.Answered(c.Findings)
			told = append(told, answers.Statement{Text: text, Findings: answer})
		}
	}
	if disputed := c.Models.Disputed(); len(disputed) > 0 {
		told = append(told, answers.Statement{
			Text: "A model disputes these findings. They count as before, until an examiner approves or rejects them.", Findings: disputed,
		})
	}
	return append(told, c.lookedAt()...)
}

// lookedAt tells what became of each loose end and lead that a model closed, and which no model has.
func (c *Contents) lookedAt() (told []answers.Statement) {
	if len(c.Models.Closures) == 0 {
		return nil
	}
	agenda := c.Agenda()
	for _, closed := range c.Models.Closures {
		text := fmt.Sprintf("%s looked into this, and closed it as %s: %s", closed.Author, closed.As, closed.Topic)
		if closed.As == casefile.Linked && slices.ContainsFunc(agenda, func(item answers.Item) bool { return item.ID == closed.Item }) {
			text += " The link has since been cut."
		}
		told = append(told, answers.Statement{Text: text + closed.Quoted(), Findings: closed.Findings, Records: closed.Records})
	}
	var left answers.Statement
	untouched := slice.Filter(agenda, func(item answers.Item) bool { return c.Models.Closure(item.ID) == nil })
	for _, item := range untouched {
		left.Findings = slice.With(left.Findings, item.Findings...)
	}
	if len(untouched) > 0 {
		left.Text = "No model has looked into " + words.Number(len(untouched)) + " of the loose ends and leads."
		told = append(told, left)
	}
	return told
}

func (d *document) narratives() {
	for _, n := range d.Narratives {
		d.add(chapter, "The analyst's narrative, written by a model")
		d.add(notice, n.Caveat())
		for _, sentence := range n.Sentences {
			d.tell(body, "", sentence)
		}
	}
}

func (d *document) models() {
	statements := d.ModelStatements()
	if len(statements) == 0 {
		return
	}
	d.add(section, "Work by language models")
	d.add(body, "A model chose among read-only tools, which Daubert ran. Its claims passed the same checks as any other, "+
		"and its findings feed the answers only if checked links join them to an incident, or an examiner approves them. "+
		"Every call is in the case's ledger.")
	for _, told := range statements {
		d.tell(bullet, "", told)
	}
}
