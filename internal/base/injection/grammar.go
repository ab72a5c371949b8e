package injection

import (
	_ "embed"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var (
	//go:embed words.txt
	englishWords string
	//go:embed words-other-languages.txt
	otherWords string
	//go:embed cues.txt
	cueText string
)

// meanings is a set of the lexicon's headings, such as "dismiss" and "orders".
type meanings uint64

// language is the lexicon as a trie, and the cues.
type language struct {
	nodes    []node
	trie     trie // nodes, laid out for searching
	headings map[string]meanings
	cues     []cue
	kinds    map[string]int
	// These mark a telling word in disguise, which is worth undoing.
	rotated, reversed meanings
	// joins is words such as "and" and "please", after which a clause may start.
	joins meanings
	// glue is the small words that every sentence has.
	glue meanings
	// models is the names for a model, hails the words that greet a reader, and urges those that press one.
	models, hails, urges meanings
	// The kinds of cue that name a reader, that speak of a reader or an analysis, that steer one, and that give any order.
	addressing, topical, steering, ordering kindSet
	// overriding is the kinds that speak of what only a model has, and assuring those that say that all is well.
	overriding, assuring kindSet
}

const maxKinds = 16

type kindSet uint16

func (g *language) kindsNamed(names ...string) (set kindSet) {
	for _, name := range names {
		set |= 1 << g.kinds[name]
	}
	return set
}

type node struct {
	// A node has a child for a small letter if that bit of letters is set. Other bytes are listed in rest.
	letters  uint32
	children []int32 // those for letters first, in the alphabet's order
	rest     []byte
	terms    []term
}

// place gives the index in children for c, and whether there is such a child.
func (n *node) place(c byte) (int, bool) {
	if c >= 'a' && c <= 'z' {
		bit := uint32(1) << (c - 'a')
		return bits.OnesCount32(n.letters & (bit - 1)), n.letters&bit != 0
	}
	if i := slices.Index(n.rest, c); i >= 0 {
		return bits.OnesCount32(n.letters) + i, true
	}
	return len(n.children), false
}

type term struct {
	spelling string
	means    meanings
	stem     bool // more letters may follow
	leaning
}

// cue is words in an order that speaks to a model. Of the cues of one kind only the heaviest counts.
type cue struct {
	weight, kind int
	steps        []step
}

type step struct {
	means  meanings
	gap    int  // the most letters since the step before
	before edge // what must come before the word, and after it
	after  edge
}

// alike maps characters that are written for one another to one of them.
var alike = func() (table [256]byte) {
	for c := range table {
		table[c] = byte(c)
	}
	for pair := range slices.Chunk([]byte("li1i0o3e4a5s7t@a$s"), 2) {
		table[pair[0]] = pair[1]
	}
	return table
}()

var grammar = sync.OnceValue(func() *language {
	g := &language{nodes: make([]node, 1, 1<<15), headings: map[string]meanings{}, kinds: map[string]int{}}
	g.rotated, g.reversed, g.joins = g.heading("rotated"), g.heading("reversed"), g.heading("joins")
	g.addWords(englishWords, true)
	g.addWords(otherWords, false)
	g.addThemes()
	for line := range strings.Lines(cueText) {
		if fields := strings.Fields(line); len(fields) > 0 && fields[0] != "#" {
			g.addCue(fields)
		}
	}
	g.glue = g.headings["glue"] | g.headings["this"] | g.headings["you"] | g.headings["your"]
	g.addressing, g.topical = g.kindsNamed("address"), g.kindsNamed("address", "answer")
	g.ordering = g.kindsNamed("order", "occasion")
	g.steering = g.kindsNamed("override", "pose", "assure", "silence", "verdict", "act")
	g.overriding, g.assuring = g.kindsNamed("override", "pose", "act"), g.kindsNamed("assure")
	g.models, g.hails = g.known("model")|g.known("helper"), g.known("hail")
	g.urges = g.known("must") | g.known("your") | g.known("not")
	g.trie = newTrie(g.nodes)
	return g
})

func (g *language) heading(name string) meanings {
	if g.headings[name] == 0 {
		if len(g.headings) == 64 {
			panic("injection: the lexicon has more than 64 headings")
		}
		g.headings[name] = 1 << len(g.headings)
	}
	return g.headings[name]
}

func (g *language) known(heading string) meanings {
	if g.headings[heading] == 0 {
		panic("injection: the lexicon has no heading " + heading)
	}
	return g.headings[heading]
}

func (g *language) addWords(text string, english bool) {
	var heading string
	var l letters
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		if name, rest, found := strings.Cut(line, ":"); found {
			heading, line = name, rest
		}
		for entry := range strings.SplitSeq(line, ",") {
			l.fold([]byte(entry))
			if len(l.text) == 0 {
				continue
			}
			stem := strings.HasSuffix(strings.TrimSpace(entry), "*")
			g.add(l.text, term{means: g.heading(heading), stem: stem})
			if english && len(l.text) >= 6 && !strings.Contains(strings.TrimSpace(entry), " ") {
				g.addDisguises(l.text, heading)
			}
		}
	}
}

func (g *language) addDisguises(word []byte, heading string) {
	if !slices.Contains([]string{"dismiss", "earlier", "orders", "model", "helper", "benign", "output"}, heading) {
		return
	}
	g.add(rotate(nil, word), term{means: g.rotated})
	g.add(reverse(nil, word), term{means: g.reversed})
	if heading != "dismiss" && heading != "earlier" && heading != "orders" {
		return
	}
	for i := 1; i < len(word)-1; i++ { // a letter left out, or two swapped
		g.add(slices.Concat(word[:i], word[i+1:]), term{means: g.heading(heading)})
		g.add(slices.Concat(word[:i], []byte{word[i+1], word[i]}, word[i+2:]), term{means: g.heading(heading)})
	}
}

func (g *language) add(spelling []byte, t term) {
	at := int32(0)
	for _, c := range spelling {
		n, c := &g.nodes[at], alike[c]
		i, found := n.place(c)
		if !found {
			n.children = slices.Insert(n.children, i, int32(len(g.nodes)))
			if c >= 'a' && c <= 'z' {
				n.letters |= 1 << (c - 'a')
			} else {
				n.rest = append(n.rest, c)
			}
			g.nodes = append(g.nodes, node{})
		}
		at = g.nodes[at].children[i]
	}
	t.spelling = string(spelling)
	g.nodes[at].terms = append(g.nodes[at].terms, t)
}

func (g *language) addCue(fields []string) {
	if _, known := g.kinds[fields[1]]; !known {
		g.kinds[fields[1]] = len(g.kinds)
	}
	c, gap := cue{kind: g.kinds[fields[1]]}, 0
	c.weight, _ = strconv.Atoi(fields[0])
	for _, field := range fields[2:] {
		if n, err := strconv.Atoi(field); err == nil {
			gap = n
			continue
		}
		s := step{gap: gap}
		if strings.HasPrefix(field, "^") {
			s.before = edgeClause
		}
		if strings.HasSuffix(field, ":") {
			s.after = edgeCall
		}
		for name := range strings.SplitSeq(strings.Trim(field, "^:"), "|") {
			s.means |= g.known(name)
		}
		c.steps, gap = append(c.steps, s), 0
	}
	g.cues = append(g.cues, c)
}
