package linking

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query"
)

// Thing is a file, service, task, subscription, registry value, account or detection, in one spelling.
type Thing struct{ Kind, Name string }

// Some kinds of thing.
const (
	FileKind    = "file"
	ServiceKind = "service"
	AccountKind = "account"
	taskKind    = "task"
)

// File is the Thing that a path names, whatever notation its volume is in.
func File(path string) Thing {
	return Thing{FileKind, strings.TrimSuffix(winpath.Parse(path).Rest, ":zone.identifier")}
}

// Key is the Thing that an SSH key's fingerprint names.
func Key(fingerprint string) Thing { return Thing{"SSH key", fingerprint} }

// RegistryValue is the Thing that a registry path names, whatever its root is called.
func RegistryValue(path string) Thing {
	return Thing{"registry value", nameKey(registryRoot.ReplaceAllString(path, ""))}
}

func nameKey(name string) string { return strings.ToLower(strings.Trim(name, `\" `)) }

var (
	serviceKey = regexp.MustCompile(`(?is)\\Services\\([^\\]+)\\(.*)`)
	// A user's hive goes by HKCU, by SID or by no root at all, so a value is known by what follows.
	registryRoot = regexp.MustCompile(`(?i)^\\?(?:(?:registry\\user|hku|hkey_users)\\[^\\]+|registry\\machine|hk\w+)\\`)
)

// ServiceValue gives the service in whose key a registry path lies, and the rest of the path. Both are empty for any other path.
func ServiceValue(path string) (service, value string) {
	if match := serviceKey.FindStringSubmatch(path); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

// Things lists what an event is about.
func Things(e event.Event) (things []Thing) {
	add := func(kind, name string) {
		if name = nameKey(name); name != "" {
			things = slice.With(things, Thing{kind, name})
		}
	}
	switch {
	case e.Is(event.ServiceInstalled, event.ServiceChanged):
		add(ServiceKind, e.Get(event.Name))
	case e.Is(event.TaskRegistered, event.TaskChanged, event.TaskDeleted, event.ProcessStarted):
		add(taskKind, e.Get(event.Name))
	case e.Action == event.WMISubscribed:
		name := e.Get(event.Name)
		add("subscription", name[strings.LastIndexByte(name, '=')+1:])
	case e.Action.Category() == event.IAM:
		add(AccountKind, e.Get(event.TargetUserID))
		add(AccountKind, e.Get(event.TargetUserName))
	}
	if key := e.Get(event.RegistryPath); key != "" {
		service, _ := ServiceValue(key)
		add(ServiceKind, service)
		things = append(things, RegistryValue(key))
	}
	if fingerprint := e.Get(event.Key); fingerprint != "" {
		things = append(things, Key(fingerprint))
	}
	add("detection", e.Get(event.DetectionID))
	for _, path := range filesIn(e) {
		// Everything runs Windows' own tools, so sharing one joins nothing.
		if winpath.Parse(path).IsFull() && !programs.IsStock(path) {
			things = slice.With(things, File(path))
		}
	}
	return things
}

func filesIn(e event.Event) []string {
	files := slices.Concat(e.All(event.FilePath), e.All(event.Program))
	if e.Is(event.ProcessStarted, event.ProcessRan) {
		files = append(files, e.Get(event.Executable))
	}
	return files
}

// isNamesake reports whether the records mean different things by one name: accounts by their SIDs, or files by their drives.
func (p pair) isNamesake(thing Thing) bool {
	if thing.Kind != FileKind {
		return thing.Kind == AccountKind && account.TargetOf(p.from).Conflicts(account.TargetOf(p.to))
	}
	driveIn := func(e event.Event) string {
		files := filesIn(e)
		return winpath.Parse(files[slices.IndexFunc(files, func(path string) bool { return File(path) == thing })]).Drive
	}
	drive, other := driveIn(p.from), driveIn(p.to)
	return drive != "" && other != "" && drive != other
}

func same(p pair) Proof {
	others := Things(p.to)
	for _, thing := range Things(p.from) {
		if slices.Contains(others, thing) && !p.isNamesake(thing) {
			return recorded(thing.Kind + " " + thing.Name)
		}
	}
	return Proof{}
}

// EffectDelay is how long after a command its effect, or the antivirus's answer to it, can be logged.
const EffectDelay = 2 * time.Minute

// ScanDelay is how long antivirus may take to come upon a program that a command left on the disk.
const ScanDelay = 24 * time.Hour

// CommandIn gives the command line or script of an event that runs one, or "".
func CommandIn(e event.Event) string {
	if !e.Is(event.ProcessStarted, event.ScriptRan, event.CommandEntered) {
		return ""
	}
	return cmp.Or(e.Get(event.CommandLine), e.Get(event.Script))
}

// Names lists the words by which a command would name what an event is about.
func Names(e event.Event) (names []string) {
	if e.Is(event.ProcessStarted, event.ProcessRan, event.ProcessEnded, event.PipeOpened) {
		return nil
	}
	for _, field := range []event.Field{event.Name, event.TargetUserName, event.FilePath, event.RegistryPath, event.DNSName, event.Resource} {
		for _, value := range e.All(field) {
			names = slice.With(names, strings.ToLower(winpath.Base(value)))
		}
	}
	if e.Is(event.MemberAdded, event.MemberRemoved) && len(names) == 0 {
		names = append(names, strings.ToLower(e.Get(event.GroupName))) // a local member is given only by SID
	}
	// A command names the host for which Windows then gives credentials, or opens a desktop.
	if host := strings.ToLower(e.Get(event.DestinationName)); e.Is(event.CredentialsUsed, event.RemoteDesktopStarted) && host != "localhost" {
		if event.Address(host) == "" {
			host = query.ShortHost(host)
		}
		names = slice.With(names, host)
	}
	// A shorter word turns up in any command, and a tool's name in all that run it.
	return slice.Filter(names, func(name string) bool {
		isTool := strings.HasSuffix(name, ".exe") && programs.IsTool(name)
		return len(name) >= len("bob") && !isTool
	})
}

// Holds reports whether a command, in lower case, has a name as a whole word.
func Holds(command, name string) bool {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }
	for start := 0; name != ""; start++ {
		i := strings.Index(command[start:], name)
		if i < 0 {
			break
		}
		start += i
		before, _ := utf8.DecodeLastRuneInString(command[:start])
		after, _ := utf8.DecodeRuneInString(command[start+len(name):])
		if !inWord(before) && !inWord(after) {
			return true
		}
	}
	return false
}

// SameCommand reports whether two logs give one command line, whatever they make of its quotes and spaces.
func SameCommand(a, b string) bool {
	if a == "" || len(a) >= 2*len(b) {
		return false
	}
	// Encoded commands are long, so they are folded only as far as they agree.
	for {
		var x, y rune
		x, a = nextLetter(a)
		y, b = nextLetter(b)
		if x != y || x < 0 {
			return x == y
		}
	}
}

// nextLetter gives the first of text's lettersOf, or -1, and the text after it.
func nextLetter(text string) (letter rune, rest string) {
	for letter = -1; letter < 0 && text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		letter, text = letterOf(r), text[size:]
	}
	return letter, text
}

func named(p pair) Proof {
	delay := EffectDelay
	if p.to.Action == event.ThreatDetected && programs.IsCode(p.to.Get(event.FilePath)) {
		delay = ScanDelay
	}
	if !p.follows(delay) {
		return Proof{}
	}
	by, other := p.History.Session(query.SessionOf(p.from)), p.History.Session(query.SessionOf(p.to))
	if by != nil && other != nil && by != other {
		return Proof{}
	}
	command := strings.ToLower(CommandIn(p.from))
	if p.to.Action == event.CommandEntered && SameCommand(command, CommandIn(p.to)) {
		return recorded("the same command")
	}
	for _, name := range Names(p.to) {
		if Holds(command, name) && !namesAnother(command, winpath.Parse(p.to.Get(event.FilePath))) {
			return recorded(name)
		}
	}
	// A tool such as PsExec installs a service of its own name, whatever its file is called.
	if service := p.to.Get(event.Name); p.to.Action == event.ServiceInstalled && IsCalled(p.from.Get(event.OriginalName), service) {
		return circumstantial(service)
	}
	return Proof{}
}

// IsCalled reports whether a program's original file name is a service's name, or that of the service that it is known to install.
func IsCalled(program, service string) bool {
	program, _, _ = strings.Cut(strings.ToLower(program), ".")
	service = strings.ToLower(service)
	return program != "" && (program == service || program == "psexec" && service == "psexesvc")
}

// A path that has a drive, and no variable, short name or wildcard, can be only one file's.
var plainFolder = regexp.MustCompile(`[a-z]:\\(?:[^\\:"%$~*<>|&]+\\)*$`)

// namesAnother reports whether a command gives a file's name only under other folders. A copy's may give just its folder.
func namesAnother(command string, file winpath.Path) bool {
	if !file.IsFull() || namesFolderOf(command, file) || strings.Contains(command, ":"+file.Rest) {
		return false
	}
	leads := strings.Split(command, file.Name())
	return len(leads) > 1 && !slices.ContainsFunc(leads[:len(leads)-1], func(lead string) bool { return !plainFolder.MatchString(lead) })
}
