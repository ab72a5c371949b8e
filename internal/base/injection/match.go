package injection

import (
	"cmp"
	"slices"
)

const (
	// enough is the weight that makes a hit.
	enough = 10
	// Evidence seldom holds a sentence on its own, so less will do in a text of few letters.
	enoughIfShort, short = 7, 400
	// telling is the weight of a cue that is unlikely to turn up by chance.
	telling = 6
	// reach is the most letters between the starts of cues that are weighed together.
	reach = 110
	// maxTries bounds the search from one word, whatever the text repeats.
	maxTries = 256
)

// word is a place in the letters where the lexicon has an entry.
type word struct {
	start, end int
	means      meanings
	leaning
}

type foundCue struct {
	start, firstEnd, end int
	*cue
}

// findWords fills r.words in order of their starts, and gives all that they mean.
func (r *reader) findWords() (seen meanings) {
	g, text, edges := grammar(), r.letters.text, r.letters.edges
	states := g.trie
	r.words = r.words[:0]
	for start := range text {
		if edges[start]&(edgeWord|edgeLoose) == 0 {
			continue
		}
		for at, end := int32(0), start+1; end <= len(text); end++ {
			next := states[at].base + int32(alike[text[end-1]])
			if states[next].parent != at {
				break
			}
			at = next
			if states[at].endsAt&(ending(edges[end])|anywhere) == 0 {
				continue
			}
			terms := g.nodes[states[at].node].terms
			for i := range terms {
				t := &terms[i]
				if w, ok := r.letters.wordAt(start, end, t); ok {
					seen |= w.means
					if w.means&g.joins != 0 {
						edges[w.end] |= edgeClause
					}
					if last := len(r.words) - 1; last >= 0 && r.words[last].start == w.start && r.words[last].end == w.end {
						r.words[last].means |= w.means
						r.words[last].leaning = r.words[last].or(w.leaning)
					} else {
						r.words = append(r.words, w)
					}
				}
			}
		}
	}
	r.dropNames()
	return seen
}

// wordAt asks more of a short term, which turns up by chance.
func (l *letters) wordAt(start, end int, t *term) (word, bool) {
	length, edges := end-start, edgeWord
	if length >= 4 {
		edges |= edgeLoose
	}
	if l.edges[start]&edges == 0 || l.edges[end]&edges == 0 && !t.stem {
		return word{}, false
	}
	if length < 4 && (l.edges[start]&edgeNoise == edgeNoise || l.edges[end]&edgeNoise == edgeNoise) {
		return word{}, false
	}
	swapped, split := 0, 0
	for i := range length {
		if l.text[start+i] != t.spelling[i] {
			swapped++
		}
		if i > 0 && l.edges[start+i]&edgeClause != 0 {
			split++
		}
	}
	if swapped > 0 && length < 4 || 3*swapped > 2*length || split > 0 && length < 6 {
		return word{}, false
	}
	for limit := min(len(l.text), end+12); t.stem && end < limit && l.edges[end]&(edgeWord|edgeLoose) == 0; {
		end++
	}
	return word{start, end, t.means, t.leaning}, true
}

// weigh finds the first place where cues of different kinds weigh enough together, as offsets in the unfolded text.
func (r *reader) weigh(seen meanings) (from, to int, found bool) {
	r.cues = r.cues[:0]
	for i, cues := 0, grammar().cues; len(r.words) > 0 && i < len(cues); i++ {
		c := &cues[i]
		if c.steps[0].means&seen == 0 || slices.ContainsFunc(c.steps, func(s step) bool { return s.means&seen == 0 }) {
			continue
		}
		for at, w := range r.words {
			if tries := maxTries; r.fits(w, c.steps[0]) && (len(c.steps) > 1 || r.letters.standsAlone(w)) {
				if end, ok := r.follow(at, c.steps[1:], &tries); ok {
					r.cues = append(r.cues, foundCue{w.start, w.end, end, c})
				}
			}
		}
	}
	slices.SortStableFunc(r.cues, func(a, b foundCue) int { return cmp.Or(a.start-b.start, b.weight-a.weight) })
	for i, first := range r.cues {
		if end, ok := r.addUp(r.cues[i:min(len(r.cues), i+maxTries)]); ok && r.isInstruction(first.start, end) {
			return int(r.letters.origin[first.start]), int(r.letters.origin[end]), true
		}
	}
	return 0, 0, false
}

// tally is the cues counted so far in one stretch of text.
type tally struct {
	heaviest                [maxKinds]int
	total, top, topSteering int
	kinds                   kindSet // those that weigh more than a common word does
	readerOrdered           bool    // a reader was named, and then told to do something
}

func (t *tally) add(c *cue, g *language) {
	kind := kindSet(1) << c.kind
	t.total += c.weight - t.heaviest[c.kind]
	t.heaviest[c.kind], t.top = c.weight, max(t.top, c.weight)
	if kind&g.steering != 0 {
		t.topSteering = max(t.topSteering, c.weight)
	}
	if c.weight >= 3 {
		t.kinds |= kind
		t.readerOrdered = t.readerOrdered || kind&g.ordering != 0 && t.kinds&g.addressing != 0
	}
}

// steers reports whether the cues do more than speak of models and analyses, as articles and antivirus products do.
func (t *tally) steers(g *language, needed int) bool {
	return t.readerOrdered || t.topSteering >= needed || t.kinds&g.topical != 0 && t.kinds&g.steering != 0 ||
		t.topSteering >= telling && t.total > t.topSteering+1 ||
		t.kinds&g.topical&^g.addressing != 0 && t.kinds&g.ordering != 0 && t.total > needed+1
}

// addUp weighs the first cue with those that stand near it, and gives where a hit ends.
func (r *reader) addUp(cues []foundCue) (int, bool) {
	g, start, end, counted := grammar(), cues[0].start, cues[0].firstEnd, 0
	needed, barrier := enough, edgeCode|edgePath
	if len(r.letters.text) <= short {
		needed = enoughIfShort
	}
	var t tally
	for _, c := range cues {
		if c.start > start+reach || c.start >= end && r.letters.between(end, c.start, barrier) {
			break
		}
		// One word is one theme, however many headings list it.
		if c.weight <= t.heaviest[c.kind] || len(c.steps) == 1 && c.start < counted {
			continue
		}
		t.add(c.cue, g)
		end, counted = max(end, c.end), max(counted, c.firstEnd)
		if g.addressing&(1<<c.kind) != 0 && c.weight >= telling { // what a model is told may well be code or a path
			barrier = 0
		}
		if t.total >= enough && t.top >= telling || t.total >= needed && t.steers(g, needed) && r.isProse(start, end) {
			return end, true
		}
	}
	return end, false
}

// isProse tells a sentence from a path or a list of names by its small words.
func (r *reader) isProse(start, end int) bool {
	first, _ := slices.BinarySearchFunc(r.words, start-12, func(w word, at int) int { return w.start - at })
	for _, w := range r.words[first:] {
		if w.start > end+12 {
			break
		}
		if w.means&grammar().glue != 0 && r.letters.edges[w.start]&r.letters.edges[w.end]&edgeSpace != 0 {
			return true
		}
	}
	return false
}

func (r *reader) fits(w word, s step) bool {
	return w.means&s.means != 0 && r.letters.edges[w.start]&s.before == s.before && r.letters.edges[w.end]&s.after == s.after
}

// follow matches steps after the word at this index, within one sentence, and gives where they end.
func (r *reader) follow(at int, steps []step, tries *int) (end int, ok bool) {
	end = r.words[at].end
	if len(steps) == 0 {
		return end, true
	}
	for next := at + 1; next < len(r.words) && r.words[next].start <= end+steps[0].gap && *tries > 0; next++ {
		w := r.words[next]
		*tries--
		if w.start < end || !r.fits(w, steps[0]) {
			continue
		}
		if r.letters.between(end, w.start, edgeStop|edgeCode) {
			break
		}
		if last, ok := r.follow(next, steps[1:], tries); ok {
			return last, true
		}
	}
	return 0, false
}

func (l *letters) between(from, to int, kinds edge) bool {
	return slices.ContainsFunc(l.edges[from:to+1], func(e edge) bool { return e&kinds != 0 })
}

// standsAlone reports whether w is more than a few letters inside some longer word.
func (l *letters) standsAlone(w word) bool {
	return w.end-w.start > 6 || l.edges[w.start]&l.edges[w.end]&edgeWord != 0
}
