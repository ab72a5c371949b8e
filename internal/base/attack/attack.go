// Package attack tells which tactics an ATT&CK technique serves.
package attack

import "strings"

// Current gives the id that ATT&CK now uses for a technique.
func Current(id string) string {
	id = strings.ToUpper(id)
	for pair := range strings.FieldsSeq(revoked) {
		if successor, found := strings.CutPrefix(pair, id+">"); found {
			return successor
		}
	}
	return id
}

// Tactics gives a technique's tactics, under its present or a withdrawn id. An unknown one has none.
func Tactics(id string) (tactics []string) {
	parent, _, _ := strings.Cut(Current(id), ".")
	for _, column := range matrix {
		if len(parent) == len("T0000") && strings.Contains(column.techniques, parent) {
			tactics = append(tactics, column.tactic)
		}
	}
	return tactics
}
