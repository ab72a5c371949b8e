//go:build !linux

package examiner

// ShieldProcess has an effect on Linux alone.
func ShieldProcess() {}
