// Package lastlog reads Linux's table of each account's last logon, in which an account's number is its place.
package lastlog

import (
	"bytes"
	"encoding/binary"
	"strings"
	"time"
)

// Entry is one account's last logon.
type Entry struct {
	Time           time.Time
	Terminal, Host string
}

const terminalSize, hostSize = 32, 256

// Sizes lists the lengths of an entry: with a time of 32 bits, as on x86, and of 64.
var Sizes = []int64{4 + terminalSize + hostSize, 8 + terminalSize + hostSize}

// Decode reads an entry of one of the Sizes. An account that never logged on has a sound one with no time.
func Decode(raw []byte) (e Entry, sound bool) {
	var stamp [8]byte
	texts := raw[copy(stamp[:], raw[:len(raw)-terminalSize-hostSize]):]
	seconds := binary.LittleEndian.Uint64(stamp[:])
	if seconds == 0 {
		return e, len(bytes.Trim(texts, "\x00")) == 0
	}
	e = Entry{time.Unix(int64(seconds), 0).UTC(), text(texts[:terminalSize]), text(texts[terminalSize:])}
	unprintable := strings.ContainsFunc(e.Terminal+e.Host, func(r rune) bool { return r < ' ' || r > '~' })
	return e, seconds < 1<<32 && e.Terminal != "" && !unprintable
}

func text(raw []byte) string {
	raw, _, _ = bytes.Cut(raw, []byte{0})
	return string(raw)
}
