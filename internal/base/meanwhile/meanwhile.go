// Package meanwhile lets one piece of work go on beside another.
package meanwhile

import "sync"

// Do starts work on a goroutine of its own. The result waits for it to end, and may be called again.
func Do[T any](work func() (T, error)) (result func() (T, error)) {
	result = sync.OnceValues(work)
	go func() { _, _ = result() }()
	return result
}
