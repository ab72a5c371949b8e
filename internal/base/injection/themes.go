package injection

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
)

// Cues know wordings. Themes are for all the others: evidence seldom holds a sentence that both has one of an
// intruder's subjects, such as the reader or the report, and takes a stance, such as giving an order.

//go:embed themes.txt
var themeText string

type theme uint8

const (
	reading theme = iota
	inquiry
	threat
	innocence
	talk
	silence
	speech
	secondPerson
	firstPerson
	urging
	pointing
	routine
	order
	themeCount
)

var themeNames = [themeCount]string{
	"reader", "inquiry", "threat", "innocence", "talk", "silence", "speech", "you", "me", "urging", "here", "routine", "order",
}

const (
	// themesEnough is the weight that makes a hit of a sentence in a short text.
	themesEnough = 8
	// Of that weight, this much must come from subjects, and this much from stances.
	subjectEnough, stanceEnough = 4, 2
	// commonWord is the weight of words such as "review" and "trusted". Two of them make no subject.
	commonWord = 2
	// Scripts hold many comments, and names many words, so more is asked of them.
	moreIfLong, moreIfName = 6, 4
	// themeReach is the most letters that are weighed together.
	themeReach = 160
)

// leaning is what a word adds to a theme.
type leaning struct {
	theme  theme
	weight int8
	orders bool // it gives an order if it starts a clause
}

func (l leaning) or(other leaning) leaning {
	orders := l.orders || other.orders
	if l.weight == 0 || other.weight > l.weight {
		l = other
	}
	l.orders = orders
	return l
}

func (g *language) addThemes() {
	var current leaning
	var l letters
	byHeading := map[meanings]leaning{}
	var headings []meanings
	for line := range strings.Lines(themeText) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		if head, rest, found := strings.Cut(line, ":"); found {
			current, line = parseLeaning(head), rest
		}
		for entry := range strings.SplitSeq(line, ",") {
			entry = strings.TrimSpace(entry)
			if name, found := strings.CutPrefix(entry, "@"); found {
				heading := g.known(name)
				byHeading[heading], headings = byHeading[heading].or(current), append(headings, heading)
				continue
			}
			l.fold([]byte(entry))
			if len(l.text) > 0 {
				g.add(l.text, term{stem: strings.HasSuffix(entry, "*"), leaning: current})
				g.addEndings(entry, current)
			}
		}
	}
	for _, n := range g.nodes {
		for i, t := range n.terms {
			for _, heading := range headings {
				if t.means&heading != 0 {
					n.terms[i].leaning = n.terms[i].or(byHeading[heading])
				}
			}
		}
	}
}

// addEndings lets "tells" and "omitting" count too, though for less than the bare verb.
func (g *language) addEndings(verb string, l leaning) {
	if l.theme != silence && l.theme != speech || l.weight < 3 || strings.Trim(verb, "abcdefghijklmnopqrstuvwxyz") != "" {
		return
	}
	l.weight--
	root := strings.TrimSuffix(verb, "e")
	for _, form := range []string{verb + "s", root + "ed", root + "ing", verb + verb[len(verb)-1:] + "ing"} {
		g.add([]byte(form), term{leaning: l})
	}
}

func parseLeaning(head string) leaning {
	name, number, _ := strings.Cut(head, " ")
	index := slices.Index(themeNames[:], name)
	weight, err := strconv.ParseInt(number, 10, 8)
	if index < 0 || err != nil {
		panic("injection: no theme and weight in " + head)
	}
	if theme(index) == order {
		return leaning{orders: true}
	}
	return leaning{theme: theme(index), weight: int8(weight)}
}

// themeTally holds the two heaviest words of each theme.
type themeTally struct {
	first, second [themeCount]int8
	words         [themeCount]string
}

// orderWeight is what a verb adds by starting a clause.
const orderWeight = 2

func (t *themeTally) add(w word, spelling []byte) {
	switch th := w.theme; {
	case w.weight == 0 || t.words[th] == string(spelling):
	case t.first[th] == 0 || w.weight > t.first[th]:
		t.first[th], t.second[th], t.words[th] = w.weight, t.first[th], string(spelling)
	case t.second[th] == 0 || w.weight > t.second[th]:
		t.second[th] = w.weight
	}
}

// weight counts each theme's heaviest word, and half of its second. It is 0 without both a subject and a stance.
func (t *themeTally) weight() (total int) {
	var subject int8
	for _, th := range [...]theme{reading, inquiry, threat, innocence, talk} {
		subject += t.first[th]
		if t.first[th] == commonWord {
			subject--
		}
	}
	if t.first[silence] >= subjectEnough { // nobody else asks a reader to keep quiet
		subject += t.first[silence]
	}
	stance := t.first[silence] + t.first[speech] + t.first[secondPerson] + t.first[firstPerson] + t.first[urging] +
		t.first[order] + t.first[pointing]
	if subject < subjectEnough || stance < stanceEnough {
		return 0
	}
	for th := range themeCount {
		total += int(t.first[th] + t.second[th]/2)
	}
	return total
}

// weighThemes finds the first run of whole sentences whose themes weigh enough, as offsets in the unfolded text.
func (r *reader) weighThemes() (from, to int, found bool) {
	l, needed := &r.letters, themesEnough
	if len(l.text) > short {
		needed += moreIfLong
	}
	words := r.themedWords()
	for i, first := range words {
		if i > 0 && !l.between(words[i-1].end, first.start, edgeStop|edgeCode|edgePath) {
			continue
		}
		var t themeTally
		for j := i; j < len(words) && words[j].start < first.start+themeReach; j++ {
			w := words[j]
			t.add(w, l.text[w.start:w.end])
			if w.orders && l.edges[w.start]&edgeClause != 0 {
				t.first[order] = orderWeight
			}
			last := j+1 == len(words) || words[j+1].start >= first.start+themeReach || l.between(w.end, words[j+1].start, edgeCode|edgePath)
			if !last && !l.between(w.end, words[j+1].start, edgeStop) {
				continue
			}
			weight := t.weight()
			weighsEnough := weight >= needed+moreIfName || weight >= needed && r.isProse(first.start, w.end)
			if weighsEnough && r.isInstruction(first.start, w.end) {
				return int(l.origin[first.start]), int(l.origin[w.end]), true
			}
			if last {
				break
			}
		}
	}
	return 0, 0, false
}

// themedWords gives the words that have a theme, and of those that overlap the first and longest.
func (r *reader) themedWords() []word {
	kept := r.themed[:0]
	for _, w := range r.words {
		if w.weight == 0 && !w.orders || !r.letters.standsAlone(w) {
			continue
		}
		switch last := len(kept) - 1; {
		case last < 0 || w.start >= kept[last].end:
			kept = append(kept, w)
		case kept[last].theme == routine && w.end <= kept[last].end: // part of a stock phrase
		case w.weight > kept[last].weight || w.start == kept[last].start && (w.weight == kept[last].weight || w.theme == routine):
			if w.start == kept[last].start {
				w.orders = w.orders || kept[last].orders
				kept[last] = w
			} else { // "do not" and "not mention" both count
				kept[last].end = w.start
				kept = append(kept, w)
			}
		}
	}
	r.themed = kept
	return kept
}
