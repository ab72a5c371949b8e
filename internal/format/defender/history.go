// Package defender reads what Microsoft Defender keeps of its detections: the files of DetectionHistory, and the quarantine's Entries.
// It cannot read ResourceData, which holds the quarantined content.
package defender

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/cursor"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// Detection is one threat, and where it was found.
type Detection struct {
	ID, Threat string
	// Status is what has come of it, since StatusChanged.
	Status               string
	First, StatusChanged time.Time
	User, Process        string
	Resources            []Resource
}

// Resource is a file, command line, registry value or other thing that is part of a threat.
type Resource struct {
	Type, Location string
	// Time is when the engine met it.
	Time         time.Time
	SHA1, SHA256 string
	// Stored names the quarantined content's file in ResourceData.
	Stored string
}

// IsStopped reports whether Defender says that it stopped the threat.
func (d Detection) IsStopped() bool {
	return slices.Contains([]string{"cleaned", "quarantined", "removed", "blocked"}, d.Status)
}

// statuses are the ThreatStatusID of MSFT_MpThreatDetection.
var statuses = map[uint32]string{
	1: "detected", 2: "cleaned", 3: "quarantined", 4: "removed", 5: "allowed", 6: "blocked",
	102: "quarantine_failed", 103: "remove_failed", 104: "allow_failed", 105: "abandoned", 107: "block_failed",
}

// The types of value that are read.
const (
	typeNumber = 0x06
	typeTime   = 0x0a
	typeText   = 0x15
	typeGUID   = 0x1e
	typeBytes  = 0x28
)

var historyMagic = wintype.EncodeUTF16("Magic.Version:")

// IsHistory reports whether head starts a file of DetectionHistory.
func IsHistory(head []byte) bool {
	const magicAt = 0x30
	return len(head) > magicAt && bytes.HasPrefix(head[magicAt:], historyMagic)
}

// values reads a run of values that each have a size and a type, and no name. After the first error they are all empty.
type values struct {
	*cursor.Cursor
	err error
}

func (v *values) next() (kind uint32, data []byte) {
	if v.err != nil {
		return 0, nil
	}
	v.Bytes(-v.Offset() & 7)
	at, size, kind := v.Offset(), v.Uint32(), v.Uint32()
	data = v.Bytes(int(size))
	if v.err = v.Err(); v.err == nil && size == 0 && kind == 0 {
		v.err = fmt.Errorf("zeros stand in place of the value at offset %d", at)
	}
	return kind, data
}

func (v *values) skip(n uint32) {
	for ; n > 0 && v.err == nil; n-- {
		v.next()
	}
}

func (v *values) take(want uint32) *cursor.Cursor {
	kind, data := v.next()
	if v.err == nil && kind != want {
		v.err = fmt.Errorf("the value that ends at offset %d has type %#x, where %#x was expected", v.Offset(), kind, want)
	}
	if v.err != nil {
		data = nil
	}
	return cursor.At(data, 0)
}

func (v *values) number() uint32  { return v.take(typeNumber).Uint32() }
func (v *values) text() string    { return v.take(typeText).UTF16Z() }
func (v *values) time() time.Time { return wintype.Filetime(v.take(typeTime).Uint64()) }

// ReadHistory reads a file of DetectionHistory. A detection that comes with an error holds what could be read.
func ReadHistory(data []byte) (d Detection, err error) {
	if !IsHistory(data) {
		return d, errors.New("it does not start as Defender's record of a detection does")
	}
	v := &values{Cursor: cursor.At(data, 0)}
	v.skip(1) // the threat's number
	d.ID = v.take(typeGUID).GUID()
	v.skip(1)
	d.Threat = v.text()
	v.skip(5) // its severity, category and the like
	status := v.number()
	if d.Status = statuses[status]; d.Status == "" {
		d.Status = strconv.Itoa(int(status))
	}
	v.skip(v.number()) // the actions on offer
	for count := v.number(); count > 0 && v.err == nil; count-- {
		v.skip(1)
		r := Resource{Type: v.text(), Location: v.text()}
		v.skip(2)
		tracking := v.take(typeBytes).Rest()
		r.Time = wintype.Filetime(tracked(tracking, "StartTime").Uint64())
		r.SHA1, r.SHA256 = trackedText(tracking, "Sha1"), trackedText(tracking, "Sha256")
		if r.Location != "" {
			d.Resources = append(d.Resources, r)
		}
	}
	d.StatusChanged = v.time()
	v.skip(5)
	d.User = v.text()
	v.skip(1)
	if d.Process = v.text(); d.Process == "Unknown" {
		d.Process = ""
	}
	v.skip(3)
	d.First = v.time()
	return d, v.err
}

// tracked finds a value among a resource's by its name, since their types are not all known.
func tracked(tracking []byte, name string) *cursor.Cursor {
	const typeSize = 4
	_, value, _ := bytes.Cut(tracking, wintype.EncodeUTF16("ThreatTracking"+name+"\x00"))
	return cursor.At(value, typeSize)
}

func trackedText(tracking []byte, name string) string {
	c := tracked(tracking, name)
	return c.UTF16(int(c.Uint32()))
}
