package sigma

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// transform applies one encoding modifier, or a windash that comes before one, to every variant of a value.
func (s *search) transform(modifier string, variants []pattern) (out []pattern, err error) {
	for _, p := range variants {
		// Once a value has been through utf16 its bytes are arbitrary, and it was checked before that.
		if modifier != "windash" && p.hasWildcard() && !strings.Contains(string(p), "\x00") {
			return nil, fmt.Errorf("%s cannot encode a value that has wildcards", modifier)
		}
		var made []pattern
		switch modifier {
		case "windash":
			made, err = s.dashPermutations(p)
		case "base64":
			made = []pattern{pattern(base64.StdEncoding.EncodeToString([]byte(p)))}
		case "base64offset":
			made = base64Offsets([]byte(p))
		default:
			made = []pattern{encodeUTF16(modifier, string(p))}
		}
		for i := 0; i < len(made) && err == nil; i++ {
			err = s.spend(1, len(made[i]))
		}
		if err != nil {
			return nil, err
		}
		out = append(out, made...)
	}
	return out, nil
}

func encodeUTF16(modifier, text string) pattern {
	if modifier == "utf16" {
		text = "\ufeff" + text
	}
	encoded := wintype.EncodeUTF16(text)
	if modifier == "utf16be" {
		for unit := range slices.Chunk(encoded, 2) {
			slices.Reverse(unit)
		}
	}
	return pattern(encoded)
}

// base64Offsets gives the encoding of value at each of its three alignments, without the characters
// at either end that also depend on its neighbours.
func base64Offsets(value []byte) (variants []pattern) {
	for shift := range 3 {
		encoded := base64.StdEncoding.EncodeToString(append(make([]byte, shift), value...))
		if start, end := (8*shift+5)/6, 8*(shift+len(value))/6; start < end {
			variants = append(variants, pattern(encoded[start:end]))
		}
	}
	return variants
}

func (s *search) dashPermutations(p pattern) ([]pattern, error) {
	pieces := strings.Split(string(folding{dashes: true}.pattern(p)), "-")
	variants := []pattern{pattern(pieces[0])}
	for _, piece := range pieces[1:] {
		if err := s.spend(len(variants), len(variants)*len(dashes)*len(p)); err != nil {
			return nil, err
		}
		var longer []pattern
		for _, variant := range variants {
			for _, dash := range dashes {
				longer = append(longer, variant+pattern(dash+piece))
			}
		}
		variants = longer
	}
	return variants, nil
}
