title: Domain accounts or trusts listed
id: 62a26856-a618-4f4f-bb33-73eaa636a19f
description: A command asked about the domain's accounts, which servers control it or what it trusts, usually an intruder's first questions.
author: Daubert
level: medium
role: administration
tags: [attack.discovery, attack.t1069.002, attack.t1482]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: ['\net.exe', '\net1.exe']
      CommandLine_names: [Domain Admins, Enterprise Admins, Schema Admins, Domain Controllers, Domain Computers]
    - Image|endswith: '\nltest.exe'
      CommandLine|contains: ['domain_trusts', '/dclist', 'all_trusts', 'trusted_domains']
    - Image|endswith: ['\net.exe', '\net1.exe']
      CommandLine|re|i: '\s(user|group|accounts|view)\s+(\S+\s+)?/do'
  condition: command
falsepositives:
  - Administrators troubleshooting
next_step: Review the other commands in the same session.
---
title: Privileged group read through the SAM interface
id: b663283e-dd97-4b46-b135-e57e4f4e2b9e
description: A user opened the Domain Admins group or the built-in Administrator through the interface that net.exe and mapping tools use.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1069.002]
logsource: {product: windows, service: security}
detection:
  read:
    EventID: 4661
    ObjectType: ['SAM_GROUP', 'SAM_USER']
    ObjectName|endswith: ['-512', '-519', '-518', '-500', '-502']
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: read and not filter_machine
falsepositives:
  - Administrators and identity tools
next_step: Find the source of the logon session.
---
title: Local administrators listed by a shell or unfamiliar program
id: 88a3b16d-d235-471f-aefd-a36227970097
description: A user's command or a program in a writable folder listed the members of the Administrators group.
author: Daubert
level: medium
role: administration
tags: [attack.discovery, attack.t1069.001]
logsource: {product: windows, service: security}
detection:
  read:
    EventID: 4799
    TargetSid: 'S-1-5-32-544'
  by:
    - CallerProcessName|endswith: ['\net1.exe', '\net.exe', '\powershell.exe']
    - CallerProcessName_under: [staging, scratch]
    - CallerProcessName: '-'
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: read and by and not filter_machine
falsepositives:
  - Support staff checking rights
next_step: Review the other commands in the same session.
---
title: Administrators or accounts listed from PowerShell
id: 88055e3f-2608-449d-8d5a-9aceb11de012
description: A command asked for the members of an administrators group, or for every user or computer in the domain.
author: Daubert
level: medium
role: administration
tags: [attack.discovery, attack.t1069.001, attack.t1069.002]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  gate:
    - ScriptBlockText|contains: &gate ['GroupMember', 'Get-ADUser', 'Get-ADComputer', 'Get-ADTrust']
    - Payload|contains: *gate
    - Data|contains: *gate
  text:
    - ScriptBlockText|re|i|expand: &text
        - '(?m)^\s*Get-(Local|AD)GroupMember\s[^\n$]*(admin|%Administrators%|%Domain Admins%|%Enterprise Admins%)'
        - '(?m)^\s*Get-AD(User|Computer|Trust)\s+-Filter\s+["'']?\*'
    - Payload|re|i|expand: *text
    - Data|re|i|expand: *text
  condition: powershell and gate and text
falsepositives:
  - Administrators' reports and compliance scripts
next_step: Review the other commands in the same session.
---
title: Enumeration pipe opened
id: 65152d22-1e3c-4018-a4f0-e35d65018f95
name: enumeration_pipe
author: Daubert
logsource: {product: windows, service: security}
detection:
  pipe:
    EventID: 5145
    RelativeTargetName: ['samr', 'lsarpc', 'srvsvc', 'wkssvc', 'winreg', 'svcctl']
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: pipe and not filter_machine
---
title: Accounts, sessions and shares enumerated remotely
id: cf094d1c-141a-4ec3-8d64-8e7f7cbc6ae8
description: One client opened several of the pipes that list accounts, sessions, shares and settings within a minute, as BloodHound does.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1087, attack.t1049, attack.t1135]
correlation:
  type: value_count
  rules: [enumeration_pipe]
  group-by: [IpAddress]
  timespan: 1m
  condition: {field: RelativeTargetName, gte: 3}
falsepositives:
  - Vulnerability scanners and management consoles
next_step: Examine the source host for a mapping tool.
---
title: Account names probed through Kerberos
id: ce784b4c-9b16-4441-88a7-83839a3cdb73
description: One address asked for tickets for several accounts that do not exist or are disabled, which is how valid names are found.
author: Daubert
level: medium
tags: [attack.discovery, attack.credential-access, attack.t1087.002, attack.t1110.003]
correlation:
  type: value_count
  rules: [unknown_kerberos_user]
  group-by: [IpAddress]
  timespan: 10m
  condition: {field: TargetUserName, gte: 4}
falsepositives:
  - An application configured with the wrong domain
next_step: Examine the source host and watch the names that proved valid.
