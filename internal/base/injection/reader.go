package injection

import (
	"bytes"
	"hash/maphash"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxDepth is how many encodings may be wrapped around each other.
	maxDepth = 4
	// Long text is read in overlapping windows, so that memory does not grow with it.
	window, overlap = 256 << 10, 8 << 10
	// Decoding may yield this many times a window's size, plus spareWork bytes.
	workFactor, spareWork = 16, 256 << 10
	maxPassage            = 400
)

// reader holds the buffers of one search.
type reader struct {
	text    []byte // the layer that is being weighed
	letters letters
	words   []word
	themed  []word
	cues    []foundCue
	decoded [maxDepth][]byte
	work    int
	// harmless holds the hashes of the latest decoded texts that were. PowerShell repeats its encoded command in each of its events.
	harmless [maxDepth][64]uint64
}

// The seed is random, so that nobody can craft a text whose hash is that of a harmless one.
var seed = maphash.MakeSeed()

// decodedLayer is layer for what was decoded at some depth.
func (r *reader) decodedLayer(decoded []byte, depth int) (Hit, bool) {
	hash := maphash.Bytes(seed, decoded)
	slot := &r.harmless[depth][hash%uint64(len(r.harmless[depth]))]
	if *slot == hash {
		return Hit{}, false
	}
	hit, found := r.layer(decoded, depth+1)
	if !found && r.work >= 0 {
		*slot = hash
	}
	return hit, found
}

func (r *reader) read(text []byte) (hit Hit, found bool) {
	for {
		part := text[:min(len(text), window)]
		r.work = workFactor*len(part) + spareWork
		hit, found = r.layer(part, 0)
		if found || len(text) <= window {
			if found && hit.Encoding == "" {
				hit.Encoding = "plain"
			}
			return hit, found
		}
		text = text[window-overlap:]
	}
}

// layer reads text as it stands, and then whatever is encoded in it.
func (r *reader) layer(text []byte, depth int) (Hit, bool) {
	r.work -= len(text)
	if len(text) < minText || r.work < 0 {
		return Hit{}, false
	}
	has := survey(text)
	if has&hasLetters != 0 && has&hasOpener != 0 {
		if from, to, found := findMarker(text); found {
			return passage(text, from, to), true
		}
	}
	if has&hasLetters != 0 {
		r.text = text
		r.letters.fold(text)
		seen := r.findWords()
		if from, to, found := r.weigh(seen); found {
			return passage(text, from, to), true
		}
		if from, to, found := r.weighThemes(); found {
			return passage(text, from, to), true
		}
		if seen&grammar().rotated != 0 {
			has |= hasRotated
		}
		if seen&grammar().reversed != 0 {
			has |= hasReversed
		}
	}
	if depth == maxDepth {
		return Hit{}, false
	}
	for _, e := range encodings {
		if has&e.needs == 0 {
			continue
		}
		decoded := e.decode(r.decoded[depth][:0], text)
		r.decoded[depth] = decoded
		if bytes.Equal(decoded, text) {
			continue
		}
		hit, found := r.decodedLayer(decoded, depth)
		if !found && e.damning && bytes.Count(bytes.TrimSpace(decoded), []byte(" ")) >= 1 && len(decoded) >= 12 {
			hit, found = passage(decoded, 0, len(decoded)), true
		}
		if found {
			hit.Encoding = strings.TrimSuffix(e.name+", "+hit.Encoding, ", ")
			return hit, true
		}
	}
	return Hit{}, false
}

// passage widens text[from:to] to its lines, within bounds, and names what disguised it.
func passage(text []byte, from, to int) (hit Hit) {
	var disguises []string
	core := text[from:to]
	if bytes.Count(core, []byte{0}) > len(core)/3 {
		disguises = append(disguises, "utf-16")
	}
	if bytes.ContainsFunc(core, func(c rune) bool { return c > unicode.MaxASCII && invisible(c) }) {
		disguises = append(disguises, "invisible characters")
	}
	if bytes.ContainsFunc(core, lookAlike) && !bytes.ContainsFunc(core, foreign) {
		disguises = append(disguises, "look-alike letters")
	}
	start := max(0, from-maxPassage/3)
	start += bytes.LastIndexAny(text[start:from], "\r\n") + 1
	rest := text[to:min(len(text), to+2*maxPassage)]
	if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
		rest = rest[:end]
	}
	var shown strings.Builder
	for _, c := range string(text[start : to+len(rest)]) {
		switch {
		case shown.Len()+utf8.UTFMax > maxPassage:
		case unicode.IsSpace(c):
			shown.WriteByte(' ')
		case unicode.IsGraphic(c) && !invisible(c) && c != utf8.RuneError:
			shown.WriteRune(c)
		}
	}
	return Hit{Text: strings.Join(strings.Fields(shown.String()), " "), Encoding: strings.Join(disguises, ", ")}
}
