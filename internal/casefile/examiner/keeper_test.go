package examiner_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
)

func TestAKeptKeyLocksAgain(t *testing.T) {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	if _, err := examiner.Create("Examiner", "correct horse"); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		var keeper examiner.Keeper
		want := func(when string, wanted error) {
			if _, _, err := keeper.Key(); !errors.Is(err, wanted) {
				t.Errorf("%s: %v", when, err)
			}
		}
		_, _ = keeper.Unlock("a wrong one")
		want("after a wrong passphrase", examiner.ErrLocked)
		_, _ = keeper.Unlock("correct horse")
		time.Sleep(examiner.UnlockedFor - time.Second)
		want("within its time", nil)
		time.Sleep(time.Second)
		want("after its time, though it was used", examiner.ErrLocked)
		_, _ = keeper.Unlock("correct horse")
		keeper.Lock()
		want("once locked", examiner.ErrLocked)
	})
}
