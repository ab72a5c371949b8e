package evidence

import "github.com/daubert-dfir/daubert/internal/evidence/disk"

// The limits that docs/reference/evidence.md states.
const (
	maxLayers         = 10
	maxMembers        = 5_000_000
	maxNested         = 10_000
	maxPathDepth      = 256
	maxExpansionRatio = 2000 // deflate's best is 1,032 to 1, so one layer of it always passes
	minExpansionLimit = 1 << 30
	maxSidecarSize    = 64 << 20
)

const unpackHint = "if it is genuine, unpack the outer layers by hand and give the result"

var errTooDeep = disk.Faultf(unpackHint, "containers are nested more than %d layers deep", maxLayers)

func expansionLimit(stored int64) int64 {
	return max(minExpansionLimit, min(stored, disk.MaxSize)*maxExpansionRatio)
}

func expansionFault(limit int64) error {
	return disk.Faultf(unpackHint, "it expands to more than %d bytes, the limit for a file of its size", limit)
}

// allowance is what one item on the examiner's disk, with everything nested in it, may expand to.
type allowance struct {
	limit, bytes        int64
	members, containers int
	err                 error
}

func (a *allowance) spend(bytes int64, members int) error {
	a.bytes, a.members, a.containers = a.bytes+bytes, a.members+members, a.containers+1
	switch {
	case a.bytes > a.limit:
		a.err = expansionFault(a.limit)
	case a.members > maxMembers:
		a.err = disk.Faultf(unpackHint, "it holds more than %d files", maxMembers)
	case a.containers > maxNested:
		a.err = disk.Faultf(unpackHint, "it holds more than %d nested containers", maxNested)
	}
	return a.err
}
