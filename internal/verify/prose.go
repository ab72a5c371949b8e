package verify

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// Code cannot tell whether prose is true. It can tell whether the particulars in it come from the
// cited records, and those are what an invention is made of.

// particular is one sort of value that prose may name.
type particular struct {
	sort string
	form *regexp.Regexp
	// check reports how much of rest, which starts with match, is the value, and whether the records hold it.
	check func(c *cited, match, rest string) (length int, found bool)
}

var particulars = []particular{
	{"address", regexp.MustCompile(`(?i)\b(?:https?|ftp)://[^\s"'<>]*[^\s"'<>.,;:!?)\]` + "`" + `]`), (*cited).token},
	{"path", regexp.MustCompile(`(?i)(?:\b[a-z]:[\\/]|\\\\[\w?.$-]+\\|\\(?:device|volume\{|\?\?)|%\w+%\\|` +
		`\bhk(?:lm|u|cu|cr|ey_\w+)\\)[^\s"<>|` + "`" + `]*`), (*cited).path},
	{"path", regexp.MustCompile(`\B/(?:etc|usr|bin|sbin|var|tmp|home|root|opt|dev|proc|srv|mnt)/[\w./-]*\w`), (*cited).token},
	{"time", regexp.MustCompile(`(?i)\b\d{4}[-/]\d\d[-/]\d\d(?:(?:T| | at )\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:\d\d)?)?`),
		(*cited).moment},
	{"time", dateInWords, (*cited).day},
	{"time", dateInDigits, (*cited).day},
	{"hash", regexp.MustCompile(`(?i)\b(?:[0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{32})\b`), (*cited).token},
	{"address", regexp.MustCompile(`(?i)[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}(?:\.\d+){0,3}`), (*cited).address},
	{"address", regexp.MustCompile(`\b\d{1,3}(?:\.\d{1,3}){3}\b`), (*cited).address},
	{"time", regexp.MustCompile(`(?i)\b[0-2]?\d:[0-5]\d(?::[0-5]\d(?:\.\d{1,9})?)?(?: ?[ap]m)?\b`), (*cited).clock},
	{"account", regexp.MustCompile(`(?i)\bS-1-\d+(?:-\d+)+\b|\b[\w.+-]+@[\w-]+(?:\.[\w-]+)+`), (*cited).token},
	{"account", regexp.MustCompile(`\B\\?\b[\w.-]+(?:\\[\w$.-]*[\w$])+|\b[\w.-]+(?:\\[\w$.-]*[\w$])+`), (*cited).account},
	{"file", regexp.MustCompile(`(?i)[\pL\d_$~][\pL\d_$~.-]*\.(?:` + fileEndings + `)\b`), (*cited).file},
	{"address", domainName, (*cited).domain},
}

const fileEndings = `exe|dll|sys|scr|cpl|ocx|msi|bat|cmd|ps1|psm1|vbs|vbe|js|jse|wsf|hta|jar|py|sh|so|elf|bin|lnk|iso|img|vhdx?|dmp|dit|` +
	`kirbi|zip|rar|7z|tar|gz|tgz|cab|aspx?|ashx|jspx?|php|war|docx?|docm|xlsx?|xlsm|pptx?|pdf|rtf|txt|csv|xml|json|log|dat|tmp|bak|sql|` +
	`kdbx|pst|pfx|pem|ini|conf|config|html?`

var domainName = regexp.MustCompile(`(?i)\b(?:[a-z0-9-]+\.)+(?:com|net|org|io|ru|cn|info|biz|xyz|top|co|uk|de|fr|nl|br|ir|kp|su|` +
	`tk|cc|me|onion|local|lan|example|site|online|cloud|app|dev)\b`)

func isDomain(text string) bool { return domainName.FindString(text) == text }

var refang = strings.NewReplacer("[.]", ".", "(.)", ".", "[:]", ":", "hxxp", "http",
	"\u200b", "", "\u200c", "", "\u200d", "", "\u2060", "", "\ufeff", "", "\u00ad", "")

// cited is all that a finding's records hold.
type cited struct {
	records []*record.Record
	texts   []string // tidied
	times   []time.Time
}

// citedBy takes records alone. A query's values are its author's own words, so an absence or a count vouches for nothing.
func citedBy(coverage *casefile.Coverage, findings []*finding.Finding) *cited {
	c := &cited{}
	for _, f := range findings {
		c.records = append(c.records, f.Records...)
	}
	for _, r := range c.records {
		values := append(allValues(r), r.Host, r.Source.SHA256, r.Source.Path)
		if host, err := coverage.Host(r.Host); err == nil {
			values = append(values, host.Aliases...)
		}
		for _, value := range values {
			c.texts = append(c.texts, registryRoots.Replace(tidy(value)))
		}
		c.times = append(c.times, timesIn(r)...)
	}
	return c
}

const maxProseFaults = 20

// CheckProse gives a soft fail for each hash, address, file, host, account and time in text that no record of the findings holds.
func CheckProse(coverage *casefile.Coverage, text string, findings ...*finding.Finding) (checks []finding.Check) {
	c, prose := citedBy(coverage, findings), refang.Replace(text)
	lacks := func(sort, value string) {
		if len(checks) < maxProseFaults {
			reason := fmt.Sprintf("the prose names the %s %s, which no cited record holds; cite one that does, or take it out", sort,
				finding.Shown(value))
			if sort == "time" {
				reason += "; write a time in UTC, or in full with its offset, such as 2024-05-17 08:45-05:00"
			}
			checks = append(checks, finding.Check{Validator: fidelity, Result: finding.SoftFail, Reason: reason})
		}
	}
	for _, p := range particulars {
		var left strings.Builder // the prose without the values that have been dealt with
		for place := p.form.FindStringIndex(prose); place != nil; place = p.form.FindStringIndex(prose) {
			match := prose[place[0]:place[1]]
			length, found := p.check(c, match, prose[place[0]:])
			left.WriteString(prose[:place[0]])
			if length == 0 {
				left.WriteString(match)
				length = len(match)
			} else {
				left.WriteByte('\n')
				if !found {
					lacks(p.sort, prose[place[0]:place[0]+length])
				}
			}
			prose = prose[place[0]+length:]
		}
		prose = left.String() + prose
	}
	for _, name := range accountsIn(coverage, prose) {
		if !c.holds(name) {
			lacks("account", name)
		}
	}
	for _, name := range hostsIn(coverage, prose) {
		if !c.holdsHost(name) {
			lacks("host", name)
		}
	}
	if len(checks) == 0 {
		checks = []finding.Check{{Validator: fidelity, Result: finding.Pass}}
	}
	return checks
}

// Accounts that are also ordinary words cannot be told from them.
var wordAccounts = strings.Fields("user users admin administrator guest system test service network local root operator backup support " +
	"sql owner default anonymous")

var quotedAccount = regexp.MustCompile("(?i)\\b(?:user|account|username) ['\"`“‘]([^\\s'\"`”’]+)['\"`”’]")

// accountsIn finds the accounts that prose calls so, and those that the case knows.
func accountsIn(coverage *casefile.Coverage, prose string) (names []string) {
	for _, match := range quotedAccount.FindAllStringSubmatch(prose, -1) {
		names = append(names, match[1])
	}
	prose = tidy(prose)
	for _, host := range coverage.Hosts {
		for _, name := range host.Accounts {
			if lower := tidy(name); len(lower) > 2 && !slices.Contains(wordAccounts, lower) && HoldsToken(prose, lower) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *cited) holds(value string) bool {
	value = registryRoots.Replace(tidy(value))
	return slices.ContainsFunc(c.texts, func(text string) bool { return HoldsToken(text, value) })
}

func (c *cited) token(match, _ string) (int, bool) { return len(match), c.holds(match) }

func (c *cited) file(match, rest string) (int, bool) {
	if goesOn(rest[len(match):]) {
		return 0, false
	}
	return len(match), c.holds(match)
}

func goesOn(after string) bool { return len(after) > 1 && after[0] == '.' && isWord(rune(after[1])) }

func (c *cited) domain(match, rest string) (int, bool) {
	// Names such as System.Net.WebClient and ASP.NET are no addresses.
	if goesOn(rest[len(match):]) || strings.HasSuffix(match, ".NET") || strings.HasSuffix(match, ".Net") {
		return 0, false
	}
	return len(match), c.holds(match)
}

func (c *cited) address(match, _ string) (int, bool) {
	address, err := netip.ParseAddr(match)
	if err != nil || address.Is6() && !strings.ContainsAny(match, "0123456789") {
		return 0, false // a time, a version, or a::b in a tool's command
	}
	return len(match), c.holds(match) || c.holds(address.Unmap().String())
}

func (c *cited) account(match, _ string) (int, bool) {
	domain, name, _ := strings.Cut(match, `\`)
	return len(match), c.holds(match) ||
		slices.Contains(c.texts, tidy(name)) && slices.ContainsFunc(c.texts, func(text string) bool {
			return text == tidy(domain) || strings.HasSuffix(text, " "+tidy(domain))
		})
}

// pathGoesOn matches the few words by which a folder's name may continue after a space.
var pathGoesOn = regexp.MustCompile(`^((?: [^\s\\/"<>|:]+){1,4}\\)[^\s"<>|` + "`" + `]*`)

// path takes a path past a space only where a cited record goes the same way, since prose does not say where a path ends.
func (c *cited) path(match, rest string) (int, bool) {
	for {
		more := pathGoesOn.FindStringSubmatch(rest[len(match):])
		if more == nil || !c.holdsPath(match+more[1]) {
			break
		}
		match += more[0]
	}
	match = strings.TrimRight(match, ".,;:!?)]'’”*")
	return len(match), c.holdsPath(match)
}

func (c *cited) holdsPath(text string) bool {
	claimed := winpath.Parse(text)
	if c.holds(text) || c.holds(strings.ReplaceAll(text, "/", `\`)) || c.holds(strings.ReplaceAll(text, `\\`, `\`)) {
		return true
	}
	// The path, or a folder on the way to it, in another notation.
	return slices.ContainsFunc(c.records, func(r *record.Record) bool {
		return slices.ContainsFunc(allValues(r), func(value string) bool {
			below, within := strings.CutPrefix(winpath.Parse(value).Rest, strings.TrimSuffix(claimed.Rest, `\`))
			return within && (below == "" || below[0] == '\\') && samePath(r, value, strings.TrimSuffix(text, `\`)+below)
		})
	})
}
