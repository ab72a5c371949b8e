package artifact

import (
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// IsNumbered reports whether r is an event that has its log's number. A copy keeps that number wherever it goes.
func IsNumbered(r *record.Record) bool {
	return r.Kind == Event.Name && r.View().Find("eventrecordid") >= 0
}

// Identity is equal for a record and its copies, and otherwise differs. An event is known by its host, time, number and log.
// What the journal can hold too is known by its host, second and content.
// Any other record is a copy if it has the same fields at the same place in a file of the same path.
// Stored matches and the keys of findings hold these values, so they must not change.
func Identity(r *record.Record) uint64 {
	view := r.View()
	text := append(make([]byte, 0, 160), r.Host...)
	if IsNumbered(r) {
		text = record.AppendTime(text, r.Time.Truncate(time.Second)) // other tools keep fewer digits of a second
		text = view.Append(text, view.Find("eventrecordid"), 0)
		if channel := view.Find("channel"); channel >= 0 {
			text = view.Append(text, channel, 0)
		}
	} else if message := journalled(r); message != "" {
		text = append(record.AppendTime(text, r.Time.Truncate(time.Second)), message...)
	} else {
		text = fmt.Appendf(text, "\x00%s\x00%s\x00%s\x00", r.Kind, strings.ToLower(r.Source.Path), r.Place())
		text = record.AppendTime(text, r.Time)
		for i := range view.Len() {
			if IsScriptField(view.Name(i)) {
				continue
			}
			for _, item := range record.Items(view, i) {
				text = append(append(text, 0), item...)
			}
		}
	}
	digest := fnv.New64a()
	digest.Write(text)
	return digest.Sum64()
}

// Wording is equal for a log's entries that say the same of the same moment, in whatever file and at whatever place they lie.
func Wording(r *record.Record) uint64 {
	digest, view := fnv.New64a(), r.View()
	digest.Write([]byte(r.Host + "\x00" + r.Kind + "\x00"))
	// The journal has its own stamps and further fields. The year is left out, since a copy may be given another.
	if message := journalled(r); message != "" {
		digest.Write([]byte(r.Time.Format(time.Stamp) + message))
		return digest.Sum64()
	}
	// A copy may be given another year or zone than its original, so the line's own stamp stands for its time.
	if r.Get("stamp") == "" {
		digest.Write(record.AppendTime(nil, r.Time))
	}
	for i := range view.Len() {
		if name := view.Name(i); name != "time_assumed" && name != "line" {
			digest.Write([]byte("\x00" + strings.Join(record.Items(view, i), "\x00")))
		}
	}
	return digest.Sum64()
}

// Occasion is all that an event shares with a copy in an export that has lost its number: its host, its id and its second.
type Occasion struct {
	Key      uint64 // zero for a record that is no event
	Numbered bool
}

// OccasionOf gives a record's Occasion.
func OccasionOf(r *record.Record) Occasion {
	if r.Kind != Event.Name {
		return Occasion{}
	}
	digest := fnv.New64a()
	digest.Write(strconv.AppendInt([]byte(r.Host+"\x00"+r.Get("EventID")+"\x00"), r.Time.Unix(), 10))
	return Occasion{digest.Sum64(), IsNumbered(r)}
}

// WithoutUnnumberedCopies lets each of some distinct numbered events stand for one unnumbered event of its Occasion in each file.
// Any further ones stay: the export may have what the log has lost.
func WithoutUnnumberedCopies[T any](events []T, of func(T) (occasion Occasion, file string)) []T {
	type inFile struct {
		key  uint64
		file string
	}
	numbered, met := map[uint64]int{}, map[inFile]int{}
	for _, e := range events {
		if occasion, _ := of(e); occasion.Numbered {
			numbered[occasion.Key]++
		}
	}
	return slice.Filter(events, func(e T) bool {
		occasion, file := of(e)
		if occasion.Numbered || numbered[occasion.Key] == 0 {
			return true
		}
		met[inFile{occasion.Key, file}]++
		return met[inFile{occasion.Key, file}] > numbered[occasion.Key]
	})
}
