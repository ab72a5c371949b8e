title: Auditing switched off
id: 1198bdcb-ad1c-4f7f-a373-fcd0e3a8ca2b
description: An audit category stopped recording successes or failures, so later activity may be missing.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685.001]
logsource: {product: windows, service: security}
detection:
  change:
    EventID: 4719
    AuditPolicyChanges|contains: ['%%8448', '%%8450']
  filter_policy:
    SubjectUserSid: 'S-1-5-18'
  condition: change and not filter_policy
falsepositives:
  - A new audit baseline from group policy
next_step: Note the category and time, and do not read silence after it as absence.
---
title: Logging or script scanning disabled in the registry
id: 6bbe26bd-a607-4fd6-9b15-dd9c433082e8
description: A value was written that turns off script logging, .NET tracing, AMSI or a logging service.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.t1685.001, attack.t1685]
logsource: {product: windows, category: registry_event}
detection:
  value:
    - TargetObject|endswith:
        ['\EnableScriptBlockLogging', '\EnableModuleLogging', '\ETWEnabled', '\COMPlus_ETWEnabled', '\AmsiEnable',
         'Sysmon/Operational\Enabled', 'PowerShell/Operational\Enabled']
      Details: ['DWORD (0x00000000)', 0]
    - TargetObject|contains: '\Control\MiniNt'
    - TargetObject|endswith: ['\Services\EventLog\Start', '\Services\WinDefend\Start', '\Services\SysmonDrv\Start']
      Details: ['DWORD (0x00000004)', 4]
    - TargetObject|contains: '\AMSI\Providers\'
      EventType: 'DeleteKey'
  condition: value
falsepositives:
  - Performance tuning
  - A policy that turns logging off
next_step: Identify the writing process and restore the value.
---
title: SQL Server auditing changed
id: 6342826f-0e42-426e-8aaa-4ef026de7c09
description: An audit or audit specification in SQL Server was altered or dropped.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows, service: application}
detection:
  audit:
    Provider_Name|startswith: 'MSSQL'
    EventID: 33205
    Data|re|i: 'statement:\s*(alter|drop)\s+(server|database)\s+audit'
  condition: audit
falsepositives:
  - Database administration
next_step: Read the statement and note what is no longer recorded.
---
title: Logging switched off from the command line
id: 3a8c92a7-9f5b-40e5-9045-12d8b8e3bc64
description: A command disabled an audit category, an event log, a trace session or web server logging.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\auditpol.exe'
      CommandLine|contains: [':disable', '/clear', '/remove']
    - Image|endswith: '\wevtutil.exe'
      CommandLine|contains: ['/e:false', '/enabled:false']
    - Image|endswith: '\logman.exe'
      CommandLine|re|i: '\s(stop|delete|update)\s.*(eventlog-|sysmon|defender)'
    - Image|endswith: '\appcmd.exe'
      CommandLine|contains|all: ['dontLog', 'true']
    - CommandLine|contains|all: ['\Control\MiniNt', 'add']
  condition: command
falsepositives:
  - Tuning a noisy audit policy
next_step: Compare the setting with policy and note what is no longer recorded.
---
title: DNS server logging or name blocking changed
id: a0bd981d-92c4-45dc-9eb6-1509d6ea3652
description: The DNS server's logging or block list changed, or a wildcard or wpad record appeared. These hide or enable traffic
  interception.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.credential-access, attack.t1685, attack.t1557]
logsource: {product: windows}
detection:
  source:
    Channel: 'Microsoft-Windows-DNSServer/Audit'
  change:
    - EventID: 541
      Setting|contains: ['Log', 'GlobalQueryBlockList']
    - EventID: 515
      NAME|startswith: ['wpad', '\*']
  condition: source and change
falsepositives:
  - Planned DNS maintenance
next_step: Compare the setting or record with the intended configuration.
---
title: Security log is stopped by the MiniNt key
id: b8733f6b-dafb-5c64-a9e8-e968f5b2ef8d
description: With this key Windows takes itself for a setup environment and writes no events after the next start.
author: Daubert
level: high
role: anchor
tags: [attack.defense-impairment, attack.t1685.001]
logsource: {product: daubert, category: registry_key}
detection:
  key:
    key_path|endswith: '\Control\MiniNt'
  condition: key
falsepositives:
  - The hive of a setup or recovery environment
next_step: Treat the logs as silent from the first start after the key was written.
---
title: Auditing switched off by policy or the system
id: f2dce6ba-8e6e-4935-bd29-1b83dbce50f0
description: The system account removed success or failure auditing, as it does when it applies a group policy.
author: Daubert
level: low
role: administration
tags: [attack.defense-impairment, attack.t1685.001]
logsource: {product: windows, service: security}
detection:
  change:
    EventID: 4719
    AuditPolicyChanges|contains: ['%%8448', '%%8450']
    SubjectUserSid: 'S-1-5-18'
  condition: change
falsepositives:
  - A change of group policy
next_step: Check which policy applied at that time.
---
title: Audit safeguard or per-user auditing changed
id: 0f44ee21-e558-4b07-9ee1-16154fd6fad6
description: A user changed what is audited for one account, the list of specially watched groups, or the halt on audit failure.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685.001]
logsource: {product: windows, service: security}
detection:
  change:
    EventID: [4906, 4912, 4715, 4908]
    SubjectUserSid|startswith: 'S-1-5-21-'
  condition: change
falsepositives:
  - A planned change of the audit policy
next_step: Compare auditpol /get with a similar host.
---
title: All auditing switched off by one command
id: 7abd65ed-beb8-5c21-b4a4-8bf1cc1957c2
description: The whole audit policy was cleared or disabled. Administrators change single categories, or use group policy.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.t1685.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|re|i:
      - 'auditpol\S*\s.*/(clear|remove\s+/allusers)\b'
      - 'auditpol\S*\s.*/category:"?\*.*:disable'
  condition: command
falsepositives:
  - A hardening script that clears the policy before it sets its own
next_step: See whether the policy was set again, and treat the time between as unlogged.
---
title: Audit policy set from the command line
id: c32456f1-7428-53a9-aa21-c7c1899f82c4
description: The audit policy was changed, or replaced from a file.
author: Daubert
level: low
role: administration
tags: [attack.defense-impairment, attack.t1685.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|re|i: 'auditpol\S*\s+/(set|restore)\b'
  condition: command
falsepositives:
  - A hardening script
next_step: Read events 4719 for what changed.
