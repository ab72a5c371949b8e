package account

import (
	"strings"
	"testing"
)

func TestWellKnownSID(t *testing.T) {
	for name, want := range map[string]string{
		`NT AUTHORITY\SYSTEM`: System, `NT-AUTORITÄT\SYSTEM`: System, `AUTORITE NT\Système`: System, `nt authority\система`: System,
		`SYSTEM`: System, `AUTORITE NT\SERVICE RÉSEAU`: NetworkService, `VORDEFINIERT\Administratoren`: "S-1-5-32-544",
		`CORP\Domänen-Admins`: "S-1-5-21-*-512", `administrateur@corp.example`: "S-1-5-21-*-500", `WS01\Гость`: "S-1-5-21-*-501",
		`CORP\system`: "", `system@corp.example`: "", `CORP\kim`: "", `Administrator2`: "", ``: "", `\`: "",
	} {
		if got := WellKnownSID(name); got != want {
			t.Errorf("WellKnownSID(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestEachNameHasOneSID(t *testing.T) {
	for sid, translations := range names {
		for _, name := range translations {
			if got := WellKnownSID(strings.ToUpper(name)); got != sid {
				t.Errorf("%s is listed under %s and resolves to %q", name, sid, got)
			}
		}
	}
}

func TestNamesOfARealSID(t *testing.T) {
	if got := Names("S-1-5-21-1004336348-1177238915-682003330-512"); len(got) == 0 || got[0] != "Domain Admins" {
		t.Errorf("RID 512 is called %q", got)
	}
	if got := Names("S-1-5-21-1004336348-1177238915-682003330-1512"); got != nil {
		t.Errorf("RID 1512 is called %q", got)
	}
}

func TestInEnglish(t *testing.T) {
	for name, want := range map[string]string{
		`NT-AUTORITÄT\Netzwerkdienst`: `NT AUTHORITY\NETWORK SERVICE`, `CORP\Sistema`: `CORP\Sistema`, `WS01\Gast`: `WS01\Gast`,
	} {
		if got := InEnglish(name); got != want {
			t.Errorf("InEnglish(%q) = %q, want %q", name, got, want)
		}
	}
}
