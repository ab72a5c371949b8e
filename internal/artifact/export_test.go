package artifact

import (
	"cmp"
	"strconv"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
)

// Declaration is one mapping of one kind, with the fields that route a record to it.
type Declaration struct {
	Kind   *Kind
	Header map[string]string
	event.Mapping
}

// Declarations lists every kind's mappings, and each of a Windows event's ids apart.
func Declarations() (all []Declaration) {
	for _, name := range KindsWhere(func(k *Kind) bool { return k != Event }) {
		for _, m := range KindNamed(name).Shows {
			all = append(all, Declaration{KindNamed(name), nil, m})
		}
	}
	for _, w := range windowsEvents {
		for _, id := range w.ids {
			header := map[string]string{
				"Provider_Name": w.provider.name, ChannelField: cmp.Or(w.provider.channel, "Its/Own"), EventIDField: strconv.Itoa(id),
			}
			all = append(all, Declaration{Event, header, w.Mapping})
		}
	}
	return all
}
