// Package utmp reads Linux's logon records: utmp, wtmp and btmp.
package utmp

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"net/netip"
	"strings"
	"time"
)

// Type is what an entry records.
type Type uint16

// The types that callers tell apart.
const (
	Empty        Type = 0
	LoginProcess Type = 6
	UserProcess  Type = 7
)

var typeNames = []string{
	"empty", "run_level", "boot", "new_time", "old_time", "init_process", "login_process", "user_process", "dead_process", "accounting",
}

// Known reports whether Linux has such a type.
func (t Type) Known() bool { return int(t) < len(typeNames) }

func (t Type) String() string {
	if !t.Known() {
		return "unknown"
	}
	return typeNames[t]
}

// Entry is one record.
type Entry struct {
	Type                     Type
	PID                      int32
	Terminal, ID, User, Host string
	Time                     time.Time
	Address                  netip.Addr
}

// Layout is the form of the records, which depends on the processor.
type Layout struct {
	Size  int
	order binary.ByteOrder
}

// x86 keeps 32-bit times even in its 64-bit form; ARM64 and s390x do not.
var layouts = []Layout{{384, binary.LittleEndian}, {400, binary.LittleEndian}, {400, binary.BigEndian}, {384, binary.BigEndian}}

// Detect gives the layout that explains most of the records in head, how many of them are sound
// and not empty, and how many are unsound.
func Detect(head []byte) (best Layout, sound, unsound int) {
	for i, layout := range layouts {
		good, bad := 0, 0
		for rest := head; len(rest) >= layout.Size; rest = rest[layout.Size:] {
			if entry, ok := layout.Decode(rest); !ok {
				bad++
			} else if entry.Type != Empty {
				good++
			}
		}
		better := good > sound || good == sound && good > 0 && bad < unsound
		if i == 0 || better {
			best, sound, unsound = layout, good, bad
		}
	}
	return best, sound, unsound
}

// Decode reads the record that starts b, and reports whether a system could have written it.
func (l Layout) Decode(b []byte) (entry Entry, sound bool) {
	entry = Entry{
		Type: Type(l.order.Uint16(b)), PID: int32(l.order.Uint32(b[4:])),
		Terminal: text(b[8:40]), ID: text(b[40:44]), User: text(b[44:76]), Host: text(b[76:332]),
	}
	seconds, micro, address := uint64(l.order.Uint32(b[340:])), uint64(l.order.Uint32(b[344:])), b[348:364]
	if l.Size == 400 {
		seconds, micro, address = l.order.Uint64(b[344:]), l.order.Uint64(b[352:]), b[360:376]
	}
	badTime := seconds >= 1<<33 || micro >= 1_000_000
	if badTime || !entry.Type.Known() || entry.PID < 0 || strings.ContainsFunc(entry.Terminal, unprintable) {
		return entry, false
	}
	if seconds != 0 {
		entry.Time = time.Unix(int64(seconds), int64(micro)*1000).UTC()
	}
	// Nothing marks the family, so only the host's text tells 2001:db8:: from 32.1.13.184.
	written, _ := netip.ParseAddr(entry.Host)
	if [12]byte(address[4:]) != [12]byte{} || written == netip.AddrFrom16([16]byte(address)) && !written.IsUnspecified() {
		entry.Address = netip.AddrFrom16([16]byte(address)).Unmap()
	} else if [4]byte(address) != [4]byte{} {
		entry.Address = netip.AddrFrom4([4]byte(address))
	}
	// A type with nothing beside it is a stray number, not a record.
	return entry, entry.Type == Empty || cmp.Or(entry.Terminal, entry.User, entry.ID) != "" || seconds != 0
}

func unprintable(r rune) bool { return r < ' ' || r > '~' }

func text(b []byte) string {
	b, _, _ = bytes.Cut(b, []byte{0})
	return strings.ToValidUTF8(string(b), "\ufffd")
}
