package incident

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/base/dfa"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// Program gives the file name of the program that a step ran, or that did it.
func (s *Step) Program() string {
	return winpath.Base(cmp.Or(s.Get(event.Executable), s.Get(event.ProcessName), s.Get(event.Package)))
}

// Peer gives the other machine's address in a logon or connection, or "".
func (s *Step) Peer() string {
	if s.IsOutbound() {
		return s.Get(event.DestinationIP)
	}
	if address := s.Get(event.SourceIP); event.IsRemote(address) {
		return address
	}
	return ""
}

// IsOutbound reports whether the step went from its host to another machine.
func (s *Step) IsOutbound() bool { return isOutbound(s.Action, s.Get(event.Direction)) }

func isOutbound(action event.Action, direction string) bool {
	return action == event.RemoteDesktopStarted || action == event.CredentialsUsed || action == event.Connection && direction != event.Inbound
}

// Means says how a logon was made: "over Remote Desktop".
func (s *Step) Means() string {
	if s.IsOfRemoteTool() {
		return "through " + s.Program()
	}
	return cmp.Or(map[string]string{
		event.RemoteDesktop: "over Remote Desktop", event.Unlock: "over Remote Desktop", event.SSH: "over SSH", event.Console: "at the console",
		event.NewCredentials: "with other credentials for the network", event.ServiceLogon: "as a service", event.Batch: "as a task",
	}[s.Get(event.LogonType)], "over the network")
}

// IsOfRemoteTool reports whether the step is a call to a remote access tool, or a session of one.
func (s *Step) IsOfRemoteTool() bool { return s.Get(event.LogonType) == event.RemoteTool }

// From names where a logon came from, or is "".
func (s *Step) From() string {
	if s.Source != nil {
		return s.Source.String()
	}
	if s.Get(event.LogonType) == event.NetworkLogon {
		return cmp.Or(s.Peer(), s.Get(event.SourceName))
	}
	return s.Peer()
}

// String is the machine's name, with its address if it has both.
func (m Machine) String() string {
	if m.Address == "" || m.Address == m.Name {
		return m.Name
	}
	return m.Name + " (" + m.Address + ")"
}

// Subject gives what a step is about: a file, a service, a task, a key or an account.
func (s *Step) Subject() string {
	return cmp.Or(s.Get(event.FilePath), s.Get(event.Name), s.Get(event.RegistryPath), s.Get(event.FileName), s.Target.String(),
		s.Get(event.Program), s.Get(event.Threat))
}

// templates tell the steps that are about a subject.
var templates = map[event.Action]string{
	event.FilePresent: "%s was on the host", event.FileCreated: "%s was written", event.FileDownloaded: "%s was downloaded",
	event.FileAccessed: "%s was accessed", event.FileChanged: "%s was changed",
	event.FileRetimed: "the creation time of %s was changed", event.FileDeleted: "%s was deleted", event.ModuleLoaded: "%s was loaded",
	event.PipeOpened: "the pipe %s was opened", event.RegistrySet: "the registry value %s was set",
	event.RegistryChanged: "the registry key %s was changed", event.ServiceInstalled: "the service %s was installed",
	event.ServiceChanged: "the start of the service %s was changed", event.TaskRegistered: "the scheduled task %s was registered",
	event.TaskDeleted: "the scheduled task %s was deleted", event.AutostartSet: "the start-up entry %s was set",
	event.WMISubscribed: "the WMI subscription %s was made", event.ProgramInstalled: "%s was installed",
	event.LogCleared: "the %s log was cleared", event.TaskChanged: "the scheduled task %s was changed",
	event.AccountCreated: "the account %s was created", event.AccountEnabled: "the account %s was enabled",
	event.AccountDisabled: "the account %s was disabled", event.AccountChanged: "the account %s was changed",
	event.AccountRenamed: "an account was renamed to %s", event.AccountDeleted: "the account %s was deleted",
	event.PasswordSet: "the password of %s was set", event.AccountPresent: "the account %s exists",
	event.KeyAuthorized:  "an SSH key was added to %s",
	event.ThreatDetected: "security software detected %s", event.TicketRequested: "a ticket for %s was requested",
}

// Tell says in a sentence what a step shows, without its host and time.
func (s *Step) Tell() string {
	text := s.happening()
	switch {
	case s.Action == event.Logon || s.Action == event.CredentialsChecked:
	case s.Outcome == event.Blocked:
		text = "blocked: " + text
	case s.Outcome == event.Failure:
		text = "tried, and failed: " + text
	case s.Outcome == event.Unknown && (s.Action == event.Connection || s.Action.Category() == event.File):
		text = "perhaps, since no result is recorded: " + text
	}
	if s.Repeats > 0 {
		text += ", repeatedly"
	}
	if s.Deleted != nil {
		text += "; it was deleted at " + words.Time(s.Deleted.Time)
	}
	return words.Clip(text, 600)
}

// maxOpening is how much of a script stands for it in a sentence.
const maxOpening = 80

func (s *Step) happening() string {
	program := cmp.Or(s.Program(), "a program")
	switch s.Action {
	case event.ProcessStarted:
		return program + " ran" + after(" ", s.script()) + after(" as ", s.Account.String())
	case event.ProcessRan:
		return program + " was running"
	case event.ProcessEnded:
		return program + " ended"
	case event.CommandEntered:
		named := winpath.Base(winpath.Program(s.Command()))
		if s.Fields[provider] == powerShell {
			return "PowerShell was in use" + after(" inside ", named)
		}
		// A history, or security software, has it whether or not it then ran.
		return "a command" + after(" to run ", named) + " was given" + after(" by ", s.Account.String())
	case event.ScriptRan:
		if file := s.Get(event.FilePath); file != "" {
			return "PowerShell ran " + file
		}
		opening := strings.Join(strings.Fields(words.Clip(s.Get(event.Script), maxOpening)), " ")
		return `PowerShell ran the code "` + opening + `"`
	case event.ProcessAccessed:
		return program + " opened the process " + winpath.Base(s.Get(event.TargetExecutable))
	case event.ThreadInjected:
		return program + " started a thread in " + winpath.Base(s.Get(event.TargetExecutable))
	case event.Logon, event.SessionResumed, event.CredentialsChecked:
		if s.Outcome == event.Failure {
			return "a logon" + after(" as ", s.Account.Name) + after(" from ", cmp.Or(s.From(), s.Get(event.SourceName))) + " failed"
		} else if s.IsOfRemoteTool() && s.Outcome == event.Success {
			return "someone was let in " + s.Means() + after(" from ", s.From())
		} else if s.IsOfRemoteTool() {
			return "someone called " + s.Means() + after(" from ", s.From())
		} else if s.Action == event.CredentialsChecked {
			return "credentials" + after(" for ", s.Account.Name) + after(" from ", s.From()) + " were presented"
		}
		return s.Account.String() + " logged on " + s.Means() + after(" from ", s.From())
	case event.CredentialsUsed:
		return "the credentials of " + s.Target.String() + " were given" + after(" for ", s.Get(event.DestinationName))
	case event.RemoteDesktopStarted:
		return "Remote Desktop was opened to " + cmp.Or(s.Get(event.DestinationName), s.Peer())
	case event.Connection:
		if s.IsOutbound() {
			return program + " connected to " + s.Peer() + after(" on port ", s.Get(event.DestinationPort))
		}
		if s.Get(event.LogonType) == event.RemoteDesktop {
			return s.Peer() + " connected to Remote Desktop"
		}
		return s.Peer() + " connected" + after(" to ", s.Program()) + after(" on port ", s.Get(event.DestinationPort))
	case event.DNSQuery:
		return program + " looked up " + s.Get(event.DNSName)
	case event.WebRequest, event.PageVisited:
		return s.Get(event.URL) + " was requested" + after(" from ", s.Peer())
	case event.ShareAccessed:
		return s.Get(event.Share) + after(`\`, strings.Trim(s.Get(event.FileName), `\`)) + " was opened" + after(" from ", s.Peer())
	case event.FileOpened:
		return s.Subject() + " was opened" + after(" by ", s.Account.String()) + after(" in ", s.Get(event.ProcessName))
	case event.MemberAdded:
		return s.Target.String() + " was added to " + s.Get(event.GroupName)
	case event.MemberRemoved:
		return s.Target.String() + " was taken out of " + s.Get(event.GroupName)
	case event.ThreatStopped:
		return "security software blocked or removed " + cmp.Or(s.Get(event.Resource), s.Get(event.Threat), "an unnamed threat")
	}
	if template := templates[s.Action]; template != "" && s.Subject() != "" {
		return fmt.Sprintf(template, s.Subject()) + after(" from ", s.Get(event.URL)) + after(" by ", s.Program()) +
			finding.StateInWords(s.Get(event.State))
	}
	return "an action" + after(" by ", s.Program()) + after(" under ", s.Account.String()) + " was logged"
}

// Command gives the command line that a step ran or set up, or "".
func (s *Step) Command() string {
	if s.Action.Category() == event.Process {
		return s.Get(event.CommandLine)
	}
	return cmp.Or(s.Get(event.Command), s.Get(event.Program))
}

// after is empty if value is.
func after(lead, value string) string {
	if value == "" {
		return ""
	}
	return lead + value
}

// handling matches the rest of a command from where it writes, fetches, shows or moves a file, which is not to run it.
var handling = dfa.MustCompile(`(?is)(?:>|-outfile|downloadfile|[\s"'&;]` +
	`(?:echo|type|copy|xcopy|move|ren|del|dir|certutil|bitsadmin|cat|cp|mv|rm|ls|chmod|curl|wget)(?:\.exe)?\s).*`)

// script names the first script or library that a shell was given to run.
func (s *Step) script() string {
	for _, file := range programs.CodeIn(handling.ReplaceAllString(s.Command(), "")) {
		if !strings.HasSuffix(strings.ToLower(file), ".exe") {
			return winpath.Base(file)
		}
	}
	return ""
}
