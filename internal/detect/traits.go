package detect

import (
	"hash/fnv"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// traits is what joining needs to know of a record, taken while it is at hand.
type traits struct {
	kind string
	// signature is equal for records that say the same thing again.
	signature uint64
	// process and parent are process ids, which are compared only between records seconds apart.
	process, parent uint64
	logon           string
	// detection joins an antivirus detection with what was done about it.
	detection string
	// subject is the name of what the record is about; names holds every file and task that it mentions.
	subject string
	names   []string
	verb    artifact.Verb
	// key is the registry key that a command line names.
	key string
}

// ScanForFindings is Scan for triage: the hit also carries what joining needs.
func (s *Scanner) ScanForFindings(from *source.Source, r *record.Record) *Hit {
	hit := s.Scan(from, r)
	if hit == nil {
		return nil
	}
	// A start that only feeds a correlation is still joined with its other traces.
	isStart := r.Kind == "prefetch" || r.Get("CommandLine") != ""
	if isStart || slices.ContainsFunc(hit.Matches, func(m sigma.Match) bool { return !m.Rule.Silent && m.Rule.Level != "informational" }) {
		hit.traits = traitsOf(r)
	}
	return hit
}

var taskName = regexp.MustCompile(`(?i)[/-]tn\s+(?:"([^"]+)"|(\S+))`)

// maxTextExamined keeps a script of a megabyte from slowing the search for names in it.
const maxTextExamined = 4096

func traitsOf(r *record.Record) *traits {
	t := &traits{kind: r.Kind, verb: artifact.Recorded, detection: r.Get("Detection ID"), logon: Session(r), key: RegistryKey(r)}
	t.process, t.parent = Process(r)
	if facts := artifact.Facts(r); len(facts) > 0 && (len(facts[0].Times) > 0 || r.Kind != artifact.Event.Name) {
		t.verb, t.subject = facts[0].Says, strings.ToLower(winpath.Base(facts[0].Subject))
	}
	t.names = namesIn(t.subject)
	signature := fnv.New64a()
	for _, name := range artifact.Telling(r, 4) {
		text := r.Get(name)
		signature.Write([]byte(text))
		t.names = append(t.names, namesIn(text)...)
	}
	for _, name := range []string{"task_name", "TaskName", "service_name", "ServiceName", "consumer_name"} {
		if text := r.Get(name); text != "" {
			t.names = append(t.names, strings.ToLower(winpath.Base(text)))
		}
	}
	slices.Sort(t.names)
	t.signature, t.names = signature.Sum64(), slices.Compact(t.names)
	return t
}

// namesIn finds the files and tasks that text names, apart from those that every command line has.
func namesIn(text string) (names []string) {
	text = strings.ToLower(text[:min(len(text), maxTextExamined)])
	for _, name := range fileNamesIn(text, 16) {
		if !slices.Contains(everydayPrograms, name) {
			names = append(names, strings.TrimLeft(name, "_"))
		}
	}
	if !strings.Contains(text, "tn") {
		return names
	}
	if task := taskName.FindStringSubmatch(text); task != nil {
		names = append(names, winpath.Base(task[1]+task[2]))
	}
	return names
}

var everydayPrograms = strings.Fields(`cmd.exe powershell.exe pwsh.exe conhost.exe explorer.exe rundll32.exe regsvr32.exe reg.exe net.exe net1.exe
	sc.exe schtasks.exe wscript.exe cscript.exe mshta.exe msiexec.exe wmic.exe services.exe lsass.exe 7z.exe curl.exe ntdll.dll kernel32.dll`)

func parseID(text string) uint64 {
	id, _ := strconv.ParseUint(text, 0, 64) // 0 means unknown
	return id
}

// Process gives the ids of the process that a record is about and of its parent; 0 where it has none.
func Process(r *record.Record) (process, parent uint64) {
	if artifact.IsEvent(r, artifact.Auditing, 4688) {
		return parseID(r.Get("NewProcessId")), parseID(r.Get("ProcessId"))
	}
	for _, name := range []string{"ProcessId", "SourceProcessId", "pid"} {
		if process = parseID(r.Get(name)); process != 0 {
			break
		}
	}
	return process, parseID(r.Get("ParentProcessId"))
}

// Session gives the logon session that acted. Windows' own service sessions say nothing of who did.
func Session(r *record.Record) string {
	names := []string{"LogonId", "SubjectLogonId"}
	if artifact.IsEvent(r, artifact.Auditing, 4624) {
		names = []string{"TargetLogonId"}
	}
	for _, name := range names {
		if id := parseID(r.Get(name)); id > 0x3e7 {
			return "0x" + strconv.FormatUint(id, 16)
		}
	}
	return ""
}

// Mentions lists the files and tasks that a record names, apart from Windows' everyday programs.
func Mentions(r *record.Record) []string { return traitsOf(r).names }

var registryKey = regexp.MustCompile(`(?i)"HK(?:LM|CU|U|EY_\w+)(\\[^"]+)"|\bHK(?:LM|CU|U|EY_\w+)(\\\S+)`)

// RegistryKey gives the key that a command line names, without its root.
func RegistryKey(r *record.Record) string {
	if match := registryKey.FindStringSubmatch(r.Get("CommandLine")); match != nil {
		return strings.ToLower(match[1] + match[2])
	}
	return ""
}
