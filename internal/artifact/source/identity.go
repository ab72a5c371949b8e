package source

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

// Identity tells one machine from another of the same name. A name, a SID and a machine GUID are all
// copied with a disk image, but clones write different logs from their first start.
type Identity struct {
	// Names holds the machine's names in lower case and without a domain, the latest first.
	Names       []string `json:"names"`
	MachineGUID string   `json:"machine_guid,omitempty"`
	// Contents is a digest of the hashes of the recognised files.
	Contents string `json:"contents"`
	// Logs holds a few records of each busy event log, by the file's name.
	Logs map[string][]evtx.Landmark `json:"logs,omitempty"`

	// Logged, which a case sets, reports whether one of Logs has an event of this very time. Its file may no longer be at hand.
	Logged func(log string, at time.Time) bool `json:"-"`
}

// lacks reports whether a stored log spans the time of another's last record, and does not have it.
func (id *Identity) lacks(log string, others []evtx.Landmark) bool {
	own := id.Logs[log]
	if id.Logged == nil || len(own) == 0 || len(others) == 0 {
		return false
	}
	last := others[len(others)-1].Time
	return last.After(own[0].Time) && last.Before(own[len(own)-1].Time) && !id.Logged(log, last)
}

// busyLog gives the name of a log that a running machine always writes to, or "" for any other file.
func (c *candidate) busyLog() string {
	name := strings.ToLower(c.Path[strings.LastIndexByte(c.Path, '/')+1:])
	if c.names.Own && slices.Contains([]string{"security.evtx", "system.evtx", "microsoft-windows-sysmon%4operational.evtx"}, name) {
		return name
	}
	return ""
}

// withLog opens an event log. One that cannot be read tells nothing here, and says why when it is parsed.
func withLog(r evidence.Reader, use func(*evtx.Decoder, *evtx.File)) {
	defer func() { _ = recover() }() // as with a parser, damage must not end the run
	if log, err := evtx.Open(r, r.Size()); err == nil {
		use(evtx.NewDecoder(), log)
	}
}

// volume is a collection from one machine's disk. It has no logs to open if it is known only from a case.
type volume struct {
	*Collection
	logs map[string]*candidate
}

func (v *volume) identify(group []*candidate, names []string) {
	v.Identity, v.logs = &Identity{Names: names, Logs: map[string][]evtx.Landmark{}}, map[string]*candidate{}
	var hashes []string
	for _, file := range group {
		if file.parser == nil || file.err != nil || file.Deleted {
			continue
		}
		hashes = append(hashes, file.sha256)
		// Of several, as under Windows.old, the one in use has the shortest path.
		if name := file.busyLog(); name != "" && (v.logs[name] == nil || len(file.Path) < len(v.logs[name].Path)) {
			v.logs[name], v.Identity.Logs[name] = file, file.landmarks
		}
		if file.names.MachineGUID != "" && file.Newer == nil && strings.HasSuffix(strings.ToLower(file.Path), "/config/software") &&
			!strings.Contains(strings.ToLower(file.Path), "windows.old/") {
			v.Identity.MachineGUID = strings.ToLower(file.names.MachineGUID)
		}
	}
	slices.Sort(hashes)
	v.Identity.Contents = fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(hashes, ""))))
}

// compare says why two volumes are from one machine, or that they cannot be. With neither, the evidence does not tell.
func (v *volume) compare(opener *evidence.Opener, other *volume) (same string, different bool) {
	a, b := v.Identity, other.Identity
	switch {
	case a == nil || b == nil || len(a.Names) == 0 || len(b.Names) == 0:
		return "", false
	case !slices.Contains(a.Names, b.Names[0]) && !slices.Contains(b.Names, a.Names[0]):
		return "", true
	case a.MachineGUID != "" && b.MachineGUID != "" && a.MachineGUID != b.MachineGUID:
		return "", true
	case a.Contents == b.Contents:
		return "they hold the same files", false
	case a.MachineGUID != "" && a.MachineGUID == b.MachineGUID && a.Names[0] == b.Names[0] && len(a.Logs) > 0 && len(b.Logs) > 0:
		same = "they have one name and machine GUID, and their event logs do not conflict"
	}
	for _, pair := range [][2]*volume{{v, other}, {other, v}} {
		for name, file := range pair[0].logs {
			different = different || pair[1].Identity.lacks(name, file.landmarks)
			r, err := opener.Open(file.root.Base, file.Address)
			if err != nil {
				return "", false
			}
			withLog(r, func(d *evtx.Decoder, log *evtx.File) {
				shared, forked, _ := d.Retrace(log, pair[1].Identity.Logs[name])
				if different = different || forked; shared {
					same = "the event logs of one continue those of the other"
				}
			})
			_ = r.Close() // only read
		}
	}
	if different {
		return "", true
	}
	return same, false
}

// machine is the volumes that were collected from one host.
type machine struct {
	host    string
	volumes []*volume
	// named is set once host is settled, as it is for a machine that the case knows.
	named bool
}

// join adds a volume to the one machine that it is from, and reports that machine. A volume that fits
// several, as the image does from which they were cloned, is from none of them.
func (v *volume) join(opener *evidence.Opener, machines []*machine) (found *machine) {
	var note string
	for _, m := range machines {
		var why string
		for _, member := range m.volumes {
			same, different := v.compare(opener, member)
			if different {
				why = ""
				break
			} else if same != "" && why == "" {
				why = fmt.Sprintf("%s %s: %s", sameMachine, member.Place(), same)
			}
		}
		if why != "" && found != nil {
			return nil
		} else if why != "" {
			found, note = m, why
		}
	}
	if found != nil {
		v.Notes, found.volumes = append(v.Notes, note), append(found.volumes, v)
	}
	return found
}
