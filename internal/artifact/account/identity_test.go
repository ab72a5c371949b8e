package account

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/daubert-dfir/daubert/internal/testkit/property"
)

// spelled gives an account as some record might: in any letter case, and with or without its SID.
func spelled(t *rapid.T, a Account) Account {
	if rapid.Bool().Draw(t, "capitals") {
		a.Name, a.Domain = strings.ToUpper(a.Name), strings.ToLower(a.Domain)
	}
	if rapid.Bool().Draw(t, "only named") {
		return Parse(a.String())
	}
	return a
}

// people draws accounts of a host, a domain and Entra, some of which bear one name.
func people(t *rapid.T) (all []Account) {
	prefixes := map[string]string{"WS01": "S-1-5-21-1-2-3-", "CORP": "S-1-5-21-4-5-6-", "AzureAD": "S-1-12-1-7-8-"}
	for _, domain := range []string{"WS01", "CORP", "AzureAD"} {
		name := rapid.SampledFrom([]string{"kim", "Administrateur", "Администратор", "José", "system"})
		for i, name := range rapid.SliceOfNDistinct(name, 1, 3, rapid.ID).Draw(t, "names") {
			all = append(all, Account{name, domain, fmt.Sprint(prefixes[domain], 1000+i)})
		}
	}
	return all
}

func TestAPersonIsOneAccountHoweverSpelled(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		all := people(t)
		var d Directory
		for _, a := range rapid.Permutation(all).Draw(t, "order") {
			d.Learn(spelled(t, a))
			d.Learn(a)
		}
		one, other := rapid.SampledFrom(all).Draw(t, "one"), rapid.SampledFrom(all).Draw(t, "other")
		a, b := spelled(t, one), spelled(t, other)
		if same := one == other; a.Same(b) != same || b.Same(a) != same || a.Conflicts(b) == same {
			t.Fatalf("%+v and %+v: same is %v", a, b, a.Same(b))
		}
		if !a.IsPerson() || a.IsWindowsOwn() || a.IsSystem() || d.Resolve(a).SID != one.SID {
			t.Fatalf("%+v is no person, or resolves to %+v", a, d.Resolve(a))
		}
	})
}

func TestABareNameResolvesOnlyIfOneAccountBearsIt(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		all, bearers := people(t), map[string]int{}
		var d Directory
		for _, a := range all {
			d.Learn(a)
			bearers[a.Name]++
		}
		for _, a := range all {
			if got := d.Resolve(Parse(a.Name)); bearers[a.Name] == 1 && got != a || bearers[a.Name] > 1 && got.SID != "" {
				t.Fatalf("%d bear the name %s, which resolves to %+v", bearers[a.Name], a.Name, got)
			}
		}
	})
}

func TestWindowsOwnAccountsAreTheSameInEveryLanguage(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		sids := rapid.SampledFrom([]string{System, LocalService, NetworkService, "S-1-5-7"})
		translated := func(sid string) Account {
			return Account{rapid.SampledFrom(names[sid]).Draw(t, "name"), rapid.SampledFrom(authorities).Draw(t, "domain"), sid}
		}
		sid, otherSID := sids.Draw(t, "one"), sids.Draw(t, "other")
		a, b := spelled(t, translated(sid)), spelled(t, translated(otherSID))
		if a.Same(b) != (sid == otherSID) || a.IsPerson() || !a.IsWindowsOwn() || a.IsSystem() != (sid == System) {
			t.Fatalf("%+v beside %+v", a, b)
		}
		var d Directory
		learned := translated(sid)
		d.Learn(learned)
		if got := d.Resolve(a); got != learned {
			t.Fatalf("%+v resolves to %+v, want %+v", a, got, learned)
		}
	})
}
