// Package severity orders the levels that rules and findings share.
package severity

import "slices"

// Levels lists the levels, mildest first.
var Levels = []string{"informational", "low", "medium", "high", "critical"}

// Rank orders levels, from 0 for informational. It is -1 for a word that is no level.
func Rank(level string) int { return slices.Index(Levels, level) }
