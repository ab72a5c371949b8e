package examiner

import "golang.org/x/sys/unix"

// ShieldProcess keeps other processes of this account from reading an unlocked key out of this one, and it
// out of core dumps. A shielded process cannot start the sandbox without root.
func ShieldProcess() { _ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }
