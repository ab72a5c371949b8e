package linking

import "testing"

func TestCommandsAreTheSameWhateverTheirQuotesSpacesAndCase(t *testing.T) {
	for _, test := range []struct {
		a, b string
		same bool
	}{
		{`"C:\Tools\Ä.exe"  -x 1`, `c:\tools\ä.exe -X "1" `, true},
		{"net user eve", "net user eva", false},
		{"net user", "net user eve", false},
		{"net user eve", "net user", false},
		{"id \xff-u", "id -u", true},
		{"", "id", false},
	} {
		if SameCommand(test.a, test.b) != test.same {
			t.Errorf("%q and %q: want %v", test.a, test.b, test.same)
		}
	}
}
