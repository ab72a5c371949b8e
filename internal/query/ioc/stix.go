package ioc

import (
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/indicator"
)

// stixType gives the type of a STIX property, which is in lower case and without quotes, and whether it is worth seeking by itself.
func stixType(property string) (indicator.Type, bool) {
	sort, path, _ := strings.Cut(property, ":")
	_, algorithm, isHash := strings.Cut(path, "hashes.")
	last := path[strings.LastIndexByte(path, '.')+1:]
	switch {
	case isHash:
		return anyHash, typeNamed(algorithm) == anyHash
	case path == "value":
		return typeNamed(sort), true
	case last == "value":
		return "", true // of a reference, such as a connection's dst_ref
	case last == "name" && (sort == "file" || sort == "process"):
		return indicator.File, true
	case last == "path":
		return indicator.Path, true
	case path == "key":
		return indicator.Registry, true
	}
	telling := []string{"command_line", "service_name", "account_login", "subject", "user-agent", "data"}
	return indicator.Text, property == "mutex:name" || slices.Contains(telling, last)
}

const (
	stixString   = `'(?:[^'\\]|\\.)*'`
	stixProperty = `[a-z0-9-]+:(?:[\w.*-]|\[[\d*]+\]|` + stixString + `)+`
	stixOperator = `!=|<>|<=|>=|=|<|>|IN\b|LIKE|MATCHES|ISSUBSET|ISSUPERSET`
	stixValue    = `[a-z]?` + stixString + `|[\w.+-]+`
)

var (
	// patternPart is a comparison, or what joins two.
	patternPart = regexp.MustCompile(`(?i)(` + stixProperty + `)\s*(NOT\s+)?(` + stixOperator + `)\s*` +
		`(\((?:\s*(?:` + stixValue + `)\s*,?)*\)|` + stixValue + `)|\b(?:OR|FOLLOWEDBY)\b|\]|t` + stixString)
	stixStrings  = regexp.MustCompile(stixString)
	stixUnescape = strings.NewReplacer(`\\`, `\`, `\'`, `'`)
)

type comparison struct {
	text, property string
	values         []string
	// exact is set if the property must be one of the values.
	exact bool
}

// readPattern sweeps each value that a pattern asks for. The parts of an AND are sought one by one, which
// can only find more, except where they spell one path or key.
func (l *List) readPattern(e entry, pattern string) {
	var joined []comparison
	found := false
	for _, part := range patternPart.FindAllStringSubmatch(pattern+"]", -1) {
		if part[1] == "" {
			l.readConjunction(e, joined)
			joined = nil
			continue
		}
		c := comparison{text: part[0], property: strings.ToLower(strings.ReplaceAll(part[1], "'", ""))}
		operator := strings.ToUpper(part[3])
		c.exact = part[2] == "" && slices.Contains([]string{"=", "IN", "ISSUBSET", "LIKE"}, operator)
		for _, literal := range stixStrings.FindAllString(part[4], -1) {
			value := stixUnescape.Replace(literal[1 : len(literal)-1])
			if operator == "LIKE" {
				value = strings.Trim(value, "%")
				c.exact = c.exact && !strings.Contains(value, "%")
			}
			c.values = append(c.values, value)
		}
		joined, found = append(joined, c), true
	}
	if !found {
		l.leave(e.line, pattern, "it is not a STIX pattern that compares a property with a value")
	}
}

func (l *List) readConjunction(e entry, all []comparison) {
	all = joinPlaces(all, "file:parent_directory_ref.path", "file:name")
	all = joinPlaces(all, "windows-registry-key:key", "windows-registry-key:values[*].name")
	all = slices.DeleteFunc(all, func(c comparison) bool { return strings.HasSuffix(c.property, "_ref.type") })
	if len(all) > 1 {
		e.note = "one part of an AND, sought by itself"
	}
	for _, c := range all {
		declared, usable := stixType(c.property)
		switch {
		case !c.exact:
			l.leave(e.line, c.text, "only =, IN, ISSUBSET and a LIKE with no % inside are swept")
		case !usable || len(c.values) == 0:
			l.leave(e.line, c.text, "this property cannot be swept by itself")
		default:
			for _, e.value = range c.values {
				e.declared = declared
				l.add(e)
			}
		}
	}
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// joinPlaces makes one comparison of a folder and the names in it.
func joinPlaces(all []comparison, parent, child string) []comparison {
	find := func(property string) int {
		return slices.IndexFunc(all, func(c comparison) bool {
			return c.exact && len(c.values) > 0 && listIndex.ReplaceAllString(c.property, "[*]") == property
		})
	}
	folder, names := find(parent), find(child)
	if folder < 0 || names < 0 || len(all[folder].values) > 1 {
		return all
	}
	above, separator := strings.TrimRight(all[folder].values[0], `\/`), `\`
	if strings.HasPrefix(all[folder].values[0], "/") {
		separator = "/"
	}
	all[folder].values = nil
	for _, name := range all[names].values {
		all[folder].values = append(all[folder].values, above+separator+name)
	}
	return slices.Delete(all, names, names+1)
}
