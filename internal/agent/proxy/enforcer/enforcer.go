// Package enforcer holds a cgroup of its own making to an egress allow-list, with eBPF, and reports each attempt.
package enforcer

//go:generate clang -O2 -g -Wall -Werror -target bpfel -fdebug-compilation-dir=. -idirafter /usr/include/x86_64-linux-gnu -idirafter /usr/include/aarch64-linux-gnu -c egress.c -o egress.o
//go:generate llvm-strip -g egress.o

import (
	"errors"
	"net/netip"
)

// ErrUnavailable means that this machine or this user cannot have the enforcer.
var ErrUnavailable = errors.New("the network enforcer is unavailable")

// Rule is a range of addresses that may be reached. Protocol is tcp or udp, and Port 0 is any.
type Rule struct {
	Protocol string
	To       netip.Prefix
	Port     uint16
}

// Event is one attempt to connect or send, with the kernel's answer. A socket of another protocol has no Target.
type Event struct {
	Protocol string `json:"protocol"`
	Target   string `json:"target,omitempty"`
	Allowed  bool   `json:"allowed"`
}

// Lost is the Protocol of the event that stands for attempts which were refused because they came too fast to record.
const Lost = "unrecorded"

// Probe makes a cgroup, attaches the programs to it, and removes it.
func Probe() error {
	group, err := NewGroup(false)
	if err != nil {
		return err
	}
	defer group.Close()
	return group.Enforce(nil, func(Event) {})
}
