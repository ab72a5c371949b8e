package injection

// Forget empties the memory of harmless values.
func Forget() { clear(harmless[:]) }
