title: Drive or system folder shared
id: 73632b35-e9a8-47c7-ac2d-e021b496a4ae
description: A user shared a whole drive or a folder that intruders stage files in.
author: Daubert
level: medium
role: administration
tags: [attack.lateral-movement, attack.t1021.002, attack.t1039]
logsource: {product: windows, service: security}
detection:
  share:
    EventID: 5142
    ShareLocalPath|re|i: '^[a-z]:\\?$|\\(windows|te?mp|perflogs|programdata|users\\public)\\?$'
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: share and not filter_machine
falsepositives:
  - Administrators who move data
next_step: List the share's permissions and who connected.
---
title: Remote command's output collected from a share
id: 3303f52b-1ba3-4fea-925f-02a529696001
description: A client used an output file named as Impacket's remote execution and hash dumping tools name theirs.
author: Daubert
level: high
role: anchor
tags: [attack.lateral-movement, attack.execution, attack.t1021.002, attack.t1047]
logsource: {product: windows, service: security}
detection:
  file:
    - EventID: 5145
      RelativeTargetName|re|i: '(^|\\)__(output|\d{5,10}(\.\d+)?)$'
    - EventID: 5145
      ShareName|endswith: 'ADMIN$'
      RelativeTargetName|re: '^Temp\\[A-Za-z]{8}\.tmp$'
  condition: file
falsepositives:
  - An authorised penetration test
next_step: Reset the account and examine the source address.
---
title: Administrative share opened by a user
id: f95d3d07-9825-4748-96cf-b27f4c8b0cd0
description: A user on another host connected to a hidden system share.
author: Daubert
level: low
role: administration
tags: [attack.lateral-movement, attack.t1021.002]
logsource: {product: windows, service: security}
detection:
  share:
    EventID: 5140
    ShareName|re|i: '\\(admin|c)\$$'
  filter_machine:
    - SubjectUserName|endswith: '$'
    - IpAddress_network: loopback
    - IpAddress: ['-', '']
  condition: share and not filter_machine
falsepositives:
  - Administrators
  - Backup and deployment tools
next_step: Check that the source is an administration host.
---
title: Anonymous access to pipes or shares allowed
id: 13ed5df5-b25c-4b7f-8feb-8b9c1021cd49
description: The list of pipes or shares that need no logon changed, as implants that talk over SMB require.
author: Daubert
level: medium
tags: [attack.lateral-movement, attack.defense-impairment, attack.t1021.002, attack.t1112]
logsource: {product: windows, category: registry_set}
detection:
  value:
    TargetObject|endswith: ['\NullSessionPipes', '\NullSessionShares']
  filter_setup:
    Image|endswith: ['\svchost.exe', '\services.exe', '\tiworker.exe', '\poqexec.exe', '\lsass.exe']
  condition: value and not filter_setup
falsepositives:
  - Legacy licensing and print software
next_step: Check which names were added and which process serves them.
---
title: Administrative share refused to a user
id: f28cb13e-c566-4038-b4b9-43bd88ca2ee5
description: A user without the rights tried a hidden system share, as tools do when they hunt for hosts where an account is an
  administrator.
author: Daubert
level: medium
tags: [attack.lateral-movement, attack.discovery, attack.t1021.002, attack.t1135]
logsource: {product: windows, service: security}
detection:
  share:
    EventID: 5140
    ShareName|re|i: '\\(admin|c)\$$'
    Keywords: '0x8010000000000000'
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: share and not filter_machine
falsepositives:
  - A user following an old shortcut
next_step: Check whether the same source tried other hosts.
---
title: Command output redirected to an administrative share
id: b2bac1af-daf3-4401-ac9e-277e3c885cd6
description: The command has the shape that Impacket's wmiexec, smbexec, dcomexec and atexec give it, with output sent to a file for remote
  pickup.
author: Daubert
level: high
role: anchor
tags: [attack.lateral-movement, attack.execution, attack.t1021.002, attack.t1047]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|re|i:
      - '/Q\s+/c\s+\S*\\execute\.bat'
      - '>\s*\\\\(127\.0\.0\.1|localhost|%computername%)\\(admin|c)\$'
      - '/C\s.*>\s*\S*\\Temp\\[a-z]{8}\.tmp\s+2>&1'
      - '/Q\s+/c\s.*1>\s*\S*\\Temp\\[a-z]{6}\s+2>&1'
  condition: command
falsepositives:
  - An authorised penetration test
next_step: Find the network logon just before it and reset that account.
---
title: Administrative share used from the command line
id: 21b9f8e0-0a94-4194-89f3-8fcd9d70fcd3
description: A command mapped or copied to another computer's hidden system share.
author: Daubert
level: medium
role: administration
tags: [attack.lateral-movement, attack.t1021.002, attack.t1570]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|contains: '$'
    CommandLine|re|i: '\b(use|copy|xcopy|robocopy|move|copy-item)(\.exe)?"?\s.*\\\\[^\\\s]+\\(admin|[a-z]|ipc)\$'
  condition: command
falsepositives:
  - Administrators copying files
next_step: Examine the named host for new files and services.
---
title: Drive shared from the command line
id: f0dcb9b5-d72c-4f12-8cb9-cdac945c54d4
description: A command published a folder as a network share.
author: Daubert
level: medium
role: administration
tags: [attack.lateral-movement, attack.collection, attack.t1021.002, attack.t1039]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: ['\net.exe', '\net1.exe']
    CommandLine|re|i: '\sshare\s+\S+='
  condition: command
falsepositives:
  - An administrator setting up a share
next_step: Check the folder and who was given access.
---
title: Network share added
id: eb3694ae-78a8-4f66-81b0-94b12a7f4877
description: A folder was published as a share, which can be used to stage tools or collect data.
author: Daubert
level: low
role: administration
tags: [attack.lateral-movement, attack.collection, attack.t1021.002, attack.t1074.002]
logsource: {product: windows}
detection:
  share:
    - Channel: 'Security'
      EventID: 5142
    - Channel: 'Microsoft-Windows-Sysmon/Operational'
      EventID: 13
      TargetObject|contains: '\LanmanServer\Shares\'
  filter_default:
    ShareName|endswith: '$'
  condition: share and not filter_default
falsepositives:
  - An administrator setting up a share
next_step: Check the folder and who may write to it.
