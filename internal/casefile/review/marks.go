package review

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// Marks lists the known-good marks that have not been withdrawn.
func (b *Book) Marks() (marks []*Review) {
	for _, r := range b.Reviews {
		switch r.Action {
		case KnownGood:
			marks = append(marks, r)
		case Withdraw:
			marks = slices.DeleteFunc(marks, func(mark *Review) bool { return mark.ID == r.Target })
		}
	}
	return marks
}

// Covered is a finding of which a known-good mark covers some or all.
type Covered struct {
	Finding  string `json:"finding"`
	Host     string `json:"host"`
	Title    string `json:"title"`
	Severity string `json:"severity"`
	// Matches are the claims that it covers, and Others counts the unlike matches that no mark does.
	Matches []CoveredMatch `json:"matches"`
	Others  int            `json:"others"`
	// Suppressed is false if the finding stays, for those others or because an examiner has decided on it.
	Suppressed bool `json:"suppressed"`
}

// CoveredMatch is a cited record, with the text in which the mark's value stands.
type CoveredMatch struct {
	Record string `json:"record"`
	Text   string `json:"text"`
}

// Preview is what a known-good mark would cover. Show it before the mark is signed.
type Preview []Covered

// Preview checks the request for a known-good mark, and tells what it would cover.
func (q Request) Preview(s casefile.Snapshot, caseID string) (Preview, error) {
	mark, err := q.draft(s, caseID)
	if err != nil {
		return nil, err
	}
	book, err := Load(s, caseID)
	if err != nil {
		return nil, err
	}
	findings, err := s.Findings()
	return book.Preview(mark.Target, mark.Host, findings), err
}

// Preview tells what marking a value known good would cover, on one host or, if that is empty, on all.
func (b *Book) Preview(value, host string, findings []*finding.Finding) Preview {
	mark := &Review{Action: KnownGood, Target: value, Host: host}
	marks, preview := append(b.Marks(), mark), Preview{}
	for _, f := range findings {
		covered := Covered{Finding: f.ID, Host: f.Host, Title: f.Title, Severity: f.Severity}
		for _, c := range f.Claims {
			if text, found := mark.textIn(f.Host, c); found {
				covered.Matches = append(covered.Matches, CoveredMatch{c.Record, finding.Screen(text)})
			}
		}
		if len(covered.Matches) > 0 && f.Stands() {
			state := b.Of(f).State
			_, covered.Others = coverage(marks, f)
			covered.Suppressed = covered.Others == 0 && state != Approved && state != Rejected
			preview = append(preview, covered)
		}
	}
	return preview
}

// Summary says in one sentence what the mark would do, also if that is nothing.
func (p Preview) Summary() string {
	if len(p) == 0 {
		return "The mark covers no match in this case, and suppresses no finding."
	}
	matches, suppressed := 0, 0
	for _, c := range p {
		matches += len(c.Matches)
		if c.Suppressed {
			suppressed++
		}
	}
	effect := "no finding"
	if suppressed > 0 {
		effect = words.Count(suppressed, "finding")
	}
	return "The mark covers " + words.Count(matches, "cited record") + " in " + words.Count(len(p), "finding") +
		", and suppresses " + effect + "."
}

// Fate says what would become of the finding.
func (c Covered) Fate() string {
	switch {
	case c.Suppressed:
		return "is suppressed"
	case c.Others > 0:
		return "stays, for " + words.Count(c.Others, "other record")
	}
	return "stays as an examiner decided"
}

// suppressing wants a mark for every match: a finding that also shows something else stays.
func (b *Book) suppressing(f *finding.Finding) []string {
	marks := b.Marks()
	if len(marks) == 0 {
		return nil
	}
	if ids, others := coverage(marks, f); others == 0 {
		return ids
	}
	return nil
}

// coverage gives the marks that cover some of a finding's unlike matches, and counts those that none covers.
func coverage(marks []*Review, f *finding.Finding) (ids []string, others int) {
	take := func(count int, covers func(*Review) bool) {
		if mark := slice.Find(marks, covers); mark != nil {
			ids = slice.With(ids, mark.ID)
		} else {
			others += count
		}
	}
	for _, c := range f.Claims {
		take(1, func(mark *Review) bool {
			_, found := mark.textIn(f.Host, c)
			return found
		})
	}
	if f.Uncited != nil {
		take(f.Uncited.Count, func(mark *Review) bool { return mark.Covers(f.Host, f.Uncited.Source) })
	}
	return ids, others
}

// textIn gives the longest text of a claim that the mark covers.
// It passes over the parent: what an intruder starts through a good program is not good.
func (r *Review) textIn(host string, c finding.Claim) (text string, found bool) {
	texts := []string{c.Subject}
	for name, quote := range c.Fields {
		if !strings.HasPrefix(strings.ToLower(name), "parent") {
			texts = append(texts, strings.Join(quote, "\n"))
		}
	}
	slices.Sort(texts)
	for _, own := range texts {
		if len(own) > len(text) && r.Covers(host, own) {
			text = own
		}
	}
	return text, text != ""
}

// Covers reports whether a known-good mark's value is in text as whole words, in any letter case.
func (r *Review) Covers(host, text string) bool {
	if r.Target == "" || r.Host != "" && !strings.EqualFold(r.Host, host) {
		return false
	}
	text, value := strings.ToLower(text), strings.ToLower(r.Target)
	for start := 0; ; start++ {
		i := strings.Index(text[start:], value)
		if i < 0 {
			return false
		}
		start += i
		before, after := text[:start], text[start+len(value):]
		if !joined(before, value) && !joined(value, after) && !leadsElsewhere(value, after) {
			return true
		}
	}
}

// leadsElsewhere reports whether what follows a value makes it another name or place, as in good.example.evil.com or C:\Tools\..\x.
func leadsElsewhere(value, after string) bool {
	word, _, _ := strings.Cut(after, " ")
	if strings.Contains(word, `..\`) || strings.Contains(word, "../") {
		return true
	}
	goesOn := strings.HasPrefix(after, ".") || strings.HasPrefix(after, "@")
	isDottedName := strings.Contains(value[strings.LastIndexAny(value, `\/`)+1:], ".")
	return goesOn && isDottedName && joined(value, after[1:])
}

func joined(left, right string) bool {
	inWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' }
	return inWord(utf8.DecodeLastRuneInString(left)) && inWord(utf8.DecodeRuneInString(right))
}
