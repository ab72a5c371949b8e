package finding

import (
	"slices"
	"strings"
	"testing"
)

func TestParseKeepsWhatWasMeant(t *testing.T) {
	s, ignored, err := Parse(strings.NewReader("\ufeff" + `{"title":" x ","severity":"HIGH","techniques":["attack.t1003"],"sumary":"",
		"claims":[{"says":"Recorded","verdict":"confirmed","fields":{"a":7045.0,"b":133908455300649391,"c":["1.0",true]}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	c := s.Claims[0]
	got := slices.Concat([]string{s.Title, s.Severity, s.Techniques[0], string(c.Says), string(c.Verdict), ignored}, c.Fields["a"],
		c.Fields["b"], c.Fields["c"])
	want := []string{"x", "high", "T1003", "recorded", "", `"sumary"`, "7045", "133908455300649391", "1.0", "true"}
	if !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for input, cause := range map[string]string{
		"":                               "empty",
		"[]":                             "one object",
		"{}":                             "neither a title nor claims",
		`{"title":"C:\Windows"}`:         `a backslash is written \\`,
		`{"title":"x","severity":"bad"}`: "not one of",
		`{"claims":"all"}`:               "claims cannot be a JSON string",
		strings.Repeat(" ", MaxSize+1):   "limit",
	} {
		if _, _, err := Parse(strings.NewReader(input)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q: %v, want %q", input, err, cause)
		}
	}
}
