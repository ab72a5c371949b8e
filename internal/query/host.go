package query

import "strings"

// ShortHost is the form in which hosts' names are compared: a computer's account has no domain and 15 characters, and case is ignored.
func ShortHost(name string) string {
	short, _, _ := strings.Cut(strings.ToLower(strings.TrimLeft(name, `\`)), ".")
	short = strings.TrimSuffix(short, "$")
	if letters := []rune(short); len(letters) > 15 {
		return string(letters[:15])
	}
	return short
}

// SameHost reports whether two names can be one host's.
func SameHost(a, b string) bool { return a != "" && ShortHost(a) == ShortHost(b) }
