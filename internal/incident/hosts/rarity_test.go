package hosts

import (
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

func TestRareHashesAreInTheOrderOfTheirFiles(t *testing.T) {
	s, m := stock{map[stockKey]*stocked{}, map[string]map[*machine]bool{}}, &machine{Host: &casefile.Host{}}
	s.add(m, "s", activity.Item{Kind: activity.Hash, Name: "sha1:00", Value: "z.exe"})
	s.add(m, "s", activity.Item{Kind: activity.Hash, Name: "sha1:ff", Value: "a.exe"})
	if rare := s.count([]*machine{m}, Intrusion{}); rare[0].Value != "a.exe" {
		t.Errorf("the order is %+v", rare)
	}
}
