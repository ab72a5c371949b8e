package mplog

import (
	"maps"
	"regexp"
	"strings"
)

// pattern reads the lines that start with prefix, once the tags before it are set aside.
type pattern struct {
	prefix string
	event  Event
	rest   *regexp.Regexp
}

func on(prefix string, event Event, rest string) pattern {
	return pattern{prefix, event, regexp.MustCompile(`^` + rest + `$`)}
}

var patterns = []pattern{
	on("DETECTIONEVENT ", Detection, `(?:MPSOURCE_(?P<source>\S+) )?(?P<threat>\S+) (?P<resources>.*)`),
	on("DETECTION_CLEANEVENT ", Remediation,
		`(?:MPSOURCE_(?P<source>\S+) )?MP_THREAT_ACTION_(?P<action>\S+) (?P<result>\S+) (?P<threat>\S+) (?P<resources>.*)`),
	on("DETECTION_", Detection, `(?:ADD|MERGE)\S* (?P<threat>\S+) (?P<resources>.*?)(?: PropBag \[.*)?`),
	on("EMS detection: ", Detection, `(?P<threat>[^,]+),.*pid=(?P<pid>\d+).*`),
	on("Blocked file", Blocked, `[^:]*: (?P<path>.+?)\.? Process: (?P<process>.*?), Status: (?:.*Reason: (?P<reason>\w+))?.*`),
	on("Blocked ", Blocked, `.*`),
	on("Denied access to registry: ", Denied, `(?P<key_path>.+?)(?:, value: (?P<value>.*))?, pid: (?P<pid>\d+).*`),
	on("Denied access to file: ", Denied, `(?P<path>.+), from process '(?P<process>.*)'.*`),
	on("Denied registry ", Denied, `[^\[]*\[(?P<key_path>.+?)\](?: .*?process \[(?P<process>.+?)\].*| .*|\.|)`),
	on("Denied ", Denied, `[^\[]*file +\[(?P<path>.+?)\] from process \[(?P<process>.*?)\](?:\[Pid:(?P<pid>\d+)\])?(?:[ .].*)?`),
	on("Denied ", Denied, `.*`),
	on("ProcessImageName: ", Process, `(?P<name>.+?), (?:Pid: (?P<pid>\d+), )?TotalTime: \d+, Count: (?P<files_scanned>\d+), `+
		`MaxTime: \d+, MaxTimeFile: (?P<slowest_file>.*), EstimatedImpact: (?P<impact>\d+)%`),
	on("command line reported as ", CommandLine, `(?P<verdict>\w+): (?P<program>.+?\.\w+)\((?P<command>.*?)\)?`),
	on("command line reported as ", CommandLine, `(?P<verdict>\w+): (?P<command>.*)`),
	on("Engine VFZ lofi/sample/expensive: ", Flagged, `(?P<path>.+)\. status=.*`),
	on("Filter caching disabled for ", Flagged, `(?P<path>.+) \(runtime .*`),
	on("Issuing SDN query for ", CloudQuery, `(?P<paths>.+) \(sha1=(?P<sha1>\w+), sha2=(?P<sha256>\w+)\)`),
	on("Setting original file name ", Renamed, `"(?P<original_name>.*)" for "(?P<path>.*)", hr=.*`),
}

var (
	exclusionLine = regexp.MustCompile(`^(?P<exclusion>.+?) -> .*$`)
	actionLine    = regexp.MustCompile(`^Action (?P<action>\w+) (?P<result>successful|failed) on (?P<resources>.+)$`)
	firstParent   = regexp.MustCompile(`^(.+?):\d+:\d+(?:,|$)`)
	nextResource  = regexp.MustCompile(`;(?:file|containerfile|webfile|folder|process|behavior|internal\w+|reg(?:key|value)\w*|` +
		`runkey|runonce|service|taskscheduler|startup|uninstall|amsi|clsid|driver|rootcert|CmdLine):`)
	firstProgram = regexp.MustCompile(`(?i)^(?:"([^"]+)"|([^"]+?\.(?:exe|com))(?: |$))`)
	// Versions differ in whether these stand on the line itself or on the line before.
	components = []string{"Engine:", "SDN:", "Per-process counts:", "Engine-HIPS:"}
)

// match reads one line, after its stamp. Patterns hold only at its start, because a file name or
// a command line further on can say anything.
func match(text string) (Event, map[string]string) {
	for _, component := range components {
		text = strings.TrimPrefix(text, component)
	}
	filter, exclusion := false, false
	for strings.HasPrefix(text, "[") {
		tag, rest, _ := strings.Cut(text[1:], "]")
		filter, exclusion = filter || tag == "Mini-filter", tag == "Exclusion"
		text = strings.TrimLeft(rest, " ")
	}
	if exclusion {
		if values := groups(exclusionLine, text); values != nil {
			values["exclusion_type"] = "path"
			return Exclusion, values
		}
	}
	for _, p := range patterns {
		rest, ok := strings.CutPrefix(text, p.prefix)
		refusal := p.event == Blocked || p.event == Denied
		if !ok || refusal && !filter {
			continue
		}
		if values := groups(p.rest, rest); values != nil {
			if refusal {
				values["message"] = text
			}
			return p.event, values
		}
	}
	return "", nil
}

func groups(pattern *regexp.Regexp, text string) map[string]string {
	found := pattern.FindStringSubmatch(text)
	if found == nil {
		return nil
	}
	values := map[string]string{}
	for i, name := range pattern.SubexpNames() {
		if name != "" && found[i] != "" {
			values[name] = found[i]
		}
	}
	return values
}

// maxResources bounds the entries from one line; the last holds the rest of the list.
const maxResources = 4096

// spread gives a copy of values for each resource that they list, or values itself.
func spread(values map[string]string) []map[string]string {
	if paths := values["paths"]; paths != "" {
		// "PATH (PATH)", where either may hold brackets.
		values["path"] = strings.TrimSpace(paths[:max(0, strings.LastIndex(paths, ` (\`))])
		if values["path"] == "" {
			values["path"], _, _ = strings.Cut(paths, " (")
		}
		delete(values, "paths")
	}
	list, ok := values["resources"]
	if !ok {
		return []map[string]string{values}
	}
	delete(values, "resources")
	var all []map[string]string
	for _, resource := range splitResources(strings.TrimSuffix(list, ";")) {
		scheme, name, _ := strings.Cut(resource, ":")
		// These repeat another resource in Defender's own terms.
		if !strings.HasPrefix(scheme, "internal") {
			all = append(all, describe(maps.Clone(values), scheme, name))
		}
	}
	return all
}

func splitResources(list string) []string {
	// A command line may hold anything, so nothing inside it starts another resource.
	if strings.HasPrefix(list, "CmdLine:") || strings.HasPrefix(list, "internalCmdLine:") {
		command, _, _ := strings.Cut(list, ";internalCmdLine:")
		return []string{command}
	}
	var resources []string
	from := 0
	for _, next := range nextResource.FindAllStringIndex(list, maxResources-1) {
		resources = append(resources, list[from:next[0]])
		from = next[0] + 1
	}
	return append(resources, list[from:])
}

func describe(values map[string]string, scheme, name string) map[string]string {
	values["resource_type"] = scheme
	switch scheme {
	case "file", "containerfile":
		values["path"], values["member"], _ = strings.Cut(name, "->")
	case "webfile":
		var rest string
		values["path"], rest, _ = strings.Cut(name, "|")
		values["url"], _, _ = strings.Cut(rest, "|")
	case "CmdLine":
		values["command"] = name
		if found := firstProgram.FindStringSubmatch(name); found != nil {
			values["program"] = found[1] + found[2]
		}
	case "regkey", "regkeyvalue", "runkey", "runonce":
		values["key_path"], values["value"], _ = strings.Cut(name, `\\`)
	default:
		values["resource"] = name
	}
	if rest, ok := strings.CutPrefix(name, "pid:"); ok {
		values["pid"] = rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
	}
	return values
}
