package event

import (
	"maps"
	"slices"
)

// Category is ECS's event.category.
type Category string

// The categories.
const (
	Process        Category = "process"
	Library        Category = "library"
	Authentication Category = "authentication"
	Network        Category = "network"
	File           Category = "file"
	Registry       Category = "registry"
	Configuration  Category = "configuration"
	IAM            Category = "iam"
	Malware        Category = "malware"
	Web            Category = "web"
	Host           Category = "host"
)

// Action is what was done. In every event the user and process fields say who did it, unless the action says otherwise.
type Action string

// The actions.
const (
	// ProcessStarted and ProcessEnded are about the process that their process fields name.
	ProcessStarted Action = "process_started"
	ProcessEnded   Action = "process_ended"
	// ProcessRan shows that a program was running, and not when it started.
	ProcessRan      Action = "process_ran"
	ProcessAccessed Action = "process_accessed"
	ThreadInjected  Action = "thread_injected"
	PipeOpened      Action = "pipe_opened"
	ScriptRan       Action = "script_ran"
	// CommandEntered is a command line that was typed or kept. What it names may never have run.
	CommandEntered Action = "command_entered"
	ModuleLoaded   Action = "module_loaded"

	// Logon is about the account that logged on or tried to.
	Logon  Action = "logon"
	Logoff Action = "logoff"
	// SessionResumed is a return to a desktop session that had been left open.
	SessionResumed Action = "session_resumed"
	// CredentialsChecked is a password or ticket that was weighed, often by another host than the one that was logged on to.
	CredentialsChecked Action = "credentials_checked"
	TicketRequested    Action = "ticket_requested"
	// CredentialsUsed is logged where it starts: the user gave the target user's credentials for the destination.
	CredentialsUsed Action = "credentials_used"

	Connection Action = "connection"
	// RemoteDesktopStarted is logged by the client, and does not show that a logon followed.
	RemoteDesktopStarted Action = "remote_desktop_started"
	DNSQuery             Action = "dns_query"
	ShareAccessed        Action = "share_accessed"
	WebRequest           Action = "web_request"
	PageVisited          Action = "page_visited"

	FilePresent    Action = "file_present"
	FileCreated    Action = "file_created"
	FileDownloaded Action = "file_downloaded"
	// FileOpened is a person's use of a file, and FileAccessed a program's handle to one.
	FileOpened   Action = "file_opened"
	FileAccessed Action = "file_accessed"
	FileChanged  Action = "file_changed"
	// FileRetimed is a change of a file's creation time.
	FileRetimed Action = "file_retimed"
	FileDeleted Action = "file_deleted"

	RegistrySet     Action = "registry_set"
	RegistryChanged Action = "registry_changed"

	// The events that set something up come from a log's entry, or from a record of how things stood.
	ServiceInstalled Action = "service_installed"
	ServiceChanged   Action = "service_changed"
	TaskRegistered   Action = "task_registered"
	TaskChanged      Action = "task_changed"
	TaskDeleted      Action = "task_deleted"
	AutostartSet     Action = "autostart_set"
	WMISubscribed    Action = "wmi_subscribed"
	ProgramInstalled Action = "program_installed"
	LogCleared       Action = "log_cleared"
	Setting          Action = "setting"

	// The events of accounts are about the target user.
	AccountPresent  Action = "account_present"
	AccountCreated  Action = "account_created"
	AccountEnabled  Action = "account_enabled"
	AccountDisabled Action = "account_disabled"
	AccountChanged  Action = "account_changed"
	AccountRenamed  Action = "account_renamed"
	AccountDeleted  Action = "account_deleted"
	PasswordSet     Action = "password_set"
	MemberAdded     Action = "member_added"
	MemberRemoved   Action = "member_removed"
	// KeyAuthorized lets whoever holds a key log on as the target user.
	KeyAuthorized Action = "key_authorized"

	ThreatDetected Action = "threat_detected"
	// ThreatStopped is security software's word that it blocked or removed something.
	ThreatStopped Action = "threat_stopped"

	Boot        Action = "boot"
	ClockSet    Action = "clock_set"
	HostRenamed Action = "host_renamed"
	// Other is an action with no word of its own. Its fields still say who did it.
	Other Action = "other"
)

var actions = map[Category][]Action{
	Process:        {ProcessStarted, ProcessEnded, ProcessRan, ProcessAccessed, ThreadInjected, PipeOpened, ScriptRan, CommandEntered},
	Library:        {ModuleLoaded},
	Authentication: {Logon, Logoff, SessionResumed, CredentialsChecked, TicketRequested, CredentialsUsed},
	Network:        {Connection, RemoteDesktopStarted, DNSQuery, ShareAccessed},
	Web:            {WebRequest, PageVisited},
	File:           {FilePresent, FileCreated, FileDownloaded, FileOpened, FileAccessed, FileChanged, FileRetimed, FileDeleted},
	Registry:       {RegistrySet, RegistryChanged},
	Configuration: {
		ServiceInstalled, ServiceChanged, TaskRegistered, TaskChanged, TaskDeleted, AutostartSet, WMISubscribed, ProgramInstalled,
		LogCleared, Setting,
	},
	IAM: {
		AccountPresent, AccountCreated, AccountEnabled, AccountDisabled, AccountChanged, AccountRenamed, AccountDeleted, PasswordSet,
		MemberAdded, MemberRemoved, KeyAuthorized,
	},
	Malware: {ThreatDetected, ThreatStopped},
	Host:    {Boot, ClockSet, HostRenamed, Other},
}

var categories = func() map[Action]Category {
	byAction := map[Action]Category{}
	for category, members := range actions {
		for _, action := range members {
			byAction[action] = category
		}
	}
	return byAction
}()

// Category is the action's category.
func (a Action) Category() Category { return categories[a] }

// Actions lists the category's actions.
func (c Category) Actions() []Action { return actions[c] }

// Persistence lists the actions that set something up to be started. State says whether it starts by itself.
var Persistence = []Action{ServiceInstalled, TaskRegistered, AutostartSet, WMISubscribed}

// The values of LogonType.
const (
	Console        = "interactive"
	NetworkLogon   = "network"
	Batch          = "batch"
	ServiceLogon   = "service"
	SystemLogon    = "system"
	Unlock         = "unlock"
	NewCredentials = "new_credentials"
	RemoteDesktop  = "remote_desktop"
	SSH            = "ssh"
	// RemoteTool is a session of a product such as AnyDesk, which process.name names. It opens no logon of its own.
	RemoteTool = "remote_tool"
)

// The values of Direction.
const (
	Inbound  = "inbound"
	Outbound = "outbound"
)

// The values of State. An event has none if its record does not tell.
const (
	Automatic = "automatic"
	Manual    = "manual"
	Disabled  = "disabled"
)

// Vocabularies gives all the values of each field that has a fixed set, by the field's name.
func Vocabularies() map[string][]string {
	byField := map[string][]string{
		"event.outcome": {string(Success), string(Failure), string(Blocked), string(Unknown)},
		LogonType.String(): {
			Console, NetworkLogon, RemoteDesktop, SSH, RemoteTool, Unlock, NewCredentials, Batch, ServiceLogon, SystemLogon,
		},
		Direction.String(): {Inbound, Outbound},
		State.String():     {Automatic, Manual, Disabled},
	}
	for _, category := range slices.Sorted(maps.Keys(actions)) {
		byField["event.category"] = append(byField["event.category"], string(category))
		for _, action := range actions[category] {
			byField["event.action"] = append(byField["event.action"], string(action))
		}
	}
	return byField
}
