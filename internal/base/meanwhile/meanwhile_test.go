package meanwhile_test

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/daubert-dfir/daubert/internal/base/meanwhile"
)

func TestAheadKeepsTheOrderAndLeavesNothingRunning(t *testing.T) {
	var begun [9]chan struct{}
	var ended atomic.Int64
	var works []func() (int, error)
	for i := range begun {
		begun[i] = make(chan struct{})
		works = append(works, func() (int, error) {
			close(begun[i])
			defer ended.Add(1)
			return i, nil
		})
	}
	var got []int
	for i := range meanwhile.Ahead(works) {
		<-begun[i+1] // which would never come if the next were not under way
		got = append(got, i)
		if i == 2 {
			break
		}
	}
	if !slices.Equal(got, []int{0, 1, 2}) || ended.Load() != 5 {
		t.Errorf("got %v, after %d pieces of work; want 0 to 2, after 5", got, ended.Load())
	}
}
