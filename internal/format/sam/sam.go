// Package sam decodes the accounts and groups of the Security Account Manager. It never reads password hashes.
package sam

import (
	"cmp"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/cursor"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// Account is a local user.
type Account struct {
	Name, FullName, Comment string
	// RID is the identity that a logon receives. It is normally the name of the account's key.
	RID                                         uint32
	LastLogon, PasswordSet, Expires, LastFailed time.Time
	Flags, FailedLogons, Logons                 int
}

// Bits of Account.Flags.
const (
	Disabled             = 0x001
	PasswordNotRequired  = 0x004
	PasswordNeverExpires = 0x200
	LockedOut            = 0x400
)

// Group is a local group.
type Group struct {
	RID           uint32
	Name, Comment string
	Members       []string // security identifiers
}

// table reads values that start with the offset, length and count of each of their parts.
type table struct {
	b          []byte
	start, end int
	err        error
}

func (t *table) part(index int) []byte {
	entry := cursor.At(t.b, t.start+12*index)
	c := cursor.At(t.b, t.end+int(entry.Uint32()))
	part := c.Bytes(int(entry.Uint32()))
	t.err = cmp.Or(t.err, entry.Err(), c.Err())
	return part
}

func (t *table) text(index int) string { return wintype.UTF16(t.part(index)) }

// ParseAccount decodes a user's F and V values.
func ParseAccount(f, v []byte) (Account, error) {
	c, parts := cursor.At(f, 8), table{b: v, end: 0xcc}
	when := func() time.Time {
		if ticks := c.Uint64(); ticks < 1<<63-1 { // the largest means never
			return wintype.Filetime(ticks)
		}
		return time.Time{}
	}
	a := Account{Name: parts.text(1), FullName: parts.text(2), Comment: parts.text(3), LastLogon: when()}
	c.Bytes(8)
	a.PasswordSet, a.Expires, a.LastFailed = when(), when(), when()
	a.RID = c.Uint32()
	c.Bytes(4)
	a.Flags = int(c.Uint32())
	c.Bytes(4)
	a.FailedLogons, a.Logons = c.Uint16(), c.Uint16()
	return a, cmp.Or(c.Err(), parts.err)
}

// ParseGroup decodes an alias's C value.
func ParseGroup(b []byte) (Group, error) {
	parts := table{b: b, start: 4, end: 0x34}
	g := Group{RID: cursor.At(b, 0).Uint32(), Name: parts.text(1), Comment: parts.text(2)}
	for members := parts.part(3); wintype.SIDSize(members) > 0; members = members[wintype.SIDSize(members):] {
		g.Members = append(g.Members, wintype.SID(members))
	}
	return g, parts.err
}

// DomainSID gives the security identifier in a domain's V value, or "".
func DomainSID(v []byte) string {
	parts := table{b: v, end: 0x30}
	return wintype.SID(parts.part(1))
}
