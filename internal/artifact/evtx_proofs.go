package artifact

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// The providers whose events prove more than that they were logged.
const (
	Sysmon   = "Microsoft-Windows-Sysmon"
	Auditing = "Microsoft-Windows-Security-Auditing"
	Defender = "Microsoft-Windows-Windows Defender"

	evtxServices = "Service Control Manager"
	evtxTasks    = "Microsoft-Windows-TaskScheduler"
)

var evtxChannels = map[string]string{
	Sysmon: Sysmon + "/Operational", Auditing: "Security", Defender: Defender + "/Operational",
	evtxServices: "System", evtxTasks: evtxTasks + "/Operational",
}

// IsEvent reports whether r is one of these events, from this provider, in the provider's own channel.
func IsEvent(r *record.Record, provider string, ids ...int) bool {
	id, err := strconv.Atoi(r.Get("EventID"))
	return err == nil && r.Kind == "evtx" && slices.Contains(ids, id) && r.Get("Provider_Name") == provider &&
		(evtxChannels[provider] == "" || r.Get("Channel") == evtxChannels[provider])
}

func evtxIs(provider string, ids ...int) func(*record.Record) bool {
	return func(r *record.Record) bool { return IsEvent(r, provider, ids...) }
}

var evtxProofs = []Proof{
	{Says: Executed, Subjects: []string{"Image"}, Times: []string{"UtcTime"}, When: evtxIs(Sysmon, 1)},
	{Says: Executed, Subjects: []string{"NewProcessName"}, When: evtxIs(Auditing, 4688)},
	{Says: Executed, Subjects: []string{"Path"}, When: evtxIs(evtxTasks, 129)},
	{Says: Blocked, Subjects: []string{"Path"}, Extract: DefenderResources, When: evtxDefenderStopped},
	{Says: Blocked, Subjects: []string{"Threat Name"}, When: evtxDefenderStopped},
	{Says: Blocked, Subjects: []string{"Process Name"}, When: evtxIs(Defender, 1121, 1123)},
	{Says: Blocked, Subjects: []string{"TargetFilename"}, When: evtxIs(Sysmon, 27, 28)},
	{Says: Blocked, Subjects: []string{"DestAddress"}, When: evtxIs(Auditing, 5157)},
	{Says: Blocked, Subjects: []string{"FilePath", "FullFilePath"}, When: evtxIs("Microsoft-Windows-AppLocker", 8004, 8007)},
	{Says: Persisted, Subjects: []string{"ServiceName"}, When: evtxServiceInstall},
	{Says: Persisted, Subjects: []string{"ImagePath", "ServiceFileName"}, Extract: evtxProgram, When: evtxServiceInstall},
	{Says: Persisted, Subjects: []string{"TaskName"}, When: evtxIs(Auditing, 4698, 4702)},
	{Says: Persisted, Subjects: []string{"TaskName"}, When: evtxIs(evtxTasks, 106, 140)},
	{Says: Persisted, Subjects: []string{"Name", "Consumer"}, When: evtxWMIChange},
	{Says: Persisted, Subjects: []string{"CONSUMER"}, Extract: evtxConsumer, When: evtxIs("Microsoft-Windows-WMI-Activity", 5861)},
	{Says: Persisted, Subjects: []string{"TargetObject"}, When: evtxAutostartSet},
	{Says: Persisted, Subjects: []string{"Details"}, Extract: evtxProgram, When: evtxAutostartSet},
	{Says: Deleted, Subjects: []string{"TargetFilename"}, When: evtxIs(Sysmon, 23, 26)},
	{Says: Deleted, Subjects: []string{"TaskName"}, When: evtxIs(Auditing, 4699)},
	{Says: Deleted, Subjects: []string{"TaskName"}, When: evtxIs(evtxTasks, 141)},
	{Says: Deleted, Subjects: []string{"TargetUserName"}, When: evtxIs(Auditing, 4726)},
	{Says: LoggedOn, Subjects: []string{"TargetUserName", "TargetUserSid"}, When: evtxIs(Auditing, 4624)},
	{Says: LoggedOn, Subjects: []string{"User"}, When: evtxIs("Microsoft-Windows-TerminalServices-LocalSessionManager", 21, 25)},
	{Says: Connected, Subjects: []string{"DestinationIp", "DestinationHostname", "SourceIp", "Image"}, When: evtxIs(Sysmon, 3)},
	{Says: Connected, Subjects: []string{"DestAddress", "SourceAddress", "Application"}, When: evtxIs(Auditing, 5156)},
	{Says: Present, Subjects: []string{"TargetFilename"}, When: evtxIs(Sysmon, 2, 11, 15, 23, 26, 29)},
	{Says: Present, Subjects: []string{"ImageLoaded"}, When: evtxIs(Sysmon, 6, 7)},
	{Says: Present, Subjects: []string{"Path"}, Extract: evtxDefenderFiles, When: evtxIs(Defender, 1006, 1007, 1008, 1116, 1117, 1118, 1119)},
	{Says: Present, Subjects: []string{"Image", "ParentImage"}, When: evtxIs(Sysmon, 1, 5)},
	{Says: Present, Subjects: []string{"NewProcessName", "ParentProcessName"}, When: evtxIs(Auditing, 4688)},
	// Sysmon 5 is left out: a process that antivirus kills before its first instruction also ends.
	{Says: Executed, Subjects: []string{"ParentImage"}, Untimed: true, When: evtxIs(Sysmon, 1)},
	{Says: Executed, Subjects: []string{"ParentProcessName"}, Untimed: true, When: evtxIs(Auditing, 4688)},
	{Says: Executed, Subjects: []string{"Image", "SourceImage"}, Untimed: true, When: evtxIs(Sysmon, 2, 3, 8, 9, 10, 11, 12, 13, 14, 15, 17, 18, 22, 23, 26)},
}

func evtxServiceInstall(r *record.Record) bool {
	return IsEvent(r, evtxServices, 7045) || IsEvent(r, Auditing, 4697)
}

func evtxWMIChange(r *record.Record) bool {
	return IsEvent(r, Sysmon, 20, 21) && r.Get("Operation") != "Deleted"
}

var evtxAutostartKey = regexp.MustCompile(`(?i)\\CurrentVersion\\(Policies\\Explorer\\)?Run(Once|OnceEx|Services)?\\|` +
	`\\Winlogon\\(Shell|Userinit)$|\\Image File Execution Options\\[^\\]+\\Debugger$|\\SilentProcessExit\\[^\\]+\\MonitorProcess$|` +
	`\\Services\\[^\\]+\\(ImagePath|Parameters\\ServiceDll)$|\\UserInitMprLogonScript$|\\AppInit_DLLs$`)

func evtxAutostartSet(r *record.Record) bool {
	return IsEvent(r, Sysmon, 13) && evtxAutostartKey.MatchString(r.Get("TargetObject"))
}

// evtxDefenderStopped goes by the action's number, since its name is translated: clean, quarantine, remove or block.
func evtxDefenderStopped(r *record.Record) bool {
	return IsEvent(r, Defender, 1007, 1117) && slices.Contains([]string{"1", "2", "3", "10"}, r.Get("Action ID")+r.Get("Cleaning Action ID")) &&
		strings.Trim(r.Get("Error Code"), "0x") == ""
}

func evtxProgram(command string) []string { return []string{winpath.Program(command)} }

// evtxConsumer reads ActiveScriptEventConsumer="Name".
func evtxConsumer(text string) []string {
	_, name, _ := strings.Cut(text, "=")
	return []string{text, strings.Trim(name, `"`)}
}

var evtxResourceStart = regexp.MustCompile(`(?:^|; ?)([A-Za-z]+):_`)

// evtxResources parts Defender's "file:_C:\a.exe; CmdLine:_C:\b.exe -x" into the resources of the given types.
func evtxResources(text string, types ...string) (resources []string) {
	starts := evtxResourceStart.FindAllStringSubmatchIndex(text, -1)
	for i, start := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		if slices.Contains(types, strings.ToLower(text[start[2]:start[3]])) {
			resource, _, _ := strings.Cut(text[start[1]:end], "->")
			resource, _, _ = strings.Cut(resource, "|")
			resources = append(resources, resource)
		}
	}
	return resources
}

func evtxDefenderFiles(text string) []string { return evtxResources(text, "file", "containerfile") }

// DefenderResources gives the files, command lines and registry values that a Defender event's Path names.
func DefenderResources(text string) []string {
	return evtxResources(text, "file", "containerfile", "cmdline", "amsi", "regkey", "regkeyvalue")
}
