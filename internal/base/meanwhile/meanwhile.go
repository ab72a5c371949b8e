// Package meanwhile lets one piece of work go on beside another.
package meanwhile

import (
	"iter"
	"slices"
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

// lookAhead is small, since each result may be a whole host's.
const lookAhead = 2

// Ahead is InTurn, but does the next pieces of work while a result is awaited and used.
func Ahead[T any](works []func() (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var begun []func() (T, error)
		defer func() {
			for _, result := range begun {
				_, _ = result() // it may use what the caller is about to close
			}
		}()
		for i := range works {
			for next := i + len(begun); next < len(works) && len(begun) <= lookAhead; next++ {
				begun = append(begun, Do(works[next]))
			}
			result := begun[0]
			begun = slices.Delete(begun, 0, 1)
			if !yield(result()) {
				return
			}
		}
	}
}
