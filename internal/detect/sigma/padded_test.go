package sigma

import "testing"

func TestAPaddedValueMatchesWithAndWithoutItsBlanks(t *testing.T) {
	for selection, want := range map[string]bool{
		"Product: FarDesk": true, "Product|endswith: Desk": true, "Product|re: '^FarDesk$'": true, "Product|contains: 'Desk '": true,
		"Product: Far": false, "Product: ''": false,
	} {
		matcher := loadText(t, rule("r", "service: security", "s: {"+selection+"}, condition: s")).Compile().NewMatcher()
		for _, value := range []string{"FarDesk    ", " FarDesk \x00\x00", "FarDesk \r\n"} {
			if got := len(matcher.Match(EventKind, security("1", "Product="+value))) > 0; got != want {
				t.Errorf("%s on %q: %v", selection, value, got)
			}
		}
	}
}
