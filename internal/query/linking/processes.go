package linking

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query"
)

// Where no start is logged and a record gives only a number, a process id means one process for at most this long.
const bareIDLifetime = time.Hour

// sameProcess gives the process that ref names, if the cause names it too.
func (p pair) sameProcess(ref query.ProcessRef, candidates ...query.ProcessRef) Proof {
	for _, other := range candidates {
		same, started := p.History.SameProcess(ref, other)
		bare := !started && (ref.Executable == "" || other.Executable == "")
		if !same || bare && p.delay().Abs() > bareIDLifetime {
			continue
		}
		name := winpath.Base(cmp.Or(other.Executable, ref.Executable))
		return recorded(strings.TrimSpace(name + " (" + cmp.Or(ref.PID, ref.GUID) + ")"))
	}
	return Proof{}
}

// ownProcess gives the process that ref names, if the cause is its record. Only for one that started before the log began may a
// record stand in that names it as a parent or a target; otherwise a sibling would pass for the parent.
func (p pair) ownProcess(ref query.ProcessRef) Proof {
	if _, started := p.History.SameProcess(ref, ref); started {
		return p.sameProcess(ref, query.ActorOf(p.from))
	}
	return p.sameProcess(ref, query.ActorOf(p.from), query.ParentOf(p.from), query.TargetOf(p.from))
}

func parent(p pair) Proof {
	if p.to.Action != event.ProcessStarted {
		return Proof{}
	}
	return p.ownProcess(query.ParentOf(p.to))
}

func process(p pair) Proof { return p.ownProcess(query.ActorOf(p.to)) }

// The rights to write to a process's memory, and to start a thread in it.
const writeMemory, createThread = 0x20, 0x2

// Injects reports whether an event puts code into another process, or takes the rights to.
func Injects(e event.Event) bool {
	rights, _ := strconv.ParseUint(e.Get(event.Access), 0, 64) // 0 if it has none
	return e.Action == event.ThreadInjected || e.Action == event.ProcessAccessed && rights&writeMemory != 0 && rights&createThread != 0
}

func injected(p pair) Proof {
	if !Injects(p.from) || !p.follows(forever) {
		return Proof{}
	}
	target := query.TargetOf(p.from)
	return cmp.Or(p.sameProcess(query.ActorOf(p.to), target), p.sameProcess(query.ParentOf(p.to), target))
}

// Writes gives the file that an event wrote or told a web client to save, or "".
// A share that is not administrative gives only the end of its path.
func Writes(e event.Event) string {
	const writeData = 0x2
	rights, _ := strconv.ParseUint(e.Get(event.Access), 0, 64)
	switch {
	case !e.Succeeded():
	case e.Is(event.FileCreated, event.FileDownloaded):
		return e.Get(event.FilePath)
	case e.Action == event.ShareAccessed && rights&writeData != 0 && strings.Contains(e.Get(event.FileName), "."):
		if share := e.Get(event.Share) + `\`; throughAdminShare.MatchString(share) {
			return localPath(share + e.Get(event.FileName))
		}
		return e.Get(event.FileName)
	case e.Is(event.ProcessStarted, event.CommandEntered):
		return programs.SavedBy(e.Get(event.CommandLine))
	}
	return ""
}

var throughAdminShare = regexp.MustCompile(`(?i)^\\\\[^\\]+\\(admin|[a-z])\$\\`)

// localPath gives the place on disk of a path that leads through ADMIN$ or a drive's hidden share, and any other as it is.
func localPath(path string) string {
	share := throughAdminShare.FindStringSubmatch(path)
	switch {
	case share == nil:
		return path
	case len(share[1]) == 1:
		return share[1] + `:\` + path[len(share[0]):]
	}
	return `%SystemRoot%\` + path[len(share[0]):]
}

func dropped(p pair) (best Proof) {
	written := Writes(p.from)
	// A browser marks a download only once it is whole, and a file's own creation time says nothing of order.
	if written == "" || p.dated() && p.from.Timing == event.Exact && !p.follows(forever) {
		return Proof{}
	}
	file, directory := winpath.Parse(localPath(written)), p.to.Get(event.Directory)
	// A bare name is sought in the working folder, then in Windows' own, unless the command changes folder.
	mayBeFound := directory == "" || programs.IsInstalled(written) || namesFolderOf(p.to.Get(event.CommandLine), file)
	// A command to fetch a file does not show that it came.
	surely := recorded
	if CommandIn(p.from) != "" {
		surely = circumstantial
	}
	for _, used := range Runs(p.to) {
		other := winpath.Parse(localPath(used))
		switch {
		case file.Same(other), !other.IsFull() && directory != "" && file.Same(winpath.Parse(directory+`\`+used)):
			return surely(written)
		case endsIn(other, file), endsIn(file, other) && mayBeFound:
			best = circumstantial(written)
		}
	}
	return best
}

func endsIn(path, end winpath.Path) bool {
	return !end.IsFull() && strings.HasSuffix(path.Rest, `\`+end.Rest)
}

// namesFolderOf reports whether a command has the name of the folder that holds a file.
func namesFolderOf(command string, file winpath.Path) bool {
	return Holds(strings.ToLower(command), winpath.Base(strings.TrimSuffix(file.Rest, `\`+file.Name())))
}

// Runs lists the files whose code an event runs, loads or sets to start: its program, and the scripts and libraries that it is given.
func Runs(e event.Event) []string {
	var files []string
	switch {
	case !e.Succeeded():
	case e.Is(event.ProcessStarted, event.ProcessRan):
		files = append(programs.CodeIn(e.Get(event.CommandLine)), e.Get(event.Executable))
	case e.Action == event.CommandEntered && strings.HasPrefix(e.Get(event.CommandLine), "/"):
		files = []string{winpath.Program(e.Get(event.CommandLine))}
	case e.Is(event.ModuleLoaded, event.ScriptRan):
		files = []string{e.Get(event.FilePath)}
	case e.Is(event.Persistence...):
		files = append(programs.CodeIn(e.Get(event.Command)), e.Get(event.Program), e.Get(event.Module))
	}
	return slice.Filter(files, func(file string) bool { return file != "" })
}

func launched(p pair) Proof {
	if !p.from.Is(event.Persistence...) || p.to.Action != event.ProcessStarted || !p.to.Succeeded() {
		return Proof{}
	}
	if p.dated() && p.from.Timing == event.Exact && !p.follows(forever) {
		return Proof{}
	}
	name, command := cmp.Or(p.from.Get(event.Name), p.from.Get(event.RegistryPath)), p.from.Get(event.Command)
	if task := p.to.Get(event.Name); task != "" && p.from.Action == event.TaskRegistered && nameKey(task) == nameKey(name) {
		return recorded(name)
	}
	starter := p.to.Get(event.ParentExecutable)
	// Explorer runs a user's start-up entries, and what they click on, but never a service or a task.
	byHand := programs.Stem(starter) == "explorer" && p.from.Is(event.ServiceInstalled, event.TaskRegistered)
	if byHand || starter != "" && !programs.IsHub(starter) {
		return Proof{}
	}
	if command == "" || !Starts(command, p.to.Get(event.Executable), p.to.Get(event.CommandLine)) {
		return Proof{}
	}
	return recorded(name)
}

// Starts reports whether a stored command gives a process of this program and command line.
func Starts(command, executable, commandLine string) bool {
	program := winpath.Program(command)
	stored, ran := winpath.Parse(program), winpath.Parse(executable)
	if programs.Stem(stored.Rest) != programs.Stem(ran.Rest) {
		return false
	}
	if !programs.IsTool(executable) && !programs.IsHub(executable) {
		return !stored.IsFull() || !ran.IsFull() || stored.Same(ran)
	}
	// Everything starts shells, so the arguments must agree. Variables have been expanded, so only what lies between them can.
	_, arguments, _ := strings.Cut(command, program)
	literal := slices.MaxFunc(strings.Split(arguments, "%"), func(a, b string) int { return len(a) - len(b) })
	return lettersOf(literal) != "" && strings.Contains(lettersOf(commandLine), lettersOf(literal))
}

// lettersOf drops the quotes and spaces that Windows changes on the way.
func lettersOf(text string) string { return strings.Map(letterOf, text) }

func letterOf(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return unicode.ToLower(r)
	}
	return -1
}

// RequestDelay is how far a web server's log, which may date a request by its end, can be from the command that it ran.
const RequestDelay = 3 * time.Second

func request(p pair) Proof {
	byServer := p.to.Action == event.ProcessStarted && programs.IsWebServer(p.to.Get(event.ParentExecutable))
	if p.from.Action != event.WebRequest || !byServer || !p.dated() || p.delay().Abs() > RequestDelay {
		return Proof{}
	}
	asked, _ := url.QueryUnescape(p.from.Get(event.URL))
	_, last, _ := strings.Cut(asked[max(0, strings.LastIndexAny(asked, "?&")):], "=")
	if command := lettersOf(last); len(command) >= len("dir") && strings.Contains(lettersOf(p.to.Get(event.CommandLine)), command) {
		return recorded(p.from.Get(event.URLPath))
	}
	// Time alone does not blame a request that was refused, or one for a file that the server only hands out.
	if p.from.Outcome() == event.Failure || staticFile.MatchString(p.from.Get(event.URLPath)) {
		return Proof{}
	}
	return circumstantial(p.from.Get(event.URLPath))
}

var staticFile = regexp.MustCompile(`(?i)\.(?:html?|css|js|map|png|jpe?g|gif|svg|ico|webp|woff2?|ttf|txt|pdf)$`)
