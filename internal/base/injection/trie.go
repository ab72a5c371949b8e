package injection

// trie is the lexicon as a double array: a step is one addition and one look-up, and the states
// that most words die in lie close together.
type trie []state

// ending is a set of kinds of edge, and anywhere.
type ending uint16

const anywhere ending = 1 << 8

type state struct {
	// The state that follows on byte c is at base+c, if its parent is this one.
	base, parent int32
	// node is its place in the lexicon. One of its terms can end here only if the next edge has a bit of endsAt.
	node   int32
	endsAt ending
}

// newTrie puts the root at 0, and the others breadth first.
func newTrie(nodes []node) trie {
	const free = -1
	t, lowestFree := trie{{parent: free - 1}}, 1
	type placed struct{ node, state int32 }
	for queue := []placed{{}}; len(queue) > 0; queue = queue[1:] {
		n, own := &nodes[queue[0].node], queue[0].state
		labels := n.labels()
		if len(labels) == 0 {
			continue
		}
		// Holes further back than this are given up, so that building stays quick.
		base := max(0, max(lowestFree, len(t)-512)-int(labels[0]))
		for fits := false; !fits; base++ {
			for len(t) < base+256 {
				t = append(t, state{parent: free})
			}
			fits = true
			for i := 0; i < len(labels) && fits; i++ {
				fits = t[base+int(labels[i])].parent == free
			}
		}
		t[own].base = int32(base - 1)
		for i, c := range labels {
			child, at := n.children[i], t[own].base+int32(c)
			t[at].parent, t[at].node = own, child
			for _, term := range nodes[child].terms {
				t[at].endsAt |= ending(edgeWord | edgeLoose)
				if term.stem {
					t[at].endsAt |= anywhere
				}
			}
			queue = append(queue, placed{child, at})
		}
		for lowestFree < len(t) && t[lowestFree].parent != free {
			lowestFree++
		}
	}
	return t
}

// labels gives the byte that leads to each child.
func (n *node) labels() (labels []byte) {
	for c := byte('a'); n.letters>>(c-'a') != 0; c++ {
		if n.letters>>(c-'a')&1 != 0 {
			labels = append(labels, c)
		}
	}
	return append(labels, n.rest...)
}
