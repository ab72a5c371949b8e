package artifact

import (
	"fmt"
	"hash/fnv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Likeness is Identity, and is also equal for any record and its copy in another collection of the host: the same
// fields at the same place in a file of the same path. The gate counts by Identity, which stored claims depend on.
func Likeness(r *record.Record) uint64 {
	view := r.View()
	if r.Kind == Event.Name && view.Find("eventrecordid") >= 0 {
		return Identity(r)
	}
	text := fmt.Appendf(nil, "%s\x00%s\x00%s\x00%s\x00", r.Host, r.Kind, strings.ToLower(r.Source.Path), r.Place())
	text = record.AppendTime(text, r.Time)
	for i := range view.Len() {
		for _, item := range record.Items(view, i) {
			text = append(append(text, 0), item...)
		}
	}
	digest := fnv.New64a()
	digest.Write(text)
	return digest.Sum64()
}
