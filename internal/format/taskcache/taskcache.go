// Package taskcache decodes the Task Scheduler's own copy of its tasks, which it keeps in the registry.
package taskcache

import (
	"fmt"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/cursor"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// Action is one thing that a task does.
type Action struct {
	Type                                 string // exec, com_handler, send_email or show_message
	Program, Arguments, WorkingDirectory string
	Class, Data                          string // of a COM handler
}

const (
	execTag    = 0x6666
	comTag     = 0x7777
	emailTag   = 0x8888
	messageTag = 0x9999
)

// ParseActions decodes a task's Actions value.
// After an error it gives the actions before it.
func ParseActions(b []byte) (actions []Action, err error) {
	c := cursor.At(b, 0)
	text := func() string { return c.UTF16(int(c.Uint32())) }
	version := c.Uint16()
	if next := cursor.At(b, 2).Uint16(); next < execTag { // the first version names no principal
		text()
	}
	for c.Err() == nil && len(c.Rest()) > 0 {
		var action Action
		tag := c.Uint16()
		if tag == 0 {
			continue
		}
		text() // the action's id
		switch tag {
		case execTag:
			action = Action{Type: "exec", Program: text(), Arguments: text(), WorkingDirectory: text()}
			if version >= 3 && len(c.Rest()) >= 2 {
				c.Bytes(2) // flags
			}
		case comTag:
			action = Action{Type: "com_handler", Class: c.GUID(), Data: text()}
		case emailTag:
			action.Type = "send_email"
			for range 8 { // from, to, cc, bcc, reply to, server, subject and body
				text()
			}
			for _, each := range []int{1, 2} { // attachments, then headers
				for n := each * int(c.Uint32()); n > 0 && c.Err() == nil; n-- {
					text()
				}
			}
		case messageTag:
			action.Type = "show_message"
			text()
			text()
		default:
			return actions, fmt.Errorf("action %d has the unknown type 0x%04x", len(actions)+1, tag)
		}
		if c.Err() == nil {
			actions = append(actions, action)
		}
	}
	return actions, c.Err()
}

// History is a task's DynamicInfo value.
type History struct {
	Registered, LastRun, LastSuccess time.Time
	LastResult                       uint32
}

// ParseHistory decodes a DynamicInfo value. Before Windows 8 it has no LastSuccess.
func ParseHistory(b []byte) (History, error) {
	c := cursor.At(b, 4)
	h := History{Registered: wintype.Filetime(c.Uint64()), LastRun: wintype.Filetime(c.Uint64())}
	c.Bytes(4)
	h.LastResult = c.Uint32()
	if len(c.Rest()) >= 8 {
		h.LastSuccess = wintype.Filetime(c.Uint64())
	}
	return h, c.Err()
}
