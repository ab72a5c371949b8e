package answers

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/incident"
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

// site gives the name of the site that a domain or URL stands for, or "".
func (i Indicator) site() string {
	if i.Type == indicator.Domain {
		return i.Value
	}
	address, err := url.Parse(i.Value)
	if i.Type != indicator.URL || err != nil || !hostName.MatchString(address.Hostname()) {
		return ""
	}
	return address.Hostname()
}

// indicators lists what the intruder brought or contacted.
func (a *analysis) indicators() []Indicator {
	list := indicatorList{places: map[string]int{}, named: map[[2]string]bool{}, marks: a.Reviews.Marks()}
	for _, p := range a.sources {
		if p.machine.Address != "" && !p.machine.Known {
			list.add(indicator.IP, p.machine.Address, "connected", "", p.steps...)
		}
	}
	for _, p := range a.contacts {
		if !slices.Contains(publicResolvers, p.name) {
			list.add(indicator.IP, p.name, "connected", "", p.steps...)
		}
	}
	for _, p := range a.extent.tools {
		for _, s := range p.steps {
			list.addFile(p.name, s)
		}
	}
	byRecord := map[string]*incident.Step{}
	for _, s := range a.steps {
		list.addNamed(s)
		for _, id := range s.Records {
			byRecord[id] = s
		}
	}
	// A step holds only the start of a long script or command.
	for _, member := range a.members {
		for _, f := range member.facts {
			if s := byRecord[f.ID()]; s != nil && !s.Carrier {
				list.addInText(s, f.event.Get(event.CommandLine), f.event.All(event.Script)...)
			}
		}
	}
	kinds := map[string]indicator.Type{kindTask: indicator.Task, kindService: indicator.Service, kindValue: indicator.Registry}
	for _, f := range a.setUp {
		seen := map[proof]string{recorded: "persisted", commanded: Named, removed: "blocked"}[f.proof]
		if f.proof == recorded && (f.manual || f.undone) {
			seen = "present"
		}
		// What was only deleted was not the intruder's.
		if kinds[f.kind] != "" && (f.runs != "" || !f.undone) {
			list.add(kinds[f.kind], f.name, seen, "", byRecord[f.records[0]])
		}
	}
	slices.SortStableFunc(list.all, func(a, b Indicator) int { return slices.Index(typeOrder, a.Type) - slices.Index(typeOrder, b.Type) })
	return list.all
}

type indicatorList struct {
	all    []Indicator
	places map[string]int
	// named holds each indicator's key with each of its findings.
	named map[[2]string]bool
	marks []*review.Review
}

func (l *indicatorList) add(sort indicator.Type, value, seen, file string, steps ...*incident.Step) {
	key := string(sort) + " " + strings.ToLower(strings.Trim(value, `\`))
	if sort == indicator.Path {
		key = "path " + winpath.Parse(value).Rest
	}
	for _, s := range steps {
		good := slices.ContainsFunc(l.marks, func(mark *review.Review) bool { return mark.Covers(s.Host, value) || mark.Covers(s.Host, file) })
		if good || sort == "" || value == "" || strings.Contains(value, Withheld) {
			continue
		}
		if _, known := l.places[key]; !known {
			l.places[key] = len(l.all)
			l.all = append(l.all, Indicator{Type: sort, Value: value, Seen: seen, File: file, Record: s.Records[0], Findings: []string{}})
		}
		i := &l.all[l.places[key]]
		if slices.Index(seenOrder, seen) < slices.Index(seenOrder, i.Seen) {
			i.Seen, i.Record = seen, s.Records[0]
		}
		if i.First.IsZero() || !s.Time.IsZero() && s.Time.Before(i.First) {
			i.First, i.Assumed = s.Time, s.Assumed
		}
		i.Hosts = with(i.Hosts, s.Host)
		for _, id := range s.Findings {
			if pair := [2]string{key, id}; !l.named[pair] {
				l.named[pair], i.Findings = true, append(i.Findings, id)
			}
		}
	}
}

// addFile adds one of the intruder's files, with what a step shows of it and its hashes.
func (l *indicatorList) addFile(path string, s *incident.Step) {
	seen, hashes := Named, ""
	switch is := func(field event.Field) bool { return s.Get(field) != "" && sameThing(s.Get(field), path) }; {
	case s.Action == event.ThreatStopped || s.Outcome == event.Blocked:
		seen = "blocked"
	case s.Is(event.ProcessStarted, event.ProcessRan) && is(event.Executable):
		seen, hashes = "executed", s.Get(event.ProcessHash)
	case s.Is(event.Persistence...) && s.Get(event.State) == event.Automatic && (is(event.Program) || is(event.Module)):
		seen = "persisted"
	case is(event.FilePath) && s.Outcome == event.Success:
		seen, hashes = "present", s.Get(event.FileHash)
	}
	l.add(indicator.Path, path, seen, "", s)
	for hash := range strings.SplitSeq(hashes, ", ") {
		l.add(indicator.OfHash(hash), hash, seen, path, s)
	}
}

// addNamed adds the addresses that a step looked up, fetched from, or has in its command or script.
func (l *indicatorList) addNamed(s *incident.Step) {
	if s.Carrier {
		return
	}
	if name := s.Get(event.DNSName); isPublic(name) {
		l.add(indicator.Domain, strings.ToLower(name), Named, "", s)
	}
	if s.Action == event.FileDownloaded {
		l.addURL(s.Get(event.URL), "connected", s)
	}
	calledIn := s.Is(event.Connection) && !s.IsOutbound() || s.IsOfRemoteTool()
	if s.Is(event.WebRequest) || calledIn && event.IsPublic(s.Peer()) {
		l.add(indicator.IP, s.Peer(), "connected", "", s)
	}
	l.addInText(s, s.Command()+"\n"+s.Get(event.RegistryData), s.Get(event.Script))
	for _, name := range namesRequested(s.Program(), s.Command()) {
		l.add(indicator.Domain, name, Named, "", s)
	}
}

func (l *indicatorList) addInText(s *incident.Step, command string, scripts ...string) {
	texts := []string{command}
	for _, script := range scripts {
		texts = append(texts, withoutComments(script))
	}
	for _, text := range texts {
		for sort, value := range indicator.InText(text) {
			if sort == indicator.URL {
				l.addURL(value, Named, s)
			} else if sort == indicator.IP && isPublic(value) {
				l.add(sort, value, Named, "", s)
			}
		}
	}
}

// XML names its schemas by addresses that nobody visits.
var schemaHosts = []string{"schemas.microsoft.com", "www.w3.org", "schemas.xmlsoap.org", "go.microsoft.com"}

func (l *indicatorList) addURL(value, seen string, s *incident.Step) {
	address, err := url.Parse(value)
	if err != nil {
		return
	}
	if host := address.Hostname(); !slices.Contains(schemaHosts, host) && (isPublic(host) || event.IsRemote(host)) {
		l.add(indicator.URL, value, seen, "", s)
	}
}

var publicResolvers = strings.Fields("8.8.8.8 8.8.4.4 1.1.1.1 1.0.0.1 9.9.9.9")

// isPublic leaves out the names and addresses that would match on every network.
func isPublic(host string) bool {
	if _, err := netip.ParseAddr(host); err != nil {
		return strings.Contains(host, ".") && !strings.HasSuffix(strings.ToLower(host), ".local")
	}
	return event.IsPublic(host) && !slices.Contains(publicResolvers, host)
}
