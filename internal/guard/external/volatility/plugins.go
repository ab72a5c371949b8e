package volatility

import "github.com/daubert-dfir/daubert/internal/artifact"

// Plugin is one run of Volatility.
type Plugin struct {
	// Label names its result.
	Label string
	// Classes are its full names, newest first: a part of a name may match several plugins, and releases move them.
	Classes []string
	Args    []string
	// MayBeEmpty is set if a whole image of a healthy host often gives no rows.
	MayBeEmpty bool
}

// Playbook is the order in which an image of one platform is read.
type Playbook struct {
	// Probe shows whether Volatility can read the image at all. Plugins follow it.
	Probe   Plugin
	Plugins []Plugin
}

func plugin(label string, classes ...string) Plugin { return Plugin{Label: label, Classes: classes} }

func optional(p Plugin) Plugin {
	p.MayBeEmpty = true
	return p
}

func registryKey(label, key string) Plugin {
	return Plugin{label, []string{"windows.registry.printkey.PrintKey"}, []string{"--key", key}, true}
}

// Playbooks has one for each platform.
var Playbooks = map[artifact.Platform]Playbook{
	artifact.Windows: {
		Probe: plugin("windows.info", "windows.info.Info"),
		Plugins: []Plugin{
			// The scans take longest, so they start first.
			plugin("windows.netscan", "windows.netscan.NetScan"), plugin("windows.psscan", "windows.psscan.PsScan"),
			plugin("windows.pslist", "windows.pslist.PsList"), plugin("windows.pstree", "windows.pstree.PsTree"),
			registryKey("windows.computer_name", `ControlSet001\Control\ComputerName\ComputerName`),
			plugin("windows.malfind", "windows.malware.malfind.Malfind", "windows.malfind.Malfind"),
			plugin("windows.svcscan", "windows.svcscan.SvcScan"),
			plugin("windows.dlllist", "windows.dlllist.DllList"), plugin("windows.cmdline", "windows.cmdline.CmdLine"),
			optional(plugin("windows.scheduled_tasks", "windows.registry.scheduled_tasks.ScheduledTasks", "windows.scheduled_tasks.ScheduledTasks")),
			registryKey("windows.machine_run_key", `Microsoft\Windows\CurrentVersion\Run`),
			registryKey("windows.user_run_keys", `Software\Microsoft\Windows\CurrentVersion\Run`),
		},
	},
	artifact.Linux: {
		Probe: plugin("linux.pslist", "linux.pslist.PsList"),
		// On Linux only psaux and process_spoofing tell what a process is.
		Plugins: []Plugin{
			plugin("linux.sockstat", "linux.sockstat.Sockstat"), plugin("linux.psaux", "linux.psaux.PsAux"),
			plugin("linux.process_spoofing", "linux.malware.process_spoofing.ProcessSpoofing"),
			optional(plugin("linux.malfind", "linux.malware.malfind.Malfind", "linux.malfind.Malfind")),
			optional(plugin("linux.library_list", "linux.library_list.LibraryList")), optional(plugin("linux.bash", "linux.bash.Bash")),
		},
	},
}
