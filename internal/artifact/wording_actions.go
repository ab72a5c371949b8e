package artifact

import "github.com/daubert-dfir/daubert/internal/artifact/event"

// The clauses that many wordings share.
const (
	byUser     = "by {user}"
	byProgram  = "by {program}"
	asUser     = "as {user}"
	fromClient = "from {client}"
	withReason = "{event.reason}"
	theFile    = "{file.path|file.name}"
	runs       = "runs {target.command_line|target.executable|target.module}"
)

// actionWordings puts the events of every source into words. Ids that change each time, such as a process's, are left out,
// so that repeats read alike.
var actionWordings = map[event.Action]wording{
	event.ProcessStarted: worded("Process start", "{process.command_line|program}", "image {unnamed_program}", asUser,
		"parent {process.parent.executable}", "task {target.name}"),
	event.ProcessEnded:    worded("Process end", "{program}", asUser),
	event.ProcessRan:      worded("Program run", "{process.command_line|program}", "image {unnamed_program}", asUser),
	event.ProcessAccessed: worded("Access to a process", "{process.target.executable}", byProgram, asUser, "right to {event.access}"),
	event.ThreadInjected:  worded("Remote thread", "in {process.target.executable}", byProgram, asUser, "starting in {target.module}"),
	event.PipeOpened:      worded("Named pipe", "{target.name}", byProgram, asUser),
	event.ScriptRan:       worded("Script", "{script.text}", "file {file.path}", asUser),
	event.CommandEntered:  worded("Command line", "{process.command_line|script.text}", byUser),
	event.ModuleLoaded:    worded("Module load", "{target.module|file.path}", byProgram, asUser),

	event.Logon:              worded("Logon", "{user}", "{how}", fromClient, "with {logon.method}", withReason),
	event.Logoff:             worded("Logoff", "{user}", "had logged on {how}"),
	event.SessionResumed:     worded("Return to a session", "{user}", fromClient),
	event.CredentialsChecked: worded("Check of credentials", "{user}", fromClient, withReason),
	event.TicketRequested:    worded("Service ticket request", "for {target.name}", byUser, fromClient, "{TicketEncryptionType}", withReason),
	event.CredentialsUsed:    worded("Use of explicit credentials", "those of {target}", byUser, "for {server}", "in {program}"),

	event.Connection: worded("Connection", "to {server}", fromClient, "{network.transport}", "{network.direction}",
		byProgram, asUser),
	event.RemoteDesktopStarted: worded("Outgoing Remote Desktop connection", "to {server}", byUser),
	event.DNSQuery:             worded("DNS query", "{dns.question.name}", "answered with {dns.resolved_ip}", fromClient, byProgram),
	event.ShareAccessed: worded("Access to a share", "{file.share}", "file {file.name}", byUser, fromClient,
		"right to {event.access}"),
	event.WebRequest: worded("Web request", "{http.request.method}", "{url.full|url.path}", "status {http.response.status_code}",
		fromClient, byUser),
	event.PageVisited: worded("Page visit", "{url.full}", byUser),

	event.FilePresent:    worded("File", theFile),
	event.FileCreated:    worded("File creation", theFile, byProgram, asUser),
	event.FileDownloaded: worded("Download", theFile, "from {url.full}", byProgram, asUser),
	event.FileOpened:     worded("Use of a file", theFile, byUser, "with {program}"),
	event.FileAccessed:   worded("Access to a file", theFile, byProgram, asUser, "right to {event.access}"),
	event.FileChanged:    worded("File change", theFile, byProgram, asUser),
	event.FileRetimed: worded("Change of a file's creation time", theFile, "from {target.previous}", "to {target.value}", byProgram,
		asUser),
	event.FileDeleted: worded("File deletion", theFile, byProgram, asUser),

	event.RegistrySet:     worded("Registry value", "{registry.path}", "set to {registry.data}", byProgram, asUser),
	event.RegistryChanged: worded("Registry change", "{registry.path}", "{EventType}", byProgram, asUser),

	event.ServiceInstalled: worded("Service", "{target.name}", runs, "start {target.state}", byUser),
	event.ServiceChanged:   worded("Service change", "{target.name}", "start {target.state}", "was {target.previous}", byUser),
	event.TaskRegistered:   worded("Scheduled task", "{target.name}", runs, "on {target.trigger}", "{target.state}", byUser),
	event.TaskChanged:      worded("Task change", "{target.name}", "{target.state}", byUser),
	event.TaskDeleted:      worded("Task deletion", "{target.name}", byUser),
	event.AutostartSet:     worded("Autostart", "{registry.path|target.name}", runs, byProgram, asUser),
	event.WMISubscribed:    worded("WMI subscription", "{target.name}", runs, byUser),
	event.ProgramInstalled: worded("Program installation", "{target.name}", byUser),
	event.LogCleared:       worded("Clearing of a log", "{target.name}", byUser),
	event.Setting:          worded("Setting", "{target.name}", "is {target.value}"),

	event.AccountPresent:  worded("Account", "{target}", "{target.state}"),
	event.AccountCreated:  worded("Account creation", "{target}", byUser),
	event.AccountEnabled:  worded("Enabling of an account", "{target}", byUser),
	event.AccountDisabled: worded("Disabling of an account", "{target}", byUser),
	event.AccountChanged:  worded("Account change", "{target}", byUser),
	event.AccountRenamed:  worded("Renaming of an account", "{target}", "was {target.previous}", byUser),
	event.AccountDeleted:  worded("Account deletion", "{target}", byUser),
	event.PasswordSet:     worded("Password change", "for {target}", byUser),
	event.MemberAdded:     worded("Addition to a group", "{target}", "to {group.name|group.id}", byUser),
	event.KeyAuthorized:   worded("SSH key", "{logon.key}", "for {target}", "in {file.path}", runs),
	event.MemberRemoved:   worded("Removal from a group", "{target}", "from {group.name|group.id}", byUser),

	event.ThreatDetected: worded("Antivirus detection", "{threat.name}", "in {threat.resource|file.path}", byProgram, asUser),
	event.ThreatStopped:  worded("Antivirus action", "{threat.name}", "in {threat.resource|file.path}", "{Action Name}", asUser),

	event.Boot:        worded("System start"),
	event.ClockSet:    worded("Clock change", "from {target.previous}", "to {target.value}", byProgram, asUser),
	event.HostRenamed: worded("Renaming of the host", "from {target.previous}", "to {target.value}"),
}
