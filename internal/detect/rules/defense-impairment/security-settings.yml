title: LSASS protection or logon policy weakened in the registry
id: c07f74ad-6e87-4016-b1dc-eda0df7d0b91
description: A value changed that exposes LSASS to dumping, allows hash-only remote logon or opens the restore-mode account.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.credential-access, attack.t1112, attack.t1003.001]
logsource: {product: windows, category: registry_event}
detection:
  value:
    - TargetObject|endswith:
        ['\Lsa\RunAsPPL', '\Lsa\DisableRestrictedAdmin', '\Lsa\LmCompatibilityLevel', '\Lsa\NoLMHash', '\MSV1_0\NtlmMinClientSec']
      Details: ['DWORD (0x00000000)', 0]
    - TargetObject|contains: ['\SilentProcessExit\lsass.exe', '\LocalDumps\lsass.exe', '\Lsa\DsrmAdminLogonBehavior']
  condition: value
falsepositives:
  - Hardening baselines that write the same values
next_step: Compare the value with policy and identify the writing process.
---
title: Office macro security lowered
id: ae80a1e3-96e6-4af8-b441-809c0cac63f7
description: A value now lets macros run without warning, write other macros, or skip Protected View.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.t1112]
logsource: {product: windows, category: registry_set}
detection:
  value:
    TargetObject|contains: '\Office\'
    TargetObject|endswith:
      ['\AccessVBOM', '\VBAWarnings', '\DisableInternetFilesInPV', '\DisableAttachementsInPV', '\DisableUnsafeLocationsInPV']
    Details: ['DWORD (0x00000001)', 1]
  condition: value
falsepositives:
  - Developers of Office add-ins
next_step: Identify the writing process and the documents opened next.
---
title: PowerShell restrictions lifted in the registry
id: 69633714-a962-42e9-9988-78c528d27cb4
description: The value that locks PowerShell down was changed, or something other than PowerShell relaxed its execution policy.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.execution, attack.t1112, attack.t1059.001]
logsource: {product: windows, category: registry_event}
detection:
  lockdown:
    TargetObject|endswith: '\__PSLockdownPolicy'
  policy:
    TargetObject|endswith: '\Microsoft.PowerShell\ExecutionPolicy'
    Details: ['Bypass', 'Unrestricted']
  filter_installed:
    Image_under: [system, installed]
  condition: lockdown or (policy and not filter_installed)
falsepositives:
  - Deployment tools that set the policy
next_step: Identify the writing process and the scripts run next.
---
title: Security setting changed with reg.exe
id: aac6fc94-c3e0-459e-b5e5-153845bada59
description: A command changed a value that governs User Account Control, remote administration, script logging or macro security.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.privilege-escalation, attack.t1112, attack.t1548.002]
logsource: {product: windows, category: process_creation}
detection:
  write:
    Image|endswith: '\reg.exe'
    CommandLine|contains: ' add '
  value:
    CommandLine|contains:
      ['EnableLUA', 'LocalAccountTokenFilterPolicy', 'ConsentPromptBehaviorAdmin', 'DisableRestrictedAdmin', 'EnableScriptBlockLogging',
       'AccessVBOM', 'VBAWarnings', 'ETWEnabled', 'SpecialAccounts\UserList', 'DsrmAdminLogonBehavior', 'AmsiEnable', 'CrashDumpEnabled']
  condition: write and value
falsepositives:
  - Deployment and hardening scripts
next_step: Compare the value with policy and review the parent process.
---
title: Windows protection weakened through the registry in PowerShell
id: 31145b98-3ba9-46b5-b915-f3da9f5746ef
description: A script sets a value that keeps passwords in memory, opens remote desktop, or switches off UAC, logging or Defender.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.t1112, attack.t1685]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  gate:
    - ScriptBlockText|contains: &gate
        ['UseLogonCredential', 'fDenyTSConnections', 'EnableLUA', 'EnableScriptBlockLogging', 'DisableAntiSpyware', 'RunAsPPL',
         'DisableRestrictedAdmin', 'AccessVBOM', 'VBAWarnings', '\AMSI\Providers']
    - Payload|contains: *gate
    - Data|contains: *gate
  text:
    - ScriptBlockText|re|i: &text
        - '-ItemProperty\s[^\n]*(fDenyTSConnections|EnableLUA|EnableScriptBlockLogging)["'']?\s[^\n]*-Value\s+["'']?0'
        - '-ItemProperty\s[^\n]*(RunAsPPL|DisableRestrictedAdmin)["'']?\s[^\n]*-Value\s+["'']?0'
        - '-ItemProperty\s[^\n]*(UseLogonCredential|DisableAntiSpyware|AccessVBOM|VBAWarnings)["'']?\s[^\n]*-Value\s+["'']?1'
        - 'Remove-Item\s[^\n]*\\AMSI\\Providers'
    - Payload|re|i: *text
    - Data|re|i: *text
  condition: powershell and gate and text
falsepositives:
  - Scripts that prepare a test machine
next_step: Restore the value and read the whole script.
---
title: Credential or driver isolation switched off in the registry
id: 46395b1d-8422-4c6e-ac6f-1d0c8d2b3def
description: Credential Guard, memory integrity or the list of blocked drivers was switched off, which opens LSASS and the kernel to tools.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685, attack.t1112]
logsource: {product: windows, category: registry_event}
detection:
  value:
    - TargetObject|endswith:
        ['\EnableVirtualizationBasedSecurity', '\LsaCfgFlags', '\HypervisorEnforcedCodeIntegrity\Enabled',
         '\HypervisorEnforcedCodeIntegrity', '\VulnerableDriverBlocklistEnable']
      Details: ['DWORD (0x00000000)', '0']
    - TargetObject|endswith: ['\EnableVirtualizationBasedSecurity', '\LsaCfgFlags']
      EventType: 'DeleteValue'
  filter_servicing:
    Image|endswith:
      ['\tiworker.exe', '\poqexec.exe', '\trustedinstaller.exe', '\msiexec.exe', '\svchost.exe', '\services.exe', '\drvinst.exe',
       '\setuphost.exe', '\msmpeng.exe']
  condition: value and not filter_servicing
falsepositives:
  - Troubleshooting of drivers or virtual machines
next_step: Look for a driver load or an LSASS read after the next restart.
---
title: Protection switched off in the registry by a shell or tool
id: eaf0e8b7-3e1f-42a9-a9ae-4c2a337a2c02
description: The firewall, SmartScreen, System Restore, tamper protection or an event source was switched off by something other than policy
  or setup.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.t1685, attack.t1686.003, attack.t1490]
logsource: {product: windows, category: registry_set}
detection:
  value:
    - TargetObject|endswith:
        ['\EnableFirewall', '\EnableSmartScreen', '\Features\TamperProtection', '\SpynetReporting', '\PUAProtection',
         '\EnableNetworkProtection', '\EnableControlledFolderAccess', '\PromptOnSecureDesktop', '\FilterAdministratorToken',
         '\ProcessCreationIncludeCmdLine_Enabled', '\EnableTranscripting', '\LimitBlankPasswordUse', '\AutoShareWks', '\AutoShareServer',
         '\CrashDumpEnabled', '\RequireSecuritySignature', '\LDAPServerIntegrity']
      Details: ['DWORD (0x00000000)', '0']
    - TargetObject|endswith:
        ['\SystemRestore\DisableSR', '\SystemRestore\DisableConfig', '\System\DisableTaskMgr', '\System\DisableRegistryTools',
         '\System\DisableCMD', '\SaveZoneInformation', '\DisablePasswordChange', '\RefusePasswordChange', '\AlwaysInstallElevated',
         '\fAllowUnsolicited', '\AllowEncryptionOracle', '\EnableBDEWithNoTPM', '\EveryoneIncludesAnonymous']
      Details: ['DWORD (0x00000001)', '1']
    - TargetObject|contains: ['\WMI\Autologger\EventLog-', '\WMI\Autologger\Defender']
      TargetObject|endswith: ['\Start', '\Enabled']
      Details: ['DWORD (0x00000000)', '0']
      Image_program: [shell, reg.exe, regedit.exe]
    - TargetObject|contains: '\WINEVT\Channels\'
      TargetObject|endswith: '\Enabled'
      Details: ['DWORD (0x00000000)', '0']
      Image_program: [shell, reg.exe, regedit.exe]
    - TargetObject|endswith:
        ['\Services\MpsSvc\Start', '\Services\Sense\Start', '\Services\WdFilter\Start', '\Services\WdNisSvc\Start',
         '\Services\WdBoot\Start', '\Services\SecurityHealthService\Start', '\Services\wscsvc\Start', '\Services\Sysmon\Start',
         '\Services\Sysmon64\Start']
      Details: ['DWORD (0x00000004)', '4']
      Image_program: [shell, reg.exe, regedit.exe]
  filter_servicing:
    Image|endswith:
      ['\tiworker.exe', '\poqexec.exe', '\trustedinstaller.exe', '\msiexec.exe', '\svchost.exe', '\services.exe', '\drvinst.exe',
       '\setuphost.exe', '\msmpeng.exe', '\omadmclient.exe', '\deviceenroller.exe', '\lsass.exe']
  condition: value and not filter_servicing
falsepositives:
  - Scripts that tune a test machine
next_step: Restore the value and review what the same program did next.
---
title: Protection switched off with a registry command
id: b078e190-4143-4bd9-9df0-2f0bffbc812d
description: A command writes a value that governs credential isolation, driver blocking, logging, recovery or the firewall.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.t1685, attack.t1112]
logsource: {product: windows, category: process_creation}
detection:
  write:
    CommandLine|contains: [' add ', 'Set-ItemProperty', 'New-ItemProperty', ' delete ', 'Remove-ItemProperty']
  value:
    - CommandLine|contains:
        ['EnableVirtualizationBasedSecurity', 'LsaCfgFlags', 'HypervisorEnforcedCodeIntegrity', 'VulnerableDriverBlocklistEnable',
         'EnableFirewall', 'EnableSmartScreen', 'TamperProtection', '\WMI\Autologger', '\WINEVT\Channels', 'AutoShareWks',
         'AutoShareServer', 'LimitBlankPasswordUse', 'EnableModuleLogging', 'ProcessCreationIncludeCmdLine']
      CommandLine|re|i: '(/d|-value)\s+["\'']?(0x)?0+\b|\sdelete\s|Remove-ItemProperty'
    - CommandLine|contains:
        ['DisableSR', 'DisableConfig', 'DisableTaskMgr', 'DisableRegistryTools', 'AlwaysInstallElevated', 'SaveZoneInformation',
         'DisablePasswordChange']
      CommandLine|re|i: '(/d|-value)\s+["\'']?(0x)?0*1\b'
    - CommandLine|contains: ['\AMSI\Providers', '\TaskCache\Tree\']
  condition: write and value
falsepositives:
  - Hardening scripts, which set the same values the other way
next_step: Read the value that was set, and review the rest of the session.
---
title: Old PowerShell engine requested
id: 3de5ac14-fa56-4685-8c06-f0bd6230016c
description: PowerShell 2 was started from a newer host. It has no script logging or antivirus scanning.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.execution, attack.t1689, attack.t1059.001]
logsource: {product: windows, service: powershell-classic}
detection:
  engine:
    EventID: 400
    Data|contains: 'EngineVersion=2.'
  filter_native:
    Data|contains: ['HostVersion=2.', 'HostVersion=1.']
  condition: engine and not filter_native
falsepositives:
  - Old management scripts
next_step: Read the host command line in the event and remove the version 2 feature.
