// Package attack knows ATT&CK's tactics, which of them a technique serves, and how rules are tagged with both.
package attack

import (
	"regexp"
	"strings"
)

// DefenseEvasion is what older rules call the stage that is now stealth and defense-impairment.
const DefenseEvasion = "defense-evasion"

// Order lists the tactics in the order of an intrusion.
var Order = func() (tactics []string) {
	for _, column := range matrix {
		tactics = append(tactics, column.tactic)
	}
	return tactics
}()

// IsTechnique reports whether id has the form of a technique's or sub-technique's id.
var IsTechnique = regexp.MustCompile(`^T\d{4}(\.\d{3})?$`).MatchString

// TaggedTechnique gives the id in a Sigma tag such as attack.t1003.001, or "".
func TaggedTechnique(tag string) string {
	if id := strings.ToUpper(strings.TrimPrefix(tag, "attack.")); IsTechnique(id) {
		return id
	}
	return ""
}

// TaggedTactic gives the tactic in a Sigma tag such as attack.credential_access, or "".
func TaggedTactic(tag string) string {
	name, isAttack := strings.CutPrefix(strings.ToLower(tag), "attack.")
	if !isAttack || strings.ContainsAny(name, "0123456789") {
		return ""
	}
	return strings.ReplaceAll(name, "_", "-")
}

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

// Shown gives the tactics that a technique shows when no rule says what it was used for.
func Shown(id string) []string {
	switch parent, _, _ := strings.Cut(id, "."); parent {
	case "T1078", "T1112": // a valid account or a changed registry may serve nearly anything
		return nil
	case "T1133": // coming in through a remote service leaves nothing behind
		return []string{"initial-access"}
	case "T1574": // a hijacked program runs again, though the matrix no longer lists that
		return []string{"persistence"}
	}
	return Tactics(id)
}
