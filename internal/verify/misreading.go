package verify

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query/filter"
)

// Values are sought as they are written. A list, a pattern, a code's meaning or a fuller name than the log keeps then matches nothing,
// and its absence, or a count of all else, would be true to the letter and false to every reader.

var (
	listMark    = regexp.MustCompile(`[,;|]| or `)
	patternMark = regexp.MustCompile(`\(\?i\)|\.[*+]|^/|/$|[*%?^$()\[\]{}"']`)
	// codes matches a number, an IP address, Windows' message numbers such as %%1842, or a dash for none.
	codes     = regexp.MustCompile(`(?i)^\s*(?:-?|[\d.]+|0x[0-9a-f]+|[0-9a-f]*:[0-9a-f:.]*|(?:%%\d+\s*)+)\s*$`)
	hashField = regexp.MustCompile(`(?i)hash|sha\d|md5`)
	// An import hash is as long as an MD5, and is none.
	hexRun = regexp.MustCompile(`(?i)(?:imphash=)?\b[0-9a-f]{32,64}\b`)
)

// A shorter piece, such as an argument after a comma, is in too many values by chance.
const shortestPiece = 3

// sought is a value that an absence seeks in a field.
type sought struct {
	field, text string
	values      func(*record.Record) []string
}

// form is what a field must be seen to hold somewhere, if a value is to have had a chance of matching.
type form struct {
	values func(*record.Record) []string
	isOne  func(value string) bool
	// doubt is the reason to give if no record holds one.
	doubt string
}

func (s sought) form(name string, isOne func(string) bool) form {
	return form{s.values, isOne, fmt.Sprintf("%s holds no %s here, so %s could not have matched; give the value as the log writes it",
		finding.Shown(s.field), name, finding.Shown(s.text))}
}

// readings is what else a query's values may stand for.
type readings struct {
	// choices holds, for a value that reads as a list or a pattern, each choice as the pieces between its wildcards.
	choices map[string][][]string
	// shorter holds the forms in which a log may keep each value.
	shorter map[string][]string
	forms   []form
}

func (q *claimQuery) readOtherwise() {
	q.choices, q.shorter = map[string][][]string{}, map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(q.fields)) {
		if artifact.IsRoutingField(name) {
			continue
		}
		for _, text := range q.fields[name] {
			q.read(sought{name, text, filter.FieldNamed(filter.OwnName(name)).Values})
		}
	}
	for _, t := range q.where.Tests() {
		for _, text := range t.Texts {
			q.read(sought{t.Field.Name, text, t.Field.Values})
		}
	}
}

// doubtCount has a count take a doubtful value of its filter as written only if some record holds it so.
func (q *claimQuery) doubtCount() {
	for _, t := range q.where.Tests() {
		for _, text := range t.Texts {
			if doubt := t.Doubt(text); doubt != "" {
				isHeld := func(value string) bool { return t.Finds(text, value) }
				q.forms = append(q.forms, form{t.Field.Values, isHeld, "in where, " + finding.Screen(doubt)})
			}
		}
	}
}

func (m *readings) read(s sought) {
	if algorithm := algorithmsIn(s.text); hashField.MatchString(s.field) && len(algorithm) == 1 {
		m.forms = append(m.forms, s.form(string(algorithm[0])+" hashes", func(value string) bool {
			return slices.Contains(algorithmsIn(value), algorithm[0])
		}))
	} else if isWords(refang.Replace(s.text)) {
		m.forms = append(m.forms, s.form("words", isWords))
	}
	m.shorter[s.text] = shorterForms(s.text)
	if !listMark.MatchString(s.text) && !patternMark.MatchString(s.text) || m.choices[s.text] != nil {
		return
	}
	for _, choice := range listMark.Split(s.text, -1) {
		pieces := patternMark.Split(strings.ReplaceAll(choice, `\.`, "."), -1)
		for i := range pieces {
			pieces[i] = strings.TrimSpace(pieces[i])
		}
		m.choices[s.text] = append(m.choices[s.text], slice.Filter(pieces, func(piece string) bool { return piece != "" }))
	}
}

// shorterForms gives an account without its domain, a program without its folder or extension, and the host of a URL or a rooted name.
func shorterForms(text string) []string {
	text = refang.Replace(text)
	base := winpath.Base(text)
	forms := []string{text, event.NameOf(text), base, programs.Stem(base), strings.TrimSuffix(text, ".")}
	if address, err := url.Parse(text); err == nil {
		forms = append(forms, address.Hostname())
	}
	return slice.Filter(slice.With(forms[:0:0], forms...), func(form string) bool { return form != "" })
}

// mayMean is resemblesAll for what a reader may take the quotes for.
func (m *readings) mayMean(r *record.Record, items, quotes []string) bool {
	isHeld := func(quote string) bool {
		return slices.ContainsFunc(m.shorter[quote], func(form string) bool { return holdsAll(r, items, []string{form}, sameValue) })
	}
	// A field's only value cannot be two things, so a list that has it reads as "any of these".
	if (len(quotes) == 1 || len(items) == 1) && slices.ContainsFunc(quotes, isHeld) {
		return true
	}
	return holdsAll(r, items, quotes, func(r *record.Record, value, quote string) bool {
		return isLike(r, value, quote) || slices.ContainsFunc(m.choices[quote], func(pieces []string) bool {
			whole := strings.Join(pieces, "")
			return whole != "" && sameValue(r, value, whole) || len(whole) >= shortestPiece && resemblesAll(r, []string{value}, pieces)
		})
	})
}

func isWords(value string) bool { return !codes.MatchString(value) }

// algorithmsIn names the hashes of files in a value. Sysmon logs only those that it is set to.
func algorithmsIn(value string) (algorithms []indicator.Type) {
	for _, run := range hexRun.FindAllString(value, -1) {
		if algorithm := indicator.OfHash(run); algorithm.IsHash() && !strings.Contains(run, "=") {
			algorithms = append(algorithms, algorithm)
		}
	}
	return algorithms
}

func (w *queryWorker) noteForms(r *record.Record) {
	for i, f := range w.forms {
		if !slices.Contains(w.found.formsSeen, i) && slices.ContainsFunc(f.values(r), f.isOne) {
			w.found.formsSeen = append(w.found.formsSeen, i)
		}
	}
}

// misreading says why what was found may be no answer to what the query meant, or is empty.
func (m *readings) misreading(found *tally) string {
	if found.meant != "" {
		return fmt.Sprintf("record %s matches if a value is read as a list or a pattern, or without its domain or folder; "+
			"give plain values as the log writes them, and join choices in where with `in (a, b)` or `or`", found.meant)
	}
	for i, f := range m.forms {
		if !slices.Contains(found.formsSeen, i) {
			return f.doubt
		}
	}
	return ""
}
