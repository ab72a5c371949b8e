package artifact

import "testing"

func TestEvtxECmdsSecondEscapeIsUndoneOnce(t *testing.T) {
	for text, want := range map[string]string{
		"a 2&gt;&amp;1": "a 2>&1", "&lt;Arguments&gt;a &amp;amp; b": "<Arguments>a &amp; b",
		"<Arguments>a &amp; b": "<Arguments>a &amp; b", "echo &lt; & dir": "echo &lt; & dir",
	} {
		if got := evtxecmdUnescape(text); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestHayabusasWordsBecomeCodesAgain(t *testing.T) {
	for _, test := range [][4]string{
		{"5145", "AccessList", "DELETE DELETE_CHILD WRITE_ATTRIBUTES", "%%1537 %%4422 %%4424"},
		{"4625", "SubStatus", "WRONG PW", "0xc000006a"},
		{"4688", "MandatoryLabel", "MEDIUM_HIGH_INTEGRITY", "S-1-16-8448"},
		{"4688", "TokenElevationType", "LIMITED_TOKEN", "%%1938"},
		{"4688", "CommandLine", "echo LIMITED_TOKEN", "echo LIMITED_TOKEN"},
	} {
		if got := hayabusaValue(test[0], test[1], test[2]); got != test[3] {
			t.Errorf("%q gives %q", test, got)
		}
	}
}
