package verify

import (
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/casefile"
)

var (
	// A name that the case does not know is told from a word by its form: capitals with a number, or a number where a host would stand.
	hostName = regexp.MustCompile(`\b([A-Z]{2}[A-Z-]*\d[A-Z\d-]*|(?:DESKTOP|LAPTOP|WIN)-[A-Z\d]+)\b|` +
		`(?i:\b(?:on|onto|from|to|against|host|server|workstation|computer|machine|controller) ["'` + "`" + `]?([a-z]{2}[a-z-]*\d[a-z\d-]*)\b)`)
	// termOfArt has the form of a host's name.
	termOfArt = regexp.MustCompile(`(?i)^(?:(?:sha|md|rc|aes|des|rsa|crc|utf|base|ipv|smbv?|ntlmv|net-ntlmv|tlsv?|sslv?|https?|win|windows|` +
		`system|syswow|wow|amd|arm|pe|ps|ec|oauth|pop|fat|ext|rundll|regsvr|python|net|iso|rfc|kb|ta|apt|fin|unc|eid|id|event|pid|type|` +
		`port|stage|log)-?\d[\d-]*|(?:cve|cwe|ms)-?\d[\d-]*-\d+|log4\w+)$`)
)

// Hosts that bear an ordinary word as their name cannot be told from it.
var wordHosts = strings.Fields("server host computer desktop laptop workstation localhost mail web file files backup test linux ubuntu " +
	"debian kali windows evidence logs")

// hostsIn finds the case's hosts in prose, and what else has the form of a host's name.
func hostsIn(coverage *casefile.Coverage, prose string) (names []string) {
	for _, match := range hostName.FindAllStringSubmatch(prose, -1) {
		if name := strings.TrimRight(match[1]+match[2], "-"); !termOfArt.MatchString(name) {
			names = append(names, tidy(name))
		}
	}
	prose = tidy(prose)
	for _, host := range coverage.NamedHosts() {
		short, _, _ := strings.Cut(tidy(host.Name), ".")
		if len(short) > 2 && !slices.Contains(wordHosts, short) && HoldsToken(prose, short) {
			names = append(names, short)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// holdsHost takes a computer's account for its name too.
func (c *cited) holdsHost(name string) bool { return c.holds(name) || c.holds(name+"$") }
