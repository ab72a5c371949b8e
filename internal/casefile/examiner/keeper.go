package examiner

import (
	"errors"
	"sync"
	"time"
)

// UnlockedFor is how long a Keeper holds a key. Using the key does not prolong it.
const UnlockedFor = 5 * time.Minute

// ErrLocked means that the key was never unlocked, or has been locked again.
var ErrLocked = errors.New("the examiner's key is locked; give the passphrase")

// Keeper holds an unlocked key for a short time, so that a run of reviews takes one passphrase. Its zero value is locked.
type Keeper struct {
	mutex sync.Mutex
	key   *Key
	until time.Time
}

// Unlock opens the user's key, and keeps it for UnlockedFor.
func (k *Keeper) Unlock(passphrase string) (*Key, error) {
	key, err := Unlock(passphrase)
	if err != nil {
		return nil, err
	}
	k.mutex.Lock()
	defer k.mutex.Unlock()
	// By the wall clock, since the other one stands still while a laptop sleeps.
	k.key, k.until = key, time.Now().Round(0).Add(UnlockedFor)
	time.AfterFunc(UnlockedFor, func() { k.forget(key) })
	return key, nil
}

// Key gives the key and the time at which it locks, or ErrLocked.
func (k *Keeper) Key() (key *Key, until time.Time, err error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.key == nil || !time.Now().Before(k.until) {
		return nil, time.Time{}, ErrLocked
	}
	return k.key, k.until, nil
}

// Lock forgets the key now.
func (k *Keeper) Lock() {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.key = nil
}

func (k *Keeper) forget(key *Key) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.key == key {
		k.key = nil
	}
}
