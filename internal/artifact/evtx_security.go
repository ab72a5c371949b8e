package artifact

import (
	"html"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

var (
	auditSubject = bind(
		event.UserName.From("SubjectUserName"), event.UserDomain.From("SubjectDomainName"), event.UserID.From("SubjectUserSid"),
		event.SessionID.From("SubjectLogonId"))
	auditProcess = bind(event.Executable.From("ProcessName"), event.PID.From("ProcessId"))
	auditTarget  = bind(
		event.TargetUserName.From("TargetUserName"), event.TargetUserDomain.From("TargetDomainName"), event.TargetUserID.From("TargetSid"))
	// In the events of authentication, the account that is weighed is the target.
	auditLogon = bind(
		event.UserName.From("TargetUserName"), event.UserDomain.From("TargetDomainName"), event.UserID.From("TargetUserSid", "TargetSid"),
		event.UserDomain.Via(event.DomainOf, "TargetUserName"),
		event.SessionID.From("TargetLogonId"), event.LogonType.Via(logonTypes, "LogonType"),
		event.SourceIP.From("IpAddress"), event.SourcePort.From("IpPort"), event.SourceName.From("WorkstationName", "Workstation"),
		event.LogonMethod.From("AuthenticationPackageName"))
	auditMember = bind(
		event.TargetUserName.Via(commonName, "MemberName"), event.TargetUserID.From("MemberSid"),
		event.GroupName.From("TargetUserName"), event.GroupID.From("TargetSid"))
	auditConnection = bind(
		event.DestinationIP.From("DestAddress"), event.DestinationPort.From("DestPort"),
		event.SourceIP.From("SourceAddress"), event.SourcePort.From("SourcePort"),
		event.Executable.From("Application"), event.PID.From("ProcessID"),
		event.Transport.Via(lookUp(map[string]string{"6": "tcp", "17": "udp", "1": "icmp"}), "Protocol"),
		event.Direction.Via(lookUp(map[string]string{"%%14593": event.Outbound, "%%14592": event.Inbound}), "Direction"))

	auditValue = event.RegistryPath.By(
		func(r *record.Record) string { return r.Get("ObjectName") + `\` + r.Get("ObjectValueName") }, "ObjectName")
	isValueDeleted = fieldIs("OperationType", "%%1906")

	// A session that is taken up again from afar is an unlock.
	logonTypes = lookUp(map[string]string{
		"0": event.SystemLogon, "2": event.Console, "3": event.NetworkLogon, "4": event.Batch, "5": event.ServiceLogon, "7": event.Unlock,
		"8": event.NetworkLogon, "9": event.NewCredentials, "10": event.RemoteDesktop, "11": event.Console, "12": event.RemoteDesktop,
		"13": event.Unlock,
	})
	integrityLevels = lookUp(map[string]string{
		"s-1-16-0": "untrusted", "s-1-16-4096": "low", "s-1-16-8192": "medium", "s-1-16-8448": "medium", "s-1-16-12288": "high",
		"s-1-16-16384": "system",
	})
)

// audited declares an event that the audit policy logs both when it is allowed and when it is refused.
func audited(action event.Action, ids ...int) *windowsEvent {
	return auditing.shows(action, ids...).unless(isAllowed, event.Failure).with(auditSubject...)
}

func isAllowed(r *record.Record) bool { return AuditResult(r) != event.Failure }

var securityEvents = []*windowsEvent{
	auditing.shows(event.Boot, 4608),
	audited(event.ClockSet, 4616).with(auditProcess...).with(event.Value.From("NewTime"), event.Previous.From("PreviousTime")),

	auditing.shows(event.Logon, 4624).with(auditLogon...).with(event.LinkedSessionID.From("TargetLinkedLogonId")).with(auditProcess...),
	auditing.shows(event.Logon, 4625).ending(event.Failure).with(auditLogon...).with(auditProcess...).with(
		event.Reason.From("SubStatus", "Status")),
	auditing.shows(event.Logoff, 4634, 4647).with(auditLogon...),
	auditing.shows(event.CredentialsUsed, 4648).with(auditSubject...).with(auditTarget...).with(auditProcess...).with(
		event.DestinationName.From("TargetServerName"), event.DestinationIP.From("IpAddress")),
	auditing.shows(event.CredentialsChecked, 4768, 4776).unless(hasNoStatus, event.Failure).with(auditLogon...).with(
		event.Reason.From("Status")),
	auditing.shows(event.CredentialsChecked, 4771).ending(event.Failure).with(auditLogon...).with(event.Reason.From("Status")),
	auditing.shows(event.TicketRequested, 4769).unless(hasNoStatus, event.Failure).with(auditLogon...).with(
		event.Name.From("ServiceName"), event.Reason.From("Status")),
	auditing.shows(event.SessionResumed, 4778).with(
		event.UserName.From("AccountName"), event.UserDomain.From("AccountDomain"), event.SessionID.From("LogonID"),
		event.SourceIP.From("ClientAddress"), event.SourceName.From("ClientName")),

	// The target is the new process's account, where that is not its creator's.
	auditing.shows(event.ProcessStarted, 4688).with(
		event.Executable.From("NewProcessName"), event.PID.From("NewProcessId"), event.CommandLine.From("CommandLine"),
		event.UserName.From("TargetUserName", "SubjectUserName"), event.UserDomain.From("TargetDomainName", "SubjectDomainName"),
		event.UserID.By(processOwner, "SubjectUserSid"), event.SessionID.From("TargetLogonId", "SubjectLogonId"),
		event.Integrity.Via(integrityLevels, "MandatoryLabel"),
		event.ParentExecutable.From("ParentProcessName"), event.ParentPID.From("ProcessId"), event.ParentUser.From("SubjectUserName")),
	audited(event.ProcessEnded, 4689).with(auditProcess...),
	audited(event.FileAccessed, 4656, 4663).when(fieldIs("ObjectType", "File")).with(auditProcess...).with(
		event.FilePath.From("ObjectName"), event.Access.From("AccessMask")),
	audited(event.ProcessAccessed, 4656, 4663).when(fieldIs("ObjectType", "Process")).with(auditProcess...).with(
		event.TargetExecutable.From("ObjectName"), event.Access.From("AccessMask")),
	audited(event.RegistrySet, 4657).when(not(isValueDeleted)).with(auditProcess...).with(auditValue, event.RegistryData.From("NewValue")),
	audited(event.RegistryChanged, 4657).when(isValueDeleted).with(auditProcess...).with(auditValue),

	audited(event.ServiceInstalled, 4697).with(
		event.Name.From("ServiceName"), event.Program.Via(winpath.Program, "ServiceFileName"), event.Command.From("ServiceFileName"),
		event.State.Via(serviceState, "ServiceStartType"), event.PID.From("ClientProcessId")),
	audited(event.TaskRegistered, 4698, 4702).with(
		event.Name.From("TaskName"), event.Program.Via(taskProgram, "TaskContent", "TaskContentNew"),
		event.Command.Via(taskCommand, "TaskContent", "TaskContentNew"), event.PID.From("ClientProcessId"),
		event.State.Via(taskStateIn, "TaskContent", "TaskContentNew")),
	audited(event.TaskChanged, 4700).with(
		event.Name.From("TaskName"), event.State.Via(taskStateIn, "TaskContent"), event.PID.From("ClientProcessId")),
	audited(event.TaskChanged, 4701).with(event.Name.From("TaskName"), event.State.Is(event.Disabled), event.PID.From("ClientProcessId")),
	audited(event.TaskDeleted, 4699).with(event.Name.From("TaskName"), event.PID.From("ClientProcessId")),

	audited(event.AccountCreated, 4720, 4741).with(auditTarget...),
	audited(event.AccountEnabled, 4722).with(auditTarget...),
	audited(event.PasswordSet, 4723, 4724).with(auditTarget...),
	audited(event.AccountDisabled, 4725).with(auditTarget...),
	audited(event.AccountDeleted, 4726).with(auditTarget...),
	audited(event.AccountChanged, 4738, 4742).with(auditTarget...),
	audited(event.AccountRenamed, 4781).with(auditTarget...).with(
		event.TargetUserName.From("NewTargetUserName"), event.Previous.From("OldTargetUserName")),
	audited(event.MemberAdded, 4728, 4732, 4756).with(auditMember...),
	audited(event.MemberRemoved, 4729, 4733, 4757).with(auditMember...),

	audited(event.ShareAccessed, 5140, 5145).with(
		event.Share.From("ShareName"), event.FileName.From("RelativeTargetName"), event.Access.From("AccessMask"),
		event.SourceIP.From("IpAddress"), event.SourcePort.From("IpPort")),
	auditing.shows(event.Connection, 5156).with(auditConnection...),
	auditing.shows(event.Connection, 5157).ending(event.Blocked).with(auditConnection...),
	audited(event.Other, 4798, 4799).with(event.Executable.From("CallerProcessName"), event.PID.From("CallerProcessId")),
	audited(event.Other).with(auditProcess...),
}

func hasNoStatus(r *record.Record) bool {
	return strings.Trim(r.Get("Status"), "0x") == "" && isAllowed(r)
}

// processOwner gives no SID for a target that has only a name, so that the creator's is not taken for it.
func processOwner(r *record.Record) string {
	if name := r.Get("TargetUserName"); name != "" && name != "-" {
		return r.Get("TargetUserSid")
	}
	return r.Get("SubjectUserSid")
}

// commonName reads "CN=Name,OU=...".
func commonName(member string) string {
	if len(member) > 3 && strings.EqualFold(member[:3], "CN=") {
		member, _, _ = strings.Cut(member[3:], ",")
	}
	return member
}

func taskProgram(xml string) string {
	return strings.Trim(html.UnescapeString(between(xml, "<Command>", "</Command>")), `" `)
}

func taskCommand(xml string) string {
	return strings.TrimSpace(html.UnescapeString(between(xml, "<Command>", "</Command>") + " " +
		between(xml, "<Arguments>", "</Arguments>")))
}
