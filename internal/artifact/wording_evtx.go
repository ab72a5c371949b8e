package artifact

import (
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

const (
	theAccount = "{TargetDomainName}\\{TargetUserName}"
	theObject  = "{ObjectName}"
	theTask    = "{TaskName}"
	theRule    = "{RuleName|RuleId}"
)

// windowsWordings words the common events that show no action of their own, by provider and id. One that is only a title
// keeps its action's clauses, or else its telling fields.
var windowsWordings = map[string]map[int]wording{
	"Security-Auditing": {
		4610: worded("Load of an authentication package", "{AuthenticationPackageName}"),
		4611: worded("Registration of a logon process", "{LogonProcessName}", byUser),
		4614: worded("Load of a notification package", "{NotificationPackageName}"),
		4622: worded("Load of a security package", "{SecurityPackageName}"),
		4627: worded("Groups of a logon", theAccount, "{LogonType}", "{GroupMembership}"),
		4647: worded("Logoff by the user"),
		4656: worded("Request for a handle", "{ObjectType} {ObjectName}", byProgram, asUser, "right to {AccessMask}"),
		4658: worded("Closing of a handle", byProgram, asUser),
		4660: worded("Deletion of an object", "handle {HandleId}", byProgram, asUser),
		4661: worded("Request for a handle", "{ObjectType} {ObjectName}", byUser, "right to {AccessList}"),
		4662: worded("Operation on an object", theObject, byUser, "{Properties|AccessMask}"),
		4663: worded("Access to an object", "{ObjectType} {ObjectName}", byProgram, asUser, "right to {AccessMask}"),
		4670: worded("Change of permissions", "{ObjectType}", theObject, byProgram, asUser, "to {NewSd}"),
		4672: worded("Logon with special privileges", "{user}", "{PrivilegeList}"),
		4673: worded("Call of a privileged service", "{PrivilegeList}", "{Service}", byProgram, asUser),
		4674: worded("Operation on a privileged object", theObject, "{PrivilegeList}", byProgram, asUser),
		4690: worded("Duplication of a handle", "from process {SourceProcessId}", "to process {TargetProcessId}", byUser),
		4692: worded("Backup of a DPAPI master key", "{MasterKeyId}", byUser),
		4696: worded("Assignment of a token", "to {TargetProcessName}", "of "+theAccount, byProgram),
		4697: worded("Service installation"),
		4698: worded("Task creation"),
		4700: worded("Enabling of a task", theTask, byUser),
		4701: worded("Disabling of a task", theTask, byUser),
		4702: worded("Task update"),
		4703: worded("Change of a token's privileges", "enabled {EnabledPrivilegeList}", "disabled {DisabledPrivilegeList}", byProgram, asUser),
		4704: worded("Grant of a user right", "{PrivilegeList}", "to {TargetSid}", byUser),
		4705: worded("Removal of a user right", "{PrivilegeList}", "from {TargetSid}", byUser),
		4706: worded("New domain trust", "{DomainName}", byUser),
		4713: worded("Change of Kerberos policy", "{KerberosPolicyChange}", byUser),
		4717: worded("Grant of a logon right", "{AccessGranted}", "to {TargetSid}", byUser),
		4718: worded("Removal of a logon right", "{AccessRemoved}", "from {TargetSid}", byUser),
		4719: worded("Change of audit policy", "{SubcategoryId}", "{AuditPolicyChanges}", byUser),
		4724: worded("Password reset"),
		4727: worded("Creation of a global group", theAccount, byUser),
		4730: worded("Deletion of a global group", theAccount, byUser),
		4731: worded("Creation of a local group", theAccount, byUser),
		4734: worded("Deletion of a local group", theAccount, byUser),
		4735: worded("Change of a local group", theAccount, byUser),
		4737: worded("Change of a global group", theAccount, byUser),
		4738: worded("Account change", "{target}", byUser, "{UserAccountControl}"),
		4739: worded("Change of domain policy", "{DomainName}", "{DomainPolicyChanged}", byUser),
		4740: worded("Account lockout", "{TargetUserName}", "from {TargetDomainName}"),
		4741: worded("Creation of a computer account"),
		4742: worded("Change of a computer account"),
		4743: worded("Deletion of a computer account", theAccount, byUser),
		4754: worded("Creation of a universal group", theAccount, byUser),
		4755: worded("Change of a universal group", theAccount, byUser),
		4765: worded("Addition of SID history", "{SourceSid}", "to "+theAccount, byUser),
		4767: worded("Unlocking of an account", theAccount, byUser),
		4768: worded("Kerberos ticket-granting ticket request", "{user}", fromClient, "{TicketEncryptionType}",
			"pre-authentication {PreAuthType}", withReason),
		4770: worded("Renewal of a Kerberos ticket", "for {ServiceName}", "by {TargetUserName}", "from {IpAddress}"),
		4771: worded("Kerberos pre-authentication"),
		4776: worded("NTLM check of credentials"),
		4779: worded("Disconnection from a session", "{AccountDomain}\\{AccountName}", "from {ClientAddress}", "client {ClientName}"),
		4793: worded("Check of the password policy", "for {TargetUserName}", "from {Workstation}", byUser),
		4794: worded("Setting of the restore mode password", "from {Workstation}", byUser),
		4797: worded("Query for a blank password", theAccount, byUser),
		4798: worded("Listing of an account's groups", theAccount, byProgram, asUser),
		4799: worded("Listing of a group's members", theAccount, byProgram, asUser),
		4800: worded("Locking of the workstation", theAccount),
		4801: worded("Unlocking of the workstation", theAccount),
		4825: worded("Refusal of Remote Desktop", "{AccountDomain}\\{AccountName}", "from {ClientAddress}"),
		4826: worded("Load of the boot configuration", "test signing {TestSigning}", "kernel debugging {KernelDebug}"),
		4886: worded("Certificate request", "by {Requester}", "{Attributes}"),
		4887: worded("Issue of a certificate", "to {Requester}", "subject {Subject}", "{Attributes}"),
		4902: worded("Creation of the per-user audit policy"),
		4904: worded("Registration of a security event source", "{AuditSourceName}", byProgram),
		4905: worded("Removal of a security event source", "{AuditSourceName}", byProgram),
		4907: worded("Change of an object's auditing", theObject, byProgram, asUser),
		4946: worded("New firewall rule", theRule),
		4947: worded("Change of a firewall rule", theRule),
		4948: worded("Deletion of a firewall rule", theRule),
		5024: worded("Start of the firewall service"),
		5033: worded("Start of the firewall driver"),
		5038: worded("Invalid image hash", "{param1}"),
		5058: worded("Operation on a key file", "{Operation}", "{KeyName}", byUser),
		5059: worded("Key migration", "{Operation}", "{KeyName}", byUser),
		5061: worded("Cryptographic operation", "{Operation}", "{KeyName}", byUser),
		5136: worded("Change of a directory object", "{ObjectDN}", "{OperationType}", "{AttributeLDAPDisplayName} {AttributeValue}", byUser),
		5137: worded("Creation of a directory object", "{ObjectDN}", "class {ObjectClass}", byUser),
		5141: worded("Deletion of a directory object", "{ObjectDN}", "class {ObjectClass}", byUser),
		5142: worded("New share", "{ShareName}", "at {ShareLocalPath}", byUser),
		5143: worded("Change of a share", "{ShareName}", "at {ShareLocalPath}", byUser),
		5144: worded("Deletion of a share", "{ShareName}", byUser),
		5152: worded("Dropped packet", "from {SourceAddress}", "to {DestAddress} port {DestPort}", "{Protocol}", "for {Application}"),
		5154: worded("Listening", "on {SourceAddress} port {SourcePort}", "by {Application}"),
		5158: worded("Binding of a port", "{Protocol}", "on {SourceAddress}", "by {Application}"),
		5379: worded("Read of Credential Manager", "{TargetName}", "{ReadOperation}", byUser),
		5381: worded("Listing of vault credentials", byUser),
		5382: worded("Read of vault credentials", "{Resource}", byUser),
		6416: worded("New device", "{DeviceDescription}", "{DeviceId}"),
	},
	"Eventlog": {1100: worded("Stop of the event log service"), 1104: worded("Security log full")},
	"EventLog": {
		6005: worded("Start of the event log service"), 6006: worded("Stop of the event log service"),
		6008: worded("Earlier shutdown was unexpected"), 6009: worded("Windows version at start"),
	},
	"Kernel-General": {13: worded("System shutdown"), 16: worded("Reset of a hive's access history", "{HiveName}")},
	"Kernel-Power":   {41: worded("Restart without a clean shutdown"), 42: worded("Sleep"), 109: worded("Shutdown by the kernel")},
	"User32":         {1074: worded("Request for a shutdown", "{param5}", "by {param1}", "as {param7}", "{param3}")},
	"Service Control Manager": {
		7000: worded("Service start failed", "{param1}", "{param2}"),
		7009: worded("Service start timed out", "{param2}"),
		7023: worded("Service ended with an error", "{param1}", "{param2}"),
		7030: worded("Service marked as interactive", "{param1}"),
		7031: worded("Service ended unexpectedly", "{param1}"),
		7034: worded("Service ended unexpectedly", "{param1}"),
		7036: worded("Service state", "{param1}", "{param2}"),
		7045: worded("Service installation"),
	},
	"Schannel": {
		36874: worded("TLS connection refused", "no cipher suite in common", "{Protocol}"),
		36887: worded("TLS alert received", "code {AlertDesc}"),
		36888: worded("TLS alert sent", "code {AlertDesc}", "state {ErrorState}"),
	},
	"Application Error":       {1000: worded("Program crash")},
	"Windows Error Reporting": {1001: worded("Error report")},
	"MsiInstaller": {
		1034: worded("Program removal"), 1040: worded("Start of an installation"), 1042: worded("End of an installation"),
		11707: worded("Installation succeeded"), 11708: worded("Installation failed"), 11724: worded("Removal succeeded"),
	},
	"ESENT": {
		216: worded("Move of a database"), 325: worded("New database"), 326: worded("Database attached"), 327: worded("Database detached"),
	},
	"Sysmon": {
		4: worded("Sysmon state", "{State}"), 6: worded("Driver load"),
		9:  worded("Raw read of a disk", "{Device}", byProgram, asUser),
		15: worded("New file stream"), 16: worded("Change of Sysmon's configuration", "{Configuration}"),
		17: worded("Pipe creation"), 18: worded("Connection to a pipe"),
		19: worded("WMI filter", "{Operation}", "{Name}", "{Query}", "by {User}"),
		24: worded("Clipboard change", byProgram, asUser),
		25: worded("Process tampering", "{program}", "{Type}", asUser),
	},
	"TaskScheduler": {
		100: worded("Task start", theTask, "as {UserContext}"),
		101: worded("Task start failed", theTask, "code {ResultCode}"),
		102: worded("Task end", theTask, "as {UserContext}"),
		106: worded("Task creation"),
		103: worded("Task's action failed to start", theTask),
		108: worded("Task triggered by an event", theTask),
		118: worded("Task triggered by start-up", theTask),
		119: worded("Task triggered by a logon", theTask, "of {UserName}"),
		107: worded("Task triggered by its schedule", theTask),
		110: worded("Task triggered by a user", theTask, "{UserContext}"),
		140: worded("Task update"),
		142: worded("Disabling of a task", theTask, "by {UserName}"),
		200: worded("Start of a task's action", theTask, "runs {ActionName}"),
		201: worded("End of a task's action", theTask, "ran {ActionName}", "code {ResultCode}"),
	},
	"TerminalServices-LocalSessionManager": {
		22: worded("Start of a desktop's shell", "{User}", "from {Address}"),
		24: worded("Disconnection from a session", "{User}", "from {Address}"),
		25: worded("Return to a session"),
		39: worded("Disconnection of a session", "session {TargetSession}", "by session {Source}"),
		40: worded("Disconnection of a session", "session {Session}", "reason {Reason}"),
	},
	"TerminalServices-RemoteConnectionManager": {
		261: worded("Connection to Remote Desktop's listener", "{listenerName}"), 1149: worded("Remote Desktop authentication"),
	},
	"RemoteDesktopServices-RdpCoreTS": {
		65: worded("Remote Desktop connection set up", "{ConnectionName}"), 131: worded("Connection to Remote Desktop"),
		139: worded("Remote Desktop protocol error", "{ResultCode}", "from {IPString}"), 140: worded("Remote Desktop authentication"),
	},
	"PowerShell": {
		400: worded("PowerShell start"), 403: worded("PowerShell end"), 600: worded("Start of a PowerShell provider"),
		800: worded("PowerShell pipeline"), 4103: worded("PowerShell pipeline"), 4104: worded("PowerShell script block"),
		40961: worded("Start of a PowerShell console"), 40962: worded("PowerShell console ready"),
	},
	"WinRM": {6: worded("Outgoing WinRM session", "to {connection}"), 91: worded("Incoming WinRM shell", "{resourceUri}")},
	"WMI-Activity": {
		5857: worded("Start of a WMI provider", "{ProviderName}", "{ProviderPath}"),
		5858: worded("WMI query failed", "{Operation}", "by {User}", "from {ClientMachine}"),
		5860: worded("Temporary WMI subscription", "{Query}", "by {User}"),
	},
	"Bits-Client": {
		3: worded("New BITS job", "{jobTitle}", "by {jobOwner}", "in {processPath}"), 4: worded("End of a BITS job", "{jobTitle}"),
	},
	"Windows Defender": {
		1000: worded("Start of a scan", "{Scan Parameters}"), 1001: worded("End of a scan", "{Scan Parameters}"),
		1013: worded("Deletion of detection history", "by {Domain}\\{User}"),
		2000: worded("Update of signatures", "{Current security intelligence Version|Current Signature Version}"),
		5000: worded("Real-time protection turned on"), 5001: worded("Real-time protection turned off"),
		5007: worded("Change of Defender's settings", "to {New Value}", "from {Old Value}"),
		5010: worded("Scanning for spyware turned off"), 5012: worded("Scanning for viruses turned off"),
	},
	"Windows Firewall With Advanced Security": {
		2004: worded("New firewall rule", theRule, "for {ApplicationPath}", "port {LocalPorts}", "by {ModifyingApplication}"),
		2005: worded("Change of a firewall rule", theRule, "for {ApplicationPath}", "by {ModifyingApplication}"),
		2006: worded("Deletion of a firewall rule", theRule, "by {ModifyingApplication}"),
	},
}

func windowsWording(r *record.Record) (w wording, found bool) {
	name := r.Get("Provider_Name")
	// Anyone can write to Application under any name.
	isForged := func(p *provider) bool { return p.name == name && !p.writesTo(r.Get(ChannelField)) }
	if r.Kind != windowsKind || slices.ContainsFunc([]*provider{auditing, sysmon, windowsDefender, serviceManager, taskScheduler}, isForged) {
		return w, false
	}
	id, _ := strconv.Atoi(r.Get(EventIDField))
	w, found = windowsWordings[strings.TrimPrefix(name, windowsPrefix)][id]
	return w, found
}
