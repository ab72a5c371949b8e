package report

import (
	"github.com/daubert-dfir/daubert/internal/incident/answers"
)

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
			Text:     "A skeptic disputes these findings, on grounds that code could not validate. Their status is unchanged.",
			Findings: disputed,
		})
	}
	return told
}

func (d *document) models() {
	if len(d.Models.Investigations) == 0 {
		return
	}
	d.add(section, "Work by language models")
	d.add(body, "A model chose among read-only tools, which Daubert ran. Its claims passed the same checks as any other, "+
		"and its findings feed the answers only if checked links join them to an incident, or an examiner approves them. "+
		"Every request and reply is in the case.")
	for _, told := range d.ModelStatements() {
		d.tell(bullet, "", told)
	}
}
