package terminal

import (
	"fmt"
	"slices"
	"strings"
)

// Few writes "a, b and c", or "a, b and 3 more".
func Few(names []string, limit int) string {
	if len(names) > limit {
		names = append(slices.Clone(names[:limit]), fmt.Sprintf("%d more", len(names)-limit))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}
