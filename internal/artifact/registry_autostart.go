package artifact

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/format/hive"
)

var registryAutostartKind = &Kind{
	Name:      "autostart",
	About:     "A registry value that makes Windows start a program or load a library by itself. Windows' own entries are included.",
	Time:      registryKeyTime,
	TimeLabel: "key last written",
	Caveat:    "It does not prove that the program exists or ever ran, or say who added it.",
	Mechanism: "Registry",
	Fields: registryFields([]FieldDoc{
		{"mechanism", "How it starts, such as run, run_once, winlogon, ifeo, silent_process_exit, appinit, lsa_package, " +
			"logon_script or com_server."},
		{"value_name", "The value's name, or (Default)."},
		{"command", "The command line or library. A value that lists several gives a record for each."},
		{"program", "The program that command starts, or the library."},
		{"target", "What the entry hangs on, where its key names that: the program that is debugged, the COM class, the print monitor."},
		{"value_data", "The whole value, if it differs from command and is under 4,096 bytes."},
	}),
	Summary: []string{"mechanism", "value_name", "command"},
	Nature:  State,
	Shows: []event.Mapping{{Action: event.AutostartSet, Timing: event.AtOrBefore, Fields: bind(
		event.Program.From("program"), event.Command.From("command"), event.RegistryPath.By(registryValuePath, "key_path"),
		event.Trigger.From("mechanism"), event.UserName.From("user"), event.UserID.From("sid"), startsByItself,
	)}},
}

// registryForm is what an autostart's value holds.
type registryForm int

const (
	registryCommand   registryForm = iota // a command line, or one for each string of a multi-string
	registryCommands                      // command lines with commas between them
	registryLibrary                       // a path, or one for each string of a multi-string
	registryLibraries                     // paths with commas or spaces between them
)

type registryAutostart struct {
	mechanism string
	form      registryForm
	key       string   // a pattern, whose last "*" is the target
	values    []string // none means all
}

const (
	registrySession  = `Set\Control\Session Manager`
	registryTerminal = registryNT + `Terminal Server\Install\Software\Microsoft\Windows\CurrentVersion\`
	registryIFEO     = registryNT + `Image File Execution Options\*`
)

var registryAutostartPlaces = []registryAutostart{
	{"run", registryCommand, registryWindows + `Run`, nil},
	{"run", registryCommand, registryWindows + `RunServices`, nil},
	{"run", registryCommand, registryWindows + `Policies\Explorer\Run`, nil},
	{"run", registryCommand, registryTerminal + `Run`, nil},
	{"run", registryCommand, registryNT + `Windows`, []string{"Load", "Run"}},
	{"run_once", registryCommand, registryWindows + `RunOnce`, nil},
	{"run_once", registryCommand, registryWindows + `RunOnce\Setup`, nil},
	{"run_once", registryCommand, registryWindows + `RunOnceEx\*\**`, nil},
	{"run_once", registryCommand, registryWindows + `RunServicesOnce`, nil},
	{"run_once", registryCommand, registryTerminal + `RunOnce`, nil},
	{"winlogon", registryCommands, registryNT + `Winlogon`, []string{"Shell", "Userinit", "AppSetup", "System"}},
	{"winlogon", registryCommand, registryNT + `Winlogon`, []string{"Taskman", "VMApplet", "UIHost", "GinaDLL", "mpnotify"}},
	{"winlogon", registryCommand, registryWindows + `Policies\System`, []string{"Shell"}},
	{"winlogon", registryLibrary, registryNT + `Winlogon\Notify\*`, []string{"DllName"}},
	{"group_policy_extension", registryLibrary, registryNT + `Winlogon\GPExtensions\*`, []string{"DllName"}},
	{"ifeo", registryCommand, registryIFEO, []string{"Debugger"}},
	{"ifeo", registryCommand, registryIFEO + `\*`, []string{"Debugger"}},
	{"ifeo", registryLibraries, registryIFEO, []string{"VerifierDlls"}},
	{"silent_process_exit", registryCommand, registryNT + `SilentProcessExit\*`, []string{"MonitorProcess"}},
	{"crash_debugger", registryCommand, registryNT + `AeDebug`, []string{"Debugger"}},
	{"crash_debugger", registryCommand, `Software\Microsoft\Windows\Windows Error Reporting\Hangs`,
		[]string{"Debugger", "ReflectDebugger"}},
	{"appinit", registryLibraries, registryNT + `Windows`, []string{"AppInit_DLLs"}},
	{"appcert", registryLibrary, registrySession + `\AppCertDlls`, nil},
	{"shim_database", registryLibrary, registryNT + `AppCompatFlags\InstalledSDB\*`, []string{"DatabasePath"}},
	{"telemetry_controller", registryCommand, registryNT + `AppCompatFlags\TelemetryController\*`, []string{"Command"}},
	{"lsa_package", registryLibrary, `Set\Control\Lsa`, []string{"Authentication Packages", "Notification Packages", "Security Packages"}},
	{"lsa_package", registryLibrary, `Set\Control\Lsa\OSConfig`, []string{"Security Packages"}},
	{"lsa_package", registryLibrary, `Set\Control\LsaExtensionConfig\LsaSrv`, []string{"Extensions"}},
	{"lsa_package", registryLibrary, `Set\Services\NTDS`, []string{"LsaDbExtPt", "DirectoryServiceExtPt"}},
	{"lsa_package", registryLibraries, `Set\Control\SecurityProviders`, []string{"SecurityProviders"}},
	{"network_provider", registryLibrary, `Set\Services\*\NetworkProvider`, []string{"ProviderPath"}},
	{"logon_script", registryCommand, `User\Environment`, []string{"UserInitMprLogonScript"}},
	{"logon_script", registryLibrary, registryWindows + `Group Policy\Scripts\*\*\*`, []string{"Script"}},
	{"logon_script", registryLibrary, registryPolicies + `Windows\System\Scripts\*\*\*`, []string{"Script"}},
	{"active_setup", registryCommand, `Software\Microsoft\Active Setup\Installed Components\*`, []string{"StubPath"}},
	{"print_monitor", registryLibrary, `Set\Control\Print\Monitors\*`, []string{"Driver"}},
	{"print_processor", registryLibrary, `Set\Control\Print\Environments\*\Print Processors\*`, []string{"Driver"}},
	{"netsh_helper", registryLibrary, `Software\Microsoft\NetSh`, nil},
	{"time_provider", registryLibrary, `Set\Services\W32Time\TimeProviders\*`, []string{"DllName"}},
	{"dns_plugin", registryLibrary, `Set\Services\DNS\Parameters`, []string{"ServerLevelPluginDll"}},
	{"autodial", registryLibrary, `Set\Services\WinSock2\Parameters`, []string{"AutodialDLL"}},
	{"boot_execute", registryCommand, registrySession, []string{"BootExecute", "SetupExecute", "Execute", "S0InitialCommand"}},
	{"boot_execute", registryCommand, `Set\Control\BootVerificationProgram`, []string{"ImagePath"}},
	{"boot_execute", registryCommand, `System\Setup`, []string{"CmdLine"}},
	{"safe_mode_shell", registryCommand, `Set\Control\SafeBoot`, []string{"AlternateShell"}},
	{"remote_desktop", registryCommands, `Set\Control\Terminal Server\Wds\rdpwd`, []string{"StartupPrograms"}},
	{"remote_desktop", registryCommand, `Set\Control\Terminal Server\WinStations\*`, []string{"InitialProgram"}},
	{"screensaver", registryCommand, `User\Control Panel\Desktop`, []string{"SCRNSAVE.EXE"}},
	{"screensaver", registryCommand, registryPolicies + `Windows\Control Panel\Desktop`, []string{"SCRNSAVE.EXE"}},
	{"command_processor", registryCommand, `Software\Microsoft\Command Processor`, []string{"AutoRun"}},
	{"office_test", registryLibrary, `Software\Microsoft\Office test\Special\Perf`, nil},
	{"dotnet_profiler", registryLibrary, `User\Environment`, []string{"COR_PROFILER_PATH", "CORECLR_PROFILER_PATH"}},
	{"dotnet_profiler", registryLibrary, registrySession + `\Environment`, []string{"COR_PROFILER_PATH", "CORECLR_PROFILER_PATH"}},
	{"com_server", registryLibrary, `Classes\CLSID\*\InprocServer32`, []string{""}},
	{"com_server", registryLibrary, `Classes\CLSID\*\ScriptletURL`, []string{""}},
	{"com_server", registryCommand, `Classes\CLSID\*\LocalServer32`, []string{""}},
	// Elevating programs open these classes, and a user's own definition wins.
	{"file_handler", registryCommand, `Classes\exefile\shell\*\command`, []string{""}},
	{"file_handler", registryCommand, `Classes\mscfile\shell\*\command`, []string{""}},
	{"file_handler", registryCommand, `Classes\ms-settings\shell\*\command`, []string{""}},
	{"file_handler", registryCommand, `Classes\Folder\shell\*\command`, []string{""}},
	{"file_handler", registryCommand, `Machine\Classes\exefile\shell\*\command`, []string{""}},
	{"file_handler", registryCommand, `Machine\Classes\txtfile\shell\*\command`, []string{""}},
}

func registryAutostarts(s *registryScan) {
	for _, place := range registryAutostartPlaces {
		for _, v := range s.values(place.key, place.values...) {
			for i, command := range place.form.split(v) {
				r, program := registryFromValue(registryAutostartKind, v).nth(i), strings.Trim(command, `"`)
				if place.form == registryCommand || place.form == registryCommands {
					program = registryProgram(strings.TrimPrefix(command, "||")) // RunOnceEx marks a command so
				}
				if place.mechanism == "logon_script" {
					command = strings.TrimSpace(command + " " + v.Key.Text("Parameters"))
				}
				r.Fields.AddText("mechanism", place.mechanism)
				r.Fields.AddText("value_name", registryValueName(v))
				r.Fields.AddText("command", command)
				r.Fields.AddText("program", program)
				r.Fields.AddText("target", place.target(v.Key))
				if data := v.Text(); data != command && len(data) < 4096 {
					r.Fields.AddText("value_data", data)
				}
				s.send(r)
			}
		}
	}
}

// target gives the name that the pattern's last "*" matched.
func (place registryAutostart) target(k *hive.Key) string {
	last := strings.LastIndex(place.key, "*")
	if last < 0 || strings.HasSuffix(place.key, "**") || place.mechanism == "logon_script" {
		return ""
	}
	up := strings.Count(place.key[last:], `\`)
	if place.key == registryIFEO+`\*` { // a filter for one path, under the program's own key
		up = 1
	}
	for range up {
		k = k.Parent
	}
	return k.Name
}

func (form registryForm) split(v *hive.Value) (items []string) {
	for _, text := range v.Strings() {
		quoted := false
		for item := range strings.FieldsFuncSeq(text, func(r rune) bool {
			quoted = quoted != (r == '"')
			return !quoted && (r == ',' && form == registryCommands || form == registryLibraries && (r == ',' || r == ' '))
		}) {
			item = strings.TrimSpace(item)
			if strings.Trim(item, `"`) != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

var (
	// registryUnquoted finds a program whose path holds spaces but no quotes. It stops at anything that starts an argument.
	registryUnquoted = regexp.MustCompile(`(?i)^(\S*?(?: +[^-/"%\s:][^\s:"]*?| - ` +
		`[^\s:"]*?)*?\.(?:exe|com|bat|cmd|scr|pif|dll|sys|cpl|vbs|vbe|js|jse|wsf|hta|ps1|lnk|msi))(?:[\s,]|$)`)
	registryIsPath = regexp.MustCompile(`^\S*[\\%]`)
)

// registryProgram gives the program that a command line starts.
func registryProgram(command string) string {
	command = strings.TrimSpace(command)
	if quoted, ok := strings.CutPrefix(command, `"`); ok {
		program, _, _ := strings.Cut(quoted, `"`)
		return program
	}
	if found := registryUnquoted.FindStringSubmatch(command); found != nil && registryIsPath.MatchString(command) {
		return found[1]
	}
	if end := strings.IndexFunc(command, unicode.IsSpace); end >= 0 {
		return command[:end]
	}
	return command
}

var registryServiceKind = &Kind{
	Name:      "service",
	About:     "A service or driver in the current control set.",
	Time:      "When the service's key was last written: at its installation or at any later change.",
	TimeLabel: "key last written",
	Caveat:    "It does not prove that the service ever started or that its program exists.",
	Mechanism: "Registry",
	Fields: registryFields([]FieldDoc{
		{"service_name", "The name of the service's key."},
		{"display_name", "The name that people see, or a reference to it in a resource file."},
		{"command", "The ImagePath value. A driver may have none."},
		{"program", "The program that command starts."},
		{"service_dll", "The library that svchost.exe loads for the service."},
		{"service_dll_written", "When the key that names service_dll was last written."},
		{"start", "boot, system, automatic, manual or disabled."},
		{"type", "kernel_driver, file_system_driver, own_process, shared_process, user_own_process or user_shared_process; " +
			"else the number."},
		{"account", "The account that the service runs as."},
		{"failure_command", "What is run when the service fails."},
		{"description", "The service's description."},
	}),
	Summary: []string{"service_name", "command", "service_dll"},
	Nature:  State,
	Shows: []event.Mapping{{Action: event.ServiceInstalled, Timing: event.Untimed, Fields: bind(
		event.Module.From("service_dll"), event.Program.From("program"), event.Name.From("service_name"), event.Command.From("command"),
		event.State.Via(serviceState, "start"),
	)}},
}

var (
	registryServiceStarts = map[string]string{"0": "boot", "1": "system", "2": "automatic", "3": "manual", "4": "disabled"}
	registryServiceTypes  = map[uint64]string{
		0x01: "kernel_driver", 0x02: "file_system_driver", 0x10: "own_process", 0x20: "shared_process", 0x30: "shared_process",
		0x50: "user_own_process", 0x60: "user_shared_process",
	}
)

func registryServices(s *registryScan) {
	for _, k := range s.keys(`Set\Services\*`) {
		library := cmp.Or(k.Key("Parameters").Value("ServiceDll"), k.Value("ServiceDll"))
		if cmp.Or(k.Value("Type"), k.Value("ImagePath"), library) == nil {
			continue // performance counters and other settings also live here
		}
		r := registryFromKey(registryServiceKind, k)
		r.Fields.AddText("service_name", k.Name)
		r.copyText(k, "display_name", "DisplayName", "command", "ImagePath")
		r.Fields.AddText("program", registryProgram(k.Text("ImagePath")))
		if library != nil {
			r.Fields.AddText("service_dll", library.Text())
			registryAddTime(&r.Fields, "service_dll_written", library.Key.Written)
		}
		const typeBits = 0x7f // the others mark an instance, a packaged or an interactive service
		kind, _ := k.Value("Type").Number()
		r.Fields.AddText("start", cmp.Or(registryServiceStarts[k.Text("Start")], k.Text("Start")))
		r.Fields.AddText("type", cmp.Or(registryServiceTypes[kind&typeBits], k.Text("Type")))
		r.copyText(k, "account", "ObjectName", "failure_command", "FailureCommand", "description", "Description")
		s.send(r)
	}
}
