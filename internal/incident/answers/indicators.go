package answers

import (
	"cmp"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// Named is the Seen of an indicator that is only text in a command or script.
const Named = "named"

var (
	typeOrder = []indicator.Type{
		indicator.IP, indicator.Domain, indicator.URL, indicator.Path, indicator.SHA256, indicator.SHA1, indicator.MD5,
		indicator.Service, indicator.Task, indicator.Registry,
	}
	seenOrder = []string{"executed", "connected", "persisted", "blocked", "present", Named}
)

// SeenInWords says what the claims show of the indicator.
func (i Indicator) SeenInWords() string {
	return map[string]string{
		"executed": "ran", "connected": "in a connection or logon", "persisted": "set to start by itself", "blocked": "blocked or removed",
		"present": "was present", Named: "only named in a record",
	}[i.Seen]
}

func (a *analysis) indicators() (all []Indicator) {
	places, marks := map[string]int{}, a.Reviews.Marks()
	add := func(host string, findings []string, found Indicator) {
		good := slices.ContainsFunc(marks, func(mark *review.Review) bool {
			return mark.Covers(host, found.Value) || mark.Covers(host, found.File)
		})
		if good || !worthSharing(found) || strings.Contains(found.Value, Withheld) || a.IsQuarantined(found.Value) {
			return
		}
		key := string(found.Type) + " " + strings.ToLower(strings.Trim(found.Value, `\`))
		if found.Type == indicator.Path {
			key = "path " + winpath.Parse(found.Value).Rest
		}
		if _, known := places[key]; !known {
			places[key], all = len(all), append(all, found)
		}
		i := &all[places[key]]
		if slices.Index(seenOrder, found.Seen) < slices.Index(seenOrder, i.Seen) {
			i.Seen, i.Record = found.Seen, found.Record
		}
		if i.Type == indicator.Path && winpath.Parse(i.Value).Drive == "" && winpath.Parse(found.Value).Drive != "" {
			i.Value = found.Value
		}
		if i.First.IsZero() || !found.First.IsZero() && found.First.Before(i.First) {
			i.First = found.First
		}
		i.Hosts, i.Findings = with(i.Hosts, host), with(i.Findings, findings...)
	}
	for _, s := range a.signs {
		for _, found := range slices.Concat(s.indicators, s.namesRequested()) {
			if !s.inRemark(found) {
				add(s.host, []string{s.id}, s.indicator(found))
			}
		}
	}
	for _, f := range a.footholds {
		if sort := map[string]indicator.Type{
			kindTask: indicator.Task, kindService: indicator.Service, kindValue: indicator.Registry,
		}[f.kind]; sort != "" {
			seen := map[proof]string{recorded: "persisted", commanded: Named, removed: "blocked"}[f.proof]
			add(f.host, f.findings, Indicator{Type: sort, Value: f.name, Seen: seen, Record: f.records[0]})
		}
	}
	slices.SortStableFunc(all, func(a, b Indicator) int { return slices.Index(typeOrder, a.Type) - slices.Index(typeOrder, b.Type) })
	return all
}

var remark = regexp.MustCompile(`(?m)^[ \t]*(?:#|'|//).*$`)

// inRemark reports whether only a script's comments name the value, as they do its author's site.
func (s *sign) inRemark(found finding.Indicator) bool {
	return slices.ContainsFunc(s.facts, func(f fact) bool {
		script := f.event.Get(event.Script)
		return f.ID() == found.Record && found.Type == indicator.URL && strings.Contains(script, found.Value) &&
			!strings.Contains(remark.ReplaceAllString(script, ""), found.Value)
	})
}

var doubledSlash = regexp.MustCompile(`([^\\])\\{2,}`)

func (s *sign) indicator(found finding.Indicator) Indicator {
	i := Indicator{Type: found.Type, Value: found.Value, Seen: Named, Record: found.Record}
	if i.Type == indicator.Path {
		i.Value = doubledSlash.ReplaceAllString(i.Value, `$1\`)
	}
	for _, f := range s.facts {
		if f.ID() == found.Record {
			i.First = f.time
			if i.Type.IsHash() {
				i.File = cmp.Or(f.subject, f.event.Get(event.FilePath))
			}
		}
	}
	for _, f := range s.facts {
		seen := string(f.says)
		if i.Type == indicator.IP && f.origin() == i.Value {
			seen = "connected"
		} else if thing := cmp.Or(i.File, i.Value); f.subject == "" ||
			!sameThing(f.subject, thing) && (f.says != artifact.Blocked || !sameThing(winpath.Program(f.subject), thing)) {
			continue
		}
		if rank := slices.Index(seenOrder, seen); rank >= 0 && rank < slices.Index(seenOrder, i.Seen) {
			i.Seen = seen
		}
	}
	return i
}

var (
	webClients = []string{"curl", "wget", "nslookup"}
	// takesValue lists their options whose value could pass for a host's name.
	takesValue = strings.Fields("-o -O -A -H -T -d -F -b -c -e -u -K --output --user-agent --upload-file --data --config")
	webName    = regexp.MustCompile(`(?i)[\s"'](www\.(?:[a-z0-9-]+\.)+[a-z]{2,})\b`)
	hostName   = regexp.MustCompile(`(?i)^(?:[a-z0-9-]+\.)+[a-z]{2,}$`)
)

// namesRequested finds the bare host names that a web client was given, and those in any command that begin with www.
func (s *sign) namesRequested() (found []finding.Indicator) {
	for _, f := range s.facts {
		words := arguments(CommandOf(f.Record))
		for _, name := range webName.FindAllStringSubmatch(CommandOf(f.Record), 10) {
			found = append(found, finding.Indicator{Type: indicator.Domain, Value: strings.ToLower(name[1]), Record: f.ID()})
		}
		for i := 1; i < len(words) && slices.Contains(webClients, programOf(f.subject)); i++ {
			if name, _, _ := strings.Cut(words[i], "/"); hostName.MatchString(name) && !slices.Contains(takesValue, words[i-1]) {
				found = append(found, finding.Indicator{Type: indicator.Domain, Value: strings.ToLower(name), Record: f.ID()})
			}
		}
	}
	return found
}

var (
	windowsOwn = regexp.MustCompile(`^\\(?:windows\\(?:system32|syswow64|winsxs|microsoft\.net|servicing|systemapps)\\|` +
		`windows\\(?:explorer|regedit|notepad|hh)\.exe$|(?:program files|programdata\\microsoft)\\windows defender\\)`)
	carrierNAT      = netip.MustParsePrefix("100.64.0.0/10")
	publicResolvers = strings.Fields("8.8.8.8 8.8.4.4 1.1.1.1 1.0.0.1 9.9.9.9")
)

// worthSharing leaves out what would match on every network: private addresses and Windows' own files.
func worthSharing(i Indicator) bool {
	switch i.Type {
	case indicator.IP, indicator.Domain:
		return isPublic(i.Value)
	case indicator.URL:
		address, err := url.Parse(i.Value)
		return err != nil || isPublic(address.Hostname())
	case indicator.Path, indicator.MD5, indicator.SHA1, indicator.SHA256:
		return !windowsOwn.MatchString(winpath.Parse(cmp.Or(i.File, i.Value)).Rest)
	}
	return slices.Contains(typeOrder, i.Type)
}

func isPublic(host string) bool {
	address, err := netip.ParseAddr(host)
	if err != nil {
		return strings.Contains(host, ".") && !strings.HasSuffix(strings.ToLower(host), ".local")
	}
	address = address.Unmap()
	return address.IsGlobalUnicast() && !address.IsPrivate() && !carrierNAT.Contains(address) && !slices.Contains(publicResolvers, host)
}
