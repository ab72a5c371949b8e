package indicator

import (
	"iter"

	"github.com/daubert-dfir/daubert/internal/base/dfa"
)

var (
	urlInText     = dfa.MustCompile(`(?i)\b(?:https?|ftp)://[^\s"'<>()|;,]+`)
	addressInText = dfa.MustCompile(`(?:^|[^\w.])((?:\d{1,3}\.){3}\d{1,3})(?:$|[^\w.])`)
	fileInText    = dfa.MustCompile(`(?i)\b[a-z]:\\[^\s"'<>|;*?]+\.(?:exe|dll|ps1|bat|cmd|vbs|js|hta|sys|scr|dmp|aspx?|jsp|php)\b`)
)

// A text gives at most this many values of each type.
const maxInText = 40

// InText finds the URLs, paths of code and IPv4 addresses in a command line or script.
func InText(text string) iter.Seq2[Type, string] {
	return func(yield func(Type, string) bool) {
		for _, sought := range []struct {
			sort Type
			form *dfa.Regexp
		}{{URL, urlInText}, {Path, fileInText}, {IP, addressInText}} {
			for _, match := range sought.form.FindAllStringSubmatch(text, maxInText) {
				if !yield(sought.sort, match[len(match)-1]) {
					return
				}
			}
		}
	}
}
