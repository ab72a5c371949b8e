//go:build !linux

package enforcer

import "fmt"

var errNotLinux = fmt.Errorf("%w: it needs Linux", ErrUnavailable)

// Group cannot be made here.
type Group struct{ Name string }

// NewGroup fails.
func NewGroup(bool) (*Group, error) { return nil, errNotLinux }

// Holds fails.
func (*Group) Holds(int) error { return errNotLinux }

// Enforce fails.
func (*Group) Enforce([]Rule, func(Event)) error { return errNotLinux }

// Drain does nothing.
func (*Group) Drain() {}

// Close does nothing.
func (*Group) Close() {}
