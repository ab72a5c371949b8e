package detect

import (
	"cmp"
	"slices"
	"sync"

	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

// RuleAuthor is the author of the built-in rules.
const RuleAuthor = "Daubert"

// Describe gives a rule as a finding keeps it.
func Describe(rule *sigma.Rule) finding.Rule {
	kept := finding.Rule{
		ID: rule.ID, Title: rule.Title, Level: rule.Level, Author: rule.Author, Tags: rule.Tags,
		FalsePositives: rule.FalsePositives, NextStep: rule.NextStep,
	}
	// Other tools may use the key for something else.
	if role := finding.Role(rule.Role); slices.Contains([]finding.Role{finding.Anchor, finding.Unusual, finding.Administration}, role) {
		kept.Role = role
	} else if rule.Builtin {
		kept.Role = finding.Unusual
	}
	return kept
}

// RoleOf gives a kept rule's role. The first release stored none, so its built-in rules take those that they have now.
func RoleOf(rule finding.Rule) finding.Role {
	if rule.Role != "" || rule.Author != RuleAuthor {
		return rule.Role
	}
	return cmp.Or(builtinRoles()[rule.ID], finding.Unusual)
}

var builtinRoles = sync.OnceValue(func() map[string]finding.Role {
	set, err := Load([]sigma.Origin{Builtin})
	if err != nil {
		panic(err) // they are in the program, and a test loads them
	}
	roles := map[string]finding.Role{}
	for _, rule := range set.Rules {
		roles[rule.ID] = Describe(rule).Role
	}
	return roles
})
