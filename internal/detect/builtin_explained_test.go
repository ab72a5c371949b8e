package detect_test

import (
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestEveryBuiltinRuleExplainsItself(t *testing.T) {
	current := map[string]bool{}
	for _, row := range corpus.Table(t, "reference", "attack-techniques.tsv") {
		current["attack."+strings.ToLower(row["id"])] = row["status"] == "" && row["revoked_by"] == ""
	}
	set := loadRules(t)
	if len(set.Rejected) > 0 {
		t.Fatalf("rejected: %+v", set.Rejected)
	}
	titles, names := map[string]bool{}, map[string]bool{}
	for _, rule := range set.Rules {
		if titles[rule.Title] {
			t.Errorf("two rules are called %q", rule.Title)
		}
		if rule.Name != "" && names[rule.Name] {
			t.Errorf("two rules have the name %s, so which one a correlation gets depends on where they are filed", rule.Name)
		}
		titles[rule.Title], names[rule.Name] = true, true
		if rule.Silent {
			continue // it only feeds a correlation, and is never shown
		}
		techniques := 0
		for _, tag := range rule.Tags {
			if strings.ContainsAny(tag, "0123456789") {
				if techniques++; !current[tag] {
					t.Errorf("%q: %s is no current ATT&CK technique", rule.Title, tag)
				}
			}
		}
		relaysAnotherTool := strings.HasPrefix(rule.Title, "Hayabusa reported") // its alerts may be of any technique
		if rule.Description == "" || len(rule.FalsePositives) == 0 || rule.NextStep == "" || techniques == 0 && !relaysAnotherTool {
			t.Errorf("%q lacks an explanation, a technique, benign causes or a next step", rule.Title)
		}
	}
}
