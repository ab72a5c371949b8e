package memory

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// sign is one thing that is odd about a process, or about a record that has none.
type sign struct {
	*test
	process *Process
	detail  string
	shownBy []*record.Record
}

// parents gives who may start each of Windows' core processes. XP has winlogon in wininit's place.
var parents = map[string][]string{
	"smss.exe": {kernelName, "smss.exe"}, "csrss.exe": {"smss.exe"}, "wininit.exe": {"smss.exe"}, "winlogon.exe": {"smss.exe"},
	"services.exe": {"wininit.exe", "winlogon.exe"}, "lsass.exe": {"wininit.exe", "winlogon.exe"}, "lsm.exe": {"wininit.exe"},
	"svchost.exe": {"services.exe", "svchost.exe", "MsMpEng.exe"}, "spoolsv.exe": {"services.exe"},
}

var (
	oncePerSession = strings.Fields("lsass.exe services.exe wininit.exe lsm.exe")
	shells         = strings.Fields("cmd.exe powershell.exe pwsh.exe wscript.exe cscript.exe mshta.exe")
	unixShells     = strings.Fields("sh bash dash ash zsh ksh csh tcsh")
	// loaders run code that their arguments name, and are a usual home for injected code.
	loaders = strings.Fields("rundll32.exe regsvr32.exe mshta.exe msbuild.exe installutil.exe regasm.exe regsvcs.exe")
	// servers act on what comes in from the network or in a document.
	servers = map[string]*test{
		"wmiprvse.exe": throughWMI, "scrcons.exe": throughWMI, "wsmprovhost.exe": throughServer, "w3wp.exe": throughServer,
		"sqlservr.exe": throughServer,
		"winword.exe":  throughOffice, "excel.exe": throughOffice, "powerpnt.exe": throughOffice, "outlook.exe": throughOffice,
		"eqnedt32.exe": throughOffice,
	}
	// offline are the parts of Windows that have no use for a socket.
	offline = strings.Fields("notepad.exe calc.exe mspaint.exe wordpad.exe write.exe cmd.exe conhost.exe csrss.exe smss.exe winlogon.exe " +
		"userinit.exe dwm.exe")
)

// examine gives the signs that need more than one row to see.
func (c *Capture) examine(p *Process) (signs []sign) {
	note := func(t *test, shownBy []*record.Record, format string, args ...any) {
		signs = append(signs, sign{t, p, p.label() + " " + fmt.Sprintf(format, args...) + ".", shownBy})
	}
	if p.Linux {
		examineLinux(p, note)
		return signs
	}
	c.examinePlace(p, note)
	examineLineage(p, note)
	examineSockets(p, note)
	if core, sure := detect.Imitated(p.Name, p.Path); core != "" {
		note(either(sure, misspelt, nearlyNamed), nil, "is named nearly as %s is", core)
	}
	if inWindowsFolder(p.Get("claimed_path")) && !inWindowsFolder(p.Path) {
		note(forgedPath, []*record.Record{p.rowWith("claimed_path")},
			"gives a path in the Windows folder as its own, and the kernel gives another")
	}
	return signs
}

func inWindowsFolder(path string) bool {
	return strings.HasPrefix(winpath.Parse(path).Rest, `\windows\`)
}

type noter = func(t *test, shownBy []*record.Record, format string, args ...any)

func either(first bool, a, b *test) *test {
	if first {
		return a
	}
	return b
}

// examinePlace looks at where a process stands among the others.
func (c *Capture) examinePlace(p *Process, note noter) {
	if !c.ofThisBoot(p) {
		return
	}
	if allowed := parents[strings.ToLower(p.Name)]; allowed != nil && p.PPID != "" {
		rightful := c.first(func(other *Process) bool {
			return other.is(allowed[0]) && other.Running() && other.Start.Before(p.Start)
		})
		switch parent := p.Parent; {
		// A session's smss.exe ends at once, and another process may get its id within the same second.
		case parent != nil && !parent.is(allowed...) && (allowed[0] != "smss.exe" || parent.Start.Before(p.Start)):
			note(wrongParent, parent.Rows[:1], "was started by %s, and not by %s", parent.label(), allowed[0])
		case parent == nil && rightful != nil && rightful.PID != p.PPID && allowed[0] == "services.exe" && p.Running():
			note(lostParent, rightful.Rows[:1], "was started by process %s, which has gone, and not by %s", p.PPID, rightful.label())
		}
	}
	if p.is(oncePerSession...) && p.Running() && !c.boot.IsZero() {
		eldest := c.first(func(other *Process) bool {
			return other.is(p.Name) && other.Running() && c.ofThisBoot(other) && (other.Listed || !p.Listed) && !other.Start.Before(c.boot)
		})
		// A container has a session, and all of these processes, of its own.
		isSecond := eldest != nil && eldest != p && !p.Start.Before(c.boot)
		hasOddParent := p.Parent != nil && !p.Parent.is(parents[strings.ToLower(p.Name)]...)
		if isSecond && (p.Get("session") == eldest.Get("session") || hasOddParent) {
			note(twice, eldest.Rows[:1], "runs beside %s", eldest.label())
		}
	}
	if p.Scanned && !p.Listed && p.Running() && c.listIsWhole() {
		// The list is read at one moment, and the copying of memory goes on.
		later := c.first(func(other *Process) bool { return other.Listed && other.Start.After(p.Start) })
		sure := later != nil && !p.Start.IsZero() && p.Get("threads") != ""
		note(either(sure, hidden, unlisted), nil, "has not ended, and the kernel's list of processes lacks it")
	}
}

func (c *Capture) first(holds func(*Process) bool) *Process {
	return slice.Find(c.Processes, holds)
}

// listIsWhole is false if the list or the scan broke off, or they are of two images: then they differ by many.
func (c *Capture) listIsWhole() bool {
	listed, inBoth, missing := 0, 0, 0
	for _, p := range c.Processes {
		if p.Listed && p.Scanned {
			inBoth++
		}
		if p.Listed {
			listed++
		} else if p.Scanned && p.Running() && c.ofThisBoot(p) {
			missing++
		}
	}
	hasKernel := c.first(func(p *Process) bool { return p.Listed && p.Name == kernelName }) != nil
	return hasKernel && 2*inBoth > listed && missing <= min(listed/10, max(3, listed/20))
}

// examineLineage goes by names alone, which are often all that is left of a process.
func examineLineage(p *Process, note noter) {
	parent := p.Parent
	switch {
	case parent == nil:
	case p.is("powershell.exe") && parent.is("powershell.exe") && p.Get("wow64") == "true" && parent.Get("wow64") == "false":
		note(narrowed, parent.Rows[:1], "is a 32-bit PowerShell that the 64-bit %s started", parent.label())
	case p.Command != "" && p.image() != "" && parent.image() != "":
		// The rules for new processes have all that they need, and know the harmless command lines.
	case parent.asServer() != nil && (p.is(shells...) || p.is(loaders...)):
		note(parent.asServer(), parent.Rows[:1], "was started by %s", parent.label())
	case parent.is(shells...) && !parent.is("cmd.exe") && p.is(loaders...):
		note(scriptedLoader, parent.Rows[:1], "was started by %s", parent.label())
	}
}

// asServer gives the test for a shell that p starts, or nil if it is no server.
func (p *Process) asServer() *test {
	for name, t := range servers {
		if p.is(name) {
			return t
		}
	}
	return nil
}

func remoteOf(r *record.Record) (address netip.Addr, reachesOut bool) {
	address, err := netip.ParseAddr(r.Get("remote_ip"))
	return address.Unmap(), err == nil && r.Kind == artifact.MemoryConnection.Name && address.Unmap().IsGlobalUnicast()
}

func endOf(r *record.Record) string {
	if address, reachesOut := remoteOf(r); reachesOut {
		return "has a connection with " + address.String() + " port " + r.Get("remote_port")
	}
	return "listens on port " + r.Get("local_port")
}

func listens(r *record.Record) bool {
	local, err := netip.ParseAddr(r.Get("local_ip"))
	return strings.HasPrefix(r.Get("state"), "LISTEN") && err == nil && !local.IsLoopback()
}

func examineSockets(p *Process, note noter) {
	for _, r := range p.Owned {
		address, reachesOut := remoteOf(r)
		public, web := reachesOut && !address.IsPrivate(), slices.Contains([]string{"80", "443"}, r.Get("remote_port"))
		var t *test
		switch {
		case !reachesOut && !listens(r):
			continue
		case p.is("winlogon.exe") && !public: // it talks to domain controllers
			continue
		case p.is(offline...), p.is(loaders...) && (public || !reachesOut):
			t = oddOwner
		case p.is("lsass.exe", "services.exe", "spoolsv.exe", "wininit.exe") && public && !web:
			t = oddOwner
		case detect.InStagingFolder(p.Path):
			t = stagedOwner
		case p.is(shells...) && (public || !reachesOut):
			t = either(web, scriptOnTheWeb, oddOwner)
		default:
			continue
		}
		note(t, []*record.Record{r}, "%s", endOf(r))
	}
}

func examineLinux(p *Process, note noter) {
	for _, r := range p.Owned {
		if _, reachesOut := remoteOf(r); reachesOut && p.is(unixShells...) && slices.Contains([]string{"0", "1"}, r.Get("fd")) {
			note(socketShell, []*record.Record{r}, "%s as its input or output", endOf(r))
		}
	}
	// Kernel threads are children of kthreadd and have no file.
	inBrackets := strings.HasPrefix(p.Command, "[") && strings.HasSuffix(p.Command, "]")
	hasFalseTitle := inBrackets && !strings.HasPrefix(p.Command, "["+p.Name+"]") && !strings.HasPrefix(p.Path, "/usr/")
	isNamedAsOne := slices.ContainsFunc(kernelThreads, func(name string) bool {
		return strings.HasPrefix(strings.TrimPrefix(p.Name, "["), name)
	})
	if p.Path != "" && (hasFalseTitle || isNamedAsOne && p.PPID != "2") {
		note(falseKernelThread, nil, "looks like a kernel thread, and runs from a file")
	}
}

var kernelThreads = strings.Fields("kworker ksoftirqd kthreadd kswapd migration/ rcu_ kdevtmpfs khugepaged")
