title: Host surveyed for ways to gain rights
id: 77cd137e-7d36-4654-9727-a48d37602875
description: A command looks for unquoted service paths, writable services, elevated installers or logons in the event log.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1007, attack.t1012, attack.t1654]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - CommandLine|contains|all: ['service', 'pathname', 'startmode']
      CommandLine|contains: ['findstr', 'wmic']
    - Image|endswith: '\reg.exe'
      CommandLine|contains|all: ['query']
      CommandLine|contains:
        ['AlwaysInstallElevated', '\Windows Defender\Exclusions', '\Terminal Server Client\Servers', 'CachedLogonsCount']
    - Image|endswith: ['\accesschk.exe', '\accesschk64.exe']
      CommandLine|re|i|expand: '[\s"](%Everyone%|%Users%)|Authenticated Users'
    - Image|endswith: ['\wevtutil.exe', '\powershell.exe', '\wmic.exe']
      CommandLine|contains: ['4624', '1149']
      CommandLine|re|i: '\sqe\s|Get-WinEvent|Get-EventLog|ntevent'
  condition: command
falsepositives:
  - Security audits
next_step: Review the rest of the session for an escalation.
---
title: Remote registry pipe opened by a user
id: 62ff6317-9df3-4c67-bf7c-b55a92b6c28a
description: A user on another host connected to this one's registry. Tools use it to see who is logged on and to save password hives.
author: Daubert
level: medium
precedence: -1
tags: [attack.discovery, attack.credential-access, attack.t1012, attack.t1003.002]
logsource: {product: windows, service: security}
detection:
  pipe:
    EventID: 5145
    RelativeTargetName: 'winreg'
  filter_machine:
    - SubjectUserName|endswith: '$'
    - IpAddress_network: loopback
    - IpAddress: ['-', '']
  condition: pipe and not filter_machine
falsepositives:
  - Remote administration, monitoring and vulnerability scans
next_step: Look for files read from the administrative shares by the same source.
---
title: Privileges listed, or identity checked as SYSTEM
id: 4cc9987d-ac7b-4c07-a313-d7070e6071ea
description: Whoami ran as SYSTEM or asked for privileges, as people do right after an exploit to see whether it worked.
author: Daubert
level: medium
tags: [attack.discovery, attack.privilege-escalation, attack.t1033, attack.t1134]
logsource: {product: windows, category: process_creation}
detection:
  program:
    Image|endswith: '\whoami.exe'
  why:
    - IntegrityLevel: 'System'
    - CommandLine|contains|windash: [' -priv', ' -all']
  condition: program and why
falsepositives:
  - Management agents and troubleshooting
next_step: Trace the parent chain to find how the shell was obtained.
---
title: Discovery command
id: dd14780a-2c9a-4dd2-8acf-32424e387588
name: discovery_command
author: Daubert
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith:
        ['\whoami.exe', '\systeminfo.exe', '\hostname.exe', '\ipconfig.exe', '\netstat.exe', '\nltest.exe', '\quser.exe', '\qwinsta.exe',
         '\tasklist.exe', '\arp.exe', '\route.exe', '\nbtstat.exe', '\gpresult.exe', '\klist.exe']
    - Image|endswith: '\net.exe'
      CommandLine|contains: [' user', 'group', ' view', ' share', ' session', ' accounts', ' config']
    - Image|endswith: '\wmic.exe'
      CommandLine|contains: [' get', ' list']
  condition: command
---
title: Burst of discovery commands
id: 479b9e33-d65a-4af2-921c-9fffb94ca6cf
description: Several different built-in tools for surveying a host ran within minutes under one account, as when someone has just arrived.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1082, attack.t1033, attack.t1016]
correlation:
  type: value_count
  rules: [discovery_command]
  group-by: [User]
  timespan: 5m
  condition: {field: Image, gte: 4}
falsepositives:
  - Support staff or inventory scripts gathering details
next_step: Identify the parent shell and how that session began.
---
title: Host or accounts surveyed with a built-in tool
id: d5a91020-1e4e-4e30-94bf-0e074233f45a
description: A command listed the system's details, patches, accounts, shares or sessions. Alone it is routine, but it shows what a session
  was after.
author: Daubert
level: low
role: administration
tags: [attack.discovery, attack.t1082, attack.t1087.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: ['\systeminfo.exe', '\quser.exe', '\qwinsta.exe']
    - Image|endswith: '\net.exe'
      CommandLine|contains: [' user', ' localgroup', ' view', ' share', ' accounts']
    - Image|endswith: '\wmic.exe'
      CommandLine|contains: ['qfe', 'useraccount', 'share']
  condition: command
falsepositives:
  - Support staff and inventory scripts
next_step: Read it together with the other commands of the same session.
---
title: Survey tool in Prefetch
id: 3c6f3762-4813-5203-8a8f-661106528806
name: prefetched_survey_tool
author: Daubert
logsource: {product: daubert, category: prefetch}
detection:
  tool:
    name:
      ['whoami.exe', 'systeminfo.exe', 'nltest.exe', 'quser.exe', 'qwinsta.exe', 'net1.exe', 'wmic.exe', 'dsquery.exe', 'nbtstat.exe',
       'tasklist.exe']
  condition: tool
---
title: Several survey tools last ran within minutes
id: 95b5b233-8ce2-5ffc-8b97-b1c04578e66c
description: Four or more of the tools with which an intruder looks around have their last run close together.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1082, attack.t1033, attack.t1087]
correlation:
  type: value_count
  rules: [prefetched_survey_tool]
  timespan: 5m
  condition: {field: name, gte: 4}
falsepositives:
  - An inventory or support script
  - A responder's live collection
next_step: Look at what ran just before, and for a file that all of them opened.
---
title: Security products or audit settings listed
id: 060ae96d-06a3-4deb-9317-c1dc27ffcf23
description: A command asked which antivirus, monitoring or auditing is in place, which guides an intruder's next choice of tool.
author: Daubert
level: medium
role: administration
tags: [attack.discovery, attack.t1518.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - CommandLine|contains|all: ['SecurityCenter2', 'AntiVirusProduct']
    - Image|endswith: ['\findstr.exe', '\find.exe']
      CommandLine|contains: ['sysmon', 'msmpeng', '385201', 'csfalcon']
    - Image|endswith: '\auditpol.exe'
      CommandLine|contains: '/get'
  condition: command
falsepositives:
  - Inventory and compliance scripts
next_step: Look for tampering with the products found.
---
title: Downloaded program surveyed the host
id: c0c90bb4-50ed-5c74-bf31-beb5ece8ac45
description: A program in a download or desktop folder asked who the user is, or what the host and its domain are.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1033, attack.t1082, attack.t1204.002]
logsource: {product: windows, category: process_creation}
detection:
  parent:
    ParentImage|re|i: '\\(downloads|desktop)\\([^\\]+\\)?[^\\]+$'
  survey:
    - Image|endswith: ['\whoami.exe', '\systeminfo.exe', '\nltest.exe', '\quser.exe']
    - CommandLine|re|i: '\b(whoami|systeminfo|nltest|quser)\b|\bnet1?(\.exe)?"?\s+(user|group|localgroup|view)\b'
  filter_installer:
    ParentImage|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
  condition: parent and survey and not filter_installer
falsepositives:
  - A support tool that gathers a report
next_step: Find where the program came from, and what it contacted.
---
title: Host survey tool started
id: dad83a5e-5267-5dc5-914f-32e87f397caa
description: The program reads a host's settings, registry and stored secrets for ways to gain rights.
author: Daubert
level: high
tags: [attack.discovery, attack.t1082, attack.t1012, attack.t1518.001]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|re|i: '\\(seatbelt|sharpedrchecker)[^\\]*\.exe$'
    - OriginalFileName: ['seatbelt.exe', 'sharpedrchecker.exe']
  condition: tool
falsepositives:
  - An authorised penetration test
next_step: Find its output, and what the session did next.
