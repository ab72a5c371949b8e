package codepage

import "testing"

func TestAPageIsKnownByItsNumberOrName(t *testing.T) {
	for _, test := range [][3]string{
		{"932", "\x8eR\x93c", "山田"}, {"Shift_JIS", "\x94\\\x93c", "能田"}, {"CP1251", "\xcf\xf0\xe8", "При"},
		{"windows-1251", "\xcf", "П"}, {"cp866", "\x8f", "П"}, {"latin1", "J\xf6rg", "Jörg"}, {"utf-8", "Jörg", "Jörg"},
	} {
		if page, err := Parse(test[0]); err != nil || page.Decode([]byte(test[1])) != test[2] {
			t.Errorf("%s reads %q, %v", test[0], page.Decode([]byte(test[1])), err)
		}
	}
	for _, name := range []string{"", "0", "1200", "utf-16", "klingon"} {
		if page, err := Parse(name); err == nil {
			t.Errorf("%q is taken for %d", name, page)
		}
	}
}
