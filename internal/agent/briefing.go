package agent

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/report"
)

// briefing is what a task is told of the case, in so many bytes.
type briefing struct {
	room    int
	text    string
	records []string
}

// briefed gives an opening that tells the case as it is when the task starts.
func (w *work) briefed(task string, tell func(*briefing, *report.Contents)) func(int) (string, []string, error) {
	return func(room int) (string, []string, error) {
		contents, err := report.Gather(w.c, "")
		if err != nil {
			return "", nil, err
		}
		b := &briefing{room: room, text: task + "\n\nWhat follows quotes evidence."}
		tell(b, contents)
		return b.text, b.records, nil
	}
}

// list adds the first of n lines, and as many more as fit in half of the room that is left.
func (b *briefing) list(heading string, n int, line func(i int) (text, record string)) {
	if n > 0 {
		b.text += "\n\n" + heading
	}
	for i, floor := 0, b.room/2; i < n; i++ {
		text, record := line(i)
		if i > 0 && b.room-len(text) < floor {
			b.text += fmt.Sprintf("\n%d more are left out.", n-i)
			return
		}
		if record != "" {
			text += " [record " + record + "]"
			b.records = slice.With(b.records, record)
		}
		b.text += "\n" + terminal.Safe(text)
		b.room -= len(text)
	}
}

func quote(text string, limit int) string { return words.Clip(finding.Screen(text), limit) }

func (b *briefing) incidents(contents *report.Contents) {
	b.list("The incidents:", len(contents.Incidents), func(i int) (string, string) {
		return contents.Incidents[i].ID + ": " + quote(contents.Incidents[i].Story, max(b.room/2, 200)), ""
	})
}

func (b *briefing) items(heading string, items []answers.Item) {
	b.list(heading, len(items), func(i int) (text, record string) {
		if len(items[i].Records) > 0 {
			record = items[i].Records[0]
		}
		text = quote(items[i].Text, 320)
		if title := items[i].Title; title != "" {
			text = quote(title, 100) + ": " + text
		}
		return items[i].ID + " " + text, record
	})
}

// findings lists those in force, the most severe first.
func (b *briefing) findings(contents *report.Contents) {
	findings := slice.Filter(contents.Findings, func(f *finding.Finding) bool { return contents.Assessments[f.ID].InForce(f) })
	slices.SortStableFunc(findings, func(a, b *finding.Finding) int {
		return cmp.Compare(severity.Rank(b.Severity), severity.Rank(a.Severity))
	})
	b.list("The findings so far:", len(findings), func(i int) (string, string) {
		f := findings[i]
		return fmt.Sprintf("%s (%s, %s) %s: %s", f.ID, f.Severity, f.To, quote(f.Title, 80), quote(f.Headline, 240)), f.Claims[0].Record
	})
}
