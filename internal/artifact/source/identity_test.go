package source

import (
	"testing"

	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

func TestAMachineGUIDJoinsOrPartsCollectionsWhoseLogsDoNotOverlap(t *testing.T) {
	of := func(guid, contents string, logged bool) *volume {
		id := &Identity{Names: []string{"ws01"}, MachineGUID: guid, Contents: contents}
		if logged {
			id.Logs = map[string][]evtx.Landmark{"system.evtx": nil}
		}
		return &volume{Collection: &Collection{Identity: id}}
	}
	for name, test := range map[string]struct {
		a, b            *volume
		same, different bool
	}{
		"one GUID":                             {of("1", "a", true), of("1", "b", true), true, false},
		"one GUID, and no logs to tell clones": {of("1", "a", false), of("1", "b", true), false, false},
		"two GUIDs":                            {of("1", "a", true), of("2", "b", true), false, true},
		"only a name":                          {of("", "a", true), of("", "b", true), false, false},
	} {
		if why, different := test.a.compare(nil, test.b); (why != "") != test.same || different != test.different {
			t.Errorf("%s: same because %q, different: %v", name, why, different)
		}
	}
}
