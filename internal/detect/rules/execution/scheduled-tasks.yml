title: Scheduled task creation
id: f02635a9-2359-4093-a2c2-1a31017fa09f
name: task_creation
author: Daubert
logsource: {product: windows}
detection:
  create:
    - Channel: 'Security'
      EventID: 4698
    - Channel: 'Microsoft-Windows-TaskScheduler/Operational'
      EventID: 106
  filter_vendor:
    TaskName|startswith:
      ['\Microsoft\', '\Google', '\MicrosoftEdge', '\OneDrive', '\Mozilla', '\CreateExplorerShell', '\User_Feed', '\Optimize Start',
       '\Adobe']
  condition: create and not filter_vendor
---
title: Scheduled task deletion
id: ae882060-2c65-4ee0-b419-01a42dc40e25
name: task_deletion
author: Daubert
logsource: {product: windows}
detection:
  delete:
    - Channel: 'Security'
      EventID: 4699
    - Channel: 'Microsoft-Windows-TaskScheduler/Operational'
      EventID: 141
  condition: delete
---
title: Scheduled task created and deleted within a minute
id: 58820785-9819-4e68-aa77-5ae1a3a22aca
description: A task existed just long enough to run once, which is how commands are run remotely or as SYSTEM.
author: Daubert
level: medium
tags: [attack.execution, attack.lateral-movement, attack.t1053.005, attack.t1021.002]
correlation:
  type: temporal_ordered
  rules: [task_creation, task_deletion]
  group-by: [TaskName]
  timespan: 1m
falsepositives:
  - Installers that use a task to drop or gain rights
next_step: Find what the task ran and the logon that created it.
---
title: Scheduled task ran a script host or staged program
id: b5159798-93c5-4e40-9444-bb38d2e3dd36
description: The task scheduler started a shell, a script host or a program in a scratch folder.
author: Daubert
level: medium
tags: [attack.execution, attack.persistence, attack.t1053.005]
logsource: {product: windows, service: taskscheduler}
detection:
  run:
    - EventID: 200
      ActionName_under: [staging, scratch]
    - EventID: 200
      ActionName|contains: ['mshta', 'wscript', 'regsvr32']
  filter_windows:
    TaskName|startswith: '\Microsoft\'
  condition: run and not filter_windows
falsepositives:
  - Administrators' maintenance jobs
next_step: Read the task's definition and find who registered it.
---
title: Scheduled task ran a shell
id: 6ab9fa1e-1e13-4719-a017-e48fef21ce26
description: A task outside Windows' own folder started cmd or PowerShell.
author: Daubert
level: low
tags: [attack.execution, attack.t1053.005]
logsource: {product: windows, service: taskscheduler}
detection:
  run:
    EventID: 200
    ActionName|contains: ['powershell', 'cmd.exe']
  filter_windows:
    TaskName|startswith: '\Microsoft\'
  condition: run and not filter_windows
falsepositives:
  - Maintenance tasks
next_step: Read the task's arguments and find who registered it.
---
title: Scheduler or BITS started a script from a scratch folder
id: 1f213235-2a19-4ebf-ad62-cdf5ffa8d2fb
description: A task, or the completion of a BITS job, ran something from a folder that installed software does not use.
author: Daubert
level: medium
tags: [attack.execution, attack.t1053.005, attack.t1197]
logsource: {product: windows, category: process_creation}
detection:
  parent:
    - ParentCommandLine|contains: ['-s Schedule', '-s BITS']
    - ParentImage|endswith: '\taskeng.exe'
  child:
    - Image|endswith: ['\mshta.exe', '\regsvr32.exe', '\certutil.exe']
    - Image_program: [shell, script_host, rundll32.exe]
      CommandLine_under: [staging, scratch, '\AppData\Local\Temp\']
    - Image_program: [shell, script_host, rundll32.exe]
      CommandLine|contains: [' -enc ', 'http']
  condition: parent and child
falsepositives:
  - Administrators' own jobs
next_step: Find the task or job and who made it.
---
title: Scheduled task hidden through the registry
id: ca49b246-f3a6-4f9d-9e40-1fd6225c4f1c
description: A task's security descriptor or index was removed outside the scheduler. The task still runs, and no tool lists it.
author: Daubert
level: high
role: anchor
tags: [attack.execution, attack.t1053.005, attack.t1564]
logsource: {product: windows, category: registry_event}
detection:
  value:
    TargetObject|contains: '\Schedule\TaskCache\Tree\'
    TargetObject|endswith: ['\SD', '\Index']
    EventType: 'DeleteValue'
  filter_servicing:
    Image|endswith:
      ['\tiworker.exe', '\poqexec.exe', '\trustedinstaller.exe', '\msiexec.exe', '\svchost.exe', '\services.exe', '\drvinst.exe',
       '\setuphost.exe', '\msmpeng.exe']
  condition: value and not filter_servicing
falsepositives:
  - Clean-up scripts that remove broken tasks
next_step: Read the task's actions under TaskCache\Tasks.
---
title: BITS job fetched from a bare address
id: c3dc5083-a0f9-4684-a834-77abf49dc38c
description: A BITS job fetched a program or library from a server known only by its address.
author: Daubert
level: medium
tags: [attack.execution, attack.t1197, attack.t1105]
logsource: {product: windows, service: bits-client}
detection:
  transfer:
    EventID: 59
    url|endswith: ['.exe', '.dll', '.txt', '.zip']
    url|re: '^https?://\d+\.\d+\.\d+\.\d+(:\d+)?/[^/]+$'
  condition: transfer
falsepositives:
  - Content caches of update services
next_step: Collect the file and search for the address.
