package query

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/daubert-dfir/daubert/internal/testkit/property"
)

func TestFileNamesAreThoseOfTheirExpression(t *testing.T) {
	expression := regexp.MustCompile(`[^\s\\/"'<>|:;,=()]+\.(?:` + strings.Join(tellingExtensions, "|") + `)\b`)
	pieces := rapid.SampledFrom([]string{
		"a", "é", "_", "-", ".", ".exe", ".js", "e", "x", ".asp", ".7z", " ", `\`, `"`, "\n", "=", "\xff",
	})
	property.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 40).Draw(t, "pieces"), "")
		if got, want := fileNamesIn(text, 3), expression.FindAllString(text, 3); !slices.Equal(got, want) {
			t.Fatalf("%q gives %q, not %q", text, got, want)
		}
	})
}
