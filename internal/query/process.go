package query

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// ProcessRef is how a record names a process at some time.
type ProcessRef struct {
	Host, GUID, PID string
	// Executable is a path, or only a name, which memory cuts short.
	Executable string
	At         time.Time
	// Record is the id of the record that names it.
	Record string
}

func refIn(e event.Event, guid, pid event.Field, executable string) ProcessRef {
	return ProcessRef{e.Record.Host, e.Get(guid), e.Get(pid), executable, e.Record.Time, e.Record.ID()}
}

// ActorOf names the process that an event is about, or that did it.
func ActorOf(e event.Event) ProcessRef {
	return refIn(e, event.ProcessGUID, event.PID, cmp.Or(e.Get(event.Executable), e.Get(event.ProcessName)))
}

// ParentOf names the parent of a process that starts.
func ParentOf(e event.Event) ProcessRef {
	return refIn(e, event.ParentGUID, event.ParentPID, e.Get(event.ParentExecutable))
}

// TargetOf names the process that was opened or injected into.
func TargetOf(e event.Event) ProcessRef {
	return refIn(e, event.TargetGUID, event.TargetPID, e.Get(event.TargetExecutable))
}

// IsZero reports whether the record names no process by an id.
func (ref ProcessRef) IsZero() bool { return ref.GUID == "" && ref.PID == "" }

// Process is one run of a program. It is its GUID, or else its host, boot, id and start.
type Process struct {
	Host, GUID, PID         string
	Executable, CommandLine string
	OriginalName            string
	User                    account.Account
	// Started is zero for a process that records only name, and Ended if its end was not logged.
	Started, Ended time.Time
	// Assumed is what its start rests on.
	Assumed record.Assumed
	// Records holds the ids of its starts, or else of the first record that was seen to name it.
	Records []string

	Parent   *Process
	Children []*Process
	// Session is nil if its start names none, or one of Windows' own.
	Session *Session

	parent        ProcessRef
	parentCommand string
	session       SessionRef
}

// StartOf gives the process whose start an event is, not yet joined with any other. It is nil if the event gives it no id.
func StartOf(e event.Event) *Process {
	ref := ActorOf(e)
	if e.Action != event.ProcessStarted || ref.IsZero() {
		return nil
	}
	end, _ := time.Parse(time.RFC3339Nano, e.Get(event.ProcessEnd))
	return &Process{
		Host: ref.Host, GUID: ref.GUID, PID: ref.PID, Executable: ref.Executable, CommandLine: e.Get(event.CommandLine),
		OriginalName: e.Get(event.OriginalName), User: account.Of(e), Started: ref.At, Ended: end, Records: []string{ref.Record},
		parent: ParentOf(e), parentCommand: e.Get(event.ParentCommandLine), session: SessionOf(e), Assumed: e.Record.Assumed.OfTime(),
	}
}

// Name is the program's file name in lower case.
func (p *Process) Name() string { return nameOf(p.Executable) }

func nameOf(executable string) string { return strings.ToLower(winpath.Base(executable)) }

// shortestCutName is the length to which the kernel cuts a process's name.
const shortestCutName = 14

// SameName compares the names of programs, either of which a kernel may have cut short.
func SameName(a, b string) bool {
	if n := min(len(a), len(b)); n == shortestCutName || n == shortestCutName+1 {
		a, b = a[:n], b[:n]
	}
	return strings.EqualFold(a, b)
}

// SameProgram reports whether two records may name one program. A name that is missing, or in 8.3 form, rules out nothing.
func SameProgram(a, b string) bool {
	a, b = nameOf(a), nameOf(b)
	return a == "" || b == "" || SameName(a, b) || strings.Contains(a+b, "~")
}

// fits reports whether nothing but time rules out that ref names p.
func (p *Process) fits(ref ProcessRef) bool {
	return (p.GUID == "" || ref.GUID == "" || p.GUID == ref.GUID) && SameProgram(p.Executable, ref.Executable)
}

// Process gives the process that a record names, or nil if it names none. One whose start is not known is made on first sight.
func (h *History) Process(ref ProcessRef) *Process { return h.host(ref.Host).process(ref, nil) }

// SameProcess reports whether two records name one process, and whether its start is known. It does not depend on earlier lookups.
func (h *History) SameProcess(a, b ProcessRef) (same, started bool) {
	host := h.host(a.Host)
	p, gap := host.loggedProcess(a, nil)
	q, otherGap := host.loggedProcess(b, nil)
	switch {
	case a.GUID != "" && b.GUID != "":
		return a.GUID == b.GUID, p != nil
	case p != nil || q != nil:
		return p == q, p == q
	}
	return a.PID != "" && gap == otherGap && SameProgram(a.Executable, b.Executable), false
}

func (h *hostHistory) process(ref ProcessRef, child *Process) *Process {
	if ref.IsZero() {
		return nil
	}
	if p := h.byGUID[ref.GUID]; p != nil {
		return p
	}
	p, gap := h.loggedProcess(ref, child)
	if p == nil {
		return h.unloggedProcess(ref, gap)
	}
	return p
}

// loggedProcess gives the process if its start is known, and else the gap between the logged uses of its id in which it ran.
func (h *hostHistory) loggedProcess(ref ProcessRef, child *Process) (*Process, unloggedKey) {
	if p := h.byGUID[ref.GUID]; p != nil && !p.Started.IsZero() {
		return p, unloggedKey{}
	}
	uses := h.byPID[ref.PID]
	next := sort.Search(len(uses), func(i int) bool { return uses[i].Started.After(ref.At) })
	if next > 0 && uses[next-1] == child {
		next--
	}
	if next > 0 && h.isRunning(uses[next-1], ref) {
		return uses[next-1], unloggedKey{}
	}
	// A sensor can log a start a moment after another log has recorded what the process did.
	if next < len(uses) && uses[next] != child && ref.Executable != "" && uses[next].Started.Sub(ref.At) <= LogDelay && uses[next].fits(ref) {
		return uses[next], unloggedKey{}
	}
	return nil, unloggedKey{ref.PID, h.boot(ref.At), next}
}

func (h *hostHistory) isRunning(p *Process, ref ProcessRef) bool {
	ended := !p.Ended.IsZero() && ref.At.Sub(p.Ended) > LogDelay
	return !ended && h.boot(p.Started) == h.boot(ref.At) && p.fits(ref)
}

func (h *hostHistory) unloggedProcess(ref ProcessRef, key unloggedKey) *Process {
	i := slices.IndexFunc(h.unlogged[key], func(p *Process) bool { return ref.PID != "" && p.fits(ref) })
	if i < 0 {
		i = len(h.unlogged[key])
		h.unlogged[key] = append(h.unlogged[key], &Process{Host: ref.Host, PID: ref.PID, Records: []string{ref.Record}})
	}
	p := h.unlogged[key][i]
	p.GUID = cmp.Or(p.GUID, ref.GUID)
	p.Executable = fullerPath(p.Executable, ref.Executable)
	if p.GUID != "" {
		h.byGUID[p.GUID] = p
	}
	return p
}

// fullerPath prefers a path with a drive to a device's path or a bare name.
func fullerPath(known, other string) string {
	if known == "" || !strings.Contains(known, `:\`) && strings.Contains(other, `:\`) {
		return other
	}
	return known
}

func (h *hostHistory) resolveProcesses() (processes []*Process) {
	slices.SortFunc(h.starts, func(a, b *Process) int { return byTime(a.Started, b.Started, a.Records[0], b.Records[0]) })
	slices.SortFunc(h.ends, func(a, b ProcessRef) int { return byTime(a.At, b.At, a.Record, b.Record) })
	byCommand := map[command]*Process{}
	for _, start := range h.starts {
		p := h.twinOf(start, byCommand[start.command()])
		if p == nil {
			p = start
			processes = append(processes, p)
			byCommand[p.command()] = p
		} else {
			p.absorb(start)
		}
		if start.PID != "" && (p == start || p.PID == "") {
			p.PID = start.PID
			h.byPID[p.PID] = append(h.byPID[p.PID], p)
		}
		if p.GUID != "" {
			h.byGUID[p.GUID] = p
		}
	}
	for _, end := range h.ends {
		if p := h.process(end, nil); p != nil && !p.Started.IsZero() && p.Ended.IsZero() {
			p.Ended = end.At
		}
	}
	for _, p := range processes {
		p.Session = h.session(p.session)
		p.adopt(h.process(p.parent, p))
	}
	h.starts, h.ends = nil, nil
	return processes
}

// command stands in for a process id that an export has lost: NXLog writes its own over Sysmon's.
type command struct{ parent, line string }

func (p *Process) command() command { return command{p.parent.PID, p.CommandLine} }

// twinOf finds the process of which another log has already given this start. alike is the latest with its command.
func (h *hostHistory) twinOf(start, alike *Process) *Process {
	if p := h.byGUID[start.GUID]; p != nil {
		return p
	}
	if uses := h.byPID[start.PID]; len(uses) > 0 && uses[len(uses)-1].mayBe(start) {
		return uses[len(uses)-1]
	}
	if alike != nil && alike.CommandLine != "" && (alike.PID == "") != (start.PID == "") && alike.mayBe(start) {
		return alike
	}
	return nil
}

func (p *Process) mayBe(start *Process) bool {
	otherParent := p.parent.PID != "" && start.parent.PID != "" && p.parent.PID != start.parent.PID
	return start.Started.Sub(p.Started) <= LogDelay && !otherParent && p.fits(ProcessRef{GUID: start.GUID, Executable: start.Executable})
}

func (p *Process) absorb(twin *Process) {
	p.Records = append(p.Records, twin.Records...)
	// The start that says most comes first.
	if p.GUID == "" && twin.GUID != "" || p.CommandLine == "" && twin.CommandLine != "" {
		p.Records = slices.Insert(p.Records[:len(p.Records)-1], 0, twin.Records[0])
	}
	p.GUID, p.Ended = cmp.Or(p.GUID, twin.GUID), cmp.Or(p.Ended, twin.Ended)
	p.Executable = fullerPath(p.Executable, twin.Executable)
	p.CommandLine = cmp.Or(p.CommandLine, twin.CommandLine)
	p.OriginalName = cmp.Or(p.OriginalName, twin.OriginalName)
	if p.parent.IsZero() || p.parent.GUID == "" && twin.parent.GUID != "" {
		p.parent, p.parentCommand = twin.parent, twin.parentCommand
	}
	// A sensor that gives GUIDs names the process's own account and session. An old audit log names only its creator's.
	if p.User.IsZero() || twin.GUID != "" {
		p.User = cmp.Or(twin.User, p.User)
	}
	if p.session.ID == "" || twin.GUID != "" && twin.session.ID != "" {
		p.session = twin.session
	}
}

// adopt sets the parent, unless forged or damaged records would close a circle.
func (p *Process) adopt(parent *Process) {
	// Parents are set in order of time, so only a process that already has children can be an ancestor.
	for ancestor := parent; ancestor != nil && (ancestor == p || len(p.Children) > 0); ancestor = ancestor.Parent {
		if ancestor == p {
			return
		}
	}
	if parent == nil {
		return
	}
	p.Parent = parent
	parent.Children = append(parent.Children, p)
	parent.CommandLine = cmp.Or(parent.CommandLine, p.parentCommand)
}
