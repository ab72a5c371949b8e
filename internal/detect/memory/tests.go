package memory

import (
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

// test is a rule, whether it is written in Sigma or here.
type test struct {
	finding.Rule
	description, outcome string
	// family is equal for tests that may well describe one fact. Signs of several families add up.
	family string
}

func (t *test) rank() int { return severity.Rank(t.Level) }

func fromRule(rule *sigma.Rule) *test {
	return &test{
		detect.Describe(rule),
		rule.Description, rule.Outcome, "rule",
	}
}

func define(family, id, level, title, tags, description, benign, next string) *test {
	t := &test{
		Rule: finding.Rule{
			ID: "daubert-memory-" + id, Title: title, Level: level, Author: "Daubert", FalsePositives: []string{benign}, NextStep: next,
		},
	}
	for tag := range strings.FieldsSeq(tags) {
		t.Tags = append(t.Tags, "attack."+tag)
	}
	t.description, t.family = description, family
	t.Role = finding.Unusual
	// Nothing honest misspells a core name, reads a shell from a socket or poses as the kernel. Other signs can come of a smeared image.
	if slices.Contains([]string{"misspelt", "socket-shell", "false-kernel-thread"}, id) {
		t.Role = finding.Anchor
	}
	return t
}

const (
	dumpIt     = "Dump the process from the image, and compare it with the file on disk."
	followPeer = "Look for the address in proxy and firewall logs, and for injected code in the process."
)

var (
	wrongParent = define("parent", "wrong-parent", "high", "Core Windows process has the wrong parent", "stealth t1036.005 t1055.012",
		"Windows starts each of its core processes from one fixed parent.", "Security software that starts a copy to inspect it", dumpIt)
	lostParent = define("parent", "lost-parent", "medium", "Service host was not started by the service manager",
		"stealth t1036.005 t1055.012",
		"Its parent has ended, and the service manager never does.", "Security software or an installer that starts one", dumpIt)
	twice = define("count", "twice", "high", "Core Windows process runs twice", "stealth t1036.005",
		"Windows runs one of each of these.", "Output of two images in one folder", dumpIt)
	misspelt = define("name", "misspelt", "high", "Process bears a misspelling of a core Windows name", "stealth t1036.005",
		"The name is made to be overlooked in a list of processes.", "A test or training tool", dumpIt)
	nearlyNamed = define("name", "nearly-named", "medium", "Process is named nearly as a core Windows process is", "stealth t1036.005",
		"The name may be made to be overlooked in a list of processes.", "A product whose name happens to be close", dumpIt)
	forgedPath = define("name", "forged-path", "high", "Process gives a false path as its own", "stealth t1036.005",
		"Tools that list processes read the path from the process, which can rewrite it.", "A link or junction from the Windows folder", dumpIt)
	hidden = define("hidden", "hidden", "high", "Running process is hidden from the kernel's list", "stealth t1014",
		"A scan of memory found it with live threads. A rootkit hides a process by unlinking it.", "Memory that changed while it was copied",
		"Run windows.malware.psxview and windows.modscan, and dump the process.")
	unlisted = define("hidden", "unlisted", "low", "Process is missing from the kernel's list", "stealth t1014",
		"It may have started while memory was being copied.", "A process that started or ended during the capture",
		"Compare its start with the time of the capture.")
	throughWMI = define("parent", "through-wmi", "medium", "WMI provider host is the parent of a shell", "execution lateral-movement t1047",
		"Remote execution through WMI looks like this on the target.", "Management and monitoring agents",
		"Find the network logon just before it to learn the source host, and the command in the PowerShell and Security logs.")
	throughServer = define("parent", "through-server", "medium", "Web, database or remoting server is the parent of a shell",
		"execution t1059",
		"Web shells and remote commands look like this.", "An administrator's session, or an application that runs scripts",
		"Find the request or logon just before it, and the command in the PowerShell and Security logs.")
	throughOffice = define("parent", "through-office", "medium", "Office program is the parent of a shell", "execution t1204.002",
		"Macros and exploits in documents look like this.", "An add-in, or opening a picture or printer dialog",
		"Find the document that was open, and where it came from.")
	narrowed = define("width", "narrowed", "medium", "PowerShell started a 32-bit copy of itself", "execution t1059.001",
		"Stagers do this to run 32-bit shellcode.", "A script that needs a 32-bit driver or component",
		"Run malfind on the child, and read the PowerShell log.")
	scriptedLoader = define("loader", "scripted-loader", "low", "Script host started a program that loads other code", "stealth t1218",
		"Attack frameworks start these to inject into them. Memory does not give the whole command.", "Installation and logon scripts",
		"Find the command line in the Security or Sysmon log.")
	oddOwner = define("network", "odd-owner", "medium", "Program with no use for the network has a socket", "command-and-control t1071",
		"Injected or scripted code talks through the process that holds it.", "A file opened from a share, or an administrator's script",
		followPeer)
	stagedOwner = define("network", "staged-owner", "medium", "Program in a staging folder has a socket", "command-and-control t1071",
		"It lies where every user may write and no installer does.", "A portable tool, perhaps the responder's", followPeer)
	scriptOnTheWeb = define("network", "script-on-the-web", "low", "Script host has a connection to a web server on the internet",
		"command-and-control t1071.001",
		"The port does not tell what was sent.", "Scripts that manage cloud services or fetch modules", followPeer)
	socketShell = define("network", "socket-shell", "high", "Shell reads its commands from a socket", "execution t1059.004",
		"A reverse or bind shell looks like this.", "A script that inetd or a socket unit runs", followPeer)
	falseKernelThread = define("name", "false-kernel-thread", "high", "Linux process poses as a kernel thread", "stealth t1036.004",
		"Kernel threads have no program file.", "A program that sets its own title in brackets", dumpIt)
)
