// Package meanwhile lets one piece of work go on beside another.
package meanwhile

import (
	"iter"
	"sync"
)

// Do starts work on a goroutine of its own. The result waits for it to end, and may be called again.
func Do[T any](work func() (T, error)) (result func() (T, error)) {
	result = sync.OnceValues(work)
	go func() { _, _ = result() }()
	return result
}

// InTurn gives the result of each piece of work, and does none before it is asked for.
func InTurn[T any](works []func() (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, work := range works {
			if !yield(work()) {
				return
			}
		}
	}
}

// Ahead is InTurn, but does the next piece of work while a result is used.
func Ahead[T any](works []func() (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var next func() (T, error)
		for i, work := range works {
			if i > 0 {
				work = next
			}
			result, err := work()
			if i+1 < len(works) {
				next = Do(works[i+1])
			}
			if !yield(result, err) {
				if next != nil {
					_, _ = next() // it may use what the caller is about to close
				}
				return
			}
		}
	}
}
