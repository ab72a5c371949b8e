title: Security log cleared
id: 3f25d0cd-24f4-41fc-a36a-88566998844c
description: The Security log was emptied. Earlier logons and changes are gone from it, and the event names who did it.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685.005]
logsource: {product: windows, service: security}
detection:
  clear:
    EventID: [1102, 517]
    Provider_Name: ['Microsoft-Windows-Eventlog', 'Security']
  condition: clear
falsepositives:
  - Preparing a system image
  - An administrator freeing space
next_step: Ask the named account's owner, and recover records from slack, shadow copies and forwarded logs.
---
title: Event log cleared
id: f69164e3-0c57-4df7-945e-98e996389cf7
description: An event log was emptied. The event names the log and who did it.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685.005]
logsource: {product: windows}
detection:
  clear:
    Provider_Name: 'Microsoft-Windows-Eventlog'
    EventID: 104
  condition: clear
falsepositives:
  - Preparing a system image
  - Troubleshooting
next_step: Ask the named account's owner, and recover records from slack and shadow copies.
---
title: Event log cleared from the command line
id: 54a1d569-4efc-48e7-bb3c-e56577d40405
description: A command tried to empty an event log. What happened just before is what someone wanted gone.
author: Daubert
level: high
role: administration
tags: [attack.defense-impairment, attack.t1685.005]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\wevtutil.exe'
      CommandLine|contains: [' cl ', ' clear-log ']
    - CommandLine|contains: ['Clear-EventLog', 'Remove-EventLog']
    - Image|endswith: '\wmic.exe'
      CommandLine|contains: 'ClearEventLog'
  condition: command
falsepositives:
  - Preparing a system image
  - A clean-up script
next_step: Recover records from slack, shadow copies and forwarded logs.
---
title: Event log service managed over the network
id: c6047ae5-aa43-41ce-8e92-dcadbc4664da
description: A user on another host opened the event log's pipe, through which logs can be read, cleared or crashed.
author: Daubert
level: low
role: administration
tags: [attack.defense-impairment, attack.t1685.001]
logsource: {product: windows, service: security}
detection:
  pipe:
    EventID: 5145
    RelativeTargetName: 'eventlog'
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: pipe and not filter_machine
falsepositives:
  - Administrators using Event Viewer remotely
  - Log collectors
next_step: Check for a gap or a clearing in the logs at that time.
---
title: Event log's file, size or permissions changed in the registry
id: 9cc7753b-aa99-4046-8a5e-b74cd1075b7e
description: A shell or registry tool redirected a log, shrank it or changed who may write to it.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685.001]
logsource: {product: windows, category: registry_set}
detection:
  value:
    TargetObject|contains: ['\Services\EventLog\', '\WINEVT\Channels\']
    TargetObject|endswith: ['\File', '\CustomSD', '\ChannelAccess', '\MaxSize']
    Image_program: [shell, reg.exe, wscript.exe, cscript.exe]
  filter_larger:
    TargetObject|endswith: '\MaxSize'
    Details|re: '0x(0[1-9a-f]|[1-9a-f])'
  condition: value and not filter_larger
falsepositives:
  - Scripts that enlarge the logs
next_step: Compare the log's settings with those of a similar host.
